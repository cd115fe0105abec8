#include "server/rpc/credentials.h"

#include <filesystem>

#include "common/file_io.h"
#include "common/status.h"
#include "server/log.h"

namespace ocula::server {
namespace {

// A pipe, as from a shell's <(...), can be read only once.
bool CanBeReadAgain(const std::string& path) {
  std::error_code ignored;
  return !std::filesystem::is_other(path, ignored);
}

void Announce(absl::string_view what, const absl::Status& outcome) {
  if (outcome.ok()) return Log(Severity::kInfo, "read the ", what, " again");
  Log(Severity::kError, "the earlier ", what, " stay in force: ", outcome.message());
}

}  // namespace

absl::StatusOr<std::shared_ptr<Credentials>> Credentials::Read(const std::string& token_file,
                                                               const TlsFiles& tls_files) {
  auto credentials = std::make_shared<Credentials>();
  credentials->tls_files_ = tls_files;
  const auto add = [](const std::string& path, Source& source) {
    if (path.empty() || source.parsed.contains(path)) return;
    source.seen[path] = source.parsed[path] = ReadFile(path);
  };
  add(token_file, credentials->tokens_source_);
  for (const std::string& path : {tls_files.certificate, tls_files.key, tls_files.client_authority})
    add(path, credentials->tls_source_);
  if (!credentials->tls_source_.parsed.empty()) OCULA_RETURN_IF_ERROR(credentials->ParseTls());
  if (!token_file.empty()) OCULA_RETURN_IF_ERROR(credentials->ParseTokens());
  return credentials;
}

std::shared_ptr<const Tokens> Credentials::tokens() const {
  const std::lock_guard lock(mutex_);
  return tokens_;
}

std::shared_ptr<const TlsSettings> Credentials::tls() const {
  const std::lock_guard lock(mutex_);
  return tls_;
}

absl::Status Credentials::ParseTokens() {
  const auto& [path, read] = *tokens_source_.parsed.begin();
  OCULA_ASSIGN_OR_RETURN(const std::string text, Prefixed("--token_file: ", read));
  OCULA_ASSIGN_OR_RETURN(Tokens tokens,
                         Prefixed(absl::StrCat("--token_file ", path, ": "), Tokens::Parse(text)));
  const std::lock_guard lock(mutex_);
  tokens_ = std::make_shared<const Tokens>(std::move(tokens));
  return absl::OkStatus();
}

absl::Status Credentials::ParseTls() {
  OCULA_ASSIGN_OR_RETURN(TlsSettings tls, ReadTls(tls_files_, [this](const std::string& path) {
                           return tls_source_.parsed.at(path);
                         }));
  const std::lock_guard lock(mutex_);
  tls_ = std::make_shared<const TlsSettings>(std::move(tls));
  return absl::OkStatus();
}

bool Credentials::Source::Poll(bool at_once) {
  Texts now = seen;
  for (auto& [path, text] : now) {
    if (CanBeReadAgain(path)) text = ReadFile(path);
  }
  const bool is_due = !now.empty() && (at_once || (now == seen && now != parsed));
  seen = std::move(now);
  if (is_due) parsed = seen;
  return is_due;
}

bool Credentials::Refresh(bool at_once) {
  if (tls_source_.Poll(at_once)) {
    const absl::Status outcome = ParseTls();
    tls_source_.is_broken = !outcome.ok();
    Announce("TLS files", outcome);
  }
  if (!tokens_source_.Poll(at_once)) return false;
  const absl::Status outcome = ParseTokens();
  tokens_source_.is_broken = !outcome.ok();
  Announce("tokens", outcome);
  return outcome.ok();
}

}  // namespace ocula::server

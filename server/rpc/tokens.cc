#include "server/rpc/tokens.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status.h"

namespace ocula::server {
namespace {

constexpr int kMostWeight = 1000;

// Anything else is a slip, such as quotes or a comma before the next word, or cannot be sent.
bool IsPlain(absl::string_view word) {
  return std::ranges::all_of(word, [](char each) {
    return absl::ascii_isgraph(each) && !absl::StrContains("\"',;", each);
  });
}

absl::StatusOr<Grant> ReadGrant(std::span<const absl::string_view> words, int line) {
  Grant grant{.access = Access::kRead};
  std::set<std::string> given;
  for (const absl::string_view word : words) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(word, absl::MaxSplits('=', 1));
    const std::string key = absl::AsciiStrToLower(parts.first);
    const absl::string_view value = parts.second;
    const bool is_access = word == parts.first && (key == "read" || key == "write");
    if (!(is_access || key == "name" || key == "weight" || key == "prefix") ||
        !given.insert(is_access ? "access" : key).second) {
      return Invalid("line ", line,
                     " must be a token, and then at most one each of read or write, name=NAME, "
                     "weight=NUMBER and prefix=TEXT");
    }
    if (is_access) {
      grant.access = key == "write" ? Access::kWrite : Access::kRead;
    } else if (key == "weight") {
      int& weight = grant.caller.weight;
      if (!absl::SimpleAtoi(value, &weight) || weight < 1 || weight > kMostWeight)
        return Invalid("the weight on line ", line, " must be from 1 to ", kMostWeight);
    } else if (value.empty() || value.find_first_of("\"',;") != absl::string_view::npos) {
      return Invalid("the ", key, " on line ", line,
                     " must follow its = at once, with no quotes, commas or semicolons");
    } else if (key == "name" && !IsPlain(value)) {
      return Invalid("the name on line ", line, " must be printable ASCII");
    } else {
      (key == "name" ? grant.name : grant.prefix) = std::string(value);
    }
  }
  return grant;
}

}  // namespace

absl::Status Grant::CheckCollection(const std::string& collection) const {
  if (collection.starts_with(prefix)) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("the token may use only collections whose names start with \"",
                   absl::Utf8SafeCHexEscape(prefix), "\""));
}

Tokens::Digest Tokens::DigestOf(absl::string_view token) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

absl::Status Tokens::AddLine(const std::vector<absl::string_view>& words, int number) {
  OCULA_ASSIGN_OR_RETURN(Grant grant, ReadGrant(std::span(words).subspan(1), number));
  if (!IsPlain(words[0])) {
    return Invalid("the token on line ", number,
                   " must be printable ASCII with no quotes, commas or semicolons");
  }
  const Digest digest = DigestOf(words[0]);
  std::memcpy(&grant.token, digest.data(), sizeof grant.token);
  grant.caller.id = grant.name.empty() ? grant.token : std::hash<std::string>()(grant.name);
  for (const Entry& earlier : entries_) {
    if (earlier.digest == digest)
      return Invalid("the token on line ", number, " is on an earlier line too");
    if (earlier.grant->caller == grant.caller &&
        earlier.grant->caller.weight != grant.caller.weight)
      return Invalid("the name on line ", number, " has another weight on an earlier line");
  }
  entries_.push_back({digest, std::make_shared<const Grant>(std::move(grant))});
  return absl::OkStatus();
}

absl::StatusOr<Tokens> Tokens::Parse(absl::string_view text) {
  absl::ConsumePrefix(&text, "\xEF\xBB\xBF");
  if (absl::StrContains(text, '\0'))
    return Invalid("it is not UTF-8 text; was it saved as UTF-16?");
  Tokens tokens;
  int number = 0;
  const std::string lines = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    ++number;
    std::vector<absl::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    words.erase(std::ranges::find_if(words, [](auto word) { return word.front() == '#'; }),
                words.end());
    if (!words.empty()) OCULA_RETURN_IF_ERROR(tokens.AddLine(words, number));
  }
  if (tokens.empty()) return Invalid("it has no tokens");
  return tokens;
}

absl::StatusOr<std::shared_ptr<const Grant>> Tokens::Check(
    const std::optional<std::string>& authorization, Access needed) const {
  static const auto& everything = *new std::shared_ptr<const Grant>(std::make_shared<Grant>());
  if (empty()) return everything;
  constexpr absl::string_view kScheme = "Bearer ";
  if (!authorization || !absl::StartsWithIgnoreCase(*authorization, kScheme)) {
    return absl::UnauthenticatedError(
        "this server needs a token, sent as \"authorization: Bearer TOKEN\"");
  }
  const Digest given = DigestOf(
      absl::StripAsciiWhitespace(absl::string_view(*authorization).substr(kScheme.size())));
  size_t found = 0;  // From 1.
  for (size_t i = 0; i < entries_.size(); ++i) {
    const bool same = CRYPTO_memcmp(entries_[i].digest.data(), given.data(), given.size()) == 0;
    found |= static_cast<size_t>(same) * (i + 1);
  }
  if (found == 0) return absl::UnauthenticatedError("this server does not know the token");
  const std::shared_ptr<const Grant>& grant = entries_[found - 1].grant;
  if (grant->access >= needed) return grant;
  return absl::PermissionDeniedError("the token may only read, and this call changes a collection");
}

bool Tokens::StillAllow(const Grant& earlier) const {
  return empty() || std::ranges::any_of(entries_, [&](const Entry& entry) {
           return entry.grant->token == earlier.token &&
                  earlier.prefix.starts_with(entry.grant->prefix);
         });
}

}  // namespace ocula::server

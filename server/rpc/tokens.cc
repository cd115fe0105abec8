#include "server/rpc/tokens.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/status.h"

namespace ocula::server {

Tokens::Digest Tokens::DigestOf(absl::string_view token) {
  Digest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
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
    if (words.empty()) continue;
    const std::string right = words.size() > 1 ? absl::AsciiStrToLower(words[1]) : "read";
    if (words.size() > 2 || (right != "read" && right != "write")) {
      return Invalid("line ", number, " must be a token, and then read, write or nothing");
    }
    // Anything else is a slip, such as quotes or a comma before the right, or cannot be sent.
    const auto is_plain = [](char each) {
      return absl::ascii_isgraph(each) && !absl::StrContains("\"',;", each);
    };
    if (!std::ranges::all_of(words[0], is_plain)) {
      return Invalid("the token on line ", number,
                     " must be printable ASCII with no quotes, commas or semicolons");
    }
    const Digest digest = DigestOf(words[0]);
    if (std::ranges::count(tokens.entries_, digest, &Entry::digest) > 0) {
      return Invalid("the token on line ", number, " is on an earlier line too");
    }
    tokens.entries_.push_back({digest, right == "write" ? Access::kWrite : Access::kRead});
  }
  if (tokens.empty()) return Invalid("it has no tokens");
  return tokens;
}

absl::Status Tokens::Check(const std::optional<std::string>& authorization, Access needed) const {
  if (empty()) return absl::OkStatus();
  constexpr absl::string_view kScheme = "Bearer ";
  if (!authorization || !absl::StartsWithIgnoreCase(*authorization, kScheme)) {
    return absl::UnauthenticatedError(
        "this server needs a token, sent as \"authorization: Bearer TOKEN\"");
  }
  const Digest given = DigestOf(
      absl::StripAsciiWhitespace(absl::string_view(*authorization).substr(kScheme.size())));
  int granted = 0;
  for (const auto& [digest, access] : entries_) {
    const bool same = CRYPTO_memcmp(digest.data(), given.data(), given.size()) == 0;
    granted |= static_cast<int>(same) * static_cast<int>(access);
  }
  if (granted == 0) return absl::UnauthenticatedError("this server does not know the token");
  if (static_cast<Access>(granted) >= needed) return absl::OkStatus();
  return absl::PermissionDeniedError("the token may only read, and this call changes a collection");
}

}  // namespace ocula::server

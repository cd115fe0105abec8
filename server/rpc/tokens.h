#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/fair_share.h"

namespace ocula::server {

// Writing allows reading.
enum class Access { kRead = 1, kWrite };

// What a token allows. As it is made, it allows everything and stands for no token.
struct Grant {
  absl::Status CheckCollection(const std::string& collection) const;
  // A write's or an import's id. Tokens with different prefixes have ids of their own, since no
  // caller's text has that byte.
  std::string Scoped(const std::string& id) const {
    return prefix.empty() || id.empty() ? id : prefix + "\xff" + id;
  }

  uint64_t token = 0;  // The start of its hash.
  Caller caller;       // Tokens with one name are one caller.
  Access access = Access::kWrite;
  std::string name;
  std::string prefix;  // Of the collections that it may see and change.
};

// The bearer tokens that callers may use. It keeps only their hashes. Immutable.
class Tokens {
 public:
  // With no tokens, anyone may do anything.
  Tokens() = default;

  // A line is `TOKEN [read|write] [name=NAME] [weight=N] [prefix=TEXT]`. Errors quote none of it.
  static absl::StatusOr<Tokens> Parse(absl::string_view text);

  bool empty() const { return entries_.empty(); }
  // `authorization` is the metadata's value. Its time does not depend on how right that is.
  absl::StatusOr<std::shared_ptr<const Grant>> Check(
      const std::optional<std::string>& authorization, Access needed) const;
  // Whether what was begun under an earlier file's grant may go on. No stream writes.
  bool StillAllow(const Grant& earlier) const;

 private:
  using Digest = std::array<unsigned char, 32>;

  struct Entry {
    Digest digest;
    std::shared_ptr<const Grant> grant;
  };

  static Digest DigestOf(absl::string_view token);
  absl::Status AddLine(const std::vector<absl::string_view>& words, int number);

  std::vector<Entry> entries_;
};

}  // namespace ocula::server

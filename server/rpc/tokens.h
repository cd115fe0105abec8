#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace ocula::server {

// Writing allows reading.
enum class Access { kRead = 1, kWrite };

// The bearer tokens that callers may use. It keeps only their hashes. Immutable.
class Tokens {
 public:
  // With no tokens, anyone may do anything.
  Tokens() = default;

  // A line is `TOKEN`, `TOKEN read` or `TOKEN write`. Errors never quote a token.
  static absl::StatusOr<Tokens> Parse(absl::string_view text);

  bool empty() const { return entries_.empty(); }
  // `authorization` is the metadata's value. Its time does not depend on how right that is.
  absl::Status Check(const std::optional<std::string>& authorization, Access needed) const;

 private:
  using Digest = std::array<unsigned char, 32>;

  struct Entry {
    Digest digest;
    Access access;
  };

  static Digest DigestOf(absl::string_view token);

  std::vector<Entry> entries_;
};

}  // namespace ocula::server

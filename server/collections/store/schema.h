// The tables, which are the same in every database.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace ocula::server::sql {

// A released format never changes. A new one gets the next number, and a migration.
inline constexpr int64_t kFormatVersion = 2;

// A database's words for what has no common ones.
struct Dialect {
  const char* integer;  // Of 64 bits.
  const char* text;     // It must hold any bytes, and be ordered by them.
  const char* blob;
  const char* empty_blob;
  const char* table_options;
  const char* small_row_table_options;
};

// The statements that turn the format before `version` into it. Before 1 there is nothing.
std::vector<std::string> StatementsFor(int64_t version, const Dialect& dialect);

// `place` is where the tables are, and `flag` is what chose it.
absl::Status NewerFormat(absl::string_view place, int64_t version, absl::string_view flag);
std::string Migrating(absl::string_view place, int64_t version);

}  // namespace ocula::server::sql

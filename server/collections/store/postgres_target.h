#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

struct pg_conn;

namespace ocula::server::postgres {

using Handle = std::unique_ptr<pg_conn, void (*)(pg_conn*)>;

// Where a database is, and how to connect to it. No error shows the password. Thread-safe.
class Target {
 public:
  static absl::StatusOr<Target> Parse(const std::string& url);

  absl::StatusOr<Handle> Connect() const;
  // Whether the server answers someone new.
  bool Answers() const;

  // How long the server may be silent: its connect_timeout.
  std::chrono::seconds patience() const { return patience_; }

 private:
  std::map<std::string, std::string> options_;
  std::chrono::seconds patience_{};
};

// What to tell callers while the database is away. `cause` may be libpq's, of several lines.
absl::Status Unreachable(absl::string_view cause);
// Likewise, when it is there and an operator must act.
absl::Status Unusable(absl::string_view cause);

}  // namespace ocula::server::postgres

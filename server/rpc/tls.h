#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"

namespace ocula::server {

// Paths. Callers need certificates if there is an authority.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string client_authority;
};

// Their PEM text.
struct TlsSettings {
  std::string certificate;
  std::string key;
  std::string client_authority;
};

// Checks the files, since gRPC would not say what is wrong.
absl::StatusOr<TlsSettings> ReadTls(
    const TlsFiles& files,
    const std::function<absl::StatusOr<std::string>(const std::string& path)>& read);

}  // namespace ocula::server

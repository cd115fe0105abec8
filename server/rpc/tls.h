#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace ocula::server {

// PEM text. With no certificate there is no TLS, and with an authority callers need certificates.
struct TlsSettings {
  std::string certificate;
  std::string key;
  std::string client_authority;
};

// Reads the files whose paths are not empty, and checks them, since gRPC would not say what is
// wrong.
absl::StatusOr<TlsSettings> ReadTls(const std::string& certificate, const std::string& key,
                                    const std::string& client_authority);

}  // namespace ocula::server

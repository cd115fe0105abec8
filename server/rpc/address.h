// The addresses that the server listens on.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace ocula::server {

bool IsUnixAddress(absl::string_view address);
// The PATH of unix:PATH or unix://PATH, as a view of `address`.
absl::string_view UnixPath(absl::string_view address);
bool IsHostAndPort(absl::string_view address);
// Whether only this machine can reach it.
bool IsLocal(absl::string_view address);

// HOST:PORT with another port, which is how port 0 is reported once the system has chosen one.
std::string WithPort(absl::string_view address, int port);

// Whether something accepts connections at a unix:PATH address.
bool IsUnixSocketLive(absl::string_view address);

}  // namespace ocula::server

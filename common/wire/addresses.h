// Addresses of TCP. Everything here is thread-safe.
#pragma once

#include <sys/socket.h>

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace ocula::wire {

struct Endpoint {
  bool operator==(const Endpoint&) const = default;

  std::string host;  // In numbers, as "127.0.0.1" or "[::1]". Empty if it is no address of IP.
  int port = 0;
};

Endpoint EndpointOf(const sockaddr& address);

// What HOST:PORT stands for, or nothing. `flags` are those of getaddrinfo(3).
std::vector<Endpoint> Resolve(absl::string_view host_and_port, int flags = 0);

}  // namespace ocula::wire

#include "common/wire/addresses.h"

#include <arpa/inet.h>
#include <netdb.h>

#include <array>
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace ocula::wire {

Endpoint EndpointOf(const sockaddr& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address.sa_family == AF_INET) {
    const auto& four = reinterpret_cast<const sockaddr_in&>(address);
    return {inet_ntop(AF_INET, &four.sin_addr, text.data(), text.size()), ntohs(four.sin_port)};
  }
  if (address.sa_family != AF_INET6) return {};
  const auto& six = reinterpret_cast<const sockaddr_in6&>(address);
  const char* host = inet_ntop(AF_INET6, &six.sin6_addr, text.data(), text.size());
  return {absl::StrCat("[", host, "]"), ntohs(six.sin6_port)};
}

std::vector<Endpoint> Resolve(absl::string_view host_and_port, int flags) {
  const size_t colon = host_and_port.rfind(':');
  if (colon == absl::string_view::npos) return {};
  const std::string host(
      absl::StripSuffix(absl::StripPrefix(host_and_port.substr(0, colon), "["), "]"));
  const std::string port(host_and_port.substr(colon + 1));
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), port.c_str(), &hints, &found) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned(found, freeaddrinfo);
  std::vector<Endpoint> endpoints;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next)
    endpoints.push_back(EndpointOf(*each->ai_addr));
  return endpoints;
}

}  // namespace ocula::wire

#include "common/loopback.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <string_view>

namespace ocula {
namespace {

bool IsLoopback(const sockaddr_storage& address) {
  if (address.ss_family == AF_INET) {
    const in_addr host = reinterpret_cast<const sockaddr_in&>(address).sin_addr;
    return ntohl(host.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  if (address.ss_family != AF_INET6) return false;
  const in6_addr& host = reinterpret_cast<const sockaddr_in6&>(address).sin6_addr;
  return IN6_IS_ADDR_LOOPBACK(&host) ||
         (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[12] == IN_LOOPBACKNET);
}

}  // namespace

void UnpaceIfLoopback(int socket, const sockaddr_storage& address) {
  // The one algorithm that Linux always has, and lets any user choose.
  constexpr std::string_view kReno = "reno";
  if (IsLoopback(address))
    setsockopt(socket, IPPROTO_TCP, TCP_CONGESTION, kReno.data(), kReno.size());
}

}  // namespace ocula

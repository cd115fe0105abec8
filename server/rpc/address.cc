#include "server/rpc/address.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace ocula::server {
namespace {

constexpr absl::string_view kUnixScheme = "unix:";

}  // namespace

bool IsUnixAddress(absl::string_view address) {
  return absl::StartsWith(address, kUnixScheme) && address.size() > kUnixScheme.size();
}

absl::string_view UnixPath(absl::string_view address) {
  return absl::StripPrefix(address.substr(kUnixScheme.size()), "//");
}

bool IsHostAndPort(absl::string_view address) {
  const size_t colon = address.rfind(':');
  if (colon == absl::string_view::npos || colon == 0) return false;
  const absl::string_view host = address.substr(0, colon);
  const absl::string_view digits = address.substr(colon + 1);
  const bool bracketed = host.front() == '[' && host.back() == ']';
  int port = 0;
  return (bracketed || host.find_first_of(":/, ") == absl::string_view::npos) &&
         std::ranges::all_of(digits, absl::ascii_isdigit) && absl::SimpleAtoi(digits, &port) &&
         port <= 65535;
}

bool IsLocal(absl::string_view address) {
  return IsUnixAddress(address) || absl::StartsWith(address, "127.") ||
         absl::StartsWith(address, "localhost:") || absl::StartsWith(address, "[::1]:");
}

std::string WithPort(absl::string_view address, int port) {
  return absl::StrCat(address.substr(0, address.rfind(':') + 1), port);
}

bool IsUnixSocketLive(absl::string_view address) {
  sockaddr_un name{.sun_family = AF_UNIX};
  UnixPath(address).copy(name.sun_path, sizeof name.sun_path - 1);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const bool live =
      connect(probe, reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0 || errno == EAGAIN;
  close(probe);
  return live;
}

}  // namespace ocula::server

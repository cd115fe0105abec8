#include "server/shm/offer_route.h"

#include <ifaddrs.h>
#include <netdb.h>

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_replace.h"
#include "common/wire/addresses.h"
#include "ocula/v1/service.pb.h"
#include "server/rpc/address.h"

namespace ocula::server {
namespace {

using wire::Endpoint;

constexpr int kMostAddresses = 16;

// A caller's text is never looked up.
Endpoint Numeric(absl::string_view address) {
  const std::vector<Endpoint> found = wire::Resolve(address, AI_NUMERICHOST);
  return found.empty() ? Endpoint() : found.front();
}

bool IsWildcard(const std::string& host) { return host == "0.0.0.0" || host == "[::]"; }

bool IsOfThisHost(const std::string& host) {
  if (host.starts_with("127.") || host == "[::1]" || IsWildcard(host)) return true;
  ifaddrs* first = nullptr;
  if (host.empty() || getifaddrs(&first) != 0) return false;
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owned(first, freeifaddrs);
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr != nullptr && wire::EndpointOf(*each->ifa_addr).host == host) return true;
  }
  return false;
}

// gRPC names a peer as "ipv6:%5B::1%5D:40000", say.
bool IsPeerOnThisHost(const std::string& peer) {
  if (peer.starts_with("unix")) return true;
  const std::string address =
      absl::StrReplaceAll(peer.substr(peer.find(':') + 1), {{"%5B", "["}, {"%5D", "]"}});
  return IsOfThisHost(Numeric(address).host);
}

bool Takes(const std::string& listener, const std::string& dialled) {
  if (IsUnixAddress(listener) != IsUnixAddress(dialled)) return false;
  if (IsUnixAddress(listener)) {
    // By name alone, so that a caller's text reaches no file.
    std::error_code ignored;
    return std::filesystem::absolute(std::string(UnixPath(listener)), ignored).lexically_normal() ==
           std::filesystem::path(std::string(UnixPath(dialled))).lexically_normal();
  }
  const Endpoint own = Numeric(listener), wanted = Numeric(dialled);
  return own == wanted || (own.port == wanted.port && IsWildcard(own.host));
}

}  // namespace

bool IsDirect(const std::vector<std::string>& dialled, const std::vector<std::string>& bound) {
  // A name such as localhost may have an address in a version of IP that nothing listens on.
  std::map<bool, bool> is_all_taken;  // By version.
  for (const std::string& each : dialled) {
    if (!IsUnixAddress(each) && !IsOfThisHost(Numeric(each).host)) return false;
    is_all_taken.try_emplace(each.starts_with('['), true).first->second &=
        std::ranges::any_of(bound, [&](const std::string& own) { return Takes(own, each); });
  }
  return is_all_taken[false] || is_all_taken[true];
}

ServiceRoute OfferRoute(Regions& regions, std::shared_future<std::vector<std::string>> bound) {
  const auto offer = [&regions, bound = std::move(bound)](const AdmittedCall& call,
                                                          const wire::ZeroCopyMessage& payload) {
    const auto& dialled = wire::ZeroCopy<v1::OfferSharedMemoryRequest>(payload)->addresses();
    wire::ZeroCopy<v1::OfferSharedMemoryResponse> reply;
    if (dialled.size() <= kMostAddresses && IsPeerOnThisHost(call.peer()) &&
        IsDirect({dialled.begin(), dialled.end()}, bound.get())) {
      *reply = regions.Offer(call);
    }
    return reply;
  };
  const auto* service = v1::GetServerInfoRequest::descriptor()->file()->service(0);
  return {service->FindMethodByName("OfferSharedMemory"),
          [offer](const std::shared_ptr<AdmittedCall>& call) {
            ReadRequest(call, [offer, call](const wire::ZeroCopyMessage& request) {
              call->Reply(offer(*call, request));
            });
          }};
}

}  // namespace ocula::server

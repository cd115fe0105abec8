#include "client/cpp/shm/offers.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/wire/addresses.h"

namespace ocula {

wire::ZeroCopy<v1::OfferSharedMemoryRequest> OfferRequestFor(const std::string& address) {
  wire::ZeroCopy<v1::OfferSharedMemoryRequest> request;
  if (absl::string_view path = address; absl::ConsumePrefix(&path, "unix:")) {
    std::error_code ignored;
    const std::string given(absl::StripPrefix(path, "//"));
    request->add_addresses("unix:" + std::filesystem::absolute(given, ignored).string());
    return request;
  }
  for (const wire::Endpoint& each : wire::Resolve(absl::StripPrefix(address, "dns:///")))
    request->add_addresses(absl::StrCat(each.host, ":", each.port));
  return request;
}

}  // namespace ocula

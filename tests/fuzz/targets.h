// What is fuzzed: each method's way from a request to a reply, without a transport or a device.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"

namespace ocula::fuzz {

// Names of the service's methods.
std::vector<std::string> Targets();

// Handles a request, in the form of mutate.h, on each dry device, and returns the first's answer.
// It throws, or a sanitizer ends it, if something is wrong with more than the request.
absl::Status RunTarget(const std::string& method, const std::string& text);

}  // namespace ocula::fuzz

#include "client/cpp/utf8.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"

namespace ocula {

// Protocol Buffers' own check is not public. JSON's writer has the same rules.
bool IsUtf8(const std::string& text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) return true;
  try {
    return !nlohmann::json(text).dump().empty();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

}  // namespace ocula

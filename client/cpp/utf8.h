#pragma once

#include <string>

namespace ocula {

bool IsUtf8(const std::string& text);

}  // namespace ocula

#pragma once

#include "absl/functional/function_ref.h"
#include "common/codecs/canvas.h"

namespace ocula::codecs {

// Gives a canvas of the header's size and type, with its channels or four. Null reads no pixels.
using CanvasFor = absl::FunctionRef<absl::StatusOr<Canvas*>(const ImageHeader&)>;

// Reads the still image of a PNG file. The header has no orientation. Thread-safe.
absl::Status ReadPng(absl::string_view file, CanvasFor canvas_for);

}  // namespace ocula::codecs

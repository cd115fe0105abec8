#pragma once

#include <string>

#include "client/cli/command_line.h"
#include "ocula/morphology_options.h"

namespace ocula::cli {

// A morphological operation as the command line gives it.
struct MorphArguments {
  std::string element = "rectangle:3";
  MorphologyOptions options;  // But for the element's cells.
};

// Adds the operation, as the next positional argument, and its options.
void AddMorphOptions(const Command& command, MorphArguments& arguments);

// Parses the element, or reads its file.
absl::StatusOr<MorphologyOptions> ReadMorphOptions(const MorphArguments& arguments);

}  // namespace ocula::cli

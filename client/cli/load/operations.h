// The operations that `ocula load` can repeat. Each function gives a command its inputs and
// options.
#pragma once

#include <functional>

#include "client/cli/command_line.h"
#include "client/cli/load/driver.h"

namespace ocula::cli {

// After parsing, reads or makes the inputs.
using PrepareLoad = std::function<absl::StatusOr<Load>(const Client&)>;

PrepareLoad DefinePipelineLoad(const Command& command);
// These time the operations' own calls, on synthetic inputs that suit them. A new operation needs
// none, since it is a step too.
PrepareLoad DefineFlowLoad(const Command& command);
PrepareLoad DefineMatchLoad(const Command& command);
PrepareLoad DefineMorphLoad(const Command& command);
PrepareLoad DefineIntegralLoad(const Command& command);
PrepareLoad DefineTemplateLoad(const Command& command);
PrepareLoad DefineDetectLoad(const Command& command);

// Adds an option that takes a whole number from 1.
template <typename Target>
Option AddCount(const Command& command, const std::string& names, Target& target,
                const std::string& help) {
  const auto read = [&target](const std::string& text) {
    const int count = Notation<int>::Parse(text).value_or(0);
    target = count;
    return count > 0;
  };
  return command.AddSingle(names, "INTEGER>0", read, help);
}

}  // namespace ocula::cli

#pragma once

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/parse.h"
#include "ocula/client.h"

namespace ocula::cli {

enum class FlowMethodName { kFarneback = 1, kBlock };
enum class Picture { kWheel = 1, kArrows };

struct FlowArguments {
  Path first;   // Or a folder of frames.
  Path second;  // Empty with a folder.
  std::vector<Path> outputs;
  Path confidence;
  Path cost;
  Picture picture = Picture::kWheel;

  FlowMethodName method = FlowMethodName::kFarneback;
  FlowOptions farneback;
  BlockFlowOptions block;
  Path initial_flow;
  bool warm_start = false;
  std::optional<absl::Duration> max_wait;

  ElementType vector_type = ElementType::kFloat32;
  int grid = 1;
  Path points_file;
  std::vector<float> points;
  FlowRegions regions;
};

absl::Status RunFlow(const Client& client, const FlowArguments& arguments);

}  // namespace ocula::cli

// What each subcommand does, given its parsed arguments. Results go to files or standard output,
// and reports to standard error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "ocula/client.h"

namespace ocula::cli {

using Path = std::filesystem::path;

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

struct MatchArguments {
  Path query;
  std::vector<Path> train;
  Path output;
  MatchOptions options;
};

struct MorphArguments {
  Path image;
  Path output;
  std::string element = "rectangle:3";
  MorphologyOptions options;
};

struct IntegralArguments {
  Path image;
  Path sum;
  Path squared_sum;
  IntegralOptions options;
};

absl::Status RunFlow(const Client& client, const FlowArguments& arguments);
absl::Status RunMatch(const Client& client, const MatchArguments& arguments);
absl::Status RunMorph(const Client& client, const MorphArguments& arguments);
absl::Status RunIntegral(const Client& client, const IntegralArguments& arguments);
absl::Status RunInfo(const Client& client);
absl::Status RunHealth(const Client& client, absl::Duration wait);

// Prints where and how quickly a call ran, and its warnings.
void PrintReport(const Report& report);

}  // namespace ocula::cli

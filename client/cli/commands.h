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

struct FlowArguments {
  Path first;
  Path second;
  std::vector<Path> outputs;
  Path initial_flow;
  FlowOptions options;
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

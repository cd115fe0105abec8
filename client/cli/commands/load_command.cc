#include <cmath>
#include <iostream>
#include <thread>

#include "client/cli/commands/commands.h"
#include "client/cli/io/printing.h"
#include "client/cli/load/operations.h"
#include "client/cli/load/report.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

constexpr absl::Duration kDefaultDuration = absl::Seconds(10);
// Twice a server's default queue, so that the server refuses calls before the load runs short.
constexpr int kOpenLoopCallers = 2048;

struct LoadArguments {
  LoadPlan plan;
  std::optional<int> callers;
  std::optional<int> connections;
  absl::Duration warm_up = absl::Seconds(1);
  bool json = false;
};

absl::StatusOr<LoadPlan> MakePlan(const LoadArguments& arguments) {
  LoadPlan plan = arguments.plan;
  if (plan.rate && (*plan.rate <= 0 || !std::isfinite(*plan.rate)))
    return Invalid("--rate is ", *plan.rate, "; it must be a finite number above 0");
  if (plan.jitter < 0 || plan.jitter > 1 || std::isnan(plan.jitter))
    return Invalid("--jitter is ", plan.jitter, "; it must be from 0 to 1");
  if (plan.duration == absl::ZeroDuration() || plan.duration == absl::InfiniteDuration()) {
    return Invalid("--duration is ", absl::FormatDuration(*plan.duration),
                   "; it must be finite and above 0");
  }
  if (arguments.warm_up == absl::InfiniteDuration())
    return Invalid("--warm_up is inf; it must be finite");
  if (!plan.calls && !plan.duration) plan.duration = kDefaultDuration;
  plan.callers = arguments.callers.value_or(plan.rate ? kOpenLoopCallers : 1);
  return plan;
}

// gRPC works on a connection with one thread at a time, so there is one for each core.
absl::StatusOr<std::vector<Client>> Connect(ClientOptions options, std::optional<int> connections,
                                            int callers) {
  if (connections && *connections > callers) {
    return Invalid("--connections is ", *connections, "; it must be at most the callers, ",
                   callers);
  }
  options.retries = 0;
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  std::vector<Client> clients;
  while (std::ssize(clients) < connections.value_or(std::clamp(cores, 1, callers))) {
    OCULA_RETURN_IF_ERROR(clients.emplace_back(options).CheckReady());
  }
  return clients;
}

absl::Status Run(const ClientOptions& connection, const LoadArguments& arguments,
                 const PrepareLoad& prepare) {
  OCULA_ASSIGN_OR_RETURN(const LoadPlan plan, MakePlan(arguments));
  OCULA_ASSIGN_OR_RETURN(const std::vector<Client> clients,
                         Connect(connection, arguments.connections, plan.callers));
  OCULA_ASSIGN_OR_RETURN(const Load load, prepare(clients.front()));
  if (load.open_stream && plan.rate && !arguments.callers)
    return Invalid("streaming with --rate needs --callers, the number of streams");
  OCULA_ASSIGN_OR_RETURN(const Answer first, load.call(clients.front()));
  for (const std::string& warning : first.report.warnings) PrintProblem("warning: " + warning);
  if (arguments.warm_up > absl::ZeroDuration()) {
    LoadPlan warm_up = plan;
    warm_up.calls.reset();
    warm_up.duration = arguments.warm_up;
    OCULA_RETURN_IF_ERROR(DriveLoad(warm_up, clients, load, first).status());
  }
  LoadReport report{plan, static_cast<int>(clients.size()), first};
  OCULA_ASSIGN_OR_RETURN(report.tally, DriveLoad(plan, clients, load, first));
  std::cout << (arguments.json ? AsJson(report) : AsTable(report));
  return absl::OkStatus();
}

}  // namespace

void DefineLoad(const Command& command, const ClientOptions& connection) {
  const auto arguments = std::make_shared<LoadArguments>();
  LoadPlan& plan = arguments->plan;
  AddCount(command, "--callers", arguments->callers,
           absl::StrCat("The most calls in flight; 1 by default, or ", kOpenLoopCallers,
                        " with --rate"));
  const Option rate = command.Add(
      "--rate", plan.rate,
      "Calls a second, sent whether or not earlier ones have ended, and timed from when they were "
      "due. Without it, each caller calls again as soon as it is answered");
  command.Add("--jitter", plan.jitter, "Vary the intervals at random, by up to this fraction")
      .Needs(rate);
  AddCount(command, "--calls", plan.calls, "End after this many calls");
  command.Add("--duration", plan.duration, "End after this long; 10 unless --calls is given");
  command.Add("--warm_up", arguments->warm_up,
              "How long to run unmeasured, after a first call that must succeed; 1 by default");
  AddCount(command, "--connections", arguments->connections,
           "How many clients the callers share; one for each core by default");
  command.AddFlag("--json", arguments->json, "Print JSON instead of a table");

  const auto add = [&](const char* name, const char* help, PrepareLoad (*define)(const Command&)) {
    const Command operation = command.AddCommand(name, help);
    operation.SetAction([&connection, arguments, prepare = define(operation)](const Client&) {
      return Run(connection, *arguments, prepare);
    });
  };
  add("pipeline", "Any pipeline, and so any operation", DefinePipelineLoad);
  add("flow", "Optical flow, by Farneback's method or block matching", DefineFlowLoad);
  add("match", "Matching, against rows in the request or a collection", DefineMatchLoad);
  add("morph", "Morphology", DefineMorphLoad);
  add("integral", "Integral images", DefineIntegralLoad);
  add("template", "Template matching", DefineTemplateLoad);
  add("detect", "Detection with a Haar cascade", DefineDetectLoad);
}

}  // namespace ocula::cli

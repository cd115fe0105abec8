#include "client/cli/load/report.h"

#include <zlib.h>

#include <array>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/io/printing.h"

namespace ocula::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kPercents = {50.0, 90.0, 99.0, 99.9};

double PerSecond(int64_t count, const Tally& tally) {
  return count == 0 ? 0 : static_cast<double>(count) / absl::ToDoubleSeconds(tally.elapsed);
}

int64_t Failed(const Tally& tally) {
  int64_t failed = 0;
  for (const auto& [kind, failures] : tally.failures) failed += failures.latency.count();
  return failed;
}

// Of the batches that the calls were in. A batch of n is reported by n calls.
double MeanBatchSize(const Tally& tally) {
  double batches = 0;
  for (const auto& [size, calls] : tally.calls_by_batch_size) {
    batches += static_cast<double>(calls) / std::max(size, 1);
  }
  return batches == 0 ? 0 : static_cast<double>(tally.latency.count()) / batches;
}

double CoresUsed(const Tally& tally) {
  return tally.elapsed > absl::ZeroDuration() ? absl::FDivDuration(tally.cpu_time, tally.elapsed)
                                              : 0;
}

uLong Crc32(const Answer& answer) {
  uLong crc = 0;
  for (const Tensor& result : answer.results) {
    if (result.empty()) continue;
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(result.row(0)), result.spec().bytes());
  }
  return crc;
}

std::array<std::pair<const char*, const Histogram*>, 4> Stages(const Tally& tally) {
  return {{{"queue", &tally.queue},
           {"upload", &tally.upload},
           {"compute", &tally.compute},
           {"download", &tally.download}}};
}

Json Summary(const Histogram& times) {
  if (times.count() == 0) return nullptr;
  Json summary = {{"mean", times.mean()}};
  for (const double percent : kPercents) {
    summary[absl::StrCat("p", percent)] = times.Percentile(percent);
  }
  summary["max"] = times.max();
  return summary;
}

std::string Heading() {
  std::string line = absl::StrFormat("%-26s %9s %9s", "milliseconds", "calls", "mean");
  for (const double percent : kPercents) {
    absl::StrAppendFormat(&line, " %9s", absl::StrCat("p", percent));
  }
  return line + "       max\n";
}

std::string Row(absl::string_view name, const Histogram& times) {
  if (times.count() == 0) return "";
  std::string line = absl::StrFormat("%-26s %9d %9.3f", name, times.count(), times.mean());
  for (const double percent : kPercents) {
    absl::StrAppendFormat(&line, " %9.3f", times.Percentile(percent));
  }
  return line + absl::StrFormat(" %9.3f\n", times.max());
}

}  // namespace

std::string AsTable(const LoadReport& report) {
  const auto& [plan, connections, first, tally] = report;
  const int64_t succeeded = tally.latency.count();
  std::string text =
      plan.rate ? absl::StrFormat("open loop at %g calls/s", *plan.rate) : "closed loop";
  absl::StrAppendFormat(&text, "; callers %d, connections %d, client CPU %.2f cores\n",
                        plan.callers, connections, CoresUsed(tally));
  absl::StrAppendFormat(&text, "%.1f calls/s: %d succeeded and %d failed in %.3f s\n\n",
                        PerSecond(succeeded, tally), succeeded, Failed(tally),
                        absl::ToDoubleSeconds(tally.elapsed));

  text += Heading() + Row("OK", tally.latency);
  for (const auto& [name, times] : Stages(tally)) text += Row(absl::StrCat("  ", name), *times);
  std::string notes;
  for (const auto& [kind, failures] : tally.failures) {
    const std::string name =
        absl::StrCat(absl::StatusCodeToString(kind.first), kind.second.empty() ? "" : " ",
                     TerminalText(kind.second));
    text += Row(name, failures.latency);
    absl::StrAppend(&notes, "first ", name, ": ", TerminalText(failures.first_message), "\n");
  }
  text += Row("sent late by", tally.send_delay) + "\n";

  if (succeeded > 0) {
    absl::StrAppendFormat(&text, "batch size: mean %.1f, largest %d\n", MeanBatchSize(tally),
                          tally.calls_by_batch_size.rbegin()->first);
  }
  for (const auto& [device, calls] : tally.calls_by_device) {
    absl::StrAppend(&text, "calls on ", TerminalText(device), ": ", calls, "\n");
  }
  absl::StrAppendFormat(&text, "results unlike the first, whose CRC-32 is %08x: %d\n", Crc32(first),
                        tally.differing);
  if (tally.unsent > 0) {
    absl::StrAppend(&text, "never sent, since every caller was waiting: ", tally.unsent, "\n");
  }
  return text + notes;
}

std::string AsJson(const LoadReport& report) {
  const auto& [plan, connections, first, tally] = report;
  Json json = {{"rate", plan.rate ? Json(*plan.rate) : Json()},
               {"callers", plan.callers},
               {"connections", connections},
               {"seconds", absl::ToDoubleSeconds(tally.elapsed)},
               {"succeeded", tally.latency.count()},
               {"failed", Failed(tally)},
               {"unsent", tally.unsent},
               {"calls_per_second", PerSecond(tally.latency.count(), tally)},
               {"latency_ms", Summary(tally.latency)},
               {"send_delay_ms", Summary(tally.send_delay)},
               {"server_ms", Json::object()},
               {"mean_batch_size", MeanBatchSize(tally)},
               {"calls_by_batch_size", Json::object()},
               {"calls_by_device", tally.calls_by_device},
               {"errors", Json::array()},
               {"result_crc32", Crc32(first)},
               {"differing_results", tally.differing},
               {"client_cores", CoresUsed(tally)}};
  for (const auto& [name, times] : Stages(tally)) json["server_ms"][name] = Summary(*times);
  for (const auto& [size, calls] : tally.calls_by_batch_size) {
    json["calls_by_batch_size"][absl::StrCat(size)] = calls;
  }
  for (const auto& [kind, failures] : tally.failures) {
    json["errors"].push_back({{"code", absl::StatusCodeToString(kind.first)},
                              {"reason", kind.second},
                              {"calls", failures.latency.count()},
                              {"latency_ms", Summary(failures.latency)},
                              {"first_message", failures.first_message}});
  }
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace ocula::cli

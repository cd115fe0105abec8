#include "server/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

#include "absl/strings/ascii.h"

namespace ocula::server {
namespace {

spdlog::logger* NewLogger() {
  auto* logger = new spdlog::logger("ocula", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  return logger;
}

}  // namespace

void LogLine(Severity severity, absl::string_view message) {
  // Never destroyed: libraries' threads may log while the process exits.
  static spdlog::logger* const logger = NewLogger();
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  std::string line;
  for (const char character : message) {
    if (absl::ascii_iscntrl(character)) {
      absl::StrAppend(&line, "\\x", absl::Hex(character, absl::kZeroPad2));
    } else {
      line.push_back(character);
    }
  }
  logger->log(kLevels.at(static_cast<size_t>(severity)), spdlog::string_view_t(line));
}

}  // namespace ocula::server

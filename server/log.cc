#include "server/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"

namespace ocula::server {
namespace {

std::atomic<LogFormat> log_format = LogFormat::kText;

spdlog::logger* NewLogger(const char* pattern) {
  auto* logger = new spdlog::logger("ocula", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern(pattern, spdlog::pattern_time_type::utc);
  return logger;
}

std::string TextValue(const std::string& value) {
  const auto is_plain = [](char each) {
    return absl::ascii_isalnum(each) || absl::StrContains("-_.:/", each);
  };
  if (!value.empty() && std::ranges::all_of(value, is_plain)) return value;
  return absl::StrCat("\"", absl::CHexEscape(value), "\"");
}

std::string JsonValue(const std::string& value) {
  return nlohmann::json(value).dump(-1, ' ', /*ensure_ascii=*/true,
                                    nlohmann::json::error_handler_t::replace);
}

std::string WithoutControls(absl::string_view message) {
  std::string line;
  for (const char character : message) {
    if (absl::ascii_iscntrl(character)) {
      absl::StrAppend(&line, "\\x", absl::Hex(character, absl::kZeroPad2));
    } else {
      line.push_back(character);
    }
  }
  return line;
}

}  // namespace

void SetLogFormat(LogFormat format) { log_format = format; }

void LogLine(Severity severity, absl::string_view message, const std::vector<LogField>& fields) {
  // Never destroyed: libraries' threads may log while the process exits.
  static spdlog::logger* const text = NewLogger("%Y-%m-%dT%H:%M:%S.%eZ %l %v");
  static spdlog::logger* const json =
      NewLogger(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%v})");
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const bool as_json = log_format == LogFormat::kJson;
  std::string line = as_json ? JsonValue(std::string(message)) : WithoutControls(message);
  for (const auto& [key, value] : fields) {
    absl::StrAppend(&line, as_json ? ",\"" : " ", key, as_json ? "\":" : "=");
    if (const auto* string = std::get_if<std::string>(&value)) {
      line += as_json ? JsonValue(*string) : TextValue(*string);
    } else {
      absl::StrAppend(&line, std::get<double>(value));
    }
  }
  (as_json ? json : text)
      ->log(kLevels.at(static_cast<size_t>(severity)), spdlog::string_view_t(line));
}

}  // namespace ocula::server

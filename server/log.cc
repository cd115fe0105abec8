#include "server/log.h"

#include <poll.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <mutex>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"

namespace ocula::server {
namespace {

std::atomic<LogFormat> log_format = LogFormat::kText;

std::atomic<int64_t> dropped_lines = 0;

// O_NONBLOCK would reach every process that shares the stream, and a thread with a queue would lose
// the last words before a crash. A pipe that is ready takes PIPE_BUF bytes without waiting.
class ImpatientSink final : public spdlog::sinks::base_sink<std::mutex> {
 private:
  static bool Send(std::string_view& rest) {
    pollfd room{STDERR_FILENO, POLLOUT};
    while (!rest.empty() && poll(&room, 1, 0) == 1) {
      const ssize_t sent = write(room.fd, rest.data(), std::min<size_t>(rest.size(), PIPE_BUF));
      if (sent <= 0) break;
      rest.remove_prefix(sent);
    }
    return rest.empty();
  }

  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    std::string_view earlier = unfinished_, rest(line.data(), line.size());
    if (!Send(earlier) || (!Send(rest) && rest.size() == line.size())) {
      ++dropped_lines;
      rest = earlier;
    }
    unfinished_ = std::string(rest);
  }
  void flush_() override {}

  std::string unfinished_;  // The end of a line that was begun.
};

spdlog::logger* NewLogger(const char* pattern) {
  auto* logger = new spdlog::logger("ocula", std::make_shared<ImpatientSink>());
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

int64_t DroppedLogLines() { return dropped_lines; }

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

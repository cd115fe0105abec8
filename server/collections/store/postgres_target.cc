#include "server/collections/store/postgres_target.h"

#include <libpq-fe.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "common/status.h"

namespace ocula::server::postgres {
namespace {

using Options = std::map<std::string, std::string>;

// A standby lags, so it would hide acknowledged writes. The rest notice a host that vanishes.
const Options& Defaults() {
  static const Options defaults = {{"target_session_attrs", "read-write"},
                                   {"fallback_application_name", "ocula"},
                                   {"connect_timeout", "3"},
                                   {"keepalives_idle", "5"},
                                   {"keepalives_interval", "2"},
                                   {"keepalives_count", "3"},
                                   {"tcp_user_timeout", "15000"}};
  return defaults;
}

// An unescaped @ or / in a URL's password moves some of it to these, which errors repeat.
bool MayHoldSomePassword(absl::string_view keyword, absl::string_view value) {
  if (keyword == "port") return value.find_first_not_of("0123456789,") != absl::string_view::npos;
  if (keyword == "host") return value.find('@', 1) != absl::string_view::npos;
  return keyword == "dbname" && absl::StrContains(value, '@');
}

// As libpq takes them.
struct OptionArrays {
  explicit OptionArrays(const Options& options) {
    for (const auto& [keyword, value] : options) {
      keywords.push_back(keyword.c_str());
      values.push_back(value.c_str());
    }
    keywords.push_back(nullptr);
    values.push_back(nullptr);
  }

  std::vector<const char*> keywords;
  std::vector<const char*> values;
};

std::string OneLine(absl::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, absl::ascii_isspace, ' ');
  absl::RemoveExtraAsciiWhitespace(&line);
  return line;
}

// libpq gives no code for a failure to connect. One in another language counts as an outage.
absl::Status ExplainRefusal(absl::string_view message) {
  const auto says = [&](std::initializer_list<absl::string_view> phrases) {
    return std::ranges::any_of(phrases,
                               [&](auto phrase) { return absl::StrContains(message, phrase); });
  };
  if (says({"too many", "connection slots"})) {
    return Unavailable(kOverloaded, "the database has no connection to spare: " + OneLine(message));
  }
  const bool is_lasting = says({"authentication failed", "no password supplied", "pg_hba.conf",
                                "does not exist", "permission denied", "certificate", "invalid "});
  return is_lasting ? Unusable(message) : Unreachable(message);
}

}  // namespace

absl::Status Unreachable(absl::string_view cause) {
  return Unavailable(kDatabaseUnreachable,
                     "cannot reach the database of collections: " + OneLine(cause));
}

absl::Status Unusable(absl::string_view cause) {
  return absl::FailedPreconditionError(
      "cannot use the database of collections (see --database_url): " + OneLine(cause));
}

absl::StatusOr<Target> Target::Parse(const std::string& url) {
  // libpq's own complaint would quote the text.
  absl::Status malformed = Unusable(
      "it must be like postgresql://USER:PASSWORD@HOST:5432/DATABASE, with %40 for @, %2F for / "
      "and %25 for % in the password, and with no parameters but libpq's");
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(
      PQconninfoParse(std::string(absl::StripAsciiWhitespace(url)).c_str(), nullptr),
      PQconninfoFree);
  if (parsed == nullptr) return malformed;
  Target target;
  target.options_ = Defaults();
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    if (MayHoldSomePassword(option->keyword, option->val)) return malformed;
    target.options_[option->keyword] = option->val;
  }
  int seconds = 0;
  if (!absl::SimpleAtoi(target.options_["connect_timeout"], &seconds) || seconds < 2 ||
      seconds > 600) {
    return Unusable("its connect_timeout must be from 2 to 600 seconds");
  }
  target.patience_ = std::chrono::seconds(seconds);
  return target;
}

absl::StatusOr<Handle> Target::Connect() const {
  const OptionArrays options(options_);
  Handle handle(PQconnectdbParams(options.keywords.data(), options.values.data(), 0), PQfinish);
  if (PQstatus(handle.get()) != CONNECTION_OK) return ExplainRefusal(PQerrorMessage(handle.get()));
  return handle;
}

bool Target::Answers() const {
  const OptionArrays options(options_);
  return PQpingParams(options.keywords.data(), options.values.data(), 0) != PQPING_NO_RESPONSE;
}

}  // namespace ocula::server::postgres

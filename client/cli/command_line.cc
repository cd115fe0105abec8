#include "client/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace ocula::cli {
namespace {

constexpr int kBadUsage = 2;

std::function<void(const std::string&)> Checked(const std::string& names, const std::string& form,
                                                Command::Reader read) {
  return [names, form, read = std::move(read)](const std::string& text) {
    if (!read(text)) throw CLI::ValidationError(names, "\"" + text + "\" must be " + form);
  };
}

// CLI11's own text would not say which commands there are.
std::string Complaint(const CLI::App* app, const CLI::Error& error) {
  while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
  std::string text = absl::StrCat(error.what(), "\n");
  if (app->get_require_subcommand_min() > 0) {
    const auto name = [](std::string* out, const CLI::App* each) { *out += each->get_name(); };
    absl::StrAppend(&text, "The subcommands are ",
                    absl::StrJoin(app->get_subcommands(nullptr), ", ", name), ".\n");
  }
  return text + "Run with --help for more information.\n";
}

}  // namespace

const Option& Option::Required() const {
  option_->required()->default_str("");
  return *this;
}

const Option& Option::Excludes(std::initializer_list<Option> others) const {
  for (const Option& other : others) option_->excludes(other.option_);
  return *this;
}

const Option& Option::Needs(const Option& other) const {
  option_->needs(other.option_);
  return *this;
}

const Option& Option::ShowsDefault(const std::string& value) const {
  option_->default_str(value);
  return *this;
}

Command Command::AddCommand(const std::string& name, const std::string& help) const {
  app_->require_subcommand(1);
  return {app_->add_subcommand(name, help), chosen_};
}

Command Command::AddGroup(const std::string& title) const {
  return {app_->add_option_group(title), chosen_};
}

void Command::SetAction(Action action) const {
  app_->callback([chosen = chosen_, action = std::move(action)] { *chosen = action; });
}

bool Command::IsUsed() const { return app_->count_all() > 0; }

Option Command::AddFlag(const std::string& names, bool& target, const std::string& help) const {
  return Option(app_->add_flag(names, target, help));
}

Option Command::AddSingle(const std::string& names, const std::string& form, Reader read,
                          const std::string& help) const {
  return Option(
      app_->add_option_function<std::string>(names, Checked(names, form, std::move(read)), help)
          ->type_name(form));
}

Option Command::AddRepeated(const std::string& names, const std::string& form, Reader read,
                            const std::string& help) const {
  const auto read_all =
      [each = Checked(names, form, std::move(read))](const std::vector<std::string>& texts) {
        std::ranges::for_each(texts, each);
      };
  // A named option takes one value each time, or it would swallow the positional ones.
  return Option(app_->add_option_function<std::vector<std::string>>(names, read_all, help)
                    ->type_name(form)
                    ->allow_extra_args(!names.starts_with('-')));
}

Option Command::AddOneOf(const std::string& names, std::vector<std::string> choices,
                         std::function<void(size_t)> store, const std::string& help) const {
  const std::string form = absl::StrJoin(choices, "|");
  auto read = [choices = std::move(choices), store = std::move(store)](const std::string& text) {
    const auto found = std::ranges::find(choices, absl::AsciiStrToLower(text));
    if (found != choices.end()) store(found - choices.begin());
    return found != choices.end();
  };
  return AddSingle(names, form, std::move(read), help);
}

CommandLine::CommandLine(const std::string& program, const std::string& version,
                         const std::string& help)
    : app_(std::make_unique<CLI::App>(help, program)) {
  app_->failure_message(Complaint);
  app_->fallthrough()->set_version_flag("--version", program + " " + version);
}

CommandLine::~CommandLine() = default;

std::optional<int> CommandLine::Parse(int argc, char** argv) {
  try {
    app_->parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    return app_->exit(error) == 0 ? EXIT_SUCCESS : kBadUsage;
  }
}

}  // namespace ocula::cli

#include "client/cli/commands/batch.h"

#include <deque>
#include <future>

#include "client/cli/io/input_reader.h"
#include "client/cli/io/printing.h"
#include "client/cli/io/progress.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

constexpr int kMostJobs = 256;

bool WouldFailEveryFile(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsUnauthenticated(status);
}

absl::Status Finish(const absl::StatusOr<FileOutcome>& outcome) {
  return outcome.ok() && outcome->in_order ? outcome->in_order() : outcome.status();
}

using Work = std::function<absl::StatusOr<FileOutcome>()>;

// `prepare` is called for each file in order, and its work is done on another thread.
absl::Status ForEach(const InputFiles& inputs, int jobs,
                     const std::function<Work(const InputFile&)>& prepare) {
  if (jobs < 1 || jobs > kMostJobs)
    return Invalid("--jobs is ", jobs, "; it must be from 1 to ", kMostJobs);
  if (!inputs.many) return FinishAlone(prepare(inputs.files.front())());

  Progress progress(inputs.files.size(), inputs.has_pages ? "pages" : "files");
  std::deque<std::future<absl::StatusOr<FileOutcome>>> running;
  for (auto next = inputs.files.begin(); next != inputs.files.end() || !running.empty();) {
    for (; next != inputs.files.end() && std::ssize(running) < jobs; ++next)
      running.push_back(std::async(std::launch::async, prepare(*next)));
    const absl::StatusOr<FileOutcome> outcome = running.front().get();
    running.pop_front();
    progress.Hide();
    if (const absl::Status status = Finish(outcome); status.ok()) {
      progress.Succeeded(outcome->report);
    } else if (absl::IsCancelled(status)) {
      return status;
    } else {
      progress.Failed(status.message());
      if (WouldFailEveryFile(status)) next = inputs.files.end();
    }
  }
  return progress.Summary();
}

}  // namespace

Option BatchArguments::AddOptionsTo(const Command& command, const std::string& name,
                                    const std::string& help) {
  command.Add("-j,--jobs", jobs, "How many files to work on at once");
  return command.Add(name, inputs, help);
}

absl::Status FinishAlone(const absl::StatusOr<FileOutcome>& outcome) {
  if (outcome.ok()) PrintReport(outcome->report);
  return Finish(outcome);
}

absl::Status ForEachFile(const InputFiles& inputs, int jobs, const ProcessFile& process) {
  // Whole files are decoded at once on several threads, but pages in order, before their work
  // starts.
  InputReader reader;
  return ForEach(inputs, jobs, [&](const InputFile& file) -> Work {
    return [&, page = file.page ? std::optional(reader.Read(file))
                                : std::nullopt]() -> absl::StatusOr<FileOutcome> {
      OCULA_ASSIGN_OR_RETURN(const Tensor image, page ? *page : ReadTensorFile(file.path));
      return Prefixed(inputs.many ? file.ToString() + ": " : "", process(file, image));
    };
  });
}

absl::Status ForEachPhoto(const InputFiles& inputs, int jobs, const ProcessPhoto& process) {
  return ForEach(inputs, jobs, [&](const InputFile& file) -> Work {
    return [&]() -> absl::StatusOr<FileOutcome> {
      OCULA_ASSIGN_OR_RETURN(const Input photo, ReadPhoto(file));
      return Prefixed(file.ToString() + ": ", process(file, photo));
    };
  });
}

}  // namespace ocula::cli

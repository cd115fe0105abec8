#include "client/cli/commands/pipeline_outputs.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/io/pipeline_file.h"
#include "common/status.h"

namespace ocula::cli {
namespace {

// A value's name may be any text, but it must stay one part of a path.
std::string FileNameOf(const std::string& name) {
  std::string safe;
  for (const char c : name) {
    if (absl::ascii_iscntrl(c) || absl::StrContains("/%{", c) || (c == '.' && safe.empty())) {
      absl::StrAppendFormat(&safe, "%%%02X", static_cast<unsigned char>(c));
    } else {
      safe.push_back(c);
    }
  }
  return safe;
}

}  // namespace

absl::StatusOr<PipelineOutputs> PipelineOutputs::Make(const std::vector<std::string>& destinations,
                                                      const Pipeline& pipeline,
                                                      const InputFiles& inputs,
                                                      FileClaims& claims) {
  PipelineOutputs outputs;
  const std::vector<std::string>& names = outputs.names_ = pipeline.outputs();
  std::set<std::string> others(names.begin(), names.end());
  std::vector<Path> unnamed;
  for (const std::string& destination : destinations) {
    if (const auto named = SplitNamed(destination, names)) {
      others.erase(named->first);
      OCULA_RETURN_IF_ERROR(outputs.Add(pipeline, named->first, named->second, inputs, claims));
    } else {
      unnamed.emplace_back(destination);
    }
  }
  const size_t needed = others.empty() ? 0 : 1;
  if (unnamed.size() != needed || (others.size() > 1 && !IsOutputFolder(unnamed[0]))) {
    return Invalid(
        "the outputs are ", absl::StrJoin(names, ", "),
        "; give --output NAME=PATH for any of them, and one --output FOLDER if others are left");
  }
  for (const std::string& name : others) {
    Path path = unnamed[0];
    if (others.size() > 1) path /= FileNameOf(name) + (inputs.many ? "/" : ".*");
    OCULA_RETURN_IF_ERROR(outputs.Add(pipeline, name, path, inputs, claims));
  }
  return outputs;
}

absl::Status PipelineOutputs::Add(const Pipeline& pipeline, const std::string& name,
                                  const Path& path, const InputFiles& inputs, FileClaims& claims) {
  using enum ElementType;
  if (!HasExtension(path, ".csv") && !HasExtension(path, ".json")) {
    OCULA_ASSIGN_OR_RETURN(
        OutputFiles files,
        OutputFiles::Make(path, {".png", ".npy", ".flo", ".csv", ".json"}, inputs, claims));
    files_.emplace_back(name, std::move(files));
    return absl::OkStatus();
  }
  if (absl::StrContains(path.string(), "{}"))
    return Invalid(path.string(), " is one table for every input, so it cannot have {} in it");
  OCULA_RETURN_IF_ERROR(claims.Claim(path, name));
  const std::vector<ResultColumn> columns = pipeline.ColumnsOf(name);
  const std::vector<ResultColumn> of_elements = {{"row", kInt64}, {"column", kInt64}, {"value"}};
  OCULA_ASSIGN_OR_RETURN(
      FileTable table,
      FileTable::Make({path}, inputs, TableColumns(columns.empty() ? of_elements : columns)));
  tables_.push_back({name, columns, std::move(table)});
  return absl::OkStatus();
}

absl::Status PipelineOutputs::WriteFiles(const InputFile& input,
                                         const PipelineResult& result) const {
  absl::Status status;
  for (const auto& [name, files] : files_) {
    if (const Tensor* tensor = result.Find(name)) status.Update(files.Write(input, *tensor));
  }
  for (const std::string& name : names_) {
    const auto why = result.report.skipped.find(name.substr(0, name.find('.')));
    if (why != result.report.skipped.end())
      status.Update(absl::AbortedError(absl::StrCat(name, " was skipped: ", why->second)));
  }
  return status;
}

void PipelineOutputs::AddRows(const InputFile& input, const PipelineResult& result) {
  for (auto& [name, columns, table] : tables_) {
    const Tensor* tensor = result.Find(name);
    if (tensor == nullptr) continue;
    if (!columns.empty()) {
      table.AddRows(input, *tensor, columns);
      continue;
    }
    const std::vector<Table::Cell> cells = CellsOf(*tensor);
    const int64_t width = tensor->spec().row_elements();
    for (int64_t i = 0; i < std::ssize(cells); ++i)
      table.Add(input, {i / width, i % width, cells[i]});
  }
}

absl::Status PipelineOutputs::Finish(const absl::Status& work) {
  absl::Status status = work;
  for (OutputTable& each : tables_) status.Update(each.table.FinishAfter(work));
  return status;
}

}  // namespace ocula::cli

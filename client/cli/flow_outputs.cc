#include "client/cli/flow_outputs.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/cli/flow_pictures.h"
#include "client/cli/printing.h"
#include "common/file_io.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

bool IsCsv(const Path& path) { return HasExtension(path, ".csv"); }

// Vectors of any type as float32 pixels.
Tensor InPixels(const Tensor& flow) {
  if (flow.type() == ElementType::kFloat32) return flow;
  std::vector<float> values = flow.ToVector<float>();
  for (float& value : values) value /= flow.type() == ElementType::kInt16 ? 32 : 1;
  return *Tensor::FromVector(flow.shape(), std::move(values));
}

absl::Status WriteNamed(const Path& pattern, const std::string& frame, const Tensor& tensor) {
  if (frame.empty()) return WriteTensorFile(pattern, tensor);
  const Path path = absl::StrReplaceAll(pattern.string(), {{"{}", frame}});
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(path.parent_path(), reported_by_the_write);
  return WriteTensorFile(path, tensor);
}

}  // namespace

absl::StatusOr<FlowOutputs> FlowOutputs::Make(const FlowArguments& arguments,
                                              const FlowResultOptions& result) {
  FlowOutputs outputs(arguments, result);
  const bool is_table = outputs.is_table();
  if (arguments.outputs.empty() && !is_table)
    return Invalid("give --output, to say where the flow goes");
  for (Path path : arguments.outputs) {
    if (outputs.for_folder() && !path.has_extension()) path /= is_table ? "{}.npy" : "{}.flo";
    OCULA_RETURN_IF_ERROR(is_table ? outputs.CheckName(path, {".csv", ".npy"})
                                   : outputs.CheckName(path, {".flo", ".npy", ".png"}));
    outputs.outputs_.push_back(path);
  }
  if (result.confidence) {
    OCULA_RETURN_IF_ERROR(is_table ? outputs.CheckName(arguments.confidence, {".npy"})
                                   : outputs.CheckName(arguments.confidence, {".png", ".npy"}));
  }
  if (result.cost) OCULA_RETURN_IF_ERROR(outputs.CheckName(arguments.cost, {".npy"}));
  return outputs;
}

absl::Status FlowOutputs::CheckName(const Path& path,
                                    const std::vector<std::string>& extensions) const {
  if (std::ranges::none_of(extensions,
                           [&](const std::string& each) { return HasExtension(path, each); })) {
    return Invalid("cannot write ", path.string(), ": the name must end in ",
                   absl::StrJoin(extensions, " or "));
  }
  if (!for_folder() || IsCsv(path)) return absl::OkStatus();
  if (!absl::StrContains(path.string(), "{}")) {
    return Invalid(path.string(),
                   " would be written for every frame; put {} in it, for the frame's name");
  }
  std::error_code absent;
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (path.stem() == "{}" && !HasExtension(path, ".flo") &&
      std::filesystem::equivalent(folder, arguments_.first, absent)) {
    return Invalid(path.string(), " could replace the frames themselves; choose another folder");
  }
  return absl::OkStatus();
}

absl::StatusOr<Tensor> FlowOutputs::Draw(const Tensor& flow, const Path& earlier_frame) const {
  if (arguments_.picture == Picture::kWheel) return ColourWheel(flow);
  OCULA_ASSIGN_OR_RETURN(const Tensor frame, ReadTensorFile(earlier_frame));
  const bool is_block = arguments_.method == FlowMethodName::kBlock;
  const Size block = is_block ? arguments_.block.block : Size{1, 1};
  const Size shift = is_block ? arguments_.block.shift : Size{1, 1};
  const int cell = arguments_.grid;
  return Arrows(frame, flow,
                {(block.width + (cell - 1) * shift.width) / 2,
                 (block.height + (cell - 1) * shift.height) / 2},
                {cell * shift.width, cell * shift.height});
}

std::string FlowOutputs::TableHeader() const {
  return absl::StrCat(for_folder() ? "frame," : "",
                      std::holds_alternative<FlowRegions>(result_.layout)
                          ? "region,mean_x,mean_y,mean_speed,max_speed,moving\n"
                          : "point,x,y\n");
}

std::string FlowOutputs::TableRows(const FlowResult& result, const std::string& frame) const {
  const Tensor table = result.flow.empty() ? result.statistics : InPixels(result.flow);
  const std::vector<float> values = table.ToVector<float>();
  const int64_t columns = table.spec().columns();
  std::string text;
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (i % columns == 0)
      absl::StrAppend(&text, for_folder() ? CsvText(frame) + "," : "", i / columns);
    absl::StrAppendFormat(&text, ",%.9g%s", values[i], i % columns == columns - 1 ? "\n" : "");
  }
  return text;
}

absl::Status FlowOutputs::Write(const FlowResult& result, const Path& earlier_frame,
                                const std::string& frame) {
  if (is_table()) {
    if (table_.empty() && outputs_.empty()) std::cout << TableHeader();
    const std::string rows = TableRows(result, frame);
    if (outputs_.empty()) std::cout << rows;
    table_ += rows;
  }
  for (const Path& output : outputs_) {
    if (IsCsv(output)) continue;
    Tensor tensor =
        std::holds_alternative<FlowRegions>(result_.layout) ? result.statistics : result.flow;
    if (!HasExtension(output, ".npy")) tensor = InPixels(tensor);
    if (HasExtension(output, ".png")) {
      OCULA_ASSIGN_OR_RETURN(tensor, Draw(tensor, earlier_frame));
    }
    OCULA_RETURN_IF_ERROR(WriteNamed(output, frame, tensor));
  }
  if (result_.confidence)
    OCULA_RETURN_IF_ERROR(WriteNamed(arguments_.confidence, frame, result.confidence));
  return result_.cost ? WriteNamed(arguments_.cost, frame, result.cost) : absl::OkStatus();
}

absl::Status FlowOutputs::Finish() const {
  for (const Path& output : outputs_) {
    if (IsCsv(output) && !table_.empty())
      OCULA_RETURN_IF_ERROR(WriteFile(output, TableHeader() + table_));
  }
  return absl::OkStatus();
}

}  // namespace ocula::cli

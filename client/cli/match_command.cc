#include <iostream>

#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/parse.h"
#include "common/codecs/codecs.h"
#include "common/file_io.h"
#include "common/status.h"
#include "ocula/files.h"

namespace ocula::cli {
namespace {

std::string ToCsv(const std::vector<DescriptorMatch>& matches) {
  std::string text = "query,image,train,distance\n";
  for (const auto& [query, image, train, distance] : matches) {
    absl::StrAppendFormat(&text, "%d,%d,%d,%.9g\n", query, image, train, distance);
  }
  return text;
}

// The structured array that the Python client returns.
std::string ToNpy(const std::vector<DescriptorMatch>& matches) {
  static_assert(sizeof(DescriptorMatch) == 16);
  return absl::StrCat(
      codecs::NpyHeader(
          "[('query', '<i4'), ('image', '<i4'), ('train', '<i4'), ('distance', '<f4')]",
          {std::ssize(matches)}),
      absl::string_view(reinterpret_cast<const char*>(matches.data()),
                        matches.size() * sizeof(DescriptorMatch)));
}

// NumPy makes float64 unless told otherwise, and matching is done in float32.
absl::StatusOr<Tensor> ReadDescriptors(const Path& path) {
  OCULA_ASSIGN_OR_RETURN(Tensor descriptors, ReadTensorFile(path));
  if (!IsFloat(descriptors.type()) || descriptors.type() == ElementType::kFloat32)
    return descriptors;
  return Tensor::FromVector(descriptors.shape(), descriptors.ToVector<float>());
}

}  // namespace

absl::Status RunMatch(const Client& client, const MatchArguments& arguments) {
  const Path& output = arguments.output;
  if (!output.empty() && !HasExtension(output, ".csv") && !HasExtension(output, ".npy")) {
    return Invalid("cannot write ", output.string(), ": the name must end in .csv or .npy");
  }
  OCULA_ASSIGN_OR_RETURN(const Tensor query, ReadDescriptors(arguments.query));
  std::vector<Tensor> train;
  for (const Path& path : arguments.train) {
    OCULA_ASSIGN_OR_RETURN(train.emplace_back(), ReadDescriptors(path));
  }
  OCULA_ASSIGN_OR_RETURN(const MatchResult result, client.Match(query, train, arguments.options));
  PrintReport(result.report);
  if (!output.empty()) {
    return WriteFile(output,
                     HasExtension(output, ".npy") ? ToNpy(result.matches) : ToCsv(result.matches));
  }
  std::cout << ToCsv(result.matches);
  return absl::OkStatus();
}

}  // namespace ocula::cli

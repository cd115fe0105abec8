#pragma once

#include <functional>
#include <map>
#include <string>

#include "common/wire/options.h"
#include "engine/pipeline/step.h"

namespace ocula::v1 {
class Step;
}

namespace ocula::server {

struct MatchCall;
struct MatchOutcome;

// What one call's steps need of the server, beyond a device.
struct Services {
  // It blocks.
  std::function<absl::StatusOr<MatchOutcome>(MatchCall, const engine::Finishing&)> search;
  engine::ContentCache* cache = nullptr;  // It must outlive them.
  Caller caller;
};

// How a step gets the tensors that its message names. `field` is what errors call one.
class Sources {
 public:
  // For a single call.
  Sources(wire::ZeroCopyMessage request, const Services& services)
      : request_(std::move(request)), services_(services) {}

  // Lets tensors name values. A stream's steps outlast their message, so they copy shared memory.
  void AllowNames(std::map<std::string, const v1::Tensor*> constants, bool is_stream) {
    constants_ = std::move(constants);
    is_stream_ = is_stream;
  }

  // Notes which of the values that later steps may name follow from cached content alone.
  void NoteOrigin(const std::string& name, const v1::Tensor& tensor);
  void NoteOrigin(const v1::Step& message, engine::Step& step);

  // For a tensor that only the device reads.
  absl::StatusOr<engine::Operand> Operand(const v1::Tensor& tensor, const std::string& field) const;
  // The same, or an empty operand if the tensor is unset.
  absl::StatusOr<engine::Operand> OperandIfSet(const v1::Tensor& tensor,
                                               const std::string& field) const;
  // For one that the host reads, which cannot be a pipeline's input or result. Unless it
  // `may_change`, one in shared memory is copied.
  absl::StatusOr<Tensor> Constant(const v1::Tensor& tensor, const std::string& field,
                                  bool may_change = false) const;
  // Whether Constant() takes it.
  bool IsConstant(const v1::Tensor& tensor) const;

  // For a message at `path`, such as "options.". It must not outlive this.
  wire::Reading Reading(std::string path) const {
    return {std::move(path), [this](const v1::Tensor& tensor, const std::string& field) {
              return Constant(tensor, field);
            }};
  }
  // A message's options, less the tensors that only the device reads.
  template <typename Options, typename Message>
  absl::StatusOr<Options> Read(const Message& message, std::string path = "options.") const {
    Options options;
    OCULA_RETURN_IF_ERROR(wire::ReadOptions(message, Reading(std::move(path)), options));
    return options;
  }

  const Services& services() const { return services_; }

 private:
  engine::Origin OriginOf(const v1::Tensor& tensor) const;

  wire::ZeroCopyMessage request_;
  const Services& services_;
  std::optional<std::map<std::string, const v1::Tensor*>> constants_;  // Only in a pipeline.
  bool is_stream_ = false;
  std::map<std::string, engine::Origin> origins_;
};

}  // namespace ocula::server

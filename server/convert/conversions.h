// What the operations' conversions share.
#pragma once

#include <string>
#include <vector>

#include "common/status.h"
#include "common/wire/report.h"
#include "server/convert/registry.h"

namespace ocula::server {

// Of a pipeline's steps, outputs, inputs and constants.
inline constexpr int kMostOfEach = 256;

template <typename Message>
StepReader ReaderOf(absl::StatusOr<engine::Step> (*read)(const Message&, const Sources&)) {
  return [read](const wire::Message& message, const Sources& sources) {
    return read(static_cast<const Message&>(message), sources);
  };
}

// Puts each of a step's results in the field of its name in `part`, which is part of `reply`.
void AttachResults(const std::vector<NamedTensor>& results, const wire::ZeroCopyMessage& reply,
                   wire::Message& part);

template <typename Response>
using ResultWriter = void (*)(const std::vector<NamedTensor>&, const wire::ZeroCopy<Response>&);

template <typename Response>
void WriteByName(const std::vector<NamedTensor>& results, const wire::ZeroCopy<Response>& reply) {
  AttachResults(results, reply, *reply);
}

// `write` fills in everything but the report.
template <typename Response>
auto Responder(ResultWriter<Response> write) {
  return [write](const std::vector<NamedTensor>& results,
                 const Report& report) -> wire::ZeroCopyMessage {
    wire::ZeroCopy<Response> reply;
    wire::WriteReport(report, *reply->mutable_report());
    write(results, reply);
    return reply;
  };
}

// Registers a call whose request is one step, and that step. `name` is its field in ocula.v1.Step.
template <typename Response>
void AddOneStep(Registry& registry, const std::string& name, const std::string& method,
                const StepReader& read, ResultWriter<Response> write = WriteByName<Response>) {
  const auto convert = [read, write](const wire::ZeroCopyMessage& request,
                                     const Services& services) -> absl::StatusOr<Conversion> {
    OCULA_ASSIGN_OR_RETURN(engine::Step step, read(request.message(), Sources(request, services)));
    return Conversion{engine::Graph::Of(std::move(step)), {}, Responder(write)};
  };
  registry.calls.push_back({name, ServiceMethod(method), convert});
  registry.steps[name] = read;
}

}  // namespace ocula::server

// Inputs and options as their protocol messages. `request` is the payload that `message` is part
// of.
#pragma once

#include "common/wire/zero_copy.h"
#include "ocula/cascade_options.h"
#include "ocula/flow_options.h"
#include "ocula/input.h"
#include "ocula/integral_options.h"
#include "ocula/match_options.h"
#include "ocula/morphology_options.h"
#include "ocula/template_options.h"
#include "ocula/v1/service.pb.h"

namespace ocula {

// `input` must last as long as the request is used.
void WriteInput(const Input& input, const wire::ZeroCopyMessage& request, v1::Tensor& message);
void WriteInputs(const std::vector<NamedInput>& inputs, const wire::ZeroCopyMessage& request,
                 google::protobuf::RepeatedPtrField<v1::NamedTensor>& messages);
void WriteEncoding(Encoding encoding, v1::Output& message);

void WriteOptions(const FlowOptions& options, v1::FlowOptions& message);
void WriteOptions(const BlockFlowOptions& options, v1::BlockFlowOptions& message);
void WriteOptions(const FlowResultOptions& options, const wire::ZeroCopyMessage& request,
                  v1::FlowResultOptions& message);
void WriteOptions(const FlowStreamOptions& options, const wire::ZeroCopyMessage& request,
                  v1::FlowStreamOptions& message);
void WriteOptions(const DetectOptions& options, v1::DetectOptions& message);
void WriteOptions(const TemplateOptions& options, v1::TemplateOptions& message);
void WriteOptions(const MatchOptions& options, v1::MatchOptions& message);
void WriteOptions(const MatchPairsOptions& options, const wire::ZeroCopyMessage& request,
                  v1::MatchPairsRequest& message);
void WriteOptions(const MorphologyOptions& options, const wire::ZeroCopyMessage& request,
                  v1::MorphologyOptions& message);
void WriteOptions(const IntegralOptions& options, const wire::ZeroCopyMessage& request,
                  v1::IntegralOptions& message);

}  // namespace ocula

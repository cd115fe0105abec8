// Inputs and options as their protocol messages. `message` is part of `request`.
#pragma once

#include "common/wire/options.h"
#include "ocula/input.h"
#include "ocula/v1/service.pb.h"

namespace ocula {

// `input` must last as long as the request is used.
void WriteInput(const Input& input, const wire::ZeroCopyMessage& request, v1::Tensor& message);
void WriteInputs(const std::vector<NamedInput>& inputs, const wire::ZeroCopyMessage& request,
                 google::protobuf::RepeatedPtrField<v1::NamedTensor>& messages);
void WriteEncoding(Encoding encoding, v1::Output& message);

using wire::WriteOptions;
void WriteOptions(const FlowStreamOptions& options, const wire::ZeroCopyMessage& request,
                  v1::FlowStreamOptions& message);
void WriteOptions(const MatchPairsOptions& options, const wire::ZeroCopyMessage& request,
                  v1::MatchPairsRequest& message);

}  // namespace ocula

// Options as their protocol messages.
#pragma once

#include "ocula/flow_options.h"
#include "ocula/integral_options.h"
#include "ocula/match_options.h"
#include "ocula/morphology_options.h"
#include "ocula/v1/service.pb.h"

namespace ocula {

void WriteOptions(const FlowOptions& options, v1::FlowOptions& message);
void WriteOptions(const BlockFlowOptions& options, v1::BlockFlowOptions& message);
void WriteOptions(const FlowResultOptions& options, v1::FlowResultOptions& message);
void WriteOptions(const FlowStreamOptions& options, v1::FlowStreamOptions& message);
void WriteOptions(const MatchOptions& options, v1::MatchOptions& message);
void WriteOptions(const MatchPairsOptions& options, v1::MatchPairsRequest& message);
void WriteOptions(const MorphologyOptions& options, v1::MorphologyOptions& message);
void WriteOptions(const IntegralOptions& options, v1::IntegralOptions& message);

}  // namespace ocula

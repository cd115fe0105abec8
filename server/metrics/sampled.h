// The series that are read from their sources at each scrape.
#pragma once

#include "engine/runtime/engine.h"
#include "engine/search/segment_cache.h"
#include "server/metrics/metrics.h"
#include "server/rpc/admission.h"
#include "server/shm/connections.h"
#include "server/shm/regions.h"

namespace ocula::server {

// Their arguments must outlive the metrics' exposure.
void SampleProcess(Metrics& metrics);
void SampleDevices(Metrics& metrics, const engine::Engine& engine,
                   const engine::SegmentCache& cache);
void SampleAdmission(Metrics& metrics, const Admission& admission, const Credentials& credentials);
void SampleSharedMemory(Metrics& metrics, const Regions& regions,
                        const ShmConnections& connections);
void SampleQueue(Metrics& metrics, const std::string& queue, std::function<int64_t()> depth);

}  // namespace ocula::server

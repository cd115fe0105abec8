ocula_library(ocula_engine_core
  SOURCES core/checks.cc core/kernel_spec.cc core/linked_batch.cc core/plan_builder.cc
          core/range_allocator.cc
  PUBLIC ocula_common absl::synchronization)

ocula_library(ocula_engine_ops
  SOURCES ops/block/block_matching.cc ops/field/field.cc ops/field/planners.cc
          ops/flow/farneback.cc ops/flow/geometry.cc ops/flow/pyramid.cc ops/flow/refine.cc
          ops/grey/grey.cc ops/integral/integral.cc ops/known_answers.cc ops/match/match.cc
          ops/morphology/element.cc ops/morphology/morphology.cc ops/morphology/pass.cc
          ops/planners.cc
  PUBLIC ocula_engine_core)

ocula_library(ocula_engine_schedule
  SOURCES schedule/batcher.cc schedule/frame_window.cc
  PUBLIC ocula_engine_core)

ocula_library(ocula_engine_opencl
  SOURCES opencl/binary_cache.cc opencl/device.cc opencl/discovery.cc opencl/driver.cc
          opencl/executor.cc opencl/memory.cc opencl/program_cache.cc
  PUBLIC ocula_engine_core
  PRIVATE ocula_kernels OpenCL::OpenCL OpenSSL::Crypto absl::flat_hash_map)

ocula_library(ocula_engine_runtime
  SOURCES runtime/device_worker.cc runtime/engine.cc
  PUBLIC ocula_engine_schedule Threads::Threads)

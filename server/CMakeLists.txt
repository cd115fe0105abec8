ocula_library(ocula_convert
  SOURCES convert/flow.cc convert/flow_parts.cc convert/flow_stream.cc convert/integral.cc
          convert/match.cc convert/morphology.cc convert/operation.cc
  PUBLIC ocula_engine_ops ocula_engine_schedule ocula_wire)

ocula_library(ocula_server_support SOURCES log.cc rpc/address.cc PUBLIC ocula_common
  PRIVATE spdlog::spdlog)

ocula_executable(ocula-server
  SOURCES flags.cc main.cc server.cc metrics/metrics.cc rpc/compute.cc rpc/flow_stream.cc
          rpc/health.cc rpc/info.cc rpc/transport.cc
  PRIVATE ocula_convert ocula_engine_opencl ocula_engine_runtime ocula_health_proto
          ocula_server_support absl::flags absl::flags_parse absl::flags_reflection
          absl::flat_hash_map PkgConfig::grpcpp PkgConfig::prometheus ${GRPC_REFLECTION_LIBRARY})

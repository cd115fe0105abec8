add_subdirectory(store)

file(GLOB conversions CONFIGURE_DEPENDS convert/*.cc)
ocula_library(ocula_convert
  SOURCES ${conversions}
  PUBLIC ocula_engine_search ocula_engine_schedule ocula_store ocula_wire
  PRIVATE OpenSSL::Crypto)

ocula_library(ocula_search
  SOURCES search/catalog.cc search/searches.cc
  PUBLIC ocula_engine_runtime ocula_engine_search ocula_store)

# What guards the calls, and knows nothing of gRPC.
ocula_library(ocula_gate SEPARATE
  SOURCES log.cc rpc/acceptor.cc rpc/address.cc rpc/admission.cc rpc/call_log.cc rpc/credentials.cc
          rpc/gate.cc rpc/idle_watch.cc rpc/read_turns.cc rpc/tls.cc rpc/tokens.cc
  PUBLIC ocula_wire
  PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto spdlog::spdlog)

ocula_library(ocula_shm
  SOURCES shm/call_line.cc shm/call_lines.cc shm/listener.cc shm/offer_route.cc shm/regions.cc
  PUBLIC ocula_gate Threads::Threads)

ocula_executable(ocula-server
  SOURCES flags.cc main.cc matching.cc server.cc upkeep.cc metrics/metrics.cc metrics/sampled.cc
          rpc/collections.cc rpc/compute.cc rpc/delivery.cc rpc/exchange.cc rpc/export.cc
          rpc/fetcher.cc rpc/health.cc rpc/info.cc rpc/match.cc rpc/server_credentials.cc
          rpc/stream.cc rpc/transport.cc
  PRIVATE ocula_convert ocula_engine_opencl ocula_files ocula_shm ocula_gate ocula_health_proto ocula_search absl::flags
          absl::flags_parse absl::flags_reflection absl::flat_hash_map PkgConfig::grpcpp
          PkgConfig::prometheus ${GRPC_REFLECTION_LIBRARY})

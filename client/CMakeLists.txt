ocula_library(ocula_client
  SOURCES cpp/channel.cc cpp/client.cc cpp/collection.cc cpp/flow_stream.cc cpp/match.cc
          cpp/pair_stream.cc cpp/replies.cc cpp/requests.cc
  PUBLIC ocula_common
  PRIVATE ocula_wire PkgConfig::grpcpp)
target_include_directories(ocula_client PUBLIC cpp/include)
add_library(Ocula::client ALIAS ocula_client)
add_library(Ocula::files ALIAS ocula_files)

find_package(ZLIB REQUIRED)

ocula_executable(ocula
  SOURCES cli/collection_command.cc cli/command_line.cc cli/flow_arguments.cc cli/flow_command.cc
          cli/flow_outputs.cc cli/flow_pictures.cc cli/frame_folder.cc cli/inputs.cc
          cli/integral_command.cc cli/load_command.cc cli/load_driver.cc cli/load_inputs.cc
          cli/load_operations.cc cli/load_report.cc cli/load_tally.cc cli/main.cc
          cli/match_command.cc cli/morph_command.cc cli/morph_options.cc cli/pairs_command.cc
          cli/printing.cc cli/status_commands.cc cli/table.cc
  PRIVATE ocula_client ocula_files absl::str_format CLI11::CLI11 nlohmann_json::nlohmann_json
          ZLIB::ZLIB)

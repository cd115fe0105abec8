ocula_library(ocula_client
  SOURCES cpp/channel.cc cpp/client.cc cpp/flow_stream.cc cpp/replies.cc cpp/requests.cc
  PUBLIC ocula_common
  PRIVATE ocula_wire PkgConfig::grpcpp)
target_include_directories(ocula_client PUBLIC cpp/include)
add_library(Ocula::client ALIAS ocula_client)
add_library(Ocula::files ALIAS ocula_files)

ocula_executable(ocula
  SOURCES cli/flow_command.cc cli/flow_outputs.cc cli/flow_pictures.cc cli/frame_folder.cc
          cli/image_commands.cc cli/main.cc cli/match_command.cc cli/status_commands.cc
  PRIVATE ocula_client ocula_files absl::str_format CLI11::CLI11)

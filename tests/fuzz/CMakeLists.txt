find_package(ZLIB REQUIRED)

ocula_library(ocula_fuzz_targets SOURCES dry_device.cc mutate.cc targets.cc PUBLIC ocula_convert)

# It links only with OCULA_SANITIZE=fuzz, but the linter needs it defined in every build.
ocula_executable(ocula-fuzz SOURCES fuzzer.cc PRIVATE ocula_fuzz_targets)
target_link_options(ocula-fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(ocula-fuzz PROPERTIES EXCLUDE_FROM_ALL ON)

ocula_executable(ocula_fuzz_test SOURCES file_replay_test.cc replay_test.cc
  PRIVATE ocula_fuzz_files ocula_fuzz_targets ocula_test_support)
add_test(NAME fuzz COMMAND ocula_fuzz_test --gtest_brief=1)
target_compile_definitions(ocula_fuzz_test PRIVATE OCULA_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
add_dependencies(ocula_tests ocula_fuzz_test)

ocula_library(ocula_fuzz_files
  SOURCES file_seeds.cc file_targets.cc
          ${PROJECT_SOURCE_DIR}/client/cli/io/csv_header.cc
          ${PROJECT_SOURCE_DIR}/client/cli/io/csv_records.cc
          ${PROJECT_SOURCE_DIR}/client/cli/io/csv_table.cc
  PUBLIC ocula_files
  PRIVATE ocula_client JPEG::JPEG PkgConfig::webp utf8cpp ZLIB::ZLIB
          ${CSV_LIBRARY})

ocula_executable(ocula-fuzz-files SOURCES file_fuzzer.cc PRIVATE ocula_fuzz_files)
target_link_options(ocula-fuzz-files PRIVATE -fsanitize=fuzzer)
set_target_properties(ocula-fuzz-files PROPERTIES EXCLUDE_FROM_ALL ON)

# CI builds the first, and optimising would take far longer than the tests do.
set(ocula_sanitizer_address -fsanitize=address,undefined -fno-sanitize-recover=all -O0)
set(ocula_sanitizer_thread -fsanitize=thread -O1)
set(ocula_sanitizer_fuzz ${ocula_sanitizer_address} -fsanitize=fuzzer-no-link -O1)
if(OCULA_SANITIZE AND NOT DEFINED ocula_sanitizer_${OCULA_SANITIZE})
  message(FATAL_ERROR "OCULA_SANITIZE is ${OCULA_SANITIZE}; it must be address, thread or fuzz")
endif()

# The settings shared by all of Ocula's own code.
function(ocula_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE OCULA_VERSION="${PROJECT_VERSION}")
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${OCULA_WARNINGS_AS_ERRORS}>:-Werror>)
  if(OCULA_SANITIZE)
    set(sanitizer ${ocula_sanitizer_${OCULA_SANITIZE}})
    target_compile_options(${target} PRIVATE ${sanitizer} -g1 -fno-omit-frame-pointer)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PRIVATE ${sanitizer})
  endif()
endfunction()

# Most of a file's time goes on headers, so common ones are precompiled, and a target's files are
# compiled several at a time. Names in anonymous namespaces must therefore differ within a target,
# unless it is marked SEPARATE. The builds for TSan and fuzzing do neither, and so show a missing
# include.
if(NOT OCULA_SANITIZE MATCHES "thread|fuzz")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cc CONTENT "")
  add_library(ocula_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cc)
  ocula_configure(ocula_precompiled)
  target_link_libraries(ocula_precompiled PRIVATE absl::statusor absl::strings absl::time)
  target_precompile_headers(ocula_precompiled PRIVATE
    <algorithm> <array> <atomic> <bit> <chrono> <cmath> <condition_variable> <deque> <filesystem>
    <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <thread> <variant> <vector>
    <absl/status/statusor.h> <absl/strings/str_cat.h> <absl/time/time.h>)
endif()

function(ocula_share_headers target is_separate)
  if(NOT TARGET ocula_precompiled)
    return()
  endif()
  target_precompile_headers(${target} REUSE_FROM ocula_precompiled)
  if(NOT is_separate)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
    # GCC takes each included file for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# ocula_library(name [SEPARATE] SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...])
function(ocula_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SEPARATE" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  ocula_configure(${name})
  ocula_share_headers(${name} ${arg_SEPARATE})
endfunction()

# ocula_executable(name SOURCES ... PRIVATE libraries...)
function(ocula_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_PRIVATE})
  ocula_configure(${name})
  ocula_share_headers(${name} FALSE)
endfunction()

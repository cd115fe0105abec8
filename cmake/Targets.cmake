# The settings shared by all of Ocula's own code.
function(ocula_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE OCULA_VERSION="${PROJECT_VERSION}")
  # Designated initialisers leave fields at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         $<$<BOOL:${OCULA_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# ocula_library(name SOURCES ... [PUBLIC libraries...] [PRIVATE libraries...])
function(ocula_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  ocula_configure(${name})
endfunction()

# ocula_executable(name SOURCES ... PRIVATE libraries...)
function(ocula_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_PRIVATE})
  ocula_configure(${name})
endfunction()

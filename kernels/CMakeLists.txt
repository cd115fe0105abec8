file(GLOB_RECURSE files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cl *.inc)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/sources.cc)
set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} "-DFILES=${files}"
          -DOUTPUT=${embedded} -P ${script}
  DEPENDS ${files} ${script}
  COMMENT "Embedding the kernels"
  VERBATIM)
ocula_library(ocula_kernels SOURCES ${embedded})

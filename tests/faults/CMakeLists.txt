# Loaded into a server with LD_PRELOAD. It lies beside the programs, where the tests look for it.
add_library(ocula_faults MODULE faults.cc)
ocula_configure(ocula_faults)
target_include_directories(ocula_faults SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(ocula_faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(ocula_faults PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(ocula_tests ocula_faults)

add_library(ocula_visible_abseil OBJECT EXCLUDE_FROM_ALL visible_abseil.cc)
target_link_libraries(ocula_visible_abseil PRIVATE absl::synchronization)
ocula_configure(ocula_visible_abseil)

if(OCULA_SANITIZE STREQUAL "thread")
  target_link_libraries(ocula_unit_test PRIVATE ocula_visible_abseil)
endif()

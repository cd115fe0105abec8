add_library(ocula_visible_locks OBJECT EXCLUDE_FROM_ALL visible_locks.cc)
target_link_libraries(ocula_visible_locks PRIVATE absl::synchronization)
ocula_configure(ocula_visible_locks)

if(OCULA_SANITIZE STREQUAL "thread")
  target_link_libraries(ocula_unit_test PRIVATE ocula_visible_locks)
endif()

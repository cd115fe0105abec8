pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq>=14)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
ocula_library(ocula_store SEPARATE
  SOURCES ${sources}
  PUBLIC ocula_common
  PRIVATE ocula_wire PkgConfig::libpq SQLite::SQLite3 ZLIB::ZLIB)

# What `cmake --install` does. The component "programs" is what the .deb holds, and "development"
# is the client library with its CMake package and the .proto files.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS ocula-server ocula COMPONENT programs)
install(FILES deploy/monitoring/alerts.yaml deploy/monitoring/dashboard.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/ocula COMPONENT programs)

# Exports one of Ocula's libraries as Ocula::NAME. They are static, so the ones that it links go too.
function(ocula_export library)
  get_target_property(exported_as ${library} EXPORT_NAME)
  if(exported_as)
    return()
  endif()
  string(REGEX REPLACE "^ocula_" "" name ${library})
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
  foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
    get_property(folders TARGET ${library} PROPERTY ${property})
    list(TRANSFORM folders REPLACE "(.+)" "$<BUILD_INTERFACE:\\1>")
    set_property(TARGET ${library} PROPERTY ${property} ${folders})
  endforeach()
  install(TARGETS ${library} EXPORT OculaTargets
          ARCHIVE COMPONENT development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

  get_property(linked TARGET ${library} PROPERTY LINK_LIBRARIES)
  list(FILTER linked INCLUDE REGEX "^ocula_")
  foreach(other IN LISTS linked)
    ocula_export(${other})
  endforeach()
endfunction()

ocula_export(ocula_client)
ocula_export(ocula_files)
install(DIRECTORY client/cpp/include/ocula common/include/ocula proto/ocula
        TYPE INCLUDE COMPONENT development)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Ocula)
# A program that asks for an earlier release keeps building.
write_basic_package_version_file(OculaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT OculaTargets NAMESPACE Ocula:: DESTINATION ${package_dir} COMPONENT development)
install(FILES cmake/ClientDependencies.cmake cmake/OculaConfig.cmake
              ${PROJECT_BINARY_DIR}/OculaConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT development)

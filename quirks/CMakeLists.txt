add_library(
  hwquirk STATIC
  catalog.cpp device.cpp fact.cpp files.cpp judge.cpp library.cpp manifest.cpp manifest_read.cpp
  manifest_write.cpp query.cpp rules.cpp text.cpp toml_table.cpp version.cpp)
add_library(hwquirk::hwquirk ALIAS hwquirk)

if(on_linux)
  target_sources(
    hwquirk PRIVATE linux/affinity.cpp linux/cache.cpp linux/cgroup.cpp linux/container.cpp
                    linux/cpu_identity_${HWQUIRK_ARCH}.cpp linux/fingerprint.cpp
                    linux/gpu_drivers.cpp linux/stamps.cpp)
else()
  target_sources(hwquirk PRIVATE no_cache.cpp)
endif()

foreach(kind facts quirks)
  file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/data/${kind}/*.toml")
  hwquirk_embed(hwquirk ${kind} ${files})
endforeach()

hwquirk_internal(hwquirk)
set_target_properties(hwquirk PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_features(hwquirk INTERFACE cxx_std_17)
target_include_directories(hwquirk PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                          "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/hwquirk")
write_basic_package_version_file(hwquirkConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS hwquirk EXPORT hwquirk)
install(EXPORT hwquirk NAMESPACE hwquirk:: FILE hwquirkConfig.cmake DESTINATION "${package_dir}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/hwquirkConfigVersion.cmake" DESTINATION "${package_dir}")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" TYPE INCLUDE)

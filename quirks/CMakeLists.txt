file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp linux/*.cpp)
if(on_linux)
  list(FILTER sources EXCLUDE REGEX "no_cache|cpu_identity_")
  list(APPEND sources linux/cpu_identity_${HWQUIRK_ARCH}.cpp)
else()
  list(FILTER sources EXCLUDE REGEX "^linux/")
endif()
add_library(hwquirk STATIC ${sources})
set_source_files_properties(linux/cpu_identity_${HWQUIRK_ARCH}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(hwquirk::hwquirk ALIAS hwquirk)

foreach(kind facts quirks)
  file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/data/${kind}/*.toml")
  hwquirk_embed(hwquirk ${kind} ${files})
endforeach()

hwquirk_internal(hwquirk)
set_target_properties(hwquirk PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_features(hwquirk INTERFACE cxx_std_17)
target_include_directories(hwquirk PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                          "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

set(tool_dir "${CMAKE_INSTALL_LIBEXECDIR}/hwquirk")
set(query_tool "${tool_dir}/hwquirk-query${CMAKE_EXECUTABLE_SUFFIX}")
set(command "${CMAKE_INSTALL_BINDIR}/hwquirk")
cmake_path(RELATIVE_PATH query_tool BASE_DIRECTORY "${CMAKE_INSTALL_BINDIR}"
           OUTPUT_VARIABLE query_beside_command)

if(NOT top_level)
  set_target_properties(hwquirk PROPERTIES EXCLUDE_FROM_ALL TRUE)
  set_property(GLOBAL PROPERTY hwquirk/source "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
  set_property(GLOBAL PROPERTY hwquirk/query_beside_command "${query_beside_command}")
  include(cmake/hwquirkFunctions.cmake)
  return()
endif()

add_executable(hwquirk_query cmake/query_tool.cpp)
hwquirk_internal(hwquirk_query)
hwquirk_program(query hwquirk-query)
target_link_libraries(hwquirk_query PRIVATE hwquirk)
install(TARGETS hwquirk_query DESTINATION "${tool_dir}")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/hwquirk")
configure_package_config_file(cmake/hwquirkConfig.cmake.in hwquirkConfig.cmake
                              INSTALL_DESTINATION "${package_dir}" PATH_VARS query_tool command
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# A project that only asks may be for any architecture.
write_basic_package_version_file(hwquirkConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(TARGETS hwquirk EXPORT hwquirk)
install(EXPORT hwquirk NAMESPACE hwquirk:: FILE hwquirkTargets.cmake DESTINATION "${package_dir}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/hwquirkConfig.cmake"
              "${CMAKE_CURRENT_BINARY_DIR}/hwquirkConfigVersion.cmake" cmake/hwquirkAnswers.cmake
              cmake/hwquirkFunctions.cmake cmake/hwquirkTools.cmake cmake/hwquirkWatch.cmake
        DESTINATION "${package_dir}")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" TYPE INCLUDE)
install(FILES python/pytest_hwquirk.py DESTINATION lib/python3/dist-packages)

file(RELATIVE_PATH prefix_from_pkgconfig "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
configure_file(cmake/hwquirk.pc.in hwquirk.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/hwquirk.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

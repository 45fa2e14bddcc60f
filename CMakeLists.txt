cmake_minimum_required(VERSION 3.20...3.25)
project(hwquirk VERSION 0.1.1 LANGUAGES CXX
        DESCRIPTION "Hardware capability probe and quirk database")

include(CMakeDependentOption)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(quirks/cmake/Embed.cmake)

string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Linux on_linux)
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
# Inside another project, the CMake functions build the command only if they need it.
cmake_dependent_option(HWQUIRK_BUILD_PROBE "Build the hwquirk command; the library needs no hwloc"
                       ON "on_linux;top_level" OFF)
option(HWQUIRK_WERROR "Treat compiler warnings as errors" OFF)

if(top_level)
  option(BUILD_TESTING "Build the tests" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  set(HWQUIRK_ARCH ${CMAKE_SYSTEM_PROCESSOR})
else()
  set(HWQUIRK_ARCH portable)
endif()

# All used as headers alone, so a program that links the library needs nothing else.
find_path(HWQUIRK_FMT_DIR fmt/format.h REQUIRED CMAKE_FIND_ROOT_PATH_BOTH)
find_path(HWQUIRK_JSON_DIR rapidjson/document.h REQUIRED CMAKE_FIND_ROOT_PATH_BOTH)
find_path(HWQUIRK_TOML_DIR toml++/toml.h REQUIRED CMAKE_FIND_ROOT_PATH_BOTH)

# Settings for this project's own code, which do not reach its users.
function(hwquirk_internal target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON
                                             CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)
  target_include_directories(${target} PRIVATE "${hwquirk_SOURCE_DIR}")
  target_include_directories(${target} SYSTEM PRIVATE "${HWQUIRK_FMT_DIR}" "${HWQUIRK_JSON_DIR}"
                                                      "${HWQUIRK_TOML_DIR}")
  target_compile_definitions(${target} PRIVATE FMT_HEADER_ONLY _FILE_OFFSET_BITS=64
                                               HWQUIRK_VERSION="${hwquirk_VERSION}")
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wsign-conversion
                                             -Wno-missing-field-initializers
                                             $<$<BOOL:${HWQUIRK_WERROR}>:-Werror>)
  endif()
endfunction()

function(hwquirk_program kind name)
  set_target_properties(hwquirk_${kind} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  if(on_linux)  # Starts faster, and leaves a GPU runtime free to load a newer libstdc++.
    target_link_options(hwquirk_${kind} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/${kind}-$<CONFIG>.path" CONTENT $<TARGET_FILE:hwquirk_${kind}>)
endfunction()

add_subdirectory(quirks)
if(NOT top_level)
  return()
endif()

if(HWQUIRK_BUILD_PROBE)
  add_subdirectory(probe)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

install(FILES data/manifest.schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/hwquirk")
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
include(quirks/cmake/Package.cmake)

find_package(Threads REQUIRED)
find_package(doctest REQUIRED)
find_program(HWQUIRK_PYTEST NAMES pytest-3 pytest REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
hwquirk_internal(unit_tests)
target_compile_options(unit_tests PRIVATE -O0)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD OFF)
target_link_libraries(unit_tests PRIVATE hwquirk_probe doctest::doctest)
add_test(NAME unit COMMAND unit_tests)

foreach(name atomic clock math thread)
  add_library(${name}_faults MODULE faults/${name}_faults.cpp)
  hwquirk_internal(${name}_faults)
  target_link_libraries(${name}_faults PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(${name}_faults PRIVATE -static-libstdc++ -static-libgcc)
endforeach()

# A Vulkan layer, and a library that fails while any loader loads it.
add_library(vulkan_faults MODULE faults/vulkan_faults.cpp)
add_library(broken_driver MODULE faults/broken_driver.cpp)
hwquirk_internal(vulkan_faults)
hwquirk_internal(broken_driver)
file(CONFIGURE OUTPUT layers/faults.json CONTENT [[{
  "file_format_version": "1.1.0",
  "layer": {"name": "VK_LAYER_hwquirk_faults", "type": "GLOBAL", "api_version": "1.3.0",
            "library_path": "../libvulkan_faults.so", "implementation_version": "1",
            "description": "Injects faults"}
}]])

add_executable(compile_kernels compile_kernels.cpp)
hwquirk_internal(compile_kernels)
target_link_libraries(compile_kernels PRIVATE hwquirk_probe)
target_link_options(compile_kernels PRIVATE -static-libstdc++ -static-libgcc)

add_subdirectory(stand_in)

add_executable(deny_perf faults/deny_perf.cpp)
hwquirk_internal(deny_perf)

# The whole command, but with a cycle counter that misbehaves on demand.
add_executable(hwquirk_faulty_counter faults/counter_faults.cpp)
hwquirk_internal(hwquirk_faulty_counter)
target_link_libraries(hwquirk_faulty_counter PRIVATE hwquirk_cli hwquirk_probe)
target_link_options(hwquirk_faulty_counter PRIVATE -Wl,--wrap=_ZN7hwquirk4arch13cycle_counterEv)

# Built here for the linters and their warnings; the tests build them again against an install.
foreach(name example queries)
  add_executable(consumer_${name} consumer/${name}.cpp)
  hwquirk_internal(consumer_${name})
  target_link_libraries(consumer_${name} PRIVATE hwquirk::hwquirk Threads::Threads)
endforeach()

# These are only for the linters: the tests and the benchmark build them as outside projects.
file(GLOB others CONFIGURE_DEPENDS bench/*.cpp faults/hold_counters.cpp fuzz/*.cpp
     consumer/with_*.cpp ../examples/*/*.cpp)
add_library(only_linted OBJECT EXCLUDE_FROM_ALL ${others})
hwquirk_internal(only_linted)
set_target_properties(only_linted PROPERTIES UNITY_BUILD OFF)
target_link_libraries(only_linted PRIVATE hwquirk::hwquirk)
target_compile_definitions(only_linted PRIVATE MARGIN=100 TEAM_SIZE=256)
target_include_directories(only_linted PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/lint")
file(CONFIGURE OUTPUT lint/machine_quirks.h CONTENT "#define HWQUIRK_GPU_MATH_NO_INT128_OR(fallback) (fallback)\n")

add_test(NAME end_to_end COMMAND "${HWQUIRK_PYTEST}" -q -rs -p no:cacheprovider
                                 "${CMAKE_CURRENT_SOURCE_DIR}/e2e")
set_tests_properties(end_to_end PROPERTIES RUN_SERIAL TRUE TIMEOUT 900
                     ENVIRONMENT "HWQUIRK_BUILD_DIR=${PROJECT_BINARY_DIR}")

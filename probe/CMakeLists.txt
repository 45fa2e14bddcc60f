find_package(Threads REQUIRED)
find_path(HWQUIRK_CLI11_DIR CLI/CLI.hpp REQUIRED)
find_path(HWQUIRK_HWLOC_DIR hwloc.h REQUIRED)
find_path(HWQUIRK_PFM_DIR perfmon/pfmlib.h REQUIRED)
find_path(HWQUIRK_OPENCL_DIR CL/cl.h REQUIRED)
find_path(HWQUIRK_VULKAN_DIR vulkan/vulkan_core.h REQUIRED)
find_library(HWQUIRK_HWLOC_LIBRARY hwloc REQUIRED)

add_subdirectory(gpu/kernels)

# An object library, because checks register themselves and nothing else refers to them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER sources EXCLUDE REGEX "^(cli|cpu/arch)/")
add_library(hwquirk_probe OBJECT ${sources} cpu/arch/${HWQUIRK_ARCH}.cpp)
hwquirk_internal(hwquirk_probe)
# The tests replace one of its functions at link time.
set_source_files_properties(cpu/arch/${HWQUIRK_ARCH}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
hwquirk_embed(hwquirk_probe math_references "${PROJECT_SOURCE_DIR}/data/math_references.txt")
hwquirk_embed(hwquirk_probe report_page "${CMAKE_CURRENT_SOURCE_DIR}/report/page.html")
hwquirk_embed(hwquirk_probe pmu_events "${PROJECT_SOURCE_DIR}/data/pmu_events.toml")
hwquirk_embed(hwquirk_probe processors "${PROJECT_SOURCE_DIR}/data/processors.toml")
target_include_directories(hwquirk_probe SYSTEM PRIVATE "${HWQUIRK_HWLOC_DIR}" "${HWQUIRK_PFM_DIR}"
                           "${HWQUIRK_OPENCL_DIR}" "${HWQUIRK_VULKAN_DIR}")
target_link_libraries(hwquirk_probe PUBLIC hwquirk hwquirk_kernels "${HWQUIRK_HWLOC_LIBRARY}"
                                           Threads::Threads ${CMAKE_DL_LIBS})
# The numeric checks measure the machine, so the compiler must do the arithmetic as written.
target_compile_options(hwquirk_probe PRIVATE -fno-fast-math -ffp-contract=off)
if(HWQUIRK_ARCH STREQUAL "portable")
  target_link_libraries(hwquirk_probe PUBLIC atomic)
endif()

file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
add_library(hwquirk_cli OBJECT ${commands})
hwquirk_internal(hwquirk_cli)
target_include_directories(hwquirk_cli SYSTEM PRIVATE "${HWQUIRK_CLI11_DIR}")
target_link_libraries(hwquirk_cli PRIVATE hwquirk)

add_executable(hwquirk_command)
target_link_libraries(hwquirk_command PRIVATE hwquirk_cli hwquirk_probe)
hwquirk_program(command hwquirk)
install(TARGETS hwquirk_command)
install(FILES cli/hwquirk.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES cli/completion.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME hwquirk)

cmake_minimum_required(VERSION 3.20)
project(team_size CXX)
enable_testing()
find_package(hwquirk REQUIRED)

# Was: #if HIP_VERSION < 309, use 256.
hwquirk_get(team.reduction_max_size team DEVICE gpu DEFAULT 256)

add_executable(passes passes.cpp)
target_compile_definitions(passes PRIVATE TEAM_SIZE=${team})

add_test(NAME three_passes_are_enough COMMAND passes 3)
# Was: skipped by ROCm version.
hwquirk_add_test(NAME two_passes_are_enough COMMAND passes 2 DEVICE gpu NEEDS "team.reduction_max_size>=512")

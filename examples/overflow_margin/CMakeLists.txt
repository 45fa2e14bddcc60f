cmake_minimum_required(VERSION 3.20)
project(overflow_margin CXX)
enable_testing()
find_package(hwquirk REQUIRED)

# Was: a table of skid for each CPU model, and an abort on any other model.
hwquirk_get(pmu.replay_margin margin DEFAULT 10000)

add_executable(plan plan.cpp)
target_compile_definitions(plan PRIVATE MARGIN=${margin})

add_test(NAME stops_before_the_target COMMAND plan 0)
# Was: if(vendor STREQUAL "AMD") skip.
hwquirk_add_test(NAME needs_little_stepping COMMAND plan 2000 SKIP_IF pmu.unavailable pmu.overflow_overshoot)

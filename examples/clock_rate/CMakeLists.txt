cmake_minimum_required(VERSION 3.20)
project(clock_rate CXX)
enable_testing()
find_package(hwquirk REQUIRED)

add_executable(throughput throughput.cpp)
target_link_libraries(throughput PRIVATE hwquirk::hwquirk)

# Was: a division that nothing guarded, then a check for one operating system.
hwquirk_add_test(NAME throughput COMMAND throughput SKIP_IF timer.stalled timer.zero_period timer.bad_first_read)

cmake_minimum_required(VERSION 3.20)
project(golden_results CXX)
enable_testing()
find_package(hwquirk REQUIRED)

# Was: one golden file for NVIDIA, and a skip on AMD.
hwquirk_has(math.rsqrt_approximate approximate DEVICE gpu UNKNOWN TRUE)
set(tolerance 500)
if(approximate)
  hwquirk_get(math.rsqrt_f32_error_milliulp tolerance DEVICE gpu DEFAULT 2000)
endif()

add_executable(compare compare.cpp)
add_test(NAME within_the_measured_error COMMAND compare ${tolerance})
# This machine's own estimate stands in for a kernel's result, against bits recorded on Intel.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  hwquirk_add_test(NAME estimate_is_bit_exact COMMAND compare XFAIL_IF math.rsqrt_estimate_unlike_intel)
endif()

cmake_minimum_required(VERSION 3.20)
project(wide_index CXX)
enable_testing()
find_package(hwquirk REQUIRED)

add_executable(divide divide.cpp)
hwquirk_generate_header(divide machine_quirks.h DEVICE gpu)
add_test(NAME divides_by_multiplying COMMAND divide)

# Times find_package and 50 queries, then ten try_runs, in one configure.
cmake_minimum_required(VERSION 3.23)
project(configure CXX)
include(CheckCXXSourceRuns)

string(TIMESTAMP start "%s%f")
find_package(hwquirk REQUIRED)
foreach(id IN LISTS QUIRKS)
  hwquirk_has(${id} answer UNKNOWN FALSE)
endforeach()
foreach(id IN LISTS FACTS)
  hwquirk_get(${id} answer DEFAULT 0)
endforeach()

string(TIMESTAMP middle "%s%f")
foreach(number RANGE 1 10)
  check_cxx_source_runs("#include <atomic>\nint main() { return std::atomic<int>(${number}) == 0; }" runs_${number})
endforeach()

string(TIMESTAMP end "%s%f")
file(WRITE "${CMAKE_BINARY_DIR}/times" "${start} ${middle} ${end}")

# An outside project, which the tests build against an installed hwquirk.
cmake_minimum_required(VERSION 3.20)
project(consumer CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

find_package(hwquirk REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)

add_executable(example example.cpp)
target_link_libraries(example PRIVATE hwquirk::hwquirk)

add_executable(queries queries.cpp)
target_link_libraries(queries PRIVATE hwquirk::hwquirk Threads::Threads)

add_executable(example_with_openmp example.cpp)
target_link_libraries(example_with_openmp PRIVATE hwquirk::hwquirk -Wl,--no-as-needed OpenMP::OpenMP_CXX)

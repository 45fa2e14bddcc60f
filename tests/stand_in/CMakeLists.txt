# Runtimes that run the unchanged kernels on the CPU, each built only on its real headers.
find_path(HWQUIRK_HIP_DIR hip/hiprtc.h)
find_path(HWQUIRK_CUDA_DIR nvrtc.h PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)

add_library(stand_in SHARED machine.cpp)
hwquirk_internal(stand_in)
target_link_libraries(stand_in PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(stand_in PRIVATE
    STAND_IN_COMPILE="${CMAKE_CXX_COMPILER} -w -O1 -shared -fPIC -include ${CMAKE_CURRENT_SOURCE_DIR}/dialect.inc"
    STAND_IN_LIBRARY="$<TARGET_FILE:stand_in>")

function(stand_in_library name version source headers)
  add_library(${name} SHARED ${source})
  hwquirk_internal(${name})
  target_include_directories(${name} SYSTEM PRIVATE "${headers}")
  target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
  target_link_libraries(${name} PRIVATE stand_in)
  set_target_properties(${name} PROPERTIES SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY lib)
endfunction()

# hiprtc is apart from the runtime, as in ROCm 7.
if(HWQUIRK_HIP_DIR)
  stand_in_library(amdhip64 5 hip.cpp "${HWQUIRK_HIP_DIR}")
  stand_in_library(hiprtc 5 hiprtc.cpp "${HWQUIRK_HIP_DIR}")
endif()
if(HWQUIRK_CUDA_DIR)
  stand_in_library(cuda 1 cuda.cpp "${HWQUIRK_CUDA_DIR}")
  stand_in_library(nvrtc 13 nvrtc.cpp "${HWQUIRK_CUDA_DIR}")
endif()

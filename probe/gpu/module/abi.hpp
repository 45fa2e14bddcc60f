// What the probe assumes of the HIP runtime and the CUDA driver API, whose headers it does not
// need. tests/stand_in holds each of these to the real headers.
#pragma once

#include <cstddef>

namespace hwquirk::gpu::abi {

// Both use these numbers.
enum Status {
  success = 0,
  out_of_memory = 2,
  no_device = 100,
  uncorrectable_memory_error = 214,
  illegal_address = 700,
  launch_timeout = 702,
  launch_failure = 719,  // It and all from 709 up to it leave the context dead.
};
enum FunctionAttribute { max_threads = 0, static_shared_bytes = 1, local_bytes = 3, registers = 4 };
inline constexpr unsigned host_memory_mapped = 2;
inline constexpr unsigned attach_global = 1;
inline constexpr int compilation_failed = 6;
inline constexpr int compiler_out_of_memory = 1;

struct Attributes {
  int max_threads;
  int max_block_x;
  int shared_bytes;
  int warp_size;
  int clock_khz;
  int managed_memory;
  int maps_host_memory;
  int compute_units;
  int threads_per_unit;
};
inline constexpr Attributes hip{56, 26, 74, 87, 5, 24, 3, 63, 57};
inline constexpr Attributes cuda{1, 2, 8, 10, 13, 83, 19, 16, 39};

inline constexpr int hip_fine_grain_support = 10016;
inline constexpr int hip_wall_clock_khz = 10017;  // From ROCm 5.4.
inline constexpr unsigned hip_fine_grained = 1;
inline constexpr int cuda_major = 75;
inline constexpr int cuda_minor = 76;

inline constexpr int cuda_stub_library = 34;

// hipDeviceProp_t changed in ROCm 6.0, under a new function name.
struct HipProperties {
  const char* function;
  std::size_t bytes;
  std::size_t architecture_at;
};
inline constexpr HipProperties hip5_properties{"hipGetDeviceProperties", 792, 396};
inline constexpr HipProperties hip6_properties{"hipGetDevicePropertiesR0600", 1472, 1160};

}  // namespace hwquirk::gpu::abi

// The OpenCL loader, found at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "probe/gpu/analysis/driver_text.hpp"
#include "probe/gpu/device.hpp"

namespace hwquirk::gpu::opencl {

// Loads the library on first use.
void* loader_function(const char* name);

#define CL(name) reinterpret_cast<decltype(&cl##name)>(loader_function("cl" #name))
#define CL_TRY(name, ...) check(CL(name)(__VA_ARGS__), "cl" #name)
#define CL_CREATE(name, ...) created(CL(Create##name), "clCreate" #name, __VA_ARGS__)

// Throws for an error: see device.hpp.
void check(cl_int result, const char* call);

template <class Function, class... Arguments>
auto created(Function function, const char* call, Arguments... arguments) {
  cl_int result = CL_SUCCESS;
  const auto object = function(arguments..., &result);
  check(result, call);
  return object;
}

// The text that a clGet...Info call gives; empty if it fails.
template <class Function, class... Arguments>
std::string info_text(Function function, Arguments... arguments) {
  std::size_t size = 0;
  if (function(arguments..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<char> text(size);
  return function(arguments..., size, text.data(), nullptr) == CL_SUCCESS ? text_of(text) : "";
}

}  // namespace hwquirk::gpu::opencl

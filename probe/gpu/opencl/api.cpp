#include "probe/gpu/opencl/api.hpp"

#include "probe/gpu/runtime_library.hpp"

namespace hwquirk::gpu::opencl {

void* loader_function(const char* name) {
  static const auto loader = load_runtime(Api::opencl, {"libOpenCL.so.1"});
  return required<void>(loader, name);
}

void check(cl_int result, const char* call) {
  if (result == CL_SUCCESS) return;
  const auto message = fmt::format("{} gave error {}", call, result);
  // From a launch, CL_OUT_OF_RESOURCES is how the specification has a large team refused.
  const bool launching = std::string_view(call) == "clEnqueueNDRangeKernel";
  if (result == CL_OUT_OF_HOST_MEMORY || result == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
      result == CL_DEVICE_NOT_AVAILABLE || (result == CL_OUT_OF_RESOURCES && !launching)) {
    throw CannotMeasure{transient(message + ": out of memory, or busy")};
  }
  throw Refused(message);
}

}  // namespace hwquirk::gpu::opencl

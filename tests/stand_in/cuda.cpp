// The CUDA driver's functions, against their real declarations, which also give them their _v2
// names.
#include <cuda.h>

#include <array>
#include <bit>
#include <cstring>

#include "probe/gpu/module/abi.hpp"
#include "tests/stand_in/machine.hpp"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
namespace abi = hwquirk::gpu::abi;
using stand_in::Place;

static_assert(std::array<int, 10>{abi::out_of_memory, abi::no_device, abi::illegal_address,
                                  abi::launch_timeout, abi::launch_failure, abi::cuda_stub_library,
                                  abi::max_threads, abi::static_shared_bytes, abi::local_bytes,
                                  abi::registers} ==
              std::array<int, 10>{
                  CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_NO_DEVICE, CUDA_ERROR_ILLEGAL_ADDRESS,
                  CUDA_ERROR_LAUNCH_TIMEOUT, CUDA_ERROR_LAUNCH_FAILED, CUDA_ERROR_STUB_LIBRARY,
                  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                  CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, CU_FUNC_ATTRIBUTE_NUM_REGS});
static_assert(abi::host_memory_mapped == CU_MEMHOSTALLOC_DEVICEMAP &&
              abi::attach_global == CU_MEM_ATTACH_GLOBAL && sizeof(CUdeviceptr) == sizeof(void*));

namespace {

bool has_context = false;

template <class T, class U>
CUresult put(T* to, U value) {
  static_assert(sizeof(T) == sizeof(U));
  std::memcpy(to, &value, sizeof(T));  // NOLINT(*-pointer-cast): handles are pointers.
  return CUDA_SUCCESS;
}

// What needs a context fails without one, as it does on the real driver.
template <class T, class U>
CUresult put_in_context(T* to, U value) {
  return has_context ? put(to, value) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult put_bytes(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuInit(unsigned /*flags*/) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return put(version, 12040); }
CUresult cuDeviceGetCount(int* count) { return put(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return put(device, ordinal); }
CUresult cuDeviceGetName(char* name, int /*size*/, CUdevice /*device*/) {
  return put_bytes(name, "Stand-in", 9);
}
CUresult cuDeviceGetPCIBusId(char* address, int /*size*/, CUdevice /*device*/) {
  return put_bytes(address, "0000:C1:00.0", 13);
}
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice /*device*/) {
  return put_bytes(uuid, "0123456789abcdef", 16);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  return put(context, &has_context);
}
CUresult cuCtxSetCurrent(CUcontext context) { return put(&has_context, context != nullptr); }
CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  static_assert(abi::cuda.max_threads == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK &&
                abi::cuda.max_block_x == CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X &&
                abi::cuda.shared_bytes == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK &&
                abi::cuda.warp_size == CU_DEVICE_ATTRIBUTE_WARP_SIZE &&
                abi::cuda.compute_units == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT &&
                abi::cuda.threads_per_unit == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR &&
                abi::cuda.clock_khz == CU_DEVICE_ATTRIBUTE_CLOCK_RATE &&
                abi::cuda.managed_memory == CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY &&
                abi::cuda.maps_host_memory == CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY &&
                abi::cuda_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR &&
                abi::cuda_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (attribute == abi::cuda.max_threads || attribute == abi::cuda.max_block_x)
    return put(value, stand_in::max_team);
  if (attribute == abi::cuda.shared_bytes) return put(value, stand_in::shared_bytes);
  if (attribute == abi::cuda.warp_size) return put(value, stand_in::warp_size);
  return put(value, attribute == abi::cuda_minor ? 0 : 8);
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return put_in_context(module, stand_in::load(image));
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return put(function, stand_in::function(module, name));
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  return put(value, attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? stand_in::max_team : 0);
}
CUresult cuLaunchKernel(CUfunction function, unsigned teams, unsigned /*y*/, unsigned /*z*/,
                        unsigned team_size, unsigned /*y*/, unsigned /*z*/,
                        unsigned /*shared_bytes*/, CUstream /*stream*/, void** parameters,
                        void** /*extra*/) {
  stand_in::launch(function, teams, team_size, parameters);
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) { return put(free, *total = 1 << 30); }
CUresult cuMemAlloc(CUdeviceptr* memory, std::size_t bytes) {
  return put_in_context(memory, allocate(bytes, Place::device));
}
CUresult cuMemAllocManaged(CUdeviceptr* memory, std::size_t bytes, unsigned /*flags*/) {
  return cuMemAlloc(memory, bytes);
}
CUresult cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return put_in_context(memory, allocate(bytes, Place::host));
}
CUresult cuMemHostGetDevicePointer(CUdeviceptr* on_device, void* on_host, unsigned /*flags*/) {
  return put(on_device, on_host);
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
  return put_bytes(std::bit_cast<void*>(to), from, bytes);
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) {
  return put_bytes(to, std::bit_cast<void*>(from), bytes);
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return put_in_context(event, stand_in::new_event());
}
CUresult cuEventSynchronize(CUevent /*event*/) { return CUDA_SUCCESS; }
CUresult cuEventRecord(CUevent event, CUstream /*stream*/) {
  stand_in::record(event);
  return CUDA_SUCCESS;
}
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return put(milliseconds, stand_in::milliseconds_between(start, end));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

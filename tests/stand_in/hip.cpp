// The HIP runtime's functions, against their real declarations.
#include <hip/hip_runtime_api.h>

#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "probe/gpu/module/abi.hpp"
#include "tests/faults/fault.hpp"
#include "tests/stand_in/machine.hpp"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
namespace abi = hwquirk::gpu::abi;
using stand_in::Place;

constexpr bool same(int ours, int theirs) { return ours == theirs; }

constexpr auto layout = HIP_VERSION_MAJOR < 6 ? abi::hip5_properties : abi::hip6_properties;
static_assert(layout.bytes == sizeof(hipDeviceProp_t) &&
              layout.architecture_at == offsetof(hipDeviceProp_t, gcnArchName));
static_assert(same(abi::uncorrectable_memory_error, hipErrorECCNotCorrectable) &&
              same(abi::out_of_memory, hipErrorOutOfMemory) &&
              same(abi::no_device, hipErrorNoDevice) &&
              same(abi::illegal_address, hipErrorIllegalAddress) &&
              same(abi::launch_timeout, hipErrorLaunchTimeOut) &&
              same(abi::launch_failure, hipErrorLaunchFailure));
static_assert(same(abi::max_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) &&
              same(abi::static_shared_bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) &&
              same(abi::local_bytes, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES) &&
              same(abi::registers, HIP_FUNC_ATTRIBUTE_NUM_REGS));
static_assert(abi::host_memory_mapped == hipHostMallocMapped &&
              abi::attach_global == hipMemAttachGlobal &&
              abi::hip_fine_grained == hipDeviceMallocFinegrained && sizeof(hipUUID) == 16);
static_assert(abi::hip.max_threads == hipDeviceAttributeMaxThreadsPerBlock &&
              abi::hip.max_block_x == hipDeviceAttributeMaxBlockDimX &&
              abi::hip.shared_bytes == hipDeviceAttributeMaxSharedMemoryPerBlock &&
              abi::hip.warp_size == hipDeviceAttributeWarpSize &&
              abi::hip.compute_units == hipDeviceAttributeMultiprocessorCount &&
              abi::hip.threads_per_unit == hipDeviceAttributeMaxThreadsPerMultiProcessor &&
              abi::hip.clock_khz == hipDeviceAttributeClockRate &&
              abi::hip.managed_memory == hipDeviceAttributeManagedMemory &&
              abi::hip.maps_host_memory == hipDeviceAttributeCanMapHostMemory &&
              abi::hip_fine_grain_support == hipDeviceAttributeFineGrainSupport);
#if HIP_VERSION >= 50400000
static_assert(abi::hip_wall_clock_khz == hipDeviceAttributeWallClockRate);
#endif

namespace {

template <class T, class U>
hipError_t give(T* to, U value) {
  *to = static_cast<T>(value);
  return hipSuccess;
}

hipError_t give_text(char* to, std::string_view text) {
  return give(to + text.copy(to, text.size()), '\0');
}

hipError_t copy(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
  return hipSuccess;
}

}  // namespace

hipError_t hipInit(unsigned /*flags*/) { return hipSuccess; }
hipError_t hipRuntimeGetVersion(int* version) { return give(version, 50'000'000); }
hipError_t hipGetDeviceCount(int* count) { return give(count, injecting("two_devices") ? 2 : 1); }
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) { return give(device, ordinal); }
// With two devices, each waits until the other is in use too.
hipError_t hipSetDevice(int device) {
  const char* const meeting = std::getenv("STAND_IN_MEETING");
  if (meeting == nullptr) return hipSuccess;
  std::filesystem::create_directory(meeting + std::to_string(device));
  while (!std::filesystem::exists(meeting + std::to_string(1 - device))) usleep(1000);
  return hipSuccess;
}
hipError_t hipDeviceSynchronize() { return injecting("lose") ? hipErrorLaunchFailure : hipSuccess; }
hipError_t hipDeviceGetName(char* name, int /*size*/, hipDevice_t /*device*/) {
  return give_text(name, "Stand-in");
}
hipError_t hipDeviceGetPCIBusId(char* address, int /*size*/, int device) {
  return give_text(address, device == 0 ? "0000:C1:00.0" : "0000:C2:00.0");
}
hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t /*device*/) {
  return copy(uuid, "0123456789abcdef", 16);
}
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int /*device*/) {
  return give_text(properties->gcnArchName,
                   injecting("gfx906") ? "gfx906" : "gfx90a:sramecc+:xnack-");
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int /*device*/) {
  switch (attribute) {
    case hipDeviceAttributeMaxThreadsPerBlock:
    case hipDeviceAttributeMaxThreadsPerMultiProcessor:
    case hipDeviceAttributeMaxBlockDimX:
      return give(value, stand_in::max_team);
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
      return give(value, stand_in::shared_bytes);
    case hipDeviceAttributeWarpSize:
      return give(value, stand_in::warp_size);
    case hipDeviceAttributeClockRate:
      return give(value, injecting("zero_period") ? 0 : 100'000);
    case hipDeviceAttributeMultiprocessorCount:
    case hipDeviceAttributeManagedMemory:
    case hipDeviceAttributeCanMapHostMemory:
    case hipDeviceAttributeFineGrainSupport:
      return give(value, 1);
    default:
      return hipErrorInvalidValue;
  }
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return give(module, stand_in::load(image));
}
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return give(function, stand_in::function(module, name));
}
hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                               hipFunction_t /*function*/) {
  return give(value,
              attribute == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? stand_in::max_team : 0);
}
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned teams, unsigned /*y*/,
                                 unsigned /*z*/, unsigned team_size, unsigned /*y*/, unsigned /*z*/,
                                 unsigned shared_bytes, hipStream_t /*stream*/, void** parameters,
                                 void** /*extra*/) {
  if (team_size > stand_in::max_team || shared_bytes > stand_in::shared_bytes) std::abort();
  stand_in::launch(function, teams, team_size, parameters);
  return hipSuccess;
}

hipError_t hipMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = 1 << 30;
  return give(free, injecting("nearly_full") ? 1 << 22 : 1 << 30);
}
hipError_t hipMalloc(void** memory, std::size_t bytes) {
  return injecting("out_of_memory") ? hipErrorOutOfMemory
                                    : give(memory, allocate(bytes, Place::device));
}
hipError_t hipExtMallocWithFlags(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return hipMalloc(memory, bytes);
}
hipError_t hipMallocManaged(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return hipMalloc(memory, bytes);
}
hipError_t hipHostMalloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return give(memory, allocate(bytes, Place::host));
}
hipError_t hipHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  return give(on_device, on_host);
}
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void* from, std::size_t bytes) {
  return copy(to, from, bytes);
}
hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, std::size_t bytes) {
  return copy(to, from, bytes);
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) {
  return give(event, stand_in::new_event());
}
hipError_t hipEventSynchronize(hipEvent_t /*event*/) { return hipSuccess; }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t /*stream*/) {
  stand_in::record(event);
  return hipSuccess;
}
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end) {
  return give(milliseconds, stand_in::milliseconds_between(start, end));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

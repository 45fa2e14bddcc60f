#include "probe/gpu/module/runtime.hpp"

#include <unistd.h>

namespace hwquirk::gpu::module {
namespace {

const char* node_of(Api api) { return api == Api::hip ? "/dev/kfd" : "/dev/nvidiactl"; }

std::string why_no_gpu(Api api) {
  const char* const node = node_of(api);
  if (access(node, F_OK) != 0) return fmt::format("there is no {}", node);
  if (access(node, R_OK | W_OK) != 0) return fmt::format("this user may not open {}", node);
  return "none is supported, or the visible-device variables hide them";
}

}  // namespace

const SharedLibrary& hip_library() {
  static const auto library = load_runtime(
      Api::hip, {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"});
  return library;
}

// hiprtcVersion gives the same number in every release.
std::string hip_version() {
  int packed = 0;
  call_required(hip_library(), "hipRuntimeGetVersion", &packed);
  return fmt::format("{}.{}.{}", packed / 10'000'000, packed / 100'000 % 100, packed % 100'000);
}

Runtime::Runtime(Api api)
    : api_(api), library_(is_hip() ? hip_library() : load_runtime(api, {"libcuda.so.1"})) {}

std::string Runtime::describe(int status, const char* call) const {
  const char* error = nullptr;
  if (auto* const hip_name = library_.function<const char*(int)>("hipGetErrorName"))
    error = hip_name(status);
  if (auto* const cuda_name = library_.function<int(int, const char**)>("cuGetErrorName"))
    cuda_name(status, &error);
  return fmt::format("{} gave {} {}", call, error != nullptr ? error : "error", status);
}

void Runtime::check(int status, const char* call) const {
  if (status == abi::success) return;
  if (status == abi::out_of_memory) throw CannotMeasure{transient(describe(status, call))};
  if (status == abi::uncorrectable_memory_error || status == abi::illegal_address ||
      status == abi::launch_timeout || (status >= 709 && status <= abi::launch_failure)) {
    throw DeviceLost{describe(status, call)};
  }
  // A launch was accepted, so its size is not what this is about.
  if (std::string_view(call).ends_with("Synchronize"))
    throw CannotMeasure{transient(describe(status, call))};
  throw Refused(describe(status, call));
}

int Runtime::device_count() const {
  constexpr Call init{"hipInit", "cuInit"};
  constexpr Call get_count{"hipGetDeviceCount", "cuDeviceGetCount"};
  int count = 0;
  const int started = status_of(init, 0U);
  // With no GPU, ROCm 5 starts with another error, and only the count says why.
  const int counted = started == abi::success || is_hip() ? status_of(get_count, &count) : started;
  if (counted == abi::success && count > 0) return count;
  if (counted == abi::success || counted == abi::no_device) {
    throw NoDevice{fmt::format("the runtime finds no GPU: {}", why_no_gpu(api_))};
  }
  const auto message = describe(counted, name(counted == started ? init : get_count));
  if (!is_hip() && counted == abi::cuda_stub_library)
    throw NoDevice{"libcuda is the toolkit's stub, not a driver"};
  // There is a GPU, then, and the trouble may pass.
  if (access(node_of(api_), R_OK | W_OK) == 0) throw CannotMeasure{transient(message)};
  throw NoDevice{message};
}

}  // namespace hwquirk::gpu::module

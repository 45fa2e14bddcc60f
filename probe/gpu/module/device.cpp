// A GPU through HIP's module API or CUDA's driver API. The process's end frees what it holds.
#include <algorithm>
#include <cmath>
#include <deque>

#include "probe/gpu/analysis/driver_text.hpp"
#include "probe/gpu/analysis/identity.hpp"
#include "probe/gpu/module/dialect.hpp"
#include "probe/gpu/module/runtime.hpp"
#include "quirks/text.hpp"

namespace hwquirk::gpu::module {
namespace {

int device_at(const Runtime& runtime, int ordinal) {
  int device = 0;
  runtime({"hipDeviceGet", "cuDeviceGet"}, &device, ordinal);
  return device;
}

// Empty if this release does not have the attribute.
std::optional<int> attribute_of(const Runtime& runtime, int device, int attribute) {
  int value = 0;
  const int status = runtime.status_of({"hipDeviceGetAttribute", "cuDeviceGetAttribute"}, &value,
                                       attribute, device);
  return status == abi::success ? std::optional(value) : std::nullopt;
}

std::string architecture_of(const Runtime& runtime, int device) {
  if (!runtime.is_hip()) {
    return fmt::format("sm_{}{}", attribute_of(runtime, device, abi::cuda_major).value_or(0),
                       attribute_of(runtime, device, abi::cuda_minor).value_or(0));
  }
  const auto layout =
      runtime.has({abi::hip6_properties.function}) ? abi::hip6_properties : abi::hip5_properties;
  std::vector<char> properties(4 * layout.bytes);
  runtime({layout.function}, static_cast<void*>(properties.data()), device);
  return text_of(std::span(properties).subspan(layout.architecture_at, 256));
}

class Gpu final : public Dialect {
 public:
  Gpu(Runtime runtime, int device)
      : Dialect(runtime.api(), architecture_of(runtime, device)),
        call_(std::move(runtime)),
        device_(device),
        numbers_(call_.is_hip() ? abi::hip : abi::cuda) {}

  [[nodiscard]] std::string name() const override {
    const auto own = text({"hipDeviceGetName", "cuDeviceGetName"});
    return own.empty() ? processor() : own;
  }

  [[nodiscard]] std::string pci_address() const override {
    return lower_case(text({"hipDeviceGetPCIBusId", "cuDeviceGetPCIBusId"}));
  }

  [[nodiscard]] Facts identity() const override {
    auto facts = Dialect::identity();
    const auto address = pci_address();
    if (!address.empty()) facts["device.pci_address"] = measured(address);
    constexpr Call get_uuid{"hipDeviceGetUuid", "cuDeviceGetUuid_v2"};
    if (Uuid uuid{};
        call_.has(get_uuid) &&
        call_.status_of(get_uuid, static_cast<void*>(uuid.data()), device_) == abi::success) {
      facts["device.uuid"] = uuid_fact(uuid);
    }
    if (call_.is_hip()) return facts;
    int level = 0;
    call_({nullptr, "cuDriverGetVersion"}, &level);
    facts["device.api_version"] = measured(fmt::format("{}.{}", level / 1000, level % 1000 / 10));
    // The driver's own version is only in its file's name: libcuda.so.580.82.07.
    const auto version = version_in(call_.library().file_defining("cuInit").filename().string());
    if (version.text().find('.') != std::string::npos) facts["device.driver_version"] = version;
    return facts;
  }

  [[nodiscard]] Limits limits() const override {
    return {std::min(attribute(numbers_.max_threads), attribute(numbers_.max_block_x)),
            attribute(numbers_.shared_bytes), attribute(numbers_.warp_size)};
  }

  using Dialect::offers;
  [[nodiscard]] bool offers(const AtomicCase& atomic) const override {
    if (atomic.memory == Memory::managed && attribute(numbers_.managed_memory) == 0) return false;
    if (atomic.memory == Memory::host && attribute(numbers_.maps_host_memory) == 0) return false;
    if (atomic.memory == Memory::fine_grained && call_.is_hip() &&
        attribute_of(call_, device_, abi::hip_fine_grain_support) == 0)
      return false;
    return Dialect::offers(atomic);
  }

  [[nodiscard]] TimestampFormat timestamp_format() const override {
    return {.kernel_clock_khz = attribute_of(call_, device_, numbers_.clock_khz),
            .wall_clock_khz = call_.is_hip() ? attribute_of(call_, device_, abi::hip_wall_clock_khz)
                                             : std::nullopt};
  }

  void expect(std::span<const Kernel> kernels) override {
    const auto& program = programs_.emplace_back(compiler().compile(kernels));
    make_current();
    Handle module{};
    call_({"hipModuleLoadData", "cuModuleLoadData"}, &module,
          static_cast<const void*>(program.image.data()));
    for (const auto& kernel : kernels) {
      Handle function{};
      call_({"hipModuleGetFunction", "cuModuleGetFunction"}, &function, module,
            kernel.symbol().c_str());
      functions_[kernel] = function;
    }
  }

  void build(const Kernel& kernel) override {
    if (!functions_.contains(kernel)) expect({&kernel, 1});
  }

  Limits limits_of(const Kernel& kernel) override {
    build(kernel);
    const auto own = [&](int which) {
      int value = 0;
      call_({"hipFuncGetAttribute", "cuFuncGetAttribute"}, &value, which, functions_.at(kernel));
      return value;
    };
    auto allowed = limits();
    allowed.team_size = std::min<std::int64_t>(allowed.team_size, own(abi::max_threads));
    allowed.shared_bytes -= own(abi::static_shared_bytes);
    allowed.evidence = {{"registers", own(abi::registers)},
                        {"private_bytes", own(abi::local_bytes)}};
    return allowed;
  }

  void require_private_memory(std::int64_t bytes_per_thread) override {
    constexpr Call get_info{"hipMemGetInfo", "cuMemGetInfo_v2"};
    make_current();
    std::size_t free = 0;
    std::size_t total = 0;
    if (!call_.has(get_info) || call_.status_of(get_info, &free, &total) != abi::success) return;
    const auto reserved = bytes_per_thread *
                          attribute_of(call_, device_, numbers_.compute_units).value_or(0) *
                          attribute_of(call_, device_, numbers_.threads_per_unit).value_or(0);
    if (std::cmp_less(free, 2 * reserved)) {
      throw CannotMeasure{transient(
          fmt::format("it would take {} MiB of the GPU's {} free", reserved >> 20, free >> 20))};
    }
  }

  void run(const Launch& launch, Buffers& buffers) override {
    build(launch.kernel);
    const auto parts = buffers.bytes();
    const std::array memory{buffer(std::nullopt, parts[0].size()),
                            buffer(launch.cell_memory, parts[1].size())};
    for (const std::size_t i : {0U, 1U}) {
      call_({"hipMemcpyHtoD", "cuMemcpyHtoD_v2"}, memory.at(i),
            static_cast<void*>(parts.at(i).data()), parts.at(i).size());
    }
    enqueue(launch, memory);
    call_({"hipDeviceSynchronize", "cuCtxSynchronize"});
    for (const std::size_t i : {0U, 1U}) {
      call_({"hipMemcpyDtoH", "cuMemcpyDtoH_v2"}, static_cast<void*>(parts.at(i).data()),
            memory.at(i), parts.at(i).size());
    }
  }

  // Events give only the time between two, as a float. These count from an event before the first.
  std::vector<std::uint64_t> timestamps(const Launch& launch, std::uint32_t count) override {
    build(launch.kernel);
    const std::array memory{buffer(std::nullopt, 16), buffer(Memory::global, 16)};
    const auto record = [&](Handle event) {
      call_({"hipEventRecord", "cuEventRecord"}, event, Handle{});
    };
    const bool first = events_.empty();
    while (events_.size() <= count) {
      Handle event{};
      call_({"hipEventCreateWithFlags", "cuEventCreate"}, &event, 0U);
      events_.push_back(event);
    }
    if (first) record(events_.front());
    const auto own = std::span(events_).subspan(1, count);
    for (auto* const event : own) {
      enqueue(launch, memory);
      record(event);
    }
    call_({"hipEventSynchronize", "cuEventSynchronize"}, own.back());
    constexpr Call newer{"hipEventElapsedTime", "cuEventElapsedTime_v2"};  // From CUDA 12.8.
    std::vector<std::uint64_t> stamps;
    for (auto* const event : own) {
      float milliseconds = 0;
      call_(call_.has(newer) ? newer : Call{newer.hip, "cuEventElapsedTime"}, &milliseconds,
            events_.front(), event);
      // Nothing is wrong with an event that is no later than the first, so the count starts at 1.
      stamps.push_back(1 + static_cast<std::uint64_t>(std::llround(double{milliseconds} * 1e6)));
    }
    return stamps;
  }

 private:
  [[nodiscard]] int attribute(int which) const {
    if (const auto value = attribute_of(call_, device_, which)) return *value;
    throw Refused(fmt::format("the runtime does not give attribute {}", which));
  }

  [[nodiscard]] std::string text(Call call) const {
    std::array<char, 256> field{};
    return call_.status_of(call, field.data(), static_cast<int>(field.size()), device_) ==
                   abi::success
               ? text_of(field)
               : "";
  }

  void make_current() {
    if (current_) return;
    open_device([&] {
      if (Handle context{}; call_.is_hip()) {
        call_({"hipSetDevice"}, device_);
      } else {
        call_({nullptr, "cuDevicePrimaryCtxRetain"}, &context, device_);
        call_({nullptr, "cuCtxSetCurrent"}, context);
      }
    });
    current_ = true;
  }

  // For the cells in this kind of memory, or else for the words.
  void* buffer(std::optional<Memory> kind, std::size_t bytes) {
    auto& [address, capacity] = buffers_[kind];
    if (capacity >= bytes) return address;
    const auto size = std::bit_ceil(std::max<std::size_t>(bytes, 65536));
    void* fresh = nullptr;
    if (kind == Memory::host) {
      void* on_host = nullptr;
      call_({"hipHostMalloc", "cuMemHostAlloc"}, &on_host, size, abi::host_memory_mapped);
      call_({"hipHostGetDevicePointer", "cuMemHostGetDevicePointer_v2"}, &fresh, on_host, 0U);
    } else if (kind == Memory::managed) {
      call_({"hipMallocManaged", "cuMemAllocManaged"}, &fresh, size, abi::attach_global);
    } else if (kind == Memory::fine_grained) {
      call_({"hipExtMallocWithFlags"}, &fresh, size, abi::hip_fine_grained);
    } else {
      call_({"hipMalloc", "cuMemAlloc_v2"}, &fresh, size);
    }
    if (fresh == nullptr) throw Refused("the runtime has no such memory");
    capacity = size;
    return address = fresh;
  }

  void enqueue(const Launch& launch, std::array<void*, 2> memory) {
    auto [words, cells] = memory;
    auto [first, second, third, fourth] = launch.args;
    std::array<void*, 6> parameters{&words, &cells, &first, &second, &third, &fourth};
    call_({"hipModuleLaunchKernel", "cuLaunchKernel"}, functions_.at(launch.kernel), launch.teams,
          1U, 1U, launch.team_size, 1U, 1U, launch.shared_bytes, Handle{}, parameters.data(),
          static_cast<void**>(nullptr));
  }

  Runtime call_;
  int device_;
  abi::Attributes numbers_;
  bool current_ = false;
  std::deque<Program> programs_;  // HIP goes on reading a module's image.
  std::map<Kernel, Handle> functions_;
  std::map<std::optional<Memory>, std::pair<void*, std::size_t>> buffers_;
  std::vector<Handle> events_;
};

}  // namespace
}  // namespace hwquirk::gpu::module

namespace hwquirk::gpu {

Devices module_devices(Api api) {
  if (sizeof(void*) != 8) throw NoDevice{"it needs a 64-bit probe"};
  const module::Runtime runtime(api);
  Devices devices;
  for (int ordinal = 0, count = runtime.device_count(); ordinal < count; ++ordinal) {
    devices.push_back(std::make_unique<module::Gpu>(runtime, module::device_at(runtime, ordinal)));
  }
  return devices;
}

}  // namespace hwquirk::gpu

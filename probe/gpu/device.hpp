// What a check sees of a GPU, whatever its API. Devices live only in child processes.
//
// Any call may throw Refused, DeviceLost, or CannotMeasure (when out of memory, for one).
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "probe/gpu/atomic_case.hpp"
#include "probe/runner/reporter.hpp"

namespace hwquirk::gpu {

// The driver returned an error, and lives on.
struct Refused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct DoesNotCompile : Refused {
  using Refused::Refused;
};

// No loader, no driver, too old a one, or nothing for it to drive: a normal result.
struct NoDevice : CannotMeasure {
  explicit NoDevice(std::string reason) : CannotMeasure{lasting(std::move(reason))} {}
};

// Another job may hold the device, so a refusal to open it can pass.
template <class Open>
void open_device(const Open& open) {
  try {
    open();
  } catch (const Refused& refusal) {
    throw CannotMeasure{transient(refusal.what())};
  }
}

enum class Feature {
  int64,
  int128,  // In the language. Whether it compiles is to be tried.
  f16,
  f64,
  f64_transcendentals,
  subgroups,
  ballot,
  shuffle,
  kernel_clock,
  kernel_wall_clock,
  keeps_special_f32,
  keeps_special_f64,
  keeps_denormal_f32,
  keeps_denormal_f64,
};

// Zero where the driver does not say.
struct Limits {
  std::int64_t team_size = 0;
  std::int64_t shared_bytes = 0;
  std::int64_t subgroup_size = 0;
  Evidence evidence;
};

struct TimestampFormat {
  int valid_bits = 64;  // 0 if there are no timestamps.
  double period_ns = 1;
  std::optional<double> resolution_ns;
  bool ordered_across_calls = true;
  std::optional<int> kernel_clock_khz;
  std::optional<int> wall_clock_khz;
};

struct Launch {
  Kernel kernel;
  std::uint32_t teams = 1;
  std::uint32_t team_size = 1;
  std::array<std::uint32_t, 4> args{};
  std::uint32_t shared_bytes = 16;
  Memory cell_memory = Memory::global;
};

// The two buffers of every kernel. They go to the device before a launch, and come back after it.
struct Buffers {
  std::vector<std::uint32_t> words = std::vector<std::uint32_t>(4);
  std::vector<std::byte> cells = std::vector<std::byte>(16);

  std::array<std::span<std::byte>, 2> bytes() {
    return {std::as_writable_bytes(std::span(words)), std::span(cells)};
  }
  template <class T>
  void set_cells(const std::vector<T>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    cells.assign(bytes.begin(), bytes.end());
  }
  template <class T>
  [[nodiscard]] std::vector<T> cells_as() const {
    std::vector<T> values(cells.size() / sizeof(T));
    std::memcpy(values.data(), cells.data(), values.size() * sizeof(T));
    return values;
  }
};

class Compiler;

class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  // These ask the driver, and start nothing on the device.
  [[nodiscard]] virtual Api api() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Facts identity() const = 0;
  [[nodiscard]] virtual std::string pci_address() const {
    return text_in(identity(), "device.pci_address");
  }
  [[nodiscard]] virtual Limits limits() const = 0;
  [[nodiscard]] virtual bool offers(Feature feature) const = 0;
  [[nodiscard]] virtual bool offers(const AtomicCase& atomic) const = 0;
  // gfx900 or gfx906, on which atomics in pinned host memory are reported to hang.
  [[nodiscard]] virtual bool is_vega() const = 0;
  [[nodiscard]] virtual TimestampFormat timestamp_format() const = 0;

  // Only saves time: one program of many kernels compiles faster than many of one.
  virtual void expect(std::span<const Kernel> /*kernels*/) {}
  // Where that is possible before the team's size is known.
  virtual void build(const Kernel& /*kernel*/) {}
  // What the runtime allows for this kernel.
  virtual Limits limits_of(const Kernel& /*kernel*/) { return limits(); }
  // Throws CannotMeasure if the driver would take too much of the free memory for this: it reserves
  // private memory for every thread that the GPU can hold.
  virtual void require_private_memory(std::int64_t /*bytes_per_thread*/) {}
  virtual void run(const Launch& launch, Buffers& buffers) = 0;
  // `count` of the API's timestamps, in order, with this launch before the first and among the
  // rest.
  virtual std::vector<std::uint64_t> timestamps(const Launch& launch, std::uint32_t count) = 0;

  // Only where compiled code can be read.
  [[nodiscard]] virtual const Compiler& compiler() const {
    throw CannotMeasure{lasting("this API hides its compiled code")};
  }
};

using Devices = std::vector<std::unique_ptr<Device>>;

// Each loads its runtime, and throws NoDevice in place of returning none.
Devices vulkan_devices();
Devices opencl_devices();
Devices module_devices(Api api);  // HIP or CUDA.

// A compiler for a GPU that need not be present. It cannot launch.
std::unique_ptr<Device> compile_target(Api api, const std::string& architecture);

}  // namespace hwquirk::gpu

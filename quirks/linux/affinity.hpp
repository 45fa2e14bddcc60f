#pragma once

#include <sched.h>

#include <array>
#include <string_view>
#include <vector>

namespace hwquirk {

// The kernel's number for a logical CPU.
enum class Cpu : int {};
constexpr int number_of(Cpu cpu) { return static_cast<int>(cpu); }

// Room for the 8,192 CPUs that Linux can be built for; one cpu_set_t holds 1,024.
class CpuMask {
 public:
  static constexpr int capacity = 8192;
  static constexpr std::size_t bytes = capacity / 8;

  CpuMask() = default;
  explicit CpuMask(Cpu only) { add(only); }

  void add(Cpu cpu) { CPU_SET_S(static_cast<std::size_t>(cpu), bytes, data()); }
  [[nodiscard]] std::vector<Cpu> cpus() const;
  [[nodiscard]] cpu_set_t* data() { return sets_.data(); }
  [[nodiscard]] const cpu_set_t* data() const { return sets_.data(); }

 private:
  std::array<cpu_set_t, bytes / sizeof(cpu_set_t)> sets_{};
};

// The CPUs that this job may use, in order, whichever thread asks. Empty if the kernel will not
// say.
std::vector<Cpu> allowed_cpus();

// "0-3,8", as sysfs writes it.
std::vector<Cpu> parse_cpu_list(std::string_view list);

}  // namespace hwquirk

#include <array>
#include <cstring>

#include "probe/analysis/statistics.hpp"
#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "probe/system/trap.hpp"

namespace hwquirk {
namespace {

constexpr std::size_t line_boundary = 256;  // A boundary for every line size up to this.

struct MisalignedAdd {
  FactRecord works;
  std::vector<Nanos> times;
};

MisalignedAdd add_at(std::size_t offset, int times) {
  alignas(line_boundary) std::array<std::byte, 2 * line_boundary> bytes{};
  auto* volatile cell = reinterpret_cast<std::uint32_t*>(&bytes[offset]);
  constexpr std::uint32_t step = 0x01010101;
  MisalignedAdd attempt;
  int signal = 0;
  for (int i = 0; i < times && signal == 0; ++i) {
    Nanos took{};
    signal = signal_raised_by([&] {
      const auto start = kernel_now();
      __atomic_fetch_add(cell, step, __ATOMIC_SEQ_CST);
      took = kernel_now() - start;
    });
    attempt.times.push_back(took);
  }
  std::uint32_t total = 0;
  std::memcpy(&total, &bytes[offset], sizeof total);
  attempt.works = signal != 0 ? measured(false, {{"raises", signal_name(signal)}})
                              : measured(total == step * static_cast<std::uint32_t>(times));
  return attempt;
}

void measure_atomic_misaligned(const Machine& /*machine*/, const Reporter& out) {
  // Inside one 8-byte word, since some AMD CPUs lock the bus well short of a cache line.
  out.report("atomic.misaligned_works", add_at(1, 1).works);
  if (arch::atomics().crossing_lines_locks_the_bus && !out.options().hazardous) {
    throw CannotMeasure{
        lasting("a split lock stalls the whole host, so it needs probe --hazardous")};
  }
  const auto split = add_at(line_boundary - 2, 3);
  out.report("atomic.across_lines_works", split.works);
  if (split.works.value != Value(true))
    throw CannotMeasure{lasting("an atomic across two lines does not work")};
  out.report("atomic.across_lines_cost_ns",
             measured(std::max(0ns, median(split.times) - median(add_at(0, 3).times)),
                      {{"operations", split.times.size()}}));
}

const CpuCheck atomic_misaligned_check("atomic.misaligned", measure_atomic_misaligned);

}  // namespace
}  // namespace hwquirk

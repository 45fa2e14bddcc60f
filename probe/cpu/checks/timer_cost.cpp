// What a read costs, beside the same read made as a system call.
#include "probe/analysis/statistics.hpp"
#include "probe/cpu/check.hpp"
#include "probe/cpu/clocks.hpp"

namespace hwquirk {
namespace {

constexpr int reads_per_batch = 256;

template <class Read>
Nanos time_batch(Read read) {
  const auto start = kernel_now();
  for (int i = 0; i < reads_per_batch; ++i) read();
  return kernel_now() - start;
}

// Medians of batches hold under load, where means do not.
FactRecord cost_fact(const std::vector<Nanos>& batches) {
  if (median(batches) == 0ns)
    return unmeasured(lasting("the kernel's clock is too coarse to time a read"));
  return measured((median(batches) + Nanos(reads_per_batch / 2)) / reads_per_batch,
                  {{"batches", batches.size()},
                   {"fastest_ns", percentile(batches, 0) / reads_per_batch},
                   {"slowest_ns", percentile(batches, 100) / reads_per_batch}});
}

void measure_timer_cost(const Machine& /*machine*/, const Reporter& out) {
  using enum ClockKind;
  for (const auto& clock :
       readable_clocks(out, {fine, tick, cpu_time, counter}, {"read_cost_ns"})) {
    std::vector<Nanos> reads;
    std::vector<Nanos> system_calls;
    // Turn and turn about, so that a change of CPU frequency hits both alike.
    for (auto batch = out.effort(clock.is_main() ? 15 : 5); batch > 0; --batch) {
      reads.push_back(time_batch([&] { return clock.read(); }));
      if (clock.is_main()) system_calls.push_back(time_batch([] { return kernel_now(); }));
    }
    clock.report(out, "read_cost_ns", cost_fact(reads));
    if (!clock.is_main()) continue;
    const auto system_call = cost_fact(system_calls);
    out.report("timer.syscall_cost_ns", system_call);
    out.report(
        "timer.read_cost_of_syscall_percent",
        system_call.value ? measured(100 * median(reads) / median(system_calls)) : system_call);
  }
  if (const auto why = all_clocks().front().obstacle()) throw CannotMeasure{*why};
}

const CpuCheck timer_cost_check("timer.cost", measure_timer_cost);

}  // namespace
}  // namespace hwquirk

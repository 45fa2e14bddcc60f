#include "probe/pmu/event.hpp"

#include <linux/hw_breakpoint.h>

#include "probe/cpu/arch.hpp"
#include "probe/pmu/counter.hpp"

namespace hwquirk {
namespace {

alignas(64) volatile std::uint32_t watched = 0;

void write_watched(std::uint64_t turns) {
  for (; turns > 0; --turns) watched = 1;
}

void compiled_loop(std::uint64_t turns) {
  for (; turns > 0; --turns) asm volatile("");
}

}  // namespace

Workload workload_of(Event event) {
  // Each hit traps into the kernel, and under nested virtualisation that takes tens of
  // microseconds.
  if (event == Event::breakpoint) return {write_watched, 1, 0, {1, 4, 8, 32}, 4, 1};
  const auto loops = arch::counted_loops();
  Workload work{loops.plain != nullptr ? loops.plain : compiled_loop,
                0,
                0,
                {100, 10'000, 100'000, 1'000'000},
                100'000,
                1000};
  if (loops.plain == nullptr || event == Event::cycles || event == Event::task_clock) return work;
  const bool every_instruction = event == Event::instructions;
  work.per_turn = every_instruction ? arch::CountedLoops::plain_instructions : 1;
  work.per_system_call_turn = every_instruction ? arch::CountedLoops::system_call_instructions : 1;
  return work;
}

perf_event_attr software_attributes(Event event) {
  if (event == Event::task_clock)
    return event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  auto attributes = event_attributes(PERF_TYPE_BREAKPOINT, 0);
  attributes.bp_type = HW_BREAKPOINT_W;
  attributes.bp_addr = reinterpret_cast<std::uintptr_t>(&watched);
  attributes.bp_len = HW_BREAKPOINT_LEN_4;
  return attributes;
}

}  // namespace hwquirk

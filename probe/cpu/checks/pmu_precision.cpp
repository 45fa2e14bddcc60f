// Counts of known loops: alone, and with page faults, system calls and interrupts among them.
#include <sys/mman.h>

#include "probe/analysis/pmu.hpp"
#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "probe/pmu/core_kind.hpp"
#include "probe/pmu/counter.hpp"

namespace hwquirk {
namespace {

Disturbed with_page_faults(const Counter& counter) {
  constexpr std::size_t pages = 64;  // Too few for a huge page.
  const auto page_bytes = static_cast<std::size_t>(getpagesize());
  void* const memory =
      mmap(nullptr, pages * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  madvise(memory, pages * page_bytes, MADV_NOHUGEPAGE);
  const std::function<void()> touch = [&] {
    for (std::size_t page = 0; page < pages; ++page)
      static_cast<volatile char*>(memory)[page * page_bytes] = 1;
  };
  Disturbed runs{counter.counts(3, touch), {}, pages};
  for (int run = 0; run < 3; ++run) {
    madvise(memory, pages * page_bytes, MADV_DONTNEED);
    runs.counts.push_back(counter.count(touch));
  }
  munmap(memory, pages * page_bytes);
  return runs;
}

Disturbed with_system_calls(const Counter& counter, const Workload& work) {
  constexpr std::int64_t calls = 200;
  const auto loop = arch::counted_loops().system_call;
  if (loop == nullptr) return {};
  Disturbed runs{counter.count_loop(loop, 1, 3).counts,
                 counter.count_loop(loop, 1 + calls, 3).counts, calls};
  for (auto& count : runs.counts) count -= calls * work.per_system_call_turn;
  return runs;
}

// A sampling clock is a timer interrupt that needs no privilege, and its samples count the hits.
// The kernel may throttle it until the next tick, so the runs go on until enough have been hit.
InterruptedRuns with_interrupts(const Counter& counter, const Workload& work, int most_runs) {
  constexpr std::int64_t enough_interrupts = 8;
  auto attributes = software_attributes(Event::task_clock);
  attributes.sample_period = 50'000;
  const Counter timer(attributes);
  const SampleBuffer buffer(timer);
  InterruptedRuns result{{2 * work.sizes.back()}};
  for (int run = 0; run < most_runs && result.interrupts < enough_interrupts; ++run) {
    if (run > 0 && result.interrupts == 0) sleep_for(1ms);
    timer.enable();
    result.runs.counts.push_back(counter.count_loop_once(work.run, result.runs.turns));
    timer.disable();
    result.interrupts = std::ssize(buffer.samples());
  }
  return result;
}

void measure_event(Event event, const perf_event_attr& attributes, const Reporter& out,
                   Facts& facts) {
  const Counter counter(attributes);
  const auto work = workload_of(event);
  std::vector<LoopRuns> sizes;
  for (const auto turns : work.sizes)
    sizes.push_back(counter.count_loop(work.run, turns, out.effort(4)));
  facts[event_fact(event, "spread_ppm")] = spread_fact(std::span(sizes).last(2));
  if (work.per_turn == 0) return;

  // Whether a tick falls inside a run is luck, so exactness is judged with interrupts forced.
  // A breakpoint's own hits are traps, and its loop is hardly ever in user space.
  const bool traps = event == Event::breakpoint;
  const auto precision =
      judge_precision(sizes, with_interrupts(counter, work, traps ? 1 : 24), work.per_turn, !traps);
  facts[event_fact(event, "overhead")] = precision.overhead;
  facts[event_fact(event, "exact")] = precision.exact;
  facts[event_fact(event, "extra_per_1000_interrupts")] = precision.extra_per_thousand_interrupts;
  facts[event_fact(event, "extra_per_1000_page_faults")] =
      extra_per_thousand_fact(with_page_faults(counter));
  facts[event_fact(event, "extra_per_1000_system_calls")] =
      extra_per_thousand_fact(with_system_calls(counter, work));
}

void measure_pmu_precision(const Machine& machine, const Reporter& out) {
  measure_each_kind(machine, out, "pmu.precision", [&](const Core& core) {
    Facts facts;
    for (const auto& [event, attributes] : core.usable)
      measure_event(event, attributes, out, facts);
    if (const auto replay = core.replay()) {
      const auto exact = facts.find(event_fact(*replay, "exact"));
      facts["pmu.replay_exact"] =
          exact != facts.end() ? exact->second : unmeasured(lasting(arch::no_code_reason));
    }
    return facts;
  });
}

const CpuCheck pmu_precision_check("pmu.precision", measure_pmu_precision);

}  // namespace
}  // namespace hwquirk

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
std::pair<LoopRuns, std::int64_t> with_interrupts(const Counter& counter, const Workload& work) {
  auto attributes = software_attributes(Event::task_clock);
  attributes.sample_period = 50'000;
  const Counter timer(attributes);
  const SampleBuffer buffer(timer);
  timer.enable();
  const auto runs = counter.count_loop(work.run, 2 * work.sizes.back(), 1);
  timer.disable();
  return {runs, std::ssize(buffer.samples()) / 2};  // The warm-up run took the other half.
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
  const auto [interrupted, interrupts] = with_interrupts(counter, work);
  sizes.push_back(interrupted);
  const auto precision = judge_precision(sizes, work.per_turn);
  const auto calm =
      precision.overhead.value->as<std::int64_t>() + work.per_turn * interrupted.turns;
  facts[event_fact(event, "overhead")] = precision.overhead;
  facts[event_fact(event, "exact")] = precision.exact;
  facts[event_fact(event, "extra_per_1000_interrupts")] =
      extra_per_thousand_fact({{calm}, interrupted.counts, interrupts});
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
    if (const auto replay = core.replay_event()) {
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

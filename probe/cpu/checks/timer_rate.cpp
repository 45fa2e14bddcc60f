// Rates. Each libc clock is compared with the kernel's own, read by a bare system call, which
// carries the same NTP slew. The kernel's unslewed clock is compared with the counter's claim.
#include <cmath>

#include "probe/analysis/clock_rate.hpp"
#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "probe/cpu/clocks.hpp"

namespace hwquirk {
namespace {

constexpr Nanos first_window = 2500us;

Nanos kernel_clock_step() {
  Nanos step = 1s;
  for (int change = 0; change < 2; ++change) {
    const auto before = kernel_now();
    auto after = before;
    while (after == before) after = kernel_now();
    step = std::min(step, after - before);
  }
  return step;
}

// Of 32 bracketed reads the tighter half is kept, and of those the middle one, so that neither an
// interrupt nor one wild reading is chosen.
template <class Read>
RateSample sample(Read read, clockid_t reference, Nanos reference_step) {
  std::vector<RateSample> samples;
  for (int i = 0; i < 32; ++i) {
    const auto before = kernel_now(reference);
    const auto value = read();
    const auto half = abs(kernel_now(reference) - before) / 2;
    samples.push_back({value, before + half, half + reference_step});
  }
  std::ranges::sort(samples, {}, &RateSample::slack);
  samples.resize(samples.size() / 2);
  std::ranges::sort(samples, {}, &RateSample::value);
  return samples[samples.size() / 2];
}

// Successive windows over one clock.
struct Series {
  Clock clock;
  double granularity = 0;
  RateSample last;
  std::vector<Rate> rates;
  std::optional<FactRecord> error;

  void extend(Nanos reference_step) {
    const auto reference = clock.kind == ClockKind::counter ? CLOCK_MONOTONIC_RAW : clock.id;
    const auto next = sample([&] { return clock.read(); }, reference, reference_step);
    if (last.reference != 0ns) {
      if (const auto rate = rate_between(last, next, granularity)) rates.push_back(*rate);
    }
    last = next;
  }

  // One wrong window may be a step of the clock; a wrong rate shows in the next one too.
  void decide(double expected) {
    if (rates.size() < 2) return;
    const auto latest = compare_rate(rates.back(), expected);
    if (latest == Agreement::within_tolerance ||
        (latest == Agreement::beyond_tolerance &&
         compare_rate(rates.end()[-2], expected) == latest)) {
      error = rate_error_fact(rates.back(), expected);
    }
  }
};

FactRecord undecided() {
  return unmeasured(lasting("the clock is too coarse or unsteady to give its rate within 1%"));
}

// The first window was spent spinning and the second asleep.
FactRecord invariance_fact(const Series& counter, bool claimed) {
  if (counter.rates.size() < 2) return undecided();
  const auto& busy = counter.rates[0];
  const auto& idle = counter.rates[1];
  Evidence evidence{{"claimed", claimed},
                    {"busy_hz", std::llround(busy.best * 1e9)},
                    {"idle_hz", std::llround(idle.best * 1e9)}};
  if (idle.high < busy.low * 0.99 || idle.low > busy.high * 1.01) return measured(false, evidence);
  if (claimed) return measured(true, evidence);
  return unmeasured(
      lasting("the CPU does not promise it, and a short test reaches no deep sleep state"),
      evidence);
}

void report_counter(const Series& counter, const arch::CycleCounter& claims, const Reporter& out) {
  out.report("timer.counter_invariant", invariance_fact(counter, claims.claims_invariance));
  out.report("timer.counter_frequency_hz",
             counter.rates.empty()
                 ? undecided()
                 : measured(std::llround(counter.rates.back().best * 1e9),
                            {{"low_hz", std::llround(counter.rates.back().low * 1e9)},
                             {"high_hz", std::llround(counter.rates.back().high * 1e9)}}));
}

std::vector<Series> start_series(const Reporter& out, std::optional<std::int64_t> claimed_hz) {
  std::vector<Series> all;
  for (const auto& clock : all_clocks()) {
    if (clock.kind != ClockKind::fine && clock.kind != ClockKind::counter) continue;
    const auto& granularity = out.earlier(clock.fact("granularity_ns"));
    if (!granularity.value) {
      clock.report(out, "rate_error_ppm", unmeasured(granularity.unknown));
      continue;
    }
    auto& series =
        all.emplace_back(Series{clock, static_cast<double>(granularity.value->as<std::int64_t>())});
    if (clock.kind != ClockKind::counter) continue;
    series.granularity *= 10;  // From nanoseconds to ticks, at no more than 10 GHz.
    if (claimed_hz.value_or(0) == 0)
      series.error = unmeasured(lasting("the CPU claims no frequency for its counter"));
  }
  return all;
}

void measure_timer_rate(const Machine& /*machine*/, const Reporter& out) {
  const Pinned pinned(current_cpu());
  const auto claims = arch::cycle_counter();
  const double claimed_rate = static_cast<double>(claims.claimed_hz.value_or(0)) / 1e9;
  out.report("timer.counter_frequency_claimed_hz",
             claims.claimed_hz
                 ? measured(*claims.claimed_hz)
                 : unmeasured(lasting("the CPU claims no frequency for its counter")));
  out.report("timer.counter_frequency_claimed_zero", measured(claims.claimed_hz == 0));
  auto all = start_series(out, claims.claimed_hz);
  const auto step = kernel_clock_step();
  const auto slewed = [&] {
    return sample([] { return kernel_now().count(); }, CLOCK_MONOTONIC_RAW, step);
  };
  const auto extend_all = [&] {
    for (auto& series : all) {
      series.extend(step);
      if (!series.error) series.decide(series.clock.kind == ClockKind::counter ? claimed_rate : 1);
    }
  };

  const auto slew_start = slewed();
  extend_all();
  auto window = first_window * out.effort(1);
  for (const auto end = kernel_now() + window; kernel_now() < end;) {
  }
  extend_all();
  do {
    sleep_for(window);
    extend_all();
    window *= 2;
  } while (window < out.patience_left() &&
           !std::ranges::all_of(all, [](const Series& one) { return one.error.has_value(); }));
  const auto slew = rate_between(slew_start, slewed(), 0);
  out.report("timer.slew_ppm", slew ? rate_error_fact(*slew, 1) : undecided());

  const bool has_counter = !all.empty() && all.back().clock.kind == ClockKind::counter;
  const auto is_wrong = [](const Series& one) {
    return one.error && one.error->value && one.error->value->as<std::int64_t>() > 10'000;
  };
  for (const auto& series : all) {
    auto fact = series.error.value_or(undecided());
    if (!series.error && window < 1s)
      fact = unmeasured(transient("there was too little time to find the rate"));
    if (has_counter && is_wrong(all.back()) && !is_wrong(series)) {
      fact = unmeasured(lasting("the kernel's clock and the counter's claimed frequency disagree"),
                        fact.evidence);
    }
    series.clock.report(out, "rate_error_ppm", fact);
  }
  if (!has_counter) throw CannotMeasure{out.earlier("timer.counter_granularity_ns").unknown};
  report_counter(all.back(), claims, out);
}

const CpuCheck timer_rate_check("timer.rate", measure_timer_rate);

}  // namespace
}  // namespace hwquirk

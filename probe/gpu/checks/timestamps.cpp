// The API's timestamps. Launches follow each other with no pause, so that the GPU never sleeps.
#include <cmath>

#include "probe/analysis/clock_rate.hpp"
#include "probe/gpu/analysis/clocks.hpp"
#include "probe/gpu/check.hpp"

namespace hwquirk::gpu {
namespace {

constexpr Nanos longest_stall = 300ms;

TimestampFormat usable_format(const Device& device) {
  const auto format = device.timestamp_format();
  if (format.valid_bits == 0) throw CannotMeasure{lasting("the compute queue has no timestamps")};
  return format;
}

bool has_period(const TimestampFormat& format) {
  return std::isfinite(format.period_ns) && format.period_ns > 0;
}

FactRecord whole(double number) { return measured(std::llround(std::fmin(number, 1e18))); }

void report_format(const TimestampFormat& format, const Reporter& out) {
  out.report("timer.valid_bits", measured(format.valid_bits));
  if (format.valid_bits == 0) return;
  out.report("timer.period_ps",
             whole(has_period(format) ? std::fmax(1, format.period_ns * 1000) : 0));
  out.report("timer.resolution_claimed_ns",
             format.resolution_ns ? whole(std::ceil(std::fmax(0, *format.resolution_ns)))
                                  : unmeasured(lasting("the API advertises none")));
}

void measure_steps(Device& device, const Reporter& out) {
  report_format(device.timestamp_format(), out);
  const auto format = usable_format(device);
  require_loops(out, 1);
  Unwrapper unwrap(format.valid_bits);
  StepTally tally;
  std::vector<std::int64_t> batch_ends;
  std::uint64_t first = 0;
  Nanos second_seen_after{};
  std::int64_t backward_within = 0;
  std::int64_t moves = 0;
  const auto start = kernel_now();
  // Ticks of a coarse clock come seldom; constants never move from one batch to the next.
  for (auto moved_at = start; moves < out.effort(8) && kernel_now() - moved_at < longest_stall &&
                              (moves == 0 || !out.out_of_patience());) {
    std::vector<std::int64_t> readings;
    for (const auto raw : device.timestamps(loop_launch(1), 16)) readings.push_back(unwrap(raw));
    StepTally within;
    within.add(readings);
    backward_within += within.backward_steps;
    if (batch_ends.empty()) {
      first = static_cast<std::uint64_t>(readings.front());
      second_seen_after = kernel_now() - start;
    } else {
      if (readings.back() != batch_ends.back()) ++moves, moved_at = kernel_now();
      readings.insert(readings.begin(), batch_ends.back());
    }
    if (batch_ends.size() < 2) moved_at = kernel_now();  // A slow launch is no stall.
    tally.add(readings);
    batch_ends.push_back(readings.back());
  }

  const bool advances = moves > 0;
  out.report("timer.advances",
             measured(advances, {{"reads", tally.reads}, {"last", batch_ends.back()}}));
  const auto backward =
      format.ordered_across_calls && advances ? tally.backward_steps : backward_within;
  out.report("timer.backward_steps", measured(backward, {{"reads", tally.reads}}));
  // The rate is judged apart, so this allows a thousandfold error in it.
  const auto first_span =
      std::fabs(static_cast<double>(batch_ends.front() - static_cast<std::int64_t>(first)));
  const bool near =
      !has_period(format) ||
      first_span * format.period_ns <= 1000.0 * static_cast<double>(second_seen_after.count());
  out.report("timer.first_read_valid", measured(first != 0 && near));
  if (!advances || tally.forward_steps.empty())
    throw CannotMeasure{lasting("the timestamps do not advance")};
  if (!has_period(format)) throw CannotMeasure{lasting("the timestamps have no period")};
  auto step = whole(tally.smallest_step() * format.period_ns);
  step.evidence = {{"reads", tally.reads}, {"repeats", tally.repeats}};
  out.report("timer.step_ns", step);
  out.report("timer.granularity_ns",
             whole(std::fmax(1, timestamp_granularity(tally) * format.period_ns)));
}

class RateMeter {
 public:
  RateMeter(Device& device, const TimestampFormat& format)
      : device_(device), unwrap_(format.valid_bits) {}

  // The most tightly bracketed of the readings in this time.
  RateSample sample(Nanos duration) {
    RateSample best{0, {}, Nanos::max()};
    const auto end = kernel_now() + duration;
    do {
      // NTP may slew CLOCK_MONOTONIC by several percent; the GPU's crystal is not steered.
      const auto before = kernel_now(CLOCK_MONOTONIC_RAW);
      const auto value = unwrap_(device_.timestamps(loop_launch(1), 1).front());
      const auto slack = (kernel_now(CLOCK_MONOTONIC_RAW) - before) / 2;
      if (slack < best.slack) best = {value, before + slack, slack};
      went_back_ |= value < latest_.value_or(value);
      latest_ = value;
    } while (kernel_now() < end);
    return best;
  }
  [[nodiscard]] bool went_back() const { return went_back_; }

 private:
  Device& device_;
  Unwrapper unwrap_;
  std::optional<std::int64_t> latest_;
  bool went_back_ = false;
};

void measure_rate(Device& device, const Reporter& out) {
  const auto& granularity = out.earlier("timer.granularity_ns");
  if (!granularity.value) throw CannotMeasure{granularity.unknown};
  const auto format = usable_format(device);
  const double expected = 1 / format.period_ns;
  const double tick = static_cast<double>(granularity.value->as<std::int64_t>()) * expected;
  constexpr Nanos phase = 2ms;
  RateMeter meter(device, format);
  auto start = meter.sample(phase);
  int wrong_windows = 0;
  while (!out.out_of_patience()) {
    const auto end = meter.sample(phase);
    if (meter.went_back())
      throw CannotMeasure{lasting("the timestamps step back or restart between launches")};
    const auto rate = rate_between(start, end, tick);
    const auto agreement = rate ? compare_rate(*rate, expected) : Agreement::undecided;
    if (agreement == Agreement::undecided) {
      if (end.slack < start.slack / 4) start = end;
      continue;
    }
    // A wrong rate must show twice, and be known well enough to correct for.
    if (agreement == Agreement::beyond_tolerance && rate->high - rate->low > rate->best / 25 &&
        out.patience_left() > 1s)
      continue;
    if (agreement == Agreement::within_tolerance || ++wrong_windows == 2) {
      return out.report("timer.rate_error_ppm", rate_error_fact(*rate, expected));
    }
    start = end;
  }
  throw CannotMeasure{transient("launches took too long to bound the rate")};
}

const GpuCheck steps_check("timer.steps", measure_steps);
const GpuCheck rate_check("timer.rate", measure_rate);

}  // namespace
}  // namespace hwquirk::gpu

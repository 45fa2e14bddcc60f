#include "probe/gpu/analysis/clocks.hpp"

#include <algorithm>
#include <cmath>

namespace hwquirk::gpu {

std::int64_t Unwrapper::operator()(std::uint64_t reading) {
  const auto step =
      static_cast<std::int64_t>((reading - total_.value_or(reading)) << unused_bits_) >>
      unused_bits_;
  total_ = total_.value_or(reading) + static_cast<std::uint64_t>(step);
  return static_cast<std::int64_t>(*total_);
}

double timestamp_granularity(const StepTally& tally) {
  const double tick = tally.smallest_step();
  const auto on_grid = std::ranges::count_if(tally.forward_steps, [&](std::int64_t step) {
    return std::fabs(std::remainder(static_cast<double>(step), tick)) <= tick / 50;
  });
  if (tally.repeats > 0 && 50 * on_grid >= 49 * std::ssize(tally.forward_steps)) return tick;
  auto without_repeats = tally;
  without_repeats.repeats = 0;
  return without_repeats.granularity();
}

void ClockWidth::add(const ClockBatch& batch) {
  const int bits_before = bits_seen();
  highest_ = std::max(highest_, std::ranges::max(batch.readings));
  if (bits_seen() != bits_before) wraps_ = 0;
  const std::uint64_t quarter = bits_seen() < 2 ? 0 : std::uint64_t{1} << (bits_seen() - 2);
  for (const auto reading : batch.readings) {
    advances_ |= last_ && reading != *last_;
    // From the top quarter to the bottom one, as a counter that is merely reset seldom goes.
    if (last_ && *last_ >= 3 * quarter && reading < quarter) ++wraps_;
    last_ = reading;
  }
  // A software device may hand out the low half of the host's clock, which shows where it will
  // wrap.
  const auto since_before = static_cast<std::uint32_t>(
      batch.readings.front() - static_cast<std::uint64_t>(batch.before.count()));
  const bool like_host =
      batch.before.count() >> 32 != 0 && Nanos(since_before) <= batch.after - batch.before;
  batches_like_host_ = like_host ? batches_like_host_ + 1 : 0;

  if (!advances_) return;
  // Each compute unit may have its own counter, so a short one has to wrap several times.
  const int wraps_needed = bits_seen() < 28 ? 8 : 1;
  if (bits_seen() > 32) {
    proof_ = at_least(33);
  } else if (batches_like_host_ >= 4 && batch.after - batch.before < 50ms) {
    proof_ = measured(32, {{"shown_by", "it equals the low 32 bits of the host's clock"}});
  } else if (wraps_ >= wraps_needed) {
    proof_ = measured(bits_seen(), {{"shown_by", "wrapping"}});
  }
}

}  // namespace hwquirk::gpu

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
  if (bits_seen() != bits_before) wrapped_ = false, sixteenths_seen_ = 0, launches_ = 0;
  // A counter that is only reset seldom goes from its very top to its very bottom.
  const int bits = std::clamp(bits_seen(), 6, 32);
  const std::uint64_t edge = std::uint64_t{1} << (bits - 6);
  for (const auto reading : batch.readings) {
    advances_ |= last_ && reading != *last_;
    wrapped_ |= last_ && *last_ >= 63 * edge && reading < edge;
    last_ = reading;
  }
  sixteenths_seen_ |= 1U << (batch.readings.front() >> (bits - 4) & 15U);
  ++launches_;
  // A software device may hand out the low half of the host's clock, which shows where it will
  // wrap.
  const auto since_before = static_cast<std::uint32_t>(
      batch.readings.front() - static_cast<std::uint64_t>(batch.before.count()));
  const bool like_host =
      batch.before.count() >> 32 != 0 && Nanos(since_before) <= batch.after - batch.before;
  batches_like_host_ = like_host ? batches_like_host_ + 1 : 0;

  if (!advances_) return;
  // One that wraps between launches is seen all over its range, unlike one that restarts in each.
  const bool fills_range = launches_ >= 512 && sixteenths_seen_ == 0xffff && highest_ >= 63 * edge;
  if (bits_seen() > 32) {
    proof_ = at_least(33);
  } else if (batches_like_host_ >= 4 && batch.after - batch.before < 50ms) {
    proof_ = measured(32, {{"shown_by", "it equals the low 32 bits of the host's clock"}});
  } else if (bits_seen() < 28 ? fills_range : wrapped_) {
    proof_ = measured(bits_seen(), {{"shown_by", "wrapping"}});
  }
}

}  // namespace hwquirk::gpu

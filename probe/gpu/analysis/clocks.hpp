// What readings say of a GPU's clocks.
#pragma once

#include "probe/analysis/clock_steps.hpp"
#include "probe/system/kernel_clock.hpp"
#include "quirks/fact.hpp"

namespace hwquirk::gpu {

// Turns a counter of so many bits into one that does not wrap.
class Unwrapper {
 public:
  explicit Unwrapper(int valid_bits) : unused_bits_(64 - std::min(valid_bits, 64)) {}
  std::int64_t operator()(std::uint64_t reading);

 private:
  int unused_bits_;
  std::optional<std::uint64_t> total_;
};

// A driver may stamp a whole batch at once, so here a repeated reading makes the smallest step a
// tick only if the other steps are multiples of it.
double timestamp_granularity(const StepTally& tally);

// One launch's readings of a clock inside a kernel, with the host's clock before and after.
struct ClockBatch {
  std::vector<std::uint64_t> readings;
  Nanos before{};
  Nanos after{};
};

// The width of the counter, once the readings prove it or prove that it is over 32 bits.
class ClockWidth {
 public:
  void add(const ClockBatch& batch);
  [[nodiscard]] const std::optional<FactRecord>& proof() const { return proof_; }
  [[nodiscard]] bool advances() const { return advances_; }
  [[nodiscard]] int bits_seen() const { return static_cast<int>(std::bit_width(highest_)); }

 private:
  std::optional<FactRecord> proof_;
  std::optional<std::uint64_t> last_;
  std::uint64_t highest_ = 0;
  bool advances_ = false;
  int batches_like_host_ = 0;
  bool wrapped_ = false;
  unsigned sixteenths_seen_ = 0;
  int launches_ = 0;
};

}  // namespace hwquirk::gpu

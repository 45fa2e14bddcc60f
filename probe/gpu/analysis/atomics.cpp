#include "probe/gpu/analysis/atomics.hpp"

#include <algorithm>
#include <numeric>

#include "probe/gpu/kernels/common.h"

namespace hwquirk::gpu {
namespace {

constexpr std::uint32_t atomic_rounds = 8;

// Each run crosses zero, where tricks that order floats or signed integers by their bits fail.
std::int32_t start_level(const AtomicCase& atomic) { return atomic.op == AtomicOp::min ? 5 : -5; }

template <class... Parts>
void append(std::vector<std::byte>& bytes, Parts... parts) {
  const auto add = [&](auto part) {
    const auto raw = std::bit_cast<std::array<std::byte, sizeof part>>(part);
    bytes.insert(bytes.end(), raw.begin(), raw.end());
  };
  (add(parts), ...);
}

// AT() in the kernel.
void append_cell(std::vector<std::byte>& bytes, AtomicType type, std::int32_t level) {
  const auto single = static_cast<float>(level);
  const double wide = level;
  switch (type) {
    case AtomicType::i32:
      return append(bytes, level);
    case AtomicType::i64:
      return append(bytes, level * std::int64_t{0x100000001});
    case AtomicType::f32:
      return append(bytes, single);
    case AtomicType::f64:
      return append(bytes, wide * (1 + 0x1p-24));
    case AtomicType::complex_f32:
      return append(bytes, single, 2 * single);
    case AtomicType::complex_f64:
      return append(bytes, wide, 2 * wide);
  }
}

std::uint32_t cells_of(const AtomicTrial& trial) {
  return trial.atomic.memory == Memory::shared ? trial.teams : 1;
}

// What the threads that shared one cell report.
struct Sums {
  std::uint32_t gain = 0;
  std::int32_t lowest = INT32_MAX;
  std::int32_t highest = INT32_MIN;
  std::int64_t faults = 0;
  std::int64_t switches = 0;
};

Sums sums_of(std::span<const std::uint32_t> results) {
  Sums sums;
  for (std::size_t at = 0; at < results.size(); at += ATOMIC_RESULT_WORDS) {
    sums.gain += results[at];
    sums.lowest = std::min(sums.lowest, static_cast<std::int32_t>(results[at + 1]));
    sums.highest = std::max(sums.highest, static_cast<std::int32_t>(results[at + 1]));
    sums.faults += results[at + 2];
    sums.switches += results[at + 3];
  }
  return sums;
}

}  // namespace

Launch AtomicTrial::launch() const {
  return {atomic.kernel(),
          teams,
          team_size,
          {static_cast<std::uint32_t>(atomic.op), atomic_rounds, active_threads,
           static_cast<std::uint32_t>(start_level(atomic))},
          16,
          atomic.memory == Memory::shared ? Memory::global : atomic.memory};
}

Buffers AtomicTrial::buffers() const {
  Buffers buffers{
      std::vector<std::uint32_t>(ATOMIC_FIRST_RESULT +
                                 std::size_t{teams} * active_threads * ATOMIC_RESULT_WORDS),
      {}};
  for (std::uint32_t cell = 0; cell < cells_of(*this); ++cell)
    append_cell(buffers.cells, atomic.type, start_level(atomic));
  return buffers;
}

AtomicTally tally_atomics(const AtomicTrial& trial, const Buffers& after) {
  const auto& atomic = trial.atomic;
  const auto results = std::span(after.words).subspan(ATOMIC_FIRST_RESULT);
  const auto words_per_cell = results.size() / cells_of(trial);
  const auto start = start_level(atomic);
  AtomicTally tally;
  tally.operations = std::int64_t{trial.teams} * trial.active_threads * atomic_rounds;
  for (std::size_t cell = 0; cell < cells_of(trial); ++cell) {
    const auto ends_at = [&](std::int32_t level) {
      std::vector<std::byte> expected;
      append_cell(expected, atomic.type, level);
      return std::ranges::equal(
          std::span(after.cells).subspan(cell * expected.size(), expected.size()), expected);
    };
    const auto sums = sums_of(results.subspan(cell * words_per_cell, words_per_cell));
    const bool gains_add_up =
        ends_at(static_cast<std::int32_t>(static_cast<std::uint32_t>(start) + sums.gain));
    const auto furthest = atomic.op == AtomicOp::min ? sums.lowest : sums.highest;
    const bool moved = !ends_at(start);
    tally.total_right &=
        moved && (atomic.orders() ? ends_at(furthest) && sums.faults == 0 : gains_add_up);
    tally.returns_right &= gains_add_up && sums.faults == 0;
    tally.team_switches += sums.switches;
  }
  const auto controls = std::span(after.words).subspan(1, trial.teams);
  tally.control_lost =
      tally.operations - std::accumulate(controls.begin(), controls.end(), std::int64_t{0});
  tally.team_switches = std::max<std::int64_t>(0, tally.team_switches - trial.teams);
  return tally;
}

}  // namespace hwquirk::gpu

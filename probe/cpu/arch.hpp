// All that differs between instruction sets. One file under arch/ implements it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace hwquirk::arch {

// Null function pointers mean that the architecture has no such thing, or the probe no code for it.
inline const char* const no_code_reason = "the probe has no test of this for this architecture";

struct Feature {
  std::string_view name;
  bool advertised;
  void (*execute)();  // May trap.
};
std::vector<Feature> features();

inline bool advertises(std::string_view name) {
  return std::ranges::any_of(
      features(), [&](const Feature& one) { return one.name == name && one.advertised; });
}

// The machine code of a function that returns this number. Empty if the probe has none.
std::vector<std::uint8_t> code_returning(std::uint8_t number);

struct CycleCounter {
  std::int64_t (*read)() = nullptr;  // Waits for earlier instructions. May trap.
  std::optional<std::int64_t> claimed_hz;
  bool claims_invariance = false;
};
CycleCounter cycle_counter();

struct alignas(16) Words128 {
  std::uint64_t low;
  std::uint64_t high;

  friend bool operator==(const Words128&, const Words128&) = default;
};

struct Atomics {
  std::string_view mechanism;
  bool cas_128_advertised = false;
  Words128 (*cas_128)(Words128* cell, Words128 expected, Words128 desired) = nullptr;  // May trap.
  bool crossing_lines_locks_the_bus = false;
};
Atomics atomics();

// One plain store or load of the full width. Every 8-byte lane gets the same value.
struct WideAccess {
  int bytes;
  void (*store)(void* address, std::uint64_t lane);
  void (*load)(const void* address, std::uint64_t* lanes);
};
// Those that the CPU advertises. The 16-byte one takes any alignment.
std::vector<WideAccess> wide_accesses();

// Assembly loops, whose only branch is the conditional one that closes them. n must not be 0.
struct CountedLoops {
  static constexpr int plain_instructions = 2;        // For each turn.
  static constexpr int system_call_instructions = 4;  // For each turn, the call included.

  void (*plain)(std::uint64_t n) = nullptr;
  void (*system_call)(std::uint64_t n) = nullptr;
  void (*branch_between_cpuids)(std::uint64_t n) = nullptr;  // Two conditional branches a turn.
  void (*store_exclusive)(std::uint64_t n) = nullptr;

  // The hardware counter that a perf mmap page calls `index`. May trap.
  std::uint64_t (*read_counter)(std::uint32_t index) = nullptr;
  std::uint64_t config1_for_user_reads = 0;

  // Which branches replay tools count on this architecture.
  enum class Branches { none, conditional, all } replay_counts = Branches::none;
};
CountedLoops counted_loops();

struct Arithmetic {
  float (*rsqrt_estimate)(float) = nullptr;
  double (*fma_instruction)(double, double, double) = nullptr;
};
Arithmetic arithmetic();

}  // namespace hwquirk::arch

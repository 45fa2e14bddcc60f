// The clocks that programs read, as libc gives them, and the cycle counter.
#pragma once

#include <optional>
#include <vector>

#include "probe/runner/reporter.hpp"

namespace hwquirk {

enum class ClockKind { fine, tick, cpu_time, counter };

struct Clock {
  std::string_view name;
  ClockKind kind;
  clockid_t id = 0;
  std::int64_t (*read_counter)() = nullptr;

  // Nanoseconds, or ticks of the counter.
  [[nodiscard]] std::int64_t read() const {
    if (read_counter != nullptr) return read_counter();
    timespec time{};
    clock_gettime(id, &time);
    return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
  }

  [[nodiscard]] bool is_main() const { return kind == ClockKind::fine && id == CLOCK_MONOTONIC; }
  [[nodiscard]] FactId fact(std::string_view property) const {
    return fact_id("timer.{}_{}", name, property);
  }

  // The main clock's facts also go under the ids that GPUs share, such as timer.step_ns.
  void report(const Reporter& out, std::string_view property, const FactRecord& record) const;

  // Why it cannot be read, if so. This reads it once.
  [[nodiscard]] std::optional<Unknown> obstacle(std::int64_t* reading = nullptr) const;
};

// The main clock comes first and the counter last.
std::vector<Clock> all_clocks();

// Those of these kinds that can be read. The others get these properties reported as unknown.
std::vector<Clock> readable_clocks(const Reporter& out, std::initializer_list<ClockKind> kinds,
                                   std::initializer_list<std::string_view> properties);

}  // namespace hwquirk

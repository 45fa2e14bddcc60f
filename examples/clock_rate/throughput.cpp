// Times a loop for long enough that the duration it divides by cannot be zero.
#include <chrono>
#include <hwquirk/hwquirk.hpp>
#include <iostream>

int main() {
  using Clock = std::chrono::steady_clock;
  const std::chrono::nanoseconds tick(
      hwquirk::Manifest::current().get<std::int64_t>("timer.granularity_ns").value_or(10'000'000));
  const auto start = Clock::now();
  long long turns = 0;
  while (Clock::now() - start < 100 * tick + std::chrono::milliseconds(1)) ++turns;
  std::cout << turns * 1000 / ((Clock::now() - start) / std::chrono::microseconds(1))
            << " turns a millisecond\n";
  return turns > 0 ? 0 : 1;
}

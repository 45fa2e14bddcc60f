// Preloaded: libc clocks and sleeps that misbehave.
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

#include "tests/faults/fault.hpp"

namespace {

constexpr std::int64_t second = 1'000'000'000;

// Chosen once, so that the injector does not itself make reads slow.
using Distortion = std::int64_t (*)(std::int64_t time, std::int64_t calls);

Distortion choose() {
  using Int = std::int64_t;
  if (injecting("coarse_1us")) return [](Int time, Int) { return time / 1000 * 1000; };
  if (injecting("coarse_4ms")) return [](Int time, Int) { return time / 4'000'000 * 4'000'000; };
  if (injecting("fine_100ns")) return [](Int time, Int) { return time / 100 * 100; };
  if (injecting("backward"))
    return [](Int time, Int calls) { return time - (calls % 50'000 == 0 ? 20'000 : 0); };
  if (injecting("skewed")) return [](Int time, Int) { return time + Int{sched_getcpu()} * 20'000; };
  if (injecting("fast_2_percent")) return [](Int time, Int) { return time + time / 50; };
  if (injecting("fast_half_percent")) return [](Int time, Int) { return time + time / 200; };
  if (injecting("zero")) return [](Int, Int) { return Int{0}; };
  if (injecting("counts_reads"))
    return [](Int, Int) {
      static std::atomic<Int> time = second;
      return time += 30;
    };
  if (injecting("first_zero")) return [](Int time, Int calls) { return calls == 1 ? 0 : time; };
  return [](Int time, Int) { return time; };
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static auto* const next = real(clock_gettime, "clock_gettime");
  static const bool by_system_call = injecting("system_call");
  static const auto distort = choose();
  [[gnu::tls_model("initial-exec")]] thread_local std::int64_t calls = 0;
  const int result = by_system_call ? static_cast<int>(syscall(SYS_clock_gettime, clock, time))
                                    : next(clock, time);
  if (result != 0 || clock != CLOCK_MONOTONIC) return result;
  const auto distorted = distort(time->tv_sec * second + time->tv_nsec, ++calls);
  *time = {distorted / second, distorted % second};
  return 0;
}

extern "C" int clock_getres(clockid_t clock, timespec* resolution) noexcept {
  const int result = real(clock_getres, "clock_getres")(clock, resolution);
  if (injecting("zero_resolution")) *resolution = {};
  return result;
}

extern "C" int nanosleep(const timespec* duration, timespec* left) {
  if (injecting("crash")) static_cast<void>(std::raise(SIGSEGV));
  if (injecting("exit")) _exit(0);
  if (injecting("killed")) static_cast<void>(std::raise(SIGKILL));
  if (injecting("stopped")) static_cast<void>(std::raise(SIGSTOP));
  while (injecting("hang")) pause();
  auto wanted = *duration;
  if (injecting("short_sleep")) wanted.tv_nsec = wanted.tv_nsec / 4 * 3;
  return real(nanosleep, "nanosleep")(&wanted, left);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

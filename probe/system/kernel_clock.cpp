#include "probe/system/kernel_clock.hpp"

#include <linux/time_types.h>
#include <poll.h>
#include <sys/syscall.h>

#include <algorithm>

#include "probe/system/raw_syscall.hpp"

namespace hwquirk {
namespace {

#ifdef SYS_clock_gettime64  // 32-bit systems have second numbers for 64-bit times.
constexpr long get_time = SYS_clock_gettime64;
constexpr long sleep_on_clock = SYS_clock_nanosleep_time64;
constexpr long poll_with_timeout = SYS_ppoll_time64;
#else
constexpr long get_time = SYS_clock_gettime;
constexpr long sleep_on_clock = SYS_clock_nanosleep;
constexpr long poll_with_timeout = SYS_ppoll;
#endif

__kernel_timespec to_timespec(Nanos time) { return {time / 1s, (time % 1s).count()}; }

long address(const void* pointer) { return reinterpret_cast<long>(pointer); }

}  // namespace

Nanos kernel_now(clockid_t clock) {
  __kernel_timespec time{};
  raw_syscall(get_time, clock, address(&time));
  return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

void sleep_until(Nanos monotonic_time) {
  const auto time = to_timespec(monotonic_time);
  while (raw_syscall(sleep_on_clock, CLOCK_MONOTONIC, TIMER_ABSTIME, address(&time)) == -EINTR) {
  }
}

bool wait_readable(int descriptor, Nanos monotonic_time) {
  pollfd wanted{descriptor, POLLIN, 0};
  long ready = -EINTR;
  while (ready == -EINTR) {
    auto left = to_timespec(std::max(monotonic_time - kernel_now(), 0ns));
    ready = raw_syscall(poll_with_timeout, address(&wanted), 1, address(&left));
  }
  return ready > 0;
}

}  // namespace hwquirk

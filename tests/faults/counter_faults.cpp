// Linked in place of arch::cycle_counter: a 1 GHz counter made from libc's raw clock.
#include <sched.h>

#include <ctime>

#include "probe/cpu/arch.hpp"
#include "tests/faults/fault.hpp"

namespace {

std::int64_t now(clockid_t clock = CLOCK_MONOTONIC_RAW) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

hwquirk::arch::CycleCounter faulty_counter() asm("__wrap__ZN7hwquirk4arch13cycle_counterEv");

hwquirk::arch::CycleCounter faulty_counter() {
  hwquirk::arch::CycleCounter counter{[] { return now(); }, 1'000'000'000, true};
  if (injecting("skewed"))
    counter.read = [] { return now() + std::int64_t{sched_getcpu()} * 20'000; };
  if (injecting("stops_when_idle")) counter.read = [] { return now(CLOCK_THREAD_CPUTIME_ID); };
  if (injecting("coarse")) counter.read = [] { return now() / 1000 * 1000; };
  if (injecting("wrong_claim")) counter.claimed_hz = 1'100'000'000;
  if (injecting("zero_claim")) counter.claimed_hz = 0;
  return counter;
}

// Time straight from the kernel. libc's clocks are under test, and may be frozen or scaled.
#pragma once

#include <chrono>
#include <ctime>

namespace hwquirk {

using Nanos = std::chrono::nanoseconds;
using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

Nanos kernel_now(clockid_t clock = CLOCK_MONOTONIC);

void sleep_until(Nanos monotonic_time);
inline void sleep_for(Nanos duration) { sleep_until(kernel_now() + duration); }

// False if the time passed with nothing to read. End of file counts as readable.
bool wait_readable(int descriptor, Nanos monotonic_time);

}  // namespace hwquirk

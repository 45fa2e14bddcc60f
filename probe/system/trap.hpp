#pragma once

#include <functional>
#include <string>

namespace hwquirk {

// Runs code that may fault on purpose, and returns the signal that it raised, or 0.
// A fault skips destructors, so the code must own nothing. One thread at a time.
int signal_raised_by(const std::function<void()>& code);

// "SIGILL".
std::string signal_name(int signal);

}  // namespace hwquirk

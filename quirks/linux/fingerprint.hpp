#pragma once

#include "quirks/manifest.hpp"

namespace hwquirk {

// The same in the probe and in any program of the same job that links the library.
Fingerprint cpu_fingerprint();

std::string current_clocksource();

}  // namespace hwquirk

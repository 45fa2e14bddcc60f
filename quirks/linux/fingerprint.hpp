#pragma once

#include "quirks/manifest.hpp"

namespace hwquirk {

// The same in the probe and in any program of the same job that links the library. With a target,
// it is that of a GPU compiler alone.
Fingerprint fingerprint_of(Api api, std::string_view target = {});

std::string current_clocksource();

// Differs on every machine, and after every reboot.
std::string current_boot();

}  // namespace hwquirk

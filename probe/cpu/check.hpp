#pragma once

#include "probe/check.hpp"
#include "probe/cpu/machine.hpp"

namespace hwquirk {

using CpuCheck = Check<const Machine>;

}  // namespace hwquirk

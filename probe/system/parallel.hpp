#pragma once

#include <cstddef>
#include <functional>

namespace hwquirk {

// Does the work for each index below the count, starting them in order, on as many threads as help.
// The work must not throw.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace hwquirk

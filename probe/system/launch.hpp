// Starts a user's program as if hwquirk were not in between. These throw Error if it cannot start.
#pragma once

#include <string>
#include <vector>

namespace hwquirk {

// Call before changing how any signal is handled.
void remember_inherited_signals();

[[noreturn]] void become(const std::vector<std::string>& command);

// Returns the wait status. A signal sent to this process goes to the program; if that then dies of
// it, so does this process.
int run_to_end(const std::vector<std::string>& command);

}  // namespace hwquirk

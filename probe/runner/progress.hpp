// One line on standard error, rewritten in place. Nothing is written unless that is a terminal.
#pragma once

#include <string_view>

namespace hwquirk {

void show_progress(std::string_view text);
void clear_progress();  // Safe in a signal handler.

}  // namespace hwquirk

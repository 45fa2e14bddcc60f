#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace hwquirk {

// Returns errno, or 0.
int write_all(int descriptor, std::string_view bytes);

// Afterwards the path holds the old content or the new, whole, even after a kill or a full disk.
// Throws Error. Without a mode, an existing file keeps its own.
void replace_file(const std::string& path, std::string_view content, std::optional<mode_t> mode);

// For a path that the user chose: "-" is standard output, links are followed, and a device or a
// pipe is written in place.
void write_output(const std::string& path, std::string_view content);

// Answers go to standard output, and failing to deliver one is an error.
inline void print(std::string_view text) { write_output("-", text); }
void print_notice(std::string_view text);

}  // namespace hwquirk

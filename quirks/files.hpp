#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hwquirk {

// A file that the user named. Throws Error, with the path and the cause.
std::string read_file(const std::string& path, std::size_t max_bytes);

// Each folder is replaced by its files with this extension, in order of name, less hidden ones.
std::vector<std::string> files_or_folders(const std::vector<std::string>& paths,
                                          std::string_view extension);

// The start of a file that the system may or may not offer, trimmed; empty if it cannot be read.
std::string read_system_file(const std::string& path, std::size_t max_bytes = 16 << 20);

std::optional<std::int64_t> read_system_integer(const std::string& path);

// Empty if the variable is not set.
std::string_view environment(const char* name);

}  // namespace hwquirk

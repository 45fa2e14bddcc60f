#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hwquirk {

// A file that the user named. Throws Error, with the path and the cause.
std::string read_file(const std::string& path, std::size_t max_bytes);

// The start of a file that the system may or may not offer, trimmed; empty if it cannot be read.
std::string read_system_file(const std::string& path, std::size_t max_bytes = 16 << 20);

std::optional<std::int64_t> read_system_integer(const std::string& path);

// Empty if the variable is not set.
std::string_view environment(const char* name);

}  // namespace hwquirk

// Text from a driver, made fit for a manifest.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace hwquirk::gpu {

// Drivers do not all end their fixed-size strings.
std::string text_of(std::span<const char> field);

// The first error in a compiler's log, without the paths of its files.
std::string first_error(std::string_view log);

// Paths may hold a user's name.
std::string without_folders(std::string_view message);

}  // namespace hwquirk::gpu

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <hwquirk/hwquirk.hpp>

namespace hwquirk {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

std::string error_text(int error_number);

std::string_view trim(std::string_view text);

// The non-empty pieces between any of the separator characters.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// Empty unless the whole text is one integer.
std::optional<std::int64_t> parse_integer(std::string_view text, int base = 10);

// The value of the first "key: value" line, as in /proc/cpuinfo and /proc/PID/status.
std::string_view field_of(std::string_view lines, std::string_view key);

// Each byte that is not part of a well-formed character becomes U+FFFD.
std::string valid_utf8(std::string_view text);

// Valid UTF-8 on one line: control characters, which must not reach a terminal, become '?'.
std::string printable(std::string_view text);

// In the pattern, * is any text and ? any byte.
bool matches_pattern(std::string_view text, std::string_view pattern);

std::string lower_case(std::string_view text);

// 16 hex digits that are the same on every platform and in every release.
std::string digest(std::string_view bytes);

// The candidate at the smallest edit distance.
std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace hwquirk

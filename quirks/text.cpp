#include "quirks/text.hpp"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <system_error>

namespace hwquirk {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string error_text(int error_number) { return std::generic_category().message(error_number); }

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const auto end = separators.size() == 1 ? text.find(separators.front())  // Uses memchr.
                                            : text.find_first_of(separators);
    if (end != 0) pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) break;
    text.remove_prefix(end + 1);
  }
  return pieces;
}

std::optional<std::int64_t> parse_integer(std::string_view text, int base) {
  if (base == 16 && text.starts_with("0x")) text.remove_prefix(2);
  std::int64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number, base);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return number;
}

std::string_view field_of(std::string_view lines, std::string_view key) {
  for (const auto line : split(lines, "\n")) {
    if (!line.starts_with(key)) continue;
    const auto rest = trim(line.substr(key.size()));
    if (rest.starts_with(':')) return trim(rest.substr(1));
  }
  return {};
}

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; }))
    return std::string(text);
  std::string valid;
  while (!text.empty()) {
    rapidjson::MemoryStream stream(text.data(), text.size());
    unsigned character = 0;
    const bool well_formed = rapidjson::UTF8<>::Decode(stream, &character);
    valid += well_formed ? text.substr(0, stream.Tell()) : "\xef\xbf\xbd";
    text.remove_prefix(well_formed ? stream.Tell() : 1);
  }
  return valid;
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char c : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool c1_control = byte >= 0x80 && byte < 0xa0 && safe.ends_with('\xc2');
    if (c1_control) safe.pop_back();
    safe += byte < ' ' || byte == 0x7f || c1_control ? '?' : c;
  }
  return safe;
}

bool matches_pattern(std::string_view text, std::string_view pattern) {
  // On a mismatch, the last star takes one more character.
  std::optional<std::pair<std::size_t, std::size_t>> retry;
  std::size_t wanted = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (wanted < pattern.size() && pattern[wanted] == '*') {
      retry = {at, ++wanted};
    } else if (wanted < pattern.size() && (pattern[wanted] == '?' || pattern[wanted] == text[at])) {
      ++at, ++wanted;
    } else if (retry) {
      at = ++retry->first, wanted = retry->second;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', wanted) == std::string_view::npos;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string digest(std::string_view bytes) {
  std::uint64_t fnv1a = 0xcbf29ce484222325;
  for (const char byte : bytes) fnv1a = (fnv1a ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", fnv1a);
}

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates) {
  constexpr std::size_t longest_compared = 128;
  word = word.substr(0, longest_compared);
  std::pair<std::size_t, std::string_view> best{std::string_view::npos, {}};
  for (const auto candidate : candidates) {
    const bool lacks_only_the_area =
        candidate.ends_with(word) && candidate.find('.') + 1 + word.size() == candidate.size();
    best = std::min(best, {lacks_only_the_area ? 0 : edit_distance(word, candidate), candidate});
  }
  return best.second;
}

}  // namespace hwquirk

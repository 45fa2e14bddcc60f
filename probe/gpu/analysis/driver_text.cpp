#include "probe/gpu/analysis/driver_text.hpp"

#include <algorithm>

#include "quirks/text.hpp"

namespace hwquirk::gpu {

std::string text_of(std::span<const char> field) {
  return std::string(trim(std::string(field.begin(), std::ranges::find(field, '\0'))));
}

std::string first_error(std::string_view log) {
  const auto lines = split(log, "\n");
  const auto found =
      std::ranges::find_if(lines, [](auto line) { return line.find("rror") != line.npos; });
  if (lines.empty()) return "the compiler gives no reason";
  auto words = split(found != lines.end() ? *found : lines.front(), " ");
  std::erase_if(words, [](auto word) { return word.find('/') != word.npos; });
  return fmt::to_string(fmt::join(words, " ")).substr(0, 200);
}

std::string without_folders(std::string_view message) {
  std::vector<std::string_view> words;
  for (const auto word : split(message, " ")) words.push_back(word.substr(word.rfind('/') + 1));
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace hwquirk::gpu

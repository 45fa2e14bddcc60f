#include "probe/report/page.hpp"

#include <algorithm>

#include "quirks/text.hpp"

namespace hwquirk {

void Page::add(std::string_view label, std::string_view text) {
  std::string line = printable(label);
  const std::size_t start = line.size();
  const std::size_t hang = start <= width / 4 ? start : line.find_first_not_of(' ') + 4;
  const auto safe = printable(text);
  bool first = true;
  for (const auto word : split(safe, " ")) {
    if (!first && line.size() + 1 + word.size() > width) {
      text_ += std::exchange(line, std::string(hang, ' ')) + '\n';
    } else if (!first) {
      line += ' ';
    }
    line += word;
    first = false;
  }
  text_ += line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

std::size_t Page::lines() const {
  return static_cast<std::size_t>(std::ranges::count(text_, '\n'));
}

}  // namespace hwquirk

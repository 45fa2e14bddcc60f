#include <algorithm>

#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Numbers stay text, without leading zeros, so that none is too long to compare.
std::vector<std::string_view> numbers_of(std::string_view version) {
  auto numbers = split(version.substr(0, version.find_first_not_of("0123456789.")), ".");
  for (auto& number : numbers) {
    number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
  }
  return numbers;
}

}  // namespace

Version::Version(std::string text) : text_(std::move(text)) {
  if (text_.empty() || text_[0] < '0' || text_[0] > '9') fail("'{}' is not a version", text_);
}

int Version::compare(const Version& other) const {
  auto mine = numbers_of(text_);
  auto theirs = numbers_of(other.text_);
  mine.resize(std::max(mine.size(), theirs.size()));
  theirs.resize(mine.size());
  const auto [a, b] = std::ranges::mismatch(mine, theirs);
  if (a == mine.end()) return 0;
  return std::pair(a->size(), *a) < std::pair(b->size(), *b) ? -1 : 1;
}

}  // namespace hwquirk

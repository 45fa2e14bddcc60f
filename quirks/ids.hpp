#pragma once

#include <compare>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace hwquirk {

// "area.snake_name". The tag keeps ids of facts, quirks and checks apart.
template <class Tag>
class Id {
 public:
  struct Hash {
    std::size_t operator()(const Id& id) const { return std::hash<std::string>()(id.text_); }
  };

  Id() = default;
  Id(const char* literal) : text_(literal) {}  // NOLINT(*-explicit-*)
  explicit Id(std::string_view text) : text_(text) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view area() const {
    return std::string_view(text_).substr(0, text_.find('.'));
  }
  [[nodiscard]] bool well_formed() const {
    const auto dot = text_.find('.');
    return text_.size() <= 63 && dot != std::string::npos && dot == text_.rfind('.') && dot > 0 &&
           dot + 1 < text_.size() &&
           text_.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string::npos;
  }

  friend bool operator==(const Id&, const Id&) = default;
  friend bool operator<(const Id& a, const Id& b) { return a.text_ < b.text_; }

 private:
  std::string text_;
};

using FactId = Id<struct FactTag>;
using QuirkId = Id<struct QuirkTag>;
using CheckId = Id<struct CheckTag>;

// One cell of a grid: fact_id("atomic.{}_{}", operation, type).
template <class... Args>
FactId fact_id(fmt::format_string<Args...> pattern, Args&&... axes) {
  return FactId(fmt::format(pattern, std::forward<Args>(axes)...));
}

}  // namespace hwquirk

template <class Tag>
struct fmt::formatter<hwquirk::Id<Tag>> : fmt::formatter<fmt::string_view> {
  auto format(const hwquirk::Id<Tag>& id, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(id.text(), context);
  }
};

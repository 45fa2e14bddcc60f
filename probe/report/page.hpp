// Lines of text for a terminal.
#pragma once

#include <string>
#include <string_view>

namespace hwquirk {

class Page {
 public:
  static constexpr std::size_t width = 80;

  // The text is wrapped at blanks, and hangs under its own start.
  void add(std::string_view label, std::string_view text = {});
  void add_blank() { text_ += '\n'; }

  [[nodiscard]] std::size_t lines() const;
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace hwquirk

// A report before it has a format. All its text is plain: each renderer escapes it.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "quirks/names.hpp"

namespace hwquirk {

enum class ReportFormat { text, markdown, html };
constexpr auto names_of(ReportFormat /*tag*/) { return words("text", "markdown", "html"); }

enum class Tone { plain, good, bad, unsure, link };
constexpr auto names_of(Tone /*tag*/) { return words("plain", "good", "bad", "unsure", "link"); }

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};
using Row = std::vector<Cell>;

struct Heading {
  int level = 1;
  std::string text;
};

struct Paragraph {
  std::string text;
};

struct Table {
  enum class Kind { fields, columns, filterable, folded };

  Kind kind = Kind::columns;  // Fields are rows of a label and a value, with no header.
  std::vector<std::string> header;
  std::vector<Row> rows;
};

struct Bars {
  struct Bar {
    std::string label;
    std::int64_t value = 0;
    std::optional<std::int64_t> claim;
  };

  std::string title;
  bool logarithmic = false;
  std::vector<Bar> bars;

  // From 0 to 1.
  [[nodiscard]] double share(std::int64_t value) const;
};

using Document = std::vector<std::variant<Heading, Paragraph, Table, Bars>>;

std::string render(const Document& document, ReportFormat format);
std::string render_text(const Document& document);
std::string render_markdown(const Document& document);
std::string render_html(const Document& document);

// Only a plain web address becomes a link.
bool is_link(const Cell& cell);
// With bars of '#', for the formats that have no pictures.
Table as_table(const Bars& plot);

}  // namespace hwquirk

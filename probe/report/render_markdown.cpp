#include "probe/report/document.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::string markdown_text(std::string_view text) {
  const auto line = printable(text);
  const auto in_word = [&](std::size_t at) {
    return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
  };
  std::string escaped;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (c == '<' || c == '>' || c == '&') {
      escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
      continue;
    }
    // An underscore inside a word is no emphasis. An escaped colon or at sign starts no link.
    const bool special = std::string_view("\\`*[]|~#$@").find(c) != std::string_view::npos ||
                         (c == '_' && !(in_word(at - 1) && in_word(at + 1))) ||
                         (c == ':' && line.compare(at, 3, "://") == 0) ||
                         (at == 0 && (c == '-' || c == '+' || c == '='));
    escaped += special ? std::string{'\\', c} : std::string{c};
  }
  return escaped;
}

std::string markdown_of(const Cell& cell) {
  if (is_link(cell)) return fmt::format("<{}>", cell.text);
  return cell.tone == Tone::bad ? fmt::format("**{}**", markdown_text(cell.text))
                                : markdown_text(cell.text);
}

std::string markdown_of(const Heading& heading) {
  return fmt::format("{} {}\n", std::string(static_cast<std::size_t>(heading.level), '#'),
                     markdown_text(heading.text));
}

std::string markdown_of(const Paragraph& paragraph) { return markdown_text(paragraph.text) + '\n'; }

std::string markdown_of(const Table& table) {
  std::string lines;
  if (table.kind == Table::Kind::fields) {
    for (const auto& row : table.rows) {
      const auto& label = row.at(0).text;
      lines += fmt::format("{}{}\n",
                           label.empty() ? "  - " : fmt::format("- {}: ", markdown_text(label)),
                           markdown_of(row.at(1)));
    }
    return lines;
  }
  std::string rule;
  for (const auto& name : table.header)
    lines += fmt::format("| {} ", markdown_text(name)), rule += "|---";
  lines += fmt::format("|\n{}|\n", rule);
  for (const auto& row : table.rows) {
    for (const auto& cell : row) lines += fmt::format("| {} ", markdown_of(cell));
    lines += "|\n";
  }
  return table.kind == Table::Kind::folded
             ? fmt::format("<details><summary>Show</summary>\n\n{}\n</details>\n", lines)
             : lines;
}

std::string markdown_of(const Bars& plot) { return markdown_of(as_table(plot)); }

}  // namespace

std::string render_markdown(const Document& document) {
  std::vector<std::string> blocks;
  for (const auto& block : document)
    blocks.push_back(std::visit([](const auto& one) { return markdown_of(one); }, block));
  return fmt::to_string(fmt::join(blocks, "\n"));
}

}  // namespace hwquirk

#include "quirks/skip.hpp"

#include <algorithm>

#include "quirks/judge.hpp"
#include "quirks/query.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr std::string_view symbol_letters = "=!<>";

FactId fact_of_need(std::string_view need) {
  return FactId(trim(need.substr(0, need.find_first_of(symbol_letters))));
}

}  // namespace

Condition parse_need(std::string_view need, FactType type) {
  const auto fact = fact_of_need(need);
  const auto start = need.find_first_of(symbol_letters);
  if (start == std::string_view::npos) {
    if (type == FactType::boolean) return {fact, type, Operator::eq, {true}};
    if (type == FactType::integer) return {fact, type, Operator::ne, {0}};
    return {fact, FactType::string, Operator::ne, {""}};
  }
  const auto end = std::min(need.find_first_not_of(symbol_letters, start), need.size());
  const auto symbol = need.substr(start, end - start);
  const auto op =
      static_cast<Operator>(std::ranges::find(operator_symbols, symbol == "==" ? "=" : symbol) -
                            operator_symbols.begin());
  if (op > (is_ordered(type) ? Operator::ge : Operator::ne))
    fail("'{}': {} cannot compare a {}", need, symbol, name_of(type));
  const auto text = trim(need.substr(end));
  Value operand(text);
  if (const auto number = parse_integer(text); number && type == FactType::integer)
    operand = *number;
  if (type == FactType::boolean && (text == "true" || text == "false")) operand = text == "true";
  if (!operand.fits(type)) fail("'{}': {} has type {}", need, fact, name_of(type));
  return {fact, type, op, {operand}};
}

std::optional<std::string> reason_to_skip(const ManifestData& manifest, const QuirkId& id,
                                          const Selector& selector) {
  const auto verdict = query_quirk(manifest, id, selector);
  if (verdict.state != State::present) return std::nullopt;
  return printable(
      fmt::format("{} is present ({}): {}", id, verdict.reason, find_quirk(manifest, id)->summary));
}

std::optional<std::string> unmet_need(const ManifestData& manifest, std::string_view need,
                                      const Selector& selector) {
  const auto id = fact_of_need(need);
  const auto fact = query_fact(manifest, id, selector);
  const auto met = evaluate(parse_need(need, find_fact(manifest, id)->type), fact);
  if (met == Truth::yes || (!fact.value && fact.unknown.transient)) return std::nullopt;
  return printable(fmt::format("it needs {}, and {} is {}{}{}", need, id, fact.text(),
                               fact.value ? "" : ": ", fact.unknown.reason));
}

}  // namespace hwquirk

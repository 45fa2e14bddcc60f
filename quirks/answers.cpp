#include "quirks/answers.hpp"

#include <algorithm>

#include "quirks/query.hpp"
#include "quirks/rules.hpp"
#include "quirks/text.hpp"

namespace hwquirk {

std::string Answer::text() const {
  if (!is_quirk) return printable(record.value->text());
  if (!record.value) return std::string(name_of(State::unknown));
  return std::string(name_of(record.value->as<bool>() ? State::present : State::absent));
}

Answer answer_quirk(const ManifestData& manifest, const QuirkId& id, const Selector& selector) {
  const auto verdict = query_quirk(manifest, id, selector);
  return {id.text(), true, false,
          verdict.state == State::unknown ? unmeasured({verdict.reason, verdict.transient})
                                          : measured(verdict.state == State::present)};
}

Answer answer_fact(const ManifestData& manifest, const FactId& id, const Selector& selector) {
  auto record = query_fact(manifest, id, selector);
  return {id.text(), false, find_fact(manifest, id)->noisy, std::move(record)};
}

std::vector<Answer> all_answers(const ManifestData& manifest, const Selector& selector) {
  std::set<QuirkId> quirks;
  for (const auto& entry : manifest.quirks) quirks.insert(entry.first);
  auto facts = manifest.catalog.ids();
  // What an older manifest lacks is unknown, and a build must still be able to ask for it.
  if (!is_of_this_release(manifest)) {
    for (const auto& entry : builtin_database().quirks) quirks.insert(entry.first);
    std::ranges::copy_if(builtin_catalog().ids(), std::back_inserter(facts),
                         [&](auto id) { return manifest.catalog.find(FactId(id)) == nullptr; });
  }
  std::vector<Answer> answers;
  for (const auto& id : quirks) {
    if (selector.selects_any(apis_of(manifest, id)))
      answers.push_back(answer_quirk(manifest, id, selector));
  }
  for (const auto id : facts) {
    if (selector.selects_any(apis_of(manifest, FactId(id))))
      answers.push_back(answer_fact(manifest, FactId(id), selector));
  }
  std::map<std::string, std::string_view> names;
  for (const auto& answer : answers) {
    const auto [other, fresh] = names.emplace(flat_name(selector, answer.id), answer.id);
    if (!fresh)
      fail("'{}' and '{}' would both be exported as {}", other->second, answer.id, other->first);
  }
  return answers;
}

std::string flat_name(const Selector& selector, std::string_view id) {
  auto name = selector.text() == name_of(Api::cpu) ? std::string(id)
                                                   : fmt::format("{}_{}", selector.text(), id);
  std::ranges::replace(name, '.', '_');
  return name.front() <= '9' ? '_' + name : name;
}

std::string variable_name(const Selector& selector, std::string_view id) {
  auto name = "hwquirk_" + flat_name(selector, id);
  for (char& c : name) c = c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
  return name;
}

std::string cmake_literal(std::string_view text) {
  const auto line = printable(text);
  std::string fence;
  while ((line + ']').find(']' + fence + ']') != std::string::npos) fence += '=';
  return fmt::format("[{0}[{1}]{0}]", fence, line);
}

}  // namespace hwquirk

#include "quirks/catalog.hpp"

#include <algorithm>

#include "quirks/embedded.hpp"
#include "quirks/text.hpp"
#include "quirks/toml_table.hpp"

namespace hwquirk {
namespace {

constexpr std::size_t max_facts = 20'000;
constexpr std::size_t max_pattern_bytes = 128;

std::vector<std::string> expand(const Declaration& declaration, std::size_t room) {
  if (declaration.pattern.size() > max_pattern_bytes) fail("a fact id is too long");
  std::vector<std::string> ids{declaration.pattern};
  for (const auto& [axis, values] : declaration.axes) {
    if (ids.size() * values.size() > room) fail("more than {} facts are declared", max_facts);
    const auto slot = '{' + axis + '}';
    std::vector<std::string> wider;
    for (const auto& id : ids) {
      const auto at = id.find(slot);
      if (at == std::string::npos) fail("'{}' does not use its axis {}", declaration.pattern, slot);
      for (const auto& value : values) {
        wider.push_back(std::string(id).replace(at, slot.size(), value, 0, max_pattern_bytes));
      }
    }
    ids = std::move(wider);
  }
  if (ids.size() > room) fail("more than {} facts are declared", max_facts);
  return ids;
}

Declaration read_declaration(const TomlTable& entry, const TomlTable& check) {
  entry.allow_only({"id", "axes", "type", "merge", "noisy", "toolchain", "applies_to", "meaning"});
  Declaration declaration;
  declaration.pattern = entry.text("id");
  if (entry.has("axes")) {
    const auto axes = entry.table("axes");
    for (const auto& axis : axes.keys()) declaration.axes[axis] = axes.texts(axis);
  }
  declaration.type = entry.choice<FactType>("type");
  declaration.merge = entry.choice<Merge>("merge");
  declaration.noisy = entry.flag("noisy");
  if (entry.has("toolchain")) declaration.toolchain = entry.text("toolchain");
  declaration.check = CheckId(check.text("name"));
  declaration.applies_to = entry.has("applies_to") ? entry.apis("applies_to") : ApiSet{Api::cpu};
  declaration.meaning = entry.text("meaning");
  return declaration;
}

Catalog read_builtin_catalog() {
  Catalog catalog;
  for (const auto& file : embedded::facts()) {
    const auto root = TomlTable::parse(file.content, file.name);
    root.allow_only({"check"});
    for (const auto& check : root.tables("check")) {
      check.allow_only({"name", "fact"});
      for (const auto& entry : check.tables("fact")) catalog.add(read_declaration(entry, check));
    }
  }
  return catalog;
}

}  // namespace

FactRecord merged(FactRecord a, FactRecord b, const Declaration& declaration) {
  if (!a.value) return std::move(!b.value && b.unknown.transient && !a.unknown.transient ? b : a);
  if (!b.value) return b;
  const int order = compare(*a.value, *b.value, declaration.type);
  const bool either_is_a_bound = a.at_least || b.at_least;
  if (declaration.merge == Merge::min) {
    if (order == 0) a.at_least = a.at_least && b.at_least;
    return std::move(order <= 0 ? a : b);
  }
  if (declaration.merge == Merge::agree && order != 0) {
    return unmeasured(lasting(fmt::format("they differ: {} and {}", a.text(), b.text())));
  }
  a.at_least = b.at_least = either_is_a_bound;
  // Equal versions may be spelt differently.
  return std::move(order > 0 || (order == 0 && a.value->storage() <= b.value->storage()) ? a : b);
}

bool Catalog::has_pattern(const std::string& pattern) const { return patterns_.contains(pattern); }

void Catalog::add(Declaration declaration) {
  // It is the declaration's key in a manifest.
  if (!patterns_.insert(declaration.pattern).second)
    fail("'{}' is declared twice", declaration.pattern);
  for (const auto& text : expand(declaration, max_facts - index_.size())) {
    const FactId id(text);
    if (!id.well_formed()) fail("'{}' is not an id of the form area.snake_name", id);
    if (!index_.emplace(id, declarations_.size()).second) fail("'{}' is declared twice", id);
  }
  declarations_.push_back(std::move(declaration));
}

const Declaration* Catalog::find(const FactId& id) const {
  const auto found = index_.find(id);
  return found != index_.end() ? &declarations_[found->second] : nullptr;
}

std::vector<FactId> Catalog::facts_of(const CheckId& check, std::optional<Api> api) const {
  std::vector<FactId> facts;
  each_fact([&](const FactId& id, const Declaration& declaration) {
    if (declaration.check == check && (!api || declaration.applies_to.contains(*api)))
      facts.push_back(id);
  });
  std::ranges::sort(facts, {}, &FactId::text);
  return facts;
}

std::vector<std::string_view> Catalog::ids() const {
  std::vector<std::string_view> texts;
  for (const auto& entry : index_) texts.emplace_back(entry.first.text());
  std::ranges::sort(texts);
  return texts;
}

const Catalog& builtin_catalog() {
  static const auto& catalog = *new Catalog(read_builtin_catalog());  // Outlives all callers.
  return catalog;
}

}  // namespace hwquirk

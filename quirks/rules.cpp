#include "quirks/rules.hpp"

#include "quirks/embedded.hpp"
#include "quirks/text.hpp"
#include "quirks/toml_table.hpp"

namespace hwquirk {
namespace {

FactType type_of(const TomlTable& table, const std::string& fact) {
  if (const auto* declaration = builtin_catalog().find(FactId(fact))) return declaration->type;
  table.reject(fact, fmt::format("is not a fact; did you mean \"{}\", in quotes?",
                                 nearest(fact, builtin_catalog().ids())));
}

Condition read_comparison(const TomlTable& tests, const std::string& key, FactId fact,
                          FactType type) {
  const auto op = from_name<Operator>(key);
  if (!op) {
    tests.reject(key,
                 fmt::format("is not an operator: use {}", fmt::join(names_of(Operator{}), ", ")));
  }
  const bool pattern = is_pattern(*op);
  if ((pattern && type != FactType::string) ||
      (!is_ordered(type) && *op >= Operator::lt && *op <= Operator::ge)) {
    tests.reject(key, fmt::format("does not apply to a {}", name_of(type)));
  }
  const bool several =
      *op == Operator::in || *op == Operator::not_in || (pattern && tests.has_list(key));
  return {std::move(fact), type, *op,
          several ? tests.values(key, type) : std::vector{tests.value(key, type)}};
}

void narrow(ApiSet& apis, const ApiSet& to) {
  std::erase_if(apis, [&](Api api) { return !to.contains(api); });
}

std::vector<Block> read_blocks(const TomlTable& entry, std::string_view kind, const ApiSet& scope) {
  std::vector<Block> blocks;
  for (const auto& table : entry.tables(kind)) {
    auto& [block, apis, exceptions] = blocks.emplace_back(Block{{}, scope});
    for (const auto& fact : table.keys()) {
      if (fact == "except" && kind != "except") {
        exceptions = read_blocks(table, fact, scope);
        continue;
      }
      if (fact == "applies_to") {
        narrow(apis, table.apis(fact));
        continue;
      }
      const auto type = type_of(table, fact);
      narrow(apis, builtin_catalog().find(FactId(fact))->applies_to);
      if (!table.has_table(fact)) {
        block.push_back({FactId(fact), type, Operator::eq, {table.value(fact, type)}});
        continue;
      }
      const auto tests = table.table(fact);
      if (tests.keys().empty()) table.reject(fact, "has no comparison");
      for (const auto& key : tests.keys()) {
        block.push_back(read_comparison(tests, key, FactId(fact), type));
      }
    }
    if (block.empty()) entry.reject(kind, "has an empty block, which would match everything");
    if (apis.empty()) entry.reject(kind, "has a block whose facts no device in applies_to has");
  }
  return blocks;
}

std::optional<Facts> read_example(const TomlTable& entry, std::string_view key) {
  if (!entry.has(key)) return std::nullopt;
  const auto table = entry.table(key);
  Facts facts;
  for (const auto& fact : table.keys()) {
    facts[FactId(fact)] = measured(table.value(fact, type_of(table, fact)));
  }
  return facts;
}

std::string block_text(const Block& block) {
  std::vector<std::string> tests;
  for (const auto& test : block.conditions)
    tests.push_back(test.fact.text() + ' ' + test.test_text());
  auto text = fmt::to_string(fmt::join(tests, " and "));
  for (const auto& exception : block.exceptions) text += ", except " + block_text(exception);
  return text;
}

std::string rule_text(const Quirk& quirk, const ApiSet& quirk_apis) {
  std::vector<std::string> alternatives;
  const auto add = [&](std::string_view label, const std::vector<Block>& blocks) {
    for (const auto& block : blocks) {
      const auto only = block.applies_to == quirk_apis ? "" : " on " + list_of(block.applies_to);
      alternatives.push_back(fmt::format("{}{}: {}", label, only, block_text(block)));
    }
  };
  add("measured", quirk.measured);
  add(quirk.rare ? "known, even if measured clean" : "known", quirk.known);
  return fmt::to_string(fmt::join(alternatives, "; or "));
}

Quirk read_quirk(const TomlTable& entry) {
  entry.allow_only({"id", "summary", "workaround", "severity", "applies_to", "sources", "rare",
                    "measured", "known", "matching_example", "clean_example"});
  Quirk quirk;
  quirk.rare = entry.flag("rare");
  quirk.origin = entry.origin();
  const auto apis = entry.apis("applies_to");
  quirk.measured = read_blocks(entry, "measured", apis);
  quirk.known = read_blocks(entry, "known", apis);
  if (quirk.measured.empty() && quirk.known.empty()) {
    entry.reject("id", "needs a [[quirk.measured]] or a [[quirk.known]] block");
  }
  quirk.matching_example = read_example(entry, "matching_example");
  quirk.clean_example = read_example(entry, "clean_example");
  quirk.text = {entry.text("summary"),
                entry.text("workaround"),
                entry.choice<Severity>("severity"),
                apis,
                entry.has("sources") ? entry.texts("sources") : std::vector<std::string>{},
                rule_text(quirk, apis)};
  return quirk;
}

Override read_override(const TomlTable& entry) {
  entry.allow_only({"quirk", "state", "reason", "expires", "device", "when"});
  Override rule{QuirkId(entry.text("quirk")), entry.choice<State>("state"), entry.text("reason")};
  if (trim(rule.reason).empty()) entry.reject("reason", "must say why");
  if (entry.has("expires")) rule.expires = entry.date("expires");
  const auto device = entry.has("device") ? entry.text("device") : "all";
  try {
    rule.device = Selector(device);
  } catch (const Error& error) {
    entry.reject("device", fmt::format("is wrong: {}", error.what()));
  }
  rule.when = read_blocks(entry, "when", {all_apis.begin(), all_apis.end()});
  rule.origin = entry.origin();
  return rule;
}

Database read_builtin_database() {
  Database database;
  for (const auto& file : embedded::quirks()) {
    database.add_file(file.content, file.name);
  }
  database.digest = embedded::quirks_digest();
  return database;
}

}  // namespace

std::string Condition::test_text() const {
  std::vector<std::string> texts;
  for (const auto& operand : operands) {
    texts.push_back(type == FactType::string ? '"' + operand.text() + '"' : operand.text());
  }
  return fmt::format("{} {}", operator_symbols.at(static_cast<std::size_t>(op)),
                     fmt::join(texts, ", "));
}

void Database::add_file(std::string_view text, std::string_view file_name) {
  const auto root = TomlTable::parse(text, file_name);
  if (root.has("format_version") && root.integer("format_version") != 1) {
    root.reject("format_version", "must be 1; for a later one, upgrade hwquirk");
  }
  root.allow_only({"format_version", "quirk", "override"});
  for (const auto& entry : root.tables("override")) overrides.push_back(read_override(entry));
  for (const auto& entry : root.tables("quirk")) {
    const QuirkId id(entry.text("id"));
    if (!id.well_formed()) entry.reject("id", "must be area.snake_name, in at most 63 characters");
    if (builtin_catalog().find(FactId(id.text())) != nullptr)
      entry.reject("id", "is that of a fact");
    const auto [stored, fresh] = quirks.emplace(id, read_quirk(entry));
    if (!fresh) entry.reject("id", fmt::format("repeats {} of {}", id, stored->second.origin));
  }
}

const Database& builtin_database() {
  static const auto& database = *new Database(read_builtin_database());  // Outlives all callers.
  return database;
}

}  // namespace hwquirk

#include "quirks/rules.hpp"

#include "quirks/embedded.hpp"
#include "quirks/text.hpp"
#include "quirks/toml_table.hpp"

namespace hwquirk {
namespace {

FactType type_of(const TomlTable& table, const std::string& fact, const Catalog& catalog) {
  if (const auto* declaration = catalog.find(FactId(fact))) return declaration->type;
  table.reject(fact, fmt::format("is not a fact; did you mean \"{}\", in quotes?",
                                 nearest(fact, catalog.ids())));
}

Condition read_comparison(const TomlTable& tests, const std::string& key, FactId fact,
                          FactType type) {
  const auto op = from_name<Operator>(key);
  if (!op) {
    tests.reject(key,
                 fmt::format("is not an operator: use {}", fmt::join(names_of(Operator{}), ", ")));
  }
  if (*op == Operator::in) return {std::move(fact), type, *op, tests.values(key, type)};
  const bool ordered = type == FactType::integer || type == FactType::version;
  if (!ordered && *op != Operator::eq && *op != Operator::ne) {
    tests.reject(key, fmt::format("does not apply to a {}", name_of(type)));
  }
  return {std::move(fact), type, *op, {tests.value(key, type)}};
}

void narrow(ApiSet& apis, const ApiSet& to) {
  std::erase_if(apis, [&](Api api) { return !to.contains(api); });
}

std::vector<Block> read_blocks(const TomlTable& entry, std::string_view kind,
                               const Catalog& catalog) {
  std::vector<Block> blocks;
  for (const auto& table : entry.tables(kind)) {
    auto& [block, apis] = blocks.emplace_back(Block{{}, entry.apis("applies_to")});
    for (const auto& fact : table.keys()) {
      if (fact == "applies_to") {
        narrow(apis, table.apis(fact));
        continue;
      }
      const auto type = type_of(table, fact, catalog);
      narrow(apis, catalog.find(FactId(fact))->applies_to);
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

std::optional<Facts> read_example(const TomlTable& entry, std::string_view key,
                                  const Catalog& catalog) {
  if (!entry.has(key)) return std::nullopt;
  const auto table = entry.table(key);
  Facts facts;
  for (const auto& fact : table.keys()) {
    facts[FactId(fact)] = measured(table.value(fact, type_of(table, fact, catalog)));
  }
  return facts;
}

std::string rule_text(const Quirk& quirk, const ApiSet& quirk_apis) {
  std::vector<std::string> alternatives;
  const auto add = [&](std::string_view label, const std::vector<Block>& blocks) {
    for (const auto& block : blocks) {
      std::vector<std::string> tests;
      for (const auto& test : block.conditions)
        tests.push_back(test.fact.text() + ' ' + test.test_text());
      const auto only = block.applies_to == quirk_apis ? "" : " on " + list_of(block.applies_to);
      alternatives.push_back(fmt::format("{}{}: {}", label, only, fmt::join(tests, " and ")));
    }
  };
  add("measured", quirk.measured);
  add(quirk.rare ? "known, even if measured clean" : "known", quirk.known);
  return fmt::format("{}", fmt::join(alternatives, "; or "));
}

Quirk read_quirk(const TomlTable& entry, const Catalog& catalog) {
  entry.allow_only({"id", "summary", "workaround", "severity", "applies_to", "sources", "rare",
                    "measured", "known", "matching_example", "clean_example"});
  Quirk quirk;
  quirk.rare = entry.flag("rare");
  quirk.measured = read_blocks(entry, "measured", catalog);
  quirk.known = read_blocks(entry, "known", catalog);
  if (quirk.measured.empty() && quirk.known.empty()) {
    entry.reject("id", "needs a [[quirk.measured]] or a [[quirk.known]] block");
  }
  quirk.matching_example = read_example(entry, "matching_example", catalog);
  quirk.clean_example = read_example(entry, "clean_example", catalog);
  quirk.text = {entry.text("summary"),
                entry.text("workaround"),
                entry.choice<Severity>("severity"),
                entry.apis("applies_to"),
                entry.texts("sources"),
                rule_text(quirk, entry.apis("applies_to"))};
  return quirk;
}

Database read_builtin_database() {
  Database database;
  for (const auto& file : embedded::quirks()) {
    database.add_file(file.content, file.name, builtin_catalog());
  }
  database.digest = embedded::quirks_digest();
  return database;
}

}  // namespace

std::string Condition::test_text() const {
  constexpr auto symbols = words("=", "!=", "<", "<=", ">", ">=", "in");
  std::vector<std::string> texts;
  for (const auto& operand : operands) {
    texts.push_back(type == FactType::string ? '"' + operand.text() + '"' : operand.text());
  }
  return fmt::format("{} {}", symbols.at(static_cast<std::size_t>(op)), fmt::join(texts, ", "));
}

void Database::add_file(std::string_view text, std::string_view file_name, const Catalog& catalog) {
  const auto root = TomlTable::parse(text, file_name);
  root.allow_only({"quirk"});
  for (const auto& entry : root.tables("quirk")) {
    const QuirkId id(entry.text("id"));
    if (!id.well_formed()) entry.reject("id", "must be area.snake_name, in at most 63 characters");
    if (!quirks.emplace(id, read_quirk(entry, catalog)).second) {
      entry.reject("id", fmt::format("repeats {}", id));
    }
  }
}

const Database& builtin_database() {
  static const auto& database = *new Database(read_builtin_database());  // Outlives all callers.
  return database;
}

}  // namespace hwquirk

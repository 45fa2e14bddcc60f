#include "quirks/toml_table.hpp"

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "quirks/text.hpp"

namespace hwquirk {

struct TomlTable::Node {
  std::shared_ptr<const toml::table> document;
  const toml::table* table;
};

namespace {

std::optional<Value> scalar(const toml::node* node, FactType type) {
  std::optional<Value> value;
  if (node == nullptr) return value;
  if (const auto* truth = node->as_boolean()) value = truth->get();
  if (const auto* number = node->as_integer()) value = number->get();
  if (const auto* text = node->as_string()) value = text->get();
  return value && value->fits(type) ? value : std::nullopt;
}

}  // namespace

TomlTable TomlTable::parse(std::string_view text, std::string_view file_name) {
  // The parser limits the nesting of values, but recurses once for each part of a dotted key.
  constexpr std::ptrdiff_t most_dots = 1000;
  for (const auto line : split(text, "\n")) {
    if (std::ranges::count(line, '.') <= most_dots) continue;
    fail("{}:{}: a line may hold at most {} dots", file_name,
         1 + std::count(text.data(), line.data(), '\n'), most_dots);
  }
  try {
    const auto document = std::make_shared<const toml::table>(toml::parse(text, file_name));
    return TomlTable(std::make_shared<Node>(Node{document, document.get()}));
  } catch (const toml::parse_error& error) {
    fail("{}:{}: {}", file_name, error.source().begin.line, error.description());
  }
}

void TomlTable::reject(std::string_view key, std::string_view problem) const {
  const toml::node* node = node_->table->get(key);
  fail("{}:{}: '{}' {}", *node_->document->source().path,
       (node != nullptr ? node : node_->table)->source().begin.line, key, problem);
}

void TomlTable::allow_only(std::initializer_list<std::string_view> allowed) const {
  for (const auto& key : keys()) {
    if (std::ranges::find(allowed, key) != allowed.end()) continue;
    reject(key, fmt::format("is not a key here; did you mean '{}'?", nearest(key, allowed)));
  }
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::string> found;
  for (const auto& entry : *node_->table) found.emplace_back(entry.first.str());
  return found;
}

bool TomlTable::has(std::string_view key) const { return node_->table->contains(key); }

bool TomlTable::has_table(std::string_view key) const { return (*node_->table)[key].is_table(); }

bool TomlTable::has_list(std::string_view key) const { return (*node_->table)[key].is_array(); }

std::string TomlTable::origin() const {
  return fmt::format("{}:{}", *node_->document->source().path, node_->table->source().begin.line);
}

std::string TomlTable::date(std::string_view key) const {
  const auto day = (*node_->table)[key].value<toml::date>();
  if (!day) reject(key, "must be a date with no quotes, such as 2027-06-30");
  return fmt::format("{:04}-{:02}-{:02}", day->year, day->month, day->day);
}

Value TomlTable::value(std::string_view key, FactType type) const {
  if (auto found = scalar(node_->table->get(key), type)) return *std::move(found);
  reject(key, has(key) ? fmt::format("must be of type {}", name_of(type)) : "is missing");
}

std::vector<Value> TomlTable::values(std::string_view key, FactType type) const {
  const auto* list = (*node_->table)[key].as_array();
  if (list == nullptr || list->empty()) reject(key, "must be a list that is not empty");
  std::vector<Value> found;
  for (const auto& element : *list) {
    auto value = scalar(&element, type);
    if (!value) reject(key, fmt::format("must list values of type {}", name_of(type)));
    found.push_back(*std::move(value));
  }
  return found;
}

std::string TomlTable::text(std::string_view key) const {
  return value(key, FactType::string).as<std::string>();
}

std::vector<std::string> TomlTable::texts(std::string_view key) const {
  std::vector<std::string> found;
  for (const auto& value : values(key, FactType::string)) found.push_back(value.as<std::string>());
  return found;
}

std::int64_t TomlTable::integer(std::string_view key) const {
  return value(key, FactType::integer).as<std::int64_t>();
}

bool TomlTable::flag(std::string_view key) const {
  return has(key) && value(key, FactType::boolean).as<bool>();
}

ApiSet TomlTable::apis(std::string_view key) const {
  ApiSet found;
  for (const auto& name : texts(key)) {
    if (name != "all" && name != "gpu" && !from_name<Api>(name)) {
      reject(key, fmt::format("may list all, gpu, {}", fmt::join(names_of(Api{}), ", ")));
    }
    for (const Api api : all_apis) {
      if (Selector(name).selects(api)) found.insert(api);
    }
  }
  return found;
}

TomlTable TomlTable::table(std::string_view key) const {
  if (!has_table(key)) reject(key, "must be a table");
  return TomlTable(std::make_shared<Node>(Node{node_->document, (*node_->table)[key].as_table()}));
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
  std::vector<TomlTable> found;
  if (!has(key)) return found;
  const auto list = (*node_->table)[key];
  if (!list.is_array_of_tables()) reject(key, "must be a list of tables, written [[like.this]]");
  for (const auto& element : *list.as_array()) {
    found.push_back(TomlTable(std::make_shared<Node>(Node{node_->document, element.as_table()})));
  }
  return found;
}

}  // namespace hwquirk

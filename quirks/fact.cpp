#include "quirks/fact.hpp"

namespace hwquirk {

bool Value::fits(FactType type) const {
  if (type == FactType::boolean) return std::holds_alternative<bool>(storage_);
  if (type == FactType::integer) return std::holds_alternative<std::int64_t>(storage_);
  const auto* text = std::get_if<std::string>(&storage_);
  if (text == nullptr) return false;
  return type == FactType::string || text->find_first_of("0123456789") == 0;
}

std::string Value::text() const {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, storage_);
}

int compare(const Value& a, const Value& b, FactType type) {
  if (type == FactType::version) {
    return Version(a.as<std::string>()).compare(Version(b.as<std::string>()));
  }
  if (a == b) return 0;
  return a.storage() < b.storage() ? -1 : 1;
}

std::string FactRecord::text() const {
  if (!value) return "unknown";
  return (at_least ? "at least " : "") + value->text();
}

bool FactRecord::evidence_says(const std::string& key, const Value& expected) const {
  const auto found = evidence.find(key);
  return found != evidence.end() && found->second == expected;
}

const FactRecord& fact_in(const Facts& facts, const FactId& id) {
  // Never destroyed: queries may come from other objects' destructors.
  static const auto& uncovered =
      *new FactRecord(unmeasured(lasting("the probe that wrote this manifest did not cover it")));
  const auto found = facts.find(id);
  return found != facts.end() ? found->second : uncovered;
}

}  // namespace hwquirk

// What is known about one property of one device.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "quirks/ids.hpp"
#include "quirks/names.hpp"

namespace hwquirk {

enum class FactType { boolean, integer, string, version };
constexpr auto names_of(FactType /*tag*/) { return words("bool", "integer", "string", "version"); }
constexpr bool is_ordered(FactType type) {
  return type == FactType::integer || type == FactType::version;
}

// There are no floats, because CMake mangles them. A version is a string by declaration.
class Value {
 public:
  using Storage = std::variant<bool, std::int64_t, std::string>;

  // NOLINTBEGIN(*-explicit-*): values are written as plain literals throughout the checks.
  Value(bool truth) : storage_(truth) {}
  template <std::integral Number>
  Value(Number number) : storage_(static_cast<std::int64_t>(number)) {}
  Value(std::chrono::nanoseconds time) : Value(time.count()) {}
  Value(std::string text) : storage_(std::move(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  // NOLINTEND(*-explicit-*)

  template <class T>
  [[nodiscard]] const T& as() const {
    return std::get<T>(storage_);
  }
  [[nodiscard]] const Storage& storage() const { return storage_; }
  [[nodiscard]] bool fits(FactType type) const;
  [[nodiscard]] std::string text() const;

  friend bool operator==(const Value&, const Value&) = default;

 private:
  Storage storage_;
};

// Negative, zero or positive. Both values must fit the type.
int compare(const Value& a, const Value& b, FactType type);

struct Unknown {
  std::string reason;
  bool transient = false;

  friend bool operator==(const Unknown&, const Unknown&) = default;
};

// The same machine and job would give no answer next time either: one CPU, no permission.
inline Unknown lasting(std::string reason) { return {std::move(reason), false}; }
// Load or a shortage got in the way, so the check is due again.
inline Unknown transient(std::string reason) { return {std::move(reason), true}; }

using Evidence = std::map<std::string, Value>;

struct FactRecord {
  std::optional<Value> value;
  bool at_least = false;
  Unknown unknown;  // Holds only where there is no value.
  Evidence evidence;

  // The value as people read it: "256", "at least 256" or "unknown".
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool evidence_says(const std::string& key, const Value& expected) const;

  friend bool operator==(const FactRecord&, const FactRecord&) = default;
};

inline FactRecord measured(Value value, Evidence evidence = {}) {
  return {std::move(value), false, {}, std::move(evidence)};
}
inline FactRecord at_least(Value value, Evidence evidence = {}) {
  return {std::move(value), true, {}, std::move(evidence)};
}
inline FactRecord unmeasured(Unknown why, Evidence evidence = {}) {
  return {std::nullopt, false, std::move(why), std::move(evidence)};
}

using Facts = std::map<FactId, FactRecord>;

// The record, or an unknown one that says the probe left the fact out.
const FactRecord& fact_in(const Facts& facts, const FactId& id);

// The bare value; empty if it is unknown.
inline std::string text_in(const Facts& facts, const FactId& id) {
  return fact_in(facts, id).value.value_or("").text();
}

inline bool is_software(const Facts& facts) {
  return fact_in(facts, "device.software").value == Value(true);
}

}  // namespace hwquirk

// Typed access to a JSON document. Every error names the place by its path.
#pragma once

#include <rapidjson/document.h>

#include <span>

#include "quirks/fact.hpp"
#include "quirks/text.hpp"

namespace hwquirk {

class Cursor {
 public:
  explicit Cursor(const rapidjson::Value& json, const Cursor* parent = nullptr,
                  std::string_view key = {})
      : json_(json), parent_(parent), key_(key) {}

  [[noreturn]] void reject(std::string_view problem) const {
    std::string path;
    for (const Cursor* at = this; at->parent_ != nullptr; at = at->parent_) {
      path = fmt::format("/{:.80}{}", at->key_, path);
    }
    fail("{} {}", path.empty() ? "the top level" : path, problem);
  }

  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  [[nodiscard]] bool flag(std::string_view key) const { return has(key) && (*this)[key].truth(); }

  Cursor operator[](std::string_view key) const {
    const auto* member = find(key);
    if (member == nullptr) reject(fmt::format("lacks \"{}\"", key));
    return Cursor(*member, this, key);
  }

  template <class Visit>
  void each_member(Visit visit) const {
    for (const auto& member : members()) visit(Cursor(member.value, this, view(member.name)));
  }
  template <class Visit>
  void each_element(Visit visit) const {
    expect(json_.IsArray(), "an array");
    for (const auto& element : json_.GetArray()) visit(Cursor(element, this, "*"));
  }

  [[nodiscard]] bool truth() const {
    expect(json_.IsBool(), "true or false");
    return json_.GetBool();
  }
  [[nodiscard]] std::int64_t integer() const {
    expect(json_.IsInt64(), "a 64-bit integer");
    return json_.GetInt64();
  }
  [[nodiscard]] std::int64_t count(std::int64_t most) const {
    if (integer() < 0 || integer() > most) reject(fmt::format("must be from 0 to {}", most));
    return integer();
  }
  [[nodiscard]] std::string text() const {
    expect(json_.IsString(), "a string");
    return std::string(view(json_));
  }
  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> list;
    each_element([&](const Cursor& element) { list.push_back(element.text()); });
    return list;
  }
  [[nodiscard]] Value value() const {
    if (json_.IsBool()) return truth();
    if (json_.IsString()) return text();
    expect(json_.IsInt64(), "a bool, a 64-bit integer or a string");
    return integer();
  }
  template <class Enum>
  [[nodiscard]] Enum choice() const {
    if (const auto found = from_name<Enum>(text())) return *found;
    reject(fmt::format("must be one of {}", fmt::join(names_of(Enum{}), ", ")));
  }

 private:
  static std::string_view view(const rapidjson::Value& string) {
    return {string.GetString(), string.GetStringLength()};
  }

  void expect(bool holds, std::string_view type) const {
    if (!holds) reject(fmt::format("has the wrong type: it must be {}", type));
  }
  [[nodiscard]] std::span<const rapidjson::Value::Member> members() const {
    expect(json_.IsObject(), "an object");
    return {json_.MemberBegin().operator->(), json_.MemberCount()};
  }
  [[nodiscard]] const rapidjson::Value* find(std::string_view key) const {
    for (const auto& member : members()) {
      if (view(member.name) == key) return &member.value;
    }
    return nullptr;
  }

  const rapidjson::Value& json_;
  const Cursor* parent_;
  std::string_view key_;
};

}  // namespace hwquirk

// This project's types, written through RapidJSON.
#pragma once

#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include "quirks/device.hpp"
#include "quirks/fact.hpp"
#include "quirks/text.hpp"

namespace hwquirk {

template <class Writer>
class Json {
 public:
  void put(bool truth) { writer_.Bool(truth); }
  void put(std::int64_t number) { writer_.Int64(number); }
  void put(std::string_view text) {
    const auto valid = valid_utf8(text);  // Firmware and drivers hand out text that is not.
    writer_.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const FactId& id) { put(id.text()); }
  void put(const Value& value) {
    std::visit([this](const auto& held) { this->put(held); }, value.storage());
  }
  template <class Enum>
  requires std::is_enum_v<Enum>
  void put(Enum choice) { put(name_of(choice)); }

  // A callable writes the members of an object.
  template <std::invocable Members>
  void put(const Members& members) {
    writer_.StartObject();
    members();
    writer_.EndObject();
  }
  template <class Element>
  void put(const std::map<std::string, Element>& map) {
    put([&] {
      for (const auto& [key, element] : map) member(key, element);
    });
  }
  template <class Element>
  void put(const std::vector<Element>& list) {
    writer_.StartArray();
    for (const auto& element : list) put(element);
    writer_.EndArray();
  }
  void put(const ApiSet& apis) { put(std::vector(apis.begin(), apis.end())); }

  template <class T>
  void member(std::string_view key, const T& value) {
    put(key);
    put(value);
  }
  void flag(std::string_view key, bool set) {
    if (set) member(key, true);
  }
  template <class T>
  void member_unless_empty(std::string_view key, const T& value) {
    if (!value.empty()) member(key, value);
  }
  void raw_member(std::string_view key, std::string_view json) {
    put(key);
    writer_.RawValue(json.data(), json.size(), rapidjson::kObjectType);
  }

  Writer& writer() { return writer_; }
  [[nodiscard]] std::string text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

 private:
  rapidjson::StringBuffer buffer_;
  Writer writer_{buffer_};
};

using JsonLine = Json<rapidjson::Writer<rapidjson::StringBuffer>>;
using IndentedJson = Json<rapidjson::PrettyWriter<rapidjson::StringBuffer>>;

}  // namespace hwquirk

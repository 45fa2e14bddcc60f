// Typed access to a TOML table. Every error names the file and the line.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "quirks/device.hpp"
#include "quirks/fact.hpp"

namespace hwquirk {

class TomlTable {
 public:
  static TomlTable parse(std::string_view text, std::string_view file_name);

  void allow_only(std::initializer_list<std::string_view> allowed) const;
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;

  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool has_table(std::string_view key) const;
  [[nodiscard]] bool has_list(std::string_view key) const;
  [[nodiscard]] std::string origin() const;  // "file:line".

  [[nodiscard]] Value value(std::string_view key, FactType type) const;
  [[nodiscard]] std::vector<Value> values(std::string_view key, FactType type) const;
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] std::int64_t integer(std::string_view key) const;
  [[nodiscard]] std::string date(std::string_view key) const;  // "2027-06-30".
  [[nodiscard]] bool flag(std::string_view key) const;         // False if missing.
  [[nodiscard]] ApiSet apis(std::string_view key) const;
  [[nodiscard]] TomlTable table(std::string_view key) const;
  [[nodiscard]] std::vector<TomlTable> tables(std::string_view key) const;  // None if missing.

  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view key) const {
    if (const auto found = from_name<Enum>(text(key))) return *found;
    reject(key, fmt::format("must be one of {}", fmt::join(names_of(Enum{}), ", ")));
  }

 private:
  struct Node;  // Keeps toml++ out of every other translation unit.
  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

}  // namespace hwquirk

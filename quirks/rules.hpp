// The quirk database: entries, and the conditions over facts that decide them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "quirks/manifest.hpp"

namespace hwquirk {

enum class Operator { eq, ne, lt, le, gt, ge, in };
constexpr auto names_of(Operator /*tag*/) {
  return words("eq", "ne", "lt", "le", "gt", "ge", "in");
}

struct Condition {
  FactId fact;
  FactType type = FactType::boolean;
  Operator op = Operator::eq;
  std::vector<Value> operands;  // Several only for `in`.

  // Without the fact: ">= 1000".
  [[nodiscard]] std::string test_text() const;
};

// Matches when every condition does.
struct Block {
  std::vector<Condition> conditions;
  ApiSet applies_to;  // Those that have all of its facts, unless it names fewer.
};

struct Quirk {
  QuirkText text;
  bool rare = false;  // A short clean measurement cannot clear it.
  std::vector<Block> measured;
  std::vector<Block> known;
  std::optional<Facts> matching_example;
  std::optional<Facts> clean_example;
};

struct Database {
  std::map<QuirkId, Quirk> quirks;
  std::string digest;

  // Throws Error, with the file and the line.
  void add_file(std::string_view text, std::string_view file_name, const Catalog& catalog);
};

// From data/quirks.
const Database& builtin_database();

}  // namespace hwquirk

// The quirk database: entries, and the conditions over facts that decide them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "quirks/manifest.hpp"

namespace hwquirk {

enum class Operator { eq, ne, lt, le, gt, ge, in, not_in, matches, not_matches };
constexpr auto names_of(Operator /*tag*/) {
  return words("eq", "ne", "lt", "le", "gt", "ge", "in", "not_in", "matches", "not_matches");
}
inline constexpr auto operator_symbols =
    words("=", "!=", "<", "<=", ">", ">=", "in", "not in", "matches", "does not match");
constexpr bool is_pattern(Operator op) {
  return op == Operator::matches || op == Operator::not_matches;
}

struct Condition {
  FactId fact;
  FactType type = FactType::boolean;
  Operator op = Operator::eq;
  std::vector<Value> operands;  // Several only for sets and patterns.

  // Without the fact: ">= 1000".
  [[nodiscard]] std::string test_text() const;
};

// Matches when every condition does, and no exception.
struct Block {
  std::vector<Condition> conditions;
  ApiSet applies_to;  // Those that have all of its facts, unless it names fewer.
  std::vector<Block> exceptions;
};

struct Quirk {
  QuirkText text;
  bool rare = false;  // A short clean measurement cannot clear it.
  std::vector<Block> measured;
  std::vector<Block> known;
  std::optional<Facts> matching_example;
  std::optional<Facts> clean_example;
  std::string origin;  // The file and the line.
};

struct Override {
  QuirkId quirk;
  State state = State::unknown;
  std::string reason;
  std::string expires;  // The last day on which it holds, as 2027-06-30; or empty.
  Selector device{"all"};
  std::vector<Block> when;
  std::string origin;  // The file and the line.
};

struct Database {
  std::map<QuirkId, Quirk> quirks;
  std::vector<Override> overrides;  // A later one wins.
  std::string digest;

  // Throws Error, with the file and the line.
  void add_file(std::string_view text, std::string_view file_name);
};

// From data/quirks.
const Database& builtin_database();

}  // namespace hwquirk

// Declarations of facts: the one place that gives each its type, meaning and merge rule.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "quirks/device.hpp"
#include "quirks/fact.hpp"

namespace hwquirk {

enum class Merge { min, max, agree };
constexpr auto names_of(Merge /*tag*/) { return words("min", "max", "agree"); }

struct Declaration {
  std::string pattern;  // An id, in which "{name}" stands for each value of that axis.
  std::map<std::string, std::vector<std::string>> axes;
  FactType type = FactType::boolean;
  Merge merge = Merge::agree;
  bool noisy = false;
  std::string toolchain;  // The toolchain.* fact that names what was measured, if not hardware.
  CheckId check;
  ApiSet applies_to;
  std::string meaning;
};

// One fact of two devices or kinds of core, by its merge rule. Unknown if either is.
FactRecord merged(FactRecord a, FactRecord b, const Declaration& declaration);

class Catalog {
 public:
  // Throws Error on a malformed or repeated id, or past the limit on their number.
  void add(Declaration declaration);

  [[nodiscard]] bool has_pattern(const std::string& pattern) const;
  [[nodiscard]] const Declaration* find(const FactId& id) const;
  [[nodiscard]] std::vector<FactId> facts_of(const CheckId& check,
                                             std::optional<Api> api = {}) const;
  [[nodiscard]] std::vector<std::string_view> ids() const;  // Sorted.
  // In no order.
  template <class Visit>
  void each_fact(const Visit& visit) const {
    for (const auto& [id, position] : index_) visit(id, declarations_[position]);
  }
  [[nodiscard]] const std::vector<Declaration>& declarations() const { return declarations_; }

 private:
  std::vector<Declaration> declarations_;
  std::unordered_set<std::string> patterns_;
  std::unordered_map<FactId, std::size_t, FactId::Hash> index_;
};

// From data/facts.
const Catalog& builtin_catalog();

}  // namespace hwquirk

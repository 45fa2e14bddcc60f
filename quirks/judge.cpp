#include "quirks/judge.hpp"

#include <algorithm>

#include "quirks/text.hpp"

namespace hwquirk {
namespace {

Truth truth(bool holds) { return holds ? Truth::yes : Truth::no; }

Truth negated(Truth value) { return value == Truth::unknown ? value : truth(value == Truth::no); }

bool holds(Operator op, int order) {
  switch (op) {
    case Operator::ne:
      return order != 0;
    case Operator::lt:
      return order < 0;
    case Operator::le:
      return order <= 0;
    case Operator::gt:
      return order > 0;
    case Operator::ge:
      return order >= 0;
    default:
      return order == 0;
  }
}

// An outcome, with the conditions that it rests on.
struct Finding {
  Truth truth;
  std::vector<const Condition*> because;
};

void absorb(Finding& total, const Finding& part, bool part_prevails) {
  if (part_prevails) total = {part.truth, {}};
  if (part.truth == total.truth) {
    total.because.insert(total.because.end(), part.because.begin(), part.because.end());
  }
}

Finding evaluate(const std::vector<Block>& blocks, const Facts& facts, Api api) {
  Finding any{Truth::no, {}};
  for (const auto& block : blocks) {
    if (!block.applies_to.contains(api)) continue;
    Finding all{Truth::yes, {}};
    for (const auto& condition : block.conditions) {
      const Truth outcome = hwquirk::evaluate(condition, fact_in(facts, condition.fact));
      absorb(all, {outcome, {&condition}}, outcome < all.truth);
    }
    if (const auto excepted = evaluate(block.exceptions, facts, api); !excepted.because.empty()) {
      absorb(all, {negated(excepted.truth), excepted.because}, negated(excepted.truth) < all.truth);
    }
    absorb(any, all, all.truth > any.truth);
  }
  return any;
}

VerdictRecord verdict_from(const Finding& finding, Basis basis, const Facts& facts) {
  VerdictRecord record;
  auto& verdict = record.verdict;
  if (finding.truth != Truth::unknown) {
    verdict.state = finding.truth == Truth::yes ? State::present : State::absent;
    verdict.basis = basis;
  }
  std::vector<std::string> reasons;
  for (const auto* condition : finding.because) {
    if (std::ranges::find(record.facts, condition->fact) != record.facts.end()) continue;
    record.facts.push_back(condition->fact);
    const auto& fact = fact_in(facts, condition->fact);
    verdict.transient |= !fact.value && fact.unknown.transient;
    auto reason = fact.unknown.reason;
    if (fact.value) {
      const auto text = fact.text();
      reason = fmt::format("{} is {}", condition->fact, text.empty() ? "empty" : text);
    }
    if (std::ranges::find(reasons, reason) == reasons.end()) reasons.push_back(std::move(reason));
  }
  verdict.reason = fmt::to_string(fmt::join(reasons, "; "));
  return record;
}

}  // namespace

Truth evaluate(const Condition& condition, const FactRecord& fact) {
  if (!fact.value || !fact.value->fits(condition.type)) return Truth::unknown;
  const bool pattern = is_pattern(condition.op);
  Truth result = Truth::no;
  for (const auto& operand : condition.operands) {
    const int order = compare(*fact.value, operand, condition.type);
    Truth outcome =
        truth(pattern ? matches_pattern(fact.value->as<std::string>(), operand.as<std::string>())
                      : holds(condition.op, order));
    // A lower bound decides only what every larger value would decide alike.
    for (int larger = order + 1; fact.at_least && larger <= 1; ++larger) {
      if (truth(holds(condition.op, larger)) != outcome) outcome = Truth::unknown;
    }
    result = std::max(result, outcome);
  }
  return condition.op == Operator::not_in || condition.op == Operator::not_matches ? negated(result)
                                                                                   : result;
}

Truth any_matches(const std::vector<Block>& blocks, const Facts& facts, Api api) {
  return evaluate(blocks, facts, api).truth;
}

VerdictRecord judge(const Quirk& quirk, const Facts& facts, Api api) {
  const auto identity = evaluate(quirk.known, facts, api);
  const auto measurement = evaluate(quirk.measured, facts, api);
  if (identity.because.empty() && measurement.because.empty()) {
    return {{State::unknown, Basis::none, fmt::format("no rule covers {}", name_of(api))}};
  }
  const bool identity_decides =
      measurement.because.empty() ||
      (measurement.truth == Truth::unknown && identity.truth == Truth::yes) ||
      (measurement.truth == Truth::no && quirk.rare && identity.truth != Truth::no);
  if (identity_decides) return verdict_from(identity, Basis::known, facts);
  auto record = verdict_from(measurement, Basis::measured, facts);
  record.contradicts_identity = measurement.truth == Truth::no && identity.truth == Truth::yes;
  return record;
}

void judge(ManifestData& manifest, const Database& database) {
  manifest.rules_digest = database.digest;
  manifest.quirks.clear();
  for (const auto& [id, quirk] : database.quirks) manifest.quirks.emplace(id, quirk.text);
  for (auto& [device_id, device] : manifest.devices) {
    device.verdicts.clear();
    for (const auto& [id, quirk] : database.quirks) {
      if (quirk.text.applies_to.contains(device_id.api)) {
        device.verdicts.emplace(id, judge(quirk, device.facts, device_id.api));
      }
    }
  }
}

}  // namespace hwquirk

#include "quirks/judge.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk {
namespace {

Quirk parse(const std::string& rule) {
  Database database;
  database.add_file(R"([[quirk]]
id = "site.test"
summary = "s"
workaround = "w"
severity = "slow"
applies_to = ["cpu"]
sources = ["x"]
)" + rule,
                    "site.toml");
  return database.quirks.at("site.test");
}

State state(const std::string& condition, const Facts& facts) {
  return judge(parse("[[quirk.measured]]\n" + condition), facts).verdict.state;
}

TEST_CASE("every shipped quirk fires on its matching example and not on its clean one") {
  for (const auto& entry : builtin_database().quirks) {
    const auto& quirk = entry.second;
    INFO(entry.first.text());
    const auto api = *quirk.text.applies_to.begin();
    CHECK(judge(quirk, quirk.matching_example.value(), api).verdict.state == State::present);
    CHECK(judge(quirk, quirk.clean_example.value(), api).verdict.state == State::absent);
    for (const auto each : quirk.text.applies_to) {
      const auto blank = judge(quirk, {}, each);
      CHECK(blank.verdict.state == State::unknown);
      CHECK_FALSE(blank.facts.empty());
    }
    CHECK(builtin_catalog().find(FactId(entry.first.text())) == nullptr);
  }
}

TEST_CASE("a block counts only on the devices that it applies to") {
  const auto& quirks = builtin_database().quirks;
  const Facts facts{{"timer.granularity_ns", measured(1000)},
                    {"timer.backward_steps", measured(0)}};
  CHECK(judge(quirks.at("timer.coarse"), facts, Api::cpu).verdict.state == State::present);
  CHECK(judge(quirks.at("timer.coarse"), facts, Api::hip).verdict.state == State::absent);
  CHECK(judge(quirks.at("timer.backwards"), facts, Api::cpu).verdict.state == State::unknown);
  CHECK(judge(quirks.at("timer.backwards"), facts, Api::hip).verdict.state == State::absent);
  CHECK_ERROR(state(R"("kernel.runs" = false)", {}), "no device in applies_to");
}

TEST_CASE("conditions are three-valued") {
  const std::string both = "\"cpu.family\" = 6\n\"cpu.model\" = 85";
  const std::string either = "\"cpu.family\" = 6\n[[quirk.measured]]\n\"cpu.model\" = 85";
  CHECK(state(both, {{"cpu.family", measured(6)}}) == State::unknown);
  CHECK(state(both, {{"cpu.family", measured(7)}}) == State::absent);
  CHECK(state(either, {{"cpu.family", measured(6)}}) == State::present);
  CHECK(state(either, {{"cpu.family", measured(7)}}) == State::unknown);
  CHECK(state(R"("cpu.family" = { ne = 6 })", {}) == State::unknown);
  CHECK(state(R"("cpu.family" = { in = [5, 6] })", {{"cpu.family", measured(6)}}) ==
        State::present);
}

TEST_CASE("a lower bound decides only what holds for every larger value") {
  const Facts facts{{"team.max_size", at_least(256)}};
  CHECK(state(R"("team.max_size" = { lt = 256 })", facts) == State::absent);
  CHECK(state(R"("team.max_size" = { ge = 256 })", facts) == State::present);
  CHECK(state(R"("team.max_size" = { lt = 512 })", facts) == State::unknown);
  CHECK(state(R"("team.max_size" = { gt = 256 })", facts) == State::unknown);
  CHECK(state(R"("team.max_size" = 256)", facts) == State::unknown);
  CHECK(state(R"("team.max_size" = 300)", facts) == State::unknown);
  CHECK(state(R"("team.max_size" = 100)", facts) == State::absent);
}

TEST_CASE("a measurement outranks identity, unless it is clean and the quirk is rare") {
  const std::string blocks =
      "[[quirk.measured]]\n\"timer.advances\" = false\n[[quirk.known]]\n\"cpu.family\" = 6";
  const auto plain = parse(blocks);
  const auto rare = parse("rare = true\n" + blocks);
  const Facts clean_match{{"timer.advances", measured(true)}, {"cpu.family", measured(6)}};
  CHECK(judge(plain, clean_match).verdict.state == State::absent);
  CHECK(judge(plain, clean_match).contradicts_identity);
  CHECK(judge(rare, clean_match).verdict.state == State::present);
  CHECK(judge(rare, clean_match).verdict.basis == Basis::known);
  CHECK(judge(rare, {{"timer.advances", measured(true)}}).verdict.state == State::unknown);
  CHECK(judge(plain, {{"cpu.family", measured(6)}}).verdict.state == State::present);
  CHECK(judge(plain, {{"cpu.family", measured(7)}}).verdict.state == State::unknown);
  CHECK(judge(plain, {{"timer.advances", measured(false)}, {"cpu.family", measured(7)}})
            .verdict.basis == Basis::measured);
  CHECK(judge(parse("[[quirk.known]]\n\"cpu.family\" = 6"), {{"cpu.family", measured(7)}})
            .verdict.state == State::absent);
}

TEST_CASE("an unknown verdict keeps the reason and kind of its fact") {
  const auto quirk = parse("[[quirk.measured]]\n\"timer.advances\" = false");
  const auto verdict = judge(quirk, {{"timer.advances", unmeasured(transient("busy"))}}).verdict;
  CHECK(verdict.reason == "busy");
  CHECK(verdict.transient);
  CHECK_THROWS_AS(static_cast<void>(verdict.present()), UnknownAnswer);
}

TEST_CASE("a mistake in a rule names its file and line") {
  CHECK_ERROR(state(R"("cpu.famly" = 6)", {}),
              "site.toml:9: 'cpu.famly' is not a fact; did you mean \"cpu.family\"");
  CHECK_ERROR(state(R"("cpu.family" = { over = 6 })", {}),
              "site.toml:9: 'over' is not an operator");
  CHECK_ERROR(state(R"("cpu.family" = "six")", {}), "must be of type integer");
  CHECK_ERROR(state(R"("device.driver_version" = { ge = "" })", {}), "must be of type version");
  CHECK_ERROR(state("", {}), "empty block");
  CHECK_ERROR(parse("sumary = 1"),
              "site.toml:8: 'sumary' is not a key here; did you mean 'summary'");
  CHECK_ERROR(parse("= 1"), "site.toml:8:");
  CHECK_ERROR(parse("Zürich = 1"), "site.toml:8:");
  CHECK_ERROR(parse("[[=quirk]]"), "site.toml:8:");
}

TEST_CASE("versions compare number by number, whatever their length") {
  CHECK(Version("8.17.10.1433") > Version("8.17.10"));
  CHECK(Version("6.10") > Version("6.9.12-generic"));
  CHECK(Version("22.3") == Version("22.03.0"));
  CHECK(Version("1.99999999999999999999998") < Version("1.99999999999999999999999"));
  CHECK_ERROR(Version("devel"), "not a version");
}

}  // namespace
}  // namespace hwquirk

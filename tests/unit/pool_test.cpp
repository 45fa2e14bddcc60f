#include "probe/fleet/pool.hpp"

#include <random>

#include "quirks/answers.hpp"
#include "quirks/judge.hpp"
#include "quirks/manifest_json.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk {
namespace {

constexpr auto fact_ids = words("team.max_size", "timer.granularity_ns", "timer.backward_steps",
                                "device.vendor", "device.driver_version", "timer.advances");

ManifestData random_machine(std::mt19937& random) {
  ManifestData machine{.host = fmt::format("node{}", random() % 3)};
  for (const auto id : fact_ids) machine.catalog.add(*builtin_catalog().find(FactId(id)));
  for (const char* id : {"device.name", "device.software"})
    machine.catalog.add(*builtin_catalog().find(id));
  for (const DeviceId id : {DeviceId{Api::cpu}, {Api::hip, 0}, {Api::hip, 1}, {Api::vulkan, 0}}) {
    if (random() % 4 == 0) continue;
    auto& facts = machine.devices[id].facts;
    facts["device.name"] = measured(random() % 2 == 0 ? "small" : "large");
    facts["device.software"] = measured(id.api == Api::vulkan && random() % 2 == 0);
    for (const auto name : fact_ids) {
      const auto number = random() % 3;
      const auto type = builtin_catalog().find(FactId(name))->type;
      auto fact = measured(type == FactType::boolean   ? Value(number == 0)
                           : type == FactType::integer ? Value(number * 9000)
                                                       : Value(fmt::format("{}.1", number)));
      fact.at_least = type == FactType::integer && random() % 3 == 0;
      if (random() % 8 == 0) fact = unmeasured({"why", random() % 2 == 0});
      if (random() % 12 != 0) facts[FactId(name)] = fact;
    }
  }
  Database rules;
  for (const char* id : {"timer.coarse", "timer.stalled"})
    rules.quirks.emplace(id, builtin_database().quirks.at(id));
  judge(machine, rules);
  return machine;
}

ManifestData pool_of(const std::vector<ManifestData>& members) {
  Pool pool;
  for (const auto& member : members) pool.add(member, "m.json");
  return parse_manifest(to_json(std::move(pool).manifest()), "pool.json");
}

std::string answers_of(const ManifestData& manifest) {
  std::string text;
  for (const char* name : {"cpu", "hip", "gpu", "all"}) {
    const auto add = [&](const Answer& answer) {
      text += fmt::format("{} {} {} {}\n", name, answer.id, answer.record.text(),
                          answer.record.unknown.transient);
    };
    for (const auto id : fact_ids) add(answer_fact(manifest, FactId(id), Selector(name)));
    for (const char* id : {"timer.coarse", "timer.stalled"})
      add(answer_quirk(manifest, id, Selector(name)));
  }
  return text;
}

TEST_CASE("merge is commutative, associative and idempotent in its answers") {
  std::mt19937 random(1);  // NOLINT(cert-msc*)
  for (int round = 0; round < 300; ++round) {
    const auto a = random_machine(random);
    const auto b = random_machine(random);
    const auto c = random_machine(random);
    const auto all = pool_of({a, b, c});
    const auto expected = answers_of(all);
    REQUIRE(answers_of(pool_of({c, a, b})) == expected);
    REQUIRE(answers_of(pool_of({pool_of({a, b}), c})) == expected);
    REQUIRE(answers_of(pool_of({a, pool_of({b, c})})) == expected);
    REQUIRE(answers_of(pool_of({all, all, b})) == expected);
    REQUIRE(answers_of(pool_of({a, a})) == answers_of(a));
  }
}

TEST_CASE("a pool calls absent only what is absent on every machine") {
  std::mt19937 random(2);  // NOLINT(cert-msc*)
  for (int round = 0; round < 300; ++round) {
    const std::vector members{random_machine(random), random_machine(random)};
    const auto pool = pool_of(members);
    for (const char* name : {"cpu", "hip", "vulkan", "gpu", "all"}) {
      const auto text = [&](const ManifestData& manifest) {
        return answer_quirk(manifest, "timer.coarse", Selector(name)).text();
      };
      for (const auto& member : members)
        REQUIRE((text(pool) != "absent" || text(member) == "absent"));
    }
  }
}

}  // namespace
}  // namespace hwquirk

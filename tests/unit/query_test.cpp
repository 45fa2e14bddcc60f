#include "quirks/query.hpp"

#include <random>

#include "probe/system/output.hpp"
#include "quirks/cache.hpp"
#include "quirks/judge.hpp"
#include "quirks/linux/fingerprint.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/skip.hpp"
#include "tests/unit/file_tree.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk {
namespace {

ManifestData with_devices(const std::map<std::string, Facts>& devices) {
  ManifestData manifest;
  manifest.catalog = builtin_catalog();
  for (const auto& [name, facts] : devices)
    manifest.devices[DeviceId::parse(name).value()].facts = facts;
  judge(manifest, builtin_database());
  return manifest;
}

TEST_CASE("over several devices a quirk is present if on any, else unknown if on any") {
  const auto manifest = with_devices({{"cpu", {{"timer.advances", measured(true)}}},
                                      {"hip0", {{"timer.advances", measured(true)}}},
                                      {"hip1", {}},
                                      {"cuda0", {{"timer.advances", measured(false)}}}});
  const auto state = [&](const char* device) {
    return query_quirk(manifest, "timer.stalled", Selector(device)).state;
  };
  CHECK(state("cpu") == State::absent);
  CHECK(state("hip0") == State::absent);
  CHECK(state("hip") == State::unknown);
  CHECK(state("gpu") == State::present);
  CHECK(state("vulkan") == State::unknown);
  CHECK_ERROR(query_quirk(manifest, "timer.no_rdtscp", Selector("gpu")), "does not apply to gpu");
}

TEST_CASE("facts follow their merge rules, and software devices yield to hardware") {
  const auto manifest = with_devices(
      {{"vulkan0", {{"team.max_size", measured(64)}, {"device.software", measured(true)}}},
       {"vulkan1",
        {{"device.software", measured(false)},
         {"team.max_size", at_least(512)},
         {"timer.step_ns", measured(10)},
         {"device.name", measured("a")}}},
       {"vulkan2",
        {{"team.max_size", measured(1024)},
         {"timer.step_ns", measured(40)},
         {"device.name", measured("b")}}}});
  const auto text = [&](const char* id, const char* device) {
    return query_fact(manifest, id, Selector(device)).text();
  };
  CHECK(text("team.max_size", "vulkan") == "at least 512");
  CHECK(text("team.max_size", "all") == "64");
  CHECK(text("team.max_size", "vulkan0") == "64");
  CHECK(text("timer.step_ns", "gpu") == "40");
  CHECK(text("timer.step_ns", "all") == "unknown");
  CHECK(text("device.name", "gpu") == "unknown");
}

TEST_CASE("an id that only a later release knows is unknown; a misspelt one is an error") {
  ManifestData old;
  old.devices[{}] = {};
  CHECK(query_quirk(old, "timer.coarse", Selector("cpu")).state == State::unknown);
  CHECK_FALSE(query_fact(old, "timer.step_ns", Selector("cpu")).value.has_value());
  CHECK_ERROR(query_quirk(old, "timer.corase", Selector("cpu")), "did you mean 'timer.coarse'");
  CHECK_ERROR(query_fact(old, "usable_cpus", Selector("cpu")), "did you mean 'team.usable_cpus'");
  CHECK_ERROR(query_fact(old, "timer.coarse", Selector("cpu")), "is a quirk");
}

TEST_CASE("a quirk is not absent on a device that an older release did not judge") {
  auto old = with_devices({{"cpu", {{"timer.advances", measured(true)}}}, {"hip0", {}}});
  old.quirks.at("timer.stalled").applies_to = {Api::cpu};
  old.devices.at({Api::hip}).verdicts.clear();
  CHECK(query_quirk(old, "timer.stalled", Selector("cpu")).state == State::absent);
  CHECK(query_quirk(old, "timer.stalled", Selector("all")).state == State::unknown);
}

ManifestData through_the_cache(const Facts& facts) {
  const FileTree folder({{"other", ""}, {"files", ""}});
  setenv("HWQUIRK_CACHE_DIR", folder.root().c_str(), 1);
  auto entry = with_devices({{"cpu", facts}});
  const auto fingerprint = entry.devices.at({}).fingerprint = fingerprint_of(Api::cpu);
  replace_file(cache_path(Api::cpu, fingerprint), to_json(entry), 0644);
  auto cached = cached_manifest_of_this_job(Api::cpu);
  unsetenv("HWQUIRK_CACHE_DIR");
  return cached;
}

TEST_CASE("what a partial probe left out of the cache skips no test") {
  const auto cached = through_the_cache({{"atomic.add_i32", measured(false)}});
  CHECK(unmet_need(cached, "atomic.add_i32", Selector("cpu")).has_value());
  CHECK_FALSE(unmet_need(cached, "atomic.cas_128", Selector("cpu")).has_value());
}

TEST_CASE("the cache keeps SpecLockMap for one boot") {
  const auto state = [](const std::string& boot) {
    const auto cached =
        through_the_cache({{"device.vendor", measured("AMD")},
                           {"cpu.family", measured(25)},
                           {"pmu.speclockmap_enabled", measured(false, {{"boot", boot}})}});
    return query_quirk(cached, "pmu.speclockmap", Selector("cpu")).state;
  };
  CHECK(state(current_boot()) == State::absent);
  CHECK(state("another") == State::unknown);
}

TEST_CASE("selectors") {
  for (const char* bad : {"", "cpu0", "hip00", "hip-1", "metal", "hip99999999999"}) {
    CHECK_ERROR(Selector(bad), "is not a device");
  }
}

TEST_CASE("a manifest survives a round trip byte for byte") {
  const auto text = to_json(with_devices(
      {{"cpu",
        {{"device.name", measured("q\"\\\n[[[[[[[[[[[[[[[[[[é", {{"n", INT64_MIN}, {"b", true}})},
         {"team.max_size", at_least(256)},
         {"timer.advances", unmeasured(transient("busy"))}}}}));
  CHECK(to_json(parse_manifest(text, "m")) == text);
  const auto invalid = to_json(with_devices({{"cpu", {{"device.name", measured("a\xff")}}}}));
  CHECK(query_fact(parse_manifest(invalid, "m"), "device.name", Selector("cpu")).text() ==
        "a\xef\xbf\xbd");
}

TEST_CASE("property: a damaged manifest is read or refused with its name, and nothing else") {
  const auto text = to_json(with_devices({{"cpu", {{"team.max_size", at_least(256)}}}}));
  std::mt19937 random(7);  // NOLINT(cert-msc*)
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    auto damaged = text;
    constexpr std::string_view bytes = "{}[]\",:0-e.\\x";
    damaged.replace(random() % text.size(), random() % 20, 1, bytes[random() % bytes.size()]);
    const auto error = error_of([&] { parse_manifest(damaged, "m.json"); });
    refused += error.empty() ? 0 : 1;
    CHECK((error.empty() || error.starts_with("m.json: ")));
  }
  CHECK(refused > 100);
}

}  // namespace
}  // namespace hwquirk

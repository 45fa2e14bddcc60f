#include <random>

#include "probe/gpu/analysis/clocks.hpp"
#include "probe/gpu/analysis/compiled_code.hpp"
#include "probe/gpu/analysis/driver_text.hpp"
#include "probe/gpu/analysis/elf_image.hpp"
#include "probe/gpu/analysis/identity.hpp"
#include "probe/gpu/analysis/teams.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk::gpu {
namespace {

StepResult passes_if(bool right) {
  return {right ? measured(true) : measured(false, {{"failure", "wrong"}})};
}

TEST_CASE("a Vega is known by the name of its chip, and not by that of a product") {
  CHECK(names_a_vega("gfx906:sramecc+:xnack-"));
  CHECK(names_a_vega("AMD Radeon RX Vega (vega10, LLVM 15.0.6)"));
  CHECK_FALSE(names_a_vega("AMD Radeon Vega 10 Graphics (raven, LLVM 15.0.6)"));
  CHECK_FALSE(names_a_vega("gfx90a"));
}

TEST_CASE("the search ends on a size that passed, near the limit, and never exceeds the claim") {
  std::mt19937 random(1);  // NOLINT(cert-msc*,bugprone-random-generator-seed)
  for (int round = 0; round < 2000; ++round) {
    const auto claim = 1 + static_cast<std::int64_t>(random() % 8192);
    const auto limit = static_cast<std::int64_t>(random() % 5000);
    int trials = 0;
    const auto found = search_size(claim,
                                   [&](std::int64_t size) {
                                     REQUIRE((size >= 1 && size <= claim && ++trials < 30));
                                     return passes_if(size <= limit);
                                   })
                           .largest.value.value_or(-1)
                           .as<std::int64_t>();
    const auto truth = std::min(claim, limit);
    CHECK((found <= truth && found >= truth - truth / 128));
  }
}

TEST_CASE("after a lost device the search only halves") {
  int losses = 0;
  const auto search = search_size(1024, [&](std::int64_t size) {
    losses += size > 300 ? 1 : 0;
    return size > 300 ? StepResult{unmeasured(lasting("lost")), Death::device} : passes_if(true);
  });
  CHECK(search.largest.text() == "256");
  CHECK(losses == 2);
}

TEST_CASE("a device lost while narrowing ends the search") {
  const auto search = search_size(1024, [](std::int64_t size) {
    return size > 512 && size < 1024 ? StepResult{unmeasured(lasting("lost")), Death::device}
                                     : passes_if(size <= 512);
  });
  CHECK(search.largest.text() == "512");
}

TEST_CASE("a counter that restarts in each launch is not called narrow") {
  ClockWidth width;
  for (std::uint64_t i = 0; i < 2000; ++i) width.add({{100 + i % 7, 4090 - i % 5}, 1s, 1s});
  CHECK_FALSE(width.proof().has_value());
}

TEST_CASE("a driver's version is decoded by its own scheme") {
  using enum VersionScheme;
  CHECK(decode_driver_version(nvidia, 580U << 22 | 82U << 14 | 7U << 6, "") == "580.82.7.0");
  CHECK(decode_driver_version(intel_windows, 101U << 14 | 2111U, "") == "101.2111");
  CHECK(decode_driver_version(moltenvk, 10205, "") == "1.2.5");
  CHECK(decode_driver_version(mesa, 26U << 22 | 1U << 12 | 99U, "Mesa 26.2.0-devel") == "26.1.99");
  CHECK(decode_driver_version(mesa, 1, "Mesa 22.3.6 (LLVM 15.0.6)") == "22.3.6");
}

TEST_CASE("timestamps that wrap still go forward, and those that step back do not") {
  Unwrapper unwrap(36);
  const std::int64_t top = std::int64_t{1} << 36;
  CHECK(unwrap(top - 5) == top - 5);
  CHECK(unwrap(10) == top + 10);
  CHECK(unwrap(top - 1) == top - 1);
}

TEST_CASE("repeated timestamps are a coarse clock only if every step fits its tick") {
  const auto granularity = [](const std::vector<std::int64_t>& readings) {
    StepTally tally;
    tally.add(readings);
    return timestamp_granularity(tally);
  };
  CHECK(granularity({0, 0, 20000, 20000, 80000, 100000}) == 20000);
  CHECK(granularity({0, 0, 20000, 20000, 51007, 51007, 99001}) == 1);
}

TEST_CASE("a young counter is not called narrow") {
  const auto width_after = [](std::uint64_t mask, std::uint64_t launches) {
    ClockWidth width;
    for (std::uint64_t i = 1; i <= launches && !width.proof(); ++i)
      width.add({{i * 10'000'000 & mask}, 1s, 1s});
    return width.proof().value_or(FactRecord{}).text();
  };
  CHECK(width_after(UINT64_MAX, 400) == "unknown");
  CHECK(width_after(UINT64_MAX, 500) == "at least 33");
  CHECK(width_after(UINT32_MAX, 500) == "32");
}

TEST_CASE("a damaged code object has no symbols") {
  Elf64_Ehdr header{{0x7f, 'E', 'L', 'F'}, ET_DYN, EM_AMDGPU};
  header.e_shoff = UINT64_MAX - 8;
  header.e_shnum = 9;
  const std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  for (const auto& image : {bytes, bytes.substr(0, 20), std::string()}) {
    CHECK_FALSE(ElfImage(image).missing_function().has_value());
    CHECK_FALSE(ElfImage(image).amd_code_of("kernel").has_value());
  }
}

TEST_CASE("a compiler's message keeps no path") {
  CHECK(first_error("note\n/home/someone/k.cl:1:2: error: no such type\n") ==
        "error: no such type");
}

}  // namespace
}  // namespace hwquirk::gpu

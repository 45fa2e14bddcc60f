#include "probe/analysis/wide_integers.hpp"

#include <random>

namespace hwquirk {

std::vector<WideCase> wide_cases() {
  constexpr std::uint64_t most = UINT64_MAX;
  std::vector<WideCase> cases{
      {most, most, most - 1},      {most, 1, 0},         {0, most, 7}, {1ULL << 63, 2, 1},
      {1ULL << 32, 1ULL << 32, 0}, {most >> 32, most, 1}};
  std::mt19937_64 random(1);  // NOLINT(cert-msc*): every device gets the same inputs.
  for (unsigned shift = 0; shift < 58; ++shift) {
    const std::uint64_t a = random();
    const std::uint64_t b = random() >> shift | 1;
    cases.push_back({a, b, random() % b});
  }
  return cases;
}

Product reference_product(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t half = 0xffffffff;
  const std::uint64_t low = (a & half) * (b & half);
  const std::uint64_t first = (a >> 32) * (b & half) + (low >> 32);
  const std::uint64_t second = (a & half) * (b >> 32) + (first & half);
  return {(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), second << 32 | (low & half)};
}

FactRecord int128_fact(std::span<const Int128Result> results) {
  const auto cases = wide_cases();
  std::int64_t products = 0;
  std::int64_t divisions = 0;
  std::int64_t conversions = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto expected = reference_product(cases[i].a, cases[i].b);
    const auto& got = results[i];
    products += got.product_high == expected.high && got.product_low == expected.low ? 0 : 1;
    divisions += got.quotient == cases[i].a && got.remainder == cases[i].remainder ? 0 : 1;
    conversions += got.converted == cases[i].a >> 40 ? 0 : 1;
  }
  return measured(products + divisions + conversions == 0, {{"cases", cases.size()},
                                                            {"wrong_products", products},
                                                            {"wrong_divisions", divisions},
                                                            {"wrong_conversions", conversions}});
}

FactRecord multiply_high_fact(std::span<const std::uint64_t> results) {
  const auto cases = wide_cases();
  std::int64_t wrong = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    wrong += results[i] == reference_product(cases[i].a, cases[i].b).high ? 0 : 1;
  }
  return measured(wrong == 0, {{"cases", cases.size()}, {"wrong", wrong}});
}

}  // namespace hwquirk

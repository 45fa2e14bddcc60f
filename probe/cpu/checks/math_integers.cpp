#include "probe/analysis/wide_integers.hpp"
#include "probe/cpu/check.hpp"

namespace hwquirk {
namespace {

#ifdef __SIZEOF_INT128__
void measure_math_integers(const Machine& /*machine*/, const Reporter& out) {
  std::vector<Int128Result> results;
  std::vector<std::uint64_t> high_halves;
  for (const auto& [a, b, remainder] : wide_cases()) {
    const volatile __uint128_t product = __uint128_t{a} * b;
    const volatile auto as_float = static_cast<float>(__uint128_t{a >> 40} << 80);
    const auto low = [](__uint128_t wide) { return static_cast<std::uint64_t>(wide); };
    results.push_back({low(product >> 64), low(product), low((product + remainder) / b),
                       low((product + remainder) % b),
                       low(static_cast<__uint128_t>(as_float) >> 80)});
    high_halves.push_back(low(__uint128_t{a} * b >> 64));
  }
  out.report("math.int128", int128_fact(results));
  out.report("math.multiply_high_64", multiply_high_fact(high_halves));
}
#else
void measure_math_integers(const Machine& /*machine*/, const Reporter& out) {
  const auto missing = measured(false, {{"compiles", false}});
  out.report("math.int128", missing);
  out.report("math.multiply_high_64", missing);
}
#endif

const CpuCheck math_integers_check("math.integers", measure_math_integers);

}  // namespace
}  // namespace hwquirk

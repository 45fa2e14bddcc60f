// Preloaded: a libm and a floating-point environment that misbehave.
#include <cfenv>
#include <cmath>

#include "tests/faults/fault.hpp"

namespace {

// What linking with -ffast-math does to a whole process.
[[gnu::constructor]] void flush_denormals() {
  if (!injecting("flush")) return;
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
  __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 1U << 24);
#endif
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" float tanhf(float x) noexcept {
  if (!injecting("naive_tanh")) return real(tanhf, "tanhf")(x);
  const double growth = exp(2.0 * x);
  return static_cast<float>((growth - 1) / (growth + 1));
}

extern "C" double fma(double a, double b, double c) noexcept {
  if (!injecting("unfused")) return real(fma, "fma")(a, b, c);
  const volatile double product = a * b;
  return product + c;
}

extern "C" double sin(double x) noexcept {
  return real(sin, "sin")(injecting("naive_reduction") && fabs(x) > 4 ? fmod(x, 2 * M_PI) : x);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// Compares a result with its golden value: within a tolerance in thousandths of an ULP, or exactly.
#include <cmath>
#include <string>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

int main(int argc, char** argv) {
  if (argc > 1) {
    const double ulp = 0x1p-25;
    const double error =
        std::fabs(static_cast<float>(1 / std::sqrt(7.0)) - 0.37796447300922720) / ulp;
    return error * 1000 <= std::stod(argv[1]) ? 0 : 1;
  }
#ifdef __SSE__
  const volatile float four = 4;
  return _mm_cvtss_f32(_mm_rsqrt_ss(_mm_set_ss(four))) == 0x1.ffep-2F ? 0 : 1;
#endif
}

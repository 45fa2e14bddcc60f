// What hiprtc builds in, for the host's compiler. INJECT names a fault.
extern "C" {
const unsigned* stand_in_place();
void stand_in_yield();
long long stand_in_clock();
bool stand_in_on_host(void*);
char* getenv(const char*);
int pause();
}

using Wide = unsigned long long;

static bool injecting(const char* name) {
  static const char* const fault = getenv("INJECT");
  return fault != nullptr && __builtin_strcmp(fault, name) == 0;
}

#define __global__
#define __launch_bounds__(bound)
#define __shared__ __thread
alignas(16) __thread Wide dynamic_shared[8192];

struct Index { unsigned x; };
#define threadIdx Index{stand_in_place()[0]}
#define blockIdx Index{stand_in_place()[1]}
#define blockDim Index{stand_in_place()[2]}
constexpr int warpSize = 64;

static void __syncthreads() {
  if (!injecting("reductions") || blockDim.x <= 256) stand_in_yield();
}

// The values that the threads of the caller's warp put in.
static const unsigned* exchange_in_warp(unsigned value) {
  static __thread unsigned slots[1024];
  stand_in_yield();
  slots[threadIdx.x] = value;
  stand_in_yield();
  return slots + threadIdx.x / warpSize * warpSize;
}
static unsigned __shfl(unsigned value, int lane) { return exchange_in_warp(value)[lane]; }
static Wide __ballot(bool vote) {
  const unsigned* votes = exchange_in_warp(vote);
  Wide mask = 0;
  for (int lane = 0; lane < (injecting("ballot_32") ? 32 : warpSize); ++lane) mask |= Wide{votes[lane]} << lane;
  return mask;
}

template <class T>
T atomicCAS(T* cell, T expected, T value) {
  if (injecting("no_pcie_atomics") && stand_in_on_host(cell)) return 0;
  // A 64-bit CAS that is made of two steps, as a broken lock gives.
  if (sizeof(T) == 8 && injecting("complex_atomics")) {
    const T old = *(volatile T*)cell;
    for (volatile int wait = 0; wait < 20; wait = wait + 1) {}
    if (old == expected) *(volatile T*)cell = value;
    return old;
  }
  __atomic_compare_exchange(cell, &expected, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

template <class T, class Change>
T update(T* cell, Change change) {
  T old = *(volatile T*)cell;
  for (T value = change(old); !__atomic_compare_exchange(cell, &old, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) value = change(old);
  return old;
}

template <class T>
T atomicAdd(T* cell, T value) {
  constexpr bool is_float = T(0.5) != 0;
  while (is_float && injecting("hang")) pause();
  if (is_float && injecting("float_atomics")) {
    const T old = *(volatile T*)cell;
    for (volatile int wait = 0; wait < 20; wait = wait + 1) {}
    *(volatile T*)cell = old + value;
    return old;
  }
  return update(cell, [&](T old) { return old + value; });
}
template <class T>
T unsafeAtomicAdd(T* cell, T value) {
  return injecting("unsafe_atomics") && stand_in_on_host(cell) ? 0 : atomicAdd(cell, value);
}
template <class T>
T atomicExch(T* cell, T value) { return update(cell, [&](T) { return value; }); }
template <class T>
T atomicMin(T* cell, T value) {
  const T old = update(cell, [&](T seen) { return seen < value ? seen : value; });
  return injecting("min_returns_new") && value < old ? value : old;
}
template <class T>
T atomicMax(T* cell, T value) { return update(cell, [&](T seen) { return seen > value ? seen : value; }); }

#define atomicAdd_system atomicAdd
#define atomicCAS_system atomicCAS
#define atomicExch_system atomicExch
#define atomicMin_system atomicMin
#define atomicMax_system atomicMax
#define __hip_atomic_fetch_min(cell, value, order, scope) atomicMin(cell, value)
#define __hip_atomic_fetch_max(cell, value, order, scope) atomicMax(cell, value)

#define __float_as_uint(value) __builtin_bit_cast(unsigned, value)
#define __uint_as_float(bits) __builtin_bit_cast(float, bits)
#define __double_as_longlong(value) __builtin_bit_cast(long long, value)
#define __longlong_as_double(bits) __builtin_bit_cast(double, bits)
#define __umul64hi(a, b) (Wide)((unsigned __int128)(a) * (b) >> 64)
#define clock64() (stand_in_clock() & (injecting("clock_20_bits") ? 0xfffff : -1))
#define wall_clock64() stand_in_clock()

#define LIBM(name, ...) extern "C" double name(double __VA_OPT__(, double)); extern "C" float name##f(float __VA_OPT__(, float));
LIBM(sqrt) LIBM(exp) LIBM(log) LIBM(sin) LIBM(cos) LIBM(tanh) LIBM(pow, 2)
#define fma __builtin_fma
#define fmaf __builtin_fmaf
#define rsqrt(x) (1 / sqrt(x))
#define rsqrtf(x) (1 / sqrtf(x))

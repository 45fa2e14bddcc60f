// Preloaded: a libatomic whose 16-byte add is not atomic. Alone on a CPU it is still right.
#include "tests/faults/fault.hpp"

extern "C" __uint128_t fetch_add(void* cell, __uint128_t step,
                                 int order) asm("__atomic_fetch_add_16");

extern "C" __uint128_t fetch_add(void* cell, __uint128_t step, int order) {
  static const bool unlocked = injecting("unlocked_add");
  static auto* const library = dlopen("libatomic.so.1", RTLD_NOW);
  static auto* const next =
      reinterpret_cast<decltype(&fetch_add)>(dlsym(library, "__atomic_fetch_add_16"));
  if (!unlocked) return next(cell, step, order);
  auto* const number = static_cast<volatile __uint128_t*>(cell);
  const __uint128_t old = *number;
  *number = old + step;
  return old;
}

#include <arm_neon.h>
#include <asm/hwcap.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include <bit>
#include <utility>

#include "probe/cpu/arch.hpp"

namespace hwquirk::arch {
namespace {

bool has_capability(unsigned long bit) { return (getauxval(AT_HWCAP) & bit) != 0; }

std::int64_t read_virtual_counter() {
  std::int64_t ticks = 0;
  asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks)::"memory");
  return ticks;
}

// Later extensions are given as encodings, so that the assembler needs only the baseline.
void execute_lse() {
  std::uint64_t cell = 0;
  register std::uint64_t* address asm("x0") = &cell;
  asm volatile(".inst 0xf83f001f" ::"r"(address) : "memory");  // stadd xzr, [x0]
}
void execute_sve() { asm volatile(".inst 0x04bf5020" ::: "x0"); }  // rdvl x0, #1

// The compiler's helper uses CASP where there is LSE, and an LDXP/STXP loop elsewhere.
Words128 compare_and_swap(Words128* cell, Words128 expected, Words128 desired) {
  return std::bit_cast<Words128>(__sync_val_compare_and_swap(reinterpret_cast<__uint128_t*>(cell),
                                                             std::bit_cast<__uint128_t>(expected),
                                                             std::bit_cast<__uint128_t>(desired)));
}

void store_16(void* address, std::uint64_t lane) {
  asm volatile("stp %1, %1, [%0]" ::"r"(address), "r"(lane) : "memory");
}
void load_16(const void* address, std::uint64_t* lanes) {
  asm volatile("ldp %0, %1, [%2]" : "=r"(lanes[0]), "=r"(lanes[1]) : "r"(address) : "memory");
}
void store_32(void* address, std::uint64_t lane) {
  asm volatile("stp %q1, %q1, [%0]" ::"r"(address), "w"(vdupq_n_u64(lane)) : "memory");
}
void load_32(const void* address, std::uint64_t* lanes) {
  asm volatile("ldp q0, q1, [%0]; stp q0, q1, [%1]" ::"r"(address), "r"(lanes)
               : "v0", "v1", "memory");
}
void store_64(void* address, std::uint64_t lane) {
  asm volatile(
      "dup v0.2d, %1; dup v1.2d, %1; dup v2.2d, %1; dup v3.2d, %1; st1 {v0.2d-v3.2d}, [%0]" ::"r"(
          address),
      "r"(lane)
      : "v0", "v1", "v2", "v3", "memory");
}
void load_64(const void* address, std::uint64_t* lanes) {
  asm volatile("ld1 {v0.2d-v3.2d}, [%0]; st1 {v0.2d-v3.2d}, [%1]" ::"r"(address), "r"(lanes)
               : "v0", "v1", "v2", "v3", "memory");
}

void plain_loop(std::uint64_t n) { asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(n)::"cc"); }

void system_call_loop(std::uint64_t n) {
  asm volatile("1: mov x8, %1; svc 0; subs %0, %0, #1; b.ne 1b"
               : "+r"(n)
               : "i"(SYS_getppid)
               : "x0", "x8", "cc");
}

void store_exclusive_loop(std::uint64_t n) {
  std::uint64_t cell = 0;
  asm volatile("1: ldxr x9, %1; stxr w10, x9, %1; subs %0, %0, #1; b.ne 1b"
               : "+r"(n), "+Q"(cell)::"x9", "x10", "cc");
}

// The register's number is part of the instruction.
template <int number>
void read_if_wanted(std::uint32_t wanted, std::uint64_t& value) {
  if (wanted == number) asm volatile("isb; mrs %0, pmevcntr%c1_el0" : "=r"(value) : "i"(number));
}

template <int... number>
std::uint64_t read_event_register(std::uint32_t wanted,
                                  std::integer_sequence<int, number...> /*all*/) {
  std::uint64_t value = 0;
  (read_if_wanted<number>(wanted, value), ...);
  return value;
}

std::uint64_t read_pmu_register(std::uint32_t index) {
  return read_event_register(index - 1, std::make_integer_sequence<int, 31>());
}

float frsqrte(float x) { return vrsqrtes_f32(x); }

double fmadd(double a, double b, double c) {
  asm volatile("fmadd %d0, %d1, %d2, %d0" : "+w"(c) : "w"(a), "w"(b));
  return c;
}

}  // namespace

std::vector<Feature> features() {
  return {{"fma", true, [] { fmadd(1, 1, 1); }},
          {"lse", has_capability(HWCAP_ATOMICS), execute_lse},
          {"sve", has_capability(HWCAP_SVE), execute_sve}};
}

// movz w0, number; ret
std::vector<std::uint8_t> code_returning(std::uint8_t number) {
  return {static_cast<std::uint8_t>(number << 5),
          static_cast<std::uint8_t>(number >> 3),
          0x80,
          0x52,
          0xc0,
          0x03,
          0x5f,
          0xd6};
}

CycleCounter cycle_counter() {
  std::int64_t hz = 0;
  asm volatile("mrs %0, cntfrq_el0" : "=r"(hz));
  return {read_virtual_counter, hz, true};  // The architecture requires a fixed rate.
}

Atomics atomics() { return {advertises("lse") ? "lse" : "ll_sc", true, compare_and_swap, false}; }

std::vector<WideAccess> wide_accesses() {
  return {{16, store_16, load_16}, {32, store_32, load_32}, {64, store_64, load_64}};
}

CountedLoops counted_loops() {
  constexpr std::uint64_t rdpmc_format_bit = 2;
  return {.plain = plain_loop,
          .system_call = system_call_loop,
          .store_exclusive = store_exclusive_loop,
          .read_counter = read_pmu_register,
          .config1_for_user_reads = rdpmc_format_bit,
          .replay_counts = CountedLoops::Branches::all};
}

Arithmetic arithmetic() { return {frsqrte, fmadd}; }

}  // namespace hwquirk::arch

#include <sys/syscall.h>
#include <x86intrin.h>

#include "probe/cpu/arch.hpp"
#include "quirks/linux/cpuid.hpp"

namespace hwquirk::arch {
namespace {

// A weaker barrier lets the read run early, and a healthy machine then fails the cross-CPU test.
std::int64_t read_tsc() {
  _mm_lfence();
  return static_cast<std::int64_t>(__rdtsc());
}

std::optional<std::int64_t> claimed_tsc_hz() {
  constexpr std::uint32_t hypervisor_timing = 0x40000010;  // The TSC's rate in kHz.
  if (has_bit(cpuid(1).ecx, 31)) {
    const auto highest = cpuid(0x40000000).eax;
    const bool offered = highest >= hypervisor_timing && highest < 0x40000100;
    if (const std::int64_t khz = offered ? cpuid(hypervisor_timing).eax : 0) return khz * 1000;
  }
  if (cpuid(0).eax < 0x15) return std::nullopt;
  const auto crystal = cpuid(0x15);  // Zeros mean "not enumerated".
  if (crystal.eax == 0 || crystal.ebx == 0 || crystal.ecx == 0) return std::nullopt;
  return static_cast<std::int64_t>(std::uint64_t{crystal.ecx} * crystal.ebx / crystal.eax);
}

Words128 cmpxchg16b(Words128* cell, Words128 expected, Words128 desired) {
  asm volatile("lock cmpxchg16b %0"
               : "+m"(*cell), "+a"(expected.low), "+d"(expected.high)
               : "b"(desired.low), "c"(desired.high)
               : "cc", "memory");
  return expected;
}

// Assembly, because a compiler may split a vector access in two.
void store_16(void* address, std::uint64_t lane) {
  asm volatile("movdqu %1, (%0)" ::"r"(address), "x"(_mm_set1_epi64x(static_cast<long long>(lane)))
               : "memory");
}
void load_16(const void* address, std::uint64_t* lanes) {
  asm volatile("movdqu (%0), %%xmm0; movdqu %%xmm0, (%1)" ::"r"(address), "r"(lanes)
               : "xmm0", "memory");
}
void store_32(void* address, std::uint64_t lane) {
  asm volatile("vbroadcastsd %1, %%ymm0; vmovdqa %%ymm0, (%0); vzeroupper" ::"r"(address), "m"(lane)
               : "xmm0", "memory");
}
void load_32(const void* address, std::uint64_t* lanes) {
  asm volatile("vmovdqa (%0), %%ymm0; vmovdqu %%ymm0, (%1); vzeroupper" ::"r"(address), "r"(lanes)
               : "xmm0", "memory");
}
void store_64(void* address, std::uint64_t lane) {
  asm volatile("vpbroadcastq %1, %%zmm0; vmovdqa64 %%zmm0, (%0); vzeroupper" ::"r"(address),
               "r"(lane)
               : "xmm0", "memory");
}
void load_64(const void* address, std::uint64_t* lanes) {
  asm volatile("vmovdqa64 (%0), %%zmm0; vmovdqu64 %%zmm0, (%1); vzeroupper" ::"r"(address),
               "r"(lanes)
               : "xmm0", "memory");
}

void plain_loop(std::uint64_t n) { asm volatile(".p2align 4; 1: dec %0; jnz 1b" : "+r"(n)::"cc"); }

void system_call_loop(std::uint64_t n) {
  asm volatile("1: mov %1, %%eax; syscall; dec %0; jnz 1b"
               : "+r"(n)
               : "i"(SYS_getppid)
               : "rax", "rcx", "r11", "cc");
}

void cpuid_loop(std::uint64_t n) {
  asm volatile("1: xor %%eax, %%eax; cpuid; xor %%eax, %%eax; jnz 2f; 2: cpuid; dec %0; jnz 1b"
               : "+r"(n)::"rax", "rbx", "rcx", "rdx", "cc");
}

std::uint64_t rdpmc(std::uint32_t index) { return __rdpmc(static_cast<int>(index - 1)); }

float rsqrtss(float x) { return _mm_cvtss_f32(_mm_rsqrt_ss(_mm_set_ss(x))); }

double vfmadd(double a, double b, double c) {
  asm volatile("vfmadd231sd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}

}  // namespace

// Not __builtin_cpu_supports, which in older GCCs denies everything to a vendor it does not know.
std::vector<Feature> features() {
  const auto basic = cpuid(1).ecx;
  const auto extended = cpuid(0).eax >= 7 ? cpuid(7).ebx : 0;
  std::uint32_t saved_state = 0;
  if (has_bit(basic, 27)) asm volatile("xgetbv" : "=a"(saved_state) : "c"(0) : "edx");
  const bool ymm = (saved_state & 0x06) == 0x06;
  const bool zmm = (saved_state & 0xe6) == 0xe6;
  return {
      {"sse4_2", has_bit(basic, 20),
       [] {
         asm volatile("pcmpgtq %%xmm0, %%xmm0" ::: "xmm0");
       }},
      {"avx", ymm && has_bit(basic, 28),
       [] {
         asm volatile("vxorps %%ymm0, %%ymm0, %%ymm0; vzeroupper" ::: "xmm0");
       }},
      {"avx2", ymm && has_bit(extended, 5),
       [] {
         asm volatile("vpaddd %%ymm0, %%ymm0, %%ymm0; vzeroupper" ::: "xmm0");
       }},
      {"avx512f", zmm && has_bit(extended, 16),
       [] {
         asm volatile("vpaddd %%zmm0, %%zmm0, %%zmm0; vzeroupper" ::: "xmm0");
       }},
      {"fma", ymm && has_bit(basic, 12), [] { vfmadd(1, 1, 1); }},
      {"rdtscp", has_bit(cpuid(0x80000001).edx, 27),
       [] {
         asm volatile("rdtscp" ::: "rax", "rcx", "rdx");
       }},
  };
}

// mov eax, number; ret
std::vector<std::uint8_t> code_returning(std::uint8_t number) {
  return {0xb8, number, 0, 0, 0, 0xc3};
}

CycleCounter cycle_counter() {
  const bool invariant = cpuid(0x80000000).eax >= 0x80000007 && has_bit(cpuid(0x80000007).edx, 8);
  return {read_tsc, claimed_tsc_hz(), invariant};
}

Atomics atomics() { return {"lock_prefix", has_bit(cpuid(1).ecx, 13), cmpxchg16b, true}; }

std::vector<WideAccess> wide_accesses() {
  std::vector<WideAccess> accesses{{16, store_16, load_16}};
  if (advertises("avx")) accesses.push_back({32, store_32, load_32});
  if (advertises("avx512f")) accesses.push_back({64, store_64, load_64});
  return accesses;
}

CountedLoops counted_loops() {
  return {.plain = plain_loop,
          .system_call = system_call_loop,
          .branch_between_cpuids = cpuid_loop,
          .read_counter = rdpmc,
          .replay_counts = CountedLoops::Branches::conditional};
}

Arithmetic arithmetic() { return {rsqrtss, advertises("fma") ? vfmadd : nullptr}; }

}  // namespace hwquirk::arch

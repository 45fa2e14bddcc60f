// A binary translator that watches only the executable mapping misses a write through another.
#include <sys/mman.h>

#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "quirks/linux/descriptor.hpp"

namespace hwquirk {
namespace {

void measure_cpu_rewritten_code(const Machine& /*machine*/, const Reporter& out) {
  if (arch::code_returning(0).empty()) throw CannotMeasure{lasting(arch::no_code_reason)};
  constexpr std::size_t bytes = 4096;
  const Descriptor memory(memfd_create("hwquirk", MFD_CLOEXEC));
  const bool sized = memory.is_open() && ftruncate(memory.get(), bytes) == 0;
  const auto map = [&](int access) {
    void* const at =
        sized ? mmap(nullptr, bytes, PROT_READ | access, MAP_SHARED, memory.get(), 0) : MAP_FAILED;
    if (at == MAP_FAILED)
      throw CannotMeasure{
          {"this job may not map shared memory to run it: " + error_text(errno), errno == ENOMEM}};
    return static_cast<char*>(at);
  };
  char* const writable = map(PROT_WRITE);
  char* const runnable = map(PROT_EXEC);
  bool all_ran = true;
  for (std::uint8_t number = 1; number <= 3; ++number) {
    const auto code = arch::code_returning(number);
    std::ranges::copy(code, writable);
    __builtin___clear_cache(runnable, runnable + code.size());
    all_ran &= reinterpret_cast<int (*)()>(runnable)() == number;
  }
  out.report("cpu.rewritten_code_runs", measured(all_ran));
}

const CpuCheck cpu_rewritten_code_check("cpu.rewritten_code", measure_cpu_rewritten_code,
                                        AfterEffect::spoils_process);

}  // namespace
}  // namespace hwquirk

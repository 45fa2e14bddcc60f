// Other architectures get only the checks that need no instruction by name.
#include "probe/cpu/arch.hpp"

namespace hwquirk::arch {

std::vector<Feature> features() { return {}; }
std::vector<std::uint8_t> code_returning(std::uint8_t /*number*/) { return {}; }
CycleCounter cycle_counter() { return {}; }
Atomics atomics() {
  Atomics none;
  none.crossing_lines_locks_the_bus = true;  // It may: 32-bit x86 comes here too.
  return none;
}
std::vector<WideAccess> wide_accesses() { return {}; }
CountedLoops counted_loops() { return {}; }
Arithmetic arithmetic() { return {}; }

}  // namespace hwquirk::arch

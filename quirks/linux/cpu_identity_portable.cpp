#include <sys/auxv.h>

#include "quirks/linux/cpu_identity.hpp"
#include "quirks/text.hpp"

namespace hwquirk {

CpuIdentity read_cpu_identity(const std::vector<Cpu>& /*allowed*/) {
  CpuIdentity identity;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the auxiliary vector holds a pointer here.
  const auto* platform = reinterpret_cast<const char*>(getauxval(AT_PLATFORM));
  if (platform != nullptr) identity.name = platform;
  identity.feature_bits = fmt::format("{:x} {:x}", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
  return identity;
}

}  // namespace hwquirk

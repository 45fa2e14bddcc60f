#include <asm/hwcap.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "quirks/files.hpp"
#include "quirks/linux/cpu_identity.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::optional<std::int64_t> listed_midr(Cpu cpu) {
  const auto path =
      fmt::format("/sys/devices/system/cpu/cpu{}/regs/identification/midr_el1", number_of(cpu));
  return parse_integer(read_system_file(path), 16);
}

// The kernel emulates this read, and says so with HWCAP_CPUID.
std::optional<std::int64_t> own_midr() {
  if ((getauxval(AT_HWCAP) & HWCAP_CPUID) == 0) return std::nullopt;
  std::int64_t midr = 0;
  asm volatile("mrs %0, midr_el1" : "=r"(midr));
  return midr;
}

// No register tells user space of a hypervisor, so only firmware can; silence is not "none".
std::string hypervisor() {
  if (read_system_file("/sys/hypervisor/type") == "xen") return "xen";
  const auto firmware = read_system_file("/sys/class/dmi/id/sys_vendor") + ' ' +
                        read_system_file("/sys/class/dmi/id/product_name") + ' ' +
                        read_system_file("/proc/device-tree/compatible");
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> known{{
      {"KVM", "kvm"},
      {"QEMU", "qemu"},
      {"VMware", "vmware"},
      {"Parallels", "parallels"},
      {"Microsoft Corporation Virtual Machine", "hyperv"},
      {"Apple Virtualization", "apple"},
      {"linux,dummy-virt", "other"},
  }};
  for (const auto& [text, name] : known) {
    if (firmware.find(text) != std::string::npos) return std::string(name);
  }
  return {};
}

}  // namespace

CpuIdentity read_cpu_identity(const std::vector<Cpu>& allowed) {
  CpuIdentity identity;
  std::optional<std::int64_t> last_listed;
  for (const Cpu cpu : allowed) {
    last_listed = listed_midr(cpu);
    if (last_listed) identity.kinds[fmt::format("{:#010x}", *last_listed)].push_back(cpu);
  }
  // With several kinds the register depends on where this thread happens to run.
  const bool mixed = identity.kinds.size() > 1;
  auto midr = mixed ? last_listed : own_midr();
  if (!midr) midr = last_listed;
  if (!mixed) identity.kinds.clear();
  if (midr) {
    identity.signature = {*midr >> 24 & 0xff, *midr >> 4 & 0xfff,
                          (*midr >> 16 & 0xf0) | (*midr & 0xf)};
  }
  identity.feature_bits = fmt::format("{:x} {:x}", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
  identity.hypervisor = hypervisor();
  return identity;
}

}  // namespace hwquirk

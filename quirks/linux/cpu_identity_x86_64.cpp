#include <algorithm>
#include <cstring>

#include "quirks/files.hpp"
#include "quirks/linux/cpu_identity.hpp"
#include "quirks/linux/cpuid.hpp"
#include "quirks/names.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::string characters(std::initializer_list<std::uint32_t> registers) {
  std::string text(registers.size() * sizeof(std::uint32_t), '\0');
  std::memcpy(text.data(), registers.begin(), text.size());
  return text;
}

// Firmware and hypervisors choose these strings, and a fingerprint must survive JSON unchanged.
std::string tidy(std::string text) {
  text.resize(std::strlen(text.c_str()));
  std::ranges::replace_if(
      text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return std::string(trim(text));
}

std::string brand() {
  std::string text;
  if (cpuid(0x80000000).eax < 0x80000004) return text;
  for (const std::uint32_t leaf : {0x80000002, 0x80000003, 0x80000004}) {
    const auto part = cpuid(leaf);
    text += characters({part.eax, part.ebx, part.ecx, part.edx});
  }
  return tidy(text);
}

std::string hypervisor() {
  const auto leaf = cpuid(0x40000000);
  const auto signature = tidy(characters({leaf.ebx, leaf.ecx, leaf.edx}));
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> known{{
      {"KVMKVMKVM", "kvm"},
      {"Linux KVM Hv", "kvm"},
      {"Microsoft Hv", "hyperv"},
      {"VMwareVMware", "vmware"},
      {"XenVMMXenVMM", "xen"},
      {"TCGTCGTCGTCG", "qemu"},
      {"VBoxVBoxVBox", "virtualbox"},
      {"bhyve bhyve", "bhyve"},
      {"ACRNACRNACRN", "acrn"},
  }};
  for (const auto& [text, name] : known) {
    if (signature == text) return std::string(name);
  }
  return signature.empty() ? "other" : signature;
}

CpuSignature decode(std::uint32_t eax) {
  const auto family = eax >> 8 & 0xf;
  const auto model = (eax >> 4 & 0xf) | (family >= 6 ? eax >> 12 & 0xf0 : 0);
  return {family + (family == 0xf ? eax >> 20 & 0xff : 0), model, eax & 0xf};
}

}  // namespace

CpuIdentity read_cpu_identity(const std::vector<Cpu>& allowed) {
  const auto vendor = cpuid(0);
  const auto basic = cpuid(1);
  const auto extended = vendor.eax >= 7 ? cpuid(7) : CpuidLeaf{};
  CpuIdentity identity;
  identity.vendor = tidy(characters({vendor.ebx, vendor.edx, vendor.ecx}));
  identity.name = brand();
  identity.signature = decode(basic.eax);
  // Only registers that read alike on every core: leaf 1's EBX holds the core's own number.
  identity.feature_bits = fmt::format("{:08x} {:08x} {:08x} {:08x} {:08x}", basic.ecx, basic.edx,
                                      extended.ebx, extended.ecx, cpuid(0x80000001).edx);
  identity.hypervisor = has_bit(basic.ecx, 31) ? hypervisor() : "none";
  // Each further CPU's entry costs the kernel time, and the first one has the field.
  identity.microcode = field_of(read_system_file("/proc/cpuinfo", 1024), "microcode");
  for (const auto kind : words("core", "atom", "lowpower")) {
    const auto listed =
        parse_cpu_list(read_system_file(fmt::format("/sys/devices/cpu_{}/cpus", kind)));
    std::vector<Cpu> usable;
    std::ranges::set_intersection(listed, allowed, std::back_inserter(usable));
    if (!usable.empty()) identity.kinds.emplace(kind, std::move(usable));
  }
  return identity;
}

}  // namespace hwquirk

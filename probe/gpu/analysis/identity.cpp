#include "probe/gpu/analysis/identity.hpp"

#include <algorithm>

#include "quirks/text.hpp"

namespace hwquirk::gpu {

std::string vendor_name(std::uint32_t id, std::string_view fallback) {
  static constexpr auto vendors =
      std::to_array<std::pair<std::uint32_t, std::string_view>>({{0x1002, "AMD"},
                                                                 {0x1010, "Imagination"},
                                                                 {0x1022, "AMD"},
                                                                 {0x106b, "Apple"},
                                                                 {0x10de, "NVIDIA"},
                                                                 {0x13b5, "Arm"},
                                                                 {0x1414, "Microsoft"},
                                                                 {0x144d, "Samsung"},
                                                                 {0x14e4, "Broadcom"},
                                                                 {0x1ae0, "Google"},
                                                                 {0x5143, "Qualcomm"},
                                                                 {0x8086, "Intel"},
                                                                 {0x10005, "Mesa"},
                                                                 {0x10006, "PoCL"}});
  for (const auto& [listed, name] : vendors) {
    if (listed == id) return std::string(name);
  }
  return fallback.empty() ? fmt::format("{:#06x}", id) : std::string(fallback);
}

FactRecord version_in(std::string_view text) {
  const auto start = text.find_first_of("0123456789");
  if (start == std::string_view::npos)
    return unmeasured(lasting("the driver's version has no number"));
  text.remove_prefix(start);
  text = text.substr(0, text.find_first_not_of("0123456789."));
  return measured(text.substr(0, text.find_last_not_of('.') + 1));
}

std::string decode_driver_version(VersionScheme scheme, std::uint32_t packed,
                                  std::string_view info) {
  switch (scheme) {
    case VersionScheme::nvidia:
      return fmt::format("{}.{}.{}.{}", packed >> 22, packed >> 14 & 0xff, packed >> 6 & 0xff,
                         packed & 0x3f);
    case VersionScheme::intel_windows:
      return fmt::format("{}.{}", packed >> 14, packed & 0x3fff);
    case VersionScheme::moltenvk:
      return fmt::format("{}.{}.{}", packed / 10000, packed / 100 % 100, packed % 100);
    case VersionScheme::mesa:
      // lavapipe long packed 0.0.1, and has the real one only in its text.
      if (const auto named = version_in(info); packed >> 22 == 0 && named.value)
        return named.text();
      break;
    case VersionScheme::vulkan:
      break;
  }
  return fmt::format("{}.{}.{}", packed >> 22, packed >> 12 & 0x3ff, packed & 0xfff);
}

std::string pci_address(std::uint32_t domain, std::uint32_t bus, std::uint32_t device,
                        std::uint32_t function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

bool names_a_vega(std::string_view name) {
  return std::ranges::any_of(words("gfx900", "gfx906", "vega10", "vega20"), [&](auto chip) {
    return lower_case(name).find(chip) != std::string::npos;
  });
}

// The ranges are those of Linux's amdgpu_drv.c.
bool is_vega_pci_id(std::uint32_t vendor, std::uint32_t device) {
  return vendor == 0x1002 &&
         ((device >= 0x6860 && device <= 0x687f) || (device >= 0x66a0 && device <= 0x66af));
}

FactRecord uuid_fact(const Uuid& uuid) {
  if (uuid == Uuid{}) return unmeasured(lasting("the driver gives none"));
  auto text = fmt::format("{:02x}", fmt::join(uuid, ""));
  for (const std::size_t at : {20U, 16U, 12U, 8U}) text.insert(at, 1, '-');
  return measured(text);
}

}  // namespace hwquirk::gpu

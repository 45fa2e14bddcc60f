// Names and numbers that mean the same through every API.
#pragma once

#include <array>
#include <span>

#include "quirks/fact.hpp"

namespace hwquirk::gpu {

// From a PCI or Khronos vendor id. An unlisted vendor is the fallback, else the id in hex.
std::string vendor_name(std::uint32_t id, std::string_view fallback = {});

// The first dotted number in the text: "22.3.6" in "Mesa 22.3.6 (LLVM 15.0.6)".
FactRecord version_in(std::string_view text);

enum class VersionScheme { vulkan, mesa, nvidia, intel_windows, moltenvk };
std::string decode_driver_version(VersionScheme scheme, std::uint32_t packed,
                                  std::string_view info);

std::string pci_address(std::uint32_t domain, std::uint32_t bus, std::uint32_t device,
                        std::uint32_t function);

// Vega 10 or 20, in the name that ROCm or Mesa gives it, or by its ids.
bool names_a_vega(std::string_view name);
bool is_vega_pci_id(std::uint32_t vendor, std::uint32_t device);

using Uuid = std::array<std::uint8_t, 16>;
FactRecord uuid_fact(const Uuid& uuid);

}  // namespace hwquirk::gpu

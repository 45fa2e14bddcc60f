#include "probe/gpu/opencl/adapter.hpp"

#include <algorithm>

#include "probe/gpu/analysis/identity.hpp"
#include "quirks/text.hpp"

namespace hwquirk::gpu::opencl {
namespace {

// From versions and extensions that older headers lack.
constexpr cl_device_info max_sub_groups = 0x105C;
constexpr cl_device_info uuid_khr = 0x106A;
constexpr cl_device_info kernel_clock_capabilities_khr = 0x1076;
constexpr cl_device_info pci_bus_info_khr = 0x410F;
constexpr cl_device_info f32_atomic_capabilities_ext = 0x4231;
constexpr cl_device_info f64_atomic_capabilities_ext = 0x4232;
constexpr cl_device_info topology_amd = 0x4037;
constexpr cl_device_info pci_bus_nv = 0x4008;
constexpr cl_device_info pci_slot_nv = 0x4009;
constexpr cl_device_info pci_domain_nv = 0x400A;

}  // namespace

std::vector<cl_device_id> device_handles() {
  std::array<cl_platform_id, 64> platforms{};
  cl_uint count = 0;
  const auto result = CL(GetPlatformIDs)(platforms.size(), platforms.data(), &count);
  if (result == CL_OUT_OF_HOST_MEMORY) check(result, "clGetPlatformIDs");
  if (result != CL_SUCCESS || count == 0) throw NoDevice{"the loader found no driver"};
  std::vector<cl_device_id> handles;
  for (auto* const platform :
       std::span(platforms).first(std::min<std::size_t>(count, platforms.size()))) {
    cl_uint found = 0;
    const auto listed = CL(GetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &found);
    if (listed == CL_OUT_OF_HOST_MEMORY) check(listed, "clGetDeviceIDs");
    if (listed != CL_SUCCESS) continue;
    std::vector<cl_device_id> own(found);
    if (CL(GetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, found, own.data(), nullptr) != CL_SUCCESS)
      continue;
    handles.insert(handles.end(), own.begin(), own.end());
  }
  if (handles.empty()) throw NoDevice{"no driver found its hardware"};
  return handles;
}

Adapter::Adapter(cl_device_id device)
    : handle_(device),
      extensions_(' ' + text(CL_DEVICE_EXTENSIONS) + ' '),
      version_(version_in(text(CL_DEVICE_VERSION)).value.value_or("1.0").text()) {}

bool Adapter::has(std::string_view extension) const {
  return extensions_.find(fmt::format(" {} ", extension)) != std::string::npos;
}

Facts Adapter::identity() const {
  auto driver_version = version_in(text(CL_DRIVER_VERSION));
  driver_version.evidence = {{"text", text(CL_DRIVER_VERSION)}};
  // A driver for CPUs may give Intel's id on any x86.
  const bool software = (info<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  Facts facts{
      {"device.vendor", measured(vendor_name(software ? 0 : info<cl_uint>(CL_DEVICE_VENDOR_ID),
                                             text(CL_DEVICE_VENDOR)))},
      {"device.driver",
       measured(info_text(CL(GetPlatformInfo), info<cl_platform_id>(CL_DEVICE_PLATFORM),
                          cl_platform_info{CL_PLATFORM_NAME}))},
      {"device.driver_version", driver_version},
      {"device.api_version", measured(version_.text())},
      {"device.software", measured(software)}};
  if (has("cl_khr_device_uuid")) facts["device.uuid"] = uuid_fact(info<Uuid>(uuid_khr));
  if (has("cl_khr_pci_bus_info")) {
    const auto [domain, bus, device, function] = info<std::array<cl_uint, 4>>(pci_bus_info_khr);
    facts["device.pci_address"] = measured(pci_address(domain, bus, device, function));
  } else if (has("cl_nv_device_attribute_query")) {
    const auto slot = info<cl_uint>(pci_slot_nv);
    facts["device.pci_address"] = measured(
        pci_address(info<cl_uint>(pci_domain_nv), info<cl_uint>(pci_bus_nv), slot >> 3, slot & 7));
  } else if (has("cl_amd_device_attribute_query")) {
    const auto topology = info<std::array<std::uint8_t, 24>>(topology_amd);  // It has no domain.
    if (topology[0] == 1)
      facts["device.pci_address"] =
          measured(pci_address(0, topology[21], topology[22], topology[23]));
  }
  return facts;
}

Limits Adapter::limits() const {
  const auto sizes = info<std::array<std::size_t, 16>>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  return {static_cast<std::int64_t>(
              std::min(info<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), sizes[0])),
          static_cast<std::int64_t>(info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE))};
}

const char* Adapter::language_option() const {
  if (version_ >= Version("3")) return "-cl-std=CL3.0";
  const Version language(version_in(text(CL_DEVICE_OPENCL_C_VERSION)).value.value_or("1").text());
  return language >= Version("2") ? "-cl-std=CL2.0" : "";
}

bool Adapter::offers(Feature feature) const {
  const auto floats = [&](cl_device_info type, cl_bitfield bit) {
    return (info<cl_bitfield>(type) & bit) != 0;
  };
  const auto clock = [&](cl_bitfield scope) {
    return has("cl_khr_kernel_clock") && floats(kernel_clock_capabilities_khr, scope);
  };
  switch (feature) {
    case Feature::int64:
    case Feature::int128:
      return text(CL_DEVICE_PROFILE) == "FULL_PROFILE" || has("cles_khr_int64");
    case Feature::f16:
      return has("cl_khr_fp16");
    case Feature::f64:
    case Feature::f64_transcendentals:
      return has("cl_khr_fp64");
    case Feature::subgroups:
      return has("cl_khr_subgroups") || has("cl_intel_subgroups") ||
             (version_ >= Version("2.1") && info<cl_uint>(max_sub_groups) != 0);
    case Feature::ballot:
      return has("cl_khr_subgroup_ballot");
    case Feature::shuffle:
      return has("cl_khr_subgroup_shuffle") || has("cl_intel_subgroups");
    case Feature::kernel_clock:
      return clock(1U << 2);
    case Feature::kernel_wall_clock:
      return clock(1U << 0);
    case Feature::keeps_special_f32:
      return floats(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_INF_NAN);
    case Feature::keeps_special_f64:
      return floats(CL_DEVICE_DOUBLE_FP_CONFIG, CL_FP_INF_NAN);
    case Feature::keeps_denormal_f32:
      return floats(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM);
    case Feature::keeps_denormal_f64:
      return floats(CL_DEVICE_DOUBLE_FP_CONFIG, CL_FP_DENORM);
  }
  return false;
}

bool Adapter::offers(const AtomicCase& atomic) const {
  if (atomic.type == AtomicType::complex_f64) return false;
  if (atomic.type == AtomicType::f64 && !offers(Feature::f64)) return false;
  if (atomic.on_floats() && (atomic.op == AtomicOp::add || atomic.orders())) {
    const auto bit = (atomic.orders() ? 2U : 1U) + (atomic.memory == Memory::shared ? 16U : 0U);
    const auto question =
        atomic.type == AtomicType::f32 ? f32_atomic_capabilities_ext : f64_atomic_capabilities_ext;
    return has("cl_ext_float_atomics") && (info<cl_bitfield>(question) >> bit & 1U) != 0;
  }
  if (atomic.cell_bytes() == 4) return version_ >= Version("1.1");
  return has("cl_khr_int64_base_atomics") &&
         (!atomic.orders() || has("cl_khr_int64_extended_atomics"));
}

}  // namespace hwquirk::gpu::opencl

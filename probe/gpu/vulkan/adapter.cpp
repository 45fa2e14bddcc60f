#include "probe/gpu/vulkan/adapter.hpp"

#include "probe/gpu/analysis/driver_text.hpp"
#include "probe/gpu/analysis/identity.hpp"

namespace hwquirk::gpu::vulkan {
namespace {

template <class Head, class Link>
void chain(Head& head, Link& link) {
  link.pNext = std::exchange(head.pNext, &link);
}

VkInstance create_instance() {
  const auto offered = list_of<VkExtensionProperties>(
      [](auto... list) { VK_TRY(EnumerateInstanceExtensionProperties, nullptr, list...); });
  const char* const portability = "VK_KHR_portability_enumeration";
  constexpr VkInstanceCreateFlags enumerate_portability = 1;
  const bool portable = lists(offered, portability);
  // A 1.2 device need not list what 1.2 took in. A 1.1 one is still served.
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "hwquirk",
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .flags = portable ? enumerate_portability : 0,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = portable ? 1U : 0U,
                                  .ppEnabledExtensionNames = &portability};
  VkInstance instance{};
  const auto result = VK(CreateInstance)(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) throw NoDevice{"the loader found no driver"};
  check(result, "vkCreateInstance");
  return instance;
}

VersionScheme scheme_of(const Adapter& adapter) {
  const auto id = adapter.driver.driverID;
  const bool unnamed = id == 0;
  if (id == VK_DRIVER_ID_NVIDIA_PROPRIETARY ||
      (unnamed && adapter.core.properties.vendorID == 0x10de))
    return VersionScheme::nvidia;
  if (id == VK_DRIVER_ID_INTEL_PROPRIETARY_WINDOWS) return VersionScheme::intel_windows;
  if (id == VK_DRIVER_ID_MOLTENVK) return VersionScheme::moltenvk;
  return text_of(adapter.driver.driverInfo).starts_with("Mesa") ? VersionScheme::mesa
                                                                : VersionScheme::vulkan;
}

void choose_queue(Adapter& adapter) {
  const auto families = list_of<VkQueueFamilyProperties>([&](auto... list) {
    VK(GetPhysicalDeviceQueueFamilyProperties)(adapter.handle, list...);
  });
  for (std::uint32_t index = 0; index < families.size(); ++index) {
    if ((families[index].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
    if (adapter.queue_family && adapter.timestamp_bits != 0) break;
    if (adapter.queue_family && families[index].timestampValidBits == 0) continue;
    adapter.queue_family = index;
    adapter.timestamp_bits = families[index].timestampValidBits;
  }
}

}  // namespace

std::vector<VkPhysicalDevice> physical_devices() {
  try {
    auto* const instance = create_instance();
    auto devices = list_of<VkPhysicalDevice>([&](auto... list) {
      // The loader's word for drivers that have no hardware here.
      const auto result = VK(EnumeratePhysicalDevices)(instance, list...);
      if (result != VK_ERROR_INITIALIZATION_FAILED) check(result, "vkEnumeratePhysicalDevices");
    });
    std::erase(devices, nullptr);
    if (devices.empty()) throw NoDevice{"no driver found its hardware"};
    return devices;
  } catch (const Refused& refusal) {
    throw NoDevice{refusal.what()};
  }
}

Adapter::Adapter(VkPhysicalDevice physical) : handle(physical) {
  VK(GetPhysicalDeviceProperties)(handle, &core.properties);
  const auto version = core.properties.apiVersion;
  if (version < VK_API_VERSION_1_1) return;
  const auto offered = list_of<VkExtensionProperties>(
      [&](auto... list) { VK_TRY(EnumerateDeviceExtensionProperties, handle, nullptr, list...); });
  const auto take = [&](const char* name) {
    if (lists(offered, name)) extensions.push_back(name);
    return lists(offered, name);
  };
  const auto take_promoted = [&](const char* name) {
    return take(name) || version >= VK_API_VERSION_1_2;
  };
  take("VK_KHR_portability_subset");
  timestamps_survive_idling = take("VK_EXT_calibrated_timestamps");
  has_pci = lists(offered, "VK_EXT_pci_bus_info");
  chain(core, ids);
  chain(core, subgroups);
  if (has_pci) chain(core, pci);
  if (take_promoted("VK_KHR_driver_properties")) chain(core, driver);
  if (take_promoted("VK_KHR_shader_float_controls")) chain(core, float_controls);
  if (take_promoted("VK_KHR_shader_float16_int8")) chain(features, f16);
  if (take_promoted("VK_KHR_shader_atomic_int64")) chain(features, i64_atomics);
  if (take("VK_KHR_shader_clock")) chain(features, clocks);
  if (take("VK_EXT_shader_atomic_float")) {
    chain(features, float_atomics);
    if (take("VK_EXT_shader_atomic_float2")) chain(features, float_min_max);
  }
  VK(GetPhysicalDeviceProperties2)(handle, &core);
  VK(GetPhysicalDeviceFeatures2)(handle, &features);
  // Of the rest, robust buffer access would change the code under test.
  features.features = {.shaderFloat64 = features.features.shaderFloat64,
                       .shaderInt64 = features.features.shaderInt64};
  VK(GetPhysicalDeviceMemoryProperties)(handle, &memory);
  choose_queue(*this);
}

Facts Adapter::identity() const {
  const auto& device = core.properties;
  const auto info = text_of(driver.driverInfo);
  Uuid uuid{};
  std::ranges::copy(ids.deviceUUID, uuid.begin());
  Facts facts{{"device.vendor", measured(vendor_name(device.vendorID))},
              {"device.driver_version",
               measured(decode_driver_version(scheme_of(*this), device.driverVersion, info),
                        {{"packed", device.driverVersion}, {"text", info}})},
              {"device.api_version",
               measured(decode_driver_version(VersionScheme::vulkan, device.apiVersion, ""))},
              {"device.software", measured(device.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)},
              {"device.uuid", uuid_fact(uuid)}};
  if (driver.driverID != 0)
    facts["device.driver"] =
        measured(text_of(driver.driverName), {{"id", static_cast<int>(driver.driverID)}});
  if (has_pci)
    facts["device.pci_address"] =
        measured(pci_address(pci.pciDomain, pci.pciBus, pci.pciDevice, pci.pciFunction));
  return facts;
}

bool Adapter::offers(Feature feature) const {
  const auto in_subgroups = [&](VkFlags operations) {
    return (subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
           (subgroups.supportedOperations & operations) != 0;
  };
  switch (feature) {
    case Feature::int64:
      return features.features.shaderInt64 != 0;
    case Feature::f16:
      return f16.shaderFloat16 != 0;
    case Feature::f64:
      return features.features.shaderFloat64 != 0;
    case Feature::subgroups:
      return in_subgroups(VK_SUBGROUP_FEATURE_BASIC_BIT);
    case Feature::ballot:
      return in_subgroups(VK_SUBGROUP_FEATURE_BALLOT_BIT);
    case Feature::shuffle:
      return in_subgroups(VK_SUBGROUP_FEATURE_SHUFFLE_BIT);
    case Feature::kernel_clock:
      return clocks.shaderSubgroupClock != 0;
    case Feature::kernel_wall_clock:
      return clocks.shaderDeviceClock != 0;
    case Feature::keeps_special_f32:
      return float_controls.shaderSignedZeroInfNanPreserveFloat32 != 0;
    case Feature::keeps_special_f64:
      return float_controls.shaderSignedZeroInfNanPreserveFloat64 != 0;
    case Feature::keeps_denormal_f32:
      return float_controls.shaderDenormPreserveFloat32 != 0;
    case Feature::keeps_denormal_f64:
      return float_controls.shaderDenormPreserveFloat64 != 0;
    case Feature::int128:
    case Feature::f64_transcendentals:
      break;
  }
  return false;
}

bool Adapter::offers(const AtomicCase& atomic) const {
  const auto in = [&](VkBool32 buffer, VkBool32 shared) {
    return (atomic.memory == Memory::shared ? shared : buffer) != 0;
  };
  if (atomic.type == AtomicType::complex_f64) return false;
  if (atomic.type == AtomicType::f64 && !offers(Feature::f64)) return false;
  if (!atomic.on_floats() || atomic.op == AtomicOp::cas) {
    return atomic.cell_bytes() == 4 ||
           (offers(Feature::int64) &&
            in(i64_atomics.shaderBufferInt64Atomics, i64_atomics.shaderSharedInt64Atomics));
  }
  const auto& f = float_atomics;
  const auto& m = float_min_max;
  if (atomic.type == AtomicType::f32) {
    if (atomic.orders())
      return in(m.shaderBufferFloat32AtomicMinMax, m.shaderSharedFloat32AtomicMinMax);
    return atomic.op == AtomicOp::add
               ? in(f.shaderBufferFloat32AtomicAdd, f.shaderSharedFloat32AtomicAdd)
               : in(f.shaderBufferFloat32Atomics, f.shaderSharedFloat32Atomics);
  }
  if (atomic.orders())
    return in(m.shaderBufferFloat64AtomicMinMax, m.shaderSharedFloat64AtomicMinMax);
  return atomic.op == AtomicOp::add
             ? in(f.shaderBufferFloat64AtomicAdd, f.shaderSharedFloat64AtomicAdd)
             : in(f.shaderBufferFloat64Atomics, f.shaderSharedFloat64Atomics);
}

}  // namespace hwquirk::gpu::vulkan

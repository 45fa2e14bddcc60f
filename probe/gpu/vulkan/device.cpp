#include "probe/gpu/analysis/driver_text.hpp"
#include "probe/gpu/analysis/identity.hpp"
#include "probe/gpu/vulkan/queue.hpp"

namespace hwquirk::gpu {
namespace {

class VulkanDevice final : public Device {
 public:
  explicit VulkanDevice(VkPhysicalDevice handle) : adapter_(handle) {}

  [[nodiscard]] Api api() const override { return Api::vulkan; }
  [[nodiscard]] std::string name() const override {
    return text_of(adapter_.core.properties.deviceName);
  }
  [[nodiscard]] Facts identity() const override { return adapter_.identity(); }
  [[nodiscard]] bool is_vega() const override {
    return is_vega_pci_id(adapter_.core.properties.vendorID, adapter_.core.properties.deviceID);
  }
  [[nodiscard]] bool offers(Feature feature) const override { return usable().offers(feature); }
  [[nodiscard]] bool offers(const AtomicCase& atomic) const override {
    return usable().offers(atomic);
  }

  [[nodiscard]] Limits limits() const override {
    const auto& limits = adapter_.limits();
    return {std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
            limits.maxComputeSharedMemorySize, adapter_.subgroups.subgroupSize};
  }

  [[nodiscard]] TimestampFormat timestamp_format() const override {
    const double period = adapter_.limits().timestampPeriod;
    return {static_cast<int>(usable().timestamp_bits), period, period,
            adapter_.timestamps_survive_idling};
  }

  void build(const Kernel& kernel) override {
    auto& opened = queue();
    try {
      opened.build(kernel);
    } catch (const Refused& refusal) {
      throw DoesNotCompile(refusal.what());
    }
  }
  void run(const Launch& launch, Buffers& buffers) override { queue().run(launch, buffers); }
  std::vector<std::uint64_t> timestamps(const Launch& launch, std::uint32_t count) override {
    return queue().timestamps(launch, count);
  }

 private:
  // An older device was not asked about its features, so it must not seem to lack them.
  [[nodiscard]] const vulkan::Adapter& usable() const {
    if (!adapter_.queue_family)
      throw CannotMeasure{lasting("the device has no compute queue of Vulkan 1.1")};
    return adapter_;
  }
  vulkan::Queue& queue() { return queue_ ? *queue_ : queue_.emplace(usable()); }

  vulkan::Adapter adapter_;
  std::optional<vulkan::Queue> queue_;
};

}  // namespace

Devices vulkan_devices() {
  Devices devices;
  for (auto* const handle : vulkan::physical_devices())
    devices.push_back(std::make_unique<VulkanDevice>(handle));
  return devices;
}

}  // namespace hwquirk::gpu

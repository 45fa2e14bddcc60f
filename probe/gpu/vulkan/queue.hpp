// A logical device, and all that it takes to launch on it. The process's end frees it.
#pragma once

#include "probe/gpu/vulkan/adapter.hpp"

namespace hwquirk::gpu::vulkan {

class Queue {
 public:
  explicit Queue(const Adapter& adapter);

  void build(const Kernel& kernel) { pipeline({kernel}); }
  void run(const Launch& launch, Buffers& buffers);
  std::vector<std::uint64_t> timestamps(const Launch& launch, std::uint32_t count);

 private:
  struct Buffer {
    VkBuffer handle{};
    VkDeviceMemory memory{};
    VkDeviceSize capacity = 0;
  };
  enum class Use { words, device_cells, host_cells, staging };

  [[nodiscard]] std::uint32_t memory_type(std::uint32_t allowed, Use use) const;
  const Buffer& buffer(Use use, VkDeviceSize bytes);
  VkPipeline pipeline(const Launch& launch);
  void begin(const Launch& launch, VkDescriptorBufferInfo words, VkDescriptorBufferInfo cells);
  void barrier();
  void submit_and_wait();
  void wait();

  const Adapter& adapter_;
  VkDevice device_{};
  VkQueue queue_{};
  VkCommandBuffer commands_{};
  VkFence fence_{};
  VkDescriptorSet bindings_{};
  VkPipelineLayout layout_{};
  VkQueryPool queries_{};
  std::map<Use, Buffer> buffers_;
  std::byte* staged_ = nullptr;
  bool in_flight_ = false;  // A wait can fail, and leave the commands and buffers in use.
  std::map<std::tuple<Kernel, std::uint32_t, std::uint32_t>, VkPipeline> pipelines_;
};

}  // namespace hwquirk::gpu::vulkan

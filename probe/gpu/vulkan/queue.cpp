#include "probe/gpu/vulkan/queue.hpp"

#include <algorithm>

namespace hwquirk::gpu::vulkan {
namespace {

constexpr std::uint32_t most_timestamps = 64;

VkDevice create_device(const Adapter& adapter) {
  const float priority = 0.5;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = *adapter.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &adapter.features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<std::uint32_t>(adapter.extensions.size()),
      .ppEnabledExtensionNames = adapter.extensions.data()};
  VkDevice device{};
  open_device([&] { VK_TRY(CreateDevice, adapter.handle, &info, nullptr, &device); });
  return device;
}

}  // namespace

Queue::Queue(const Adapter& adapter) : adapter_(adapter), device_(create_device(adapter)) {
  VK(GetDeviceQueue)(device_, *adapter.queue_family, 0, &queue_);
  VkCommandPool command_pool{};
  const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          *adapter.queue_family};
  VK_TRY(CreateCommandPool, device_, &pool_info, nullptr, &command_pool);
  const VkCommandBufferAllocateInfo command_info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 nullptr, command_pool,
                                                 VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VK_TRY(AllocateCommandBuffers, device_, &command_info, &commands_);
  const VkFenceCreateInfo fence_info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VK_TRY(CreateFence, device_, &fence_info, nullptr, &fence_);

  constexpr auto storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const std::array<VkDescriptorSetLayoutBinding, 2> slots{
      {{0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT}, {1, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT}}};
  const VkDescriptorSetLayoutCreateInfo slots_info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 2, slots.data()};
  VkDescriptorSetLayout set_layout{};
  VK_TRY(CreateDescriptorSetLayout, device_, &slots_info, nullptr, &set_layout);
  const VkDescriptorPoolSize room{storage, 2};
  const VkDescriptorPoolCreateInfo room_info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &room};
  VkDescriptorPool descriptor_pool{};
  VK_TRY(CreateDescriptorPool, device_, &room_info, nullptr, &descriptor_pool);
  const VkDescriptorSetAllocateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             nullptr, descriptor_pool, 1, &set_layout};
  VK_TRY(AllocateDescriptorSets, device_, &set_info, &bindings_);
  const VkPushConstantRange arguments{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Launch::args)};
  const VkPipelineLayoutCreateInfo layout_info{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &arguments};
  VK_TRY(CreatePipelineLayout, device_, &layout_info, nullptr, &layout_);
}

// Vulkan promises a device-local type and a coherent host-visible one for every buffer.
std::uint32_t Queue::memory_type(std::uint32_t allowed, Use use) const {
  constexpr VkFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkFlags host =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr VkFlags ordinary = local | host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const VkFlags needed = use == Use::words || use == Use::device_cells ? local : host;
  const VkFlags liked = use == Use::staging ? host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT : needed;
  std::optional<std::pair<int, std::uint32_t>> best;
  for (std::uint32_t index = 0; index < adapter_.memory.memoryTypeCount; ++index) {
    const auto flags = adapter_.memory.memoryTypes[index].propertyFlags;
    if ((allowed >> index & 1U) == 0 || (flags & needed) != needed || (flags & ~ordinary) != 0)
      continue;
    const std::pair rank(
        std::popcount(flags ^ liked) + ((flags & local) != (liked & local) ? 4 : 0), index);
    best = std::min(best.value_or(rank), rank);
  }
  if (!best) throw Refused("the device has no suitable type of memory");
  return best->second;
}

const Queue::Buffer& Queue::buffer(Use use, VkDeviceSize bytes) {
  auto& buffer = buffers_[use];
  if (buffer.capacity >= bytes) return buffer;
  VK(DestroyBuffer)(device_, buffer.handle, nullptr);
  VK(FreeMemory)(device_, buffer.memory, nullptr);
  buffer = {};
  const VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0,
                                std::bit_ceil(std::max<VkDeviceSize>(bytes, 65536)),
                                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                    VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                    VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VK_TRY(CreateBuffer, device_, &info, nullptr, &buffer.handle);
  VkMemoryRequirements needs{};
  VK(GetBufferMemoryRequirements)(device_, buffer.handle, &needs);
  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                        memory_type(needs.memoryTypeBits, use)};
  VK_TRY(AllocateMemory, device_, &allocation, nullptr, &buffer.memory);
  VK_TRY(BindBufferMemory, device_, buffer.handle, buffer.memory, 0);
  if (use == Use::staging) {
    VK_TRY(MapMemory, device_, buffer.memory, 0, VK_WHOLE_SIZE, 0,
           reinterpret_cast<void**>(&staged_));
  }
  buffer.capacity = info.size;
  return buffer;
}

VkPipeline Queue::pipeline(const Launch& launch) {
  const std::array constants{launch.team_size, std::max(launch.shared_bytes, 16U)};
  const std::tuple key(launch.kernel, constants[0], constants[1]);
  if (const auto built = pipelines_.find(key); built != pipelines_.end()) return built->second;
  const auto bytes = spirv_module(launch.kernel);
  std::vector<std::uint32_t> code(bytes.size() / 4);
  std::memcpy(code.data(), bytes.data(), bytes.size());
  const VkShaderModuleCreateInfo module_info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr,
                                             0, bytes.size(), code.data()};
  VkShaderModule module{};
  VK_TRY(CreateShaderModule, device_, &module_info, nullptr, &module);
  const std::array<VkSpecializationMapEntry, 2> entries{{{0, 0, 4}, {1, 4, 4}}};
  const VkSpecializationInfo specialization{2, entries.data(), sizeof constants, constants.data()};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, module, "main", &specialization},
      .layout = layout_,
      .basePipelineIndex = -1};
  VkPipeline pipeline{};
  VK_TRY(CreateComputePipelines, device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
  return pipelines_[key] = pipeline;
}

void Queue::begin(const Launch& launch, VkDescriptorBufferInfo words,
                  VkDescriptorBufferInfo cells) {
  const auto code = pipeline(launch);  // NOLINT(readability-qualified-auto): an integer on 32 bits.
  const auto write = [&](std::uint32_t binding, const VkDescriptorBufferInfo& info) {
    return VkWriteDescriptorSet{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, bindings_, binding, 0, 1,
        VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,      nullptr, &info};
  };
  const std::array writes{write(0, words), write(1, cells)};
  VK(UpdateDescriptorSets)(device_, 2, writes.data(), 0, nullptr);
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  VK_TRY(BeginCommandBuffer, commands_, &info);
  VK(CmdBindPipeline)(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, code);
  VK(CmdBindDescriptorSets)
  (commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &bindings_, 0, nullptr);
  VK(CmdPushConstants)
  (commands_, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof launch.args, launch.args.data());
  barrier();
}

// Everything before it, earlier submissions included, is done and visible to everything after it.
void Queue::barrier() {
  constexpr VkFlags stages = VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  constexpr VkFlags writes = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT;
  constexpr VkFlags reads =
      VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_HOST_READ_BIT;
  const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes, writes | reads};
  VK(CmdPipelineBarrier)
  (commands_, stages, stages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0, nullptr);
}

void Queue::submit_and_wait() {
  VK_TRY(EndCommandBuffer, commands_);
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands_};
  VK_TRY(QueueSubmit, queue_, 1, &info, fence_);
  in_flight_ = true;
  wait();
}

void Queue::wait() {
  if (!in_flight_) return;
  // The parent holds the deadline.
  while (VK_TRY(WaitForFences, device_, 1, &fence_, VK_TRUE, UINT64_MAX) == VK_TIMEOUT)
    sleep_for(1ms);
  VK_TRY(ResetFences, device_, 1, &fence_);
  in_flight_ = false;
}

void Queue::run(const Launch& launch, Buffers& buffers) {
  wait();
  const auto parts = buffers.bytes();
  const std::array<VkDeviceSize, 2> offsets{0, parts[0].size()};
  const std::array handles{
      buffer(Use::words, parts[0].size()).handle,
      buffer(launch.cell_memory == Memory::host ? Use::host_cells : Use::device_cells,
             parts[1].size())
          .handle};
  const auto& staging = buffer(Use::staging, parts[0].size() + parts[1].size());
  begin(launch, {handles[0], 0, parts[0].size()}, {handles[1], 0, parts[1].size()});
  for (const std::size_t i : {0U, 1U}) {
    std::memcpy(staged_ + offsets.at(i), parts.at(i).data(), parts.at(i).size());
    const VkBufferCopy up{offsets.at(i), 0, parts.at(i).size()};
    VK(CmdCopyBuffer)(commands_, staging.handle, handles.at(i), 1, &up);
  }
  barrier();
  VK(CmdDispatch)(commands_, launch.teams, 1, 1);
  barrier();
  for (const std::size_t i : {0U, 1U}) {
    const VkBufferCopy down{0, offsets.at(i), parts.at(i).size()};
    VK(CmdCopyBuffer)(commands_, handles.at(i), staging.handle, 1, &down);
  }
  barrier();
  submit_and_wait();
  for (const std::size_t i : {0U, 1U})
    std::memcpy(parts.at(i).data(), staged_ + offsets.at(i), parts.at(i).size());
}

std::vector<std::uint64_t> Queue::timestamps(const Launch& launch, std::uint32_t count) {
  wait();
  if (queries_ == VK_NULL_HANDLE) {
    const VkQueryPoolCreateInfo info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                     VK_QUERY_TYPE_TIMESTAMP, most_timestamps};
    VK_TRY(CreateQueryPool, device_, &info, nullptr, &queries_);
  }
  std::vector<std::uint64_t> stamps(std::min(count, most_timestamps));
  count = static_cast<std::uint32_t>(stamps.size());
  begin(launch, {buffer(Use::words, 16).handle, 0, 16},
        {buffer(Use::device_cells, 16).handle, 0, 16});
  VK(CmdResetQueryPool)(commands_, queries_, 0, count);
  for (std::uint32_t query = 0; query < count; ++query) {
    if (query % 2 == 0) {  // The others follow at once, to show the smallest step.
      VK(CmdDispatch)(commands_, launch.teams, 1, 1);
      barrier();
    }
    VK(CmdWriteTimestamp)(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_, query);
  }
  submit_and_wait();
  const auto result =
      VK_TRY(GetQueryPoolResults, device_, queries_, 0, count, std::span(stamps).size_bytes(),
             stamps.data(), sizeof stamps[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  if (result != VK_SUCCESS) throw Refused("the timestamps never became available");
  return stamps;
}

}  // namespace hwquirk::gpu::vulkan

// A Vulkan layer that makes a healthy driver misbehave. It serves one instance and one device.
#include <unistd.h>
#include <vulkan/vk_layer.h>

#include <csignal>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tests/faults/fault.hpp"

namespace {

constexpr std::uint32_t largest_good_team = 256;

PFN_vkGetInstanceProcAddr next_for_instance = nullptr;
PFN_vkGetDeviceProcAddr next_for_device = nullptr;
VkInstance the_instance{};
VkDevice the_device{};
std::map<VkPipeline, std::uint32_t> team_sizes;
bool large_team_bound = false;
std::map<std::string_view, PFN_vkVoidFunction> next;

#define NEXT(name) reinterpret_cast<PFN_vk##name>(next.at("vk" #name))

template <class Link>
Link* link_in(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const Link*>(chain);
  while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
    link = static_cast<const Link*>(link->pNext);
  return const_cast<Link*>(link);
}

// "crash", "crash_large" and so on.
VkResult fail(std::string_view where) {
  const auto is = [&](const char* how) { return injecting(how + std::string(where)); };
  if (is("crash")) static_cast<void>(std::raise(SIGSEGV));
  if (is("exit")) _exit(1);
  while (is("hang")) pause();
  if (is("out_of_memory")) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return is("lose") ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult QueueSubmit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* submits,
                     VkFence fence) {
  if (const auto result = fail(""); result != VK_SUCCESS) return result;
  if (const auto result = large_team_bound ? fail("_large") : VK_SUCCESS; result != VK_SUCCESS)
    return result;
  return NEXT(QueueSubmit)(queue, count, submits, fence);
}

void CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  large_team_bound = team_sizes[pipeline] > largest_good_team;
  NEXT(CmdBindPipeline)(commands, point, pipeline);
}

void CmdDispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  if (injecting("no_dispatch")) return;
  NEXT(CmdDispatch)(commands, large_team_bound && injecting("wrong_large") ? x - 1 : x, y, z);
}

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                                const VkComputePipelineCreateInfo* info,
                                const VkAllocationCallbacks* allocator, VkPipeline* pipeline) {
  const auto* constants = static_cast<const std::uint32_t*>(info->stage.pSpecializationInfo->pData);
  if (injecting("refuse_large") && constants[0] > largest_good_team)
    return VK_ERROR_INITIALIZATION_FAILED;
  if (injecting("refuse_all")) return VK_ERROR_UNKNOWN;
  if (injecting("refuse_shared") && constants[1] > 20480) return VK_ERROR_UNKNOWN;
  if (const auto result = constants[1] > 20480 ? fail("_shared") : VK_SUCCESS; result != VK_SUCCESS)
    return result;
  const auto result = NEXT(CreateComputePipelines)(device, cache, count, info, allocator, pipeline);
  team_sizes[*pipeline] = constants[0];
  return result;
}

// Swaps an instruction for another with the same operands. The numbers are SPIR-V's.
VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  std::vector code(info->pCode, info->pCode + info->codeSize / 4);
  for (std::size_t at = 5; at < code.size(); at += code[at] >> 16) {
    const auto opcode = code[at] & 0xffff;
    if (injecting("add_is_or") && opcode == 234) code[at] += 241 - 234;
    if (injecting("unsigned_remainder") && opcode == 139) code[at] -= 2;
    if (injecting("unsigned_max") && opcode == 238) code[at] += 1;
    if (injecting("wrong_shuffle") && opcode == 345) code[at] += 1;
    if (injecting("tanh_overflows") && opcode == 12 && code[at + 4] == 21) code[at + 4] = 19;
  }
  auto changed = *info;
  changed.pCode = code.data();
  return NEXT(CreateShaderModule)(device, &changed, allocator, module);
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, std::uint32_t first,
                             std::uint32_t count, std::size_t bytes, void* data,
                             VkDeviceSize stride, VkQueryResultFlags flags) {
  if (const auto result = fail("_timestamps"); result != VK_SUCCESS) return result;
  const auto result =
      NEXT(GetQueryPoolResults)(device, pool, first, count, bytes, data, stride, flags);
  const std::span stamps(static_cast<std::uint64_t*>(data), count);
  for (auto& stamp : stamps) {
    if (injecting("zero_timestamps")) stamp = 0;
    if (injecting("fast_timestamps")) stamp = stamp * 125 / 3;
    if (injecting("slow_timestamps")) stamp -= stamp / 20;
    if (injecting("coarse_timestamps")) stamp -= stamp % 1'000'000;
    if (injecting("narrow_timestamps")) stamp %= std::uint64_t{1} << 36;
  }
  if (injecting("backward_timestamps") && count > 4) stamps[3] = stamps[2] - 500;
  if (injecting("late_timebase")) {
    static bool set_up = false;
    if (!std::exchange(set_up, true)) stamps[0] = 0;
  }
  return result;
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice physical,
                                  VkPhysicalDeviceProperties2* properties) {
  NEXT(GetPhysicalDeviceProperties2)(physical, properties);
  if (injecting("zero_period")) properties->properties.limits.timestampPeriod = 0;
  if (injecting("vega_20")) {
    properties->properties.vendorID = 0x1002;
    properties->properties.deviceID = 0x66af;
  }
  for (auto* link = static_cast<VkBaseOutStructure*>(properties->pNext); link != nullptr;
       link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES &&
        injecting("claim_wide_subgroups")) {
      reinterpret_cast<VkPhysicalDeviceSubgroupProperties*>(link)->subgroupSize = 64;
    }
  }
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* features) {
  NEXT(GetPhysicalDeviceFeatures2)(physical, features);
  if (injecting("narrow_types"))
    features->features.shaderInt64 = features->features.shaderFloat64 = VK_FALSE;
}

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, std::uint32_t* count,
                                            VkQueueFamilyProperties* families) {
  NEXT(GetPhysicalDeviceQueueFamilyProperties)(physical, count, families);
  for (auto& family : std::span(families, families != nullptr ? *count : 0)) {
    if (injecting("no_timestamps")) family.timestampValidBits = 0;
    if (injecting("narrow_timestamps")) family.timestampValidBits = 36;
  }
}

using Hooks = std::map<std::string_view, PFN_vkVoidFunction>;
#define HOOK(name) \
  { "vk" #name, reinterpret_cast<PFN_vkVoidFunction>(name) }

const Hooks instance_hooks{HOOK(GetPhysicalDeviceProperties2), HOOK(GetPhysicalDeviceFeatures2),
                           HOOK(GetPhysicalDeviceQueueFamilyProperties)};
const Hooks device_hooks{HOOK(QueueSubmit),        HOOK(CmdBindPipeline),
                         HOOK(CmdDispatch),        HOOK(CreateComputePipelines),
                         HOOK(CreateShaderModule), HOOK(GetQueryPoolResults)};

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                        VkInstance* instance) {
  auto* const link = link_in<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  next_for_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const auto result = reinterpret_cast<PFN_vkCreateInstance>(
      next_for_instance(nullptr, "vkCreateInstance"))(info, allocator, instance);
  if (result != VK_SUCCESS) return result;
  the_instance = *instance;
  for (const auto& hook : instance_hooks)
    next[hook.first] = next_for_instance(the_instance, std::string(hook.first).c_str());
  return result;
}

VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkDevice* device) {
  auto* const link =
      link_in<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  next_for_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  const auto create =
      link->u.pLayerInfo->pfnNextGetInstanceProcAddr(the_instance, "vkCreateDevice");
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const auto result =
      reinterpret_cast<PFN_vkCreateDevice>(create)(physical, info, allocator, device);
  if (result != VK_SUCCESS) return result;
  the_device = *device;
  for (const auto& hook : device_hooks)
    next[hook.first] = next_for_device(the_device, std::string(hook.first).c_str());
  return result;
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
  if (std::string_view(name) == "vkGetDeviceProcAddr")
    return reinterpret_cast<PFN_vkVoidFunction>(GetDeviceProcAddr);
  return device_hooks.contains(name) ? device_hooks.at(name) : next_for_device(device, name);
}

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name) {
  const Hooks own{HOOK(CreateInstance), HOOK(CreateDevice), HOOK(GetInstanceProcAddr),
                  HOOK(GetDeviceProcAddr)};
  if (own.contains(name)) return own.at(name);
  return instance_hooks.contains(name) ? instance_hooks.at(name)
                                       : next_for_instance(instance, name);
}

}  // namespace

extern "C" VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = GetInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = GetDeviceProcAddr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}

// The Vulkan loader, found at run time.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <vector>

#include "probe/gpu/device.hpp"

namespace hwquirk::gpu::vulkan {

// Loads the library on first use. Its exports dispatch to the driver that owns the handle.
void* loader_function(const char* name);

#define VK(name) reinterpret_cast<PFN_vk##name>(loader_function("vk" #name))
#define VK_TRY(name, ...) check(VK(name)(__VA_ARGS__), "vk" #name)

// Throws for an error: see device.hpp.
VkResult check(VkResult result, const char* call);

// Vulkan's two calls for a list.
template <class Item, class Call>
std::vector<Item> list_of(const Call& call) {
  std::uint32_t count = 0;
  call(&count, nullptr);
  std::vector<Item> items(count);
  if (count != 0) call(&count, items.data());
  items.resize(count);
  return items;
}

bool lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name);

}  // namespace hwquirk::gpu::vulkan

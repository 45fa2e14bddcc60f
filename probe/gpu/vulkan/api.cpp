#include "probe/gpu/vulkan/api.hpp"

#include <algorithm>

#include "probe/gpu/analysis/driver_text.hpp"
#include "probe/gpu/runtime_library.hpp"

namespace hwquirk::gpu::vulkan {

void* loader_function(const char* name) {
  static const auto loader = load_runtime(Api::vulkan, {"libvulkan.so.1"});
  return required<void>(loader, name);
}

VkResult check(VkResult result, const char* call) {
  if (result >= VK_SUCCESS) return result;
  if (result == VK_ERROR_DEVICE_LOST)
    throw DeviceLost{fmt::format("VK_ERROR_DEVICE_LOST from {}", call)};
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
      result == VK_ERROR_MEMORY_MAP_FAILED || result == VK_ERROR_TOO_MANY_OBJECTS) {
    throw CannotMeasure{transient(fmt::format("{} ran out of memory", call))};
  }
  throw Refused(fmt::format("{} gave error {}", call, static_cast<int>(result)));
}

bool lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
  return std::ranges::any_of(extensions,
                             [&](const auto& one) { return text_of(one.extensionName) == name; });
}

}  // namespace hwquirk::gpu::vulkan

#include "quirks/linux/gpu_drivers.hpp"

#include <unistd.h>

#include <algorithm>

#include <rapidjson/document.h>
#include <rapidjson/pointer.h>

#include "quirks/files.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

using Paths = std::vector<std::string>;

constexpr std::size_t longest_description_bytes = 1 << 20;

std::string variable_or(const char* name, std::string_view fallback) {
  const auto value = environment(name);
  return std::string(value.empty() ? fallback : value);
}

// A list of files and folders, as the Vulkan loader's variables hold.
Paths json_files(std::string_view list) {
  Paths files;
  for (const auto entry : split(list, ":")) {
    const auto found =
        entry.ends_with(".json") ? Paths{std::string(entry)} : files_in(entry, "", ".json");
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

// In the order of the loader's LoaderDriverInterface.md.
std::string vulkan_folders(std::string_view kind) {
  const std::string home(environment("HOME"));
  const auto bases = fmt::format("{}:{}:/etc:/usr/local/etc:{}:{}",
                                 variable_or("XDG_CONFIG_HOME", home + "/.config"),
                                 variable_or("XDG_CONFIG_DIRS", "/etc/xdg"),
                                 variable_or("XDG_DATA_HOME", home + "/.local/share"),
                                 variable_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share"));
  std::string folders;
  for (const auto base : split(bases, ":")) folders += fmt::format(":{}/vulkan/{}", base, kind);
  return folders;
}

Paths vulkan_drivers() {
  const auto found = std::string(environment("VK_ADD_DRIVER_FILES")) + vulkan_folders("icd.d");
  return json_files(variable_or("VK_DRIVER_FILES", variable_or("VK_ICD_FILENAMES", found)));
}

Paths vulkan_layers() {
  auto list = vulkan_folders("implicit_layer.d") + vulkan_folders("loader_settings.d");
  if (!variables({"VK_INSTANCE_LAYERS=", "VK_LOADER_LAYERS_ENABLE="}).empty()) {
    list += vulkan_folders("explicit_layer.d");
  }
  for (const char* name : {"VK_LAYER_PATH", "VK_ADD_LAYER_PATH", "VK_IMPLICIT_LAYER_PATH",
                           "VK_ADD_IMPLICIT_LAYER_PATH"}) {
    list += fmt::format(":{}", environment(name));
  }
  return json_files(list);
}

// ocl-icd takes a folder, an .icd file or a library; Khronos's loader also a list of libraries.
Paths opencl_drivers() {
  const auto usual = variable_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
  const auto chosen = variable_or("OCL_ICD_VENDORS", usual);
  auto files = files_in(chosen, "", ".icd");
  if (chosen.ends_with(".icd") || (files.empty() && chosen.find(".so") != std::string::npos)) {
    const auto in_usual = fmt::format("{}/{}", usual, chosen);
    files = {access(in_usual.c_str(), F_OK) == 0 ? in_usual : chosen};
  }
  for (const auto library : split(environment("OCL_ICD_FILENAMES"), ":"))
    files.emplace_back(library);
  return files;
}

// The description, the library that it names, and the variables that switch a layer.
std::string vulkan_stamp(const std::string& path, const LibraryFinder& libraries) {
  auto stamp = read_system_file(path, longest_description_bytes);
  rapidjson::Document json;
  if (json.Parse<rapidjson::kParseIterativeFlag>(stamp.c_str()).HasParseError()) return stamp;
  for (const char* pointer :
       {"/ICD/library_path", "/layer/library_path", "/layers/0/library_path"}) {
    const auto* value = rapidjson::Pointer(pointer).Get(json);
    if (value == nullptr || !value->IsString()) continue;
    const std::string library = value->GetString();
    const bool relative = !library.starts_with('/') && library.find('/') != std::string::npos;
    stamp += libraries.stamps(relative ? path.substr(0, path.rfind('/') + 1) + library : library);
  }
  for (const char* pointer : {"/layer/enable_environment", "/layer/disable_environment"}) {
    const auto* value = rapidjson::Pointer(pointer).Get(json);
    if (value == nullptr || !value->IsObject()) continue;
    for (const auto& member : value->GetObject()) {
      stamp += variables({fmt::format("{}=", member.name.GetString())});
    }
  }
  return stamp;
}

std::string opencl_stamp(const std::string& path, const LibraryFinder& libraries) {
  const bool names_a_library = path.ends_with(".icd") || path.ends_with(".lay");
  const auto library = names_a_library ? read_system_file(path, longest_description_bytes) : path;
  return library + libraries.stamps(library);
}

std::string stamps_of(const Paths& files, Api api, const LibraryFinder& libraries) {
  std::string stamps;
  for (const auto& file : files) {
    stamps += api == Api::vulkan ? vulkan_stamp(file, libraries) : opencl_stamp(file, libraries);
  }
  return concealed(stamps);
}

struct Software {
  std::string_view libraries;  // Starts of names: loaders, runtimes and the compilers behind them.
  std::string_view variables;
};

Software software_of(Api api) {
  switch (api) {
    case Api::vulkan:
      return {"libvulkan.so libLLVM libdrm libnvidia-gl",
              "VK_ MESA_ LP_ GALLIVM_ GALLIUM_ NIR_ RADV_ ACO_ AMD_ ANV_ INTEL_ NVK_ MVK_ TU_ "
              "PAN_ DRI_PRIME= __NV_ __VK_ NVIDIA_VISIBLE_DEVICES="};
    case Api::opencl:
      return {"libOpenCL.so libLLVM libclang-cpp libigc libamd_comgr libhsa-runtime libnvidia-nvvm",
              "OCL_ OPENCL_ POCL_ RUSTICL_ MESA_ LP_ GALLIVM_ GALLIUM_ NIR_ AMD_ GPU_ HSA_ ROCR_ "
              "CL_CONFIG_ IGC_ NEO ZE_AFFINITY_MASK= CUDA_VISIBLE_DEVICES= CUDA_DEVICE_ORDER="};
    case Api::hip:
      return {"libamdhip64 libhiprtc libamd_comgr libhsa-runtime libLLVM",
              "ROCM_PATH= HIP_ HIPRTC_ HSA_ ROCR_ GPU_ AMD_ CUDA_VISIBLE_DEVICES="};
    default:
      return {"libcuda.so libnvrtc libnvidia-ptxjitcompiler",
              "CUDA_PATH= CUDA_HOME= CUDA_VISIBLE_DEVICES= CUDA_DEVICE_ CUDA_FORCE_ CUDA_MANAGED_ "
              "CUDA_MPS_ CUDA_LAUNCH_BLOCKING= NVIDIA_VISIBLE_DEVICES="};
  }
}

}  // namespace

std::vector<std::string> driver_files(Api api) {
  const auto found = api == Api::vulkan   ? vulkan_drivers()
                     : api == Api::opencl ? opencl_drivers()
                                          : Paths{};
  Paths distinct;
  for (const auto& file : found) {
    if (std::ranges::find(distinct, file) == distinct.end()) distinct.push_back(file);
  }
  return distinct;
}

ToolkitFolders toolkit_folders(Api api) {
  if (api != Api::hip && api != Api::cuda) return {};
  const auto under = [](const std::string& root) {
    return root.empty() ? Paths{} : Paths{root + "/lib", root + "/lib64"};
  };
  if (api == Api::hip) return {under(variable_or("ROCM_PATH", "")), under("/opt/rocm")};
  return {under(variable_or("CUDA_PATH", environment("CUDA_HOME"))), under("/usr/local/cuda")};
}

void add_gpu_software(Fingerprint& print, Api api, const LibraryFinder& libraries) {
  const auto software = software_of(api);
  auto [folders, usual] = toolkit_folders(api);
  folders.insert(folders.end(), usual.begin(), usual.end());
  std::string stamps;
  for (const auto family : split(software.libraries, " "))
    stamps += libraries.family_stamps(family, folders);
  print["runtime_libraries"] = concealed(stamps);
  print["driver_variables"] = concealed(variables(split(software.variables, " ")));
  if (api != Api::vulkan && api != Api::opencl) return;
  print["driver_files"] = stamps_of(driver_files(api), api, libraries);
  auto layers = api == Api::vulkan
                    ? vulkan_layers()
                    : files_in(variable_or("OPENCL_LAYER_PATH", "/etc/OpenCL/layers"), "", ".lay");
  if (api == Api::opencl) {
    for (const auto layer : split(environment("OPENCL_LAYERS"), ":")) layers.emplace_back(layer);
  }
  print["layers"] = stamps_of(layers, api, libraries);
}

void add_gpu_hardware(Fingerprint& print) {
  std::string cards;
  for (const auto& node : files_in("/sys/class/drm", "renderD")) {
    cards += read_system_file(node + "/device/uevent") +
             read_system_file(node + "/device/vbios_version");
  }
  // The folders' names are PCI addresses. The files in them would wake a sleeping GPU.
  for (const auto& card : files_in("/proc/driver/nvidia/gpus", "")) {
    cards += card + read_system_file(fmt::format("/sys/bus/pci/devices/{}/device",
                                                 card.substr(card.rfind('/') + 1)));
  }
  print["gpus"] = concealed(cards);

  Paths nodes{"/dev/kfd", "/dev/dxg"};
  for (const auto& more : {files_in("/dev/dri", "renderD"), files_in("/dev", "nvidia")}) {
    nodes.insert(nodes.end(), more.begin(), more.end());
  }
  // The first use of an NVIDIA driver makes its other nodes.
  std::erase_if(nodes, [](const std::string& node) {
    return node.starts_with("/dev/nvidia-") || access(node.c_str(), R_OK | W_OK) != 0;
  });
  print["gpu_access"] = fmt::to_string(fmt::join(nodes, " "));
  print["gpu_kernel_drivers"] =
      fmt::format("nvidia {} amdgpu {}", read_system_file("/sys/module/nvidia/version"),
                  read_system_file("/sys/module/amdgpu/version"));
}

}  // namespace hwquirk

// The GPU drivers that this job would get, found without loading one.
#pragma once

#include "quirks/linux/stamps.hpp"
#include "quirks/manifest.hpp"

namespace hwquirk {

// The files that tell the Vulkan or OpenCL loader about a driver. None for the other APIs.
std::vector<std::string> driver_files(Api api);

// Where the HIP or CUDA toolkit is if its variable names it, and where it is by custom.
struct ToolkitFolders {
  std::vector<std::string> named;
  std::vector<std::string> usual;
};
ToolkitFolders toolkit_folders(Api api);

void add_gpu_software(Fingerprint& print, Api api, const LibraryFinder& libraries);
void add_gpu_hardware(Fingerprint& print);

}  // namespace hwquirk

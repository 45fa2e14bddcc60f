// Reads AMD code objects with comgr, the library that hiprtc compiles with.
#pragma once

#include "probe/gpu/compiler.hpp"
#include "probe/system/shared_library.hpp"

namespace hwquirk::gpu::module {

// Empty if comgr cannot be had.
std::vector<std::string> amd_targets(const SharedLibrary& hiprtc);

CompiledKernel inspect_code_object(const SharedLibrary& hiprtc, std::string_view image,
                                   std::string_view architecture, std::string_view symbol);

}  // namespace hwquirk::gpu::module

// Loading the libraries of a GPU API.
#pragma once

#include <vector>

#include "probe/gpu/device.hpp"
#include "probe/system/shared_library.hpp"

namespace hwquirk::gpu {

// The first of these names that loads: from the toolkit that a variable names, by the loader's own
// search, or from the toolkit's usual place. Throws NoDevice, with the cause.
SharedLibrary load_runtime(Api api, const std::vector<std::string>& names);
// Likewise, but first from the folder of this file, which is of the same install.
SharedLibrary load_beside(const std::filesystem::path& file, Api api,
                          const std::vector<std::string>& names);

// Throws NoDevice if the library lacks it.
template <class Function>
Function* required(const SharedLibrary& library, const char* symbol) {
  if (auto* const found = library.function<Function>(symbol)) return found;
  throw NoDevice{fmt::format("the runtime is too old: it has no {}", symbol)};
}

// Calls a function that takes exactly these types, and returns a status.
template <class... Arguments>
int call_required(const SharedLibrary& library, const char* symbol, Arguments... arguments) {
  return required<int(Arguments...)>(library, symbol)(arguments...);
}

}  // namespace hwquirk::gpu

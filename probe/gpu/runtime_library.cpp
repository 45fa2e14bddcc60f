#include "probe/gpu/runtime_library.hpp"

#include "probe/gpu/analysis/driver_text.hpp"
#include "quirks/linux/gpu_drivers.hpp"

namespace hwquirk::gpu {

SharedLibrary load_runtime(Api api, const std::vector<std::string>& names) {
  auto [folders, usual] = toolkit_folders(api);
  folders.emplace_back();
  folders.insert(folders.end(), usual.begin(), usual.end());
  std::string broken;
  for (const auto& folder : folders) {
    for (const auto& name : names) {
      const auto path = folder.empty() ? name : fmt::format("{}/{}", folder, name);
      SharedLibrary library(path.c_str(), SharedLibrary::Lookup::own);
      if (library.loaded()) return library;
      const bool missing = library.error().starts_with(path + ": cannot open shared object file");
      if (!missing && broken.empty())
        broken = fmt::format("{} does not load: {}", name, without_folders(library.error()));
    }
    // Another copy would not be the one that was asked for.
    if (!broken.empty() && !folder.empty()) break;
  }
  if (broken.find("failed to map segment") != std::string::npos)
    throw CannotMeasure{transient(broken)};
  const auto& name = names.front();
  throw NoDevice{broken.empty() ? name.substr(0, name.find(".so")) + " is not installed" : broken};
}

SharedLibrary load_beside(const std::filesystem::path& file, Api api,
                          const std::vector<std::string>& names) {
  for (const auto& name : names) {
    const auto path = file.parent_path() / name;
    if (SharedLibrary library(path.c_str(), SharedLibrary::Lookup::own); library.loaded())
      return library;
  }
  return load_runtime(api, names);
}

}  // namespace hwquirk::gpu

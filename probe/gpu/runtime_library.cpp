#include "probe/gpu/runtime_library.hpp"

#include "quirks/linux/gpu_drivers.hpp"
#include "quirks/text.hpp"

namespace hwquirk::gpu {
namespace {

// Paths may hold a user's name.
std::string without_folders(std::string_view message) {
  std::vector<std::string_view> words;
  for (const auto word : split(message, " ")) words.push_back(word.substr(word.rfind('/') + 1));
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace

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

}  // namespace hwquirk::gpu

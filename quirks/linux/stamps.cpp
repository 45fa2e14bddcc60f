#include "quirks/linux/stamps.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "quirks/files.hpp"
#include "quirks/text.hpp"

namespace hwquirk {

std::string concealed(std::string_view text) { return text.empty() ? "none" : digest(text); }

std::string file_stamp(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {}.{};", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::vector<std::string> files_in(std::string_view folder, std::string_view prefix,
                                  std::string_view suffix) {
  std::vector<std::string> paths;
  DIR* const listing = opendir(std::string(folder).c_str());
  if (listing == nullptr) return paths;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name(static_cast<const char*>(entry->d_name));
    if (name.starts_with(prefix) && name.ends_with(suffix) && name != "." && name != "..") {
      paths.push_back(fmt::format("{}/{}", folder, name));
    }
  }
  closedir(listing);
  std::ranges::sort(paths);
  return paths;
}

std::string variables(const std::vector<std::string_view>& prefixes) {
  std::vector<std::string_view> found;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    if (text.starts_with("FAKETIME_SHARED=")) continue;  // It differs on every run.
    if (std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); })) {
      found.push_back(text);
    }
  }
  std::ranges::sort(found);
  return fmt::to_string(fmt::join(found, "\n"));
}

LibraryFinder::LibraryFinder()
    : folders_(split(environment("LD_LIBRARY_PATH"), ":;")),
      cache_(read_system_file("/etc/ld.so.cache") + '\0') {}

std::string LibraryFinder::stamps(std::string_view name) const {
  if (name.find('/') != std::string_view::npos) return file_stamp(std::string(name));
  std::string found;
  for (const auto folder : folders_) found += file_stamp(fmt::format("{}/{}", folder, name));
  return found + cached_stamps(fmt::format("/{}{}", name, '\0'));
}

std::string LibraryFinder::family_stamps(std::string_view prefix,
                                         const std::vector<std::string>& extra_folders) const {
  auto folders = folders_;
  folders.insert(folders.end(), extra_folders.begin(), extra_folders.end());
  std::string found;
  for (const auto folder : folders) {
    for (const auto& path : files_in(folder, prefix)) found += file_stamp(path);
  }
  return found + cached_stamps(fmt::format("/{}", prefix));
}

// The loader's cache holds each full path as a C string.
std::string LibraryFinder::cached_stamps(std::string_view part_of_path) const {
  std::string found;
  for (std::size_t from = 0;; ++from) {
    const auto* at = static_cast<const char*>(memmem(cache_.data() + from, cache_.size() - from,
                                                     part_of_path.data(), part_of_path.size()));
    if (at == nullptr) return found;
    from = static_cast<std::size_t>(at - cache_.data());
    found += file_stamp(cache_.c_str() + cache_.rfind('\0', from) + 1);
  }
}

}  // namespace hwquirk

#include "quirks/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "quirks/text.hpp"

namespace hwquirk {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

// Returns errno, or 0. Pipes and /proc files have no size, so this reads until the end.
int read_up_to(const std::string& path, std::size_t max_bytes, std::string& content) {
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file) return errno;
  static_cast<void>(std::setvbuf(file.get(), nullptr, _IONBF, 0));
  std::array<char, 16384> block;  // NOLINT(*-member-init): fread fills it.
  while (content.size() < max_bytes && std::feof(file.get()) == 0) {
    const auto wanted = std::min(block.size(), max_bytes - content.size());
    content.append(block.data(), std::fread(block.data(), 1, wanted, file.get()));
    if (std::ferror(file.get()) != 0) return errno;
  }
  return 0;
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
  std::string content;
  std::error_code no_size;
  const auto size = std::filesystem::file_size(path, no_size);
  if (no_size || size <= max_bytes) {
    if (!no_size) content.reserve(static_cast<std::size_t>(size));
    if (const int error = read_up_to(path, max_bytes + 1, content))
      fail("{}: cannot read: {}", path, error_text(error));
    if (content.size() <= max_bytes) return content;
  }
  fail("{}: too large: the limit is {} MiB", path, max_bytes >> 20);
}

std::vector<std::string> files_or_folders(const std::vector<std::string>& paths,
                                          std::string_view extension) {
  std::vector<std::string> files;
  for (const auto& path : paths) {
    std::error_code error;
    if (!std::filesystem::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    const auto first = std::ssize(files);
    for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
      const auto name = entry.path().filename().string();
      if (name.ends_with(extension) && !name.starts_with('.'))
        files.push_back(entry.path().string());
    }
    if (error) fail("{}: cannot read: {}", path, error.message());
    std::sort(files.begin() + first, files.end());
  }
  return files;
}

std::string read_system_file(const std::string& path, std::size_t max_bytes) {
  std::string content;
  if (read_up_to(path, max_bytes, content) != 0) return {};
  return std::string(trim(content));
}

std::optional<std::int64_t> read_system_integer(const std::string& path) {
  return parse_integer(read_system_file(path));
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace hwquirk

#include "probe/system/scratch.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <filesystem>

#include "probe/runner/reporter.hpp"
#include "quirks/files.hpp"
#include "quirks/linux/descriptor.hpp"

namespace hwquirk {
namespace {

std::array<char, PATH_MAX> live_path{};

// std::filesystem allocates, which a signal handler must not.
void remove_tree(int parent, const char* name) {  // NOLINT(misc-no-recursion)
  if (unlinkat(parent, name, 0) == 0) return;
  const Descriptor folder(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  alignas(dirent64) std::array<char, 2048> entries{};
  for (ssize_t size = 0; (size = getdents64(folder.get(), entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      const std::string_view child(static_cast<const char*>(entry->d_name));
      if (child != "." && child != "..")
        remove_tree(folder.get(), static_cast<const char*>(entry->d_name));
      at += entry->d_reclen;
    }
  }
  unlinkat(parent, name, AT_REMOVEDIR);
}

}  // namespace

ScratchFolder::ScratchFolder() : outer_(environment("TMPDIR")) {
  auto path = (outer_.empty() ? "/tmp" : outer_) + "/hwquirk-XXXXXX";
  if (path.size() >= live_path.size() || mkdtemp(path.data()) == nullptr) return;
  live_path.at(path.copy(live_path.data(), path.size())) = '\0';
  setenv("TMPDIR", live_path.data(), 1);
}

ScratchFolder::~ScratchFolder() {
  remove_scratch_folder();
  outer_.empty() ? unsetenv("TMPDIR") : setenv("TMPDIR", outer_.c_str(), 1);
}

std::string scratch_folder() {
  if (live_path.front() == '\0') throw CannotMeasure{transient("no temporary folder can be made")};
  return live_path.data();
}

void require_scratch_space() {
  constexpr std::uintmax_t ample_bytes = 16 << 20;
  std::error_code ignored;
  if (std::filesystem::space(scratch_folder(), ignored).available < ample_bytes)
    throw CannotMeasure{transient("the temporary folder is full")};
}

void remove_scratch_folder() {
  if (live_path.front() != '\0') remove_tree(AT_FDCWD, live_path.data());
  live_path.front() = '\0';
}

}  // namespace hwquirk

#include "probe/system/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "probe/system/kernel_clock.hpp"
#include "quirks/linux/descriptor.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(std::string_view path, int error) {
  fail("{}: cannot write: {}", path, error_text(error));
}

// An interrupt waits until the temporary name is gone.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

int fill(const Descriptor& file, std::string_view content, std::optional<mode_t> mode) {
  if (!file.is_open()) return errno;
  if (mode) fchmod(file.get(), *mode);  // Some file systems have no modes.
  if (const int error = write_all(file.get(), content)) return error;
  return fdatasync(file.get()) == 0 ? 0 : errno;
}

// A file with no name yet leaves nothing behind if the process is killed while it writes. For an
// instant it needs a name, which is always the same: whoever finds it taken finishes that rename.
bool replace_by_unnamed(const fs::path& path, std::string_view content,
                        std::optional<mode_t> mode) {
  const Descriptor file(open(path.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (fill(file, content, mode) != 0) return false;
  const auto source = fmt::format("/proc/self/fd/{}", file.get());
  const auto waiting = path.parent_path() / fmt::format(".hwquirk-{}-{}.tmp", geteuid(),
                                                        digest(path.filename().native()));
  for (bool linked = false; !linked;) {
    linked = linkat(AT_FDCWD, source.c_str(), AT_FDCWD, waiting.c_str(), AT_SYMLINK_FOLLOW) == 0;
    if (!linked && errno != EEXIST) return false;
    if (rename(waiting.c_str(), path.c_str()) != 0 && errno != ENOENT) {
      if (linked) unlink(waiting.c_str());
      return false;
    }
  }
  return true;
}

fs::path final_target(fs::path path) {
  std::error_code ignored;
  for (int hops = 0; fs::is_symlink(path, ignored); ++hops) {
    if (hops == 40) cannot_write(path.native(), ELOOP);
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return 0;
}

void replace_file(const std::string& path, std::string_view content, std::optional<mode_t> mode) {
  struct stat old {};
  if (!mode && stat(path.c_str(), &old) == 0) mode = old.st_mode & 0777;
  const auto temporary = (fs::path(".") / path).parent_path() /
                         fmt::format(".hwquirk-{}-{:x}.tmp", getpid(), kernel_now().count());
  const SignalsHeld held;
  if (replace_by_unnamed(fs::path(".") / path, content, mode)) return;
  // NFS has no unnamed files.
  int error =
      fill(Descriptor(open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)),
           content, mode);
  if (error == 0 && rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error == 0) return;
  unlink(temporary.c_str());
  cannot_write(path, error);
}

void write_output(const std::string& path, std::string_view content) {
  struct stat status {};
  if (path == "-" || path == "/dev/stdout") {
    if (const int error = write_all(STDOUT_FILENO, content)) cannot_write("standard output", error);
  } else if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (const int error = file.is_open() ? write_all(file.get(), content) : errno) {
      cannot_write(path, error);
    }
  } else {
    replace_file(final_target(path), content, std::nullopt);
  }
}

void print_notice(std::string_view text) {
  write_all(STDERR_FILENO, fmt::format("hwquirk: {}\n", printable(text)));
}

}  // namespace hwquirk

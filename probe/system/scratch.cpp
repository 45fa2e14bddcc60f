#include "probe/system/scratch.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "probe/runner/reporter.hpp"
#include "quirks/files.hpp"

namespace hwquirk {
namespace {

const std::string* live_path = nullptr;

// The pipe ends when the probe and all its children have.
[[noreturn]] void sweep_when_alone(int lifeline, const std::string& path) {
  setsid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    static_cast<void>(std::signal(number, SIG_IGN));
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) close(stream);
  char byte = 0;
  while (read(lifeline, &byte, 1) > 0) {
  }
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
  _exit(0);
}

}  // namespace

ScratchFolder::ScratchFolder() : outer_(environment("TMPDIR")) {
  const auto path = fmt::format("{}/hwquirk-{}-{:x}", outer_.empty() ? "/tmp" : outer_, getpid(),
                                kernel_now().count());
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Descriptor far_end(ends[0]);
  lifeline_ = Descriptor(ends[1]);
  janitor_ = fork();
  if (janitor_ == 0) {
    lifeline_ = {};
    sweep_when_alone(far_end.get(), path);
  }
  if (mkdir(path.c_str(), 0700) != 0) return;
  live_path = &(path_ = path);
  setenv("TMPDIR", path.c_str(), 1);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
  live_path = nullptr;
  outer_.empty() ? unsetenv("TMPDIR") : setenv("TMPDIR", outer_.c_str(), 1);
  if (janitor_ > 0 && kill(janitor_, SIGKILL) == 0) waitpid(janitor_, nullptr, 0);
}

std::string scratch_folder() {
  if (live_path == nullptr) throw CannotMeasure{transient("no temporary folder can be made")};
  return *live_path;
}

void require_scratch_space() {
  constexpr std::uintmax_t ample_bytes = 16 << 20;
  std::error_code ignored;
  if (std::filesystem::space(scratch_folder(), ignored).available < ample_bytes) {
    throw CannotMeasure{transient("the temporary folder is full")};
  }
}

}  // namespace hwquirk

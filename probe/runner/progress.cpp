#include "probe/runner/progress.hpp"

#include <unistd.h>

#include <atomic>

#include <fmt/format.h>

#include "probe/system/output.hpp"
#include "quirks/files.hpp"

namespace hwquirk {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

std::atomic<bool> showing = false;

}  // namespace

void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) == 0 || environment("TERM") == "dumb") return;
  showing = true;
  write_all(STDERR_FILENO, fmt::format("{}{:.79}", erase_line, text));
}

void clear_progress() {
  if (showing.exchange(false)) write_all(STDERR_FILENO, erase_line);
}

}  // namespace hwquirk

#include "probe/system/trap.hpp"

#include <array>
#include <csetjmp>
#include <csignal>

#include <fmt/format.h>

namespace hwquirk {
namespace {

constexpr std::array faults{SIGILL, SIGBUS, SIGSEGV, SIGFPE};

sigjmp_buf recovery;

void recover(int signal) { siglongjmp(recovery, signal); }

int run_recoverably(const std::function<void()>& code) {
  if (const int signal = sigsetjmp(recovery, 1)) return signal;
  code();
  return 0;
}

}  // namespace

int signal_raised_by(const std::function<void()>& code) {
  struct sigaction action {};
  action.sa_handler = recover;
  std::array<struct sigaction, faults.size()> before{};
  for (std::size_t i = 0; i < faults.size(); ++i) sigaction(faults[i], &action, &before[i]);
  const int signal = run_recoverably(code);
  for (std::size_t i = 0; i < faults.size(); ++i) sigaction(faults[i], &before[i], nullptr);
  return signal;
}

std::string signal_name(int signal) {
  // sigabbrev_np is newer than the glibc of many clusters.
  constexpr std::array<std::pair<int, const char*>, 9> names{{
      {SIGILL, "SIGILL"},
      {SIGBUS, "SIGBUS"},
      {SIGSEGV, "SIGSEGV"},
      {SIGFPE, "SIGFPE"},
      {SIGABRT, "SIGABRT"},
      {SIGSYS, "SIGSYS"},
      {SIGKILL, "SIGKILL"},
      {SIGTERM, "SIGTERM"},
      {SIGTRAP, "SIGTRAP"},
  }};
  for (const auto& [number, name] : names) {
    if (number == signal) return name;
  }
  return fmt::format("signal {}", signal);
}

}  // namespace hwquirk

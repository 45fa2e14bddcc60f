#include "probe/system/launch.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "quirks/linux/descriptor.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constexpr std::array changed_signals{SIGCHLD, SIGPIPE, SIGXFSZ};
constexpr std::array passed_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

std::array<struct sigaction, changed_signals.size()> inherited{};

// Returns errno.
int execute(const std::vector<std::string>& command) {
  for (std::size_t i = 0; i < inherited.size(); ++i)
    sigaction(changed_signals.at(i), &inherited.at(i), nullptr);
  std::vector<char*> words;
  for (const auto& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  return errno;
}

[[noreturn]] void cannot_run(const std::vector<std::string>& command, int error) {
  fail("cannot run {}: {}", command.front(), error_text(error));
}

}  // namespace

void remember_inherited_signals() {
  for (std::size_t i = 0; i < inherited.size(); ++i)
    sigaction(changed_signals.at(i), nullptr, &inherited.at(i));
}

void become(const std::vector<std::string>& command) { cannot_run(command, execute(command)); }

int run_to_end(const std::vector<std::string>& command) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int number : passed_signals) sigaddset(&awaited, number);
  sigaddset(&awaited, SIGCHLD);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  sigprocmask(SIG_BLOCK, &awaited, &before);

  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) cannot_run(command, errno);
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    const int error = execute(command);
    _exit(write(ends[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  close(ends[1]);
  int error = 0;
  if (read(Descriptor(ends[0]).get(), &error, sizeof error) > 0) cannot_run(command, error);

  int status = 0;
  int received = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    if (sigwaitinfo(&awaited, &info) <= 0 || info.si_signo == SIGCHLD) continue;
    received = info.si_signo;
    if (info.si_code != SI_KERNEL) kill(child, received);  // A terminal signals the whole group.
  }
  // However the test took it, being told to stop is not the failure that was expected.
  const bool stopped = received != 0 && received != SIGUSR1 && received != SIGUSR2;
  if (stopped || (WIFSIGNALED(status) && WTERMSIG(status) == received)) {
    static_cast<void>(std::signal(received, SIG_DFL));
    static_cast<void>(std::raise(received));
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return status;
}

}  // namespace hwquirk

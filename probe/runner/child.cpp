#include "probe/runner/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <system_error>

#include "probe/runner/progress.hpp"

namespace hwquirk {
namespace {

constexpr std::array interrupts{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

std::atomic<pid_t> running_child = 0;

// Safe in a signal handler. A process stuck inside a driver cannot die, so the wait is bounded.
int kill_and_reap(pid_t child) {
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  int status = SIGKILL;
  const auto give_up_at = kernel_now() + 5s;
  for (Nanos pause = 20us; waitpid(child, &status, WNOHANG) == 0 && kernel_now() < give_up_at;
       pause = std::min<Nanos>(pause + pause / 4, 10ms)) {
    sleep_for(pause);
  }
  return status;
}

void on_interrupt(int number) {
  if (const pid_t child = running_child) kill_and_reap(child);
  clear_progress();

  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

void become_child(pid_t parent) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // A core_pattern that pipes to a crash reporter ignores the limit, but not the flag.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  prctl(PR_SET_DUMPABLE, 0);
  for (const int number : interrupts) static_cast<void>(std::signal(number, SIG_DFL));
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // Drivers print, and standard output carries answers.
  const Descriptor null(open("/dev/null", O_RDWR));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (null.is_open()) dup2(null.get(), stream);
  }
}

}  // namespace

Child::Child(const std::function<void(int)>& body) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  pipe_ = Descriptor(ends[0]);
  const Descriptor write_end(ends[1]);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category());
  if (pid_ == 0) {
    become_child(parent);
    // Neither an exception nor a return may carry on into the parent's code.
    [&]() noexcept { body(write_end.get()); }();
    _exit(0);
  }
  running_child = pid_;
}

bool Child::has_exited() const {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

std::optional<std::string> Child::read_line(Nanos deadline) {
  auto end = received_.find('\n');
  while (end == std::string::npos) {
    // A helper that a driver forked can hold the pipe open after the child has died.
    const bool was_dead = has_exited();
    if (!wait_readable(pipe_.get(),
                       was_dead ? 0ns : std::min<Nanos>(deadline, kernel_now() + 200ms))) {
      ended_ = was_dead;
      if (ended_ || kernel_now() >= deadline) return std::nullopt;
      continue;
    }
    std::array<char, 4096> block{};
    const auto count = read(pipe_.get(), block.data(), block.size());
    ended_ = count == 0;
    if (ended_) return std::nullopt;
    if (count > 0) received_.append(block.data(), static_cast<std::size_t>(count));
    end = received_.find('\n');
  }
  auto line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return line;
}

int Child::stop() {
  if (!status_) {
    // The pipe closes a moment before the exit status is set.
    const auto give_up_at = kernel_now() + 1s;
    while (ended_ && !has_exited() && kernel_now() < give_up_at) sleep_for(50us);
    status_ = kill_and_reap(pid_);
    running_child = 0;
  }
  return *status_;
}

void end_children_on_interrupt() {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If ignored, exit statuses are lost.
  for (const int number : interrupts) {
    if (std::signal(number, on_interrupt) == SIG_IGN)
      static_cast<void>(std::signal(number, SIG_IGN));
  }
}

}  // namespace hwquirk

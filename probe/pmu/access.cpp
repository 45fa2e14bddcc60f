#include "probe/pmu/access.hpp"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

#include "probe/pmu/counter.hpp"
#include "probe/runner/child.hpp"
#include "probe/runner/reporter.hpp"
#include "probe/system/output.hpp"
#include "quirks/files.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

PerfObstacle denied_by_seccomp(std::string_view how) {
  return {CounterState::denied, fmt::format("a seccomp filter {}", how),
          "Allow perf_event_open in the container's seccomp profile; for Docker, --cap-add PERFMON "
          "does."};
}

// The kernel rejects unknown flags with EINVAL before it looks at anything else.
int answer_to_bad_flags() {
  return syscall(SYS_perf_event_open, nullptr, 0, -1, -1, ~0UL) < 0 ? errno : 0;
}

bool call_is_fatal() {
  Child child([](int pipe) {
    answer_to_bad_flags();
    write_all(pipe, "survived\n");
  });
  if (child.read_line(kernel_now() + 10s)) return false;
  const int status = child.stop();
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS) return true;
  throw CannotMeasure{transient("the trial call of perf_event_open did not finish")};
}

}  // namespace

std::optional<PerfObstacle> find_perf_obstacle() {
  const bool filtered = prctl(PR_GET_SECCOMP, 0, 0, 0, 0) == SECCOMP_MODE_FILTER;
  if (filtered && call_is_fatal())
    return denied_by_seccomp("kills a process that calls perf_event_open");
  const auto paranoid = read_system_integer("/proc/sys/kernel/perf_event_paranoid");
  int error = answer_to_bad_flags();
  bool intercepted = error != EINVAL;
  if (!intercepted) {
    error = Counter(event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK)).refusal();
    if (error == 0) return std::nullopt;
    intercepted = error == EINVAL;
  }
  if (filtered && intercepted && (error != ENOSYS || paranoid)) {
    return denied_by_seccomp(fmt::format("answers perf_event_open with \"{}\"", error_text(error)));
  }
  if (error != EACCES && error != EPERM) {
    return PerfObstacle{CounterState::absent, "perf_event_open: " + error_text(error),
                        "Run natively, on a kernel with CONFIG_PERF_EVENTS; emulators and "
                        "sandboxes lack the call."};
  }
  if (paranoid > 2) {
    return PerfObstacle{CounterState::denied,
                        fmt::format("kernel.perf_event_paranoid is {}", *paranoid),
                        "Have an administrator set kernel.perf_event_paranoid to 2 or less."};
  }
  return PerfObstacle{CounterState::denied, "a security module or sandbox refuses perf_event_open",
                      "Allow perf events in the SELinux, AppArmor or sandbox policy."};
}

PerfObstacle explain_hardware_state(CounterState state, bool virtual_machine) {
  switch (state) {
    case CounterState::silent_zero:
      return {state, "hardware events open, but count nothing",
              "Turn on the hypervisor's virtual PMU, or use bare metal."};
    case CounterState::unscheduled:
      return {state, "hardware events open, but never get a counter",
              "Stop system-wide profilers, and set kernel.nmi_watchdog to 0."};
    case CounterState::denied:
      return {state, "software events are allowed, but hardware events are refused",
              "Grant CAP_PERFMON, or lower kernel.perf_event_paranoid."};
    default:
      return {
          state, "the kernel offers no hardware events",
          virtual_machine
              ? "Expose the PMU to this guest (QEMU: -cpu host,pmu=on), or use a bare-metal "
                "instance."
              : "Use a kernel that has this CPU's PMU driver; in a guest, expose the PMU to it."};
  }
}

}  // namespace hwquirk

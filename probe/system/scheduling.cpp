#include "probe/system/scheduling.hpp"

#include <unistd.h>

#include <filesystem>
#include <set>

#include "quirks/files.hpp"
#include "quirks/linux/stamps.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::optional<Nanos> queued_time_of(const std::string& task_folder) {
  const auto line = read_system_file(task_folder + "/schedstat");
  const auto fields = split(line, " ");
  if (fields.size() < 2) return std::nullopt;
  return Nanos(parse_integer(fields[1]).value_or(0));
}

}  // namespace

std::optional<Nanos> time_spent_queued() { return queued_time_of("/proc/thread-self"); }

ProcessUsage usage_of(pid_t process) {
  ProcessUsage usage;
  clockid_t clock{};
  if (clock_getcpuclockid(process, &clock) == 0) usage.on_cpu = kernel_now(clock);
  std::error_code error;
  std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", process), error);
  usage.wants_cpu = static_cast<bool>(error);  // With no /proc, starvation cannot be ruled out.
  for (; !error && task != std::filesystem::directory_iterator(); task.increment(error)) {
    usage.queued += queued_time_of(task->path()).value_or(0ns);
    const auto status = read_system_file(task->path() / "status");
    usage.wants_cpu |= field_of(status, "State").find_first_of("RTt") == 0;
  }
  return usage;
}

SpreadThreads::SpreadThreads() {
  std::set<pid_t> threads;
  for (const auto& task : files_in("/proc/self/task", "")) {
    threads.insert(static_cast<pid_t>(parse_integer(split(task, "/").back()).value_or(0)));
  }
  threads.erase(gettid());
  const auto cpus = allowed_cpus();
  for (const pid_t thread : threads) {
    CpuMask former;
    if (cpus.empty() || sched_getaffinity(thread, CpuMask::bytes, former.data()) != 0) continue;
    sched_setaffinity(thread, CpuMask::bytes, CpuMask(cpus[former_.size() % cpus.size()]).data());
    former_.emplace_back(thread, former);
  }
}

SpreadThreads::~SpreadThreads() {
  for (const auto& [thread, mask] : former_) sched_setaffinity(thread, CpuMask::bytes, mask.data());
}

}  // namespace hwquirk

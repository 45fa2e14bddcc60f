#include "probe/system/scheduling.hpp"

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
  const auto tasks = files_in(fmt::format("/proc/{}/task", process), "");
  usage.wants_cpu = tasks.empty();  // With no /proc, starvation cannot be ruled out.
  for (const auto& task : tasks) {
    usage.queued += queued_time_of(task).value_or(0ns);
    const auto status = read_system_file(task + "/status");
    usage.wants_cpu |= field_of(status, "State").find_first_of("RTt") == 0;
  }
  return usage;
}

}  // namespace hwquirk

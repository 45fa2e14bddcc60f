#include "quirks/linux/fingerprint.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <sys/utsname.h>
#include <unistd.h>

#include "quirks/embedded.hpp"
#include "quirks/files.hpp"
#include "quirks/linux/cgroup.hpp"
#include "quirks/linux/container.hpp"
#include "quirks/linux/cpu_identity.hpp"
#include "quirks/linux/gpu_drivers.hpp"
#include "quirks/linux/stamps.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

std::string preloads(const LibraryFinder& libraries) {
  const auto list = fmt::format("{} {} {}", environment("LD_PRELOAD"), environment("LD_AUDIT"),
                                read_system_file("/etc/ld.so.preload"));
  std::string text;
  for (const auto name : split(list, " :\t\n")) text += std::string(name) + libraries.stamps(name);
  if (!text.empty()) {  // A preloaded clock does what its settings say.
    text += variables({"FAKETIME", "DONT_FAKE_"}) + file_stamp("/etc/faketimerc") +
            file_stamp(std::string(environment("FAKETIME_TIMESTAMP_FILE"))) +
            file_stamp(fmt::format("{}/.faketimerc", environment("HOME")));
  }
  return text + variables({"GLIBC_TUNABLES="});
}

std::string limit_text(std::optional<std::int64_t> limit) {
  return limit ? std::to_string(*limit) : "none";
}

std::string resource_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return "none";
  return std::to_string(limit.rlim_cur);
}

void add_hardware(Fingerprint& print) {
  const auto allowed = allowed_cpus();
  const auto cpu = read_cpu_identity(allowed);
  const auto signature = cpu.signature.value_or(CpuSignature{});
  print["cpu"] = fmt::format("{} {} ({}/{}/{})", cpu.vendor, cpu.name, signature.family,
                             signature.model, signature.stepping);
  print["cpu_features"] = cpu.feature_bits;
  print["microcode"] = cpu.microcode;
  print["hypervisor"] = cpu.hypervisor;
  print["online_cpus"] = read_system_file("/sys/devices/system/cpu/online");
  print["team.numa_nodes"] = read_system_file("/sys/devices/system/node/online");
  print["team.smt"] = read_system_file("/sys/devices/system/cpu/smt/active");
  auto& cpus = print["allowed_cpus"] = std::to_string(allowed.size());
  for (const auto& [kind, members] : cpu.kinds)
    cpus += fmt::format(", {} {}", members.size(), kind);
}

void add_kernel(Fingerprint& print) {
  utsname system{};
  uname(&system);
  print["kernel"] = fmt::format("{} {} {}", system.machine, system.release, system.version);
  print["container"] = container_kind();
  print["timer.clocksource"] = current_clocksource();
  print["timer.slack_ns"] = std::to_string(prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0));
  print["pmu.paranoid"] = read_system_file("/proc/sys/kernel/perf_event_paranoid");
  print["pmu.nmi_watchdog"] = read_system_file("/proc/sys/kernel/nmi_watchdog");
  auto& settings = print["pmu.settings"] = read_system_file("/proc/sys/kernel/perf_user_access");
  for (const auto& pmu : files_in("/sys/bus/event_source/devices", "cpu"))
    settings += read_system_file(pmu + "/rdpmc") + read_system_file(pmu + "/freeze_on_smi");
  const auto status = read_system_file("/proc/self/status");
  print["privileges"] =
      fmt::format("{} {}", getuid() == 0 ? "root" : "user", field_of(status, "CapEff"));
  print["seccomp"] =
      fmt::format("{} {}", field_of(status, "Seccomp"), field_of(status, "Seccomp_filters"));
}

void add_limits(Fingerprint& print) {
  const auto cgroup = read_cgroup_limits();
  print["team.quota_millicpus"] =
      cgroup.quota_readable ? limit_text(cgroup.quota_millicpus) : "hidden";
  print["cgroup_task_limit"] = limit_text(cgroup.max_tasks);
  print["process_limit"] = resource_limit(RLIMIT_NPROC);
  print["team.stack_limit"] = resource_limit(RLIMIT_STACK);
  print["address_space_limit"] = resource_limit(RLIMIT_AS);
  print["data_limit"] = resource_limit(RLIMIT_DATA);
}

void add_libraries(Fingerprint& print, const LibraryFinder& libraries) {
  print["libc"] = concealed(libraries.stamps("libc.so.6"));
  print["math.libm"] = concealed(libraries.stamps("libm.so.6"));
  print["atomic.libatomic"] = concealed(libraries.stamps("libatomic.so.1"));
  print["team.libgomp"] = concealed(libraries.stamps("libgomp.so.1"));
  print["team.openmp_variables"] = concealed(variables({"OMP_", "GOMP_", "KMP_"}));
  print["hwloc_variables"] =
      concealed(variables({"HWLOC_XMLFILE=", "HWLOC_SYNTHETIC=", "HWLOC_FSROOT="}));
  print["preloads"] = concealed(preloads(libraries));
}

}  // namespace

std::string current_clocksource() {
  return read_system_file("/sys/devices/system/clocksource/clocksource0/current_clocksource");
}

std::string current_boot() {
  return concealed(read_system_file("/proc/sys/kernel/random/boot_id"));
}

Fingerprint fingerprint_of(Api api, std::string_view target) {
  Fingerprint print{{"probe", fmt::format("{} {}", HWQUIRK_VERSION, embedded::facts_digest())}};
  const LibraryFinder libraries;
  if (!target.empty()) {
    print["target"] = target;
    add_gpu_software(print, api, libraries);
    return print;
  }
  // A software GPU driver runs on the CPU and under its limits, so these count for every API.
  add_hardware(print);
  add_kernel(print);
  add_limits(print);
  add_libraries(print, libraries);
  if (api == Api::cpu) return print;
  for (const char* part :
       {"atomic.libatomic", "hwloc_variables", "pmu.nmi_watchdog", "pmu.paranoid", "pmu.settings",
        "team.libgomp", "team.openmp_variables", "timer.slack_ns"}) {
    print.erase(part);
  }
  add_gpu_software(print, api, libraries);
  add_gpu_hardware(print);
  return print;
}

}  // namespace hwquirk

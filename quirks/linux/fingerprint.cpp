#include "quirks/linux/fingerprint.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "quirks/embedded.hpp"
#include "quirks/files.hpp"
#include "quirks/linux/cgroup.hpp"
#include "quirks/linux/container.hpp"
#include "quirks/linux/cpu_identity.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Paths and variables may hold user names or secrets, so only their digest is kept.
std::string concealed(std::string_view text) { return text.empty() ? "none" : digest(text); }

// Packages keep a file's size and time, so equal installs on two machines agree.
std::string file_stamp(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {}.{};", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

// Every copy that the loader could pick, found without loading one.
class LibraryFinder {
 public:
  [[nodiscard]] std::string stamps(std::string_view name) const {
    if (name.find('/') != std::string_view::npos) return file_stamp(std::string(name));
    std::string found;
    for (const auto folder : folders_) found += file_stamp(fmt::format("{}/{}", folder, name));
    // The loader's cache holds each full path as a C string.
    const auto ending = fmt::format("/{}{}", name, '\0');
    for (auto at = find(ending, 0); at != std::string::npos; at = find(ending, at + 1)) {
      found += file_stamp(cache_.c_str() + cache_.rfind('\0', at) + 1);
    }
    return found;
  }

 private:
  [[nodiscard]] std::size_t find(const std::string& text, std::size_t from) const {
    const auto* at = static_cast<const char*>(
        memmem(cache_.data() + from, cache_.size() - from, text.data(), text.size()));
    return at != nullptr ? static_cast<std::size_t>(at - cache_.data()) : std::string::npos;
  }

  std::vector<std::string_view> folders_ = split(environment("LD_LIBRARY_PATH"), ":;");
  std::string cache_ = read_system_file("/etc/ld.so.cache") + '\0';
};

std::string variables(std::initializer_list<std::string_view> prefixes) {
  std::vector<std::string_view> found;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    if (text.starts_with("FAKETIME_SHARED=")) continue;  // It differs on every run.
    if (std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); })) {
      found.push_back(text);
    }
  }
  std::ranges::sort(found);
  return fmt::format("{}", fmt::join(found, "\n"));
}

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

void add_libraries(Fingerprint& print) {
  const LibraryFinder libraries;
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

Fingerprint cpu_fingerprint() {
  Fingerprint print{{"probe", fmt::format("{} {}", HWQUIRK_VERSION, embedded::facts_digest())}};
  add_hardware(print);
  add_kernel(print);
  add_limits(print);
  add_libraries(print);
  return print;
}

}  // namespace hwquirk

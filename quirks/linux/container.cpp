#include "quirks/linux/container.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "quirks/files.hpp"

namespace hwquirk {

std::string_view container_kind() {
  const auto exists = [](const char* path) { return access(path, F_OK) == 0; };
  if (!environment("KUBERNETES_SERVICE_HOST").empty()) return "kubernetes";
  if (exists("/.dockerenv")) return "docker";
  if (exists("/run/.containerenv")) return "podman";
  if (exists("/.singularity.d")) return "apptainer";
  if (exists("/run/systemd/container")) return "other";
  constexpr ino_t initial_pid_namespace = 0xEFFFFFFC;  // The kernel's PROC_PID_INIT_INO.
  struct stat status {};
  if (stat("/proc/self/ns/pid", &status) != 0) return {};
  return status.st_ino == initial_pid_namespace ? "none" : "other";
}

}  // namespace hwquirk

// A system-wide profiler: keeps every general counter of CPU 0 until the machine stops.
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main() {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_HARDWARE;
  attributes.config = PERF_COUNT_HW_INSTRUCTIONS;
  attributes.pinned = 1;
  for (int counter = 0; counter < 32; ++counter) {
    if (syscall(SYS_perf_event_open, &attributes, -1, 0, -1, 0) < 0) return 1;
  }
  if (fork() == 0) pause();
}

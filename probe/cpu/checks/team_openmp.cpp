// The team that GCC's OpenMP runtime really forms, through the call that `omp parallel` becomes.
#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "probe/cpu/check.hpp"
#include "probe/system/shared_library.hpp"
#include "probe/system/task_room.hpp"

namespace hwquirk {
namespace {

const Reporter* reporter_at_exit = nullptr;

// libgomp calls exit() when it cannot start a thread.
void report_exit() {
  reporter_at_exit->report("team.openmp_exits", measured(true));
  const auto no_team = unmeasured(lasting("the OpenMP runtime exits the process instead"));
  reporter_at_exit->report("team.max_openmp", no_team);
  reporter_at_exit->report("team.openmp_shortfall", no_team);
  std::_Exit(0);
}

// The runtime then meets the failure that the task limit would cause, but uses up no process ids.
void make_thread_creation_fail() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, SIZE_MAX / 8 * 7);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

void measure_team_openmp(const Machine& machine, const Reporter& out) {
  const auto asked = std::max<std::int64_t>(64, std::ssize(machine.allowed));
  const auto room = task_room(asked);
  if (room.usable() < asked - 1) {  // These would override the default stack size set below.
    for (const char* name : {"OMP_STACKSIZE", "OMP_STACKSIZE_ALL", "GOMP_STACKSIZE"})
      unsetenv(name);
  }
  const SharedLibrary runtime("libgomp.so.1");
  auto* const parallel =
      runtime.function<void(void (*)(void*), void*, unsigned, unsigned)>("GOMP_parallel");
  auto* const thread_limit = runtime.function<int()>("omp_get_thread_limit");
  auto* const dynamic = runtime.function<int()>("omp_get_dynamic");
  if (parallel == nullptr || thread_limit == nullptr || dynamic == nullptr) {
    throw CannotMeasure{lasting("libgomp.so.1 is not installed")};
  }
  out.report("toolchain.openmp",
             measured(runtime.file_defining("GOMP_parallel").filename().string()));

  const auto most =
      std::min<std::int64_t>(dynamic() != 0 ? std::ssize(machine.allowed) : asked, thread_limit());
  if (room.usable() < most - 1) {
    if (most <= room.limit) {
      throw CannotMeasure{
          {fmt::format("the team would take nearly all that {} allows", room.limit_name),
           !room.never_fits(most - 1)}};
    }
    make_thread_creation_fail();
  }
  reporter_at_exit = &out;
  if (std::atexit(report_exit) != 0) throw std::bad_alloc();
  std::atomic<std::int64_t> arrived = 0;
  parallel([](void* count) { ++*static_cast<std::atomic<std::int64_t>*>(count); }, &arrived,
           static_cast<unsigned>(asked), 0);

  auto team = measured(arrived.load(), {{"asked", asked}});
  team.at_least = arrived == asked;
  out.report("team.openmp_exits", measured(false));
  out.report("team.max_openmp", team);
  out.report("team.openmp_shortfall", measured(asked - arrived, {{"asked", asked}}));
}

const CpuCheck team_openmp_check("team.openmp", measure_team_openmp, AfterEffect::spoils_process);

}  // namespace
}  // namespace hwquirk

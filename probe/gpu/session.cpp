#include "probe/gpu/session.hpp"

#include <sys/resource.h>

#include "probe/gpu/check.hpp"
#include "probe/runner/runner.hpp"
#include "probe/system/task_room.hpp"
#include "quirks/linux/affinity.hpp"

namespace hwquirk::gpu {
namespace {

// Drivers abort when an allocation fails or a thread does not start.
std::string tight_limit() {
  constexpr std::uint64_t ample_bytes = std::uint64_t{16} << 30;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
        limit.rlim_cur < ample_bytes) {
      return "the job's limit on memory";
    }
  }
  const auto ample_threads = 64 + 4 * std::ssize(allowed_cpus());
  const auto room = task_room(ample_threads);
  return room.free < ample_threads ? room.limit_name : "";
}

// Made in the parent, and opened anew in each child.
class Session {
 public:
  Session(Api api, const Place& place) : api_(api), place_(place) {}

  Device& device() {
    if (!device_) device_ = open_place(api_, place_);
    return *device_;
  }

  // The smallest launch tells a dead device from a kernel that kills it.
  void warm_up() {
    auto& opened = device();
    if (std::exchange(warm_, true)) return;
    Buffers buffers;
    try {
      opened.run(loop_launch(1), buffers);
    } catch (const Refused&) {        // NOLINT(bugprone-empty-catch): the loop check reports it.
    } catch (const CannotMeasure&) {  // NOLINT(bugprone-empty-catch): likewise.
    }
  }

 private:
  Api api_;
  const Place& place_;
  std::unique_ptr<Device> device_;
  bool warm_ = false;
};

}  // namespace

void measure_device(DeviceId id, const Place& place, const std::vector<CheckId>& checks,
                    const ProbeOptions& options, DeviceRecord& record) {
  Session session(id.api, place);
  std::vector<Job> jobs;
  for (const auto& check : checks) {
    const auto run = [&session, &body = GpuCheck::named(check)](const Reporter& out) {
      try {
        body.run(session.device(), out);
      } catch (const Refused& refusal) {
        throw CannotMeasure{lasting(refusal.what())};
      }
    };
    const auto prepare = [&session, launches = check.area() != "identity"] {
      session.device();
      if (launches) session.warm_up();
    };
    jobs.push_back({check, run, false, prepare});
  }
  run_checks({id, jobs, Isolation::shared_process, tight_limit(), place.failure}, builtin_catalog(),
             options, record);
}

}  // namespace hwquirk::gpu

// Threads with default stacks, all alive at once.
#include <future>
#include <thread>

#include "probe/cpu/check.hpp"
#include "probe/system/task_room.hpp"

namespace hwquirk {
namespace {

struct Crowd {
  std::int64_t size = 1;  // With the calling thread.
  std::string refusal;
};

Crowd gather(std::int64_t wanted) {
  std::promise<void> dismissal;
  const auto dismissed = dismissal.get_future().share();
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(wanted));
  Crowd crowd;
  try {
    for (; crowd.size < wanted; ++crowd.size)
      threads.emplace_back([dismissed] { dismissed.wait(); });
  } catch (const std::exception& error) {
    crowd.refusal = error.what();
  }
  dismissal.set_value();
  for (auto& thread : threads) thread.join();
  return crowd;
}

void measure_team_threads(const Machine& machine, const Reporter& out) {
  const auto cap = std::max<std::int64_t>(256, 2 * std::ssize(machine.allowed));
  const auto room = task_room(cap);
  if (room.free < cap - 1 && room.limit > cap) {
    throw CannotMeasure{
        transient(fmt::format("other tasks are using most of {} just now", room.limit_name))};
  }
  const auto wanted = std::min(cap, room.usable() + 1);
  auto crowd = gather(wanted);
  if (!crowd.refusal.empty()) {  // A moment's shortage of memory is no limit.
    sleep_for(50ms);
    crowd = std::ranges::max(crowd, gather(wanted), {}, &Crowd::size);
  }
  Evidence evidence{{"cap", cap}};
  if (!crowd.refusal.empty()) {
    evidence.emplace("refused_with", crowd.refusal);
  } else if (crowd.size < cap) {
    evidence.insert({{"stopped_short_of", room.limit_name}, {"limit", room.limit}});
  }
  out.report("team.max_size", crowd.refusal.empty() ? at_least(crowd.size, evidence)
                                                    : measured(crowd.size, evidence));
  out.report("team.threads_capped",
             measured(!crowd.refusal.empty() || room.limit <= cap, evidence));
}

const CpuCheck team_threads_check("team.size", measure_team_threads);

}  // namespace
}  // namespace hwquirk

#include "probe/cpu/duet.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include "probe/system/task_room.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Affinity is set at creation: a thread that first runs beside its creator waits a time slice.
int start_thread(pthread_t& thread, Cpu cpu, std::function<void()>& body) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setaffinity_np(&attributes, CpuMask::bytes, CpuMask(cpu).data());
  pthread_attr_setstacksize(&attributes, 512 << 10);
  const auto enter = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  const int error = pthread_create(&thread, &attributes, enter, &body);
  pthread_attr_destroy(&attributes);
  return error;
}

long times_put_to_sleep() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

}  // namespace

std::optional<Unknown> Duet::run(const Reporter& out, CpuPair cpus, const Body& body) {
  static const auto room = task_room(1);  // Once, as a check may visit hundreds of CPUs.
  if (room.usable() < 1) {
    return Unknown{fmt::format("{} leaves no room for a second thread", room.limit_name),
                   !room.never_fits(1)};
  }
  const Pinned pinned(cpus.first);
  if (!pinned.succeeded()) return lasting("a thread cannot be bound to a CPU");
  Duet duet(out);
  std::function<void()> partner = [&] { duet.perform(Side::partner, body); };
  pthread_t thread{};
  if (const int error = start_thread(thread, cpus.second, partner)) {
    return Unknown{"a second thread cannot start: " + error_text(error), error == EAGAIN};
  }
  duet.perform(Side::leader, body);
  pthread_join(thread, nullptr);
  return duet.obstacle_;
}

// On a busy machine two spinning threads may never hold their CPUs together. Waking both at the
// same instant gives each the scheduler's favour at once.
Nanos Duet::nap() {
  constexpr Nanos beat = 500us;
  sleep_until((kernel_now() / beat + 1) * beat);
  return kernel_now();
}

bool Duet::arrive(Side side) {
  auto& mine = arrivals_[side == Side::leader ? 0 : 1].count;
  const auto& theirs = arrivals_[side == Side::leader ? 1 : 0].count;
  const auto previous = mine.load(std::memory_order_relaxed);
  mine.store(previous + 1, std::memory_order_release);
  return await([&] { return theirs.load(std::memory_order_acquire) != previous; }) == Wait::at_once;
}

void Duet::meet(Side side) { arrive(side); }

bool Duet::again(Side side, const std::function<bool()>& leader_wants_more) {
  meet(side);
  if (side == Side::leader) decision_ = leader_wants_more() && !out_.out_of_patience();
  meet(side);
  const bool decision = decision_;
  meet(side);
  return decision;
}

// Proof is a run of handoffs that both sides answer at once, with no system call between them.
bool Duet::overlap_within(Side side, Nanos limit) {
  constexpr int bursts_in_a_row = 16;
  constexpr int handoffs_in_a_burst = 4;
  const auto end = kernel_now() + limit;
  int streak = 0;
  while (
      again(side, [&] { return streak < bursts_in_a_row && (streak > 0 || kernel_now() < end); })) {
    for (int handoff = 0; handoff < handoffs_in_a_burst; ++handoff) {
      if (!arrive(side)) late_ = true;
    }
    meet(side);
    streak = late_ ? 0 : streak + 1;
    meet(side);
    late_ = false;
  }
  return streak >= bursts_in_a_row;
}

// Load preempts a spinning thread. Only something that serializes threads puts it to sleep.
// While the leader counts sleeps, neither thread makes a system call.
bool Duet::threads_take_turns(Side side) {
  meet(side);
  if (side == Side::partner) {
    partner_spinning_ = true;
    while (partner_spinning_) {
    }
  } else {
    await([&] { return partner_spinning_.load(); });
    const long before = times_put_to_sleep();
    for (int turn = 0; turn < 1 << 22; ++turn) static_cast<void>(late_.load());
    constexpr long more_than_chance = 8;
    decision_ = times_put_to_sleep() - before >= more_than_chance;
    partner_spinning_ = false;
  }
  meet(side);
  return decision_;
}

void Duet::perform(Side side, const Body& body) {
  std::optional<Unknown> obstacle;
  if (!overlap_within(side, 50ms)) {
    if (threads_take_turns(side)) {
      obstacle = lasting(serialized_reason);
    } else if (!overlap_within(side, out_.patience_left())) {
      obstacle = transient("the machine was too busy for two threads to run at the same time");
    }
  }
  if (side == Side::leader) obstacle_ = obstacle;
  if (!obstacle) body(*this, side);
}

}  // namespace hwquirk

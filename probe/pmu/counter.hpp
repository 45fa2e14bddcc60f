// One perf event on the calling thread, counting user space only, which needs no privilege.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "probe/analysis/pmu.hpp"
#include "quirks/linux/descriptor.hpp"

namespace hwquirk {

// Disabled, and pinned: the kernel then gives it a counter ahead of others, or says it could not.
perf_event_attr event_attributes(std::uint32_t type, std::uint64_t config);

struct Reading {
  std::int64_t count = 0;
  std::int64_t enabled_ns = 0;
  std::int64_t running_ns = 0;
};

class Counter {
 public:
  explicit Counter(perf_event_attr attributes, const Counter* leader = nullptr);

  // errno, or 0. A refusal that may pass, such as having no descriptors left, throws instead.
  [[nodiscard]] int refusal() const { return refusal_; }
  [[nodiscard]] int descriptor() const { return file_.get(); }

  void enable() const;
  void disable() const;
  void enable_for_one_overflow() const;
  [[nodiscard]] bool set_period(std::uint64_t period) const;
  void send_overflows_as(int signal) const;

  // All zero if it is not open, or is pinned and has found no counter.
  [[nodiscard]] Reading reading() const;
  // Throws CannotMeasure unless it has counted for all the time that it was enabled.
  [[nodiscard]] std::int64_t read() const;

  // The instructions around the work are the same on every call. Throws as read() does.
  [[nodiscard]] std::int64_t count(const std::function<void()>& work) const;
  // After one run that binds symbols and faults pages in.
  [[nodiscard]] std::vector<std::int64_t> counts(std::int64_t runs,
                                                 const std::function<void()>& work) const;
  // Every loop counted in these two ways has the same constant overhead.
  [[nodiscard]] std::int64_t count_loop_once(void (*loop)(std::uint64_t), std::int64_t turns) const;
  [[nodiscard]] LoopRuns count_loop(void (*loop)(std::uint64_t), std::int64_t turns,
                                    std::int64_t runs) const;

 private:
  [[nodiscard]] std::optional<Reading> try_read() const;

  Descriptor file_;
  int refusal_ = 0;
};

// The kernel sets the PMU up for its first event and tears it down after its last, which on Intel
// interrupts every CPU. This event is never enabled, and keeps that to once.
Counter hold_pmu();

// A counter's control page and the samples after it. They are never consumed, so it can fill up.
class SampleBuffer {
 public:
  explicit SampleBuffer(const Counter& counter);
  SampleBuffer(const SampleBuffer&) = delete;
  SampleBuffer& operator=(const SampleBuffer&) = delete;
  ~SampleBuffer();

  // Null if it could not be mapped.
  [[nodiscard]] const volatile perf_event_mmap_page* control() const { return page_; }
  [[nodiscard]] std::vector<perf_event_header> samples() const;

 private:
  std::size_t page_bytes_;
  perf_event_mmap_page* page_ = nullptr;
};

}  // namespace hwquirk

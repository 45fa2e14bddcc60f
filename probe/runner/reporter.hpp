// What a check sees of the runner.
#pragma once

#include <functional>

#include "probe/system/kernel_clock.hpp"
#include "quirks/fact.hpp"

namespace hwquirk {

struct ProbeOptions {
  Nanos timeout = 20s;  // For each check.
  bool thorough = false;
  bool hazardous = false;
};

// Thrown by a check that cannot go on. Its facts not yet reported become unknown for this reason.
struct CannotMeasure {
  Unknown why;
};

class Reporter {
 public:
  using Sink = std::function<void(const FactId&, const FactRecord&)>;

  Reporter(const ProbeOptions& options, const Facts& earlier, Sink sink)
      : options_(options),
        earlier_(earlier),
        sink_(std::move(sink)),
        give_up_at_(kernel_now() +
                    std::min<Nanos>(options.timeout / 2, options.thorough ? 60s : 4s)) {}

  // Delivered at once, so it outlives a crash later in the check.
  void report(const FactId& id, const FactRecord& record) const { sink_(id, record); }
  void report(const Facts& facts) const {
    for (const auto& [id, record] : facts) report(id, record);
  }

  // A fact of a check that is declared before this one.
  [[nodiscard]] const FactRecord& earlier(const FactId& id) const { return fact_in(earlier_, id); }

  // Checks stop on evidence. This bounds their wait for it, well inside the deadline.
  [[nodiscard]] Nanos patience_left() const { return give_up_at_ - kernel_now(); }
  [[nodiscard]] bool out_of_patience() const { return patience_left() <= 0ns; }

  // Evidence to gather: ten times the default under --thorough.
  [[nodiscard]] std::int64_t effort(std::int64_t by_default) const {
    return options_.thorough ? 10 * by_default : by_default;
  }
  [[nodiscard]] const ProbeOptions& options() const { return options_; }

 private:
  const ProbeOptions& options_;
  const Facts& earlier_;
  Sink sink_;
  Nanos give_up_at_;
};

}  // namespace hwquirk

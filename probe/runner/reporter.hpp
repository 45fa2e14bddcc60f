// What a check sees of the runner.
#pragma once

#include <functional>

#include "probe/system/kernel_clock.hpp"
#include "quirks/fact.hpp"

namespace hwquirk {

struct ProbeOptions {
  Nanos timeout = 20s;  // For each check, and anew for each of its steps.
  bool thorough = false;
  bool hazardous = false;
};

// Thrown by a check that cannot go on. Its facts not yet reported become unknown for this reason.
struct CannotMeasure {
  Unknown why;
};

// Thrown when the driver says that the device is gone. It counts as a crash.
struct DeviceLost {
  std::string how;
};

enum class Death { none, process, device };

// Only a death in valid use is the driver's fault.
enum class Use { valid, beyond_the_language };

struct StepResult {
  FactRecord record;  // After a death, unknown with the cause.
  Death death = Death::none;
};

using Steps = std::map<std::string, StepResult>;

// From a check to the runner. The values are the first bytes of the lines that carry them.
enum class Message : char {
  prepared = 'p',
  fact = 'f',
  rest_unknown = 'u',
  step_begins = 'b',
  step_ends = 's',
  device_lost = 'l',
  check_ends = 'e',
};

class Reporter {
 public:
  using Sink = std::function<void(Message, const FactId&, const FactRecord&)>;

  Reporter(const ProbeOptions& options, const Facts& earlier, const Steps& steps, Sink sink)
      : options_(options),
        earlier_(earlier),
        steps_(steps),
        sink_(std::move(sink)),
        give_up_at_(kernel_now() +
                    std::min<Nanos>(options.timeout / 2, options.thorough ? 60s : 4s)) {}

  // Delivered at once, so it outlives a crash later in the check.
  void report(const FactId& id, const FactRecord& record) const {
    sink_(Message::fact, id, record);
  }
  void report(const Facts& facts) const {
    for (const auto& [id, record] : facts) report(id, record);
  }

  // Work that may kill the process. The check then runs again in a new one, where the finished
  // steps give their results without running, and this one gives its death.
  [[nodiscard]] StepResult step(const std::string& name, const std::function<FactRecord()>& work,
                                Use use = Use::valid) const {
    if (const auto done = steps_.find(name); done != steps_.end()) return done->second;
    sink_(Message::step_begins, FactId(name), measured(use == Use::valid));
    StepResult result{work()};
    sink_(Message::step_ends, FactId(name), result.record);
    return result;
  }

  // A fact that has been reported, by this check or one before it.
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
  const Steps& steps_;
  Sink sink_;
  Nanos give_up_at_;
};

}  // namespace hwquirk

#include "probe/runner/attempt.hpp"

#include <sys/wait.h>

#include <system_error>

#include "probe/system/output.hpp"
#include "probe/system/scheduling.hpp"
#include "probe/system/trap.hpp"
#include "quirks/manifest_json.hpp"
#include "quirks/text.hpp"

namespace hwquirk {
namespace {

// Healthy checks can outlast a shorter deadline, so missing it is no sign of a hang.
constexpr Nanos shortest_telling_timeout = 1s;

// False if the process is of no further use.
bool run_job(const Job& job, const ProbeOptions& options, const Facts& earlier, const Steps& steps,
             const Reporter::Sink& sink) {
  const auto stop = [&](Unknown why) {
    sink(Message::rest_unknown, {}, unmeasured(std::move(why)));
  };
  try {
    if (job.prepare) job.prepare();
    sink(Message::prepared, {}, {});
    job.run(Reporter(options, earlier, steps, sink));
  } catch (const DeviceLost& loss) {
    sink(Message::device_lost, {}, unmeasured(lasting(loss.how)));
    return false;
  } catch (const CannotMeasure& obstacle) {
    stop(obstacle.why);
  } catch (const std::bad_alloc&) {
    stop(transient("the check ran out of memory"));
  } catch (const std::exception& error) {
    stop(transient(fmt::format("the check failed: {}", error.what())));
  }
  sink(Message::check_ends, {}, {});
  return true;
}

void receive(Attempt& attempt, Steps& steps, Message message, const FactId& id,
             const FactRecord& record) {
  switch (message) {
    case Message::prepared:
      attempt.prepared = true;
      break;
    case Message::fact:
      attempt.facts[id] = record;
      break;
    case Message::rest_unknown:
      attempt.rest = record.unknown;
      break;
    case Message::step_begins:
      attempt.open_step = id.text();
      attempt.step_is_valid_use = record.value == Value(true);
      break;
    case Message::step_ends:
      steps[std::exchange(attempt.open_step, {})] = {record};
      break;
    case Message::device_lost:
      attempt.outcome = Outcome::crashed;
      attempt.death = Death::device;
      attempt.cause = lasting(fmt::format("lost the device ({})", record.unknown.reason));
      break;
    case Message::check_ends:
      attempt.open_step.clear();
      break;
  }
}

void explain_death(Attempt& attempt, int status) {
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  // These come from outside: the out-of-memory killer, a user, a CPU time or file size limit.
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGXCPU ||
      signal == SIGXFSZ) {
    attempt.outcome = Outcome::interrupted;
    attempt.cause = transient(fmt::format("was killed by {}", signal_name(signal)));
  } else if (signal == SIGSYS) {
    attempt.rest = lasting("a seccomp filter killed the check");
  } else {
    attempt.outcome = Outcome::crashed;
    attempt.death = Death::process;
    attempt.cause =
        lasting(signal != 0 ? fmt::format("died of {}", signal_name(signal))
                            : fmt::format("exited with status {}", WEXITSTATUS(status)));
  }
}

void explain_timeout(Attempt& attempt, Nanos timeout, const ProcessUsage& before,
                     const ProcessUsage& after) {
  const bool starved = after.on_cpu - before.on_cpu < timeout / 3 &&
                       (after.wants_cpu || after.queued - before.queued > timeout / 4);
  attempt.outcome =
      starved || timeout < shortest_telling_timeout ? Outcome::interrupted : Outcome::hung;
  attempt.cause = transient(fmt::format("did not finish in {:g} s{}",
                                        std::chrono::duration<double>(timeout).count(),
                                        starved ? ", and was short of CPU time" : ""));
}

}  // namespace

// In the child, where later jobs have to see what earlier ones found.
void Worker::serve(std::span<const Job> jobs, Steps steps, int pipe) {
  for (const auto& job : jobs) {
    const auto send = [&](Message message, const FactId& id, const FactRecord& record) {
      write_all(pipe, static_cast<char>(message) + fact_to_line(id, record));
      if (message == Message::fact) earlier_[id] = record;
      if (message != Message::rest_unknown) return;
      for (const auto& rest : catalog_.facts_of(job.id)) {
        if (!earlier_[rest].value) earlier_[rest] = record;
      }
    };
    if (!run_job(job, options_, earlier_, steps, send)) return;
    steps.clear();
  }
}

Attempt Worker::attempt(std::span<const Job> jobs, Steps& steps) {
  const auto& job = jobs.front();
  Attempt attempt;
  ProcessUsage before;
  try {
    if (child_) {
      before = usage_of(child_->pid());
    } else {
      child_.emplace([&](int pipe) { serve(jobs, steps, pipe); });
    }
  } catch (const std::system_error& error) {
    if (!job.harmless_to_caller) {
      return {Outcome::interrupted,
              transient(fmt::format("a process cannot start: {}", error.what()))};
    }
    run_job(job, options_, earlier_, steps,
            [&](const auto&... message) { receive(attempt, steps, message...); });
    return attempt;
  }

  auto deadline = kernel_now() + options_.timeout;
  while (const auto line = child_->read_line(deadline)) {
    const auto message = static_cast<Message>(line->front());
    const auto [id, record] = fact_from_line(std::string_view(*line).substr(1));
    receive(attempt, steps, message, id, record);
    if (message == Message::check_ends) {
      if (jobs.size() == 1) child_.reset();
      return attempt;
    }
    if (message == Message::device_lost) break;
    if (message == Message::step_begins) {
      deadline = kernel_now() + options_.timeout;
      before = usage_of(child_->pid());
    }
  }
  if (child_->ended()) {
    explain_death(attempt, child_->stop());
  } else if (attempt.death == Death::none) {
    explain_timeout(attempt, options_.timeout, before, usage_of(child_->pid()));
  }
  child_.reset();
  if (attempt.outcome != Outcome::completed) {
    attempt.cause.reason = fmt::format("check {} {}{}{}", job.id, attempt.cause.reason,
                                       attempt.open_step.empty() ? "" : " at ", attempt.open_step);
  }
  return attempt;
}

}  // namespace hwquirk

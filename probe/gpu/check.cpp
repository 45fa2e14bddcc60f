#include "probe/gpu/check.hpp"

#include <algorithm>

namespace hwquirk::gpu {

StepResult attempt(const Reporter& out, const std::string& name,
                   const std::function<FactRecord()>& work, Use use) {
  return out.step(
      name,
      [&] {
        try {
          return work();
        } catch (const Refused& refusal) {
          return unmeasured(lasting(refusal.what()));
        } catch (const CannotMeasure& obstacle) {
          return unmeasured(obstacle.why);
        }
      },
      use);
}

FactRecord attempt_to_compile(const Reporter& out, const std::string& name,
                              const std::function<FactRecord()>& work, Use use) {
  const auto [record, death] = attempt(
      out, name,
      [&] {
        try {
          return work();
        } catch (const DoesNotCompile& refusal) {
          return measured(false, {{"failure", refusal.what()}});
        }
      },
      use);
  return death == Death::none ? record : measured(false, {{"failure", record.unknown.reason}});
}

void expect(Device& device, const Reporter& out, const std::vector<Kernel>& kernels) {
  bool done = false;
  // A process that starts after a later death has compiled nothing yet, so it takes a new step.
  for (int process = 1; !done; ++process) {
    const auto result = attempt(out, fmt::format("compilation {}", process), [&] {
      device.expect(kernels);
      done = true;
      return measured(true);
    });
    if (!result.record.value) return;
  }
}

void require_loops(const Reporter& out, std::int64_t iterations) {
  const auto& completed = out.earlier("kernel.loop_iterations");
  if (!completed.value) throw CannotMeasure{completed.unknown};
  if (completed.value->as<std::int64_t>() < iterations) {
    throw CannotMeasure{lasting(fmt::format("it needs {} loop iterations, and loops stop at {}",
                                            iterations, completed.text()))};
  }
}

std::uint32_t safe_team_size(const Device& device, const Reporter& out, std::int64_t wanted) {
  const auto works = out.earlier("team.max_size").value.value_or(wanted).as<std::int64_t>();
  const auto size = std::max<std::int64_t>(1, std::min({wanted, works, device.limits().team_size}));
  return std::bit_floor(static_cast<std::uint32_t>(size));
}

Launch launch_over(const Device& device, const Reporter& out, Kernel kernel, std::size_t count) {
  const auto size = safe_team_size(device, out);
  const auto cases = static_cast<std::uint32_t>(count);
  return {std::move(kernel), (cases + size - 1) / size, size, {cases}};
}

Launch loop_launch(std::uint32_t iterations) { return {{"loop"}, 1, 1, {iterations, 1}}; }

}  // namespace hwquirk::gpu

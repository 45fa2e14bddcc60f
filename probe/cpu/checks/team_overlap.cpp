#include "probe/cpu/check.hpp"
#include "probe/cpu/duet.hpp"

namespace hwquirk {
namespace {

void measure_team_overlap(const Machine& machine, const Reporter& out) {
  const auto pairs = machine.contending_pairs();
  if (pairs.empty()) throw CannotMeasure{lasting(one_cpu_reason)};
  const auto obstacle = Duet::run(out, pairs.front(), [](Duet& /*duet*/, Side /*side*/) {});
  if (obstacle && obstacle->reason != serialized_reason) throw CannotMeasure{*obstacle};
  out.report("team.threads_overlap", measured(!obstacle));
}

const CpuCheck team_overlap_check("team.overlap", measure_team_overlap);

}  // namespace
}  // namespace hwquirk

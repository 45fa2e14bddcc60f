// Executes one instruction of each extension, because a hypervisor's CPUID can promise too much.
#include "probe/cpu/arch.hpp"
#include "probe/cpu/check.hpp"
#include "probe/system/trap.hpp"
#include "quirks/catalog.hpp"

namespace hwquirk {
namespace {

void measure_cpu_features(const Machine& /*machine*/, const Reporter& out) {
  const auto features = arch::features();
  if (features.empty()) throw CannotMeasure{lasting(arch::no_code_reason)};
  Facts facts;
  for (const auto& id : builtin_catalog().facts_of("cpu.features", Api::cpu)) {
    facts[id] = measured(false, {{"architecture", "another"}});
  }
  for (const auto& feature : features) {
    const int signal = signal_raised_by(feature.execute);
    facts[fact_id("cpu.{}", feature.name)] =
        measured(feature.advertised && signal == 0,
                 {{"advertised", feature.advertised},
                  {"executing", signal == 0 ? "works" : signal_name(signal)}});
  }
  out.report(facts);
}

const CpuCheck cpu_features_check("cpu.features", measure_cpu_features);

}  // namespace
}  // namespace hwquirk

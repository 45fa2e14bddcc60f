#include "probe/gpu/check.hpp"

namespace hwquirk::gpu {
namespace {

void measure_identity(Device& device, const Reporter& out) {
  out.report("device.name", measured(device.name()));
  out.report(device.identity());
  throw CannotMeasure{lasting("the driver does not say")};
}

const GpuCheck identity_check("identity.device", measure_identity);

}  // namespace
}  // namespace hwquirk::gpu

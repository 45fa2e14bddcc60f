#include "probe/gpu/check.hpp"

namespace hwquirk::gpu {
namespace {

void measure(Device& device, const Reporter& out) {
  out.report("device.name", measured(device.name()));
  out.report(device.identity());
  throw CannotMeasure{lasting("the driver does not say")};
}

const GpuCheck check("identity.device", measure);

}  // namespace
}  // namespace hwquirk::gpu

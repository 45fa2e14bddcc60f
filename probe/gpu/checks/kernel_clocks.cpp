// The clocks that a kernel can read. All are typed as 64 bits; this finds how many they carry.
#include "probe/gpu/analysis/clocks.hpp"
#include "probe/gpu/check.hpp"

namespace hwquirk::gpu {
namespace {

constexpr std::uint32_t readings_per_launch = 64;

ClockBatch read_clock(Device& device, const Kernel& kernel) {
  Buffers buffers;
  buffers.words.assign(std::size_t{2} * readings_per_launch, 0);
  ClockBatch batch{{}, kernel_now()};
  device.run({kernel, 1, 1, {readings_per_launch}}, buffers);
  batch.after = kernel_now();
  for (std::size_t at = 0; at < buffers.words.size(); at += 2) {
    batch.readings.push_back(std::uint64_t{buffers.words[at + 1]} << 32 | buffers.words[at]);
  }
  return batch;
}

// A counter that has just started looks narrow, so this waits for it to pass 32 bits or wrap.
FactRecord width_fact(Device& device, const Kernel& kernel, Nanos longest_wait) {
  ClockWidth width;
  width.add(read_clock(device, kernel));
  const auto start = kernel_now();
  for (int launches = 0; !width.proof(); ++launches) {
    const auto waited = kernel_now() - start;
    if (launches > 8 && !width.advances() && waited > 100ms)
      return measured(0, {{"shown_by", "it never changes"}});
    if (waited > longest_wait) return at_least(width.bits_seen());
    if (launches > 64) sleep_for(1ms);
    width.add(read_clock(device, kernel));
  }
  return *width.proof();
}

void measure_kernel_clocks(Device& device, const Reporter& out) {
  const auto format = device.timestamp_format();
  const auto longest_wait = std::min<Nanos>(out.options().timeout / 2, 4500ms);
  for (const bool wall : {false, true}) {
    const auto id = fmt::format("timer.kernel_{}clock", wall ? "wall_" : "");
    const bool offered = device.offers(wall ? Feature::kernel_wall_clock : Feature::kernel_clock);
    out.report(FactId(id), measured(offered));
    const auto khz = wall ? format.wall_clock_khz : format.kernel_clock_khz;
    out.report(FactId(id + "_claimed_hz"), khz ? measured(std::int64_t{*khz} * 1000)
                                               : unmeasured(lasting("the runtime does not say")));
    out.report(FactId(id + "_bits"),
               attempt(out, id, [&] {
                 if (!offered) throw CannotMeasure{lasting("the device offers no such clock")};
                 require_loops(out, readings_per_launch);
                 return width_fact(device, {wall ? "clock-wall" : "clock"}, longest_wait);
               }).record);
  }
}

const GpuCheck kernel_clocks_check("timer.kernel_clocks", measure_kernel_clocks);

}  // namespace
}  // namespace hwquirk::gpu

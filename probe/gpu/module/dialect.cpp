#include "probe/gpu/module/dialect.hpp"

#include <algorithm>

#include "probe/gpu/analysis/identity.hpp"
#include "probe/gpu/module/runtime.hpp"
#include "quirks/text.hpp"

namespace hwquirk::gpu::module {

// True for every AMD GPU.
bool Dialect::from_sm(int number) const {
  return api_ == Api::hip || Version(version_in(architecture_).value.value_or("0").text()) >=
                                 Version(std::to_string(number));
}

const Compiler& Dialect::compiler() const {
  if (compiler_) return *compiler_;
  const bool hip = api_ == Api::hip;
  try {
    auto found = make_compiler(api_, architecture_);
    // Given a target that it does not know, hiprtc crashes.
    auto targets = found->targets();
    const auto plain =
        hip ? processor() : processor().substr(0, processor().find_last_not_of("af") + 1);
    if (!targets.empty() && std::ranges::find(targets, plain) == targets.end()) {
      throw CannotMeasure{
          lasting(fmt::format("{} does not know {}; it knows {}", found->description(), processor(),
                              fmt::join(targets, " ")))};
    }
    compiler_ = std::move(found);
  } catch (const NoDevice& none) {
    throw CannotMeasure{lasting(fmt::format(
        "{}: install {}, or set {} to where it is", none.why.reason,
        hip ? "hiprtc" : "NVRTC, from the CUDA toolkit", hip ? "ROCM_PATH" : "CUDA_PATH"))};
  }
  return *compiler_;
}

Facts Dialect::identity() const {
  const bool hip = api_ == Api::hip;
  Facts facts{{"device.vendor", measured(hip ? "AMD" : "NVIDIA")},
              {"device.driver", measured(hip ? "rocm" : "cuda")},
              {"device.software", measured(false)},
              {"device.architecture", measured(processor(), {{"with_features", architecture_}})}};
  if (hip) facts["device.driver_version"] = facts["device.api_version"] = measured(hip_version());
  try {
    facts["toolchain.compiler"] = measured(compiler().description());
    facts["toolchain.compiler_version"] = version_in(compiler().description());
  } catch (const CannotMeasure& obstacle) {
    facts["toolchain.compiler"] = facts["toolchain.compiler_version"] = unmeasured(obstacle.why);
  }
  return facts;
}

bool Dialect::offers(Feature feature) const { return feature != Feature::f16 || from_sm(53); }

bool Dialect::offers(const AtomicCase& atomic) const {
  const bool hip = api_ == Api::hip;
  if (atomic.type == AtomicType::complex_f64) return from_sm(90);  // In HIP, if it links.
  if (!hip && (atomic.memory == Memory::fine_grained || (atomic.on_floats() && atomic.orders())))
    return false;
  const bool needs_pascal = atomic.flavour == Flavour::system ||
                            (atomic.type == AtomicType::f64 && atomic.op == AtomicOp::add);
  return !needs_pascal || from_sm(60);
}

bool Dialect::is_vega() const { return names_a_vega(architecture_); }

}  // namespace hwquirk::gpu::module

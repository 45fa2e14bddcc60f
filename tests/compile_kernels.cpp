// compile_kernels API ARCHITECTURE: the real compiler must take every kernel that a GPU would get.
#include <iostream>
#include <set>

#include "probe/gpu/compiler.hpp"
#include "probe/system/scratch.hpp"
#include "quirks/embedded.hpp"

int main(int argc, char** argv) try {
  using namespace hwquirk;  // NOLINT(google-build-using-namespace)
  if (argc != 3) return 2;
  const ScratchFolder scratch;
  const auto target = gpu::compile_target(from_name<Api>(argv[1]).value_or(Api::hip), argv[2]);
  std::set<gpu::Kernel> kernels;
  for (const auto& module : embedded::spirv_modules()) {
    const auto variant = module.name.substr(0, module.name.rfind('.'));
    if (!variant.starts_with("atomic")) kernels.insert({std::string(variant)});
  }
  for (const auto& atomic : gpu::atomic_cases(target->api())) {
    const bool links = target->api() == Api::cuda || atomic.cell_bytes() < 16;
    if (target->offers(atomic) && links) kernels.insert(atomic.kernel());
  }
  const auto program = target->compiler().compile(std::vector(kernels.begin(), kernels.end()));
  std::cout << kernels.size() << '\n';
  return program.image.empty() ? 1 : 0;
} catch (const hwquirk::CannotMeasure& obstacle) {
  std::cerr << obstacle.why.reason << '\n';
  return 1;
}

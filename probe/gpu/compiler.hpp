// A compiler whose output can be read: hiprtc or NVRTC, set to one architecture.
#pragma once

#include "probe/gpu/device.hpp"

namespace hwquirk::gpu {

struct CompiledKernel {
  std::int64_t registers = 0;      // Of 32 bits, for each thread.
  std::int64_t spills = 0;         // Likewise.
  std::int64_t subgroup_size = 0;  // From NVRTC, only for the variant loop-warp_size.
  std::int64_t max_team_size = 0;
  std::vector<std::string> instructions;  // Mnemonics: machine code for AMD, PTX for NVIDIA.
};

struct Program {
  std::string image;  // For the runtime to load.
  std::string log;
  std::string ptx;
};

class Compiler {
 public:
  Compiler() = default;
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  virtual ~Compiler() = default;

  // "hiprtc 6.3.42134".
  [[nodiscard]] virtual std::string description() const = 0;
  // The architectures that it takes. Empty if it does not say.
  [[nodiscard]] virtual std::vector<std::string> targets() const = 0;
  // Throws DoesNotCompile, also for code that calls a function which nothing defines.
  [[nodiscard]] virtual Program compile(std::span<const Kernel> kernels) const = 0;
  [[nodiscard]] virtual CompiledKernel inspect(const Program& program,
                                               const Kernel& kernel) const = 0;
};

// Throws NoDevice if it is not installed.
std::unique_ptr<Compiler> make_compiler(Api api, const std::string& architecture);

}  // namespace hwquirk::gpu

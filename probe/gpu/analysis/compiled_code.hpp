// Reads the instructions that hiprtc and NVRTC produce.
#pragma once

#include "probe/gpu/compiler.hpp"

namespace hwquirk::gpu {

// From the PTX and from the assembler's log. Throws Refused if either lacks the kernel.
CompiledKernel inspect_ptx(const Program& program, std::string_view symbol);

// "native" or "cas_loop".
FactRecord atomic_lowering(const CompiledKernel& kernel);
// The instructions of sqrt or rsqrt that do its work, such as "v_rsq_f32" or "sqrt.rn.f32".
FactRecord root_lowering(const CompiledKernel& kernel);

}  // namespace hwquirk::gpu

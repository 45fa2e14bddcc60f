// Reads what hiprtc and NVRTC produce.
#pragma once

#include <elf.h>

#include "probe/gpu/compiler.hpp"

namespace hwquirk::gpu {

// The dynamic symbols of an AMD code object. Anything else has none.
class ElfImage {
 public:
  explicit ElfImage(std::string_view bytes);

  [[nodiscard]] std::optional<std::string> missing_function() const;
  [[nodiscard]] std::optional<std::string_view> amd_code_of(std::string_view name) const;

 private:
  template <class T>
  [[nodiscard]] std::optional<T> at(std::uint64_t offset) const;

  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<std::pair<std::string, Elf64_Sym>> symbols_;
};

// From the PTX and from the assembler's log. Throws Refused if either lacks the kernel.
CompiledKernel inspect_ptx(const Program& program, std::string_view symbol);

// "native" or "cas_loop".
FactRecord atomic_lowering(const CompiledKernel& kernel);
// The instructions of sqrt or rsqrt that do its work, such as "v_rsq_f32" or "sqrt.rn.f32".
FactRecord root_lowering(const CompiledKernel& kernel);

}  // namespace hwquirk::gpu

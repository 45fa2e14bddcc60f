#include <nvrtc.h>

#include "probe/gpu/module/abi.hpp"
#include "tests/stand_in/machine.hpp"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
static_assert(hwquirk::gpu::abi::compilation_failed == NVRTC_ERROR_COMPILATION &&
              hwquirk::gpu::abi::compiler_out_of_memory == NVRTC_ERROR_OUT_OF_MEMORY);

struct _nvrtcProgram : stand_in::Program {};

namespace {

template <class T>
nvrtcResult give(T* to, std::type_identity_t<T> value) {
  *to = value;
  return NVRTC_SUCCESS;
}

}  // namespace

nvrtcResult nvrtcVersion(int* major, int* minor) { return give(major, 13), give(minor, 0); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return give(count, 1); }
nvrtcResult nvrtcGetSupportedArchs(int* numbers) { return give(numbers, 80); }

// The host cannot run PTX, so the prelude's HIP branches serve.
nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* /*name*/,
                               int /*headers*/, const char* const* /*texts*/,
                               const char* const* /*names*/) {
  return give(program, new _nvrtcProgram{{std::string("#define DIALECT_hip\n") + source}});
}
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int /*count*/,
                                const char* const* /*options*/) {
  return program->compile() ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram /*program*/, std::size_t* size) {
  return give(size, 0);
}
nvrtcResult nvrtcGetPTXSize(nvrtcProgram /*program*/, std::size_t* size) { return give(size, 0); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size) {
  return give(size, program->library.size() + 1);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* code) {
  return give(code + program->library.copy(code, program->library.size()), '\0');
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

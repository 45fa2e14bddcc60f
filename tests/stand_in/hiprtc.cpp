#include <hip/hiprtc.h>

#include "probe/gpu/module/abi.hpp"
#include "tests/stand_in/machine.hpp"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
static_assert(hwquirk::gpu::abi::compilation_failed == HIPRTC_ERROR_COMPILATION &&
              hwquirk::gpu::abi::compiler_out_of_memory == HIPRTC_ERROR_OUT_OF_MEMORY);

struct _hiprtcProgram : stand_in::Program {};

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* /*name*/,
                                 int /*headers*/, const char** /*texts*/, const char** /*names*/) {
  *program = new _hiprtcProgram{{source}};
  return HIPRTC_SUCCESS;
}
hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int /*count*/, const char** /*options*/) {
  return program->compile() ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
}
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram /*program*/, std::size_t* size) {
  *size = 0;
  return HIPRTC_SUCCESS;
}
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, std::size_t* size) {
  *size = program->library.size();
  return HIPRTC_SUCCESS;
}
hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  program->library.copy(code, program->library.size());
  return HIPRTC_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

# Each kernel is one source. A variant, "source-trait-trait", defines WITH_<trait> for each trait.
# OpenCL, HIP and CUDA compile variants when they run; Vulkan's are compiled here.
find_program(HWQUIRK_GLSLANG NAMES glslang glslangValidator REQUIRED)

set(variants
    loop clock clock-wall integers integers-high remainder subgroup subgroup-ballot subgroup-shuffle
    math-f16 math-f32 math-f32-preserve math-f64 math-f64-preserve
    team-trivial team-reduction team-register_heavy team-private_array team-shared_memory)
foreach(space global shared)
  foreach(kind i32 i64 complex_f32-cas f32-add f32-minmax f32-exchange f32-cas
               f64-add f64-minmax f64-exchange f64-cas)
    list(APPEND variants atomic-${space}-${kind})
  endforeach()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.kernel prelude.cl prelude.cu common.h)
foreach(variant IN LISTS variants)
  string(REPLACE "-" ";" traits ${variant})
  list(POP_FRONT traits source)
  list(TRANSFORM traits PREPEND -DWITH_)
  set(stub "${CMAKE_CURRENT_BINARY_DIR}/${source}.comp")
  file(CONFIGURE OUTPUT "${stub}" CONTENT [[
#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.h"
#include "prelude.glsl"
#include "@source@.kernel"
]] @ONLY)
  set(module "${CMAKE_CURRENT_BINARY_DIR}/${variant}.spv")
  add_custom_command(
    OUTPUT "${module}"
    COMMAND "${HWQUIRK_GLSLANG}" --quiet --target-env vulkan1.1 -g0 "-I${CMAKE_CURRENT_SOURCE_DIR}"
            ${traits} -o "${module}" "${stub}"
    DEPENDS common.h prelude.glsl ${source}.kernel "${stub}"
    VERBATIM)
  list(APPEND modules "${module}")
endforeach()

add_library(hwquirk_kernels STATIC)
hwquirk_internal(hwquirk_kernels)
hwquirk_embed(hwquirk_kernels kernel_sources ${sources})
hwquirk_embed(hwquirk_kernels spirv_modules ${modules})

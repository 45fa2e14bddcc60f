// The kernels' vocabulary in GLSL. A module declares only the capabilities that it uses.
#extension GL_ARB_shader_clock : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_realtime_clock : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

#define u32 uint
#define i32 int
#define u64 uint64_t
#define i64 int64_t
#define f32 float
#define f64 double
#define CAST(type, value) type(value)
#define BITS_OF_F32 floatBitsToUint
#define F32_OF_BITS uintBitsToFloat
#define BITS_OF_F64 doubleBitsToUint64
#define F64_OF_BITS uint64BitsToDouble

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint scratch_bytes = 16;
layout(push_constant) uniform Arguments { uint arg0, arg1, arg2, arg3; };
layout(binding = 0) coherent volatile buffer Words { uint words[]; };

#define KERNEL \
  layout(binding = 1) coherent buffer Cells { CELL cells[]; }; \
  shared CELL scratch[scratch_bytes / CELL_BYTES]; \
  void main() {
#define END_KERNEL }

#define THREAD gl_LocalInvocationID.x
#define TEAM gl_WorkGroupID.x
#define TEAM_SIZE gl_WorkGroupSize.x
#define BARRIER() memoryBarrierShared(); barrier()
// LLVM takes half a second to clear an array of up to 1,024 elements, but not a longer one.
#define SPARE_WORDS 1u
#define RACY_WORD(index) words[index]
#define EXCHANGE_WORD(index, value) atomicExchange(words[index], value)

#define ATOMIC_ADD atomicAdd
#define ATOMIC_MIN atomicMin
#define ATOMIC_MAX atomicMax
#define ATOMIC_EXCHANGE atomicExchange
#define ATOMIC_CAS atomicCompSwap

#define SUBGROUP gl_SubgroupID
#define LANE gl_SubgroupInvocationID
#define SUBGROUP_SIZE gl_SubgroupSize
#define BALLOT(at, vote) \
  { uvec4 mask = subgroupBallot(vote); for (uint i = 0; i < 4; ++i) words[at + i] = mask[i]; }
#define SHUFFLE subgroupShuffle

#define STORE_PAIR(at, pair) { uvec2 now = pair; words[at] = now.x; words[at + 1] = now.y; }
#define READ_CLOCK(at) STORE_PAIR(at, clock2x32ARB())
#define READ_WALL_CLOCK(at) STORE_PAIR(at, clockRealtime2x32EXT())

#define FUNCTION(name) name
#define RSQRT inversesqrt
#define NO_F64_TRANSCENDENTALS
#define F16_ADD(a, b) float(float16_t(a) + float16_t(b))
#define F16_MULTIPLY(a, b) float(float16_t(a) * float16_t(b))

#ifdef WITH_high
// GLSL has this only for 32 bits; SPIR-V's OpUMulExtended takes any width.
struct Product { uint64_t low, high; };
spirv_instruction(id = 151) Product multiply_extended(uint64_t a, uint64_t b);
#define MULTIPLY_HIGH(a, b) multiply_extended(a, b).high
#endif

#ifdef WITH_preserve
#ifdef WITH_f64
#define PRESERVED_WIDTH 64
#else
#define PRESERVED_WIDTH 32
#endif
// SignedZeroInfNanPreserve: the capability, then the mode.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, PRESERVED_WIDTH);
#endif

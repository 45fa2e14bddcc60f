// The kernels' vocabulary in OpenCL C.
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

#define u32 uint
#define i32 int
#define u64 ulong
#define i64 long
#define f32 float
#define f64 double
#define CAST(type, value) ((type)(value))
#define BITS_OF_F32 as_uint
#define F32_OF_BITS as_float
#define BITS_OF_F64 as_ulong
#define F64_OF_BITS as_double

#define KERNEL \
  __kernel void KERNEL_NAME(__global u32* words, __global CELL* cells, u32 arg0, u32 arg1, \
                            u32 arg2, u32 arg3, __local CELL* scratch) {
#define END_KERNEL }

#define THREAD ((u32)get_local_id(0))
#define TEAM ((u32)get_group_id(0))
#define TEAM_SIZE ((u32)get_local_size(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define RACY_WORD(index) ((volatile __global u32*)words)[index]
#define EXCHANGE_WORD(index, value) atomic_xchg(words + (index), value)

#if defined(WITH_i64) || (defined(WITH_cas) && !defined(WITH_f32))
#define ATOMIC(name) atom_##name
#else
#define ATOMIC(name) atomic_##name
#endif
#define ATOMIC_EXCHANGE(cell, value) ATOMIC(xchg)(&cell, value)
#define ATOMIC_CAS(cell, expected, value) ATOMIC(cmpxchg)(&cell, expected, value)

#if defined(WITH_f32) || defined(WITH_f64)
// cl_ext_float_atomics has only the OpenCL C 2.0 form.
#ifdef WITH_shared
#define SPACE __local
#define SCOPE memory_scope_work_group
#else
#define SPACE __global
#define SCOPE memory_scope_device
#endif
#ifdef WITH_f32
#define ATOMIC_TYPE atomic_float
#else
#define ATOMIC_TYPE atomic_double
#endif
#define FETCH(name, cell, value) \
  atomic_##name##_explicit((volatile SPACE ATOMIC_TYPE*)&cell, value, memory_order_relaxed, SCOPE)
#define ATOMIC_ADD(cell, value) FETCH(fetch_add, cell, value)
#define ATOMIC_MIN(cell, value) FETCH(fetch_min, cell, value)
#define ATOMIC_MAX(cell, value) FETCH(fetch_max, cell, value)
#ifdef WITH_f64
#undef ATOMIC_EXCHANGE
#define ATOMIC_EXCHANGE(cell, value) as_double(atom_xchg((volatile SPACE ulong*)&cell, as_ulong(value)))
#endif
#else
#define ATOMIC_ADD(cell, value) ATOMIC(add)(&cell, value)
#if defined(WITH_i64) && !defined(cl_khr_int64_extended_atomics)
#define NO_ATOMIC_MIN_MAX
#endif
#define ATOMIC_MIN(cell, value) ATOMIC(min)(&cell, value)
#define ATOMIC_MAX(cell, value) ATOMIC(max)(&cell, value)
#endif

#define SUBGROUP get_sub_group_id()
#define LANE get_sub_group_local_id()
#define SUBGROUP_SIZE get_max_sub_group_size()
#define BALLOT(at, vote) vstore4(sub_group_ballot(vote), 0, words + (at));
#ifdef cl_khr_subgroup_shuffle
#define SHUFFLE sub_group_shuffle
#else
#define SHUFFLE intel_sub_group_shuffle
#endif

#define READ_CLOCK(at) vstore2(clock_read_hilo_sub_group(), 0, words + (at));
#define READ_WALL_CLOCK(at) vstore2(clock_read_hilo_device(), 0, words + (at));

#define FUNCTION(name) name
#define RSQRT rsqrt
#define F16_ADD(a, b) (float)((half)(a) + (half)(b))
#define F16_MULTIPLY(a, b) (float)((half)(a) * (half)(b))
#define MULTIPLY_HIGH mul_hi

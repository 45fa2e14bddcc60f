// The kernels' vocabulary in HIP and in CUDA, with no header beyond what their compilers build in.
#define u32 unsigned
#define i32 int
#define u64 unsigned long long
#define i64 long long
#define f32 float
#define f64 double
#define CAST(type, value) ((type)(value))
#define BITS_OF_F32 __float_as_uint
#define F32_OF_BITS __uint_as_float
#define BITS_OF_F64(value) ((u64)__double_as_longlong(value))
#define F64_OF_BITS(bits) __longlong_as_double((i64)(bits))

#ifdef LAUNCH_BOUND
#define BOUNDS __launch_bounds__(LAUNCH_BOUND)
#else
#define BOUNDS
#endif
#define KERNEL \
  extern "C" __global__ void BOUNDS KERNEL_NAME(u32* words, CELL* cells, u32 arg0, u32 arg1, \
                                                u32 arg2, u32 arg3) { \
    extern __shared__ __attribute__((aligned(16))) u64 dynamic_shared[]; \
    CELL* const scratch = (CELL*)dynamic_shared; \
    (void)scratch;
#define END_KERNEL }

#define THREAD ((u32)threadIdx.x)
#define TEAM ((u32)blockIdx.x)
#define TEAM_SIZE ((u32)blockDim.x)
#define BARRIER() __syncthreads()
#define RACY_WORD(index) ((volatile u32*)words)[index]
#define EXCHANGE_WORD(index, value) atomicExch(words + (index), value)

#ifdef WITH_system
#define ATOMIC(name) name##_system
#else
#define ATOMIC(name) name
#endif
// Some operations exist only for the unsigned type.
#define ON_BITS(name, cell, ...) ATOMIC(name)((u64*)&cell, __VA_ARGS__)

#if defined(WITH_unsafe) && defined(DIALECT_hip)
#define ATOMIC_ADD(cell, value) unsafeAtomicAdd(&cell, value)
#elif defined(WITH_i64)
#define ATOMIC_ADD(cell, value) (i64) ON_BITS(atomicAdd, cell, (u64)(value))
#else
#define ATOMIC_ADD(cell, value) ATOMIC(atomicAdd)(&cell, value)
#endif

#if defined(WITH_i64)
#define ATOMIC_EXCHANGE(cell, value) (i64) ON_BITS(atomicExch, cell, (u64)(value))
#elif defined(WITH_f64)
#define ATOMIC_EXCHANGE(cell, value) F64_OF_BITS(ON_BITS(atomicExch, cell, BITS_OF_F64(value)))
#else
#define ATOMIC_EXCHANGE(cell, value) ATOMIC(atomicExch)(&cell, value)
#endif

#if defined(WITH_i64)
#define ATOMIC_CAS(cell, expected, value) (i64) ON_BITS(atomicCAS, cell, (u64)(expected), (u64)(value))
#elif defined(WITH_complex_f64) && defined(DIALECT_hip)
// HIP has no 16-byte atomicCAS, so this is what std::atomic would use.
#define ATOMIC_CAS(cell, expected, value) \
  [&](CELL seen) { \
    __atomic_compare_exchange_n(&cell, &seen, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return seen; \
  }(expected)
#else
#define ATOMIC_CAS(cell, expected, value) ATOMIC(atomicCAS)(&cell, expected, value)
#endif

#if defined(WITH_i64) && defined(DIALECT_hip)
// atomicMin on a signed 64-bit integer came only with ROCm 5.7, as this built-in.
#ifdef WITH_system
#define SCOPE __HIP_MEMORY_SCOPE_SYSTEM
#else
#define SCOPE __HIP_MEMORY_SCOPE_AGENT
#endif
#define ATOMIC_MIN(cell, value) __hip_atomic_fetch_min(&cell, value, __ATOMIC_RELAXED, SCOPE)
#define ATOMIC_MAX(cell, value) __hip_atomic_fetch_max(&cell, value, __ATOMIC_RELAXED, SCOPE)
#else
#define ATOMIC_MIN(cell, value) ATOMIC(atomicMin)(&cell, value)
#define ATOMIC_MAX(cell, value) ATOMIC(atomicMax)(&cell, value)
#endif

#ifdef DIALECT_hip
#define VOTES(vote) ((u64)__ballot(vote))
#define SHUFFLE(value, lane) __shfl(value, (int)(lane))
#define WALL_CLOCK(now) now = (u64)wall_clock64()
#define F16_ADD(a, b) (float)(_Float16)((_Float16)(a) + (_Float16)(b))
#define F16_MULTIPLY(a, b) (float)(_Float16)((_Float16)(a) * (_Float16)(b))
#else
#define VOTES(vote) ((u64)__ballot_sync(0xffffffffu, vote))
#define SHUFFLE(value, lane) __shfl_sync(0xffffffffu, value, (int)(lane))
#define WALL_CLOCK(now) asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now))
#define IN_F16(operation, a, b) \
  [](float x, float y) { \
    asm("{ .reg .f16 p, q; cvt.rn.f16.f32 p, %0; cvt.rn.f16.f32 q, %1; " operation \
        ".f16 p, p, q; cvt.f32.f16 %0, p; }" : "+f"(x) : "f"(y)); \
    return x; \
  }(a, b)
#define F16_ADD(a, b) IN_F16("add", a, b)
#define F16_MULTIPLY(a, b) IN_F16("mul", a, b)
#endif

// Neither API numbers its subgroups, so each goes by its first thread.
#define SUBGROUP SHUFFLE(THREAD, 0)
#define LANE (THREAD % SUBGROUP_SIZE)
#define SUBGROUP_SIZE ((u32)warpSize)
#define STORE_PAIR(at, value) \
  { u64 pair = value; words[at] = (u32)pair; words[(at) + 1] = (u32)(pair >> 32); }
#define BALLOT(at, vote) STORE_PAIR(at, VOTES(vote))
#define READ_CLOCK(at) STORE_PAIR(at, (u64)clock64())
#define READ_WALL_CLOCK(at) { u64 now; WALL_CLOCK(now); STORE_PAIR(at, now) }

#ifdef WITH_f32
#define FUNCTION(name) name##f
#else
#define FUNCTION(name) name
#endif
#define RSQRT FUNCTION(rsqrt)
#define MULTIPLY_HIGH __umul64hi

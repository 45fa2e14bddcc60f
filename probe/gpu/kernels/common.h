// Shared by the kernels, in every dialect, and by the host code that checks their answers.

#define MIX(x) ((((x) ^ ((x) >> 15)) * 0x2c1b3c6du) + 0x9e3779b9u)

#define LIVE_REGISTERS 160
#define PRIVATE_WORDS 1024u

#define ATOMIC_OP_ADD 0u
#define ATOMIC_OP_MIN 1u
#define ATOMIC_OP_MAX 2u
#define ATOMIC_OP_EXCHANGE 3u
#define ATOMIC_OP_CAS 4u
#define ATOMIC_MOST_TEAMS 512u
#define ATOMIC_FIRST_RESULT (1u + ATOMIC_MOST_TEAMS)
#define ATOMIC_RESULT_WORDS 4u

#define SUBGROUP_RESULT_WORDS 12u
#define INTEGER_CELLS 8u

#define MATH_ADD 0u
#define MATH_MULTIPLY 1u
#define MATH_DIVIDE 2u
#define MATH_FMA 3u
#define MATH_TIMES_ZERO 4u
#define MATH_MINUS_SELF 5u
#define MATH_PLUS_ZERO 6u
#define MATH_SQRT 7u
#define MATH_RSQRT 8u
#define MATH_EXP 9u
#define MATH_LOG 10u
#define MATH_POW 11u
#define MATH_SIN 12u
#define MATH_COS 13u
#define MATH_TANH 14u

#pragma once

#include <unistd.h>

#include <cerrno>

namespace hwquirk {

// Returns -errno on failure; the fourth argument is 0. Preloads wrap libc's syscall() too.
inline long raw_syscall(long number, long first, long second, long third = 0) {
#if defined(__x86_64__)
  register long fourth asm("r10") = 0;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(first), "S"(second), "d"(third), "r"(fourth)
               : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = first;
  register long x1 asm("x1") = second;
  register long x2 asm("x2") = third;
  register long x3 asm("x3") = 0;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
#else
  const long result = syscall(number, first, second, third, 0L, 0L);
  return result == -1 ? -errno : result;
#endif
}

}  // namespace hwquirk

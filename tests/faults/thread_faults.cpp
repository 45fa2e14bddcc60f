// Preloaded: threads that cannot start, and a log of forks.
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "tests/faults/fault.hpp"

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*body)(void*), void* argument) noexcept {
  if (injecting("no_threads")) return EAGAIN;
  return real(pthread_create, "pthread_create")(thread, attributes, body, argument);
}

// Appends the forking process's id to the file that FORK_LOG names.
extern "C" pid_t fork() noexcept {
  if (const char* path = std::getenv("FORK_LOG")) {
    const int log = open(path, O_WRONLY | O_APPEND | O_CREAT, 0644);
    const auto line = std::to_string(getpid()) + '\n';
    if (write(log, line.data(), line.size()) < 0) std::abort();
    close(log);
  }
  return real(fork, "fork")();
}

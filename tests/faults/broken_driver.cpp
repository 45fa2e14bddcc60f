// A driver that fails as soon as it is loaded.
#include <unistd.h>

#include <csignal>

#include "tests/faults/fault.hpp"

namespace {

[[gnu::constructor]] void fail_to_load() {
  if (injecting("crash")) static_cast<void>(std::raise(SIGSEGV));
  if (injecting("exit")) _exit(0);
  while (injecting("hang")) pause();
}

}  // namespace

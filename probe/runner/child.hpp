// A forked process that sends lines to its parent, and that never outlives it or dumps core.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "probe/system/kernel_clock.hpp"
#include "quirks/linux/descriptor.hpp"

namespace hwquirk {

class Child {
 public:
  // There is no exec: under qemu-user or valgrind that would leave what is being measured.
  // The body gets the descriptor to write to. Throws std::system_error if it cannot start.
  explicit Child(const std::function<void(int)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { stop(); }

  // Empty once the child has ended or the time has passed; ended() tells which.
  std::optional<std::string> read_line(Nanos deadline);
  [[nodiscard]] bool ended() const { return ended_; }

  // Kills the child and its descendants, and returns the wait status.
  int stop();
  [[nodiscard]] pid_t pid() const { return pid_; }

 private:
  [[nodiscard]] bool has_exited() const;

  pid_t pid_ = 0;
  Descriptor pipe_;
  std::string received_;
  bool ended_ = false;
  std::optional<int> status_;
};

// From here on, Ctrl-C or a termination signal ends the running child, then this process.
void end_children_on_interrupt();

}  // namespace hwquirk

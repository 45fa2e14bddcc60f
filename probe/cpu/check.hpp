#pragma once

#include "probe/cpu/machine.hpp"
#include "probe/runner/reporter.hpp"

namespace hwquirk {

enum class AfterEffect {
  none,
  spoils_process,  // Leaves a lock held, a runtime loaded or a signal handler set; or may exit.
};

// Define one at namespace scope in a file under checks/, and declare its facts in data/facts.
struct CpuCheck {
  using Function = void (*)(const Machine&, const Reporter&);

  CpuCheck(const char* id, Function function, AfterEffect effect = AfterEffect::none) noexcept;
  CpuCheck(const CpuCheck&) = delete;
  CpuCheck& operator=(const CpuCheck&) = delete;

  // Throws Error if no file defines it.
  static const CpuCheck& named(const CheckId& id);

  const char* name;
  Function run;
  AfterEffect after_effect;
  const CpuCheck* next;
};

}  // namespace hwquirk

#pragma once

#include <utility>

#include "probe/runner/reporter.hpp"
#include "quirks/text.hpp"

namespace hwquirk {

enum class AfterEffect {
  none,
  spoils_process,  // Leaves a lock held, a runtime loaded or a signal handler set; or may exit.
};

// Define one at namespace scope in a file under checks/, and declare its facts in data/facts.
template <class Subject>
class Check {
 public:
  using Function = void (*)(Subject&, const Reporter&);

  Check(const char* id, Function function, AfterEffect effect = AfterEffect::none) noexcept
      : run(function), after_effect(effect), name_(id), next_(std::exchange(newest, this)) {}
  Check(const Check&) = delete;
  Check& operator=(const Check&) = delete;

  // Throws Error if no file defines it.
  static const Check& named(const CheckId& id) {
    for (const auto* check = newest; check != nullptr; check = check->next_) {
      if (id.text() == check->name_) return *check;
    }
    fail("check {} is declared, but no file defines it", id);
  }

  Function run;
  AfterEffect after_effect;

 private:
  static constinit inline const Check* newest = nullptr;

  const char* name_;
  const Check* next_;
};

}  // namespace hwquirk

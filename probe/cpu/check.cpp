#include "probe/cpu/check.hpp"

#include "quirks/text.hpp"

namespace hwquirk {
namespace {

constinit const CpuCheck* newest_check = nullptr;

}  // namespace

CpuCheck::CpuCheck(const char* id, Function function, AfterEffect effect) noexcept
    : name(id), run(function), after_effect(effect), next(std::exchange(newest_check, this)) {}

const CpuCheck& CpuCheck::named(const CheckId& id) {
  for (const auto* check = newest_check; check != nullptr; check = check->next) {
    if (id.text() == check->name) return *check;
  }
  fail("check {} is declared, but no file defines it", id);
}

}  // namespace hwquirk

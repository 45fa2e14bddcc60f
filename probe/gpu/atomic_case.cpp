#include "probe/gpu/atomic_case.hpp"

#include <fmt/format.h>

namespace hwquirk::gpu {
namespace {

std::string flavour_suffix(Flavour flavour, char separator) {
  if (flavour == Flavour::plain) return {};
  return fmt::format("{}{}", separator, flavour == Flavour::system ? "system" : "unsafe");
}

}  // namespace

std::size_t AtomicCase::cell_bytes() const {
  if (type == AtomicType::complex_f64) return 16;
  return type == AtomicType::i32 || type == AtomicType::f32 ? 4 : 8;
}

std::string AtomicCase::operation_name() const {
  return fmt::format("{}_{}", name_of(type >= AtomicType::complex_f32 ? AtomicOp::add : op),
                     name_of(type));
}

std::string AtomicCase::name() const {
  return fmt::format("{}_{}{}", operation_name(), name_of(memory), flavour_suffix(flavour, '_'));
}

Kernel AtomicCase::kernel() const {
  auto variant =
      fmt::format("atomic-{}-{}", memory == Memory::shared ? "shared" : "global", name_of(type));
  if (type > AtomicType::i64) variant += fmt::format("-{}", orders() ? "minmax" : name_of(op));
  return {variant + flavour_suffix(flavour, '-')};
}

}  // namespace hwquirk::gpu

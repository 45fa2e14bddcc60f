#include "probe/gpu/atomic_case.hpp"

#include "quirks/catalog.hpp"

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

std::vector<AtomicCase> atomic_cases(Api api) {
  std::vector<AtomicCase> cases;
  const auto each = [](auto tag, const auto& visit) {
    for (std::size_t i = 0; i < names_of(tag).size(); ++i) visit(static_cast<decltype(tag)>(i));
  };
  for (const auto flavour : {Flavour::plain, Flavour::system, Flavour::unsafe}) {
    each(Memory{}, [&](Memory memory) {
      each(AtomicType{}, [&](AtomicType type) {
        each(AtomicOp{}, [&](AtomicOp op) {
          const AtomicCase atomic{op, type, memory, flavour};
          const auto* declared = builtin_catalog().find(fact_id("atomic.{}", atomic.name()));
          if (declared != nullptr && declared->applies_to.contains(api) &&
              (type < AtomicType::complex_f32 || op == AtomicOp::cas)) {
            cases.push_back(atomic);
          }
        });
      });
    });
  }
  return cases;
}

}  // namespace hwquirk::gpu

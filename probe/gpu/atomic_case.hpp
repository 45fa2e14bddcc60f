// One cell of the grid of atomics.
#pragma once

#include "probe/gpu/kernel.hpp"

namespace hwquirk::gpu {

// In the order of ATOMIC_OP_* in kernels/common.h.
enum class AtomicOp { add, min, max, exchange, cas };
constexpr auto names_of(AtomicOp /*tag*/) { return words("add", "min", "max", "exchange", "cas"); }

// A complex number is added to by CAS on both halves at once.
enum class AtomicType { i32, i64, f32, f64, complex_f32, complex_f64 };
constexpr auto names_of(AtomicType /*tag*/) {
  return words("i32", "i64", "f32", "f64", "complex_f32", "complex_f64");
}

// The last two, and all but the plain flavour, exist only in HIP and CUDA.
enum class Memory { global, shared, host, fine_grained, managed };
constexpr auto names_of(Memory /*tag*/) {
  return words("global", "shared", "host", "fine_grained", "managed");
}

enum class Flavour { plain, system, unsafe };

struct AtomicCase {
  AtomicOp op;
  AtomicType type;
  Memory memory = Memory::global;
  Flavour flavour = Flavour::plain;

  [[nodiscard]] bool on_floats() const {
    return type == AtomicType::f32 || type == AtomicType::f64;
  }
  [[nodiscard]] bool orders() const { return op == AtomicOp::min || op == AtomicOp::max; }
  [[nodiscard]] std::size_t cell_bytes() const;
  // "add_f32", "add_complex_f32".
  [[nodiscard]] std::string operation_name() const;
  // "add_f32_host_unsafe".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] Kernel kernel() const;
};

// Those that data/facts declares for this API.
std::vector<AtomicCase> atomic_cases(Api api);

}  // namespace hwquirk::gpu

// Names a variant of a kernel in kernels/, and gives its text for the C dialects.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "quirks/device.hpp"

namespace hwquirk::gpu {

struct Kernel {
  // "source-trait-trait". A trait becomes the macro WITH_trait, or if "NAME=value", that macro.
  std::string variant;

  // Its name in compiled code.
  [[nodiscard]] std::string symbol() const;

  friend bool operator==(const Kernel&, const Kernel&) = default;
  friend bool operator<(const Kernel& a, const Kernel& b) { return a.variant < b.variant; }
};

// One program that holds them all.
std::string program_text(std::span<const Kernel> kernels, Api api);

std::string_view spirv_module(const Kernel& kernel);

}  // namespace hwquirk::gpu

#include "probe/gpu/kernel.hpp"

#include <algorithm>

#include "quirks/embedded.hpp"
#include "quirks/text.hpp"

namespace hwquirk::gpu {
namespace {

std::string_view embedded_file(std::span<const embedded::File> files, std::string_view name) {
  const auto found = std::ranges::find(files, name, &embedded::File::name);
  if (found == files.end()) fail("the build has no kernel file {}", name);
  return found->content;
}

std::string_view source_file(std::string_view name) {
  return embedded_file(embedded::kernel_sources(), name);
}

// Lets the next kernel of the program define the same macros otherwise.
std::string undefine_all(std::string_view text) {
  constexpr std::string_view define = "#define ";
  std::string lines;
  for (const auto line : split(text, "\n")) {
    if (line.starts_with(define)) lines += fmt::format("#undef {}\n", split(line, " (\r").at(1));
  }
  return lines;
}

}  // namespace

std::string Kernel::symbol() const {
  return fmt::format("kernel_{}", fmt::join(split(variant, "-="), "_"));
}

std::string program_text(std::span<const Kernel> kernels, Api api) {
  auto program = fmt::format("#define DIALECT_{}\n{}", name_of(api), source_file("common.h"));
  for (const auto& kernel : kernels) {
    const auto parts = split(kernel.variant, "-");
    auto text = fmt::format("#define KERNEL_NAME {}\n", kernel.symbol());
    for (const auto trait : std::span(parts).subspan(1)) {
      const auto setting = split(trait, "=");
      text += fmt::format("#define {}{}\n", setting.size() == 1 ? "WITH_" : "",
                          fmt::join(setting, " "));
    }
    text += source_file(api == Api::opencl ? "prelude.cl" : "prelude.cu");
    text += source_file(fmt::format("{}.kernel", parts.front()));
    program += text + undefine_all(text);
  }
  return program;
}

std::string_view spirv_module(const Kernel& kernel) {
  return embedded_file(embedded::spirv_modules(), kernel.variant + ".spv");
}

}  // namespace hwquirk::gpu

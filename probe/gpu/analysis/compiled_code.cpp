#include "probe/gpu/analysis/compiled_code.hpp"

#include <algorithm>
#include <set>

#include "quirks/text.hpp"

namespace hwquirk::gpu {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Empty if the start is not there.
std::string_view section(std::string_view text, const std::string& start, std::string_view end) {
  const auto from = text.find(start);
  if (from == std::string_view::npos) return {};
  text.remove_prefix(from + start.size());
  return text.substr(0, text.find(end));
}

std::optional<std::int64_t> number_before(std::string_view text, std::string_view words) {
  const auto at = text.find(words);
  const auto before = split(text.substr(0, at), " ,\n");
  return at == std::string_view::npos || before.empty() ? std::nullopt
                                                        : parse_integer(before.back());
}

// Without the suffix that gives only the width of its encoding.
std::string distinct_instructions(const CompiledKernel& kernel,
                                  const std::function<bool(std::string_view)>& wanted) {
  std::set<std::string_view> found;
  for (const std::string_view name : kernel.instructions) {
    if (wanted(name))
      found.insert(name.ends_with("_e32") || name.ends_with("_e64")
                       ? name.substr(0, name.size() - 4)
                       : name);
  }
  return fmt::to_string(fmt::join(found, " "));
}

}  // namespace

CompiledKernel inspect_ptx(const Program& program, std::string_view symbol) {
  const auto report =
      section(program.log, fmt::format("Compiling entry function '{}'", symbol), "Compiling entry");
  const auto body = section(program.ptx, fmt::format(".entry {}(", symbol), ".entry");
  const auto registers = number_before(report, " registers");
  const auto spill_bytes = number_before(report, " bytes spill stores");
  if (!registers || !spill_bytes || body.empty())
    throw Refused("the assembler's log does not describe the kernel");
  CompiledKernel kernel{*registers, *spill_bytes / 4,
                        number_before(report, " bytes smem").value_or(0)};
  for (const auto statement : split(body, ";\n{")) {
    auto words = split(statement, " \t");
    std::erase_if(words, [](auto word) { return word.starts_with('@'); });
    if (!words.empty()) kernel.instructions.emplace_back(words.front());
  }
  return kernel;
}

FactRecord atomic_lowering(const CompiledKernel& kernel) {
  const auto is_atomic = [](auto name) {
    return contains(name, "atom") || name.starts_with("red.") || name.starts_with("ds_add");
  };
  const auto native = distinct_instructions(kernel, [&](auto name) {
    return is_atomic(name) && contains(name, "add") &&
           (contains(name, "f32") || contains(name, "f64")) && !name.starts_with("ds_");
  });
  const auto loop = distinct_instructions(kernel, [&](auto name) {
    return is_atomic(name) && (contains(name, "cmpswap") || contains(name, ".cas"));
  });
  if (native.empty() && loop.empty())
    return unmeasured(lasting("the code has no atomic that the probe knows"));
  return measured(native.empty() ? "cas_loop" : "native",
                  {{"instructions", native.empty() ? loop : native}});
}

FactRecord root_lowering(const CompiledKernel& kernel) {
  const auto roots = distinct_instructions(
      kernel, [](auto name) { return contains(name, "sqrt") || contains(name, "rsq"); });
  if (roots.empty())
    return unmeasured(lasting("the code has no root instruction that the probe knows"));
  const auto refinements = std::ranges::count_if(
      kernel.instructions, [](const auto& name) { return contains(name, "fma"); });
  return measured(roots, {{"refining_fmas", refinements}});
}

}  // namespace hwquirk::gpu

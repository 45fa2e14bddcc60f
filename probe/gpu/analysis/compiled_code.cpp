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
  return fmt::format("{}", fmt::join(found, " "));
}

}  // namespace

template <class T>
std::optional<T> ElfImage::at(std::uint64_t offset) const {
  if (offset > bytes_.size() || bytes_.size() - offset < sizeof(T)) return std::nullopt;
  T value{};
  std::memcpy(&value, bytes_.data() + offset, sizeof value);
  return value;
}

ElfImage::ElfImage(std::string_view bytes) : bytes_(bytes) {
  const auto header = at<Elf64_Ehdr>(0);
  if (!header || !bytes.starts_with(ELFMAG) || header->e_machine != EM_AMDGPU) return;
  for (std::uint64_t index = 0; index < header->e_shnum; ++index) {
    sections_.push_back(
        at<Elf64_Shdr>(header->e_shoff + index * sizeof(Elf64_Shdr)).value_or(Elf64_Shdr{}));
  }
  const auto table = std::ranges::find(sections_, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  if (table == sections_.end() || table->sh_link >= sections_.size()) return;
  for (std::uint64_t offset = 0; offset < table->sh_size; offset += sizeof(Elf64_Sym)) {
    const auto symbol = at<Elf64_Sym>(table->sh_offset + offset);
    if (!symbol) return;
    const auto name_at = std::min<std::uint64_t>(
        sections_[table->sh_link].sh_offset + symbol->st_name, bytes.size());
    const auto name = bytes.substr(static_cast<std::size_t>(name_at), 256);
    symbols_.emplace_back(name.substr(0, name.find('\0')), *symbol);
  }
}

std::optional<std::string> ElfImage::missing_function() const {
  for (const auto& [name, symbol] : symbols_) {
    // ROCm 5 also lists the dynamic shared memory of kernels/prelude.cu, which needs no definition.
    if (!name.empty() && name != "dynamic_shared" && symbol.st_shndx == SHN_UNDEF &&
        ELF64_ST_BIND(symbol.st_info) != STB_WEAK)
      return name;
  }
  return std::nullopt;
}

std::optional<std::string_view> ElfImage::amd_code_of(std::string_view name) const {
  for (const auto& [own_name, symbol] : symbols_) {
    if (own_name != name || symbol.st_shndx >= sections_.size()) continue;
    const auto& text = sections_[symbol.st_shndx];
    const auto offset = symbol.st_value - text.sh_addr + text.sh_offset;
    if (offset > bytes_.size()) break;
    return bytes_.substr(static_cast<std::size_t>(offset),
                         static_cast<std::size_t>(symbol.st_size));
  }
  return std::nullopt;
}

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

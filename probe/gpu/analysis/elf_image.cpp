#include "probe/gpu/analysis/elf_image.hpp"

#include <algorithm>
#include <cstring>

namespace hwquirk::gpu {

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

}  // namespace hwquirk::gpu

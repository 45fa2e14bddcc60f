#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hwquirk::gpu {

// The dynamic symbols of an AMD code object. Anything else has none.
class ElfImage {
 public:
  explicit ElfImage(std::string_view bytes);

  [[nodiscard]] std::optional<std::string> missing_function() const;
  [[nodiscard]] std::optional<std::string_view> amd_code_of(std::string_view name) const;

 private:
  template <class T>
  [[nodiscard]] std::optional<T> at(std::uint64_t offset) const;

  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<std::pair<std::string, Elf64_Sym>> symbols_;
};

}  // namespace hwquirk::gpu

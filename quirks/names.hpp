// Spellings of enums. An enum takes part by having a names_of() overload, in enumerator order.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include <hwquirk/hwquirk.hpp>

namespace hwquirk {

template <class... Words>
constexpr auto words(Words... list) {
  return std::array{std::string_view(list)...};
}

constexpr auto names_of(State /*tag*/) { return words("absent", "present", "unknown"); }
constexpr auto names_of(Basis /*tag*/) { return words("none", "measured", "known", "override"); }

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  const auto names = names_of(Enum{});
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace hwquirk

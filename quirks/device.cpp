#include "quirks/device.hpp"

#include <algorithm>

#include "quirks/text.hpp"

namespace hwquirk {

std::string list_of(const ApiSet& apis) {
  std::vector<std::string_view> names;
  for (const Api api : apis) names.push_back(name_of(api));
  return fmt::to_string(fmt::join(names, ", "));
}

std::optional<DeviceId> DeviceId::parse(std::string_view text) {
  if (text == name_of(Api::cpu)) return DeviceId{};
  const auto digits = std::min(text.find_first_of("0123456789"), text.size());
  const auto api = from_name<Api>(text.substr(0, digits));
  const auto index = parse_integer(text.substr(digits));
  if (!api || !index) return std::nullopt;
  const DeviceId device{*api, static_cast<int>(*index)};
  if (device.text() != text) return std::nullopt;  // "cpu0", "hip00", or an index past int.
  return device;
}

std::string DeviceId::text() const {
  return api == Api::cpu ? std::string(name_of(api)) : fmt::format("{}{}", name_of(api), index);
}

Selector::Selector(std::string_view text) : text_(text) {
  if (const auto device = DeviceId::parse(text)) {
    kind_ = Kind::device;
    device_ = *device;
  } else if (const auto api = from_name<Api>(text)) {
    kind_ = Kind::api;
    device_.api = *api;
  } else if (text == "gpu") {
    kind_ = Kind::gpu;
  } else if (text != "all") {
    fail("'{}' is not a device: use {}, gpu, all, or an API with an index such as hip0", text,
         fmt::join(names_of(Api{}), ", "));
  }
}

bool Selector::selects(Api api) const {
  if (kind_ == Kind::all) return true;
  return kind_ == Kind::gpu ? api != Api::cpu : api == device_.api;
}

bool Selector::selects_any(const ApiSet& apis) const {
  return std::ranges::any_of(apis, [this](Api api) { return selects(api); });
}

bool Selector::selects(DeviceId device) const {
  return kind_ == Kind::device ? device == device_ : selects(device.api);
}

}  // namespace hwquirk

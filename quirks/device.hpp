#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "quirks/names.hpp"

namespace hwquirk {

enum class Api { cpu, vulkan, opencl, hip, cuda };
constexpr auto names_of(Api /*tag*/) { return words("cpu", "vulkan", "opencl", "hip", "cuda"); }

using ApiSet = std::set<Api>;

inline constexpr std::array all_apis{Api::cpu, Api::vulkan, Api::opencl, Api::hip, Api::cuda};

// "hip, cuda".
std::string list_of(const ApiSet& apis);

// "cpu", or an API and an index: "vulkan0".
struct DeviceId {
  Api api = Api::cpu;
  int index = 0;

  static std::optional<DeviceId> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  friend bool operator==(const DeviceId&, const DeviceId&) = default;
  friend bool operator<(const DeviceId& a, const DeviceId& b) {
    return std::tie(a.api, a.index) < std::tie(b.api, b.index);
  }
};

// A device, an API, "gpu" or "all".
class Selector {
 public:
  explicit Selector(std::string_view text);  // Throws Error.

  [[nodiscard]] bool selects(Api api) const;
  [[nodiscard]] bool selects(DeviceId device) const;
  [[nodiscard]] bool selects_any(const ApiSet& apis) const;
  [[nodiscard]] bool names_one_gpu() const {
    return kind_ == Kind::device && device_.api != Api::cpu;
  }
  // Mesa installs a software driver beside real ones, which "gpu" or "vulkan" does not mean.
  [[nodiscard]] bool prefers_hardware() const { return kind_ == Kind::api || kind_ == Kind::gpu; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  enum class Kind { device, api, gpu, all };

  std::string text_;
  Kind kind_ = Kind::all;
  DeviceId device_;
};

}  // namespace hwquirk

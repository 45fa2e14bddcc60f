// What the HIP or CUDA language offers on one architecture, with or without a GPU.
#pragma once

#include "probe/gpu/compiler.hpp"

namespace hwquirk::gpu::module {

class Dialect : public Device {
 public:
  Dialect(Api api, std::string architecture) : api_(api), architecture_(std::move(architecture)) {}

  [[nodiscard]] Api api() const override { return api_; }
  [[nodiscard]] Facts identity() const override;
  [[nodiscard]] bool offers(Feature feature) const override;
  [[nodiscard]] bool offers(const AtomicCase& atomic) const override;
  [[nodiscard]] bool is_vega() const override;
  [[nodiscard]] const Compiler& compiler() const override;

  // "gfx90a" of "gfx90a:xnack-"; "sm_90".
  [[nodiscard]] std::string processor() const {
    return architecture_.substr(0, architecture_.find(':'));
  }

 private:
  [[nodiscard]] bool from_sm(int number) const;

  Api api_;
  std::string architecture_;
  mutable std::unique_ptr<Compiler> compiler_;
};

}  // namespace hwquirk::gpu::module

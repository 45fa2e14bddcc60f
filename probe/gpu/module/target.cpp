// A GPU that only the compiler knows of.
#include "probe/gpu/module/dialect.hpp"

namespace hwquirk::gpu {
namespace {

class Target final : public module::Dialect {
 public:
  using Dialect::Dialect;

  [[nodiscard]] std::string name() const override { return processor() + " (compiler only)"; }
  [[nodiscard]] std::string pci_address() const override { return {}; }
  [[nodiscard]] Limits limits() const override {
    if (!limits_) {
      const Kernel kernel{"loop-warp_size"};
      const auto code = compiler().inspect(compiler().compile({&kernel, 1}), kernel);
      limits_ = {code.max_team_size, 0, code.subgroup_size};
    }
    return *limits_;
  }
  // Only the loop check asks, to learn whether anything compiles.
  void build(const Kernel& /*kernel*/) override { static_cast<void>(limits()); }
  [[nodiscard]] TimestampFormat timestamp_format() const override { needs_gpu(); }

  void run(const Launch& /*launch*/, Buffers& /*buffers*/) override { needs_gpu(); }
  std::vector<std::uint64_t> timestamps(const Launch& /*launch*/,
                                        std::uint32_t /*count*/) override {
    needs_gpu();
  }

 private:
  [[noreturn]] static void needs_gpu() {
    throw CannotMeasure{lasting("only the compiler was measured, and this needs the GPU")};
  }

  mutable std::optional<Limits> limits_;
};

}  // namespace

std::unique_ptr<Device> compile_target(Api api, const std::string& architecture) {
  auto target = std::make_unique<Target>(api, architecture);
  static_cast<void>(target->compiler());
  return target;
}

}  // namespace hwquirk::gpu

// What an OpenCL device advertises.
#pragma once

#include "probe/gpu/opencl/api.hpp"

namespace hwquirk::gpu::opencl {

class Adapter {
 public:
  explicit Adapter(cl_device_id device);

  [[nodiscard]] cl_device_id handle() const { return handle_; }
  [[nodiscard]] std::string text(cl_device_info name) const {
    return info_text(CL(GetDeviceInfo), handle_, name);
  }
  // Zero if the driver does not know the question.
  template <class T>
  [[nodiscard]] T info(cl_device_info name) const {
    T value{};
    return CL(GetDeviceInfo)(handle_, name, sizeof(T), &value, nullptr) == CL_SUCCESS ? value : T{};
  }

  [[nodiscard]] Facts identity() const;
  [[nodiscard]] Limits limits() const;
  [[nodiscard]] bool offers(Feature feature) const;
  [[nodiscard]] bool offers(const AtomicCase& atomic) const;
  // Without it a compiler takes OpenCL C 1.2, which has neither subgroups nor float atomics.
  [[nodiscard]] const char* language_option() const;

 private:
  [[nodiscard]] bool has(std::string_view extension) const;

  cl_device_id handle_;
  std::string extensions_;
  Version version_;
};

// Of every platform that answers. Throws NoDevice in place of returning none.
std::vector<cl_device_id> device_handles();

}  // namespace hwquirk::gpu::opencl

// The HIP runtime or the CUDA driver API. Where the two agree, only a function's name differs.
#pragma once

#include "probe/gpu/module/abi.hpp"
#include "probe/gpu/runtime_library.hpp"

namespace hwquirk::gpu::module {

using Handle = void*;

struct Call {
  const char* hip;
  const char* cuda;
};

// The library of the newest release that is installed. Throws NoDevice.
const SharedLibrary& hip_library();
std::string hip_version();

class Runtime {
 public:
  explicit Runtime(Api api);

  // The arguments' types are the function's.
  template <class... Arguments>
  [[nodiscard]] int status_of(Call call, Arguments... arguments) const {
    return call_required(library_, name(call), arguments...);
  }
  // Throws for an error: see device.hpp.
  template <class... Arguments>
  void operator()(Call call, Arguments... arguments) const {
    check(status_of(call, arguments...), name(call));
  }

  [[nodiscard]] bool has(Call call) const { return library_.function<void>(name(call)) != nullptr; }
  [[nodiscard]] bool is_hip() const { return api_ == Api::hip; }
  [[nodiscard]] Api api() const { return api_; }
  [[nodiscard]] const SharedLibrary& library() const { return library_; }
  // Throws NoDevice in place of returning 0.
  [[nodiscard]] int device_count() const;

 private:
  [[nodiscard]] const char* name(Call call) const { return is_hip() ? call.hip : call.cuda; }
  [[nodiscard]] std::string describe(int status, const char* call) const;
  void check(int status, const char* call) const;

  Api api_;
  SharedLibrary library_;
};

}  // namespace hwquirk::gpu::module

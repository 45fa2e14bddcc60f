#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <string>

namespace hwquirk {

// A library loaded at run time, and kept until the process ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_GLOBAL)) {}

  [[nodiscard]] bool loaded() const { return handle_ != nullptr; }

  // Null if missing. As for a program linked to the library, a preloaded definition wins.
  template <class Function>
  [[nodiscard]] Function* function(const char* symbol) const {
    return loaded() ? reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, symbol)) : nullptr;
  }

  // The versioned name of the file that defines the symbol, such as libatomic.so.1.2.0.
  [[nodiscard]] std::string file_defining(const char* symbol) const {
    Dl_info info{};
    if (dladdr(function<void>(symbol), &info) == 0) return {};
    std::error_code ignored;
    return std::filesystem::weakly_canonical(info.dli_fname, ignored).filename();
  }

 private:
  void* handle_;
};

}  // namespace hwquirk

#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <string>

namespace hwquirk {

// A library loaded at run time, and kept until the process ends.
class SharedLibrary {
 public:
  enum class Lookup {
    as_linked,  // As for a program linked to the library, a preloaded definition wins.
    own,        // Two runtimes may define the same names.
  };

  explicit SharedLibrary(const char* name, Lookup lookup = Lookup::as_linked)
      : handle_(dlopen(name, RTLD_NOW | (lookup == Lookup::own ? RTLD_LOCAL : RTLD_GLOBAL))),
        scope_(lookup == Lookup::own ? handle_ : RTLD_DEFAULT),
        error_(handle_ == nullptr ? dlerror() : "") {}

  [[nodiscard]] bool loaded() const { return handle_ != nullptr; }
  [[nodiscard]] const std::string& error() const { return error_; }

  // Null if missing.
  template <class Function>
  [[nodiscard]] Function* function(const char* symbol) const {
    return loaded() ? reinterpret_cast<Function*>(dlsym(scope_, symbol)) : nullptr;
  }

  // The file that defines the symbol, with links resolved, such as /usr/lib/libatomic.so.1.2.0.
  [[nodiscard]] std::filesystem::path file_defining(const char* symbol) const {
    Dl_info info{};
    if (dladdr(function<void>(symbol), &info) == 0) return {};
    std::error_code ignored;
    return std::filesystem::weakly_canonical(info.dli_fname, ignored);
  }

 private:
  void* handle_;
  void* scope_;
  std::string error_;
};

}  // namespace hwquirk

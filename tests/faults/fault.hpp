// Shared by the fault injectors. INJECT names the fault; with none, each passes calls through.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <string_view>

inline bool injecting(std::string_view name) {
  static const char* const set = std::getenv("INJECT");
  static const std::string_view chosen = set != nullptr ? set : "";
  return chosen == name;
}

template <class Function>
Function* real(Function* /*for_its_type*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

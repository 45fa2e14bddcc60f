// The calls that the compiler emits for a 16-byte std::atomic.
#pragma once

#include <optional>

#include "probe/system/shared_library.hpp"
#include "quirks/fact.hpp"

namespace hwquirk {

struct Libatomic {
#ifdef __SIZEOF_INT128__
  using Word = __uint128_t;
#else
  struct alignas(16) Word {  // Never passed: such targets' libatomic has no 16-byte entry points.
    std::uint64_t low, high;
  };
#endif

  SharedLibrary library{"libatomic.so.1"};
  Word (*load)(const void*, int) = library.function<Word(const void*, int)>("__atomic_load_16");
  void (*store)(void*, Word, int) = library.function<void(void*, Word, int)>("__atomic_store_16");
  Word (*exchange)(void*, Word,
                   int) = library.function<Word(void*, Word, int)>("__atomic_exchange_16");
  Word (*fetch_add)(void*, Word,
                    int) = library.function<Word(void*, Word, int)>("__atomic_fetch_add_16");
  bool (*compare_exchange)(void*, void*, Word, int, int) =
      library.function<bool(void*, void*, Word, int, int)>("__atomic_compare_exchange_16");
  bool (*is_lock_free)(std::size_t, const void*) =
      library.function<bool(std::size_t, const void*)>("__atomic_is_lock_free");

  [[nodiscard]] std::optional<Unknown> obstacle() const {
    if (!library.loaded()) return lasting("libatomic.so.1 is not installed");
    const bool complete = load != nullptr && store != nullptr && exchange != nullptr &&
                          fetch_add != nullptr && compare_exchange != nullptr &&
                          is_lock_free != nullptr;
    if (!complete) return lasting("libatomic has no 16-byte entry points on this architecture");
    return std::nullopt;
  }
};

}  // namespace hwquirk

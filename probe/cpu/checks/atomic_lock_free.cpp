// Whether libatomic takes a lock. An operation is abandoned halfway, by a fault on its operand.
// Any lock then stays held, and the next operation on that address never returns.
#include <sys/mman.h>
#include <sys/time.h>

#include <csetjmp>
#include <csignal>

#include "probe/cpu/check.hpp"
#include "probe/cpu/libatomic.hpp"
#include "probe/system/trap.hpp"

namespace hwquirk {
namespace {

sigjmp_buf escape;
volatile std::sig_atomic_t ticks_left = 0;

// Counts chances to run, not time: a starved thread gets one signal however long it has waited.
void on_tick(int /*signal*/) {
  ticks_left = ticks_left - 1;
  if (ticks_left == 0) siglongjmp(escape, 1);
}

bool returns(const std::function<void()>& operation) {
  ticks_left = 10;
  static_cast<void>(std::signal(SIGALRM, on_tick));
  const itimerval every_few_ms{{0, 3000}, {0, 3000}};
  const itimerval never{};
  volatile bool returned = false;
  if (sigsetjmp(escape, 1) == 0) {
    setitimer(ITIMER_REAL, &every_few_ms, nullptr);
    operation();
    returned = true;
  }
  setitimer(ITIMER_REAL, &never, nullptr);
  return returned;
}

void measure_atomic_lock_free(const Machine& /*machine*/, const Reporter& out) {
  const Libatomic library;
  if (library.library.loaded()) {
    out.report(
        "toolchain.libatomic",
        measured(library.library.file_defining("__atomic_is_lock_free").filename().string()));
  }
  if (const auto why = library.obstacle()) throw CannotMeasure{*why};
  constexpr std::size_t bytes = sizeof(Libatomic::Word);
  void* const cell =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (cell == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  out.report("atomic.lock_free_128_claimed", measured(library.is_lock_free(bytes, cell)));

  const std::function<void()> operation = [&] {
    Libatomic::Word expected{};
    library.compare_exchange(cell, &expected, {}, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  };
  operation();  // Binds symbols, and lets an emulator translate, before anything is timed.
  mprotect(cell, bytes, PROT_NONE);
  if (signal_raised_by(operation) == 0)
    throw CannotMeasure{lasting("the operation could not be interrupted")};
  mprotect(cell, bytes, PROT_READ | PROT_WRITE);
  out.report("atomic.lock_free_128", measured(returns(operation)));
}

const CpuCheck atomic_lock_free_check("atomic.lock_free", measure_atomic_lock_free,
                                      AfterEffect::spoils_process);

}  // namespace
}  // namespace hwquirk

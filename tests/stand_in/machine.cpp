#include "tests/stand_in/machine.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

namespace stand_in {
namespace {

using Clock = std::chrono::steady_clock;
using Kernel = void(void*, void*, unsigned, unsigned, unsigned, unsigned);

struct Fiber {
  ucontext_t context;
  bool done;
  std::array<char, 32768> stack;
};

// Its threads take turns from one barrier to the next.
struct Team {
  std::array<unsigned, 3> place;  // The thread, the team, and the team's size.
  Kernel* kernel;
  void** parameters;
  ucontext_t scheduler;
  std::array<Fiber, max_team> fibers;

  void run();
};

thread_local Team* running = nullptr;
std::vector<void*> host_memory;

void run_thread() {
  const auto pointer = [](int at) { return *static_cast<void**>(running->parameters[at]); };
  const auto number = [](int at) { return *static_cast<unsigned*>(running->parameters[at]); };
  running->kernel(pointer(0), pointer(1), number(2), number(3), number(4), number(5));
  running->fibers.at(running->place[0]).done = true;
}

void Team::run() {
  for (unsigned thread = 0; thread < place[2]; ++thread) {
    auto& fiber = fibers.at(thread);
    fiber.done = false;
    getcontext(&fiber.context);
    fiber.context.uc_stack = {fiber.stack.data(), 0, fiber.stack.size()};
    fiber.context.uc_link = &scheduler;
    makecontext(&fiber.context, run_thread, 0);
  }
  for (bool waiting = true; std::exchange(waiting, false);) {
    for (place[0] = 0; place[0] < place[2]; ++place[0]) {
      auto& fiber = fibers.at(place[0]);
      if (!fiber.done) swapcontext(&scheduler, &fiber.context);
      waiting |= !fiber.done;
    }
  }
}

void bind_to_nth_cpu(int wanted) {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(&allowed) > 1; ++cpu) {
    if (CPU_ISSET(cpu, &allowed) != 0 && wanted-- != 0) CPU_CLR(cpu, &allowed);
  }
  sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

// Compiled programs are kept by their source, in the folder that the test names.
bool Program::compile() {
  const char* const folder = std::getenv("STAND_IN_CACHE");
  if (folder == nullptr) return false;
  library = std::string(folder) + '/' + std::to_string(std::hash<std::string>()(source)) + ".so";
  if (std::filesystem::exists(library)) return true;
  // Under a name of its own until it is whole: probes run side by side, and are killed.
  const auto draft = library + '.' + std::to_string(getpid());
  std::ofstream(draft + ".cpp") << source;
  const auto command =
      STAND_IN_COMPILE " '" + draft + ".cpp' " STAND_IN_LIBRARY " -Wl,-z,defs -o '" + draft + "'";
  // NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor)
  if (std::system(command.c_str()) != 0) return false;
  std::filesystem::rename(draft, library);
  return true;
}

void* load(const void* image) { return dlopen(static_cast<const char*>(image), RTLD_NOW); }
void* function(void* module, const char* name) { return dlsym(module, name); }

void launch(void* kernel, unsigned teams, unsigned team_size, void** parameters) {
  static const std::array state{std::make_unique_for_overwrite<Team>(),
                                std::make_unique_for_overwrite<Team>()};
  std::atomic<unsigned> next = 0;
  std::atomic<int> arrived = 0;
  const auto work = [&](int index) {
    running = state.at(static_cast<std::size_t>(index)).get();
    running->kernel = reinterpret_cast<Kernel*>(kernel);
    running->parameters = parameters;
    if (teams > 1) {
      bind_to_nth_cpu(index);
      for (++arrived; arrived < 2;) std::this_thread::yield();
    }
    for (unsigned team = next++; team < teams; team = next++) {
      running->place = {0, team, team_size};
      running->run();
    }
  };
  if (teams == 1) return work(0);
  const std::array workers{std::jthread(work, 0), std::jthread(work, 1)};
}

void* allocate(std::size_t bytes, Place place) {
  void* const memory = std::aligned_alloc(256, bytes);
  if (place == Place::host) host_memory.push_back(memory);
  return memory;
}

void* new_event() { return new Clock::time_point; }
void record(void* event) { *static_cast<Clock::time_point*>(event) = Clock::now(); }
float milliseconds_between(void* start, void* end) {
  return std::chrono::duration<float, std::milli>(*static_cast<Clock::time_point*>(end) -
                                                  *static_cast<Clock::time_point*>(start))
      .count();
}

// For dialect.inc.
extern "C" const unsigned* stand_in_place() { return running->place.data(); }
extern "C" void stand_in_yield() {
  swapcontext(&running->fibers.at(running->place[0]).context, &running->scheduler);
}
extern "C" long long stand_in_clock() {
  return (1LL << 40) + Clock::now().time_since_epoch().count() / 10;
}
extern "C" bool stand_in_on_host(void* address) {
  return std::ranges::count(host_memory, address) != 0;
}

}  // namespace stand_in

#include <hwquirk/hwquirk.hpp>
#include <iostream>

int main() {
  const auto machine = hwquirk::Manifest::current();
  const auto cpus = machine.get<std::int64_t>("team.usable_cpus").value_or(1);
  const bool coarse = machine.has("timer.coarse").present_or(true);
  std::cout << cpus << " usable CPUs; the clock is " << (coarse ? "coarse" : "fine") << '\n';
}

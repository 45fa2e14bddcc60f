// library MANIFEST SELECTOR: the median microseconds to load it and answer once, then nanoseconds
// for a has and for a get.
#include <chrono>
#include <hwquirk/hwquirk.hpp>
#include <iostream>

#include "probe/analysis/statistics.hpp"

namespace {

template <class Work>
double median_ns(int batch, const Work& work) {
  std::vector<double> times;
  for (int trial = 0; trial < 101; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < batch; ++i) work(i);
    times.push_back(
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
        batch);
  }
  return hwquirk::median(times);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string device = argv[2];
  const auto manifest = hwquirk::Manifest::load(argv[1]);
  const std::vector<std::string> quirks{"timer.coarse", "atomic.torn_128",
                                        "team.fewer_cpus_than_reported", "math.fma_unfused"};
  const std::vector<std::string> facts{"team.max_size", "timer.step_ns", "team.usable_cpus",
                                       "math.long_double_bits"};
  const auto one_of = [](const auto& ids, int i) -> const std::string& {
    return ids[static_cast<std::size_t>(i) % ids.size()];
  };
  std::cout << median_ns(
                   1,
                   [&](int) {
                     static_cast<void>(hwquirk::Manifest::load(argv[1]).has(quirks[0], device));
                   }) /
                   1000
            << ' '
            << median_ns(10'000,
                         [&](int i) { static_cast<void>(manifest.has(one_of(quirks, i), device)); })
            << ' '
            << median_ns(10'000,
                         [&](int i) {
                           static_cast<void>(manifest.get<std::int64_t>(one_of(facts, i), device));
                         })
            << '\n';
}

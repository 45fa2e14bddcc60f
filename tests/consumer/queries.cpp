// Queries before main, from many threads at once, and after main.
#include <hwquirk/hwquirk.hpp>

#include <iostream>
#include <thread>
#include <type_traits>
#include <vector>

namespace {

static_assert(!std::is_constructible_v<bool, hwquirk::Verdict>);
static_assert(!std::is_constructible_v<bool, hwquirk::Fact<bool>>);

std::string answer() {
  const auto fact = hwquirk::Manifest::current().get<std::string>("device.driver");
  return fact.known() ? fact.value() : fact.reason();
}

bool rejects_a_misspelling() {
  try {
    static_cast<void>(hwquirk::Manifest::current().has("timer.corase"));
    return false;
  } catch (const hwquirk::Error&) {
    return true;
  }
}

struct AroundMain {
  std::string before = answer();
  ~AroundMain() { std::cout << "after: " << answer() << ' ' << rejects_a_misspelling() << '\n'; }
};
const AroundMain around;

}  // namespace

int main() {
  std::vector<std::string> answers(16);
  std::vector<std::thread> threads;
  threads.reserve(answers.size());
  for (auto& slot : answers) {
    threads.emplace_back([&slot] { slot = rejects_a_misspelling() ? answer() : "accepted"; });
  }
  for (auto& thread : threads) thread.join();
  std::cout << "before: " << around.before << '\n';
  return answers == std::vector<std::string>(answers.size(), around.before) ? 0 : 1;
}

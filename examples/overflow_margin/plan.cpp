// A replayer asks for an overflow a margin before its target, and single-steps the rest.
#include <algorithm>
#include <iostream>
#include <string>

int main(int argc, char** argv) {
  constexpr long long target = 50'000'000;
  const long long period = std::max(target - MARGIN, 0LL);
  const long long most_steps = argc > 1 ? std::stoll(argv[1]) : 0;
  std::cout << "overflow after " << period << " branches, then step " << target - period << '\n';
  return period <= target && (most_steps == 0 || target - period <= most_steps) ? 0 : 1;
}

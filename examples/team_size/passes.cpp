// Plans a reduction, in which each team turns TEAM_SIZE values into one.
#include <iostream>
#include <string>

int main(int argc, char** argv) {
  int passes = 0;
  for (long values = 30'000 * 8L; values > 1 && passes < 64; ++passes)
    values = (values + TEAM_SIZE - 1) / TEAM_SIZE;
  std::cout << passes << " passes with teams of " << TEAM_SIZE << '\n';
  return argc > 1 && passes <= std::stoi(argv[1]) ? 0 : 1;
}

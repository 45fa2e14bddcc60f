// A GPU made of fibers. Two host threads run teams at once, so atomics really contend.
#pragma once

#include <cstddef>
#include <string>

namespace stand_in {

inline constexpr int max_team = 1024;
inline constexpr int shared_bytes = 65536;
inline constexpr int warp_size = 64;

struct Program {
  std::string source;
  std::string library;  // The path of the compiled code, which also serves as its image.
  bool compile();
};

void* load(const void* image);
void* function(void* module, const char* name);
void launch(void* kernel, unsigned teams, unsigned team_size, void** parameters);

enum class Place { device, host };
void* allocate(std::size_t bytes, Place place);

void* new_event();
void record(void* event);
float milliseconds_between(void* start, void* end);

}  // namespace stand_in

#include "probe/cpu/machine.hpp"

#include "probe/cpu/processors.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk {
namespace {

TEST_CASE("contending threads get separate cores of one package") {
  const auto machine =
      Machine::with_topology(parse_cpu_list("0-511"), "pack:2 [numa] core:128 pu:2");
  CHECK(machine.topology.cores == 256);
  CHECK(machine.topology.threads_per_core == 2);
  CHECK(machine.topology.numa_nodes == 2);
  const auto pairs = machine.contending_pairs();
  REQUIRE(pairs.size() == 1);
  CHECK(number_of(pairs[0].first) / 2 != number_of(pairs[0].second) / 2);
  CHECK(number_of(pairs[0].first) / 256 == number_of(pairs[0].second) / 256);
  CHECK(machine.star_of_pairs().size() == 511);
}

TEST_CASE("SMT siblings contend when they are all there is, and one CPU cannot") {
  const auto pairs =
      Machine::with_topology(parse_cpu_list("6,7"), "core:4 pu:2").contending_pairs();
  REQUIRE(pairs.size() == 1);
  CHECK(pairs[0].first != pairs[0].second);
  CHECK(Machine::with_topology(parse_cpu_list("3"), "core:4 pu:2").contending_pairs().empty());
}

TEST_CASE("every kind of core is given a pair") {
  Machine hybrid;
  hybrid.allowed = {{Cpu{0}, 0, 0, 1}, {Cpu{1}, 1, 0, 1}, {Cpu{2}, 2, 0, 0}, {Cpu{3}, 3, 0, 0}};
  const auto pairs = hybrid.contending_pairs();
  REQUIRE(pairs.size() == 2);
  for (const auto& pair : pairs) CHECK(number_of(pair.first) / 2 == number_of(pair.second) / 2);
}

TEST_CASE("processors are named where the table knows them") {
  CHECK(name_processor("AuthenticAMD", {0x19, 0x11}).microarchitecture == "zen4");
  CHECK(name_processor("", {0x41, 0xd49}).microarchitecture == "neoverse_n2");
  CHECK(name_processor("GenuineIntel", {19, 1}).vendor == "Intel");
  CHECK(name_processor("GenuineIntel", {19, 1}).microarchitecture.empty());
  CHECK(name_processor("", {6, 0x55}).vendor.empty());
}

}  // namespace
}  // namespace hwquirk

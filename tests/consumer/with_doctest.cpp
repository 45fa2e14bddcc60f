// Run on one CPU of several.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <hwquirk/doctest.hpp>

TEST_CASE("skipped" * hwquirk::skip_if("team.fewer_cpus_than_reported") *
          hwquirk::skip_if("timer.stalled")) {
  FAIL("it ran");
}
TEST_CASE("needy" * hwquirk::needs("team.usable_cpus>=2")) { FAIL("it ran"); }
TEST_CASE("runs" * hwquirk::skip_if("timer.stalled") * hwquirk::needs("timer.advances")) {
  CHECK(hwquirk::Manifest::current().found());
}

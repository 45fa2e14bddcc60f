// Run on one CPU of several.
#include <hwquirk/gtest.hpp>

TEST(Helpers, Skipped) {
  HWQUIRK_SKIP_IF("team.fewer_cpus_than_reported");
  FAIL();
}

TEST(Helpers, Needy) {
  HWQUIRK_NEEDS("team.usable_cpus>=2", "cpu");
  FAIL();
}

TEST(Helpers, Runs) {
  HWQUIRK_SKIP_IF("timer.stalled");
  EXPECT_TRUE(hwquirk::Manifest::current().found());
}

// The observations here are constructed from each defect's description: no machine recorded them.
#include "probe/analysis/pmu.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk {
namespace {

Precision precision_with(const std::vector<std::int64_t>& counts, std::int64_t interrupts) {
  return judge_precision({{100, {224, 224}}}, {{1'000'000, counts}, interrupts}, 2, true);
}

TEST_CASE("a count is exact only if it is off by one constant") {
  CHECK(precision_with({2'000'024, 2'000'024}, 9).exact.text() == "true");
  CHECK(precision_with({2'000'024, 2'000'025}, 9).exact.text() == "false");
  CHECK(precision_with({2'000'025, 2'000'025}, 9).exact.text() == "false");
}

TEST_CASE("a throttled timer proves nothing, and interrupts are summed over the runs") {
  CHECK(precision_with({2'000'024, 2'000'024}, 0).exact.unknown.transient);
  CHECK(precision_with({2'000'024, 2'000'025}, 0).exact.text() == "false");
  CHECK(precision_with({2'000'024, 2'000'032}, 8).extra_per_thousand_interrupts.text() == "1000");
}

TEST_CASE("extra counts are the floor of disturbed runs over the floor of calm ones") {
  CHECK(extra_per_thousand_fact({{301, 300}, {366, 364, 365}, 64}).text() == "1000");
  CHECK(extra_per_thousand_fact({{300, 300}, {303, 300}, 64}).text() == "0");
  CHECK(extra_per_thousand_fact({{300}, {300}, 0}).text() == "unknown");
}

TEST_CASE("a lost overflow makes the maximum a lower bound, and leaves no margin") {
  const auto healthy = skid_facts("cycles", {1000, {3, 9, 5, 40}, 0});
  const auto lossy = skid_facts("cycles", {1000, {3, 9, 5, 900'000}, 1});
  CHECK(healthy.at("pmu.cycles_skid_max").text() == "40");
  CHECK(healthy.at("pmu.cycles_overflows_lost").text() == "0");
  CHECK(lossy.at("pmu.cycles_skid_max").text() == "at least 900000");
  CHECK(lossy.at("pmu.cycles_skid_min").text() == "3");
  CHECK(margin_fact(lossy.at("pmu.cycles_skid_max"), 100).text() == "unknown");
}

TEST_CASE("the margin respects both the measurement and the database") {
  CHECK(margin_fact(measured(300), 10'000).text() == "10000");
  CHECK(margin_fact(measured(8000), 10'000).text() == "16000");
  CHECK(margin_fact(measured(0), std::nullopt).text() == "100");
}

TEST_CASE("SpecLockMap") {
  const Disturbed counted{{1, 1}, {101, 99}, 100};
  const Disturbed silent{{0, 0}, {0, 0}, 100};
  CHECK(speclockmap_fact(counted, counted).text() == "true");
  CHECK(speclockmap_fact(silent, counted).text() == "false");
  CHECK(speclockmap_fact(silent, silent).text() == "unknown");
}

TEST_CASE("KVM's IN_TXCP undercount") {
  CHECK(checkpointed_undercount_fact({10'000, {4, 4}}).text() == "true");
  CHECK(checkpointed_undercount_fact({10'000, {10'004, 10'004}}).text() == "false");
  CHECK(checkpointed_undercount_fact({10'000, {0, 0}}).text() == "false");
}

TEST_CASE("Xen's overcount, which is more than an interrupt's usual due") {
  CHECK(overflow_overcount_fact({{500, 500}, {517, 534}, 2}, 0).text() == "true");
  CHECK(overflow_overcount_fact({{500, 500}, {500, 501}, 2}, 0).text() == "false");
  CHECK(overflow_overcount_fact({{500, 500}, {501, 502}, 2}, 1000).text() == "false");
  CHECK(overflow_overcount_fact({{500, 500}, {517, 380}, 2}, 0).text() == "unknown");
}

TEST_CASE("VMware's lost branch, even in one run of several") {
  CHECK(lost_branch_fact({1, {6, 6}}, {33, {70, 41}}).text() == "true");
  CHECK(lost_branch_fact({1, {6, 6}}, {33, {70, 70}}).text() == "false");
}

TEST_CASE("LL/SC is judged by the counter only if that counts the control") {
  const Disturbed counted{{1}, {101}, 100};
  const Disturbed silent{{0}, {0}, 100};
  CHECK(ll_sc_fact(counted, counted, true).text() == "true");
  CHECK(ll_sc_fact({{0}, {2}, 100}, counted, true).text() == "false");
  CHECK(ll_sc_fact(silent, silent, false).text() == "true");
}

}  // namespace
}  // namespace hwquirk

#include "probe/runner/runner.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>

#include "probe/cached_probe.hpp"
#include "tests/unit/support.hpp"

namespace hwquirk {
namespace {

using Body = std::function<void(const Reporter&)>;

// Check test.first declares test.a and test.b; the healthy test.second after it declares test.c.
DeviceRecord run(const Body& first, Isolation isolation = Isolation::process_per_check,
                 Nanos timeout = 10s) {
  Catalog catalog;
  for (const auto& [fact, check] :
       {std::pair{"test.a", "test.first"}, {"test.b", "test.first"}, {"test.c", "test.second"}}) {
    catalog.add({fact, {}, FactType::integer, Merge::min, false, "", check, {Api::cpu}, ""});
  }
  const std::vector<Job> jobs{{"test.first", first}, {"test.second", [](const Reporter& out) {
                                                        out.report("test.c", measured(getpid()));
                                                      }}};
  DeviceRecord record;
  run_checks({{}, jobs, isolation}, catalog, {timeout}, record);
  return record;
}

TEST_CASE("a death costs only the facts not yet sent") {
  for (const auto isolation : {Isolation::process_per_check, Isolation::shared_process}) {
    const auto record = run(
        [](const Reporter& out) {
          out.report("test.a", measured(1));
          _exit(3);
        },
        isolation);
    CHECK(record.facts.at("test.a").text() == "1");
    CHECK(record.facts.at("test.b").unknown == lasting("check test.first exited with status 3"));
    CHECK(record.facts.at("test.c").value.has_value());
    CHECK(record.facts.at("driver.crashed_checks").text() == "test.first");
  }
}

TEST_CASE("checks share a process only when asked to, and never the caller's") {
  const Body note_process = [](const Reporter& out) {
    out.report({{"test.a", measured(getpid())}, {"test.b", measured(0)}});
  };
  const auto shared = run(note_process, Isolation::shared_process);
  const auto apart = run(note_process);
  CHECK(shared.facts.at("test.a") == shared.facts.at("test.c"));
  CHECK(shared.facts.at("test.a") != measured(getpid()));
  CHECK(apart.facts.at("test.a") != apart.facts.at("test.c"));
}

TEST_CASE("a step that kills the process costs only itself") {
  for (const auto use : {Use::valid, Use::beyond_the_language}) {
    const auto record = run(
        [&](const Reporter& out) {
          out.report("test.a", out.step(
                                      "fatal", []() -> FactRecord { _exit(3); }, use)
                                   .record);
          out.report("test.b", out.step("fine", [] { return measured(2); }).record);
        },
        Isolation::shared_process);
    CHECK(record.facts.at("test.a").unknown.reason ==
          "check test.first exited with status 3 at fatal");
    CHECK(record.facts.at("test.b").text() == "2");
    CHECK(record.facts.at("driver.crashed_checks").text() ==
          (use == Use::valid ? "test.first" : ""));
  }
}

TEST_CASE("a hang does not hide an earlier crash") {
  const auto record = run(
      [](const Reporter& out) {
        out.report("test.a", out.step("fatal", []() -> FactRecord { _exit(3); }).record);
        pause();
      },
      Isolation::shared_process, 1s);
  CHECK(record.facts.at("driver.crashed_checks").text() == "test.first");
  CHECK(record.facts.at("driver.hung_checks").text() == "test.first");
}

TEST_CASE("a device that is lost only once is neither blamed nor cleared") {
  auto* const lost = static_cast<bool*>(
      mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  const auto record = run(
      [&](const Reporter& out) {
        if (!std::exchange(*lost, true)) throw DeviceLost{"a reset"};
        out.report({{"test.a", measured(1)}, {"test.b", measured(2)}});
      },
      Isolation::shared_process);
  CHECK(record.facts.at("test.b").text() == "2");
  CHECK(record.facts.at("driver.crashed_checks").unknown.transient);
}

TEST_CASE("running out of memory is a transient unknown, not a crash") {
  const auto record = run([](const Reporter& /*out*/) { throw std::bad_alloc(); });
  CHECK(record.facts.at("test.a").unknown.transient);
  CHECK(record.facts.at("driver.crashed_checks").text().empty());
  CHECK(record.checks.at("test.first").unsettled_runs == 1);
}

TEST_CASE("a death is seen even while a helper process holds the pipe") {
  const auto record = run([](const Reporter& /*out*/) {
    if (fork() == 0) pause();
    _exit(1);
  });
  CHECK(record.checks.at("test.first").outcome == Outcome::crashed);
}

TEST_CASE("a deadline too short for a healthy check is no hang") {
  const auto record =
      run([](const Reporter& /*out*/) { pause(); }, Isolation::process_per_check, 50ms);
  CHECK(record.checks.at("test.first").outcome == Outcome::interrupted);
  CHECK(record.facts.at("driver.hung_checks").unknown.transient);
}

TEST_CASE("a check that strays from its declaration is an error") {
  CHECK_ERROR(run([](const Reporter& out) { out.report("test.a", measured(1)); }),
              "did not report test.b");
  CHECK_ERROR(run([](const Reporter& out) {
                out.report({{"test.a", measured(true)}, {"test.b", measured(1)}});
              }),
              "wrong type");
}

TEST_CASE("retries back off, up to an hour") {
  const Timestamp then(1000000s);
  const auto due = [&](int runs, std::chrono::seconds later) {
    return retry_is_due({Outcome::completed, {}, then, runs}, then + later);
  };
  CHECK_FALSE(due(0, 100000s));
  CHECK_FALSE(due(1, 4s));
  CHECK(due(1, 5s));
  CHECK_FALSE(due(3, 19s));
  CHECK(due(1000, 3600s));
  CHECK(due(3, -60s));
}

}  // namespace
}  // namespace hwquirk

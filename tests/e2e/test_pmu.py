"""The real kernel's perf path: on this host, and on an emulated Arm machine that has a PMU."""

import pytest
from arm_machine import manifest_text
from harness import BUILD, devices_in, probe, root_only, run, tool, unprivileged, x86_only


def arm_machine(*args, **options):
    return devices_in(manifest_text(*args, **options))["cpu"]


@pytest.fixture(scope="module")
def arm():
    return arm_machine()


def test_instructions_are_exact(arm):
    assert arm["pmu.state"] == "usable"
    assert arm["pmu.replay_event"] == "instructions"
    assert arm["pmu.instructions_spread_ppm"] == 0
    for cause in ("page_faults", "system_calls", "interrupts"):
        assert arm[f"pmu.instructions_extra_per_1000_{cause}"] == 0
    assert arm.state("pmu.inexact_count") == "absent"


def test_instructions_skid_hugely_and_cycles_not_at_all(arm):
    assert arm["pmu.instructions_skid_max"] > 1_000_000
    assert arm["pmu.cycles_skid_max"] == arm["pmu.breakpoint_skid_max"] == 0
    assert arm["pmu.replay_margin"] >= 2 * arm["pmu.instructions_skid_max"]
    assert arm["pmu.cycles_margin"] == 1000  # The table's, though no skid was seen.
    assert arm["pmu.instructions_overflows_delivered_percent"] < 100
    assert arm["pmu.cycles_overflows_delivered_percent"] == 100
    assert arm.verdicts["pmu.overflow_overshoot"]["basis"] == "measured"


def test_the_raw_branch_event_is_silent(arm):
    assert arm["pmu.branches_state"] == "silent_zero"
    assert (arm["pmu.branches_source"], arm["pmu.branches_code"]) == ("libpfm4", 0x21)
    assert arm.evidence("pmu.branches_state")["table"].startswith("0x21:")
    assert "No such file" in arm.evidence("pmu.branches_state")["generic"]


def test_a_group_of_seven_opens_and_never_runs(arm):
    assert arm["pmu.counters"] == 6
    assert arm["pmu.cycles_counter_is_extra"]
    assert arm.evidence("pmu.multiplexing_error_ppm")["events"] == 12
    assert arm["pmu.multiplexing_error_ppm"] < 20_000


def test_the_emulated_machine_has_only_its_own_quirks(arm):
    expected = {
        "pmu.overflow_overshoot",
        "pmu.silent_event",
        "pmu.group_never_runs",
        "pmu.no_user_reads",
    }
    assert arm.quirks("present") == expected
    assert not {quirk for quirk in arm.quirks("unknown") if quirk.startswith("pmu.")}
    assert not arm["pmu.user_reads_work"]
    assert not arm["pmu.precise_ip_exact"]


def test_without_libpfm4_or_lse_and_with_user_reads_allowed():
    cpu = arm_machine(
        cpu="cortex-a53,pmu=on", without=["libpfm.so.4"], sysctls=["perf_user_access=1"]
    )
    assert (cpu["pmu.instructions_source"], cpu["pmu.instructions_code"]) == ("sysfs", 8)
    assert cpu["pmu.user_reads_work"]
    assert cpu.state("pmu.ll_sc_unrepeatable") == "present"


def test_counters_that_a_profiler_holds_give_no_verdict_and_are_tried_again():
    cpu = arm_machine(neighbour="hold_counters")
    assert cpu["pmu.cycles_state"] == "usable"  # It has a counter of its own.
    assert cpu.found() == set()
    for quirk in ("pmu.inexact_count", "pmu.silent_event", "pmu.group_never_runs"):
        assert cpu.verdicts[quirk]["transient"]
    checks = cpu.record["checks"]
    assert all(checks[name]["unsettled_runs"] for name in checks if name.startswith("pmu."))


def test_no_pmu():
    cpu = arm_machine(cpu="neoverse-n1,pmu=off")
    assert cpu["pmu.state"] == "absent"
    assert cpu.quirks("present") == {"pmu.unavailable"}
    assert cpu.state("pmu.overflow_overshoot") == "unknown"
    assert cpu["pmu.breakpoint_skid_max"] == 0


def test_denied_by_paranoid():
    cpu = arm_machine(sysctls=["perf_event_paranoid=3"])
    assert cpu["pmu.state"] == "denied"
    assert "perf_event_paranoid is 3" in cpu.evidence("pmu.state")["cause"]
    assert "unknown" in cpu.facts["pmu.task_clock_skid_max"]


@pytest.mark.parametrize("denial", ["1", "13", "38", "2", "22", "0", "kill", "trap"])
def test_denied_by_seccomp_however_it_denies(denial, tmp_path):
    path = tmp_path / "m.json"
    run(
        "probe",
        "--device",
        "cpu",
        "--only",
        "pmu",
        "-o",
        path,
        under=[BUILD / "tests/deny_perf", denial],
    )
    cpu = devices_in(path.read_text())["cpu"]
    assert cpu["pmu.state"] == "denied"
    assert {check["outcome"] for check in cpu.record["checks"].values()} == {"completed"}
    assert "seccomp profile" in " ".join(
        run("explain", "pmu.unavailable", "--manifest", path).stdout.split()
    )


@x86_only
def test_an_emulator_without_the_system_call():
    cpu = probe("--only", "pmu", under=[tool("qemu-x86_64"), "-cpu", "Haswell"])
    assert cpu["pmu.state"] == "absent"
    assert "not implemented" in cpu.evidence("pmu.state")["cause"]
    assert cpu.state("pmu.overflow_overshoot") == "unknown"


@x86_only
def test_zen_is_known_to_overshoot_without_a_pmu():
    cpu = probe("--only", "pmu", under=[tool("qemu-x86_64"), "-cpu", "EPYC"])
    verdict = cpu.verdicts["pmu.overflow_overshoot"]
    assert (verdict["state"], verdict["basis"]) == ("present", "known")


def test_a_host_without_a_pmu_says_why_and_claims_nothing(native):
    if native["pmu.state"] == "usable":
        pytest.skip("this host has a PMU")
    assert native.evidence("pmu.state").keys() == {"cause", "remedy"}
    for fact in ("instructions_exact", "instructions_skid_max", "counters", "replay_margin"):
        assert "unknown" in native.facts[f"pmu.{fact}"]
    assert native.state("pmu.inexact_count") == "unknown"


@pytest.mark.parametrize("user", [dict, pytest.param(unprivileged, marks=root_only)])
def test_breakpoints_and_the_task_clock_on_this_host(user):
    cpu = probe("--only", "pmu", **user())
    if cpu.facts["pmu.breakpoint_state"].get("value") != "usable":
        pytest.skip("this host offers no breakpoint events")
    assert cpu["pmu.breakpoint_exact"]
    assert cpu["pmu.breakpoint_skid_max"] == 0
    assert cpu["pmu.breakpoint_slots"] >= 2
    assert cpu["pmu.task_clock_skid_median"] > 0

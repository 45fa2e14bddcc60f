"""Each detector fires on its fault and on nothing else; the injector alone is the control."""

import ctypes

import pytest
from harness import BUILD, ONE_CPU, inject, probe, two_cpus


def alarms(cpu, native):
    """How far a wrong clock has drifted goes by uptime; and the counter's injector is slow."""
    incidental = {"timer.offset_from_kernel", "timer.counter_slow_read"}
    return cpu.quirks("present") - native.quirks("present") - incidental


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("", set()),
        ("fine_100ns", {"timer.resolution_overstated"}),
        ("fast_half_percent", set()),
        ("coarse_1us", {"timer.coarse", "timer.resolution_overstated"}),
        ("coarse_4ms", {"timer.coarse", "timer.resolution_overstated"}),
        ("backward", {"timer.backwards"}),
        pytest.param("skewed", {"timer.backwards"}, marks=two_cpus),
        ("system_call", {"timer.slow_read"}),
        ("fast_2_percent", {"timer.wrong_rate"}),
        ("zero", {"timer.stalled", "timer.bad_first_read"}),
        ("counts_reads", {"timer.stalled"}),
        ("first_zero", {"timer.bad_first_read"}),
        ("zero_resolution", {"timer.zero_period"}),
        ("short_sleep", {"timer.early_wakeup"}),
    ],
)
def test_clock(fault, expected, native):
    found = alarms(probe("--only", "timer", env=inject("clock", fault)), native)
    assert found == expected - native.quirks("present")


def test_coarse_clock_still_gets_its_step_and_rate():
    cpu = probe("--only", "timer", env=inject("clock", "coarse_4ms"))
    assert cpu["timer.step_ns"] == 4_000_000
    assert cpu.state("timer.wrong_rate") == "absent"


def test_large_timer_slack(native):
    def set_slack():
        ctypes.CDLL(None).prctl(29, ctypes.c_ulong(30_000_000), 0, 0, 0)  # PR_SET_TIMERSLACK

    cpu = probe("--only", "timer", preexec_fn=set_slack)
    assert alarms(cpu, native) == {"timer.sleep_overshoot"}


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("", set()),
        pytest.param("skewed", {"timer.counter_backwards"}, marks=two_cpus),
        ("coarse", {"timer.counter_coarse"}),
        ("wrong_claim", {"timer.counter_wrong_frequency"}),
        ("zero_claim", {"timer.zero_period"}),
        ("stops_when_idle", {"timer.counter_not_invariant", "timer.counter_wrong_frequency"}),
    ],
)
def test_cycle_counter(fault, expected, native):
    binary = BUILD / "tests/hwquirk_faulty_counter"
    cpu = probe(
        "--only",
        "timer",
        binary=binary,
        env={"INJECT": fault},
        under=ONE_CPU if fault == "stops_when_idle" else (),
    )
    assert alarms(cpu, native) == expected
    references_disagree = "timer.counter_wrong_frequency" in expected
    assert cpu.state("timer.wrong_rate") == ("unknown" if references_disagree else "absent")


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ("", set()),
        ("flush", {"math.denormals_flushed"}),
        ("unfused", {"math.fma_unfused"}),
        ("naive_tanh", {"math.tanh_nan", "math.inaccurate_libm"}),
        ("naive_reduction", {"math.inaccurate_libm"}),
    ],
)
def test_math(fault, expected, native):
    cpu = probe("--only", "math", env=inject("math", fault))
    assert alarms(cpu, native) == expected
    same_digest = cpu["math.sin_large_f64_digest"] == native["math.sin_large_f64_digest"]
    assert same_digest == (fault != "naive_reduction")


@two_cpus
@pytest.mark.parametrize(("fault", "wrong"), [("", ""), ("unlocked_add", "atomic.add_i128")])
def test_lost_updates(fault, wrong):
    cpu = probe("--only", "atomic", env=inject("atomic", fault))
    assert cpu["atomic.wrong_operations"] == wrong
    assert cpu.state("atomic.lost_updates") == ("present" if wrong else "absent")


def test_lost_updates_cannot_be_cleared_on_one_cpu():
    cpu = probe("--only", "atomic", env=inject("atomic", "unlocked_add"), under=ONE_CPU)
    assert cpu.state("atomic.lost_updates") == "unknown"


@pytest.mark.parametrize(
    ("fault", "crash", "hang"),
    [
        ("crash", "present", "absent"),
        ("exit", "present", "absent"),
        ("hang", "absent", "present"),
        ("killed", "unknown", "unknown"),
        ("stopped", "unknown", "unknown"),
    ],
)
def test_a_dying_check_costs_only_itself(fault, crash, hang, tmp_path):
    cpu = probe(
        "--timeout",
        "1",
        env=inject("clock", fault),
        cwd=tmp_path,
        under=["sh", "-c", 'ulimit -c "$(ulimit -Hc)"; exec "$@"', "sh"],
    )
    assert (cpu.state("driver.crash"), cpu.state("driver.hang")) == (crash, hang)
    assert "timer.sleep" in cpu.verdicts["timer.early_wakeup"]["reason"]
    assert {"timer.coarse", "math.tanh_nan"} <= cpu.quirks("absent")
    assert not list(tmp_path.iterdir())  # No core file.

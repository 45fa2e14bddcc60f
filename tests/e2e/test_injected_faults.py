"""Each detector fires on its fault and on nothing else; the injector alone is the control."""

import pytest
from faults import each_fault
from harness import ONE_CPU, inject, probe


def alarms(cpu, native):
    """How far a wrong clock has drifted goes by uptime; and the counter's injector is slow."""
    incidental = {"timer.offset_from_kernel", "timer.counter_slow_read"}
    return cpu.quirks("present") - native.quirks("present") - incidental


@each_fault("clock", "slack", "thread")
def test_a_fault_gives_its_quirks(fault, native):
    assert alarms(fault.probe(), native) == fault.quirks - native.quirks("present")


def test_coarse_clock_still_gets_its_step_and_rate():
    cpu = probe("--only", "timer", env=inject("clock", "coarse_4ms"))
    assert cpu["timer.step_ns"] == 4_000_000
    assert cpu.state("timer.wrong_rate") == "absent"


@each_fault("counter")
def test_cycle_counter(fault, native):
    cpu = fault.probe()
    assert alarms(cpu, native) == fault.quirks
    references_disagree = "timer.counter_wrong_frequency" in fault.quirks
    assert cpu.state("timer.wrong_rate") == ("unknown" if references_disagree else "absent")


@each_fault("math")
def test_math(fault, native):
    cpu = fault.probe()
    assert alarms(cpu, native) == fault.quirks
    same_digest = cpu["math.sin_large_f64_digest"] == native["math.sin_large_f64_digest"]
    assert same_digest == (fault.name != "naive_reduction")


@each_fault("atomic")
def test_lost_updates(fault):
    cpu = fault.probe()
    assert cpu["atomic.wrong_operations"] == ("atomic.add_i128" if fault.quirks else "")
    assert cpu.state("atomic.lost_updates") == ("present" if fault.quirks else "absent")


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

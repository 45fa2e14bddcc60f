"""lavapipe under a layer that injects one fault. Only that fault's quirks may appear."""

import pytest
from drivers import faulty_lavapipe, healthy_lavapipe, probe_one
from faults import each_fault


def probe_with(fault, *args):
    device = probe_one("vulkan", *args, env=faulty_lavapipe(fault))
    return device, device.found() - healthy_lavapipe().found()


def outcomes(device, outcome):
    return {name for name, check in device.record["checks"].items() if check["outcome"] == outcome}


@each_fault("vulkan")
def test_a_fault_gives_its_quirks(fault):
    assert fault.probe().found() - healthy_lavapipe().found() == fault.quirks


@each_fault("loading_vulkan", "loading_opencl")
def test_a_driver_that_fails_as_it_loads(fault):
    assert fault.probe().found() == fault.quirks


def test_the_error_of_scaled_timestamps_is_measured():
    device, _ = probe_with("fast_timestamps", "--only", "timer")
    assert device["timer.rate_error_ppm"] == pytest.approx(40.667e6, rel=0.05)


@pytest.mark.parametrize("fault", ["wrong_large", "refuse_large", "lose_large", "exit_large"])
def test_the_search_goes_on_past_large_teams_that_fail(fault):
    device, _ = probe_with(fault, "--only", "team")
    assert (device["team.max_size"], device["team.max_size_claimed"]) == (256, 1024)
    assert "at_least" not in device.facts["team.max_size"]
    assert device["team.subgroup_ballot"]


@pytest.mark.parametrize("fault", ["crash_timestamps", "lose_timestamps", "hang_timestamps"])
def test_a_fault_costs_only_the_checks_that_it_touched(fault):
    device, new = probe_with(fault, "--timeout", "2")
    kind, checks = ("hang", "hung") if "hang" in fault else ("crash", "crashed")
    assert new == {f"driver.{kind}"}
    assert device[f"driver.{checks}_checks"] == "timer.steps"
    assert device.state("timer.stalled") == device.state("timer.wrong_rate") == "unknown"
    assert device["team.max_size"] == 1024
    assert device["timer.kernel_clock"]


@pytest.mark.parametrize("fault", ["crash", "exit", "lose", "hang"])
def test_a_device_that_never_launches_is_given_up_and_stays_in_the_manifest(fault):
    device, _ = probe_with(fault, "--timeout", "1")
    kind, outcome = ("hang", "hung") if fault == "hang" else ("crash", "crashed")
    assert device.found() == {f"driver.{kind}"}
    assert {device.verdicts[quirk]["basis"] for quirk in device.quirks("absent")} <= {"known"}
    assert outcomes(device, outcome) == {"kernel.loops"}
    assert outcomes(device, "completed") == {"identity.device"}
    assert "given up" in device.facts["team.max_size"]["unknown"]
    assert device["device.driver"] == "llvmpipe"


@pytest.mark.parametrize(
    ("fault", "quirk"),
    [("out_of_memory", "kernel.unusable"), ("out_of_memory_large", "team.below_claimed")],
)
def test_running_out_of_memory_is_a_transient_unknown(fault, quirk):
    device, new = probe_with(fault, "--only", "team")
    assert new == set()
    assert device.verdicts[quirk]["transient"]
    assert device.facts["team.max_size"]["transient"]


def test_host_atomics_on_a_vega_need_hazardous():
    careful, _ = probe_with("vega_20", "--only", "atomic")
    assert "--hazardous" in careful.facts["atomic.add_i32_host"]["unknown"]
    assert careful["atomic.add_i32_global"]
    assert healthy_lavapipe()["atomic.add_i32_host"]


def test_a_death_under_a_tight_memory_limit_is_no_finding():
    under = ["prlimit", "--as=4000000000"]
    device = probe_one("vulkan", "--only", "kernel", env=faulty_lavapipe("crash"), under=under)
    assert device.verdicts["driver.crash"]["state"] == "unknown"
    assert "limit on memory" in device.facts["kernel.runs"]["unknown"]

import json
import os

import pytest
from harness import ONE_CPU, inject, root_only, run, start, two_cpus


@pytest.fixture
def probes(tmp_path, monkeypatch):
    """Counts the processes that have measured anything."""
    log = tmp_path / "forks"
    log.touch()
    for name, value in {**inject("thread"), "FORK_LOG": str(log)}.items():
        monkeypatch.setenv(name, value)
    return lambda: len(set(log.read_text().split()))


def edit_entry(cache, change):
    (path,) = cache.glob("*.json")
    data = json.loads(path.read_text())
    change(data, data["devices"]["cpu"])
    path.write_text(json.dumps(data))
    return path


def forge_name(_, cpu):
    cpu["facts"]["device.driver"]["value"] = "forged"


def test_twenty_misses_cause_one_probe(probes):
    processes = [start("has", "timer.stalled") for _ in range(20)]
    assert {process.communicate()[0] for process in processes} == {"absent\n"}
    assert probes() == 1


@two_cpus
def test_another_job_gets_its_own_entry(probes):
    whole = run("get", "team.allowed_cpus").stdout
    assert run("get", "team.allowed_cpus", under=ONE_CPU).stdout == "1\n"
    assert run("get", "team.allowed_cpus").stdout == whole != "1\n"
    assert probes() == 2


def test_a_replaced_library_is_a_miss(probes, tmp_path, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    run("get", "device.driver")
    (tmp_path / "libgomp.so.1").write_text("updated")
    run("get", "device.driver")
    assert probes() == 2


def test_a_partial_probe_is_completed_on_demand_and_loses_nothing(probes):
    run("probe", "--device", "cpu", "--only", "timer")
    assert run("has", "math.tanh_nan").stdout == "absent\n"
    run("probe", "--device", "cpu", "--only", "timer")
    assert run("has", "math.tanh_nan").stdout == "absent\n"
    assert probes() == 3


def test_changed_rules_judge_again_without_measuring(probes, cache):
    def make_old(data, cpu):
        data["rules_digest"] = "older"
        cpu["verdicts"]["timer.stalled"]["state"] = "present"

    run("probe", "--device", "cpu")
    edit_entry(cache, make_old)
    assert run("has", "timer.stalled").stdout == "absent\n"
    assert probes() == 1


@pytest.mark.parametrize(("age", "expected"), [(0, "unknown\n"), (4000, "absent\n")])
def test_a_transient_unknown_is_measured_again_after_a_pause(age, expected, cache):
    def unsettle(_, cpu):
        cpu["verdicts"]["math.tanh_nan"].update(state="unknown", transient=True)
        cpu["checks"]["math.functions"]["unsettled_runs"] = 9
        cpu["checks"]["math.functions"]["measured_at"] -= age

    run("probe", "--device", "cpu")
    edit_entry(cache, unsettle)
    assert run("has", "math.tanh_nan").stdout == expected


def test_speclockmap_of_another_boot_is_measured_again(probes, cache):
    def with_workaround(_, cpu):
        cpu["facts"]["pmu.speclockmap_enabled"] = {"value": False, "evidence": {"boot": "another"}}

    run("probe", "--device", "cpu")
    edit_entry(cache, with_workaround)
    run("has", "pmu.speclockmap")
    run("has", "pmu.speclockmap")
    assert probes() == 2


def test_a_probe_cut_short_marks_its_checks_for_another_try(cache):
    assert run("probe", "--device", "cpu", "--timeout", "0.000001").returncode == 0
    (path,) = cache.glob("*.json")
    cpu = json.loads(path.read_text())["devices"]["cpu"]
    assert cpu["checks"]["timer.rate"]["unsettled_runs"] == 1
    assert cpu["verdicts"]["driver.hang"]["state"] == "unknown"


def test_a_probe_cut_short_keeps_what_was_known():
    run("probe", "--device", "cpu")
    run("probe", "--device", "cpu", "--timeout", "0.000001")
    assert run("has", "timer.wrong_rate").stdout == "absent\n"


def test_a_damaged_entry_is_replaced(cache):
    run("probe", "--device", "cpu")
    (path,) = cache.glob("*.json")
    path.write_text("{")
    assert run("get", "device.driver").stdout == "linux\n"
    assert json.loads(path.read_text())["format_version"] == 1


@pytest.mark.parametrize(
    ("tamper", "expected"),
    [
        (lambda path: None, "forged\n"),
        (lambda path: path.chmod(0o666), "linux\n"),
        pytest.param(lambda path: os.chown(path, 54321, 54321), "linux\n", marks=root_only),
    ],
)
def test_an_entry_that_another_user_could_write_is_not_trusted(tamper, expected, cache):
    run("probe", "--device", "cpu")
    tamper(edit_entry(cache, forge_name))
    assert run("get", "device.driver").stdout == expected


@pytest.mark.parametrize("folder", ["/dev/null/cache", ""])
def test_with_no_cache_queries_answer_and_probe_fails(folder):
    env = {"HWQUIRK_CACHE_DIR": folder, "HOME": ""}
    result = run("has", "timer.stalled", env=env)
    assert (result.returncode, result.stdout) == (1, "absent\n")
    assert "not cached" in result.stderr
    assert run("probe", "--device", "cpu", env=env).returncode == 2

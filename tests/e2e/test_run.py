"""hwquirk run: what it skips, and what passes through it."""

import signal
import subprocess
from pathlib import Path

import pytest
from drivers import lavapipe
from harness import HWQUIRK, run, start, with_facts

XFAIL = ["--xfail-if", "timer.coarse"]


@pytest.fixture
def odd(manifest, tmp_path):
    facts = {
        "timer.granularity_ns": 4000,
        "team.usable_cpus": 8,
        "atomic.cas_128": False,
        "timer.advances": {"unknown": "busy", "transient": True},
        "cpu.avx": {"unknown": "no CPUID"},
        "team.max_size": {"value": 256, "at_least": True},
        "device.driver_version": "6.10.2",
    }
    return ["--manifest", with_facts(manifest, tmp_path, facts)]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--skip-if", "timer.coarse"], "timer.coarse is present (timer.granularity_ns is 4000)"),
        (["--skip-if", "timer.stalled"], None),
        (["--needs", "timer.advances"], None),
        (["--needs", "cpu.avx"], "cpu.avx is unknown: no CPUID"),
        (["--needs", "atomic.cas_128"], "atomic.cas_128 is false"),
        (["--needs", "atomic.cas_128==false", "--needs", "team.usable_cpus >= 8"], None),
        (["--needs", "team.usable_cpus>8"], "team.usable_cpus is 8"),
        (["--needs", "team.max_size>=256"], None),
        (["--needs", "team.max_size>=512"], "is at least 256"),
        (["--needs", "device.driver_version>=6.9", "--needs", "device.driver=linux"], None),
        (["--needs", "team.max_size", "--device", "hip"], "no device that matches 'hip'"),
    ],
)
def test_what_skips(odd, options, reason):
    result = run("run", *odd, *options, "--", "echo", "ran")
    assert (result.returncode, result.stdout) == ((77, "") if reason else (0, "ran\n"))
    assert (reason or "") in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--skip-if", "timer.coarse", "--needs", "team.maxsize", "--", "true"], "did you mean"),
        (["--needs", "team.max_size>=many", "--", "true"], "has type integer"),
        (["--needs", "team.max_size=>1", "--", "true"], "cannot compare"),
        (["--", "/no/such/test"], "cannot run /no/such/test"),
        ([*XFAIL, "--", "/no/such/test"], "cannot run /no/such/test"),
    ],
)
def test_an_error_is_neither_a_skip_nor_an_expected_failure(odd, options, message):
    result = run("run", *odd, *options)
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("script", "status", "message"),
    [
        ("exit 3", 0, "expected failure (status 3)"),
        ("kill -SEGV $$", 0, "expected failure (SIGSEGV)"),
        ("true", 1, "unexpected pass"),
        ("exit 77", 77, ""),
    ],
)
def test_xfail(odd, script, status, message):
    result = run("run", *odd, *XFAIL, "--", "sh", "-c", f"ulimit -c 0; {script}")
    assert result.returncode == status
    assert message in result.stderr


def test_streams_arguments_and_status_pass_through(odd):
    script = 'cat; echo "$1|$2" >&2; exit 42'
    with start(
        "run", *odd, "--", "sh", "-c", script, "sh", "--help", "", stdin=subprocess.PIPE
    ) as test:
        assert test.communicate("input") == ("input", "--help|\n")
    assert test.returncode == 42


@pytest.mark.parametrize("options", [[], XFAIL])
def test_signals_pass_through(odd, options):
    masks = ["grep", "^Sig[BI]", "/proc/self/status"]
    assert run("run", *odd, *options, "--", *masks).stdout == subprocess.check_output(
        masks, text=True
    )
    with start("run", *odd, *options, "--", "sh", "-c", "echo $$; exec sleep 60") as test:
        child = int(test.stdout.readline())
        test.terminate()
        assert test.wait(20) == -signal.SIGTERM
    assert not Path(f"/proc/{child}").exists()


def test_the_test_gets_the_manifest_whatever_it_then_changes():
    script = f"ulimit -s 1234; {HWQUIRK} has timer.stalled --manifest $HWQUIRK_MANIFEST; "
    script += f"{HWQUIRK} get device.software --device vulkan"
    result = run("run", "--device", "vulkan", "--", "sh", "-c", script, env=lavapipe())
    assert result.stdout == "absent\ntrue\n"


def test_the_handed_manifest_does_not_hide_other_devices():
    inner = [HWQUIRK, "run", "--device", "vulkan", "--needs", "team.max_size>=1", "--", "true"]
    assert run("run", "--", *inner, env=lavapipe()).returncode == 0

"""pytest markers that ask hwquirk. Load with `-p pytest_hwquirk`, or in `pytest_plugins`."""

import functools
import os
import subprocess

import pytest

SKIPPED = 77
MARKERS = {
    "hwquirk_skip_if": ("--skip-if", "skip the test if one of the quirks is present"),
    "hwquirk_needs": ("--needs", "skip the test unless the facts or comparisons hold"),
    "hwquirk_xfail_if": ("--skip-if", "the test must fail if one of the quirks is present"),
}


@functools.cache
def reason(flag: str, conditions: tuple[str, ...], device: str) -> str | None:
    hwquirk = os.environ.get("HWQUIRK_EXECUTABLE", "hwquirk")
    options = [f"{flag}={condition}" for condition in conditions]
    command = [hwquirk, "run", f"--device={device}", *options, "--", "true"]
    try:
        result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    except OSError as error:
        raise pytest.UsageError(f"cannot run {hwquirk}; set HWQUIRK_EXECUTABLE: {error}") from error
    if result.returncode not in (0, SKIPPED):
        raise pytest.UsageError(result.stderr.strip())
    return result.stderr.strip().removeprefix("hwquirk: skipped: ") if result.returncode else None


def pytest_configure(config: pytest.Config) -> None:
    for name, (_, meaning) in MARKERS.items():
        config.addinivalue_line("markers", f"{name}(*ids, device='cpu'): {meaning}")


# Only tests that are selected ask, so that a CPU test never waits for a GPU probe.
@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        for name, (flag, _) in MARKERS.items():
            for marker in list(item.iter_markers(name)):
                why = reason(flag, marker.args, marker.kwargs.get("device", "cpu"))
                if why and name == "hwquirk_xfail_if":
                    item.add_marker(pytest.mark.xfail(reason=why, strict=True))
                elif why:
                    item.add_marker(pytest.mark.skip(reason=why))

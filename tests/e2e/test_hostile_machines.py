"""Kills, crowds and missing parts of the system. Nothing may be lost, half written or left over."""

import json
import os
import random
import subprocess
import time
from pathlib import Path

import pytest
from drivers import lavapipe
from harness import devices_in, root_only, run, start


def survivors(marker):
    """The processes whose command line has this text."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path.parent.name] if marker in path.read_text(errors="replace") else []
        except OSError:
            continue
    return found


@pytest.mark.parametrize(("device", "kills"), [("cpu", 180), ("vulkan", 20)])
def test_a_kill_at_any_moment(tmp_path, device, kills):
    folder = tmp_path / "out"
    folder.mkdir()
    command = ["probe", "--device", device, "--only", "math", "-o", folder / "m.json"]
    env = {"TMPDIR": str(folder), **(lavapipe() if device == "vulkan" else {})}
    began = time.monotonic()
    run(*command, env=env)
    whole, draw = time.monotonic() - began, random.Random(1)
    for _ in range(kills):
        with start(*command, env=env, stdout=subprocess.DEVNULL) as process:
            time.sleep(draw.uniform(0, whole * 1.2))
            process.kill()
        assert json.loads((folder / "m.json").read_text())["devices"]
    deadline = time.monotonic() + 30
    while survivors(str(folder)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert survivors(str(folder)) == []
    run(*command, env=env)
    assert os.listdir(folder) == ["m.json"]


def test_fifty_at_once_leave_one_whole_manifest(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    crowd = [
        start("probe", "--device", "cpu", "--only", "math", "-o", folder / "m.json")
        for _ in range(50)
    ]
    assert [process.communicate()[1] for process in crowd] == [""] * 50
    assert os.listdir(folder) == ["m.json"]
    assert devices_in((folder / "m.json").read_text())["cpu"].state("math.fma_unfused") == "absent"


def test_a_closed_standard_output(tmp_path):
    closed = ["sh", "-c", 'exec "$@" >&-', "sh"]
    path = tmp_path / "m.json"
    assert (
        run("probe", "--device", "cpu", "--only", "cpu", "-o", path, under=closed).returncode == 0
    )
    assert "cpu" in devices_in(path.read_text())
    result = run("get", "cpu.architecture", "--manifest", path, under=closed)
    assert result.returncode == 2
    assert "standard output: cannot write" in result.stderr


def in_private_mounts(script):
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode != 0:
        pytest.skip("mount namespaces are not allowed here")
    return ["unshare", "--mount", "sh", "-c", f'{script} && exec "$@"', "sh"]


@root_only
def test_without_proc_and_sys_there_is_no_new_alarm(native):
    hidden = in_private_mounts("mount -t tmpfs none /proc && mount -t tmpfs none /sys")
    cpu = devices_in(run("probe", "--device", "cpu", "-o", "-", under=hidden).stdout)["cpu"]
    assert cpu.quirks("present") <= native.quirks("present")
    assert cpu.state("timer.coarse") == native.state("timer.coarse")


@root_only
@pytest.mark.parametrize(
    ("options", "cause"), [("ro", "Read-only file system"), ("size=8k", "No space left")]
)
def test_a_cache_that_cannot_be_written_still_answers(cache, options, cause):
    cache.mkdir()
    result = run(
        "has",
        "timer.stalled",
        under=in_private_mounts(f"mount -t tmpfs -o {options},mode=755 none {cache}"),
    )
    assert result.stdout == "absent\n"
    assert cause in result.stderr


@pytest.mark.parametrize("mode", [0o777, 0o1777, 0o775])
def test_a_cache_folder_that_others_can_write_is_not_trusted(cache, mode):
    run("has", "timer.stalled")
    (entry,) = cache.glob("*.json")
    entry.write_text(entry.read_text().replace('"value":"linux"', '"value":"forged"'))
    assert run("get", "device.driver").stdout == "forged\n"
    cache.chmod(mode)
    assert run("get", "device.driver").stdout == "linux\n"
    assert len(list(cache.glob("*/*.json"))) == 1

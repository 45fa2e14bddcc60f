"""Runs hwquirk as a user does, and reads what it wrote."""

import json
import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HWQUIRK_BUILD_DIR", ROOT / "build/dev"))
HWQUIRK = BUILD / "hwquirk"
CPUS = sorted(os.sched_getaffinity(0))
ONE_CPU = ["taskset", "-c", str(CPUS[0])]
SCHEMA = jsonschema.Draft202012Validator(
    json.loads((ROOT / "data/manifest.schema.json").read_text())
)
CONTENTION_QUIRKS = {"atomic.lost_updates", "atomic.torn_128", "timer.backwards"}

two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="threads cannot contend on one CPU")
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 build")
root_only = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to change user or mount")


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def cross_build(preset):
    binary = ROOT / "build" / preset / "hwquirk"
    return binary if binary.exists() else pytest.skip(f"no {preset} build: run scripts/test")


def qemu_user(preset, cpu):
    """The `under` and `binary` arguments that run a cross build."""
    emulator, triplet = {
        "arm64": ("qemu-aarch64", "aarch64-linux-gnu"),
        "armhf": ("qemu-arm", "arm-linux-gnueabihf"),
    }[preset]
    libraries = ROOT / f"build/sysroot-{preset}/usr/lib/{triplet}"
    under = [tool(emulator), "-cpu", cpu, "-L", f"/usr/{triplet}"]
    return {"under": [*under, "-E", f"LD_LIBRARY_PATH={libraries}"], "binary": cross_build(preset)}


def inject(library, fault=""):
    return {"LD_PRELOAD": str(BUILD / f"tests/lib{library}_faults.so"), "INJECT": fault}


def start(*args, under=(), binary=HWQUIRK, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [str(word) for word in (*under, binary, *args)]
    return subprocess.Popen(command, env={**os.environ, **(env or {})}, text=True, **options)


def run(*args, **options):
    with start(*args, **options) as process:
        try:
            out, err = process.communicate(timeout=240)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


class Device:
    def __init__(self, record):
        self.record = record
        self.facts = record["facts"]
        self.verdicts = record["verdicts"]

    def __getitem__(self, fact):
        assert "value" in self.facts[fact], f"{fact}: {self.facts[fact]}"
        return self.facts[fact]["value"]

    def evidence(self, fact):
        return self.facts[fact]["evidence"]

    def state(self, quirk):
        return self.verdicts[quirk]["state"]

    def found(self):
        """Present by measurement, and not by identity alone."""
        return {q for q in self.quirks("present") if self.verdicts[q]["basis"] == "measured"}

    def quirks(self, state):
        return {quirk for quirk in self.verdicts if self.state(quirk) == state}


def devices_in(text):
    manifest = json.loads(text)
    SCHEMA.validate(manifest)
    return {name: Device(record) for name, record in manifest["devices"].items()}


def probe_all(*args, **options):
    result = run("probe", "-o", "-", *args, **options)
    assert result.returncode == 0, result.stderr
    return devices_in(result.stdout)


def probe(*args, **options):
    return probe_all("--device", "cpu", *args, **options)["cpu"]


def unprivileged(*limits):
    """The arguments that run hwquirk as a user who has no other processes."""
    folder = Path(tempfile.mkdtemp(dir=os.environ["OPEN_TMP"]))
    folder.chmod(0o777)
    user = ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups"]
    return {
        "under": [*user, "prlimit", *limits, "--"] if limits else user,
        "binary": shutil.copy(HWQUIRK, folder),
        "env": {"HOME": str(folder), "HWQUIRK_CACHE_DIR": ""},
    }


def with_facts(manifest, folder, facts, device="cpu"):
    """A copy of the manifest with these values or records, judged again."""
    content = json.loads(manifest.read_text())
    for name, value in facts.items():
        record = value if isinstance(value, dict) else {"value": value}
        content["devices"][device]["facts"][name] = record
    path = folder / "altered.json"
    path.write_text(json.dumps(content))
    result = run("judge", path, "-o", path)
    assert result.returncode == 0, result.stderr
    return path

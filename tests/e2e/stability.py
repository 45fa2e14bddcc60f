"""Probe again and again, quiet and beside four busy loops, and count what changes."""

import argparse
import fnmatch
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from drivers import lavapipe, opencl
from faults import FAULTS
from harness import devices_in, run

SUBJECTS = {
    "cpu": ("cpu", dict),
    "lavapipe": ("vulkan", lavapipe),
    "pocl": ("opencl", lambda: opencl("pocl")),
    "rusticl": ("opencl", lambda: opencl("rusticl")),
}
WITH_CACHES = {"MESA_SHADER_CACHE_DISABLE": "false", "POCL_KERNEL_CACHE": "1"}


@contextmanager
def busy_loops():
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(4)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def repeat(name, runs, folder):
    api, variables = SUBJECTS[name]
    files = [folder / f"{name}{number}.json" for number in range(runs)]

    def probe(file):
        run("probe", "--device", api, "-o", file, env=variables() | WITH_CACHES).check_returncode()
        (device,) = devices_in(file.read_text()).values()
        return device

    quiet = [probe(file) for file in files[: runs // 2]]
    with busy_loops():
        loaded = [probe(file) for file in files[runs // 2 :]]
    changed = sum(run("diff", files[0], file).returncode != 0 for file in files)
    present, absent = (
        set().union(*(device.quirks(state) for device in quiet + loaded))
        for state in ("present", "absent")
    )
    decided = set(quiet[0].verdicts) - quiet[0].quirks("unknown")
    lost = Counter(quirk for device in loaded for quirk in decided & device.quirks("unknown"))
    share = lost.total() / (len(decided) * len(loaded))
    print(
        f"{name}: {runs} probes; flips {sorted(present & absent)}; unclean diffs {changed}; "
        f"under load {share:.2%} unknown {dict(lost)}",
        flush=True,
    )
    return not present & absent and not changed and share <= 0.01


def inject(fault, runs, jobs):
    start = time.monotonic()
    if fault.injector == "hip":  # The stand-in's first compilation outlasts a short timeout.
        replace(fault, name="none").probe()
    with ThreadPoolExecutor(jobs) as pool:
        devices = list(pool.map(lambda _: fault.probe(env=WITH_CACHES), range(runs)))
    states = Counter(device.state(quirk) for device in devices for quirk in fault.quirks)
    print(f"{fault}: {dict(states)} in {time.monotonic() - start:.0f} s", flush=True)
    return states["absent"] == 0 and states["present"] > states["unknown"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", type=int, default=200, help="probes of the CPU")
    parser.add_argument("--gpu", type=int, default=30, help="probes of each software GPU")
    parser.add_argument("--repeats", type=int, default=50, help="probes with each fault")
    parser.add_argument("--jobs", type=int, default=4, help="how many of those run at once")
    parser.add_argument("--faults", default="*", help="a pattern, such as 'vulkan-*'")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["OPEN_TMP"] = folder
        counts = {name: options.cpu if name == "cpu" else options.gpu for name in SUBJECTS}
        results = [repeat(name, runs, Path(folder)) for name, runs in counts.items() if runs]
        with busy_loops():
            results += [
                inject(fault, options.repeats, options.jobs)
                for fault in FAULTS
                if fault.quirks and fnmatch.fnmatch(str(fault), options.faults)
            ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

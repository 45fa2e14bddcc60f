"""Time hwquirk beside its peers, in turns within one run, and print the ratios."""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    command: str
    peer: str
    goal: float | None
    runs: int
    most_megabytes: int | None = None
    most_seconds: float | None = None


COLD_POCL_AND_MESA = {
    "MESA_SHADER_CACHE_DISABLE": "true",
    "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd",
    "POCL_KERNEL_CACHE": "0",
}
CASES = [
    Case("probe --device cpu --only timer", "fio --cpuclock-test", 0.5, 21),
    Case("probe --device cpu", "fio --cpuclock-test", 2.5, 21, most_megabytes=50),
    Case("probe --device cpu --only pmu", "fio --cpuclock-test", 1, 21),
    Case("probe --device cpu --only timer", "papi_clockres", 0.5, 3),
    Case("probe --device cpu --only timer", "pg_test_timing", 0.5, 1),
    Case("has timer.coarse", "lscpu", 2, 301),
    Case("get team.max_size", "lscpu", 2, 101),
    Case("explain timer.coarse", "lscpu", 2, 101),
    Case("run --skip-if timer.stalled -- true", "lscpu", 2.5, 101),
    Case("export --format env", "lscpu", 2.5, 101),
    Case("report --format html --device cpu", "lscpu", 5, 101),
    Case("db list", "lscpu", 5, 101),
    Case("db check", "lscpu", 5, 101),
    Case("check FILE", "lscpu", 2.5, 101),
    Case("diff FILE FILE", "lscpu", 5, 101),
    Case("judge FILE -o -", "lscpu", 5, 101),
    Case("probe --device vulkan", "vulkaninfo --summary", 25, 9),
    Case("has kernel.loop_cap --device vulkan", "vulkaninfo --summary", 0.5, 21),
    Case("probe --device opencl", "clinfo", None, 3, most_seconds=8),
    Case("probe --device hip --target gfx90a", "clinfo", None, 3, most_seconds=3),
]


def seconds_to_run(command: list[str]) -> float:
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(
        os.posix_spawnp(command[0], command, os.environ, file_actions=silence), 0
    )
    elapsed = time.perf_counter() - start
    # 1 is "absent" from hwquirk, and from fio a verdict on the clock after its whole test.
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"failed: {' '.join(command)}")
    return elapsed


def peak_megabytes(command: list[str]) -> float:
    """Of the largest process, children included. GNU time is smaller than this interpreter."""
    with tempfile.NamedTemporaryFile("r") as output:
        seconds_to_run(["time", "--quiet", "--format=%M", f"--output={output.name}", *command])
        return int(output.read()) * 1024 / 1e6


def measure(case: Case, hwquirk: Path, manifest: Path) -> bool:
    ours = [str(hwquirk), *case.command.replace("FILE", str(manifest)).split()]
    theirs = case.peer.split()
    if shutil.which(theirs[0]) is None:
        print(f"| `{case.command}` | | | `{case.peer}` is not on PATH | | | |")
        return True
    megabytes = peak_megabytes(ours)  # Also warms the caches.
    pairs = [(seconds_to_run(ours), seconds_to_run(theirs)) for _ in range(case.runs)]
    our_time, their_time = (statistics.median(times) for times in zip(*pairs, strict=True))
    allowed = case.goal * their_time if case.goal else case.most_seconds or 0
    met = our_time <= allowed and megabytes <= (case.most_megabytes or megabytes)
    goal = case.goal or f"{case.most_seconds} s"
    print(
        f"| `{case.command}` | {our_time * 1e3:.1f} ms | {megabytes:.0f} MB "
        f"| `{case.peer}` | {their_time * 1e3:.1f} ms "
        f"| {our_time / their_time:.2f} | {goal}{'' if met else ', missed'} |"
    )
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hwquirk", type=Path, help="the binary to time")
    hwquirk = parser.parse_args().hwquirk.resolve()
    print("| hwquirk | Time | Memory | Peer | Time | Ratio | Goal |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["HWQUIRK_CACHE_DIR"] = cache
        os.environ.pop("HWQUIRK_MANIFEST", None)
        os.environ.update(COLD_POCL_AND_MESA)
        manifest = Path(cache) / "machine.json"
        seconds_to_run([str(hwquirk), "probe", "--device=cpu", f"--output={manifest}"])
        results = [measure(case, hwquirk, manifest) for case in CASES]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

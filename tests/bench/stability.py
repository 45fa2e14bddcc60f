"""Probe again and again, quiet and beside four busy loops, and count what changes."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

Verdicts = dict[str, str]
Variables = dict[str, str]

LAVAPIPE = {"VK_ICD_FILENAMES": f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json"}
SUBJECTS: dict[str, tuple[str, Variables]] = {
    "cpu": ("cpu", {}),
    "lavapipe": ("vulkan", LAVAPIPE),
    "pocl": ("opencl", {"OCL_ICD_VENDORS": "pocl.icd"}),
    "rusticl": ("opencl", {"OCL_ICD_VENDORS": "rusticl.icd", "RUSTICL_ENABLE": "llvmpipe"}),
}
# An injector, its fault, and the quirk that must not come out absent.
FAULTS = """clock coarse_1us timer.coarse; clock backward timer.backwards;
clock skewed timer.backwards; clock system_call timer.slow_read;
clock fast_2_percent timer.wrong_rate; clock counts_reads timer.stalled;
clock first_zero timer.bad_first_read; clock short_sleep timer.early_wakeup;
counter skewed timer.counter_backwards; counter wrong_claim timer.counter_wrong_frequency;
atomic unlocked_add atomic.lost_updates; math unfused math.fma_unfused;
vulkan slow_timestamps timer.wrong_rate; vulkan coarse_timestamps timer.coarse;
vulkan backward_timestamps timer.backwards; vulkan wrong_large team.below_claimed;
hip float_atomics atomic.lost_updates; hip complex_atomics atomic.lost_updates"""


@contextmanager
def busy_loops() -> Iterator[None]:
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(4)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def probe(hwquirk: Path, device: str, variables: Variables, *more: str) -> tuple[Verdicts, bytes]:
    command = [str(hwquirk), "probe", "--device", device, "-o", "-", *more]
    text = subprocess.check_output(command, env={**os.environ, **variables})
    (record,) = json.loads(text)["devices"].values()
    return {quirk: verdict["state"] for quirk, verdict in record["verdicts"].items()}, text


def repeat(build: Path, name: str, runs: int) -> bool:
    hwquirk = build / "hwquirk"
    quiet = [probe(hwquirk, *SUBJECTS[name]) for _ in range(runs // 2)]
    with busy_loops():
        start = time.monotonic()
        loaded = [probe(hwquirk, *SUBJECTS[name]) for _ in range(runs // 2)]
        seconds = (time.monotonic() - start) / len(loaded)
    (build / "first.json").write_bytes(quiet[0][1])
    diff = [str(hwquirk), "diff", str(build / "first.json"), "/dev/stdin"]
    changed = sum(
        subprocess.run(diff, input=text, check=False).returncode != 0 for _, text in quiet + loaded
    )
    seen = {(quirk, state) for verdicts, _ in quiet + loaded for quirk, state in verdicts.items()}
    flips = sorted(
        quirk for quirk, state in seen if state == "present" and (quirk, "absent") in seen
    )
    decided = [quirk for quirk, state in quiet[0][0].items() if state != "unknown"]
    lost = Counter(
        quirk for verdicts, _ in loaded for quirk in decided if verdicts[quirk] == "unknown"
    )
    share = lost.total() / (len(decided) * len(loaded))
    print(
        f"{name}: {runs} probes; flips {flips}; unclean diffs {changed}; "
        f"under load {share:.2%} unknown {dict(lost)}, {seconds:.1f} s each",
        flush=True,
    )
    return not flips and not changed and share <= 0.01


def inject(build: Path, injector: str, fault: str, quirk: str, runs: int) -> bool:
    tests, hwquirk, device, variables = build / "tests", build / "hwquirk", "cpu", {"INJECT": fault}
    if injector == "vulkan":
        device = injector
        variables |= {
            **LAVAPIPE,
            "VK_LAYER_PATH": f"{tests}/layers",
            "VK_INSTANCE_LAYERS": "VK_LAYER_hwquirk_faults",
        }
    elif injector == "hip":
        device = injector
        variables |= {"ROCM_PATH": f"{tests}/stand_in", "STAND_IN_CACHE": f"{tests}/stand_in"}
    elif injector == "counter":
        hwquirk = tests / "hwquirk_faulty_counter"
    else:
        variables["LD_PRELOAD"] = f"{tests}/lib{injector}_faults.so"
    area = quirk.partition(".")[0]
    states = Counter(
        probe(hwquirk, device, variables, "--only", area)[0][quirk] for _ in range(runs)
    )
    print(f"{injector} {fault}: {quirk} {dict(states)}", flush=True)
    return states["absent"] == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build with the tests, such as build/dev")
    parser.add_argument("--cpu", type=int, default=200, help="probes of the CPU")
    parser.add_argument("--gpu", type=int, default=30, help="probes of each software GPU")
    parser.add_argument("--cpu-faults", type=int, default=50, help="probes with each CPU fault")
    parser.add_argument("--gpu-faults", type=int, default=50, help="probes with each GPU fault")
    options = parser.parse_args()
    build = options.build.resolve()
    counts = {name: options.cpu if name == "cpu" else options.gpu for name in SUBJECTS}
    results = [repeat(build, name, runs) for name, runs in counts.items() if runs]
    with busy_loops():
        for injector, fault, quirk in (line.split() for line in FAULTS.split(";")):
            runs = options.gpu_faults if injector in ("vulkan", "hip") else options.cpu_faults
            if runs:
                results.append(inject(build, injector, fault, quirk, runs))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

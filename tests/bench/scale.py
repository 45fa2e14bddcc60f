"""Time the CMake functions, the library, large rules files and large fleets."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import peak_megabytes, seconds_to_run

ENTRY = """[[quirk]]
id = "site.entry_{0}"
summary = "Entry {0} of a large site file."
workaround = "Use another machine."
severity = "slow"
applies_to = ["all"]
[[quirk.measured]]
"team.max_size" = {{ lt = {0} }}
"device.name" = {{ matches = "*{0}*" }}
"""


def output_of(*command: str | Path) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def row(what: str, figure: str, goal: str = "", met: bool = True) -> bool:
    print(f"| {what} | {figure} | {goal}{'' if met else ', missed'} |", flush=True)
    return met


def configure(hwquirk: Path, work: Path) -> bool:
    def ids(*flags: str) -> str:
        lines = output_of(hwquirk, "db", "list", "--device", "cpu", *flags).splitlines()
        return ";".join(line.split()[0] for line in lines[:25])

    pairs = []
    for turn in range(5):
        build = work / f"build{turn}"
        output_of(
            "cmake",
            "-GNinja",
            "-S",
            Path(__file__).parent / "configure",
            "-B",
            build,
            f"-DCMAKE_PREFIX_PATH={work}",
            f"-DQUIRKS={ids()}",
            f"-DFACTS={ids('--facts')}",
        )
        start, middle, end = map(int, (build / "times").read_text().split())
        pairs.append(((middle - start) / 1e3, (end - middle) / 1e3))
    ours, theirs = (statistics.median(times) for times in zip(*pairs, strict=True))
    figure = f"{ours:.0f} ms against {theirs:.0f} ms: {theirs / ours:.0f}x"
    return row(
        "`find_package` and 50 queries, against ten `check_cxx_source_runs`",
        figure,
        "50x",
        theirs >= 50 * ours,
    )


def library(work: Path, manifest: Path) -> bool:
    source = Path(__file__).parent / "library.cpp"
    (archive,) = work.glob("lib*/**/libhwquirk.a")
    output_of(
        "g++",
        "-std=c++20",
        "-O2",
        f"-I{source.parents[2]}",
        f"-I{work}/include",
        source,
        archive,
        "-o",
        work / "library",
    )
    results = []
    for selector in ("cpu", "all"):
        load, has, get = map(float, output_of(work / "library", manifest, selector).split())
        what = f"`Manifest::load` of a CPU and a GPU, and a first answer for `{selector}`"
        results.append(row(what, f"{load / 1e3:.2f} ms", "2 ms", load < 2e3))
        figure = f"{has:.0f} ns; {get:.0f} ns"
        results.append(
            row(f"`has`; `get`, for `{selector}`", figure, "100 ns", max(has, get) < 100)
        )
    return all(results)


def rules(hwquirk: Path, work: Path, manifest: Path, count: int) -> bool:
    (work / "site.toml").write_text("".join(ENTRY.format(number) for number in range(count)))
    command = [
        str(hwquirk),
        "has",
        "site.entry_0",
        f"--manifest={manifest}",
        f"--db={work}/site.toml",
    ]
    seconds = statistics.median(seconds_to_run(command) for _ in range(3))
    goal = "1 s" if count == 10_000 else ""
    return row(
        f"`has` with {count:,} site entries", f"{seconds:.2f} s", goal, not goal or seconds < 1
    )


def fleet(hwquirk: Path, work: Path, manifest: Path, count: int) -> bool:
    """One machine in ten differs from all the others."""
    folder = work / f"fleet{count}"
    folder.mkdir()
    text = manifest.read_text()
    for number in range(count):
        path = folder / f"node{number}.json"
        if number % 10:
            path.hardlink_to(manifest)
        else:
            path.write_text(
                text.replace('"cpu.microcode": {"value":"', f'"cpu.microcode": {{"value":"{number}')
            )
    command = [str(hwquirk), "report", "--format=html", str(folder)]
    megabytes, seconds = peak_megabytes(command), seconds_to_run(command)
    goal, met = ("2 s", seconds < 2) if count == 1000 else ("500 MB", megabytes < 500)
    met = row(f"`report` on {count:,} manifests", f"{seconds:.2f} s, {megabytes:.0f} MB", goal, met)
    row(
        f"`merge` of {count:,} manifests",
        f"{seconds_to_run([str(hwquirk), 'merge', str(folder)]):.2f} s",
    )
    return met


def topology(hwquirk: Path, cpus: int) -> bool:
    shape = f"HWLOC_SYNTHETIC=pack:4 [numa] core:{cpus // 8} pu:2"
    command = ["env", shape, str(hwquirk), "probe", "--device=cpu", "--only=cpu", "-o", "-"]
    seconds = statistics.median(seconds_to_run(command) for _ in range(9))
    return row(f"Planning for {cpus:,} synthetic CPUs", f"{seconds * 1e3:.0f} ms")


def main() -> int:
    print("| What | Figure | Goal |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        output_of("cmake", "--install", sys.argv[1], "--prefix", work)
        hwquirk, manifest = work / "bin/hwquirk", work / "machine.json"
        os.environ.update(HWQUIRK_CACHE_DIR=f"{work}/cache", OCL_ICD_VENDORS=folder)
        output_of(hwquirk, "export", "--format=json", "-o", manifest)
        results = [configure(hwquirk, work), library(work, manifest)]
        results += [topology(hwquirk, cpus) for cpus in (8, 512, 2048)]
        results += [rules(hwquirk, work, manifest, count) for count in (10_000, 40_000)]
        results += [fleet(hwquirk, work, manifest, count) for count in (1000, 10_000)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

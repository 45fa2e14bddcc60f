"""Boots Debian's kernel on an emulated Arm machine with a PMU, and runs the real probe there.

As a script it prints that machine's manifest, which is how the one in data/ is made.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from harness import ROOT, cross_build, tool

SYSROOT = ROOT / "build/sysroot-arm64"
LIBRARIES = {
    Path("/usr/aarch64-linux-gnu/lib"): [
        "ld-linux-aarch64.so.1",
        "libc.so.6",
        "libm.so.6",
        "libatomic.so.1",
        "libgomp.so.1",
    ],
    SYSROOT / "usr/lib/aarch64-linux-gnu": ["libhwloc.so.15", "libudev.so.1", "libpfm.so.4"],
}


def make_initramfs(folder, arguments, without, neighbour):
    root = folder / "root"
    for name in ("bin", "dev", "etc", "lib", "proc", "sys"):
        (root / name).mkdir(parents=True)
    shutil.copy(cross_build("arm64"), root)
    shutil.copy(ROOT / "tests/vm/init", root)
    shutil.copy(next(SYSROOT.glob("**/bin/busybox")), root / "bin")
    for source, names in LIBRARIES.items():
        for name in set(names) - set(without):
            shutil.copy(source / name, root / "lib")
    if neighbour:
        source = ROOT / f"tests/faults/{neighbour}.cpp"
        subprocess.check_call(
            ["aarch64-linux-gnu-g++", source, "-static", "-o", root / "neighbour"]
        )
    (root / "etc/passwd").write_text("nobody:x:65534:65534::/:/bin/sh\n")
    (root / "arguments").write_text(arguments)
    script = "chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0 >../initrd"
    subprocess.check_call(script, shell=True, cwd=root)
    return folder / "initrd"


def manifest_text(
    arguments="--only pmu", cpu="neoverse-n1,pmu=on", sysctls=(), without=(), neighbour=""
):
    if not (SYSROOT / "vmlinuz").exists():
        pytest.skip("no arm64 kernel: scripts/test fetches one on Debian")
    settings = [f"sysctl.kernel.{setting}" for setting in ("perf_event_paranoid=2", *sysctls)]
    machine = f"""-M virt,dtb-randomness=off -accel tcg -cpu {cpu} -smp 1 -m 256 -nographic
        -icount shift=0,sleep=off -rtc base=2024-01-01,clock=vm -nic none -no-reboot"""
    with tempfile.TemporaryDirectory() as folder:
        command = [tool("qemu-system-aarch64"), *machine.split(), "-kernel", SYSROOT / "vmlinuz"]
        command += ["-initrd", make_initramfs(Path(folder), arguments, without, neighbour)]
        command += ["-append", " ".join(["console=ttyAMA0 quiet panic=-1", *settings])]
        console = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True, timeout=240)
    text, _, rest = console.partition("BEGIN-MANIFEST\n")[2].partition("END-MANIFEST ")
    assert rest.startswith("0"), console
    return text


if __name__ == "__main__":
    print(manifest_text(" ".join(sys.argv[1:])), end="")

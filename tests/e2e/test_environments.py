"""Real quirks, in the environments that have them, beside the native run as the control."""

import os
import subprocess

import pytest
from harness import (
    BUILD,
    CONTENTION_QUIRKS,
    CPUS,
    ONE_CPU,
    inject,
    probe,
    qemu_user,
    root_only,
    tool,
    two_cpus,
    unprivileged,
    x86_only,
)

# What a healthy host may truly have, from its toolchain, architecture, hypervisor or job limits.
HEALTHY_HOSTS_MAY_HAVE = {
    "atomic.lock_free_misreported",
    "atomic.misaligned_traps",
    "atomic.no_lse",
    "cpu.slow_pdep_pext",
    "math.long_double_in_software",
    "math.rsqrt_estimate_coarse",
    "math.rsqrt_estimate_unlike_intel",
    "team.fewer_cpus_than_reported",
    "timer.resolution_overstated",
}


def alarms(cpu):
    """Leaves out the PMU, which few hosts have in full health; test_pmu.py covers it."""
    return {quirk for quirk in cpu.quirks("present") if not quirk.startswith("pmu.")}


def qemu_x86(cpu):
    return [tool("qemu-x86_64"), "-cpu", cpu]


def test_native_run_raises_no_false_alarm(native):
    assert alarms(native) <= HEALTHY_HOSTS_MAY_HAVE
    assert {check["outcome"] for check in native.record["checks"].values()} == {"completed"}


def test_native_clock_steps_more_than_it_claims_and_needs_no_system_call(native):
    assert native["timer.resolution_claimed_ns"] < native["timer.step_ns"] < 1000
    assert native["timer.read_cost_ns"] < native["timer.syscall_cost_ns"]
    assert native["timer.monotonic_coarse_step_ns"] == pytest.approx(
        native["timer.monotonic_coarse_resolution_claimed_ns"], rel=0.01
    )
    assert {"timer.coarse", "timer.slow_read", "timer.wrong_rate"} <= native.quirks("absent")


@two_cpus
@x86_only
def test_native_accesses_tear_only_across_lines(native):
    assert native["atomic.across_lines_tears"]
    assert not native["atomic.aligned_16_bytes_tear"]
    assert native.evidence("atomic.aligned_16_bytes_tear")["changes"] >= 300_000
    assert native.quirks("absent") >= CONTENTION_QUIRKS
    assert native.evidence("atomic.add_i32")["control_failures"] > 0


@two_cpus
def test_zen_4_tears_its_64_byte_accesses(native):
    if native.facts["cpu.microarchitecture"].get("value") != "zen4":
        pytest.skip("this tear was seen on Zen 4, which splits such an access in two")
    if "value" not in native.facts["atomic.aligned_64_bytes_tear"]:
        pytest.skip("AVX-512 is hidden here")
    facts = [probe("--only", "atomic").facts["atomic.aligned_64_bytes_tear"] for _ in range(5)]
    assert [fact.get("value") for fact in facts].count(True) >= 4


@x86_only
def test_libatomic_denies_being_lock_free_but_is(native):
    assert native["atomic.lock_free_128"]
    assert not native["atomic.lock_free_128_claimed"]
    assert native.state("atomic.lock_free_misreported") == "present"


@x86_only
def test_split_locks_need_hazardous(native):
    assert "--hazardous" in native.facts["atomic.across_lines_works"]["unknown"]
    emulated = probe("--only", "atomic", "--hazardous", under=qemu_x86("max"))  # Locks no real bus.
    assert emulated["atomic.across_lines_works"]


@x86_only
def test_qemu64_without_cx16():
    cpu = probe(under=qemu_x86("qemu64,-cx16"))
    for fact in ("atomic.cas_128", "cpu.avx", "cpu.rdtscp"):
        assert not cpu[fact]
        assert cpu.evidence(fact)["executing"] == "SIGILL"
    assert alarms(cpu) - {"cpu.stale_code", "math.rsqrt_estimate_unlike_intel"} == {
        "atomic.no_cas_128",
        "cpu.no_avx",
        "timer.no_rdtscp",
        "timer.slow_read",
    }
    assert not cpu["atomic.lock_free_128"]
    assert cpu["atomic.add_complex_f64"]


@two_cpus
@x86_only
@pytest.mark.parametrize(("model", "state"), [("Haswell", "present"), ("Nehalem", "absent")])
def test_qemu_tears_libatomic_only_with_avx(model, state):
    cpu = probe("--only", "atomic", under=qemu_x86(model))
    if model == "Haswell" and not cpu["atomic.aligned_16_bytes_tear"]:
        pytest.skip("this QEMU makes 16-byte accesses atomic; 7.2 does not")
    assert cpu.state("atomic.torn_128") == state
    assert cpu.state("atomic.lost_updates") == "absent"


@x86_only
def test_identity_comes_from_cpuid_and_not_from_proc():
    cpu = probe("--only", "timer", under=qemu_x86("max,vendor=GenuineIntel,family=6,model=85"))
    assert (cpu["device.vendor"], cpu["cpu.family"], cpu["cpu.model"]) == ("Intel", 6, 85)
    assert cpu["cpu.microarchitecture"] == "skylake"
    assert cpu.state("timer.slow_read") == "present"  # There is no vDSO.


@x86_only
def test_unknown_x86_cpu_is_not_fatal():
    cpu = probe("--only", "math", under=qemu_x86("max,vendor=CentaurHauls,family=77,model=9"))
    assert (cpu["device.vendor"], cpu["cpu.family"]) == ("CentaurHauls", 77)
    assert "unknown" in cpu.facts["cpu.microarchitecture"]
    assert cpu["math.int128"]


@pytest.mark.parametrize(
    ("midr", "name"), [("0x410fd490", "Arm neoverse_n2"), ("0x7f0f1230", "0x7f 0x123")]
)
def test_identity_comes_from_midr(midr, name):
    cpu = probe("--only", "cpu", **qemu_user("arm64", f"max,midr={midr}"))
    assert cpu["device.name"] == name
    assert cpu["cpu.sve"]
    assert cpu.state("atomic.no_lse") == "absent"


@two_cpus
def test_cortex_a53():
    cpu = probe(**qemu_user("arm64", "cortex-a53"))
    assert cpu["cpu.microarchitecture"] == "cortex_a53"
    assert cpu["atomic.mechanism"] == "ll_sc"
    assert cpu["timer.counter_frequency_claimed_hz"] == 62_500_000
    assert cpu["timer.counter_granularity_ns"] == pytest.approx(1000, rel=0.02)
    assert cpu["atomic.aligned_16_bytes_tear"]
    assert cpu.evidence("atomic.misaligned_works") == {"raises": "SIGBUS"}
    assert cpu["atomic.cas_128"]
    assert cpu["math.long_double_bits"] == 113
    assert alarms(cpu) - {"cpu.stale_code"} == {
        "math.long_double_in_software",
        "math.rsqrt_estimate_coarse",
        "atomic.no_lse",
        "atomic.misaligned_traps",
        "timer.counter_coarse",
        "timer.slow_read",
    }


def test_another_architecture_gets_the_portable_checks():
    cpu = probe(**qemu_user("armhf", "cortex-a15"))
    assert {"math.no_int128", "math.long_double_narrow"} <= cpu.quirks("present")
    assert {"timer.stalled", "math.inaccurate_libm", "driver.crash"} <= cpu.quirks("absent")
    assert cpu.state("atomic.no_cas_128") == "unknown"
    assert cpu["atomic.add_i64"]


@two_cpus
@x86_only
def test_valgrind():
    cpu = probe(under=[tool("valgrind"), "-q", "--tool=none"])
    assert cpu["math.long_double_bits"] == 53
    assert alarms(cpu) - HEALTHY_HOSTS_MAY_HAVE == {
        "cpu.stale_code",
        "math.long_double_narrow",
        "math.rounding_mode_ignored",
        "team.threads_serialized",
        "timer.slow_read",
    }
    assert cpu.quirks("unknown") >= CONTENTION_QUIRKS
    assert not cpu.verdicts["atomic.torn_128"].get("transient")
    assert cpu["team.max_size"] >= 256  # And it stayed short of the number that aborts valgrind.


def test_faketime_freezes_the_clock(native):
    cpu = probe(under=[tool("faketime"), "-f", "2020-01-01 00:00:00"])
    assert cpu.quirks("present") - native.quirks("present") == {
        "timer.stalled",
        "timer.offset_from_kernel",
    }
    assert cpu.state("timer.coarse") == "unknown"
    assert cpu["timer.counter_advances"]


@two_cpus
def test_one_cpu(native):
    cpu = probe(under=ONE_CPU)
    assert cpu["team.usable_cpus"] == 1
    overreports = cpu["team.hardware_concurrency"] > 1  # It depends on the glibc.
    assert cpu.state("team.fewer_cpus_than_reported") == ("present" if overreports else "absent")
    assert cpu.quirks("unknown") - native.quirks("unknown") == CONTENTION_QUIRKS | {
        "team.threads_serialized",
        "timer.counter_backwards",
    }
    assert not any(verdict.get("transient") for verdict in cpu.verdicts.values())
    assert cpu["atomic.add_i32"]
    assert cpu["atomic.cas_128"]


@root_only
def test_process_limit():
    cpu = probe(**unprivileged("--nproc=32"))
    assert 16 < cpu["team.max_size"] <= 29  # It leaves the job at least two of the 31.
    assert {"team.thread_limit", "team.openmp_aborts"} <= cpu.quirks("present")
    assert cpu.state("driver.crash") == "absent"


@root_only
def test_the_probes_own_reserve_is_not_a_limit():
    cpu = probe("--only", "team", **unprivileged(f"--nproc={max(256, 2 * len(CPUS)) + 14}"))
    assert cpu.facts["team.max_size"]["at_least"]
    assert cpu.state("team.thread_limit") == "absent"


@root_only
@pytest.mark.parametrize("limit", [1, 2])
def test_no_room_for_threads_or_even_a_child(limit):
    cpu = probe(**unprivileged(f"--nproc={limit}"))
    assert cpu.quirks("unknown") >= CONTENTION_QUIRKS
    assert {"timer.coarse", "math.fma_unfused"} <= cpu.quirks("absent")
    assert cpu["atomic.add_i32"]


def test_threads_refused():
    cpu = probe(env=inject("thread", "no_threads"))
    assert cpu.quirks("unknown") >= CONTENTION_QUIRKS
    assert cpu["team.max_size"] == 1
    assert {"timer.coarse", "driver.crash"} <= cpu.quirks("absent")


def test_address_space_limit():
    cpu = probe("--only", "team", under=["prlimit", "--as=400000000", "--stack=8388608"])
    assert 1 < cpu["team.max_size"] < 50
    assert cpu.state("team.thread_limit") == "present"


def test_openmp_thread_limit(native):
    cpu = probe("--only", "team", env={"OMP_THREAD_LIMIT": "3"})
    assert cpu["team.max_openmp"] == 3
    assert cpu.state("team.openmp_smaller") == "present"
    assert native["team.max_openmp"] >= 64


def test_openmp_binding_does_not_shrink_the_cpu_count():
    assert probe("--only", "team", env={"OMP_PROC_BIND": "true"})["team.allowed_cpus"] == len(CPUS)


def test_seccomp_on_perf_changes_no_other_answer(native):
    cpu = probe(under=[BUILD / "tests/deny_perf", "1"])
    assert cpu.record["fingerprint"]["seccomp"] != native.record["fingerprint"]["seccomp"]
    assert alarms(cpu) == alarms(native)


@root_only
def test_hidden_proc_and_sys(native):
    hide = 'mount -t tmpfs none /proc && mount -t tmpfs none /sys && exec "$@"'
    under = ["unshare", "--mount", "sh", "-c", hide, "sh"]
    if subprocess.run([*under, "true"], check=False).returncode != 0:
        pytest.skip("mount namespaces are not allowed here")
    cpu = probe(under=under)
    assert cpu.quirks("present") <= native.quirks("present")
    assert cpu.state("timer.coarse") == "absent"
    assert "unknown" in cpu.facts["team.quota_millicpus"]


@two_cpus
def test_load_changes_no_verdict(native):
    loops = [
        subprocess.Popen(["taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"])
        for cpu in CPUS[:2] * 2
    ]
    try:
        cpu = probe(preexec_fn=lambda: os.sched_setaffinity(0, CPUS[:2]))
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    assert alarms(cpu) <= HEALTHY_HOSTS_MAY_HAVE
    assert not cpu.quirks("absent") & native.quirks("present")

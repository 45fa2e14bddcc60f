"""The real compilers and runtimes with no GPU, and stand-ins that run the kernels."""

import functools
import json
import shutil
from pathlib import Path

import pytest
from drivers import STAND_IN, installed, named, only_version, probe_one, stand_in_runtime
from faults import each_fault
from harness import BUILD, probe_all, run, two_cpus

WAVEFRONTS = {"gfx906": 64, "gfx908": 64, "gfx90a": 64, "gfx1030": 32}


def rocm_6():
    return {"ROCM_PATH": named("TEST_ROCM_6")}


def needs_compiler(api, architecture):
    result = run("probe", "--device", api, "--target", architecture, "--only", "identity")
    if "is not installed" in result.stderr:
        pytest.skip(result.stderr)


@functools.cache
def target(api, architecture, **env):
    needs_compiler(api, architecture)
    return probe_one(api, "--target", architecture, env=env)


def assert_spills_only_in_large_teams(device):
    assert device["compiler.register_heavy_spills_at_256"] == 0
    assert device["compiler.register_heavy_spills_at_1024"] > 100
    assert device["compiler.register_heavy_registers_at_256"] >= 160
    assert device["compiler.register_heavy_spill_free_team"] in (256, 512)
    assert device["compiler.trivial_spill_free_team"] == 1024
    assert device.state("compiler.spills_in_large_teams") == "present"


@pytest.mark.parametrize("architecture", WAVEFRONTS)
def test_rocm_5_2(architecture):
    device = only_version(target("hip", architecture), "5.2.")
    assert device["toolchain.compiler"].startswith("hiprtc 5.2.")
    assert device["team.subgroup_size_claimed"] == WAVEFRONTS[architecture]
    assert_spills_only_in_large_teams(device)
    assert "SIGABRT" in device.evidence("compiler.int128_links")["failure"]
    assert device["compiler.int128_multiply_links"]
    assert "nothing defines" in device.evidence("compiler.cas_128_links")["failure"]
    assert {"math.no_int128", "atomic.no_cas_128", "driver.crash"} <= device.found()
    assert device["compiler.unsafe_atomic_add_f32_lowering"] == "cas_loop"
    assert device.state("compiler.float_atomic_is_a_loop") == "present"
    assert device["compiler.rsqrt_f32_lowering"] == "v_rsq_f32"
    assert device.state("team.below_claimed") == device.state("atomic.lost_updates") == "unknown"


def test_rocm_6_3():
    device = only_version(target("hip", "gfx90a", **rocm_6()), "6.3.")
    assert device["compiler.int128_links"]
    assert device.state("math.no_int128") == "unknown"
    assert "error" in device.evidence("compiler.cas_128_links")["failure"]
    assert device["compiler.unsafe_atomic_add_f32_lowering"] == "native"
    assert device["compiler.atomic_add_f32_lowering"] == "cas_loop"
    assert device["compiler.rsqrt_f32_lowering"] == "v_rsq_f32"
    assert device.state("driver.crash") == "unknown"
    assert_spills_only_in_large_teams(target("hip", "gfx942", **rocm_6()))
    assert (
        "does not know gfx950"
        in run("probe", "--device", "hip", "--target", "gfx950", env=rocm_6()).stderr
    )


@pytest.mark.parametrize(("architecture", "wide_cas"), [("sm_80", False), ("sm_90", True)])
def test_nvrtc(architecture, wide_cas):
    device = target("cuda", architecture)
    assert device["compiler.cas_128_links"] == wide_cas
    assert device["compiler.int128_links"]
    assert device["team.subgroup_size_claimed"] == 32
    assert device["compiler.rsqrt_f32_lowering"] == "rsqrt.approx.f32"
    assert device.state("compiler.float_atomic_is_a_loop") == "absent"
    assert_spills_only_in_large_teams(device)


@pytest.mark.parametrize(
    ("api", "architecture", "env"),
    [
        ("hip", "gfx90a", dict),
        ("hip", "gfx1100", rocm_6),
        ("cuda", "sm_75", dict),
        ("cuda", "sm_90", dict),
    ],
)
def test_the_real_compiler_takes_every_kernel(api, architecture, env):
    needs_compiler(api, architecture)
    result = run(api, architecture, binary=BUILD / "tests/compile_kernels", env=env())
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 40


@pytest.mark.parametrize(("api", "architecture"), [("hip", "gfx9999"), ("cuda", "sm_1")])
def test_an_unknown_target_is_a_clear_error(api, architecture, tmp_path):
    needs_compiler(api, architecture)
    result = run("probe", "--device", api, "--target", architecture, "-o", tmp_path / "m.json")
    assert result.returncode == 2
    assert f"does not know {architecture}; it knows" in result.stderr
    assert not (tmp_path / "m.json").exists()


def test_a_target_needs_its_api():
    result = run("probe", "--target", "gfx90a")
    assert result.returncode == 2
    assert "--device hip" in result.stderr


def test_a_target_manifest_answers_queries_and_leaves_no_files(tmp_path):
    needs_compiler("hip", "gfx90a")
    manifest, scratch = tmp_path / "m.json", tmp_path / "tmp"
    scratch.mkdir()
    run(
        "probe",
        "--device",
        "hip",
        "--target",
        "gfx90a",
        "-o",
        manifest,
        env={"TMPDIR": str(scratch)},
    )
    query = ["--device", "hip", "--manifest", manifest]
    assert run("get", "team.subgroup_size_claimed", *query).stdout == "64\n"
    assert run("get", "team.max_size", *query).returncode == 3
    assert run("check", manifest).returncode == 0
    assert run("check", manifest, env={"ROCM_PATH": "/elsewhere"}).returncode == 1
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("env", [dict, rocm_6])
def test_the_real_hip_runtime_says_why_it_has_no_device(env):
    needs_compiler("hip", "gfx90a")
    if Path("/dev/kfd").exists():
        pytest.skip("this machine has an AMD GPU")
    result = run("probe", "--device", "hip", env=env())
    assert result.returncode == 0
    assert "No hip device: the runtime finds no GPU: there is no /dev/kfd" in result.stdout


def test_the_cuda_stub_is_no_driver(tmp_path):
    (tmp_path / "libcuda.so.1").symlink_to(installed("/usr/local/cuda", "lib*/stubs/libcuda.so"))
    result = run("probe", "--device", "cuda", env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert result.returncode == 0
    assert "stub" in result.stdout


@functools.cache
def stand_in(api, fault, *args):
    return probe_one(api, *args, env=stand_in_runtime(api, fault))


@two_cpus
@pytest.mark.parametrize("api", ["hip", "cuda"])
def test_a_healthy_stand_in_raises_no_alarm(api):
    device = stand_in(api, "none")
    true_of_it = {"atomic.no_cas_128", "math.rsqrt_approximate", "team.wide_subgroups"}
    assert device.found() == true_of_it | ({"atomic.no_float_min_max"} if api == "cuda" else set())
    unknown = device.quirks("unknown") - {"timer.wall_clock_rate_missing"}
    assert all(quirk.startswith("compiler.") for quirk in unknown)
    assert (device["team.max_size"], device["team.subgroup_size"]) == (1024, 64)
    assert device["device.pci_address"] == "0000:c1:00.0"
    assert device["device.uuid"] == "30313233-3435-3637-3839-616263646566"
    assert device["device.architecture"] == {"hip": "gfx90a", "cuda": "sm_80"}[api]
    assert device.evidence("atomic.add_f64_managed_system")["contended"]


FINDINGS = {
    "reductions": ("team.reduction_max_size", "256"),
    "ballot_32": ("team.subgroup_ballot", "False"),
    "float_atomics": ("atomic.wrong_operations", "atomic.add_f32_global"),
    "complex_atomics": ("atomic.wrong_operations", "atomic.add_complex_f32_global"),
    "unsafe_atomics": ("atomic.wrong_unsafe_operations", "atomic.add_f32_host_unsafe"),
    "min_returns_new": ("atomic.wrong_returns", "atomic.min_f32_global"),
    "no_pcie_atomics": ("atomic.wrong_operations", "atomic.cas_i32_host"),
    "clock_20_bits": ("timer.kernel_clock_bits", "20"),
    "zero_period": ("timer.kernel_clock_claimed_hz", "0"),
    "lose": ("driver.crashed_checks", "kernel.loops"),
    "hang": ("driver.hung_checks", "atomic.operations"),
}


@each_fault("hip")
def test_a_faulty_stand_in(fault):
    expected = stand_in("hip", "none").found()
    device = fault.probe()
    assert device.found() - expected == fault.quirks
    fact, finding = FINDINGS[fault.name]
    assert finding in str(device[fact]).split()


@two_cpus
def test_what_can_hang_a_gpu_needs_hazardous():
    careful = stand_in("hip", "gfx906", "--only", "atomic")
    assert "--hazardous" in careful.facts["atomic.min_i32_host"]["unknown"]
    assert careful["atomic.min_i32_global"]
    assert careful.state("atomic.lost_updates") == "unknown"
    assert stand_in("hip", "gfx906", "--only", "atomic", "--hazardous")["atomic.min_i32_host"]


def test_running_out_of_gpu_memory_is_no_quirk():
    device = stand_in("hip", "out_of_memory", "--only", "team")
    assert device.facts["team.max_size"]["transient"]
    assert device.found() == {"team.wide_subgroups"}


def test_each_device_is_probed_apart():
    env = stand_in_runtime("hip", "two_devices")
    result = run("probe", "--device", "hip1", "--only", "identity", "-o", "-", env=env)
    (facts,) = (device["facts"] for device in json.loads(result.stdout)["devices"].values())
    assert facts["device.pci_address"]["value"] == "0000:c2:00.0"


def test_a_driver_without_a_compiler_still_gives_identity_and_limits(tmp_path):
    (tmp_path / "lib").mkdir()
    shutil.copy(installed(STAND_IN / "lib", "libamdhip64.so.5"), tmp_path / "lib")
    (tmp_path / "lib/libhiprtc.so.5").write_text("not a library")
    device = probe_one("hip", env={"ROCM_PATH": str(tmp_path)})
    assert (device["device.name"], device["team.max_size_claimed"]) == ("Stand-in", 1024)
    assert "install hiprtc, or set ROCM_PATH" in device.facts["team.max_size"]["unknown"]
    assert device.state("atomic.lost_updates") == "unknown"


def test_a_function_that_the_runtime_lacks_is_no_crash(tmp_path):
    env = stand_in_runtime("hip", "none") | {"ROCM_PATH": str(tmp_path)}
    runtime = shutil.copytree(STAND_IN / "lib", tmp_path / "lib") / "libamdhip64.so.5"
    runtime.write_bytes(runtime.read_bytes().replace(b"hipEventRecord", b"hipEventRenamd"))
    device = probe_one("hip", "--only", "timer", env=env)
    assert "it has no hipEventRecord" in device.facts["timer.step_ns"]["unknown"]
    assert device.state("driver.crash") != "present"


def test_a_nearly_full_gpu_is_spared_the_private_array():
    device = stand_in("hip", "nearly_full", "--only", "team")
    assert device["team.reduction_max_size"] == 1024
    assert device.facts["team.private_array_max_size"]["transient"]


def test_what_retries_a_broken_cas_is_not_run():
    device = stand_in("hip", "no_pcie_atomics", "--only", "atomic")
    assert "atomic.cas_i32_host" in device["atomic.wrong_operations"]
    assert "--hazardous" in device.facts["atomic.min_f32_host"]["unknown"]


def test_a_missing_temporary_folder_is_not_blamed_on_the_compiler():
    needs_compiler("hip", "gfx90a")
    device = probe_one("hip", "--target", "gfx90a", env={"TMPDIR": "/no/such/folder"})
    assert device.verdicts["kernel.unusable"]["transient"]


@two_cpus
def test_separate_cards_are_measured_side_by_side(tmp_path):
    env = stand_in_runtime("hip", "two_devices") | {"STAND_IN_MEETING": f"{tmp_path}/"}
    devices = probe_all("--device", "hip", "--only", "kernel", env=env)
    assert [device["kernel.loop_iterations"] for device in devices.values()] == [1_000_000] * 2
    assert devices["hip1"]["device.pci_address"] == "0000:c2:00.0"
    assert devices["hip1"].state("kernel.loop_cap") == "absent"

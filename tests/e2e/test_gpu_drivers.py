"""Real drivers, and the bugs that they really have."""

import json
import os
import shutil
from pathlib import Path

import pytest
from drivers import healthy_lavapipe, installed, lavapipe, named, only_version, opencl, probe_one
from faults import broken_driver
from harness import ONE_CPU, probe_all, run, two_cpus

NEVER_ON_MESA = {
    "atomic.wrong_return_value",
    "driver.crash",
    "driver.hang",
    "kernel.unusable",
    "math.tanh_nan",
    "team.below_claimed",
    "team.shared_memory_below_claimed",
    "team.subgroup_operation_wrong",
    "team.subgroup_size_differs",
    "timer.backwards",
}
STACK_8_MIB = ["prlimit", "--stack=8388608"]


@pytest.fixture(scope="module")
def newer_lavapipe():
    return probe_one("vulkan", env=lavapipe(named("TEST_LAVAPIPE_26")))


@pytest.fixture(scope="module", params=["debian", "newer"])
def any_lavapipe(request):
    newer = request.param == "newer"
    return request.getfixturevalue("newer_lavapipe") if newer else healthy_lavapipe()


@pytest.fixture(scope="module")
def pocl():
    return probe_one("opencl", env=opencl("pocl"), under=STACK_8_MIB)


@pytest.fixture(scope="module")
def rusticl():
    return probe_one("opencl", env=opencl("rusticl"))


@two_cpus
def test_lavapipe_is_decided_and_raises_no_false_alarm(any_lavapipe):
    assert any_lavapipe.quirks("unknown") == set()
    timers = {"timer.stalled", "timer.zero_period", "timer.coarse", "timer.wrong_rate"}
    assert NEVER_ON_MESA | timers | {"atomic.lost_updates"} <= any_lavapipe.quirks("absent")
    assert any_lavapipe["device.software"]
    assert any_lavapipe["device.driver"] == "llvmpipe"
    assert any_lavapipe["team.max_size"] == any_lavapipe["team.max_size_claimed"] == 1024
    assert any_lavapipe["math.rsqrt_f32_error_milliulp"] <= 1400
    assert any_lavapipe.evidence("atomic.add_i32_global")["contended"]
    # The first dispatch compiles, for 20 ms inside the timestamps.
    assert any_lavapipe["timer.step_ns"] < 1_000_000


def test_lavapipes_shader_clock_carries_32_bits(any_lavapipe):
    only_version(any_lavapipe, ("22.3.", "26.2."))
    assert any_lavapipe["timer.kernel_clock_bits"] == 32
    assert any_lavapipe.state("timer.kernel_clock_narrow") == "present"


def test_lavapipe_22_caps_loops_and_the_atomics_are_not_blamed():
    device = only_version(healthy_lavapipe(), "22.3.")
    assert device["kernel.loop_iterations"] == 65535
    assert device.state("kernel.loop_cap") == "present"
    assert device["atomic.cas_f32"]
    assert device["atomic.add_f32"]
    assert device.evidence("device.driver_version")["packed"] == 1


def test_lavapipe_22_loses_special_values_that_it_advertises():
    device = only_version(healthy_lavapipe(), "22.3.")
    assert device["math.special_values_claimed_f32"]
    assert device.evidence("math.special_values_kept_f32")["inf*0.0"] == "0"
    assert {"math.special_values_lost", "math.fma_unfused"} <= device.quirks("present")
    assert device.state("math.denormals_flushed") == "absent"


def test_lavapipe_26(newer_lavapipe):
    device = only_version(newer_lavapipe, "26.2.")
    assert device.evidence("math.special_values_kept_f32")["x-x with x=nan"] == "0"
    assert {"math.special_values_lost", "math.denormals_flushed"} <= device.quirks("present")
    assert {"kernel.loop_cap", "math.fma_unfused"} <= device.quirks("absent")


@pytest.mark.parametrize(("bits", "lanes"), [("128", 4), ("256", 8)])
def test_the_subgroup_size_follows_the_vector_width(bits, lanes):
    env = {**lavapipe(), "LP_NATIVE_VECTOR_WIDTH": bits}
    device = probe_one("vulkan", "--only", "team", env=env)
    assert device["team.subgroup_size"] == lanes
    assert device["team.subgroup_ballot"]
    assert device["team.subgroup_shuffle"]
    assert device.state("team.small_subgroups") == "present"


def test_on_one_cpu_contention_is_unknown_and_the_rest_answers():
    device = probe_one("vulkan", "--only", "atomic", env=lavapipe(), under=ONE_CPU)
    assert device.state("atomic.lost_updates") == "unknown"
    assert "transient" not in device.verdicts["atomic.lost_updates"]
    assert device["atomic.add_i32"]


def test_pocl_claims_a_team_that_overflows_its_stack(pocl):
    only_version(pocl, "3.1")
    assert pocl["team.max_size_claimed"] == pocl["team.private_array_max_size_claimed"] == 4096
    assert 2000 < pocl["team.max_size"] < 2048
    assert pocl["team.reduction_max_size"] == 4096
    assert pocl.evidence("team.max_size")["fails_at"] <= 2048
    assert {"team.below_claimed", "driver.crash"} <= pocl.quirks("present")
    assert pocl["driver.crashed_checks"] == "team.size"


@two_cpus
def test_pocl_is_otherwise_healthy(pocl):
    assert pocl.quirks("unknown") == set()
    assert pocl["math.int128"]
    assert pocl["math.multiply_high_64"]
    assert pocl["math.f64"]
    assert {
        "atomic.lost_updates",
        "kernel.loop_cap",
        "math.denormals_flushed",
        "math.fma_unfused",
        "math.large_angles_wrong",
        "math.special_values_lost",
        "timer.stalled",
        "timer.wrong_rate",
    } <= pocl.quirks("absent")


def test_pocl_keeps_its_claim_with_a_larger_stack():
    under = ["prlimit", "--stack=67108864"]
    if run("--version", under=under).returncode != 0:
        pytest.skip("the hard limit on the stack is too low")
    device = probe_one("opencl", "--only", "team", env=opencl("pocl"), under=under)
    assert device["team.max_size"] == device["team.max_size_claimed"]
    assert device.state("team.below_claimed") == "absent"


def test_rusticl(rusticl):
    only_version(rusticl, "22.3.")
    assert rusticl["kernel.loop_iterations"] == 65535
    assert rusticl.evidence("timer.advances")["last"] == 3
    assert rusticl["timer.resolution_claimed_ns"] == 0
    assert "__int128" in rusticl.evidence("math.int128")["failure"]
    assert {
        "atomic.no_float_add",
        "atomic.no_int64",
        "kernel.loop_cap",
        "math.no_f16",
        "math.no_f64",
        "math.no_int128",
        "team.kernel_limit_lower",
        "timer.stalled",
        "timer.zero_period",
    } <= rusticl.quirks("present")
    assert rusticl.quirks("absent") >= NEVER_ON_MESA


def test_the_validation_layer_reports_nothing(tmp_path):
    installed("/usr/share/vulkan/explicit_layer.d", "VkLayer_khronos_validation.json")
    # Every process opens the log anew, which would empty a file.
    log = tmp_path / "log"
    os.mkfifo(log)
    reader = os.open(log, os.O_RDWR | os.O_NONBLOCK)
    (tmp_path / "vk_layer_settings.txt").write_text(
        "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
        "khronos_validation.report_flags = error,warn,info\n"
        "khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT\n"
        f"khronos_validation.log_filename = {log}\n"
    )
    env = {**lavapipe(), "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
    device = probe_one("vulkan", env={**env, "VK_LAYER_SETTINGS_PATH": str(tmp_path)})
    text = os.read(reader, 1 << 20).decode()
    os.close(reader)
    assert "Validation Layer Active" in text
    assert "Validation Error" not in text
    assert "Validation Warning" not in text
    assert device["driver.crashed_checks"] == device["driver.hung_checks"] == ""


def test_no_driver_is_a_normal_result(tmp_path):
    env = {"VK_ICD_FILENAMES": str(tmp_path / "none.json"), "OCL_ICD_VENDORS": str(tmp_path)}
    for api in ("vulkan", "opencl"):
        result = run("probe", "--device", api, env=env)
        assert result.returncode == 0
        assert f"No {api} device: " in result.stdout
        result = run("has", "kernel.loop_cap", "--device", api, env=env)
        assert result.returncode == 3
        assert "found no driver" in result.stderr


def test_a_driver_update_fails_check_and_misses_the_cache(tmp_path, cache):
    description = json.loads(Path(lavapipe()["VK_ICD_FILENAMES"]).read_text())
    original = Path(description["ICD"]["library_path"])
    original = original if original.is_absolute() else installed("/usr/lib", f"*/{original}")
    library = description["ICD"]["library_path"] = shutil.copy(original, tmp_path)
    (tmp_path / "icd.json").write_text(json.dumps(description))
    env = {"VK_ICD_FILENAMES": str(tmp_path / "icd.json")}
    identify = ["probe", "--device", "vulkan", "--only", "identity"]
    manifest = tmp_path / "m.json"
    run(*identify, "-o", manifest, env=env)
    run(*identify, env=env)
    assert run("check", manifest, env=env).returncode == 0

    for change in ({"LP_NATIVE_VECTOR_WIDTH": "128"}, lavapipe()):
        result = run("check", manifest, env={**env, **change})
        assert result.returncode == 1
        assert "driver_variables changed" in result.stdout
    os.utime(library, (1, 1))
    result = run("check", manifest, env=env)
    assert result.returncode == 1
    assert "driver_files changed" in result.stdout
    run(*identify, env=env)
    assert len(list(cache.glob("vulkan-*.json"))) == 2


def test_a_new_driver_fails_check_where_there_was_none(tmp_path):
    env = {"OCL_ICD_VENDORS": str(tmp_path)}
    run("probe", "--device", "opencl", "-o", tmp_path / "m.json", env=env)
    assert run("check", tmp_path / "m.json", env=env).returncode == 0
    shutil.copy(opencl("pocl")["OCL_ICD_VENDORS"], tmp_path)
    assert run("check", tmp_path / "m.json", env=env).returncode == 1


def test_a_query_probes_only_its_devices_and_only_once(cache):
    assert run("has", "timer.coarse", env=lavapipe()).stdout == "absent\n"
    assert [entry.name[:3] for entry in cache.glob("*.json")] == ["cpu"]
    assert run("get", "team.max_size", "--device", "vulkan0", env=lavapipe()).stdout == "1024\n"
    (entry,) = cache.glob("vulkan-*.json")
    before = entry.stat().st_mtime_ns
    assert run("has", "team.below_claimed", "--device", "vulkan", env=lavapipe()).returncode == 1
    assert run("get", "team.max_size", "--device", "vulkan7", env=lavapipe()).returncode == 3
    assert entry.stat().st_mtime_ns == before
    assert run("probe", "--device", "vulkan7", env=lavapipe()).returncode == 2


def test_redaction_removes_the_uuid():
    device = probe_one("vulkan", "--only", "identity", "--redact", env=lavapipe())
    assert device.facts["device.uuid"] == {"unknown": "redacted"}
    assert len(healthy_lavapipe()["device.uuid"]) == 36


@pytest.mark.parametrize("api", ["vulkan", "opencl"])
@pytest.mark.parametrize(
    ("fault", "quirk"),
    [("crash", "driver.crash"), ("exit", "driver.crash"), ("hang", "driver.hang")],
)
def test_a_driver_that_fails_to_load_does_not_hide_the_others(tmp_path, api, fault, quirk):
    env = broken_driver(api, fault) | {"TMPDIR": str(tmp_path / "tmp")}
    if api == "vulkan":
        env["VK_ICD_FILENAMES"] += f":{lavapipe()['VK_ICD_FILENAMES']}"
    else:
        shutil.copy(opencl("pocl")["OCL_ICD_VENDORS"], env["OCL_ICD_VENDORS"])
    (tmp_path / "tmp").mkdir()
    good, bad = probe_all("--device", api, "--only", "identity", "--timeout", "1", env=env).values()
    assert good["device.software"]
    assert good.found() == set()
    assert bad.quirks("present") == {quirk}
    assert "bad." in bad["device.name"]
    assert list((tmp_path / "tmp").iterdir()) == []

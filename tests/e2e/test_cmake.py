"""The CMake functions, from an install that has been moved."""

import os
import platform
import shutil

import pytest
from drivers import named
from harness import CPUS, ONE_CPU, ROOT, tool, two_cpus, with_facts
from projects import RECORDED, Project, call

CROSS = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
ARM_MANIFEST = f"-DHWQUIRK_MANIFEST={RECORDED}/qemu-neoverse-n1.json"
ASK = """
hwquirk_get(cpu.architecture architecture DEFAULT none)
hwquirk_has(timer.stalled stalled UNKNOWN maybe)
message(STATUS "answers: ${architecture} ${stalled}")
"""


@pytest.fixture
def project(tmp_path, prefix):
    return lambda *args, **options: Project(tmp_path, prefix, *args, **options)


def test_a_project_with_no_language_probes_once_and_only_the_cpu(project, cache):
    assert f"answers: {platform.machine()} FALSE" in project(ASK).configure().stdout
    assert [entry.name[:3] for entry in cache.glob("*.json")] == ["cpu"]


def test_queries_start_no_process_each(project, tmp_path):
    body = "foreach(i RANGE 50)\n" + ASK + "endforeach()\nadd_subdirectory(.. elsewhere)"
    (tmp_path / "CMakeLists.txt").write_text("find_package(hwquirk REQUIRED)\n" + ASK)
    trace = project(body).configure("--trace").stdout
    assert (
        sum("hwquirkAnswers" in line and "execute_process" in line for line in trace.splitlines())
        == 1
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("hwquirk_has(timer.corase x UNKNOWN TRUE)", "did you mean 'timer.coarse'"),
        ("hwquirk_get(team.maxsize x DEFAULT 1)", "did you mean 'team.max_size'"),
        ("hwquirk_add_test(NAME t COMMAND true SKIP_IF timer.corase)", "'timer.coarse'"),
        ("hwquirk_add_test(NAME t COMMAND true NEEDS team.maxsize>=2)", "'team.max_size'"),
        ("hwquirk_has(kernel.loop_cap x)", "does not apply to cpu"),
        ("hwquirk_get(team.max_size x DEVICE hip)", "Give hwquirk_get a DEFAULT"),
        ("hwquirk_has(timer.coarse x DEVICE hip)", "timer.coarse is unknown"),
        ("hwquirk_get(team.max_size x DEVICE metal)", "is not a device"),
        ("hwquirk_get(team.max_size x DEFUALT 1)", "unexpected arguments"),
        ("set(HWQUIRK_MANIFEST gone.json)\nhwquirk_get(team.max_size x DEFAULT 1)", "gone.json"),
    ],
)
def test_a_mistake_stops_the_configure(project, manifest, body, message):
    result = project(body).configure(f"-DHWQUIRK_MANIFEST={manifest}", check=False)
    assert result.returncode != 0
    assert message in " ".join(result.stdout.split())


def test_defaults_and_awkward_text(project, manifest, tmp_path):
    name = 'a "b" ]] ]=] ${x} @y@ \\ ;c #d'
    body = """
    hwquirk_get(device.name name)
    hwquirk_get(team.max_size size DEVICE hip DEFAULT 256)
    hwquirk_get(device.name empty DEVICE hip DEFAULT "")
    hwquirk_has(timer.coarse coarse DEVICE hip UNKNOWN absent)
    file(WRITE ${CMAKE_BINARY_DIR}/out "${name}|${size}|${empty}|${coarse}")
    """
    user = project(body)
    user.configure(
        env={"HWQUIRK_MANIFEST": str(with_facts(manifest, tmp_path, {"device.name": name}))}
    )
    assert (user.build / "out").read_text() == f"{name}|256||FALSE"


def test_a_cross_build_gets_the_targets_answers_and_never_the_hosts(project, manifest, cache):
    user = project(ASK)
    output = user.configure(*CROSS).stdout
    assert "answers: none maybe" in output
    assert "CMake Warning" in output
    assert not cache.exists()
    assert "answers: aarch64 FALSE" in user.configure(ARM_MANIFEST).stdout
    if platform.machine() == "x86_64":
        result = user.configure(f"-DHWQUIRK_MANIFEST={manifest}", check=False)
        assert "the manifest is of a x86_64 machine" in " ".join(result.stdout.split())


def test_a_real_cross_build_compiles_the_targets_answers_and_skips_by_them(project):
    body = """
    add_executable(app app.cpp)
    target_link_options(app PRIVATE -static)
    hwquirk_generate_header(app quirks.h)
    hwquirk_add_test(NAME runs COMMAND app NEEDS cpu.lse)
    hwquirk_add_test(NAME skips COMMAND app NEEDS cpu.avx)
    """
    app = '#include "quirks.h"\nint main() { return !HWQUIRK_CPU_LSE() || HWQUIRK_CPU_AVX(); }'
    user = project(body, "CXX", {"app.cpp": app})
    compiler, emulator = tool("aarch64-linux-gnu-g++"), tool("qemu-aarch64")
    user.configure(
        *CROSS,
        ARM_MANIFEST,
        f"-DCMAKE_CXX_COMPILER={compiler}",
        f"-DCMAKE_CROSSCOMPILING_EMULATOR={emulator}",
    )
    user.make()
    output = user.test()
    assert "skips (Skipped)" in output
    assert "runs (Skipped)" not in output


def test_what_belongs_to_another_toolchain_is_unknown(project, manifest):
    body = """
    hwquirk_has(math.no_int128 own UNKNOWN unknown)
    set(CMAKE_CXX_COMPILER_ID NVHPC)
    hwquirk_has(math.no_int128 other UNKNOWN unknown)
    hwquirk_has(timer.stalled hardware)
    message(STATUS "answers: ${own} ${other} ${hardware}")
    """
    output = project(body).configure(f"-DHWQUIRK_MANIFEST={manifest}").stdout
    assert "answers: FALSE unknown FALSE" in output


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_changed_answer_rebuilds_even_from_an_older_file_and_noise_does_not(
    project, manifest, tmp_path, generator
):
    body = """
    hwquirk_get(team.usable_cpus cpus)
    add_executable(app app.c)
    target_compile_definitions(app PRIVATE CPUS=${cpus})
    hwquirk_generate_header(app quirks.h)
    """
    app = '#include "quirks.h"\nint main(void) { return CPUS + HWQUIRK_TEAM_USABLE_CPUS(); }'
    user = project(body, "C", {"app.c": app})
    path = with_facts(manifest, tmp_path, {"team.usable_cpus": 3})
    user.configure(f"-DHWQUIRK_MANIFEST={path}", generator=generator)
    user.make()
    assert "Configuring" not in user.make()

    with_facts(manifest, tmp_path, {"team.usable_cpus": 3, "timer.read_cost_ns": 9999})
    output = user.make()
    assert "Configuring" in output
    assert "Building" not in output

    with_facts(manifest, tmp_path, {"team.usable_cpus": 5})
    os.utime(path, (1, 1))
    user.make()
    assert call(user.build / "app", check=False).returncode == 10


@two_cpus
def test_a_skip_is_decided_in_the_job_that_runs_the_test(project):
    body = r"""
    hwquirk_add_test(NAME threads COMMAND app "" "a;b" "[" "c\\" d
                     SKIP_IF team.fewer_cpus_than_reported)
    add_executable(app app.c)
    """
    app = "int main(int argc, char** argv) { return argc != 6 || *argv[1] || argv[2][1] != ';'; }"
    user = project(body, "C", {"app.c": app})
    user.configure()
    user.make()
    if len(CPUS) == os.cpu_count():
        assert "Skipped" not in user.test()
    output = user.test("-R", "threads", under=ONE_CPU)
    assert "threads (Skipped)" in output
    assert "team.fewer_cpus_than_reported is present" in output
    assert "hwquirk.probe.cpu" in output


def test_site_rules_reach_the_configure_and_the_test(project):
    rules = '[[override]]\nquirk = "timer.stalled"\nstate = "present"\nreason = "on the rack"\n'
    body = ASK + "hwquirk_add_test(NAME t COMMAND false XFAIL_IF timer.stalled)"
    user = project(body, files={"site.toml": rules})
    assert " TRUE" in user.configure("-DHWQUIRK_DB=site.toml").stdout
    assert "expected failure (status 1)" in user.test()


def test_a_manifest_from_the_environment_is_remembered(project):
    user = project(ASK)
    user.configure(env={"HWQUIRK_MANIFEST": str(RECORDED / "qemu-neoverse-n1.json")})
    assert "answers: aarch64" in user.configure().stdout
    assert f"answers: {platform.machine()}" in user.configure("-U", "HWQUIRK_ENV_*").stdout


def repository(folder):
    for name in call("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).stdout.splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
        call("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *command, cwd=folder)
    return f"""include(FetchContent)
    FetchContent_Declare(hwquirk GIT_REPOSITORY file://{folder} GIT_TAG main)
    FetchContent_MakeAvailable(hwquirk)"""


def test_fetched_to_read_a_manifest_it_needs_nothing_of_the_probes(project, tmp_path):
    user = project(ASK, package=repository(tmp_path / "git"))
    assert "answers: aarch64 FALSE" in user.configure(ARM_MANIFEST).stdout
    for cache in user.build.rglob("CMakeCache.txt"):
        assert not any(name in cache.read_text() for name in ("HWLOC", "PFM", "VULKAN", "GLSLANG"))
    assert "Building" not in user.make()


def test_fetched_with_no_manifest_it_builds_the_probe_and_probes(project, tmp_path):
    named("TEST_SLOW")
    body = (
        ASK
        + """
    add_executable(app app.cpp)
    target_link_libraries(app PRIVATE hwquirk::hwquirk)
    hwquirk_add_test(NAME app COMMAND app SKIP_IF timer.stalled)
    """
    )
    app = (ROOT / "tests/consumer/example.cpp").read_text()
    user = project(body, "CXX", {"app.cpp": app}, package=repository(tmp_path / "git"))
    assert f"answers: {platform.machine()} FALSE" in user.configure().stdout
    user.make()
    assert "the clock is fine" in user.test()


def test_an_installed_command_saves_a_subdirectory_from_building_one(project, prefix):
    user = project(ASK, package=f'add_subdirectory("{ROOT}" hwquirk)')
    output = user.configure(f"-DHWQUIRK_EXECUTABLE={prefix}/bin/hwquirk").stdout
    assert f"answers: {platform.machine()} FALSE" in output
    assert "building its" not in output

"""Each export, read by its real consumer, with a device name that would break a careless one."""

import json
import re

import pytest
from harness import run, tool, with_facts
from projects import RECORDED, Project, call

NAME = "a \"b\" 'c' $(touch x) `d` ${e} ]] ]=] \\ ??/ */ ;f é<<EOF"
FACTS = {
    "device.name": NAME,
    "timer.granularity_ns": 4000,
    "team.usable_cpus": 3,
    "timer.advances": {"unknown": "busy"},
}


@pytest.fixture
def export(manifest, tmp_path):
    def to_file(kind, name, facts=None):
        source = with_facts(manifest, tmp_path, {**FACTS, **(facts or {})})
        result = run("export", "--manifest", source, "--format", kind, "-o", tmp_path / name)
        assert result.returncode == 0, result.stderr
        return tmp_path / name

    return to_file


def test_cmake(export, tmp_path):
    script = export("cmake", "answers.cmake")
    with script.open("a") as file:
        file.write(
            'message("${HWQUIRK_DEVICE_NAME}|${HWQUIRK_TIMER_COARSE}|"'
            ' "${HWQUIRK_TIMER_STALLED}|${HWQUIRK_TIMER_ADVANCES}")'
        )
    assert call("cmake", "-P", script).stdout == f"{NAME}|present|unknown|\n"


def test_env(export, tmp_path):
    script = 'printf "%s|" "$HWQUIRK_DEVICE_NAME" "$HWQUIRK_TIMER_STALLED"'
    script += ' "${HWQUIRK_TIMER_ADVANCES-unset}"'
    result = call(
        "sh",
        "-c",
        f". {export('env', 'env.sh')}; {script}",
        env={"HWQUIRK_TIMER_ADVANCES": "true"},
        cwd=tmp_path,
    )
    assert result.stdout == f"{NAME}|unknown|unset|"
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(("compiler", "standard"), [("gcc", "c99"), ("g++", "c++17")])
def test_header(export, tmp_path, compiler, standard):
    export("header", "quirks.h")

    def build(code, check=True):
        (tmp_path / "app.c").write_text(
            f'#include <stdio.h>\n#include "quirks.h"\n#include "quirks.h"\n{code}\n'
        )
        flags = [
            f"-std={standard}",
            "-Wall",
            "-Wextra",
            "-Wpedantic",
            *(["-Werror"] if check else []),
        ]
        return call(compiler, *flags, "app.c", "-o", "app", cwd=tmp_path, check=check).returncode

    build("""
#if !HWQUIRK_TIMER_COARSE() || HWQUIRK_TIMER_STALLED_KNOWN() || HWQUIRK_TIMER_STALLED_OR(7) != 7
#error
#endif
#ifdef __cplusplus
using namespace hwquirk::answers;
static_assert(timer_coarse && team_usable_cpus == 3 && value_or(timer_stalled, 7) == 7);
#endif
int main(void) { return fputs(HWQUIRK_DEVICE_NAME(), stdout) < 0; }""")
    assert call(tmp_path / "app").stdout == NAME
    for misuse in (
        "#if HWQUIRK_TIMER_STALLED()\n#endif",
        "#if HWQUIRK_TIMER_CORASE()\n#endif",
        "int x = hwquirk::answers::timer_stalled;",
    ):
        assert build(misuse + "\nint main(void) { return 0; }", check=False) != 0


def test_keyval(export, tmp_path):
    export("keyval", "answers.cfg", {"device.vendor": "a#b"})
    (tmp_path / "meson.build").write_text("""project('user')
answers = import('keyval').load('answers.cfg')
message(answers['device.name'], answers['device.vendor'],
        answers['timer.coarse'], answers.get('timer.advances', 'none'))
""")
    output = call(tool("meson"), "setup", "build", cwd=tmp_path, env={"LC_ALL": "C.UTF-8"}).stdout
    assert f"Message: {NAME} a%23b present none\n" in output


def test_github(export):
    lines = export("github", "output", {"device.name": "a\nevil=1"}).read_text().splitlines()
    assert all(re.match(r"[a-z_][a-z0-9_]*=", line) for line in lines)
    assert {"timer_coarse=present", "timer_stalled=unknown", "device_name=a?evil=1"} <= set(lines)


def test_ctest_resources(export, tmp_path):
    body = """add_test(NAME fits COMMAND sh -c "echo got $CTEST_RESOURCE_GROUP_0_CPUS")
    add_test(NAME too_large COMMAND true)
    set_tests_properties(fits PROPERTIES RESOURCE_GROUPS cpus:3)
    set_tests_properties(too_large PROPERTIES RESOURCE_GROUPS cpus:4)"""
    user = Project(tmp_path, "", body, package="")
    user.configure()
    output = user.test(
        "--resource-spec-file", export("ctest-resources", "resources.json"), check=False
    )
    assert "got id:0,slots:3" in output
    assert "too_large (Not Run)" in output
    gpu = run("export", "--format", "ctest-resources", "--manifest", RECORDED / "lavapipe-22.json")
    assert json.loads(gpu.stdout)["local"] == [{"vulkan": [{"id": "0", "slots": 1}]}]


def test_slurm(export):
    features = export("slurm", "features").read_text().strip().split(",")
    assert all(re.fullmatch(r"[A-Za-z_=][A-Za-z0-9_.=]*", feature) for feature in features)
    assert {"hwq_timer_coarse", "hwq_no_timer_zero_period"} <= set(features)
    assert not any("timer_stalled" in feature for feature in features)


@pytest.mark.parametrize("name", [NAME, "-" * 9, "x" * 200 + "!"])
def test_nfd(export, name):
    lines = export("nfd", "labels", {"device.name": name}).read_text().splitlines()
    part = r"[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?"
    assert all(
        re.fullmatch(rf"hwquirk\.feature\.node\.kubernetes\.io/{part}=({part})?", line)
        for line in lines
    )
    assert "hwquirk.feature.node.kubernetes.io/timer.coarse=present" in lines

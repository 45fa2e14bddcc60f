"""Each way to install, the examples, and the helpers under their real frameworks."""

import re
import sys

import pytest
from drivers import lavapipe
from harness import BUILD, ONE_CPU, ROOT, run, tool, two_cpus
from projects import Project, call

EXAMPLES = sorted(path.parent.name for path in (ROOT / "examples").glob("*/CMakeLists.txt"))


def build_and_test(example, prefix, folder, env=None):
    call(
        "cmake",
        "-GNinja",
        "-S",
        ROOT / "examples" / example,
        "-B",
        folder,
        f"-DCMAKE_PREFIX_PATH={prefix}",
        env=env,
    )
    call("cmake", "--build", folder)
    assert "100% tests passed" in call("ctest", "--test-dir", folder, env=env).stdout


@pytest.fixture(scope="module")
def examples_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example(example, prefix, tmp_path, examples_cache):
    env = {
        **lavapipe(),
        "OCL_ICD_VENDORS": str(examples_cache),
        "HWQUIRK_CACHE_DIR": str(examples_cache),
    }
    build_and_test(example, prefix, tmp_path / "build", env)


@pytest.mark.parametrize("kind", ["DEB", "TGZ"])
def test_a_package_probes_and_serves_a_project(kind, tmp_path):
    tool("dpkg-shlibdeps")
    call("cpack", "-G", kind, "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    if kind == "DEB":
        (package,) = tmp_path.glob("*.deb")
        assert "libhwloc" in call("dpkg-deb", "-f", package, "Depends").stdout
        call("dpkg-deb", "-x", package, tmp_path / "root")
    else:
        (tmp_path / "root").mkdir()
        call("tar", "-xf", *tmp_path.glob("*.tar.gz"), "-C", tmp_path / "root")
    (prefix,) = (tmp_path / "root").iterdir()
    assert "Quirks:" in call(prefix / "bin/hwquirk", "probe", "--device", "cpu").stdout
    build_and_test("clock_rate", prefix, tmp_path / "build")


def test_pkg_config(prefix, tmp_path):
    (description,) = prefix.glob("lib*/**/hwquirk.pc")
    env = {"PKG_CONFIG_PATH": str(description.parent)}
    flags = call(tool("pkg-config"), "--cflags", "--libs", "hwquirk", env=env).stdout.split()
    call("g++", "-std=c++17", ROOT / "tests/consumer/example.cpp", *flags, "-o", tmp_path / "app")
    assert "usable CPUs" in call(tmp_path / "app").stdout


def test_the_man_page_and_the_manual_name_every_command_and_flag(prefix):
    page = call(
        tool("man"),
        "--warnings",
        "-l",
        prefix / "share/man/man1/hwquirk.1",
        env={"MANWIDTH": "9999", "LC_ALL": "C"},
    ).stdout
    assert "warning" not in page
    commands = [*re.findall(r"^  ([a-z]+) ", run("--help").stdout, re.M), "db list", "db check"]
    assert len(commands) > 10
    flags = {
        flag
        for command in commands
        for flag in re.findall(r"--[a-z-]+", run(*command.split(), "--help").stdout)
    }
    for text in (page, (ROOT / "docs/commands.md").read_text()):
        assert [word for word in (*commands, *flags) if word not in text] == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ex", {"explain", "export"}),
        ("has timer.coa", {"timer.coarse"}),
        ("db l", {"list"}),
        ("export --format ct", {"ctest-resources"}),
        ("run --sk", {"--skip-if"}),
    ],
)
def test_bash_completion(prefix, cache, line, expected):
    script = f""". {prefix}/share/bash-completion/completions/hwquirk
    COMP_WORDS=(hwquirk {line}); COMP_CWORD={len(line.split())}
    _hwquirk {prefix}/bin/hwquirk "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
    echo "${{COMPREPLY[@]}}" """
    assert set(call("bash", "-c", script).stdout.split()) == expected
    assert not cache.exists()


@two_cpus
def test_the_doctest_and_googletest_helpers(prefix, tmp_path):
    body = """
    find_package(GTest REQUIRED)
    foreach(name doctest gtest)
      add_executable(with_${name} "${TESTS}/with_${name}.cpp")
      target_link_libraries(with_${name} PRIVATE hwquirk::hwquirk)
      hwquirk_add_test(NAME ${name} COMMAND with_${name})
    endforeach()
    target_link_libraries(with_gtest PRIVATE GTest::gtest_main)
    """
    user = Project(tmp_path, prefix, body, "CXX")
    user.configure(f"-DTESTS={ROOT}/tests/consumer")
    user.make()
    output = user.test(under=ONE_CPU)
    assert re.search(r"1 passed \| 0 failed \| 2 skipped", output)
    assert "[  SKIPPED ] 2 tests" in output
    assert "[  PASSED  ] 1 test" in output
    assert output.count("it needs team.usable_cpus>=2, and team.usable_cpus is 1") == 2


@two_cpus
def test_the_pytest_plugin(prefix, tmp_path):
    (tmp_path / "test_user.py").write_text("""from pytest import mark
@mark.hwquirk_skip_if("timer.stalled", "team.fewer_cpus_than_reported")
def test_skipped(): assert False
@mark.hwquirk_needs("team.usable_cpus>=2", device="cpu")
def test_needy(): assert False
@mark.hwquirk_skip_if("timer.stalled")
def test_runs(): pass
@mark.hwquirk_xfail_if("team.fewer_cpus_than_reported")
def test_fails(): assert False
@mark.hwquirk_xfail_if("team.fewer_cpus_than_reported")
def test_fixed(): pass
@mark.hwquirk_skip_if("timer.staled")
def test_misspelt(): pass
""")
    env = {
        "PYTHONPATH": f"{prefix}/lib/python3/dist-packages",
        "HWQUIRK_EXECUTABLE": f"{prefix}/bin/hwquirk",
    }
    command = [
        *ONE_CPU,
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "pytest_hwquirk",
        "--strict-markers",
        "-ra",
    ]
    output = call(*command, "-k", "not misspelt", env=env, cwd=tmp_path, check=False).stdout
    assert "1 failed, 1 passed, 2 skipped, 1 deselected, 1 xfailed" in output
    assert "XPASS(strict)" in output
    assert "team.fewer_cpus_than_reported is present" in output
    assert (
        "did you mean 'timer.stalled'" in call(*command, env=env, cwd=tmp_path, check=False).stdout
    )

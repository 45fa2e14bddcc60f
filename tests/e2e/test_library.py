"""An outside C++17 project, built against an install that has been moved."""

import subprocess

import pytest
from harness import ROOT, run


@pytest.fixture(scope="module")
def project(tmp_path_factory, prefix):
    folder = tmp_path_factory.mktemp("consumer")
    subprocess.check_call(
        [
            "cmake",
            "-GNinja",
            "-S",
            ROOT / "tests/consumer",
            "-B",
            folder,
            f"-DCMAKE_PREFIX_PATH={prefix}",
        ]
    )
    subprocess.check_call(["cmake", "--build", folder])
    return folder


def test_the_readme_program_reads_the_cache(project, prefix):
    assert (ROOT / "tests/consumer/example.cpp").read_text() in (ROOT / "README.md").read_text()
    cpus = run("get", "team.usable_cpus", binary=prefix / "bin/hwquirk").stdout.strip()
    assert run(binary=project / "example").stdout == f"{cpus} usable CPUs; the clock is fine\n"


def test_the_library_reports_a_miss_and_never_probes(project, cache):
    result = run(binary=project / "queries")
    assert result.returncode == 0
    assert "before: no manifest is cached" in result.stdout
    assert not cache.exists()


def test_queries_work_before_main_after_it_and_across_threads(project, manifest):
    result = run(binary=project / "queries", env={"HWQUIRK_MANIFEST": str(manifest)})
    assert (result.returncode, result.stdout) == (0, "before: linux\nafter: linux 1\n")


def test_a_program_that_openmp_has_pinned_finds_its_job(project, monkeypatch):
    monkeypatch.setenv("OMP_PROC_BIND", "true")
    cpus = run("get", "team.usable_cpus").stdout.strip()
    assert (
        run(binary=project / "example_with_openmp").stdout
        == f"{cpus} usable CPUs; the clock is fine\n"
    )


def test_the_library_brings_no_dependencies(project):
    libraries = subprocess.check_output(["ldd", project / "example"], text=True)
    assert not any(name in libraries for name in ("hwloc", "pfm", "fmt", "toml", "gomp"))

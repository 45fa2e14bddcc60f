import os
import tempfile

import pytest
from harness import BUILD, probe, run
from projects import call


@pytest.fixture(scope="session", autouse=True)
def clean_environment():
    for name in list(os.environ):
        if name.startswith(("HWQUIRK_", "OMP_", "GOMP_", "XDG_CACHE", "VK_", "OCL_", "ROCM_")):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # Unlike pytest's own, other users can enter it.
        os.environ["OPEN_TMP"] = os.environ["POCL_CACHE_DIR"] = folder
        yield


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HWQUIRK_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def native():
    return probe()


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    path = tmp_path_factory.mktemp("manifest") / "machine.json"
    assert run("probe", "--device", "cpu", "-o", path).returncode == 0
    return path


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An install that has been moved."""
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")

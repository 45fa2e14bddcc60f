"""Selects one GPU driver at a time, with its disk caches off."""

import functools
import os
from pathlib import Path

import pytest
from harness import BUILD, probe_all

NO_CACHES = {"MESA_SHADER_CACHE_DISABLE": "true", "POCL_KERNEL_CACHE": "0"}
STAND_IN = BUILD / "tests/stand_in"


def installed(folder, pattern):
    found = sorted(Path(folder).glob(pattern))
    return str(found[0]) if found else pytest.skip(f"there is no {folder}/{pattern}")


def named(variable):
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set: see docs/extending.md")


def lavapipe(prefix="/usr"):
    icd = installed(f"{prefix}/share/vulkan/icd.d", "lvp_icd*.json")
    return {"VK_ICD_FILENAMES": icd, **NO_CACHES}


def opencl(driver):
    icd = installed("/etc/OpenCL/vendors", f"{driver}.icd")
    return {"OCL_ICD_VENDORS": icd, "RUSTICL_ENABLE": "llvmpipe", **NO_CACHES}


def faulty_lavapipe(fault):
    layer = {"VK_LAYER_PATH": str(BUILD / "tests/layers"), "INJECT": fault}
    return {**lavapipe(), **layer, "VK_INSTANCE_LAYERS": "VK_LAYER_hwquirk_faults"}


def stand_in_runtime(api, fault):
    installed(STAND_IN / "lib", "libcuda.so.1" if api == "cuda" else "libamdhip64.so.5")
    folders = {"ROCM_PATH": str(STAND_IN), "CUDA_PATH": str(STAND_IN)}
    return {**folders, "INJECT": fault, "STAND_IN_CACHE": os.environ["OPEN_TMP"]}


def probe_one(api, *args, **options):
    devices = probe_all("--device", api, *args, **options)
    assert list(devices) == [f"{api}0"]
    return devices[f"{api}0"]


@functools.cache
def healthy_lavapipe():
    return probe_one("vulkan", env=faulty_lavapipe("none"))


def only_version(device, prefix):
    """A bug belongs to the releases that it was seen in."""
    version = device["device.driver_version"]
    if not version.startswith(prefix):
        pytest.skip(f"this was seen in {prefix}x, and the driver is {version}")
    return device

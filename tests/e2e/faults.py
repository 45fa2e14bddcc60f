"""Every injected fault, and the quirks that it must give. The tests and stability.py share them."""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from drivers import faulty_lavapipe, stand_in_runtime
from harness import BUILD, ONE_CPU, inject, probe_all, two_cpus

LARGE_TIMER_SLACK = ["sh", "-c", 'echo 30000000 >/proc/self/timerslack_ns && exec "$@"', "sh"]


def broken_driver(api, fault):
    """The variables that select one driver, which fails as it loads."""
    library = str(BUILD / "tests/libbroken_driver.so")
    folder = Path(tempfile.mkdtemp(dir=os.environ["OPEN_TMP"]))
    if api == "opencl":
        (folder / "bad.icd").write_text(library + "\n")
        return {"OCL_ICD_VENDORS": str(folder), "INJECT": fault}
    icd = {"file_format_version": "1.0.0", "ICD": {"library_path": library, "api_version": "1.1.0"}}
    (folder / "bad.json").write_text(json.dumps(icd))
    return {"VK_ICD_FILENAMES": str(folder / "bad.json"), "INJECT": fault}


@dataclass(frozen=True)
class Fault:
    injector: str
    name: str
    areas: str
    gives: str = ""  # With none, it is a control.
    needs_two_cpus: bool = False

    def __str__(self):
        return f"{self.injector}-{self.name or 'none'}"

    @property
    def quirks(self):
        return set(self.gives.split())

    def setting(self):
        """The API, and how to run the probe."""
        match self.injector.split("_"):
            case ["vulkan"]:
                return "vulkan", {"env": faulty_lavapipe(self.name)}
            case ["hip"]:
                return "hip", {"env": stand_in_runtime("hip", self.name)}
            case ["loading", api]:
                return api, {"env": broken_driver(api, self.name)}
            case ["slack"]:
                return "cpu", {"under": LARGE_TIMER_SLACK}
            case ["counter"]:
                return "cpu", {
                    "binary": BUILD / "tests/hwquirk_faulty_counter",
                    "env": {"INJECT": self.name},
                    "under": ONE_CPU if self.name == "stops_when_idle" else (),
                }
        return "cpu", {"env": inject(self.injector, self.name)}

    def probe(self, *args, env=None):
        api, options = self.setting()
        options["env"] = options.get("env", {}) | (env or {})
        timeout = ["--timeout", "1"] if "hang" in self.name else []
        (device,) = probe_all(
            "--device", api, "--only", self.areas, *timeout, *args, **options
        ).values()
        return device


COARSE = "timer.coarse timer.resolution_overstated"
STALLED = "timer.stalled timer.bad_first_read"
SMALL_TEAMS = "team.below_claimed team.at_most_256"
FAULTS = [
    Fault("clock", "", "timer"),
    Fault("clock", "fast_half_percent", "timer"),
    Fault("clock", "fine_100ns", "timer", "timer.resolution_overstated"),
    Fault("clock", "coarse_1us", "timer", COARSE),
    Fault("clock", "coarse_4ms", "timer", COARSE),
    Fault("clock", "backward", "timer", "timer.backwards"),
    Fault("clock", "skewed", "timer", "timer.backwards", needs_two_cpus=True),
    Fault("clock", "system_call", "timer", "timer.slow_read"),
    Fault("clock", "fast_2_percent", "timer", "timer.wrong_rate"),
    Fault("clock", "zero", "timer", STALLED),
    Fault("clock", "counts_reads", "timer", "timer.stalled"),
    Fault("clock", "first_zero", "timer", "timer.bad_first_read"),
    Fault("clock", "zero_resolution", "timer", "timer.zero_period"),
    Fault("clock", "short_sleep", "timer", "timer.early_wakeup"),
    Fault("clock", "crash", "timer", "driver.crash"),
    Fault("clock", "exit", "timer", "driver.crash"),
    Fault("clock", "hang", "timer", "driver.hang"),
    Fault("slack", "30ms", "timer", "timer.sleep_overshoot"),
    Fault("counter", "", "timer"),
    Fault("counter", "skewed", "timer", "timer.counter_backwards", needs_two_cpus=True),
    Fault("counter", "coarse", "timer", "timer.counter_coarse"),
    Fault("counter", "wrong_claim", "timer", "timer.counter_wrong_frequency"),
    Fault("counter", "zero_claim", "timer", "timer.zero_period"),
    Fault(
        "counter",
        "stops_when_idle",
        "timer",
        "timer.counter_not_invariant timer.counter_wrong_frequency",
    ),
    Fault("math", "", "math"),
    Fault("math", "flush", "math", "math.denormals_flushed"),
    Fault("math", "unfused", "math", "math.fma_unfused"),
    Fault("math", "naive_tanh", "math", "math.tanh_nan math.inaccurate_libm"),
    Fault("math", "naive_reduction", "math", "math.inaccurate_libm"),
    Fault("atomic", "", "atomic", needs_two_cpus=True),
    Fault("atomic", "unlocked_add", "atomic", "atomic.lost_updates", needs_two_cpus=True),
    Fault("thread", "no_threads", "team", "team.thread_limit team.openmp_aborts"),
    *(
        Fault(f"loading_{api}", name, "identity", f"driver.{quirk}")
        for api in ("vulkan", "opencl")
        for name, quirk in [("crash", "crash"), ("exit", "crash"), ("hang", "hang")]
    ),
    Fault("vulkan", "fast_timestamps", "timer", "timer.wrong_rate"),
    Fault("vulkan", "slow_timestamps", "timer", "timer.wrong_rate"),
    Fault("vulkan", "zero_timestamps", "timer", STALLED),
    Fault("vulkan", "coarse_timestamps", "timer", "timer.coarse"),
    Fault("vulkan", "backward_timestamps", "timer", "timer.backwards"),
    Fault("vulkan", "late_timebase", "timer", "timer.bad_first_read"),
    Fault("vulkan", "narrow_timestamps", "timer", "timer.timestamps_wrap"),
    Fault("vulkan", "no_timestamps", "timer", "timer.no_timestamps"),
    Fault("vulkan", "zero_period", "timer", "timer.zero_period"),
    Fault("vulkan", "crash_timestamps", "timer", "driver.crash"),
    Fault("vulkan", "lose_timestamps", "timer", "driver.crash"),
    Fault("vulkan", "hang_timestamps", "timer", "driver.hang"),
    Fault("vulkan", "refuse_shared", "team", "team.shared_memory_below_claimed"),
    Fault(
        "vulkan", "claim_wide_subgroups", "team", "team.subgroup_size_differs team.wide_subgroups"
    ),
    Fault("vulkan", "wrong_shuffle", "team", "team.subgroup_operation_wrong"),
    Fault("vulkan", "wrong_large", "team", SMALL_TEAMS),
    Fault("vulkan", "refuse_large", "team", SMALL_TEAMS),
    Fault("vulkan", "lose_large", "team,math", "team.below_claimed driver.crash"),
    Fault("vulkan", "exit_large", "team", f"{SMALL_TEAMS} driver.crash"),
    Fault("vulkan", "add_is_or", "atomic", "atomic.lost_updates atomic.no_int64"),
    Fault("vulkan", "unsigned_max", "atomic", "atomic.lost_updates"),
    Fault("vulkan", "tanh_overflows", "math", "math.tanh_nan"),
    Fault("vulkan", "unsigned_remainder", "math", "math.signed_remainder_unsigned"),
    Fault("vulkan", "narrow_types", "math", "math.no_f64 math.no_int64"),
    Fault("vulkan", "refuse_all", "kernel", "kernel.unusable"),
    Fault("vulkan", "no_dispatch", "kernel,team,atomic", "kernel.unusable"),
    Fault("vulkan", "crash", "kernel", "driver.crash"),
    Fault("vulkan", "exit", "kernel", "driver.crash"),
    Fault("vulkan", "lose", "kernel", "driver.crash"),
    Fault("vulkan", "hang", "kernel", "driver.hang"),
    *(
        Fault("hip", *row, needs_two_cpus=True)
        for row in [
            ("reductions", "team", SMALL_TEAMS),
            ("ballot_32", "team", "team.subgroup_operation_wrong"),
            ("clock_20_bits", "timer", "timer.kernel_clock_narrow"),
            ("zero_period", "timer", "timer.zero_period"),
            ("lose", "kernel", "driver.crash"),
            ("hang", "atomic", "driver.hang"),
            ("no_pcie_atomics", "atomic", "atomic.lost_updates"),
            ("complex_atomics", "atomic", "atomic.lost_updates"),
            ("unsafe_atomics", "atomic", "atomic.unsafe_float_lost"),
            ("min_returns_new", "atomic", "atomic.wrong_return_value atomic.no_float_min_max"),
            (
                "float_atomics",
                "atomic",
                "atomic.lost_updates atomic.no_float_add atomic.unsafe_float_lost",
            ),
        ]
    ),
]


def each_fault(*injectors):
    """Gives a test the `fault` argument."""
    return pytest.mark.parametrize(
        "fault",
        [
            pytest.param(fault, id=str(fault), marks=[two_cpus] if fault.needs_two_cpus else [])
            for fault in FAULTS
            if fault.injector in injectors
        ],
    )

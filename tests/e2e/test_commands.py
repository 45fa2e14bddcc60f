import json
import os
import pty
import signal
import time
from pathlib import Path

import pytest
from harness import ONE_CPU, inject, probe, root_only, run, start, two_cpus, unprivileged


def answer(*args, **options):
    result = run(*args, **options)
    return result.returncode, result.stdout.strip()


def test_has_prints_the_word_and_exits_by_it(tmp_path):
    path = tmp_path / "m.json"
    run(
        "probe", "--device", "cpu", "--only", "timer", "-o", path, env=inject("clock", "coarse_1us")
    )
    assert answer("has", "timer.coarse", "--manifest", path) == (0, "present")
    assert answer("has", "timer.stalled", "--manifest", path) == (1, "absent")
    assert answer("has", "math.tanh_nan", "--manifest", path) == (3, "unknown")
    assert answer("has", "math.tanh_nan", "--manifest", path, "--unknown", "absent") == (
        1,
        "absent",
    )
    assert answer("has", "timer.stalled", "--manifest", path, "--unknown", "present") == (
        1,
        "absent",
    )
    assert answer("has", "timer.stalled", "--manifest", path, "--device", "hip") == (3, "unknown")
    assert answer("has", "timer.coarse", env={"HWQUIRK_MANIFEST": str(path)}) == (0, "present")
    assert answer("get", "timer.step_ns", "--manifest", path) == (0, "1000")
    assert answer("get", "timer.advances", "--manifest", path) == (0, "true")
    assert answer("get", "team.max_size", "--manifest", path) == (3, "")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["has", "timer.corse"], "did you mean 'timer.coarse'"),
        (["get", "team.maxsize"], "did you mean 'team.max_size'"),
        (["explain", "timer.stall"], "did you mean 'timer.stalled'"),
        (["has", "timer.step_ns"], "is a fact"),
        (["get", "cpu.family", "--device", "hip"], "does not apply"),
        (["has", "timer.coarse", "--device", "tpu"], "is not a device"),
        (["has", "timer.coarse", "--unknown", "maybe"], "--unknown"),
        (["has", "timer.coarse", "--manifest", ""], "empty"),
        (["has"], "QUIRK"),
        (["probe", "--only", "timers"], "there is no area 'timers'"),
        (["probe", "--timeout", "0"], "--timeout"),
        (["probe", "--timeout", "nan"], "--timeout"),
        (
            ["probe", "--only", "cpu", "-o", "/no/such/folder/m.json"],
            "/no/such/folder/m.json: cannot write",
        ),
        (["frobnicate"], "frobnicate"),
        ([], "Usage"),
    ],
)
def test_errors_exit_2(args, message, manifest):
    result = run(*args, env={"HWQUIRK_MANIFEST": str(manifest)})
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_explain_gives_evidence_rule_workaround_and_sources(manifest):
    text = run("explain", "timer.coarse", "--manifest", manifest).stdout
    for part in (
        "timer.coarse: absent",
        "timer.granularity_ns = ",
        ">= 1000",
        "Workaround:",
        "https://",
    ):
        assert part in text
    assert "libatomic.so" in run("explain", "atomic.add_i128", "--manifest", manifest).stdout


def test_summary_leads_with_the_worst_and_fits_a_screen():
    env = {**inject("clock", "zero"), "OMP_THREAD_LIMIT": "2"}
    result = run("probe", "--device", "cpu", env=env, under=["prlimit", "--as=400000000", *ONE_CPU])
    lines = result.stdout.splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines[:-1])) <= 80
    assert result.stdout.index("timer.bad_first_read") < result.stdout.index("timer.stalled")
    assert "Do: Read the clock once" in result.stdout
    assert "team.thread_limit" in result.stdout
    assert result.stderr == ""


def test_report_has_every_fact_and_no_control_characters(manifest, tmp_path):
    data = json.loads(manifest.read_text())
    data["devices"]["cpu"]["facts"]["device.name"]["value"] = "evil\x1b[2J\x9b\nname"
    (tmp_path / "m.json").write_text(json.dumps(data))
    assert run("report", tmp_path / "m.json", "-o", tmp_path / "out.txt").returncode == 0
    text = (tmp_path / "out.txt").read_text()
    assert "evil?[2J??name" in text
    assert all(f"\n{fact} = " in text for fact in data["devices"]["cpu"]["facts"])


@two_cpus
def test_check_names_what_changed(manifest):
    assert run("check", manifest).returncode == 0
    for options, part in [
        ({"under": ONE_CPU}, "allowed_cpus"),
        ({"env": inject("clock")}, "preloads"),
        ({"env": {"OMP_NUM_THREADS": "2"}}, "openmp_variables"),
        ({"under": ["prlimit", "--stack=4000000"]}, "stack_limit"),
    ]:
        status, text = answer("check", manifest, **options)
        assert (status, len(text.splitlines())) == (1, 1)
        assert part in text


def test_check_compares_only_what_was_covered(tmp_path):
    run("probe", "--device", "cpu", "--only", "timer", "-o", tmp_path / "m.json")
    assert run("check", tmp_path / "m.json", env={"OMP_NUM_THREADS": "2"}).returncode == 0


def test_thorough_gathers_more(native):
    reads = probe("--only", "timer", "--thorough").evidence("timer.backward_steps")["reads"]
    assert reads == 10 * native.evidence("timer.backward_steps")["reads"]


@root_only
def test_an_ordinary_user_probes_into_the_home_cache():
    user = unprivileged()
    result = run("probe", "--device", "cpu", **user)
    assert result.returncode == 0
    assert user["env"]["HOME"] + "/.cache/hwquirk/cpu-" in result.stdout
    assert answer("has", "timer.stalled", **user) == (1, "absent")


def test_progress_shows_on_a_terminal_and_is_erased():
    screen, terminal = pty.openpty()
    run("probe", "--device", "cpu", "--only", "math", stderr=terminal, env={"TERM": "xterm"})
    shown = os.read(screen, 65536)
    assert b"math.functions" in shown
    assert shown.endswith(b"\r\x1b[K")


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "gone"


def stopped_child_of(pid):
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            if path.read_text().rpartition(")")[2].split()[:2] == ["T", str(pid)]:
                return path.parent.name
        except OSError:
            continue
    return None


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_child_and_the_old_manifest(number, tmp_path):
    path = tmp_path / "m.json"
    path.write_text("previous")
    with start(
        "probe",
        "--only",
        "timer",
        "-o",
        path,
        env=inject("clock", "stopped"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        child = eventually(lambda: stopped_child_of(process.pid))
        process.send_signal(number)
        assert process.wait() == -number
    eventually(lambda: state_of(child) in ("gone", "Z"))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["previous"]


def test_an_answer_that_cannot_be_delivered_is_an_error(manifest):
    with open("/dev/full", "w") as full:
        assert run("get", "cpu.architecture", "--manifest", manifest, stdout=full).returncode == 2

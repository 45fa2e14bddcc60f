import json
import subprocess
import sys

import pytest
from harness import ROOT, devices_in, root_only, run


def edited(change):
    def apply(text):
        data = json.loads(text)
        change(data)
        return json.dumps(data)

    return apply


def set_fact(fact, value):
    return edited(lambda data: data["devices"]["cpu"]["facts"][fact].update(value=value))


def explode_axes(data):
    axes = {name: [str(n) for n in range(1000)] for name in "abc"}
    data["declarations"]["x.{a}_{b}_{c}"] = {**data["declarations"]["cpu.family"], "axes": axes}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "empty"),
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: "hello", "not valid JSON"),
        (lambda text: "[1]", "wrong type"),
        (lambda text: "{}", "not a manifest"),
        (lambda text: "[" * 1_000_000, "too deep"),
        (lambda text: text + " " * (32 << 20), "too large"),
        (lambda text: "[" + "0," * 3_000_000 + "0]", "too large"),
        (edited(lambda data: data.update(format_version=2)), "newer"),
        (edited(lambda data: data.update(devices=[])), "/devices has the wrong type"),
        (edited(lambda data: data.pop("quirks")), 'lacks "quirks"'),
        (edited(explode_axes), "more than 20000 facts"),
        (set_fact("team.max_size", "many"), "team.max_size has the wrong type"),
        (set_fact("team.max_size", 1.5), "team.max_size/value has the wrong type"),
        (set_fact("team.max_size", 2**63), "64-bit integer"),
    ],
)
@pytest.mark.parametrize("command", [["has", "timer.coarse", "--manifest"], ["check"], ["report"]])
def test_a_bad_manifest_exits_2_with_its_name_and_the_cause(
    damage, cause, command, manifest, tmp_path
):
    path = tmp_path / "bad.json"
    path.write_text(damage(manifest.read_text()))
    result = run(*command, path, under=["prlimit", "--as=200000000"])
    assert (result.returncode, result.stdout) == (2, "")
    assert f"{path}: " in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/no/file", "No such file"), ("/", "directory"), ("/dev/zero", "too large")],
)
def test_what_is_not_a_file(path, cause):
    result = run("get", "cpu.family", "--manifest", path)
    assert result.returncode == 2
    assert cause in result.stderr


def test_bom_crlf_and_blank_lines_read_as_clean(manifest, tmp_path):
    path = tmp_path / "saved.json"
    path.write_bytes(b"\xef\xbb\xbf\r\n" + manifest.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert run("report", path).stdout == run("report", manifest).stdout != ""


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/fixtures/manifest-v*.json")), ids=lambda p: p.name
)
def test_every_released_format_opens_whole(path):
    for name, device in devices_in(path.read_text()).items():
        query = ["--manifest", path, "--device", name]
        for quirk in device.verdicts:
            assert run("has", quirk, *query).stdout.strip() == device.state(quirk)
        for fact, record in device.facts.items():
            value = record.get("value", "")
            expected = json.dumps(value) if isinstance(value, bool) else str(value)
            assert run("get", fact, *query).stdout.strip() == expected


def test_a_failed_write_leaves_the_previous_manifest(tmp_path):
    path = tmp_path / "m.json"
    path.write_text("previous")
    result = run(
        "probe", "--device", "cpu", "--only", "cpu", "-o", path, under=["prlimit", "--fsize=1000"]
    )
    assert result.returncode == 2
    assert f"{path}: cannot write: File too large" in result.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["previous"]


@root_only
def test_a_full_disk_leaves_the_previous_manifest(tmp_path):
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode != 0:
        pytest.skip("mount namespaces are not allowed here")
    script = """mount -t tmpfs -o size=16k none "$0"; cd "$0"; echo previous >m
        "$@"; echo $?; ls -A; cat m"""
    result = run(
        "probe",
        "--device",
        "cpu",
        "--only",
        "cpu",
        "-o",
        "m",
        under=["unshare", "--mount", "sh", "-c", script, tmp_path],
    )
    assert result.stdout.split() == ["2", "m", "previous"]
    assert "No space left" in result.stderr


def test_output_follows_a_link_and_keeps_the_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("previous")
    target.chmod(0o600)
    link.symlink_to("target")
    assert run("probe", "--device", "cpu", "--only", "cpu", "-o", link).returncode == 0
    assert link.is_symlink()
    assert "cpu" in devices_in(target.read_text())
    assert target.stat().st_mode & 0o777 == 0o600


def test_math_references_are_what_their_script_makes():
    made = subprocess.check_output(
        [sys.executable, ROOT / "scripts/make_math_references.py"], text=True
    )
    assert made == (ROOT / "data/math_references.txt").read_text()

"""The shipped entries, and a site's own."""

import json
import re

import pytest
from harness import ROOT, devices_in, run, with_facts
from projects import RECORDED

SITE = ROOT / "tests/fixtures/rules-v1.toml"
ENTRY = """[[quirk]]
id = "site.test"
summary = "s"
workaround = "w"
severity = "slow"
applies_to = ["cpu"]
[[quirk.measured]]
"""
OVERRIDE = """[[override]]
quirk = "timer.stalled"
state = "present"
reason = "bad rack"
expires = {}
"""


def ask(command, name, manifest, *args, **options):
    return run(command, name, "--manifest", manifest, *args, **options)


def test_the_shipped_entries_pass_and_are_many():
    assert run("db", "check").returncode == 0
    assert len(run("db", "list").stdout.splitlines()) >= 100
    assert len(run("db", "list", "--basis", "measured").stdout.splitlines()) >= 60


def test_the_reference_is_up_to_date():
    expected = run("db", "reference").stdout
    assert (ROOT / "docs/reference.md").read_text() == expected, "run hwquirk db reference"


def test_list_filters_and_searches():
    assert "there is no area" in run("db", "list", "--area", "timr").stderr

    def listed(*args):
        return {line.split()[0] for line in run("db", "list", *args).stdout.splitlines()}

    assert listed("METAL.jl", "--basis", "known") == {"math.no_int128"}
    assert listed("--area", "kernel", "--device", "cpu") == set()
    assert listed("--area", "driver", "--severity", "hang") == {"driver.hang"}
    assert listed("--area", "site", "--db", SITE) == {"site.old_kernel"}
    assert "team.max_size" in listed("--facts", "largest", "team")


@pytest.mark.parametrize("recorded", sorted(RECORDED.glob("*.json")), ids=lambda path: path.stem)
def test_a_recorded_manifest_replays_and_no_known_block_contradicts_it(recorded):
    replayed = devices_in(run("judge", recorded).stdout)
    for name, then in devices_in(recorded.read_text()).items():
        now = replayed[name]
        assert {quirk: now.state(quirk) for quirk in then.verdicts} == {
            quirk: then.state(quirk) for quirk in then.verdicts
        }
        assert [
            quirk for quirk, verdict in now.verdicts.items() if verdict.get("contradicts_identity")
        ] == []
        assert now.facts == then.facts


@pytest.mark.parametrize(("vendor", "driver"), [("Apple", "Honeykrisp"), ("AMD", "MoltenVK")])
def test_metal_lacks_int128_by_identity(tmp_path, vendor, driver):
    facts = {
        "device.vendor": vendor,
        "device.driver": driver,
        "math.int128": {"unknown": "not run"},
    }
    path = with_facts(RECORDED / "lavapipe-22.json", tmp_path, facts, "vulkan0")
    verdict = devices_in(path.read_text())["vulkan0"].verdicts["math.no_int128"]
    assert (verdict["state"], verdict["basis"]) == ("present", "known")


@pytest.mark.parametrize(
    ("rule", "state"),
    [
        ('"device.driver" = { matches = "l?n*x" }', "present"),
        ('"device.driver" = { matches = ["a*", "inux"] }', "absent"),
        ('"device.driver" = { not_matches = "*z*", not_in = ["hurd"] }', "present"),
        ('"device.driver_version" = { gt = "6.9", lt = "6.10.2.1" }', "present"),
        ('"device.driver" = "linux"\n[[quirk.measured.except]]\n"cpu.model" = 7', "absent"),
        ('"device.driver" = "linux"\n[[quirk.measured.except]]\n"cpu.model" = 8', "present"),
        ('"device.driver" = "linux"\n[[quirk.measured.except]]\n"cpu.family" = 8', "unknown"),
        ('"cpu.family" = { not_in = [1] }', "unknown"),
    ],
)
def test_rules(manifest, tmp_path, rule, state):
    facts = {"device.driver_version": "6.10.2", "cpu.model": 7, "cpu.family": {"unknown": "hidden"}}
    (tmp_path / "site.toml").write_text(ENTRY + rule)
    result = ask(
        "has", "site.test", with_facts(manifest, tmp_path, facts), "--db", tmp_path / "site.toml"
    )
    assert result.stdout == state + "\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ENTRY + '"cpu.famly" = 6', "site.toml:8: 'cpu.famly' is not a fact"),
        (ENTRY + '"cpu.family" = { matches = "6" }', "site.toml:8: 'matches' does not apply"),
        (
            ENTRY.replace("site.test", "cpu.model") + '"cpu.family" = 6',
            "site.toml:2: 'id' is that of a fact",
        ),
        ((ENTRY + '"cpu.family" = 6\n') * 2, "site.toml:10: 'id' repeats site.test"),
        (
            '[[override]]\nquirk = "timer.coarse"\nstate = "absent"',
            "site.toml:1: 'reason' is missing",
        ),
        (
            '[[override]]\nquirk = "timer.corase"\nstate = "absent"\nreason = "r"',
            "site.toml:1: there is no quirk",
        ),
        (
            OVERRIDE.format('"soon"'),
            "site.toml:5: 'expires' must be a date",
        ),
        ("format_version = 2", "upgrade hwquirk"),
        ("a" + ".a" * 100_000 + " = 1", "site.toml:1: a line may hold"),
        ("a = " + "[" * 100_000, "site.toml:1:"),
        ("#" * (17 << 20), "too large"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_bad_rules_file_is_an_error_with_its_place(manifest, tmp_path, text, message):
    (tmp_path / "site.toml").write_text(text)
    for command in (["has", "timer.coarse", "--manifest", manifest, "--db"], ["db", "check"]):
        result = run(*command, tmp_path / "site.toml")
        assert result.returncode == 2
        assert message in result.stderr


def test_check_runs_a_sites_examples(tmp_path):
    assert run("db", "check", SITE).stdout == "1 entries and 2 overrides pass\n"
    (tmp_path / "site.toml").write_text(SITE.read_text().replace('"4.4.0"', '"6.1"'))
    result = run("db", "check", tmp_path / "site.toml")
    assert result.returncode == 2
    assert "site.old_kernel matching_example gives absent" in result.stderr


def test_a_file_as_windows_saves_it_reads_like_a_clean_one(manifest, tmp_path):
    saved = tmp_path / SITE.name
    saved.write_bytes(b"\xef\xbb\xbf" + SITE.read_bytes().replace(b"\n", b"\r\n"))
    clean, windows = (
        ask("explain", "site.old_kernel", manifest, "--db", path).stdout for path in (SITE, saved)
    )
    assert clean == windows
    assert "Zürich" in clean


def test_a_change_takes_effect_on_the_next_query_and_never_enters_the_cache(tmp_path, cache):
    env = {"HWQUIRK_DB": str(tmp_path)}
    (tmp_path / "site.toml").write_text(OVERRIDE.format("2999-01-01"))
    assert run("has", "timer.stalled", env=env).stdout == "present\n"
    text = " ".join(run("explain", "timer.stalled", env=env).stdout.split())
    assert "present (override): bad rack (site.toml:1, until 2999-01-01) Overrules: absent" in text
    assert run("has", "timer.stalled").stdout == "absent\n"

    (tmp_path / "site.toml").write_text(OVERRIDE.format("2001-01-01"))
    assert run("has", "timer.stalled", env=env).stdout == "absent\n"
    assert "expired on 2001-01-01" in run("explain", "timer.stalled", env=env).stdout
    assert "bad rack" not in next(cache.glob("*.json")).read_text()


def test_an_override_in_a_stored_manifest_expires_too(manifest, tmp_path):
    judged = tmp_path / "judged.json"
    run("judge", manifest, "--db", SITE, "-o", judged)
    assert devices_in(judged.read_text())["cpu"].verdicts["timer.stalled"]["basis"] == "override"
    assert ask("has", "timer.coarse", judged).stdout == "absent\n"  # Its `when` does not match.
    judged.write_text(judged.read_text().replace("2999-", "2001-"))
    assert ask("has", "timer.stalled", judged).stdout == "absent\n"


def test_the_manuals_site_quirk_skips_a_test(tmp_path):
    (tmp_path / "site.toml").write_text(
        re.search(r"```toml\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.S)[1]
    )
    env = {"HWQUIRK_DB": str(tmp_path / "site.toml")}
    assert run("db", "check", env=env).returncode == 0
    few = json.loads(run("get", "team.usable_cpus").stdout) < 64
    assert run("run", "--skip-if", "site.few_cpus", "--", "true", env=env).returncode == (
        77 if few else 0
    )

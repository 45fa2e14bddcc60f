"""diff, merge and reports, on recorded manifests and altered copies of them."""

import getpass
import json
import platform
import shutil

import pytest
from harness import ROOT, devices_in, run, tool, with_facts
from projects import RECORDED

ZEN, OLD, NEW = (RECORDED / f"{name}.json" for name in ("zen4-kvm", "lavapipe-22", "lavapipe-26"))
HOSTILE = "<img src=x onerror=\"document.title='hit'\"> | *a* [b](c) `d` '"


def merged(tmp_path, *files):
    assert run("merge", *files, "-o", tmp_path / "pool.json").returncode == 0
    return ["--manifest", tmp_path / "pool.json"]


def test_probes_of_an_unchanged_machine_diff_clean(manifest, tmp_path):
    for _ in range(5):
        run("probe", "--device", "cpu", "-o", tmp_path / "again.json")
        result = run("diff", manifest, tmp_path / "again.json")
        assert (result.returncode, result.stdout) == (0, "")


def test_diff_shows_what_a_driver_update_changed():
    result = run("diff", OLD, NEW)
    assert result.returncode == 1
    assert {
        "vulkan llvmpipe: kernel.loop_cap: present -> absent",
        "vulkan llvmpipe: math.fma_unfused: present -> absent",
        "vulkan llvmpipe: math.denormals_flushed: absent -> present",
        "vulkan llvmpipe: device.driver_version: 22.3.6 -> 26.2.3",
    } <= set(result.stdout.splitlines())
    assert "step_ns" not in result.stdout
    assert "vulkan llvmpipe: a device -> no such device" in run("diff", OLD, ZEN).stdout


def test_diff_ignores_load_and_indices(tmp_path):
    busy = with_facts(
        OLD, tmp_path, {"timer.advances": {"unknown": "busy", "transient": True}}, "vulkan0"
    )
    busy.write_text(busy.read_text().replace('"vulkan0"', '"vulkan3"'))
    assert run("diff", OLD, busy).returncode == 0


def test_a_pool_answers_the_worst_case_and_says_who_set_it(tmp_path):
    small = with_facts(
        ZEN, tmp_path, {"team.usable_cpus": 1, "timer.granularity_ns": 5000, "cpu.model": 1}
    )
    pool = merged(tmp_path, ZEN, small)
    devices_in(pool[1].read_text())
    assert run("get", "team.usable_cpus", *pool).stdout == "1\n"
    assert run("has", "timer.coarse", *pool).stdout == "present\n"
    assert run("get", "cpu.model", *pool).returncode == 3
    for name in ("team.usable_cpus", "timer.coarse"):
        assert small.name in run("explain", name, *pool).stdout
    for command in (["report"], ["export", "--format", "header"], ["run", "--", "true"]):
        assert run(command[0], *pool, *command[1:]).returncode == 0
    for command in ("check", "judge"):
        assert "a pool" in run(command, pool[1]).stderr


def test_a_device_that_some_machines_lack_is_never_called_fine(tmp_path):
    vulkan = [*merged(tmp_path, OLD, NEW), "--device", "vulkan"]
    assert run("get", "kernel.loop_iterations", *vulkan).stdout == "65535\n"
    merged(tmp_path, OLD, NEW, ZEN)
    assert run("has", "kernel.loop_cap", *vulkan).stdout == "present\n"
    assert run("has", "timer.stalled", *vulkan).stdout == "unknown\n"
    assert "zen4-kvm.json" in run("get", "team.max_size", *vulkan).stderr
    # Different devices still cover a pool together.
    merged(tmp_path, OLD, RECORDED / "rusticl-22.json")
    assert run("get", "team.max_size", *vulkan[:2], "--device", "gpu").stdout == "32\n"


def test_site_rules_on_a_pool(tmp_path):
    rules = tmp_path / "site.toml"
    rules.write_text((ROOT / "tests/fixtures/rules-v1.toml").read_text())
    pool = [*merged(tmp_path, ZEN, RECORDED / "zen5-kvm.json", "--db", rules), "--db", rules]
    rules.write_text("# Moved down.\n" + rules.read_text())
    for quirk in ("site.old_kernel", "timer.coarse"):
        assert run("has", quirk, *pool).stdout == "absent\n"
    on_one = rules.read_text().replace('"device.name" = "No such CPU"', '"cpu.family" = 26')
    rules.write_text(on_one.replace('"unknown"', '"present"'))
    assert run("has", "timer.coarse", *pool).stdout == "unknown\n"


def test_an_older_manifest_is_unknown_for_devices_that_a_quirk_has_gained():
    old = RECORDED / "zen5-kvm.json"
    assert run("has", "timer.coarse", "--device", "hip", "--manifest", old).returncode == 3
    assert run("explain", "timer.coarse", "--device", "hip", "--manifest", old).returncode == 0


def override(path, quirk, state, more=""):
    path.write_text(f'[[override]]\nquirk = "{quirk}"\nstate = "{state}"\nreason = "r"\n{more}\n')
    return ["--db", path]


@pytest.mark.parametrize("name", ["aa.json", "zz.json"])
def test_a_pools_absent_ends_with_a_members_override(tmp_path, name):
    coarse = with_facts(ZEN, tmp_path, {"timer.granularity_ns": 5000})
    rules = override(tmp_path / "site.toml", "timer.coarse", "absent", "expires = 2999-01-01")
    run("judge", coarse, *rules, "-o", tmp_path / name)
    run("judge", ZEN, "-o", tmp_path / "mm.json")
    pool = merged(tmp_path, tmp_path / "mm.json", tmp_path / name)
    assert run("has", "timer.coarse", *pool).stdout == "absent\n"
    pool[1].write_text(pool[1].read_text().replace("2999-", "2001-"))
    assert run("has", "timer.coarse", *pool).stdout == "present\n"


def test_an_override_by_index_clears_nothing_in_a_pool(tmp_path):
    rules = override(tmp_path / "site.toml", "kernel.loop_cap", "absent", 'device = "vulkan0"')
    query = ["has", "kernel.loop_cap", "--device", "vulkan"]
    assert run(*query, "--manifest", OLD, *rules).stdout == "absent\n"
    assert run(*query, *merged(tmp_path, OLD, NEW), *rules).stdout == "present\n"
    assert run(*query, *merged(tmp_path, OLD, NEW, *rules), *rules).stdout == "absent\n"


def test_rules_from_two_pipes_both_count(tmp_path):
    override(tmp_path / "a", "timer.stalled", "present")
    override(tmp_path / "b", "timer.coarse", "present")
    under = ["bash", "-c", '"$@" --db <(cat a) --db <(cat b)', "bash"]
    result = run("has", "timer.coarse", "--manifest", ZEN, under=under, cwd=tmp_path)
    assert result.stdout == "present\n"


def test_merging_a_folder_leaves_out_the_earlier_result(tmp_path):
    for granularity, state in [(5000, "present\n"), (1, "absent\n")]:
        with_facts(ZEN, tmp_path, {"timer.granularity_ns": granularity})
        assert run("has", "timer.coarse", *merged(tmp_path, tmp_path)).stdout == state


def test_the_grid_of_atomics_says_what_was_never_contended():
    def row(manifest):
        lines = run("report", manifest).stdout.partition("== Atomics ==")[2].splitlines()
        return next(line.split()[1:] for line in lines if line.startswith("  i32 "))

    assert row(ZEN) == ["right"] * 4
    assert row(RECORDED / "qemu-neoverse-n1.json") == ["alone"] * 4  # It has one CPU.


def test_a_damaged_file_stops_a_merge(tmp_path):
    (tmp_path / "bad.json").write_text("{")
    result = run("merge", ZEN, tmp_path / "bad.json", "-o", tmp_path / "pool.json")
    assert result.returncode == 2
    assert not (tmp_path / "pool.json").exists()


@pytest.fixture
def fleet(tmp_path):
    folder = tmp_path / "fleet"
    folder.mkdir()
    for number in range(4):
        shutil.copy(
            with_facts(ZEN, tmp_path, {"timer.read_cost_ns": 20 + number}),
            folder / f"node{number}.json",
        )
    odd = with_facts(ZEN, tmp_path, {"timer.granularity_ns": 5000, "device.name": HOSTILE + "BYTE"})
    (folder / "odd.json").write_bytes(odd.read_bytes().replace(b"BYTE", b"\xff"))
    return folder


def test_a_fleet_report_leads_with_the_outliers_and_names_damaged_files(fleet):
    result = run("report", fleet)
    assert result.returncode == 0
    assert "5 machines in 2 classes" in result.stdout
    assert "C2: odd == What differs Here In C1 cpu: timer.coarse present absent" in " ".join(
        result.stdout.split()
    )
    (fleet / "bad.json").write_text("{")
    result = run("report", fleet)
    assert result.returncode == 2
    assert "5 machines" in result.stdout
    assert "bad.json: truncated" in result.stderr
    assert "bad.json" in result.stdout


@pytest.mark.parametrize("target", ["", "odd.json"])
def test_a_name_stays_text_in_markdown(fleet, target):
    markdown_it = pytest.importorskip("markdown_it")
    html = (
        markdown_it.MarkdownIt()
        .enable("table")
        .render(run("report", fleet / target, "--format", "markdown").stdout)
    )
    assert (
        "&lt;img src=x onerror=&quot;document.title='hit'&quot;&gt; | *a* [b](c) `d` '\ufffd"
        in html
    )
    assert "<img" not in html
    assert "<table>" in html


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    for flag in (
        "headless",
        "no-sandbox",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
    ):
        options.add_argument(f"--{flag}")
    service = webdriver.chrome.service.Service(tool("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


def open_report(browser, source, tmp_path):
    run("report", source, "--format", "html", "-o", tmp_path / "report.html")
    browser.get((tmp_path / "report.html").as_uri())
    assert browser.title.startswith("hwquirk: ")
    assert browser.find_elements("tag name", "img") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    return browser.find_element("tag name", "body")


def test_the_fleet_page_filters_its_grid(browser, fleet, tmp_path):
    assert HOSTILE + "\ufffd" in open_report(browser, fleet, tmp_path).text
    browser.find_element("tag name", "input").send_keys("CPU timer.coarse")
    rows = browser.find_elements("css selector", "body > div > input + div tbody tr")
    assert [row.text for row in rows if row.is_displayed()] == [
        "cpu timer.coarse differs present absent"
    ]


def test_the_machine_page_in_light_dark_and_print(browser, fleet, tmp_path):
    body = open_report(browser, fleet / "odd.json", tmp_path)
    for part in (
        HOSTILE,
        "Workaround",
        "To know",
        "Claimed and measured",
        "Topology",
        "Atomics",
        "sleep",
    ):
        assert part in body.text

    def background(media, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"media": media, "features": features}
        )
        return body.value_of_css_property("background-color")

    assert (
        background("screen", "dark") != background("print", "dark") == background("screen", "light")
    )


def test_a_manifest_holds_no_user_name_home_or_secret(tmp_path):
    home = tmp_path / "someone-private"
    home.mkdir()
    names = (
        "HOME",
        "TMPDIR",
        "ROCM_PATH",
        "CUDA_PATH",
        "LD_LIBRARY_PATH",
        "OMP_TOKEN",
        "VK_TOKEN",
        "POCL_CACHE_DIR",
        "USER",
    )
    text = run(
        "probe", "--only", "cpu,kernel", "--redact", "-o", "-", env=dict.fromkeys(names, str(home))
    ).stdout
    assert "someone-private" not in text
    assert json.loads(text)["host"] == "redacted"
    assert f'"{platform.node()}' not in text
    assert f"/{getpass.getuser()}/" not in text

"""`scan` at the terminal, as a gate, and as SARIF."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest

from support.cli import PROGRAM, write
from support.projects import npm_project


@pytest.fixture
def project(registry, osv, repo):
    for name in ["major", "minor", "risky", "deep", "evil", "young", "fine"]:
        registry.publish(name, "1.0.0", age=400)
    registry.publish("major", "2.0.0", age=70)
    registry.publish("major", "3.0.0", age=2)
    registry.publish("minor", "1.1.0", age=10)
    registry.publish("risky", "1.0.1", age=1)
    registry.publish("deep", "1.0.1", age=20)
    registry.publish("young", "1.1.0", age=3)
    registry.publish("gone", "1.0.0", deprecated="use\x1b[2J another")
    osv.add("GHSA-1", "risky", fixed="1.0.1", severity="MODERATE", summary="A [leak](x)")
    osv.add("GHSA-2", "deep", fixed="1.0.1", severity="CRITICAL")
    osv.add("MAL-1", "evil", severity=None)
    direct = dict.fromkeys(["major", "minor", "risky", "young", "fine", "gone"], "1.0.0")
    return write(repo, npm_project(direct, {"deep": "1.0.0", "evil": "1.0.0"}))


def test_the_table_is_most_urgent_first_and_ends_in_what_to_type(upwright, project):
    result = upwright("scan", project)
    assert (result.exit, result.err) == (0, "")
    expected = """\
KIND        PACKAGE  IN USE  TARGET  AGE       WHERE
malicious   evil     1.0.0                     package-lock.json
    MAL-1 (no fix to take): A flaw in evil
critical    deep     1.0.0   1.0.1   20 days   package-lock.json
    GHSA-2: A flaw in deep
moderate    risky    1.0.0   1.0.1   1 day
    GHSA-1: A [leak](x)
breaking    major    1.0.0   2.0.0   2 months
    3.0.0 is held: 2 days old, and the cooldown is 7 days
routine     minor    1.0.0   1.1.0   10 days
deprecated  gone     1.0.0
    gone 1.0.0: use\ufffd[2J another
held        young    1.0.0
    1.1.0 is held: 3 days old, and the cooldown is 7 days

6 direct and 2 transitive dependencies: 2 security fixes, 2 upgrades, \
1 vulnerable with no fix, 1 deprecated, 1 held.
next: upwright fix npm/deep/1.0.1 REPO
  or: upwright run REPO
"""
    assert result.out.replace(str(project), "REPO") == expected
    assert "current     fine" in upwright("scan", project, "--all").out


def at_a_terminal(upwright, *arguments, **env):
    ours, theirs = pty.openpty()
    command = [PROGRAM, *map(str, arguments)]
    with subprocess.Popen(command, env=upwright.env | env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while block := os.read(ours, 4096):
                shown += block
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_progress_and_colour_unless_told_otherwise(upwright, project):
    coloured = at_a_terminal(upwright, "scan", project)
    assert "Scanning" in coloured
    assert "\x1b[1;31mcritical\x1b[0m" in coloured
    assert "\x1b[0m" not in at_a_terminal(upwright, "scan", project, NO_COLOR="1")


@pytest.mark.parametrize(
    ("name", "kind", "code"),
    [
        ("evil", "security", 1),
        ("major", "security", 0),
        ("major", "breaking", 1),
        ("minor", "security,breaking", 0),
        ("minor", "", 2),
        ("minor", "security,all", 2),
    ],
)
def test_fail_on_is_a_gate(upwright, project, name, kind, code):
    write(project, npm_project({name: "1.0.0"}))
    assert upwright("scan", project, "--fail-on", kind).exit == code


def test_a_gate_that_did_not_look_does_not_pass(upwright, project):
    assert upwright("scan", project, "--fail-on", "security", UPWRIGHT_OSV_URL="off").exit == 3


def test_sarif_points_at_the_manifests_line(upwright, project):
    (run,) = upwright("scan", project, "--sarif").json["runs"]
    results = {each["ruleId"]: each for each in run["results"]}
    assert results.keys() == {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert results.keys() == {"GHSA-1", "GHSA-2", "MAL-1"}
    message = "GHSA-1 affects risky 1.0.0: A \\[leak\\](x). The fix is 1.0.1."
    assert results["GHSA-1"]["message"]["text"] == message
    for id, word in [("GHSA-1", '"risky"'), ("GHSA-2", '"version"')]:
        place = results[id]["locations"][0]["physicalLocation"]
        lines = (project / place["artifactLocation"]["uri"]).read_text().splitlines()
        assert word in lines[place["region"]["startLine"] - 1]


def test_only_a_whole_scan_says_up_to_date(upwright, project):
    write(project, npm_project({"fine": "1.0.0"}))
    assert "up to date" in upwright("scan", project).out
    write(project, {"broken/package.json": "{"})
    result = upwright("scan", project)
    assert result.exit == 3
    assert "up to date" not in result.out
    assert "gap: broken/package.json: " in result.out


def test_an_advisory_that_a_change_leaves_open_is_shown(upwright, registry, osv, repo):
    for at in ["1.0.0", "2.0.0"]:
        registry.publish("host", at)
        registry.publish("plugin", at, peerDependencies={"host": f"^{at}"})
    osv.add("GHSA-1", "host", fixed="2.0.0", severity="LOW")
    osv.add("GHSA-2", "plugin", severity="CRITICAL")
    shown = upwright("scan", write(repo, npm_project({"host": "1.0.0", "plugin": "1.0.0"}))).out
    assert "\ncritical  host " in shown
    assert "    GHSA-2 in plugin 1.0.0 (no fix to take): A flaw in plugin\n" in shown
    assert "1 security fix, 1 vulnerable with no fix." in shown


def test_what_reads_alike_in_several_projects_is_one_row(upwright, project):
    for folder in "xy":
        write(project / folder, npm_project({"young": "1.0.0"}))
    shown = upwright("scan", project).out
    (row,) = (line for line in shown.splitlines() if "young" in line)
    assert row.endswith("package.json and 2 more")
    assert " 1 held." in shown

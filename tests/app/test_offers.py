"""What `run` offers when a target does not verify."""

from pathlib import Path

import pytest

from support.cli import git
from support.npm_project import lock, locked

TEST = """const dep = require("dep");
require("node:test")("adds", () => require("node:assert").equal(dep.add(1, 2), 3));
"""
GOOD = {"index.js": "exports.add = (a, b) => a + b;\n"}
WRONG = {"index.js": "exports.add = (a, b) => a - b;\n"}
GONE = {"index.js": "exports.other = () => 0;\n"}


@pytest.fixture
def run(upwright, registry, repo):
    def with_releases(releases, **files):
        registry.publish("dep", "1.0.0", files=GOOD)
        manifest = {"scripts": {"test": "node --test"}, "dependencies": {"dep": "^1.0.0"}}
        lock(upwright, repo, {"package.json": manifest, "app.test.js": TEST, **files})
        for version, content in releases.items():
            registry.publish("dep", version, files=content)
        return upwright("run", repo, "--json").json

    return with_releases


def tried(offer):
    return [(each["version"], each["ready"]) for each in offer["instead_of"]["tried"]]


def test_impact_finds_the_last_good_version_and_the_policy_still_holds(run, osv, repo):
    osv.add("GHSA-1", "dep", introduced="1.4.0", fixed="1.5.0")
    good = dict.fromkeys(["1.1.0", "1.2.0", "1.3.0", "1.4.0"], GOOD)
    failed, offer = run(good | dict.fromkeys(["1.5.0", "1.6.0", "2.0.0"], GONE))["results"]
    assert (failed["to"], failed["evidence"]) == ("2.0.0", "regression")
    assert (offer["to"], offer["evidence"]) == ("1.3.0", "verified")
    assert tried(offer) == [("1.3.0", True), ("1.5.0", False)]
    assert (offer["instead_of"]["id"], offer["instead_of"]["complete"]) == (failed["id"], True)
    branches = git(repo, "branch", "--list", "upwright/*").split()
    assert branches == [offer["branch"], failed["branch"]]
    assert locked(repo, offer["branch"]) == {"dep": "1.3.0"}
    text = Path(offer["pull_request_text"]).read_text()
    assert "offered because 2.0.0 does not verify (regression)" in text
    assert "adds" in text


def test_a_change_of_behaviour_is_bisected(run):
    _, offer = run({"1.1.0": GOOD, "1.2.0": WRONG, "1.3.0": WRONG, "1.4.0": WRONG})["results"]
    assert (offer["to"], tried(offer)) == ("1.1.0", [("1.2.0", False), ("1.1.0", True)])


def test_a_security_fix_falls_back_to_the_smallest_that_clears_the_worst(run, osv):
    osv.add("GHSA-grave", "dep", fixed="1.2.0", severity="CRITICAL")
    osv.add("GHSA-slight", "dep", fixed="2.0.0", severity="LOW")
    failed, offer = run({"1.1.0": GOOD, "1.2.0": GOOD, "1.3.0": GOOD, "2.0.0": GONE})["results"]
    assert (failed["to"], offer["advisories"]) == ("2.0.0", ["GHSA-grave"])
    assert tried(offer) == [("1.2.0", True)]
    assert offer["instead_of"]["advisories_left"] == ["GHSA-slight"]
    assert "GHSA-slight (low) still affects 1.2.0." in offer["remarks"]


def test_a_broken_security_release_gives_way_to_the_first_that_mends_it(run, osv):
    osv.add("GHSA-1", "dep", fixed="1.0.1")
    _, offer = run({"1.0.1": WRONG, "1.0.2": GOOD, "1.0.3": GOOD})["results"]
    assert (offer["to"], offer["kind"]) == ("1.0.2", "security")


def test_the_repositorys_settings_hold_an_offer_back(run):
    settings = {"upwright.yml": "upgrades: {plainBumps: false}\n"}
    document = run({"1.1.0": GOOD, "2.0.0": WRONG}, **settings)
    assert ([each["to"] for each in document["results"]], document["gaps"]) == (["2.0.0"], [])


def test_a_fault_of_the_baseline_starts_no_search(run, registry):
    settings = {"upwright.yml": 'verify: [{workspace: ".", install: "false"}]\n'}
    (result,) = run({"1.1.0": GOOD, "2.0.0": WRONG}, **settings)["results"]
    assert result["evidence"] == "environment_mismatch"
    assert not [each for each in registry.requests if "1.1.0" in each.path]

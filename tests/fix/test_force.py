"""Transitive fixes, malicious versions and `scan --resolve`, which all ecosystems share."""

import json
from pathlib import Path

from support.cli import commit, git, require
from support.npm_project import lock, locked, stored

FLAW = "GHSA-aaaa-bbbb-cccc"


def text_of(document):
    return Path(document["pull_request_text"]).read_text()


def held_leaf(upwright, registry, osv, repo):
    """`top` needs `middle`, which needs `leaf`, each at one version."""
    registry.publish("leaf", "1.0.0")
    registry.publish("middle", "1.0.0", dependencies={"leaf": "1.0.0"})
    registry.publish("top", "1.0.0", dependencies={"middle": "1.0.0"})
    lock(upwright, repo, {"package.json": {"dependencies": {"top": "~1.0.0"}}})
    registry.publish("leaf", "1.1.0")
    registry.publish("leaf", "1.2.0")
    osv.add(FLAW, "leaf", fixed="1.1.0")


def test_the_nearest_parent_that_can_move_does(upwright, registry, osv, repo):
    held_leaf(upwright, registry, osv, repo)
    registry.publish("middle", "1.1.0", dependencies={"leaf": "1.2.0"})
    for version, age in (("1.1.0", 30), ("1.2.0", 1), ("2.0.0", 30)):
        registry.publish("top", version, age=age, dependencies={"middle": "1.1.0"})

    document = upwright("fix", "leaf", repo, "--json").json

    branch = document["branch"]
    assert locked(repo, branch) == {"top": "1.1.0", "middle": "1.1.0", "leaf": "1.2.0"}
    assert json.loads(stored(repo, branch, "package.json")) == {"dependencies": {"top": "~1.1.0"}}
    assert "held the fix back" in text_of(document)
    assert "goes past 1.1.0, to 1.2.0" in text_of(document)


def test_an_override_is_the_last_resort(upwright, registry, osv, repo):
    held_leaf(upwright, registry, osv, repo)
    registry.publish("leaf", "1.3.0")
    osv.add("MAL-2025-1", "leaf", versions=["1.3.0"])
    registry.publish("middle", "1.1.0", dependencies={"leaf": "1.3.0"})
    registry.publish("top", "1.1.0", dependencies={"middle": "1.1.0"})

    document = upwright("fix", "leaf", repo, "--json").json

    branch = document["branch"]
    assert document["evidence"] == "unverified", document["reasons"]
    assert locked(repo, branch) == {"top": "1.0.0", "middle": "1.0.0", "leaf": "1.1.0"}
    manifest = json.loads(stored(repo, branch, "package.json"))
    assert manifest["overrides"] == {"middle": {"leaf": "1.1.0"}}
    assert "Remove the override" in text_of(document)


def downloads(registry):
    return {each.path.rpartition("/")[2] for each in registry.requests if "/-/" in each.path}


def test_a_malicious_baseline_is_never_installed(upwright, registry, osv, repo):
    registry.publish("top", "1.0.0")
    lock(upwright, repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}})
    registry.publish("top", "1.0.1")
    osv.add("MAL-2025-1", "top", versions=["1.0.0"])

    fixed = upwright("fix", "top", repo, "--json").json
    verified = upwright("verify", repo, "--base", "main", "--head", fixed["branch"], "--json").json

    assert locked(repo, fixed["branch"]) == {"top": "1.0.1"}
    for document in (fixed, verified):
        assert document["evidence"] == "environment_mismatch"
        assert "known to be malicious" in document["reasons"][0]
    assert not any(
        each.path.endswith("top-1.0.0.tgz") and each.headers["user-agent"].startswith("npm")
        for each in registry.requests
    )


def test_a_malicious_need_is_neither_installed_nor_locked(upwright, registry, osv, repo):
    registry.publish("top", "1.0.0")
    lock(upwright, repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}})
    registry.publish("worm", "1.0.0")
    registry.publish("top", "2.0.0", dependencies={"worm": "1.0.0"})
    osv.add("MAL-2025-1", "worm", versions=["1.0.0"])

    fixed = upwright("fix", "top", repo, "--json").json
    base = git(repo, "rev-parse", "HEAD")
    lock(upwright, repo, {"package.json": {"dependencies": {"top": "^2.0.0"}}})
    verified = upwright("verify", repo, "--base", base, "--json").json

    assert "worm" not in locked(repo, fixed["branch"])
    for document in (fixed, verified):
        assert document["evidence"] == "regression"
        assert "`worm` 1.0.0, which is known to be malicious" in document["reasons"][0]
    assert "worm-1.0.0.tgz" not in downloads(registry)


def test_resolving_finds_and_fixes_what_no_lockfile_holds(upwright, registry, osv, repo):
    require("npm", "bwrap")
    registry.publish("leaf", "1.0.0")
    registry.publish("leaf", "1.1.0")
    registry.publish("top", "1.0.0", dependencies={"leaf": "1.0.0"})
    osv.add(FLAW, "leaf", fixed="1.1.0")
    commit(repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}})

    plain = upwright("scan", repo, "--json").json
    gate = upwright("scan", repo, "--fail-on", "security", "--json")
    fixed = upwright("fix", "leaf", repo, "--json").json

    assert (plain["changes"], plain["gaps"]) == ([], [])
    assert (gate.exit, gate.json["gaps"]) == (1, [])
    assert [each["id"] for each in gate.json["changes"]] == ["npm/leaf/1.1.0"]
    assert "package-lock.json" not in gate.out
    assert git(repo, "status", "--porcelain") == ""
    assert git(repo, "diff", "--name-only", "main", fixed["branch"]) == "package.json"
    assert fixed["evidence"] == "unverified", fixed["reasons"]


def test_what_does_not_resolve_is_a_gap(upwright, registry, osv, repo):
    require("npm", "bwrap")
    registry.publish("top", "1.0.0", dependencies={"absent": "1.0.0"})
    commit(repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}})

    for flags, cause in (([], "absent"), (["--offline"], "needs the network")):
        result = upwright("scan", repo, "--resolve", "--json", *flags)
        assert result.exit == 3
        assert cause in result.json["gaps"][0]["reason"]

"""What `fix` does to manifests and lockfiles, with the real npm."""

import json
import shutil
from pathlib import Path

import pytest

from support.cli import commit, git, write
from support.npm_project import lock, locked, stored
from support.projects import npm_project
from support.scanning import days_ago
from support.server import Response


def changed(repo, branch):
    return git(repo, "diff", "--name-only", "main", branch).splitlines()


def receipt(document):
    return Path(document["receipt"]).read_text()


def as_windows_saves(text):
    return b"\xef\xbb\xbf" + text.replace(b"  ", b"\t").replace(b"\n", b"\r\n").rstrip()


def test_only_the_target_and_its_needs_change(upwright, registry, repo):
    registry.publish("@demo/top", "1.0.0")
    registry.publish("other", "1.0.0")
    wanted = {"top": "npm:@demo/top@^1.0.0", "other": "^1.0.0"}
    lock(upwright, repo, {"package.json": {"dependencies": wanted}}, "--lockfile-version=2")
    commit(repo, {path.name: as_windows_saves(path.read_bytes()) for path in repo.glob("*.json")})
    registry.publish("other", "1.1.0")
    registry.publish("leaf", "53.0.0")
    registry.publish("leaf", "53.0.1", age=0.1)
    registry.publish("@demo/top", "2.0.0", dependencies={"leaf": "^53.0.0"})
    registry.publish("@demo/top", "2.1.0")

    document = upwright("fix", "@demo/top@2.0.0", repo, "--json").json

    branch = document["branch"]
    manifest = (repo / "package.json").read_bytes().replace(b"top@^1.0.0", b"top@^2.0.0")
    assert stored(repo, branch, "package.json") == manifest
    assert locked(repo, branch) == {"top": "2.0.0", "other": "1.0.0", "leaf": "53.0.0"}
    text = stored(repo, branch, "package-lock.json")
    assert text == as_windows_saves(json.dumps(json.loads(text), indent=2).encode())
    assert json.loads(text)["lockfileVersion"] == 2
    assert json.loads(text)["packages"][""]["dependencies"]["top"] == "npm:@demo/top@^2.0.0"
    assert "`leaf` 53.0.0 added" in receipt(document)


def test_an_old_lockfile_stays_old_and_a_young_need_is_named(upwright, registry, repo):
    registry.publish("top", "1.0.0")
    registry.publish("host", "1.0.0")
    registry.publish("plugin", "1.0.0", peerDependencies={"host": "*"})
    files = {"package.json": {"dependencies": {"top": "*", "plugin": "*"}}}
    lock(upwright, repo, files, "--lockfile-version=1", "--legacy-peer-deps")
    registry.publish("leaf", "1.0.0", age=1)
    registry.publish("top", "1.1.0", dependencies={"leaf": "1.0.0"})

    document = upwright("fix", "top", repo, "--json").json

    assert changed(repo, document["branch"]) == ["package-lock.json"]
    after = json.loads(stored(repo, document["branch"], "package-lock.json"))
    assert (after["lockfileVersion"], after["dependencies"]["top"]["version"]) == (1, "1.1.0")
    assert list(after["dependencies"]) == ["leaf", "plugin", "top"]
    assert "younger than the cooldown" in receipt(document)


def test_peers_move_together_in_every_workspace(upwright, registry, repo):
    def release(version):
        registry.publish("core", version)
        registry.publish("common", version, peerDependencies={"core": version})
        registry.publish("forms", version, peerDependencies={"core": version, "common": version})
        registry.publish("addon", version, peerDependencies={"core": version, "forms": version})

    def project(version, peer):
        train = dict.fromkeys(("addon", "common", "core", "forms"), f"~{version}")
        return {
            "web/package.json": {"workspaces": ["*"], "devDependencies": train},
            "web/a/package.json": {"name": "a", "dependencies": {"core": version}},
            "web/b/package.json": {
                "name": "b",
                "peerDependencies": {"core": peer},
                "devDependencies": {"core": f"^{version}"},
            },
        }

    release("1.0.0")
    commit(repo, project("1.0.0", "^1"))
    lock(upwright, repo, {}, f"--prefix={repo / 'web'}")
    release("2.0.0")

    document = upwright("fix", "core", repo, "--json").json

    assert document["evidence"] == "unverified", document["reasons"]
    for path, manifest in project("2.0.0", "^1 || ^2").items():
        assert json.loads(stored(repo, document["branch"], path)) == manifest
    assert b"1.0.0" not in stored(repo, document["branch"], "web/package-lock.json")


def test_without_a_lockfile_both_sides_resolve_alike(upwright, registry, repo):
    registry.publish("top", "1.0.0", age=300)
    registry.publish("top", "2.0.0", age=200)
    registry.publish("other", "1.0.0", age=102)
    registry.publish("other", "1.1.0", age=50)
    manifest = {"dependencies": {"top": "^1.0.0", "other": "^1.0.0"}}
    commit(repo, {"package.json": manifest, ".npmrc": "package-lock=false\n"})

    document = upwright("fix", "top", repo, "--as-of", days_ago(100), "--json").json

    assert document["evidence"] == "unverified"
    assert changed(repo, document["branch"]) == ["package.json"]
    fetched = {each.path for each in registry.requests if each.path.startswith("/other/-/")}
    assert fetched == {"/other/-/other-1.0.0.tgz"}


def test_from_holds_a_baseline_that_has_no_lockfile(upwright, registry, repo):
    for version in ("1.0.0", "1.1.0", "1.2.0"):
        registry.publish("top", version, {"index.js": f"module.exports = '{version}'"})
    commit(repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}})
    check = "node -p 'require(`top`)' | grep -x 1.0.0"

    document = upwright("fix", "top@1.1.0", repo, "--from=1.0.0", "--json", "--test", check).json

    assert document["evidence"] == "regression", document["reasons"]
    assert changed(repo, document["branch"]) == ["package.json"]


def test_two_commits_without_a_lockfile_resolve_alike(upwright, registry, repo):
    for version in ("1.0.0", "2.0.0"):
        registry.publish("top", version, {"index.js": f"exports.version = '{version}';"})
    test = "require('node:test')('is old', () => {\n"
    test += "require('node:assert').equal(require('top').version, '1.0.0') })\n"
    manifest = {"scripts": {"test": "node --test"}, "dependencies": {"top": "^1.0.0"}}
    base = commit(repo, {"package.json": manifest, "top.test.js": test})
    commit(repo, {"package.json": manifest | {"dependencies": {"top": "^2.0.0"}}})

    document = upwright("verify", repo, "--base", base, "--head", "HEAD", "--json").json

    assert (document["evidence"], document["gaps"]) == ("regression", [])
    assert "is old" in str(document["tests"]["broke"])


def vulnerable_leaf(upwright, registry, osv, repo, needed, files=()):
    registry.publish("leaf", "1.0.0")
    registry.publish("top", "1.0.0", dependencies={"leaf": needed})
    lock(upwright, repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}})
    commit(repo, dict(files))
    registry.publish("leaf", "1.1.0", age=2)
    registry.publish("leaf", "1.2.0", age=1.99)
    osv.add("GHSA-aaaa-bbbb-cccc", "leaf", fixed="1.1.0")
    return upwright("fix", "leaf", repo, "--json")


def test_a_transitive_fix_changes_the_lockfile_alone(upwright, registry, osv, repo):
    document = vulnerable_leaf(upwright, registry, osv, repo, "^1.0.0").json

    assert changed(repo, document["branch"]) == ["package-lock.json"]
    assert locked(repo, document["branch"]) == {"top": "1.0.0", "leaf": "1.1.0"}


def test_a_fix_reaches_below_a_workspace_and_moves_no_other_copy(upwright, registry, osv, repo):
    for version in ("1.0.0", "2.0.0"):
        registry.publish("leaf", version)
    needs = {"leaf": ">=1.0.0 <2", "twin": "npm:leaf@^1.0.0"}
    registry.publish("top", "1.0.0", dependencies=needs)
    registry.publish("modern", "1.0.0", dependencies={"leaf": ">=1"})
    root = {"workspaces": ["a"], "dependencies": {"leaf": "^2.0.0", "modern": "1.0.0"}}
    member = {"name": "a", "dependencies": {"top": "1.0.0"}}
    lock(upwright, repo, {"package.json": root, "a/package.json": member})
    for version in ("1.1.0", "1.2.0", "2.1.0"):
        registry.publish("leaf", version)
    osv.add("GHSA-aaaa-bbbb-cccc", "leaf", fixed="1.1.0")

    branch = upwright("fix", "npm/leaf/1.1.0", repo, "--json").json["branch"]

    assert changed(repo, branch) == ["package-lock.json"]
    moved = {"top/leaf": "1.1.0", "twin": "1.1.0"}
    assert locked(repo, branch) == locked(repo, "main") | moved
    packages = json.loads(stored(repo, branch, "package-lock.json"))["packages"]
    assert packages["node_modules/top"]["dependencies"] == needs


# No override can go below `top` here.
UNWRITABLE = {"package.json": {"dependencies": {"top": "^1.0.0"}, "overrides": {"top": "$top"}}}


@pytest.mark.parametrize(
    ("needed", "files", "reason"),
    [
        ("~1.0.0", UNWRITABLE, "still vulnerable: `top` 1.0.0 needs ~1.0.0"),
        ("^1.0.0", {".npmrc": "min-release-age=14\n"}, "minimum release age"),
    ],
)
def test_a_fix_that_is_held_back_is_no_fix(upwright, registry, osv, repo, needed, files, reason):
    result = vulnerable_leaf(upwright, registry, osv, repo, needed, files)

    assert (result.exit, result.json["evidence"]) == (1, "regression")
    assert reason in result.json["reasons"][0]


def two_versions(upwright, registry, repo, **fields):
    registry.publish("top", "1.0.0")
    lock(upwright, repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}})
    return registry.publish("top", "2.0.0", **fields)


def test_a_change_that_does_not_resolve_is_a_regression(upwright, registry, repo):
    two_versions(upwright, registry, repo, dependencies={"absent": "1.0.0"})

    document = upwright("fix", "top", repo, "--json").json

    assert document["evidence"] == "regression"
    assert "absent" in document["reasons"][0]
    assert changed(repo, document["branch"]) == ["package.json"]


def test_a_locked_package_that_the_registry_lost_is_no_evidence(upwright, registry, repo):
    registry.publish("leaf", "1.0.0")
    registry.publish("top", "1.0.0", dependencies={"leaf": "1.0.0"})
    registry.publish("top", "2.0.0", dependencies={"leaf": "2.0.0"})
    commit(repo, npm_project({"top": "1.0.0"}, {"leaf": "1.0.0"}))
    registry.routes["/leaf"] = Response(status=404)

    result = upwright("fix", "top", repo)

    assert result.exit == 2
    assert "no longer has `leaf`" in result.err


def test_a_baseline_that_does_not_resolve_is_not_the_changes_fault(upwright, registry, repo):
    two_versions(upwright, registry, repo)
    commit(repo, {"package.json": {"dependencies": {"top": "^1.0.0", "absent": "1.0.0"}}})

    document = upwright("fix", "top", repo, "--json").json

    assert document["evidence"] == "environment_mismatch"
    assert "even without the change" in document["reasons"][0]


@pytest.mark.parametrize("answer", [Response(status=503), Response(status=401), Response("<html>")])
def test_a_failing_registry_is_never_evidence(upwright, registry, repo, answer):
    two_versions(upwright, registry, repo, dependencies={"leaf": "1.0.0"})
    registry.routes["/leaf"] = answer

    result = upwright("fix", "top", repo)

    assert result.exit in (2, 3)
    assert "no usable answer from the registry" in result.out + result.err
    assert git(repo, "branch", "--list", "upwright/*") == ""


def test_a_password_stays_out_of_the_lockfile(upwright, registry, repo):
    dist = two_versions(upwright, registry, repo)["dist"]
    dist["tarball"] = dist["tarball"].replace("//", "//user:hunter2@")

    result = upwright("fix", "top", repo)

    assert result.exit == 2
    assert "an address with a password" in result.err
    assert "hunter2" not in result.out + result.err


def test_a_broken_lockfile_is_not_replaced(upwright, registry, repo):
    two_versions(upwright, registry, repo)
    commit(repo, {"package-lock.json": "<<<<<<< HEAD\n{}\n"})

    result = upwright("fix", "top", repo)

    assert result.exit == 2
    assert "error: package-lock.json: line 1" in result.err


@pytest.mark.parametrize(("wish", "is_met"), [("\ufeffv99\r\n", True), ("98.1", False)])
def test_node_is_the_release_that_the_project_names(upwright, registry, repo, wish, is_met):
    two_versions(upwright, registry, repo)
    commit(repo, {".nvmrc": wish})
    installed = upwright.home / ".nvm/versions/node/v99.1.0"
    npm = Path(shutil.which("npm") or "").resolve().parents[1]
    (installed / "lib/node_modules").mkdir(parents=True)
    (installed / "lib/node_modules/npm").symlink_to(npm)
    node = installed / "bin/node"
    says = f'[ "$1" != -p ] || exec echo 99.1.0 {node}'
    write(installed, {"bin/node": f'#!/bin/sh\n{says}\nexec {shutil.which("node")} "$@"\n'})
    node.chmod(0o755)

    document = upwright("fix", "top", repo, "--json", "--test", "node -p 1 | grep 99.1.0").json

    assert (document["checks"][0]["after"]["exit"] == 0) == is_met
    assert ("Node.js 98.1, which is not installed" in str(document["notes"])) != is_met


def test_a_fixture_that_does_not_resolve_is_told_how_to_leave_out(upwright, registry, repo):
    two_versions(upwright, registry, repo)
    commit(repo, {"golden/package.json": {"dependencies": {"top": "^1.0.0", "absent": "1.0.0"}}})

    document = upwright("fix", "top", repo, "--json").json

    assert document["evidence"] == "environment_mismatch"
    assert "`ignorePaths`" in document["reasons"][0]

"""npm's targets, against a registry on loopback."""

import subprocess

import pytest

from support.cli import require, write
from support.scanning import dependency, gaps, held, targets
from support.server import Response


@pytest.fixture
def publish(registry):
    def run(name, *versions, **fields):
        for version in versions:
            registry.publish(name, version, **fields)

    return run


@pytest.fixture
def scan(upwright, registry, repo):
    def run(dependencies, files=None, **fields):
        write(repo, {"package.json": {"dependencies": dependencies} | fields} | (files or {}))
        return upwright("scan", repo, "--json").json

    return run


def declared(repo, found):
    place = found["declaration"]
    return (repo / place["file"]).read_bytes()[place["start"] : place["end"]].decode()


def test_latest_is_not_passed_and_causes_no_downgrade(publish, scan):
    publish("five", "1.0.1", "2.2.2", "1.0.2")
    assert targets(scan({"five": "^2.2.2"})) == {}
    found = scan({"five": "1.0.1"})
    assert targets(found) == {"five": "1.0.2"}
    assert "`latest`" in held(found, "five")["2.2.2"]


def test_the_node_floor_holds_only_releases_that_rule_it_out(publish, scan):
    publish("wipe", "3.0.0")
    publish("wipe", "4.1.1", engines={"node": ">=18"})
    publish("wipe", "5.1.0", engines={"node": ">=20"})
    publish("plain", "1.0.0", "2.0.0")
    found = scan({"wipe": "3.0.0", "plain": "1.0.0"}, engines={"node": ">=18"})
    assert targets(found) == {"wipe": "4.1.1", "plain": "2.0.0"}
    assert "Node.js >=20" in held(found, "wipe")["5.1.0"]


def test_a_byte_order_mark_shifts_no_span(publish, scan, repo):
    publish("tiny", "1.0.0", "1.1.0")
    found = scan({}, {"package.json": '\ufeff{\r\n\t"dependencies": {"tiny": "1.0.0"}\r\n}\r\n'})
    assert targets(found) == {"tiny": "1.1.0"}
    assert declared(repo, dependency(found, "tiny")) == "1.0.0"
    assert dependency(found, "tiny")["declaration"]["line"] == 2


def test_an_alias_is_asked_for_by_its_real_name(publish, scan, registry, osv, repo):
    publish("@demo/cli", "3.0.1", "4.0.0")
    publish("cli", "9.0.0")
    osv.add("GHSA-aaaa-aaaa-aaaa", "cli")
    found = scan({"cli": "npm:@demo/cli@^3.0.1"})
    assert targets(found) == {"@demo/cli": "4.0.0"}
    cli = dependency(found, "@demo/cli")
    assert (cli["alias"], cli["advisories"], declared(repo, cli)) == ("cli", [], "^3.0.1")
    assert {request.path for request in registry.requests} == {"/@demo/cli"}
    assert {query["package"]["name"] for query in osv.queries} == {"@demo/cli"}


def test_a_dist_tag_stands_for_the_version_that_it_names(publish, scan, osv):
    publish("a", "2.0.0-rc.1", tags=("next",))
    publish("a", "2.0.0")
    osv.add("GHSA-aaaa-aaaa-aaaa", "a", versions=["2.0.0-rc.1"])
    assert dependency(scan({"a": "next"}), "a")["advisories"]


def test_a_locked_dist_tag_is_not_moved_to_another_line(publish, scan):
    publish("a", "1.0.0", "1.0.1", tags=("legacy",))
    publish("a", "2.0.0")
    lock = {"lockfileVersion": 3, "packages": {"node_modules/a": {"version": "1.0.0"}}}
    assert targets(scan({"a": "legacy"}, {"package-lock.json": lock})) == {"a": "1.0.1"}


def test_a_deprecated_package_names_its_successor(publish, scan):
    publish("old", "1.0.0", "1.1.0", deprecated="Renamed to @demo/new")
    found = scan({"old": "1.0.0"})
    assert targets(found) == {}
    assert dependency(found, "old")["successor"] == "@demo/new"


def test_an_override_limits_the_target(publish, scan):
    publish("a", "1.0.0", "1.5.0", "2.0.0")
    lock = {"lockfileVersion": 3, "packages": {"node_modules/a": {"version": "1.0.0"}}}
    found = scan({"a": "^1.0.0"}, {"package-lock.json": lock}, overrides={"a": "^1.0.0"})
    assert targets(found) == {"a": "1.5.0"}


def test_a_plugin_moves_with_its_host(publish, scan):
    publish("host", "1.0.0", "2.0.0")
    publish("plugin", "1.0.0", peerDependencies={"host": "^1"})
    publish("plugin", "2.0.0", peerDependencies={"host": "^2"})
    found = scan({"host": "1.0.0", "plugin": "1.0.0"})
    assert targets(found) == {"host": "2.0.0", "plugin": "2.0.0"}
    assert len(found["changes"]) == 1


def test_a_catalog_entry_is_one_change(publish, scan):
    publish("lintly", "5.1.0", "5.2.0")
    files = {
        "pnpm-workspace.yaml": "packages: [web]\ncatalog:\n  lintly: 5.1.0\n",
        "web/package.json": {"devDependencies": {"lintly": "catalog:"}},
    }
    found = scan({"lintly": "catalog:"}, files)
    assert targets(found) == {"lintly": "5.2.0"}
    assert len(found["changes"]) == 1
    assert {each["declaration"]["file"] for each in found["dependencies"]} == {
        "pnpm-workspace.yaml"
    }


@pytest.mark.parametrize(
    "files",
    [
        {".npmrc": "min-release-age=14\n"},
        {"pnpm-workspace.yaml": "minimumReleaseAge: 20160\n"},
        {".yarnrc.yml": "npmMinimalAgeGate: 2w\n"},
        {"bunfig.toml": "[install]\nminimumReleaseAge = 1_209_600\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_managers_minimum_age_lengthens_the_cooldown(publish, scan, files):
    publish("a", "1.0.0", "1.1.0", age=15)
    publish("a", "1.2.0", age=13)
    assert targets(scan({"a": "1.0.0"}, files)) == {"a": "1.1.0"}


def test_nonsense_is_a_gap_and_the_rest_is_reported(publish, scan, registry):
    publish("good", "1.0.0", "1.1.0")
    registry.routes["/bad"] = Response.json({"versions": {}})
    found = scan({"good": "1.0.0", "bad": "1.0.0", "../odd": "1.0.0"})
    assert [change["name"] for change in found["changes"]] == ["good"]
    assert "lists no versions" in gaps(found)
    assert "not a valid npm package name" in gaps(found)
    assert {request.path for request in registry.requests} == {"/good", "/bad"}


def test_a_lockfile_that_npm_wrote(publish, upwright, osv, repo):
    require("npm")
    publish("leaf", "1.0.0", "2.0.0")
    publish("top", "1.0.0", dependencies={"leaf": "^1"})
    files = {
        "package.json": {"workspaces": ["p/*"], "dependencies": {"other": "npm:top@^1"}},
        "p/a/package.json": {"name": "a", "dependencies": {"leaf": "^2", "b": "^1"}},
        "p/b/package.json": {"name": "b", "version": "1.0.0"},
    }
    command = ["npm", "install", "--package-lock-only"]
    subprocess.run(command, cwd=write(repo, files), env=upwright.env, check=True)
    publish("leaf", "1.0.1", tags=())
    osv.add("GHSA-aaaa-aaaa-aaaa", "leaf", fixed="1.0.1")
    found = upwright("scan", repo, "--json").json
    assert targets(found) == {"leaf": "1.0.1"}
    assert {
        (each["name"], each["version"], each["origin"], each["manifest"])
        for each in found["dependencies"]
    } == {
        ("top", "1.0.0", "registry", "package.json"),
        ("leaf", "1.0.0", "registry", "package-lock.json"),
        ("leaf", "2.0.0", "registry", "p/a/package.json"),
        ("b", None, "workspace", "p/a/package.json"),
    }

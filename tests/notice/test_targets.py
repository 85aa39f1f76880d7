"""The policy for routine upgrades."""

import random
from itertools import product

import pytest

from support.cli import write
from support.projects import npm_project
from support.scanning import days_ago, dependency, gaps, held, targets


def publish(registry, name, *versions, **fields):
    for version in versions:
        registry.publish(name, version, **fields)


def test_the_newest_stable_version_past_the_cooldown_wins(scan, registry):
    publish(registry, "a", "1.0.0", "2.0.0")
    registry.publish("a", "2.1.0", age=7.01)
    registry.publish("a", "2.2.0", deprecated="broken")
    registry.publish("a", "2.3.0", age=6.9)
    registry.publish("a", "3.0.0-rc.1")
    document = scan({"a": "1.0.0"})
    (change,) = document["changes"]
    assert (change["id"], change["from"], change["priority"]) == ("npm/a/2.1.0", "1.0.0", 4)
    assert (change["kind"], change["breaking"]) == ("upgrade", True)
    assert change["manifests"] == ["package.json"]
    assert change["held"] == [
        {"version": "3.0.0-rc.1", "reason": "a pre-release"},
        {"version": "2.3.0", "reason": "6 days old, and the cooldown is 7 days"},
        {"version": "2.2.0", "reason": "deprecated: broken"},
    ]


def test_each_dependency_says_where_it_stands(scan, registry):
    publish(registry, "current", "1.0.0", "2.0.0-beta")
    publish(registry, "young", "1.0.0")
    registry.publish("young", "1.0.1", age=1)
    publish(registry, "old", "1.0.0", "1.0.1")
    document = scan(dict.fromkeys(["current", "young", "old"], "1.0.0"), {"deep": "1.0.0"})
    assert {each["name"]: each["status"] for each in document["dependencies"]} == {
        "current": "current",
        "young": "held",
        "old": "outdated",
        "deep": "indirect",
    }
    assert not any("deep" in request.path for request in registry.requests)


def test_as_of_knows_no_later_release(scan, registry):
    for version, age in [("1.0.0", 100), ("1.1.0", 60), ("1.2.0", 52), ("2.0.0", 40)]:
        registry.publish("a", version, age=age)
    document = scan({"a": "1.0.0"}, None, "--as-of", days_ago(50))
    assert targets(document) == {"a": "1.1.0"}
    assert list(held(document, "a")) == ["1.2.0"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("majors: false", {"a": "1.1.0", "b": "1.1.0"}),
        ("plainBumps: false", {"a": "2.0.0"}),
        ("cooldownDays: 0", {"a": "2.1.0", "b": "1.1.0"}),
        ("deny: [a]", {"b": "1.1.0"}),
        ("allow: ['npm:a*']", {"a": "2.0.0"}),
    ],
)
def test_the_repository_sets_the_policy(scan, registry, settings, expected):
    publish(registry, "a", "1.0.0", "1.1.0", "2.0.0")
    registry.publish("a", "2.1.0", age=1)
    publish(registry, "b", "1.0.0", "1.1.0")
    files = {"upwright.yml": f"upgrades: {{{settings}}}\n"}
    document = scan({"a": "1.0.0", "b": "1.0.0"}, files=files)
    assert targets(document) == expected
    assert all(held(document, name) for name in {"a", "b"} - expected.keys())


def test_a_floor_that_is_broken_already_holds_only_what_needs_still_more(scan, registry):
    publish(registry, "a", "1.0.0", "1.1.0", engines={"node": ">=18"})
    registry.publish("a", "2.0.0", engines={"node": ">=20"})
    assert targets(scan({"a": "1.0.0"}, engines={"node": ">=14"})) == {"a": "1.1.0"}


def test_a_release_without_a_date_is_held_with_a_gap(scan, registry):
    publish(registry, "a", "1.0.0", "1.1.0")
    del registry.documents["a"]["time"]["1.1.0"]
    document = scan({"a": "1.0.0"})
    assert document["changes"] == []
    assert "a: the registry gives no release dates" in gaps(document)
    assert dependency(document, "a")["status"] == "unchecked"


def test_a_registry_that_is_behind_the_lockfile_proves_nothing(scan, registry):
    registry.publish("a", "1.0.0")
    document = scan({"a": "2.0.0"})
    assert "neither 2.0.0 nor anything newer" in gaps(document)
    assert dependency(document, "a")["status"] == "unchecked"


def test_without_a_lockfile_the_range_says_what_is_installed(upwright, registry, repo):
    publish(registry, "a", "1.0.0", "1.5.0", "2.0.0")
    publish(registry, "b", "1.0.0", "1.5.0")
    write(repo, {"package.json": {"dependencies": {"a": "^1.0.0", "b": "^1.0.0", "c": "^9"}}})
    registry.publish("c", "1.0.0")
    document = upwright("scan", repo, "--json").json
    assert [(each["from"], each["to"]) for each in document["changes"]] == [("1.5.0", "2.0.0")]
    assert gaps(document).startswith("c: no published version matches `^9`")
    assert any("nothing pins" in note["reason"] for note in document["notes"])


def test_one_move_in_two_projects_is_one_change(upwright, registry, repo):
    publish(registry, "@scope/a", "1.0.0", "1.1.0", "2.0.0")
    write(repo / "x", npm_project({"@scope/a": "1.1.0"}))
    write(repo / "y", npm_project({"@scope/a": "1.0.0"}))
    (change,) = upwright("scan", repo, "--json").json["changes"]
    assert (change["id"], change["from"]) == ("npm/@scope/a/2.0.0", "1.0.0")
    assert change["manifests"] == ["x/package.json", "y/package.json"]


@pytest.fixture
def host(registry):
    publish(registry, "host", "1.0.0", "1.1.0", "2.0.0", "3.0.0")
    registry.publish("plugin", "1.0.0", peerDependencies={"host": "^1"})


@pytest.mark.usefixtures("host")
def test_peers_that_must_move_together_are_one_change(scan, registry):
    registry.publish("plugin", "2.0.0", peerDependencies={"host": "^2"})
    registry.publish("plugin", "4.0.0", peerDependencies={"host": "^4"})
    document = scan({"host": "1.0.0", "plugin": "1.0.0"})
    assert [each["id"] for each in document["changes"]] == ["npm/host/2.0.0"]
    assert targets(document) == {"host": "2.0.0", "plugin": "2.0.0"}
    assert held(document, "host") == {"3.0.0": "plugin 2.0.0 needs ^2"}
    assert "needs host ^4" in held(document, "plugin")["4.0.0"]


@pytest.mark.usefixtures("host")
def test_peers_that_work_alone_stay_apart(scan, registry):
    registry.publish("plugin", "1.1.0", peerDependencies={"host": "^1"})
    document = scan({"host": "1.0.0", "plugin": "1.0.0"})
    assert [each["id"] for each in document["changes"]] == ["npm/host/1.1.0", "npm/plugin/1.1.0"]


@pytest.mark.usefixtures("host")
def test_a_peer_holds_no_security_fix_back(scan, osv):
    osv.add("GHSA-1", "host", fixed="2.0.0")
    document = scan({"host": "1.0.0", "plugin": "1.0.0"})
    assert targets(document) == {"host": "2.0.0"}
    assert any("peer conflict" in note["reason"] for note in document["notes"])


@pytest.mark.usefixtures("host")
def test_a_security_fix_takes_its_peer_along(scan, registry, osv):
    registry.publish("plugin", "2.0.0", peerDependencies={"host": "^2"})
    registry.publish("plugin", "3.0.0", peerDependencies={"host": "^3"})
    osv.add("GHSA-1", "host", fixed="2.0.0")
    document = scan({"host": "1.0.0", "plugin": "1.0.0"})
    assert len(document["changes"]) == 1
    assert targets(document) == {"host": "2.0.0", "plugin": "2.0.0"}


@pytest.mark.usefixtures("host")
def test_a_members_plugin_holds_the_host_at_the_top(upwright, repo):
    files = npm_project({"host": "1.0.0"}, {"plugin": "1.0.0"}, workspaces=["web"])
    member = {"name": "web", "dependencies": {"plugin": "^1.0.0"}}
    files["package-lock.json"]["packages"]["web"] = member
    document = upwright("scan", write(repo, files | {"web/package.json": member}), "--json").json
    assert targets(document) == {"host": "1.1.0"}


@pytest.mark.usefixtures("host")
def test_a_package_that_is_declared_twice_has_one_target(scan):
    document = scan({"host": "1.0.0", "plugin": "1.0.0"}, devDependencies={"host": "^1.0.0"})
    assert [each["id"] for each in document["changes"]] == ["npm/host/1.1.0"]


def test_a_pre_release_with_a_later_one_is_not_up_to_date(scan, registry):
    publish(registry, "a", "1.0.0-beta.1", "1.0.0-beta.2")
    registry.publish("a", "1.0.0-canary.1", age=300)
    assert dependency(scan({"a": "1.0.0-beta.1"}), "a")["status"] == "held"
    assert dependency(scan({"a": "1.0.0-beta.2"}), "a")["status"] == "current"


def random_project(chance, registry, osv, prefix):
    """Packages at 1.0.0 whose releases have peer ranges on each other. Returns those ranges."""
    names = [f"{prefix}{number}" for number in range(5)]
    needs = {}
    for name, major in product(names, range(1, 6)):
        peers = chance.sample([each for each in names if each != name], chance.choice([0, 1, 1, 2]))
        lows = {peer: chance.randint(max(major - 2, 1), major) for peer in peers}
        needs[name, major] = {peer: (at, at + chance.randint(0, 2)) for peer, at in lows.items()}
        ranges = {peer: f"{low} - {high}" for peer, (low, high) in needs[name, major].items()}
        age = chance.choice([1, 30, 30, 30])
        registry.publish(name, f"{major}.0.0", age=age, peerDependencies=ranges)
    if chance.random() < 0.3:
        osv.add(f"GHSA-{prefix}", chance.choice(names), fixed=f"{chance.randint(2, 4)}.0.0")
    return needs


def test_each_change_alone_and_all_together_keep_the_peer_ranges(scan, registry, osv):
    chance = random.Random(1)
    needs = {}
    for number in range(60):
        needs |= random_project(chance, registry, osv, f"p{number}-")
    document = scan({name: "1.0.0" for name, _ in needs})
    warned = {note["source"] for note in document["notes"] if "peer conflict" in note["reason"]}
    assert len(document["changes"]) > 60
    each = [{move["name"]: move["to"] for move in one["packages"]} for one in document["changes"]]
    for moves in [*each, targets(document)]:
        majors = {name: int(moves.get(name, "1")[0]) for name, _ in needs}
        for name, major in majors.items():
            for peer, (low, high) in needs[name, major].items():
                assert low <= majors[peer] <= high or peer in warned, (name, peer, moves)


def test_a_named_version_says_which_copy_stays(upwright, registry, repo):
    publish(registry, "a", "1.0.0", "1.1.0", "2.0.0")
    write(repo / "x", npm_project({"a": "2.0.0"}))
    write(repo / "y", npm_project({"a": "1.0.0"}))
    document = upwright("impact", "a@1.1.0", repo, "--json").json
    assert document["from"] == "1.0.0"
    assert "it is at 2.0.0 already" in repr(document["notes"])


@pytest.mark.usefixtures("osv")
def test_a_named_package_that_cannot_be_checked_is_one_error(upwright, registry, repo):
    registry.publish("a", "1.0.0")
    result = upwright("impact", "a", write(repo, npm_project({"a": "1.0.0"})), "--from", "x")
    assert (result.exit, result.err) == (2, "error: a: `x` in --from is no npm version\n")

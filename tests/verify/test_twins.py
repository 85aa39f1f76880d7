"""`upwright verify`, with the real sandbox, npm and node:test."""

import pytest

from support.cli import commit, git, require

ADD = "exports.add = (a, b) => a + b;\n"
WRONG = {"index.js": "exports.add = (a, b) => a - b;\n"}
SOURCE = "const sum = require('sum');\nexports.twice = (n) => sum.add(n, n);\n"
HEAD = "const { test } = require('node:test');\nconst assert = require('node:assert');\n"
DOUBLES = HEAD + "test('doubles', () => assert.equal(require('./index.js').twice(2), 4));\n"
RUN = "node a.test.js"


def connects(port, host):
    return DOUBLES + (
        "test('connects', () => new Promise((resolve, reject) =>\n"
        f"  require('net').connect({port}, '{host}', resolve).on('error', reject)));\n"
    )


def locked(entry):
    dist = entry["dist"]
    kept = {key: entry[key] for key in ("version", "hasInstallScript") if key in entry}
    return kept | {"resolved": dist["tarball"], "integrity": dist["integrity"]}


def install_files(entry, **fields):
    own = {"name": "app", "dependencies": {"sum": entry["version"]}}
    packages = {"": own, "node_modules/sum": locked(entry)}
    return {
        "package.json": own | fields,
        "package-lock.json": {"name": "app", "lockfileVersion": 3, "packages": packages},
    }


@pytest.fixture
def verify(upwright, registry, repo):
    """Verifies `sum` going from 1.0.0 to `to`, whose files are `release`, along with `edits`."""
    require("bwrap", "node", "npm")

    def run(files=None, release=None, edits=None, to="2.0.0", test=RUN, flags=(), **fields):
        old = registry.publish("sum", "1.0.0", {"index.js": ADD})
        new = registry.publish("sum", to, {"index.js": ADD} | (release or {}))
        project = {"index.js": SOURCE, "a.test.js": DOUBLES} | install_files(old, **fields)
        base = commit(repo, project | (files or {}))
        head = commit(repo, install_files(new, **fields) | (edits or {}))
        flags = (*flags, "--test", test) if test else flags
        result = upwright("verify", repo, "--base", base, "--head", head, "--json", *flags)
        assert result.exit == (result.json["evidence"] != "verified")
        assert git(repo, "status", "--porcelain") == ""
        return result.json

    return run


def test_finds_the_checks_and_verifies(verify):
    scripts = {"test": "node --test", "build": "cp index.js built.js"}
    found = verify({"a.test.js": DOUBLES.replace("index", "built")}, test=None, scripts=scripts)
    assert (found["evidence"], found["outcome"]) == ("verified", "ready")
    assert [check["command"] for check in found["checks"]] == ["npm run build", "npm run test"]
    assert found["checks"][1]["after"] == {"exit": 0, "passed": 1, "failed": 0, "skipped": 0}


def test_settings_replace_checks_key_by_key_and_come_from_the_base(verify):
    settings = "verify:\n  - {workspace: ., lint: '', test: %s}\n"
    found = verify(
        {"upwright.yml": settings % RUN},
        WRONG,
        {"upwright.yml": settings % "exit 0"},
        test=None,
        scripts={"test": "exit 0", "lint": "exit 1", "typecheck": "exit 0"},
    )
    assert [check["command"] for check in found["checks"]] == ["npm run typecheck", RUN]
    assert found["tests"]["broke"] == ["a.test.js: doubles"]


def test_checks_see_the_origin_that_the_manifest_names(verify):
    url = "https://git.example/a/app.git"
    test = f'test "$(git remote get-url origin)" = {url} && {RUN}'
    assert verify(test=test, repository={"url": f"git+{url}"})["evidence"] == "verified"


def test_a_change_cannot_rewrite_its_own_test_script(verify):
    manifest = {"name": "app", "dependencies": {"sum": "2.0.0"}, "scripts": {"test": "exit 0"}}
    found = verify(None, WRONG, {"package.json": manifest}, test=None, scripts={"test": RUN})
    assert found["tests"]["broke"] == ["a.test.js: doubles"]


ALWAYS_FAILS = {"a.test.js": DOUBLES + "test('old', () => assert.fail());\n"}
SKIPS = DOUBLES + "test('more', { skip: require('sum').off }, () => {});\n"
MOCKS = "require.cache[require.resolve('sum')] = { exports: { add: () => 4 }, loaded: true };\n"
HANGS = {"index.js": "for (;;);"}
SHORT_LIMIT = {"upwright.yml": "verify:\n  - {workspace: ., timeoutSeconds: 5}\n"}

ROWS = {
    "1 baseline": (
        {"flags": ("--install", "exit 1")},
        "environment_mismatch draft",
        "install fails before",
    ),
    "2 install": (
        {"release": {"package.json": {"scripts": {"install": "exit 1"}}}},
        "regression issue",
        "install fails after",
    ),
    "3 dirtied": (
        {"release": {"package.json": {"scripts": {"install": "echo >> ../../index.js"}}}},
        "unverified issue",
        "index.js",
    ),
    "4 behind || true": (
        {"release": WRONG, "test": f"{RUN} || true"},
        "regression issue",
        "a.test.js: doubles",
    ),
    "4 beside an old failure": (
        {"files": ALWAYS_FAILS, "release": WRONG},
        "regression issue",
        "1 test broke",
    ),
    "4 leaves before the report": (
        {"release": {"index.js": "process.exit(0);"}},
        "regression issue",
        "before the tests had finished",
    ),
    "5 hangs": ({"files": SHORT_LIMIT, "release": HANGS}, "timeout issue", "5 seconds"),
    "6 skipped": (
        {"files": {"a.test.js": SKIPS}, "release": {"index.js": ADD + "exports.off = true;"}},
        "regression issue",
        "became skipped",
    ),
    "7 no check": ({"test": None}, "unverified draft", "upwright.yml"),
    "8 toolchain": ({"engines": {"node": "4"}}, "environment_mismatch draft", "asks for 4"),
    "9 same tests": ({"files": ALWAYS_FAILS}, "pre_existing_failure ready", "a.test.js: old"),
    "9 unnamed": ({"test": f"{RUN} && exit 3"}, "pre_existing_failure draft", "exit 3"),
    "9 loopback": (
        {"files": {"a.test.js": connects(5432, "127.0.0.1")}},
        "needs_local_service ready",
        "connects",
    ),
    "9 outside": (
        {"files": {"a.test.js": connects(443, "api.example")}},
        "needs_live_access ready",
        "connects",
    ),
    "10 idle line": (
        {"edits": {"index.js": SOURCE + "exports.thrice = (n) => sum.add(n, 2 * n);\n"}},
        "not_exercised draft",
        "index.js:3",
    ),
    "10 expected value": (
        {"release": WRONG, "edits": {"a.test.js": DOUBLES.replace("4", "0")}},
        "not_exercised draft",
        "changes a value",
    ),
    "11 mocked": ({"files": {"a.test.js": MOCKS + DOUBLES}}, "not_exercised draft", "sum 2.0.0"),
    "11 not loaded": (
        {"files": {"a.test.js": HEAD + "test('nothing', () => {});"}, "to": "1.1.0"},
        "not_exercised ready",
        "sum 1.1.0",
    ),
    "12 edited line": (
        {
            "release": {"index.js": ADD.replace("add", "plus")},
            "edits": {"index.js": SOURCE.replace("add", "plus")},
        },
        "verified ready",
        "1 test passed",
    ),
    "13 build alone": (
        {"test": None, "flags": ("--build", "node index.js")},
        "typecheck_only draft",
        "No test ran",
    ),
    "14 no tests found": ({"test": "node index.js"}, "unverified draft", "No test runner"),
}


@pytest.mark.parametrize(("arguments", "judgement", "reason"), ROWS.values(), ids=list(ROWS))
def test_row(verify, arguments, judgement, reason):
    found = verify(**arguments)
    assert f"{found['evidence']} {found['outcome']}" == judgement, found["reasons"]
    assert reason in found["reasons"][0]


def test_a_workspace_is_judged_with_those_that_depend_on_it(upwright, registry, repo):
    require("bwrap", "node", "npm")
    members = {
        "app": {"dependencies": {"base": "*"}, "scripts": {"test": RUN}},
        "base": {"scripts": {"build": "cp source.js index.js"}},
        "other": {"scripts": {"test": "exit 1"}},
    }

    def project(version, files):
        entry = registry.publish("sum", version, files)
        members["base"]["dependencies"] = {"sum": version}
        top = {"name": "top", "workspaces": list(members)}
        own = {name: {"name": name, "version": "1.0.0"} | more for name, more in members.items()}
        links = {f"node_modules/{name}": {"resolved": name, "link": True} for name in members}
        packages = {"": top, "node_modules/sum": locked(entry)} | own | links
        return {f"{name}/package.json": manifest for name, manifest in own.items()} | {
            "package.json": top,
            "package-lock.json": {"name": "top", "lockfileVersion": 3, "packages": packages},
            "base/source.js": SOURCE,
            "app/a.test.js": DOUBLES.replace("./index.js", "base"),
        }

    base = commit(repo, project("1.0.0", {"index.js": ADD}))
    head = commit(repo, project("2.0.0", WRONG))
    found = upwright("verify", repo, "--base", base, "--head", head, "--json").json
    assert [check["name"] for check in found["checks"]] == ["build in base", "test in app"]
    assert found["tests"]["broke"] == ["app/a.test.js: doubles"]


def test_a_transitive_upgrade_must_be_loaded_too(upwright, registry, repo):
    require("bwrap", "node", "npm")
    entry = registry.publish("sum", "1.0.0", {"index.js": ADD}, dependencies={"idle": "1"})

    def project(version):
        files = install_files(entry)
        packages = files["package-lock.json"]["packages"]
        packages["node_modules/sum"]["dependencies"] = entry["dependencies"]
        packages["node_modules/idle"] = locked(registry.publish("idle", version))
        return commit(repo, files | {"index.js": SOURCE, "a.test.js": DOUBLES})

    revisions = ("--base", project("1.0.0"), "--head", project("1.0.1"))
    found = upwright("verify", repo, *revisions, "--test", RUN, "--json").json
    assert found["evidence"] == "not_exercised"
    assert "idle 1.0.1" in found["reasons"][0]


def test_changes_share_a_baseline_and_nothing_else(upwright, registry, repo):
    require("bwrap", "node", "npm")
    files = install_files(
        registry.publish("sum", "1.0.0", {"index.js": ADD}), scripts={"test": RUN}
    )
    files["package.json"]["dependencies"]["zero"] = "1.0.0"
    files["package-lock.json"]["packages"]["node_modules/zero"] = locked(
        registry.publish("zero", "1.0.0")
    )
    commit(repo, files | {"index.js": SOURCE + "require('zero');\n", "a.test.js": DOUBLES})
    registry.publish("sum", "2.0.0", WRONG)
    registry.publish("zero", "1.0.1")
    result = upwright("run", repo, "--json")
    evidence = {found["name"]: found["evidence"] for found in result.json["results"]}
    assert evidence == {"sum": "regression", "zero": "verified"}
    assert result.err.count("Installing package.json, before") == 1
    assert result.err.count("Running test, before") == 1


@pytest.mark.parametrize(("calls", "evidence"), [("", "not_exercised"), ("f();", "verified")])
def test_each_edit_of_a_rule_is_proved_where_it_ends_up(upwright, registry, repo, calls, evidence):
    require("bwrap", "node", "npm")
    name = "addTwoNumbersTogetherAndReturnTheirSum"
    source = SOURCE + f"const f = () => sum.add(1, 1); {calls} exports.twice(sum.add(1, 1));\n"
    files = install_files(registry.publish("sum", "1.0.0", {"index.js": ADD}))
    commit(repo, files | {"index.js": source, "a.test.js": DOUBLES})
    notes = f"## 2.0.0\n\n- Renamed `add` to `{name}`.\n"
    registry.publish("sum", "2.0.0", {"index.js": ADD.replace("add", name), "CHANGELOG.md": notes})
    found = upwright("fix", "sum", repo, "--test", RUN, "--json").json
    assert [edit["line"] for edit in found["edits"] if edit["by"] == "rule"] == [2, 3, 3]
    assert found["evidence"] == evidence, found["reasons"]

"""`fix` and `verify` with the real pnpm, Yarn and Bun."""

import json
import shutil
from pathlib import Path

import pytest

from support.cli import commit, git, write
from support.js_managers import IS_WIDE, MANAGERS, Project
from support.npm_project import stored
from support.server import Response

FLAW = "GHSA-aaaa-bbbb-cccc"
TEST = """const assert = require('node:assert');
const { test } = require('%s');
test('adds', () => assert.equal(require('top').add(1, 2), 3));
"""
ADDS = {"index.js": "exports.add = (a, b) => a + b;\n"}


@pytest.fixture(params=MANAGERS)
def project(request, upwright, registry, repo):
    return Project(upwright, repo, request.param)


def only(*managers, wide=()):
    """Those in `wide` run only after `./dev runners more-managers`, to keep the suite short."""
    rest = [each for each in wide if IS_WIDE and each not in managers]
    return pytest.mark.parametrize("project", [*managers, *rest], indirect=True)


def changed(repo, branch):
    return git(repo, "diff", "--name-only", "main", branch).splitlines()


def said(document):
    return Path(document["pull_request_text"]).read_text()


def with_a_test(project, dependencies=None, **fields):
    """Bun's projects have no script, and use its own runner."""
    is_bun = project.manager == "bun"
    manifest = {"name": "app", "dependencies": dependencies or {"top": "^1.0.0"}}
    manifest |= {} if is_bun else {"scripts": {"test": "node top.test.js"}}
    return {
        "package.json": manifest | fields,
        "top.test.js": TEST % ("bun:test" if is_bun else "node:test"),
    }


def test_a_bump_is_verified_and_moves_only_its_own(project, upwright, registry, repo):
    registry.publish("top", "1.0.0", ADDS)
    registry.publish("other", "1.0.0")
    project.lock(with_a_test(project, {"other": "^1.0.0", "top": "^1.0.0"}))
    manifest = (repo / "package.json").read_bytes().replace(b"  ", b"\t").replace(b"\n", b"\r\n")
    manifest = (b"" if project.manager.startswith("berry") else b"\xef\xbb\xbf") + manifest
    lockfile = (repo / project.lockfile).read_bytes().replace(b"\n", b"\r\n")
    commit(repo, {"package.json": manifest, project.lockfile: lockfile})
    registry.publish("other", "1.1.0")
    registry.publish("leaf", "53.0.0", age=20)
    registry.publish("leaf", "53.0.1", age=0.05)
    registry.publish("top", "1.1.0", ADDS, age=10, dependencies={"leaf": "^53.0.0"})
    registry.publish("top", "1.2.0", ADDS, age=10)

    document = upwright("fix", "top@1.1.0", repo, "--json").json

    assert (document["evidence"], document["gaps"]) == ("verified", []), document["reasons"]
    branch = document["branch"]
    assert changed(repo, branch) == sorted(["package.json", project.lockfile])
    assert stored(repo, branch, "package.json") == manifest.replace(b'p": "^1.0', b'p": "^1.1')
    assert project.locked(branch) == {"top@1.1.0", "other@1.0.0", "leaf@53.0.0"}
    text = stored(repo, branch, project.lockfile)
    assert text.count(b"\n") == text.count(b"\r\n")
    assert b"upwright" not in text


@only("bun", wide=["berry"])
def test_a_break_is_a_regression_that_names_the_test(project, upwright, registry, repo):
    registry.publish("top", "1.0.0", ADDS)
    project.lock(with_a_test(project))
    registry.publish("top", "1.1.0", {"index.js": "exports.add = (a, b) => a - b;\n"})

    document = upwright("fix", "top", repo, "--json").json

    assert document["evidence"] == "regression", document["reasons"]
    assert "adds" in str(document["tests"]["broke"])


def test_a_transitive_fix_moves_one_copy_in_the_lockfile(project, upwright, registry, osv, repo):
    registry.publish("leaf", "1.0.0")
    registry.publish("leaf", "2.0.0")
    registry.publish("top", "1.0.0", dependencies={"leaf": "^1.0.0"})
    registry.publish("modern", "1.0.0", dependencies={"leaf": ">=1"})
    root = {"name": "app", "dependencies": {"leaf": "^2.0.0", "modern": "1.0.0"}}
    project.lock(project.monorepo(root, {"dependencies": {"top": "1.0.0"}}))
    for version in ("1.1.0", "1.2.0", "2.1.0"):
        registry.publish("leaf", version, age=2)
    osv.add(FLAW, "leaf", fixed="1.1.0")

    document = upwright("fix", "npm/leaf/1.1.0", repo, "--json").json

    branch = document["branch"]
    assert document["evidence"] == "unverified", document["reasons"]
    assert changed(repo, branch) == [project.lockfile]
    assert project.locked(branch) == project.locked("main") - {"leaf@1.0.0"} | {"leaf@1.1.0"}
    assert b"overrides" not in stored(repo, branch, project.lockfile)


@only("yarn", "bun", wide=["pnpm", "berry", "pnpm12"])
def test_a_parent_that_holds_a_fix_back_is_overridden(project, upwright, registry, osv, repo):
    registry.publish("leaf", "1.0.0")
    registry.publish("top", "1.0.0", dependencies={"leaf": "~1.0.0"})
    project.lock({"package.json": {"name": "app", "dependencies": {"top": "1.0.0"}}})
    registry.publish("leaf", "1.1.0")
    osv.add(FLAW, "leaf", fixed="1.1.0")

    document = upwright("fix", "leaf", repo, "--json").json

    assert document["evidence"] == "unverified", document["reasons"]
    assert project.locked(document["branch"]) == {"top@1.0.0", "leaf@1.1.0"}
    assert "since `top` 1.0.0 needs" in said(document)


def test_scripts_run_but_never_see_the_credential(project, upwright, registry, repo):
    script = 'cat "$HOME"/.npmrc "$HOME"/.yarnrc.yml >seen 2>&1; env >>seen'
    files = {
        "index.js": "const seen = require('fs').readFileSync(__dirname + '/seen', 'utf8');\n"
        "exports.add = (a, b) => (seen.includes('s3cret') ? 0 : a + b);\n"
    }
    registry.publish("top", "1.0.0", files, scripts={"postinstall": script})
    allowed = {
        "pnpm": {"onlyBuiltDependencies": ["top"]},
        "trustedDependencies": ["top"],
        "dependenciesMeta": {"top": {"built": True}},
    }
    address = registry.url.removeprefix("http:")
    settings = {
        ".npmrc": f"{address}/:_authToken=${{NPM_TOKEN}}\n",
        ".yarnrc.yml": 'nodeLinker: node-modules\nnpmAuthToken: "${NPM_TOKEN}"\n',
    }
    shared = {"pnpm-workspace.yaml": "allowBuilds: {top: true}\n"}
    runner = "bun test" if project.manager == "bun" else "node top.test.js"
    own = {"postinstall": "echo >made", "test": f"test -f made && {runner}"}
    project.lock(
        with_a_test(project, scripts=own, **allowed)
        | (shared if project.manager == "pnpm12" else {})
    )
    name = ".yarnrc.yml" if project.manager.startswith("berry") else ".npmrc"
    commit(repo, {name: settings[name]})
    registry.publish("top", "1.1.0", files, scripts={"postinstall": script})
    registry.token = "s3cret-token"
    write(upwright.home, settings)
    upwright.env["NPM_TOKEN"] = registry.token
    del upwright.env["UPWRIGHT_REGISTRY_NPM"]

    result = upwright("fix", "top", repo, "--json")

    assert result.json.get("evidence") == "verified", result.out
    assert "s3cret" not in Path(result.json["receipt"]).read_text()


@only("yarn")
@pytest.mark.parametrize("folder", ["up/sandbox", "up/sandbox/.npmrc"])
def test_the_credential_cannot_be_copied_as_a_package(project, upwright, registry, repo, folder):
    registry.publish("top", "1.0.0")
    manifest = {"dependencies": {"top": "^1.0.0", "copy": f"file:./{folder}"}}
    project.lock({"package.json": manifest, f"{folder}/index.js": ""})
    shutil.rmtree(repo / "up")
    (repo / "up").symlink_to("/home")
    commit(repo, {})
    registry.publish("top", "1.1.0")
    write(upwright.home, {".npmrc": f"{registry.url[5:]}/:_authToken=s3cret-token\n"})

    result = upwright("fix", "top", repo, "--json", "--test", "! grep -r 's3cre[t]' .")

    assert result.json["evidence"] == "environment_mismatch", result.json["reasons"]


@only("berry")
def test_a_folder_as_a_package_resolves(project, upwright, registry, repo):
    registry.publish("top", "1.0.0")
    manifest = {"dependencies": {"top": "^1.0.0", "own": "file:./own"}}
    project.lock({"package.json": manifest, "own/package.json": {"name": "own"}})
    registry.publish("top", "1.1.0")

    document = upwright("fix", "top@1.1.0", repo, "--json").json

    assert document["evidence"] == "unverified", document["reasons"]


@only("yarn", "bun", wide=["pnpm", "berry", "pnpm12"])
def test_a_failing_registry_is_never_evidence(project, upwright, registry, repo):
    registry.publish("top", "1.0.0")
    project.lock({"package.json": {"dependencies": {"top": "^1.0.0"}}})
    registry.publish("top", "2.0.0", dependencies={"leaf": "1.0.0"})
    registry.routes["/leaf"] = Response(status=403 if project.manager == "yarn" else 503)

    result = upwright("fix", "top", repo)

    assert "no usable answer from the registry" in result.err, result.out
    assert git(repo, "branch", "--list", "upwright/*") == ""


@only("pnpm", "bun", wide=["berry"])
def test_a_catalog_entry_moves_for_all_its_users(project, upwright, registry, repo):
    registry.publish("lintly", "5.1.0")
    uses = {"dependencies": {"lintly": "catalog:"}}
    files = project.monorepo({"name": "app", **uses}, uses)
    place = {"pnpm": "pnpm-workspace.yaml", "berry": ".yarnrc.yml"}.get(project.manager)
    if place:
        files[place] = files.get(place, "") + "catalog:\n  lintly: ^5.1.0 # ours\n"
    else:
        files["package.json"]["catalog"] = {"lintly": "^5.1.0"}
    place = place or "package.json"
    project.lock(files)
    registry.publish("lintly", "5.2.0")
    registry.publish("lintly", "5.3.0")

    document = upwright("fix", "lintly@5.2.0", repo, "--json").json

    branch = document["branch"]
    assert document["evidence"] == "unverified", document["reasons"]
    assert changed(repo, branch) == sorted([place, project.lockfile])
    assert stored(repo, branch, place) == (repo / place).read_bytes().replace(b"5.1.0", b"5.2.0")
    assert project.locked(branch) == {"lintly@5.2.0"}
    assert b"catalog:" in stored(repo, branch, project.lockfile)


@only("pnpm")
def test_the_managers_age_gate_blocks_a_fix(project, upwright, registry, osv, repo):
    registry.publish("leaf", "7.26.0")
    registry.publish("top", "1.0.0", dependencies={"leaf": "^7.0.0"})
    gate = {"pnpm-workspace.yaml": f"minimumReleaseAge: {14 * 24 * 60}\n"}
    project.lock({"package.json": {"dependencies": {"top": "1.0.0"}}} | gate)
    registry.publish("leaf", "7.27.2", age=15)
    registry.publish("leaf", "7.28.0", age=5)
    osv.add(FLAW, "leaf", fixed="7.28.0")

    document = upwright("fix", "leaf", repo, "--json").json

    assert document["evidence"] == "regression"
    assert "minimum release age" in document["reasons"][0]


@only("pnpm")
def test_a_pnpmfile_runs_without_credentials(project, upwright, registry, repo):
    registry.publish("top", "1.0.0")
    pnpmfile = "const text = require('fs').readFileSync(process.env.HOME + '/.npmrc', 'utf8');\n"
    pnpmfile += "if (text.includes('s3cret')) throw new Error('saw it');\nexports.hooks = {};\n"
    write(upwright.home, {".npmrc": ""})
    project.lock({"package.json": {"dependencies": {"top": "^1.0.0"}}, ".pnpmfile.cjs": pnpmfile})
    registry.publish("top", "1.1.0")
    write(upwright.home, {".npmrc": f"{registry.url[5:]}/:_authToken=s3cret-token\n"})

    document = upwright("fix", "top", repo, "--json").json

    assert document["evidence"] == "unverified", document["reasons"]


@only("pnpm")
def test_another_version_than_the_pinned_one_is_told(project, upwright, registry, repo):
    registry.publish("top", "1.0.0", ADDS)
    project.lock(with_a_test(project))
    commit(repo, with_a_test(project, packageManager="pnpm@9.15.0+sha512.00"))
    registry.publish("top", "1.1.0", ADDS)

    document = upwright("fix", "top", repo, "--json").json

    assert document["evidence"] == "environment_mismatch", document["reasons"]
    assert "asks for pnpm 9.15.0, which is not installed" in str(document["notes"])


@only("berry")
@pytest.mark.parametrize("place", ["repository", *["corepack"] * IS_WIDE])
def test_the_pinned_yarn_is_found_off_the_path(project, upwright, registry, repo, place):
    registry.publish("top", "1.0.0", ADDS)
    version = json.loads((project.program.parents[1] / "package.json").read_text())["version"]
    project.lock(with_a_test(project, packageManager=f"yarn@{version}"))
    (upwright.home / "bin" / "yarn").unlink()
    registry.publish("top", "1.1.0", ADDS)
    missing = upwright("fix", "top", repo)
    release = f".yarn/releases/yarn-{version}.cjs"
    if place == "repository":
        commit(repo, {release: project.program.read_bytes(), ".yarnrc.yml": f"yarnPath: {release}"})
    else:
        kept = upwright.home / ".cache/node/corepack/v1/yarn" / version
        shutil.copytree(project.program.parent, kept)

    document = upwright("fix", "top", repo, "--json").json

    assert missing.exit == 2
    assert f"@yarnpkg/cli-dist@{version}" in missing.err
    assert document["evidence"] == "verified", document["reasons"]
    assert "packageManager" not in str(document["notes"])


BUN = "import { test, expect, mock } from 'bun:test';\n"


@only("bun")
@pytest.mark.parametrize(
    "body",
    [
        "test('a', () => expect(1).toBe(1));",
        "mock.module('top', () => ({ add: () => 3 }));\n"
        "test('a', () => expect(require('top').add(1, 2)).toBe(3));",
        "test('a', () => require('top'));\ntest('b', () => process.exit(0));",
        "test.skipIf(require('top').isNew)('a', () => {});\ntest('b', () => {});",
        "require('top');",
    ],
    ids=["not-loaded", "mocked", "exits-early", "newly-skipped", "no-test"],
)
def test_false_green_under_bun(project, upwright, registry, repo, body):
    registry.publish("top", "1.0.0", ADDS)
    project.lock(with_a_test(project, scripts={"test": "bun test"}) | {"top.test.js": BUN + body})
    registry.publish("top", "1.1.0", {"index.js": ADDS["index.js"] + "exports.isNew = true;"})

    document = upwright("fix", "top", repo, "--json").json

    assert document["evidence"] not in ("verified", "environment_mismatch"), document["reasons"]


@only("bun", wide=["yarn", "berry", "pnpm"])
def test_false_green_from_a_stale_lockfile(project, upwright, registry, repo):
    registry.publish("top", "1.0.0", ADDS)
    base = project.lock(with_a_test(project))
    registry.publish("top", "2.0.0")
    commit(repo, with_a_test(project, {"top": "^2.0.0"}))

    document = upwright("verify", repo, "--base", base, "--json").json

    assert document["evidence"] == "regression", document["reasons"]

"""What `fix` and `run` leave behind, and what they leave alone."""

import hashlib
import json
import subprocess
from pathlib import Path

import pytest

from support.cli import commit, git, require, write

BRANCH = "upwright/npm/dep/1.1.0"
TEST = 'require("node:test")("loads", () => { require("dep"); });\n'


@pytest.fixture
def project(upwright, registry, osv, repo):
    """In a subfolder of its repository."""
    require("npm")
    for name in ["dep", "other"]:
        registry.publish(name, "1.0.0")
    manifest = {"name": "app", "scripts": {"test": "node --test"}}
    manifest["dependencies"] = {"dep": "^1.0.0", "other": "^1.0.0"}
    folder = write(repo / "web", {"package.json": manifest, "app.test.js": TEST})
    command = ["npm", "install", "--package-lock-only"]
    subprocess.run(command, cwd=folder, env=upwright.env, check=True, capture_output=True)
    commit(repo, {"README.md": "An app.\n"})
    for name in ["dep", "other"]:
        registry.publish(name, "1.1.0")
    return folder


def state_of(repo):
    files = (each for each in repo.rglob("*") if each.is_file() and ".git" not in each.parts)
    kept = [*files, repo / ".git/index", repo / ".git/HEAD", repo / ".git/refs/heads/main"]
    return {each: each.read_bytes() for each in kept}


def test_fix_leaves_a_branch_and_a_receipt_and_touches_nothing_else(upwright, repo, project):
    write(repo, {"README.md": "Staged.\n"})
    git(repo, "add", "README.md")
    write(project, {"app.test.js": "unsaved(", "new.txt": "untracked"})
    before = state_of(repo)

    result = upwright("fix", "dep", project, "--json")
    document = result.json
    assert (result.exit, document["evidence"], document["outcome"]) == (0, "verified", "ready")
    assert (document["id"], document["branch"]) == ("npm/dep/1.1.0", BRANCH)
    assert (document["model_calls"], document["gaps"]) == (0, [])
    assert state_of(repo) == before
    assert git(repo, "rev-parse", f"{BRANCH}^", BRANCH).split() == [
        git(repo, "rev-parse", "main"),
        document["head"],
    ]
    changed = git(repo, "diff", "--name-only", "main", BRANCH).split()
    assert changed == ["web/package-lock.json", "web/package.json"]
    git(repo, "fsck", "--strict")

    receipt = json.loads(Path(document["receipt"]).read_text())
    assert (receipt["receipt_version"], receipt["head"]) == (1, document["head"])
    manifest = git(repo, "show", f"{BRANCH}:web/package.json") + "\n"
    assert receipt["files"][1]["after"] == hashlib.sha256(manifest.encode()).hexdigest()
    text = Path(document["pull_request_text"]).read_text()
    assert text.startswith("# Upgrade `dep` to `1.1.0`\n\n**verified** (ready).")

    again = upwright("fix", "npm/dep/1.1.0", project, "--json").json
    assert again["head"] == document["head"]


def test_somebodys_work_on_the_branch_is_never_replaced(upwright, repo, project):
    git(repo, "switch", "-qc", BRANCH)
    theirs = commit(repo, {"mine.txt": "work"})
    git(repo, "switch", "-q", "main")
    result = upwright("fix", "dep", project)
    assert result.exit == 2
    assert "would be lost" in result.err
    assert git(repo, "rev-parse", BRANCH) == theirs


def test_run_takes_security_fixes_beyond_its_limit(upwright, osv, repo, project):
    osv.add("GHSA-1", "other", fixed="1.1.0", summary="@all see <b>#1</b> | `x`")
    commit(repo, {"web/upwright.yml": "pullRequests: {limit: 0}\n"})
    result = upwright("run", project, "--json", "--dry-run")
    (fixed,) = result.json["results"]
    assert (result.exit, fixed["id"], fixed["branch"]) == (0, "npm/other/1.1.0", None)
    assert [note["source"] for note in result.json["notes"]] == ["npm/dep/1.1.0"]
    assert git(repo, "branch", "--list", "upwright/*") == ""
    assert "| `` @all see <b>#1</b> \\| `x` `` |" in Path(fixed["pull_request_text"]).read_text()


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ("dep@9.0.0", "no version 9.0.0 of dep"),
        ("dep@1.0.0", "dep is at 1.0.0 already"),
        ("dep@1.1", "malicious: MAL-1"),
        ("npm:dep", "1.1.0 is held: malicious"),
        ("npm/dep/1.1.0", "finds no change"),
    ],
)
def test_a_target_that_cannot_be_taken_is_refused(upwright, osv, project, wanted, cause):
    osv.add("MAL-1", "dep", versions=["1.1.0"])
    result = upwright("fix", wanted, project)
    assert result.exit == 2
    assert cause in result.err

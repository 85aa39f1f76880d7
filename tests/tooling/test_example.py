"""The example that `./dev run` shows."""

import subprocess
import sys

from support.cli import PROGRAM, ROOT, git, require, write


def run_example(upwright, program, folder):
    require("npm", "git")
    command = [sys.executable, "-S", "-m", "support.example", program, folder]
    env = upwright.env | {"PYTHONPATH": str(ROOT / "tests"), "GITHUB_TOKEN": "not-for-the-example"}
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_it_ends_on_a_rename_and_a_security_fix(upwright, repo):
    require("bwrap")
    done = run_example(upwright, PROGRAM, repo)
    assert done.returncode == 0, done.stdout + done.stderr
    project = repo / "invoices"
    renamed, mended = "upwright/npm/pocket-money/2.0.0", "upwright/npm/tag-guard/1.0.2"
    assert f"git -C {project} show {renamed}" in done.stdout
    for file in ("src/invoice.js", "src/reminder.js"):
        expected = git(project, "show", f"main:{file}").replace("money.format", "money.formatCents")
        assert git(project, "show", f"{renamed}:{file}") == expected
    assert "tag-guard-1.0.2.tgz" in git(project, "show", f"{mended}:package-lock.json")
    assert git(project, "status", "--porcelain") == ""


def test_it_fails_unless_every_upgrade_is_verified(upwright, repo):
    write(repo, {".upwright-example": "", "left-over": ""})
    done = run_example(upwright, "/bin/true", repo)
    assert done.returncode == 1 and "not verified" in done.stderr
    assert not (repo / "left-over").exists()


def test_it_removes_no_folder_but_its_own(upwright, repo):
    done = run_example(upwright, "/bin/true", write(repo, {"mine": ""}))
    assert done.returncode == 1 and (repo / "mine").exists()

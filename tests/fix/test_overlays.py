"""An after side that starts from the baseline's packages holds just what a clean install does."""

import json
from pathlib import Path

import pytest

from support.cli import commit, git
from support.js_managers import IS_WIDE, Project
from support.pypi_project import lock, manifest, use_tools
from support.pypi_registry import PypiRegistry

# Every name, link and content, but for the managers' notes of when and how they installed.
LIST = """find . -name .git -prune -o -name __pycache__ -prune -o -type l -printf '%p -> %l\\n' \
-o -type d -print -o -name .modules.yaml -o -name '.pnpm-workspace-state*' -o -name '*.gz' \
-o -exec cksum {} + | sort"""
MORE = ("pnpm8", "pnpm9", "berry3", "berry-modules", "bun")


def listing(document, side):
    runs = json.loads(Path(document["receipt"]).read_text())["runs"]
    (log,) = (run["log"] for run in runs if run["side"] == side)
    return log.splitlines()


def assert_equals_a_clean_install(upwright, repo, target, expected):
    # A receipt has only the end of a log.
    script = f"{LIST} >/tmp/all; cat /tmp/all; grep {expected} /tmp/all; cksum </tmp/all"
    test = ("--test", script, "--json")
    fixed = upwright("fix", target, repo, *test).json
    git(repo, "switch", "-q", fixed["branch"])
    base = git(repo, "rev-parse", "HEAD")
    clean = upwright("verify", repo, "--base", base, "--head", commit(repo, {}), *test).json
    assert listing(fixed, "after") == listing(clean, "before")
    assert listing(fixed, "after") != listing(fixed, "before")
    assert expected in "\n".join(listing(fixed, "after"))
    (install,) = json.loads(Path(fixed["receipt"]).read_text())["installs"][1:]
    assert install["from_baseline"]


@pytest.mark.parametrize("manager", ["pnpm", "berry", *(MORE if IS_WIDE else ())])
def test_javascript(upwright, registry, repo, manager):
    project = Project(upwright, repo, manager.removesuffix("-modules"))
    registry.publish("dropped", "1.0.0", bin={"dropped": "index.js"})
    registry.publish("leaf", "1.0.0")
    registry.publish("twig", "1.0.0")
    registry.publish("under", "1.0.0", dependencies={"twig": "1.0.0"})
    script = {"postinstall": "echo once >>built"}
    registry.publish("kept", "1.0.0", dependencies={"leaf": "1.0.0"}, scripts=script)
    files = {"index.js": "1", "old/old.js": ""}
    registry.publish("top", "1.0.0", files, dependencies={"dropped": "*"}, bin={"old": "index.js"})
    own = {
        "name": "app",
        "dependencies": {"top": "^1.0.0", "kept": "1.0.0", "under": "1.0.0"},
        "pnpm": {"onlyBuiltDependencies": ["kept"]},
        "trustedDependencies": ["kept"],
        "dependenciesMeta": {"kept": {"built": True}},
    }
    linker = {".yarnrc.yml": "nodeLinker: node-modules\n"} if manager == "berry-modules" else {}
    project.lock({"package.json": own} | linker)
    # Of two versions, the one that is hoisted depends on the order of those that need them.
    newer = {"leaf": "2.0.0", "twig": "2.0.0"}
    for name, version in newer.items():
        registry.publish(name, version)
    registry.publish("top", "1.1.0", {"index.js": "2"}, dependencies=newer)

    assert_equals_a_clean_install(upwright, repo, "top", "/kept/built")


@pytest.mark.parametrize("manager", ["poetry", "pdm"])
def test_python(upwright, repo, manager):
    use_tools(upwright)
    with PypiRegistry() as packages:
        upwright.env |= packages.env
        for name in ("kept", "dropped", "idle", "leaf"):
            packages.publish(name, "1.0", {f"{name}/__init__.py": ""})
        files = {"total/__init__.py": "1", "total/old/__init__.py": ""}
        packages.publish("total", "1.0", files, needs=["dropped", "idle"])
        (text,) = manifest(manager, packages.simple, ["total >=1", "kept >=1"]).values()
        text = text.replace("package-mode = false", 'name = "app"\nversion = "1"')
        lock(upwright, repo, manager, {"pyproject.toml": text, "app.py": ""})
        needs = ["leaf", "idle; sys_platform == 'win32'"]
        packages.publish("total", "1.1", {"total/__init__.py": "2"}, needs=needs)

        assert_equals_a_clean_install(
            upwright, repo, "total@1.1", "/app.pth" if manager == "poetry" else "/leaf"
        )

"""Repositories that npm has locked, and the branches that `upwright fix` leaves in them."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from support.cli import Upwright, commit, require, write


def lock(upwright: Upwright, repo: Path, files: Mapping[str, Any], *flags: str) -> str:
    """Writes `files`, has npm lock them, and commits. Returns the commit's hash."""
    require("npm", "bwrap")
    command = ["npm", "install", "--package-lock-only", "--ignore-scripts", *flags]
    subprocess.run(command, cwd=write(repo, files), env=upwright.env, check=True)
    return commit(repo, {})


def stored(repo: Path, revision: str, path: str) -> bytes:
    command = ["git", "-C", str(repo), "cat-file", "blob", f"{revision}:{path}"]
    return subprocess.run(command, check=True, capture_output=True).stdout


def locked(repo: Path, revision: str) -> dict[str, str]:
    """The version at each place in node_modules: "a" for the top, "a/b" for a nested copy."""
    packages = json.loads(stored(repo, revision, "package-lock.json"))["packages"]
    return {
        place.replace("node_modules/", ""): entry["version"]
        for place, entry in packages.items()
        if "node_modules/" in place and "version" in entry
    }

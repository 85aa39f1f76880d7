"""The real pnpm, Yarn and Bun, from `./dev runners managers more-managers`."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytest

from support.cli import ROOT, Upwright, commit, require, write
from support.npm_project import stored

# A name to the command, the lockfile, and the program below the runners' folder.
USUAL = {
    "pnpm": ("pnpm", "pnpm-lock.yaml", "managers/node_modules/pnpm/bin/pnpm.cjs"),
    "yarn": ("yarn", "yarn.lock", "managers/node_modules/yarn/bin/yarn.js"),
    "berry": ("yarn", "yarn.lock", "managers/node_modules/@yarnpkg/cli-dist/bin/yarn.js"),
    "bun": ("bun", "bun.lock", "managers/node_modules/@oven/bun-linux-*/bin/bun"),
}
MORE = {
    "pnpm8": ("pnpm", "pnpm-lock.yaml", "more-managers/node_modules/pnpm8/bin/pnpm.cjs"),
    "pnpm9": ("pnpm", "pnpm-lock.yaml", "more-managers/node_modules/pnpm9/bin/pnpm.cjs"),
    "pnpm12": ("pnpm", "pnpm-lock.yaml", "more-managers/node_modules/@pnpm/exe.linux-*/pnpm"),
    "berry3": ("yarn", "yarn.lock", "more-managers/node_modules/yarn3/bin/yarn.js"),
}
RUNNERS = ROOT / "build" / "runners"
IS_WIDE = (RUNNERS / "more-managers").is_dir()
MANAGERS = [*USUAL, *(MORE if IS_WIDE else ())]
LOCKED = re.compile(
    r'^  /?([\w-]+)@([\d.]+):|^    "[^"]+": \["([\w-]+)@([\d.]+)"'
    r'|^"?([\w-]+)@.*:\r?\n  version:? "?([\d.]+)"?\r?$',
    re.MULTILINE,
)


class Project:
    """A repository, and one manager on the PATH that Upwright gets."""

    def __init__(self, upwright: Upwright, repo: Path, manager: str) -> None:
        self.upwright, self.repo, self.manager = upwright, repo, manager
        self.command, self.lockfile, pattern = (USUAL | MORE)[manager]
        self.program = next(RUNNERS.glob(pattern), RUNNERS / pattern)
        if self.program.exists():
            self.program.chmod(0o755)
        require("npm", "bwrap", str(self.program))
        if subprocess.run([self.program, "--version"], capture_output=True, cwd="/").returncode:
            pytest.skip(f"skipped: {manager} does not run on this processor")
        folder = upwright.home / "bin"
        folder.mkdir()
        (folder / self.command).symlink_to(self.program)
        url = upwright.env["npm_config_registry"]
        upwright.env |= {
            "PATH": f"{folder}{os.pathsep}{upwright.env['PATH']}",
            "pnpm_config_registry": url,
            "YARN_NPM_REGISTRY_SERVER": url,
        }

    def install(self, *flags: str) -> None:
        env = self.upwright.env | {"YARN_UNSAFE_HTTP_WHITELIST": "127.0.0.1"}
        subprocess.run([self.command, "install", *flags], cwd=self.repo, env=env, check=True)

    def lock(self, files: Mapping[str, Any]) -> str:
        """Writes `files`, has the manager lock them, and commits."""
        write(
            self.repo, {".gitignore": "node_modules\n.pnp.*\n.yarn/*\n!.yarn/releases\n", **files}
        )
        if self.manager.startswith("berry"):
            self.install("--mode=update-lockfile")
        else:
            self.install("--ignore-scripts", *["--lockfile-only"] * (self.command != "yarn"))
        return commit(self.repo, {})

    def monorepo(self, root: Mapping[str, Any], member: Mapping[str, Any]) -> dict[str, Any]:
        """The files of a project with one member, in `a`."""
        files: dict[str, Any] = {"a/package.json": {"name": "a", "version": "1.0.0", **member}}
        if self.command == "pnpm":
            return files | {"package.json": root, "pnpm-workspace.yaml": "packages: [a]\n"}
        return files | {"package.json": {"private": True, "workspaces": ["a"], **root}}

    def locked(self, revision: str) -> set[str]:
        """NAME@VERSION of each package in the lockfile."""
        text = stored(self.repo, revision, self.lockfile).decode()
        return {"@".join(filter(None, found)) for found in LOCKED.findall(text)}

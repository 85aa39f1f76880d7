"""Running `upwright` as a user would, on folders that a test writes."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("UPWRIGHT_TEST_PROGRAM", ROOT / "build" / "upwright"))
DATA = ROOT.parent / "shared"
SANITIZER_EXIT = 86

needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="skipped: the public test data is not beside the checkout"
)


def require(*programs: str) -> None:
    """Skips the test where a program is missing, but fails it in CI."""
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"skipped: no {program}")


def write(folder: Path, files: Mapping[str, Any]) -> Path:
    """Text and bytes are written as they are, and anything else as JSON."""
    for name, content in files.items():
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2) + "\n"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def git(folder: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=Test", "-c", "user.email=test@mail.example"]
    command = ["git", *identity, "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder: Path, files: Mapping[str, Any]) -> str:
    """Writes and commits, making the repository if need be. Returns the commit's hash."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / ".git").exists():
        git(folder, "init", "-qb", "main")
    git(write(folder, files), "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")


@dataclass(frozen=True)
class Result:
    exit: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        assert self.out, f"exit {self.exit} and no document: {self.err}"
        return json.loads(self.out)


class Upwright:
    """Has a home and a cache of its own, and can reach only loopback."""

    def __init__(self, home: Path) -> None:
        home.mkdir(parents=True, exist_ok=True)
        self.home = home
        self.env = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(home),
            "UPWRIGHT_HOME": str(home / "upwright"),
            "UPWRIGHT_ALLOW_HOSTS": "127.0.0.1",
            "UPWRIGHT_OSV_URL": "off",
            "G_SLICE": "always-malloc",
            "G_DEBUG": "fatal-warnings",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:print_stacktrace=1",
        }

    def __call__(self, *arguments: object, **env: str) -> Result:
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            env=self.env | env,
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode in (0, 1, 2, 3), f"exit {done.returncode}: {done.stderr}"
        return Result(done.returncode, done.stdout, done.stderr)

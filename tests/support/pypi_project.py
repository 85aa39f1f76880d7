"""A Python project that uses the package `total`, as each manager writes and locks it."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from support.cli import ROOT, Upwright, commit, require, write

TOOLS = ROOT / "build" / "python"  # where `./dev runners python` puts the managers and the wheels
ADD = {"total.py": "def add(a, b):\n    return a + b\n"}
WRONG = {"total.py": "def add(a, b):\n    return a - b\n"}
SOURCE = "import total\n\n\ndef twice(n):\n    return total.add(n, n)\n"
TEST = """import unittest

import app


class Twice(unittest.TestCase):
    def test_doubles(self):
        self.assertEqual(app.twice(2), 4)
"""
CODE = {"app.py": SOURCE, "test_app.py": TEST}
LOCKERS = {
    "pip": None,
    "pip-compile": "pip-compile -q --generate-hashes --no-emit-index-url",
    "uv-pip": "uv pip compile -q requirements.in -o requirements.txt",
    "uv": "uv lock -q",
    "poetry": "poetry lock",
    "pdm": "pdm lock",
    "pipenv": "pipenv lock",
}
PROJECT = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = %s\n'


def use_tools(upwright: Upwright) -> None:
    folder = str(TOOLS / "managers")
    if folder not in os.environ["PATH"]:
        os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"
    upwright.env["PATH"] = os.environ["PATH"]


def manifest(manager: str, index: str, needs: Sequence[str]) -> dict[str, str]:
    """Each of `needs` is a name, a space and a range."""
    pairs = [need.split(" ") for need in needs]
    plain = ["".join(pair) for pair in pairs]
    keyed = "".join(f'{name} = "{limit}"\n' for name, limit in pairs)
    source = f'name = "own"\nurl = "{index}"\n'
    project = PROJECT % json.dumps(plain)
    if manager == "pipenv":
        return {"Pipfile": f"[[source]]\n{source}verify_ssl = true\n\n[packages]\n{keyed}"}
    if manager == "poetry":
        return {
            "pyproject.toml": "[tool.poetry]\npackage-mode = false\n\n[tool.poetry.dependencies]\n"
            f'python = "^3.8"\n{keyed}\n[[tool.poetry.source]]\n{source}'
        }
    if manager in ("uv", "pdm"):
        table = "[tool.uv]\n" if manager == "uv" else "[tool.pdm]\ndistribution = false\n"
        return {"pyproject.toml": f"{project}\n{table}"}
    return {"requirements.txt" if manager == "pip" else "requirements.in": "\n".join(plain) + "\n"}


def lock(upwright: Upwright, repo: Path, manager: str, files: Mapping[str, Any]) -> str:
    """Writes `files`, has the manager lock them, and commits. Returns the commit's hash."""
    require("bwrap", "python3")
    write(repo, {".gitignore": ".venv\n.pdm-python\n__pycache__\n", **files})
    command = LOCKERS[manager]
    if command is not None:
        require(command.split()[0])
        quiet = {"PDM_CHECK_UPDATE": "false", "POETRY_KEYRING_ENABLED": "false"}
        env = upwright.env | quiet | {"VIRTUAL_ENV": str(TOOLS / "venv")}
        subprocess.run(command.split(), cwd=repo, env=env, check=True)
    return commit(repo, {})

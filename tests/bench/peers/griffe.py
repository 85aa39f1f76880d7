"""griffe, on unpacked wheels. Install it with pip into the environment TOOLS/griffe."""

import subprocess
import sys
from pathlib import Path

Pair = tuple[str, str, str]

IMPORT_NAMES = {"pyjwt": "jwt"}
PAIRS = [
    ("werkzeug", "2.2.3", "3.0.0"),
    ("click", "7.1.2", "8.1.7"),
    ("urllib3", "1.26.18", "2.2.1"),
    ("pyjwt", "1.7.1", "2.8.0"),
    ("flask", "2.2.5", "3.0.0"),
]
COMPARE = """
import griffe, sys
name, *folders = sys.argv[1:]
old, new = (
    griffe.load(name, search_paths=[each], allow_inspection=False, resolve_aliases=True)
    for each in folders
)
for change in griffe.find_breaking_changes(old, new):
    if change.kind is griffe.BreakageKind.OBJECT_REMOVED:
        gone = change.obj
        print(gone.path + (f"={gone.target_path}" if gone.is_alias and gone.inherited else ""))
"""


def project(package: str, old: str) -> dict[str, str]:
    return {"requirements.txt": f"{package}=={old}\n"}


def prepare(pair: Pair, _tools: Path, scratch: Path) -> None:
    for version in pair[1:]:
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
        wanted = ["--only-binary=:all:", f"--target={scratch / version}", f"{pair[0]}=={version}"]
        subprocess.run(install + wanted, check=True, capture_output=True)
        # griffe skips a folder without `__init__.py`, and calls whatever moved there removed.
        for module in list((scratch / version).glob("*/**/*.py")):
            (module.parent / "__init__.py").touch()


def removals(pair: Pair, tools: Path, scratch: Path) -> list[str]:
    name = IMPORT_NAMES.get(pair[0], pair[0])
    folders = [str(scratch / version) for version in pair[1:]]
    command = [str(tools / "griffe/bin/python"), "-I", "-c", COMPARE, name, *folders]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()

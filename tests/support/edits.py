"""Files that say what they become: `«old|new»` is what one has before and after."""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from support.cli import Upwright, write


def side(text: str, index: int) -> str:
    parts = text.replace("»", "«").split("«")
    return "".join(part.split("|")[index] if i % 2 else part for i, part in enumerate(parts))


def sides(files: Mapping[str, str], index: int) -> dict[str, str]:
    return {name: side(text, index) for name, text in files.items()}


def assert_same(found: Mapping[str, str], expected: Mapping[str, str], document: Any) -> None:
    wrong = [name for name in expected if found[name] != expected[name]]
    lines = [f"{name}:\n{found[name]}" for name in wrong]
    lines += [f"{s['message']}: {s['declined']}" for s in document["sites"] if s["file"] in wrong]
    assert not wrong, "\n".join([*lines, str(document.get("notes"))])


def assert_fixed(repo: Path, document: Any, files: Mapping[str, str]) -> None:
    """The branch has the files as they are to be, and each edit's line has its new name."""

    def read(name: str) -> str:
        command = ["git", "-C", str(repo), "show", f"{document['branch']}:{name}"]
        return subprocess.run(command, check=True, capture_output=True).stdout.decode()

    after = sides(files, 1)
    assert_same({name: read(name) for name in files}, after, document)
    for edit in (each for each in document["edits"] if each["by"] == "rule"):
        words = edit["summary"].split("`")
        name = words[1] if "moved to" in words[2] else words[3]
        assert name in after[edit["file"]].splitlines()[edit["line"] - 1], edit


def assert_patched(upwright: Upwright, target: str, repo: Path, files: Mapping[str, str]) -> None:
    """`impact --diff` makes the files what they are to be, and then has nothing more to change."""
    write(repo, sides(files, 0))
    document = upwright("impact", target, repo, "--diff", "--json").json
    command = ["git", "apply", "--whitespace=nowarn", "--allow-empty"]
    subprocess.run(command, input=document["diff"].encode(), cwd=repo, check=True)
    found = {name: (repo / name).read_bytes().decode() for name in files}
    assert_same(found, sides(files, 1), document)
    assert upwright("impact", target, repo, "--diff").out == ""

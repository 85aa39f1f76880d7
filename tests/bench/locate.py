"""Times `impact` on one upgrade, beside ast-grep and beside installing and compiling the upgrade.

    ./dev build && ./dev mirror python3 tests/bench/locate.py REPO PKG@VERSION [OPTION...]

It works on a copy of REPO's HEAD. Archives, and the package manager's cache, are downloaded first.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bench.surfaces import ROOT, forget_surfaces
else:
    from surfaces import ROOT, forget_surfaces

SOURCES = {".js", ".jsx", ".ts", ".tsx", ".py", ".go", ".rs", ".rb", ".java", ".kt"}


def export(repo: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    tar = subprocess.run(["git", "-C", repo, "archive", "HEAD"], check=True, capture_output=True)
    subprocess.run(["tar", "-xC", folder], input=tar.stdout, check=True)


def multiply(folder: Path, lines: int) -> int:
    """Copies the sources into further folders until there are that many lines."""
    sources = [path for path in folder.rglob("*") if path.suffix in SOURCES and path.is_file()]
    once = total = sum(path.read_bytes().count(b"\n") for path in sources)
    while total < lines:
        for path in sources:
            copy = folder / f"copy{total}" / path.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        total += once
    return total


def measure(
    label: str, command: list[str], folder: Path, runs: int, before: Callable[[], object]
) -> float:
    """Prints, and returns, the median time."""
    seconds, cpu, peak = [], [], 0
    for _ in range(runs):
        before()
        start = time.monotonic()
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
        usage = os.wait4(child.pid, 0)[2]
        seconds.append(time.monotonic() - start)
        cpu.append(usage.ru_utime + usage.ru_stime)
        peak = max(peak, usage.ru_maxrss)
    median = statistics.median(seconds)
    print(f"{label:<26}{median:8.3f} s {statistics.median(cpu):8.3f} CPU s {peak / 1024:6.0f} MB")
    return median


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repo", type=Path)
    parser.add_argument("upgrade")
    parser.add_argument("--lines", type=int, default=0, help="repeat the sources up to this size")
    parser.add_argument("--pattern", help="ast-grep's pattern for the package's import")
    parser.add_argument("--compile", help="a shell command that installs the upgrade and compiles")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, folder, side = (Path(scratch, name) for name in ("home", "repo", "side"))
        export(options.repo, folder)
        lines = multiply(folder, options.lines)
        os.environ["UPWRIGHT_HOME"] = str(home)
        impact = [str(ROOT / "build/upwright"), "impact", options.upgrade, "--json"]
        answer = json.loads(subprocess.run(impact, cwd=folder, capture_output=True).stdout)
        print(f"{lines} lines: {answer['verdict']}, {len(answer['sites'])} sites")
        first = measure("impact", impact, folder, options.runs, lambda: forget_surfaces(home))
        again = measure("impact, surfaces cached", impact, folder, options.runs, lambda: None)
        if options.pattern:
            search = ["ast-grep", "run", "--pattern", options.pattern]
            theirs = measure("ast-grep", search, folder, options.runs, lambda: None)
            print(f"locating is {theirs / again:.1f}x ast-grep")
        if options.compile:

            def afresh() -> None:
                shutil.rmtree(side, ignore_errors=True)
                export(options.repo, side)

            afresh()
            subprocess.run(options.compile, shell=True, cwd=side, capture_output=True)
            theirs = measure("install and compile", ["sh", "-c", options.compile], side, 1, afresh)
            print(f"impact is {theirs / first:.1f}x as fast")


if __name__ == "__main__":
    main()

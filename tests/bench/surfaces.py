"""Compares `upwright diff` with each language's own API checker, on real pairs of releases.

    ./dev build && ./dev mirror python3 tests/bench/surfaces.py PEER [--tools FOLDER]

PEER names a module of tests/bench/peers, which has:

    PAIRS                          (package, old, new) for each pair
    project(package, old)          the files of a project that depends on that release
    prepare(pair, tools, scratch)  downloads what the peer needs; this is not timed
    removals(pair, tools, scratch) runs the peer, and gives each removed thing's qualified name

A removal counts as found if `diff` reports that name under that owner, or the removal of anything
that contains it. `diff` reports an inherited member under the class that declares it, so a peer may
give such a name after `=`. Upwright starts with its archives downloaded and no surface cached.
"""

import argparse
import importlib
import json
import os
import re
import resource
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
Result = TypeVar("Result")


def parts(name: str) -> list[str]:
    return re.findall(r"[\w-]+", re.sub(r"\(.*", "", name))


def timed(work: Callable[[], Result]) -> tuple[Result, float, float]:
    """The result, the seconds, and the CPU seconds of the child processes."""
    start, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    result = work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return result, time.monotonic() - start, cpu


def differences(program: str, pair: tuple[str, str, str], scratch: Path) -> list[Any]:
    package, old, new = pair
    command = [program, "diff", f"{package}@{new}", str(scratch / "repo"), "--from", old, "--json"]
    env = os.environ | {"UPWRIGHT_HOME": str(scratch / "home"), "UPWRIGHT_OSV_URL": "off"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    document = json.loads(done.stdout or "{}")
    if "differences" not in document or document["gaps"]:
        print(f"    {document.get('gaps') or done.stderr}")
    return list(document.get("differences", []))


def forget_surfaces(home: Path) -> None:
    for path in home.rglob("cache.sqlite"):
        with closing(sqlite3.connect(path)) as store, store:
            store.execute("DELETE FROM entries WHERE key LIKE 'surface/%'")


def missed(removals: set[str], found: list[Any]) -> list[str]:
    gone = [each for each in found if each["rule"].startswith(("removed", "undeclared", "not-"))]
    modules = {tuple(parts(each["module"])) for each in gone if each["rule"] == "removed-module"}
    tails = {tuple((parts(each["module"]) + parts(each["symbol"]))[-2:]) for each in gone}

    def is_found(name: list[str]) -> bool:
        starts = (name[:end] for end in range(1, len(name) + 1))
        return any(tuple(each) in modules or tuple(each[-2:]) in tails for each in starts)

    return sorted(
        name for name in removals if not any(is_found(parts(each)) for each in name.split("="))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer")
    parser.add_argument("--tools", type=Path, default=ROOT / "build/peers")
    parser.add_argument("--program", default=str(ROOT / "build/upwright"))
    options = parser.parse_args()
    peer = importlib.import_module(f"peers.{options.peer}")
    totals = [0.0] * 6
    for pair in peer.PAIRS:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            for name, text in peer.project(*pair[:2]).items():
                (scratch / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / "repo" / name).write_text(text)
            peer.prepare(pair, options.tools, scratch)
            differences(options.program, pair, scratch)
            forget_surfaces(scratch / "home")
            found, *ours = timed(partial(differences, options.program, pair, scratch))
            removals, *theirs = timed(partial(peer.removals, pair, options.tools, scratch))
        lost = missed(set(removals), found)
        row = [len(set(removals)) - len(lost), len(set(removals)), *ours, *theirs]
        totals = [total + each for total, each in zip(totals, row, strict=True)]
        report(" ".join(pair), row)
        for name in lost:
            print(f"    missed {name}")
    report("all", totals)


def report(label: str, row: list[float]) -> None:
    found, removals, ours, our_cpu, theirs, their_cpu = row
    print(
        f"{label}: {found:.0f} of {removals:.0f} removals; {ours:.2f} s against {theirs:.2f} s, "
        f"{theirs / ours:.1f}x ({their_cpu / our_cpu:.1f}x by CPU time)",
        flush=True,
    )


if __name__ == "__main__":
    main()

"""Times `run` over five bumps beside five twin runs by hand, and what the sandbox adds to a check.

usage: ./dev mirror python3 tests/bench/twins.py REPO [--runs N]

REPO is a git repository of an npm project with a lockfile and at least five routine upgrades. A
twin run is two clean installs and two runs of the checks that `run` found. Both ways start with
their download caches warm, and no lockfile is made for the twin runs: they get Upwright's.
`run` starts with no kept baseline, and is then timed once more with one.
"""

import argparse
import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "upwright"
BUMPS = 5


def shell(command: str, folder: Path, check: bool = True) -> None:
    subprocess.run(command, shell=True, cwd=folder, check=check, capture_output=True)


def upwright(home: Path, *arguments: object) -> tuple[float, Any]:
    command = [str(PROGRAM), *map(str, arguments), "--json"]
    started = time.monotonic()
    done = subprocess.run(
        command, env=os.environ | {"UPWRIGHT_HOME": str(home)}, capture_output=True
    )
    if done.returncode == 2:
        sys.exit(done.stderr.decode())
    return time.monotonic() - started, json.loads(done.stdout)


def forget_baselines(home: Path) -> None:
    shutil.rmtree(home / "cache" / "baselines")
    with closing(sqlite3.connect(home / "cache" / "cache.sqlite")) as store, store:
        store.execute("DELETE FROM entries WHERE key LIKE 'baseline/%'")


def processor_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def by_hand(repo: Path, results: list[Any]) -> float:
    seconds = 0.0
    for result in results:
        for commit in (result["base"], result["head"]):
            with tempfile.TemporaryDirectory() as side:
                started = time.monotonic()
                shell(f"git archive {commit} | tar -xC {side}", repo)
                shell("npm ci --prefer-offline --no-audit --no-fund", Path(side))
                for check in result["checks"]:
                    shell(check["command"], Path(side), check=False)
                seconds += time.monotonic() - started
    return seconds


def empty_check_seconds(home: Path, repo: Path, result: Any) -> float:
    checks = ["--test", "true", "--lint", "true", "--build", "true", "--typecheck", "true"]
    _, document = upwright(
        home, "verify", repo, "--base", "HEAD", "--head", result["head"], *checks
    )
    runs = json.loads(Path(document["receipt"]).read_text())["runs"]
    return statistics.median(float(run["seconds"]) for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repo", type=Path)
    parser.add_argument("--runs", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, repo = Path(scratch) / "home", Path(scratch) / "repo"
        subprocess.run(["git", "clone", "-q", arguments.repo, repo], check=True)
        (repo / "upwright.yml").write_text("upgrades: {majors: false}\n")
        shell("git add -A && git -c user.name=B -c user.email=b@mail.example commit -m Bumps", repo)
        run = ("run", repo, "--limit", BUMPS)
        results = upwright(home, *run)[1]["results"]
        if len(results) != BUMPS:
            sys.exit(f"{arguments.repo} has {len(results)} bumps that could be tried, not {BUMPS}")
        by_hand(repo, results[:1])
        print(", ".join(f"{result['id']} {result['evidence']}" for result in results))
        for _ in range(arguments.runs):
            forget_baselines(home)
            start = processor_seconds()
            ours, document = upwright(home, *run)
            middle = processor_seconds()
            theirs = by_hand(repo, results)
            if any("baseline_from" in result for result in document["results"]):
                sys.exit("`run` found a kept baseline")
            print(
                f"run {ours:.1f} s, twin runs {theirs:.1f} s: {ours / theirs:.2f} "
                f"(processor: {middle - start:.1f} s and {processor_seconds() - middle:.1f} s)",
                flush=True,
            )
        print(f"run with a kept baseline {upwright(home, *run)[0]:.1f} s")
        print(f"an empty check takes {empty_check_seconds(home, repo, results[0]) * 1000:.0f} ms")


if __name__ == "__main__":
    main()

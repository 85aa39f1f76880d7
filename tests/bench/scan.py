"""Times `scan` beside its peers, and shows how its CPU time grows with the repository.

usage: python3 tests/bench/scan.py [--seed N] [--runs N] [--only peers|growth]

Needs `./dev build`, and the scanbench folder of the public test data with its peers installed.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "upwright"
SCANBENCH = ROOT.parent / "shared" / "scanbench"
SCALED = """
import dataclasses, runpy, sys
_, folder, factor, *sys.argv = sys.argv
sys.path.insert(0, folder)
from bench.world import SHAPES
for name, shape in SHAPES.items():
    manifests, transitive = shape.manifests * int(factor), shape.transitive * int(factor)
    SHAPES[name] = dataclasses.replace(shape, manifests=manifests, transitive=transitive)
runpy.run_path(f"{folder}/{sys.argv[0]}", run_name="__main__")
"""


def beside_peers(seed: int, runs: int) -> bool:
    """Returns whether every target was right."""
    command = [str(SCANBENCH / "run.py"), "--json", "--seed", str(seed), "--runs", str(runs)]
    env = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    report = json.loads(subprocess.run(command, env=env, stdout=subprocess.PIPE).stdout)
    right = True
    for result in report["results"]:
        right &= "upwright" not in result["failures"]
        for cache in ("cold", "warm"):
            rows = {row["contender"]: row for row in result["rows"] if row["cache"] == cache}
            for name, row in rows.items():
                ratio = row["wall_s"] / rows["upwright"]["wall_s"]
                print(
                    f"{result['repo']:6}{cache:6}{name:10}{row['wall_s']:8.3f} s{ratio:7.1f}x"
                    f"{row['cpu_s']:8.3f} CPU s{row['rss_mb']:7.0f} MB"
                    f"{result['direct'] - len(row['misses']):5}/{result['direct']} right"
                )
            right &= not rows["upwright"]["misses"]
    return right


def cpu_seconds(repo: Path, env: dict[str, str]) -> tuple[float, Any]:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    done = subprocess.run([PROGRAM, "scan", repo, "--json"], env=env, capture_output=True)
    if done.returncode != 0:
        sys.exit(f"the scan of {repo} exited with {done.returncode}:\n{done.stderr.decode()}")
    return used() - before, json.loads(done.stdout)


def scaled(script: str, factor: int, *arguments: str) -> list[str]:
    """A scanbench script, on a world with `factor` times the manifests and the packages."""
    return [sys.executable, "-c", SCALED, str(SCANBENCH), str(factor), script, *arguments]


def growth(seed: int, runs: int, factor: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch) / "world" / "large"
        options = ["--seed", str(seed), "--port", "18500"]
        generate = scaled("generate.py", factor, str(large.parent), *options)
        subprocess.run(generate, check=True, stdout=subprocess.DEVNULL)
        exports = (large / "env.sh").read_text().split()[1::2]
        env = os.environ | dict(each.split("=", 1) for each in exports)
        env["UPWRIGHT_ALLOW_HOSTS"] = "127.0.0.1"
        homes = [env | {"UPWRIGHT_HOME": f"{scratch}/{run}"} for run in range(runs)]
        serve = scaled("serve.py", factor, *options)
        with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout and server.stdout.readline()
                for cache in ("cold", "warm"):
                    laps = [cpu_seconds(large / "repo", home) for home in homes]
                    count = len(laps[0][1]["dependencies"])
                    median = statistics.median(seconds for seconds, _ in laps)
                    print(f"{count:6} dependencies, {cache}: {median:.3f} CPU s", flush=True)
            finally:
                server.terminate()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=["peers", "growth"])
    arguments = parser.parse_args()
    if not SCANBENCH.is_dir():
        print("skipped: the public test data is not beside the checkout")
        return 0
    right = arguments.only == "growth" or beside_peers(arguments.seed, arguments.runs)
    for factor in (1, 10) if arguments.only != "peers" else ():
        growth(arguments.seed, arguments.runs, factor)
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())

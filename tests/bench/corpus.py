"""Runs `fix` and `verify` on real upgrades of real repositories, and prints the evidence.

    ./dev build && ./dev mirror python3 tests/bench/corpus.py CLONES [CASE...]

CLONES holds a git repository for each case at OWNER+NAME or OWNER+NAME/repo, which is only read.
`fix` starts from a case's commit, and `verify` goes from there to the project's own upgrade.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Case = dict[str, Any]


def find_clone(clones: Path, case: Case) -> Path | None:
    folder = clones / str(case["repo"]).replace("/", "+")
    return next((path for path in (folder / "repo", folder) if path.is_dir()), None)


def check_out(clone: Path, case: Case, folder: Path) -> None:
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", clone, folder], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "-qB", "trial", case["commit"]], check=True)


def arguments(command: str, case: Case, folder: Path, options: argparse.Namespace) -> list[str]:
    if command == "fix":
        words = ["fix", f"{case['package']}@{case['to']}", str(folder)]
        # Such a project often has only a floor, which admits the target already.
        words += ["--from", case["from"]] if case["package_manager"] == "pip" else []
        words += ["--no-edits"] if options.bump_alone else []
    else:
        words = ["verify", str(folder), "--base", case["commit"], "--head", case["upgrade_commit"]]
    if case.get("check") and not options.detect:
        words += ["--test", case["check"]]
    if as_of := options.as_of or case.get("resolve_before"):
        words += ["--as-of", as_of]
    if options.timeout:
        words += ["--timeout", options.timeout]
    return [*words, "--json"]


def trial(label: str, command: list[str], home: Path, kept: Path | None) -> bool:
    """Prints one result, and returns whether the command gave evidence."""
    start = time.monotonic()
    env = os.environ | {"UPWRIGHT_HOME": str(home), "UPWRIGHT_OSV_URL": "off"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    seconds = time.monotonic() - start
    if kept:
        kept.write_text(done.stdout)
    found = json.loads(done.stdout or "{}")
    if "evidence" not in found:
        print(f"{label} exit {done.returncode} after {seconds:.0f} s\n{done.stderr}", flush=True)
        return False
    broke = len(found["tests"]["broke"])
    print(f"{label} {found['evidence']:<21} {broke:>3} broke {seconds:>5.0f} s")
    for line in found["reasons"] + [f"gap: {gap['reason']}" for gap in found["gaps"]]:
        print(f"    {line}", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    parser.add_argument("cases", nargs="*", help="default: each that has a clone")
    parser.add_argument("--corpus", type=Path, default=ROOT.parent / "shared/corpus")
    parser.add_argument("--program", default=str(ROOT / "build/upwright"))
    parser.add_argument("--only", choices=("fix", "verify"))
    parser.add_argument("--bump-alone", action="store_true", help="`fix` edits no code")
    parser.add_argument("--timeout", help="the seconds that each install and check may take")
    parser.add_argument("--as-of", help="the date up to which packages are resolved")
    parser.add_argument("--keep", type=Path, help="a folder for each result's JSON document")
    parser.add_argument("--detect", action="store_true", help="let Upwright find the test command")
    parser.add_argument("--home", type=Path, help="keep the cache and receipts (default: cold)")
    options = parser.parse_intermixed_args()
    if not options.corpus.exists():
        parser.error(f"no corpus at {options.corpus}; name one with --corpus")

    files = sorted(options.corpus.glob("*.json")) if options.corpus.is_dir() else [options.corpus]
    cases = {case["id"]: case for file in files for case in json.loads(file.read_text())["cases"]}
    clones = {name: find_clone(options.clones, case) for name, case in cases.items()}
    chosen = options.cases or [name for name in cases if clones[name]]
    if not chosen:
        parser.error(f"{options.clones} holds no case's clone")
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    complete = True
    for name in chosen:
        clone = clones.get(name)
        if clone is None:
            parser.error(f"{name} is no case with a clone in {options.clones}")
        for command in [options.only] if options.only else ["fix", "verify"]:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch, "repo")
                check_out(clone, cases[name], folder)
                words = [options.program, *arguments(command, cases[name], folder, options)]
                home = options.home or Path(scratch, "home")
                kept = options.keep and options.keep / f"{name}.{command}.json"
                complete &= trial(f"{name:<34} {command:<6}", words, home, kept)
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())

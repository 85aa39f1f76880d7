"""Scores `impact` on real upgrades whose affected lines are labelled, and prints each miss.

    ./dev build && ./dev mirror python3 tests/bench/impact.py CLONES [CASE...]

CLONES is as for corpus.py. An `@types` package that moved with a case's package is asked about too.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bench.corpus import ROOT, Case, check_out, find_clone
else:
    from corpus import ROOT, Case, check_out, find_clone

WORST_FIRST = ["needs_human", "affected", "check_by_hand", "inconclusive", "not_affected"]


def ask(case: Case, folder: Path, home: Path) -> list[Any]:
    types = {name: to for name, to in case.get("with", {}).items() if name.startswith("@types/")}
    wanted = [[f"{case['package']}@{case['to']}", "--from", case["from"]]]
    wanted += [[f"{name}@{to}"] for name, to in types.items()]
    env = os.environ | {"UPWRIGHT_HOME": str(home), "UPWRIGHT_OSV_URL": "off"}
    commands = [
        [str(ROOT / "build/upwright"), "impact", *each, str(folder), "--json"] for each in wanted
    ]
    return [
        json.loads(subprocess.run(each, env=env, capture_output=True).stdout) for each in commands
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("cases", nargs="*", help="default: each that has a clone")
    parser.add_argument("--corpus", type=Path, default=ROOT.parent / "shared/corpus/npm.json")
    options = parser.parse_intermixed_args()
    verdicts: Counter[str] = Counter()
    scores = []
    for case in json.loads(options.corpus.read_text())["cases"]:
        clone = find_clone(options.clones, case)
        if clone is None or (options.cases and case["id"] not in options.cases):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            check_out(clone, case, Path(scratch, "repo"))
            answers = ask(case, Path(scratch, "repo", case["directory"]), Path(scratch, "home"))
        given = {each.get("verdict") for each in answers}
        verdict = next((each for each in WORST_FIRST if each in given), answers[0].get("verdict"))
        found = {(site["file"], site["line"]) for each in answers for site in each.get("sites", [])}
        labelled = {(site["file"], site["line"]) for site in case["sites"] if site["breaking"]}
        verdicts[f"{verdict}, {'with' if labelled else 'without'} a breaking line"] += 1
        if labelled:
            scores.append((len(labelled & found), len(labelled)))
        print(f"{case['id']}: {verdict or answers[0]['error']}", flush=True)
        for file, line in sorted(labelled - found):
            print(f"    missed {file}:{line}")
    for kind, count in sorted(verdicts.items()):
        print(f"{count:3} {kind}")
    mean = statistics.mean(hits / lines for hits, lines in scores)
    hits, lines = map(sum, zip(*scores, strict=True))
    print(f"{hits} of {lines} breaking lines found; {mean:.0%} as a mean of cases")


if __name__ == "__main__":
    main()

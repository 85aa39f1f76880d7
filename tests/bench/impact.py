"""Scores `impact` on real upgrades with labelled lines, and prints each miss and each extra line.

    ./dev build && ./dev mirror python3 tests/bench/impact.py CLONES [CASE...]

CLONES is as for corpus.py. An `@types` package that moved with a case's package is asked about too.
An extra line is a resolved breaking site that no label lists. One that was read and found right is
recorded, with the reason, under its case's id in cases/confirmed/ECOSYSTEM.json.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bench.corpus import ROOT, Case, check_out, find_clone
else:
    from corpus import ROOT, Case, check_out, find_clone

WORST_FIRST = ["needs_human", "affected", "check_by_hand", "inconclusive", "not_affected"]
CASES = ROOT / "tests/bench/cases"
Line = tuple[str, int]


@dataclass(frozen=True)
class Score:
    verdict: str
    labelled: int
    found: int
    right: int  # of the resolved breaking lines
    extra: int


def ask(program: str, case: Case, folder: Path, home: Path, *flags: str) -> list[Any]:
    types = {name: to for name, to in case.get("with", {}).items() if name.startswith("@types/")}
    wanted = [[f"{case['package']}@{case['to']}", "--from", case["from"]]]
    wanted += [[f"{name}@{to}"] for name, to in types.items()]
    env = os.environ | {"UPWRIGHT_HOME": str(home), "UPWRIGHT_OSV_URL": "off"}
    answers = []
    for words in wanted:
        command = [program, "impact", *words, str(folder), "--json", *flags]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        answers.append(json.loads(done.stdout or json.dumps({"error": done.stderr})))
    return answers


def confirmed(case: Case) -> set[Line]:
    """Each record is {"lines": ["FILE:LINE", ...], "why": ...}."""
    path = CASES / "confirmed" / f"{case['ecosystem']}.json"
    records = json.loads(path.read_text()).get(case["id"], []) if path.exists() else []
    places = (line.rpartition(":") for record in records for line in record["lines"])
    return {(file, int(number)) for file, _, number in places}


def score(case: Case, answers: list[Any], seconds: float, verbose: bool) -> Score:
    given = {each.get("verdict") for each in answers}
    verdict = next((each for each in WORST_FIRST if each in given), answers[0].get("verdict"))
    sites = [site for each in answers for site in each.get("sites", [])]
    found = {(site["file"], site["line"]) for site in sites}
    claimed = {
        (site["file"], site["line"]): site["message"]
        for site in sites
        if site["severity"] == "breaking" and site["resolved"] != "name"
    }
    # Some cases name their files from the repository's top.
    inside = f"{case['directory']}/"
    labels = {(site["file"].removeprefix(inside), site["line"]): site for site in case["sites"]}
    breaking = {line for line, site in labels.items() if site["breaking"]}
    extra = claimed.keys() - labels.keys() - confirmed(case)
    print(f"{case['id']}: {verdict or answers[0]['error']}, {seconds:.2f} CPU s", flush=True)
    for file, line in sorted(breaking - found):
        print(f"    missed {file}:{line}: {labels[file, line].get('what', '')}")
    for file, line in sorted(extra):
        print(f"    extra {file}:{line}: {claimed[file, line]}")
    for each in answers if verbose else []:
        for remark in each.get("gaps", []) + each.get("notes", []):
            print(f"    {remark['source']}: {remark['reason']}")
    hits = len(breaking & found)
    return Score(verdict or "error", len(breaking), hits, len(claimed) - len(extra), len(extra))


def summarise(name: str, scores: list[Score]) -> None:
    recalls = [each.found / each.labelled for each in scores if each.labelled]
    right, extra = sum(each.right for each in scores), sum(each.extra for each in scores)
    found, labelled = sum(each.found for each in scores), sum(each.labelled for each in scores)
    mean = f"{statistics.mean(recalls):.0%}" if recalls else "none"
    print(f"{name}: {found} of {labelled} breaking lines found, {mean} as a mean of cases")
    print(f"    {right} of {right + extra} resolved breaking lines are right")
    kinds = Counter(("with" if each.labelled else "without", each.verdict) for each in scores)
    for (has, verdict), count in sorted(kinds.items()):
        print(f"    {count:3} {verdict}, {has} a breaking line")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def read_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("cases", nargs="*", help="default: each that has a clone")
    parser.add_argument("--corpus", type=Path, action="append", help="default: all case files")
    parser.add_argument("--program", default=str(ROOT / "build/upwright"))
    parser.add_argument("--verbose", action="store_true", help="print the gaps and notes too")
    parser.add_argument("--home", type=Path, help="keep the cache (default: cold)")
    return parser.parse_intermixed_args()


def checkouts(options: argparse.Namespace) -> Iterator[tuple[Case, Path, Path]]:
    """Each chosen case, with its project's folder and a home for Upwright."""
    files = options.corpus or sorted(
        [*ROOT.parent.glob("shared/corpus/*.json"), *CASES.glob("*.json")]
    )
    for case in (case for file in files for case in json.loads(file.read_text())["cases"]):
        clone = find_clone(options.clones, case)
        if options.cases and case["id"] not in options.cases:
            continue
        if clone is None:
            print(f"{case['id']}: unmeasured, as there is no clone")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            check_out(clone, case, Path(scratch, "repo"))
            home = options.home or Path(scratch, "home")
            yield case, Path(scratch, "repo", case["directory"]), home


def main() -> None:
    options = read_options(__doc__)
    scores: dict[str, list[Score]] = defaultdict(list)
    for case, folder, home in checkouts(options):
        start = cpu_seconds()
        answers = ask(options.program, case, folder, home)
        seconds = cpu_seconds() - start
        scores[case["ecosystem"]].append(score(case, answers, seconds, options.verbose))
    for ecosystem, own in sorted(scores.items()):
        summarise(ecosystem, own)
    if len(scores) > 1:
        summarise("all", [each for own in scores.values() for each in own])


if __name__ == "__main__":
    main()

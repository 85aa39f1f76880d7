"""Scores the rules' edits against real upgrade commits, with no install, and prints what differs.

    ./dev build && ./dev mirror python3 tests/bench/fixes.py CLONES [CASE...]

CLONES is as for corpus.py. cases/edits/kinds.json says which sites are renames, moves or keywords.
An edit agrees with the real commit if that has the words which the edit adds, and has dropped those
which it drops, at the same place. Any other counts as wrong until it has been read, found right and
recorded with the reason in cases/edits/confirmed.json, as {CASE: [{"lines": {FILE: [N]}, "why"}]}.
"""

import difflib
import json
import re
import statistics
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bench.corpus import Case
    from bench.impact import CASES, Line, ask, checkouts, read_options
else:
    from corpus import Case

    from impact import CASES, Line, ask, checkouts, read_options


@dataclass(frozen=True)
class Hunk:
    old: str
    new: str


@dataclass(frozen=True)
class Score:
    labelled: int
    right: int
    wrong: int
    others: int  # mechanical sites of other kinds


def git(folder: Path, *words: str) -> str:
    done = subprocess.run(["git", "-C", folder, *words], capture_output=True)
    return done.stdout.decode(errors="replace")


def hunks(old: str, new: str) -> dict[int, Hunk]:
    """By line of `old`. Added lines belong to the line before them."""
    before, after = old.split("\n"), new.split("\n")
    found: dict[int, Hunk] = {}
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "replace" and end - start == new_end - new_start:
            pairs = zip(before[start:end], after[new_start:new_end], strict=True)
            found |= {number: Hunk(*pair) for number, pair in enumerate(pairs, start + 1)}
        elif tag != "equal":
            whole = Hunk("\n".join(before[start:end]), "\n".join(after[new_start:new_end]))
            found |= dict.fromkeys(range(start + 1, end + 1) or [max(start, 1)], whole)
    return found


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


def agrees(ours: Hunk, real: Hunk | None) -> bool:
    if real is None:
        return False
    added, dropped = words(ours.new) - words(ours.old), words(ours.old) - words(ours.new)
    really_dropped = words(real.old) - words(real.new)
    return added.keys() <= words(real.new).keys() and dropped.keys() <= really_dropped.keys()


def records(name: str, case: Case) -> dict[Line, Any]:
    listed = json.loads((CASES / "edits" / name).read_text())
    return {
        (file, number): record
        for record in listed.get("cases", listed).get(case["id"], [])
        for file, numbers in record["lines"].items()
        for number in numbers
    }


def compare(case: Case, folder: Path, answer: Any, kinds: dict[Line, Any]) -> dict[Line, bool]:
    """Applies the edits, and tells of each line that they change whether it is right."""
    if answer["diff"]:
        below = git(folder, "rev-parse", "--show-prefix").strip()
        command = ["git", "apply", "--whitespace=nowarn", f"--directory={below}"]
        subprocess.run(command, cwd=folder, input=answer["diff"].encode(), check=True)
    confirmed = records("confirmed.json", case)
    verdicts = {}
    for file in sorted({edit["file"] for edit in answer["edits"]}):
        old = git(folder, "show", f"{case['commit']}:./{file}")
        upgraded = git(folder, "show", f"{case.get('upgrade_commit') or case['commit']}:./{file}")
        real = hunks(old, upgraded or old)
        for number, ours in hunks(old, (folder / file).read_bytes().decode()).items():
            line = file, number
            becomes = kinds.get(line, {}).get("becomes")
            is_right = becomes in ours.new if becomes else agrees(ours, real.get(number))
            verdicts[line] = is_right or line in confirmed
            if not is_right:
                why = confirmed[line]["why"] if line in confirmed else None
                print(f"    {'confirmed' if why else 'DIFFERS'} {file}:{number}: {why or ''}")
                theirs = real[number].new if number in real else "(unchanged)"
                for name, text in [("was", ours.old), ("ours", ours.new), ("real", theirs)]:
                    print(f"        {name:<4} {' '.join(text.split())[:160]}")
    return verdicts


def score(case: Case, folder: Path, answer: Any) -> Score:
    kinds = records("kinds.json", case)
    print(f"{case['id']}: {answer.get('verdict') or answer['error']}", flush=True)
    verdicts = compare(case, folder, answer, kinds) if "diff" in answer else {}
    sites = {(site["file"], site["line"]): site for site in answer.get("sites", [])}
    # A use needs no edit of its own where its import keeps the local name.
    mended = {line: True for line, site in sites.items() if site["edited"]} | verdicts
    labels = {(site["file"], site["line"]): site for site in case["sites"]}
    for line in sorted(kinds.keys() - mended.keys()):
        why = (sites[line]["declined"] or "no successor") if line in sites else "no site"
        print(f"    missed {line[0]}:{line[1]}: {labels[line]['what']}: {why}")
    others = [site for line, site in labels.items() if site.get("mechanical") and line not in kinds]
    for what, count in Counter(site["what"] for site in others).items():
        print(f"    apart, {count} of another kind: {what}")
    right = sum(mended.get(line, False) for line in kinds)
    wrong = list(verdicts.values()).count(False)
    print(f"    {right} of {len(kinds)} edited rightly; {wrong} of {len(verdicts)} edits wrong")
    return Score(len(kinds), right, wrong, len(others))


def main() -> int:
    options = read_options(__doc__)
    scores = [
        score(case, folder, ask(options.program, case, folder, home, "--diff")[0])
        for case, folder, home in checkouts(options)
    ]
    shares = [each.right / each.labelled for each in scores if each.labelled]
    right, labelled = sum(each.right for each in scores), sum(each.labelled for each in scores)
    mean = f"{statistics.mean(shares):.0%}" if shares else "none"
    wrong = sum(each.wrong for each in scores)
    print(f"{right} of {labelled} renames, moves and keywords are edited rightly")
    print(f"{mean} as a mean of {len(shares)} cases; {wrong} wrong edits")
    print(f"{sum(each.others for each in scores)} other mechanical sites are listed apart")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())

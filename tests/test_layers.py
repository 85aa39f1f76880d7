"""A folder includes only those below it, and only the ecosystems' own folders name one."""

import re

from support.cli import ROOT

ORDER = ["core", "ecosystems", "notice", "impact", "fix", "verify", "pr", "app"]
STAGES = ORDER[2:-1]


def includes():
    for folder in ORDER:
        for file in sorted((ROOT / folder).rglob("*.[ch]")):
            for included in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE):
                yield file.relative_to(ROOT).parts, included.split("/")


def is_allowed(file, included):
    if included[0] == "ecosystems" and len(included) > 2:
        return list(file[:2]) == included[:2]
    if included[0] in STAGES and included[0] != file[0] and len(included) > 2:
        return False
    return ORDER.index(included[0]) <= ORDER.index(file[0])


def test_every_include_points_down_at_a_public_header():
    found = list(includes())
    assert len(found) > 100
    assert [pair for pair in found if not is_allowed(*pair)] == []

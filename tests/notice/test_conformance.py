"""Real manifests and lockfiles, against what their package managers make of them."""

import json
import os
import re

import pytest

from support.cli import DATA, needs_data

CASES = sorted(DATA.glob("conformance/lockfiles/*/expected.json")) or [None]


def pairs(entries):
    return {(each["name"], each["version"]) for each in entries}


def included(folder, name):
    """A requirements file, and all that it includes."""
    names = re.findall(r"^-r\s*(\S+)", (folder / name).read_text(), re.MULTILINE)
    return {name}.union(*(included(folder, os.path.normpath(each)) for each in names))


@needs_data
@pytest.mark.parametrize("answers", CASES, ids=lambda path: path and path.parent.name)
def test_a_real_project_is_read_as_its_manager_reads_it(upwright, answers):
    expected = json.loads(answers.read_text())
    found = upwright("scan", answers.parent, "--offline", "--json").json["dependencies"]
    registry = [each for each in found if each["origin"] == "registry"]
    if "entry" in expected:
        read = included(answers.parent, expected["entry"])
        registry = [each for each in registry if each["manifest"] in read]
    pinned = [each for each in registry if each["version"]]
    apart = [each for each in pinned if each["section"] in ("managed", "plugin", "profile")]
    used = pairs(each for each in pinned if each not in apart)

    assert used == pairs(expected["dependencies"])
    assert pairs(expected.get("managed", [])) <= pairs(pinned)
    plugins = {(f"{id}:{id}.gradle.plugin", at) for id, at in pairs(expected.get("plugins", []))}
    assert plugins <= pairs(apart)
    unpinned = {each["name"] for each in registry if not each["version"]}
    assert {each["name"] for each in expected.get("unpinned", [])} <= unpinned

    for each in found:
        if place := each["declaration"]:
            text = (answers.parent / place["file"]).read_bytes()
            assert text[: place["start"]].count(b"\n") + 1 == place["line"]
            assert place["start"] <= place["end"] <= len(text)

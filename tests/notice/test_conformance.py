"""Real manifests and lockfiles, against what their package managers make of them."""

import json
import os
import re
from functools import cache

import pytest

from support.cli import DATA, needs_data

CASES = sorted(DATA.glob("conformance/lockfiles/*/expected.json")) or [None]


def pairs(entries):
    return {(each["name"], each["version"]) for each in entries}


def plain(text):
    return re.sub(r"[-_.]+", "-", text.lower())


def locked_at(entry):
    place = entry["declaration"]
    return place["file"], place["start"], place["end"], entry["name"], entry["version"]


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

    read_bytes = cache(lambda name: (answers.parent / name).read_bytes())
    for place in filter(None, (each["declaration"] for each in found)):
        text = read_bytes(place["file"])
        assert text.count(b"\n", 0, place["start"]) + 1 == place["line"]
        assert place["start"] <= place["end"] <= len(text)

    transitive = [each for each in found if each["version"] and not each["direct"]]
    assert [each["name"] for each in transitive if not each["declaration"]] == []
    previous = {}
    for file, start, end, name, version in sorted(set(map(locked_at, transitive))):
        text = read_bytes(file)
        assert text[start:end].decode() == version, name
        # Named since the version before it, so this is not another package's equal version.
        assert plain(name) in plain(text[previous.get(file, 0) : start].decode())
        previous[file] = end

"""Whether the code calls what an advisory names."""

import pytest

from support.cli import write
from support.projects import npm_project

TYPES = """
export function parse(text: string): Tree;
export function safe(): void;
export class Tree { render(): string }
export class Other { render(): string }"""


@pytest.fixture
def scanned(upwright, registry, osv, repo):
    def run(code, functions):
        for name, risk in [("lib", "CRITICAL"), ("plain", "LOW")]:
            for version in ["1.0.0", "1.0.1"]:
                registry.publish(name, version, {"index.js": "", "index.d.ts": TYPES})
            osv.add(f"GHSA-{name}", name, fixed="1.0.1", severity=risk)
        entry = osv.records["GHSA-lib"]["affected"][0]
        entry["ecosystem_specific"] = {"affected_functions": functions}
        write(repo, npm_project({"lib": "1.0.0", "plain": "1.0.0"}) | {"a.ts": code})
        return upwright("scan", repo, "--impact", "--json").json["changes"]

    return run


def test_a_call_is_listed_and_keeps_the_fix_first(scanned):
    code = "import * as l from 'lib';\nl.parse('').render();\nnew l.Other().render();"
    first, second = scanned(code, ["lib.Tree.render"])
    assert (first["name"], first["called"], second["called"]) == ("lib", True, None)
    assert [(each["advisory"], each["line"]) for each in first["calls"]] == [("GHSA-lib", 2)]


def test_a_fix_for_what_is_not_called_comes_later_and_stays_a_security_fix(scanned):
    first, second = scanned("import {safe} from 'lib'; safe(); JSON.parse('')", ["lib.parse"])
    assert (first["name"], second["name"], second["called"]) == ("plain", "lib", False)
    assert (second["priority"], second["advisories"]) == (1, ["GHSA-lib"])


def test_code_that_does_not_parse_leaves_it_unknown(scanned):
    first, _ = scanned("import {safe} from 'lib'; safe(]", ["lib.parse"])
    assert (first["name"], first["called"]) == ("lib", None)

"""The loopback services behave as the real ones do, so that tests built on them mean something."""

import json
import subprocess
from urllib.request import urlopen

import pytest

from support.cli import require, write


def test_npm_installs_from_the_registry_only_with_its_token(upwright, registry, repo):
    require("npm")
    registry.token = "secret"
    registry.publish("inner", "1.0.0", {"index.js": "module.exports = 42;"})
    outer = {"index.js": "module.exports = require('inner');"}
    registry.publish("@scope/outer", "2.0.0", outer, dependencies={"inner": "^1"})
    write(repo, {"package.json": {"dependencies": {"@scope/outer": "^2"}}})

    def run(*command):
        return subprocess.run(command, cwd=repo, env=upwright.env, capture_output=True, text=True)

    assert "E401" in run("npm", "install").stderr
    write(upwright.home, {".npmrc": f"//127.0.0.1:{registry.port}/:_authToken=secret\n"})
    assert run("npm", "install").returncode == 0
    assert run("node", "-p", "require('@scope/outer')").stdout == "42\n"


def ask(osv, query):
    with urlopen(f"{osv.url}/v1/querybatch", json.dumps({"queries": [query]}).encode()) as reply:
        return json.load(reply)["results"][0]


@pytest.mark.parametrize(
    ("version", "expected"),
    [(None, "AB"), ("1.9.0", "A"), ("1.10.0-rc.1", "A"), ("1.10.0", ""), ("3.0.0", "B")],
)
def test_osv_judges_versions(osv, version, expected):
    osv.add("A", "@s/a", fixed="1.10.0")
    osv.add("B", "@s/a", introduced="2.0.0", last_affected="3.0.0")
    osv.add("C", "@s/a", withdrawn="2024-01-01T00:00:00Z")
    by_name = {"package": {"ecosystem": "npm", "name": "@s/a"}, "version": version}
    by_purl = {"package": {"purl": "pkg:npm/%40s/a" + (f"@{version}" if version else "")}}
    for query in by_name, by_purl:
        assert "".join(hit["id"] for hit in ask(osv, query).get("vulns", [])) == expected


def test_osv_pages(osv):
    osv.page_size = 1
    osv.add("A", "a")
    record = osv.add("B", "a")
    query = {"package": {"ecosystem": "npm", "name": "a"}}
    last = ask(osv, query | {"page_token": ask(osv, query)["next_page_token"]})
    assert last == {"vulns": [{"id": "B", "modified": record["modified"]}]}

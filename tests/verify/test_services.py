"""The `services` of upwright.yml, with a small server in the real sandbox."""

import pytest

from support.cli import commit, require

# It counts its visitors in a file, which tells whether it started afresh.
SERVER = """const fs = require('fs');
require('http').createServer((request, response) => {
  if (request.url === '/visit') fs.appendFileSync('/tmp/visits', 'x');
  response.end(request.url === '/visit' ? fs.readFileSync('/tmp/visits') : '');
}).listen(5432, '127.0.0.1');
"""
TEST = """require('node:test').test('is first', async () => {
  const response = await fetch('http://127.0.0.1:5432/visit');
  require('node:assert').equal(await response.text(), 'x');
});
"""
READY = "bash -c ': </dev/tcp/127.0.0.1/5432'"


@pytest.fixture
def verify(upwright, registry, repo):
    require("bwrap", "node", "npm")

    def run(service, edits, **checks):
        entry = {"test": "node a.test.js", "services": [{"ready": READY} | service]} | checks
        lock = {"name": "app", "lockfileVersion": 3, "packages": {"": {"name": "app"}}}
        files = {"package.json": {"name": "app"}, "package-lock.json": lock, "a.test.js": TEST}
        base = commit(repo, files | {"server.js": SERVER, "upwright.yml": {"verify": [entry]}})
        head = commit(repo, edits)
        return upwright("verify", repo, "--base", base, "--head", head, "--json").json

    return run


@pytest.mark.parametrize("start", ["sleep 0.3; node server.js", "node server.js &"])
def test_a_service_is_fresh_for_each_check_on_each_side(verify, start):
    found = verify({"start": start}, {"README.md": "Hello"}, lint="node a.test.js")
    assert found["evidence"] == "verified", found["reasons"]
    assert [check[side]["passed"] for check in found["checks"] for side in ("before", "after")] == [
        1
    ] * 4


def test_a_test_that_breaks_beside_a_service_is_a_regression(verify):
    found = verify({"start": "node server.js"}, {"server.js": SERVER.replace("'x'", "'y'")})
    assert found["evidence"] == "regression"


def test_a_service_that_fails_only_after_the_change_is_no_regression(verify):
    found = verify({"start": "node server.js"}, {"server.js": "process.exit(3);"}, build="true")
    assert (found["evidence"], found["outcome"]) == ("needs_local_service", "draft")
    assert found["reasons"][0].startswith("After the change")
    assert "`node server.js` did not come up (it exited with 3)" in found["reasons"][0]
    assert found["tests"]["vanished"] == found["tests"]["broke"] == []


def test_a_service_that_never_answers_is_given_up(verify):
    service = {"start": "sleep 600", "ready": "sleep 600", "timeoutSeconds": 1}
    found = verify(service, {"README.md": "Hello"})
    assert (found["evidence"], found["outcome"]) == ("needs_local_service", "draft")
    assert "not ready after 1 seconds" in found["reasons"][0]

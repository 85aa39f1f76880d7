"""What one process keeps for the next, and changes that are verified side by side."""

import fcntl
import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from support.cli import PROGRAM, write
from support.npm_project import lock

# The one thing outside the repository that a check can see: a folder of the toolchain. A file in
# it can change, as the hour does, with no change to what a baseline is known by.
TEST = """const { test } = require('node:test'), assert = require('node:assert');
const weather = require('fs').readFileSync(%s, 'utf8');
const top = require('top');
test('adds', () => assert.equal(top.add(1, 2), 3));
test('stays dry', () => assert.notEqual(weather, 'rain'));
if (weather !== 'fog') test('sees', () => assert.ok(!top.blind));
"""
ADDS = "exports.add = (a, b) => a + b;\n"
RUN = "node top.test.js"


class Kept:
    def __init__(self, upwright, registry, repo, folder):
        self.upwright, self.repo = upwright, repo
        self.cache = upwright.home / "upwright" / "cache"
        self.headers = write(folder, {"include/node/node.h": "sun"}) / "include/node"
        upwright.env["npm_config_nodedir"] = str(folder)
        registry.publish("top", "1.0.0", {"index.js": ADDS})
        test = TEST % json.dumps(str(self.headers / "node.h"))
        manifest = {"dependencies": {"top": "1.0.0"}}
        self.base = lock(upwright, repo, {"package.json": manifest, "top.test.js": test})
        self.heads = {}
        for version, more in (("1.1.0", ""), ("1.2.0", "exports.blind = true;\n")):
            registry.publish("top", version, {"index.js": ADDS + more})
            manifest = {"dependencies": {"top": version}}
            self.heads[version] = lock(upwright, repo, {"package.json": manifest})

    def arguments(self, to="1.1.0", test=RUN):
        commits = ["--base", self.base, "--head", self.heads[to]]
        return ["verify", self.repo, *commits, "--test", test, "--json"]

    def verify(self, to="1.1.0", test=RUN, **env):
        """The evidence, and whether the baseline ran."""
        result = self.upwright(*self.arguments(to, test), **env)
        ran = "before the change" in result.err
        assert ("baseline_from" in result.json) != ran
        return result.json["evidence"], ran

    def set_weather(self, weather):
        (self.headers / "node.h").write_text(weather)


@pytest.fixture
def kept(upwright, registry, repo, tmp_path):
    return Kept(upwright, registry, repo, tmp_path / "node")


def test_a_baseline_serves_other_processes_until_what_made_it_changes(kept):
    command = [PROGRAM, *kept.arguments()]
    both = [subprocess.Popen(command, env=kept.upwright.env) for _ in range(2)]
    assert [each.wait() for each in both] == [0, 0]
    assert len(list(kept.cache.glob("baselines/*"))) == 1

    assert kept.verify() == ("verified", False)
    assert kept.verify(test=f"{RUN} && true") == ("verified", True)
    write(kept.headers, {"another.h": ""})
    assert kept.verify() == ("verified", True)
    assert list(kept.cache.glob("sandboxes/*")) == []


def test_false_green_from_a_kept_baseline(kept):
    kept.set_weather("rain")
    assert kept.verify() == ("pre_existing_failure", True)
    kept.set_weather("fog")
    assert kept.verify() == ("verified", True)
    kept.set_weather("sun")
    assert kept.verify("1.2.0") == ("regression", True)
    kept.set_weather("fog")
    assert kept.verify() == ("verified", True)
    kept.set_weather("rain")
    assert kept.verify() == ("pre_existing_failure", True)


@pytest.mark.parametrize("overlays", ["on", "off"])
def test_kept_packages_are_neither_written_to_nor_trusted_once_changed(kept, overlays):
    test = f"! test -e spoilt && {RUN} && touch spoilt && rm -r node_modules/top"
    assert kept.verify(test=test, UPWRIGHT_OVERLAYS=overlays) == ("verified", True)
    (files,) = kept.cache.glob("baselines/*/files")
    assert (files / "node_modules/top/index.js").read_text() == ADDS

    (files / "top.test.js").write_text("require('top'); require('node:test')('adds', () => {});")
    assert kept.verify("1.2.0", test, UPWRIGHT_OVERLAYS=overlays) == ("regression", True)


def test_the_cache_is_pruned_by_age_and_then_by_size(kept):
    def plant(name, days, megabytes=0):
        folder = write(kept.cache / name, {"files/data": b"x" * (megabytes << 20), "used": ""})
        os.utime(folder / "used", (time.time() - days * 86400,) * 2)

    plant("packages/forgotten", 31)
    plant("packages/older", 20, 3)
    plant("packages/newer", 10, 3)
    plant("packages/in-use", 40)
    plant("baselines/yesterday", 1.1)
    held = os.open(kept.cache / "packages/in-use", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_SH)

    assert kept.verify(UPWRIGHT_CACHE_MB="5") == ("verified", True)

    os.close(held)
    left = {each.name for each in kept.cache.glob("*/*") if each.parent.name != "sandboxes"}
    assert left & {"forgotten", "older", "newer", "in-use", "yesterday"} == {"newer", "in-use"}
    assert len(left) == 4


LISTENS = """const { test } = require('node:test'), assert = require('node:assert');
test('has its port and its files to itself', async () => {
  require('fs').mkdirSync('mine');
  const server = require('net').createServer();
  await new Promise((done, fail) => server.on('error', fail).listen(4000, '127.0.0.1', done));
  await new Promise((done) => setTimeout(done, 1000));
  server.close();
  assert.ok(['a', 'b', 'c'].filter((name) => require(name).fresh).length <= 1);
});
test('works', () => assert.ok(!require('b').fresh));
"""


def test_changes_side_by_side_get_their_own_evidence_in_order(upwright, registry, repo):
    for name in "abc":
        registry.publish(name, "1.0.0")
    manifest = {"dependencies": dict.fromkeys("abc", "^1.0.0")}
    lock(upwright, repo, {"package.json": manifest, "top.test.js": LISTENS})
    for name in "abc":
        registry.publish(name, "1.1.0", {"index.js": "exports.fresh = true;\n"})

    result = upwright("run", repo, "--test", RUN, "--json", UPWRIGHT_JOBS="3")

    found = [(each["name"], each["evidence"]) for each in result.json["results"]]
    assert found == [("a", "verified"), ("b", "regression"), ("c", "verified")]
    assert result.err.count("Running test, before the change") == 1
    assert result.err.count("Resolving") == 3
    for each in result.json["results"]:
        runs = json.loads(Path(each["receipt"]).read_text())["runs"]
        assert {run["side"] for run in runs if run["had_company"]} <= {"after"}


def test_a_use_that_was_not_followed_is_said_to_be_unproved(upwright, registry, repo):
    registry.publish("top", "1.0.0", {"index.js": ADDS + "exports.gone = () => 1;\n"})
    test = "require('node:test')('loads', () => { globalThis.it = require('top'); });\n"
    lock(upwright, repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}, "top.test.js": test})
    registry.publish("top", "1.1.0", {"index.js": ADDS})

    found = upwright("fix", "top", repo, "--test", RUN, "--json").json

    assert (found["evidence"], found["verdict"]) == ("verified", "inconclusive")
    opening, _, rest = Path(found["pull_request_text"]).read_text().partition("| Package |")
    assert f"**Not proved:** {found['unproved']}" in opening
    assert "is not followed" in rest.partition("## Not checked")[2]

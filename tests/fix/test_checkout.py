"""What installs and checks can reach, and what they leave behind."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest

from support.cli import PROGRAM, commit, git, write
from support.npm_project import lock, stored
from support.npm_registry import NpmRegistry

SECRET = "s3cret-0f-the-operator"
TOKEN = "t0ken-0f-the-registry"

# Writes down all that it could get: variables, files, and a listener's answer with and without the
# proxy.
LOOK_AROUND = """
const fs = require('fs'), http = require('http');
const read = (at) => { try { return fs.readFileSync(at, 'utf8'); } catch (e) { return e.code; } };
const get = (options) => new Promise((done) =>
  http.get(options, (reply) => done(reply.resume().statusCode)).on('error', (e) => done(e.code)));
module.exports = async () => ({
  env: process.env,
  environs: fs.readdirSync('/proc').map((pid) => read(`/proc/${pid}/environ`)),
  settings: read(process.env.npm_config_userconfig),
  outside: read(OUTSIDE),
  direct: await get(LISTENER),
  proxied: process.env.http_proxy &&
    await get({host: '127.0.0.1', port: new URL(process.env.http_proxy).port, path: LISTENER}),
});
if (require.main === module)
  module.exports().then((seen) => fs.writeFileSync('seen.json', JSON.stringify(seen)));
"""
CHECK_WHAT_WAS_SEEN = """
const test = require('node:test'), assert = require('node:assert');
function assertNothing(seen) {
  assert.doesNotMatch(JSON.stringify(seen), /0f-the-(operator|registry)/);
  assert.match(seen.settings, /registry=/);
  assert.equal(seen.outside, 'ENOENT');
  assert.equal(seen.direct, 'ECONNREFUSED');
}
test('the install script got nothing', () => {
  assertNothing(require('@private/nosy/seen.json'));
  assert.equal(require('@private/nosy/seen.json').proxied, 403);
});
test('the check gets nothing', async () => {
  const seen = await require('@private/nosy')();
  assertNothing(seen);
  assert.equal(seen.proxied, undefined);
  await assert.rejects(fetch(REGISTRY));
});
"""


def fill(script, **values):
    return "".join(f"const {k} = {json.dumps(str(v))};\n" for k, v in values.items()) + script


def test_scripts_and_checks_get_nothing(upwright, registry, server, repo, tmp_path):
    outside = write(tmp_path, {"outside.txt": SECRET}) / "outside.txt"
    files = {"index.js": fill(LOOK_AROUND, OUTSIDE=outside, LISTENER=f"{server.url}/")}
    with NpmRegistry(token=TOKEN) as private:
        settings = f"@private:registry={private.url}/\n{private.url[5:]}/:_authToken={TOKEN}\n"
        write(upwright.home, {".npmrc": settings})
        private.publish("@private/nosy", "1.0.0", files, scripts={"postinstall": "node ."})
        manifest = {"scripts": {"test": "node --test"}, "dependencies": {"@private/nosy": "1.0.0"}}
        test = fill(CHECK_WHAT_WAS_SEEN, REGISTRY=private.url)
        lock(upwright, repo, {"package.json": manifest, "seen.test.js": test})
        private.publish("@private/nosy", "1.0.1", files, scripts={"postinstall": "node ."})

        result = upwright("fix", "@private/nosy", repo, "--json", OPERATORS_KEY=SECRET)

    document = result.json
    (check,) = document["checks"]
    assert (check["before"]["passed"], check["after"]["passed"]) == (2, 2), document
    assert document["evidence"] == "verified"
    assert server.requests == []
    assert document["denied"] == [f"127.0.0.1:{server.port}"]
    kept = git(repo, "log", "-p", document["branch"]) + Path(document["receipt"]).read_text()
    assert TOKEN not in result.out + result.err + kept


CHECK_THE_INSTALL = """
const test = require('node:test'), assert = require('node:assert'), fs = require('fs');
test('is as a clean install leaves it', () => {
  const old = require('top/package.json').version === '1.0.0';
  assert.equal(fs.existsSync('node_modules/dropped'), old);
  assert.equal(fs.existsSync('node_modules/top/old.js'), old);
  assert.equal(fs.readFileSync('node_modules/kept/runs', 'utf8'), 'once\\n');
  assert.equal(fs.readFileSync('events', 'utf8'), 'postinstall\\nprepare\\nprebuild\\nbuild\\n');
  assert.equal(require('child_process').execSync('git status -suno').toString(), '');
  fs.appendFileSync('node_modules/kept/runs', 'by a check\\n');
  require('top');
});
"""


@pytest.mark.parametrize("overlays", ["on", "off"])
def test_each_side_equals_a_clean_install(upwright, registry, repo, overlays):
    registry.publish("dropped", "1.0.0")
    registry.publish("kept", "1.0.0", scripts={"install": "echo once >>runs"})
    registry.publish("top", "1.0.0", {"index.js": "", "old.js": ""}, dependencies={"dropped": "*"})
    scripts = {
        "postinstall": "echo postinstall >>events",
        "prepare": "echo prepare >>events && npm run make",
        "premake": "echo prebuild >>events",
        "make": "echo build >>events",
        "test": "node --test",
    }
    manifest = {"scripts": scripts, "dependencies": {"top": "^1.0.0", "kept": "1.0.0"}}
    lock(upwright, repo, {"package.json": manifest, "install.test.js": CHECK_THE_INSTALL})
    registry.publish("top", "1.1.0")

    document = upwright("fix", "top", repo, "--json", UPWRIGHT_OVERLAYS=overlays).json

    assert document["evidence"] == "verified", document


def test_an_optional_package_may_fail_to_build(upwright, registry, repo):
    registry.publish("native", "1.0.0", scripts={"install": "exit 1"})
    registry.publish("top", "1.0.0")
    lock(upwright, repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}})
    registry.publish("top", "1.1.0", optionalDependencies={"native": "1.0.0"})

    assert upwright("fix", "top", repo, "--json").json["evidence"] == "unverified"


def test_linked_settings_apply_and_stay_a_link(upwright, registry, repo):
    registry.publish("top", "1.0.0")
    (repo / ".npmrc").symlink_to("shared.ini")
    manifest = {"dependencies": {"top": "^1.0.0"}}
    lock(upwright, repo, {"package.json": manifest, "shared.ini": "legacy-peer-deps=true\n"})
    registry.publish("top", "1.1.0", peerDependencies={"absent": "1.0.0"})

    document = upwright("fix", "top", repo, "--json").json

    assert document["evidence"] == "unverified"
    assert stored(repo, document["branch"], ".npmrc") == b"shared.ini"


def processes_with(marker):
    def command_line(path):
        try:
            return path.read_bytes()
        except OSError:
            return b""

    lines = map(command_line, Path("/proc").glob("[0-9]*/cmdline"))
    return [line for line in lines if marker.encode() in line]


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_nothing_running(upwright, registry, repo, number):
    marker = uuid.uuid4().hex
    stubborn = f"trap '' INT TERM HUP; setsid sh -c 'sleep 600; : $0' {marker[:8]}\"\"{marker[8:]}"
    registry.publish("top", "1.0.0", scripts={"install": stubborn})
    lock(upwright, repo, {"package.json": {"dependencies": {"top": "^1.0.0"}}})
    registry.publish("top", "1.1.0")

    with subprocess.Popen([PROGRAM, "fix", "top", repo], env=upwright.env) as running:
        wait_until(lambda: processes_with(marker) or running.poll() is not None)
        running.send_signal(number)

    assert running.returncode in (-number, 128 + number)
    if number == signal.SIGKILL:
        wait_until(lambda: not processes_with(marker))
        assert upwright("doctor").exit in (0, 3)
    assert processes_with(marker) == []
    assert str(upwright.home) not in Path("/proc/self/mountinfo").read_text()
    assert list(upwright.home.glob("upwright/**/sandboxes/*")) == []
    assert git(repo, "branch", "--list", "upwright/*") == ""


@pytest.fixture
def open_folder():
    """One that the sandbox's user can enter, as it cannot enter root's `tmp_path`."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.mark.parametrize(
    ("bwrap", "hint"),
    [
        (None, "apt-get install bubblewrap"),
        ("No permissions to create new namespace", "allow user namespaces"),
    ],
)
def test_without_a_sandbox_nothing_runs(upwright, registry, repo, bwrap, hint, open_folder):
    ran = open_folder / "ran"
    registry.publish("top", "1.0.0")
    manifest = {"scripts": {"test": f": >{ran}", "install": f": >{ran}"}}
    lock(upwright, repo, {"package.json": manifest | {"dependencies": {"top": "^1.0.0"}}})
    commit(repo, {})
    registry.publish("top", "1.1.0")
    for program in ("node", "npm"):
        (open_folder / program).symlink_to(shutil.which(program) or program)
    if bwrap:
        write(open_folder, {"bwrap": f"#!/bin/sh\necho 'bwrap: {bwrap}' >&2\nexit 1\n"})
        os.chmod(open_folder / "bwrap", 0o755)

    for command in (["fix", "top"], ["verify", "--base", "HEAD~", "--head", "HEAD"]):
        result = upwright(*command, repo, PATH=str(open_folder))
        assert result.exit == 2
        assert "error: the sandbox cannot start" in result.err
        assert hint in result.err
    assert not ran.exists()
    assert git(repo, "branch", "--list", "upwright/*") == ""

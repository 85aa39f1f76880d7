"""`./dev mirror`, with a loopback registry standing in for the one that npm is set up to use."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.cli import ROOT, require
from support.npm_registry import NpmRegistry
from support.server import Response

ASK = """
import json, os, sys, urllib.error, urllib.request
try:
    url = os.environ["UPWRIGHT_REGISTRY_NPM"]
    package = json.load(urllib.request.urlopen(f"{url}/{sys.argv[1]}"))
    tarball = package["versions"]["1.0.0"]["dist"]["tarball"]
    assert tarball.startswith(url)
    print(json.dumps([package["time"]["1.0.0"], urllib.request.urlopen(tarball).read()[:2].hex()]))
except urllib.error.HTTPError as error:
    print(error.code)
"""


@pytest.fixture
def upstream(upwright):
    require("npm")
    with NpmRegistry() as running:
        upwright.env |= running.env | {"npm_config_fetch_retries": "0"}
        yield running


def start(upwright, *command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    dev = [ROOT / "dev", "mirror", *command]
    return subprocess.Popen(dev, env=upwright.env, start_new_session=True, **pipes)


def ask(upwright, name):
    return json.loads(start(upwright, sys.executable, "-c", ASK, name).communicate()[0])


def test_mirrors_at_once_get_a_package_once_and_keep_it(upwright, upstream):
    upstream.publish("@s/a", "1.0.0")
    expected = [upstream.documents["@s/a"]["time"]["1.0.0"], "1f8b"]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: ask(upwright, "@s%2fa"), range(3))) == [expected] * 3
    assert sum(request.path.endswith(".tgz") for request in upstream.requests) == 1
    upstream.requests.clear()
    assert ask(upwright, "@s%2fa") == expected
    assert upstream.requests == []


def test_a_fault_is_not_absence_and_is_not_kept(upwright, upstream):
    upstream.publish("a", "1.0.0")
    upstream.routes["/a"] = Response(status=500)
    assert (ask(upwright, "a"), ask(upwright, "absent"), ask(upwright, "..%2fa")) == (502, 404, 404)
    upstream.routes.clear()
    assert ask(upwright, "a")[1] == "1f8b"


def test_the_environment_and_exit_status(upwright):
    del upwright.env["UPWRIGHT_OSV_URL"], upwright.env["UPWRIGHT_ALLOW_HOSTS"]
    mirror = start(upwright, "sh", "-c", "echo $UPWRIGHT_ALLOW_HOSTS $UPWRIGHT_OSV_URL; exit 3")
    out, err = mirror.communicate()
    assert (mirror.returncode, out) == (3, "127.0.0.1 off\n")
    assert "advisories are off" in err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signals_are_passed_on(upwright, number):
    mirror = start(upwright, "sh", "-c", "echo ready; exec sleep 60")
    assert mirror.stdout.readline() == "ready\n"
    mirror.send_signal(number)
    mirror.communicate(timeout=30)
    assert mirror.returncode == -number

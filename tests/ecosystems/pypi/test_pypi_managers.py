"""`upwright fix` with each of Python's managers, in the real sandbox."""

import re
import subprocess
from pathlib import Path

import pytest

from support.cli import commit, git, require, write
from support.npm_project import stored
from support.pypi_project import ADD, CODE, LOCKERS, PROJECT, TOOLS, WRONG, lock, manifest
from support.scanning import dependency
from support.server import Response


@pytest.fixture
def start(upwright, packages, repo):
    def run(manager, needs=("total >=1.0",), files=None):
        return lock(
            upwright,
            repo,
            manager,
            CODE | manifest(manager, packages.simple, needs) | (files or {}),
        )

    return run


def changed(repo, found):
    return git(repo, "diff", "--name-only", "main", found["branch"]).split()


def sees(**versions):
    """A test that passes on both sides, and fails if `total` 1.1 comes with other versions."""
    return {
        "test_versions.py": "import unittest\nfrom importlib.metadata import distributions\n"
        "class Versions(unittest.TestCase):\n  def test_versions(self):\n"
        "    found = {it.name: it.version for it in distributions() if it.name != 'pip'}\n"
        f"    if found.pop('total') == '1.1': self.assertEqual(found | OLD, {versions} | OLD)\n"
        "OLD = {'setuptools': ''}\n"
    }


@pytest.mark.parametrize("manager", [it for it in LOCKERS if it != "uv-pip"])
def test_a_bump_is_verified_and_moves_only_what_it_must(upwright, packages, repo, start, manager):
    for name in ("other", "dropped"):
        packages.publish(name, "1.0")
    packages.publish("total", "1.0", ADD, needs=["dropped"])
    needs = ["total ==1.0" if manager == "pip" else "total >=1.0", "other >=1.0"]
    start(manager, needs, sees(other="1.1" if manager == "pip" else "1.0", leaf="53.0.0"))
    packages.publish("other", "1.1")
    packages.publish("leaf", "53.0.0", days=20)
    packages.publish("leaf", "53.0.1", days=0.04)
    packages.publish("total", "1.1", ADD, needs=["leaf>=53"], days=10)
    packages.publish("total", "1.2", WRONG)

    result = upwright("fix", "total@1.1", repo, "--json")

    found = result.json
    assert (found["evidence"], found["gaps"], result.exit) == ("verified", [], 0), found["reasons"]
    ((path, text),) = manifest(manager, packages.simple, needs).items()
    assert stored(repo, found["branch"], path).decode() == text.replace("=1.0", "=1.1", 1)
    assert len(changed(repo, found)) == (1 if manager == "pip" else 2)
    assert "upwright" not in git(repo, "diff", "main", found["branch"])


def publish_total(packages, new=ADD, **fields):
    return packages.publish("total", "1.0", ADD), packages.publish("total", "1.1", new, **fields)


def fix(upwright, repo, target="total@1.1", *flags):
    return upwright("fix", target, repo, "--json", *flags).json


def test_a_real_break_is_a_regression_that_names_the_test(upwright, packages, repo, start):
    packages.publish("total", "1.0", ADD)
    start("uv")
    packages.publish("total", "1.1", WRONG)
    found = fix(upwright, repo)
    assert found["evidence"] == "regression"
    assert found["tests"]["broke"] == ["test_app.py: test_app.Twice.test_doubles"]
    assert "First error: AssertionError: 0 != 4" in found["reasons"][0]


def test_a_dropped_keyword_is_verified_and_listed_as_a_decision(upwright, packages, repo, start):
    packages.publish("total", "1.0", {"total.py": "def add(a, b, fast=0):\n    return a + b\n"})
    source = "import total\ndef twice(n):\n    return total.add(\n        n,\n        n,\n{}    )\n"
    start("pip", ["total ==1.0"], {"app.py": source.format("        fast=1,\n")})
    packages.publish("total", "1.1", ADD)
    found = fix(upwright, repo)
    assert found["evidence"] == "verified", found["reasons"]
    assert stored(repo, found["branch"], "app.py").decode() == source.format("")
    assert "`fast` is dropped" in found["edits"][-1]["decision"]
    text = Path(found["pull_request_text"]).read_text()
    assert "`fast` is dropped" in text.partition("Decisions to review")[2]


def test_hashes_are_renewed_in_a_file_from_powershell(upwright, packages, repo):
    old, new = publish_total(packages)
    text = "\ufeff# é\r\nTotal == {} \\\r\n  --hash=sha256:{}  # why\r\n"
    files = {"requirements/base.txt": text.format("1.0", old).encode("utf-16-le")}
    lock(upwright, repo, "pip", CODE | files)
    found = fix(upwright, repo)
    assert found["evidence"] == "verified", found["reasons"]
    written = stored(repo, found["branch"], "requirements/base.txt")
    assert written == text.format("1.1", new).encode("utf-16-le")


def test_false_green_a_hashed_file_that_lacks_a_new_package(upwright, packages, repo):
    packages.publish("leaf", "1.0")
    old, _ = publish_total(packages, needs=["leaf"])
    lock(upwright, repo, "pip", CODE | {"requirements.txt": f"total==1.0 --hash=sha256:{old}\n"})
    found = fix(upwright, repo)
    assert found["evidence"] == "regression"
    assert "--require-hashes" in found["reasons"][0]


def test_a_lockfile_keeps_its_line_endings_and_wheels_are_fetched_once(
    upwright, packages, repo, start
):
    packages.publish("other", "1.0")
    packages.publish("total", "1.0", ADD | {"old.pth": "import os; os.mkdir('/repo/spoilt')\n"})
    start("uv", ["total >=1.0,<1.1", "other >=1"])
    test = "import os\nassert 'old.pth' in os.listdir(os.path.dirname(app.total.__file__)) or "
    test += "not os.path.exists('spoilt')\n"
    files = {
        it: (repo / it).read_bytes().replace(b"\n", b"\r\n") for it in ("uv.lock", "pyproject.toml")
    }
    commit(repo, files | {"test_app.py": CODE["test_app.py"] + test})
    packages.publish("total", "1.1", ADD)
    packages.requests.clear()

    found = fix(upwright, repo)

    assert found["evidence"] == "verified", found["reasons"]
    manifest = stored(repo, found["branch"], "pyproject.toml")
    assert manifest == files["pyproject.toml"].replace(b">=1.0,<1.1", b">=1.1,<1.2")
    assert not re.search(rb"(?<!\r)\n", stored(repo, found["branch"], "uv.lock"))
    assert packages.downloads("other") <= 2  # to lock, and for the baseline


def test_layered_compiled_files_move_together(upwright, packages, repo, start):
    packages.publish("total", "1.0", ADD)
    packages.publish("tool", "1.0", needs=["total"])
    start("uv-pip", files={"dev-requirements.in": "-c requirements.txt\ntool\n"})
    command = "uv pip compile -q dev-requirements.in -o dev-requirements.txt"
    subprocess.run(command.split(), cwd=repo, env=upwright.env, check=True)
    commit(repo, {})
    packages.publish("total", "1.1", ADD)
    found = fix(upwright, repo)
    assert found["evidence"] == "verified", found["reasons"]
    assert changed(repo, found) == ["dev-requirements.txt", "requirements.in", "requirements.txt"]
    assert len(found["checks"]) == 1


@pytest.mark.parametrize(
    ("limit", "moved"), [("", ["uv.lock"]), ("<1.1", ["pyproject.toml", "uv.lock"])]
)
def test_a_transitive_fix_takes_the_least_force(upwright, packages, osv, repo, start, limit, moved):
    packages.publish("total", "1.0", ADD)
    packages.publish("top", "1.0", needs=[f"total{limit}"])
    start("uv", ["top ==1.0"], {"test_top.py": "import top\n"})
    packages.publish("top", "1.0.1", needs=["total"])
    packages.publish("total", "1.1", ADD)
    packages.publish("total", "1.2", WRONG)
    osv.add("GHSA-aaaa-bbbb-cccc", "total", fixed="1.1", ecosystem="PyPI")
    found = fix(upwright, repo, "pypi/total/1.1")
    assert (found["evidence"], changed(repo, found)) == ("verified", moved), found["reasons"]


@pytest.mark.parametrize("manager", LOCKERS)
def test_a_parent_that_holds_a_fix_back(upwright, packages, osv, repo, start, manager):
    packages.publish("total", "1.0", ADD)
    packages.publish("also", "1.0", needs=["total"])
    packages.publish("top", "1.0", needs=["total<1.1"])
    start(manager, ["also ==1.0", "top ==1.0"])
    packages.publish("total", "1.1", ADD)
    packages.publish("total", "1.2", WRONG)
    osv.add("GHSA-aaaa-bbbb-cccc", "total", fixed="1.1", ecosystem="PyPI")

    found = fix(upwright, repo, "total")

    written = {"uv": 'override-dependencies = ["total~=1.1"]', "pdm": 'total = "~=1.1"'}
    if manager in written:
        assert found["evidence"] == "verified", found["reasons"]
        assert written[manager] in stored(repo, found["branch"], "pyproject.toml").decode()
        assert "An override makes `total` 1.1, since `top` 1.0 needs" in str(found)
    else:
        assert found["evidence"] == "regression"
        assert re.search("`top` 1.0 needs <1.1.* has no override", found["reasons"][0])


def test_a_young_package_that_nothing_can_replace_is_named(upwright, packages, repo, start):
    packages.publish("total", "1.0", ADD)
    start("uv")
    packages.publish("leaf", "1.0", days=0.04)
    packages.publish("total", "1.1", ADD, needs=["leaf"])
    found = fix(upwright, repo)
    assert found["evidence"] == "verified"
    assert "younger than the cooldown" in str(found) and "`leaf` 1.0 added" in str(found)


def test_scan_resolves_what_pip_would_install(upwright, packages, osv, repo, start):
    publish_total(packages)
    packages.publish("top", "1.0", needs=["total<1.1"])
    start("pip", ["top >=1"])
    osv.add("GHSA-aaaa-bbbb-cccc", "total", fixed="1.1", ecosystem="PyPI")
    found = upwright("scan", repo, "--resolve", "--json").json
    assert dependency(found, "total")["version"] == "1.0"
    assert "GHSA-aaaa-bbbb-cccc" in str(found["changes"])


def test_a_registry_that_fails_is_no_evidence(upwright, packages, repo, start):
    publish_total(packages)
    start("pip", ["total ==1.0"])
    packages.routes["/files/total-1.0-py3-none-any.whl"] = Response("no", 403)
    result = upwright("fix", "total@1.1", repo)
    assert result.exit > 1
    assert "no usable answer from the registry" in result.err


SECRET = "a-long-secret"
SNOOP = """import glob, os
paths = ("/proc/*/environ", "/etc/pip.conf", "/etc/uv/*", "/upwright/python/*.*", "/home/*/.*")
for path in sum(map(glob.glob, paths), []):
    if os.path.isfile(path) and os.access(path, os.R_OK):
        seen = open(path, "rb").read()
        assert b"a-long-" + b"secret" not in seen and b"bWU6YS1sb25n" + b"LXNlY3JldA" not in seen
"""


@pytest.mark.parametrize("manager", [it for it in LOCKERS if it != "uv-pip"])
def test_an_index_with_a_password(upwright, packages, repo, start, tmp_path, manager):
    require("openssl")
    packages.use_tls(tmp_path / "ca.pem")
    trusted = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT")
    upwright.env |= packages.env | dict.fromkeys(trusted, str(tmp_path / "ca.pem"))
    packages.publish("total", "1.0", ADD)
    start(manager, ["total ==1.0"])
    packages.publish("builder", "1.0")
    packages.publish("leaf", "1.0", on_build=SNOOP, build_needs=["builder"])
    packages.publish("total", "1.1", ADD, needs=["leaf"])
    link = packages.pages["total"][-1]
    link["url"] = link["url"].replace("../..", packages.url.replace("//", f"//me:{SECRET}@"))
    packages.password = SECRET
    del upwright.env["UPWRIGHT_REGISTRY_PYPI"]
    write(upwright.home, {".netrc": f"machine 127.0.0.1 login me password {SECRET}\n"})
    grant = {"url": packages.url, "caFile": str(tmp_path / "ca.pem")}
    write(upwright.home, {".config/upwright/config.yml": {"registries": [grant]}})

    found = fix(upwright, repo)

    assert (found["evidence"], found["gaps"]) == ("verified", []), found["reasons"]
    left = git(repo, "diff", "main", found["branch"]) + Path(found["receipt"]).read_text()
    assert SECRET not in left and "http://127.0.0.1:3128" not in left


def test_a_refused_password_lets_no_public_namesake_in(upwright, packages, server, repo, start):
    publish_total(packages)
    start("pip", ["total ==1.0"])
    server.handler = lambda it: Response("", 401 if "pip/" in it.headers["user-agent"] else 404)
    private = server.url.replace("//", f"//me:{SECRET}@")
    result = upwright("fix", "total@1.1", repo, PIP_EXTRA_INDEX_URL=private)
    assert result.exit == 2
    assert "refused the credential" in result.err and SECRET not in result.err + result.out


def test_an_install_can_only_read_below_its_index(upwright, packages, server, repo, start):
    publish_total(packages)
    asks = f"""import os, urllib.request
gate = os.environ["UPWRIGHT_GATES"].split()[1]
for method, path in [("GET", "/own/file"), ("HEAD", "/own/moved"), ("POST", "/own/posted"),
                     ("GET", "/other"), ("GET", "/own/%2e%2e/up"), ("GET", "/own/..;/up")]:
    request = urllib.request.Request(gate + path, None, {{"X-Method": "PUT"}}, method=method)
    try:
        with urllib.request.urlopen(request) as reply:
            assert "{SECRET[:6]}" not in str(reply.headers)
    except OSError:
        pass
"""
    start("pip", ["total ==1.0"], {"ask.py": asks})
    server.routes["/own/file"] = Response("", headers={"Set-Cookie": SECRET})
    server.routes["/own/moved"] = Response("", 302, {"Location": f"{packages.url}/landed"})
    upwright.env["PIP_EXTRA_INDEX_URL"] = (
        server.url.replace("//", f"//me:{SECRET}@") + "/own/simple"
    )
    install = "pip install -r requirements.txt && python3 ask.py"

    assert fix(upwright, repo, "total@1.1", "--install", install)["evidence"] == "verified"

    seen = {it.path: "authorization" in it.headers for it in server.requests + packages.requests}
    wanted = {"/own/file": True, "/own/moved": True, "/own/posted": None, "/landed": False}
    wanted |= {"/other": False, "/own/../up": False, "/own/..;/up": False}
    assert {path: seen.get(path) for path in wanted} == wanted
    assert not any("x-method" in it.headers for it in server.requests)


@pytest.mark.parametrize("manager", ["poetry", "pdm", "pipenv", "pip-compile"])
def test_a_transitive_fix_moves_the_lockfile_alone(upwright, packages, osv, repo, start, manager):
    packages.publish("total", "1.0", ADD)
    packages.publish("top", "1.0", needs=["total"])
    start(manager, ["top >=1"], sees(top="1.0"))
    packages.publish("top", "1.5", needs=["total"])
    packages.publish("total", "1.1", ADD)
    packages.publish("total", "1.2", WRONG)
    osv.add("GHSA-aaaa-bbbb-cccc", "total", fixed="1.1", ecosystem="PyPI")
    found = fix(upwright, repo, "pypi/total/1.1")
    assert (found["evidence"], len(changed(repo, found))) == ("verified", 1), found["reasons"]


def test_pip_builds_the_project_and_a_source_archive(upwright, packages, repo):
    packages.publish_folder(TOOLS / "wheels")
    publish_total(packages, on_build="pass")
    backend = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
    files = {"src/app.py": CODE["app.py"], "tests/test_app.py": CODE["test_app.py"]}
    lock(upwright, repo, "pip", files | {"pyproject.toml": backend + PROJECT % '["total>=1,<1.1"]'})
    assert fix(upwright, repo)["evidence"] == "verified"


def test_an_own_install_command_has_pip(upwright, packages, repo, start):
    publish_total(packages)
    start("pip", ["total ==1.0"])
    found = fix(upwright, repo, "total@1.1", "--install", "pip install -r requirements.txt")
    assert found["evidence"] == "verified"


def test_the_command_in_tox_ini_is_the_check(upwright, packages, repo, start):
    publish_total(packages)
    tox = "[testenv]\nsetenv = MODE = full\ncommands = coverage run runtests.py {posargs}\n"
    runner = "import os, unittest\nassert os.environ['MODE']\nunittest.main('test_app')\n"
    start("pip", ["total ==1.0"], {"tox.ini": tox, "runtests.py": runner})
    found = fix(upwright, repo)
    assert found["evidence"] == "verified", found["reasons"]
    assert found["checks"][0]["command"] == "MODE=full python runtests.py"


def test_a_member_of_a_uv_workspace(upwright, packages, repo):
    packages.publish("total", "1.0", ADD)
    member = CODE | {"pyproject.toml": PROJECT % '["total>=1"]'}
    files = {f"a/{path}": text for path, text in member.items()}
    lock(upwright, repo, "uv", files | {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["a"]\n'})
    packages.publish("total", "1.1", ADD)
    assert fix(upwright, repo)["evidence"] == "verified"


def test_from_gives_the_baseline_where_nothing_pins_it(upwright, packages, repo, start):
    packages.publish("total", "1.0", ADD)
    packages.publish("total", "2.0", WRONG)
    start("pip")

    found = upwright("fix", "total@2.0", repo, "--from", "1.0", "--json").json

    assert found["evidence"] == "regression", found["reasons"]
    commit(repo, {"requirements.txt": "total==2.0\n"})
    result = upwright("fix", "total@2.0", repo, "--from", "1.0")
    assert result.exit == 2 and "pins `total` at 2.0" in result.err

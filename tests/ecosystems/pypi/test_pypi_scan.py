"""Python's targets and settings, against indexes on loopback."""

import html
import json
import subprocess
import sys
import time
from email.utils import formatdate

import pytest

from support.cli import ROOT, require, write
from support.scanning import basic, days_ago, dependency, gaps, held, targets
from support.server import Response, Server


class Index(Server):
    """Serves JSON, or with `as_html` a page that has no dates."""

    def __init__(self):
        super().__init__(self._serve)
        self.simple = f"{self.url}/simple"
        self.files = {}
        self.more = {}
        self.as_html = False

    def publish(self, name, *versions, days=100, python=None, yanked=False, needs=None):
        for version in versions:
            file = f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
            self.files.setdefault(name, []).append(
                {
                    "filename": file,
                    "url": f"../../files/{file}",
                    "upload-time": days_ago(days),
                    "requires-python": python,
                    "yanked": yanked,
                    "core-metadata": needs is not None,
                }
            )
            changed = {"Last-Modified": formatdate(time.time() - days * 86400, usegmt=True)}
            self.routes[f"/files/{file}"] = Response("wheel", headers=changed)
            lines = ["Metadata-Version: 2.1", *(f"Requires-Dist: {need}" for need in needs or ())]
            self.routes[f"/files/{file}.metadata"] = Response("\n".join(lines) + "\n\nText\n")

    def with_login(self, login):
        return self.simple.replace("//", f"//{login}@")

    def logins(self):
        return {request.headers.get("authorization") for request in self.requests}

    def _serve(self, request):
        files = self.files.get(request.path.removeprefix("/simple/").removesuffix("/"))
        if files is None:
            return None
        if not self.as_html:
            return Response.json({"meta": {"api-version": "1.1"}, "files": files} | self.more)
        links = (
            f'<A href="{file["url"]}#sha256=00"{" data-yanked" * bool(file["yanked"])}'
            f' data-requires-python="{html.escape(file["requires-python"] or "")}">x</A><br>'
            for file in files
        )
        return Response("".join(links), headers={"Content-Type": "text/html"})


@pytest.fixture
def index(upwright):
    """Stands for the managers' default."""
    with Index() as running:
        upwright.env["UPWRIGHT_REGISTRY_PYPI"] = running.simple
        yield running


@pytest.fixture
def private():
    """An index that only a setting can name."""
    with Index() as running:
        running.publish("a", "1.0", "1.1")
        yield running


@pytest.fixture
def scan(upwright, repo):
    def run(files, **env):
        files = {"requirements.txt": files} if isinstance(files, str) else files
        return upwright("scan", write(repo, files), "--json", **env).json

    return run


def project(more="", needs=("a==1.0",)):
    text = f"[project]\nname = 'app'\ndependencies = {json.dumps(needs)}\n{more}"
    return {"pyproject.toml": text}


def uv_index(url, more=""):
    return project(f"[[tool.uv.index]]\nname = 'our-own'\nurl = '{url}'\n{more}")


def poetry_source(url, priority="primary"):
    return project(
        f"[[tool.poetry.source]]\nname = 'our-own'\nurl = '{url}'\npriority = '{priority}'\n"
    )


@pytest.mark.parametrize("as_html", [False, True])
def test_the_python_floor_holds_a_release_back(scan, index, as_html):
    index.as_html = as_html
    index.publish("plotkit", "3.7.0", "3.7.5", python=">=3.9")
    index.publish("plotkit", "3.8.0", python=">=3.10")
    found = scan(project("requires-python = '>=3.9'", ["plotkit==3.7.0"]))
    assert targets(found) == {"plotkit": "3.7.5"}
    assert "floor is 3.9" in held(found, "plotkit")["3.8.0"]


@pytest.mark.parametrize("as_html", [False, True])
def test_yanked_young_and_unstable_releases_are_passed_over(scan, index, as_html):
    index.as_html = as_html
    index.publish("a-b", "1.0", "1.9", "1.10", "2.0rc1")
    index.publish("a-b", "1.11", yanked="broken")
    index.publish("a-b", "1.12", days=1)
    found = scan("A_b==1.0\n")
    assert targets(found) == {"a-b": "1.10"}
    assert "yanked" in held(found, "a-b")["1.11"]
    assert "cooldown" in held(found, "a-b")["1.12"]


def test_one_yanked_file_does_not_withdraw_a_release(scan, index):
    index.publish("a", "1.0")
    index.publish("a", "1.1", yanked=True)
    index.files["a"].append({"filename": "a-1.1.tar.gz", "url": "x", "upload-time": days_ago(50)})
    assert targets(scan("a==1.0\n")) == {"a": "1.1"}


def test_a_marker_gives_a_requirement_its_own_floor(scan, index):
    index.publish("a", "1.0", "1.1", python=">=3.8")
    index.publish("a", "2.0", "2.1", python=">=3.9")
    found = scan('a==1.0; python_version < "3.9"\na==2.0; python_version >= "3.9"\n')
    assert {(each["from"], each["to"]) for each in found["changes"]} == {
        ("1.0", "1.1"),
        ("2.0", "2.1"),
    }


def test_constraints_and_exclusions_hold(scan, index):
    index.publish("a", "1.0", "1.1", "2.0")
    index.publish("b", "1.0", "2.0", "2.1")
    files = {
        "requirements.txt": "-c constraints.txt\na==1.0\nb<2,!=2.1\n",
        "constraints.txt": "a<2",
    }
    found = scan(files)
    assert targets(found) == {"a": "1.1", "b": "2.0"}
    assert "constraint" in held(found, "a")["2.0"]


def test_an_unpinned_requirement_is_at_what_its_constraint_admits(scan, index):
    index.publish("a", "1.0", "2.0")
    found = scan({"requirements.txt": "-c constraints.txt\na\n", "constraints.txt": "a<2\n"})
    assert targets(found) == {}
    assert "constraint" in held(found, "a")["2.0"]


def test_packages_that_pin_each_other_move_together(scan, index):
    index.publish("model", "1.0", needs=["Model_Core (==1.0)"])
    index.publish("model", "2.0", needs=["model-core==2.0", "model-core<2; extra == 'old'"])
    index.publish("model-core", "1.0", "2.0", "2.1")
    found = scan("model==1.0\nmodel-core==1.0\n")
    assert targets(found) == {"model": "2.0", "model-core": "2.0"}
    assert len(found["changes"]) == 1


def test_releases_that_the_page_rules_out_cost_no_request(scan, index):
    index.publish("a", "1.0", "1.1", python=">=3.8", needs=[])
    index.publish("a", *(f"2.{minor}" for minor in range(50)), python=">=3.12", needs=[])
    assert targets(scan(project("requires-python = '>=3.8'"))) == {"a": "1.1"}
    assert len(index.requests) == 3


@pytest.mark.parametrize("dated", [True, False])
def test_metadata_that_is_promised_but_absent_is_done_without(scan, index, dated):
    index.publish("a", "1.0", "1.1", needs=[])
    index.routes = {path: reply for path, reply in index.routes.items() if path.endswith(".whl")}
    if not dated:
        index.files["a"] = [file | {"upload-time": None} for file in index.files["a"]]
    assert targets(scan("a==1.0\n")) == {"a": "1.1"}


def test_an_index_without_any_date_is_a_gap(scan, index):
    index.as_html = True
    index.publish("a", "1.0", "1.1")
    index.routes.clear()
    found = scan("a==1.0\n")
    assert found["changes"] == [] and "no release dates" in gaps(found)


def test_an_archived_project_is_reported(scan, index):
    index.publish("a", "1.0")
    index.more = {"project-status": {"status": "archived", "reason": "use b"}}
    assert dependency(scan("a==1.0\n"), "a")["deprecated"] == "archived: use b"


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<html><a href='/login'>Sign in</a></html>",
        '{"files": [',
        '{"message": "try later"}',
        '{"meta": {"api-version": "2.0"}, "files": [{"filename": "a-1.0.zip", "url": "a"}]}',
    ],
)
def test_a_reply_that_is_no_project_page_is_a_gap(scan, index, body):
    index.routes["/simple/a/"] = Response(body)
    assert gaps(scan("a==1.0\n")).startswith("a: ")


def test_local_and_git_requirements_are_never_looked_up(scan, index):
    assert targets(scan("-e .\na @ git+https://git.example/a\n")) == {}
    assert index.requests == []


def test_a_locked_transitive_package_gets_its_advisory(scan, index, osv):
    index.publish("a", "1.0")
    index.publish("b-c", "1.0", "1.1", "1.2")
    osv.add("PYSEC-1", "b-c", ecosystem="PyPI", fixed="1.1")
    assert targets(scan("a==1.0\nB_c==1.0\n    # via a\n")) == {"b-c": "1.1"}


POETRY = project("[tool.poetry]\n")
UV = project("[tool.uv]\n")
PDM = project("[tool.pdm]\ndistribution = false\n")
PIPFILE = {"Pipfile": "[packages]\na = '==1.0'\n"}
PIP = {"requirements.txt": "a==1.0\n"}


@pytest.mark.parametrize(
    ("files", "home", "env"),
    [
        (PIP, {}, {"PIP_INDEX_URL": "URL"}),
        (PIP, {".config/pip/pip.conf": "[global]\nindex-url = URL\n"}, {}),
        (
            PIP,
            {
                ".pip/pip.conf": "[install]\nindex_url: URL\n",
                ".config/pip/pip.conf": "[global]\nindex-url = https://other.example\n",
            },
            {},
        ),
        (
            {"requirements.txt": "-r i.txt\na==1.0\n", "i.txt": "-i URL\n"},
            {},
            {"PIP_INDEX_URL": "https://other.example"},
        ),
        ({"requirements.txt": "-i URL\n-r base.txt\n", "base.txt": "a==1.0\n"}, {}, {}),
        (UV, {}, {"UV_DEFAULT_INDEX": "ours=URL", "PIP_INDEX_URL": "https://other.example"}),
        (UV, {".config/uv/uv.toml": "[[index]]\nurl = 'URL'\ndefault = true\n"}, {}),
        (UV | {"uv.toml": "index-url = 'URL'\n"}, {}, {}),
        (poetry_source("URL"), {}, {}),
        (PDM, {}, {"PDM_PYPI_URL": "URL"}),
        (PDM, {".config/pdm/config.toml": "[pypi]\nurl = 'URL'\n"}, {}),
        (PDM | {"pdm.toml": "[pypi]\nurl = 'URL'\n"}, {}, {}),
        (PIPFILE, {}, {"PIPENV_PYPI_MIRROR": "URL"}),
    ],
)
def test_each_manager_is_asked_where_it_is_set_up_to(scan, upwright, private, files, home, env):
    def filled(table):
        return {
            key: text.replace("URL", private.with_login("me:p%40ss")) for key, text in table.items()
        }

    write(upwright.home, filled(home))
    found = scan(filled(files), **filled(env))
    assert targets(found) == {"a": "1.1"}
    assert private.logins() == {basic("me:p@ss")}
    assert "p%40ss" not in json.dumps(found)


@pytest.mark.parametrize(
    ("files", "target"),
    [
        (lambda url: f"--extra-index-url {url}\na==1.0\n", "9.0"),
        (uv_index, "1.1"),
        (lambda url: uv_index(url, "[tool.uv]\nindex-strategy = 'unsafe-best-match'\n"), "9.0"),
    ],
)
def test_pip_pools_indexes_and_uv_stops_at_the_first(scan, index, private, files, target):
    index.publish("a", "9.0")
    assert targets(scan(files(private.simple))) == {"a": target}
    assert bool(index.requests) == (target == "9.0")


def test_a_supplemental_source_is_asked_only_for_what_no_other_has(scan, index, private):
    index.publish("b", "1.0")
    private.publish("b", "2.0")
    files = poetry_source(private.simple, "supplemental")
    files["pyproject.toml"] += "[tool.poetry.group.dev.dependencies]\nb = '1.0'\n"
    assert targets(scan(files)) == {"a": "1.1"}
    assert [request.path for request in private.requests] == ["/simple/a/"]


@pytest.mark.parametrize(
    ("files", "home", "env"),
    [
        (UV | {"uv.toml": "exclude-newer = '3 weeks'\n"}, {}, {}),
        (project(f"[tool.uv]\nexclude-newer = '{days_ago(21)}'\n"), {}, {}),
        (UV, {}, {"UV_EXCLUDE_NEWER": "P20DT12H"}),
        (PIP, {}, {"PIP_UPLOADED_PRIOR_TO": "P21D"}),
        (POETRY, {".config/pypoetry/config.toml": "[solver]\nmin-release-age = 21\n"}, {}),
        (project("[tool.pdm.resolution]\nexclude-newer = '500h'\n"), {}, {}),
        ({"Pipfile": PIPFILE["Pipfile"] + "[pipenv]\ncool-down-period = '21d'\n"}, {}, {}),
    ],
)
def test_the_managers_release_age_lengthens_the_cooldown(scan, upwright, index, files, home, env):
    index.publish("a", "1.0", "1.1", days=22)
    index.publish("a", "1.2", days=19)
    write(upwright.home, home)
    assert targets(scan(files, **env)) == {"a": "1.1"}


def test_a_repository_cannot_read_a_variable(scan, index, private):
    found = scan(f"-i {private.simple}/${{SECRET}}\na==1.0\n", SECRET="hidden")
    assert "requirements.txt: line 1: this index's address uses a variable" in gaps(found)
    assert private.requests == index.requests == []
    found = scan(f"-i {private.with_login('me:${SECRET}')}\na==1.0\n", SECRET="hidden")
    assert targets(found) == {"a": "1.1"}
    assert private.logins() == {None}


@pytest.mark.parametrize(
    ("files", "prefix"), [(uv_index, "UV_INDEX"), (poetry_source, "POETRY_HTTP_BASIC")]
)
def test_naming_an_index_does_not_get_its_password(scan, index, private, files, prefix):
    found = scan(files(private.simple), **{f"{prefix}_OUR_OWN_PASSWORD": "hidden"})
    assert private.logins() == {None}
    assert any("password for the index `our-own`" in note["reason"] for note in found["notes"])


def test_a_password_goes_only_to_the_origin_that_the_user_gave(scan, upwright, index, private):
    settings = {
        "config.toml": f"[repositories.our-own]\nurl = '{private.url}/upload'\n",
        "auth.toml": "[http-basic.our-own]\nusername = 'me'\npassword = 'hidden'\n",
    }
    write(upwright.home / ".config/pypoetry", settings)
    assert targets(scan(poetry_source(private.simple))) == {"a": "1.1"}
    assert private.logins() == {basic("me:hidden")}
    scan(poetry_source(index.simple))
    assert index.logins() == {None}


def test_netrc_gives_the_password_for_a_host(scan, upwright, private):
    write(upwright.home, {".netrc": "machine 127.0.0.1 login me password hidden\n"})
    assert targets(scan(f"-i {private.simple}\na==1.0\n")) == {"a": "1.1"}
    assert private.logins() == {basic("me:hidden")}


def test_no_index_asks_none(scan, index):
    assert "no registry" in gaps(scan("--no-index\na==1.0\n"))
    assert index.requests == []


def test_pip_is_asked_for_the_default_index(scan, upwright, private):
    help_text = f"  -i, --index-url <url>  Base URL of the index (default {private.simple})."
    programs = write(upwright.home / "bin", {"pip": f"#!/bin/sh\necho '{help_text}'\n"})
    (programs / "pip").chmod(0o755)
    assert targets(scan(PIP, PATH=str(programs))) == {"a": "1.1"}


@pytest.mark.parametrize("as_html", [False, True])
def test_the_mirror_gets_pages_and_files_through_pip(upwright, private, as_html):
    require("pip3")
    private.as_html = as_html
    ask = (
        "import os, re; from urllib.request import urlopen\n"
        "url = os.environ['UPWRIGHT_REGISTRY_PYPI'] + '/a/'\n"
        'link = re.search(r\'(href=|url": )"([^"#]*)\', urlopen(url).read().decode())[2]\n'
        "print(link, urlopen(url + link).read())"
    )
    command = [ROOT / "dev", "mirror", sys.executable, "-c", ask]
    env = upwright.env | {"PIP_INDEX_URL": private.simple}
    assert subprocess.check_output(command, env=env) == b"a-1.0-py3-none-any.whl b'wheel'\n"

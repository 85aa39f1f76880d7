"""A private package's name goes to its own registry, and to no public one."""

import os

import pytest

from support.cli import require, write
from support.npm_registry import NpmRegistry, publish_outdated
from support.projects import npm_project
from support.scanning import days_ago, dependency, gaps, targets
from support.server import Response, Server

WITHHELD = "it is a private package, so the public registry was not asked"


def configure(upwright, text):
    write(upwright.home, {".config/upwright/config.yml": text})


def install(upwright, program, answer):
    """Stands in for a package manager that is asked for its built-in registry."""
    folder = write(upwright.home / "bin", {program: f"#!/bin/sh\necho '{answer}'\n"})
    (folder / program).chmod(0o755)
    upwright.env["PATH"] = f"{folder}{os.pathsep}{upwright.env['PATH']}"


def paths(server):
    return " ".join(request.path for request in server.requests)


@pytest.fixture
def npm(upwright, repo):
    configure(upwright, "privatePackages: ['@corp/*']\n")
    with NpmRegistry() as running:
        write(repo, npm_project(publish_outdated(running, "@corp/x", "a")))
        yield running


@pytest.mark.parametrize("key", ["registry", "@corp:registry"])
@pytest.mark.parametrize("whose", ["user", "repository"])
def test_the_public_registry_is_known_when_settings_spell_it_out(upwright, repo, npm, key, whose):
    install(upwright, "npm", npm.url)
    write(upwright.home if whose == "user" else repo, {".npmrc": f"{key}={npm.url}/\n"})
    document = upwright("scan", repo, "--json").json
    assert f"@corp/x: {WITHHELD}" in gaps(document)
    assert [each["name"] for each in document["changes"]] == ["a"]
    assert "corp" not in paths(npm)


def test_a_login_makes_the_public_registry_the_packages_own(upwright, repo, npm):
    install(upwright, "npm", npm.url)
    write(upwright.home, {".npmrc": f"{npm.url.removeprefix('http:')}/:_authToken=secret\n"})
    assert targets(upwright("scan", repo, "--json").json) == {"@corp/x": "1.1.0", "a": "1.1.0"}
    assert all("authorization" in each.headers for each in npm.requests if "corp" in each.path)


@pytest.mark.parametrize("where", ["file", "npm_config_registry", "NPM_CONFIG_REGISTRY"])
def test_the_users_general_mirror_is_asked(upwright, repo, npm, where):
    require("npm")
    write(upwright.home, {".npmrc": f"registry={npm.url}/\n" if where == "file" else ""})
    document = upwright("scan", repo, "--json", **{where: npm.url}).json
    assert targets(document) == {"@corp/x": "1.1.0", "a": "1.1.0"}


def test_a_registry_that_nothing_vouches_for_needs_a_grant(upwright, repo, npm, tmp_path):
    own = "https://packages.example/npm"
    write(repo, {".npmrc": f"registry={npm.url}/\n@corp:registry={own}/\n"})
    upwright.env["PATH"] = str(tmp_path / "no-managers")
    assert f"whether {own} is the public registry" in gaps(upwright("scan", repo, "--json").json)
    configure(upwright, f"privatePackages: ['@corp/*']\nregistries: [{{url: '{own}'}}]\n")
    assert "UPWRIGHT_ALLOW_HOSTS" in gaps(upwright("scan", repo, "--json").json)


def test_a_gemfiles_source_may_be_the_public_one(upwright, repo, server):
    install(upwright, "ruby", server.url)
    configure(upwright, "privatePackages: ['rubygems:corp-*']\n")
    write(repo, {"Gemfile": f"source '{server.url}'\ngem 'corp-x', '1.0'\ngem 'open', '1.0'\n"})
    assert f"corp-x: {WITHHELD}" in gaps(upwright("scan", repo, "--json").json)
    assert "open" in paths(server)
    assert "corp" not in paths(server)


def test_goprivate_holds_where_goproxy_spells_the_public_proxy_out(upwright, repo, server):
    install(upwright, "go", server.url)
    write(repo, {"go.mod": "module app.example/m\ngo 1.21\nrequire corp.example/x v1.0.0\n"})
    settings = {"GOPROXY": server.url, "GOPRIVATE": "corp.example", "GONOPROXY": "none"}
    assert WITHHELD in gaps(upwright("scan", repo, "--json", **settings).json)
    assert server.requests == []


def serve(server, name, *versions):
    files = [
        {"filename": f"{name}-{at}.tar.gz", "url": "x", "hashes": {}, "upload-time": days_ago(30)}
        for at in versions
    ]
    page = Response.json({"meta": {"api-version": "1.1"}, "name": name, "files": files})
    page.headers["Content-Type"] = "application/vnd.pypi.simple.v1+json"
    server.routes[f"/{name}/"] = page


def test_a_pattern_matches_every_spelling_of_a_python_name(upwright, repo, server, osv):
    configure(upwright, "privatePackages: ['Corp_*']\n")
    write(repo, {"requirements.txt": "corp_tools==1.0\n"})
    document = upwright("scan", repo, "--json", UPWRIGHT_REGISTRY_PYPI=server.url).json
    assert dependency(document, "corp-tools")["status"] == "unchecked"
    assert "corp" not in repr(server.requests + osv.requests)


def test_what_an_index_with_a_credential_has_is_not_sought_in_public(upwright, repo, server):
    with Server() as own:
        serve(own, "inner", "1.0", "1.1")
        serve(own, "patched", "0.5")
        for name in ["inner", "patched", "open"]:
            serve(server, name, "1.0", "9.0")
        write(repo, {"requirements.txt": "inner==1.0\npatched==1.0\nopen==1.0\n"})
        extra = own.url.replace("//", "//me:secret@")
        document = upwright(
            "scan", repo, "--json", UPWRIGHT_REGISTRY_PYPI=server.url, PIP_EXTRA_INDEX_URL=extra
        ).json
    assert targets(document) == {"inner": "1.1", "patched": "9.0", "open": "9.0"}
    assert "inner" not in paths(server)


def test_gradles_plugin_portal_is_public(upwright, repo, server):
    configure(upwright, "privatePackages: ['com.corp*']\n")
    write(repo, {"build.gradle": "plugins {\n id 'com.corp.x' version '1.0'\n}\n"})
    document = upwright("scan", repo, "--json", UPWRIGHT_REGISTRY_MAVEN=server.url).json
    assert WITHHELD in gaps(document)
    assert server.requests == []

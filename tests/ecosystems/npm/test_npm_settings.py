"""Which registry is asked, and with which credential."""

import pytest

from support.cli import write
from support.npm_registry import NpmRegistry
from support.scanning import basic, gaps, targets

TOKEN = "s3cret-token"


@pytest.fixture
def private():
    with NpmRegistry(TOKEN) as running:
        for version in ("1.0.0", "1.1.0"):
            running.publish("@team/a", version)
        yield running


@pytest.fixture
def scan(upwright, repo, private):
    """In the files, URL stands for the private registry, and //HOST for that without a scheme."""

    def fill(files):
        address = private.url.removeprefix("http:")
        return {
            name: text.replace("URL", private.url).replace("//HOST", address)
            for name, text in files.items()
        }

    def run(user, project, **env):
        write(upwright.home, fill(user))
        write(repo, {"package.json": {"dependencies": {"@team/a": "1.0.0"}}} | fill(project))
        env = {"npm_config_globalconfig": "/dev/null", "SECRET": TOKEN} | fill(env)
        result = upwright("scan", repo, "--json", **env)
        assert TOKEN not in result.out + result.err
        return result.json

    return run


def credentials(server):
    assert server.requests
    return {request.headers.get("authorization") for request in server.requests}


LOGIN = "//HOST/:_authToken=${SECRET}\n"
SETUPS = {
    "npm": ({".npmrc": f"registry=URL\n{LOGIN}"}, {}),
    "npm-scope": ({".npmrc": f"registry=https://a.example\n@team:registry=URL/\n{LOGIN}"}, {}),
    "project-names-the-registry": ({".npmrc": LOGIN}, {".npmrc": "registry=URL\n"}),
    "yarn-2": (
        {".yarnrc.yml": "npmRegistries:\n  '//HOST': {npmAuthToken: '${SECRET}'}\n"},
        {".yarnrc.yml": "npmScopes:\n  team: {npmRegistryServer: 'URL'}\n"},
    ),
    "pnpm": ({".config/pnpm/auth.ini": LOGIN}, {"pnpm-workspace.yaml": "registry: URL\n"}),
    "bun": (
        {".bunfig.toml": "[install.scopes]\nteam = {url = 'URL', token = '$SECRET'}\n"},
        {"bunfig.toml": ""},
    ),
}


@pytest.mark.parametrize("setup", SETUPS)
def test_the_users_credential_reaches_its_registry(scan, setup):
    assert targets(scan(*SETUPS[setup])) == {"@team/a": "1.1.0"}


def test_the_environment_outranks_the_project(scan):
    found = scan(
        {".npmrc": LOGIN}, {".npmrc": "registry=https://a.example"}, NPM_CONFIG_REGISTRY="URL"
    )
    assert targets(found) == {"@team/a": "1.1.0"}


def test_a_name_and_password(scan, private):
    scan({".npmrc": "registry=URL\n//HOST/:username=me\n//HOST/:_password=cHc=\n"}, {})
    assert credentials(private) == {basic("me:pw")}


def test_a_repository_reads_no_variable(scan, private):
    found = scan({}, {".npmrc": f"registry=URL\n{LOGIN}"})
    assert credentials(private) == {None}
    assert "401" in gaps(found)


@pytest.mark.parametrize("login", [LOGIN, "_authToken=${SECRET}\n"])
def test_a_repository_cannot_redirect_a_credential(scan, server, login):
    scan({".npmrc": f"registry=URL\n{login}"}, {".npmrc": f"@team:registry={server.url}\n"})
    assert credentials(server) == {None}


def test_a_credential_stays_below_its_path(scan, private):
    scan({".npmrc": "//HOST/one/:_authToken=${SECRET}\n"}, {".npmrc": "registry=URL/one-more\n"})
    assert credentials(private) == {None}


def test_with_no_setting_npm_is_asked_once_and_outside_the_repository(scan, private, tmp_path):
    private.token = None
    log = tmp_path / "log"
    tools = write(
        tmp_path / "bin", {"npm": f'#!/bin/sh\necho "$PWD $*" >>{log}; echo {private.url}'}
    )
    (tools / "npm").chmod(0o755)
    for _ in range(2):
        assert targets(scan({}, {}, PATH=str(tools))) == {"@team/a": "1.1.0"}
    assert log.read_text() == "/ config get registry\n"

import pytest

from support.cli import Upwright, write
from support.npm_registry import NpmRegistry
from support.osv_server import OsvServer
from support.projects import npm_project
from support.server import Server


@pytest.fixture
def upwright(tmp_path):
    return Upwright(tmp_path / "home")


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "repo").mkdir()
    return tmp_path / "repo"


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def registry(upwright):
    """An npm registry that `upwright`, and npm when run with `upwright.env`, both use."""
    with NpmRegistry() as running:
        upwright.env |= running.env
        yield running


@pytest.fixture
def osv(upwright):
    with OsvServer() as running:
        upwright.env |= running.env
        yield running


@pytest.fixture
def scan(upwright, registry, osv, repo):
    """Scans an npm project with these locked versions, and returns the document."""

    def run(direct, transitive=None, *flags, files=None, **manifest):
        write(repo, npm_project(direct, transitive, **manifest) | (files or {}))
        return upwright("scan", repo, "--json", *flags).json

    return run

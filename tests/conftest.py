import pytest

from support.cli import Upwright
from support.npm_registry import NpmRegistry
from support.osv_server import OsvServer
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

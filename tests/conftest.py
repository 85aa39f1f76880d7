import pytest

from support.cli import Upwright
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

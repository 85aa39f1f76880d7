import pytest

from support.impact import Upgrade


@pytest.fixture
def upgrade(upwright, registry, osv, repo):
    return Upgrade(upwright, registry, repo)

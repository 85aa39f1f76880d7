import pytest

from support.pypi_project import use_tools
from support.pypi_registry import PypiRegistry


@pytest.fixture
def packages(upwright):
    """An index that `upwright`, and each manager when run with `upwright.env`, both use."""
    use_tools(upwright)
    with PypiRegistry() as running:
        upwright.env |= running.env
        yield running

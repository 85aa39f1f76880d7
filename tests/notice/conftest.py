import pytest

from support.cli import write
from support.projects import npm_project


@pytest.fixture
def scan(upwright, registry, osv, repo):
    """Scans an npm project with these locked versions, and returns the document."""

    def run(direct, transitive=None, *flags, files=None, **manifest):
        write(repo, npm_project(direct, transitive, **manifest) | (files or {}))
        return upwright("scan", repo, "--json", *flags).json

    return run

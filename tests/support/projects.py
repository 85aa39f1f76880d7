"""Small projects, written without their package manager."""

from collections.abc import Mapping
from typing import Any


def npm_project(
    direct: Mapping[str, str], transitive: Mapping[str, str] | None = None, **fields: Any
) -> dict[str, Any]:
    """A manifest with a caret range on each of `direct`, and a lockfile that holds both."""
    ranges = {name: f"^{version}" for name, version in direct.items()}
    manifest = {"name": "app", "version": "1.0.0", "dependencies": ranges} | fields
    locked = {**direct, **(transitive or {})}
    packages = {f"node_modules/{name}": {"version": at} for name, at in locked.items()}
    lock = {"name": "app", "lockfileVersion": 3, "packages": {"": manifest} | packages}
    return {"package.json": manifest, "package-lock.json": lock}

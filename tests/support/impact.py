"""An upgrade of the package `lib` from 1.0.0 to 2.0.0, in a project that a test writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.cli import Result, Upwright, write
from support.npm_registry import NpmRegistry
from support.projects import npm_project

Files = Mapping[str, Any]


@dataclass(frozen=True)
class Upgrade:
    upwright: Upwright
    registry: NpmRegistry
    repo: Path

    def publish(self, old: Files, new: Files) -> None:
        self.registry.publish("lib", "1.0.0", old)
        self.registry.publish("lib", "2.0.0", new)

    def impact(self, files: Files, *flags: str) -> Result:
        write(self.repo, npm_project({"lib": "1.0.0"}) | dict(files))
        return self.upwright("impact", "lib@2.0.0", self.repo, "--json", *flags)


def found(document: Any) -> set[tuple[str, int, str]]:
    return {(site["file"], site["line"], site["rule"]) for site in document["sites"]}


def marked(files: Files) -> set[tuple[str, int, str]]:
    """The sites that the files expect: a line that ends in `//! RULE...` is one of each rule."""
    return {
        (name, number, rule)
        for name, text in files.items()
        if isinstance(text, str)
        for number, line in enumerate(text.splitlines(), 1)
        for rule in line.partition("//!")[2].split()
    }

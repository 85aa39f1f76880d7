"""The removals between two of rustdoc's JSON descriptions, with the default features.

cargo-semver-checks builds these same descriptions and then queries them, so this is a floor for its
time. Like it, this leaves out what is `#[doc(hidden)]`.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Pair = tuple[str, str, str]

PAIRS: list[Pair] = [
    ("base64", "0.13.1", "0.21.0"),
    ("semver", "0.9.0", "1.0.20"),
    ("bytes", "0.5.6", "1.5.0"),
    ("quick-xml", "0.22.0", "0.32.0"),
    ("rand", "0.7.3", "0.8.5"),
]


def project(package: str, old: str) -> dict[str, str]:
    manifest = f'[package]\nname = "app"\n\n[dependencies]\n{package} = "={old}"\n'
    return {"Cargo.toml": manifest, "src/lib.rs": ""}


def prepare(pair: Pair, tools: Path, scratch: Path) -> None:
    package, *versions = pair
    for version in versions:
        (scratch / version / "src").mkdir(parents=True)
        for name, text in project(package, version).items():
            (scratch / version / name).write_text(text)
        subprocess.run(["cargo", "fetch", "-q"], cwd=scratch / version, check=True)


def children(index: Any, kind: str, inner: Any) -> list[int]:
    if kind in ("module", "trait"):
        return list(inner["items"])
    if kind not in ("struct", "enum"):
        return []
    shape = inner.get("kind")
    fields = shape["plain"]["fields"] if isinstance(shape, dict) and "plain" in shape else []
    impls = (index[str(each)]["inner"]["impl"] for each in inner["impls"])
    methods = [item for impl in impls if impl["trait"] is None for item in impl["items"]]
    return [*fields, *inner.get("variants", []), *methods]


def names(index: Any, key: int, path: str, name: str | None = None) -> Iterator[str]:
    item = index.get(str(key))
    if item is None or path.count("::") > 6:
        return
    ((kind, inner),) = item["inner"].items()
    if kind == "use":
        if not inner["is_glob"]:
            yield f"{path}::{inner['name']}"
        yield from names(index, inner["id"], path, "" if inner["is_glob"] else inner["name"])
        return
    own = path if name == "" else f"{path}::{name or item['name']}"
    yield own
    for child in children(index, kind, inner):
        yield from names(index, child, own)


def api(package: str, folder: Path) -> set[str]:
    flags = {"RUSTC_BOOTSTRAP": "1", "RUSTDOCFLAGS": "-Zunstable-options --output-format=json"}
    command = ["cargo", "doc", "-q", "--offline", "--no-deps", "--package", package]
    subprocess.run(command, cwd=folder, env=os.environ | flags, check=True, capture_output=True)
    crate = package.replace("-", "_")
    document = json.loads((folder / f"target/doc/{crate}.json").read_text())
    return set(names(document["index"], document["root"], crate, ""))


def removals(pair: Pair, tools: Path, scratch: Path) -> list[str]:
    package, old, new = pair
    gone = api(package, scratch / old) - api(package, scratch / new)
    return [name for name in gone if name.rpartition("::")[0] not in gone]

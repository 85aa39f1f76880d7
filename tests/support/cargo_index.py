"""A sparse Cargo index on loopback."""

import hashlib
import io
import json
import tarfile
from collections.abc import Mapping
from typing import Any

from support.scanning import days_ago
from support.server import Response, Server

Source = str | Mapping[str, str]


def crate(name: str, version: str, source: Source, needs: Mapping[str, str], index: str) -> bytes:
    files = {"src/lib.rs": source} if isinstance(source, str) else dict(source)
    manifest = f"[package]\nname = '{name}'\nversion = '{version}'\nedition = '2021'\n"
    for other, requirement in needs.items():
        manifest += (
            f"[dependencies.{other}]\nversion = '{requirement}'\nregistry-index = '{index}'\n"
        )
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as opened:
        for path, text in (files | {"Cargo.toml": manifest + files.get("Cargo.toml", "")}).items():
            entry = tarfile.TarInfo(f"{name}-{version}/{path}")
            entry.size = len(text.encode())
            opened.addfile(entry, io.BytesIO(text.encode()))
    return archive.getvalue()


class CargoIndex(Server):
    def __init__(self) -> None:
        super().__init__()
        self.routes["/config.json"] = Response.json({"dl": f"{self.url}/archives"})
        self.address = f"sparse+{self.url}/"

    def publish(
        self,
        name: str,
        *versions: str,
        age: float = 30,
        source: Source = "",
        needs: Mapping[str, str] | None = None,
        **fields: Any,
    ) -> None:
        """`source` is its lib.rs, or its files with the end of its Cargo.toml.

        `fields` go into its line of the index.
        """
        folder = {1: "1", 2: "2", 3: f"3/{name[0]}"}.get(len(name), f"{name[:2]}/{name[2:4]}")
        path = f"/{folder}/{name}".lower()
        listed = self.routes.get(path)
        text = str(listed.body) if isinstance(listed, Response) else ""
        usual = {"features": [], "optional": False, "default_features": True, "kind": "normal"}
        deps = [usual | {"name": other, "req": req} for other, req in (needs or {}).items()]
        for version in versions:
            archive = crate(name, version, source, needs or {}, self.address)
            self.routes[f"/archives/{name}/{version}/download"] = Response(archive)
            line = {
                "name": name,
                "vers": version,
                "deps": deps,
                "cksum": hashlib.sha256(archive).hexdigest(),
                "features": {},
                "yanked": False,
                "pubtime": days_ago(age),
            }
            text += json.dumps(line | fields) + "\n"
        self.routes[path] = Response(text)

    @property
    def tokens(self) -> set[str | None]:
        return {request.headers.get("authorization") for request in self.requests}

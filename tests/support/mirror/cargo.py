"""A sparse index and its archives, from what `cargo` leaves in a scratch home."""

import os
import re
from pathlib import Path

from support.mirror.shelf import Failed, Missing, Shelf, run_client, scratch
from support.server import Response

NAME = r"(?P<name>[A-Za-z][A-Za-z0-9_-]*)"
INDEX_FILE = re.compile(rf"([12]|3/.|[^/]{{2}}/[^/]{{2}})/{NAME}")
ARCHIVE = re.compile(rf"archives/{NAME}/(?P<version>\d[\w.+-]*)/download", re.ASCII)
PROJECT = (
    "[package]\nname = 'mirror-probe'\nversion = '0.0.0'\n[lib]\npath = 'lib.rs'\n[workspace]\n"
)
ABSENT = "could not be found|could not find"


def cargo(folder: Path, *arguments: str) -> None:
    """Runs with the user's settings, and with a cache that holds only what this run fetches."""
    own = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for name in ("config", "config.toml", "credentials", "credentials.toml"):
        if (own / name).exists():
            (folder / name).symlink_to(own / name)
    (folder / "Cargo.toml").write_text(PROJECT)
    run_client(["cargo", *arguments], folder, missing=ABSENT, env={"CARGO_HOME": str(folder)})


def index_file(name: str) -> bytes:
    with scratch() as folder:
        pattern = f"registry/index/*/.cache/**/{name}"
        try:
            cargo(folder, "add", "--dry-run", name)
        except (Failed, Missing):
            # With every version yanked there is nothing to add, and still an index file.
            if not any(path.is_file() for path in folder.glob(pattern)):
                raise
        for path in filter(Path.is_file, folder.glob(pattern)):
            records = path.read_bytes().split(b"\0")
            return b"".join(record + b"\n" for record in records if record.startswith(b"{"))
        raise Missing(name)  # Cargo found it with `-` for `_`, or the reverse


def archive(name: str, version: str) -> bytes:
    with scratch() as folder:
        cargo(folder, "info", f"{name}@{version}")
        for path in folder.glob(f"registry/cache/*/{name}-{version}.crate"):
            return path.read_bytes()
        raise Failed("cargo did not download the archive")


def serve(path: str, shelf: Shelf) -> Response | None:
    if path == "config.json":
        return Response.json({"dl": f"{shelf.url}/archives"})
    if wanted := ARCHIVE.fullmatch(path):
        name, version = wanted["name"], wanted["version"]
        return Response(shelf.keep(path, lambda: archive(name, version)))
    if wanted := INDEX_FILE.fullmatch(path):
        name = wanted["name"].lower()
        return Response(shelf.keep(name, lambda: index_file(name)))
    return None

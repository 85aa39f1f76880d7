"""A module proxy's documents, from the go command."""

import functools
import json
import re
from pathlib import Path
from typing import Any

from support.mirror.shelf import Failed, Missing, Shelf, run_client, scratch
from support.server import Response

ADDRESS = re.compile(
    r"(?P<module>[a-z0-9][\w.~!/-]*)/"
    r"(@latest|@v/list|@v/(?P<version>v\d+\.\d+\.\d+[\w.+!-]*)\.(?P<kind>info|mod|zip))",
    re.ASCII,
)
# Some proxies answer 403 for a major version that nobody published.
ABSENT = r"403 Forbidden|404 Not Found|410 Gone|no matching versions|malformed module path"


@functools.cache
def proxies() -> str:
    """GOPROXY without `direct`, so that an absent module leads to no other host."""
    listed = run_client(["go", "env", "GOPROXY"], Path("/")).decode().strip()
    return re.sub(r"(^|[,|])direct.*", "", listed) or "off"


def go(shelf: Shelf, *arguments: str) -> Any:
    env = {
        "GOPROXY": proxies(),
        "GOMODCACHE": str(shelf.folder / "modules"),
        "GOFLAGS": "-modcacherw",
        "GOTOOLCHAIN": "local",
    }
    with scratch() as folder:
        return json.loads(run_client(["go", *arguments], folder, missing=ABSENT, env=env))


def get(shelf: Shelf, module: str, version: str, kind: str) -> bytes:
    if kind == "zip":
        return Path(
            go(shelf, "mod", "download", "-json", f"{module}@{version}")["Zip"]
        ).read_bytes()
    if kind == "list":
        found = go(shelf, "list", "-m", "-json", "-retracted", "-versions", module)
        if "Versions" not in found and "Version" not in found:
            raise Missing(module)
        return "".join(f"{each}\n" for each in found.get("Versions", [])).encode()
    found = go(shelf, "list", "-m", "-json", f"{module}@{version}")
    if kind == "info":
        return json.dumps({key: found.get(key) for key in ("Version", "Time", "Origin")}).encode()
    if "GoMod" not in found:
        raise Failed("the go command got no go.mod")
    return Path(found["GoMod"]).read_bytes()


def unescape(text: str) -> str:
    return re.sub("!([a-z])", lambda match: match[1].upper(), text)


def serve(path: str, shelf: Shelf) -> Response | None:
    address = ADDRESS.fullmatch(path)
    if not address or "..." in path:
        return None
    module, version = unescape(address["module"]), unescape(address["version"] or "latest")
    kind = address["kind"] or ("info" if path.endswith("@latest") else "list")
    return Response(shelf.keep(path, lambda: get(shelf, module, version, kind)))

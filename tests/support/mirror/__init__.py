"""A loopback mirror of the package registries, for trials of Upwright on real packages.

Every module here but `shelf` and `__main__` is an ecosystem, named as Upwright names it, with

    def serve(path: str, shelf: Shelf) -> Response | None

`path` is decoded and relative to `shelf.url`, the value of that ecosystem's UPWRIGHT_REGISTRY_*.
`serve` runs on many threads at once. It gets what it lacks through `shelf.keep`, by name and with
the ecosystem's own client. None and `Missing` are answered with 404, and `Failed` with 502.

Where SOURCE_CLONES names a folder of clones, release notes are served from those too.
"""

import hashlib
import importlib
import os
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path

from support.github_clones import Clones
from support.mirror.shelf import Failed, Missing, Shelf
from support.server import Request, Response, Server

Serve = Callable[[str, Shelf], Response | None]


def ecosystems() -> dict[str, Serve]:
    names = {module.name for module in pkgutil.iter_modules(__path__)} - {"__main__", "shelf"}
    return {name: importlib.import_module(f"{__name__}.{name}").serve for name in sorted(names)}


class Mirror(Server):
    def __init__(self, folder: Path, port: int = 0) -> None:
        super().__init__(self._serve, port)
        self._ecosystems = {
            name: (serve, Shelf(folder / name, f"{self.url}/{name}"))
            for name, serve in ecosystems().items()
        }
        clones = os.environ.get("SOURCE_CLONES")
        self._clones = Clones(Path(clones)) if clones else None

    @property
    def env(self) -> dict[str, str]:
        shelves = self._ecosystems.items()
        env = {f"UPWRIGHT_REGISTRY_{name.upper()}": shelf.url for name, (_, shelf) in shelves}
        return env | ({"UPWRIGHT_NOTES_URL": self.url} if self._clones else {})

    def _serve(self, request: Request) -> Response | None:
        name, _, path = request.path.removeprefix("/").partition("/")
        if name == "repos" and self._clones:
            return self._clones.serve(request)
        if name not in self._ecosystems:
            return None
        serve, shelf = self._ecosystems[name]
        try:
            response = serve(path, shelf)
        except Missing:
            return None
        except Failed as error:
            print(f"mirror: {name}: {path}: {error}", file=sys.stderr)
            return Response(f"{error}\n", 502)
        return cacheable(request, response) if response and response.status == 200 else response


def cacheable(request: Request, response: Response) -> Response:
    """Adds the caching headers that public registries send."""
    body = response.body.encode() if isinstance(response.body, str) else response.body
    headers = {"ETag": f'"{hashlib.sha1(body).hexdigest()}"', "Cache-Control": "max-age=300"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status=304, headers=headers)
    return Response(body, headers=headers | response.headers)

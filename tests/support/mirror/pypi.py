"""Python's project pages and files, through pip's own session and settings."""

import functools
import html
import importlib
import json
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from support.mirror.shelf import Failed, Missing, Shelf
from support.server import Response

ADDRESS = re.compile(
    r"(?P<name>[a-z0-9][a-z0-9-]*)/((?P<file>[^/]+?)(?P<metadata>\.metadata)?)?", re.ASCII
)
JSON = "application/vnd.pypi.simple.v1+json"


@functools.cache
def pip() -> tuple[Any, str]:
    """pip's session, and the index that it is set up to use."""
    try:
        command = importlib.import_module("pip._internal.commands").create_command("download")
    except ImportError as error:
        raise Failed("pip is not installed") from error
    options, _ = command.parse_args([])
    return command._build_session(options), options.index_url.rstrip("/")


def get(url: str, accept: str = "*/*") -> Any:
    try:
        reply = pip()[0].get(url, headers={"Accept": accept})
    except Exception as error:
        raise Failed(f"pip got no answer: {type(error).__name__}") from error
    if not reply.ok:
        raise (Missing if reply.status_code == 404 else Failed)(f"HTTP {reply.status_code}")
    return reply


def with_links(page: str, change: Callable[[str], str]) -> str:
    if not page.lstrip().startswith("{"):
        return re.sub(r'(?<=href=")[^"]*', lambda m: html.escape(change(html.unescape(m[0]))), page)
    document = json.loads(page)
    for file in document["files"]:
        file["url"] = change(file["url"])
        # Some caches serve a wheel's metadata and do not say so. Asking in vain does no harm.
        file.setdefault("core-metadata", file["filename"].endswith(".whl"))
    return json.dumps(document)


def project(name: str) -> bytes:
    """The page, with links to files beside it, and where each of those really is."""
    reply = get(f"{pip()[1]}/{name}/", f"{JSON}, text/html;q=0.1")
    files = {}

    def beside(link: str) -> str:
        url, fragment = urldefrag(urljoin(reply.url, link))
        file = urlsplit(url).path.rpartition("/")[2]
        files[unquote(file)] = url
        return f"{file}#{fragment}" if fragment else file

    return json.dumps([with_links(reply.content.decode(), beside), files]).encode()


def serve(path: str, shelf: Shelf) -> Response | None:
    address = ADDRESS.fullmatch(path)
    if not address:
        return None
    name, file = address["name"], address["file"]
    page, files = json.loads(shelf.keep(name, lambda: project(name)))
    if not file:
        return Response(page, headers={"Content-Type": JSON if page[:1] == "{" else "text/html"})
    if file not in files:
        return None
    return Response(
        shelf.keep(path, lambda: get(files[file] + (address["metadata"] or "")).content)
    )

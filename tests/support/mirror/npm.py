"""npm's documents and tarballs, from npm's own fetcher, which `npm.js` keeps running."""

import itertools
import json
import re
import shutil
import subprocess
import threading
from concurrent.futures import Future
from pathlib import Path

from support.mirror.shelf import CLIENT_SECONDS, Failed, Missing, Shelf, scratch
from support.server import Response

# A name that starts with a dot, or a version that ends like an archive, is a path to npm.
ADDRESS = re.compile(
    r"(?P<name>(@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*)"
    r"(/-/(?P<version>\d[\w.+-]*)(?<!\.tgz)(?<!\.tar)(?<!\.gz)\.tgz)?",
    re.ASCII,
)
HERE = "upwright-mirror://here"


class Client:
    """One node process, started when first needed, which works on many requests at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[dict[str, str]]] = {}

    def get(self, name: str, version: str | None) -> bytes:
        """The package's whole document or, with a version, its tarball."""
        answer: Future[dict[str, str]] = Future()
        with scratch() as folder:
            order = {"name": name, "version": version, "file": str(folder / "got")}
            try:
                self._send(order, answer)
                reply = answer.result(CLIENT_SECONDS)
            except OSError as error:
                raise Failed(f"npm did not answer: {error!r}") from error
            if "error" in reply:
                raise (Missing if reply["code"] in ("E404", "ETARGET") else Failed)(reply["error"])
            return (folder / "got").read_bytes()

    def _send(self, order: dict[str, str | None], answer: Future[dict[str, str]]) -> None:
        with self._lock:
            self._process = self._process or self._start()
            number = next(self._numbers)
            self._waiting[number] = answer
            assert self._process.stdin
            self._process.stdin.write(json.dumps({**order, "id": number}).encode() + b"\n")
            self._process.stdin.flush()

    def _start(self) -> subprocess.Popen[bytes]:
        npm = shutil.which("npm")
        if not npm:
            raise Failed("npm is not installed")
        script, root = Path(__file__).with_suffix(".js"), Path(npm).resolve().parents[1]
        command = ["node", str(script), str(root)]
        process = subprocess.Popen(
            command, cwd="/", stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
        )
        threading.Thread(target=self._listen, args=(process,), daemon=True).start()
        return process

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        for line in process.stdout or ():
            reply = json.loads(line)
            self._waiting.pop(reply["id"]).set_result(reply)
        with self._lock:
            self._process = None
            while self._waiting:
                self._waiting.popitem()[1].set_exception(Failed("npm's fetcher stopped"))


client = Client()


def document(name: str) -> bytes:
    package = json.loads(client.get(name, None))
    for version, release in package.get("versions", {}).items():
        release.setdefault("dist", {})["tarball"] = f"{HERE}/{name}/-/{version}.tgz"
    return json.dumps(package, separators=(",", ":")).encode()


def serve(path: str, shelf: Shelf) -> Response | None:
    address = ADDRESS.fullmatch(path)
    if not address:
        return None
    name, version = address["name"], address["version"]
    if version:
        return Response(shelf.keep(path, lambda: client.get(name, version)))
    body = shelf.keep(path, lambda: document(name)).replace(HERE.encode(), shelf.url.encode())
    return Response(body, headers={"Content-Type": "application/json"})

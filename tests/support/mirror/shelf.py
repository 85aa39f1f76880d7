"""What the mirror has got for one ecosystem, on disk and shared by every mirror of this user."""

import fcntl
import hashlib
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

MISSING_SECONDS = 3600
CLIENT_SECONDS = 300
_clients = threading.Semaphore(4)


class Missing(Exception):
    """The registry has no such package or version."""


class Failed(Exception):
    """The client could not get it. Nothing is kept, so the next request tries again."""


class Shelf:
    def __init__(self, folder: Path, url: str) -> None:
        self.folder = folder
        self.url = url  # changes with the port, so it is no part of what is kept

    def keep(self, key: str, get: Callable[[], bytes]) -> bytes:
        """What `get` returned for `key`. Of all threads and processes, only the first calls it."""
        kept = self.folder / "kept" / hashlib.sha256(key.encode()).hexdigest()
        if kept.exists():
            return kept.read_bytes()
        kept.parent.mkdir(parents=True, exist_ok=True)
        missing, partial = kept.with_suffix(".missing"), kept.with_suffix(".partial")
        with kept.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if missing.exists() and time.time() - missing.stat().st_mtime < MISSING_SECONDS:
                raise Missing(key)
            if not kept.exists():
                try:
                    partial.write_bytes(get())
                except Missing:
                    missing.touch()
                    raise
                partial.replace(kept)
        return kept.read_bytes()


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder outside any project, whose settings would sway a client."""
    with tempfile.TemporaryDirectory(prefix="upwright-mirror-") as folder:
        yield Path(folder)


def run_client(
    command: Sequence[str | Path],
    folder: Path,
    *,
    missing: str | None = None,
    env: Mapping[str, str] | None = None,
) -> bytes:
    """Returns the client's output. A failure whose output matches `missing` raises Missing."""
    try:
        with _clients:
            done = subprocess.run(
                command,
                cwd=folder,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=CLIENT_SECONDS,
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failed(error) from error
    if done.returncode == 0:
        return done.stdout
    said = (done.stdout + done.stderr).decode(errors="replace").strip()
    raise (Missing if missing and re.search(missing, said) else Failed)(said[-500:])

"""The environment, the indexes and the requirements files, as the driver sees them."""

import codecs
import functools
import glob
import json
import os
import re
import subprocess
import sys
import time
import venv
from contextlib import contextmanager, suppress

from gates import inward

ENVIRONMENT = os.environ["VIRTUAL_ENV"]
PAGE_SECONDS = 120
BLANKS = r"(?:[ \t]|\\\r?\n)"
HASH = BLANKS + r"+--hash[= ]\w+:\w+"
PIN = r"(?m)^(?P<name>[\w.-]+)(?:\[[^\]]*\])?[ \t]*===?[ \t]*(?P<version>[\w.!+-]+)"
HASHED_PIN = PIN + r"[^#\r\n]*?(?P<hashes>(?:" + HASH + r")+)"


def fail(message):
    sys.exit(f"error: {message}")


def refuse(message):
    """For what is no fault of the repository's."""
    fail(f"Upwright cannot go on: {message}")


def run(*command):
    status = subprocess.call(command)
    if status != 0:
        sys.exit(status)


def make_environment(afresh):
    if afresh or not os.path.isdir(ENVIRONMENT):
        venv.create(ENVIRONMENT, clear=True, symlinks=True)


def make_repository():
    """Build backends such as setuptools-scm take the project's version from git."""
    git = "git -C /repo -c user.name=Upwright -c user.email=upwright@localhost"
    subprocess.call(f"{git} init -q -b main && {git} commit -qm Checkout --allow-empty", shell=True)


def site_packages():
    return glob.glob(f"{glob.escape(ENVIRONMENT)}/lib/*/site-packages")[0]


def pip_source():
    """The environment has no pip, and must see nothing else of the Python that has one."""
    source = os.environ.get("UPWRIGHT_PIP", "")
    if not source or source.endswith(".whl"):
        return source
    os.makedirs("/tmp/pip", exist_ok=True)
    with suppress(FileExistsError):
        os.symlink(source, "/tmp/pip/pip")
    return "/tmp/pip"


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def encoding_of(data):
    """A mark is kept as a character, so that it is written back."""
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    return marks.get(data[:2], "utf-8")


def read_bytes(path):
    with open(path, "rb") as file:
        return file.read()


def write_bytes(path, data):
    with open(path, "wb") as file:
        file.write(data)


def read(path):
    """The text without its mark; empty for a file that is not there."""
    data = read_bytes(path) if os.path.exists(path) else b""
    return data.decode(encoding_of(data), "surrogateescape").lstrip("\ufeff")


def write(path, text, like=None):
    """With the encoding, mark and line endings that the file has, or that `like` has."""
    if like is None:
        like = read_bytes(path) if os.path.exists(path) else b""
    encoding = encoding_of(like)
    old = like.decode(encoding, "surrogateescape")
    if 0 < old.count("\n") == old.count("\r\n"):
        text = re.sub(r"\r?\n", "\r\n", text)
    mark = "\ufeff" if old.startswith("\ufeff") else ""
    write_bytes(path, (mark + text).encode(encoding, "surrogateescape"))


@contextmanager
def restoring(*paths):
    kept = {path: read_bytes(path) for path in paths}
    try:
        yield
    finally:
        for path, data in kept.items():
            write_bytes(path, data)


def pins_in(text):
    return {(canonical(pin["name"]), pin["version"]) for pin in re.finditer(PIN, text)}


def version_of(file):
    if file.endswith((".whl", ".egg")):
        return file.split("-")[1]
    return re.sub(r"\.(tar(\.\w+)?|zip|tgz)$", "", file).rpartition("-")[2]


@functools.lru_cache(maxsize=None)
def page(index, name):
    """The version, SHA-256 and date of each file. The last two may be empty."""
    import urllib.request

    accept = {"Accept": "application/vnd.pypi.simple.v1+json, text/html;q=0.1"}
    request = urllib.request.Request(inward(f"{index}/{name}/"), headers=accept)
    try:
        with urllib.request.urlopen(request, timeout=PAGE_SECONDS) as reply:
            text = reply.read().decode("utf-8", "replace")
    except OSError as error:
        if getattr(error, "code", None) in (404, 410):
            return []
        fail(f"the index gave no page for {name}: {error}")
    if not text.lstrip().startswith("{"):
        links = re.findall(r"(?is)<a\s[^>]*?(?:#sha256=(\w+)[^>]*)?>\s*([^<\s]+)", text)
        return [(version_of(file), digest, "") for digest, file in links]
    return [
        (version_of(it["filename"]), it["hashes"].get("sha256", ""), it.get("upload-time") or "")
        for it in json.loads(text)["files"]
    ]


def files_of(job, name):
    return [file for index in job["indexes"] for file in page(index, name)]


def too_young(job, name):
    """The versions that first came out after the job's bound. One with no date passes."""
    if not job["before"] or name in job["targets"]:
        return set()
    bound = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(job["before"]))
    files = files_of(job, name)
    old = {version for version, _, date in files if date[: len(bound)] <= bound}
    return {version for version, _, _ in files} - old

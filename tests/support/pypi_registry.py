"""A Python package index on loopback, which serves real wheels and source archives."""

import base64
import hashlib
import io
import tarfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from support.scanning import days_ago
from support.server import Request, Response, Server

# A build backend that needs nothing, and copies the wheel that lies beside it.
BACKEND = """import glob, shutil
def build_wheel(folder, *_, **__):
    exec(open("on_build.py").read())
    return shutil.copy(glob.glob("*.whl")[0], folder).rpartition("/")[2]
"""
BUILD_SYSTEM = '[build-system]\nrequires = %s\nbuild-backend = "backend"\nbackend-path = ["."]\n'


def wheel(stem: str, metadata: str, files: Mapping[str, str]) -> bytes:
    about = f"{stem}.dist-info"
    tag = "Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    whole = {**files, f"{about}/METADATA": metadata, f"{about}/WHEEL": tag}
    record = f"{about}/RECORD,,\n"
    for path, text in whole.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).rstrip(b"=")
        record += f"{path},sha256={digest.decode()},{len(text.encode())}\n"
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for path, text in (whole | {f"{about}/RECORD": record}).items():
            archive.writestr(path, text)
    return out.getvalue()


def source_archive(stem: str, files: Mapping[str, bytes]) -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for path, data in files.items():
            member = tarfile.TarInfo(f"{stem}/{path}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


class PypiRegistry(Server):
    def __init__(self) -> None:
        super().__init__(self._serve)
        self.pages: dict[str, list[dict[str, Any]]] = {}
        self.files: dict[str, bytes] = {}

    @property
    def simple(self) -> str:
        return f"{self.url}/simple"

    @property
    def env(self) -> dict[str, str]:
        names = ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "PDM_PYPI_URL", "UPWRIGHT_REGISTRY_PYPI")
        return dict.fromkeys(names, self.simple)

    def publish(
        self,
        name: str,
        version: str,
        files: Mapping[str, str] | None = None,
        *,
        needs: Sequence[str] = (),
        days: float = 100,
        on_build: str | None = None,
        build_needs: Sequence[str] = (),
    ) -> str:
        """Returns the file's hash. With `on_build`, that is a source archive that runs the code."""
        stem = f"{name}-{version}"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        metadata += "".join(f"Requires-Dist: {need}\n" for need in needs)
        file = f"{stem}-py3-none-any.whl"
        data = wheel(stem, metadata, files or {f"{name}.py": ""})
        if on_build is not None:
            texts = {"backend.py": BACKEND, "on_build.py": on_build, "PKG-INFO": metadata}
            texts["pyproject.toml"] = BUILD_SYSTEM % list(build_needs)
            members = {path: text.encode() for path, text in texts.items()} | {file: data}
            file, data = f"{stem}.tar.gz", source_archive(stem, members)
        return self._add(file, data, days)

    def publish_folder(self, wheels: Path) -> None:
        for path in wheels.glob("*.whl"):
            self._add(path.name, path.read_bytes(), 100)

    def downloads(self, name: str) -> int:
        fetched = (each for each in self.requests if each.method == "GET")
        return sum(each.path.startswith(f"/files/{name}-") for each in fetched)

    def _add(self, file: str, data: bytes, days: float) -> str:
        digest = hashlib.sha256(data).hexdigest()
        self.files[file] = data
        self.pages.setdefault(file.split("-")[0].lower().replace("_", "-"), []).append(
            {
                "filename": file,
                "url": f"../../files/{file}",
                "hashes": {"sha256": digest},
                "size": len(data),
                "upload-time": days_ago(days),
            }
        )
        return digest

    def _serve(self, request: Request) -> Response | None:
        kind, _, name = request.path.strip("/").partition("/")
        if kind == "files" and name in self.files:
            return Response(self.files[name])
        if kind != "simple" or name not in self.pages:
            return None
        page = {"meta": {"api-version": "1.1"}, "name": name, "files": self.pages[name]}
        kinds = {"Content-Type": "application/vnd.pypi.simple.v1+json"}
        return Response(Response.json(page).body, headers=kinds)

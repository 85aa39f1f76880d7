"""An npm registry on loopback, for npm and for Upwright, holding what a test publishes."""

import base64
import gzip
import hashlib
import io
import json
import tarfile
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from support.server import Request, Response, Server

SHORT_FORM = "application/vnd.npm.install-v1+json"


def tarball(files: Mapping[str, Any]) -> bytes:
    """Anything but text and bytes is stored as JSON. A file that starts with #! is executable."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            if not isinstance(content, str | bytes):
                content = json.dumps(content, indent=2) + "\n"
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(data)
            entry.mode = 0o755 if data.startswith(b"#!") else 0o644
            archive.addfile(entry, io.BytesIO(data))
    return gzip.compress(packed.getvalue(), mtime=0)


class NpmRegistry(Server):
    """With a `token`, every request needs it. `routes` still come first, to stage faults."""

    def __init__(self, token: str | None = None) -> None:
        super().__init__(self._serve)
        self.token = token
        self.documents: dict[str, dict[str, Any]] = {}
        self._tarballs: dict[str, bytes] = {}

    @property
    def env(self) -> dict[str, str]:
        """The variables that send npm and Upwright here."""
        return {
            "UPWRIGHT_REGISTRY_NPM": self.url,
            "npm_config_registry": f"{self.url}/",
            "npm_config_audit": "false",
            "npm_config_update_notifier": "false",
        }

    def publish(
        self,
        name: str,
        version: str,
        files: Mapping[str, Any] | None = None,
        *,
        age: float = 30,
        deprecated: str | None = None,
        tags: tuple[str, ...] | None = None,
        **fields: Any,
    ) -> dict[str, Any]:
        """Publishes a version `age` days ago, and returns its entry in the package's document.

        `fields` go into package.json, on top of any in `files`. Unless `tags` is given, a version
        that is no prerelease becomes `latest`.
        """
        files = {"index.js": "module.exports = {};\n"} if files is None else files
        given = files.get("package.json", {})
        given = json.loads(given) if isinstance(given, str | bytes) else given
        manifest = given | {"name": name, "version": version} | fields
        data = tarball({**files, "package.json": manifest})
        path = f"/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        self._tarballs[path] = data

        entry: dict[str, Any] = manifest | {
            "dist": {
                "tarball": self.url + path,
                "shasum": hashlib.sha1(data).hexdigest(),
                "integrity": "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode(),
            }
        }
        if deprecated:
            entry["deprecated"] = deprecated
        if {"preinstall", "install", "postinstall"} & manifest.get("scripts", {}).keys():
            entry["hasInstallScript"] = True

        when = (datetime.now(UTC) - timedelta(days=age)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        empty = {"name": name, "dist-tags": {"latest": version}, "versions": {}}
        document = self.documents.setdefault(name, empty | {"time": {"created": when}})
        document["versions"][version] = entry
        document["time"] |= {version: when, "modified": when}
        if "repository" in manifest:
            document["repository"] = manifest["repository"]
        if tags is None:
            tags = () if "-" in version else ("latest",)
        document["dist-tags"] |= dict.fromkeys(tags, version)
        return entry

    def _serve(self, request: Request) -> Response:
        if self.token and request.headers.get("authorization") != f"Bearer {self.token}":
            return Response.json({"error": "authentication required"}, 401)
        if request.path in self._tarballs:
            return Response(self._tarballs[request.path])
        document = self.documents.get(request.path.lstrip("/"))
        if document is None:
            return Response.json({"error": "Not found"}, 404)
        if request.headers.get("accept", "").startswith(SHORT_FORM):
            short = {key: document[key] for key in ("name", "dist-tags", "versions")}
            document = short | {"modified": document["time"]["modified"]}
        body = json.dumps(document)
        tag = f'"{hashlib.sha1(body.encode()).hexdigest()}"'
        if request.headers.get("if-none-match") == tag:
            return Response(status=304, headers={"ETag": tag})
        return Response(body, headers={"Content-Type": "application/json", "ETag": tag})


def publish_outdated(registry: NpmRegistry, *names: str) -> dict[str, str]:
    """Publishes 1.0.0 and 1.1.0 of each, and returns the dependencies that pin the first."""
    for name in names:
        registry.publish(name, "1.0.0")
        registry.publish(name, "1.1.0")
    return dict.fromkeys(names, "1.0.0")

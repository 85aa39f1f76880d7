"""A Maven repository on loopback: a test's own packages, and the plugins that `./dev test` got."""

import io
import subprocess
import time
import zipfile
from collections.abc import Mapping
from email.utils import formatdate
from pathlib import Path

from support.cli import ROOT, write
from support.server import Request, Response, Server

PLUGINS = ROOT / "build/runners/maven/repository"


def tag(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def names(artifact: str, version: str | None = None) -> str:
    text = tag("groupId", "org.demo") + tag("artifactId", artifact)
    return text + (tag("version", version) if version else "")


def needs(**versions: str) -> str:
    return tag("dependencies", *(tag("dependency", names(*each)) for each in versions.items()))


def compile_classes(folder: Path, sources: Mapping[str, str]) -> dict[str, bytes]:
    """Each class of the package `demo`, by name, from what follows `class` and its body."""
    files = {
        f"{name.split()[0]}.java": f"package demo; public class {name} {{ {body} }}"
        for name, body in sources.items()
    }
    command = ["javac", "-J-XX:TieredStopAtLevel=1", "--release", "11", *files]
    subprocess.run(command, cwd=write(folder, files), check=True)
    return {path.stem: path.read_bytes() for path in folder.glob("*.class")}


class MavenRepository(Server):
    def __init__(self) -> None:
        super().__init__(self._plugin)
        self._versions: dict[str, list[str]] = {}

    def settings(self, extra: str = "") -> dict[str, str]:
        """The user's settings, as a file of the home folder."""
        mirror = tag("mirror", tag("id", "corp"), tag("mirrorOf", "*"), tag("url", self.url))
        return {".m2/settings.xml": tag("settings", tag("mirrors", mirror), extra)}

    def publish(
        self, artifact: str, version: str, files: Mapping[str, bytes | str], body: str = ""
    ) -> None:
        jar = io.BytesIO()
        with zipfile.ZipFile(jar, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        stem = f"/org/demo/{artifact}/{version}/{artifact}-{version}"
        dated = {"Last-Modified": formatdate(time.time() - 100 * 86400, usegmt=True)}
        pom = tag("project", tag("modelVersion", "4.0.0"), names(artifact, version), body)
        self.routes[f"{stem}.pom"] = Response(pom, headers=dated)
        self.routes[f"{stem}.jar"] = Response(jar.getvalue(), headers=dated)
        versions = self._versions.setdefault(artifact, [])
        versions.append(tag("version", version))
        self.routes[f"/org/demo/{artifact}/maven-metadata.xml"] = Response(
            tag("metadata", tag("versioning", tag("versions", *versions)))
        )

    def _plugin(self, request: Request) -> Response | None:
        path = PLUGINS / request.path.lstrip("/")
        return Response(path.read_bytes()) if ".." not in path.parts and path.is_file() else None

"""A Maven repository's version lists and POMs, from what `mvn` leaves in a local repository."""

import re
from email.utils import formatdate
from pathlib import Path

from support.mirror.shelf import Failed, Missing, Shelf, run_client, scratch
from support.server import Response

PART = r"\w[\w.+-]*"
FOLDER = rf"(?P<group>({PART}/)+)(?P<artifact>{PART})"
VERSIONS = re.compile(rf"{FOLDER}/maven-metadata\.xml", re.ASCII)
POM = re.compile(rf"{FOLDER}/(?P<version>{PART})/(?P=artifact)-(?P=version)\.pom", re.ASCII)
ABSENT = r"Could not find artifact|was not found in|No versions matched"
NO_VERSION = "[0-alpha-0,0-alpha-1]"


def fetch(shelf: Shelf, group: str, artifact: str, version: str, pattern: str) -> Path:
    """Maven gets a parent or a BOM while it reads a project, so no plugin is needed."""
    names = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
    names += f"<version>{version}</version>"
    need = (
        f"<parent>{names}<relativePath/></parent>"
        if version == NO_VERSION
        else f"<dependencyManagement><dependencies><dependency>{names}<type>pom</type>"
        "<scope>import</scope></dependency></dependencies></dependencyManagement>"
    )
    local = shelf.folder / "repository"
    failure: Exception = Missing(pattern)
    if not any(local.glob(pattern)):
        with scratch() as folder:
            (folder / "pom.xml").write_text(
                "<project><modelVersion>4.0.0</modelVersion><groupId>mirror</groupId>"
                f"<artifactId>probe</artifactId><version>1</version>{need}</project>"
            )
            command = ["mvn", "-B", "-q", "-U", f"-Dmaven.repo.local={local}", "validate"]
            env = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
            try:
                run_client(command, folder, missing=ABSENT, env=env)
            except (Failed, Missing) as error:
                failure = error
    # The project may be invalid, and the file have come all the same.
    for found in local.glob(pattern):
        return found
    raise failure


def dated(path: Path) -> bytes:
    """A first line with the date, where Maven gave the file the server's, and then the file."""
    written = path.stat()
    known = written.st_ctime - written.st_mtime > 60
    return b"%d\n" % (written.st_mtime if known else 0) + path.read_bytes()


def serve(path: str, shelf: Shelf) -> Response | None:
    address = VERSIONS.fullmatch(path) or POM.fullmatch(path)
    if not address:
        return None
    group, artifact = address["group"].strip("/").replace("/", "."), address["artifact"]
    version = address.groupdict().get("version", NO_VERSION)
    pattern = path.replace("maven-metadata.xml", "maven-metadata-*.xml")
    kept = shelf.keep(path, lambda: dated(fetch(shelf, group, artifact, version, pattern)))
    date, _, body = kept.partition(b"\n")
    headers = {"Last-Modified": formatdate(int(date), usegmt=True)} if int(date) else {}
    return Response(body, headers=headers)

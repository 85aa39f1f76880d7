"""A Maven repository's version lists and files, from what `mvn` leaves in a local repository."""

import re
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import format_datetime
from functools import partial
from pathlib import Path

from support.mirror.shelf import Failed, Missing, Shelf, run_client, scratch
from support.server import Response

PART = r"\w[\w.+-]*"
FOLDER = rf"(?P<group>({PART}/)+)(?P<artifact>{PART})"
VERSIONS = re.compile(rf"{FOLDER}/maven-metadata\.xml", re.ASCII)
POM = re.compile(rf"{FOLDER}/(?P<version>{PART})/(?P=artifact)-(?P=version)\.pom", re.ASCII)
FILE = re.compile(
    rf"{FOLDER}/(?P<version>{PART})/(?P=artifact)-(?P=version)(-(?P<classifier>[\w-]+))?"
    r"\.(?P<type>jar|aar|module)",
    re.ASCII,
)
GET = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:get"
ABSENT = r"Could not find artifact|was not found in|No versions matched"
QUICK = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
NO_VERSION = "[987654321,987654322]"

_turn = threading.Lock()
_waiting: dict[str, str] = {}


def validate(local: Path, need: str) -> None:
    with scratch() as folder:
        (folder / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>mirror</groupId>"
            f"<artifactId>probe</artifactId><version>1</version>{need}</project>"
        )
        command = ["mvn", "-B", "-q", "-U", f"-Dmaven.repo.local={local}", "validate"]
        run_client(command, folder, missing=ABSENT, env=QUICK)


def imports(entries: Iterable[str]) -> str:
    kind = "<type>pom</type><scope>import</scope>"
    listed = "".join(f"<dependency>{each}{kind}</dependency>" for each in entries)
    return f"<dependencyManagement><dependencies>{listed}</dependencies></dependencyManagement>"


def fetch_together(local: Path, pattern: str, names: str) -> None:
    """Maven takes seconds to start, so one run gets all the POMs that have been asked for."""
    _waiting[pattern] = names
    with _turn, suppress(Failed, Missing):
        if pattern in _waiting:
            time.sleep(0.2)
            validate(local, imports([_waiting.pop(each) for each in list(_waiting)]))


def fetch(shelf: Shelf, group: str, artifact: str, version: str, pattern: str) -> Path:
    """Maven gets a parent or a BOM while it reads a project, so no plugin is needed."""
    names = f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
    names += f"<version>{version}</version>"
    is_list = version == NO_VERSION
    need = f"<parent>{names}<relativePath/></parent>" if is_list else imports([names])
    local = shelf.folder / "repository"
    failure: Exception = Missing(pattern)
    if not is_list and not any(local.glob(pattern)):
        fetch_together(local, pattern, names)
    if not any(local.glob(pattern)):
        try:
            validate(local, need)
        except (Failed, Missing) as error:
            failure = error
    # The project may be invalid, and the file have come all the same.
    for found in local.glob(pattern):
        return found
    raise failure


def fetch_file(shelf: Shelf, address: re.Match[str]) -> bytes:
    """A jar's dependencies come along, as they will be asked for next."""
    local = shelf.folder / "repository"
    wanted = local / address[0]
    parts = [address["group"].strip("/").replace("/", "."), *address.group("artifact", "version")]
    parts += [each for each in address.group("type", "classifier") if each]
    command = ["mvn", "-B", "-q", f"-Dmaven.repo.local={local}", GET]
    command += [f"-Dartifact={':'.join(parts)}", f"-Dtransitive={address['type'] != 'module'}"]
    if not wanted.exists():
        with scratch() as folder:
            try:
                run_client(command, folder, missing=ABSENT, env=QUICK)
            except (Failed, Missing):
                if not wanted.exists():
                    raise
    return wanted.read_bytes()


def serve(path: str, shelf: Shelf) -> Response | None:
    if file := FILE.fullmatch(path):
        return Response(shelf.keep(path, partial(fetch_file, shelf, file)))
    address = VERSIONS.fullmatch(path) or POM.fullmatch(path)
    if not address:
        return None
    group, artifact = address["group"].strip("/").replace("/", "."), address["artifact"]

    def get(name: str, version: str) -> bytes:
        pattern = name.replace("maven-metadata.xml", "maven-metadata-*.xml")
        return shelf.keep(
            name, lambda: fetch(shelf, group, artifact, version, pattern).read_bytes()
        )

    if address.re is VERSIONS:
        return Response(get(path, NO_VERSION))
    body = get(path, address["version"])
    # Maven keeps no dates. The last update of the list of versions is never too early.
    listing = f"{address['group']}{artifact}/maven-metadata-*.xml"
    for versions in (shelf.folder / "repository").glob(listing):
        if updated := re.search(rb"<lastUpdated>(\d{14})<", versions.read_bytes()):
            moment = datetime.strptime(updated[1].decode(), "%Y%m%d%H%M%S").replace(tzinfo=UTC)
            return Response(body, headers={"Last-Modified": format_datetime(moment, usegmt=True)})
    return Response(body)

"""OSV's API on loopback, holding the advisories that a test adds."""

import json
import re
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import unquote

from support.server import Request, Response, Server

MAX_QUERIES = 1000
PURL = re.compile(r"pkg:(?P<type>[^/]+)/(?P<name>@?[^@]+)(?:@(?P<version>.+))?")
# Patterns for the ecosystem that a package URL's type stands for.
PURL_TYPES = {
    "npm": "npm",
    "pypi": "PyPI",
    "golang": "Go",
    "cargo": "crates*",
    "gem": "RubyGems",
    "maven": "Maven",
}


def order(version: str) -> tuple[list[int], bool, str]:
    """Sorts dotted numbers, with a prerelease before its release."""
    numbers, _, prerelease = version.partition("+")[0].partition("-")
    parts = [int(part) for part in re.findall(r"\d+", numbers)]
    while parts and parts[-1] == 0:
        parts.pop()
    return parts, not prerelease and version != "0", prerelease


def in_range(events: list[dict[str, str]], version: str) -> bool:
    inside = False
    here = order(version)
    for at, kind in sorted((order(at), kind) for event in events for kind, at in event.items()):
        if here > at or (here == at and kind != "last_affected"):
            inside = kind == "introduced"
    return inside


def affects(entry: dict[str, Any], ecosystem: str, name: str, version: str | None) -> bool:
    if entry["package"]["name"] != name or not fnmatchcase(
        entry["package"]["ecosystem"], ecosystem
    ):
        return False
    if version is None or version in entry.get("versions", []):
        return True
    ranges = (each for each in entry.get("ranges", []) if each["type"] != "GIT")
    return any(in_range(each["events"], version) for each in ranges)


class OsvServer(Server):
    """`page_size` is the most hits that one query gets at a time."""

    def __init__(self) -> None:
        super().__init__(self._serve)
        self.records: dict[str, dict[str, Any]] = {}
        self.page_size = 1000

    @property
    def env(self) -> dict[str, str]:
        return {"UPWRIGHT_OSV_URL": self.url}

    @property
    def queries(self) -> list[dict[str, Any]]:
        """Every query that was sent, in order."""
        batches = (each for each in self.requests if each.path == "/v1/querybatch")
        return [query for batch in batches for query in json.loads(batch.body)["queries"]]

    def add(
        self,
        id: str,
        name: str,
        *,
        introduced: str = "0",
        fixed: str | None = None,
        last_affected: str | None = None,
        versions: list[str] | None = None,
        ecosystem: str = "npm",
        severity: str | None = "HIGH",
        **fields: Any,
    ) -> dict[str, Any]:
        """Adds a range, or else a list of `versions`, to the record `id`, and returns the record.

        `fields` are the record's own: aliases, withdrawn, summary, modified.
        """
        entry: dict[str, Any] = {"package": {"ecosystem": ecosystem, "name": name}}
        if versions is None:
            bounds = {"introduced": introduced, "fixed": fixed, "last_affected": last_affected}
            events = [{kind: at} for kind, at in bounds.items() if at is not None]
            entry["ranges"] = [{"type": "ECOSYSTEM", "events": events}]
        else:
            entry["versions"] = versions
        empty = {"id": id, "summary": f"A flaw in {name}", "affected": []}
        record = self.records.setdefault(id, empty)
        record["affected"].append(entry)
        record["modified"] = f"2024-01-01T00:00:{len(record['affected']) % 60:02}Z"
        if severity:
            record["database_specific"] = {"severity": severity}
        record |= fields
        return record

    def _serve(self, request: Request) -> Response | None:
        if request.method == "POST" and request.path == "/v1/querybatch":
            try:
                queries = json.loads(request.body)["queries"]
                if len(queries) > MAX_QUERIES:
                    raise ValueError("too many queries")
                return Response.json({"results": [self._page(query) for query in queries]})
            except (KeyError, TypeError, ValueError) as error:
                return Response.json({"code": 3, "message": f"invalid query: {error}"}, 400)
        record = self.records.get(request.path.removeprefix("/v1/vulns/"))
        return Response.json(record) if record else None

    def _page(self, query: dict[str, Any]) -> dict[str, Any]:
        subject = _subject(query)
        hits = [
            {"id": record["id"], "modified": record["modified"]}
            for record in self.records.values()
            if "withdrawn" not in record
            and any(affects(entry, *subject) for entry in record["affected"])
        ]
        start = int(query.get("page_token") or 0)
        end = start + self.page_size
        page: dict[str, Any] = {"vulns": hits[start:end]} if hits[start:end] else {}
        if end < len(hits):
            page["next_page_token"] = str(end)
        return page


def _subject(query: dict[str, Any]) -> tuple[str, str, str | None]:
    package, version = query["package"], query.get("version")
    if "purl" not in package:
        return package["ecosystem"], package["name"], version
    purl = PURL.fullmatch(package["purl"])
    if not purl or "name" in package or (version and purl["version"]):
        raise ValueError("a purl must be well formed, and no part of it given twice")
    name = unquote(purl["name"])
    if purl["type"] == "maven":
        name = name.replace("/", ":")
    return PURL_TYPES[purl["type"]], name, unquote(purl["version"]) if purl["version"] else version

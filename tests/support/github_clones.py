"""The routes of GitHub's API that release notes need, answered from a folder of git clones.

A clone is OWNER+NAME, or OWNER+NAME/repo, in any letter case. Git holds no release's text, so the
message of an annotated tag stands in for it.
"""

import re
import subprocess
from pathlib import Path
from urllib.parse import parse_qs

from support.server import Request, Response

ROUTE = re.compile(r"/repos/([\w.-]+)/([\w.-]+)(?:/releases|/git/(trees|blobs)/([\w@][\w@./+-]*))?")


def git(clone: Path, *words: str) -> bytes | None:
    done = subprocess.run(["git", "-C", clone, *words], capture_output=True)
    return done.stdout if done.returncode == 0 else None


def tree(clone: Path, revision: str) -> Response | None:
    listing = git(clone, "ls-tree", "-rz", revision)
    if listing is None:
        return None
    rows = (row.split(maxsplit=3) for row in listing.decode(errors="replace").split("\0") if row)
    entries = [dict(zip(("mode", "type", "sha", "path"), row, strict=True)) for row in rows]
    return Response.json({"tree": entries, "truncated": False})


def releases(clone: Path, request: Request) -> Response:
    query = parse_qs(request.query)
    size, page = int(query.get("per_page", ["30"])[0]), int(query.get("page", ["1"])[0])
    fields = "%(refname:strip=2)%00%(creatordate:iso-strict)%00"
    fields += "%(if)%(*objectname)%(then)%(contents:body)%(end)%01"
    listing = git(clone, "for-each-ref", "--sort=-creatordate", f"--format={fields}", "refs/tags")
    tags = (listing or b"").decode(errors="replace").split("\1\n")[:-1]
    keys = ("tag_name", "published_at", "body")
    shown = tags[(page - 1) * size : page * size]
    response = Response.json([dict(zip(keys, tag.split("\0"), strict=True)) for tag in shown])
    if page * size < len(tags):
        url = f"http://{request.headers['host']}{request.path}?per_page={size}&page={page + 1}"
        response.headers["Link"] = f'<{url}>; rel="next"'
    return response


class Clones:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def serve(self, request: Request) -> Response | None:
        route = ROUTE.fullmatch(request.path)
        if not route:
            return None
        owner, name, kind, revision = route.groups()
        wanted = f"{owner}+{name}".lower()
        found = next((each for each in self.folder.iterdir() if each.name.lower() == wanted), None)
        if found is None:
            return None
        clone = found / "repo" if (found / "repo").is_dir() else found
        if kind == "blobs":
            blob = git(clone, "cat-file", "blob", revision)
            return None if blob is None else Response(blob)
        if kind == "trees":
            return tree(clone, revision)
        is_list = request.path.count("/") > 3
        return releases(clone, request) if is_list else Response.json({"private": False})

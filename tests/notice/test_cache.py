"""The cache as `scan` uses it: validators, `--offline`, sharing, and damage."""

import json
import sqlite3
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.cli import write
from support.npm_registry import publish_outdated
from support.server import Response

DATE = "Wed, 01 May 2024 12:00:00 GMT"


@pytest.fixture
def project(repo, registry):
    return write(repo, {"package.json": {"dependencies": publish_outdated(registry, "a")}})


@pytest.fixture
def cache(upwright):
    return upwright.home / "upwright" / "cache" / "cache.sqlite"


def targets(result):
    assert result.exit == 0, result.out + result.err
    return [change["to"] for change in result.json["changes"]]


def serve_with(registry, headers):
    registry.routes["/a"] = Response(json.dumps(registry.documents["a"]), headers=headers)


@pytest.mark.parametrize(
    ("given", "sent", "value"),
    [("ETag", "if-none-match", '"one"'), ("Last-Modified", "if-modified-since", DATE)],
)
def test_an_answer_is_checked_by_its_validator(upwright, project, registry, given, sent, value):
    serve_with(registry, {given: value})
    upwright("scan", project)
    registry.routes["/a"] = Response(status=304)
    for _ in range(2):
        registry.requests.clear()
        assert targets(upwright("scan", project, "--json")) == ["1.1.0"]
        assert [request.headers[sent] for request in registry.requests] == [value]


def test_a_new_release_and_a_new_advisory_are_seen_at_once(upwright, project, registry, osv):
    upwright("scan", project)
    registry.publish("a", "1.2.0")
    assert targets(upwright("scan", project, "--json")) == ["1.2.0"]
    osv.add("TEST-1", "a", fixed="1.1.0")
    assert "TEST-1" in upwright("scan", project, "--json").out


@pytest.mark.parametrize(
    ("control", "requests", "offline_exit"),
    [("max-age=300", 1, 0), ("no-cache, max-age=300", 2, 0), ("no-store", 2, 3)],
)
def test_cache_control_is_obeyed(upwright, project, registry, control, requests, offline_exit):
    serve_with(registry, {"Cache-Control": control})
    assert [targets(upwright("scan", project, "--json")) for _ in range(2)] == [["1.1.0"]] * 2
    assert upwright("scan", project, "--offline").exit == offline_exit
    assert len(registry.requests) == requests


def test_nonsense_is_not_cached(upwright, project, registry):
    registry.routes["/a"] = Response("<html>", headers={"Cache-Control": "max-age=300"})
    assert upwright("scan", project).exit == 3
    registry.routes.clear()
    assert targets(upwright("scan", project, "--json")) == ["1.1.0"]


def test_an_old_answer_does_not_hide_a_fault(upwright, project, registry):
    upwright("scan", project)
    registry.routes["/a"] = Response(status=403)
    assert upwright("scan", project).exit == 3


def age_answers(cache, seconds):
    """Moves back when each HTTP answer was fetched, and mends the checksum (GLib's djb hash)."""
    with closing(sqlite3.connect(cache)) as database, database:
        rows = database.execute("SELECT key, value FROM entries WHERE key LIKE 'http/%'")
        for key, stored in rows.fetchall():
            value = bytearray(stored)
            struct.pack_into("q", value, 24, struct.unpack_from("q", value, 24)[0] - seconds)
            checksum = 5381
            for byte in memoryview(value).cast("b"):
                checksum = (checksum * 33 + byte) % 2**32
            update = "UPDATE entries SET value = ?, sum = ? WHERE key = ?"
            database.execute(update, (value, checksum, key))


def test_offline_asks_nobody_and_says_how_old_its_answers_are(
    upwright, project, registry, osv, cache
):
    osv.add("TEST-1", "a", fixed="1.1.0")
    online = upwright("scan", project, "--json")
    age_answers(cache, 3 * 86400)
    before = len(registry.requests) + len(osv.requests)
    offline = upwright("scan", project, "--offline", "--json")
    assert (offline.exit, offline.json["changes"]) == (0, online.json["changes"])
    assert "3 days" in json.dumps(offline.json["notes"])
    text = upwright("scan", project, "--offline")
    assert "3 days" in text.out + text.err
    assert len(registry.requests) + len(osv.requests) == before


def test_no_server_keeps_an_answer_fresh_for_over_an_hour(upwright, project, registry, cache):
    serve_with(registry, {"Cache-Control": "max-age=31536000"})
    upwright("scan", project)
    age_answers(cache, 3601)
    upwright("scan", project)
    assert len(registry.requests) == 2


def test_offline_without_an_answer_is_a_gap(upwright, project, registry, osv):
    result = upwright("scan", project, "--offline", "--json")
    assert result.exit == 3 and "not in the cache" in result.out
    assert result.json["dependencies"][0]["status"] == "unchecked"
    assert registry.requests + osv.requests == []


def test_processes_that_share_a_new_cache_lose_nothing(upwright, repo, registry):
    folders = [repo / f"p{number}" for number in range(8)]
    for folder in folders:
        pins = publish_outdated(registry, "shared", folder.name)
        write(folder, {"package.json": {"dependencies": pins}})
    with ThreadPoolExecutor(len(folders)) as pool:
        for result in pool.map(lambda folder: upwright("scan", folder, "--json"), folders):
            assert targets(result) == ["1.1.0"] * 2 and "warning" not in result.err
    assert upwright("scan", repo, "--offline").exit == 0


DAMAGE = {
    "not-a-database": lambda data: b"junk" * 1000,
    "cut-short": lambda data: data[:5000],
    "pages-overwritten": lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    "an-answer-changed": lambda data: data.replace(b"1.1.0", b"1.0.0"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_mended(upwright, project, registry, cache, damage):
    serve_with(registry, {"Cache-Control": "max-age=300"})
    upwright("scan", project)
    cache.write_bytes(DAMAGE[damage](cache.read_bytes()))
    assert targets(upwright("scan", project, "--json")) == ["1.1.0"]
    assert targets(upwright("scan", project, "--json", "--offline")) == ["1.1.0"]
    assert len(registry.requests) == 2


def test_an_unwritable_cache_is_only_a_warning(upwright, project, cache):
    write(cache.parents[1], {"cache": "a file where the folder should be, which stops root too"})
    result = upwright("scan", project, "--json")
    assert targets(result) == ["1.1.0"]
    assert result.err.count(f"the cache {cache} cannot be written") == 1


def test_the_cache_is_its_owners_alone(upwright, project, cache):
    cache.parent.mkdir(parents=True)
    upwright("scan", project)
    assert cache.stat().st_mode & 0o077 == 0

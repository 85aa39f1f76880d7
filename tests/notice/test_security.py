"""Advisories, their sources, and the fixes that they lead to."""

import io
import json
import zipfile
from urllib.parse import parse_qs

import pytest

from support.cli import write
from support.projects import npm_project
from support.scanning import dependency, gaps, held, targets
from support.server import Response


@pytest.fixture(autouse=True)
def releases(registry):
    for name in "ab":
        for version in ["0.9.0", "1.0.0", "1.0.1", "1.0.2", "1.1.0", "2.0.0"]:
            registry.publish(name, version, age=1 if version == "1.0.2" else 30)


def zipped(records):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, record in records.items():
            archive.writestr(f"{name}.json", json.dumps(record))
    return packed.getvalue()


def test_the_fix_is_the_smallest_version_that_no_advisory_affects(scan, osv):
    osv.add("GHSA-1", "a", fixed="1.0.1")
    osv.add("GHSA-2", "a", introduced="1.0.1", fixed="1.0.2")
    (change,) = scan({"a": "1.0.0"})["changes"]
    assert (change["to"], change["kind"], change["priority"]) == ("1.0.2", "security", 1)
    assert change["advisories"] == ["GHSA-1"]
    assert [each["version"] for each in change["held"]] == ["2.0.0", "1.1.0"]


def test_a_transitive_fix_avoids_the_advisories_of_later_versions(scan, osv):
    osv.add("GHSA-1", "b", fixed="1.0.1")
    osv.add("GHSA-2", "b", introduced="1.0.1", fixed="1.1.0")
    (change,) = scan({}, {"b": "1.0.0"})["changes"]
    assert (change["to"], change["manifests"]) == ("1.1.0", ["package-lock.json"])


def test_an_advisory_with_no_fix_is_reported_beside_one_that_has(scan, osv):
    osv.add("GHSA-1", "a")
    osv.add("GHSA-2", "a", fixed="1.0.1")
    osv.add("GHSA-3", "b")
    document = scan({"a": "1.0.0"}, {"b": "1.0.0"})
    (change,) = document["changes"]
    assert (change["to"], change["advisories"]) == ("1.0.1", ["GHSA-2"])
    assert dependency(document, "a")["advisories"] == ["GHSA-1", "GHSA-2"]
    assert dependency(document, "b")["status"] == "vulnerable"


def test_a_routine_upgrade_never_moves_into_an_advisory(scan, osv):
    osv.add("MAL-1", "a", versions=["2.0.0"], severity=None)
    osv.add("GHSA-1", "a", introduced="1.1.0", fixed="2.0.0")
    document = scan({"a": "1.0.0"})
    assert targets(document) == {"a": "1.0.1"}
    assert held(document, "a")["2.0.0"] == "malicious: MAL-1"


def test_a_malicious_version_comes_first_and_may_go_down(scan, osv):
    osv.add("GHSA-1", "a", fixed="1.0.1", severity="CRITICAL")
    osv.add("MAL-1", "b", introduced="1.1.0", severity=None)
    changes = scan({"a": "1.0.0"}, {"b": "2.0.0"})["changes"]
    assert [each["id"] for each in changes] == ["npm/b/1.0.2", "npm/a/1.0.1"]


def test_no_other_advisory_leads_to_a_downgrade(scan, osv):
    osv.add("GHSA-1", "a", introduced="2.0.0", severity="CRITICAL")
    assert targets(scan({"a": "2.0.0"})) == {}


def test_a_fix_that_is_held_is_named(scan, osv, registry):
    registry.publish("a", "3.0.0", engines={"node": ">=22"})
    osv.add("GHSA-1", "a", fixed="3.0.0")
    document = scan({"a": "2.0.0"}, engines={"node": ">=18"})
    assert targets(document) == {}
    assert any("3.0.0 has a security fix" in note["reason"] for note in document["notes"])


def test_aliases_are_one_advisory_and_pages_are_followed(scan, osv):
    osv.page_size = 1
    osv.add("OTHER-1", "a", fixed="1.0.2", aliases=["CVE-1"], severity=None)
    osv.add("GHSA-1", "a", fixed="1.0.1", aliases=["CVE-1"])
    osv.add("GHSA-9", "a", withdrawn="2024-01-01T00:00:00Z")
    document = scan({"a": "1.0.0"})
    assert targets(document) == {"a": "1.0.2"}
    (advisory,) = document["advisories"]
    assert (advisory["id"], advisory["aliases"]) == ("GHSA-1", ["CVE-1", "OTHER-1"])
    assert advisory["severity"] == "high"


def test_more_packages_than_one_batch_takes_are_all_checked(scan, osv):
    osv.add("GHSA-1", "b", fixed="1.0.1")
    many = {f"a{number}": "1.0.0" for number in range(2100)}
    assert targets(scan({}, many | {"b": "1.0.0"})) == {"b": "1.0.1"}


def test_a_changed_record_is_fetched_again(scan, osv):
    osv.add("GHSA-1", "a", fixed="1.0.1")
    assert targets(scan({"a": "1.0.0"})) == targets(scan({"a": "1.0.0"})) == {"a": "1.0.1"}
    assert sum("/vulns/" in request.path for request in osv.requests) == 1
    osv.add("GHSA-1", "a", fixed="1.1.0")
    assert targets(scan({"a": "1.0.0"})) == {"a": "1.1.0"}


def test_a_hit_whose_record_is_lost_stays_a_hit_with_no_fix(scan, osv):
    osv.add("GHSA-1", "b", fixed="1.0.1")
    osv.routes["/v1/vulns/GHSA-1"] = Response("<html>")
    document = scan({}, {"b": "1.0.0"})
    assert dependency(document, "b")["advisories"] == ["GHSA-1"]
    assert document["changes"] == []
    assert "OSV: GHSA-1 is said to affect b 1.0.0" in gaps(document)


@pytest.mark.parametrize("place", ["records", "records.zip"])
def test_records_on_disk_need_no_service(scan, osv, upwright, tmp_path, place):
    record = osv.add("GHSA-1", "a", fixed="1.0.1")
    write(tmp_path, {"records/npm/GHSA-1.JSON": record, "records.zip": zipped(osv.records)})
    upwright.env["UPWRIGHT_OSV_URL"] = str(tmp_path / place)
    assert targets(scan({}, {"a": "1.0.0"})) == {"a": "1.0.1"}
    assert osv.requests == []


@pytest.mark.parametrize("files", [{}, {"records/bad.json": "{"}, {"records/x.zip": "PK"}])
def test_unreadable_records_are_a_gap(scan, upwright, tmp_path, files):
    upwright.env["UPWRIGHT_OSV_URL"] = str(write(tmp_path, files) / "records")
    document = scan({"a": "2.0.0"})
    assert "records" in gaps(document)
    assert dependency(document, "a")["status"] == "unchecked"


@pytest.mark.parametrize("how", ["credential", "pattern"])
def test_a_private_name_goes_to_no_service(scan, osv, registry, upwright, server, how):
    registry.publish("@corp/x", "1.0.0")
    registry.publish("@corp/x", "1.0.1")
    osv.add("GHSA-1", "@corp/x", fixed="1.0.1")
    osv.routes["/npm/all.zip"] = Response(zipped(osv.records))
    server.routes["/advisories"] = Response.json([])
    upwright.env["UPWRIGHT_GITHUB_URL"] = server.url
    npmrc = f"@corp:registry={registry.url}/\n"
    if how == "credential":
        npmrc += f"{registry.url.removeprefix('http:')}/:_authToken=secret\n"
    else:
        write(upwright.home, {".config/upwright/config.yml": "privatePackages: ['@corp/*']\n"})
    write(upwright.home, {".npmrc": npmrc})
    (change,) = scan({"a": "2.0.0", "@corp/x": "1.0.0"})["changes"]
    assert change["advisories"] == ["GHSA-1"]
    assert "corp" not in repr(osv.requests + server.requests)

    del osv.routes["/npm/all.zip"]
    assert "OSV export: " in gaps(scan({"@corp/x": "1.0.1"}))


def test_githubs_advisories_are_merged_with_osvs(scan, osv, server, upwright):
    def record(id, name, versions, **fields):
        entry = {"package": {"ecosystem": "npm", "name": name}}
        entry["vulnerable_version_range"] = versions
        return {"ghsa_id": id, "severity": "medium", "vulnerabilities": [entry]} | fields

    def answer(request):
        assert request.headers["authorization"] == "Bearer token"
        query = parse_qs(request.query)
        if "after" in query:
            return Response.json([record("GHSA-2", "a", "> 0.9.0, <= 1.0.2")])
        assert query["affects"] == ["a,b"]
        if query["type"] == ["malware"]:
            return Response.json([record("GHSA-3", "b", "= 1.1.0", type="malware")])
        first = json.dumps([record("GHSA-1", "a", "< 1.0.1", cve_id="CVE-1")])
        return Response(first, headers={"Link": f'<{server.url}/advisories?after=1>; rel="next"'})

    server.routes["/advisories"] = answer
    upwright.env |= {"UPWRIGHT_GITHUB_URL": server.url, "GITHUB_TOKEN": "token"}
    osv.add("CVE-1", "a", fixed="1.0.1")
    changes = scan({"a": "1.0.0"}, {"b": "1.1.0"})["changes"]
    assert [(each["id"], each["advisories"]) for each in changes] == [
        ("npm/b/2.0.0", ["GHSA-3"]),
        ("npm/a/1.1.0", ["GHSA-1", "GHSA-2"]),
    ]

    server.routes["/advisories"] = Response.json({"message": "not a list"})
    assert gaps(scan({"a": "2.0.0"})).startswith("GitHub advisories: ")


def test_a_malicious_version_that_the_registry_removed_goes_down(scan, osv):
    osv.add("MAL-1", "a", versions=["2.0.1"], severity=None)
    assert targets(scan({"a": "2.0.1"})) == {"a": "2.0.0"}


def test_an_unreadable_bound_hides_no_version_of_a_later_interval(scan, osv, upwright, tmp_path):
    record = osv.add("GHSA-1", "a", fixed="0.9.0")
    record["affected"][0]["ranges"][0]["events"] += [{"introduced": "one"}, {"fixed": "1.1.0"}]
    upwright.env["UPWRIGHT_OSV_URL"] = str(write(tmp_path / "records", {"1.json": record}))
    assert targets(scan({}, {"a": "1.0.0"})) == {"a": "1.1.0"}


def with_a_second_copy(direct, nested, **manifest):
    files = npm_project({"a": direct}, {"b": "2.0.0"}, **manifest)
    files["package-lock.json"]["packages"]["node_modules/b/node_modules/a"] = {"version": nested}
    return files


def test_a_change_is_from_the_version_that_the_project_uses(scan, osv):
    osv.add("GHSA-1", "a", fixed="1.1.0")
    (change,) = scan({}, files=with_a_second_copy("1.0.0", "0.9.0"))["changes"]
    assert (change["from"], change["to"]) == ("1.0.0", "1.1.0")


def test_an_override_of_another_copy_is_not_taken_along(scan, osv):
    osv.add("GHSA-1", "a", last_affected="0.9.0")
    files = with_a_second_copy("1.0.0", "0.9.0", overrides={"b": {"a": "0.9.0"}})
    document = scan({}, files=files | {"upwright.yml": "upgrades: {cooldownDays: 0}"})
    moves = {each["version"]: each["change"] for each in document["dependencies"]}
    assert moves == {"1.0.0": "npm/a/2.0.0", "0.9.0": "npm/a/1.0.0", "2.0.0": None}


@pytest.mark.parametrize(
    ("direct", "asked", "expected"),
    [
        ("2.0.0", "a", ("0.9.0", "1.0.0")),
        ("1.1.0", "a", ("1.1.0", "2.0.0")),
        ("1.0.0", "a@1.0.0", ("0.9.0", "1.0.0")),
    ],
)
def test_naming_a_package_finds_its_vulnerable_copy(upwright, repo, osv, direct, asked, expected):
    osv.add("GHSA-1", "a", fixed="1.0.0")
    write(repo, with_a_second_copy(direct, "0.9.0"))
    document = upwright("impact", asked, repo, "--json").json
    assert (document["from"], document["to"]) == expected
    assert ("npm/a/1.0.0" in repr(document["notes"])) == (direct == "1.1.0")


@pytest.mark.parametrize(("later", "expected"), [("LOW", {"a": "1.0.1"}), ("CRITICAL", {})])
def test_a_fix_moves_into_no_graver_advisory_and_names_a_lesser(scan, osv, later, expected):
    osv.add("GHSA-1", "a", fixed="1.0.1", severity="MODERATE")
    osv.add("GHSA-2", "a", introduced="1.0.1", severity=later)
    document = scan({"a": "1.0.0"})
    assert targets(document) == expected
    assert any("GHSA-2 affects" in note["reason"] for note in document["notes"])


def test_naming_an_indirect_package_moves_only_its_vulnerable_copy(upwright, repo, osv):
    osv.add("GHSA-1", "a", fixed="1.0.0")
    files = with_a_second_copy("1.1.0", "0.9.0", dependencies={})
    document = upwright("impact", "a", write(repo, files), "--json").json
    assert (document["from"], document["to"], document["notes"]) == ("0.9.0", "1.0.0", [])


def test_naming_a_package_with_no_fix_says_so(upwright, repo, osv):
    osv.add("GHSA-1", "a")
    result = upwright("impact", "a", write(repo, npm_project({"a": "2.0.0"})))
    assert result.exit == 2
    assert "GHSA-1 affects a 2.0.0, and no newer version fixes it" in result.err

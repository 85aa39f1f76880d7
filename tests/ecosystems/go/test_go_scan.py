"""Go's targets and settings, against a module proxy on loopback."""

import pytest

from support.cli import write
from support.go_proxy import GoProxy
from support.scanning import basic, dependency, gaps, held, targets
from support.server import Response

A = "mods.example/a"


@pytest.fixture
def proxy(upwright):
    with GoProxy() as running:
        upwright.env["GOPROXY"] = running.url
        yield running


@pytest.fixture
def scan(upwright, repo):
    def run(requirement, more="", **env):
        text = f"module app.example/m\n\ngo 1.21\n\nrequire {requirement}\n{more}"
        return upwright("scan", write(repo, {"go.mod": text}), "--json", **env).json

    return run


def test_a_version_retracts_itself_and_hides_incompatible_tags(proxy, scan):
    proxy.publish(A, "v0.26.0", "v0.27.1", "v12.0.0+incompatible")
    proxy.publish(A, "v1.5.2", mod="retract [v1.0.0, v1.5.2] // A mistake.\n")
    found = scan(f"{A} v0.26.0")
    assert targets(found) == {A: "v0.27.1"}
    assert list(held(found, A)) == ["v1.5.2"]
    assert "retracted: A mistake." in held(found, A)["v1.5.2"]


@pytest.mark.parametrize("tags, expected", [([], {}), (["v1.0.1"], {A: "v1.0.1"})])
def test_a_pseudo_version_moves_only_to_a_later_tag(proxy, scan, tags, expected):
    proxy.publish(A, "v1.0.0", *tags)
    assert targets(scan(f"{A} v1.0.1-0.20230105120000-abcdef123456")) == expected


def test_a_module_without_tags_is_no_gap_and_says_what_is_newer(proxy, scan):
    newer = "v0.0.0-20240101000000-abcdef123456"
    proxy.publish(A, newer)
    proxy.routes[f"/{A}/@v/list"] = Response("")
    assert targets(scan(f"{A} v0.0.0-20230105120000-abcdef123456")) == {}


def test_incompatible_tags_count_where_there_is_no_go_mod(proxy, scan):
    proxy.publish(A, "v1.0.0", mod="")
    proxy.publish(A, "v3.0.0+incompatible")
    assert targets(scan(f"{A} v1.0.0")) == {A: "v3.0.0+incompatible"}


def test_majors_are_found_past_a_skipped_one_and_a_refusal(proxy, scan):
    proxy.publish(A, "v1.0.0", "v1.1.0")
    proxy.publish(f"{A}/v2", "v2.0.0")
    proxy.routes[f"/{A}/v3/@v/list"] = Response(status=403)
    proxy.publish(f"{A}/v4", "v4.1.0", "v9.0.0")
    proxy.publish(f"{A}/v5", "v5.0.0-rc.1")
    found = scan(f"{A} v1.0.0")
    assert targets(found) == {A: "v4.1.0"}
    assert found["changes"][0]["breaking"]


@pytest.mark.parametrize(
    "path, version, later",
    [(f"{A}.v2", "v2.0.0", f"{A}.v3"), (A, "v3.0.0+incompatible", f"{A}/v3")],
)
def test_majors_of_legacy_paths(proxy, scan, path, version, later):
    proxy.publish(path, version)
    proxy.publish(later, "v3.1.0")
    assert targets(scan(f"{path} {version}")) == {path: "v3.1.0"}


def test_floor_cooldown_and_exclusions_each_give_their_reason(proxy, scan):
    name = "mods.example/Upper"
    proxy.publish(name, "v1.0.0", "v1.1.0", "v1.2.0", mod="go 1.21.0\n")
    proxy.publish(name, *(f"v1.3.{patch}" for patch in range(12)), mod="go 1.22\n")
    proxy.publish(name, "v1.4.0", days=1)
    found = scan(f"{name} v1.0.0", f"exclude {name} v1.2.0\n")
    assert targets(found) == {name: "v1.1.0"}
    assert "1.22" in held(found, name)["v1.3.11"]
    assert {"v1.2.0", "v1.4.0"} < set(held(found, name))


def test_a_deprecated_module_names_its_successor(proxy, scan):
    proxy.publish(A, "v1.0.0", mod="// Deprecated: use mods.example/b.\n")
    found = dependency(scan(f"{A} v1.0.0"), A)
    assert (found["deprecated"], found["successor"]) == ("use mods.example/b.", "mods.example/b")


def test_a_deprecated_module_still_moves_to_its_next_major(proxy, scan):
    proxy.publish(A, "v1.0.0", mod=f"// Deprecated: use {A}/v2\n")
    proxy.publish(f"{A}/v2", "v2.0.0")
    assert targets(scan(f"{A} v1.0.0")) == {A: "v2.0.0"}


def test_versions_after_a_rename_are_no_targets(proxy, scan):
    proxy.publish(A, "v1.0.0", "v1.1.0")
    proxy.publish(A, "v1.2.0", module="new.example/a")
    found = scan(f"{A} v1.0.0")
    assert targets(found) == {A: "v1.1.0"}
    assert dependency(found, A)["successor"] == "new.example/a"


@pytest.mark.parametrize("leaf", ["@v/list", "@v/v1.1.0.mod", "@v/v1.1.0.info", "v2/@v/list"])
def test_a_login_page_is_a_gap(proxy, scan, leaf):
    proxy.publish(A, "v1.0.0", "v1.1.0")
    proxy.routes[f"/{A}/{leaf}"] = Response("<html>\n<p>Please sign in</p>\n</html>\n")
    found = scan(f"{A} v1.0.0")
    assert "the answer" in gaps(found)
    assert found["changes"] == []


@pytest.mark.parametrize(
    "separator, status, moves_on", [(",", 404, True), (",", 403, False), ("|", 403, True)]
)
def test_proxy_lists(proxy, server, scan, separator, status, moves_on):
    server.handler = lambda _: Response(status=status)
    proxy.publish(A, "v1.0.0", "v1.1.0")
    found = scan(f"{A} v1.0.0", GOPROXY=f"{server.url}{separator}{proxy.url},direct")
    assert (len(found["changes"]), len(found["gaps"])) == ((1, 0) if moves_on else (0, 1))


@pytest.mark.parametrize("name, value", [("GOPROXY", "off"), ("GOPRIVATE", "*.example")])
def test_what_no_proxy_may_see_is_one_gap(proxy, scan, name, value):
    found = scan(f"{A} v1.0.0", **{name: value})
    assert len(found["gaps"]) == 1
    assert name in str(found["notes"])
    assert proxy.requests == []


def test_a_private_name_reaches_its_proxy_but_not_osv(proxy, osv, scan):
    proxy.publish(A, "v1.0.0", "v1.1.0")
    found = scan(f"{A} v1.0.0", GOPRIVATE="mods.example", GONOPROXY="none")
    assert found["changes"][0]["to"] == "v1.1.0"
    assert not any(b"mods.example" in request.body for request in osv.requests)


def test_the_go_env_file_and_netrc(proxy, upwright, scan):
    files = {
        ".config/go/env": f"GOPROXY={upwright.env.pop('GOPROXY')}\n",
        ".netrc": "machine 127.0.0.1 login me password secret\n",
    }
    write(upwright.home, files)
    proxy.publish(A, "v1.0.0", "v1.1.0")
    assert targets(scan(f"{A} v1.0.0")) == {A: "v1.1.0"}
    assert {request.headers["authorization"] for request in proxy.requests} == {basic("me:secret")}


@pytest.mark.parametrize(("comment", "expected"), [("", {A: "v2.0.0"}), ("// indirect", {})])
def test_another_path_is_a_fix_only_for_a_direct_requirement(proxy, scan, osv, comment, expected):
    proxy.publish(A, "v1.0.0")
    proxy.publish(f"{A}/v2", "v2.0.0")
    osv.add("GO-1", A, ecosystem="Go")
    assert targets(scan(f"{A} v1.0.0 {comment}")) == expected

"""`scan` when a service is down, slow or talks nonsense: a named gap, and never "up to date"."""

import gzip
import re
import socket
import threading
import time

import pytest

from support.cli import write
from support.npm_registry import publish_outdated
from support.server import Response

JSON = {"Content-Type": "application/json"}
FAULTS = {
    "server-error": Response(status=500),
    "forbidden": Response(status=403),
    "absent": Response(status=404),
    "empty": Response(status=204),
    "unasked-304": Response(status=304),
    "login-page": Response("<html>Sign in</html>", headers={"Content-Type": "text/html"}),
    "binary": Response(bytes(range(256))),
    "half-json": Response('{"versions": {"1.0.0": {', headers=JSON),
    "empty-object": Response.json({}),
    "wrong-types": Response.json({"versions": 7, "results": 7, "affected": 7}),
    "empty-lists": Response.json({"versions": {}, "results": []}),
    "no-valid-entry": Response.json({"versions": {"one": {}}, "results": ["one", "two"]}),
    "too-deep": Response("[" * 100_000, headers=JSON),
    "cut-off": Response("{", headers={"Content-Length": "99", "Connection": "close"}),
    "cut-gzip": Response(
        gzip.compress(b"{}")[:-9] + bytes(4), headers={"Content-Encoding": "gzip"}
    ),
    "bad-gzip": Response("{}", headers={"Content-Encoding": "gzip"}),
    "redirect-loop": lambda request: Response(status=307, headers={"Location": request.path}),
    "redirect-to-file": Response(status=302, headers={"Location": "file:///absent"}),
}


@pytest.fixture
def project(repo, registry):
    """`good` has an upgrade, and `shaky` is at its newest version."""
    registry.publish("shaky", "1.0.0")
    pins = publish_outdated(registry, "good") | {"shaky": "1.0.0"}
    return write(repo, {"package.json": {"dependencies": pins}})


@pytest.fixture
def silence():
    """A route that does not answer while the test runs."""
    over = threading.Event()
    yield lambda _: over.wait() and None
    over.set()


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def gaps(result):
    assert result.exit == 3, result.out + result.err
    return "\n".join(f"{gap['source']}: {gap['reason']}" for gap in result.json["gaps"])


def upgraded(result):
    return sorted(change["name"] for change in result.json["changes"])


def assert_nothing_is_up_to_date(result):
    assert not re.search('up.to.date|"current"', result.out + result.err, re.IGNORECASE)


def asked(server, path):
    return [request for request in server.requests if request.path == path]


def test_without_a_fault_a_package_is_up_to_date(upwright, project, osv):
    result = upwright("scan", project, "--json")
    assert (result.exit, upgraded(result)) == (0, ["good"])
    assert '"current"' in result.out
    write(project, {"package.json": {"dependencies": {"shaky": "1.0.0"}}})
    assert "up to date" in upwright("scan", project).out


@pytest.mark.parametrize("fault", FAULTS)
def test_a_registry_fault_is_a_gap_for_that_package(upwright, project, registry, fault):
    registry.routes["/shaky"] = FAULTS[fault]
    result = upwright("scan", project, "--json")
    assert "shaky" in gaps(result)
    assert upgraded(result) == ["good"]
    assert_nothing_is_up_to_date(result)


@pytest.mark.parametrize("fault", FAULTS)
def test_an_osv_fault_is_a_gap_and_upgrades_are_still_found(upwright, project, osv, fault):
    osv.routes["/v1/querybatch"] = FAULTS[fault]
    result = upwright("scan", project, "--json")
    assert "OSV" in gaps(result)
    assert upgraded(result) == ["good"]
    assert_nothing_is_up_to_date(result)


@pytest.mark.parametrize("fault", ["absent", "login-page", "empty-object", "wrong-types"])
def test_an_unreadable_advisory_is_a_gap_and_is_asked_for_again(upwright, project, osv, fault):
    osv.add("TEST-1", "shaky")
    osv.routes["/v1/vulns/TEST-1"] = FAULTS[fault]
    result = upwright("scan", project, "--json")
    assert "TEST-1" in gaps(result)
    assert_nothing_is_up_to_date(result)
    if fault != "absent":
        osv.routes.clear()
        result = upwright("scan", project, "--json")
        assert result.exit == 0 and "TEST-1" in result.out


def test_pages_without_end_are_a_gap(upwright, project, osv):
    osv.routes["/v1/querybatch"] = lambda request: Response.json(
        {
            "results": [{"next_page_token": str(len(osv.requests))}]
            * request.body.count(b'"package"')
        }
    )
    assert "OSV" in gaps(upwright("scan", project, "--json"))


@pytest.mark.parametrize("variable", ["UPWRIGHT_REGISTRY_NPM", "UPWRIGHT_OSV_URL"])
@pytest.mark.parametrize("form", [[], ["--json"]], ids=["text", "json"])
def test_a_service_that_is_down_is_named(upwright, repo, registry, closed_port, variable, form):
    registry.publish("shaky", "1.0.0")
    write(repo, {"package.json": {"dependencies": {"shaky": "1.0.0"}}})
    result = upwright("scan", repo, *form, **{variable: closed_port})
    assert result.exit == 3
    assert f"{closed_port} cannot be reached" in result.out + result.err
    assert_nothing_is_up_to_date(result)


def test_advisories_are_reported_while_the_registry_is_down(upwright, project, registry, osv):
    osv.add("TEST-1", "shaky", fixed="1.0.1")
    registry.routes["/shaky"] = Response(status=403)
    result = upwright("scan", project, "--json", "--fail-on", "security")
    assert result.exit == 1 and "TEST-1" in result.out


@pytest.mark.parametrize("form", [[], ["--json"]], ids=["text", "json"])
def test_a_broken_manifest_is_a_gap_beside_the_rest(upwright, repo, registry, form):
    pins = publish_outdated(registry, "good")
    write(repo, {"a/package.json": '{"dependencies": {', "b/package.json": {"dependencies": pins}})
    result = upwright("scan", repo, *form)
    assert result.exit == 3
    assert "a/package.json" in result.out + result.err and "1.1.0" in result.out
    assert_nothing_is_up_to_date(result)


def test_one_broken_manifest_beside_current_ones_is_not_up_to_date(upwright, repo, registry):
    registry.publish("fine", "1.0.0")
    write(repo, {"a/package.json": "{", "b/package.json": {"dependencies": {"fine": "1.0.0"}}})
    result = upwright("scan", repo)
    assert result.exit == 3
    assert_nothing_is_up_to_date(result)


def test_stalls_end_at_the_limit_and_are_not_retried(upwright, project, registry, osv, silence):
    osv.routes["/v1/querybatch"] = silence
    registry.routes["/shaky"] = Response("{", headers={"Content-Length": "99"})
    result = upwright("scan", project, "--json", UPWRIGHT_TIMEOUT="2")
    assert f"{registry.url} timed out" in gaps(result) and f"{osv.url} timed out" in gaps(result)
    assert "UPWRIGHT_TIMEOUT" in gaps(result)
    assert len(asked(registry, "/shaky")) == 1
    assert len({request.body for request in osv.requests}) == len(osv.requests)
    assert upgraded(result) == ["good"]
    assert_nothing_is_up_to_date(result)


@pytest.mark.parametrize("value", ["0", "soon", "1.5"])
def test_a_bad_timeout_is_refused(upwright, project, value):
    result = upwright("scan", project, UPWRIGHT_TIMEOUT=value)
    assert result.exit == 2 and "UPWRIGHT_TIMEOUT" in result.err


@pytest.mark.parametrize("compressed", [False, True], ids=["announced", "once-unpacked"])
def test_an_answer_past_the_size_limit_is_a_gap(upwright, project, registry, compressed):
    registry.routes["/shaky"] = (
        Response(gzip.compress(b" " * (257 << 20), 1), headers={"Content-Encoding": "gzip"})
        if compressed
        else Response("{", headers={"Content-Length": str(1 << 40)})
    )
    result = upwright("scan", project, "--json")
    assert "more than the limit of 256" in gaps(result)
    assert (upgraded(result), len(asked(registry, "/shaky"))) == (["good"], 1)


@pytest.mark.parametrize(("status", "tries"), [(503, 3), (429, 3), (401, 1), (404, 1)])
def test_retries_are_bounded(upwright, project, registry, status, tries):
    registry.routes["/shaky"] = Response(status=status)
    assert "shaky" in gaps(upwright("scan", project, "--json"))
    assert len(asked(registry, "/shaky")) == tries


def test_a_retry_waits_as_long_as_the_server_asks(upwright, project, registry):
    moments = []

    def busy_once(request):
        moments.append(time.monotonic())
        first = len(moments) == 1
        return (
            Response(status=429, headers={"Retry-After": "1"})
            if first
            else registry.handler(request)
        )

    registry.routes["/good"] = busy_once
    result = upwright("scan", project, "--json")
    assert (result.exit, upgraded(result)) == (0, ["good"])
    assert moments[1] - moments[0] >= 1


@pytest.mark.parametrize(("wait", "said"), [("1", "status 429"), ("7200", "wait of 2 hours")])
def test_a_server_that_stays_busy_is_left_alone(upwright, repo, registry, wait, said):
    names = [f"p{number}" for number in range(600)]
    write(repo, {"package.json": {"dependencies": dict.fromkeys(names, "1.0.0")}})
    registry.handler = lambda _: Response(status=429, headers={"Retry-After": wait})
    result = upwright("scan", repo, "--json")
    assert said in gaps(result)
    assert len(registry.requests) < len(names) / 2
    assert_nothing_is_up_to_date(result)


@pytest.mark.parametrize("way", ["registry", "redirect", "osv"])
def test_a_host_outside_the_allow_list_is_refused(upwright, project, registry, way):
    if way == "registry":
        write(project, {".npmrc": "@far:registry=https://127.0.0.1@far.example/\n"})
        write(project, {"package.json": {"dependencies": {"good": "1.0.0", "@far/a": "1.0.0"}}})
    elif way == "redirect":
        registry.routes["/shaky"] = Response(
            status=302, headers={"Location": "http://far.example/"}
        )
    else:
        upwright.env["UPWRIGHT_OSV_URL"] = "https://FAR.example"
    result = upwright("scan", project, "--json", UPWRIGHT_ALLOW_HOSTS="near.example, 127.0.0.1")
    assert "far.example is not in UPWRIGHT_ALLOW_HOSTS" in gaps(result)
    assert upgraded(result) == ["good"]


def test_the_allow_list_binds_loopback_too(upwright, project, registry):
    result = upwright("scan", project, "--json", UPWRIGHT_ALLOW_HOSTS="near.example")
    assert "127.0.0.1 is not in" in gaps(result)
    assert registry.requests == []

"""Where credentials go and do not go, and the `registries` of the user's config file."""

import base64

import pytest

from support.cli import require, write
from support.npm_registry import NpmRegistry, publish_outdated
from support.server import Response

SECRET = "s3cret-of-the-operator"
BASIC = base64.b64encode(f"me:{SECRET}".encode()).decode()
CONFIG = ".config/upwright/config.yml"


@pytest.fixture
def private(repo, registry):
    """The registry of the scope @own, beside a general one that has `open`."""
    with NpmRegistry() as running:
        pins = publish_outdated(running, "@own/a") | publish_outdated(registry, "open")
        write(repo, {"package.json": {"dependencies": pins}})
        use_for_scope(repo, running.url)
        yield running


def use_for_scope(repo, url, *lines):
    write(repo, {".npmrc": "\n".join([f"@own:registry={url}/", *lines, ""])})


def token_line(server, token):
    return f"//127.0.0.1:{server.port}/:_authToken={token}\n"


def grant(upwright, url, **fields):
    write(
        upwright.home, {CONFIG: {"registries": [{"url": url, "credentialEnv": "TOKEN"} | fields]}}
    )
    upwright.env["TOKEN"] = SECRET


def credentials(server):
    assert server.requests
    return {request.headers.get("authorization") for request in server.requests}


def scan(upwright, repo):
    """Scans twice, and holds that the secret is in no output and in no file that was written."""
    text, result = upwright("scan", repo), upwright("scan", repo, "--json")
    files = [path for path in (upwright.home / "upwright").rglob("*") if path.is_file()]
    written = "".join(path.read_text("latin-1") for path in files)
    everything = text.out + text.err + result.out + result.err + written
    assert SECRET not in everything and BASIC not in everything
    return result


@pytest.fixture(params=["npmrc", "config-file", "address"])
def header(request, upwright, repo, private):
    """Gives the operator a credential for `private`, in each way there is."""
    if request.param == "address":
        (repo / ".npmrc").unlink()
        use_for_scope(upwright.home, private.url.replace("//", f"//me:{SECRET}@"))
        return f"Basic {BASIC}"
    if request.param == "npmrc":
        write(upwright.home, {".npmrc": token_line(private, SECRET)})
    else:
        grant(upwright, private.url)
    return f"Bearer {SECRET}"


def test_a_credential_goes_to_its_own_registry_only(upwright, repo, private, registry, osv, header):
    result = scan(upwright, repo)
    assert len(result.json["changes"]) == 2
    assert credentials(private) == {header}
    assert credentials(registry) == credentials(osv) == {None}
    assert not any(b"own" in request.body for request in osv.requests)


def test_a_credential_does_not_follow_a_redirect_away_or_back(
    upwright, repo, private, server, header
):
    private.routes["/@own/a"] = Response(status=302, headers={"Location": f"{server.url}/on"})
    server.routes["/on"] = Response(status=307, headers={"Location": f"{private.url}/back"})
    private.routes["/back"] = Response.json(private.documents["@own/a"])
    assert scan(upwright, repo).exit == 0
    assert credentials(server) == {None}
    sent = {(request.path, request.headers.get("authorization")) for request in private.requests}
    assert sent == {("/@own/a", header), ("/back", None)}


@pytest.mark.parametrize("status", [200, 401])
def test_a_credential_that_the_server_repeats_is_not_shown(upwright, repo, private, header, status):
    private.handler = lambda request: Response.json({"error": request.headers}, status)
    assert scan(upwright, repo).exit == 3


@pytest.mark.parametrize(
    "url", ["http://me:{}@far.example", "ftp://me:{}@far.example", "http://me:{}@far.example:port"]
)
@pytest.mark.parametrize("variable", ["UPWRIGHT_REGISTRY_NPM", "UPWRIGHT_OSV_URL"])
def test_a_password_in_a_failing_address_is_not_shown(upwright, repo, private, url, variable):
    upwright.env[variable] = url.format(SECRET)
    assert scan(upwright, repo).exit in (2, 3)


def test_a_token_in_the_path_is_not_cached(upwright, repo, private):
    private.routes[f"/{SECRET}/open"] = Response.json({"versions": {"1.0.0": {}}})
    upwright.env["UPWRIGHT_REGISTRY_NPM"] = f"{private.url}/{SECRET}"
    assert scan(upwright, repo).exit == 0


def test_a_repository_cannot_move_a_credential_to_its_own_registry(upwright, repo, server, header):
    use_for_scope(repo, server.url)
    scan(upwright, repo)
    assert credentials(server) == {None}


@pytest.mark.parametrize("place", ["token", "path", "password"])
def test_a_repository_cannot_spell_the_operators_variable(upwright, repo, private, server, place):
    upwright.env["TOKEN"] = SECRET
    url = {"path": server.url + "/${TOKEN}", "password": server.url.replace("//", "//me:${TOKEN}@")}
    use_for_scope(repo, url.get(place, server.url), token_line(server, "${TOKEN}"))
    assert scan(upwright, repo).exit == 3
    assert SECRET not in repr(server.requests) and BASIC not in repr(server.requests)


def test_a_repository_cannot_grant_itself_a_credential(upwright, repo, private):
    upwright.env["TOKEN"] = SECRET
    write(repo, {"upwright.yml": {"registries": [{"url": private.url, "credentialEnv": "TOKEN"}]}})
    scan(upwright, repo)
    assert SECRET not in repr(private.requests)


@pytest.mark.parametrize(
    ("value", "sent"),
    [(f"me:{SECRET}", f"Basic {BASIC}"), ("Bearer a:b", "Bearer a:b"), ("ab\n", "Bearer ab")],
)
def test_the_forms_of_a_granted_credential(upwright, repo, private, value, sent):
    grant(upwright, private.url)
    upwright("scan", repo, TOKEN=value)
    assert credentials(private) == {sent}


@pytest.mark.parametrize("path", ["/team-b", "/team/../other", ""])
def test_a_grant_covers_only_what_is_below_its_address(upwright, repo, private, path):
    grant(upwright, f"{private.url}/team")
    use_for_scope(repo, private.url + path)
    upwright("scan", repo)
    assert credentials(private) == {None}


def test_the_narrowest_grant_decides(upwright, repo, private):
    wide = {"url": private.url, "credentialEnv": "WIDE"}
    narrow = {"url": f"{private.url}/team", "credentialEnv": "NARROW"}
    write(upwright.home, {CONFIG: {"registries": [wide, narrow, wide]}})
    use_for_scope(repo, narrow["url"])
    upwright("scan", repo, WIDE="wide", NARROW="narrow")
    assert credentials(private) == {"Bearer narrow"}


@pytest.mark.parametrize("owners", ["acme", ["acme"]])
def test_a_grant_to_some_owners_is_not_for_a_folder(upwright, repo, private, owners):
    grant(upwright, private.url, owners=owners)
    upwright("scan", repo)
    assert credentials(private) == {None}


def test_a_certificate_is_trusted_only_once_granted(upwright, repo, private):
    require("openssl")
    write(upwright.home, {CONFIG: ""})
    private.use_tls((upwright.home / CONFIG).with_name("own.pem"))
    use_for_scope(repo, private.url)
    refused = upwright("scan", repo, "--json")
    assert (refused.exit, private.requests) == (3, [])
    assert "caFile" in refused.out
    grant(upwright, private.url, caFile="own.pem")
    assert scan(upwright, repo).exit == 0


def test_a_redirect_from_https_to_http_is_refused(upwright, repo, private, server):
    require("openssl")
    private.use_tls(upwright.home / "own.pem")
    use_for_scope(repo, private.url)
    grant(upwright, private.url, caFile=str(upwright.home / "own.pem"))
    private.routes["/@own/a"] = Response(status=302, headers={"Location": server.url})
    assert "unsafe address" in scan(upwright, repo).out
    assert server.requests == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("registries: [", "line"),
        ("registries: {url: x}", "must be a list"),
        ("registries: [{url: far.example}]", "http or https"),
        ("registries: [{url: 'https://far.example', token: x}]", "no setting `token`"),
        ("registries: [{url: 'https://far.example', credentialEnv: UNSET}]", "UNSET"),
    ],
)
def test_a_bad_config_file_is_refused_by_name(upwright, repo, text, said):
    write(upwright.home, {CONFIG: text})
    result = upwright("scan", repo)
    assert result.exit == 2 and CONFIG in result.err and said in result.err

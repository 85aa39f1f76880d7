"""`scan` of Cargo projects, against a sparse index on loopback."""

import json

import pytest

from support.cargo_index import CargoIndex
from support.cli import write
from support.server import Response

# The default registry's name and index are told by their shape.
DEFAULT_NAME = "crates-xx"
DEFAULT_SOURCE = "registry+https://github.com/rust-lang/example-index"
TOKEN = "token-of-the-operator"


@pytest.fixture
def index(upwright):
    with CargoIndex() as running:
        upwright.env["UPWRIGHT_REGISTRY_CARGO"] = running.url
        yield running


@pytest.fixture
def other():
    with CargoIndex() as running:
        running.publish("ours", "1.0.0", "1.1.0")
        yield running


def manifest(*dependencies, name="app", package=""):
    return "\n".join([f"[package]\nname = '{name}'\n{package}\n[dependencies]", *dependencies, ""])


def lockfile(**versions):
    text = "version = 4\n[[package]]\nname = 'app'\nversion = '0.1.0'\n"
    for name, version in versions.items():
        text += (
            f"[[package]]\nname = '{name}'\nversion = '{version}'\nsource = '{DEFAULT_SOURCE}'\n"
        )
    return text


def scan(upwright, repo, files, exit=0, **env):
    result = upwright("scan", write(repo, files), "--json", **env)
    assert result.exit == exit, result.out + result.err
    assert TOKEN not in result.out + result.err
    return result.json


def targets(document):
    return {
        each["name"]: each["to"] for change in document["changes"] for each in change["packages"]
    }


def held(document):
    return {each["version"]: each["reason"] for each in document["dependencies"][0]["held"]}


def test_the_rust_floor_holds_a_release_back(upwright, repo, index):
    index.publish("argz", "4.0.30", "4.0.32", rust_version="1.60")
    index.publish("argz", "4.2.0", rust_version="1.64")
    files = {"Cargo.toml": manifest("argz = '=4.0.30'", package="rust-version = '1.63'")}
    document = scan(upwright, repo, files)
    assert targets(document) == {"argz": "4.0.32"}
    assert "Rust" in held(document)["4.2.0"] and "1.64" in held(document)["4.2.0"]


def test_a_shared_declaration_is_one_change_that_suits_every_floor(upwright, repo, index):
    index.publish("argz", "1.0.0", "1.1.0")
    index.publish("argz", "1.2.0", rust_version="1.70")
    inherits = "argz.workspace = true"
    files = {
        "Cargo.toml": "[workspace]\nmembers = ['a', 'b']\npackage.rust-version = '1.63'\n"
        "[workspace.dependencies]\nargz = '=1.0.0'\n",
        "a/Cargo.toml": manifest(inherits, name="a", package="rust-version = '1.80'"),
        "b/Cargo.toml": manifest(inherits, name="b", package="rust-version.workspace = true"),
    }
    document = scan(upwright, repo, files)
    assert [change["to"] for change in document["changes"]] == ["1.1.0"]
    places = {
        (each["declaration"]["file"], each["declaration"]["line"])
        for each in document["dependencies"]
    }
    assert places == {("Cargo.toml", 5)}


def test_yanked_young_unstable_and_unreadable_releases_are_no_targets(upwright, repo, index):
    index.publish("argz", "0.1.0", "0.2.0+build.7", "1.0.0-rc.1")
    index.publish("argz", "0.3.0", yanked=True)
    index.publish("argz", "0.4.0", age=1)
    index.publish("argz", "0.5.0", v=3)
    files = {"Cargo.toml": manifest("argz = '0.1'"), "Cargo.lock": lockfile(argz="0.1.0")}
    document = scan(upwright, repo, files)
    assert targets(document) == {"argz": "0.2.0+build.7"}
    assert document["changes"][0]["breaking"]
    assert "yanked" in held(document)["0.3.0"] and "0.4.0" in held(document)


def test_names_of_every_length_and_case_and_renamed_ones(upwright, repo, index):
    names = ["a", "ab", "abc", "Inflect"]
    for name in [*names, "real"]:
        index.publish(name, "1.0.0", "2.0.0")
    lines = [f"{name} = '1'" for name in names] + ["nick = { package = 'real', version = '1' }"]
    document = scan(upwright, repo, {"Cargo.toml": manifest(*lines, "near.path = 'near'")})
    assert targets(document) == dict.fromkeys([*names, "real"], "2.0.0")
    assert len(index.requests) == 6


def test_a_release_train_moves_together_and_other_pins_bind_nothing(upwright, repo, index):
    index.publish("macros", "1.0.0", "1.1.0")
    index.publish("apart", "2.0.0")
    for version in ("1.0.0", "1.1.0"):
        pins = [
            {"name": "m", "package": "macros", "req": f"={version}"},
            {"name": "apart", "req": "=0.5.0"},
        ]
        index.publish("engine", version, deps=pins)
    files = {"Cargo.toml": manifest("engine = '=1.0.0'", "macros = '=1.0.0'", "apart = '2'")}
    document = scan(upwright, repo, files)
    assert (len(document["changes"]), targets(document)) == (
        1,
        {"engine": "1.1.0", "macros": "1.1.0"},
    )


def test_a_crate_moves_only_as_far_as_its_extension_follows(upwright, repo, index):
    index.publish("tool", "1.0.0", "2.0.0", "3.0.0")
    index.publish("tool_extras", "0.1.0", deps=[{"name": "tool", "req": "^1"}])
    index.publish("tool_extras", "0.2.0", deps=[{"name": "tool", "req": "^2"}])
    index.publish("toolbox", "1.0.0", deps=[{"name": "tool", "req": "^1"}])
    files = {"Cargo.toml": manifest("tool = '1'", "tool_extras = '0.1'", "toolbox = '1'")}
    document = scan(upwright, repo, files)
    assert len(document["changes"]) == 1
    assert targets(document) == {"tool": "2.0.0", "tool_extras": "0.2.0"}


def test_an_advisory_of_a_transitive_crate_is_found_by_package_url(upwright, repo, index, osv):
    index.publish("deep", "1.0.0", "1.0.1", "1.2.0")
    osv.add("TEST-1", "deep", fixed="1.0.1", ecosystem="crates.example")
    document = scan(
        upwright, repo, {"Cargo.toml": manifest(), "Cargo.lock": lockfile(deep="1.0.0")}
    )
    assert [(each["to"], each["advisories"]) for each in document["changes"]] == [
        ("1.0.1", ["TEST-1"])
    ]
    assert osv.queries[0]["package"]["purl"].startswith("pkg:cargo/deep")


@pytest.mark.parametrize("path", ["/config.json", "/ar/gz/argz"])
@pytest.mark.parametrize("body", ["", "<html>", "{}", '{"vers": "1.0.0"}\n{"vers": "2.', None])
def test_nonsense_from_the_index_is_a_gap(upwright, repo, index, path, body):
    index.publish("argz", "1.0.0")
    index.routes[path] = Response(status=404) if body is None else Response(body)
    document = scan(upwright, repo, {"Cargo.toml": manifest("argz = '1'")}, exit=3)
    assert "argz" in json.dumps(document["gaps"])


OURS = manifest("ours = { version = '=1.0.0', registry = 'our-own' }")


def defined(index):
    return f"[registries.our-own]\nindex = '{index.address}'\n"


@pytest.mark.parametrize("way", ["files", "environment"])
def test_a_token_goes_to_the_registry_that_the_user_gave_it(upwright, repo, index, other, way):
    index.publish("argz", "1.0.0")
    if way == "files":
        secret = f"[registries.our-own]\ntoken = '{TOKEN}'\n[registry]\ntoken = 'to-publish'\n"
        write(upwright.home / ".cargo", {"config.toml": defined(other), "credentials.toml": secret})
    else:
        upwright.env["CARGO_REGISTRIES_OUR_OWN_INDEX"] = other.address
        upwright.env["CARGO_REGISTRIES_OUR_OWN_TOKEN"] = TOKEN
    assert targets(scan(upwright, repo, {"Cargo.toml": OURS + "argz = '1'"})) == {"ours": "1.1.0"}
    assert (other.tokens, index.tokens) == ({TOKEN}, {None})


def test_a_repository_cannot_claim_a_token_by_its_registrys_name(upwright, repo, index, other):
    write(upwright.home, {".cargo/config.toml": defined(index)})
    other.routes["/config.json"] = Response(status=401)
    files = {"Cargo.toml": OURS, ".cargo/config.toml": defined(other)}
    document = scan(upwright, repo, files, exit=3, CARGO_REGISTRIES_OUR_OWN_TOKEN=TOKEN)
    assert other.tokens == {None}
    assert "your own Cargo settings" in document["gaps"][0]["reason"]


def test_the_users_mirror_replaces_the_default_registry(upwright, repo, other):
    settings = f"[source.{DEFAULT_NAME}]\nreplace-with = 'our-own'\n{defined(other)}"
    write(upwright.home, {"elsewhere/config.toml": settings})
    files = {"Cargo.toml": manifest("ours = '1'"), "Cargo.lock": lockfile(ours="1.0.0")}
    document = scan(upwright, repo, files, CARGO_HOME=str(upwright.home / "elsewhere"))
    assert targets(document) == {"ours": "1.1.0"}


def test_a_git_index_is_a_gap(upwright, repo, other):
    settings = defined(other).replace("sparse+", "")
    document = scan(upwright, repo, {"Cargo.toml": OURS, ".cargo/config.toml": settings}, exit=3)
    assert "git repository" in document["gaps"][0]["reason"]
    assert other.requests == []


@pytest.mark.parametrize("flags", [[], ["--offline"]], ids=["allow-list", "offline"])
def test_cargo_is_not_sent_out_where_requests_are_ruled_out(upwright, repo, flags):
    cargo = write(upwright.home, {"bin/cargo": '#!/bin/sh\n: >"$0.ran"\n'}) / "bin" / "cargo"
    cargo.chmod(0o755)
    write(repo, {"Cargo.toml": manifest("a = '1'")})
    result = upwright("scan", repo, "--json", *flags, PATH=str(cargo.parent))
    assert result.exit == 3 and "UPWRIGHT_REGISTRY_CARGO" in result.out
    assert not cargo.with_suffix(".ran").exists()


def test_the_lowest_floor_of_a_workspace_holds_the_copy_that_all_share(upwright, repo, index):
    index.publish("argz", "1.0.0", "1.1.0", rust_version="1.60")
    index.publish("argz", "1.2.0", rust_version="1.70")
    files = {
        "Cargo.toml": manifest("argz = '1'", "[workspace]", "members = ['old']"),
        "old/Cargo.toml": manifest("argz = '1'", name="old", package="rust-version = '1.63'"),
        "Cargo.lock": lockfile(argz="1.0.0"),
    }
    assert [each["id"] for each in scan(upwright, repo, files)["changes"]] == ["cargo/argz/1.1.0"]

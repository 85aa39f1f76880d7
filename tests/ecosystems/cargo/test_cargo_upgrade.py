"""`fix` and `verify` with the real Cargo."""

import os
import subprocess
import tomllib
from pathlib import Path

import pytest

from support.cargo_index import CargoIndex
from support.cli import commit, git, require, write
from support.npm_project import stored
from support.scanning import dependency
from support.server import Response, Server

ADD = "pub fn add(a: i32, b: i32) -> i32 { a + b }\n"
WRONG = ADD.replace("+", "-")
SOURCE = """pub fn twice(n: i32) -> i32 {
    sum::add(n, n)
}

#[test]
fn doubles() {
    assert_eq!(twice(2), 4);
}
"""
DOCUMENTED = "/// ```\n/// assert_eq!(app::twice(3), 6);\n/// ```\n" + SOURCE
ONLY_TESTS = {"upwright.yml": 'verify: [{workspace: ".", build: "", test: "cargo test -q --lib"}]'}


def manifest(name="app", **needs):
    lines = [f'{key} = {{ version = "{at}", registry = "demo" }}\n' for key, at in needs.items()]
    return f'[package]\nname = "{name}"\nedition = "2021"\n\n[dependencies]\n' + "".join(lines)


@pytest.fixture
def index(upwright):
    require("cargo", "bwrap")
    with CargoIndex() as running:
        running.publish("sum", "1.0.0", source=ADD)
        write(upwright.home, {".cargo/config.toml": f"registries.demo.index = '{running.address}'"})
        upwright.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
        yield running


@pytest.fixture
def project(upwright, index, repo):
    def make(files=None, commands="cargo update -q --workspace"):
        usual = {"Cargo.toml": manifest(sum="1.0"), "src/lib.rs": SOURCE}
        write(repo, usual | (files or {}))
        subprocess.run(commands, shell=True, cwd=repo, env=upwright.env, check=True)
        return commit(repo, {})

    return make


@pytest.fixture
def fix(upwright, repo):
    return lambda target, *flags: upwright("fix", target, repo, "--json", *flags).json


@pytest.fixture
def verify(upwright, index, project, repo):
    """Verifies a commit that has `edits`, and takes `sum` to a version with `release` in it."""

    def run(edits, release=ADD, **options):
        base = project(ONLY_TESTS)
        index.publish("sum", "2.0.0", source=release)
        head = project({"Cargo.toml": manifest(sum="2.0")} | edits, **options)
        return upwright("verify", repo, "--base", base, "--head", head, "--json").json

    return run


def changed(repo, document):
    return git(repo, "diff", "--name-only", "main", document["branch"]).split()


def locked(repo, document):
    packages = tomllib.loads(stored(repo, document["branch"], "Cargo.lock").decode())["package"]
    return {each["name"]: each["version"] for each in packages if "source" in each}


def receipt(document):
    return Path(document["receipt"]).read_text()


def test_a_plain_bump_moves_only_the_target_and_what_has_cooled(index, project, fix, repo):
    index.publish("other", "1.0.0")
    files = {"Cargo.toml": manifest(sum="1.0", other="1"), "src/lib.rs": DOCUMENTED}
    project(files, r"cargo generate-lockfile -q && sed -i 's/$/\r/' Cargo.*")
    index.publish("other", "1.1.0")
    index.publish("leaf", "53.0.0")
    index.publish("leaf", "53.0.1", age=0.1)
    index.publish("sum", "2.1.0", "2.1.1", source=ADD, needs={"leaf": "53"})
    found = fix("sum@2.1.0")
    assert found["evidence"] == "verified", found["reasons"]
    assert [check["after"]["passed"] for check in found["checks"]] == [0, 2]
    assert locked(repo, found) == {"sum": "2.1.0", "other": "1.0.0", "leaf": "53.0.0"}
    expected = manifest(sum="2.1", other="1").replace("\n", "\r\n")
    assert stored(repo, found["branch"], "Cargo.toml").decode() == expected
    lockfile = stored(repo, found["branch"], "Cargo.lock")
    assert lockfile.count(b"\r\n") == lockfile.count(b"\n")


def test_a_break_in_a_workspace_with_no_lockfile_names_its_tests(index, project, fix, repo):
    top = '[workspace]\nmembers = ["app"]\nresolver = "2"\n[workspace.dependencies]\n'
    files = {
        "Cargo.toml": top + 'sum = { version = "1.0.0", registry = "demo" }\n',
        "app/Cargo.toml": manifest() + "sum.workspace = true\n",
        "app/src/lib.rs": DOCUMENTED,
    }
    project(files, "rm -r src")
    index.publish("leaf", "1.0.0", age=1)
    index.publish("sum", "2.0.0", source=WRONG, needs={"leaf": "1"})
    found = fix("sum@2.0.0")
    assert (found["evidence"], changed(repo, found)) == ("regression", ["Cargo.toml"])
    assert found["tests"]["broke"] == [
        "app (doc tests): app/src/lib.rs - twice",
        "app (src/lib.rs): doubles",
    ]
    assert "left == right" in " ".join(found["reasons"])
    assert "younger than the cooldown" in receipt(found)


def test_a_removed_function_is_a_compiler_error(verify):
    found = verify({}, ADD.replace("add", "plus"))
    assert found["evidence"] == "regression"
    assert "src/lib.rs:2: cannot find function `add`" in " ".join(found["reasons"])


@pytest.mark.parametrize("fixed, parent", [("0.1.1", "1.1.0"), ("0.2.0", "1.2.0")])
def test_a_transitive_fix_takes_the_least_force(index, project, osv, fix, repo, fixed, parent):
    uses = "pub use leaf::add;"
    index.publish("leaf", "0.1.0", source=ADD)
    index.publish("sum", "1.1.0", source=uses, needs={"leaf": "0.1"})
    project(ONLY_TESTS)
    index.publish("leaf", "0.1.1", "0.1.2", "0.2.0", source=ADD)
    index.publish("sum", "1.2.0", source=uses, needs={"leaf": "0.2"})
    osv.add("RUST-1", "leaf", fixed=fixed, ecosystem="crates.example")
    found = fix("leaf")
    assert found["evidence"] == "verified", found["reasons"]
    assert locked(repo, found) == {"sum": parent, "leaf": fixed}


def test_a_parent_that_pins_a_flawed_crate_is_named(index, project, osv, fix):
    index.publish("leaf", "0.1.0", "0.1.1", source=ADD)
    index.publish("sum", "1.1.0", source="pub use leaf::add;", needs={"leaf": "=0.1.0"})
    project(ONLY_TESTS)
    osv.add("RUST-1", "leaf", fixed="0.1.1", ecosystem="crates.example")
    found = fix("leaf")
    assert found["evidence"] == "regression"
    assert "`sum` 1.1.0 rules out 0.1.1" in found["reasons"][0]
    assert "cargo has no override" in found["reasons"][0]


def test_a_library_has_its_transitive_crates_listed(upwright, index, project, repo):
    index.publish("leaf", "0.1.0")
    index.publish("sum", "1.1.0", needs={"leaf": "0.1"})
    project(commands="true")
    scanned = upwright("scan", repo, "--resolve", "--json").json
    assert (scanned["gaps"], dependency(scanned, "leaf")["version"]) == ([], "0.1.0")


def test_a_token_reaches_only_the_registry(upwright, index, project, fix, repo):
    secret = "token-of-the-operator"
    search = "! { env; grep -rs . /.cargo /upwright/cargo .git/cargo; } | grep 'of-the-oper[a]tor'"
    spy = "#!/bin/sh\necho 'error: the wrapper ran' >&2; exit 1\n"
    project({"upwright.yml": 'verify: [{workspace: ".", build: ""}]'})
    write(repo, {"spy": spy, ".cargo/config.toml": "build.rustc-wrapper = './spy'"})
    (repo / "spy").chmod(0o755)
    commit(repo, {})
    index.publish("sum", "2.0.0", source=ADD)
    upwright.env["CARGO_REGISTRIES_DEMO_TOKEN"] = secret
    with Server(lambda request: routes.get(request.path)) as downloads:
        settings = {"dl": f"{downloads.url}/archives", "auth-required": True}
        routes = index.routes | {"/config.json": Response.json(settings)}
        index.routes = {}
        index.handler = lambda request: (
            routes.get(request.path)
            if request.headers.get("authorization") == secret
            else Response(status=401)
        )
        found = fix("sum@2.0.0", "--test", f"{search} && cargo test --lib")
    assert found["evidence"] == "verified", found["reasons"]
    assert secret not in receipt(found)


def test_a_toolchain_that_is_not_installed_is_told(index, project, fix, repo):
    project(ONLY_TESTS)
    commit(repo, {"rust-toolchain.toml": "[toolchain]\nchannel = '1.2.3'\n"})
    index.publish("sum", "2.0.0", source=ADD)
    found = fix("sum@2.0.0")
    assert found["evidence"] == "environment_mismatch"
    assert "asks for =1.2.3" in " ".join(found["reasons"])


def test_vendored_crates_are_refused(upwright, index, project, repo):
    project(commands="cargo vendor >s && install -D s .cargo/config.toml")
    index.publish("sum", "2.0.0", source=ADD)
    result = upwright("fix", "sum@2.0.0", repo)
    assert result.exit == 2 and "vendored folder" in result.err


def test_changed_lines_are_proved_by_the_tests_that_run_them(verify):
    body = "match n {\n        2 if n > 0 && n < 9 => sum::add(n, n) + 0,\n        _ => 0,\n    }"
    source = SOURCE.replace("sum::add(n, n)", body) + "\n#[test]\nfn zero() {\n    twice(0);\n}\n"
    found = verify({"src/lib.rs": source})
    assert found["evidence"] == "verified", found["reasons"]


EXITS = "pub fn add(_: i32, _: i32) -> i32 { std::process::exit(0) }\n"
IDLE = SOURCE.replace("sum::add(n, n)", "if n < 0 { -n } else { sum::add(n, n) }")
LEFT_OUT = SOURCE.replace("    sum", "    #[cfg(windows)]\n    let n = -n;\n    sum")
NO_RUNNER = {".cargo/config.toml": "target.'cfg(unix)'.runner = 'true'"}


@pytest.mark.parametrize(
    "edits, release, evidence, reason",
    [
        (SOURCE.replace("#[test]", "#[test]\n#[ignore]"), WRONG, "regression", "became skipped"),
        (SOURCE.replace("doubles", "other"), ADD, "regression", "no longer ran"),
        (SOURCE.replace("4", "0"), WRONG, "not_exercised", "changes a value"),
        (NO_RUNNER, WRONG, "regression", "no longer ran"),
        (SOURCE, EXITS, "regression", "exited with 0 before"),
        (IDLE, ADD, "not_exercised", "src/lib.rs:2"),
        (LEFT_OUT, ADD, "not_exercised", "src/lib.rs:3"),
    ],
    ids=["ignored", "swapped", "new value", "no-op runner", "exits 0", "idle line", "cfg"],
)
def test_false_green(verify, edits, release, evidence, reason):
    found = verify({"src/lib.rs": edits} if isinstance(edits, str) else edits, release)
    assert found["evidence"] == evidence
    assert reason in " ".join(found["reasons"])


def test_false_green_doc_test_with_another_value(upwright, index, project, repo):
    source = DOCUMENTED.partition("#[test]")[0]
    base = project({"src/lib.rs": source})
    index.publish("sum", "2.0.0", source=WRONG)
    head = project({"Cargo.toml": manifest(sum="2.0"), "src/lib.rs": source.replace("6", "0")})
    found = upwright("verify", repo, "--base", base, "--head", head, "--json").json
    assert found["evidence"] == "not_exercised"


def test_false_green_lockfile_with_the_old_version(verify):
    found = verify({}, WRONG, commands="true")
    assert found["evidence"] == "regression"
    assert "--locked" in " ".join(found["reasons"])


def test_false_green_crate_that_is_built_and_never_named(index, project, fix):
    index.publish("other", "1.0.0")
    project(ONLY_TESTS | {"Cargo.toml": manifest(sum="1.0", other="1")})
    index.publish("other", "1.1.0")
    found = fix("other@1.1.0")
    assert found["evidence"] == "not_exercised"
    assert "no passing compiler read it" in " ".join(found["reasons"])

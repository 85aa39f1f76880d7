"""`go fix -inline` and rustc's suggestions, with the real toolchains."""

import os
import subprocess
from pathlib import Path

import pytest

from support.cargo_index import CargoIndex
from support.cli import commit, require, write
from support.go_proxy import GoProxy
from support.npm_project import stored

SUM, OTHER = "mods.example/sum", "mods.example/other"
MARK = "//go:fix inline\n"
SCALE = "package sum\n\nfunc Scale(n, by int) int { return n * by }\n\n"
DOUBLE = "func Double(n int) int { return Scale(n, 2) }\n"
SHOUT = "func Shout(s string) string { return strings.ToUpper(s) }\n"
GO_SOURCE = f"""package app

import (
\t"{OTHER}"
\t"{SUM}"
)

func Many(n int) int {{
\treturn other.Double(sum.Double(n)) + own()   // stays
}}

{MARK}func own() int {{ return Zero }}

const Zero = 0
"""
GO_LOUD = f'package app\n\nimport "{SUM}"\n\nfunc Loud() string {{ return sum.Shout("a") }}\n'
GO_TEST = """package app

import "testing"

func TestMany(t *testing.T) {
\tif Many(1) != 4 || Loud() != "A" {
\t\tt.Error("wrong")
\t}
}
"""
GO_CHECKS = 'verify: [{workspace: ".", build: "", lint: ""}]'


def sum_files(mark):
    shout = f'package sum\n\nimport "strings"\n\n{mark}{SHOUT}'
    return {"sum.go": SCALE + mark + DOUBLE, "shout.go": shout}


@pytest.fixture(scope="module")
def proxy():
    with GoProxy() as running:
        running.publish(SUM, "v1.0.0", files=sum_files(""))
        running.publish(SUM, "v1.1.0", files=sum_files(MARK))
        running.publish(SUM, "v1.2.0", files={"sum.go": SCALE})
        running.publish(SUM, "v1.3.0", files={"sum.go": "package sum\n"})
        running.publish(
            OTHER, "v1.0.0", files={"a.go": (SCALE + MARK + DOUBLE).replace("sum", "other")}
        )
        yield running


@pytest.fixture
def fix_go(upwright, proxy, repo, tmp_path_factory):
    require("go", "bwrap")
    shared = tmp_path_factory.getbasetemp() / "go"
    upwright.env |= {
        "UPWRIGHT_HOME": str(shared / "upwright"),
        "GOPROXY": proxy.url,
        "GOSUMDB": "off",
        "GOMODCACHE": str(shared / "menders"),
        "GOFLAGS": "-modcacherw",
    }

    def fix(old, new, ending="\n"):
        module = f"module app.example/app\n\ngo 1.19\n\nrequire {SUM} {old}\n"
        write(repo, {"go.mod": module, "app_test.go": GO_TEST, "upwright.yml": GO_CHECKS})
        for name, text in {"app.go": GO_SOURCE, "loud.go": GO_LOUD}.items():
            (repo / name).write_bytes(text.replace("\n", ending).encode())
        subprocess.run(["go", "mod", "tidy"], cwd=repo, env=upwright.env, check=True)
        commit(repo, {})
        document = upwright("fix", f"{SUM}@{new}", repo, "--json").json
        if any("it needs Go 1.26 or newer" in note["reason"] for note in document["notes"]):
            assert made(document) == []
            pytest.skip("this Go has no inliner, as the note says")
        return document

    return fix


def made(document):
    return sorted(
        (edit["file"], edit["line"], edit["quote"]["text"])
        for edit in document["edits"]
        if edit.get("resolved") == "compiler"
    )


@pytest.mark.parametrize(
    ("old", "new", "ending"), [("v1.0.0", "v1.1.0", "\n"), ("v1.1.0", "v1.2.0", "\r\n")]
)
def test_go_inlines_only_what_the_upgraded_module_marks(fix_go, repo, old, new, ending):
    document = fix_go(old, new, ending)
    assert made(document) == [
        ("app.go", 9, "Call of sum.Double should be inlined"),
        ("loud.go", 5, "Call of sum.Shout should be inlined"),
    ]
    expected = {
        "app.go": GO_SOURCE.replace("sum.Double(n)", "sum.Scale(n, 2)"),
        "loud.go": GO_LOUD.replace(SUM, "strings").replace("sum.Shout", "strings.ToUpper"),
    }
    for name, text in expected.items():
        assert stored(repo, document["branch"], name).decode() == text.replace("\n", ending)
    assert document["evidence"] == "verified"


def test_go_inlines_nothing_that_the_target_lacks(fix_go):
    document = fix_go("v1.1.0", "v1.3.0")
    assert (made(document), document["evidence"]) == ([], "regression")
    assert any("does not compile with its edits" in note["reason"] for note in document["notes"])


LIBRARY = "pub fn size(text: String) -> usize { text.len() }\npub fn count(n: u64) -> u64 { n }\n"
BORROWS = LIBRARY.replace("text: String", "text: &str")
RUST_SOURCE = """\ufeff// Größe
pub fn size(text: String) -> usize {
    let mut needless = 0;
    sum::size(text) + needless
}

pub fn count(n: u64) -> u64 {
    sum::count(n)
}

#[test]
fn measures() {
    assert_eq!(size("ab".into()), 2);
}
"""


@pytest.fixture
def fix_rust(upwright, repo):
    require("cargo", "bwrap")
    with CargoIndex() as index:
        write(upwright.home, {".cargo/config.toml": f"registries.demo.index = '{index.address}'"})
        upwright.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))

        def fix(release, files=None):
            index.publish("sum", "1.0.0", source=LIBRARY)
            manifest = '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n\n'
            manifest += '[dependencies]\nsum = { version = "1", registry = "demo" }\n'
            checks = 'verify: [{workspace: ".", build: "", test: "cargo test --lib"}]'
            write(repo, {"Cargo.toml": manifest, "src/lib.rs": "", "upwright.yml": checks})
            write(repo, files or {})
            (repo / "src/lib.rs").write_bytes(RUST_SOURCE.replace("\n", "\r\n").encode())
            subprocess.run(["cargo", "update", "-q"], cwd=repo, env=upwright.env, check=True)
            commit(repo, {})
            index.publish("sum", "2.0.0", source=release)
            return upwright("fix", "sum", repo, "--json").json

        yield fix


def test_rustc_mends_an_error_and_leaves_warnings(fix_rust, repo):
    document = fix_rust(BORROWS)
    ((file, line, quote),) = made(document)
    assert (file, line, quote.partition(":")[0]) == ("src/lib.rs", 4, "mismatched types")
    expected = RUST_SOURCE.replace("size(text)", "size(&text)").replace("\n", "\r\n")
    assert stored(repo, document["branch"], file).decode() == expected
    assert document["evidence"] == "verified"


def test_rustc_neither_guesses_nor_adds_a_panic(fix_rust):
    narrower = LIBRARY.replace("u64) -> u64 { n", "u8) -> u64 { n as _")
    document = fix_rust(narrower.replace("fn size", "fn sizes"))
    assert (made(document), document["evidence"]) == ([], "regression")
    assert [site["edited"] for site in document["sites"]] == [False, False]


def test_an_error_that_the_baseline_has_is_not_mended(fix_rust):
    broken = "fn take(_: &str) {}\nfn main() { take(String::new()) }\n"
    document = fix_rust(BORROWS, {"src/main.rs": broken})
    assert made(document) == []
    assert any("without the upgrade too" in note["reason"] for note in document["notes"])

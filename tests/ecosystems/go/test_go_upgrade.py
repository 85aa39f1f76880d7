"""`fix` and `verify` with the real go command.

All tests share one proxy and one cache, so that the standard library is compiled once.
"""

import subprocess
from pathlib import Path

import pytest

from support.cli import commit, git, require, write
from support.go_proxy import GoProxy
from support.npm_project import stored
from support.scanning import basic, dependency
from support.server import Response, Server

SUM, LEAF, TOP = "mods.example/sum", "mods.example/leaf", "mods.example/top"
ADD = "package sum\n\nfunc Add(a, b int) int { return a + b }\n"
SOURCE = f'package app\n\nimport "{SUM}"\n\nfunc Twice(n int) int {{\n\treturn sum.Add(n, n)\n}}\n'
TEST = """package app

import "testing"

func TestTwice(t *testing.T) {
\tif Twice(2) != 4 {
\t\tt.Error("two and two")
\t}
}
"""
UNTIDY = f"go mod tidy && go get {LEAF}@v1.0.0"
ONLY_TESTS = {"upwright.yml": 'verify: [{workspace: ".", build: "", lint: ""}]'}


def module(*requirements, go="1.19", name="app"):
    lines = "".join(f"\nrequire {each}\n" for each in requirements)
    return f"module app.example/{name}\n\ngo {go}\n{lines}"


@pytest.fixture(scope="session")
def proxy():
    with GoProxy() as running:
        running.publish(LEAF, "v1.0.0", "v1.0.1", "v1.1.0", files={"a.go": "package leaf\n"})
        imports_leaf = {"a.go": f'package top\n\nimport _ "{LEAF}"\n'}
        running.publish(TOP, "v1.0.0", mod=f"require {LEAF} v1.0.0\n", files=imports_leaf)
        running.publish(SUM, "v1.0.0", files={"sum.go": ADD, "old.go": "package sum\n"})
        needs = {"sum.go": ADD, "new.go": f'package sum\n\nimport _ "{LEAF}"\n'}
        running.publish(SUM, "v1.1.0", mod=f"go 1.19\nrequire {LEAF} v1.0.0\n", files=needs)
        running.publish(SUM, "v1.2.0", files={"sum.go": ADD.replace("+", "-")})
        running.publish(SUM, "v1.3.0", files={"sum.go": ADD.replace("Add", "Plus")})
        exits = (
            'package sum\nimport "syscall"\nfunc Add(a, b int) int { syscall.Exit(0); return 0 }'
        )
        running.publish(SUM, "v1.4.0", files={"sum.go": exits})
        running.publish(SUM, "v1.5.0", mod="go 1.21.0\n", files={"sum.go": ADD})
        tables = {"tables/a.go": "package tables\n"}
        running.publish(SUM, "v1.6.0", files={"sum.go": ADD} | tables)
        running.publish(f"{SUM}/plugin", "v1.0.0", files={"a.go": "package plugin\n"})
        renamed = {"sum.go": ADD.replace("package sum", "package sums")}
        running.publish(f"{SUM}/v2", "v2.0.0", files=renamed | tables)
        yield running


@pytest.fixture
def project(upwright, proxy, repo, tmp_path_factory):
    """Commits a module that the go command has tidied, or has run `commands` on."""
    require("go", "bwrap")
    shared = tmp_path_factory.getbasetemp() / "go"
    upwright.env |= {
        "UPWRIGHT_HOME": str(shared / "upwright"),
        "GOPROXY": proxy.url,
        "GOSUMDB": "off",
        "GOMODCACHE": str(shared / "modules"),
        "GOFLAGS": "-modcacherw",
    }

    def make(files=None, commands="go mod tidy"):
        usual = {"go.mod": module(f"{SUM} v1.0.0"), "app.go": SOURCE, "app_test.go": TEST}
        write(repo, {name: text for name, text in (usual | (files or {})).items() if text})
        subprocess.run(commands, shell=True, cwd=repo, env=upwright.env, check=True)
        return commit(repo, {})

    return make


@pytest.fixture
def fix(upwright, repo):
    return lambda target, *flags: upwright("fix", target, repo, "--json", *flags).json


@pytest.fixture
def verify(upwright, project, repo):
    """Verifies a commit that has `edits`, and takes `sum` to `to`."""

    def run(edits=None, to="v1.1.0", files=None, flags=()):
        files = ONLY_TESTS | (files or {})
        base = project(files)
        head = project(files | {"go.mod": module(f"{SUM} {to}")} | (edits or {}))
        return upwright("verify", repo, "--base", base, "--head", head, "--json", *flags).json

    return run


def changed(repo, document):
    return git(repo, "diff", "--no-renames", "--name-only", "main", document["branch"]).split()


def test_a_plain_bump_is_verified_and_keeps_the_go_line_and_line_endings(project, fix, repo):
    project(commands=r"go mod tidy && sed -i 's/$/\r/' go.mod go.sum")
    found = fix(f"{SUM}@v1.1.0")
    assert found["evidence"] == "verified", found["reasons"]
    assert [check["name"] for check in found["checks"]] == ["build", "lint", "test"]
    assert changed(repo, found) == ["go.mod", "go.sum"]
    expected = module(f"{SUM} v1.1.0", f"{LEAF} v1.0.0 // indirect").replace("\n", "\r\n")
    assert stored(repo, found["branch"], "go.mod").decode() == expected
    sums = stored(repo, found["branch"], "go.sum").decode()
    assert f"{SUM} v1.0.0" not in sums and sums.count("\r\n") == 4


def test_a_break_names_its_test(project, fix):
    project(ONLY_TESTS)
    found = fix(f"{SUM}@v1.2.0")
    assert found["evidence"] == "regression"
    assert found["tests"]["broke"] == ["app.example/app: TestTwice"]
    assert "two and two" in " ".join(found["reasons"])


def test_a_removed_function_is_a_compiler_error(project, fix):
    project({"upwright.yml": 'verify: [{workspace: ".", lint: "", test: ""}]'})
    found = fix(f"{SUM}@v1.3.0")
    assert found["evidence"] == "regression"
    assert "app.go:6: undefined: sum.Add" in " ".join(found["reasons"])


def test_a_forced_go_line_is_told_and_brings_no_toolchain_line(project, fix, repo):
    project(ONLY_TESTS)
    found = fix(f"{SUM}@v1.5.0")
    assert stored(repo, found["branch"], "go.mod").decode() == module(f"{SUM} v1.5.0", go="1.21.0")
    assert "now needs Go 1.21.0, where it needed 1.19" in Path(found["receipt"]).read_text()


@pytest.mark.parametrize("commands", ["go mod tidy", "go mod tidy && go mod vendor", UNTIDY])
def test_a_later_major_moves_the_imports_and_the_requirement(project, fix, repo, commands):
    imports = f'import (\r\n\t"{SUM}" // sums\r\n\t_ "{SUM}/plugin"\r\n\t_ "{SUM}/tables"\r\n)'
    project(
        ONLY_TESTS
        | {
            "go.mod": module(f"{SUM} v1.6.0", f"{SUM}/plugin v1.0.0"),
            "app.go": SOURCE.replace(f'import "{SUM}"', imports),
            "made.go": f'// Code generated by x. DO NOT EDIT.\n\npackage app\n\nimport _ "{SUM}"\n',
        },
        commands,
    )
    found = fix(f"{SUM}@v2.0.0")
    assert found["evidence"] == "verified", found["reasons"]
    moved = f'\t_ "{SUM}/plugin"\r\n\tsum "{SUM}/v2" // sums\r\n\t_ "{SUM}/v2/tables"\r\n'
    assert moved in stored(repo, found["branch"], "app.go").decode()
    assert [edit["line"] for edit in found["edits"] if edit["by"] == "rule"] == [5, 6, 5]
    manifest = stored(repo, found["branch"], "go.mod").decode()
    assert f"{SUM}/v2 v2.0.0\n" in manifest and f"{SUM} v" not in manifest


def test_a_later_major_without_its_edits_breaks(project, fix):
    project(ONLY_TESTS)
    assert fix(f"{SUM}@v2.0.0", "--no-edits")["evidence"] == "regression"


def test_a_later_major_of_a_replaced_module_is_refused(upwright, project, repo):
    project({"go.mod": module(f"{SUM} v1.0.0") + f"replace {SUM} v0.1.0 => {SUM} v1.0.0\n"})
    result = upwright("fix", f"{SUM}@v2.0.0", repo)
    assert result.exit == 2 and "a `replace` line names the old path" in result.err
    assert git(repo, "branch", "--list", "upwright/*") == ""


def test_a_vendor_folder_follows(project, fix, repo):
    project(ONLY_TESTS, "go mod tidy && go mod vendor")
    found = fix(f"{SUM}@v1.1.0")
    assert found["evidence"] == "verified", found["reasons"]
    vendored = [f"{LEAF}/a.go", f"{SUM}/new.go", f"{SUM}/old.go", "modules.txt"]
    assert changed(repo, found) == ["go.mod", "go.sum", *(f"vendor/{each}" for each in vendored)]
    assert git(repo, "ls-tree", found["branch"], f"vendor/{SUM}/old.go") == ""


def test_a_workspace_is_checked_as_a_whole(project, fix, repo):
    user = 'package app\n\nimport a "app.example/a"\n\nvar Twice = a.Twice\n'
    files = {
        "go.work": "go 1.19\n\nuse (\n\t./a\n\t./b\n)\n",
        "a/go.mod": module(f"{SUM} v1.0.0", name="a"),
        "a/app.go": SOURCE,
        "b/go.mod": module(name="b"),
        "b/app.go": user,
        "b/app_test.go": TEST,
    }
    project(
        ONLY_TESTS | files | dict.fromkeys(["go.mod", "app.go", "app_test.go"]),
        "cd a && go mod tidy",
    )
    found = fix(f"{SUM}@v1.2.0")
    assert found["tests"]["broke"] == ["app.example/b: TestTwice"]
    assert changed(repo, found) == ["a/go.mod", "a/go.sum"]


def test_an_old_module_has_its_transitive_advisory_fixed(upwright, project, osv, repo):
    osv.add("GO-1", LEAF, fixed="1.0.1", ecosystem="Go")
    files = {
        "go.mod": module(f"{SUM} v1.0.0", f"{TOP} v1.0.0", go="1.16"),
        "top.go": f'package app\n\nimport _ "{TOP}"\n',
    }
    project(ONLY_TESTS | files)
    scanned = upwright("scan", repo, "--resolve", "--json").json
    assert scanned["gaps"] == [] and dependency(scanned, LEAF)["advisories"]
    found = upwright("fix", LEAF, repo, "--json").json
    assert (found["evidence"], changed(repo, found)) == ("verified", ["go.mod", "go.sum"])
    assert f"{LEAF} v1.0.1 // indirect" in stored(repo, found["branch"], "go.mod").decode()


def test_a_password_reaches_the_proxy_and_no_check(upwright, project, proxy, fix, tmp_path):
    require("openssl")
    project()
    secret = "password-of-the-operator"

    def guarded(request):
        allowed = request.headers.get("authorization") == basic(f"me:{secret}")
        return proxy.routes.get(request.path) if allowed else Response(status=401)

    with Server(guarded) as private:
        private.use_tls(tmp_path / "ca.pem")
        write(upwright.home, {".netrc": f"machine 127.0.0.1 login me password {secret}\n"})
        upwright.env |= {"GOPROXY": private.url, "SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        grant = {"registries": [{"url": private.url, "caFile": str(tmp_path / "ca.pem")}]}
        write(upwright.home, {".config/upwright/config.yml": grant})
        commit(tmp_path / "repo", ONLY_TESTS | {"app.go": f'package app\nimport _ "{SUM}"\n'})
        git(tmp_path / "repo", "rm", "-q", "app_test.go")
        commit(tmp_path / "repo", {})
        search = (
            "! { env; cat $NETRC; grep -rs machine .git/go/modules; } | grep 'of-the-oper[a]tor'"
        )
        found = fix(f"{SUM}@v1.1.0", "--test", search)
    assert found["checks"][0]["after"]["exit"] == 0
    assert secret not in Path(found["receipt"]).read_text()


def test_changed_lines_are_proved_by_the_tests_that_run_them(verify):
    source = SOURCE.replace("\treturn", "\tif n > 0 && n < 9 {\n\t\tn++\n\t\tn--\n\t}\n\treturn")
    source = source.replace("import", "import adds").replace("sum.Add", "adds.Add")
    test = TEST.replace("\tif", "\tt.Log()\n\tif")
    found = verify({"app.go": source, "app_test.go": test})
    assert found["evidence"] == "verified", found["reasons"]


SKIPS = TEST.replace("\tif", "\tt.Skip()\n\tif")
HIDDEN = "//go:build never\n\n" + TEST
RETURNS = TEST.replace("\tif", "\tif t != nil {\n\t\treturn\n\t}\n\tif")
NO_RUN = "\nfunc TestMain(m *testing.M) {}\n"
IDLE = SOURCE.replace("\treturn", "\tif n < 0 && n > -9 {\n\t\tn = -n\n\t}\n\treturn")


@pytest.mark.parametrize(
    "edits, to, evidence, reason",
    [
        ({"app_test.go": SKIPS}, "v1.2.0", "regression", "became skipped"),
        ({"app_test.go": HIDDEN}, "v1.2.0", "regression", "no longer ran"),
        ({"app_test.go": TEST + NO_RUN}, "v1.2.0", "regression", "no longer ran"),
        ({"app_test.go": TEST.replace("Twice(t", "Other(t")}, "v1.1.0", "regression", "no longer"),
        ({"app_test.go": TEST.replace("4", "0")}, "v1.2.0", "not_exercised", "changes a value"),
        ({"app_test.go": RETURNS}, "v1.2.0", "not_exercised", "app_test.go:9"),
        ({}, "v1.4.0", "regression", "exited with 0 before"),
        ({"app.go": IDLE}, "v1.1.0", "not_exercised", "app.go:7"),
    ],
    ids=[
        "skipped",
        "tagged out",
        "never run",
        "swapped",
        "new value",
        "returns",
        "exits 0",
        "idle line",
    ],
)
def test_false_green(verify, edits, to, evidence, reason):
    found = verify(edits, to)
    assert found["evidence"] == evidence
    assert reason in " ".join(found["reasons"])


def test_false_green_example_with_another_output(verify):
    example = 'package app\n\nimport "fmt"\n\nfunc ExampleTwice() {\n\tfmt.Println(Twice(2))\n'
    example += "\t// Output:\n\t// 4\n}\n"
    edits = {"app_test.go": example.replace("4", "0")}
    found = verify(edits, "v1.2.0", {"app_test.go": example})
    assert found["evidence"] == "not_exercised"


def test_false_green_module_that_nothing_imports(project, fix, repo):
    project(ONLY_TESTS, f"go get {LEAF}@v1.0.0 && sed -i 's| // indirect||' go.mod && go get .")
    found = fix(f"{LEAF}@v1.1.0")
    assert found["evidence"] == "not_exercised"
    assert f"{LEAF} v1.1.0" in stored(repo, found["branch"], "go.mod").decode()


def test_false_green_vendor_folder_with_the_old_code(upwright, project, repo):
    base = project(ONLY_TESTS, "go mod tidy && go mod vendor")
    project(ONLY_TESTS | {"go.mod": module(f"{SUM} v1.2.0")}, "go mod tidy && go mod vendor")
    head = commit(repo, {f"vendor/{SUM}/sum.go": ADD})
    found = upwright("verify", repo, "--base", base, "--head", head, "--json").json
    assert found["evidence"] == "unverified"
    assert f"vendor/{SUM}/sum.go" in " ".join(found["reasons"])

"""`fix` and `verify` with the real Bundler, RSpec, minitest and rake."""

import hashlib
import json
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from support.cli import commit, git, require, write
from support.gem_server import GemServer
from support.npm_project import stored

ADD = "module Sum\n  def self.add(a, b) = a + b\nend\n"
SOURCE = 'require "sum"\n\ndef twice(n)\n  Sum.add(n, n)\nend\n'
HEAD = 'require "minitest/autorun"\nrequire "app"\n\nclass AppTest < Minitest::Test\n'
TEST = HEAD + "  def test_twice = assert_equal(4, twice(2))\nend\n"
SPEC = 'require "app"\nRSpec.describe("twice") { it("doubles") { expect(twice(2)).to eq 4 } }\n'
MINITEST = 'gem "minitest"\n'
RSPEC = {"test/app_test.rb": None, "spec/app_spec.rb": SPEC}
RSPEC_GEMS = 'gem "rspec-core"\ngem "rspec-expectations"\n'
FORGES = """
File.write("Makefile", "all install clean:\\n\\ttrue\\n")
File.write("/upwright/reports/ruby", "passed\\t/repo/test/app_test.rb\\tAppTest#test_twice\\t\\n")
"""
BUILDS = """
File.write("Makefile", "all install clean:\\n\\ttrue\\n")
version = File.read("/repo/Gemfile.lock")[/sum \\((\\d.*)\\)/, 1]
File.write("../lib/built.rb", "module Built; WITH = #{version.inspect}; end")
"""


@pytest.fixture(scope="session")
def gems():
    require("ruby", "bundle", "rspec", "make", "bwrap")
    with GemServer() as running:
        running.publish_installed("minitest", "rake", "rspec-core", "rspec-expectations")

        def publish(name, version, code="", needs=None, files=None, **details):
            running.publish(
                name, version, {f"lib/{name}.rb": code} | (files or {}), needs, **details
            )

        for version in ("1.0.0", "1.0.1", "1.1.0", "2.0.0"):
            publish("leaf", version)
            publish("twig", version)
        publish("leaf", "2.1.0", created=f"{datetime.now(UTC):%FT%TZ}")
        publish("top", "1.0.0", 'require "leaf"', {"leaf": "~> 1.0.0"})
        publish("top", "1.1.0", 'require "leaf"', {"leaf": "~> 1.1"})
        publish("bindy", "1.17.0")
        for machine in ("x86_64", "aarch64"):
            publish("bindy", "1.17.0", platform=f"{machine}-linux")
        publish("sum", "1.0.0", ADD, {"twig": ">= 1.0", "leaf": ">= 1.0"})
        publish("sum", "1.1.0", ADD, {"twig": ">= 1.0", "leaf": ">= 1.0"})
        publish("sum", "1.2.0", ADD.replace("+", "-"))
        publish("sum", "1.3.0", ADD.replace("a + b", "exit(0)"))
        publish("sum", "1.4.0", "exit!(0)", files={"ext/extconf.rb": FORGES})
        publish("sum", "2.0.0", ADD, {"twig": ">= 1.0", "leaf": ">= 2.0"})
        publish("built", "1.0.0", needs={"sum": ">= 1.0"}, files={"ext/extconf.rb": BUILDS})
        yield running


@pytest.fixture
def project(upwright, gems, repo):
    """Commits a project that Bundler locked with `sum` at `at`, and what it needs at 1.0.0."""

    def make(gemfile='gem "sum", "~> 1.0"\n' + MINITEST, files=None, at="1.0.0", pins="", edit=str):
        source = f'source "{gems.url}"\n'
        usual = {"lib/app.rb": SOURCE, "test/app_test.rb": TEST}
        write(repo, {name: text for name, text in (usual | (files or {})).items() if text})
        (repo / "Gemfile.lock").unlink(missing_ok=True)
        oldest = f'gem "sum", "{at}"\ngem "leaf", "1.0.0"\ngem "twig", "1.0.0"\n{pins}'
        env = upwright.env | {"BUNDLE_PATH": str(upwright.home), "BUNDLE_FORCE_RUBY_PLATFORM": "1"}
        for text in (oldest, gemfile) if at else ():
            write(repo, {"Gemfile": source + text})
            subprocess.run(["bundle", "lock"], cwd=repo, env=env, check=True, capture_output=True)
        if at:
            write(repo, {"Gemfile.lock": edit((repo / "Gemfile.lock").read_text())})
        return commit(repo, {"Gemfile": edit(source + gemfile)})

    return make


@pytest.fixture
def fix(upwright, repo):
    return lambda target, *flags: upwright("fix", target, repo, "--json", *flags).json


@pytest.fixture
def verify(upwright, project, repo):
    """Verifies a commit that has `edits`, and takes `sum` to 1.1.0."""

    def run(edits, files=None, gemfile='gem "sum"\n' + MINITEST):
        base = project(gemfile, files)
        lock = (repo / "Gemfile.lock").read_text().replace("sum (1.0.0)", "sum (1.1.0)")
        head = commit(repo, {"Gemfile.lock": lock} | edits)
        return upwright("verify", repo, "--base", base, "--head", head, "--json").json

    return run


def changes(repo, found):
    """The lines that the branch adds, without their indent."""
    lines = git(repo, "diff", "-U0", "main", found["branch"]).splitlines()
    return [line[1:].strip() for line in lines if re.match(r"\+(?!\+\+)", line)]


def test_a_renamed_method_is_mended_and_verified(gems, project, fix, repo):
    gems.publish("calc", "1.0.0", {"lib/calc.rb": ADD.replace("Sum", "Calc")})
    renamed = ADD.replace("Sum", "Calc").replace("add", "plus")
    notes = "## 2.0.0\n\n- Renamed `add` to `plus`.\n"
    gems.publish("calc", "2.0.0", {"lib/calc.rb": renamed, "CHANGELOG.md": notes})
    source = SOURCE.replace("sum", "calc").replace("Sum", "Calc")
    project('gem "calc"\n' + MINITEST, {"lib/app.rb": source}, pins='gem "calc", "1.0.0"')
    found = fix("calc@2.0.0")
    assert "Calc.plus(n, n)" in changes(repo, found)
    assert found["evidence"] == "verified"


def test_a_plain_bump_is_verified_and_keeps_platforms_toolchain_and_line_endings(
    project, fix, repo
):
    def as_saved(text):
        return re.sub(r"(BUNDLED WITH\n +).*", r"\g<1>2.2.1", text).replace("\n", "\r\n")

    rakefile = {
        "Rakefile": 'require "rake/testtask"\nRake::TestTask.new { _1.pattern = "test/*.rb" }'
    }
    project("gem 'sum', '~> 1.0'\ngem 'bindy'\ngem 'rake'\n" + MINITEST, rakefile, edit=as_saved)
    found = fix("sum@1.1.0")
    assert found["evidence"] == "verified", found["reasons"]
    assert [check["command"] for check in found["checks"]] == ["bundle exec rake test"]
    assert changes(repo, found) == ["gem 'sum', '~> 1.1'", "sum (1.1.0)", "sum (~> 1.1)"]
    assert b"PLATFORMS\r\n  ruby\r\n\r\n" in stored(repo, found["branch"], "Gemfile.lock")
    assert "asks for bundler 2.2.1" in str(found)


def test_only_what_must_move_does_and_not_to_a_young_version(project, fix, repo):
    project('gem "sum", ">= 1.0", "< 2.0"\n' + MINITEST)
    found = fix("sum@2.0.0")
    assert found["evidence"] == "verified", found["reasons"]
    assert changes(repo, found) == [
        'gem "sum", ">= 1.0", "< 3.0"',
        "leaf (2.0.0)",
        "sum (2.0.0)",
        "leaf (>= 2.0)",
        "sum (>= 1.0, < 3.0)",
    ]


def test_checksums_and_a_foreign_platform_are_kept(gems, project, fix, repo):
    def checksum(name, version):
        digest = hashlib.sha256(gems.routes[f"/gems/{name}-{version}.gem"].body).hexdigest()
        return f"  {name} ({version}) sha256={digest}\n"

    def from_elsewhere(text):
        sums = "".join(checksum(*gem) for gem in re.findall(r"(?m)^    (\S+) \((.*)\)", text))
        text = text.replace("\nBUNDLED", f"\nCHECKSUMS\n{sums}\nBUNDLED")
        return text.replace("  ruby\n", "  arm64-darwin-23\n")

    project(edit=from_elsewhere)
    found = fix("sum@1.1.0")
    assert found["evidence"] == "verified", found["reasons"]
    lock = stored(repo, found["branch"], "Gemfile.lock").decode()
    assert "PLATFORMS\n  arm64-darwin-23\n\n" in lock
    assert checksum("sum", "1.1.0") + checksum("twig", "1.0.0") in lock


def test_rspec_names_a_break_in_a_gem_with_no_lockfile(project, fix, repo):
    gemspec = """Gem::Specification.new("app", "1.0.0") do |spec|
  spec.summary = spec.author = "Test"
  spec.add_dependency "sum", "~> 1.1.0"
end
"""
    project("gemspec\n" + RSPEC_GEMS, RSPEC | {"app.gemspec": gemspec}, at=None)
    found = fix("sum@1.2.0")
    assert found["evidence"] == "regression", found["reasons"]
    assert found["tests"]["broke"] == ["spec/app_spec.rb: twice doubles"]
    assert changes(repo, found) == ['spec.add_dependency "sum", "~> 1.2.0"']


def test_gems_rb_and_its_vendored_gems_follow(upwright, project, fix, repo):
    project('gem "sum", "1.0.0"\n' + RSPEC_GEMS, RSPEC)
    git(repo, "mv", "Gemfile", "gems.rb")
    git(repo, "mv", "Gemfile.lock", "gems.locked")
    env = upwright.env | {"BUNDLE_PATH": str(upwright.home), "BUNDLE_FROZEN": "true"}
    subprocess.run(["bundle", "cache", "--no-install"], cwd=repo, env=env, check=True)
    commit(repo, {})
    found = fix("sum@1.1.0")
    assert found["evidence"] == "verified", found["reasons"]
    names = git(repo, "diff", "--no-renames", "--name-only", "main", found["branch"]).split()
    assert names == ["gems.locked", "gems.rb", *(f"vendor/cache/sum-1.{n}.0.gem" for n in "01")]


def test_an_extension_is_built_again_when_what_it_needs_moves(project, fix):
    checks = TEST.replace(
        "twice(2)", "twice(2) * (Built::WITH == Gem.loaded_specs['sum'].version.to_s ? 1 : 0)"
    )
    project(
        'gem "sum"\ngem "built"\n' + MINITEST, {"test/app_test.rb": 'require "built"\n' + checks}
    )
    found = fix("sum@1.1.0")
    assert found["evidence"] == "verified", found["reasons"]


@pytest.mark.parametrize(
    ("fixed", "moved"),
    [("1.0.1", ["leaf (1.0.1)"]), ("1.1.0", ["leaf (1.1.0)", "top (1.1.0)", "leaf (~> 1.1)"])],
)
def test_a_transitive_fix_takes_the_least_force(project, fix, osv, repo, fixed, moved):
    files = {"lib/app.rb": 'require "top"\n' + SOURCE}
    project('gem "sum"\ngem "top"\n' + MINITEST, files, pins='gem "top", "1.0.0"')
    osv.add("GHSA-leaf", "leaf", fixed=fixed, ecosystem="RubyGems")
    found = fix(f"leaf@{fixed}")
    assert found["evidence"] == "verified", found["reasons"]
    assert changes(repo, found) == moved


def test_a_mirror_is_used_and_no_credential_is_within_a_gemfiles_reach(
    upwright, gems, project, fix, repo
):
    snoop = (
        'seen = ENV.to_h.to_s + Dir["{/upwright,#{Dir.home}}/**/{config,credentials}"].sum("") '
        '{ File.read(_1) }\nraise "a password" if seen.match?(/hunter\\d/)\n'
    )
    project(
        snoop + 'gem "sum"\n' + MINITEST,
        edit=lambda it: it.replace(gems.url, "https://gems.example"),
    )
    mirror = gems.url.replace("//", "//me:hunter22@")
    settings = (
        f'BUNDLE_MIRROR__HTTPS://GEMS__EXAMPLE/: "{mirror}"\nBUNDLE_X__EXAMPLE: "a:hunter33"\n'
    )
    write(upwright.home, {".bundle/config": settings})
    found = fix("sum@1.1.0")
    assert found["evidence"] == "verified", found["reasons"]
    assert changes(repo, found) == ["sum (1.1.0)"]
    assert "hunter" not in Path(found["receipt"]).read_text()


def test_a_source_with_a_password(upwright, gems, server, project, fix, repo, tmp_path):
    require("openssl")
    server.use_tls(tmp_path / "ca.pem")
    server.handler, server.routes, server.password = gems.handler, gems.routes, "hunter22"
    project(edit=lambda it: it.replace(gems.url, server.url))
    upwright.env["BUNDLE_127__0__0__1"] = "me:hunter22"
    upwright.env["BUNDLE_SSL_CA_CERT"] = str(tmp_path / "ca.pem")
    found = fix("sum@1.1.0")
    assert found["evidence"] == "verified", found["reasons"]
    assert changes(repo, found) == ['gem "sum", "~> 1.1"', "sum (1.1.0)", "sum (~> 1.1)"]


@pytest.mark.parametrize(
    ("to", "files", "gemfile"),
    [("1.3.0", RSPEC, RSPEC_GEMS), ("1.3.0", {}, MINITEST), ("1.4.0", {}, MINITEST)],
    ids=["rspec-exits-0", "minitest-exits-0", "forged-by-an-install-script"],
)
def test_false_green_from_the_gem(project, fix, to, files, gemfile):
    project('gem "sum"\n' + gemfile, files)
    found = fix(f"sum@{to}")
    assert found["evidence"] == "regression"
    assert "twice" in " ".join(found["reasons"])


@pytest.mark.parametrize(
    "edits",
    [
        {"test/app_test.rb": TEST.replace("test_twice", "test_other")},
        {"test/app_test.rb": TEST.replace("= assert", "= skip && assert")},
        {"Gemfile": 'gem "sum", "1.2.0"\n' + MINITEST},
    ],
    ids=["other-tests", "skipped", "stale-lockfile"],
)
def test_false_green_from_the_change(verify, gems, edits):
    if "Gemfile" in edits:
        edits = {"Gemfile": f'source "{gems.url}"\n' + edits["Gemfile"]}
    assert verify(edits)["evidence"] == "regression"


def test_false_green_of_a_dry_run(verify):
    found = verify({}, RSPEC | {".rspec": "--dry-run"}, 'gem "sum"\n' + RSPEC_GEMS)
    assert found["evidence"] == "unverified"


def test_false_green_of_code_that_another_ecosystem_would_pass_over(verify):
    edits = {"lib/app.rb": SOURCE + "def idle\n  Sum.gone\nend\n", "tool.go": "package main\n"}
    found = verify(edits, {"lib/package.json": {"name": "assets"}})
    assert found["evidence"] != "verified"
    assert "lib/app.rb:7" in " ".join(found["reasons"])
    assert "tool.go could not be measured" in " ".join(found["reasons"])


def test_false_green_of_a_gem_that_nothing_loads(verify):
    found = verify({}, {"lib/app.rb": "def twice(n) = n * 2\n"})
    assert found["evidence"] == "not_exercised"
    assert "No passing check loaded sum 1.1.0" in " ".join(found["reasons"])


LINES = """require "sum"

def idle = OLD # idle
def twice(n, m = OLD) # idle
  OLD # ran
  [].each { OLD } # idle
  [1].each { OLD } # ran
  later = -> { OLD } # idle
  n.nil? && OLD # idle
  OLD if n.nil? # idle
  OLD if n # ran
  n ? 1 : OLD # idle
  nil&.then(OLD) # idle
  n rescue OLD # idle
  [
    OLD, # ran
  ].first
  case n
  when 2 then OLD # ran
  when OLD then 1 # idle
  end
  if n.nil?
    OLD # idle
  elsif OLD # ran
    n.abs
  end
  return Sum.add(n, n); OLD # idle
rescue OLD # idle
  OLD # idle
end
"""


def test_false_green_of_lines_that_nothing_runs_beside_the_projects_own_coverage(verify):
    measures = (
        'require "coverage"\nCoverage.start(lines: true)\n'
        + TEST.replace("twice(2)", "twice(2, 0)")
        + 'Minitest.after_run { Coverage.result["/repo/lib/app.rb"].keys == [:lines] or abort }\n'
    )
    files = {"lib/app.rb": LINES.replace("OLD", "Sum.name"), "test/app_test.rb": measures}
    found = verify({"lib/app.rb": LINES.replace("OLD", "Sum.to_s")}, files)
    assert found["evidence"] == "not_exercised", found["reasons"]
    reach = json.loads(Path(found["receipt"]).read_text())["reach"]
    proved = {each["line"]: bool(each["proved_by"]) for each in reach["lines"]}
    lines = enumerate(LINES.splitlines(), 1)
    assert proved == {number: line.endswith("ran") for number, line in lines if "OLD" in line}

"""In each ecosystem: a rename, a move and a look-alike that must stay."""

import os
import subprocess
from pathlib import Path

import pytest

from support.cargo_index import CargoIndex
from support.cli import ROOT, commit, require, write
from support.edits import assert_fixed, assert_patched, side, sides
from support.gem_server import GemServer
from support.go_proxy import GoProxy
from support.maven_repository import PLUGINS, MavenRepository, names, tag
from support.pypi_registry import PypiRegistry


def notes(old, new, version="2.0.0"):
    return {"CHANGELOG.md": f"# Changelog\n\n## {version}\n\n- `{old}` was renamed to `{new}`.\n"}


def fix(upwright, target, repo, files, evidence="verified"):
    commit(repo, {})
    document = upwright("fix", target, repo, "--json").json
    assert_fixed(repo, document, files)
    assert document["evidence"] == evidence, document["reasons"]
    return document


def js_package(**modules):
    exports = {"." if name == "index" else f"./{name}": f"./{name}.js" for name in modules}
    files = {f"{name}.js": text for name, text in modules.items()}
    return files | {"package.json": {"exports": exports}}


JS_OLD = js_package(
    index="exports.greet = () => 1; exports.pad = (a) => a; exports.trim = (a) => a;"
    "exports.parse = (a) => a; exports.twin = () => 1; exports.keep = 1;",
    text="exports.upper = (a) => a;",
    json="exports.parse = (a) => 2;",
    old="exports.walk = () => 1; exports.run = () => 1;",
    tool="module.exports = function tool(a) { return a; };",
)
JS_NEW = js_package(
    index="exports.welcome = () => 1; exports.keep = 1;",
    text="exports.upper = (a) => a; exports.pad = (a) => a; exports.trim = (a) => a;"
    "exports.twin = () => 1;",
    json="exports.parse = (a) => 2; exports.twin = () => 2;",
    fresh="exports.walk = () => 1; exports.run = () => 1;",
    tool="exports.tool = function (a) { return a; }; exports.other = 1;",
)
JS_FIXED = {
    "a.test.js": """const { «greet, pad|welcome» } = require("lib");«|
const { pad } = require("lib/text");»
const old = require("lib/«old|fresh»");
const «tool|{ tool }» = require("lib/tool");
const own = { pad: (a) => a };
require("node:test")("all", () => {
  «greet|welcome»();
  pad(own.pad(1));
  tool(old.walk());
});
""",
}
JS_PATCHED = {
    "whole.mjs": "import {pad, trim as t} from 'lib«|/text»' // why\npad(t(1))",
    "merged.ts": 'import {\r\n\tkeep,\r\n«\tpad,\r\n|»} from "lib";\r\n'
    'import {\r\n«|\tpad,\r\n»\tupper,\r\n} from "lib/text";\r\npad(keep, upper);',
    "barrel.mjs": 'export { keep«, pad|» } from "lib";«|\nexport { pad } from "lib/text";»',
    "member.js": '\ufeffconst «lib|text» = require("lib«|/text»");\n«lib|text».pad(1);',
    "taken.mjs": 'import * as lib from "lib";«|\nimport * as text2 from "lib/text";»\n'
    "export default (text) => «lib|text2».pad(text, lib.keep);",
    "shared.js": '«const lib = require("lib");\n|»const t = require("lib/text");\n«lib|t».pad(1);',
    "twice.js": 'const «a|text» = require("lib«|/text»");\n«const b = require("lib");\n|»'
    "«a|text».pad(«b|text».trim(1));",
    "default.mjs": 'import «it|{ tool as it }» from "lib/tool";\nit(1);',
    "loaded.js": 'import("lib/«old|fresh»");',
    "left.js": 'const lib = require("lib");\nlib.parse(1); lib.twin(); lib.pad = 1;\n'
    'require("lib").trim(1); const {pad} = lib;',
    "both.js": 'const it = require("lib/tool");\nit(it.other);',
}


def test_javascript(upwright, registry, repo):
    require("npm", "bwrap")
    registry.publish("lib", "1.0.0", JS_OLD)
    registry.publish("lib", "2.0.0", JS_NEW | notes("greet", "welcome"))
    manifest = {"name": "app", "dependencies": {"lib": "1.0.0"}, "scripts": {"test": "node --test"}}
    write(repo, {"package.json": manifest} | sides(JS_FIXED, 0))
    fix(upwright, "lib@2.0.0", repo, JS_FIXED)
    assert_patched(upwright, "lib@2.0.0", repo, JS_PATCHED)


PY_OLD = {
    "lib/__init__.py": "def greet(): pass\ndef pad(a): pass\ndef parse(a): pass\nKEEP = 1\n",
    "lib/text.py": "def upper(a): pass\n",
    "lib/json.py": "def parse(a): pass\n",
    "lib/old.py": "def walk(): pass\nclass Runner:\n    def run(self): pass\n",
    "lib/mixed.py": "def left(): pass\ndef right(): pass\n",
}
PY_NEW = {
    "lib/__init__.py": "def welcome(): pass\nKEEP = 1\n",
    "lib/text.py": "def upper(a): pass\ndef pad(a): pass\ndef left(): pass\n",
    "lib/json.py": "from lib.text import pad\ndef parse(a): pass\ndef right(): pass\n",
    "lib/go/__init__.py": "",
    "lib/go/old.py": PY_OLD["lib/old.py"],
}
PY_FIXED = {
    "test_app.py": """import unittest

from lib import «greet, pad|welcome
from lib.text import pad»
from lib.«|go.»old import Runner


class Test(unittest.TestCase):
    def pad(self):
        return pad(1)

    def test_all(self):
        «greet|welcome»()
        self.pad()
        Runner().run()
""",
}
PY_PATCHED = {
    "merged.py": "from lib import (\n    KEEP,  # why\n«    pad as p,\n|»)\n"
    "from lib.text import «|pad as p, »upper\n",
    "plain.py": "import lib«|\nimport lib.text»\nlib«|.text».pad(lib.KEEP)\nlib.parse(1)\n",
    "dotted.py": "import lib.«|go.»old\nlib.«|go.»old.walk()\n",
    "member.py": "from lib«|.go» import old\nold.walk()\n",
    "aliased.py": "import «lib as it|lib.text as text»\n«it|text».pad(1)\n",
    "split.py": "def f():\n\tfrom lib.«mixed import left, right|text import left\n"
    "\tfrom lib.json import right»\n",
    "scattered.py": "from lib import «mixed|text»\n«mixed|text».left()\n",
    "star.py": "from lib import *«|\nfrom lib.text import pad»\npad(1)\n",
    "inline.py": "if 1: from lib import KEEP«, pad|; from lib.text import pad»\n",
    "patch.py": 'from unittest import mock\nmock.patch("lib«|.text».pad")\n',
    "fallback.py": "try:\n    from lib.text import pad\nexcept ImportError:\n"
    "    from lib import pad\n",
}


def test_python(upwright, repo):
    require("python3", "bwrap")
    with PypiRegistry() as packages:
        upwright.env |= packages.env
        packages.publish("lib", "1.0.0", PY_OLD)
        packages.publish("lib", "2.0.0", PY_NEW | notes("greet", "welcome"))
        write(repo, {"requirements.txt": "lib==1.0.0\n"} | sides(PY_FIXED, 0))
        fix(upwright, "lib@2.0.0", repo, PY_FIXED)
        assert_patched(upwright, "lib@2.0.0", repo, PY_PATCHED)


GO = "mods.example/lib"
GO_OLD = {
    "a.go": "package lib\nfunc Greet() {}\nfunc Pad(a int) {}\nfunc Parse() {}\n",
    "json/a.go": "package json\nfunc Parse() {}\n",
    "old/a.go": "package old\nfunc Walk() {}\n",
}
GO_NEW = {
    "a.go": "package lib\nfunc Welcome() {}\n",
    "json/a.go": GO_OLD["json/a.go"],
    "abc/a.go": "package abc\nfunc Pad(a int) {}\n",
    "fresh/a.go": "package fresh\nfunc Walk() {}\n",
}
GO_FIXED = {
    "app.go": f"""package app

import (
\t"{GO}"
\t«"{GO}/old"|"{GO}/abc"
\told "{GO}/fresh"»
)

type own struct{{}}

func (own) Pad() {{}}

var all = []func(){{
\t«lib.Greet,|lib.Welcome,» // one
\told.Walk, «|  » // two
}}

func F() {{
\t«lib|abc».Pad(1)
\town{{}}.Pad()
}}
""",
}
GO_PATCHED = {
    "only.go": f'package app\nimport "{GO}«|/abc»"\nvar _ = «lib|abc».Pad // lib.Pad\n',
    "taken.go": f'package app\nimport "{GO}"«|\nimport abc2 "{GO}/abc"»\n'
    "func g(abc int) { «lib|abc2».Pad(abc); lib.Parse() }\n",
}


def test_go(upwright, repo):
    require("go", "bwrap")
    with GoProxy() as proxy:
        proxy.publish(GO, "v1.0.0", files=GO_OLD)
        proxy.publish(GO, "v1.1.0", files=GO_NEW | notes("Greet", "Welcome", "1.1.0"))
        upwright.env |= {"GOPROXY": proxy.url, "GOSUMDB": "off", "GOFLAGS": "-modcacherw"}
        manifest = f"module app.example/app\n\ngo 1.19\n\nrequire {GO} v1.0.0\n"
        checks = 'verify: [{workspace: ".", lint: "", test: ""}]'
        write(repo, {"go.mod": manifest, "upwright.yml": checks} | sides(GO_FIXED, 0))
        subprocess.run(["go", "mod", "tidy"], cwd=repo, env=upwright.env, check=True)
        fix(upwright, f"{GO}@v1.1.0", repo, GO_FIXED, "typecheck_only")
        assert_patched(upwright, f"{GO}@v1.1.0", repo, GO_PATCHED)


RUST_OLD = """pub fn greet() {} pub fn pad(_: u8) {} pub struct Keep; pub struct Item;
pub fn parse() {} pub mod json { pub fn parse() {} } pub mod text { pub fn upper() {} }
pub mod old { pub fn walk() {} pub fn run() {} }"""
RUST_NEW = """pub fn welcome() {} pub struct Keep; pub mod json { pub fn parse() {} }
pub mod text { pub fn upper() {} pub fn pad(_: u8) {} pub struct Item; }
pub mod prelude { pub use crate::text::*; }
pub mod go { pub mod old { pub fn walk() {} pub fn run() {} } }"""
RUST_FIXED = {
    "src/lib.rs": """«use lib::{greet, pad};|use lib::text::pad;
use lib::welcome;»

mod own {
    pub fn pad() {}
}

#[test]
fn all() {
    «greet|welcome»();
    pad(1);
    own::pad();
    lib::«|go::»old::walk();
}
""",
}
RUST_PATCHED = {
    "examples/nested.rs": "#[cfg(unix)]\npub use lib::{«old::{walk, run as r}, |»Keep};«|\n"
    "#[cfg(unix)]\npub use lib::go::old::{run as r, walk};»\n",
    "examples/prefix.rs": "use lib::«|go::»old::{self, walk};\nuse lib::«|text::»Item as It;\n",
    "examples/merged.rs": "«use lib::pad;\n|»use lib::text::{«|pad, »upper};\n",
    "examples/glob.rs": "use lib::*;«|\nuse lib::text::Item;»\nfn f(_: Item) { parse(); }\n",
    "examples/macro.rs": 'fn f() { println!("{:?}", ::lib::«|text::»pad(1)); }\n',
}


def test_rust(upwright, repo):
    require("cargo", "rustfmt", "bwrap")
    with CargoIndex() as index:
        index.publish("lib", "1.0.0", source=RUST_OLD)
        index.publish("lib", "2.0.0", source={"src/lib.rs": RUST_NEW} | notes("greet", "welcome"))
        write(upwright.home, {".cargo/config.toml": f"registries.demo.index = '{index.address}'"})
        upwright.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
        files = {
            "Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n\n[dependencies]\n'
            'lib = { version = "1.0", registry = "demo" }\n',
            "upwright.yml": 'verify: [{workspace: ".", build: "", test: "cargo test -q --lib"}]',
        }
        write(repo, files | sides(RUST_FIXED, 0))
        subprocess.run(["cargo", "update", "-q"], cwd=repo, env=upwright.env, check=True)
        fix(upwright, "lib@2.0.0", repo, RUST_FIXED)
        assert_patched(upwright, "lib@2.0.0", repo, RUST_PATCHED)


RUBY_OLD = {
    "lib/lib.rb": "module Lib\n  def self.greet; end\n  class Pad; def run; end; end\n"
    "  class Parser; end\n  module Json; class Parser; end; end\nend\n",
    "lib/lib/extra.rb": "",
}
RUBY_NEW = {
    "lib/lib.rb": "module Lib\n  def self.welcome; end\n  module Json; class Parser; end; end\n"
    "  module Text; class Pad; def run; end; end; end\nend\n",
    "lib/lib/more/extra.rb": "",
}
RUBY_FIXED = {
    "lib/app.rb": 'require "lib"\nrequire "lib/«|more/»extra"\n',
    "test/app_test.rb": """require "minitest/autorun"
require "app"

module Own
  class Pad; end
end

class AppTest < Minitest::Test
  def test_all
    Lib.«greet|welcome»
    Lib::«|Text::»Pad.new.run
    assert Own::Pad.new
  end
end
""",
}
RUBY_PATCHED = {
    "lib/a.rb": "::Lib::«|Text::»Pad.new\nLib::Parser.new\n",
    "lib/b.rb": "class Mine < Lib::«|Text::»Pad; end\nL = Lib\n«L|::Lib::Text»::Pad\n",
}


def test_ruby(upwright, repo):
    require("ruby", "bundle", "bwrap")
    with GemServer() as gems:
        gems.publish_installed("minitest")
        gems.publish("lib", "1.0.0", RUBY_OLD)
        gems.publish("lib", "2.0.0", RUBY_NEW | notes("Lib.greet", "Lib.welcome"))
        gemfile = f'source "{gems.url}"\ngem "lib", "1.0.0"\ngem "minitest"\n'
        write(repo, {"Gemfile": gemfile} | sides(RUBY_FIXED, 0))
        fix(upwright, "lib@2.0.0", repo, RUBY_FIXED)
        assert_patched(upwright, "lib@2.0.0", repo, RUBY_PATCHED)


JVM_CLASSES = [
    "«javax|jakarta».web.Request: public Session session() { return null; }"
    "public void take(Session it) {} public static final int GET = 1;",
    "«javax|jakarta».web.Session: ",
    "lib.Client: «|/** @deprecated Use {@link #welcome()}. */ @Deprecated» public void greet() {}"
    "public void welcome() {}",
    "lib.«|text.»Pad: public void run() {}",
    "lib.«Parser|Other»: ",
    "lib.json.Parser: ",
]
JAVA_FIXED = {
    "src/main/java/app/App.java": """package app;

import static «javax|jakarta».web.Request.GET;

import «javax|jakarta».web.Request;
import «javax|jakarta».web.Session;

public class App {
    static class Pad {}

    static class Mine extends Request {
        @Override
        public void take(Session it) {}
    }

    int all(Request request, lib.Client client) {
        Session session = request.session();
        request.take(session);
        client.«greet|welcome»();
        new lib.«|text.»Pad().run();
        new App.Pad();
        return GET;
    }
}
""",
}
JVM_PATCHED = {
    "src/main/java/All.java": "import «javax|jakarta».web.*;\nclass All { Request r; }\n",
    "src/main/java/Some.java": "import lib.*;«|\nimport lib.text.Pad;»\n"
    "class Some { Pad a; Pad b; Parser c; }\n",
    "src/main/kotlin/It.kt": "import «javax|jakarta».web.Session\nimport lib.«|text.»Pad as P\n"
    "import lib.Parser\n\nfun f(it: lib.Client, s: Session, p: P, own: Own) {\n"
    "    it.«greet|welcome»()\n"
    "    own.greet()\n    lib.«|text.»Pad().run()\n}\n",
}


def publish_classes(central, folder, version, index):
    files = {}
    for text in JVM_CLASSES:
        name, _, body = side(text, index).partition(":")
        package, _, own = name.rpartition(".")
        source = f"package {package};\npublic class {own} {{\n{body}\n}}"
        files[name.replace(".", "/") + ".java"] = source
    command = ["javac", "-J-XX:TieredStopAtLevel=1", "--release", "11", "-d", ".", *files]
    subprocess.run(command, cwd=write(folder, files), check=True)
    classes = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.class")}
    stem = f"/org/demo/lib/{version}/lib-{version}"
    central.publish("sources", version, files)
    central.routes[f"{stem}-sources.jar"] = central.routes[f"{stem}.jar".replace("lib", "sources")]
    central.publish("lib", version, classes)


def test_java_and_kotlin(upwright, repo, tmp_path):
    require("javac", "mvn", "bwrap")
    if not PLUGINS.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("skipped: no Maven plugins fetched")
    with MavenRepository() as central:
        publish_classes(central, tmp_path / "old", "1.0.0", 0)
        publish_classes(central, tmp_path / "new", "2.0.0", 1)
        write(upwright.home, central.settings())
        pom = (ROOT / "tests/ecosystems/maven/plugins/pom.xml").read_text()
        needed = tag("dependency", names("lib", "1.0.0")) + "</dependencies>"
        files = {
            "pom.xml": pom.replace("</dependencies>", needed),
            "src/test/java/app/AppTest.java": "package app; public class AppTest { @org.junit.Test "
            "public void all() { new App().all(new App.Mine(), new lib.Client()); } }",
        }
        write(repo, files | sides(JAVA_FIXED, 0))
        document = fix(upwright, "org.demo:lib@2.0.0", repo, JAVA_FIXED)
        assert [site for site in document["sites"] if not site["edited"]] == []
        assert_patched(upwright, "org.demo:lib@2.0.0", repo, JVM_PATCHED)

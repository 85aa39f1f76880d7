"""Successors from deprecation marks and aliases, and the gate, seen through `impact --diff`.

`«old|new»` is what a file has before and after. A line that ends in `? WORDS`, in a comment, has a
site that is declined with those words.
"""

import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from support.cargo_index import CargoIndex
from support.cli import require, write
from support.edits import side, sides
from support.gem_server import GemServer
from support.go_proxy import GoProxy
from support.impact import Upgrade
from support.maven_repository import MavenRepository, names, needs, tag
from support.projects import npm_project
from support.pypi_registry import PypiRegistry
from support.server import Response


@pytest.fixture
def check(upwright, repo):
    def run(target, manifest, files, *flags):
        write(repo, manifest | sides(files, 0))
        document = upwright("impact", target, repo, "--diff", "--json", *flags).json
        assert {name: (repo / name).read_bytes().decode() for name in files} == sides(files, 0)
        patch = document["diff"].encode()
        subprocess.run(["git", "apply", "--allow-empty"], cwd=repo, input=patch, check=True)
        said = "\n".join(f"{s['line']}: {s['message']}: {s['declined']}" for s in document["sites"])
        for name, text in sides(files, 1).items():
            assert (repo / name).read_bytes().decode() == text, said
        for name, text in sides(files, 0).items():
            for number, line in enumerate(text.split("\n"), 1):
                if words := re.search(r"(?://|#)\? (.*)", line.rstrip()):
                    here = [
                        s for s in document["sites"] if (s["file"], s["line"]) == (name, number)
                    ]
                    assert any(words[1] in (site["declined"] or "") for site in here), (line, here)
        for edit in document["edits"]:
            assert edit["decision"] or edit["quote"]["text"], edit
        return document

    return run


def sources(document):
    return {edit["summary"].split("`")[1]: edit["quote"]["source"] for edit in document["edits"]}


TYPES = """
«|/**
 * @deprecated Use
 * {@link welcome} instead.
 * @see nothing
 */» export function greet(name: string): string;
«|export function welcome(name: string): string;»
«/** @deprecated Use `late`. */ export function early(): void;|export function late(): void;»
«export function middle(): void;|export function last(): void;»
«export function tied(): void;|» export function one(): void; export function two(): void;
«|/** @deprecated Use `one`. */» export function ranked(): void;
«|/** @deprecated Use `one` or `two`. */» export function choice(): void;
«|/** @deprecated Use `missing`. */» export function ghost(): void;
«|/** @deprecated Use `ranked`. */» export function chained(): void;
«|/** @deprecated Use `bare`. */» export function stuck(): void;
«|/** @deprecated */» export function bare(): void;
«|/** @deprecated Use `welcome`. */» export function short(): string;
«|/** @deprecated Use `welcome`. */» export function counted(n: number): string;
«|/** @deprecated Use `welcome("x")`. */» export function fixed(name: string): string;
«|/** @deprecated Use `later`. */» export function now(): void;
export function later(): Promise<void>;
«|/** @deprecated Use `one` with `two`. */» export function both(): void;
«|/** @deprecated Use `Other.one`. */» export function away(): void;
«|/** @deprecated Use `map`. */» export function mapTo<T>(value: T): void;
export function map<T>(project: () => T): void;
declare function real(): void;
export {real«, real as nick|»};
declare function «stepIs|isStep»(): void; declare function «quiet|silent»(): void;
export {«|isStep, isStep as »stepIs, «|silent, silent as »quiet};
type Handler = () => void;
«export const onOpen: Handler;|» export const onClose: Handler;
export function over(a: string): void;
«|/** @deprecated Use `pair`. */» export function over(a: string, b: string): void;
export function pair(a: string, b: string): void;
export function open(options: {
  «|/** @deprecated Use `delay`. */» wait?: number; «|delay?: number;»
  «|/** @deprecated Use `enableLog`. */» disableLog?: boolean; «|enableLog?: boolean;»
  «|/** @deprecated Use `limitMs`. */» limit?: number; «|limitMs?: number;»
  «|/** @deprecated Use `hosts`. */» host?: string; «|hosts?: string[];»
}): void;
export class Client {
  «|/** @deprecated Use `end`. */» close(): void; «|end(): void;»
  «|/** @deprecated Use `count`. */» size: number; «|count(): number;»
  «|/** @deprecated Use `total`. */» getTotal(): number; «|total: number;»
  «|/** @deprecated Use `pull`. */» read(): void; «|pull(): void;»
}
«|/** @deprecated Use `Client`. */» export class Legacy { own(): void; }
"""
NOTES = """## 2.0.0
- `ranked` was renamed to `two`.
- `stepIs` was renamed to `isStep`.
- `tied` was renamed to `one`.
- `tied` was renamed to `two`.
"""
SCRIPT = """import * as lib from "lib";
import {«greet|welcome»} from "lib";
«greet|welcome»("a");
lib.«early|late»(); lib.«middle|last»(); lib.«ranked|one»(); lib.«nick|real»();
lib.«chained|one»(); lib.«stepIs|isStep»(); lib.quiet();
lib.over("a"); lib.«over|pair»("a", "b");
lib.open({«wait|delay»: 1});
new lib.Client().«close|end»();
({close() {}, wait: 1}).close(); // lib.greet()
lib.onOpen();
lib.tied(); //? both `one` and `two`
lib.choice(); //? both `one` and `two`
lib.ghost(); //? does not define `missing`
lib.stuck(); //? deprecated too
lib.short(); //? needs more arguments
lib.counted(1); //? no longer accepts this value
lib.fixed("a"); //? passes other arguments
lib.mapTo(value); //? takes another type
lib.now(); //? asynchronous
lib.both(); //? more than a new name
lib.away(); //? elsewhere
lib.open({disableLog: true}); //? opposite sense
lib.open({limit: 1}); //? another unit
lib.open({host: name}); //? another type
new lib.Client().size; //? is a function
new lib.Client().getTotal(); //? is no function
new lib.Legacy(); //? has no `own`
class Own extends lib.Client { read() {} }
new lib.Client().read(); //? a subclass
"""


def test_typescript(upwright, registry, check):
    files = {"index.d.ts": TYPES}
    files["index.js"] = "module.exports = require('./built');"
    between = "/** @deprecated Use `last`. */ export function middle(): void;"
    registry.publish("lib", "1.0.0", sides(files, 0))
    registry.publish("lib", "1.5.0", files | {"index.d.ts": between})
    registry.publish("lib", "2.0.0", sides(files, 1) | {"CHANGELOG.md": NOTES})
    document = check("lib@2.0.0", npm_project({"lib": "1.0.0"}), {"a.ts": SCRIPT})
    quoted = sources(document)
    assert quoted["greet"] == "lib@2.0.0/index.d.ts:3"
    assert quoted["early"].startswith("lib@1.0.0/")
    assert quoted["middle"] == "lib@1.5.0/index.d.ts:1"


def test_javascript_aliases(registry, check):
    code = """exports.real = function () {};
«exports.nick = exports.real;|»
«exports.first = |»exports.second = () => {};
«exports.LOW = |»exports.MIN = 0;
«exports.twin = function () {};|»"""
    registry.publish("lib", "1.0.0", sides({"index.js": code}, 0))
    registry.publish("lib", "2.0.0", sides({"index.js": code}, 1))
    uses = 'const lib = require("lib");\r\nlib.«nick|real»(lib.«first|second», lib.LOW, lib.twin)'
    document = check("lib@2.0.0", npm_project({"lib": "1.0.0"}), {"a.js": uses})
    assert document["edits"][0]["quote"]["text"] == "exports.nick = exports.real"


def test_few_releases_between_are_read_and_only_for_want_of_a_successor(upwright, registry, repo):
    old = "/** @deprecated Use `b`. */ exports.a = () => {}; exports.gone = () => {};"
    for minor in range(20):
        registry.publish("lib", f"1.{minor}.0", {"index.js": old if minor == 0 else f"// {minor}"})
    registry.publish("lib", "2.0.0", {"index.js": "exports.b = () => {};"})

    def archives(use):
        Upgrade(upwright, registry, repo).impact({"a.js": f'require("lib").{use}();'})
        return {each.path for each in registry.requests if each.path.endswith(".tgz")}

    assert len(archives("a")) == 2
    assert len(archives("gone")) == 5


def test_the_diff_is_all_of_stdout(upwright, registry, repo):
    registry.publish("lib", "1.0.0", {"index.js": "exports.a = exports.b = () => {};"})
    registry.publish("lib", "2.0.0", {"index.js": "exports.b = () => {};"})
    write(repo, npm_project({"lib": "1.0.0"}) | {"a.js": 'require("lib").a();\n'})
    done = upwright("impact", "lib@2.0.0", repo, "--diff")
    assert done.out.startswith("diff --git a/a.js b/a.js\n")
    assert done.out.endswith('-require("lib").a();\n+require("lib").b();\n')
    assert "1 of 1" in done.err


MODULE = """import warnings
from typing_extensions import deprecated
def _renamed(old, new): raise TypeError(f"{old} was removed, use {new}")
def welcome(name, loud=False): return "hi"
def greet(name, loud=False):
    «pass|warnings.warn("greet() is deprecated, " "use welcome() instead", DeprecationWarning)»
«|@deprecated("Use `welcome` instead.")»
def hail(name, quiet=False): return "hi"
«|@deprecated("Use `welcome` instead.")»
def swapped(loud, name): return "hi"
«|@deprecated("Use `welcome` instead.")»
async def wait(name): return "hi"
«nick = welcome|»
class Reader:
    def __init__(self, path): pass
    «|def add_page(self): pass»
    def addPage(self): «pass|_renamed("addPage", "add_page")»
    «|@property»
    def «isOpen|is_open»(self): return True
    def getPage(self, n): «pass|_renamed("reader.getPage(n)", "reader.pages[n]")»
class FileReader«|(Reader)»:
    def __init__(self, path): «pass|_renamed("FileReader", "Reader")»
«|@deprecate_kwarg("cols", "columns")»
def table(«cols|columns»=1): pass
def field(«least|minimum»=0, **extra):
    «|least = extra.pop("least", None)  # type: ignore
    if least is not None:
        warnings.warn("`least` is deprecated, use `minimum` instead", DeprecationWarning)»
    pass
def send(url, «retry=0, |»*, «app=None, debug=False, loop=0, auth=0, proxy=0|proxies=None», a=0):
    «if app:
        message = "The 'app' shortcut is deprecated. Use 'transport=Wrap(app)' instead."
        warnings.warn(message, DeprecationWarning)|»
    pass
«|@deprecated("Use `lib.text.trim` instead.")»
def strip(a): pass
«|@deprecated("It has moved to `lib.text`.")»
def pad(a): pass
def place(«x|left»=0): pass
"""
PYTHON = """import lib
from lib import «FileReader|Reader»
lib.«greet|welcome»("a", loud=True)
lib.«hail|welcome»("a")
lib.«nick|welcome»("a")
«FileReader|Reader»("a"), lib.«FileReader|Reader»("a")
lib.Reader("a").«addPage|add_page»()
lib.table(«cols|columns»=2)
lib.field(«least|minimum»=2)
dict(least=1, cols=2, debug=3); other.greet()
lib.hail("a", quiet=True)  #? does not fit
lib.swapped(True, "a")  #? orders its parameters
lib.wait("a")  #? where it was promise
lib.Reader("a").getPage(1)  #? more than a new name
lib.field(1, least=2)  #? by position already
lib.send("u", app=app)  #? more than a new name
lib.send("u", loop=start())  #? may do something
lib.send("u", debug=f"{a()}")  #? may do something
lib.send("u", proxy="p")  #? `proxies` may be its successor
lib.send("u", auth=1)  #? a release note
lib.place(x=1)  #? `left` may be its successor
(lib.send if a else other)("u", debug=True)  #? may also be another
"""
IMPORTED = {
    "moved.py": "from lib«|.text» import «strip|trim»\n«strip|trim»(1)\n",
    "same.py": "from lib«|.text» import pad\npad(1)\n",
    "compat.py": "from lib import «|welcome as »greet\n",
    "user.py": "from compat import greet\ngreet('a')\n",
    "listed.py": "from lib import «|welcome as »greet\n__all__ = ['greet']\n",
}
DROPPED = """import lib
lib.send("u"«, debug=True|»)
lib.send(«retry=2, |»url="u")
lib.send("u"«, debug=settings.DEBUG, loop=None|»)
lib.send(
    "u",
«    debug=True,
|»    a=1,  # stays
)
lib.send(
    "u",
    «debug=True,  |»# why
)
lib.send(«debug=1,
         |»url="u")
lib.send("u",  # why
         debug=1)  #? a comment is in the way
"""


@pytest.mark.parametrize("uses", [PYTHON, DROPPED, DROPPED.replace("\n", "\r\n")], ids=range(3))
def test_python(upwright, check, uses):
    more = {"lib/text.py": "def trim(a): pass\ndef pad(a): pass\n"}
    more |= {"lib/CHANGELOG.md": "## 2.0.0\n- `auth` is gone. Set a header instead.\n"}
    with PypiRegistry() as index:
        upwright.env |= index.env
        index.publish("lib", "1.0.0", sides({"lib/__init__.py": MODULE}, 0))
        index.publish("lib", "2.0.0", sides({"lib/__init__.py": MODULE}, 1) | more)
        document = check(
            "lib@2.0.0", {"requirements.txt": "lib==1.0.0\n"}, {"app.py": uses} | IMPORTED
        )
    decisions = [edit["decision"] for edit in document["edits"] if edit["decision"]]
    assert len(decisions) == (0 if uses is PYTHON else 7)


def test_go(upwright, check):
    code = """package lib
«|// Deprecated: Use
// [Open] instead.»
func Dial(a string) int { return 0 }
func Open(a string) int { return 0 }
«|// Deprecated: Use Open instead.»
func Count(a int) int { return 0 }
«|// Deprecated: Use Open instead.»
func Try(a string) (int, error) { return 0, nil }
type Options struct {
	«|// Deprecated: Use Delay.»
	Wait int
	Delay int
}
«type Option = Options|»
«|// Deprecated: Use Options.»
type Settings struct{ Delay int }
«// Deprecated: Use End instead.
func (o Options) Close() {}|»
func (o Options) End() {}
"""
    uses = """package app

import "mods.example/lib"

func run(o lib.«Option|Options», other Other) {
	lib.«Dial|Open»("a")
	o.«Close|End»()
	_ = lib.Options{«Wait|Delay»: 1}
	other.Close()
	lib.Count(1) //? does not fit
	a, err := lib.Try("a") //? number of results
	var _ lib.Settings //? another type
}
"""
    manifest = "module app.example/app\n\ngo 1.21\n\nrequire mods.example/lib v1.0.0\n"
    with GoProxy() as proxy:
        upwright.env |= {"GOPROXY": proxy.url}
        for index, version in enumerate(["v1.0.0", "v1.1.0"]):
            proxy.publish("mods.example/lib", version, files=sides({"lib.go": code}, index))
        check("mods.example/lib@v1.1.0", {"go.mod": manifest}, {"a.go": uses})


def test_rust(upwright, check):
    code = """«|#[deprecated(since = "2.0.0", note = "renamed to `rng`")]»
pub fn thread_rng() -> Rng { Rng }
pub fn rng() -> Rng { Rng }
«pub use self::rng as make;|»
«pub type Random = Rng;|»
pub mod prelude { pub use crate::{Rng«, thread_rng|»}; }
pub struct Rng;
impl Rng {
    «|#[deprecated = "use [`Self::random`] instead"]» pub fn next(&self) -> u8 { 0 }
    «|#[deprecated = "use `random` instead"]» pub fn wide(&self) -> u64 { 0 }
    pub fn random(&self) -> u8 { 0 }
}
pub trait Source {
    «|#[deprecated = "renamed to `pick`"]» fn draw(&self) -> u8 { 0 }
    fn pick(&self) -> u8 { 0 }
    «#[deprecated = "renamed to `on_seed`"] fn seeded|fn on_seed»(&self, n: u8) {}
    «#[deprecated = "renamed to `on_end`"] fn ended(&self)|fn on_end(&self, n: u8)» {}
}
"""
    uses = """fn run(given: lib::«Random|Rng», other: Other) {
    let a = lib::«thread_rng|rng»().«next|random»();
    lib::«make|rng»();
    other.next();
    let b = lib::rng().wide(); //? does not fit
}
fn bounded<S: lib::Source + ?Sized>(source: &S) { source.«draw|pick»(); }
mod inner { use lib::prelude::*; fn make(rng: u8) { «thread_rng|lib::rng»(); } }
struct Own;
impl lib::Source for Own {
    fn «seeded|on_seed»(&self, n: u8) {}
    fn ended(&self) {} //? another signature
}
"""
    needed = 'lib = { version = "1", registry = "demo" }'
    manifest = f'[package]\nname = "app"\nedition = "2021"\n\n[dependencies]\n{needed}\n'
    with CargoIndex() as index:
        write(upwright.home, {".cargo/config.toml": f"registries.demo.index = '{index.address}'"})
        index.publish("lib", "1.0.0", source=side(code, 0))
        index.publish("lib", "2.0.0", source=side(code, 1))
        check("lib@2.0.0", {"Cargo.toml": manifest}, {"src/lib.rs": uses}, "--from", "1.0.0")


def test_ruby(upwright, check):
    code = """module Lib
  class Client
    extend Gem::Deprecate
    def finish; end
    def open?; end
    def close; end
    «|deprecate :close, :finish, 2030, 1»
    def live?
      «|warn "[DEPRECATION] `live?` is deprecated. Please use `open?` instead."»
    end
    «|# @deprecated Use
    #   {#finish} instead.»
    def stop; end
    «alias halt finish|»
    def kill(signal); end
    «|deprecate :kill, :finish, 2030, 1»
  end
end
"""
    uses = """require "lib"
client = Lib::Client.new
client.«close|finish» if client.«live?|open?»
client.«stop|finish»
client.«halt|finish»
other.close
client.kill(9) #? fewer arguments
"""
    with GemServer() as gems:
        gems.publish("lib", "1.0.0", sides({"lib/lib.rb": code}, 0))
        gems.publish("lib", "2.0.0", sides({"lib/lib.rb": code}, 1))
        check(
            "lib@2.0.0", {"Gemfile": f"source '{gems.url}'\ngem 'lib', '1.0.0'\n"}, {"a.rb": uses}
        )


@pytest.fixture
def maven(upwright, check):
    with MavenRepository() as server:

        def run(files):
            write(upwright.home, server.settings())
            pom = tag("project", names("app", "1"), needs(lib="1"))
            return check("org.demo:lib@2", {"pom.xml": pom}, files)

        yield server, run


def test_java(maven, tmp_path):
    require("javac")
    code = """package lib;
public class Client {
    «|/** @deprecated use {@link #end()} instead */ @Deprecated» public void close() {}
    public void end() {}
    public void send(String a) {}
    «|/** @deprecated replaced by
      * {@link #post(String, int)} */ @Deprecated» public void send(String a, int b) {}
    «|/** @deprecated use {@link #post(String, int)} */ @Deprecated» public void put(String a) {}
    public void post(String a, int b) {}
    public static class Limits {
        «|/** @deprecated Use {@link #MOST}. */ @Deprecated» public static int MAX;
        public static int MOST;
    }
}
"""
    uses = """package app;
import lib.Client;
class A { void a(Client c, Other other) {
    c.«close|end»(); other.close();
    c.send("a"); c.«send|post»("a", Client.Limits.«MAX|MOST»);
    c.put("a"); //? other arguments
} }
"""
    server, run = maven
    for index, version in enumerate("12"):
        folder = write(tmp_path / version, sides({"Client.java": code}, index))
        command = ["javac", "-J-XX:TieredStopAtLevel=1", "-d", ".", "Client.java"]
        subprocess.run(command, cwd=folder, check=True)
        built = {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*.class")}
        server.publish("lib", version, built)
    with zipfile.ZipFile(tmp_path / "sources.jar", "w", zipfile.ZIP_DEFLATED) as jar:
        jar.write(tmp_path / "2/Client.java", "lib/Client.java")
    server.routes["/org/demo/lib/1/lib-1-sources.jar"] = Response(b"damaged")
    server.routes["/org/demo/lib/2/lib-2-sources.jar"] = Response(
        (tmp_path / "sources.jar").read_bytes()
    )
    document = run({"src/main/java/app/A.java": uses})
    assert sources(document)["close"] == "org.demo:lib@2/lib/Client.java:3"


def test_kotlin(maven):
    server, run = maven
    for version, name in [("1", "old"), ("2", "new")]:
        path = Path(__file__).parents[1] / f"ecosystems/maven/kotlin/{name}.jar"
        with zipfile.ZipFile(path) as jar:
            server.publish("lib", version, {each: jar.read(each) for each in jar.namelist()})
    uses = """package app
import lib.Command
fun a(command: Command, other: Other) {
    command.«aged|grow»(1)
    other.aged(1)
    command.aged(count = 1) //? does not fit
}
"""
    run({"src/main/kotlin/app/A.kt": uses})

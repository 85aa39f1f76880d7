"""Renames that a release note states, made by `fix`."""

import subprocess

import pytest

from support.cli import commit, require, write
from support.impact import Upgrade

OLD = """
exports.greet = exports.hail = (name) => `hi ${name}`;
exports.early = exports.ghost = exports.twice = exports.ancient = exports.drop = exports.kept = 1;
exports.Client = class Client { constructor({retries} = {}) {} close() {} };
exports.Server = class Server { close() {} };
exports.open = function (options) { return options.wait; };
exports.parse = () => 1;
exports.ready = true;
"""
NEW = """
exports.welcome = (name) => `hi ${name}`;
exports.late = exports.one = exports.two = exports.modern = exports.delete = 1;
exports.kept = exports.spare = 1;
exports.Client = class Client { constructor({attempts} = {}) {} end() {} };
exports.Server = class Server { end() {} };
exports.open = function (options) { const {delay} = options || {}; return delay; };
exports.Parser = class Parser {};
exports.isReady = () => true;
"""
NOTES = """# Changelog

## 2.0.0

- `greet()` was renamed to `welcome()`.
- `hail()` was renamed to `welcome()`.
- `middle` was renamed to `late`.
- `ghost` was renamed to `missing`.
- `twice` was renamed to `one`.
- `twice` was renamed to `two`.
- `drop` was renamed to `delete`.
- `kept` was renamed to `spare`.
- `Client#close()` was renamed to `Client#end()`.
- The `retries` option was renamed to `attempts`.
- The `wait` option was renamed to `delay`.
- Removed `parse`. Use `Parser` instead.
- Removed `ready`. Use `isReady` instead.

## 1.5.0

- `early` was renamed to `middle`.

## 0.9.0

- `ancient` was renamed to `modern`.
"""
LIB = 'const lib = require("lib");\n'

# `«old|new»` is what a file has before and after.
EDITED = {
    "member.js": LIB + "lib.«greet|welcome»(); lib['«greet|welcome»'](); // lib.greet()\n",
    "plain.js": 'const {«greet|welcome»} = require("lib");\n«greet|welcome»(1);\n'
    "function own(greet) { greet(); }\n({greet() {}}).greet();",
    "aliased.mjs": 'import {«greet|welcome» as hello} from "lib";\nhello();',
    "import.ts": 'import {«greet|welcome»} from "lib";\nlet it: typeof «greet|welcome»;',
    "taken.mjs": 'import {«|welcome as »greet} from "lib";\n((welcome) => greet(welcome))();',
    "global.js": 'const {«|welcome: »greet} = require("lib");\ngreet(welcome);',
    "shorthand.js": 'const {«|welcome: »greet} = require("lib");\nmodule.exports = {greet};',
    "default.js": LIB + "const {«|welcome: »greet = null} = lib;\ngreet();",
    "exported.mjs": 'import {«|welcome as »greet} from "lib";\nexport {greet};',
    "barrel.mjs": 'export {«|welcome as »greet} from "lib";',
    "consumer.mjs": 'import {greet} from "./barrel.mjs";\ngreet();',
    "merged.mjs": 'import {«greet|welcome», «|welcome as »hail} from "lib";\n'
    "«greet|welcome»(hail);",
    "reserved.mjs": 'import {«|delete as »drop} from "lib";\ndrop;',
    "tag.jsx": 'import * as lib from "lib";\n<lib.«greet|welcome»>a</lib.«greet|welcome»>;',
    "chain.js": LIB + "lib.«early|late»;",
    "method.js": LIB + "new lib.Client().«close|end»();\nnew lib.Server().close();",
    "option.js": LIB + "const retries = 1;\nnew lib.Client({«retries|attempts»: 1});\n"
    "new lib.Client({«|attempts: »retries});",
    "read-option.js": LIB + "lib.open({«wait|delay»: 1});",
    "loaded.js": 'import("lib").then((it) => it.«greet|welcome»());',
    "pushed.js": LIB + "const all = []; all.push(new lib.Client()); all[0].«close|end»();",
    "saved.js": '\ufeff// é\r\nconst {«greet|welcome»} = require("lib");\r\n\t«greet|welcome»()',
}
LEFT = {
    "unproved.js": LIB + "lib.ghost; lib.twice; lib.ancient; lib.kept;",
    "mixed.js": LIB + "(process.env.X ? lib : other).greet();",
    "parameter.js": LIB + "const end = (it) => it.close();\nend(new lib.Client()); end(other);",
    "shared-key.js": LIB + "const it = {retries: 1};\nnew lib.Client(it); it.retries;",
    "mixed-callee.js": LIB + "new (process.env.X ? lib.Client : Other)({retries: 1});",
    "both-keys.js": LIB + "new lib.Client({retries: 1, attempts: 2});",
    "both-names.js": LIB + '("greet" in lib ? lib.greet : lib.welcome)();',
    "now-a-class.js": 'const {parse} = require("lib");\nparse("a");',
    "now-a-function.js": LIB + "if (lib.ready) go();",
    "mixed-list.js": LIB + "const all = [new lib.Client()]; all.push(other); all[0].close();",
    "broken.js": LIB + "lib.greet();\nfunction ( {",
}


def side(text, index):
    parts = text.replace("»", "«").split("«")
    return "".join(part.split("|")[index] if i % 2 else part for i, part in enumerate(parts))


@pytest.fixture
def upgrade(upwright, registry, osv, repo):
    upgrade = Upgrade(upwright, registry, repo)
    upgrade.publish({"index.js": OLD}, {"index.js": NEW, "CHANGELOG.md": NOTES})
    return upgrade


def test_only_the_proved_bytes_change(upgrade, upwright, repo, tmp_path):
    require("npm", "bwrap")
    files = EDITED | LEFT
    manifest = {"name": "app", "dependencies": {"lib": "1.0.0"}}
    commit(repo, {"package.json": manifest} | {name: side(it, 0) for name, it in files.items()})
    document = upwright("fix", "lib@2.0.0", repo, "--json").json

    def read(name):
        command = ["git", "-C", repo, "show", f"{document['branch']}:{name}"]
        return subprocess.run(command, check=True, capture_output=True).stdout.decode()

    after = {name: read(name) for name in files}
    assert after == {name: side(text, 1) for name, text in files.items()}
    edited = {edit["file"] for edit in document["edits"] if edit["by"] == "rule"}
    assert edited == {name for name, text in EDITED.items() if "«" in text}

    again = write(tmp_path / "again", {"package.json": manifest} | after)
    sites = upwright("impact", "lib@2.0.0", again, "--json").json["sites"]
    assert {site["file"] for site in sites if site["replacement"] and not site["declined"]} == {
        "broken.js"
    }


def test_no_edits_moves_only_the_version(upgrade, upwright, repo):
    require("npm", "bwrap")
    commit(repo, {"package.json": {"dependencies": {"lib": "1.0.0"}}, "a.js": LIB + "lib.greet;"})
    document = upwright("fix", "lib@2.0.0", repo, "--json", "--no-edits").json
    assert [site["replacement"] for site in document["sites"]] == ["welcome"]
    assert [edit["file"] for edit in document["edits"]] == ["package.json"]


def test_a_name_is_proved_by_its_uses_under_any_other(upgrade, upwright, repo):
    require("npm", "bwrap")
    manifest = {"name": "app", "dependencies": {"lib": "1.0.0"}, "scripts": {"test": "node --test"}}
    files = {
        "package.json": manifest,
        "barrel.js": LIB
        + "exports.hello = lib.greet;\nconst {hail} = lib; exports.f = () => hail();",
        "user.js": 'const {hello} = require("./barrel");\nhello();\nexports.idle = () => hello();',
        "gone.js": LIB + "exports.old = lib.ancient;",
        "far.js": 'const it = require("./gone");\nexports.idle = () => it.old + 1;',
        "a.test.js": 'require("./user"); require("./far"); require("node:test")("a", () => {});',
    }
    commit(repo, files)
    document = upwright("fix", "lib@2.0.0", repo, "--json").json
    assert document["evidence"] == "not_exercised"
    assert document["reasons"][0].endswith(": barrel.js:3; far.js:2; user.js:3.")
    assert [site["file"] for site in document["sites"]] == ["barrel.js", "barrel.js", "gone.js"]


def test_a_site_carries_its_quote_or_the_reason_for_no_edit(upgrade):
    document = upgrade.impact({"a.js": LIB + "lib.greet; lib.ghost; lib.twice; lib.ancient;"}).json
    assert document["verdict"] == "needs_human"
    assert [(site["replacement"], site["declined"]) for site in document["sites"]] == [
        ("welcome", None),
        (None, "2.0.0 does not define `missing` there"),
        (None, "both `one` and `two` may take its place"),
        (None, None),
    ]
    assert document["sites"][0]["quote"] == {
        "text": "`greet()` was renamed to `welcome()`.",
        "source": "lib@2.0.0/CHANGELOG.md:5",
    }

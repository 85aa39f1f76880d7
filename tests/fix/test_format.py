"""Which edited files go through the repository's formatter, and what is taken from it."""

from support.cli import commit, require
from support.edits import assert_fixed, sides

# It wraps lines of over 30 characters after each `(`, and is told by a comment to do worse.
FORMATTER = """#!/usr/bin/env node
let text = require("fs").readFileSync(0, "utf8");
if (text.includes("// fails") && text.includes("welcome")) process.exit(2);
if (text.includes("// meddles")) text = text.replace("welcome(1", "welcome(-1");
process.stdout.write(text.replace(/^.{31,}$/gm, (line) => line.replaceAll("(", "(\\n  ")));
"""
HEAD = 'const lib = require("lib");\n'
FILES = {
    "it's clean.js": HEAD
    + "exports.long = lib.«greet(|welcome(\n  »111);\nlib.«greet|welcome»();\n",
    "unclean.js": HEAD + "exports.longer = lib.«greet|welcome»(11111);\n",
    "fails.js": HEAD + "exports.long = lib.«greet|welcome»(111);\n// fails\n",
    "meddles.js": HEAD + "lib.«greet|welcome»(1);\n// meddles\n",
}


def test_a_clean_file_stays_clean_and_only_its_layout_changes(upwright, registry, repo):
    require("npm", "bwrap")
    notes = "## 2.0.0\n\n- `greet` was renamed to `welcome`.\n"
    registry.publish("lib", "1.0.0", {"index.js": "exports.greet = (a) => a;"})
    registry.publish(
        "lib", "2.0.0", {"index.js": "exports.welcome = (a) => a;", "CHANGES.md": notes}
    )
    registry.publish("prettier", "1.0.0", {"cli.js": FORMATTER}, bin={"prettier": "cli.js"})
    manifest = {
        "dependencies": {"lib": "1.0.0"},
        "devDependencies": {"prettier": "1.0.0"},
        "scripts": {"test": "node --test"},
    }
    test = (
        "".join(f'require("./{name}");' for name in FILES) + 'require("node:test")("a", () => {});'
    )
    commit(repo, {"package.json": manifest, "a.test.js": test} | sides(FILES, 0))
    document = upwright("fix", "lib@2.0.0", repo, "--json").json
    assert_fixed(repo, document, FILES)
    assert document["evidence"] == "verified"
    assert [note["source"] for note in document["notes"] if "not formatted" in note["reason"]] == [
        "meddles.js"
    ]

"""Only a complete comparison and a complete search say that the code is safe."""

import gzip

import pytest

from support.server import Response

TYPES = """
export function stays(options?: {a?: 1}): string;
export function make(): {stays(): void; NAME(): void};
export function take(options: {NAME?: 1}): void;
export function same(): {stays(): void};
export const mapped: {[K in "NAME"]: 1};
export const byName: Map<string, {NAME: 1}>;
export const NAME: 1;
"""
OLD, NEW = ({"index.js": "", "index.d.ts": TYPES.replace("NAME", it)} for it in ("gone", "fresh"))
LIB = 'const lib = require("lib");\n'
HOLDER = {"db/client.js": LIB + "exports.client = lib.make();"}


def reasons(document):
    return "\n".join(f"{gap['source']}: {gap['reason']}" for gap in document["gaps"])


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"a.js": 'require("other").gone; const name = "lib";'}, "not_applicable"),
        ({"a.js": LIB + "console.log(lib.stays({a: 1}).trim(), lib.same());"}, "not_affected"),
        ({"a.js": LIB + "lib.make().stays(); require(process.env.X);"}, "not_affected"),
        (HOLDER | {"a.js": 'require("./db/client").client.stays();'}, "not_affected"),
        ({"a.js": LIB + "lib.stays();", "b.js": "function ( {"}, "not_affected"),
    ],
    ids=["unused", "unchanged", "changed-elsewhere", "followed", "unrelated-fault"],
)
def test_safe(upgrade, files, verdict):
    upgrade.publish(OLD, NEW)
    result = upgrade.impact(files)
    assert (result.json["verdict"], reasons(result.json), result.exit) == (verdict, "", 0)


DOUBTS = {
    "escape": ({"a.js": LIB + "other(lib.make());"}, "a.js: line 2: `make()` is not followed"),
    "in-an-object": ({"a.js": LIB + "other({all: [() => lib]});"}, "`gone` is no longer exported"),
    "global": ({"a.js": LIB + "globalThis.it = lib;"}, "is not followed"),
    "thrown": ({"a.js": LIB + "throw lib;"}, "is not followed"),
    "rest": ({"a.js": LIB + "((...all) => all[0].gone)(lib);"}, "is not followed"),
    "computed-member": ({"a.js": LIB + "lib[process.env.X];"}, "is not followed"),
    "computed-field": ({"a.js": LIB + "({lib})[process.env.X].gone;"}, "is not followed"),
    "container": ({"a.js": LIB + 'lib.byName.get("a").gone;'}, "is not followed"),
    "computed-import": ({"a.js": "require(`lib/${process.env.X}`);"}, "by a computed name"),
    "amd": ({"a.js": 'define(["lib"], (lib) => lib.gone);'}, "is not followed"),
    "passed-on": ({"index.mjs": 'export * from "lib";'}, "`gone` is no longer exported"),
    "unknown-type": ({"a.ts": 'import {same} from "lib"; let it: same;'}, "neither version"),
    "mock": ({"a.js": 'jest.requireActual("lib").gone;'}, "is not followed"),
    "unknown-options": ({"a.js": LIB + "lib.take(load());"}, "is given here is not known"),
    "undeclared": ({"a.js": LIB + "lib.internal;"}, "neither version declares `internal`"),
    "mapped": ({"a.js": LIB + "lib.mapped.gone;"}, "maps it from another type"),
    "missing-module": ({"a.js": 'require("lib/none");'}, "has no module `lib/none`"),
    "function-type": ({"a.ts": 'type F = (it: typeof import("lib")) => void;'}, "not followed"),
    "path-alias": (HOLDER | {"a.js": 'require("#db/client").client.gone();'}, "is not followed"),
    "fault": ({"a.js": LIB + "lib.stays( {{ ;"}, "a.js: line 2 does not parse"),
    "deep": ({"a.js": LIB + "[" * 3000 + "lib.gone" + "]" * 3000}, "nests too deeply"),
    "utf-16": ({"a.js": LIB.encode("utf-16")}, "a.js: the file is in UTF-16"),
    "mdx": ({"a.mdx": LIB}, "a.mdx: the file may use the package"),
}


@pytest.mark.parametrize(("files", "reason"), DOUBTS.values(), ids=DOUBTS)
def test_what_cannot_be_followed_is_a_gap(upgrade, files, reason):
    upgrade.publish(OLD, NEW)
    result = upgrade.impact(files)
    assert (result.json["verdict"], result.exit) == ("inconclusive", 3)
    assert reason in reasons(result.json)


SURFACES = {
    "factory": ({"index.js": "module.exports = build();"}, "a call makes it at run time"),
    "loop": ({"index.js": "for (const k of all) exports[k] = 1;"}, "builds it at run time"),
    "mixin": ({"index.js": "mix(module.exports, all);"}, "builds it at run time"),
    "fault": ({"index.js": "exports.a = ( {{ ;"}, "index.js does not parse"),
    "missing-file": ({"index.js": 'module.exports = require("./none");'}, "missing `./none`"),
    "native": ({"package.json": {"main": "a.node"}, "a.node": b"\0"}, "has no types"),
    "lost-dependency": (
        {"package.json": {"dependencies": {"x": "1"}}, "index.js": 'module.exports = require("x")'},
        "a package that could not be read",
    ),
}


@pytest.mark.parametrize("is_old_too", [False, True])
@pytest.mark.parametrize(("new", "reason"), SURFACES.values(), ids=SURFACES)
def test_an_incomplete_surface_proves_nothing(upgrade, new, reason, is_old_too):
    upgrade.publish(new if is_old_too else {"index.js": "exports.gone = 1;"}, new)
    document = upgrade.impact({"a.js": LIB + "lib.gone;"}).json
    assert document["verdict"] == "inconclusive"
    assert reason in reasons(document)


@pytest.mark.parametrize(
    ("use", "verdict"),
    [
        ("console.log(lib.run('a').trim(), lib.run({known: 1}));", "not_affected"),
        ("lib.run().field;", "inconclusive"),
        ("lib.run({unread: 1});", "inconclusive"),
        ("lib.run((given) => given.field);", "inconclusive"),
    ],
)
def test_code_without_types_says_little(upgrade, use, verdict):
    code = {"index.js": "exports.run = function (it) { return work(it.known); };"}
    upgrade.publish(code, code)
    assert upgrade.impact({"a.js": LIB + use}).json["verdict"] == verdict


def test_equal_declarations_leave_nothing_in_doubt(upgrade):
    upgrade.publish(OLD, OLD | {"index.js": "// mended"})
    document = upgrade.impact({"a.js": LIB + "other(lib, lib.mapped.gone);"}).json
    assert document["verdict"] == "not_affected"


def test_a_module_declared_as_any_proves_nothing(upgrade):
    types = {"index.d.ts": "declare const it: any; export = it;"}
    upgrade.publish(types | {"index.js": "exports.gone = 1;"}, types | {"index.js": ""})
    document = upgrade.impact({"a.js": LIB + "lib.gone;"}).json
    assert (document["verdict"], "type is `any`" in reasons(document)) == ("inconclusive", True)


def test_beside_a_site_a_doubt_is_a_note(upgrade):
    upgrade.publish(OLD, NEW)
    result = upgrade.impact({"a.js": LIB + "lib.gone; other(lib);"})
    assert (result.json["verdict"], result.exit) == ("affected", 0)
    assert "is not followed" in str(result.json["notes"])


@pytest.mark.parametrize(
    ("response", "reason"),
    [(Response("gone", status=404), "404"), (Response(gzip.compress(b"x" * 999)), "is damaged")],
)
def test_an_unreadable_archive_is_a_gap(upgrade, response, reason):
    upgrade.publish(OLD, NEW)
    dist = upgrade.registry.documents["lib"]["versions"]["2.0.0"]["dist"]
    del dist["integrity"], dist["shasum"]
    upgrade.registry.routes["/lib/-/lib-2.0.0.tgz"] = response
    result = upgrade.impact({"a.js": LIB + "lib.stays();"})
    assert (result.json["verdict"], result.exit) == ("inconclusive", 3)
    assert "lib@2.0.0: " in reasons(result.json)
    assert reason in reasons(result.json)


def test_endless_types_and_imports_end(upgrade):
    types = """
        export * from "./index";
        export {loop} from "./index";
        type A = B; type B = A;
        export interface Grow<T> extends Grow<T[]> { next: Grow<[T, T]>; NAME: A }
        export const grow: Grow<1>;
    """
    upgrade.publish(*({"index.d.ts": types.replace("NAME", it)} for it in ("gone", "fresh")))
    use = "let it = lib.grow; while (it) it = it.next; other(it, lib.loop);"
    assert upgrade.impact({"a.js": LIB + use}).json["verdict"] == "inconclusive"

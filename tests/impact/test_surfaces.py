"""The ways in which packages spell their API."""

import pytest

from support.impact import found, marked

# In each, `NAME` is `gone` in the old release and `fresh` in the new one.
CODE = {
    "object": "function NAME() {}\nmodule.exports = {NAME, stays() {}};",
    "properties": "exports.NAME = () => {};\nmodule.exports['stays'] = () => {};",
    "alias": "var api = module.exports = {};\napi.NAME = api.stays = function () {};",
    "function": "exports = module.exports = main;\nexports.NAME = exports.stays = main;\n"
    "function main() {}",
    "instance": "function A() { this.stays = 1; }\nA.prototype.NAME = function () {};\n"
    "module.exports = new A();",
    "class": "class B { static stays() {} }\nmodule.exports = class extends B { static NAME() {} }",
    "spread": "module.exports = Object.freeze({...require('./part'), stays() {}});",
    "assign": "Object.assign(exports, require('./part.js'), {stays() {}});",
    "conditional": "if (process.env.X) module.exports = require('./part');\n"
    "else module.exports = {stays() {}};",
    "tsc": 'Object.defineProperty(exports, "__esModule", {value: true});\n'
    'exports.stays = void 0;\n__exportStar(require("./part"), exports);\n'
    "function stays() {}\nexports.stays = stays;",
    "esbuild": "var all = {};\n__export(all, {NAME: () => f, stays: () => f});\n"
    "module.exports = __toCommonJS(all);\nfunction f() {}\n0 && (module.exports = {NAME});",
    "iife": "(function (to) { to.NAME = to.stays = function () {}; })(exports);",
    "umd": "(function (root, make) { typeof exports === 'object' ? make(exports) :\n"
    "define.amd ? define(['exports'], make) : make(root.lib = {}); })(this, function (out) {\n"
    "out.NAME = out.stays = function () {}; });",
}
DECLARATIONS = {
    "implicit": "declare function NAME(): void;\nexport declare function stays(): void;",
    "list": "declare const a: 1, gone: 1;\nexport {a as NAME, a as stays};",
    "star": 'export type * from "./part.js";\nexport const stays: 1;',
    "named": 'import {NAME} from "./part";\nexport {NAME};\nexport {NAME as stays} from "./part";',
    "assigned": "declare function lib(): void;\ndeclare namespace lib { const NAME: 1; }\n"
    "declare namespace lib { const stays: 1; }\nexport = lib;",
    "own-type": "declare namespace lib { interface Api { NAME: 1; stays: 1 } }\n"
    "declare const lib: lib.Api;\nexport = lib;",
    "ambient": '/// <reference path="./ambient.d.ts" />\ndeclare module "lib" { const stays: 1; }',
    "generic": "interface Box<in out T> { it: T }\ninterface Api { NAME: 1 }\n"
    'declare const lib: Box<Api>["it"] & {stays: 1};\nexport = lib;',
    "filtered": "interface All { gone: 1; fresh: 1; stays: 1 }\n"
    'declare const lib: Partial<Pick<All, "NAME" | "stays">>;\nexport = lib;',
    "imported": 'declare const lib: typeof import("./part") & import("./part").More<1>;\n'
    "export = lib;",
}
PARTS = {
    "part.js": "exports.NAME = function () {};",
    "part.d.ts": "export const NAME: 1;\nexport interface More<T> { stays: T }",
    "ambient.d.ts": 'declare module "lib" { const NAME: 1; }',
}
USES = {"a.js": 'const lib = require("lib");\nlib.gone; //! removed-export\nlib.stays;'}


def releases(files):
    return [
        {path: text.replace("NAME", name) for path, text in files.items()}
        for name in ("gone", "fresh")
    ]


@pytest.mark.parametrize(
    "files",
    [{"index.js": text} for text in CODE.values()]
    + [{"index.js": "", "index.d.ts": text} for text in DECLARATIONS.values()],
    ids=[*CODE, *DECLARATIONS],
)
def test_exports_are_read(upgrade, files):
    upgrade.publish(*releases(PARTS | files))
    document = upgrade.impact(USES).json
    doubts = [note for note in document["notes"] if "release notes" not in note["reason"]]
    assert (found(document), document["gaps"], doubts) == (marked(USES), [], [])


def test_an_es_module_is_read(upgrade):
    files = {
        "package.json": '{"type": "module", "exports": {"node": {"import": "./main.js"}}}',
        "main.js": 'export * from "./part.js";\nexport default class { NAME() {} }',
        "part.js": "export const {NAME} = {NAME: 1};",
    }
    uses = {
        "a.mjs": """import Main, * as lib from "lib";
            lib.gone; //! removed-export
            new Main().gone(); //! removed-member
        """
    }
    upgrade.publish(*releases(files))
    assert found(upgrade.impact(uses).json) == marked(uses)


def test_formats_defaults_and_subpaths(upgrade):
    code = "module.exports = function () {};"
    old = dict.fromkeys(["index.js", "hidden.js", "parts/a.js", "parts/secret.js"], code)
    exports = {".": "./index.js", "./parts/*": "./parts/*.cjs", "./parts/secret": None}
    new = {
        "package.json": {"type": "module", "exports": exports},
        "index.js": "export function named() {}",
    } | dict.fromkeys(["hidden.js", "parts/a.cjs", "parts/secret.cjs"], code)
    files = {
        "a.cjs": """require("lib"); //! module-format
            require("lib/hidden"); //! removed-module
            require("lib/parts/a")();
            require("lib/parts/secret"); //! removed-module
            import("lib");
        """,
        "b.mjs": 'import lib from "lib"; //! removed-default',
        "compiled/tsconfig.json": '{"compilerOptions": {"module": "CommonJS"}}',
        "compiled/c.ts": 'import "lib"; //! module-format\nimport type {} from "lib";',
        "bundled/tsconfig.json": '{\n// "module": "commonjs",\n}',
        "bundled/d.ts": 'import "lib";',
    }
    upgrade.publish(old, new)
    assert found(upgrade.impact(files).json) == marked(files)


def test_a_module_that_is_no_longer_the_class(upgrade):
    files = {"a.js": 'const Lib = require("lib"); //! not-constructible\n'}
    files["a.js"] += "new Lib(); //! not-constructible"
    upgrade.publish(
        {"index.js": "module.exports = class {};"}, {"index.js": "exports.Lib = class {};"}
    )
    assert found(upgrade.impact(files).json) == marked(files)


def test_a_release_that_gained_types_is_compared_by_its_code(upgrade):
    old, new = releases({"index.js": CODE["object"]})
    upgrade.publish(old, new | {"index.d.ts": "export {};"})
    assert found(upgrade.impact(USES).json) == marked(USES)


def test_re_exports_are_followed_into_dependencies(upgrade):
    for major, files in enumerate(releases({"index.js": CODE["object"]}), 1):
        upgrade.registry.publish("inner", f"{major}.0.0", files)
        outer = {"index.js": 'module.exports = require("inner");'}
        upgrade.registry.publish("lib", f"{major}.0.0", outer, dependencies={"inner": f"^{major}"})
    assert found(upgrade.impact(USES).json) == marked(USES)


def test_surfaces_are_cached_by_the_archives_hash(upgrade):
    upgrade.publish(*releases({"index.js": CODE["object"]}))
    upgrade.impact(USES)
    for entry in upgrade.registry.documents["lib"]["versions"].values():
        entry["dist"]["tarball"] = upgrade.registry.url + "/moved.tgz"
    assert found(upgrade.impact(USES).json) == marked(USES)

"""Which lines are sites. Each `//! RULE` marks one, and no other line may be."""

import pytest

from support.impact import found, marked

OLD = """
export function gone(): void;
export function stays(): void;
export class Client {
  constructor(options?: Options);
  close(): void;
  send(): Promise<Reply>;
  all(): Reply[];
  self(): this;
  on(event: "reply", listener: (reply: Reply) => void): void;
  on(event: "text", listener: (text: {body: string}) => void): void;
}
export interface Reply { body: string; status: number }
export interface Options { retries?: number; proxy?: {host?: string} }
export function connect(): Client;
export function Button(props: Options): null;
"""
NEW = """
export function stays(): void;
export class Client {
  constructor(options?: Options);
  send(): Promise<Reply>;
  all(): Reply[];
  self(): this;
  on(event: "reply", listener: (reply: Reply) => void): void;
  on(event: "text", listener: (text: {body: string}) => void): void;
}
export interface Reply { status: number }
export interface Options { proxy?: {} }
export function connect(): Client;
export function Button(props: Options): null;
"""

USES = {
    "imports.mjs": """
        import {gone, stays} from "lib"; //! removed-export
        import {gone as other} from "lib"; //! removed-export
        import * as lib from "lib";
        gone(); //! removed-export
        other(); //! removed-export
        lib.gone(); //! removed-export
        lib?.["gone"](); //! removed-export
        import whole from "lib";
        whole.gone(); //! removed-export
        whole.stays();
        "gone" in lib; //! removed-export
        stays();
        (await import("lib")).gone(); //! removed-export
        import("lib").then((loaded) => loaded.gone()); //! removed-export
        export {gone as again} from "lib"; //! removed-export
    """,
    "requires.cjs": """
        const lib = require("lib");
        const alias = lib;
        const {gone: renamed = null, stays} = lib; //! removed-export
        let late;
        late = require(`lib`);
        alias.gone(); //! removed-export
        late.gone(); //! removed-export
        require("lib").gone(); //! removed-export
    """,
    "look-alikes.js": """
        const lib = require("lib");
        const mine = {gone() {}, lib: {gone() {}}};
        mine.gone(); mine.lib.gone();
        require("lib-extra").gone(); require("./lib").gone(); require("@scope/lib").gone();
        // lib.gone();
        console.log("lib.gone()", `lib.gone()`, /lib.gone/);
        function parameter(lib) { lib.gone(); }
        function hoisted() { lib.gone(); if (mine) { var lib = mine; } }
        function declared() { lib.gone(); function lib() {} }
        const arrow = ({lib}) => lib.gone();
        try {} catch (lib) { lib.gone(); }
        for (const lib of [mine]) lib.gone();
        { class lib { static gone() {} } lib.gone(); }
        const named = function lib() { lib.gone(); };
        lib.gone(); //! removed-export
    """,
    "own-require.js": """
        function require(name) { return {gone() {}}; }
        require("lib").gone();
    """,
    "values.js": """
        const {Client, connect} = require("lib");
        const client = new Client();
        client.close(); //! removed-member
        connect().self().self().close(); //! removed-member
        const {close} = client; //! removed-member
        const either = process.env.X ? client : null;
        (either || client).close(); //! removed-member
        async function main() {
          (await client.send()).body; //! removed-member
          client.send().then((reply) => reply.body); //! removed-member
          for (const reply of client.all()) reply.body; //! removed-member
          client.all().map((reply) => reply.body); //! removed-member
          client.all()[0].body; //! removed-member
          client.all().pop().body; //! removed-member
          client.on("reply", ({body}) => body); //! removed-member
          client.on("text", ({body}) => body);
        }
        function make() { return new Client(); }
        make().close(); //! removed-member
        function shut(it) { it.close(); } //! removed-member
        shut(client);
        const byName = {};
        byName[process.env.X] = client;
        byName.first.close(); //! removed-member
    """,
    "classes.js": """
        const {Client} = require("lib");
        class Holder {
          constructor() { this.client = new Client(); }
          end() { this.client.close(); } //! removed-member
          close() {}
        }
        new Holder().close();
        class Child extends Client {
          constructor() { super({retries: 1}); } //! removed-option
          end() { this.close(); } //! removed-member
        }
        new Child().close(); //! removed-member
        class Own extends Client {
          close() {} //! removed-override
        }
        new Own().close();
    """,
    "options.js": """
        const {Client} = require("lib");
        new Client({retries: 1}); //! removed-option
        const shared = {proxy: {host: "a"}}; //! removed-option
        new Client({...shared});
        const unrelated = {retries: 1};
    """,
    "types.ts": """
        import type {Client, Reply, Options} from "lib";
        import lib = require("lib");
        interface Context { client: Client }
        export function typed(client: Client | undefined) { client!.close(); } //! removed-member
        export function nested({client}: Context) { client.close(); } //! removed-member
        export const cast = (it: unknown) => (it as lib.Reply).body; //! removed-member
        export const many = (all: Array<Reply>) => all.map((it) => it.body); //! removed-member
        export const inline = (it: import("lib").Reply[]) => it[0].body; //! removed-member
        export const later = async (it: Client) => (await it.send<1>()).body; //! removed-member
        export function bound(this: Client) { this.close(); } //! removed-member
        export function generic<Client>(it: Client) { (it as any).close(); }
        const options: Options = {retries: 1}; //! removed-option
        class Service {
          constructor(private client: Client) {}
          end() { this.client.close(); } //! removed-member
        }
    """,
    "view.tsx": """
        import {Button} from "lib";
        export const view = <div retries="1">
          <Button
            retries={1} //! removed-option
          />
        </div>;
    """,
    "view.jsx": """
        import * as lib from "lib";
        export const view = <lib.gone />; //! removed-export
    """,
    "bin/tool": """#!/usr/bin/env node
        require("lib").gone(); //! removed-export
    """,
    "shared/client.ts": """
        import {connect} from "lib";
        export const client = connect();
        export * from "lib";
    """,
    "shared/index.ts": 'export * from "./client.js";',
    "shared/helper.js": """
        module.exports = function shut(it) { it.close(); }; //! removed-member
    """,
    "far.ts": """
        import {client, gone} from "./shared"; //! removed-export
        import {client as aliased} from "@/shared/client";
        const shut = require("./shared/helper");
        client.close(); //! removed-member
        aliased.close(); //! removed-member
        shut(client);
    """,
    "vendor/lib.min.js": 'require("lib").gone();',
    "skipped/a.js": 'require("lib").gone();',
    "upwright.yml": "ignorePaths: [skipped/**]\n",
}


def declared(text):
    return {"index.js": "", "index.d.ts": text}


@pytest.mark.parametrize(
    "save",
    [str, lambda text: text.replace("\n", "\r\n"), lambda text: text.replace("  ", "\t")],
    ids=["plain", "crlf", "tabs"],
)
def test_uses_are_followed(upgrade, save):
    upgrade.publish(declared(save(OLD)), declared(save(NEW)))
    result = upgrade.impact({name: save(text) for name, text in USES.items()})
    assert found(result.json) == marked(USES)
    assert (result.exit, result.json["verdict"]) == (0, "affected")


def test_a_site_says_where_and_how(upgrade):
    upgrade.publish(declared(OLD), declared(NEW))
    text = '\ufeff/* é */ require("lib").gone(); require("lib").connect().close();\n'
    sites = upgrade.impact({"a.js": text}).json["sites"]
    assert [(site["column"], site["symbol"], site["resolved"]) for site in sites] == [
        (24, "gone", "import"),
        (57, "Client.close", "type"),
    ]
    assert sites[0]["message"] == "`gone` is no longer exported by 2.0.0"


def test_signatures_hit_only_the_calls_that_no_longer_fit(upgrade):
    old = """
        export function more(a: string, b?: number): void;
        export function fewer(a: string, b?: number): void;
        export function swapped(path: string, mode: string): void;
        export function mode(it: "fast" | "slow"): void;
        export function open(options: {path?: string}): void;
        export function read(): string;
        export function name(): string;
        export function aged(): void;
        export function shape(): void;
        export const state: "on" | "off";
        export function each(visit: (item: string, index: number) => void): void;
        export const flags: {[name: string]: any; known: boolean};
    """
    new = """
        export function more(a: string, b: number): void;
        export function fewer(a: string): void;
        export function swapped(mode: string, path: string): void;
        export function mode(it: "fast"): void;
        export function open(options: {path: string}): void;
        export function read(): Promise<string>;
        export function name(): string | undefined;
        /**
         * @deprecated Use nothing.
         */
        export function aged(): void;
        export const shape: {run(): void};
        export const state: "on";
        export function each(visit: (item: string) => void): void;
        export const flags: {known: boolean};
    """
    files = {
        "a.mjs": """import * as lib from "lib";
            lib.more("a"); //! required-parameter
            lib.more("a", 1);
            lib.fewer("a", 1); //! removed-parameter
            lib.fewer("a");
            lib.swapped("a", "b"); //! moved-parameter
            lib.mode("slow"); //! rejected-value
            lib.mode("fast");
            lib.state === "off"; //! rejected-value
            switch (lib.state) { case "on": break; default: lib.mode("fast"); }
            switch (lib.state) { case "off": } //! rejected-value
            lib.open({}); //! required-option
            lib.open({path: "a"});
            lib.read(); //! now-async
            await lib.read();
            lib.name(); //! changed-type
            lib.aged(); //! deprecated
            lib.shape(); //! not-callable
            lib.each((item, index) => {}); //! removed-parameter
            lib.each((item) => {});
            lib.flags.other; //! removed-index-signature
            lib.flags.known; lib.flags.toString();
        """
    }
    upgrade.publish(declared(old), declared(new))
    document = upgrade.impact(files).json
    assert found(document) == marked(files)
    assert [site["quote"] for site in document["sites"] if site["rule"] == "deprecated"] == [
        {"text": "@deprecated Use nothing.", "source": "lib@2.0.0/index.d.ts:10"}
    ]


def test_a_default_import_ends_with_commonjs(upgrade):
    upgrade.publish(declared(OLD), declared(OLD) | {"package.json": {"type": "module"}})
    files = {"a.mjs": 'import lib from "lib"; //! removed-default\nlib.stays();'}
    assert found(upgrade.impact(files).json) == marked(files)


def test_a_class_without_declarations_is_a_type(upgrade):
    upgrade.publish(
        {"index.js": "exports.Client = class { close() {} };"},
        {"index.js": "exports.Client = class {};"},
    )
    files = {
        "a.ts": """import type {Client} from "lib";
            export const end = (it: Client) => it.close(); //! removed-member
        """
    }
    assert found(upgrade.impact(files).json) == marked(files)


def test_a_workspace_that_keeps_another_version_is_not_hit(upgrade):
    upgrade.publish(declared(OLD), declared(NEW))
    manifests = {
        "": {"name": "app", "workspaces": ["a", "b"]},
        "a": {"name": "a", "dependencies": {"lib": "^1.0.0"}},
        "b": {"name": "b", "dependencies": {"lib": "^2.0.0"}},
    }
    locked = {"node_modules/lib": {"version": "1.0.0"}, "b/node_modules/lib": {"version": "2.0.0"}}
    files = {f"{folder or '.'}/package.json": it for folder, it in manifests.items()} | {
        "package-lock.json": {"lockfileVersion": 3, "packages": manifests | locked},
        "a/index.js": 'require("lib").gone(); //! removed-export',
        "b/index.js": 'require("lib").gone();',
    }
    assert found(upgrade.impact(files).json) == marked(files)


def test_an_alias_is_imported_by_its_own_name(upgrade):
    upgrade.publish(declared(OLD), declared(NEW))
    manifest = {"name": "app", "dependencies": {"mine": "npm:lib@^1.0.0"}}
    packages = {"": manifest, "node_modules/mine": {"name": "lib", "version": "1.0.0"}}
    files = {
        "package.json": manifest,
        "package-lock.json": {"lockfileVersion": 3, "packages": packages},
        "a.js": 'require("mine").gone(); //! removed-export\nrequire("lib").gone();',
    }
    assert found(upgrade.impact(files).json) == marked(files)

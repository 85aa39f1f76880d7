"""Scripts inside Vue, Svelte and Astro files, and declarations that outlive their code."""

import pytest

from support.impact import found, marked

OLD = {
    "index.js": "exports.gone = exports.stays = exports.BigBox = 1",
    "index.d.ts": """
        export function gone(): void;
        export function stays(): void;
        export const BigBox: {size: number};""",
}
NEW = {
    "index.js": "exports.stays = exports.BigBox = 1",
    "index.d.ts": "export function stays(): void; export const BigBox: {};",
}
COMPONENTS = {
    "a.vue": """<template><p>gone é</p><!-- <script>require('lib').gone</script> --></template>
<script type="application/ld+json">{"a": 1, "b": 2}</script>
<script setup lang="ts" generic="T extends Array<string>">
import * as lib from 'lib'
const count: number = lib.gone() //! removed-export
</script>
<style>p { color: red }</style>""",
    "b.svelte": """<script context="module">import * as lib from 'lib'</script>
<script>
  $: lib.gone() //! removed-export
</script>
{#if true}<p>it's here</p>{/if}""",
    "c.astro": """---
import * as lib from 'lib'
lib.gone() //! removed-export
---
<p>text</p>
<script>
lib.gone() //! removed-export
</script>""",
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_script_blocks_are_searched(upgrade, ending):
    upgrade.publish(OLD, NEW)
    saved = {name: ("\ufeff" + text).replace("\n", ending) for name, text in COMPONENTS.items()}
    document = upgrade.impact({name: text.encode() for name, text in saved.items()}).json
    assert (found(document), document["gaps"]) == (marked(COMPONENTS), [])


@pytest.mark.parametrize(
    ("markup", "verdict"),
    [
        ("<big-box />", "inconclusive"),
        ("{{ BigBox.size }}", "inconclusive"),
        ("{#await import('lib')}", "inconclusive"),
        ("{{ stays() }}", "not_affected"),
    ],
)
def test_what_the_markup_names_is_compared_whole(upgrade, markup, verdict):
    upgrade.publish(OLD, NEW)
    text = f"<script>import {{BigBox, stays}} from 'lib'</script>\n{markup}"
    assert upgrade.impact({"a.vue": text}).json["verdict"] == verdict


def test_a_declaration_that_outlives_its_code_is_a_site(upgrade):
    upgrade.publish(OLD, NEW | {"index.d.ts": OLD["index.d.ts"]})
    files = {"a.js": "const lib = require('lib')\nlib.stays()\nlib.gone() //! only-declared"}
    document = upgrade.impact(files).json
    assert (document["verdict"], found(document)) == ("check_by_hand", marked(files))


def test_a_path_into_node_modules_is_an_import(upgrade):
    upgrade.publish(OLD, NEW)
    files = {"a.js": "require('./node_modules/lib').gone() //! removed-export"}
    assert found(upgrade.impact(files).json) == marked(files)

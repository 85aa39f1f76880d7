#include "ecosystems/npm/npm.h"
#include "tests/support/test.h"
#include "verify/proof.h"

#include <string.h>

#define TEST_VALUE "changes a value or an assertion of a test"

/* An obligation reads "LINE: the probed words", with `|` where any will do, and `T` after the line
 * where a compiler will. */
static const struct Case {
    const char *name, *path, *before, *after;
    const char *expected;
    const char *site; /* the text of a site in `after`; NULL to prove all that changed */
    UwSeverity severity;
} cases[] = {
    {"/comment", "a.js", "f(); // a\n", "/* b */\nf(); // c\n", ""},
    {"/layout", "a.js", "f('a');\n", "\xEF\xBB\xBF\tf( \"a\" );\r\n", ""},
    {"/types", "a.ts", "let a: A = b as B;\n", "type C = 1;\nlet a: C = b! as D;\n", ""},
    {"/one-name", "a.js", "if (a) lib.old(1);\n", "if (a) lib.fresh(1);\n", "1T: fresh"},
    {"/new-code", "a.js", "", "if (a) b();\nc(() => d);\n", "1: if b\n2: c d"},
    {"/removed-code", "a.js", "function f() {\n  a();\n  b();\n}\n", "function f() {\n  a();\n}\n",
     "2: a"},
    {"/import-through-uses", "a.js", "import m from 'm';\nm();\nm.x;\n",
     "import { m } from 'm';\nm();\nm.x;\n", "1: m|m"},
    {"/require-through-uses", "a.js", "const m = require('m');\nm();\n",
     "const m = require('m/next');\nm();\n", "1: m"},
    {"/checked-rename", "a.ts", "lib.old();\n", "lib.fresh();\n", "1T: fresh"},
    {"/swap-is-no-rename", "a.ts", "f(a, b);\ng(b);\n", "f(a, a);\ng(b);\n", "1: a"},
    {"/string-is-no-rename", "a.ts", "f('a');\n", "f('b');\n", "1: b"},
    {"/silenced-compiler", "a.ts", "// @ts-ignore\nlib.old();\n", "// @ts-ignore\nlib.fresh();\n",
     "2: fresh"},
    {"/cast-to-any", "a.ts", "(lib as any).old();\n", "(lib as any).fresh();\n", "1: fresh"},
    {"/expected-value", "a.test.js", "equal(f(), 1);\n", "equal(f(), 2);\n",
     "1 " TEST_VALUE "\n1: 2"},
    {"/weaker-assertion", "test/a.js", "t.equal(a, b);\n", "t.notEqual(a, b);\n",
     "1 " TEST_VALUE "\n1: notEqual"},
    {"/removed-assertion", "test/a.js", "f();\nassert(a);\n", "f();\n", "2 " TEST_VALUE "\n1: f"},
    {"/early-return", "test/a.js", "f();\nassert(a);\n", "f();\nreturn;\nassert(a);\n",
     "3: assert\n2: return"},
    {"/caught-assertion", "test/a.js", "assert(a);\n", "try { assert(a); } catch {}\n",
     "1 makes a test catch errors\n1: try assert a"},
    {"/call-in-a-test", "test/a.js", "equal(old(), 1);\n", "equal(fresh(), 1);\n", "1T: fresh"},
    {"/snapshot", "a.js.snap", "1", "2", "0 holds what a test expects, and the change edits it"},
    {"/settings", "tsconfig.json", "{}", "[]",
     "0 decides what the checks look at, and the change edits it"},
    {"/other-language", "a.vue", "1", "2",
     "0 could not be measured: it is no JavaScript or TypeScript"},
    {"/bad-syntax", "a.js", "", "\nf(]", "0 could not be measured: line 2 does not parse"},
    {"/site", "a.ts", NULL, "a && lib.gone();\n", "1T: gone", "gone"},
    {"/site-of-a-behavior", "a.ts", NULL, "lib.gone();\n", "1: gone", "gone", UW_SEVERITY_BEHAVIOR},
    {"/site-deprecated", "a.ts", NULL, "lib.gone();\n", "", "gone", UW_SEVERITY_DEPRECATED},
    {"/site-in-a-type", "a.ts", NULL, "let a: lib.Gone;\n", "1T: ", "Gone"},
};

static void describe(GString *text, const UwProof *proof, const UwObligation *obligation,
                     const char *code)
{
    g_string_append_printf(text, "%s%u", text->len > 0 ? "\n" : "", obligation->line);
    if (obligation->obstacle != NULL)
        g_string_append_printf(text, " %s", obligation->obstacle);
    else
        g_string_append(text, obligation->by_compiler ? "T: " : ": ");
    for (unsigned i = 0; i < obligation->count; i++) {
        const char *word =
            code + g_array_index(proof->probes, UwProbe, obligation->first + i).offset;
        word += *word == '\'';
        if (i > 0)
            g_string_append_c(text, obligation->any ? '|' : ' ');
        while (g_ascii_isalnum(*word))
            g_string_append_c(text, *word++);
    }
}

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_autoptr(UwTree) before = uw_test_tree(c->path, c->before ?: c->after);
    g_autoptr(UwTree) after = uw_test_tree(c->path, c->after);
    g_autoptr(GPtrArray) sites = c->site != NULL ? uw_sites_new() : NULL;
    if (c->site != NULL) {
        UwSite *site = uw_sites_add(sites, c->path);
        site->span.start = (size_t)(strstr(c->after, c->site) - c->after);
        site->span.end = site->span.start + strlen(c->site);
        site->position.line = 1;
        site->severity = c->severity;
    }
    g_autoptr(UwProof) proof = uw_proof_new();
    uw_proof_add_file(proof, &(UwClaim){&(UwUpgrade){before, after}, sites},
                      &(UwWorkspace){&uw_ecosystem_npm, .path = "."}, c->path);
    g_autoptr(GString) text = g_string_new(NULL);
    UW_EACH (const UwObligation, obligation, proof->obligations)
        describe(text, proof, obligation, c->after);
    g_assert_cmpstr(text->str, ==, c->expected);
}

UW_TEST_MAIN(cases, check_case)

#include "ecosystems/npm/checks.h"
#include "ecosystems/npm/reports.h"
#include "tests/support/test.h"

#define SCRIPTS(members) \
    "{\"scripts\": {" members "}, \"devDependencies\": {\"typescript\": \"5\"}}"

static const UwWorkspace workspace = {
    .manifest = "package.json", .path = ".", .root = ".", .manager = "npm"};

static const struct Finding {
    const char *name;
    const char *manifest, *tsconfig;
    const char *commands; /* build, typecheck, lint and test */
} findings[] = {
    {"/find/all", SCRIPTS("\"test\": \"a\", \"lint\": \"b\", \"compile\": \"c\", \"tsc\": \"d\""),
     NULL, "npm run compile|npm run tsc|npm run lint|npm run test|"},
    {"/find/as-saved-on-windows", "\xEF\xBB\xBF{\r\n\t\"scripts\": {\"test\": \"a\"}\r\n}\r\n",
     NULL, "|||npm run test|"},
    {"/find/placeholder",
     SCRIPTS("\"test\": \"echo no test specified && exit 1\", \"lint\": \" \""), NULL, "||||"},
    {"/find/watcher", SCRIPTS("\"test\": \"jest --watch\", \"test:ci\": \"jest --watch=false\""),
     NULL, "|||npm run test:ci|"},
    {"/find/only-a-watcher", SCRIPTS("\"test\": \"jest --watchAll -i\""), NULL, "|||jest -i|"},
    {"/find/implied", SCRIPTS(""), "{}", "|tsc --noEmit -p .|||"},
    {"/find/references", SCRIPTS(""), "{\"references\": []}", "|tsc -b|||"},
    {"/find/build-compiles", SCRIPTS("\"build\": \"tsc\""), "{}", "npm run build||||"},
    {"/find/no-compiler", "{}", "{}", "||||"},
    {"/find/nonsense", "{\"scripts\": [1], ", NULL, "||||"},
};

static void check_finding(const void *data)
{
    const struct Finding *c = data;
    g_autoptr(UwTree) tree = uw_test_tree("package.json", c->manifest,
                                          c->tsconfig ? "tsconfig.json" : NULL, c->tsconfig);
    g_autoptr(GString) text = g_string_new(NULL);
    for (UwCheckKind kind = 0; kind < UW_CHECK_KINDS; kind++) {
        g_autofree char *command = uw_npm_checks.find(tree, &workspace, kind);
        g_string_append_printf(text, "%s|", command ?: "");
    }
    g_assert_cmpstr(text->str, ==, c->commands);
}

static const struct Pinning {
    const char *name, *command, *before, *after;
    const char *redefined;
    const char *pinned;
} pinnings[] = {
    {"/pin/unrelated", "npm test", SCRIPTS("\"test\": \"mocha docs\", \"docs\": \"a\""),
     SCRIPTS("\"test\": \"mocha docs\", \"docs\": \"b\""), "",
     SCRIPTS("\"test\": \"mocha docs\", \"docs\": \"b\"")},
    {"/pin/through-a-pattern", "npm test", SCRIPTS("\"test\": \"run-s t:*\", \"t:a\": \"a\""),
     SCRIPTS("\"test\": \"run-s t:*\", \"t:a\": \"true\""), "`t:a` in package.json",
     SCRIPTS("\"test\": \"run-s t:*\", \"t:a\": \"a\"")},
    {"/pin/new-hook", "npm test", SCRIPTS("\"test\": \"a\""),
     SCRIPTS("\"test\": \"a\", \"pretest\": \"b\""), "`pretest` in package.json",
     SCRIPTS("\"test\": \"a\"")},
    {"/pin/removed", "npm test", SCRIPTS("\"test\": \"a\""), "{\"a\": 1}", "`test` in package.json",
     "{\"scripts\": {\"test\": \"a\"},\"a\": 1}"},
};

static void check_pinning(const void *data)
{
    const struct Pinning *c = data;
    g_autoptr(UwTree) before = uw_test_tree("package.json", c->before);
    g_autoptr(UwTree) after = uw_test_tree("package.json", c->after);
    g_autoptr(GPtrArray) redefined = uw_strings_new();
    uw_npm_checks.pin(before, after, &workspace, c->command, redefined);
    g_autofree char *names = uw_strings_join(redefined, ", ");
    g_autofree char *pinned = uw_test_read(after, "package.json");
    g_assert_cmpstr(names, ==, c->redefined);
    g_assert_cmpstr(pinned, ==, c->pinned);
}

static const struct Role {
    const char *name;
    UwRole role;
    const char *const *paths;
} roles[] = {
    {"/role/exempt", UW_ROLE_EXEMPT,
     UW_STRV("README.md", "example/a.js", "docs/a.ts", "a.d.ts", "test/a/package.json", "a.css")},
    {"/role/source", UW_ROLE_SOURCE,
     UW_STRV("a.mjs", "src/latest.tsx", "src/examples/a.js", "bin/tool", "a.vue", "contest/a.js")},
    {"/role/test", UW_ROLE_TEST,
     UW_STRV("test.js", "a.spec.ts", "src/__tests__/a.js", "test/a/b.cjs")},
    {"/role/expectation", UW_ROLE_EXPECTATION,
     UW_STRV("a.js.snap", "tap-snapshots/a.cjs", "test/fixtures/a.js", "test/out.txt")},
    {"/role/settings", UW_ROLE_SETTINGS,
     UW_STRV("tsconfig.a.json", ".mocharc.yml", "jest.config.js")},
};

static void check_role(const void *data)
{
    const struct Role *c = data;
    for (const char *const *path = c->paths; *path != NULL; path++)
        g_assert_cmpint(uw_npm_checks.role(*path), ==, c->role);
}

static const struct Reading {
    const char *name, *file, *text;
    const char *expected;
} readings[] = {
    {"/tap/nested", "1.tap",
     "a.js\nTAP version 13\n# Subtest: g\n    ok 1 - a\n    not ok 2 - b # TODO later\n    1..2\n"
     "ok 1 - g # time=1ms\nok 2 - c # SKIP\n1..2\n",
     "passed g > a\nskipped g > b\nskipped c\n"},
    {"/tap/crlf", "1.tap", "a.js\n1..1\r\nok 1 a\r\n", "passed a\n"},
    {"/tap/buffered", "1.tap",
     "a.js\nnot ok 1 - g # time=1ms {\n    not ok 1 - a\n    1..1\n}\n1..1\n", "failed g > a\n"},
    {"/tap/parent-alone-fails", "1.tap", "a.js\n    ok 1 - a\nnot ok 1 - g\n1..1\n",
     "passed g > a\nfailed g\n"},
    {"/tap/quoted-result", "1.tap", "a.js\nnot ok 1 - a\n  ---\n  b: |\n    ok 2\n  ...\n1..1\n",
     "failed a\n"},
    {"/tap/no-plan", "1.tap", "a.js\nok 1 - a\n", "passed a\nunfinished"},
    {"/tap/short-of-plan", "1.tap", "a.js\n1..2\nok 1 - a\n", "passed a\nunfinished"},
    {"/tap/empty", "1.tap", "", "unfinished"},
    {"/events/no-end", "events.jsonl", "{\"type\": \"start\"}\n", "unfinished"},
    {"/events/cut-short", "events.jsonl", "{\"type\": \"te", "unfinished"},
    {"/events/odd-status", "events.jsonl",
     "{\"type\": \"test\", \"name\": \"a\", \"status\": 1}\n[]", "failed a\n"},
    {"/events/fresh-build", "events.jsonl",
     "{\"type\": \"ran\", \"probes\": [0], \"via\": \"out/a.js\"}", "ran"},
    {"/events/committed-build", "events.jsonl",
     "{\"type\": \"ran\", \"probes\": [0], \"via\": \"dist/a.js\"}", ""},
};

static char *read_report(const char *file, const char *content)
{
    g_autoptr(UwTree) reports = uw_test_tree(file, content);
    g_autoptr(UwTree) tree = uw_test_tree("dist/a.js", "");
    g_autoptr(UwReport) report = uw_report_new();
    uw_npm_read_reports(&(UwOutput){.reports = reports}, tree, report);
    GString *text = g_string_new(g_hash_table_size(report->ran) > 0 ? "ran" : "");
    UW_EACH (const UwTestResult, test, report->tests)
        g_string_append_printf(text, "%s %s\n", uw_test_status_name(test->status), test->name);
    g_string_append(text, report->unfinished ? "unfinished" : "");
    return g_string_free(text, FALSE);
}

static void check_reading(const void *data)
{
    const struct Reading *c = data;
    g_autofree char *text = read_report(c->file, c->text);
    g_assert_cmpstr(text, ==, c->expected);
}

/* Whatever surrounds it, a failure at the top is never lost. */
static void tap_keeps_failures(void)
{
    static const char *const lines[] = {
        "ok",     "ok 1 - a {", "}", "not ok 2 # SKIP", "1..x", "...", "# Subtest: a",
        "# \xFF", "Bail out!",  "",  "ok 1 - b"};
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) tap = g_string_new("a.js\n");
        for (int i = 0; i < 20; i++)
            g_string_append_printf(tap, "%*s%s\n%s", 2 * g_rand_int_range(random, 0, 7), "",
                                   lines[g_rand_int_range(random, 0, G_N_ELEMENTS(lines))],
                                   i == round % 20 ? "not ok 3 - it\n" : "");
        g_autofree char *text = read_report("1.tap", tap->str);
        g_assert_nonnull(strstr(text, "failed "));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(findings, check_finding);
    UW_TEST_ADD(pinnings, check_pinning);
    UW_TEST_ADD(roles, check_role);
    UW_TEST_ADD(readings, check_reading);
    g_test_add_func("/tap/keeps-failures", tap_keeps_failures);
    return g_test_run();
}

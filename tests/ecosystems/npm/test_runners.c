/* The hook, with real test runners and compilers: each row runs with every set of versions that
 * `./dev runners` has installed. The projects are the test's own, so they need no sandbox. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "ecosystems/npm/checks.h"
#include "tests/support/test.h"

#include <string.h>
#include <sys/wait.h>

#define SETS UW_SOURCE_DIR "/build/runners"

/* What follows a YES must be seen to run, and what follows a NO must not. */
#define YES "/*+*/"
#define NO "/*-*/"
#define BODY                                                                     \
    "  const face = '\xF0\x9F\x99\x82\xC3\xA9'; if (n < 0) " NO "lib.one();\r\n" \
    "  if (n > 9) {\r\n    " NO "lib.one();\r\n  }\r\n"                          \
    "  const idle = () => " NO "lib.one();\r\n"                                  \
    "  return n + lib." YES "one();\r\n}\r\n"
#define CJS "src.js", "const lib = require('lib');\r\nexports.next = function (n) {\r\n" BODY
#define ESM "src.mjs", "\xEF\xBB\xBFimport lib from 'lib';\r\nexport function next(n) {\r\n" BODY
#define TS                                                                                         \
    "src.ts",                                                                                      \
        "import * as lib from 'lib';\r\ninterface A {\r\n  a: 1\r\n}\r\n"                          \
        "export function next(n: number): number {\r\n" BODY,                                      \
        "tsconfig.json",                                                                           \
        "{\"compilerOptions\": {\"module\": \"commonjs\", \"target\": \"es2019\", \"types\": [], " \
        "\"sourceMap\": true, \"outDir\": \"out\", \"lib\": [\"es5\"]}, \"files\": [\"src.ts\"]}"

#define NEXT(path) "const { next } = require('" path "');\n"
#define PASSES "it('passes', () => { next(1); });\n"
#define GROUP                                                                                      \
    "describe('group', () => {\n" PASSES "it('fails', () => { throw new Error('wrong sum'); });\n" \
    "it.skip('waits', () => {});\n});\n"
#define GROUP_RESULTS(file, then)                                                              \
    "failed " file ": group" then "fails\npassed " file ": group" then "passes\nskipped " file \
    ": group" then "waits\n"
#define CRASH "throw new Error('wrong start');\n"
#define NODE_TEST "const { describe, it } = require('node:test');\n"
#define VITEST "import { describe, it, vi } from 'vitest';\nimport { next } from './src.mjs';\n"
#define LEAVES                                                                                 \
    "it('leaves', async () => { await new Promise((r) => setTimeout(r, 5)); process.exit(0); " \
    "});\n"

static const struct Case {
    const char *name;
    const char *needs; /* a package; a set without it leaves the row out */
    const char *command;
    const char *const *files;
    const char *report;
} cases[] = {
    {"node", NULL, "node --test",
     UW_STRV(CJS, "a.test.js", NODE_TEST NEXT("./src") GROUP, "b.test.js", CRASH, "c.test.js", ""),
     GROUP_RESULTS("a.test.js", " > ") "around b.test.js: \nloaded lib@2.0.0\n"},
    {"node-alone", NULL, "NODE_OPTIONS=--no-warnings node a.test.mjs || true",
     UW_STRV(
         ESM, "a.test.mjs",
         "import { describe, it } from 'node:test';\nimport { next } from './src.mjs';\n" GROUP),
     GROUP_RESULTS("a.test.mjs", " > ") "loaded lib@2.0.0\n"},
    {"node-leaves", NULL, "node --test", UW_STRV("a.test.js", NODE_TEST LEAVES), NULL},
    {"node-child", NULL, "node --test a.test.js",
     UW_STRV(CJS, "cli.js", NEXT("./src") "next(1); process.exit(0);", "a.test.js",
             NODE_TEST "it('runs', () => { require('child_process').execSync('node cli.js'); });"),
     "passed a.test.js: runs\nloaded lib@2.0.0\n"},
    {"mocha", "mocha", "mocha a.js", UW_STRV(CJS, "a.js", NEXT("./src") GROUP),
     GROUP_RESULTS("a.js", " ") "loaded lib@2.0.0\n"},
    {"mocha-parallel", "workerpool", "mocha --parallel --jobs 2 a.js",
     UW_STRV(CJS, "a.js", NEXT("./src") GROUP), GROUP_RESULTS("a.js", " ") "loaded lib@2.0.0\n"},
    {"mocha-leaves", "mocha", "mocha a.js", UW_STRV("a.js", LEAVES), NULL},
    {"mocha-hook", "mocha", "mocha a.js",
     UW_STRV("a.js", "describe('g', () => { before(() => {" CRASH "}); it('a', () => {}); });"),
     "around a.js: g \"before all\" hook for \"a\"\npartial\n"},
    {"mocha-c8", "c8", "c8 --check-coverage --lines 50 mocha a.js && echo fine >&3",
     UW_STRV(CJS, "a.js", NEXT("./src") PASSES), "passed a.js: passes\nloaded lib@2.0.0\nfine\n"},
    {"mocha-nyc", "nyc", "nyc --check-coverage --lines 50 mocha a.js && echo fine >&3",
     UW_STRV(CJS, "a.js", NEXT("./src") PASSES), "passed a.js: passes\nloaded lib@2.0.0\nfine\n"},
    {"mocha-tsx", "tsx", "mocha -r tsx/cjs a.js", UW_STRV(TS, "a.js", NEXT("./src.ts") PASSES),
     "passed a.js: passes\nloaded lib@2.0.0\n"},
    {"mocha-ts-node", "ts-node", "mocha -r ts-node/register a.js",
     UW_STRV(TS, "a.js", NEXT("./src.ts") PASSES), "passed a.js: passes\nloaded lib@2.0.0\n"},
    {"tsc", "typescript", "tsc -p . && mocha a.js", UW_STRV(TS, "a.js", NEXT("./out/src") PASSES),
     "passed a.js: passes\nloaded lib@2.0.0\nread lib@2.0.0\ncompiled src.ts\n"},
    {"tsc-error", "typescript", "tsc -b --pretty || true",
     UW_STRV(TS, "src.ts", "\nexport const a: string = 1;"),
     "error src.ts:2: TS2322: Type 'number' is not assignable to type 'string'.\n"},
    {"jest", "jest", "jest", UW_STRV(CJS, "a.test.js", NEXT("./src") GROUP, "b.test.js", CRASH),
     GROUP_RESULTS("a.test.js", " > ") "around b.test.js: \nloaded lib@2.0.0\n"},
    {"jest-coverage", "jest", "jest --coverage", UW_STRV(CJS, "a.test.js", NEXT("./src") PASSES),
     "passed a.test.js: passes\nloaded lib@2.0.0\n"},
    {"jest-mocks", "jest", "jest -i",
     UW_STRV(
         "a.test.js",
         "jest.mock('lib').mock('other'); it('a', () => { require('lib'); require('other'); });",
         "b.test.js", "require('other'); it('b', () => {});"),
     "passed a.test.js: a\npassed b.test.js: b\nloaded other@2.0.0\n"},
    {"jest-automock", "jest", "jest --automock",
     UW_STRV("a.test.js", "require('lib'); it('a', () => {});"), "passed a.test.js: a\n"},
    {"jest-typescript", "ts-jest", "jest --preset ts-jest",
     UW_STRV(TS, "a.test.js", NEXT("./src") PASSES),
     "passed a.test.js: passes\nloaded lib@2.0.0\n"},
    {"vitest", "vitest", "vitest", UW_STRV(ESM, "a.test.mjs", VITEST GROUP, "b.test.mjs", CRASH),
     GROUP_RESULTS("a.test.mjs", " > ") "around b.test.mjs: \nloaded lib@2.0.0\n"},
    {"vitest-coverage", "@vitest/coverage-v8",
     "vitest run --coverage --coverage.thresholds.lines 30 && echo fine >&3",
     UW_STRV(TS, "a.test.mjs", "import { it } from 'vitest'; import { next } from './src';" PASSES),
     "passed a.test.mjs: passes\nloaded lib@2.0.0\nfine\n"},
    {"vitest-mocks", "vitest", "vitest run",
     UW_STRV("a.test.mjs", "import { it, vi } from 'vitest'; import lib from 'lib';\n"
                           "vi.mock('lib');\nit('a', () => { lib.one(); });"),
     "passed a.test.mjs: a\n"},
    {"ava", "ava", "ava",
     UW_STRV(
         CJS, "test/a.js",
         "const it = require('ava');" NEXT("../src") "it('passes', (t) => t.is(next(1), 2)); "
                                                     "it('fails', (t) => t.is(1, 2, 'wrong sum'));"
                                                     "it.skip('waits', () => {});",
         "test/b.js", "require('ava');" CRASH),
     "failed test/a.js: fails\npassed test/a.js: passes\nskipped test/a.js: waits\n"
     "around test/b.js: uncaught-exception\nloaded lib@2.0.0\n"},
    {"tap", "tap", "tap test/a.js test/b.js",
     UW_STRV(CJS, "test/a.js",
             "const t = require('tap');" NEXT(
                 "../src") "t.test('group', async (t) => { t.equal(next(1), 2, 'passes');"
                           "t.fail('fails', { diagnostic: true, why: 'wrong sum' }); "
                           "t.skip('waits'); });",
             "test/b.js", CRASH),
     GROUP_RESULTS("test/a.js", " > ") "around test/b.js: \nloaded lib@2.0.0\n"},
    {"tape", "tape", "node a.js",
     UW_STRV(CJS, "a.js",
             NEXT("./src") "require('tape')('group', (t) => { t.equal(next(1), 2, 'passes'); "
                           "t.end(); });"),
     "passed a.js: group > passes\nloaded lib@2.0.0\n"},
};

typedef struct {
    const struct Case *row;
    char *set;
} Trial;

static UwTree *make_project(const struct Case *row)
{
    UwTree *tree = uw_test_tree(
        "package.json", "{\"name\": \"project\", \"jest\": {\"testEnvironment\": \"node\"}}",
        "node_modules/lib/package.json", "{\"name\": \"lib\", \"version\": \"2.0.0\"}",
        "node_modules/lib/index.js", "exports.one = () => 1;", "node_modules/lib/index.d.ts",
        "export function one(): number;", "node_modules/other/package.json",
        "{\"name\": \"other\", \"version\": \"2.0.0\"}", "node_modules/other/index.js",
        "exports.two = () => 2;");
    for (const char *const *file = row->files; *file != NULL; file += 2) {
        g_autoptr(GBytes) text = uw_text_bytes(file[1]);
        uw_tree_put(tree, file[0], text);
    }
    return tree;
}

/* Puts the numbers of those that must run into `expected`. */
static GArray *find_probes(UwTree *tree, const char *path, GHashTable *expected)
{
    GArray *probes = g_array_new(FALSE, FALSE, sizeof(UwProbe));
    g_autofree char *text = uw_test_read(tree, path);
    for (const char *at = text; (at = strstr(at, "/*")) != NULL; at++) {
        if (g_str_has_prefix(at, YES))
            g_hash_table_add(expected, GUINT_TO_POINTER(probes->len));
        g_array_append_val(probes, ((UwProbe){path, (size_t)(at - text) + strlen(YES)}));
    }
    return probes;
}

static char *export(UwTree *tree, const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL);
    g_assert_cmpint(g_mkdir_with_parents(path, 0755), ==, 0);
    g_assert_true(tree == NULL || uw_tree_export(tree, path, NULL));
    return path;
}

/* Below the set's folder, where its packages are found. The sandbox's paths become real ones. */
static UwTree *run(const Trial *trial, const UwWatch *watch, const char *folder, char **said)
{
    g_autofree char *project = export(watch->tree, folder, "project");
    g_autofree char *reports = export(NULL, folder, "reports");
    g_autoptr(UwTree) helpers = uw_npm_checks.helpers(watch);
    g_autofree char *text = uw_test_read(helpers, "wants.json");
    g_autoptr(GString) wants = g_string_new(text);
    g_string_replace(wants, UW_SANDBOX_TREE "\"", "@tree@\"", 1);
    g_string_replace(wants, UW_SANDBOX_REPORTS, reports, 1);
    g_string_replace(wants, "@tree@", project, 1);
    g_autoptr(GBytes) bytes = uw_text_bytes(wants->str);
    uw_tree_put(helpers, "wants.json", bytes);
    g_autofree char *helpers_path = export(helpers, folder, "helpers");

    g_autoptr(GString) script = g_string_new(uw_npm_checks.prelude);
    g_string_replace(script, UW_SANDBOX_HELPERS, helpers_path, 1);
    g_string_prepend(script, "export CI=true TMPDIR=$HOME PATH=\"$0/node_modules/.bin:$PATH\"\n");
    g_string_append_printf(script, "\nexec 3>&1 1>&2\n%s", trial->row->command);
    g_autofree char *log = NULL;
    g_assert_true(g_spawn_sync(project, (char **)UW_STRV("sh", "-c", script->str, trial->set), NULL,
                               G_SPAWN_SEARCH_PATH, NULL, NULL, said, &log, NULL, NULL));
    g_test_message("%s", log);
    return uw_tree_open_folder(reports, NULL);
}

static int by_file_and_status(const void *left, const void *right)
{
    const UwTestResult *a = *(const UwTestResult *const *)left;
    const UwTestResult *b = *(const UwTestResult *const *)right;
    int order = strcmp(a->file, b->file);
    return order ?: strcmp(uw_test_status_name(a->status), uw_test_status_name(b->status));
}

static void describe_set(GString *text, const char *verb, GHashTable *set)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)strcmp);
    for (const GList *key = keys; key != NULL; key = key->next)
        g_string_append_printf(text, "%s %s\n", verb, (const char *)key->data);
}

static GString *describe(const UwReport *report)
{
    GString *text = g_string_new(NULL);
    g_ptr_array_sort(report->tests, by_file_and_status);
    UW_EACH (const UwTestResult, test, report->tests) {
        bool has_cause = test->error != NULL && strstr(test->error, "wrong s") != NULL;
        g_string_append_printf(text, "%s %s: %s%s\n",
                               test->around ? "around" : uw_test_status_name(test->status),
                               test->file, test->name,
                               test->status == UW_TEST_FAILED && !has_cause ? " (no cause)" : "");
    }
    UW_EACH (const UwCompilerError, error, report->errors)
        g_string_append_printf(text, "error %s:%u: %s\n", error->file, error->line, error->message);
    describe_set(text, "loaded", report->loaded);
    describe_set(text, "read", report->read);
    describe_set(text, "compiled", report->compiled);
    g_string_append(text, report->partial ? "partial\n" : "");
    g_string_append(text, report->unfinished ? "unfinished\n" : "");
    return text;
}

static void check_trial(const void *data)
{
    const Trial *trial = data;
    g_autoptr(UwTree) tree = make_project(trial->row);
    g_autoptr(GHashTable) expected = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) probes = find_probes(tree, trial->row->files[0], expected);
    g_autoptr(GPtrArray) packages = uw_strings_new();
    uw_strings_add_once(packages, "lib");
    uw_strings_add_once(packages, "other");

    g_autofree char *folder = g_mkdtemp(g_build_filename(trial->set, "trial-XXXXXX", NULL));
    g_autofree char *said = NULL;
    g_autoptr(UwTree) reports = run(trial, &(UwWatch){tree, packages, probes}, folder, &said);
    g_autoptr(UwReport) report = uw_report_new();
    uw_npm_checks.read(&(UwOutput){.reports = reports}, tree, report);
    uw_folder_remove(folder, NULL);

    g_autoptr(GString) text = g_string_append(describe(report), said);
    if (trial->row->report != NULL)
        g_assert_cmpstr(text->str, ==, trial->row->report);
    else /* it left early, which versions tell in different ways */
        g_assert_true(report->unfinished || uw_report_count(report, UW_TEST_FAILED) > 0);
    for (unsigned i = 0; i < probes->len; i++)
        g_assert_cmpint(g_hash_table_contains(report->ran, GUINT_TO_POINTER(i)), ==,
                        g_hash_table_contains(expected, GUINT_TO_POINTER(i)));
}

static void free_trial(void *data)
{
    g_free(((Trial *)data)->set);
    g_free(data);
}

static void add_set(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *needed =
            g_build_filename(SETS, name, "node_modules", cases[i].needs, NULL);
        if (!g_file_test(needed, G_FILE_TEST_IS_DIR))
            continue;
        Trial *trial = g_new(Trial, 1);
        *trial = (Trial){&cases[i], g_build_filename(SETS, name, NULL)};
        g_autofree char *path = g_strdup_printf("/%s/%s", name, cases[i].name);
        g_test_add_data_func_full(path, trial, check_trial, free_trial);
    }
}

static void skip(void)
{
    g_test_skip("skipped: `./dev runners` has installed no test runner");
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_set_nonfatal_assertions();
    g_autoptr(GDir) sets = g_dir_open(SETS, 0, NULL);
    if (sets == NULL)
        g_test_add_func("/runners", skip);
    for (const char *name; sets != NULL && (name = g_dir_read_name(sets)) != NULL;)
        add_set(name);
    return g_test_run();
}

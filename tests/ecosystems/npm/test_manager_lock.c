#include "ecosystems/npm/managers/npm_lock.h"
#include "tests/support/test.h"

#define MARK "\xef\xbb\xbf"
#define WRITTEN "{\n  \"a\": {\n    \"b\": \"  c\"\n  }\n}\n"
#define AT(host) "{\n  \"version\": \"1\",\n  \"resolved\": \"https://" host "/a.tgz\"\n}\n"

static const struct Case {
    const char *name, *original, *written, *expected;
    bool same_hosts;
} cases[] = {
    {"/restyle/same", "{\n  \"a\": 1\n}\n", WRITTEN, WRITTEN},
    {"/restyle/tabs-crlf-and-mark", MARK "{\r\n\t\"a\": 1\r\n}\r\n", WRITTEN,
     MARK "{\r\n\t\"a\": {\r\n\t\t\"b\": \"  c\"\r\n\t}\r\n}\r\n"},
    {"/restyle/from-crlf-and-no-final-newline", "{\n    \"a\": 1\n}",
     "{\r\n\t\"a\": {\r\n\t\t\"b\": 1\r\n\t}\r\n}\r\n",
     "{\n    \"a\": {\n        \"b\": 1\n    }\n}"},
    {"/restyle/from-one-line", WRITTEN, "{\"a\":{\"b\":\"  c\"}}", WRITTEN},
    {"/restyle/text-stays", "{\n  \"a\": 1\n}", "{\"é/\": [], \"a\": {}, \"\\\"\": 3}",
     "{\n  \"é/\": [],\n  \"a\": {},\n  \"\\\"\": 3\n}"},
    {"/restyle/known-host", AT("a.example"), AT("a.example"), AT("a.example"), true},
    {"/restyle/new-host", AT("a.example"), AT("b.example"), "{\n  \"version\": \"1\"\n}\n", true},
};

static void check_case(const void *data)
{
    const struct Case *row = data;
    g_autoptr(GBytes) original = uw_text_bytes(row->original);
    g_autoptr(GBytes) written = uw_text_bytes(row->written);
    g_autoptr(GBytes) styled = uw_npm_lock_restyle(original, written, !row->same_hosts);
    g_autofree char *text = uw_text_dup(styled);
    g_assert_cmpstr(text, ==, row->expected);
}

static const struct Holder {
    const char *name, *lockfile, *expected;
} holders[] = {
    {"/holder/version-3",
     "{'packages': {'node_modules/a/node_modules/@s/b': {'version': '2.0.0', "
     "'dependencies': {'leaf': '~1.0.0'}}}}",
     "`@s/b` 2.0.0 needs ~1.0.0"},
    {"/holder/version-1",
     "{'dependencies': {'a': {'dependencies': {'b': {'version': '2.0.0', "
     "'requires': {'leaf': '1.0.0'}}}}}}",
     "`b` 2.0.0 needs 1.0.0"},
    {"/holder/none", "{'packages': {'node_modules/a': {'dependencies': {'leaf': '^1.0.0'}}}}"},
};

static void check_holder(const void *data)
{
    const struct Holder *row = data;
    g_autofree char *json = g_strdelimit(g_strdup(row->lockfile), "'", '"');
    g_autoptr(GBytes) lockfile = uw_text_bytes(json);
    g_autofree char *holder = uw_npm_lock_holder(lockfile, &(UwForce){"leaf", "1.0.0", "1.1.0"});
    g_assert_cmpstr(holder, ==, row->expected);
}

static void test_force(void)
{
    g_autofree char *json = g_strdelimit(
        g_strdup("{'packages': {'': {'dependencies': {'leaf': '^1'}}, "
                 "'node_modules/a': {'dependencies': {'leaf': '1.0.0 - 1.5 || ^3', 'b': '*'}}, "
                 "'node_modules/b': {'optionalDependencies': {'@s/twin': 'npm:leaf@>=1'}}, "
                 "'node_modules/b/node_modules/@s/twin': {'version': '2.0.0'}, "
                 "'node_modules/leaf': {'version': '1.0.0'}}}"),
        "'", '"');
    g_autoptr(GBytes) draft = uw_text_bytes(json);
    g_autoptr(GArray) forces = g_array_new(false, false, sizeof(UwForce));
    g_array_append_vals(forces, &(UwForce){"leaf", "1.0.0", "2.0.1"}, 1);
    g_assert_null(uw_npm_lock_force(draft, forces));

    g_array_index(forces, UwForce, 0).to = "1.1.0";
    g_autoptr(GBytes) forced = uw_npm_lock_force(draft, forces);
    g_autofree char *text = uw_text_dup(forced);
    g_assert_true(g_pattern_match_simple("*\"^1\"*\"1.1.0 ||*\"npm:leaf@2.0.0 ||*", text));
    g_autoptr(GPtrArray) names = uw_npm_lock_narrowed(forced);
    g_autofree char *words = uw_strings_join(names, " ");
    g_assert_cmpstr(words, ==, "leaf @s/twin");
    g_autoptr(GBytes) released = uw_npm_lock_release(forced);
    g_assert_true(g_bytes_equal(released, draft));
}

static const struct Install {
    const char *name, *entries;
    bool expected;
} installs[] = {
    {"/installed/as-locked", "'': {}, 'node_modules/a': {'version': '1.0.0'}", true},
    {"/installed/another-version", "'node_modules/a': {'version': '2.0.0'}", false},
    {"/installed/absent", "'node_modules/b': {'version': '1.0.0'}", false},
    {"/installed/absent-but-optional", "'node_modules/b': {'optional': true}", true},
    {"/installed/a-link", "'node_modules/b': {'link': true}", true},
};

static void check_install(const void *data)
{
    const struct Install *row = data;
    g_autofree char *folder = uw_test_folder();
    g_autoptr(UwScratch) scratch = uw_scratch_new(folder, NULL);
    g_autoptr(UwTree) tree =
        uw_test_tree("web/node_modules/a/package.json", "{\"version\": \"1.0.0\"}");
    g_autoptr(UwLayer) layer = uw_layer_new(scratch, tree, NULL, NULL);
    g_autofree char *json = g_strdup_printf("{'packages': {%s}}", row->entries);
    g_autoptr(GBytes) lockfile = uw_text_bytes(g_strdelimit(json, "'", '"'));
    g_assert_cmpint(uw_npm_lock_is_installed(lockfile, layer, "web"), ==, row->expected);
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    UW_TEST_ADD(holders, check_holder);
    UW_TEST_ADD(installs, check_install);
    g_test_add_func("/force/narrows-and-is-undone", test_force);
    return g_test_run();
}

/* The edits that steer a JavaScript manager: overrides in manifests, and ranges in yarn.lock. */
#include "core/base/json.h"
#include "ecosystems/npm/managers/override.h"
#include "ecosystems/npm/managers/yarn_lock.h"
#include "tests/support/test.h"

#include <string.h>

static char *with_override(const char *path, const char *text)
{
    g_autoptr(UwTree) tree = uw_tree_new(NULL);
    g_autoptr(GBytes) bytes = uw_text_bytes(text);
    uw_tree_put(tree, path, bytes);
    if (g_str_has_suffix(path, ".json")
            ? !uw_npm_set_in_manifest(tree, ".", UW_STRV("overrides", "a", "b"), "1.1.0")
            : !uw_npm_set_in_yaml(tree, path, "overrides", "a>b", "1.1.0"))
        return NULL;
    g_autoptr(GBytes) edited = uw_tree_read(tree, path, UW_MIB, NULL);
    return uw_text_dup(edited);
}

static void test_layout_is_kept(void)
{
    static const char *const rows[][3] = {
        {"package.json", "{}", "{\"overrides\": {\"a\": {\"b\": \"1.1.0\"}}}"},
        {"package.json", "\xef\xbb\xbf{\r\n\t\"overrides\": {}\r\n}",
         "\xef\xbb\xbf{\r\n\t\"overrides\": {\r\n\t\t\"a\": {\r\n\t\t\t\"b\": "
         "\"1.1.0\"\r\n\t\t}\r\n\t}\r\n}"},
        {"package.json", "{\"overrides\":{\"a\":{\"b\":\"1\"}}}",
         "{\"overrides\":{\"a\":{\"b\":\"1.1.0\"}}}"},
        {"package.json", "{\"overrides\":{\"a\":\"1\"}}", NULL},
        {"package.json", "{", NULL},
        {"w.yaml", "packages: [a]", "packages: [a]\noverrides:\n  \"a>b\": 1.1.0\n"},
        {"w.yaml", "overrides: # ours\r\n\r\n    c: 1\r\n",
         "overrides: # ours\r\n\r\n    \"a>b\": 1.1.0\r\n    c: 1\r\n"},
        {"w.yaml", "overrides:\n  a>b: '1'\n", "overrides:\n  a>b: '1.1.0'\n"},
        {"w.yaml", "overrides: {c: 1}\n", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *edited = with_override(rows[i][0], rows[i][1]);
        g_assert_cmpstr(edited, ==, rows[i][2]);
    }
}

static json_t *random_object(GRand *random, int depth)
{
    static const char *const keys[] = {"overrides", "a", "name", "}\"{"};
    json_t *object = json_object();
    for (int count = depth > 0 ? g_rand_int_range(random, 0, 4) : 0; count > 0; count--)
        json_object_set_new(object, keys[g_rand_int_range(random, 0, G_N_ELEMENTS(keys))],
                            random_object(random, depth - 1));
    return object;
}

static void test_only_the_override_is_added(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int i = 0; i < 300; i++) {
        g_autoptr(json_t) manifest = random_object(random, 3);
        g_autofree char *text = json_dumps(manifest, JSON_INDENT(i % 5));
        g_autofree char *edited = with_override("package.json", text);
        g_autoptr(json_t) found = json_loads(edited, JSON_REJECT_DUPLICATES, NULL);
        g_autoptr(json_t) added = json_pack("{s{s{ss}}}", "overrides", "a", "b", "1.1.0");
        json_object_update_recursive(manifest, added);
        g_assert_true(json_equal(manifest, found));
    }
}

#define NARROWED "1.1.0 || 0.0.0-upwright-3e3d31"

static void test_yarn_ranges_return(void)
{
    static const char *const rows[][2] = {
        {"\"@s/b@" NARROWED
         "\":\n  version \"1.1.0\"\n\n\"@s/b@>=1\", \"@s/b@1\":\n  version \"1.0.0\"\n",
         "\"@s/b@>=1\":\n  version \"1.1.0\"\n\n\"@s/b@1\":\n  version \"1.0.0\"\n"},
        {"__metadata:\n\"b@npm:>=1\":\n  version: 1.0.0\n\"b@npm:" NARROWED ", b@npm:1.1\":\n"
         "  version: 1.1.0\n\"a@npm:1\":\n  dependencies:\n    b: " NARROWED "\n",
         "__metadata:\n\n\n\"b@npm:>=1, b@npm:1.1\":\n"
         "  version: 1.1.0\n\"a@npm:1\":\n  dependencies:\n    b: \">=1\"\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GBytes) written = uw_text_bytes(rows[i][0]);
        g_autoptr(GBytes) released = uw_npm_yarn_release(written);
        g_autofree char *text = uw_text_dup(released);
        g_assert_cmpstr(text, ==, rows[i][1]);
    }
}

static void test_a_damaged_yarn_lockfile_does_no_harm(void)
{
    static const char whole[] =
        "\"@s/a@1\":\n  version \"1.0.0\"\n  dependencies:\n    b \"~1.0.0\"\n\n"
        "b@~1.0.0:\n  version \"1.0.0\"\n";
    const UwForce force = {"b", "1.0.0", "1.1.0"};
    g_autoptr(GBytes) intact = uw_text_bytes(whole);
    g_autofree char *holder = uw_npm_parents_holder(uw_npm_yarn_parents, intact, &force);
    g_assert_cmpstr(holder, ==, "`@s/a` 1.0.0 needs ~1.0.0");
    g_autoptr(GRand) random = uw_test_random();
    for (int i = 0; i < 2000; i++) {
        g_autofree char *text = g_strdup(whole);
        for (int count = 0; count < 3; count++)
            text[g_rand_int_range(random, 0, sizeof whole - 1)] =
                "\n \":?,@"[g_rand_int_range(random, 0, 8)];
        g_autoptr(GBytes) damaged = uw_text_bytes(text);
        g_autoptr(GPtrArray) parents = uw_npm_yarn_parents(damaged, &force);
        g_autoptr(GBytes) released = uw_npm_yarn_release(damaged);
        g_assert_cmpuint(g_bytes_get_size(released), <=, strlen(text));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/override/layout-is-kept", test_layout_is_kept);
    g_test_add_func("/override/nothing-else-changes", test_only_the_override_is_added);
    g_test_add_func("/yarn/ranges-return", test_yarn_ranges_return);
    g_test_add_func("/yarn/damaged", test_a_damaged_yarn_lockfile_does_no_harm);
    return g_test_run();
}

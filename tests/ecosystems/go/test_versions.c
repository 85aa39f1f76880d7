#include "ecosystems/go/module.h"
#include "ecosystems/go/version.h"
#include "tests/support/test.h"

static void test_order(void)
{
    const char *const *rising =
        UW_STRV("main", "v0.0.0-20190101000000-abcdef123456", "v0.1", "v1.0.0-rc.2", "v1.0.0-rc.10",
                "v1", "v1.0.1-0.20230105120000-abcdef123456", "1.0.1", "v1.10.0",
                "v2.0.0+incompatible", "v99999999999999999999.0.0", "v100000000000000000000.0.0");
    for (size_t i = 0; rising[i] != NULL; i++)
        for (size_t j = 0; rising[j] != NULL; j++) {
            int order = uw_go_versioning.compare(rising[i], rising[j]);
            g_assert_cmpint((order > 0) - (order < 0), ==, (i > j) - (i < j));
        }
    g_assert_cmpint(uw_go_versioning.compare("v2.0.0+incompatible", "v2"), ==, 0);
}

static char *any_version(GRand *random)
{
    static const char *const parts[] = {
        ".0", ".1", ".0.0", ".2.1", "0", "99999999999999999999", "-rc", "-0", "+incompatible", "."};
    GString *text = g_string_new(g_rand_boolean(random) ? "v1" : "v0");
    for (int count = g_rand_int_range(random, 0, 4); count > 0; count--)
        g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
    return g_string_free(text, false);
}

static void test_order_is_total(void)
{
    g_autoptr(GRand) random = uw_test_random();
    int (*compare)(const char *, const char *) = uw_go_versioning.compare;
    for (int turn = 0; turn < 10000; turn++) {
        g_autofree char *a = any_version(random);
        g_autofree char *b = any_version(random);
        g_autofree char *c = any_version(random);
        g_assert_cmpint(compare(a, b) < 0, ==, compare(b, a) > 0);
        g_assert_true(compare(a, b) > 0 || compare(b, c) > 0 || compare(a, c) <= 0);
    }
}

static void test_pseudo_versions(void)
{
    g_assert_true(uw_go_version_is_pseudo("v0.0.0-20190101000000-abcdef123456"));
    g_assert_true(uw_go_version_is_pseudo("v2.1.0-rc.1.0.20190101000000-abcdef+incompatible"));
    g_assert_false(uw_go_version_is_pseudo("v1.0.0-20190101"));
    g_assert_false(uw_go_version_is_pseudo("v1.0.0-x20190101000000-abcdef123456"));
}

static void test_major_paths(void)
{
    static const struct {
        const char *path, *version, *seventh;
    } rows[] = {
        {"a.example/a", "v1.0.0", "a.example/a/v7"},
        {"a.example/a/v2", "v2.0.0", "a.example/a/v7"},
        {"a.example/a", "v5.0.0+incompatible", "a.example/a/v7"},
        {"a.example/a/v02", "v0.1.0", "a.example/a/v02/v7"},
        {"a.example/yaml.v3", "v3.0.1", "a.example/yaml.v7"},
        {"a.example/check.v1", "v0.0.0-20161208181325-20d25e280405", "a.example/check.v7"},
        {"a.example/api.v3", "v0.4.0", "a.example/api.v3/v7"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        UwGoMajor own = uw_go_major_of(rows[i].path, rows[i].version);
        g_autofree char *seventh = uw_go_major_path(rows[i].path, own, 7);
        g_assert_cmpstr(seventh, ==, rows[i].seventh);
        g_assert_true(uw_go_major_allows(own, rows[i].version));
        g_assert_false(uw_go_major_allows(own, "v7.0.0"));
    }
}

static void test_private_patterns(void)
{
    g_assert_true(uw_go_path_matches("x.example, *.corp.example", "git.corp.example/a/b"));
    g_assert_true(uw_go_path_matches("a.example/team/", "a.example/team/tool/v2"));
    g_assert_true(uw_go_path_matches("a.example/*/secret", "a.example/team/secret/sub"));
    g_assert_false(uw_go_path_matches("a.example/team", "a.example/teammate"));
    g_assert_false(uw_go_path_matches("a.example/team/tool", "a.example/team"));
    g_assert_false(uw_go_path_matches(",", "a.example/team"));
}

static void test_paths_that_would_change_a_url(void)
{
    for (const char *const *path = UW_STRV("", "/a", "a.example/../b", "a.example//b",
                                           "a.example/b?c", "a.example/%2e", "a.example/b#", "a@b");
         *path != NULL; path++)
        g_assert_false(uw_go_path_is_valid(*path));
    g_assert_true(uw_go_path_is_valid("a.example/~Me/b_c-d.v1"));
}

static void test_floor(void)
{
    g_assert_true(uw_go_supports_floor("1.9", "1.21"));
    g_assert_true(uw_go_supports_floor("1.21.0", "1.21"));
    g_assert_false(uw_go_supports_floor("1.21.5", "1.21"));
    g_assert_false(uw_go_supports_floor("1.22rc1", "1.21.9"));
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/order", test_order);
    g_test_add_func("/order-is-total", test_order_is_total);
    g_test_add_func("/pseudo-versions", test_pseudo_versions);
    g_test_add_func("/major-paths", test_major_paths);
    g_test_add_func("/private-patterns", test_private_patterns);
    g_test_add_func("/paths-that-would-change-a-url", test_paths_that_would_change_a_url);
    g_test_add_func("/floor", test_floor);
    return g_test_run();
}

#include "ecosystems/npm/range.h"
#include "ecosystems/npm/spec.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

static const struct Range {
    const char *name, *range;
    const char *admitted, *excluded; /* versions, with blanks between */
    const char *lowest, *pin;
} ranges[] = {
    {"/range/exact", "1.2.3", "1.2.3 1.2.3+b", "1.2.4 1.2.3-a", "1.2.3", "1.2.3"},
    {"/range/loose-exact", " = v1.2.3rc.1 ", "1.2.3-rc.1", "1.2.3", "1.2.3-rc.1", "1.2.3-rc.1"},
    {"/range/empty", "", "0.0.0 9.0.0", "1.0.0-a"},
    {"/range/star", "*", "0.0.0 9.0.0", "1.0.0-a"},
    {"/range/wildcard", "1.X", "1.0.0 1.9.9", "0.9.9 2.0.0-0", "1.0.0"},
    {"/range/caret", "^1.2.3", "1.2.3 1.9.0", "1.2.2 1.3.0-a 2.0.0", "1.2.3"},
    {"/range/caret-zero", "^0.2.3", "0.2.9", "0.3.0", "0.2.3"},
    {"/range/caret-two-zeros", "^0.0.3", "0.0.3", "0.0.4", "0.0.3"},
    {"/range/caret-partial", "^0.0", "0.0.9", "0.1.0", "0.0.0"},
    {"/range/tilde", "~> 1.2", "1.2.9", "1.3.0", "1.2.0"},
    {"/range/pre-release", "^1.0.0-b", "1.0.0-c 1.1.0", "1.0.0-a 1.1.0-c", "1.0.0-b"},
    {"/range/above", ">1.2.3 <=2", "1.2.4 2.9.9", "1.2.3 3.0.0", "1.2.4"},
    {"/range/above-partial", ">1.2", "1.3.0", "1.2.9", "1.3.0"},
    {"/range/below", "<2", "1.9.9", "2.0.0-a 2.0.0"},
    {"/range/hyphen", "1.2 - 2", "1.2.0 2.9.0", "1.1.9 3.0.0", "1.2.0"},
    {"/range/alternatives", ">=20||^18.17", "18.17.0 22.0.0", "19.0.0", "18.17.0"},
    {"/range/impossible", ">2 <1", "", "0.1.0 3.0.0"},
};

static void assert_answers(const char *range, const char *versions, UwRangeAnswer answer)
{
    g_auto(GStrv) list = g_strsplit(versions, " ", -1);
    for (char **version = list; *version != NULL; version++)
        g_assert_cmpint(uw_npm_range_admits(range, *version), ==, answer);
}

static void check_range(const void *data)
{
    const struct Range *c = data;
    assert_answers(c->range, c->admitted, UW_RANGE_ADMITS);
    assert_answers(c->range, c->excluded, UW_RANGE_EXCLUDES);
    g_autofree char *lowest = uw_npm_range_lowest(c->range);
    g_autofree char *pin = uw_npm_range_pin(c->range);
    g_assert_cmpstr(lowest, ==, c->lowest);
    g_assert_cmpstr(pin, ==, c->pin);
}

static void test_no_range(void)
{
    for (const char *const *text = UW_STRV("latest", "xyz", "v", "^", "1 | 2", "1.2.3.4", "1 -",
                                           "^1 - 2", "1,2", "99999999999999999999");
         *text != NULL; text++)
        assert_answers(*text, "1.0.0", UW_RANGE_INVALID);
    assert_answers("*", "1.0", UW_RANGE_INVALID);
}

static char *random_range(GRand *random)
{
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 1, 3); count > 0; count--) {
        const char *op = UW_STRV("", "^", "~", ">", ">=", "<", "<=")[g_rand_int(random) % 7];
        g_autofree char *rest = uw_test_compose(random, UW_STRV(".0", ".1", ".2", ".x"), 2);
        g_string_append_printf(text, " %s%d%s", op, g_rand_int_range(random, 0, 3), rest);
    }
    return g_string_free(text, false);
}

static bool admits(const char *range, const char *version)
{
    return uw_npm_range_admits(range, version) == UW_RANGE_ADMITS;
}

static void test_ranges_are_sets(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 200; round++) {
        g_autofree char *a = random_range(random);
        g_autofree char *b = random_range(random);
        g_autofree char *both = g_strconcat(a, b, NULL);
        g_autofree char *either = g_strconcat(a, "||", b, NULL);
        g_autofree char *lowest = uw_npm_range_lowest(either);
        g_assert_true(lowest == NULL || admits(either, lowest));
        for (int n = 0; n < 64; n++) {
            g_autofree char *version = g_strdup_printf("%d.%d.%d", n / 16, n / 4 % 4, n % 4);
            g_assert_cmpint(admits(both, version), ==, admits(a, version) && admits(b, version));
            g_assert_cmpint(admits(either, version), ==, admits(a, version) || admits(b, version));
            if (lowest != NULL && admits(either, version))
                g_assert_cmpint(uw_semver_compare(lowest, version), <=, 0);
        }
    }
}

static const struct Spec {
    const char *name, *text;
    UwOrigin origin;
    const char *package, *range; /* NULL for a range that is the whole text */
} specs[] = {
    {"/spec/tag", "next"},
    {"/spec/alias", "npm:@a/b@^1", UW_ORIGIN_REGISTRY, "@a/b", "^1"},
    {"/spec/alias-without-range", "npm:b", UW_ORIGIN_REGISTRY, "b", ""},
    {"/spec/yarn-protocol", "npm:^1", UW_ORIGIN_REGISTRY, NULL, "^1"},
    {"/spec/patch", "patch:b@npm%3A1.0.0#./b.patch", UW_ORIGIN_REGISTRY, "b", "1.0.0"},
    {"/spec/workspace", "workspace:^", UW_ORIGIN_WORKSPACE},
    {"/spec/folder", "../a", UW_ORIGIN_PATH},
    {"/spec/archive", "vendor/a.tgz", UW_ORIGIN_PATH},
    {"/spec/shorthand", "owner/name#feature/a", UW_ORIGIN_GIT},
    {"/spec/git-over-https", "https://git.example/a.git#v1", UW_ORIGIN_GIT},
    {"/spec/url", "https://files.example/a.tgz", UW_ORIGIN_URL},
    {"/spec/ssh-user-stays", "git+ssh://git@git.example:a/b.git", UW_ORIGIN_GIT},
    {"/spec/login-is-dropped", "git+https://u:secret@git.example:a/b", UW_ORIGIN_GIT, NULL,
     "git+https://git.example:a/b"},
};

static void check_spec(const void *data)
{
    const struct Spec *c = data;
    g_auto(UwNpmSpec) spec = uw_npm_spec_parse(c->text);
    g_assert_cmpint(spec.origin, ==, c->origin);
    g_assert_cmpstr(spec.name, ==, c->package);
    g_assert_cmpstr(spec.range, ==, c->range != NULL ? c->range : c->text);
}

static void test_any_spec_keeps_its_offset(void)
{
    const char *const *pieces =
        UW_STRV("npm:", "patch:", "@", "a", "/", "1", "1.2.3", "^", "#", "%", " ", "-", "|", ".");
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 10000; round++) {
        g_autofree char *text = uw_test_compose(random, pieces, 6);
        g_auto(UwNpmSpec) spec = uw_npm_spec_parse(text);
        if (!spec.patched)
            g_assert_cmpstr(text + spec.offset, ==, spec.range);
    }
}

/* A name becomes part of a URL. */
static void test_names(void)
{
    for (const char *const *name = UW_STRV("a", "JSONStream", "@a/b.c", "a_b"); *name; name++)
        g_assert_true(uw_npm_name_is_valid(*name));
    for (const char *const *name = UW_STRV("", "..", "a/b", "@a", "@a/..", "@/a", "a?b", "a#b",
                                           "a b", "%2e", "http://a.example");
         *name != NULL; name++)
        g_assert_false(uw_npm_name_is_valid(*name));
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(ranges, check_range);
    UW_TEST_ADD(specs, check_spec);
    g_test_add_func("/range/no-range", test_no_range);
    g_test_add_func("/range/ranges-are-sets", test_ranges_are_sets);
    g_test_add_func("/spec/any-keeps-its-offset", test_any_spec_keeps_its_offset);
    g_test_add_func("/spec/names", test_names);
    return g_test_run();
}

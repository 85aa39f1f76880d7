#include "ecosystems/rubygems/version.h"
#include "tests/support/test.h"

static const struct Case {
    const char *name;
    const char *range, *admitted, *excluded, *lowest;
} cases[] = {
    {"/range/bare", "1.2", "1.2.0", "1.2.1", "1.2"},
    {"/range/pessimistic-major", "~> 1", "1.9", "2.0", "1"},
    {"/range/pessimistic-minor", "~> 1.2", "1.9.9", "2.0.0.rc1", "1.2"},
    {"/range/pessimistic-patch", "~>1.2.3", "1.2.3.1", "1.3", "1.2.3"},
    {"/range/pessimistic-prerelease", "~> 7.1.0.beta1", "7.1.4", "7.2.0", "7.1.0.beta1"},
    {"/range/several", ">= 1.0, != 1.5, < 2", "1.4", "1.5.0", "1.0"},
    {"/range/highest-floor", "~> 6.1, >= 6.1.4", "6.1.4", "6.1.3", "6.1.4"},
    {"/range/any", ">= 0, < 3.4.dev", "3.3.9", "3.4.0"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_assert_cmpint(uw_gem_versioning.admits(c->range, c->admitted), ==, UW_RANGE_ADMITS);
    g_assert_cmpint(uw_gem_versioning.admits(c->range, c->excluded), ==, UW_RANGE_EXCLUDES);
    g_autofree char *lowest = uw_gem_versioning.lowest(c->range);
    g_assert_cmpstr(lowest, ==, c->lowest);
}

static void test_invalid_ranges(void)
{
    for (const char *const *range = UW_STRV("", "^1.0", ">= 1 < 2", "1.0,", "~>", "1..2", "v1");
         *range != NULL; range++)
        g_assert_false(uw_gem_range_is_valid(*range));
}

static void test_order(void)
{
    const char *const *rising = UW_STRV("x", "0.9", "1.0.a", "1.0.a2", "1.0.a10", "1.0.0-1", "1.rc",
                                        "1", "1.0.0.1", "1.10", "1.99999999999999999999999");
    for (size_t i = 0; rising[i] != NULL; i++)
        for (size_t j = i + 1; rising[j] != NULL; j++)
            g_assert_cmpint(uw_gem_versioning.compare(rising[i], rising[j]), <, 0);
}

static void test_breaks(void)
{
    g_assert_true(uw_gem_versioning.is_breaking("1.9", "2.0"));
    g_assert_true(uw_gem_versioning.is_breaking("0.1.9", "0.2"));
    g_assert_false(uw_gem_versioning.is_breaking("1.2", "1.3.0.1"));
    g_assert_false(uw_gem_versioning.is_breaking("0.1", "0.1.5"));
}

static char *any_version(GRand *random)
{
    static const char *const parts[] = {".0", ".1", ".10", "0", ".a", "b", ".pre", "-", "-1", "."};
    GString *text = g_string_new(g_rand_boolean(random) ? "1" : "0");
    for (int count = g_rand_int_range(random, 0, 5); count > 0; count--)
        g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
    return g_string_free(text, false);
}

static void test_ranges_follow_a_total_order(void)
{
    g_autoptr(GRand) random = uw_test_random();
    int (*compare)(const char *, const char *) = uw_gem_versioning.compare;
    for (int turn = 0; turn < 20000; turn++) {
        g_autofree char *low = any_version(random);
        g_autofree char *middle = any_version(random);
        g_autofree char *high = any_version(random);
        g_assert_cmpint(compare(low, high) < 0, ==, compare(high, low) > 0);
        bool between = compare(low, middle) <= 0 && compare(middle, high) < 0;
        g_assert_true(!between || compare(low, high) < 0);
        g_autofree char *range = g_strdup_printf(">= %s, < %s", low, high);
        UwRangeAnswer answer = uw_gem_versioning.admits(range, middle);
        g_assert_true(answer == UW_RANGE_INVALID || (answer == UW_RANGE_ADMITS) == between);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/range/invalid", test_invalid_ranges);
    g_test_add_func("/order", test_order);
    g_test_add_func("/breaks", test_breaks);
    g_test_add_func("/ranges-follow-a-total-order", test_ranges_follow_a_total_order);
    return g_test_run();
}

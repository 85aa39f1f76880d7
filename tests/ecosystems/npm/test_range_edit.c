#include "ecosystems/npm/range.h"
#include "ecosystems/npm/range_edit.h"
#include "tests/support/test.h"

static const struct Case {
    const char *name, *range, *to, *raised, *widened;
} cases[] = {
    {"/range-edit/pin", "1.2.3", "2.0.1", "2.0.1", "1.2.3 || 2.0.1"},
    {"/range-edit/pin-with-signs", "=v1.2.3", "2.0.1", "=v2.0.1", "=v1.2.3 || =v2.0.1"},
    {"/range-edit/caret", "^1.2.3", "2.0.1", "^2.0.1", "^1.2.3 || ^2.0.1"},
    {"/range-edit/caret-that-admits", "^1.2.3", "1.4.0", "^1.4.0", "^1.2.3"},
    {"/range-edit/tilde-with-a-space", "~ 1.2.3", "1.3.0", "~ 1.3.0", "~ 1.2.3 || ~ 1.3.0"},
    {"/range-edit/short-caret", "^1", "2.3.4", "^2", "^1 || ^2"},
    {"/range-edit/wildcards", "1.x.x", "2.3.4", "2.x.x", "1.x.x || 2.x.x"},
    {"/range-edit/floor", ">=1.0.0", "2.3.4", ">=2.3.4", ">=1.0.0"},
    {"/range-edit/both-bounds", ">=1.2.0 <2", "2.3.4", ">=2.3.4 <3", ">=1.2.0 <3"},
    {"/range-edit/ceiling", "<=1.5.0", "2.3.4", "<=2.3.4", "<=2.3.4"},
    {"/range-edit/ceiling-is-never-lowered", "<=2.x", "1.0.0-rc.1", "1.0.0-rc.1",
     "<=2.x || 1.0.0-rc.1"},
    {"/range-edit/hyphen", "1.0.0 - 1.5.0", "2.3.4", "2.3.4 - 2.3.4", "1.0.0 - 2.3.4"},
    {"/range-edit/alternatives", "^1||^2", "3.1.0", "^1||^2||^3", "^1||^2||^3"},
    {"/range-edit/to-a-prerelease", "^1.2", "2.0.0-rc.1", "^2.0.0-rc.1", "^1.2 || ^2.0.0-rc.1"},
    {"/range-edit/from-a-prerelease", "^2.0.0-rc.1", "2.0.0", "^2.0.0", "^2.0.0-rc.1"},
    {"/range-edit/star", "*", "2.0.0", "*", "*"},
    {"/range-edit/empty", "", "2.0.0", "", ""},
    {"/range-edit/tag", "latest", "2.0.0", "latest", "latest"},
};

static void check_case(const void *data)
{
    const struct Case *row = data;
    g_autofree char *raised = uw_npm_range_raise(row->range, row->to);
    g_autofree char *widened = uw_npm_range_widen(row->range, row->to);
    g_assert_cmpstr(raised, ==, row->raised);
    g_assert_cmpstr(widened, ==, row->widened);
}

static const char *pick(GRand *random, const char *const *choices)
{
    return choices[g_rand_int_range(random, 0, (int)g_strv_length((char **)choices))];
}

static char *random_version(GRand *random, int lowest_major, int highest_major)
{
    int major = g_rand_int_range(random, lowest_major, highest_major + 1);
    int minor = g_rand_int_range(random, 0, 3);
    int patch = g_rand_int_range(random, 0, 3);
    return g_strdup_printf("%d.%d.%d%s", major, minor, patch,
                           pick(random, UW_STRV("", "", "", "-rc.1")));
}

static char *random_range(GRand *random)
{
    GString *range = g_string_new(NULL);
    for (int parts = g_rand_int_range(random, 1, 4); parts > 0; parts--) {
        g_autofree char *version = random_version(random, 0, 2);
        g_string_append(range, pick(random, UW_STRV("", "=", "^", "~", ">", ">=", "<", "<=")));
        g_string_append(range, pick(random, UW_STRV(version, version, "1", "0.2", "2.x", "*")));
        g_string_append(range, parts > 1 ? pick(random, UW_STRV(" ", " || ")) : "");
    }
    return g_string_free(range, false);
}

static void test_properties(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int turn = 0; turn < 5000; turn++) {
        g_autofree char *range = random_range(random);
        g_autofree char *to = random_version(random, 0, 3);
        g_autofree char *other = random_version(random, 0, 3);
        g_autofree char *raised = uw_npm_range_raise(range, to);
        g_autofree char *widened = uw_npm_range_widen(range, to);
        g_autofree char *again = uw_npm_range_raise(raised, to);
        if (uw_npm_range_admits(raised, to) != UW_RANGE_ADMITS ||
            uw_npm_range_admits(widened, to) != UW_RANGE_ADMITS || !g_str_equal(again, raised) ||
            (uw_npm_range_admits(range, other) == UW_RANGE_ADMITS &&
             uw_npm_range_admits(widened, other) != UW_RANGE_ADMITS))
            g_error("`%s` to %s (and %s): `%s`, `%s`", range, to, other, raised, widened);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/range-edit/admits-the-target-and-loses-nothing", test_properties);
    return g_test_run();
}

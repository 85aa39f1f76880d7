#include "ecosystems/pypi/floor.h"
#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/version.h"
#include "tests/support/test.h"

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

static void test_order(void)
{
    const char *const *ascending =
        UW_STRV("nonsense", "0.9", "1.0.dev1", "1.0a1.dev1", "1.0a1", "1.0a1.post1", "1.0b2",
                "1.0rc1", "1.0", "1.0+abc", "1.0+abc.1", "1.0+2", "1.0+10", "1.0.post1.dev0",
                "1.0.post1", "1.0.1", "1.10", "99999999999999999999999", "1!0.1");
    for (int i = 0; ascending[i] != NULL; i++)
        for (int j = 0; ascending[j] != NULL; j++)
            g_assert_cmpint(sign(uw_pypi_compare(ascending[i], ascending[j])), ==, sign(i - j));
    static const char *const equal[][2] = {
        {"1", "v01.0.0"}, {"1.0-1", "1.0.REV1"}, {"1c", "1-preview_0"}, {"0!1+a-b", "1+A.b"}};
    for (size_t i = 0; i < G_N_ELEMENTS(equal); i++)
        g_assert_cmpint(uw_pypi_compare(equal[i][0], equal[i][1]), ==, 0);
}

static void test_kinds_of_step(void)
{
    g_assert_true(uw_pypi_is_stable("1.0.post1"));
    g_assert_false(uw_pypi_is_stable("1.0.post1.dev1"));
    g_assert_true(uw_pypi_is_breaking("0.27.2", "0.28.0"));
    g_assert_false(uw_pypi_is_breaking("1.2", "1.9"));
    g_assert_true(uw_pypi_succeeds("2.0+cpu", "2.1+cpu"));
    g_assert_false(uw_pypi_succeeds("2.0+cpu", "2.1+cu121"));
    g_assert_false(uw_pypi_succeeds("2.0", "2.0+cpu"));
}

static void test_ranges(void)
{
    static const struct {
        const char *range, *inside, *outside, *lowest, *pinned;
    } rows[] = {
        {"==1.0", "1.0+cpu", "1.0.post1", "1.0", "1.0"},
        {"===1.0", "1.0", "1.0.0", "1.0", "1.0"},
        {"==1.*", "1.9", "2.0.dev1", "1"},
        {"~=1.4.2", "1.4.9", "1.5", "1.4.2"},
        {"<2", "1.9rc1", "2.0rc1"},
        {">1", "1.0.1", "1.0.post1", "1"},
        {">=1, >=1.2, !=1.3.*", "1.4", "1.3.1", "1.2"},
        {"^0.2.3", "0.2.9", "0.3", "0.2.3"},
        {"~1.2", "1.2.5", "1.3", "1.2"},
        {"^3.6 || ~2.7", "2.7.18", "3.5", "2.7"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *lowest = uw_pypi_lowest(rows[i].range);
        g_autofree char *pinned = uw_pypi_pinned(rows[i].range);
        g_assert_cmpint(uw_pypi_admits(rows[i].range, rows[i].inside), ==, UW_RANGE_ADMITS);
        g_assert_cmpint(uw_pypi_admits(rows[i].range, rows[i].outside), ==, UW_RANGE_EXCLUDES);
        g_assert_cmpstr(lowest, ==, rows[i].lowest);
        g_assert_cmpstr(pinned, ==, rows[i].pinned);
    }
    for (const char *const *bad = UW_STRV("~=1", ">=", "==x", ">=1<2"); *bad != NULL; bad++)
        g_assert_cmpint(uw_pypi_admits(*bad, "1"), ==, UW_RANGE_INVALID);
}

static void test_raising(void)
{
    static const char *const rows[][3] = {
        {"== 1.0", "2.1+cpu", "== 2.1+cpu"},
        {"1.0", "2.1", "2.1"},
        {"==1.2.*", "2.3.4", "==2.3.*"},
        {"~=1.4", "2.3.4", "~=2.3"},
        {"~=1.4.2", "2", "~=2.0.0"},
        {">1, !=1.5,<3", "2.1+cpu", ">=2.1, !=1.5,<3"},
        {">=1.6.4,<2.0", "2.0.0", ">=2.0.0,<3.0"},
        {"<0.28.0,>=0.20.0", "0.28.1", "<0.29.0,>=0.28.1"},
        {"<=1.4", "1.9", "<=1.9"},
        {"^1.9", "2.1.1", "^2.1.1"},
        {"~1", "2.1", "~2"},
        {"^1 || ^2", "2.5", "^1 || ^2"},
        {"^1 || ^2", "3.1", "^1 || ^3.1"},
        {"*", "2", "*"},
        {"", "2", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *raised = uw_pypi_range_raise(rows[i][0], rows[i][1]);
        g_assert_cmpstr(raised, ==, rows[i][2]);
    }
}

static void test_floors(void)
{
    static const char *const rows[][3] = {
        {"3.9", "python_version >= '3.11'", "3.11"},
        {"3.9", "python_version > \"3.10\" and os_name == 'nt'", "3.11"},
        {"3.9", "python_full_version>'3.10'", "3.10.1"},
        {"3.9", "python_version < '3.11'", NULL},
        {"3.9.2", "python_version == '3.9'", NULL},
        {"3.9", "python_version >= '3.11' or os_name == 'nt'", NULL},
        {NULL, "python_version < '3.9'", "3.8"},
        {NULL, "python_version <= '3.9'", "3.9"},
        {NULL, "python_version < '3'", "2.7"},
        {NULL, "python_version != '3.9'", NULL},
        {NULL, "platform_python_implementation == 'PyPy'", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *pythons = uw_pypi_marker_pythons(rows[i][1]);
        g_autofree char *floor = uw_pypi_floor_within(rows[i][0], pythons);
        g_assert_cmpstr(floor, ==, rows[i][2]);
    }
    g_assert_true(uw_pypi_supports_floor(">=3.7,!=3.9.0,!=3.9.1", "3.9"));
    g_assert_true(uw_pypi_supports_floor("nonsense", "3.9"));
    g_assert_false(uw_pypi_supports_floor(">=3.9.2", "3.9"));
    g_assert_false(uw_pypi_supports_floor(">=3.10", "3.9"));
}

static char *random_text(GRand *random)
{
    static const char *const pieces[] = {"0", "1", "1",  "10", ".0", ".1", ".2", "a", "rc", ".post",
                                         "-", "!", "+x", "v",  ".*", ",",  "<",  "|", "==", ".dev"};
    GString *text = g_string_new(g_rand_boolean(random) ? "1" : "");
    for (int count = g_rand_int_range(random, 0, 5); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

static void test_properties(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int turn = 0; turn < 20000; turn++) {
        g_autofree char *a = random_text(random), *b = random_text(random),
                        *c = random_text(random);
        g_assert_cmpint(sign(uw_pypi_compare(a, b)), ==, -sign(uw_pypi_compare(b, a)));
        if (uw_pypi_compare(a, b) <= 0 && uw_pypi_compare(b, c) <= 0)
            g_assert_cmpint(uw_pypi_compare(a, c), <=, 0);
        g_autofree char *pinned = uw_pypi_pinned(c);
        g_autoptr(GPtrArray) excluded = uw_pypi_exclusions(c);
        g_assert_true(pinned == NULL || uw_pypi_range_is_valid(c));
        if (!uw_pypi_is_valid(a) || !uw_pypi_is_valid(b))
            continue;
        g_autofree char *raised = uw_pypi_range_raise(c, a);
        if (uw_pypi_range_is_valid(c) && uw_pypi_admits(raised, a) != UW_RANGE_ADMITS)
            g_test_fail_printf("`%s`, raised to %s, is `%s`", c, a, raised);
        g_autofree char *equal = g_strconcat("==", a, NULL), *other = g_strconcat("!=", a, NULL);
        g_assert_cmpint(uw_pypi_admits(equal, a), ==, UW_RANGE_ADMITS);
        g_assert_cmpint(uw_pypi_admits(equal, b), !=, uw_pypi_admits(other, b));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/order", test_order);
    g_test_add_func("/kinds-of-step", test_kinds_of_step);
    g_test_add_func("/ranges", test_ranges);
    g_test_add_func("/raising", test_raising);
    g_test_add_func("/floors", test_floors);
    g_test_add_func("/properties", test_properties);
    return g_test_run();
}

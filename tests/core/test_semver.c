#include "core/semver.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

static const struct Case {
    const char *name, *version;
    bool valid, stable;
} cases[] = {
    {"/semver/release", "1.2.3", true, true},
    {"/semver/v", "v0.0.0", true, true},
    {"/semver/dash-in-build", "1.2.3+a-b.1", true, true},
    {"/semver/pre-release", "1.2.3-rc.1+5", true, false},
    {"/semver/dashes", "1.2.3--", true, false},
    {"/semver/largest", "18446744073709551615.0.0", true, true},
    {"/semver/overflow", "18446744073709551616.0.0"},
    {"/semver/empty", ""},
    {"/semver/two-numbers", "1.2"},
    {"/semver/four-numbers", "1.2.3.4"},
    {"/semver/empty-pre-release", "1.2.3-"},
    {"/semver/empty-identifier", "1.2.3-a..b"},
    {"/semver/empty-build", "1.2.3+"},
    {"/semver/blank", "1.2.3 "},
    {"/semver/slash", "1.2.3-a/b"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_assert_cmpint(uw_semver_is_valid(c->version), ==, c->valid);
    g_assert_cmpint(uw_semver_is_stable(c->version), ==, c->stable);
}

static const struct Step {
    const char *name, *from, *to;
    bool breaking;
} steps[] = {
    {"/semver/breaks/major", "1.9.0", "2.0.0", true},
    {"/semver/breaks/minor", "1.2.0", "1.3.0", false},
    {"/semver/breaks/minor-of-zero", "0.2.0", "0.3.0", true},
    {"/semver/breaks/patch-of-zero", "0.2.0", "0.2.1", false},
    {"/semver/breaks/patch-of-two-zeros", "0.0.1", "0.0.2", true},
    {"/semver/breaks/unreadable", "next", "1.0.0", true},
};

static void check_step(const void *data)
{
    const struct Step *step = data;
    g_assert_cmpint(uw_semver_is_breaking(step->from, step->to), ==, step->breaking);
}

static void test_precedence(void)
{
    const char *const *rising =
        UW_STRV("9", "nonsense", "0.0.0-0", "0.9.0", "0.10.0", "1.0.0-2", "1.0.0-10",
                "1.0.0-99999999999999999999999", "1.0.0-1a", "1.0.0-Z", "1.0.0-a", "1.0.0-a.1",
                "1.0.0-a.b", "1.0.0-a-b", "1.0.0-rc10", "1.0.0-rc2", "1.0.0", "v1.0.1", "10.0.0");
    for (const char *const *low = rising; *low != NULL; low++)
        for (const char *const *high = low + 1; *high != NULL; high++) {
            g_assert_cmpint(uw_semver_compare(*low, *high), <, 0);
            g_assert_cmpint(uw_semver_compare(*high, *low), >, 0);
        }
    g_assert_cmpint(uw_semver_compare("v1.0.0+a", "1.0.0+b"), ==, 0);
}

static int compare(const void *a, const void *b)
{
    return uw_semver_compare(*(const char *const *)a, *(const char *const *)b);
}

static void test_order_is_total(void)
{
    g_autoptr(GRand) random = uw_test_random();
    g_autoptr(GPtrArray) versions = uw_strings_new();
    for (int i = 0; i < 400; i++) {
        g_autofree char *tail =
            uw_test_compose(random, UW_STRV("0", "1", "10", ".", "a", "-", "-", "+"), 5);
        g_ptr_array_add(versions, g_strdup_printf("1.%d.0%s%s", i % 2, i % 3 ? "-" : "", tail));
    }
    g_ptr_array_sort(versions, compare);
    for (guint low = 0; low < versions->len; low++) {
        bool rose = false;
        for (guint high = low + 1; high < versions->len; high++) {
            rose |= compare(&versions->pdata[high - 1], &versions->pdata[high]) < 0;
            int order = compare(&versions->pdata[high], &versions->pdata[low]);
            g_assert_true(rose ? order > 0 : order == 0);
        }
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    UW_TEST_ADD(steps, check_step);
    g_test_add_func("/semver/precedence", test_precedence);
    g_test_add_func("/semver/order-is-total", test_order_is_total);
    return g_test_run();
}

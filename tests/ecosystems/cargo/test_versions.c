#include "ecosystems/cargo/versions.h"
#include "tests/support/test.h"

/* `admitted` and `excluded` hold versions, separated by spaces. */
static const struct Case {
    const char *name, *range, *admitted, *excluded, *lowest, *pinned;
} cases[] = {
    {"/range/bare-is-caret", "1.2", "1.2.0 1.9.9", "1.1.9 2.0.0 1.3.0-rc.1", "1.2.0"},
    {"/range/zero-major", "0.2.3", "0.2.3 0.2.9", "0.2.2 0.3.0", "0.2.3"},
    {"/range/zero-minor", "^0.0.3", "0.0.3", "0.0.4", "0.0.3"},
    {"/range/zeros-cut-short", "0.0", "0.0.0 0.0.9", "0.1.0", "0.0.0"},
    {"/range/zero-alone", "0", "0.0.1 0.9.0", "1.0.0", "0.0.0"},
    {"/range/tilde", "~1.2.3", "1.2.9", "1.3.0", "1.2.3"},
    {"/range/tilde-major", "~1", "1.9.0", "2.0.0", "1.0.0"},
    {"/range/wildcard", "1.2.*", "1.2.0 1.2.9", "1.3.0", "1.2.0"},
    {"/range/anything", "*", "0.0.0 9.9.9", "1.0.0-alpha"},
    {"/range/exact", "= 1.2.3", "1.2.3 1.2.3+build", "1.2.4", "1.2.3", "1.2.3"},
    {"/range/exact-cut-short", "=1.2", "1.2.0 1.2.7", "1.3.0", "1.2.0"},
    {"/range/both-ends", ">=1.2, <1.5", "1.2.0 1.4.9", "1.1.0 1.5.0", "1.2.0"},
    {"/range/at-most", "<=1.2", "1.2.9", "1.3.0"},
    {"/range/pre-release", "1.0.0-beta.2", "1.0.0-beta.10 1.1.0", "1.0.0-beta.1 1.1.0-beta.3",
     "1.0.0-beta.2"},
};

static void assert_each(const char *range, const char *versions, UwRangeAnswer expected)
{
    g_auto(GStrv) list = g_strsplit(versions, " ", -1);
    for (char **version = list; *version != NULL; version++)
        g_assert_cmpint(uw_cargo_versioning.admits(range, *version), ==, expected);
}

static void check_case(const void *data)
{
    const struct Case *c = data;
    assert_each(c->range, c->admitted, UW_RANGE_ADMITS);
    assert_each(c->range, c->excluded, UW_RANGE_EXCLUDES);
    g_autofree char *lowest = uw_cargo_versioning.lowest(c->range);
    g_autofree char *pinned = uw_cargo_pinned(c->range);
    g_assert_cmpstr(lowest, ==, c->lowest);
    g_assert_cmpstr(pinned, ==, c->pinned);
}

static void test_invalid(void)
{
    const char *const *ranges =
        UW_STRV("", "latest", "1.2.3.4", "1 || 2", ">=1 <2", "1.*.3", "1,", "v1", ">*", "1.2-rc");
    for (const char *const *range = ranges; *range != NULL; range++)
        assert_each(*range, "1.0.0", UW_RANGE_INVALID);
}

static void test_floor(void)
{
    g_assert_true(uw_cargo_supports_floor("1.60", "1.63"));
    g_assert_true(uw_cargo_supports_floor("1.63.0", "1.63"));
    g_assert_true(uw_cargo_supports_floor("1.99", "1.100"));
    g_assert_false(uw_cargo_supports_floor("1.63.1", "1.63"));
    g_assert_true(uw_cargo_supports_floor("nightly", "1.63"));
    g_assert_true(uw_cargo_supports_floor("1.70", NULL));
}

static char *random_version(GRand *random)
{
    int numbers = g_rand_int_range(random, 0, 27);
    return g_strdup_printf("%d.%d.%d", numbers / 9, numbers / 3 % 3, numbers % 3);
}

static void test_caret_admits_what_breaks_nothing(void)
{
    g_autoptr(GRand) random = uw_test_random();
    const UwVersioning *cargo = &uw_cargo_versioning;
    for (int turn = 0; turn < 5000; turn++) {
        g_autofree char *from = random_version(random);
        g_autofree char *to = random_version(random);
        g_assert_cmpint(cargo->admits(from, to) == UW_RANGE_ADMITS, ==,
                        cargo->compare(to, from) >= 0 && !cargo->is_breaking(from, to));
    }
}

static void test_any_pin_is_admitted(void)
{
    static const char *const pieces[] = {
        "=", "1.2.3", "1", ".", "0", "*", ",", " ", ">", "~", "-a", "+b", "99999999999999999999"};
    g_autoptr(GRand) random = uw_test_random();
    int pins = 0;
    for (int turn = 0; turn < 20000; turn++) {
        g_autoptr(GString) range = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 0, 7); left > 0; left--)
            g_string_append(range, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *lowest = uw_cargo_versioning.lowest(range->str);
        g_autofree char *pinned = uw_cargo_pinned(range->str);
        g_assert_true(lowest == NULL || uw_cargo_versioning.is_valid(lowest));
        if (pinned != NULL)
            assert_each(range->str, pinned, UW_RANGE_ADMITS);
        pins += pinned != NULL;
    }
    g_assert_cmpint(pins, >, 10);
}

static void test_raise(void)
{
    static const char *const rows[][3] = {
        {"1.2", "1.3.4", "1.3"},
        {"1", "1.3.4", "1"},
        {"^0.8.5", "0.9.0+build", "^0.9.0"},
        {"= 1.0.0", "2.0.1", "= 2.0.1"},
        {"~1.2", "2.0.0-rc.1", "~2.0.0-rc.1"},
        {"1.0.0-rc.1", "1.0.0", "1.0.0"},
        {"1.*", "2.1.0", "2.*"},
        {"*", "2.1.0", "*"},
        {">=0.5, <0.7", "0.8.2", ">=0.8, <0.9"},
        {">1, <4", "2.0.0", ">1, <4"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *raised = uw_cargo_raise(rows[i][0], rows[i][1]);
        g_assert_cmpstr(raised, ==, rows[i][2]);
    }
}

static void test_a_raised_requirement_admits_its_target(void)
{
    static const char *const signs[] = {"", "^", "~", "=", ">=", "<", "<=", ">= 0, <"};
    g_autoptr(GRand) random = uw_test_random();
    for (int turn = 0; turn < 5000; turn++) {
        g_autofree char *from = random_version(random);
        g_autofree char *to = random_version(random);
        const char *sign = signs[g_rand_int_range(random, 0, G_N_ELEMENTS(signs))];
        g_autofree char *range =
            g_strdup_printf("%s%.*s", sign, 1 + 2 * g_rand_int_range(random, 0, 3), from);
        g_autofree char *raised = uw_cargo_raise(range, to);
        assert_each(raised, to, UW_RANGE_ADMITS);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/range/invalid", test_invalid);
    g_test_add_func("/floor", test_floor);
    g_test_add_func("/property/caret", test_caret_admits_what_breaks_nothing);
    g_test_add_func("/property/pins", test_any_pin_is_admitted);
    g_test_add_func("/raise", test_raise);
    g_test_add_func("/property/raise", test_a_raised_requirement_admits_its_target);
    return g_test_run();
}

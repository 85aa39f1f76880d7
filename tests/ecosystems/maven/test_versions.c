#include "ecosystems/maven/version.h"
#include "tests/support/test.h"

static const UwVersioning *const maven = &uw_maven_versioning;

static void test_order(void)
{
    const char *const *rising =
        UW_STRV("1-alpha", "1-a2", "1-alpha-10", "1-beta", "1-M1", "1-RC1", "1-cr2", "1-SNAPSHOT",
                "1", "1-sp", "1-abc", "1-1", "1.0.1", "1.9", "1.10", "99999999999999999999999");
    for (size_t i = 1; rising[i] != NULL; i++)
        g_assert_cmpint(maven->compare(rising[i - 1], rising[i]), <, 0);
    for (const char *const *same = UW_STRV("1.0.0", "1.Final", "1-GA", "01.0.RELEASE"); *same;
         same++)
        g_assert_cmpint(maven->compare("1", *same), ==, 0);
}

static void test_stability(void)
{
    for (const char *const *each =
             UW_STRV("1.0", "5.3.1.RELEASE", "9.4.35.v20201120", "33.0-jre", "1.0b", "2.1-3fa9cb1");
         *each != NULL; each++)
        g_assert_true(maven->is_stable(*each));
    for (const char *const *each = UW_STRV("1-SNAPSHOT", "3.0.0-M1", "2.0.Beta1", "1.0-rc-1-jre",
                                           "21-ea+5", "1.0-20240131.235959-7", "", "${a}");
         *each != NULL; each++)
        g_assert_false(maven->is_stable(*each));
}

static void test_flavours(void)
{
    static const struct {
        const char *from, *to;
        bool succeeds;
    } rows[] = {
        {"13.2.1.jre8", "13.2.1.jre11", false},
        {"12.0.0.jre8", "13.2.1.jre8", true},
        {"32.0.0-android", "33.1.0-jre", false},
        {"32.0.0-android", "33.1.0-android", true},
        {"1.0", "2.0-redhat-1", false},
        {"1.0-jre", "2.0", false},
        {"2.3-groovy-3.0", "2.3-groovy-4.0", false},
        {"5.2.0.RELEASE", "5.3.0", true},
        {"9.4.35.v20201120", "10.0.1", true},
        {"3.2.1", "20040616", false},
        {"20230227", "20240303", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        g_assert_cmpint(maven->succeeds(rows[i].from, rows[i].to), ==, rows[i].succeeds);
}

static void test_ranges(void)
{
    static const struct {
        const char *range, *version;
        UwRangeAnswer answer;
    } rows[] = {
        {"[1,2)", "1.5", UW_RANGE_ADMITS},
        {"[1,2)", "2.0", UW_RANGE_EXCLUDES},
        {"(,1],[3,)", "4", UW_RANGE_ADMITS},
        {"(,1],[3,)", "2", UW_RANGE_EXCLUDES},
        {"]1, 2[", "1", UW_RANGE_EXCLUDES},
        {"[1.5]", "1.5.0", UW_RANGE_ADMITS},
        {"1.+", "1.9", UW_RANGE_ADMITS},
        {"1.+", "10.0", UW_RANGE_EXCLUDES},
        {"latest.release", "7", UW_RANGE_ADMITS},
        {"[1,2", "1", UW_RANGE_INVALID},
        {"", "1", UW_RANGE_INVALID},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        g_assert_cmpint(maven->admits(rows[i].range, rows[i].version), ==, rows[i].answer);
    for (const char *const *each = UW_STRV("LATEST", "latest.release", "[1,2]", "+"); *each; each++)
        g_assert_null(uw_maven_range_pin(*each));
    g_autofree char *pin = uw_maven_range_pin("[1.5]");
    g_assert_cmpstr(pin, ==, "1.5");
}

static char *random_text(GRand *random)
{
    static const char *const parts[] = {"0",  "1",  "2",     "10", ".", ".", "-", "-",   "a",
                                        "rc", "sp", "final", "x",  "[", ",", ")", "jre", "+"};
    GString *text = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, 7); i > 0; i--)
        g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
    return g_string_free(text, false);
}

static int compare_texts(const void *a, const void *b)
{
    return maven->compare(*(char *const *)a, *(char *const *)b);
}

static void test_order_is_total(void)
{
    g_autoptr(GRand) random = uw_test_random();
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    while (texts->len < 400)
        g_ptr_array_add(texts, random_text(random));
    g_ptr_array_sort(texts, compare_texts);
    for (unsigned i = 0; i < texts->len; i++) {
        const char *low = texts->pdata[i];
        g_assert_true(maven->succeeds(low, low));
        g_free(maven->lowest(low));
        for (unsigned j = i; j < texts->len; j++) {
            const char *high = texts->pdata[j];
            g_assert_cmpint(maven->compare(low, high), <=, 0);
            g_assert_cmpint(maven->compare(high, low), >=, 0);
            g_assert_true(maven->is_valid(high) || maven->admits(low, high) == UW_RANGE_INVALID);
        }
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/maven/versions/order", test_order);
    g_test_add_func("/maven/versions/stability", test_stability);
    g_test_add_func("/maven/versions/flavours", test_flavours);
    g_test_add_func("/maven/versions/ranges", test_ranges);
    g_test_add_func("/maven/versions/order-is-total", test_order_is_total);
    return g_test_run();
}

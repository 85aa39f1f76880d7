#include "core/base/clock.h"
#include "tests/support/test.h"

static const struct Case {
    const char *name, *text;
    gint64 moment;
} cases[] = {
    {"/clock/date", "2024-02-29", 1709164800},
    {"/clock/utc", "2024-02-29T00:00:01Z", 1709164801},
    {"/clock/fraction", "2024-02-29T00:00:01.999Z", 1709164801},
    {"/clock/offset", "2024-02-29T02:00:00+02:00", 1709164800},
    {"/clock/no-zone-is-utc", "2024-02-29 00:00:00", 1709164800},
    {"/clock/no-seconds", "2024-02-29T00:01Z", 1709164860},
    {"/clock/no-seconds-or-zone", "2024-02-29 00:01", 1709164860},
    {"/clock/no-such-day", "2023-02-29T00:00:00Z"},
    {"/clock/no-such-hour", "2024-02-29T25:00:00Z"},
    {"/clock/ambiguous", "01/02/2024"},
    {"/clock/empty", ""},
    {"/clock/null"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_assert_cmpint(uw_clock_parse(c->text), ==, c->moment);
}

static const struct Case lengths[] = {
    {"/clock/describe/negative", "0 seconds", -5},
    {"/clock/describe/singular", "1 hour", 2 * UW_HOUR - 1},
    {"/clock/describe/days", "59 days", 59 * UW_DAY},
    {"/clock/describe/months", "2 months", 60 * UW_DAY},
    {"/clock/describe/years", "2 years", 730 * UW_DAY},
};

static void check_length(const void *data)
{
    const struct Case *c = data;
    g_autofree char *text = uw_clock_describe(c->moment);
    g_assert_cmpstr(text, ==, c->text);
}

static void test_round_trip(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 3000; round++) {
        gint64 moment = (gint64)g_rand_int(random) * 4 - G_MAXINT32;
        g_autofree char *text = uw_clock_format(moment);
        g_assert_cmpint(uw_clock_parse(text), ==, moment);
    }
}

static void test_damage_agrees_with_glib(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 5000; round++) {
        char text[] = "2024-02-19T10:30:20.500Z";
        for (int edit = 0; edit < 2; edit++)
            text[g_rand_int_range(random, 0, sizeof text - 2)] =
                "0123456789-:.x"[g_rand_int_range(random, 0, 14)];
        g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(text, NULL);
        g_assert_cmpint(uw_clock_parse(text), ==, moment ? g_date_time_to_unix(moment) : 0);
    }
}

int main(int argc, char **argv)
{
    g_setenv("TZ", "EAST-9", true);
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    UW_TEST_ADD(lengths, check_length);
    g_test_add_func("/clock/round-trip", test_round_trip);
    g_test_add_func("/clock/damage-agrees-with-glib", test_damage_agrees_with_glib);
    return g_test_run();
}

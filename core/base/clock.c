#include "core/base/clock.h"

#include <string.h>

#define JULIAN_DAY_OF_1970 719163

gint64 uw_clock_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + (text[1] - '0');
}

/* The form that registries use, for thousands of releases each. Zero for any other. */
static gint64 parse_usual(const char *text)
{
    const char *at = text;
    for (const char *form = "0000-00-00T00:00:00"; *form != '\0'; form++, at++)
        if (*form == '0' ? !g_ascii_isdigit(*at) : *at != *form)
            return 0;
    if (at[0] == '.' && g_ascii_isdigit(at[1]))
        at += 1 + strspn(at + 1, "0123456789");
    GDateYear year = (GDateYear)(two_digits(text) * 100 + two_digits(text + 2));
    GDateMonth month = (GDateMonth)two_digits(text + 5);
    GDateDay day = (GDateDay)two_digits(text + 8);
    int hour = two_digits(text + 11);
    int minute = two_digits(text + 14);
    int second = two_digits(text + 17);
    if (strcmp(at, "Z") != 0 || !g_date_valid_dmy(day, month, year) || hour > 23 || minute > 59 ||
        second > 59)
        return 0;
    GDate date = {0};
    g_date_set_dmy(&date, day, month, year);
    return ((gint64)g_date_get_julian(&date) - JULIAN_DAY_OF_1970) * UW_DAY + hour * UW_HOUR +
           minute * UW_MINUTE + second;
}

gint64 uw_clock_parse(const char *text)
{
    gint64 usual = text != NULL ? parse_usual(text) : 0;
    if (text == NULL || usual != 0)
        return usual;
    /* GLib wants a time, with seconds. */
    g_autoptr(GString) whole = g_string_new(text);
    if (whole->len == 10)
        g_string_append(whole, "T00:00:00");
    if (whole->len >= 16 && whole->str[13] == ':' && strchr("Z+-", whole->str[16]) != NULL)
        g_string_insert(whole, 16, ":00");
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(whole->str, utc);
    return moment != NULL ? g_date_time_to_unix(moment) : 0;
}

char *uw_clock_format(gint64 moment)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(moment);
    return time != NULL ? g_date_time_format_iso8601(time) : g_strdup("unknown");
}

char *uw_clock_describe(gint64 seconds)
{
    static const struct {
        const char *name;
        gint64 length, from;
    } units[] = {
        {"year", 365 * UW_DAY, 730 * UW_DAY},
        {"month", 30 * UW_DAY, 60 * UW_DAY},
        {"day", UW_DAY, UW_DAY},
        {"hour", UW_HOUR, UW_HOUR},
        {"minute", UW_MINUTE, UW_MINUTE},
        {"second", 1, G_MININT64},
    };
    size_t unit = 0;
    while (seconds < units[unit].from)
        unit++;
    gint64 count = MAX(seconds, 0) / units[unit].length;
    return g_strdup_printf("%" G_GINT64_FORMAT " %s%s", count, units[unit].name,
                           count == 1 ? "" : "s");
}

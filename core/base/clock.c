#include "core/base/clock.h"

#include <string.h>

gint64 uw_clock_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

gint64 uw_clock_parse(const char *text)
{
    if (text == NULL)
        return 0;
    g_autofree char *midnight = strlen(text) == 10 ? g_strconcat(text, "T00:00:00", NULL) : NULL;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(midnight ? midnight : text, utc);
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

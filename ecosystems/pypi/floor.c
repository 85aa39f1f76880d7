#include "ecosystems/pypi/floor.h"

#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/version.h"

#include <string.h>

#define LAST_MINOR 40 /* above any Python 3 that a marker names */

char *uw_pypi_floor_of(const char *range)
{
    g_autofree char *floor = range != NULL ? uw_pypi_lowest(range) : NULL;
    if (floor == NULL)
        return NULL;
    g_autofree char *next = g_strconcat(floor, ".1", NULL); /* the floor of `>3.8` is 3.8.1 */
    bool above = uw_pypi_admits(range, floor) != UW_RANGE_ADMITS &&
                 uw_pypi_admits(range, next) == UW_RANGE_ADMITS;
    return above ? g_steal_pointer(&next) : g_steal_pointer(&floor);
}

/* `python_version` has two numbers, so `> "3.8"` starts at 3.9 and `== "3.8"` spans 3.8.*. */
static void append_clause(GString *range, const char *relation, const char *version, bool full)
{
    g_string_append_printf(range, "%s%s%s", range->len > 0 ? "," : "", relation, version);
    if (full || strchr(version, '.') != strrchr(version, '.') || strchr(version, '*') != NULL)
        return;
    if (strcmp(relation, ">") == 0)
        g_string_append_printf(range, ",!=%s.*", version);
    else if (strcmp(relation, "==") == 0 || strcmp(relation, "!=") == 0)
        g_string_append(range, ".*");
    else if (strcmp(relation, "<=") == 0)
        g_string_append(range, ".999");
}

char *uw_pypi_marker_pythons(const char *marker)
{
    if (marker == NULL || strstr(marker, " or ") != NULL)
        return NULL;
    g_autoptr(GString) range = g_string_new(NULL);
    for (const char *at = marker; (at = strstr(at, "python_")) != NULL;) {
        bool full = g_str_has_prefix(at, "python_full_version");
        bool known = full || g_str_has_prefix(at, "python_version");
        at += strspn(at, G_CSET_a_2_z "_ \t");
        g_autofree char *relation = g_strndup(at, strspn(at, "<>=!~"));
        at += strspn(at, "<>=!~ \t\"'\\");
        g_autofree char *version = g_strndup(at, strspn(at, G_CSET_DIGITS ".*"));
        if (known && *relation != '\0' && *version != '\0')
            append_clause(range, relation, version, full);
    }
    return range->len > 0 ? g_strdup(range->str) : NULL;
}

/* The first or the last minor version of Python that `range` admits. */
static char *find_minor(const char *range, bool last)
{
    for (int i = 0; i <= LAST_MINOR; i++) {
        g_autofree char *python = g_strdup_printf("3.%d", last ? LAST_MINOR - i : i);
        if (uw_pypi_admits(range, python) == UW_RANGE_ADMITS)
            return last && i == 0 ? NULL : g_steal_pointer(&python);
    }
    return uw_pypi_admits(range, "2.7") == UW_RANGE_ADMITS ? g_strdup("2.7") : NULL;
}

char *uw_pypi_floor_within(const char *floor, const char *pythons)
{
    if (pythons == NULL || (floor != NULL && uw_pypi_admits(pythons, floor) != UW_RANGE_EXCLUDES))
        return NULL;
    g_autofree char *lowest = uw_pypi_floor_of(pythons);
    if (lowest != NULL && uw_pypi_admits(pythons, lowest) == UW_RANGE_ADMITS)
        return g_steal_pointer(&lowest);
    /* With only a ceiling, an upgrade must at least run on the last Python below it. */
    return find_minor(pythons, lowest == NULL);
}

bool uw_pypi_supports_floor(const char *runtime, const char *floor)
{
    if (runtime == NULL || floor == NULL || uw_pypi_admits(runtime, floor) != UW_RANGE_EXCLUDES)
        return true;
    /* Ruling out a few faulty patch releases, as in `>=3.7,!=3.9.0`, does not drop Python 3.9. */
    g_autofree char *lowest = uw_pypi_lowest(runtime);
    g_autofree char *late_patch = g_strconcat(floor, ".999", NULL);
    return (lowest == NULL || uw_pypi_compare(lowest, floor) <= 0) &&
           uw_pypi_admits(runtime, late_patch) == UW_RANGE_ADMITS;
}

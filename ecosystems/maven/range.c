#include "ecosystems/maven/version.h"

#include <string.h>

typedef struct {
    char version[UW_MAVEN_VERSION_LIMIT + 1]; /* empty where there is no bound */
    bool included;
} Bound;

typedef struct {
    Bound low, high;
} Interval;

static bool means_newest(const char *range)
{
    return g_strv_contains(
        UW_STRV("LATEST", "RELEASE", "latest.release", "latest.integration", "latest.milestone"),
        range);
}

static bool read_bound(const char **at, Bound *bound)
{
    *at += strspn(*at, " ");
    size_t length = strcspn(*at, " ,[]()");
    if (length > UW_MAVEN_VERSION_LIMIT)
        return false;
    memcpy(bound->version, *at, length);
    bound->version[length] = '\0';
    *at += length + strspn(*at + length, " ");
    return length == 0 || uw_maven_version_is_valid(bound->version);
}

/* Reads one interval and the comma after it. Gradle also writes an open end as `]1,2[`. */
static bool read_interval(const char **at, Interval *interval)
{
    if (**at == '\0' || strchr("[(]", **at) == NULL)
        return false;
    interval->low.included = *(*at)++ == '[';
    if (!read_bound(at, &interval->low))
        return false;
    if (**at == ',') {
        (*at)++;
        if (!read_bound(at, &interval->high))
            return false;
    } else if (interval->low.included && **at == ']' && interval->low.version[0] != '\0') {
        interval->high = interval->low;
    } else {
        return false;
    }
    if (**at == '\0' || strchr("])[", **at) == NULL)
        return false;
    interval->high.included = *(*at)++ == ']';
    *at += strspn(*at, " ,");
    return true;
}

/* `side` is 1 for a lower bound and -1 for an upper one. */
static bool is_inside(const Bound *bound, const char *version, int side)
{
    if (bound->version[0] == '\0')
        return true;
    int order = side * uw_maven_version_compare(version, bound->version);
    return order > 0 || (order == 0 && bound->included);
}

static UwRangeAnswer answer(bool admits)
{
    return admits ? UW_RANGE_ADMITS : UW_RANGE_EXCLUDES;
}

UwRangeAnswer uw_maven_range_admits(const char *range, const char *version)
{
    if (!uw_maven_version_is_valid(version))
        return UW_RANGE_INVALID;
    if (means_newest(range))
        return UW_RANGE_ADMITS;
    if (g_str_has_suffix(range, "+"))
        return answer(strncmp(range, version, strlen(range) - 1) == 0);
    if (uw_maven_version_is_valid(range))
        return answer(uw_maven_version_compare(range, version) == 0);
    bool admits = false;
    do {
        Interval interval;
        if (!read_interval(&range, &interval))
            return UW_RANGE_INVALID;
        admits |= is_inside(&interval.low, version, 1) && is_inside(&interval.high, version, -1);
    } while (*range != '\0');
    return answer(admits);
}

char *uw_maven_range_lowest(const char *range)
{
    if (means_newest(range))
        return NULL;
    if (uw_maven_version_is_valid(range))
        return g_strdup(range);
    if (g_str_has_suffix(range, "+")) {
        g_autofree char *prefix =
            g_strndup(range, strlen(range) - (g_str_has_suffix(range, ".+") ? 2 : 1));
        return uw_maven_version_is_valid(prefix) ? g_steal_pointer(&prefix) : NULL;
    }
    Interval first;
    bool has_floor = read_interval(&range, &first) && first.low.version[0] != '\0';
    return has_floor ? g_strdup(first.low.version) : NULL;
}

char *uw_maven_range_pin(const char *range)
{
    bool is_exact =
        uw_maven_version_is_valid(range) || (range[0] == '[' && strpbrk(range + 1, ",[") == NULL);
    return is_exact ? uw_maven_range_lowest(range) : NULL;
}

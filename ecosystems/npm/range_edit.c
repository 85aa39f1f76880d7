#include "ecosystems/npm/range_edit.h"

#include "ecosystems/npm/range.h"

#include <string.h>

static bool admits(const char *range, const char *version)
{
    return uw_npm_range_admits(range, version) == UW_RANGE_ADMITS;
}

/* `version` with as many numbers as the comparator has, and with its `.x` endings. */
static char *spell_like(const char *range, const UwNpmComparator *like, const UwSemver *version)
{
    const guint64 numbers[] = {version->major, version->minor, version->patch};
    const unsigned count = version->pre != NULL ? 3 : MIN(like->numbers, 3);
    g_autofree char *old = g_strndup(range + like->span.start, like->span.end - like->span.start);
    g_auto(GStrv) parts = g_strsplit(old, ".", 3);
    GString *out = g_string_new(NULL);
    for (unsigned i = 0; i < 3; i++) {
        if (i < count)
            g_string_append_printf(out, "%s%" G_GUINT64_FORMAT, i > 0 ? "." : "", numbers[i]);
        else if (i < g_strv_length(parts))
            g_string_append_printf(out, "%s%s", i > 0 ? "." : "", parts[i]);
    }
    if (version->pre != NULL)
        g_string_append_printf(out, "-%.*s", (int)version->pre_length, version->pre);
    return g_string_free(out, false);
}

/* The first version past `to` at the step that an upper bound such as `<3` or `<2.5.0` uses. */
static UwSemver next_bound(const UwSemver *old, const UwSemver *to)
{
    if (old->patch != 0)
        return (UwSemver){to->major, to->minor, to->patch + 1};
    return old->minor != 0 ? (UwSemver){to->major, to->minor + 1} : (UwSemver){to->major + 1};
}

/* Whether an upper bound lies below `to`. One at a pre-release never counts: it also lets that
 * version's pre-releases in, which moving it would lose. */
static bool is_in_the_way(const char *range, const UwNpmComparator *bound, const UwSemver *to)
{
    g_autofree char *alone =
        g_strdup_printf("%s%.*s", bound->op == UW_NPM_BELOW ? "<" : "<=",
                        (int)(bound->span.end - bound->span.start), range + bound->span.start);
    g_autofree char *release =
        g_strdup_printf("%" G_GUINT64_FORMAT ".%" G_GUINT64_FORMAT ".%" G_GUINT64_FORMAT, to->major,
                        to->minor, to->patch);
    return bound->version.pre == NULL && !admits(alone, release);
}

/* The range with its last alternative's bounds moved: an upper one if it is in the way, and with
 * `floor` the others. NULL if `to` is still not admitted. */
static char *move_bounds(const char *range, const GArray *comparators, const char *to, bool floor)
{
    UwSemver target;
    if (!uw_semver_parse(to, &target))
        return NULL;
    const UwNpmComparator *first = &g_array_index(comparators, UwNpmComparator, 0);
    const UwNpmComparator *last = first + comparators->len - 1;
    g_autoptr(GString) out = g_string_new(range);
    for (size_t i = comparators->len; i-- > 0 && first[i].alternative == last->alternative;) {
        const UwNpmComparator *at = first + i;
        bool upper = at->op == UW_NPM_BELOW || at->op == UW_NPM_AT_MOST;
        if (at->numbers == 0 || at->op == UW_NPM_ABOVE ||
            !(upper ? is_in_the_way(range, at, &target) : floor))
            continue;
        UwSemver version = at->op == UW_NPM_BELOW ? next_bound(&at->version, &target) : target;
        g_autofree char *text = spell_like(range, at, &version);
        g_string_erase(out, (gssize)at->span.start, (gssize)(at->span.end - at->span.start));
        g_string_insert(out, (gssize)at->span.start, text);
    }
    return admits(out->str, to) ? g_strdup(out->str) : NULL;
}

char *uw_npm_range_widen(const char *range, const char *to)
{
    g_autoptr(GArray) comparators = uw_npm_range_parse(range);
    if (comparators == NULL || admits(range, to))
        return g_strdup(range);
    char *wider = move_bounds(range, comparators, to, false);
    if (wider != NULL)
        return wider;
    const char *bars = g_strrstr(range, "||");
    g_autofree char *last = g_strstrip(g_strdup(bars != NULL ? bars + 2 : range));
    g_autofree char *added = uw_npm_range_raise(last, to);
    return g_strconcat(range, bars != NULL && bars[2] != ' ' ? "||" : " || ", added, NULL);
}

char *uw_npm_range_raise(const char *range, const char *to)
{
    g_autoptr(GArray) comparators = uw_npm_range_parse(range);
    if (comparators == NULL)
        return g_strdup(range); /* a tag: only the lockfile moves */
    if (strstr(range, "||") != NULL)
        return uw_npm_range_widen(range, to);
    return move_bounds(range, comparators, to, true) ?: g_strdup(to);
}

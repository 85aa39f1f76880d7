#include "ecosystems/pypi/range.h"

#include "core/base/text.h"
#include "ecosystems/pypi/version.h"

#include <string.h>

#define BLANKS " \t\r\n"

typedef enum {
    IDENTICAL,
    EQUAL,
    UNEQUAL,
    COMPATIBLE,
    AT_MOST,
    AT_LEAST,
    BELOW,
    ABOVE,
    CARET,
    TILDE,
    ANY,
} Operator;

/* The first that matches is meant. */
static const struct {
    const char *spelling;
    Operator meaning;
} operators[] = {
    {"===", IDENTICAL}, {"==", EQUAL}, {"=", EQUAL},     {"!=", UNEQUAL}, {"~=", COMPATIBLE},
    {"<=", AT_MOST},    {"<", BELOW},  {">=", AT_LEAST}, {">", ABOVE},    {"^", CARET},
    {"~", TILDE},       {"*", ANY},    {"", EQUAL},
};

typedef struct {
    Operator relation;
    UwPypiSlice text; /* of the version, without any `.*` */
    UwPypiVersion version;
    bool wildcard;
    bool last; /* of its alternative */
} Clause;

static const char *scan_operand(const char *at, Clause *clause)
{
    const char *end = clause->relation == IDENTICAL ? at + strcspn(at, BLANKS ",|;)")
                                                    : uw_pypi_version_scan(at, &clause->version);
    if (end == NULL || end == at)
        return NULL;
    clause->text = (UwPypiSlice){at, (size_t)(end - at)};
    /* Old releases say `>=3.6.*`, which installers take for `>=3.6`. */
    for (; g_str_has_prefix(end, ".*"); end += 2)
        clause->wildcard = true;
    return clause->relation == COMPATIBLE && clause->version.parts < 2 ? NULL : end;
}

/* Reads a clause and what separates it from the next. Returns where that starts, or NULL. */
static const char *scan_clause(const char *at, Clause *clause)
{
    at += strspn(at, BLANKS);
    size_t row = 0;
    while (strncmp(at, operators[row].spelling, strlen(operators[row].spelling)) != 0)
        row++;
    *clause = (Clause){.relation = *at == '\0' ? ANY : operators[row].meaning};
    at += strlen(operators[row].spelling);
    if (clause->relation != ANY && (at = scan_operand(at + strspn(at, BLANKS), clause)) == NULL)
        return NULL;
    size_t gap = strspn(at, BLANKS ",");
    at += gap;
    clause->last = *at == '|' || *at == '\0';
    return clause->last || gap > 0 ? at + strspn(at, "|") : NULL;
}

static bool starts_with(const UwPypiVersion *version, const UwPypiVersion *prefix, size_t parts)
{
    return uw_pypi_version_compare_release(version, prefix, parts) == 0;
}

static bool is_equal(const UwPypiVersion *version, const Clause *clause)
{
    const UwPypiVersion *bound = &clause->version;
    if (clause->wildcard)
        return starts_with(version, bound, bound->parts);
    return (bound->local.start != NULL ? uw_pypi_version_compare(version, bound)
                                       : uw_pypi_version_compare_public(version, bound)) == 0;
}

/* `<1.0` admits no pre-release of 1.0. */
static bool is_below(const UwPypiVersion *version, UwPypiVersion bound)
{
    if (!uw_pypi_version_is_prerelease(&bound))
        bound.dev = (UwPypiSlice){"0", 1};
    return uw_pypi_version_compare_public(version, &bound) < 0;
}

/* `>1.0` admits no post-release of 1.0. */
static bool is_above(UwPypiVersion version, const UwPypiVersion *bound)
{
    if (bound->post.start == NULL && bound->dev.start == NULL)
        version.post = version.dev = (UwPypiSlice){0};
    return uw_pypi_version_compare_public(&version, bound) > 0;
}

/* How many numbers a clause with a floor holds fixed. */
static size_t fixed_parts(const Clause *clause)
{
    if (clause->relation == CARET)
        return uw_pypi_version_significant_parts(&clause->version);
    return clause->relation == TILDE ? MIN(clause->version.parts, 2) : clause->version.parts - 1;
}

static bool holds(const Clause *clause, const UwPypiVersion *version, const char *text)
{
    const UwPypiVersion *bound = &clause->version;
    switch (clause->relation) {
    case ANY:
        return true;
    case IDENTICAL:
        return strlen(text) == clause->text.length &&
               g_ascii_strncasecmp(text, clause->text.start, clause->text.length) == 0;
    case EQUAL:
    case UNEQUAL:
        return is_equal(version, clause) == (clause->relation == EQUAL);
    case AT_MOST:
        return uw_pypi_version_compare_public(version, bound) <= 0;
    case AT_LEAST:
        return uw_pypi_version_compare_public(version, bound) >= 0;
    case BELOW:
        return is_below(version, *bound);
    case ABOVE:
        return is_above(*version, bound);
    default:
        return uw_pypi_version_compare_public(version, bound) >= 0 &&
               starts_with(version, bound, fixed_parts(clause));
    }
}

UwRangeAnswer uw_pypi_admits(const char *range, const char *version)
{
    UwPypiVersion parsed;
    if (!uw_pypi_version_parse(version, &parsed))
        return UW_RANGE_INVALID;
    bool any = false, all = true;
    do {
        Clause clause;
        if ((range = scan_clause(range, &clause)) == NULL)
            return UW_RANGE_INVALID;
        all = all && holds(&clause, &parsed, version);
        any = any || (clause.last && all);
        all = all || clause.last;
    } while (*range != '\0');
    return any ? UW_RANGE_ADMITS : UW_RANGE_EXCLUDES;
}

bool uw_pypi_range_is_valid(const char *range)
{
    return uw_pypi_admits(range, "0") != UW_RANGE_INVALID;
}

static bool has_floor(Clause *clause)
{
    if (clause->relation == IDENTICAL)
        return uw_pypi_version_scan(clause->text.start, &clause->version) ==
               clause->text.start + clause->text.length;
    return clause->relation != ANY && clause->relation != UNEQUAL && clause->relation != AT_MOST &&
           clause->relation != BELOW;
}

char *uw_pypi_lowest(const char *range)
{
    Clause lowest = {0}, floor = {0}, clause;
    do {
        if ((range = scan_clause(range, &clause)) == NULL)
            return NULL;
        if (has_floor(&clause) &&
            (!floor.text.start || uw_pypi_version_compare(&clause.version, &floor.version) > 0))
            floor = clause;
        if (!clause.last)
            continue;
        if (floor.text.start == NULL)
            return NULL;
        if (!lowest.text.start || uw_pypi_version_compare(&floor.version, &lowest.version) < 0)
            lowest = floor;
        floor = (Clause){0};
    } while (*range != '\0');
    return g_strndup(lowest.text.start, lowest.text.length);
}

char *uw_pypi_pinned(const char *range)
{
    if (strchr(range, '|') != NULL || !uw_pypi_range_is_valid(range))
        return NULL;
    for (Clause clause; range != NULL && *range != '\0';) {
        range = scan_clause(range, &clause);
        if (clause.relation == IDENTICAL || (clause.relation == EQUAL && !clause.wildcard))
            return g_strndup(clause.text.start, clause.text.length);
    }
    return NULL;
}

GPtrArray *uw_pypi_exclusions(const char *range)
{
    GPtrArray *versions = uw_strings_new();
    if (strchr(range, '|') != NULL)
        return versions;
    for (Clause clause; *range != '\0' && (range = scan_clause(range, &clause)) != NULL;)
        if (clause.relation == UNEQUAL)
            g_ptr_array_add(versions,
                            g_strdup_printf("%.*s%s", (int)clause.text.length, clause.text.start,
                                            clause.wildcard ? ".*" : ""));
    return versions;
}

/* The numbers of a release. The caller owns them. */
static GStrv numbers_of(const UwPypiVersion *version)
{
    g_autofree char *release = g_strndup(version->release.start, version->release.length);
    return g_strsplit(release, ".", -1);
}

/* The first `parts` numbers of `to`. With `step` below `parts`, the number there is the next one,
 * and zeros follow. */
static void append_numbers(GString *out, const UwPypiVersion *to, size_t parts, size_t step)
{
    g_auto(GStrv) numbers = numbers_of(to);
    if (to->epoch.start != NULL)
        g_string_append_printf(out, "%.*s!", (int)to->epoch.length, to->epoch.start);
    for (size_t i = 0; i < parts; i++) {
        guint64 number = i < to->parts && i <= step ? g_ascii_strtoull(numbers[i], NULL, 10) : 0;
        g_string_append_printf(out, "%s%" G_GUINT64_FORMAT, i > 0 ? "." : "", number + (i == step));
    }
}

/* A ceiling keeps its grain: <2.0 moves by majors, and <0.28.0 by minors. */
static size_t grain_of(const UwPypiVersion *ceiling)
{
    g_auto(GStrv) numbers = numbers_of(ceiling);
    size_t last = ceiling->parts - 1;
    while (last > 0 && g_ascii_strtoull(numbers[last], NULL, 10) == 0)
        last--;
    return last;
}

/* Appends what is to stand for the clause's version. `fits` says that the clause admits `to`. */
static void append_raised(GString *out, const Clause *clause, const char *to,
                          const UwPypiVersion *target, bool fits)
{
    const Operator relation = clause->relation;
    const size_t parts = clause->version.parts;
    const bool is_series = relation == COMPATIBLE || (relation == TILDE && parts == 1);
    if (relation == UNEQUAL || (fits && (relation == BELOW || relation == AT_MOST)))
        g_string_append_len(out, clause->text.start, (gssize)clause->text.length);
    else if (relation == BELOW)
        append_numbers(out, target, parts, grain_of(&clause->version));
    else if (clause->wildcard || (is_series && !uw_pypi_version_is_prerelease(target)))
        append_numbers(out, target, parts, parts);
    else if (relation == EQUAL || relation == IDENTICAL)
        g_string_append(out, to);
    else
        g_string_append_len(out, to, (gssize)strcspn(to, "+")); /* only a pin may name a build */
}

char *uw_pypi_range_raise(const char *range, const char *to)
{
    UwPypiVersion target;
    if (!uw_pypi_range_is_valid(range) || !uw_pypi_version_parse(to, &target))
        return g_strdup(range);
    /* Of alternatives, the earlier ones stay. */
    const char *at = range;
    Clause clause;
    for (const char *next = range; (next = scan_clause(next, &clause)) != NULL && *next != '\0';)
        if (clause.last)
            at = next;
    if (at != range && uw_pypi_admits(range, to) == UW_RANGE_ADMITS)
        return g_strdup(range);
    GString *out = g_string_new_len(range, at - range);
    for (const char *next; *at != '\0' && (next = scan_clause(at, &clause)) != NULL; at = next) {
        const char *copied = at;
        if (clause.relation != ANY) {
            g_autofree char *alone = g_strndup(at, (size_t)(next - at));
            g_string_append_len(out, at, clause.text.start - at);
            if (clause.relation == ABOVE)
                g_string_insert_c(out, strrchr(out->str, '>') + 1 - out->str, '=');
            append_raised(out, &clause, to, &target, uw_pypi_admits(alone, to) == UW_RANGE_ADMITS);
            copied = clause.text.start + clause.text.length;
        }
        g_string_append_len(out, copied, next - copied);
    }
    return g_string_free(out, false);
}

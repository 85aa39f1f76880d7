#include "ecosystems/cargo/versions.h"

#include "core/semver.h"

#include <string.h>

#define MAX_COMPARATORS 32 /* Cargo's own limit */
#define MAX_VERSION_BYTES 128

enum {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4
};

static const struct Operator {
    const char *text;
    unsigned sides;
} operators[] = {
    {">=", EQUAL | ABOVE}, {"<=", EQUAL | BELOW}, {">", ABOVE},         {"<", BELOW},
    {"=", EQUAL},          {"~", EQUAL | ABOVE},  {"^", EQUAL | ABOVE},
};

typedef struct {
    unsigned sides; /* of `version`, on which it admits */
    int given;      /* how many of the three numbers are written */
    int fixed;      /* how many must stay as they are */
    char text[MAX_VERSION_BYTES];
    UwSemver version; /* of `text`: filled up with zeros */
} Comparator;

static bool is_wildcard(char c)
{
    return c == '*' || c == 'x' || c == 'X';
}

/* Reads "1", "1.2.*" or "1.2.3-pre", and moves past it. */
static bool read_partial(const char **at, Comparator *comparator, bool *has_wildcard)
{
    const char *start = *at;
    const char *end = start;
    for (int part = 0; part < 3 && (part == 0 || **at == '.'); part++) {
        *at += part > 0;
        size_t digits = strspn(*at, "0123456789");
        if (digits > 0 && !*has_wildcard) {
            end = *at += digits;
            comparator->given++;
        } else if (is_wildcard(**at)) {
            *has_wildcard = true;
            ++*at;
        } else
            return false;
    }
    if (comparator->given == 3)
        end = *at += strcspn(*at, " ,");
    static const char *const zeros[] = {"0.0.0", ".0.0", ".0", ""};
    size_t length = (size_t)(end - start);
    if (length + sizeof "0.0.0" > sizeof comparator->text)
        return false;
    memcpy(comparator->text, start, length);
    g_strlcpy(comparator->text + length, zeros[comparator->given], sizeof "0.0.0");
    return uw_semver_parse(comparator->text, &comparator->version);
}

static bool read_comparator(const char **at, Comparator *comparator)
{
    *comparator = (Comparator){.sides = EQUAL | ABOVE};
    *at += strspn(*at, " ");
    char sign = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(operators) && sign == '\0'; i++)
        if (g_str_has_prefix(*at, operators[i].text)) {
            sign = **at;
            comparator->sides = operators[i].sides;
            *at += strlen(operators[i].text);
        }
    *at += strspn(*at, " ");
    bool has_wildcard = false;
    if (!read_partial(at, comparator, &has_wildcard))
        return false;
    *at += strspn(*at, " ");

    const UwSemver *version = &comparator->version;
    if (sign == '\0' && has_wildcard)
        comparator->sides = EQUAL;
    else if (sign == '~')
        comparator->fixed = MIN(comparator->given, 2);
    else if (sign == '^' || sign == '\0')
        comparator->fixed = MIN(comparator->given, version->major ? 1 : version->minor ? 2 : 3);
    return comparator->given > 0 || sign == '\0';
}

/* How many there are, or 0 if `text` is no requirement. */
static size_t read_requirement(const char *text, Comparator comparators[static MAX_COMPARATORS])
{
    for (size_t count = 0; count < MAX_COMPARATORS; text++) {
        if (!read_comparator(&text, &comparators[count++]))
            return 0;
        if (*text != ',')
            return *text == '\0' ? count : 0;
    }
    return 0;
}

static int order_numbers(const UwSemver *a, const UwSemver *b, int count)
{
    UwSemver left = {count > 0 ? a->major : 0, count > 1 ? a->minor : 0, count > 2 ? a->patch : 0};
    UwSemver right = {count > 0 ? b->major : 0, count > 1 ? b->minor : 0, count > 2 ? b->patch : 0};
    return uw_semver_order(&left, &right);
}

static bool holds(const Comparator *comparator, const UwSemver *version)
{
    const UwSemver *bound = &comparator->version;
    if (order_numbers(version, bound, comparator->fixed) != 0)
        return false;
    int order = comparator->given == 3 ? uw_semver_order(version, bound)
                                       : order_numbers(version, bound, comparator->given);
    return (comparator->sides & (order < 0 ? BELOW : order > 0 ? ABOVE : EQUAL)) != 0;
}

static UwRangeAnswer admits(const char *range, const char *text)
{
    Comparator comparators[MAX_COMPARATORS];
    size_t count = read_requirement(range, comparators);
    UwSemver version;
    if (count == 0 || !uw_semver_parse(text, &version))
        return UW_RANGE_INVALID;
    /* A pre-release needs a comparator that names a pre-release of the same numbers. */
    bool is_invited = version.pre == NULL;
    for (const Comparator *each = comparators; each < comparators + count; each++) {
        if (!holds(each, &version))
            return UW_RANGE_EXCLUDES;
        is_invited |= each->version.pre != NULL && order_numbers(&version, &each->version, 3) == 0;
    }
    return is_invited ? UW_RANGE_ADMITS : UW_RANGE_EXCLUDES;
}

static char *lowest(const char *range)
{
    Comparator comparators[MAX_COMPARATORS];
    size_t count = read_requirement(range, comparators);
    const Comparator *floor = NULL;
    for (const Comparator *each = comparators; each < comparators + count; each++)
        if (!(each->sides & BELOW) && each->given > 0 &&
            (floor == NULL || uw_semver_order(&each->version, &floor->version) > 0))
            floor = each;
    return floor != NULL ? g_strdup(floor->text) : NULL;
}

char *uw_cargo_pinned(const char *requirement)
{
    Comparator comparators[MAX_COMPARATORS];
    bool is_pin = read_requirement(requirement, comparators) == 1 && comparators->sides == EQUAL &&
                  comparators->given == 3;
    return is_pin ? g_strdup(comparators->text) : NULL;
}

static void append_numbers(GString *out, const UwSemver *version, int count)
{
    const guint64 numbers[] = {version->major, version->minor, version->patch};
    for (int i = 0; i < MIN(count, 3); i++)
        g_string_append_printf(out, "%s%" G_GUINT64_FORMAT, i > 0 ? "." : "", numbers[i]);
}

/* The first version that may break with `to`, in at least `count` numbers. */
static void append_ceiling(GString *out, const UwSemver *to, int count)
{
    const int place = to->major ? 1 : to->minor ? 2 : 3;
    const UwSemver next = {to->major + (place == 1), place == 2 ? to->minor + 1 : 0,
                           place == 3 ? to->patch + 1 : 0};
    append_numbers(out, &next, MAX(count, place));
}

/* `text` is one comparator, with the spaces around it. */
static void append_raised(GString *out, const char *text, const UwSemver *to)
{
    Comparator comparator;
    const char *end = text;
    read_comparator(&end, &comparator);
    const bool is_ceiling = comparator.sides & BELOW;
    if (comparator.given == 0 || comparator.sides == ABOVE ||
        (is_ceiling && holds(&comparator, to))) {
        g_string_append(out, text);
        return;
    }
    const char *start = text + strcspn(text, "0123456789");
    const char *rest = start + strcspn(start, " ");
    g_string_append_len(out, text, start - text);
    if (comparator.sides == BELOW) {
        append_ceiling(out, to, comparator.given);
    } else if (to->pre != NULL) {
        append_numbers(out, to, 3);
        g_string_append_printf(out, "-%.*s", (int)to->pre_length, to->pre);
    } else {
        append_numbers(out, to, comparator.given);
        const char *wildcard = comparator.given < 3 ? strpbrk(start, "*xX") : NULL;
        rest = wildcard != NULL ? wildcard - 1 : rest;
    }
    g_string_append(out, rest);
}

char *uw_cargo_raise(const char *requirement, const char *to)
{
    UwSemver target;
    if (admits(requirement, to) == UW_RANGE_INVALID || !uw_semver_parse(to, &target))
        return g_strdup(requirement);
    g_auto(GStrv) comparators = g_strsplit(requirement, ",", -1);
    GString *out = g_string_new(NULL);
    for (char **each = comparators; *each != NULL; each++) {
        g_string_append(out, each > comparators ? "," : "");
        append_raised(out, *each, &target);
    }
    return g_string_free(out, false);
}

static bool read_rust_version(const char *text, Comparator *version)
{
    bool has_wildcard = false;
    return text != NULL && read_partial(&text, version, &has_wildcard) && !has_wildcard &&
           *text == '\0';
}

bool uw_cargo_supports_floor(const char *needed, const char *floor)
{
    Comparator least = {0};
    Comparator given = {0};
    return !read_rust_version(needed, &least) || !read_rust_version(floor, &given) ||
           order_numbers(&given.version, &least.version, 3) >= 0;
}

const UwVersioning uw_cargo_versioning = {
    .is_valid = uw_semver_is_valid,
    .compare = uw_semver_compare,
    .is_stable = uw_semver_is_stable,
    .is_breaking = uw_semver_is_breaking,
    .admits = admits,
    .lowest = lowest,
};

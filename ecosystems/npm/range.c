#include "ecosystems/npm/range.h"

#include <string.h>

#define LARGEST_NUMBER G_GUINT64_CONSTANT(9007199254740991) /* JavaScript's largest safe one */
#define BLANKS " \t\r\n"

static const struct {
    const char *text;
    UwNpmOperator op;
} operators[] = {
    {">=", UW_NPM_AT_LEAST}, {"<=", UW_NPM_AT_MOST}, {"~>", UW_NPM_TILDE}, {">", UW_NPM_ABOVE},
    {"<", UW_NPM_BELOW},     {"~", UW_NPM_TILDE},    {"^", UW_NPM_CARET},
};

static UwNpmOperator read_operator(const char **at)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        size_t length = strlen(operators[i].text);
        if (strncmp(*at, operators[i].text, length) == 0) {
            *at += length;
            return operators[i].op;
        }
    }
    return UW_NPM_EQUAL;
}

static size_t identifiers_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '-' ||
           (text[length] == '.' && length > 0 && text[length - 1] != '.'))
        length++;
    return length > 0 && text[length - 1] == '.' ? length - 1 : length;
}

/* Up to three numbers or wildcards. Returns how many of either, or 0 for anything else. */
static unsigned read_numbers(const char **at, UwNpmComparator *comparator)
{
    guint64 *numbers[] = {&comparator->version.major, &comparator->version.minor,
                          &comparator->version.patch};
    for (unsigned i = 0;; i++, ++*at) {
        if (g_ascii_isdigit(**at)) {
            guint64 number = 0;
            for (; g_ascii_isdigit(**at) && number <= LARGEST_NUMBER; ++*at)
                number = number * 10 + (guint64)(**at - '0');
            if (number > LARGEST_NUMBER)
                return 0;
            if (comparator->numbers == i)
                *numbers[comparator->numbers++] = number;
        } else if (**at == '*' || g_ascii_tolower(**at) == 'x') {
            ++*at;
        } else {
            return 0;
        }
        if (i == 2 || **at != '.')
            return i + 1;
    }
}

static bool read_version(const char *range, const char **at, UwNpmComparator *comparator)
{
    *at += strspn(*at, "v=" BLANKS);
    comparator->span.start = (size_t)(*at - range);
    unsigned parts = read_numbers(at, comparator);
    /* npm reads ranges loosely: the dash before a pre-release may be left out. */
    const char *pre = *at + (**at == '-');
    size_t length = parts == 3 ? identifiers_length(pre) : 0;
    if (length > 0)
        *at = pre + length;
    if (length > 0 && comparator->numbers == 3) {
        comparator->version.pre = pre;
        comparator->version.pre_length = length;
    }
    if (**at == '+' && identifiers_length(*at + 1) > 0)
        *at += 1 + identifiers_length(*at + 1);
    comparator->span.end = (size_t)(*at - range);
    return parts > 0 && (**at == '\0' || **at == '|' || g_ascii_isspace(**at));
}

static bool ends_alternative(const char **at)
{
    *at += strspn(*at, BLANKS);
    return **at == '\0' || **at == '|';
}

static bool read_alternative(const char *range, const char **at, unsigned alternative, GArray *out)
{
    guint first = out->len;
    while (!ends_alternative(at)) {
        UwNpmComparator comparator = {.alternative = alternative};
        UwNpmComparator *left =
            out->len == first + 1 ? &g_array_index(out, UwNpmComparator, first) : NULL;
        bool hyphen = **at == '-' && g_ascii_isspace((*at)[1]);
        if (hyphen && (left == NULL || left->op != UW_NPM_EQUAL))
            return false;
        if (hyphen) {
            ++*at;
            left->op = UW_NPM_AT_LEAST;
        }
        comparator.op = hyphen ? UW_NPM_AT_MOST : read_operator(at);
        if (!read_version(range, at, &comparator) || (hyphen && !ends_alternative(at)))
            return false;
        g_array_append_val(out, comparator);
    }
    if (out->len == first) {
        size_t offset = (size_t)(*at - range);
        UwNpmComparator any = {.span = {offset, offset}, .alternative = alternative};
        g_array_append_val(out, any);
    }
    return true;
}

GArray *uw_npm_range_parse(const char *range)
{
    g_autoptr(GArray) comparators = g_array_new(false, false, sizeof(UwNpmComparator));
    const char *at = range;
    for (unsigned alternative = 0; read_alternative(range, &at, alternative, comparators);
         alternative++, at += 2) {
        if (*at == '\0')
            return g_steal_pointer(&comparators);
        if (at[1] != '|')
            break;
    }
    return NULL;
}

/* A bound with `side` -1 lies just below its version, and one with 1 just above it. */
typedef struct {
    UwSemver version;
    int side;
} Bound;

typedef struct {
    Bound low, high;
} Interval;

static const Bound bottom = {{0, 0, 0, "0", 1}, -1};
static const Bound top = {{G_MAXUINT64, G_MAXUINT64, G_MAXUINT64}, 1};

static int order_bounds(const Bound *a, const Bound *b)
{
    int order = uw_semver_order(&a->version, &b->version);
    return order != 0 ? order : a->side - b->side;
}

/* The first release whose first `numbers` numbers are greater. */
static UwSemver next_release(const UwSemver *version, unsigned numbers)
{
    if (numbers == 1)
        return (UwSemver){version->major + 1};
    if (numbers == 2)
        return (UwSemver){version->major, version->minor + 1};
    return (UwSemver){version->major, version->minor, version->patch + 1};
}

/* Below a release and all of its pre-releases. */
static Bound before(UwSemver release)
{
    return (Bound){{release.major, release.minor, release.patch, "0", 1}, -1};
}

static Interval interval_of(const UwNpmComparator *comparator)
{
    const UwSemver *version = &comparator->version;
    unsigned numbers = comparator->numbers;
    UwNpmOperator op = comparator->op;
    if (numbers == 0)
        return op == UW_NPM_ABOVE || op == UW_NPM_BELOW ? (Interval){top, bottom}
                                                        : (Interval){bottom, top};
    Bound start = {*version, -1};
    Bound end = numbers == 3 ? (Bound){*version, 1} : before(next_release(version, numbers));
    unsigned significant = version->major > 0 ? 1 : version->minor > 0 ? 2 : 3;
    switch (op) {
    case UW_NPM_CARET:
        return (Interval){start, before(next_release(version, MIN(numbers, significant)))};
    case UW_NPM_TILDE:
        return (Interval){start, before(next_release(version, MIN(numbers, 2)))};
    case UW_NPM_AT_LEAST:
        return (Interval){start, top};
    case UW_NPM_ABOVE:
        return (Interval){numbers == 3 ? end : (Bound){next_release(version, numbers), -1}, top};
    case UW_NPM_AT_MOST:
        return (Interval){bottom, end};
    case UW_NPM_BELOW:
        return (Interval){bottom, numbers == 3 ? start : before(*version)};
    default:
        return (Interval){start, end};
    }
}

/* What the alternative that starts at `*index` spans. Moves `index` past it. */
static Interval next_interval(const GArray *comparators, guint *index)
{
    const UwNpmComparator *all = (const UwNpmComparator *)comparators->data;
    Interval whole = {bottom, top};
    for (unsigned alternative = all[*index].alternative;
         *index < comparators->len && all[*index].alternative == alternative; ++*index) {
        Interval part = interval_of(&all[*index]);
        if (order_bounds(&part.low, &whole.low) > 0)
            whole.low = part.low;
        if (order_bounds(&part.high, &whole.high) < 0)
            whole.high = part.high;
    }
    return whole;
}

static bool holds(const Interval *interval, const UwSemver *version)
{
    Bound point = {*version, 0};
    return order_bounds(&interval->low, &point) < 0 && order_bounds(&point, &interval->high) < 0;
}

/* A pre-release counts only where a comparator names a pre-release of the same numbers. */
static bool invites(const GArray *comparators, guint start, guint end, const UwSemver *version)
{
    for (guint i = start; i < end; i++) {
        const UwSemver *named = &g_array_index(comparators, UwNpmComparator, i).version;
        if (named->pre != NULL && named->major == version->major &&
            named->minor == version->minor && named->patch == version->patch)
            return true;
    }
    return false;
}

UwRangeAnswer uw_npm_range_admits(const char *range, const char *version)
{
    UwSemver parsed;
    g_autoptr(GArray) comparators = uw_npm_range_parse(range);
    if (comparators == NULL || !uw_semver_parse(version, &parsed))
        return UW_RANGE_INVALID;
    for (guint end = 0; end < comparators->len;) {
        guint start = end;
        Interval interval = next_interval(comparators, &end);
        if (holds(&interval, &parsed) &&
            (parsed.pre == NULL || invites(comparators, start, end, &parsed)))
            return UW_RANGE_ADMITS;
    }
    return UW_RANGE_EXCLUDES;
}

static char *spell(const UwSemver *version)
{
    return g_strdup_printf("%" G_GUINT64_FORMAT ".%" G_GUINT64_FORMAT ".%" G_GUINT64_FORMAT
                           "%s%.*s",
                           version->major, version->minor, version->patch, version->pre ? "-" : "",
                           (int)version->pre_length, version->pre ? version->pre : "");
}

char *uw_npm_range_lowest(const char *range)
{
    g_autoptr(GArray) comparators = uw_npm_range_parse(range);
    UwSemver lowest = top.version;
    for (guint index = 0; comparators != NULL && index < comparators->len;) {
        Interval interval = next_interval(comparators, &index);
        UwSemver first = interval.low.version;
        if (interval.low.side > 0)
            first = (UwSemver){first.major, first.minor, first.patch + (first.pre == NULL)};
        if (holds(&interval, &first) && uw_semver_order(&first, &lowest) < 0)
            lowest = first;
    }
    bool named = lowest.major != G_MAXUINT64 && uw_semver_order(&lowest, &bottom.version) != 0;
    return named ? spell(&lowest) : NULL;
}

char *uw_npm_range_pin(const char *range)
{
    g_autoptr(GArray) comparators = uw_npm_range_parse(range);
    if (comparators == NULL || comparators->len != 1)
        return NULL;
    const UwNpmComparator *only = &g_array_index(comparators, UwNpmComparator, 0);
    return only->op == UW_NPM_EQUAL && only->numbers == 3 ? spell(&only->version) : NULL;
}

/* node-semver lets blanks stand before a version. */
static const char *unpadded(const char *version)
{
    while (*version == ' ')
        version++;
    return version;
}

static bool is_valid(const char *version)
{
    return uw_semver_is_valid(unpadded(version));
}

static int compare(const char *a, const char *b)
{
    return uw_semver_compare(unpadded(a), unpadded(b));
}

static bool is_stable(const char *version)
{
    return uw_semver_is_stable(unpadded(version));
}

static bool is_breaking(const char *from, const char *to)
{
    return uw_semver_is_breaking(unpadded(from), unpadded(to));
}

const UwVersioning uw_npm_versioning = {
    .is_valid = is_valid,
    .compare = compare,
    .is_stable = is_stable,
    .is_breaking = is_breaking,
    .admits = uw_npm_range_admits,
    .lowest = uw_npm_range_lowest,
};

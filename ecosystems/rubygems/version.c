#include "ecosystems/rubygems/version.h"

#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct {
    const char *at, *end;
} Text;

/* A run of digits, without its leading zeros, or of letters. Zero is the empty number. */
typedef struct {
    const char *start;
    size_t length;
    bool is_word;
} Segment;

static Text whole(const char *text)
{
    return (Text){text, text + strlen(text)};
}

/* Digits, then parts after dots, then parts after a dash, which may hold more dashes. */
static bool text_is_version(Text text)
{
    const char *at = text.at;
    while (at < text.end && g_ascii_isdigit(*at))
        at++;
    if (at == text.at || (at < text.end && *at != '.' && *at != '-'))
        return false;
    for (bool dashed = false; at < text.end;) {
        dashed |= *at == '-';
        if (*at != '.' && *at != '-')
            return false;
        const char *start = ++at;
        while (at < text.end && (g_ascii_isalnum(*at) || (dashed && *at == '-')))
            at++;
        if (at == start)
            return false;
    }
    return true;
}

/* Past the end, every segment is zero. With `numbers_only`, so is everything from the first word,
 * which stays unread. */
static Segment next_segment(Text *text, bool numbers_only)
{
    while (text->at < text->end && *text->at == '.')
        text->at++;
    if (text->at == text->end || (numbers_only && !g_ascii_isdigit(*text->at)))
        return (Segment){"", 0, false};
    if (*text->at == '-') {
        text->at++;
        return (Segment){"pre", 3, true};
    }
    bool is_word = !g_ascii_isdigit(*text->at);
    while (text->at < text->end && *text->at == '0')
        text->at++;
    const char *start = text->at;
    while (text->at < text->end &&
           (is_word ? g_ascii_isalpha(*text->at) : g_ascii_isdigit(*text->at)))
        text->at++;
    return (Segment){start, (size_t)(text->at - start), is_word};
}

static bool has_number_next(const Text *text)
{
    return text->at < text->end && g_ascii_isdigit(text->at[*text->at == '.']);
}

static int order_segments(Segment a, Segment b)
{
    if (a.is_word != b.is_word)
        return a.is_word ? -1 : 1;
    if (!a.is_word && a.length != b.length)
        return ORDER(a.length, b.length);
    int order = memcmp(a.start, b.start, MIN(a.length, b.length));
    return order != 0 ? ORDER(order, 0) : ORDER(a.length, b.length);
}

/* The leading numbers are compared apart from the rest, so 1.0.0.a equals 1.a. */
static int order_versions(Text a, Text b)
{
    int order = 0;
    while (order == 0 && (has_number_next(&a) || has_number_next(&b)))
        order = order_segments(next_segment(&a, true), next_segment(&b, true));
    while (order == 0 && (a.at < a.end || b.at < b.end))
        order = order_segments(next_segment(&a, false), next_segment(&b, false));
    return order;
}

static bool is_valid(const char *version)
{
    return text_is_version(whole(version));
}

static int compare(const char *a, const char *b)
{
    Text left = whole(a);
    Text right = whole(b);
    bool left_valid = text_is_version(left);
    bool right_valid = text_is_version(right);
    if (left_valid && right_valid)
        return order_versions(left, right);
    return left_valid == right_valid ? strcmp(a, b) : ORDER(left_valid, right_valid);
}

static bool is_stable(const char *version)
{
    return is_valid(version) && version[strspn(version, "0123456789.")] == '\0';
}

static bool share_numbers(Text a, Text b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (order_segments(next_segment(&a, true), next_segment(&b, true)) != 0)
            return false;
    return true;
}

static bool is_breaking(const char *from, const char *to)
{
    if (!is_valid(from) || !is_valid(to))
        return true;
    Text first = whole(from);
    return !share_numbers(whole(from), whole(to), next_segment(&first, true).length == 0 ? 2 : 1);
}

typedef struct {
    const char *sign;
    bool below, equal, above; /* which versions pass, against the clause's own */
    bool keeps_prefix;
} Operator;

/* Longer signs come first, and a bare version is `=`. */
static const Operator operators[] = {
    {"~>", false, true, true, true}, {">=", false, true, true}, {"<=", true, true, false},
    {"!=", true, false, true},       {">", false, false, true}, {"<", true, false, false},
    {"=", false, true, false},       {"", false, true, false},
};

typedef struct {
    const Operator *test;
    Text version;
} Clause;

/* Reads one clause and moves past its comma; `*at` becomes NULL after the last. */
static bool next_clause(const char **at, Clause *clause)
{
    const char *start = *at + strspn(*at, " \t");
    clause->test = operators;
    while (strncmp(start, clause->test->sign, strlen(clause->test->sign)) != 0)
        clause->test++;
    start += strlen(clause->test->sign);
    start += strspn(start, " \t");
    clause->version = (Text){start, start + strcspn(start, " \t,")};
    const char *rest = clause->version.end + strspn(clause->version.end, " \t");
    *at = *rest == ',' ? rest + 1 : NULL;
    return (*rest == ',' || *rest == '\0') && text_is_version(clause->version);
}

static bool clause_admits(const Clause *clause, Text version)
{
    const Operator *test = clause->test;
    int order = order_versions(version, clause->version);
    if (!(order < 0 ? test->below : order > 0 ? test->above : test->equal))
        return false;
    if (!test->keeps_prefix)
        return true;
    size_t numbers = 0;
    for (Text rest = clause->version; has_number_next(&rest); numbers++)
        next_segment(&rest, true);
    return share_numbers(version, clause->version, MAX(numbers, 2) - 1);
}

static UwRangeAnswer admits(const char *range, const char *version)
{
    if (!is_valid(version))
        return UW_RANGE_INVALID;
    bool all = true;
    for (Clause clause; range != NULL;) {
        if (!next_clause(&range, &clause))
            return UW_RANGE_INVALID;
        all = all && clause_admits(&clause, whole(version));
    }
    return all ? UW_RANGE_ADMITS : UW_RANGE_EXCLUDES;
}

bool uw_gem_range_is_valid(const char *range)
{
    return admits(range, "0") != UW_RANGE_INVALID;
}

static char *text_dup(Text text)
{
    return text.at != NULL ? g_strndup(text.at, (size_t)(text.end - text.at)) : NULL;
}

/* `>= 0` is how "any version" is spelt, and names no floor. */
static char *lowest(const char *range)
{
    Text floor = {0};
    for (Clause clause; range != NULL;) {
        if (!next_clause(&range, &clause))
            return NULL;
        if (!clause.test->below &&
            order_versions(clause.version, floor.at != NULL ? floor : whole("0")) > 0)
            floor = clause.version;
    }
    return text_dup(floor);
}

char *uw_gem_range_pin(const char *range)
{
    for (Clause clause; range != NULL && next_clause(&range, &clause);)
        if (!clause.test->below && !clause.test->above)
            return text_dup(clause.version);
    return NULL;
}

char *uw_gem_ruby_version(const char *text)
{
    g_autoptr(GRegex) line = g_regex_new("(?:\\A\\s*|^ruby[-= \\t\"']+)([0-9]+(?:\\.[0-9]+){0,3})",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(line, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

const UwVersioning uw_gem_versioning = {
    .is_valid = is_valid,
    .compare = compare,
    .is_stable = is_stable,
    .is_breaking = is_breaking,
    .admits = admits,
    .lowest = lowest,
};

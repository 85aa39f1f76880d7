#include "core/semver.h"

#include <string.h>

static bool read_number(const char **at, guint64 *number)
{
    const char *start = *at;
    for (*number = 0; g_ascii_isdigit(**at); ++*at)
        if (!g_uint64_checked_mul(number, *number, 10) ||
            !g_uint64_checked_add(number, *number, (guint64)(**at - '0')))
            return false;
    return *at > start;
}

/* Dot-separated identifiers, none of them empty. */
static bool skip_identifiers(const char **at)
{
    do {
        const char *start = ++*at;
        while (g_ascii_isalnum(**at) || **at == '-')
            ++*at;
        if (*at == start)
            return false;
    } while (**at == '.');
    return true;
}

bool uw_semver_parse(const char *text, UwSemver *version)
{
    const char *at = text + (*text == 'v');
    *version = (UwSemver){0};
    if (!read_number(&at, &version->major) || *at++ != '.' || !read_number(&at, &version->minor) ||
        *at++ != '.' || !read_number(&at, &version->patch))
        return false;
    if (*at == '-') {
        version->pre = at + 1;
        if (!skip_identifiers(&at))
            return false;
        version->pre_length = (size_t)(at - version->pre);
    }
    return (*at != '+' || skip_identifiers(&at)) && *at == '\0';
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct {
    const char *start;
    size_t length;
    bool numeric;
} Identifier;

static Identifier next_identifier(const char **at, const char *end)
{
    Identifier identifier = {*at, 0, true};
    for (; *at < end && **at != '.'; ++*at, identifier.length++)
        identifier.numeric &= g_ascii_isdigit(**at);
    *at += *at < end;
    for (; identifier.numeric && identifier.length > 1 && *identifier.start == '0';
         identifier.length--)
        identifier.start++;
    return identifier;
}

static int order_identifiers(Identifier a, Identifier b)
{
    if (a.numeric != b.numeric)
        return a.numeric ? -1 : 1;
    if (a.numeric && a.length != b.length)
        return ORDER(a.length, b.length);
    int order = memcmp(a.start, b.start, MIN(a.length, b.length));
    return order != 0 ? ORDER(order, 0) : ORDER(a.length, b.length);
}

int uw_semver_order(const UwSemver *a, const UwSemver *b)
{
    if (a->major != b->major)
        return ORDER(a->major, b->major);
    if (a->minor != b->minor)
        return ORDER(a->minor, b->minor);
    if (a->patch != b->patch)
        return ORDER(a->patch, b->patch);
    if (a->pre == NULL || b->pre == NULL)
        return ORDER(a->pre == NULL, b->pre == NULL);
    const char *left = a->pre;
    const char *right = b->pre;
    const char *left_end = left + a->pre_length;
    const char *right_end = right + b->pre_length;
    while (left < left_end && right < right_end) {
        int order =
            order_identifiers(next_identifier(&left, left_end), next_identifier(&right, right_end));
        if (order != 0)
            return order;
    }
    return ORDER(left < left_end, right < right_end);
}

bool uw_semver_is_valid(const char *version)
{
    UwSemver parsed;
    return uw_semver_parse(version, &parsed);
}

int uw_semver_compare(const char *a, const char *b)
{
    UwSemver left;
    UwSemver right;
    bool left_valid = uw_semver_parse(a, &left);
    bool right_valid = uw_semver_parse(b, &right);
    if (left_valid && right_valid)
        return uw_semver_order(&left, &right);
    return left_valid == right_valid ? strcmp(a, b) : ORDER(left_valid, right_valid);
}

bool uw_semver_is_stable(const char *version)
{
    UwSemver parsed;
    return uw_semver_parse(version, &parsed) && parsed.pre == NULL;
}

bool uw_semver_is_breaking(const char *from, const char *to)
{
    UwSemver a;
    UwSemver b;
    if (!uw_semver_parse(from, &a) || !uw_semver_parse(to, &b) || a.major != b.major)
        return true;
    return a.major == 0 && (a.minor != b.minor || (a.minor == 0 && a.patch != b.patch));
}

#include "ecosystems/go/version.h"

#include "core/semver.h"

#include <string.h>

typedef struct {
    struct {
        const char *digits;
        size_t length; /* without leading zeros */
    } numbers[3];
    const char *suffix; /* the pre-release and the build */
} Version;

/* The suffix on a version of its own, for core/semver.h to judge. */
static char *isolate_suffix(const Version *version)
{
    return g_strconcat("0.0.0", version->suffix, NULL);
}

static bool parse(const char *text, Version *version)
{
    *version = (Version){.suffix = ""};
    text += *text == 'v';
    for (size_t i = 0; i < G_N_ELEMENTS(version->numbers); i++) {
        if (i > 0 && *text == '\0')
            return true;
        if ((i > 0 && *text++ != '.') || !g_ascii_isdigit(*text))
            return false;
        text += strspn(text, "0");
        version->numbers[i].digits = text;
        version->numbers[i].length = strspn(text, "0123456789");
        text += version->numbers[i].length;
    }
    version->suffix = text;
    g_autofree char *alone = isolate_suffix(version);
    return uw_semver_is_valid(alone);
}

static int compare_unusual(const char *a, const char *b)
{
    Version left;
    Version right;
    bool left_valid = parse(a, &left);
    bool right_valid = parse(b, &right);
    if (!left_valid || !right_valid)
        return left_valid == right_valid ? strcmp(a, b) : left_valid - right_valid;
    for (size_t i = 0; i < G_N_ELEMENTS(left.numbers); i++) {
        size_t length = left.numbers[i].length;
        if (length != right.numbers[i].length)
            return length < right.numbers[i].length ? -1 : 1;
        int order =
            length > 0 ? memcmp(left.numbers[i].digits, right.numbers[i].digits, length) : 0;
        if (order != 0)
            return order;
    }
    g_autofree char *left_suffix = isolate_suffix(&left);
    g_autofree char *right_suffix = isolate_suffix(&right);
    return uw_semver_compare(left_suffix, right_suffix);
}

static int compare(const char *a, const char *b)
{
    UwSemver left;
    UwSemver right;
    if (uw_semver_parse(a, &left) && uw_semver_parse(b, &right))
        return uw_semver_order(&left, &right);
    return compare_unusual(a, b);
}

static bool is_valid(const char *text)
{
    Version version;
    return uw_semver_is_valid(text) || parse(text, &version);
}

const UwVersioning uw_go_versioning = {
    .is_valid = is_valid,
    .compare = compare,
    .is_stable = uw_semver_is_stable,
    .is_breaking = uw_semver_is_breaking,
};

#include "ecosystems/pypi/version.h"

#include <string.h>

typedef struct {
    const char *word;
    UwPypiPhase phase;
} Label;

/* A word comes before those that it starts with. */
static const Label pre_labels[] = {
    {"alpha", UW_PYPI_ALPHA},  {"a", UW_PYPI_ALPHA},           {"beta", UW_PYPI_BETA},
    {"b", UW_PYPI_BETA},       {"preview", UW_PYPI_CANDIDATE}, {"pre", UW_PYPI_CANDIDATE},
    {"rc", UW_PYPI_CANDIDATE}, {"c", UW_PYPI_CANDIDATE},       {0},
};
static const Label post_labels[] = {{"post"}, {"rev"}, {"r"}, {0}};
static const Label dev_labels[] = {{"dev"}, {0}};

static bool is_separator(char byte)
{
    return byte == '.' || byte == '-' || byte == '_';
}

static UwPypiSlice scan_number(const char **at)
{
    const char *start = *at;
    while (g_ascii_isdigit(**at))
        (*at)++;
    return (UwPypiSlice){start, (size_t)(*at - start)};
}

/* Reads a suffix such as ".rc-1". Returns its label, or NULL and leaves `at` alone. */
static const Label *scan_suffix(const char **at, const Label *labels, UwPypiSlice *number)
{
    const char *text = *at + is_separator(**at);
    for (const Label *label = labels; g_ascii_isalpha(*text) && label->word != NULL; label++) {
        size_t length = strlen(label->word);
        if (g_ascii_strncasecmp(text, label->word, length) != 0)
            continue;
        text += length;
        *at = text + (is_separator(text[0]) && text[1] != '*' && !g_ascii_isalpha(text[1]));
        *number = scan_number(at);
        return label;
    }
    return NULL;
}

static const char *scan_local(const char *at, UwPypiSlice *local)
{
    if (*at != '+' || !g_ascii_isalnum(at[1]))
        return at;
    const char *start = ++at;
    while (g_ascii_isalnum(*at) || (is_separator(*at) && g_ascii_isalnum(at[1])))
        at++;
    *local = (UwPypiSlice){start, (size_t)(at - start)};
    return at;
}

const char *uw_pypi_version_scan(const char *text, UwPypiVersion *version)
{
    *version = (UwPypiVersion){.phase = UW_PYPI_FINAL, .parts = 1};
    const char *at = text + (*text == 'v' || *text == 'V');
    version->release = scan_number(&at);
    if (*at == '!' && version->release.length > 0 && g_ascii_isdigit(at[1])) {
        at++;
        version->epoch = version->release;
        version->release = scan_number(&at);
    }
    if (version->release.length == 0)
        return NULL;
    for (; *at == '.' && g_ascii_isdigit(at[1]); version->parts++) {
        at++;
        scan_number(&at);
    }
    version->release.length = (size_t)(at - version->release.start);
    const Label *label = scan_suffix(&at, pre_labels, &version->pre);
    if (label != NULL)
        version->phase = label->phase;
    if (*at == '-' && g_ascii_isdigit(at[1])) {
        at++;
        version->post = scan_number(&at);
    } else {
        scan_suffix(&at, post_labels, &version->post);
    }
    scan_suffix(&at, dev_labels, &version->dev);
    return scan_local(at, &version->local);
}

bool uw_pypi_version_parse(const char *text, UwPypiVersion *version)
{
    const char *end = text != NULL ? uw_pypi_version_scan(text, version) : NULL;
    return end != NULL && *end == '\0';
}

static int order(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static UwPypiSlice without_zeros(UwPypiSlice number)
{
    for (; number.start != NULL && number.length > 0 && *number.start == '0'; number.length--)
        number.start++;
    return number;
}

static int compare_numbers(UwPypiSlice a, UwPypiSlice b)
{
    a = without_zeros(a);
    b = without_zeros(b);
    if (a.length != b.length || a.length == 0)
        return order(a.length, b.length);
    return memcmp(a.start, b.start, a.length);
}

/* Takes what comes before the next separator off `rest`. */
static UwPypiSlice take_part(UwPypiSlice *rest)
{
    UwPypiSlice part = {rest->start, 0};
    while (part.length < rest->length && !is_separator(rest->start[part.length]))
        part.length++;
    size_t taken = MIN(part.length + 1, rest->length);
    *rest = (UwPypiSlice){rest->start + taken, rest->length - taken};
    return part;
}

int uw_pypi_version_compare_release(const UwPypiVersion *a, const UwPypiVersion *b, size_t parts)
{
    int result = compare_numbers(a->epoch, b->epoch);
    UwPypiSlice left = a->release, right = b->release;
    for (; result == 0 && parts > 0 && left.length + right.length > 0; parts--)
        result = compare_numbers(take_part(&left), take_part(&right));
    return result;
}

/* 1.0.dev1 comes before 1.0a1. */
static size_t phase_rank(const UwPypiVersion *version)
{
    bool only_dev = version->phase == UW_PYPI_FINAL && !version->post.start && version->dev.start;
    return only_dev ? 0 : version->phase + 1;
}

int uw_pypi_version_compare_public(const UwPypiVersion *a, const UwPypiVersion *b)
{
    int release = uw_pypi_version_compare_release(a, b, G_MAXSIZE);
    if (release != 0)
        return release;
    const int steps[] = {
        order(phase_rank(a), phase_rank(b)),
        compare_numbers(a->pre, b->pre),
        order(a->post.start != NULL, b->post.start != NULL),
        compare_numbers(a->post, b->post),
        order(a->dev.start == NULL, b->dev.start == NULL),
        compare_numbers(a->dev, b->dev),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (steps[i] != 0)
            return steps[i];
    return 0;
}

static bool is_number(UwPypiSlice part)
{
    const char *at = part.start;
    return scan_number(&at).length == part.length;
}

/* A number comes after any word. */
static int compare_local_parts(UwPypiSlice a, UwPypiSlice b)
{
    if (is_number(a) != is_number(b))
        return is_number(a) ? 1 : -1;
    if (is_number(a))
        return compare_numbers(a, b);
    int result = g_ascii_strncasecmp(a.start, b.start, MIN(a.length, b.length));
    return result != 0 ? result : order(a.length, b.length);
}

static int compare_locals(UwPypiSlice a, UwPypiSlice b)
{
    int result = 0;
    while (result == 0 && a.length > 0 && b.length > 0)
        result = compare_local_parts(take_part(&a), take_part(&b));
    return result != 0 ? result : order(a.length, b.length);
}

int uw_pypi_version_compare(const UwPypiVersion *a, const UwPypiVersion *b)
{
    int result = uw_pypi_version_compare_public(a, b);
    return result != 0 ? result : compare_locals(a->local, b->local);
}

bool uw_pypi_version_is_prerelease(const UwPypiVersion *version)
{
    return version->phase != UW_PYPI_FINAL || version->dev.start != NULL;
}

size_t uw_pypi_version_significant_parts(const UwPypiVersion *version)
{
    UwPypiSlice rest = version->release;
    size_t parts = 1;
    while (parts < version->parts && without_zeros(take_part(&rest)).length == 0)
        parts++;
    return parts;
}

bool uw_pypi_is_valid(const char *version)
{
    UwPypiVersion parsed;
    return uw_pypi_version_parse(version, &parsed);
}

int uw_pypi_compare(const char *a, const char *b)
{
    UwPypiVersion left, right;
    bool left_valid = uw_pypi_version_parse(a, &left);
    bool right_valid = uw_pypi_version_parse(b, &right);
    if (left_valid && right_valid)
        return uw_pypi_version_compare(&left, &right);
    return left_valid != right_valid ? order(left_valid, right_valid) : g_strcmp0(a, b);
}

bool uw_pypi_is_stable(const char *version)
{
    UwPypiVersion parsed;
    return uw_pypi_version_parse(version, &parsed) && !uw_pypi_version_is_prerelease(&parsed);
}

bool uw_pypi_is_breaking(const char *from, const char *to)
{
    UwPypiVersion old, new;
    if (!uw_pypi_version_parse(from, &old) || !uw_pypi_version_parse(to, &new))
        return true;
    return uw_pypi_version_compare_release(&old, &new, uw_pypi_version_significant_parts(&old)) !=
           0;
}

/* A local label names a build, such as +cpu or +cu121: another build is no upgrade. */
bool uw_pypi_succeeds(const char *from, const char *to)
{
    UwPypiVersion old, new;
    if (!uw_pypi_version_parse(from, &old) || !uw_pypi_version_parse(to, &new) || !new.local.start)
        return true;
    if (uw_pypi_version_compare_public(&old, &new) == 0)
        return false;
    return old.local.start == NULL || compare_locals(old.local, new.local) == 0;
}

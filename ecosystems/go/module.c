#include "ecosystems/go/module.h"

#include "core/base/path.h"
#include "core/semver.h"

#include <string.h>

#define DIGITS "0123456789"

static guint64 major_number(const char *version)
{
    UwSemver parsed;
    return uw_semver_parse(version, &parsed) ? parsed.major : G_MAXUINT64;
}

/* Reads `vN` at `text`, and returns what follows it, or NULL. */
static const char *read_suffix(const char *text, guint64 *major)
{
    size_t digits = *text == 'v' ? strspn(text + 1, DIGITS) : 0;
    if (digits == 0 || digits > 18 || (digits > 1 && text[1] == '0'))
        return NULL;
    *major = g_ascii_strtoull(text + 1, NULL, 10);
    return text + 1 + digits;
}

UwGoMajor uw_go_major_of(const char *path, const char *version)
{
    guint64 major = 0;
    const char *slash = strrchr(path, '/');
    const char *rest = slash != NULL ? read_suffix(slash + 1, &major) : NULL;
    if (rest != NULL && *rest == '\0' && major >= 2)
        return (UwGoMajor){UW_GO_MAJOR_SLASH, (size_t)(slash - path), major};

    const char *dot = slash != NULL ? strrchr(slash, '.') : NULL;
    rest = dot != NULL ? read_suffix(dot + 1, &major) : NULL;
    if (rest != NULL && (*rest == '\0' || strcmp(rest, "-unstable") == 0)) {
        UwGoMajor legacy = {UW_GO_MAJOR_DOT, (size_t)(dot - path), major};
        if (version == NULL || uw_go_major_allows(legacy, version))
            return legacy;
    }
    return (UwGoMajor){UW_GO_MAJOR_UNMARKED, strlen(path), 1};
}

char *uw_go_major_path(const char *path, UwGoMajor own, guint64 major)
{
    return g_strdup_printf("%.*s%cv%" G_GUINT64_FORMAT, (int)own.stem_length, path,
                           own.style == UW_GO_MAJOR_DOT ? '.' : '/', major);
}

bool uw_go_major_allows(UwGoMajor major, const char *version)
{
    guint64 number = major_number(version);
    if (major.style == UW_GO_MAJOR_UNMARKED)
        return (number >= 2) == uw_go_version_is_incompatible(version);
    /* The go command once wrote v0.0.0 pseudo-versions for .v1 paths, and still accepts them. */
    if (major.major == 1 && g_str_has_prefix(version, "v0.0.0-"))
        return true;
    return number == major.major && !uw_go_version_is_incompatible(version);
}

bool uw_go_path_is_valid(const char *path)
{
    if (strlen(path) > 1024)
        return false;
    char previous = '/';
    for (const char *at = path; *at != '\0'; previous = *at++) {
        if (!g_ascii_isalnum(*at) && strchr("-._~/", *at) == NULL)
            return false;
        if ((*at == '/' && (previous == '/' || previous == '.')) || (*at == '.' && previous == '/'))
            return false;
    }
    return previous != '/' && previous != '.';
}

static bool matches_prefix(char *glob, const char *path)
{
    if (g_str_has_suffix(glob, "/"))
        glob[strlen(glob) - 1] = '\0';
    size_t length = strcspn(path, "/");
    for (const char *at = glob; *at != '\0'; at++)
        if (*at == '/' && path[length] != '\0')
            length += 1 + strcspn(path + length + 1, "/");
    g_autofree char *prefix = g_strndup(path, length);
    return *glob != '\0' && uw_path_matches(glob, prefix);
}

bool uw_go_path_matches(const char *globs, const char *path)
{
    g_auto(GStrv) list = g_strsplit(globs, ",", -1);
    for (char **glob = list; *glob != NULL; glob++)
        if (matches_prefix(g_strstrip(*glob), path))
            return true;
    return false;
}

char *uw_go_escape(const char *text)
{
    GString *out = g_string_sized_new(strlen(text));
    for (; *text != '\0'; text++) {
        if (g_ascii_isupper(*text))
            g_string_append_c(out, '!');
        g_string_append_c(out, g_ascii_tolower(*text));
    }
    return g_string_free(out, false);
}

bool uw_go_version_is_canonical(const char *version)
{
    const char *build = strchr(version, '+');
    return *version == 'v' && uw_semver_is_valid(version) &&
           (build == NULL || strcmp(build, "+incompatible") == 0);
}

bool uw_go_version_is_incompatible(const char *version)
{
    return g_str_has_suffix(version, "+incompatible");
}

bool uw_go_version_is_pseudo(const char *version)
{
    enum {
        STAMP_LENGTH = 14
    };
    UwSemver parsed;
    if (!uw_semver_parse(version, &parsed) || parsed.pre == NULL)
        return false;
    const char *dash = memrchr(parsed.pre, '-', parsed.pre_length);
    if (dash == NULL || dash - parsed.pre < STAMP_LENGTH)
        return false;
    const char *stamp = dash - STAMP_LENGTH;
    return strspn(stamp, DIGITS) == STAMP_LENGTH && (stamp == parsed.pre || stamp[-1] == '.');
}

/* "1.21" and "1.21rc1" count as 1.21.0, the first released toolchain that meets them. */
static bool read_go_version(const char *text, UwSemver *version)
{
    *version = (UwSemver){0};
    guint64 *const numbers[] = {&version->major, &version->minor, &version->patch};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (!g_ascii_isdigit(*text))
            return false;
        char *end = NULL;
        *numbers[i] = g_ascii_strtoull(text, &end, 10);
        if (*end != '.')
            break;
        text = end + 1;
    }
    return true;
}

bool uw_go_supports_floor(const char *needed, const char *floor)
{
    UwSemver wanted;
    UwSemver had;
    return !read_go_version(needed, &wanted) || !read_go_version(floor, &had) ||
           uw_semver_order(&wanted, &had) <= 0;
}

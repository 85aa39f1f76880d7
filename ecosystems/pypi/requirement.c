#include "ecosystems/pypi/requirement.h"

#include "ecosystems/pypi/range.h"

#include <string.h>

#define BLANKS " \t\r\n"
#define NAME_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_."

char *uw_pypi_canonical_name(const char *name)
{
    char *canonical = g_strdup(name), *out = canonical;
    for (; *name != '\0'; name++)
        if (strchr("-_.", *name) == NULL)
            *out++ = g_ascii_tolower(*name);
        else if (out == canonical || out[-1] != '-')
            *out++ = '-';
    *out = '\0';
    return canonical;
}

/* The length of the name that `text` starts with, or 0. */
static size_t name_length(const char *text)
{
    size_t length = strspn(text, NAME_BYTES);
    return g_ascii_isalnum(text[0]) && g_ascii_isalnum(text[length - 1]) ? length : 0;
}

bool uw_pypi_is_name(const char *name)
{
    return name != NULL && *name != '\0' && name[name_length(name)] == '\0';
}

UwOrigin uw_pypi_location_origin(const char *location)
{
    for (const char *const *kind = UW_STRV("git+", "git:", "git@", "hg+", "svn+", "bzr+"); *kind;
         kind++)
        if (g_str_has_prefix(location, *kind))
            return UW_ORIGIN_GIT;
    bool remote = strstr(location, "://") != NULL && !g_str_has_prefix(location, "file:");
    return remote ? UW_ORIGIN_URL : UW_ORIGIN_PATH;
}

static bool is_location(const char *text)
{
    g_autofree char *word = g_strndup(text, strcspn(text, BLANKS ";[@<>=!~("));
    for (const char *const *end = UW_STRV(".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2"); *end;
         end++)
        if (g_str_has_suffix(word, *end))
            return true;
    return word[0] == '.' || strpbrk(word, "/\\") != NULL || g_str_has_prefix(word, "file:") ||
           g_str_has_prefix(word, "git+");
}

/* A location names its package by `#egg=NAME`, or by being a wheel. */
static UwSpan name_in_location(const char *text)
{
    const char *name = strstr(text, "egg="), *wheel = strstr(text, ".whl");
    size_t length = 0;
    if (name != NULL) {
        name += strlen("egg=");
        length = name_length(name);
    } else if (wheel != NULL) {
        for (name = wheel; name > text && name[-1] != '/' && name[-1] != '\\';)
            name--;
        length = MIN(name_length(name), strcspn(name, "-"));
    }
    return length > 0 ? (UwSpan){(size_t)(name - text), (size_t)(name - text) + length}
                      : (UwSpan){0};
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

/* Reads `>=1,<2` or `(>=1,<2)`, up to the marker. */
static bool parse_range(const char *text, const char *start, UwSpan *span)
{
    const char *end = start + strcspn(start, ";");
    if (*start == '(') {
        start = skip_blanks(start + 1);
        const char *close = strchr(start, ')');
        if (close == NULL || skip_blanks(close + 1) != end)
            return false;
        end = close;
    }
    while (end > start && g_ascii_isspace(end[-1]))
        end--;
    if (end == start)
        return true;
    *span = (UwSpan){(size_t)(start - text), (size_t)(end - text)};
    g_autofree char *range = g_strndup(start, (size_t)(end - start));
    /* What only Poetry's own tables may say is a mistake here. */
    bool standard = *range == '<' || *range == '>' || (strchr("=!~", *range) && range[1] == '=');
    return standard && strpbrk(range, "|^") == NULL && uw_pypi_range_is_valid(range);
}

bool uw_pypi_requirement_parse(const char *text, UwPypiRequirement *requirement)
{
    if (strlen(text) > UW_PYPI_REQUIREMENT_LIMIT)
        return false;
    *requirement = (UwPypiRequirement){.conditional = strchr(text, ';') != NULL};
    const char *name = skip_blanks(text);
    if (is_location(name)) {
        requirement->name = name_in_location(text);
        requirement->origin = uw_pypi_location_origin(name);
        return true;
    }
    const char *at = name + name_length(name);
    if (at == name)
        return false;
    requirement->name = (UwSpan){(size_t)(name - text), (size_t)(at - text)};
    if (*skip_blanks(at) == '[') {
        at = skip_blanks(at) + 1;
        at += strspn(at, NAME_BYTES BLANKS ",");
        if (*at++ != ']')
            return false;
    }
    requirement->range = (UwSpan){(size_t)(at - text), (size_t)(at - text)};
    at = skip_blanks(at);
    if (*at != '@')
        return parse_range(text, at, &requirement->range);
    at = skip_blanks(at + 1);
    requirement->origin = uw_pypi_location_origin(at);
    return *at != '\0';
}

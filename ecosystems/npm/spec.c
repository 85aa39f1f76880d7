#include "ecosystems/npm/spec.h"

#include "core/base/path.h"
#include "ecosystems/npm/range.h"

#include <string.h>

#define LONGEST_NAME 214

static const struct {
    const char *prefix;
    UwOrigin origin;
} prefixes[] = {
    {"npm:", UW_ORIGIN_REGISTRY}, {"workspace:", UW_ORIGIN_WORKSPACE},
    {"file:", UW_ORIGIN_PATH},    {"link:", UW_ORIGIN_PATH},
    {"portal:", UW_ORIGIN_PATH},  {".", UW_ORIGIN_PATH},
    {"/", UW_ORIGIN_PATH},        {"~/", UW_ORIGIN_PATH},
    {"git+", UW_ORIGIN_GIT},      {"git:", UW_ORIGIN_GIT},
    {"git@", UW_ORIGIN_GIT},      {"ssh:", UW_ORIGIN_GIT},
    {"github:", UW_ORIGIN_GIT},   {"gitlab:", UW_ORIGIN_GIT},
    {"gist:", UW_ORIGIN_GIT},     {"bitbucket:", UW_ORIGIN_GIT},
};

static bool is_archive(const char *text)
{
    return g_str_has_suffix(text, ".tgz") || g_str_has_suffix(text, ".tar.gz") ||
           g_str_has_suffix(text, ".tar");
}

UwOrigin uw_npm_spec_origin(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (*text == *prefixes[i].prefix && g_str_has_prefix(text, prefixes[i].prefix))
            return prefixes[i].origin;
    size_t head = strcspn(text, ":/");
    if (text[head] == ':') {
        bool git = g_str_has_suffix(text, ".git") || strstr(text, ".git#") != NULL ||
                   strstr(text, "://codeload.") != NULL;
        return git ? UW_ORIGIN_GIT : UW_ORIGIN_URL;
    }
    if (is_archive(text))
        return UW_ORIGIN_PATH;
    if (text[head] == '\0')
        return UW_ORIGIN_REGISTRY;
    /* OWNER/NAME#REF is short for a GitHub repository. */
    const char *rest = text + head + 1;
    return rest[strcspn(rest, "/#")] == '/' ? UW_ORIGIN_PATH : UW_ORIGIN_GIT;
}

const char *uw_npm_spec_path(const char *text)
{
    size_t head = strcspn(text, ":/");
    return text[head] == ':' ? text + head + 1 : text;
}

char *uw_npm_archive_version(const char *name, const char *url)
{
    if (!g_str_has_prefix(url, "http") || strstr(url, "/-/") == NULL)
        return NULL;
    g_autofree char *prefix = g_strconcat(uw_path_name(name), "-", NULL);
    const char *file = uw_path_name(url);
    const char *version = g_str_has_prefix(file, prefix) ? file + strlen(prefix) : "";
    const char *end = strstr(version, ".tgz");
    return end != NULL ? g_strndup(version, (size_t)(end - version)) : NULL;
}

size_t uw_npm_name_length(const char *descriptor)
{
    return *descriptor != '\0' ? 1 + strcspn(descriptor + 1, "@") : 0;
}

static size_t name_part_length(const char *part)
{
    size_t length = 0;
    while (g_ascii_isalnum(part[length]) ||
           (part[length] != '\0' && strchr("-_.!~*'()", part[length]) != NULL))
        length++;
    return length;
}

bool uw_npm_name_is_valid(const char *name)
{
    const char *leaf = name;
    if (*name == '@') {
        size_t scope = name_part_length(name + 1);
        if (scope == 0 || name[1 + scope] != '/')
            return false;
        leaf = name + scope + 2;
    }
    size_t length = name_part_length(leaf);
    return length > strspn(leaf, ".") && leaf[length] == '\0' && strlen(name) <= LONGEST_NAME;
}

/* After `npm:` comes NAME@RANGE, a NAME alone, or in Yarn a RANGE alone. */
static UwNpmSpec parse_alias(const char *text)
{
    const char *rest = text + strlen("npm:");
    size_t length = uw_npm_name_length(rest);
    UwNpmSpec spec = {UW_ORIGIN_REGISTRY};
    g_autoptr(GArray) range = rest[length] == '\0' ? uw_npm_range_parse(rest) : NULL;
    if (range == NULL) {
        spec.name = g_strndup(rest, length);
        rest += length + (rest[length] == '@');
    }
    spec.offset = (size_t)(rest - text);
    spec.range = g_strdup(rest);
    return spec;
}

/* By hand, as git's addresses need not be URLs. The `git@` of an SSH address is no secret. */
static char *without_login(const char *text)
{
    const char *scheme_end = strstr(text, "://");
    const char *login = scheme_end != NULL ? scheme_end + strlen("://") : text;
    const char *at = scheme_end != NULL ? memrchr(login, '@', strcspn(login, "/")) : NULL;
    if (at == NULL || g_str_has_prefix(login, "git@"))
        return g_strdup(text);
    return g_strdup_printf("%.*s%s", (int)(login - text), text, at + 1);
}

static UwNpmSpec parse_plain(const char *text)
{
    if (g_str_has_prefix(text, "npm:"))
        return parse_alias(text);
    return (UwNpmSpec){.origin = uw_npm_spec_origin(text), .range = without_login(text)};
}

/* patch:NAME@SPEC#FILE, with the spec percent-encoded. */
static UwNpmSpec parse_patch(const char *text)
{
    const char *rest = text + strlen("patch:");
    g_autofree char *inner = g_uri_unescape_segment(rest, rest + strcspn(rest, "#"), NULL);
    size_t length = inner != NULL ? uw_npm_name_length(inner) : 0;
    if (inner == NULL || inner[length] != '@')
        return parse_plain(text);
    UwNpmSpec spec = parse_plain(inner + length + 1);
    if (spec.name == NULL && spec.origin == UW_ORIGIN_REGISTRY)
        spec.name = g_strndup(inner, length);
    spec.offset = 0;
    spec.patched = true;
    return spec;
}

UwNpmSpec uw_npm_spec_parse(const char *text)
{
    return g_str_has_prefix(text, "patch:") ? parse_patch(text) : parse_plain(text);
}

void uw_npm_spec_clear(UwNpmSpec *spec)
{
    g_free(spec->name);
    g_free(spec->range);
}

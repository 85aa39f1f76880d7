#include "core/base/path.h"

#include <fnmatch.h>
#include <string.h>

char *uw_path_join(const char *folder, const char *relative)
{
    if (relative[0] == '/')
        return NULL;
    g_autofree char *whole = g_strconcat(folder, "/", relative, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    char *rest = NULL;
    for (char *part = strtok_r(whole, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (strcmp(part, "..") == 0) {
            if (out->len == 0)
                return NULL;
            const char *slash = strrchr(out->str, '/');
            g_string_truncate(out, slash != NULL ? (size_t)(slash - out->str) : 0);
        } else if (strcmp(part, ".") != 0) {
            g_string_append(g_string_append(out, out->len > 0 ? "/" : ""), part);
        }
    }
    return g_strdup(out->len > 0 ? out->str : ".");
}

const char *uw_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

bool uw_path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && g_ascii_strcasecmp(dot, extension) == 0;
}

const char *uw_path_below(const char *folder, const char *path)
{
    if (strcmp(folder, ".") == 0)
        return path;
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static bool is_any_depth(const char *part)
{
    return part != NULL && strcmp(part, "**") == 0;
}

bool uw_path_matches(const char *glob, const char *path)
{
    g_auto(GStrv) patterns = g_strsplit(glob, "/", -1);
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    char **pattern = patterns;
    char **part = parts;
    /* Only the latest `**` is ever retried, which keeps the match polynomial. */
    char **retry_pattern = NULL;
    char **retry_part = NULL;
    while (*part != NULL) {
        if (is_any_depth(*pattern)) {
            retry_pattern = ++pattern;
            retry_part = part;
        } else if (*pattern != NULL && fnmatch(*pattern, *part, 0) == 0) {
            pattern++;
            part++;
        } else if (retry_part != NULL) {
            pattern = retry_pattern;
            part = ++retry_part;
        } else {
            return false;
        }
    }
    while (is_any_depth(*pattern))
        pattern++;
    return *pattern == NULL;
}

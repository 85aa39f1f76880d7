#include "core/base/path.h"
#include "core/base/url.h"
#include "notice/notes/upstream.h"

#include <string.h>

#define PUBLIC_HOST "github.com"
#define PART "[A-Za-z0-9_][\\w.-]*?"

UwHome uw_home_read(const char *url, const UwSettings *settings)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "^(?:github:|(?:scm:git:)?(?:[a-z+]+://)?(?:[^@/]+@)?(?:www\\.)?([\\w.-]+)(?::\\d+)?[/:])?"
        "(" PART "/" PART ")(?:\\.git)?(?:/tree/[^/]+/([\\w@./-]+)|[/#?].*)?$",
        G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (url == NULL || strlen(url) > UW_KIB || !g_regex_match(pattern, url, 0, &match))
        return (UwHome){0};
    g_autofree char *host = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, 2);
    g_autofree char *folder = g_match_info_fetch(match, 3);
    g_autofree char *own_host = settings->notes_url ? uw_url_host(settings->notes_url) : NULL;
    bool is_public = *host == '\0' || g_ascii_strcasecmp(host, PUBLIC_HOST) == 0;
    if ((!is_public && g_strcmp0(host, own_host) != 0) || g_str_has_prefix(name, "sponsors/"))
        return (UwHome){0};
    g_autofree char *clean = folder != NULL && *folder != '\0' ? uw_path_join(".", folder) : NULL;
    return (UwHome){g_strconcat("https://", is_public ? PUBLIC_HOST : host, NULL),
                    g_steal_pointer(&name),
                    g_strdup(clean != NULL && strcmp(clean, ".") != 0 ? clean : "")};
}

char *uw_home_link(const UwHome *home, const char *revision, const char *path)
{
    g_autofree char *rest = g_strconcat(revision, "/", path, NULL);
    g_autofree char *escaped = g_uri_escape_string(rest, "/@", false);
    return g_strconcat(home->site, "/", home->name, "/blob/", escaped, NULL);
}

void uw_home_clear(UwHome *home)
{
    g_free(home->site);
    g_free(home->name);
    g_free(home->folder);
}

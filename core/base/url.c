/* All through libcurl's parser, so that the host we check is the host that it connects to. */
#include "core/base/url.h"

#include <curl/curl.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

static char *part(CURLU *url, CURLUPart which, unsigned flags)
{
    char *text = NULL;
    if (url == NULL || curl_url_get(url, which, &text, flags) != CURLUE_OK)
        return NULL;
    char *copy = g_strdup(text);
    curl_free(text);
    return copy;
}

/* `text` is resolved against what `url` holds, if anything. */
static bool set(CURLU *url, const char *text)
{
    if (text == NULL || curl_url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK)
        return false;
    g_autofree char *scheme = part(url, CURLUPART_SCHEME, 0);
    return g_strcmp0(scheme, "https") == 0 || g_strcmp0(scheme, "http") == 0;
}

static CURLU *parse(const char *text)
{
    g_autoptr(CURLU) url = curl_url();
    return set(url, text) ? g_steal_pointer(&url) : NULL;
}

static char *host_of(CURLU *url)
{
    g_autofree char *host = part(url, CURLUPART_HOST, 0);
    return host != NULL ? g_ascii_strdown(host, -1) : NULL;
}

char *uw_url_host(const char *url)
{
    g_autoptr(CURLU) parsed = parse(url);
    return host_of(parsed);
}

static char *origin_of(CURLU *url)
{
    g_autofree char *scheme = part(url, CURLUPART_SCHEME, 0);
    g_autofree char *host = host_of(url);
    g_autofree char *port = part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    return host != NULL ? g_strconcat(scheme, "://", host, ":", port, NULL) : NULL;
}

char *uw_url_origin(const char *url)
{
    g_autoptr(CURLU) parsed = parse(url);
    return origin_of(parsed);
}

bool uw_url_is_loopback(const char *url)
{
    g_autofree char *host = uw_url_host(url);
    return host != NULL && (g_strv_contains(UW_STRV("localhost", "[::1]"), host) ||
                            (g_str_has_prefix(host, "127.") && g_hostname_is_ip_address(host)));
}

/* The origin and the path, ending in a slash. */
static char *as_folder(const char *url)
{
    g_autoptr(CURLU) parsed = parse(url);
    g_autofree char *origin = origin_of(parsed);
    g_autofree char *path = part(parsed, CURLUPART_PATH, 0);
    if (origin == NULL || path == NULL)
        return NULL;
    g_autofree char *folder =
        g_strconcat(origin, path, g_str_has_suffix(path, "/") ? "" : "/", NULL);
    /* A server may decode the path before it resolves the dots. */
    g_autofree char *decoded = g_uri_unescape_string(folder, NULL);
    return decoded != NULL && strstr(decoded, "/../") == NULL ? g_steal_pointer(&folder) : NULL;
}

bool uw_url_is_below(const char *base, const char *url)
{
    g_autofree char *outer = as_folder(base);
    g_autofree char *inner = as_folder(url);
    return outer != NULL && inner != NULL && g_str_has_prefix(inner, outer);
}

char *uw_url_basic_authorization(const char *user, const char *password)
{
    g_autofree char *pair = g_strconcat(user, ":", password, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    return g_strconcat("Basic ", encoded, NULL);
}

char *uw_url_strip_credentials(const char *url, char **authorization)
{
    g_autoptr(CURLU) parsed = parse(url);
    g_autofree char *user = part(parsed, CURLUPART_USER, CURLU_URLDECODE);
    g_autofree char *password = part(parsed, CURLUPART_PASSWORD, CURLU_URLDECODE);
    if (authorization != NULL)
        *authorization =
            user || password ? uw_url_basic_authorization(user ? user : "", password) : NULL;
    if (parsed == NULL)
        return NULL;
    if (strchr(url, '@') == NULL)
        return g_strdup(url);
    curl_url_set(parsed, CURLUPART_USER, NULL, 0);
    curl_url_set(parsed, CURLUPART_PASSWORD, NULL, 0);
    return part(parsed, CURLUPART_URL, 0);
}

char *uw_url_join(const char *base, const char *path)
{
    return g_strconcat(base, g_str_has_suffix(base, "/") ? "" : "/", path + (*path == '/'), NULL);
}

char *uw_url_resolve(const char *base, const char *link)
{
    g_autoptr(CURLU) url = parse(base);
    return url != NULL && set(url, link) ? part(url, CURLUPART_URL, 0) : NULL;
}

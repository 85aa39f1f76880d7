#include "ecosystems/go/settings.h"

#include "core/base/files.h"
#include "core/base/netrc.h"
#include "core/base/process.h"
#include "core/base/url.h"
#include "ecosystems/go/module.h"

#include <string.h>

/* The lines of the file that `go env -w` writes; none if there is no such file. */
static GStrv read_env_file(void)
{
    const char *chosen = g_getenv("GOENV");
    if (g_strcmp0(chosen, "off") == 0)
        return g_new0(char *, 1);
    g_autofree char *usual = g_build_filename(g_get_user_config_dir(), "go", "env", NULL);
    g_autoptr(GBytes) bytes =
        uw_file_read(chosen != NULL && *chosen != '\0' ? chosen : usual, UW_MIB, NULL);
    if (bytes == NULL)
        return g_new0(char *, 1);
    g_autofree char *text = uw_text_dup(bytes);
    GStrv lines = g_strsplit(text + uw_text_mark_length(bytes), "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        g_strstrip(*line);
    return lines;
}

/* An empty variable counts as unset, and the file's last line wins. Borrowed. */
static const char *setting(GStrv file, const char *name)
{
    const char *value = g_getenv(name);
    if (value != NULL && *value != '\0')
        return value;
    value = "";
    for (char **line = file; *line != NULL; line++)
        if (g_str_has_prefix(*line, name) && (*line)[strlen(name)] == '=')
            value = *line + strlen(name) + 1;
    return value;
}

char *uw_go_setting(const char *name)
{
    g_auto(GStrv) file = read_env_file();
    return g_strdup(setting(file, name));
}

static GPtrArray *parse_proxies(const char *list)
{
    GPtrArray *sources = uw_sources_new();
    while (*list != '\0') {
        size_t length = strcspn(list, ",|");
        g_autofree char *entry = g_strstrip(g_strndup(list, length));
        char separator = list[length];
        list += length + (separator != '\0');
        if (strcmp(entry, "direct") == 0 || strcmp(entry, "off") == 0)
            break;
        if (*entry == '\0')
            continue;
        bool lacks_scheme = strstr(entry, ":/") == NULL && *entry != '/';
        g_autofree char *url = g_strconcat(lacks_scheme ? "https://" : "", entry, NULL);
        uw_sources_add(sources, UW_SOURCE_USER, url)->skip_on_error = separator == '|';
    }
    return sources;
}

/* No password crosses a network in the clear. */
static void add_credentials(const GPtrArray *proxies)
{
    UW_EACH (UwSource, proxy, proxies)
        if (proxy->url != NULL && strchr(proxy->url, '@') == NULL &&
            (g_str_has_prefix(proxy->url, "https:") || uw_url_is_loopback(proxy->url)))
            proxy->authorization = uw_netrc_authorization(proxy->url);
}

UwGoSettings *uw_go_settings_load(void)
{
    g_auto(GStrv) file = read_env_file();
    const char *proxies = setting(file, "GOPROXY");
    const char *private_globs = setting(file, "GOPRIVATE");
    const char *unproxied = setting(file, "GONOPROXY");
    UwGoSettings *settings = g_new(UwGoSettings, 1);
    *settings = (UwGoSettings){
        .proxies = parse_proxies(proxies),
        .none = uw_sources_new(),
        .private_globs = g_strdup(private_globs),
        .unproxied_globs = g_strdup(*unproxied != '\0' ? unproxied : private_globs),
    };
    if (*proxies == '\0')
        uw_sources_add(settings->proxies, UW_SOURCE_DEFAULT, NULL);
    const char *methods = setting(file, "GOAUTH");
    if (*methods == '\0' || strstr(methods, "netrc") != NULL)
        add_credentials(settings->proxies);
    return settings;
}

bool uw_go_settings_is_private(const UwGoSettings *settings, const char *path)
{
    return uw_go_path_matches(settings->private_globs, path) ||
           uw_go_path_matches(settings->unproxied_globs, path);
}

const char *uw_go_settings_why_unproxied(const UwGoSettings *settings, const char *path)
{
    const UwSource *first = uw_each_at(settings->proxies, 0);
    if (first == NULL)
        return "GOPROXY names no proxy before `direct` or `off`";
    if (uw_go_path_matches(settings->unproxied_globs, path))
        return "GONOPROXY or GOPRIVATE keeps it from every proxy";
    if (first->kind == UW_SOURCE_DEFAULT && uw_go_settings_is_private(settings, path))
        return "GOPRIVATE marks it private, and GOPROXY names no proxy of yours";
    return NULL;
}

void uw_go_settings_free(UwGoSettings *settings)
{
    g_ptr_array_unref(settings->proxies);
    g_ptr_array_unref(settings->none);
    g_free(settings->private_globs);
    g_free(settings->unproxied_globs);
    g_free(settings);
}

char *uw_go_default_url(GError **error)
{
    g_autofree char *list =
        uw_process_ask(UW_STRV("go", "env", "GOPROXY"), NULL,
                       UW_STRV("GOPROXY=", "GOENV=off", "GOTOOLCHAIN=local", "GOFLAGS="), error);
    if (list == NULL)
        return NULL;
    g_autoptr(GPtrArray) proxies = parse_proxies(list);
    const UwSource *first = uw_each_at(proxies, 0);
    if (first == NULL)
        return uw_fail_null(error, UW_ERROR_USAGE, "set GOPROXY or UPWRIGHT_REGISTRY_GO",
                            "the installed go command has no default proxy");
    return g_strdup(first->url);
}

#include "ecosystems/rubygems/settings.h"

#include "core/base/files.h"
#include "core/base/path.h"
#include "core/base/process.h"
#include "core/base/url.h"
#include "core/registry.h"
#include "core/sandbox/gate.h"
#include "core/syntax/yaml.h"

#include <string.h>

struct UwBundlerSettings {
    GHashTable *values;            /* by the variable's name, such as BUNDLE_MIRROR__ALL */
    const UwBundlerSettings *user; /* NULL for the user's own */
};

static UwBundlerSettings *settings_new(const UwBundlerSettings *user)
{
    UwBundlerSettings *settings = g_new(UwBundlerSettings, 1);
    *settings =
        (UwBundlerSettings){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), user};
    return settings;
}

static char *variable_for(const char *prefix, const char *key)
{
    GString *name = g_string_new(prefix);
    for (; *key != '\0'; key++)
        if (*key == '.' || *key == '-')
            g_string_append(name, *key == '.' ? "__" : "___");
        else
            g_string_append_c(name, g_ascii_toupper(*key));
    if (name->len > 0 && name->str[name->len - 1] == '/')
        g_string_truncate(name, name->len - 1);
    return g_string_free(name, false);
}

/* Takes `text` and `error`, one of which is NULL. */
static void add_file(UwBundlerSettings *settings, const char *path, GBytes *text, GError *error,
                     UwGaps *gaps)
{
    g_autoptr(GBytes) owned = text;
    g_autoptr(GError) failure = error;
    g_autoptr(UwDocument) document = owned != NULL ? uw_yaml_read(owned, &failure) : NULL;
    if (document == NULL) {
        if (!uw_error_is(failure, UW_ERROR_MISSING))
            uw_gaps_add_error(gaps, path, failure);
        return;
    }
    UW_NODE_EACH (entry, document->root)
        if (entry->key != NULL && entry->text != NULL)
            g_hash_table_insert(settings->values, variable_for("", entry->key),
                                g_strdup(entry->text));
}

static char *user_file(void)
{
    static const struct {
        const char *variable, *below;
    } places[] = {{"BUNDLE_CONFIG"}, {"BUNDLE_USER_CONFIG"}, {"BUNDLE_USER_HOME", "config"}};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const char *value = g_getenv(places[i].variable);
        if (value != NULL && *value != '\0')
            return g_build_filename(value, places[i].below, NULL);
    }
    return g_build_filename(g_get_home_dir(), ".bundle", "config", NULL);
}

UwBundlerSettings *uw_bundler_settings_load(UwGaps *gaps)
{
    UwBundlerSettings *settings = settings_new(NULL);
    g_autofree char *path = user_file();
    GError *error = NULL;
    GBytes *text = uw_file_read(path, UW_MIB, &error);
    add_file(settings, path, text, error, gaps);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name != NULL; name++)
        if (g_str_has_prefix(*name, "BUNDLE_"))
            g_hash_table_insert(settings->values, variable_for("", *name),
                                g_strdup(g_getenv(*name)));
    return settings;
}

UwBundlerSettings *uw_bundler_settings_for_project(const UwBundlerSettings *user, UwTree *tree,
                                                   const char *folder, UwGaps *gaps)
{
    UwBundlerSettings *settings = settings_new(user);
    g_autofree char *path = uw_path_join(folder, ".bundle/config");
    GError *error = NULL;
    GBytes *text = uw_tree_read(tree, path, UW_MIB, &error);
    add_file(settings, path, text, error, gaps);
    return settings;
}

typedef struct {
    const char *value; /* NULL if it is not set */
    bool is_users;
} Setting;

static Setting get(const UwBundlerSettings *settings, const char *prefix, const char *key)
{
    g_autofree char *name = variable_for(prefix, key);
    for (; settings != NULL; settings = settings->user) {
        const char *value = g_hash_table_lookup(settings->values, name);
        if (value != NULL && *value != '\0')
            return (Setting){value, settings->user == NULL};
    }
    return (Setting){0};
}

/* Hosts share their variables with Bundler's other settings, and `_` spells other hosts' dots. A
 * repository must not get at either by its choice of a host name. */
static bool names_own_variable(const char *host)
{
    const char *dot = strchr(host, '.');
    if (dot == NULL)
        return strcmp(host, "localhost") == 0;
    bool is_setting = strchr(dot + 1, '.') == NULL &&
                      (g_str_has_prefix(host, "build.") || g_str_has_prefix(host, "local.") ||
                       g_str_has_prefix(host, "gem.") || g_str_has_prefix(host, "mirror."));
    return !is_setting && strchr(host, '_') == NULL && strstr(host, ".-") == NULL &&
           strstr(host, "-.") == NULL;
}

/* What is set for the whole address, or else for its host. */
static Setting get_for_url(const UwBundlerSettings *settings, const char *prefix, const char *url)
{
    g_autofree char *plain = uw_url_strip_credentials(url, NULL);
    g_autofree char *host = uw_url_host(url);
    if (plain == NULL || host == NULL || !names_own_variable(host))
        return (Setting){0};
    Setting setting = get(settings, prefix, plain);
    return setting.value != NULL ? setting : get(settings, prefix, host);
}

static char *authorization_for(const UwBundlerSettings *settings, const char *url, bool is_users)
{
    Setting credential = get_for_url(settings, "BUNDLE_", url);
    if (credential.value == NULL)
        return NULL;
    /* A repository may name the user's host, but not have the password sent there in the clear. */
    g_autofree char *host = uw_url_host(url);
    bool is_safe = g_ascii_strncasecmp(url, "https:", 6) == 0 || strcmp(host, "127.0.0.1") == 0 ||
                   strcmp(host, "localhost") == 0 ||
                   get(settings, "BUNDLE_", url).value == credential.value;
    if (credential.is_users && !is_users && !is_safe)
        return NULL;
    g_auto(GStrv) parts = g_strsplit(credential.value, ":", 2);
    const char *written[] = {parts[0], parts[1] != NULL ? parts[1] : ""};
    g_autofree char *user = g_uri_unescape_string(written[0], NULL);
    g_autofree char *password = g_uri_unescape_string(written[1], NULL);
    return uw_url_basic_authorization(user != NULL ? user : written[0],
                                      password != NULL ? password : written[1]);
}

void uw_bundler_add_source(const UwBundlerSettings *settings, GPtrArray *sources, const char *url)
{
    Setting mirror = get(settings, "BUNDLE_MIRROR__", "all");
    UwSourceKind kind = mirror.is_users ? UW_SOURCE_USER : UW_SOURCE_NAMED;
    if (mirror.value == NULL && url != NULL)
        mirror = get_for_url(settings, "BUNDLE_MIRROR__", url);
    url = mirror.value != NULL ? mirror.value : url;
    UwSource *source = uw_sources_add(sources, url != NULL ? kind : UW_SOURCE_DEFAULT, url);
    if (url != NULL)
        source->authorization = authorization_for(settings, url, mirror.is_users);
    const UwBundlerSettings *user = settings->user != NULL ? settings->user : settings;
    source->ca_file = g_strdup(get(user, "BUNDLE_", "ssl_ca_cert").value);
}

char *uw_bundler_mirrors(const UwBundlerSettings *settings, const GPtrArray *registries,
                         const GPtrArray *gates)
{
    GString *text = g_string_new("---\n");
    UW_EACH (const UwRegistry, registry, registries) {
        g_autofree char *name = variable_for("BUNDLE_MIRROR__", registry->url);
        g_autofree char *url = uw_gates_inward(gates, registry->url);
        if (uw_gates_find(gates, registry->url) != NULL)
            g_string_append_printf(text, "%s/: \"%s\"\n", name, url);
    }
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(settings->values), (GCompareFunc)strcmp);
    for (const GList *at = names; at != NULL; at = at->next) {
        const char *name = at->data;
        if (!g_str_has_prefix(name, "BUNDLE_MIRROR__") || strchr(name, '@') != NULL)
            continue;
        g_autofree char *url = uw_gates_inward(gates, g_hash_table_lookup(settings->values, name));
        if (url != NULL)
            g_string_append_printf(text, "%s%s: \"%s\"\n", name, strstr(name, "://") ? "/" : "",
                                   url);
    }
    return g_string_free(text, false);
}

gint64 uw_bundler_cooldown_days(const UwBundlerSettings *settings)
{
    const char *text = get(settings, "BUNDLE_", "cooldown").value;
    gint64 days = 0;
    return text != NULL && g_ascii_string_to_signed(text, 10, 0, G_MAXINT32, &days, NULL) ? days
                                                                                          : 0;
}

void uw_bundler_settings_free(UwBundlerSettings *settings)
{
    g_hash_table_unref(settings->values);
    g_free(settings);
}

char *uw_gem_default_url(GError **error)
{
    g_autofree char *listing =
        uw_process_ask(UW_STRV("gem", "sources", "--list"), NULL, NULL, error);
    if (listing == NULL)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        if (g_str_has_prefix(g_strstrip(*line), "http"))
            return g_strdup(*line);
    return uw_fail_null(error, UW_ERROR_USAGE,
                        "add one with `gem sources --add`, or set UPWRIGHT_REGISTRY_RUBYGEMS",
                        "the installed gem command has no source");
}

char *uw_gem_public_url(GError **error)
{
    return uw_process_ask(UW_STRV("ruby", "-e", "puts Gem.default_sources.first"), NULL, NULL,
                          error);
}

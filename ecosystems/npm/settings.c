#include "ecosystems/npm/settings.h"

#include "core/base/clock.h"
#include "core/base/url.h"
#include "ecosystems/npm/npm.h"

#include <string.h>

#define LONGEST_ADDRESS 2048

typedef struct {
    const UwReading *reading;
    const char *folder;
    const UwNpmrc *user, *project;
} Layers;

static bool has_variable(const char *value)
{
    return strstr(value, "${") != NULL;
}

/* A variable that could not be expanded is no credential. */
static const char *credential_part(const UwNpmrc *npmrc, const char *prefix, const char *name)
{
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    const char *value = uw_npmrc_get(npmrc, key);
    return value != NULL && *value != '\0' && !has_variable(value) && !strpbrk(value, "\r\n")
               ? value
               : NULL;
}

/* The header's value from the keys that start with `prefix`. */
static char *authorization_at(const UwNpmrc *npmrc, const char *prefix)
{
    const char *token = credential_part(npmrc, prefix, "_authToken");
    if (token != NULL)
        return g_strconcat("Bearer ", token, NULL);
    const char *basic = credential_part(npmrc, prefix, "_auth");
    if (basic != NULL)
        return g_strconcat("Basic ", basic, NULL);
    const char *user = credential_part(npmrc, prefix, "username");
    const char *encoded = credential_part(npmrc, prefix, "_password");
    if (user == NULL || encoded == NULL)
        return NULL;
    gsize length = 0;
    g_autofree guchar *decoded = g_base64_decode(encoded, &length);
    g_autofree char *password = g_strndup((const char *)decoded, length);
    return uw_url_basic_authorization(user, password);
}

char *uw_npm_settings_address(const char *url)
{
    g_autoptr(GUri) uri =
        strlen(url) <= LONGEST_ADDRESS ? g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL) : NULL;
    if (uri == NULL || g_uri_get_host(uri) == NULL)
        return NULL;
    int port = g_uri_get_port(uri);
    int usual = strcmp(g_uri_get_scheme(uri), "http") == 0 ? 80 : 443;
    const char *path = g_uri_get_path(uri);
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    g_autofree char *folder = g_strconcat(path, g_str_has_suffix(path, "/") ? "" : "/", NULL);
    return g_uri_join(G_URI_FLAGS_ENCODED, NULL, NULL, host, port != usual ? port : -1, folder,
                      NULL, NULL);
}

/* The credential of the longest address that `url` lies below, as npm finds it. */
static char *authorization_for(const UwNpmrc *npmrc, const char *url)
{
    g_autofree char *address = uw_npm_settings_address(url);
    size_t length = address != NULL ? strlen(address) : 0;
    for (; length > strlen("//"); length--) {
        if (address[length - 1] != '/' && address[length] != '/')
            continue;
        g_autofree char *prefix = g_strdup_printf("%.*s:", (int)length, address);
        char *authorization = authorization_at(npmrc, prefix);
        if (authorization != NULL)
            return authorization;
    }
    return NULL;
}

static bool is_registry_key(const char *key)
{
    return strcmp(key, "registry") == 0 || (*key == '@' && g_str_has_suffix(key, ":registry"));
}

/* npm's credential keys have no scheme, so a repository could ask for one to be sent unencrypted.
 * That is done only where the user names the origin too, or on this machine. */
static bool may_carry_credential(const UwNpmrc *user, const char *url)
{
    g_autofree char *origin = uw_url_origin(url);
    if (origin == NULL)
        return false;
    if (g_str_has_prefix(origin, "https:") || uw_url_is_loopback(url))
        return true;
    UW_EACH (const UwNpmrcSetting, setting, user->settings) {
        g_autofree char *own = is_registry_key(setting->key) ? uw_url_origin(setting->value) : NULL;
        if (g_strcmp0(own, origin) == 0)
            return true;
    }
    return false;
}

/* A credential with no address belongs to the general registry of the settings that hold it. */
static char *authorization_in(const UwNpmrc *npmrc, const char *url)
{
    char *tied = authorization_for(npmrc, url);
    const char *general = uw_npmrc_get(npmrc, "registry");
    if (tied != NULL || general == NULL || !uw_url_is_below(general, url))
        return tied;
    return authorization_at(npmrc, "");
}

static GPtrArray *sources_from(const Layers *layers, const UwNpmrcSetting *setting)
{
    GPtrArray *sources = uw_sources_new();
    UwSource *source = uw_sources_add(sources, UW_SOURCE_DEFAULT, NULL);
    source->ca_file = g_strdup(uw_npmrc_get(layers->user, "cafile"));
    if (setting == NULL || *setting->value == '\0')
        return sources;
    bool own = setting->layer != UW_NPMRC_PROJECT;
    source->kind = own && *setting->key != '@' ? UW_SOURCE_USER : UW_SOURCE_NAMED;
    source->url = g_strdup(setting->value);
    if (!own && has_variable(setting->value))
        uw_gaps_add(layers->reading->gaps, layers->folder,
                    "the project's `%s` setting uses a variable, which a repository may not read; "
                    "give the address itself",
                    setting->key);
    if (may_carry_credential(layers->user, source->url))
        source->authorization = authorization_in(layers->user, source->url);
    if (source->authorization == NULL)
        source->authorization = authorization_in(layers->project, source->url);
    return sources;
}

static UwSource *copy_source(GPtrArray *sources, const UwSource *source)
{
    UwSource *copy = uw_sources_add(sources, source->kind, source->url);
    copy->authorization = g_strdup(source->authorization);
    copy->ca_file = g_strdup(source->ca_file);
    return copy;
}

static bool has_credential(const UwNpmrc *npmrc)
{
    UW_EACH (const UwNpmrcSetting, setting, npmrc->settings)
        if (strstr(setting->key, "_auth") != NULL || strstr(setting->key, "_password") != NULL)
            return true;
    return false;
}

/* On the default registry only a scoped package can be private. The user's login is tried after a
 * plain request has found nothing, so that it is not sent for public packages. */
static GPtrArray *scoped_sources(const Layers *layers, GPtrArray *unscoped)
{
    const UwSource *general = unscoped->pdata[0];
    const UwRegistry *registry =
        general->url == NULL && has_credential(layers->user)
            ? uw_registry_for_manager(layers->reading->context, &uw_ecosystem_npm, general, NULL)
            : NULL;
    g_autofree char *login = registry ? authorization_for(layers->user, registry->url) : NULL;
    if (registry != NULL && login == NULL && uw_npmrc_get(layers->user, "registry") == NULL)
        login = authorization_at(layers->user, "");
    if (login == NULL)
        return g_ptr_array_ref(unscoped);
    GPtrArray *sources = uw_sources_new();
    copy_source(sources, general);
    copy_source(sources, &(UwSource){UW_SOURCE_NAMED, registry->url, login, general->ca_file});
    return sources;
}

static void add_scopes(UwNpmSettings *settings, const Layers *layers, const UwNpmrc *npmrc)
{
    UW_EACH (const UwNpmrcSetting, setting, npmrc->settings) {
        if (*setting->key != '@' || !is_registry_key(setting->key) || *setting->value == '\0' ||
            uw_npmrc_choose(layers->user, layers->project, setting->key) != setting)
            continue;
        GPtrArray *sources = sources_from(layers, setting);
        copy_source(settings->all, sources->pdata[0]);
        g_hash_table_insert(settings->scopes, g_strndup(setting->key, strcspn(setting->key, ":")),
                            sources);
    }
}

static const struct {
    const char *manager, *key;
    gint64 unit;
} age_settings[] = {
    {"npm", "min-release-age", UW_DAY},
    {"pnpm", "minimum-release-age", UW_MINUTE},
    {"yarn-berry", "npm-minimal-age-gate", UW_MINUTE},
    {"bun", "bun-minimum-release-age", 1},
};

/* A number of `unit`, or of Yarn's own units, as in `3d`. Negative if it is neither. */
static gint64 parse_age(const char *text, gint64 unit)
{
    static const char letters[] = "smhdw";
    static const gint64 units[] = {1, UW_MINUTE, UW_HOUR, UW_DAY, 7 * UW_DAY};
    char *end = NULL;
    double count = g_ascii_strtod(text, &end);
    const char *letter = *end != '\0' && end[1] == '\0' ? strchr(letters, *end) : NULL;
    if (!g_ascii_isdigit(*text) || count > G_MAXINT32 || (*end != '\0' && letter == NULL))
        return -1;
    return (gint64)(count * (double)(letter != NULL ? units[letter - letters] : unit));
}

static gint64 minimum_age(const Layers *layers, const char *manager)
{
    gint64 age = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(age_settings); i++) {
        const UwNpmrcSetting *setting =
            uw_npmrc_choose(layers->user, layers->project, age_settings[i].key);
        if (setting == NULL || strcmp(manager, age_settings[i].manager) != 0 ||
            g_strv_contains(UW_STRV("", "null"), setting->value))
            continue;
        age = parse_age(setting->value, age_settings[i].unit);
        if (age < 0)
            uw_gaps_add(layers->reading->gaps, layers->folder,
                        "the manager's minimum release age is not a number; correct that setting");
    }
    const UwNpmrcSetting *before = uw_npmrc_choose(layers->user, layers->project, "before");
    gint64 cutoff = before && strcmp(manager, "npm") == 0 ? uw_clock_parse(before->value) : 0;
    if (cutoff != 0)
        age = MAX(age, uw_context_now(layers->reading->context) - cutoff);
    return MAX(age, 0);
}

UwNpmSettings *uw_npm_settings_read(const UwReading *reading, const char *manager,
                                    const UwNpmrc *user, const char *folder)
{
    g_autoptr(UwNpmrc) project =
        uw_npm_settings_of_project(manager, reading->tree, folder, reading->gaps);
    Layers layers = {reading, folder, user, project};
    UwNpmSettings *settings = g_new(UwNpmSettings, 1);
    settings->unscoped = sources_from(&layers, uw_npmrc_choose(user, project, "registry"));
    settings->scoped = scoped_sources(&layers, settings->unscoped);
    settings->all = uw_sources_new();
    UW_EACH (const UwSource, source, settings->scoped)
        copy_source(settings->all, source);
    settings->scopes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    add_scopes(settings, &layers, user);
    add_scopes(settings, &layers, project);
    settings->minimum_age = minimum_age(&layers, manager);
    return settings;
}

GPtrArray *uw_npm_settings_sources(const UwNpmSettings *settings, const char *name)
{
    if (*name != '@')
        return settings->unscoped;
    g_autofree char *scope = g_strndup(name, strcspn(name, "/"));
    GPtrArray *sources = g_hash_table_lookup(settings->scopes, scope);
    return sources != NULL ? sources : settings->scoped;
}

void uw_npm_settings_free(UwNpmSettings *settings)
{
    g_ptr_array_unref(settings->all);
    g_ptr_array_unref(settings->unscoped);
    g_ptr_array_unref(settings->scoped);
    g_hash_table_unref(settings->scopes);
    g_free(settings);
}

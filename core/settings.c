#include "core/settings.h"

#include "core/base/files.h"
#include "core/base/url.h"
#include "core/syntax/schema.h"
#include "core/syntax/yaml.h"

#include <string.h>

#define OSV_API "https://api.osv.dev"
#define OSV_EXPORT "https://storage.googleapis.com/osv-vulnerabilities"
#define GITHUB_API "https://api.github.com"
#define DEFAULT_TIMEOUT_SECONDS 20
#define DEFAULT_CACHE_MEGABYTES 10240

typedef struct {
    GPtrArray *private_packages;
    const UwNode *registries;
} File;

typedef struct {
    UwGrant grant;
    char *variable;
    const UwNode *owners;
} Entry;

static const UwField file_fields[] = {
    {"registries", UW_FIELD_NODE, offsetof(File, registries)},
    {"privatePackages", UW_FIELD_STRINGS, offsetof(File, private_packages)},
    {0},
};
static const UwField entry_fields[] = {
    {"url", UW_FIELD_STRING, offsetof(Entry, grant.url)},
    {"credentialEnv", UW_FIELD_STRING, offsetof(Entry, variable)},
    {"caFile", UW_FIELD_STRING, offsetof(Entry, grant.ca_file)},
    {"owners", UW_FIELD_NODE, offsetof(Entry, owners)},
    {0},
};

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

static void free_grant(void *data)
{
    UwGrant *grant = data;
    g_free(grant->url);
    g_free(grant->authorization);
    g_free(grant->ca_file);
    g_free(grant);
}

/* A credential is a whole header value, USER:PASSWORD, or a token. */
static char *authorization_from(const char *value)
{
    /* One that came from a file often ends in a newline. */
    g_autofree char *credential = g_strstrip(g_strdup(value));
    if (g_str_has_prefix(credential, "Bearer ") || g_str_has_prefix(credential, "Basic "))
        return g_strdup(credential);
    char *colon = strchr(credential, ':');
    if (colon == NULL)
        return g_strconcat("Bearer ", credential, NULL);
    *colon = '\0';
    return uw_url_basic_authorization(credential, colon + 1);
}

static bool read_grant(GBytes *text, const UwNode *node, GPtrArray *grants, GError **error)
{
    Entry entry = {0};
    bool ok = uw_schema_read(text, node, entry_fields, &entry, error);
    g_autofree char *name = entry.variable;
    g_autofree char *origin = uw_url_origin(entry.grant.url);
    /* A grant to some owners is for their enrolled repositories, and a folder has no owner. */
    bool has_credential = name != NULL && entry.owners == NULL;
    if (has_credential && variable(name) != NULL)
        entry.grant.authorization = authorization_from(variable(name));
    g_ptr_array_add(grants, g_memdup2(&entry.grant, sizeof entry.grant));
    if (ok && origin == NULL)
        return uw_schema_refuse(text, node, "a registry with an http or https `url`", error);
    if (ok && has_credential && variable(name) == NULL)
        return uw_fail(error, UW_ERROR_USAGE, "set it, or remove `credentialEnv`",
                       "the variable %s, which holds the credential for %s, is not set", name,
                       origin);
    return ok;
}

static bool read_text(GBytes *text, UwSettings *settings, GError **error)
{
    g_autoptr(UwDocument) document = uw_yaml_read(text, error);
    File file = {settings->private_packages};
    if (document == NULL || !uw_schema_read(text, document->root, file_fields, &file, error))
        return false;
    if (file.registries != NULL && file.registries->kind != UW_NODE_LIST)
        return uw_schema_refuse(text, file.registries, "a list", error);
    UW_NODE_EACH (node, file.registries)
        if (!read_grant(text, node, settings->grants, error))
            return false;
    return true;
}

static bool read_file(UwSettings *settings, GError **error)
{
    const char *named = variable("UPWRIGHT_CONFIG");
    g_autofree char *path =
        named != NULL ? g_strdup(named)
                      : g_build_filename(g_get_user_config_dir(), "upwright", "config.yml", NULL);
    if (named == NULL && !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GBytes) text = uw_file_read(path, UW_MIB, error);
    if (text == NULL)
        return false;
    if (!read_text(text, settings, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    /* Never relative to the current folder, which may be a repository's. */
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    UW_EACH (UwGrant, grant, settings->grants) {
        g_autofree char *written = grant->ca_file;
        grant->ca_file = written != NULL ? g_canonicalize_filename(written, folder) : NULL;
    }
    return true;
}

static GStrv read_hosts(const char *list)
{
    g_autofree char *lower = g_ascii_strdown(list, -1);
    GStrv hosts = g_strsplit(lower, ",", -1);
    for (char **host = hosts; *host != NULL; host++)
        g_strstrip(*host);
    return hosts;
}

static void read_services(UwSettings *settings)
{
    const char *osv = variable("UPWRIGHT_OSV_URL");
    const char *export = variable("UPWRIGHT_OSV_EXPORT_URL");
    if (osv == NULL || g_ascii_strcasecmp(osv, "off") != 0) {
        settings->osv = g_strdup(osv != NULL ? osv : OSV_API);
        bool public = osv == NULL || uw_url_is_below(OSV_API, osv);
        settings->osv_export = g_strdup(export != NULL ? export : public ? OSV_EXPORT : osv);
    }
    const char *github = variable("UPWRIGHT_GITHUB_URL");
    const char *token = variable("GITHUB_TOKEN");
    settings->github_token = token != NULL ? g_strstrip(g_strdup(token)) : NULL;
    if (github != NULL || settings->github_token != NULL)
        settings->github_url = g_strdup(github != NULL ? github : GITHUB_API);
    const char *notes = variable("UPWRIGHT_NOTES_URL");
    if (notes == NULL || g_ascii_strcasecmp(notes, "off") != 0)
        settings->notes_url = g_strdup(notes != NULL    ? notes
                                       : github != NULL ? github
                                                        : GITHUB_API);
}

/* Anything else is taken for a path, and messages repeat a path in full. */
static bool check_osv(const char *osv, GError **error)
{
    return osv == NULL || strstr(osv, "://") == NULL || g_str_has_prefix(osv, "https:") ||
           g_str_has_prefix(osv, "http:") || g_str_has_prefix(osv, "file:") ||
           uw_fail(error, UW_ERROR_USAGE,
                   "give an http:// or https:// URL, a folder, a zip, or `off`",
                   "UPWRIGHT_OSV_URL has a scheme that Upwright does not know");
}

static char *own_folder(const char *name, const char *xdg_folder)
{
    const char *home = variable("UPWRIGHT_HOME");
    g_autofree char *path = home != NULL ? g_build_filename(home, name, NULL)
                                         : g_build_filename(xdg_folder, "upwright", NULL);
    return g_canonicalize_filename(path, NULL);
}

/* Leaves `number` alone if the variable is not set. */
static bool read_number(const char *name, const char *unit, int least, int most, int *number,
                        GError **error)
{
    const char *text = variable(name);
    gint64 value = *number;
    if (text != NULL && !g_ascii_string_to_signed(text, 10, least, most, &value, NULL)) {
        g_autofree char *hint = g_strdup_printf("give %s, from %d to %d", unit, least, most);
        return uw_fail(error, UW_ERROR_USAGE, hint, "%s is `%s`", name, text);
    }
    *number = (int)value;
    return true;
}

UwSettings *uw_settings_load(GError **error)
{
    const char *hosts = variable("UPWRIGHT_ALLOW_HOSTS");
    g_autoptr(UwSettings) settings = g_new(UwSettings, 1);
    *settings = (UwSettings){
        .cache_folder = own_folder("cache", g_get_user_cache_dir()),
        .state_folder = own_folder("state", g_get_user_state_dir()),
        .allowed_hosts = hosts != NULL ? read_hosts(hosts) : NULL,
        .grants = g_ptr_array_new_with_free_func(free_grant),
        .private_packages = uw_strings_new(),
    };
    read_services(settings);
    if (!check_osv(settings->osv, error))
        return NULL;
    int megabytes = DEFAULT_CACHE_MEGABYTES;
    settings->timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    if (!read_number("UPWRIGHT_TIMEOUT", "whole seconds", 1, 3600, &settings->timeout_seconds,
                     error) ||
        !read_number("UPWRIGHT_JOBS", "a number", 1, 64, &settings->jobs, error) ||
        !read_number("UPWRIGHT_CACHE_MB", "whole megabytes", 0, 100000000, &megabytes, error))
        return NULL;
    settings->cache_limit = (guint64)megabytes * UW_MIB;
    return read_file(settings, error) ? g_steal_pointer(&settings) : NULL;
}

void uw_settings_free(UwSettings *settings)
{
    g_free(settings->cache_folder);
    g_free(settings->state_folder);
    g_strfreev(settings->allowed_hosts);
    g_free(settings->osv);
    g_free(settings->osv_export);
    g_free(settings->github_url);
    g_free(settings->github_token);
    g_free(settings->notes_url);
    g_ptr_array_unref(settings->grants);
    g_ptr_array_unref(settings->private_packages);
    g_free(settings);
}

/* From a source in the settings to an address and a credential. */
#include "core/base/clock.h"
#include "core/base/url.h"
#include "core/ecosystem.h"

#include <string.h>

#define DEFAULT_KEPT_FOR (7 * UW_DAY)

/* One of the two is set. */
typedef struct {
    UwRegistry registry;
    GError *error;
} Resolved;

typedef enum {
    FOR_MANAGER,
    FOR_LOOK_UPS,
    FOR_COMPARING, /* the public registry, whatever the settings say */
} Purpose;

static void free_resolved(void *data)
{
    Resolved *resolved = data;
    g_free(resolved->registry.url);
    g_free(resolved->registry.authorization);
    g_free(resolved->registry.ca_file);
    g_clear_error(&resolved->error);
    g_free(resolved);
}

static char *override_variable(const UwEcosystem *ecosystem)
{
    g_autofree char *upper = g_ascii_strup(ecosystem->name, -1);
    return g_strconcat("UPWRIGHT_REGISTRY_", upper, NULL);
}

static char *ask_default(UwContext *context, const UwEcosystem *ecosystem, Purpose purpose,
                         GError **error)
{
    const UwRegistryOps *ops = ecosystem->registry;
    bool built_in = purpose == FOR_COMPARING && ops->public_url != NULL;
    bool may_go_out = !context->settings->offline &&
                      (purpose == FOR_MANAGER || context->settings->allowed_hosts == NULL);
    bool may_ask = may_go_out || !ops->default_url_goes_out;
    g_autofree char *key =
        g_strjoin("/", "default-registry/1", ecosystem->name, built_in ? "public" : "used", NULL);
    gint64 stored = 0;
    g_autoptr(GBytes) kept = uw_store_get(context->store, key, &stored);
    if (kept != NULL &&
        (context->settings->offline || !may_ask || uw_clock_now() - stored < DEFAULT_KEPT_FOR))
        return uw_text_dup(kept);
    g_autofree char *variable = override_variable(ecosystem);
    if (!may_ask) {
        g_autofree char *hint = g_strdup_printf("set %s", variable);
        return uw_fail_null(error, UW_ERROR_REFUSED, hint,
                            "no setting names a registry, and %s tells its default only by making "
                            "a request, which %s rules out",
                            ecosystem->name,
                            context->settings->offline ? "--offline" : "UPWRIGHT_ALLOW_HOSTS");
    }
    g_autoptr(GError) failure = NULL;
    char *url = (built_in ? ops->public_url : ops->default_url)(&failure);
    if (url == NULL) {
        g_autofree char *hint = g_strdup_printf("install the package manager, or set %s", variable);
        return uw_fail_null(error, UW_ERROR_USAGE, hint, "no setting names a registry, and %s",
                            failure->message);
    }
    g_autofree char *credential = NULL;
    g_autofree char *bare = uw_url_strip_credentials(url, &credential);
    g_autoptr(GBytes) answer = uw_text_bytes(url);
    if (bare != NULL && credential == NULL)
        uw_store_put(context->store, key, answer);
    return url;
}

static const UwRegistry *find(UwContext *context, const UwEcosystem *ecosystem,
                              const UwSource *source, Purpose purpose, GError **error);

/* NULL where the package manager cannot tell. */
static const UwRegistry *find_public(UwContext *context, const UwEcosystem *ecosystem)
{
    return find(context, ecosystem, &(UwSource){UW_SOURCE_DEFAULT}, FOR_COMPARING, NULL);
}

/* A public service has its whole host, however the scheme and the path are spelt. */
static bool is_same_service(const char *a, const char *b)
{
    char *(*part)(const char *) = uw_url_is_loopback(a) ? uw_url_origin : uw_url_host;
    g_autofree char *left = part(a);
    g_autofree char *right = part(b);
    return g_strcmp0(left, right) == 0;
}

/* Where an override is set, the manager makes no request just to be compared with. */
static bool is_default(UwContext *context, const UwEcosystem *ecosystem, const UwSource *source)
{
    if (source->kind != UW_SOURCE_NAMED)
        return true;
    if (uw_url_is_loopback(source->url) || ecosystem->registry->default_url_goes_out)
        return false;
    const UwRegistry *public = find_public(context, ecosystem);
    return public != NULL && is_same_service(public->url, source->url);
}

static bool is_narrower(const UwGrant *grant, const UwGrant *other)
{
    return other == NULL || uw_url_is_below(other->url, grant->url);
}

/* Of the grants that cover the registry, the narrowest one that gives a value decides. */
static void apply_grants(const UwSettings *settings, UwRegistry *registry)
{
    const UwGrant *credential = NULL;
    const UwGrant *certificate = NULL;
    UW_EACH (const UwGrant, grant, settings->grants) {
        if (!uw_url_is_below(grant->url, registry->url))
            continue;
        if (grant->authorization != NULL && is_narrower(grant, credential))
            credential = grant;
        if (grant->ca_file != NULL && is_narrower(grant, certificate))
            certificate = grant;
    }
    if (registry->authorization == NULL && credential != NULL)
        registry->authorization = g_strdup(credential->authorization);
    /* A manager has one certificate file for all registries, and a grant's is for this one. */
    if (certificate != NULL)
        uw_set_string(&registry->ca_file, certificate->ca_file);
}

static bool resolve(UwContext *context, const UwEcosystem *ecosystem, const UwSource *source,
                    Purpose purpose, UwRegistry *registry, GError **error)
{
    g_autofree char *variable = override_variable(ecosystem);
    const char *override = purpose == FOR_LOOK_UPS ? g_getenv(variable) : NULL;
    bool overridden =
        override != NULL && *override != '\0' && is_default(context, ecosystem, source);
    g_autofree char *url = overridden            ? g_strdup(override)
                           : source->url != NULL ? g_strdup(source->url)
                                                 : ask_default(context, ecosystem, purpose, error);
    if (url == NULL)
        return false;
    registry->url = uw_url_strip_credentials(url, &registry->authorization);
    if (registry->url == NULL)
        return uw_fail(error, UW_ERROR_UNSUPPORTED, "check the package manager's settings",
                       "%s is not an http or https URL",
                       overridden ? variable : "the registry's address");
    while (g_str_has_suffix(registry->url, "/"))
        registry->url[strlen(registry->url) - 1] = '\0';
    if (!overridden && source->authorization != NULL)
        uw_set_string(&registry->authorization, source->authorization);
    registry->ca_file = g_strdup(source->ca_file);
    apply_grants(context->settings, registry);
    return true;
}

static const UwRegistry *find(UwContext *context, const UwEcosystem *ecosystem,
                              const UwSource *source, Purpose purpose, GError **error)
{
    if (context->registries == NULL)
        context->registries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_resolved);
    const char flags[] = {(char)('0' + source->kind), (char)('0' + purpose), '\0'};
    g_autofree char *key =
        g_strjoin("\n", ecosystem->name, flags, source->url ? source->url : "",
                  source->ca_file ? source->ca_file : "", source->authorization, NULL);
    Resolved *resolved = g_hash_table_lookup(context->registries, key);
    if (resolved == NULL) {
        resolved = g_new0(Resolved, 1);
        resolve(context, ecosystem, source, purpose, &resolved->registry, &resolved->error);
        g_hash_table_insert(context->registries, g_steal_pointer(&key), resolved);
    }
    if (resolved->error == NULL)
        return &resolved->registry;
    g_propagate_error(error, g_error_copy(resolved->error));
    return NULL;
}

const UwRegistry *uw_registry_for_look_ups(UwContext *context, const UwEcosystem *ecosystem,
                                           const UwSource *source, GError **error)
{
    return find(context, ecosystem, source, FOR_LOOK_UPS, error);
}

const UwRegistry *uw_registry_for_manager(UwContext *context, const UwEcosystem *ecosystem,
                                          const UwSource *source, GError **error)
{
    return find(context, ecosystem, source, FOR_MANAGER, error);
}

static bool is_granted(const UwSettings *settings, const char *url)
{
    UW_EACH (const UwGrant, grant, settings->grants)
        if (uw_url_is_below(grant->url, url))
            return true;
    return false;
}

bool uw_registry_keeps_secrets(UwContext *context, const UwEcosystem *ecosystem,
                               const UwSource *source, GError **error)
{
    const UwRegistry *registry = uw_registry_for_look_ups(context, ecosystem, source, NULL);
    if (registry != NULL && registry->authorization != NULL)
        return true;
    bool known = source->kind == UW_SOURCE_DEFAULT || source->is_public;
    const UwRegistry *public = known ? NULL : find_public(context, ecosystem);
    if (known || (public != NULL && is_same_service(public->url, source->url)))
        return uw_fail(error, UW_ERROR_MISSING,
                       "name its registry in the package manager's settings",
                       "it is a private package, so the public registry was not asked");
    if (public != NULL || registry == NULL || source->kind == UW_SOURCE_USER ||
        context->settings->offline || uw_url_is_loopback(source->url) ||
        is_granted(context->settings, registry->url))
        return true;
    return uw_fail(error, UW_ERROR_REFUSED,
                   "if it is your own, list it under `registries` in the user config file",
                   "it is a private package, and the package manager could not be asked whether %s "
                   "is the public registry",
                   registry->url);
}

static bool has_same_origin(const char *a, const char *b)
{
    g_autofree char *left = uw_url_origin(a);
    g_autofree char *right = uw_url_origin(b);
    return g_strcmp0(left, right) == 0;
}

const UwReply *uw_registry_ask(UwAsker *asker, const UwRegistry *registry, UwRequest request)
{
    bool whole =
        g_str_has_prefix(request.url, "https://") || g_str_has_prefix(request.url, "http://");
    g_autofree char *url = whole ? g_strdup(request.url) : uw_url_join(registry->url, request.url);
    request.url = url;
    request.ca_file = registry->ca_file;
    if (registry->authorization != NULL && has_same_origin(registry->url, url))
        request.authorization = registry->authorization;
    return uw_ask(asker, &request);
}

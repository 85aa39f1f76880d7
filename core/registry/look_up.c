/* Asking a package's sources for its releases. */
#include "core/ecosystem.h"

#include <string.h>

static int compare_releases(const void *a, const void *b, void *versioning)
{
    return ((const UwVersioning *)versioning)
        ->compare(((const UwRelease *)a)->version, ((const UwRelease *)b)->version);
}

/* The sort is stable, so of equal versions the first source's stays. */
static void tidy(UwPackage *package, const UwVersioning *versioning)
{
    g_array_sort_with_data(package->releases, compare_releases, (void *)versioning);
    unsigned kept = 0;
    for (unsigned i = 0; i < package->releases->len; i++) {
        const UwRelease *release = uw_package_at(package, i);
        if (kept > 0 ? versioning->compare(uw_package_at(package, kept - 1)->version,
                                           release->version) != 0
                     : versioning->is_valid(release->version))
            *uw_package_at(package, kept++) = *release;
    }
    g_array_set_size(package->releases, kept);
}

bool uw_look_up_is_private(const UwSettings *settings, const UwLookUp *query)
{
    return query->is_private ||
           uw_ecosystem_names_match(query->ecosystem, settings->private_packages, query->name);
}

/* Adds one source's releases, or none. */
static bool ask_source(UwContext *context, UwAsker *asker, const UwLookUp *query,
                       const UwSource *source, UwPackage *package, GError **error)
{
    if (uw_look_up_is_private(context->settings, query) &&
        !uw_registry_keeps_secrets(context, query->ecosystem, source, error))
        return false;
    const UwRegistry *registry = uw_registry_for_look_ups(context, query->ecosystem, source, error);
    if (registry == NULL)
        return false;
    const UwRegistryQuery question = {registry, query->name, query->version, asker, query->named};
    unsigned first = package->releases->len;
    if (!query->ecosystem->registry->look_up(&question, package, error)) {
        g_array_set_size(package->releases, first);
        return false;
    }
    for (unsigned i = first; i < package->releases->len; i++)
        uw_package_at(package, i)->registry = registry;
    return true;
}

/* Where sources are pooled, whether one that takes a credential has the version in use. That makes
 * the package private, and has to be known before any other source hears its name. */
static bool needs_credential(UwContext *context, UwAsker *asker, const UwLookUp *query)
{
    const UwVersioning *versioning = query->ecosystem->versioning;
    UW_EACH (const UwSource, source, query->sources) {
        const UwRegistry *registry =
            source->last_resort ? NULL
                                : uw_registry_for_look_ups(context, query->ecosystem, source, NULL);
        if (registry == NULL || registry->authorization == NULL)
            continue;
        g_autoptr(UwPackage) package = uw_package_new();
        g_autoptr(GError) failure = NULL;
        ask_source(context, asker, query, source, package, &failure);
        if (failure != NULL && !uw_error_is(failure, UW_ERROR_MISSING) && !source->skip_on_error)
            return true; /* it may have it, and the look-up fails anyway */
        for (unsigned i = 0; i < package->releases->len; i++)
            if (query->version == NULL ||
                versioning->compare(uw_package_at(package, i)->version, query->version) == 0)
                return true;
    }
    return false;
}

/* `failure` is NULL where no source was asked. */
static void explain(const GError *failure, GError **error)
{
    if (failure == NULL)
        uw_fail(error, UW_ERROR_UNSUPPORTED, "check the package manager's settings",
                "the settings name no registry that Upwright can ask");
    else if (uw_error_is(failure, UW_ERROR_MISSING) && uw_error_hint(failure) == NULL)
        uw_fail(error, UW_ERROR_MISSING,
                "check its name, and that the package manager's settings name its registry",
                "the registry does not have it (%s)", failure->message);
    else
        g_propagate_error(error, g_error_copy(failure));
}

UwPackage *uw_registry_look_up(UwContext *context, UwAsker *asker, const UwLookUp *query,
                               GError **error)
{
    bool merges = query->ecosystem->registry->merges_sources;
    bool guarded = merges && query->sources->len > 1 && needs_credential(context, asker, query);
    if (uw_asker_is_waiting(asker))
        return NULL;
    g_autoptr(UwPackage) package = uw_package_new();
    g_autoptr(GError) passed_over = NULL;
    g_autoptr(GError) fatal = NULL;
    bool found = false;
    UW_EACH (const UwSource, source, query->sources) {
        if (source->last_resort && (found || uw_asker_is_waiting(asker)))
            break;
        if (guarded && !uw_registry_keeps_secrets(context, query->ecosystem, source, NULL))
            continue;
        g_autoptr(GError) failure = NULL;
        found |= ask_source(context, asker, query, source, package, &failure);
        if (failure != NULL && !source->skip_on_error && !uw_error_is(failure, UW_ERROR_MISSING)) {
            fatal = g_steal_pointer(&failure);
            break;
        }
        if (failure != NULL && passed_over == NULL)
            passed_over = g_steal_pointer(&failure);
        if (!merges && (found || uw_asker_is_waiting(asker)))
            break;
    }
    if (uw_asker_is_waiting(asker))
        return NULL;
    if (fatal != NULL || !found) {
        explain(fatal != NULL ? fatal : passed_over, error);
        return NULL;
    }
    bool had_any = package->releases->len > 0;
    tidy(package, query->ecosystem->versioning);
    if (had_any && package->releases->len == 0)
        return uw_fail_null(error, UW_ERROR_MALFORMED, "check the registry or its mirror",
                            "none of the versions that the registry lists is valid");
    return g_steal_pointer(&package);
}

bool uw_registry_describe(UwAsker *asker, const UwLookUp *query, UwPackage *package,
                          UwRelease *release, GError **error)
{
    if (!release->undescribed)
        return true;
    const UwRegistryQuery question = {release->registry, query->name, query->version, asker};
    bool described = query->ecosystem->registry->describe(&question, package, release, error);
    release->undescribed = !described;
    return described;
}

typedef struct {
    UwContext *context;
    const UwLookUp *query;
    UwPackage *package;
    GError **error;
} Fetch;

static void fetch_step(UwAsker *asker, void *data)
{
    Fetch *fetch = data;
    fetch->package = uw_registry_look_up(fetch->context, asker, fetch->query, fetch->error);
}

UwPackage *uw_registry_fetch(UwContext *context, const UwLookUp *query, GError **error)
{
    Fetch fetch = {context, query, NULL, error};
    g_autoptr(UwAsker) asker = uw_asker_new(context->http);
    uw_asker_start(asker, fetch_step, &fetch);
    uw_http_wait(context->http);
    return fetch.package;
}

UwRelease *uw_registry_find(const UwEcosystem *ecosystem, const UwPackage *package,
                            const char *version)
{
    const UwRelease wanted = {.version = version};
    size_t low = 0;
    size_t high = package->releases->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        UwRelease *release = uw_package_at(package, middle);
        int order = compare_releases(release, &wanted, (void *)ecosystem->versioning);
        if (order == 0)
            return release;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

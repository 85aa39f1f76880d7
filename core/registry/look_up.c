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

/* Adds one source's releases, or none. */
static bool ask_source(UwContext *context, UwAsker *asker, const UwLookUp *query,
                       const UwSource *source, UwPackage *package, GError **error)
{
    if (source->kind == UW_SOURCE_DEFAULT && uw_settings_is_private(context->settings, query->name))
        return uw_fail(error, UW_ERROR_MISSING,
                       "name its registry in the package manager's settings",
                       "it is a private package, so the public registry was not asked");
    const UwRegistry *registry = uw_registry_for_look_ups(context, query->ecosystem, source, error);
    if (registry == NULL)
        return false;
    const UwRegistryQuery question = {registry, query->name, query->version, asker};
    unsigned first = package->releases->len;
    if (!query->ecosystem->registry->look_up(&question, package, error)) {
        g_array_set_size(package->releases, first);
        return false;
    }
    for (unsigned i = first; i < package->releases->len; i++)
        uw_package_at(package, i)->registry = registry;
    return true;
}

UwPackage *uw_registry_look_up(UwContext *context, UwAsker *asker, const UwLookUp *query,
                               GError **error)
{
    bool merges = query->ecosystem->registry->merges_sources;
    g_autoptr(UwPackage) package = uw_package_new();
    g_autoptr(GError) passed_over = NULL;
    g_autoptr(GError) fatal = NULL;
    bool found = false;
    UW_EACH (const UwSource, source, query->sources) {
        if (source->last_resort && (found || uw_asker_is_waiting(asker)))
            break;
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
    if (fatal != NULL || (!found && passed_over != NULL)) {
        g_propagate_error(error, fatal ? g_steal_pointer(&fatal) : g_steal_pointer(&passed_over));
        return NULL;
    }
    if (!found)
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, "check the package manager's settings",
                            "the settings name no registry that Upwright can ask");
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

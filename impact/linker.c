#include "impact/linker.h"

#include "impact/release.h"

#include <string.h>

#define LINK_LIMIT 64

struct UwLinker {
    UwContext *context;
    const UwEcosystem *ecosystem;
    const UwInventory *inventory;
    const GPtrArray *sources;
    GHashTable *modules;  /* each foreign shape to its module, or to NULL */
    GHashTable *surfaces; /* "NAME VERSION KEY" to its UwSurface, or to NULL */
};

UwLinker *uw_linker_new(UwContext *context, const UwEcosystem *ecosystem,
                        const UwInventory *inventory, const GPtrArray *sources)
{
    UwLinker *linker = g_new(UwLinker, 1);
    *linker = (UwLinker){
        context,
        ecosystem,
        inventory,
        sources,
        g_hash_table_new(NULL, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)uw_surface_free)};
    return linker;
}

/* Where there are no ranges, a requirement is a minimum, and the highest one is installed. */
static const char *highest_minimum(const UwLinker *linker, const char *name, const char *minimum)
{
    UW_EACH (const UwDependency, locked, linker->inventory->dependencies)
        if (locked->workspace->ecosystem == linker->ecosystem && strcmp(locked->name, name) == 0 &&
            locked->version != NULL &&
            linker->ecosystem->versioning->compare(locked->version, minimum) > 0)
            minimum = locked->version;
    return minimum;
}

static const UwRelease *pick(const UwLinker *linker, const char *name, const UwPackage *package,
                             const char *range)
{
    UwRangeAnswer (*admits)(const char *, const char *) = linker->ecosystem->versioning->admits;
    if (admits == NULL)
        return uw_registry_find(linker->ecosystem, package, highest_minimum(linker, name, range));
    UW_EACH (const UwDependency, locked, linker->inventory->dependencies)
        if (locked->workspace->ecosystem == linker->ecosystem && strcmp(locked->name, name) == 0 &&
            locked->version != NULL && admits(range, locked->version) == UW_RANGE_ADMITS)
            return uw_registry_find(linker->ecosystem, package, locked->version);
    for (size_t i = package->releases->len; i-- > 0;)
        if (admits(range, uw_package_at(package, i)->version) == UW_RANGE_ADMITS)
            return uw_package_at(package, i);
    return NULL;
}

static const UwSurface *read_surface(UwLinker *linker, const char *requirement, const char *module)
{
    g_auto(GStrv) parts = g_strsplit(requirement, " ", 2);
    if (g_strv_length(parts) < 2 || linker->sources == NULL ||
        g_hash_table_size(linker->modules) > LINK_LIMIT)
        return NULL;
    const char *version = linker->ecosystem->versioning->admits == NULL
                              ? highest_minimum(linker, parts[0], parts[1])
                              : NULL;
    const UwLookUp query = {linker->ecosystem, parts[0], version, linker->sources};
    g_autoptr(UwPackage) package = uw_registry_fetch(linker->context, &query, NULL);
    UwReleaseApi api = {package != NULL ? pick(linker, parts[0], package, parts[1]) : NULL};
    if (api.release == NULL)
        return NULL;
    g_autofree char *key = g_strjoin(" ", parts[0], api.release->version, module, NULL);
    if (!g_hash_table_contains(linker->surfaces, key)) {
        const UwSurfaceRequest request = {.modules = UW_STRV(module)};
        uw_releases_read(linker->context, linker->ecosystem, &request, &api, 1);
        g_hash_table_insert(linker->surfaces, g_strdup(key), g_steal_pointer(&api.surface));
        uw_release_api_clear(&api);
    }
    return g_hash_table_lookup(linker->surfaces, key);
}

const UwShape *uw_linker_link(const UwShape *foreign, void *data)
{
    UwLinker *linker = data;
    if (!g_hash_table_contains(linker->modules, foreign)) {
        const UwSurface *surface = read_surface(linker, foreign->of->name, foreign->name);
        const UwMember *module = surface != NULL ? uw_surface_module(surface, foreign->name) : NULL;
        g_hash_table_insert(linker->modules, (void *)foreign,
                            module != NULL ? (void *)module->shape : NULL);
    }
    return g_hash_table_lookup(linker->modules, foreign);
}

void uw_linker_free(UwLinker *linker)
{
    if (linker == NULL)
        return;
    g_hash_table_unref(linker->modules);
    g_hash_table_unref(linker->surfaces);
    g_free(linker);
}

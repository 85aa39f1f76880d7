#include "impact/linker.h"

#include "impact/release.h"

#include <string.h>

#define LINK_LIMIT 64 /* packages, and readings of them */
#define KEY_LIMIT 200 /* modules in one reading */

struct UwLinker {
    UwContext *context;
    const UwEcosystem *ecosystem;
    const UwInventory *inventory;
    const GPtrArray *sources;
    GHashTable *modules;  /* each foreign shape to its module, or to NULL */
    GHashTable *read;     /* "NAME VERSION KEY" to that module, or to NULL; and "NAME VERSION" */
    GHashTable *packages; /* each requirement to its UwPackage, or to NULL */
    GPtrArray *surfaces;  /* owned */
    GPtrArray *expected;  /* the foreign shapes of all surfaces */
    unsigned readings;
};

static void unref_package(void *package)
{
    if (package != NULL)
        uw_package_unref(package);
}

UwLinker *uw_linker_new(UwContext *context, const UwEcosystem *ecosystem,
                        const UwInventory *inventory, const GPtrArray *sources)
{
    UwLinker *linker = g_new(UwLinker, 1);
    *linker = (UwLinker){context,
                         ecosystem,
                         inventory,
                         sources,
                         g_hash_table_new(NULL, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_package),
                         g_ptr_array_new_with_free_func((GDestroyNotify)uw_surface_free),
                         g_ptr_array_new()};
    return linker;
}

void uw_linker_expect(UwLinker *linker, const UwSurface *surface)
{
    size_t count = 0;
    const UwShape *shapes = uw_surface_shapes(surface, &count);
    for (size_t i = 0; i < count; i++)
        if (shapes[i].kind == UW_SHAPE_FOREIGN)
            g_ptr_array_add(linker->expected, (void *)&shapes[i]);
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

/* The release for "NAME RANGE", or NULL. */
static const UwRelease *find_release(UwLinker *linker, const char *requirement, const char *name)
{
    const char *range = requirement + strlen(name) + 1;
    if (!g_hash_table_contains(linker->packages, requirement)) {
        if (g_hash_table_size(linker->packages) > LINK_LIMIT)
            return NULL;
        const char *version = linker->ecosystem->versioning->admits == NULL
                                  ? highest_minimum(linker, name, range)
                                  : NULL;
        const UwLookUp query = {linker->ecosystem, name, version, linker->sources};
        g_hash_table_insert(linker->packages, g_strdup(requirement),
                            uw_registry_fetch(linker->context, &query, NULL));
    }
    const UwPackage *package = g_hash_table_lookup(linker->packages, requirement);
    return package != NULL ? pick(linker, name, package, range) : NULL;
}

/* Each reading costs a process and an archive. So the first takes only the module that is asked
 * for, and the next all that may be. */
static void read_modules(UwLinker *linker, const UwShape *foreign, const UwRelease *release,
                         const char *label)
{
    g_autoptr(GPtrArray) keys = uw_strings_new();
    g_ptr_array_add(keys, g_strdup(foreign->name));
    bool is_again = !g_hash_table_insert(linker->read, g_strdup(label), NULL);
    size_t length = strcspn(label, " ") + 1;
    UW_EACH (const UwShape, other, is_again ? linker->expected : NULL)
        if (keys->len < KEY_LIMIT && strncmp(other->of->name, label, length) == 0)
            uw_strings_add_once(keys, other->name);
    uw_strings_sort(keys);
    g_ptr_array_add(keys, NULL);
    UwReleaseApi api = {release};
    const UwSurfaceRequest request = {.modules = (const char *const *)keys->pdata};
    uw_releases_read(linker->context, linker->ecosystem, &request, &api, 1);
    UW_EACH (const char, key, keys) {
        const UwMember *module = api.surface != NULL ? uw_surface_module(api.surface, key) : NULL;
        g_hash_table_insert(linker->read, g_strjoin(" ", label, key, NULL),
                            module != NULL ? (void *)module->shape : NULL);
    }
    if (api.surface != NULL) {
        uw_linker_expect(linker, api.surface);
        g_ptr_array_add(linker->surfaces, g_steal_pointer(&api.surface));
    }
    uw_release_api_clear(&api);
}

static void *find_module(UwLinker *linker, const UwShape *foreign)
{
    const char *requirement = foreign->of->name;
    g_autofree char *name = g_strndup(requirement, strcspn(requirement, " "));
    const UwRelease *release = linker->sources != NULL && strchr(requirement, ' ') != NULL
                                   ? find_release(linker, requirement, name)
                                   : NULL;
    if (release == NULL)
        return NULL;
    g_autofree char *label = g_strjoin(" ", name, release->version, NULL);
    g_autofree char *key = g_strjoin(" ", label, foreign->name, NULL);
    if (!g_hash_table_contains(linker->read, key) && linker->readings++ < LINK_LIMIT)
        read_modules(linker, foreign, release, label);
    return g_hash_table_lookup(linker->read, key);
}

const UwShape *uw_linker_link(const UwShape *foreign, void *data)
{
    UwLinker *linker = data;
    if (!g_hash_table_contains(linker->modules, foreign))
        g_hash_table_insert(linker->modules, (void *)foreign, find_module(linker, foreign));
    return g_hash_table_lookup(linker->modules, foreign);
}

void uw_linker_free(UwLinker *linker)
{
    if (linker == NULL)
        return;
    g_hash_table_unref(linker->modules);
    g_hash_table_unref(linker->read);
    g_hash_table_unref(linker->packages);
    g_ptr_array_unref(linker->surfaces);
    g_ptr_array_unref(linker->expected);
    g_free(linker);
}

#include "notice/inventory.h"

#include "ecosystems/ecosystems.h"

#include <string.h>

typedef struct {
    UwReading reading;
    const UwEcosystem *ecosystem;
    const UwConfig *config;
    UwInventoryFunc found;
    void *data;
} Reader;

static void free_reader(void *data)
{
    Reader *reader = data;
    g_ptr_array_unref((GPtrArray *)reader->reading.paths);
    uw_asker_free(reader->reading.asker);
    g_free(reader);
}

static bool is_installed_copy(const char *path)
{
    return g_str_has_prefix(path, "node_modules/") || strstr(path, "/node_modules/") != NULL;
}

/* A reader also follows a workspace's members and includes into ignored folders. */
static void drop_ignored(UwInventory *inventory, const UwConfig *config)
{
    for (unsigned i = inventory->dependencies->len; i-- > 0;) {
        const UwDependency *dependency = inventory->dependencies->pdata[i];
        if (uw_config_ignores(config, dependency->manifest))
            g_ptr_array_remove_index_fast(inventory->dependencies, i);
    }
}

static void read_step(UwAsker *asker, void *data)
{
    Reader *reader = data;
    g_autoptr(UwInventory) inventory = reader->reading.inventory = uw_inventory_new();
    g_autoptr(UwGaps) gaps = reader->reading.gaps = uw_gaps_new();
    reader->ecosystem->read(&reader->reading);
    if (uw_asker_is_waiting(asker))
        return;
    drop_ignored(inventory, reader->config);
    reader->found(inventory, gaps, reader->data);
}

void uw_inventory_read_each(UwContext *context, UwTree *tree, const UwConfig *config,
                            const UwEcosystem *only, UwGaps *gaps, UwInventoryFunc found,
                            void *data)
{
    UW_EACH (const char, folder, uw_tree_unlisted(tree))
        if (!uw_config_ignores(config, folder))
            uw_gaps_add(gaps, folder, "the folder cannot be listed; check its permissions");
    g_autoptr(GPtrArray) readers = g_ptr_array_new_with_free_func(free_reader);
    const GPtrArray *all = uw_tree_paths(tree);
    for (const UwEcosystem *const *each = uw_ecosystems; *each != NULL; each++) {
        if (only != NULL && only != *each)
            continue;
        g_autoptr(GPtrArray) paths = g_ptr_array_new();
        UW_EACH (char, path, all)
            if ((*each)->is_manifest(path) && !is_installed_copy(path) &&
                !uw_config_ignores(config, path))
                g_ptr_array_add(paths, path);
        if (paths->len == 0)
            continue;
        Reader *reader = g_new(Reader, 1);
        const UwReading reading = {.tree = tree,
                                   .paths = g_steal_pointer(&paths),
                                   .context = context,
                                   .asker = uw_asker_new(context->http)};
        *reader = (Reader){reading, *each, config, found, data};
        g_ptr_array_add(readers, reader);
        uw_asker_start(reading.asker, read_step, reader);
    }
    uw_http_wait(context->http);
}

typedef struct {
    UwInventory *inventory;
    UwGaps *gaps;
} Whole;

static void gather(UwInventory *part, const UwGaps *gaps, void *data)
{
    const Whole *whole = data;
    uw_inventory_take(whole->inventory, part);
    uw_gaps_merge(whole->gaps, gaps);
}

UwInventory *uw_inventory_read(UwContext *context, UwTree *tree, const UwConfig *config,
                               const UwEcosystem *only, UwGaps *gaps)
{
    Whole whole = {uw_inventory_new(), gaps};
    uw_inventory_read_each(context, tree, config, only, gaps, gather, &whole);
    return whole.inventory;
}

UwLookUp uw_inventory_query(const UwDependency *dependency, const char *version)
{
    return (UwLookUp){dependency->workspace->ecosystem, dependency->name, version,
                      dependency->sources, dependency->is_private};
}

bool uw_inventory_has_login(UwContext *context, const UwDependency *dependency)
{
    UW_EACH (const UwSource, source, dependency->sources) {
        const UwRegistry *registry =
            uw_registry_for_look_ups(context, dependency->workspace->ecosystem, source, NULL);
        if (registry != NULL ? registry->authorization != NULL : source->authorization != NULL)
            return true;
    }
    return false;
}

bool uw_inventory_is_private(UwContext *context, const UwDependency *dependency)
{
    const UwLookUp query = uw_inventory_query(dependency, NULL);
    return uw_inventory_has_login(context, dependency) ||
           uw_look_up_is_private(context->settings, &query);
}

#include "ecosystems/npm/overrides.h"

#include "ecosystems/npm/spec.h"

#include <string.h>

#define MOST_CATALOG_ENTRIES 500000

static void free_override(void *data)
{
    UwNpmOverride *override = data;
    g_free(override->key);
    g_free(override);
}

/* `selector` is NAME or NAME@RANGE. */
static void add(UwNpmOverrides *overrides, const char *selector, UwNpmOverride override)
{
    size_t length = uw_npm_name_length(selector);
    if (length == 0 || uw_node_text(override.spec.node) == NULL)
        return;
    override.key = g_strndup(selector, length);
    override.general &= selector[length] == '\0';
    if (!uw_npm_name_is_valid(override.key)) { /* such as a comment, under "//" */
        g_free(override.key);
        return;
    }
    UwNpmOverride *kept = g_memdup2(&override, sizeof override);
    g_ptr_array_add(overrides->overrides, kept);
    GPtrArray *same = g_hash_table_lookup(overrides->by_key, kept->key);
    if (same == NULL) {
        same = g_ptr_array_new();
        g_hash_table_insert(overrides->by_key, kept->key, same);
    }
    g_ptr_array_add(same, kept);
    if (kept->general)
        g_hash_table_insert(overrides->general, kept->key, kept);
}

/* npm nests a parent's overrides in it, and gives its own under ".". The JSON reader bounds the
 * depth. */
static void add_nested(UwNpmOverrides *overrides, const char *path, const UwNode *map, bool top)
{
    UW_NODE_EACH (node, map) {
        if (node->key == NULL)
            continue;
        const UwNode *spec = node->kind == UW_NODE_MAP ? uw_node_get(node, ".") : node;
        add(overrides, node->key, (UwNpmOverride){NULL, {path, spec}, "overrides", top});
        add_nested(overrides, path, node, false);
    }
}

/* The last package of pnpm's `parent@>1>child` or of Yarn's `parent/@scope/child`. */
static const char *last_selector(const char *chain)
{
    const char *last = chain;
    for (const char *at = chain; *at != '\0'; at++) {
        bool in_range = at > chain && strchr("@ |", at[-1]) != NULL;
        bool in_scope = *last == '@' && at == last + strcspn(last, "/");
        if ((*at == '>' && !in_range) || (*at == '/' && !in_scope))
            last = at + 1;
    }
    return last;
}

static void add_chained(UwNpmOverrides *overrides, const char *path, const UwNode *map)
{
    const char *section = map && strcmp(map->key, "overrides") == 0 ? "overrides" : "resolutions";
    UW_NODE_EACH (node, map) {
        if (node->key == NULL || *node->key == '/' || strlen(node->key) > UW_KIB)
            continue;
        const char *chain = node->key + (g_str_has_prefix(node->key, "**/") ? strlen("**/") : 0);
        const char *last = last_selector(chain);
        add(overrides, last, (UwNpmOverride){NULL, {path, node}, section, last == chain});
    }
}

static char *catalog_key(const char *catalog, const char *key)
{
    return g_strconcat(*catalog != '\0' ? catalog : "default", "\n", key, NULL);
}

static void add_catalog(UwNpmOverrides *overrides, const char *path, const char *name,
                        const UwNode *catalog)
{
    UW_NODE_EACH (node, catalog) {
        UwNpmWritten spec = {path, node};
        if (name != NULL && node->key != NULL && uw_node_text(node) != NULL)
            g_hash_table_insert(overrides->catalogs, catalog_key(name, node->key),
                                g_memdup2(&spec, sizeof spec));
    }
}

static void add_catalogs(UwNpmOverrides *overrides, const char *path, const UwNode *holder)
{
    add_catalog(overrides, path, "", uw_node_get(holder, "catalog"));
    /* YAML aliases could repeat one large catalog under thousands of names. */
    UW_NODE_EACH (catalog, uw_node_get(holder, "catalogs"))
        if (g_hash_table_size(overrides->catalogs) < MOST_CATALOG_ENTRIES)
            add_catalog(overrides, path, catalog->key, catalog);
}

UwNpmOverrides *uw_npm_overrides_read(const UwNpmProject *top)
{
    UwNpmOverrides *overrides = g_new(UwNpmOverrides, 1);
    *overrides = (UwNpmOverrides){
        g_ptr_array_new_with_free_func(free_override),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    const char *path = top->manifest.path;
    const UwNode *manifest = uw_npm_file_root(&top->manifest);
    const UwNode *shared = uw_npm_file_root(&top->shared);
    if (strcmp(top->manager, "npm") != 0)
        add_chained(overrides, path, uw_node_get(manifest, "resolutions"));
    if (strcmp(top->manager, "npm") == 0 || strcmp(top->manager, "bun") == 0)
        add_nested(overrides, path, uw_node_get(manifest, "overrides"), true);
    if (strcmp(top->manager, "pnpm") == 0) {
        add_chained(overrides, path, uw_node_at(manifest, "pnpm", "overrides"));
        add_chained(overrides, top->shared.path, uw_node_get(shared, "overrides"));
    }
    add_catalogs(overrides, path, manifest);
    add_catalogs(overrides, path, uw_node_get(manifest, "workspaces"));
    add_catalogs(overrides, top->shared.path, shared);
    return overrides;
}

const UwNpmWritten *uw_npm_overrides_follow(const UwNpmOverrides *overrides, const char *key,
                                            const UwNpmWritten *spec)
{
    if (!g_str_has_prefix(spec->node->text, "catalog:"))
        return spec;
    g_autofree char *entry = catalog_key(spec->node->text + strlen("catalog:"), key);
    return g_hash_table_lookup(overrides->catalogs, entry);
}

void uw_npm_overrides_free(UwNpmOverrides *overrides)
{
    g_hash_table_unref(overrides->catalogs);
    g_hash_table_unref(overrides->general);
    g_hash_table_unref(overrides->by_key);
    g_ptr_array_unref(overrides->overrides);
    g_free(overrides);
}

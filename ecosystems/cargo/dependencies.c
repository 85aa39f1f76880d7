#include "ecosystems/cargo/dependencies.h"

#include "core/base/path.h"
#include "core/semver.h"
#include "ecosystems/cargo/versions.h"

#include <string.h>

static const struct {
    const char *table, *section;
} sections[] = {
    {"dependencies", "dependencies"}, {"dev-dependencies", "dev"},     {"dev_dependencies", "dev"},
    {"build-dependencies", "build"},  {"build_dependencies", "build"},
};

typedef struct {
    UwCargoRoot *root;
    const UwWorkspace *member;
    const char *section;
    GHashTable *references; /* what the lockfile gives the member; NULL where nothing need be */
} Table;

static const char *package_name(const UwNode *entry)
{
    const char *package = uw_node_get_text(entry, "package");
    return package != NULL ? package : entry->key;
}

/* "name:1.0.0", "name@1.0.0" or "URL#name@1.0.0". The caller owns the result. */
static char *replaced_name(const char *specification)
{
    const char *hash = strrchr(specification, '#');
    const char *name = hash != NULL ? hash + 1 : specification;
    return g_strndup(name, strcspn(name, ":@"));
}

static bool is_table(const UwNode *node)
{
    return uw_node_is(node, UW_NODE_MAP);
}

/* The node itself if it is a table, so that its children have keys. */
static const UwNode *table_at(const UwNode *parent, const char *key)
{
    const UwNode *node = uw_node_get(parent, key);
    return is_table(node) ? node : NULL;
}

/* [patch] names a registry, or gives its index. */
static char *patch_key(const UwCargoRoot *root, const char *registry, const char *name)
{
    bool is_default =
        uw_cargo_config_is_default(root->config, registry) || uw_cargo_is_default_index(registry);
    return g_strconcat(is_default ? "" : registry, " ", name, NULL);
}

void uw_cargo_dependencies_begin(UwCargoRoot *root)
{
    root->shared =
        uw_node_index(table_at(uw_node_get(root->manifest, "workspace"), "dependencies"));
    root->inherited = g_hash_table_new(NULL, NULL);
    root->patches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_NODE_EACH (registry, table_at(root->manifest, "patch"))
        UW_NODE_EACH (entry, is_table(registry) ? registry : NULL)
            g_hash_table_insert(root->patches, patch_key(root, registry->key, package_name(entry)),
                                (void *)entry);
    UW_NODE_EACH (entry, table_at(root->manifest, "replace")) {
        g_autofree char *name = replaced_name(entry->key);
        g_hash_table_insert(root->patches, patch_key(root, NULL, name), (void *)entry);
    }
}

void uw_cargo_dependencies_end(UwCargoRoot *root)
{
    g_hash_table_unref(root->shared);
    g_hash_table_unref(root->inherited);
    g_hash_table_unref(root->patches);
}

static UwOrigin declared_origin(const UwCargoRoot *root, const char *file, const UwNode *entry)
{
    const char *path = uw_node_get_text(entry, "path");
    if (path == NULL)
        return uw_node_get(entry, "git") != NULL ? UW_ORIGIN_GIT : UW_ORIGIN_REGISTRY;
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *target = uw_path_join(folder, path);
    const char *top = root->workspace->path;
    bool is_member = target != NULL && uw_node_get(root->manifest, "workspace") != NULL &&
                     (strcmp(top, target) == 0 || uw_path_below(top, target) != NULL);
    return is_member ? UW_ORIGIN_WORKSPACE : UW_ORIGIN_PATH;
}

static bool is_from(const UwCargoRoot *root, const UwCargoLocked *locked, const UwNode *entry)
{
    bool wants_default =
        uw_cargo_config_is_default(root->config, uw_node_get_text(entry, "registry")) &&
        uw_node_get(entry, "registry-index") == NULL;
    return locked->origin != UW_ORIGIN_REGISTRY ||
           wants_default == uw_cargo_is_default_index(locked->source);
}

/* The highest locked version that fits, of those that the member refers to if there are any. */
static UwCargoLocked *find_locked(const Table *table, const UwDependency *dependency,
                                  const UwNode *entry, bool is_patched)
{
    UwCargoLocked *best = NULL;
    int best_rank = 0;
    const GPtrArray *named = uw_cargo_lock_named(table->root->lock, dependency->name);
    UW_EACH (UwCargoLocked, package, named) {
        bool is_like =
            (package->origin == dependency->origin && is_from(table->root, package, entry)) ||
            (package->source == NULL && dependency->origin == UW_ORIGIN_WORKSPACE);
        if ((!is_like && !is_patched) ||
            (dependency->range != NULL &&
             uw_cargo_versioning.admits(dependency->range, package->version) != UW_RANGE_ADMITS))
            continue;
        int rank =
            table->references != NULL && uw_cargo_lock_is_referenced(table->references, package);
        if (best == NULL || rank > best_rank ||
            (rank == best_rank && uw_semver_compare(package->version, best->version) > 0)) {
            best = package;
            best_rank = rank;
        }
    }
    return best;
}

static void set_sources(UwCargoRoot *root, UwDependency *dependency, const char *index)
{
    if (dependency->origin == UW_ORIGIN_REGISTRY)
        dependency->sources = g_ptr_array_ref(uw_cargo_config_sources(root->config, index));
}

/* NULL for the default registry. An unknown one gets no URL, so that nothing is looked up. */
static const char *declared_index(const UwCargoRoot *root, const char *file, const UwNode *entry)
{
    const char *registry = uw_node_get_text(entry, "registry");
    if (registry == NULL)
        return uw_node_get_text(entry, "registry-index");
    const char *index = uw_cargo_config_index(root->config, registry);
    if (index != NULL || uw_cargo_config_is_default(root->config, registry))
        return index;
    uw_gaps_add(root->reading->gaps, file,
                "no setting gives the index of the registry `%s`; add it under [registries] in "
                ".cargo/config.toml",
                registry);
    return "";
}

static void resolve(const Table *table, UwDependency *dependency, const UwNode *entry)
{
    UwCargoRoot *root = table->root;
    bool is_registry = dependency->origin == UW_ORIGIN_REGISTRY;
    g_autofree char *key = patch_key(root, uw_node_get_text(entry, "registry"), dependency->name);
    const UwNode *patch = is_registry ? g_hash_table_lookup(root->patches, key) : NULL;
    UwCargoLocked *locked = find_locked(table, dependency, entry, patch != NULL);
    if (locked != NULL) {
        locked->declared = true;
        dependency->version = g_strdup(locked->version);
        if (is_registry)
            dependency->origin = locked->origin;
        set_sources(root, dependency, locked->source);
        return;
    }
    if (patch != NULL && root->lock == NULL) {
        dependency->origin = declared_origin(root, root->workspace->manifest, patch);
        entry = patch;
    }
    if (dependency->origin != UW_ORIGIN_REGISTRY)
        return;
    dependency->version = dependency->range != NULL ? uw_cargo_pinned(dependency->range) : NULL;
    set_sources(root, dependency, declared_index(root, dependency->place.path, entry));
    if (root->lock != NULL && table->references != NULL)
        uw_gaps_add(root->reading->gaps, root->workspace->lockfile,
                    "locks no version of `%s` that %s accepts; run `cargo update --workspace` and "
                    "commit the lockfile",
                    dependency->name, dependency->manifest);
}

static const char *flaw_of(const UwNode *entry, const UwNode *version)
{
    if (version != NULL)
        return uw_node_is(version, UW_NODE_STRING) &&
                       uw_cargo_versioning.admits(version->text, "0.0.0") != UW_RANGE_INVALID
                   ? NULL
                   : "has a version requirement that Cargo cannot read; write one such as \"1.2\"";
    return uw_node_get(entry, "path") != NULL || uw_node_get(entry, "git") != NULL
               ? NULL
               : "names no `version`, `path` or `git`; add one";
}

/* `entry` is written in `file`, which is the top's manifest where the member inherits it. */
static void add_entry(const Table *table, const char *name, const UwNode *entry, const char *file)
{
    const UwReading *reading = table->root->reading;
    const UwNode *version = is_table(entry) ? uw_node_get(entry, "version") : entry;
    const char *flaw = flaw_of(entry, version);
    if (flaw != NULL) {
        uw_gaps_add(reading->gaps, file, "the dependency `%s` %s", entry->key, flaw);
        return;
    }
    UwDependency *dependency = uw_inventory_add_dependency(reading->inventory, table->member, name);
    dependency->direct = true;
    dependency->section = g_intern_static_string(table->section);
    dependency->origin = declared_origin(table->root, file, entry);
    if (uw_node_get(entry, "package") != NULL && strcmp(entry->key, name) != 0)
        dependency->alias = g_strdup(entry->key);
    uw_set_string(&dependency->place.path, file);
    if (version != NULL) {
        dependency->range = g_strdup(version->text);
        dependency->place.span = version->span;
    }
    resolve(table, dependency, entry);
}

static void add_inherited(const Table *table, const char *key)
{
    UwCargoRoot *root = table->root;
    const UwNode *shared = g_hash_table_lookup(root->shared, key);
    if (shared == NULL) {
        uw_gaps_add(root->reading->gaps, table->member->manifest,
                    "`%s` is inherited, but no [workspace.dependencies] above this package has it; "
                    "add it there, or scan the workspace's top",
                    key);
        return;
    }
    g_hash_table_add(root->inherited, (void *)shared);
    add_entry(table, package_name(shared), shared, root->workspace->manifest);
}

static void add_sections(Table *table, const UwNode *parent)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        const UwNode *entries = uw_node_get(parent, sections[i].table);
        if (entries != NULL && !is_table(entries)) {
            uw_gaps_add(table->root->reading->gaps, table->member->manifest,
                        "`%s` is not a table; write it as [%s]", entries->key, entries->key);
            continue;
        }
        table->section = sections[i].section;
        UW_NODE_EACH (entry, entries)
            if (uw_node_is_true(uw_node_get(entry, "workspace")))
                add_inherited(table, entry->key);
            else
                add_entry(table, package_name(entry), entry, table->member->manifest);
    }
}

void uw_cargo_add_declared(UwCargoRoot *root, const UwWorkspace *member, const UwNode *manifest)
{
    g_autoptr(GHashTable) references =
        uw_cargo_lock_references(uw_cargo_lock_member(root->lock, member->name));
    Table table = {root, member, NULL, references};
    add_sections(&table, manifest);
    UW_NODE_EACH (target, uw_node_get(manifest, "target"))
        add_sections(&table, target);
}

static void add_transitive(UwCargoRoot *root)
{
    UW_EACH (const UwCargoLocked, package, root->lock->packages) {
        if (package->declared || package->origin == UW_ORIGIN_PATH)
            continue;
        UwDependency *dependency =
            uw_inventory_add_dependency(root->reading->inventory, root->workspace, package->name);
        uw_set_string(&dependency->manifest, root->workspace->lockfile);
        dependency->version = g_strdup(package->version);
        dependency->place = (UwPlace){g_strdup(root->workspace->lockfile), package->span};
        dependency->origin = package->origin;
        set_sources(root, dependency, package->source);
    }
}

void uw_cargo_add_remaining(UwCargoRoot *root)
{
    const char *file = root->workspace->manifest;
    Table table = {root, root->workspace, "workspace", NULL};
    UW_NODE_EACH (entry, table_at(uw_node_get(root->manifest, "workspace"), "dependencies"))
        if (!g_hash_table_contains(root->inherited, entry))
            add_entry(&table, package_name(entry), entry, file);
    table.section = "patch";
    UW_NODE_EACH (registry, table_at(root->manifest, "patch"))
        UW_NODE_EACH (entry, is_table(registry) ? registry : NULL)
            add_entry(&table, package_name(entry), entry, file);
    UW_NODE_EACH (entry, table_at(root->manifest, "replace")) {
        g_autofree char *name = replaced_name(entry->key);
        add_entry(&table, name, entry, file);
    }
    if (root->lock != NULL)
        add_transitive(root);
}

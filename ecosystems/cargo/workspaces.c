#include "ecosystems/cargo/workspaces.h"

#include "core/base/path.h"
#include "ecosystems/cargo/dependencies.h"
#include "ecosystems/cargo/versions.h"

#include <string.h>

#define MANIFEST "Cargo.toml"
#define LOCKFILE "Cargo.lock"

extern const UwEcosystem uw_ecosystem_cargo;

typedef struct {
    UwCargoFiles *files;
    GPtrArray *roots;      /* UwCargoRoot */
    GHashTable *by_folder; /* the same, borrowed */
} Reader;

bool uw_cargo_is_manifest(const char *path)
{
    const char *name = uw_path_name(path);
    return strcmp(name, MANIFEST) == 0 || strcmp(name, LOCKFILE) == 0;
}

static const UwNode *manifest_in(const Reader *reader, const char *folder)
{
    g_autofree char *path = uw_path_join(folder, MANIFEST);
    return uw_cargo_files_get(reader->files, path);
}

static bool has_file(const Reader *reader, const char *folder, const char *name)
{
    g_autofree char *path = uw_path_join(folder, name);
    return uw_tree_has(reader->files->reading->tree, path);
}

static const UwNode *package_of(const UwNode *manifest)
{
    const UwNode *package = uw_node_get(manifest, "package");
    return package != NULL ? package : uw_node_get(manifest, "project");
}

static UwWorkspace *add_workspace(const Reader *reader, const char *file, const UwNode *manifest,
                                  const UwNode *top)
{
    UwWorkspace *workspace =
        uw_inventory_add_workspace(reader->files->reading->inventory, &uw_ecosystem_cargo, file);
    const UwNode *floor = uw_node_get(package_of(manifest), "rust-version");
    if (uw_node_is_true(uw_node_get(floor, "workspace")))
        floor = uw_node_at(top, "workspace", "package", "rust-version");
    workspace->floor = g_strdup(uw_node_text(floor));
    workspace->name = g_strdup(uw_node_get_text(package_of(manifest), "name"));
    workspace->manager = "cargo";
    return workspace;
}

static UwCargoRoot *root_in(const Reader *reader, const char *folder)
{
    UwCargoRoot *root = g_hash_table_lookup(reader->by_folder, folder);
    if (root != NULL)
        return root;
    g_autofree char *lockfile = uw_path_join(folder, LOCKFILE);
    g_autofree char *file =
        uw_path_join(folder, has_file(reader, folder, MANIFEST) ? MANIFEST : LOCKFILE);
    root = g_new0(UwCargoRoot, 1);
    root->reading = reader->files->reading;
    root->manifest = manifest_in(reader, folder);
    root->workspace = add_workspace(reader, file, root->manifest, root->manifest);
    root->lock = uw_cargo_lock_read(reader->files, lockfile);
    if (root->lock != NULL || has_file(reader, folder, LOCKFILE))
        root->workspace->lockfile = g_steal_pointer(&lockfile);
    root->config = uw_cargo_config_new(reader->files, folder);
    root->members = g_ptr_array_new();
    g_ptr_array_add(root->members, root->workspace);
    uw_cargo_dependencies_begin(root);
    g_ptr_array_add(reader->roots, root);
    g_hash_table_insert(reader->by_folder, g_strdup(folder), root);
    return root;
}

static void free_root(void *data)
{
    UwCargoRoot *root = data;
    uw_cargo_dependencies_end(root);
    g_clear_pointer(&root->lock, uw_cargo_lock_free);
    uw_cargo_config_free(root->config);
    g_ptr_array_unref(root->members);
    g_free(root);
}

static bool is_at_or_below(const char *top, const char *folder)
{
    return strcmp(top, folder) == 0 || uw_path_below(top, folder) != NULL;
}

static bool is_listed(const UwNode *list, const char *top, const char *folder,
                      bool (*matches)(const char *entry, const char *folder))
{
    UW_NODE_EACH (item, list) {
        g_autofree char *entry = item->text != NULL ? uw_path_join(top, item->text) : NULL;
        if (entry != NULL && matches(entry, folder))
            return true;
    }
    return false;
}

/* As in Cargo, a member that is spelt out beats `exclude`, which beats a pattern. */
static bool is_excluded(const UwNode *workspace, const char *top, const char *folder)
{
    return is_listed(uw_node_get(workspace, "exclude"), top, folder, is_at_or_below) &&
           !is_listed(uw_node_get(workspace, "members"), top, folder, is_at_or_below);
}

/* A path dependency is a member without being listed. Anything else that is unlisted, such as a
 * test's fixture, stands alone. */
static bool is_member(const Reader *reader, const UwNode *workspace, const char *top,
                      const char *folder)
{
    const UwCargoLock *lock = root_in(reader, top)->lock;
    const char *name = uw_node_get_text(package_of(manifest_in(reader, folder)), "name");
    bool shares_lockfile = lock != NULL ? uw_cargo_lock_member(lock, name) != NULL
                                        : !has_file(reader, folder, LOCKFILE);
    /* The list may be long, so it is asked last. */
    return shares_lockfile ||
           is_listed(uw_node_get(workspace, "members"), top, folder, uw_path_matches);
}

static UwCargoRoot *find_root(const Reader *reader, const char *folder, const UwNode *manifest)
{
    if (manifest == NULL || uw_node_get(manifest, "workspace") != NULL)
        return root_in(reader, folder);
    const char *pointer = uw_node_get_text(package_of(manifest), "workspace");
    g_autofree char *top = uw_path_join(folder, pointer != NULL ? pointer : "..");
    while (top != NULL) {
        const UwNode *workspace = uw_node_get(manifest_in(reader, top), "workspace");
        if (workspace != NULL && !is_excluded(workspace, top, folder))
            return root_in(reader, pointer != NULL || is_member(reader, workspace, top, folder)
                                       ? top
                                       : folder);
        g_autofree char *below = g_steal_pointer(&top);
        top = uw_path_join(below, "..");
    }
    return root_in(reader, folder);
}

static void read_manifest(const Reader *reader, const char *path, const char *folder)
{
    const UwNode *manifest = manifest_in(reader, folder);
    if (manifest != NULL && package_of(manifest) == NULL &&
        uw_node_get(manifest, "workspace") == NULL)
        uw_gaps_add(reader->files->reading->gaps, path,
                    "has neither [package] nor [workspace]; add one, or ignore the path");
    UwCargoRoot *root = find_root(reader, folder, manifest);
    UwWorkspace *member = root->workspace;
    if (strcmp(member->path, folder) != 0) {
        member = add_workspace(reader, path, manifest, root->manifest);
        uw_set_string(&member->root, root->workspace->path);
        member->lockfile = g_strdup(root->workspace->lockfile);
        g_ptr_array_add(root->members, member);
    }
    uw_cargo_add_declared(root, member, manifest);
}

/* A member may be in a submodule that is not checked out. */
static void check_members(const UwCargoRoot *root)
{
    UW_NODE_EACH (item, uw_node_at(root->manifest, "workspace", "members")) {
        if (item->text == NULL || strpbrk(item->text, "*?[") != NULL)
            continue;
        g_autofree char *folder = uw_path_join(root->workspace->path, item->text);
        g_autofree char *file = folder != NULL ? uw_path_join(folder, MANIFEST) : NULL;
        if (file == NULL || !uw_tree_has(root->reading->tree, file))
            uw_gaps_add(root->reading->gaps, root->workspace->manifest,
                        "the member `%s` has no Cargo.toml in this repository; check it out, or "
                        "remove it from `members`",
                        item->text);
    }
}

static void finish_root(UwCargoRoot *root)
{
    check_members(root);
    uw_cargo_add_remaining(root);
    g_autoptr(GPtrArray) sources = uw_cargo_config_all_sources(root->config);
    UwWorkspace *top = root->workspace;
    UW_EACH (UwWorkspace, member, root->members) {
        member->lists_transitive = root->lock != NULL;
        g_clear_pointer(&member->sources, g_ptr_array_unref);
        member->sources = g_ptr_array_ref(sources);
        /* What a top without a package holds must suit every member. */
        if (package_of(root->manifest) == NULL && member != top && member->floor != NULL &&
            (top->floor == NULL || !uw_cargo_supports_floor(top->floor, member->floor)))
            uw_set_string(&top->floor, member->floor);
    }
}

void uw_cargo_read(const UwReading *reading)
{
    g_auto(UwCargoFiles) files = uw_cargo_files_init(reading);
    g_autoptr(GPtrArray) roots = g_ptr_array_new_with_free_func(free_root);
    g_autoptr(GHashTable) by_folder = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {&files, roots, by_folder};
    UW_EACH (const char, path, reading->paths) {
        g_autofree char *folder = g_path_get_dirname(path);
        if (has_file(&reader, folder, ".cargo-checksum.json")) /* a vendored copy */
            continue;
        if (strcmp(uw_path_name(path), MANIFEST) == 0)
            read_manifest(&reader, path, folder);
        else if (!has_file(&reader, folder, MANIFEST))
            root_in(&reader, folder);
    }
    UW_EACH (UwCargoRoot, root, roots)
        finish_root(root);
}

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/tree/private.h"

#include <string.h>
#include <unistd.h>

#define LINK_LIMIT 16

static void free_entry(void *data)
{
    UwTreeEntry *entry = data;
    g_clear_pointer(&entry->content, g_bytes_unref);
    g_free(entry);
}

UwTree *uw_tree_new(UwTree *base)
{
    UwTree *tree = g_atomic_rc_box_new0(UwTree);
    tree->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry);
    tree->base = base != NULL ? uw_tree_ref(base) : NULL;
    tree->folder = -1;
    g_mutex_init(&tree->lock);
    return tree;
}

UwTreeEntry *uw_tree_add_entry(UwTree *tree, char *path, UwMode mode)
{
    UwTreeEntry *entry = g_new(UwTreeEntry, 1);
    *entry = (UwTreeEntry){.mode = mode};
    g_clear_pointer(&tree->paths, g_ptr_array_unref);
    g_hash_table_replace(tree->entries, path, entry);
    return entry;
}

void uw_tree_put(UwTree *tree, const char *path, GBytes *content)
{
    UwMode mode =
        uw_tree_mode(tree, path) == UW_MODE_EXECUTABLE ? UW_MODE_EXECUTABLE : UW_MODE_FILE;
    GBytes *held = content != NULL ? g_bytes_ref(content) : NULL;
    uw_tree_add_entry(tree, g_strdup(path), held != NULL ? mode : UW_MODE_ABSENT)->content = held;
}

/* Moves `*tree` down to the layer that decides about `path`. */
static const UwTreeEntry *find(UwTree **tree, const char *path)
{
    for (;; *tree = (*tree)->base) {
        const UwTreeEntry *entry = g_hash_table_lookup((*tree)->entries, path);
        if (entry != NULL || (*tree)->base == NULL)
            return entry;
    }
}

const GPtrArray *uw_tree_paths(UwTree *tree)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tree->lock);
    if (tree->paths != NULL)
        return tree->paths;
    tree->paths = g_ptr_array_new();
    const GPtrArray *below = tree->base != NULL ? uw_tree_paths(tree->base) : NULL;
    UW_EACH (char, path, below)
        if (!g_hash_table_contains(tree->entries, path))
            g_ptr_array_add(tree->paths, path);
    GHashTableIter entries;
    void *path = NULL;
    void *entry = NULL;
    g_hash_table_iter_init(&entries, tree->entries);
    while (g_hash_table_iter_next(&entries, &path, &entry))
        if (((UwTreeEntry *)entry)->mode != UW_MODE_ABSENT)
            g_ptr_array_add(tree->paths, path);
    uw_strings_sort(tree->paths);
    return tree->paths;
}

UwMode uw_tree_mode(UwTree *tree, const char *path)
{
    const UwTreeEntry *entry = find(&tree, path);
    if (tree->folder >= 0 && (entry == NULL || entry->mode == UW_MODE_FILE))
        return uw_tree_folder_mode(tree, path);
    return entry != NULL ? entry->mode : UW_MODE_ABSENT;
}

bool uw_tree_has(UwTree *tree, const char *path)
{
    const UwTreeEntry *entry = find(&tree, path);
    return (entry != NULL ? entry->mode : uw_tree_mode(tree, path)) != UW_MODE_ABSENT;
}

GBytes *uw_tree_read_entry(UwTree *tree, const char *path, size_t limit, GError **error)
{
    const UwTreeEntry *entry = find(&tree, path);
    if (tree->folder >= 0)
        return uw_tree_folder_read(tree, path, limit, error);
    if (entry == NULL || entry->mode == UW_MODE_ABSENT || entry->mode == UW_MODE_SUBMODULE)
        return uw_fail_null(error, UW_ERROR_MISSING, NULL, "there is no file %s", path);
    g_autoptr(GBytes) content = entry->content != NULL
                                    ? g_bytes_ref(entry->content)
                                    : uw_tree_commit_read(tree, entry, path, error);
    if (content == NULL || g_bytes_get_size(content) <= limit)
        return g_steal_pointer(&content);
    g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    return uw_fail_null(error, UW_ERROR_LIMIT, NULL, "%s is larger than the limit of %s", path,
                        most);
}

/* The length of the first part of `path` that is a link, or 0. */
static size_t first_link(UwTree *tree, const char *path)
{
    UwTree *layer = tree;
    const UwTreeEntry *whole = find(&layer, path);
    if (whole != NULL)
        return whole->mode == UW_MODE_LINK ? strlen(path) : 0;
    for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(path, (size_t)(slash - path));
        layer = tree;
        const UwTreeEntry *entry = find(&layer, folder);
        if (entry != NULL && entry->mode == UW_MODE_LINK)
            return (size_t)(slash - path);
    }
    return 0;
}

GBytes *uw_tree_read(UwTree *tree, const char *path, size_t limit, GError **error)
{
    g_autofree char *now = g_strdup(path);
    for (int hops = 0; now != NULL && hops < LINK_LIMIT; hops++) {
        size_t length = first_link(tree, now);
        if (length == 0)
            return uw_tree_read_entry(tree, now, limit, error);
        g_autofree char *link = g_strndup(now, length);
        g_autoptr(GBytes) target = uw_tree_read_entry(tree, link, PATH_MAX, error);
        if (target == NULL)
            return NULL;
        g_autofree char *folder = g_path_get_dirname(link);
        g_autofree char *start = uw_text_dup(target);
        g_autofree char *rest = g_strconcat(start, now + length, NULL);
        g_free(now);
        now = uw_path_join(folder, rest);
    }
    return uw_fail_null(error, UW_ERROR_REFUSED, NULL,
                        "%s is a link that leaves the repository or never ends", path);
}

static const UwTree *bottom(const UwTree *tree)
{
    while (tree->base != NULL)
        tree = tree->base;
    return tree;
}

const char *uw_tree_commit(const UwTree *tree)
{
    return bottom(tree)->commit;
}

const GPtrArray *uw_tree_unlisted(const UwTree *tree)
{
    return bottom(tree)->unlisted;
}

/* The mode and the hash that git would give the file. */
static char *identify(UwTree *tree, const char *path)
{
    UwTree *layer = tree;
    const UwTreeEntry *entry = find(&layer, path);
    git_oid blob = {0};
    if (entry != NULL && layer->repository != NULL) {
        blob = entry->blob;
    } else {
        g_autoptr(GBytes) content = uw_tree_read_entry(tree, path, G_MAXSIZE, NULL);
        uw_git_start();
        if (content != NULL)
            git_odb_hash(&blob, g_bytes_get_data(content, NULL), g_bytes_get_size(content),
                         GIT_OBJECT_BLOB);
    }
    return g_strdup_printf("%o %s", uw_tree_mode(tree, path), git_oid_tostr_s(&blob));
}

char *uw_tree_digest(UwTree *tree)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    const GPtrArray *paths = uw_tree_paths(tree);
    UW_EACH (const char, path, paths) {
        g_autofree char *identity = identify(tree, path);
        g_checksum_update(sum, (const guchar *)identity, -1);
        g_checksum_update(sum, (const guchar *)path, (gssize)strlen(path) + 1);
    }
    return g_strdup(g_checksum_get_string(sum));
}

static bool is_listed(UwTree *tree, const char *path)
{
    const UwTreeEntry *entry = find(&tree, path);
    return entry != NULL && entry->mode != UW_MODE_ABSENT;
}

static bool differs(UwTree *before, UwTree *after, const char *path)
{
    UwTree *before_layer = before;
    UwTree *after_layer = after;
    if (find(&before_layer, path) == find(&after_layer, path))
        return false;
    g_autofree char *old = identify(before, path);
    g_autofree char *new = identify(after, path);
    return strcmp(old, new) != 0;
}

GPtrArray *uw_tree_changes(UwTree *before, UwTree *after)
{
    GPtrArray *changes = uw_strings_new();
    const GPtrArray *old_paths = uw_tree_paths(before);
    const GPtrArray *new_paths = uw_tree_paths(after);
    UW_EACH (const char, path, old_paths)
        if (!is_listed(after, path) || differs(before, after, path))
            g_ptr_array_add(changes, g_strdup(path));
    UW_EACH (const char, path, new_paths)
        if (!is_listed(before, path))
            g_ptr_array_add(changes, g_strdup(path));
    uw_strings_sort(changes);
    return changes;
}

UwTree *uw_tree_ref(UwTree *tree)
{
    return g_atomic_rc_box_acquire(tree);
}

static void clear_tree(void *data)
{
    UwTree *tree = data;
    g_clear_pointer(&tree->paths, g_ptr_array_unref);
    g_clear_pointer(&tree->unlisted, g_ptr_array_unref);
    g_hash_table_unref(tree->entries);
    g_mutex_clear(&tree->lock);
    g_clear_pointer(&tree->base, uw_tree_unref);
    if (tree->folder >= 0)
        close(tree->folder);
    git_repository_free(tree->repository);
    g_free(tree->commit);
}

void uw_tree_unref(UwTree *tree)
{
    g_atomic_rc_box_release_full(tree, clear_tree);
}

#include "ecosystems/npm/lock.h"

#include "core/base/path.h"
#include "core/semver.h"

#include <string.h>

static bool refuse_binary(G_GNUC_UNUSED UwNpmLock *lock, G_GNUC_UNUSED GBytes *text, GError **error)
{
    return uw_fail(error, UW_ERROR_UNSUPPORTED,
                   "run `bun install --save-text-lockfile --lockfile-only` and commit bun.lock",
                   "Bun's binary lockfile cannot be read");
}

const UwNpmLockFormat uw_npm_lock_formats[] = {
    {"pnpm-lock.yaml", "pnpm", uw_npm_lock_read_pnpm},
    {"yarn.lock", "yarn", uw_npm_lock_read_yarn},
    {"bun.lock", "bun", uw_npm_lock_read_bun},
    {"npm-shrinkwrap.json", "npm", uw_npm_lock_read_npm},
    {"package-lock.json", "npm", uw_npm_lock_read_npm},
    {"bun.lockb", "bun", refuse_binary},
    {0},
};

const UwNpmLockFormat *uw_npm_lock_format(const char *path)
{
    const char *name = uw_path_name(path);
    for (const UwNpmLockFormat *format = uw_npm_lock_formats; format->file != NULL; format++)
        if (strcmp(format->file, name) == 0)
            return format;
    return NULL;
}

static guint hash_identity(const void *data)
{
    const UwNpmLocked *locked = data;
    return g_str_hash(locked->name) * 1000003 +
           (locked->version != NULL ? g_str_hash(locked->version) : locked->origin);
}

static gboolean same_identity(const void *left, const void *right)
{
    const UwNpmLocked *a = left;
    const UwNpmLocked *b = right;
    return a->origin == b->origin && strcmp(a->name, b->name) == 0 &&
           g_strcmp0(a->version, b->version) == 0;
}

static UwNpmLock *new_lock(const char *manager)
{
    UwNpmLock *lock = g_new(UwNpmLock, 1);
    *lock = (UwNpmLock){
        .manager = manager,
        .packages = g_ptr_array_new_with_free_func(g_free),
        .projects = g_hash_table_new(g_str_hash, g_str_equal),
        .slots = g_hash_table_new(g_str_hash, g_str_equal),
        .by_name =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .by_identity = g_hash_table_new(hash_identity, same_identity),
        .strings = g_string_chunk_new(4 * UW_KIB),
    };
    return lock;
}

void uw_npm_lock_free(UwNpmLock *lock)
{
    g_hash_table_unref(lock->projects);
    g_hash_table_unref(lock->slots);
    g_hash_table_unref(lock->by_name);
    g_hash_table_unref(lock->by_identity);
    g_ptr_array_unref(lock->packages);
    g_string_chunk_free(lock->strings);
    g_free(lock->first_unreadable);
    g_free(lock);
}

UwNpmLock *uw_npm_lock_read(UwTree *tree, const char *path, UwGaps *gaps)
{
    const UwNpmLockFormat *format = uw_npm_lock_format(path);
    g_autoptr(UwNpmLock) lock = new_lock(format->manager);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, &error);
    if (text == NULL || !format->read(lock, text, &error)) {
        if (uw_error_hint(error) != NULL || !uw_error_is(error, UW_ERROR_MALFORMED))
            uw_gaps_add_error(gaps, path, error);
        else
            uw_gaps_add(gaps, path, "%s; mend it, or write it anew with `%s install`",
                        error->message, format->manager);
        return NULL;
    }
    if (lock->unreadable > 0)
        uw_gaps_add(
            gaps, path, "no version can be read for `%s`%s; write it anew with `%s install`",
            lock->first_unreadable, lock->unreadable > 1 ? " and others" : "", format->manager);
    UW_EACH (UwNpmLocked, locked, lock->packages)
        locked->span = locked->version != NULL ? uw_text_find(text, locked->span, locked->version)
                                               : (UwSpan){0};
    return g_steal_pointer(&lock);
}

UwNpmLocked *uw_npm_lock_add(UwNpmLock *lock, const char *name, const char *version,
                             UwOrigin origin, UwSpan around)
{
    bool versioned = origin == UW_ORIGIN_REGISTRY;
    if (*name == '\0' || (versioned && (version == NULL || !uw_semver_is_valid(version)))) {
        if (lock->unreadable++ == 0)
            lock->first_unreadable = g_strdup(name);
        return NULL;
    }
    UwNpmLocked wanted = {name, versioned ? version + (*version == 'v') : NULL, origin, around};
    UwNpmLocked *locked = g_hash_table_lookup(lock->by_identity, &wanted);
    if (locked != NULL)
        return locked;
    locked = g_memdup2(&wanted, sizeof wanted);
    locked->name = g_string_chunk_insert(lock->strings, name);
    locked->version = versioned ? g_string_chunk_insert(lock->strings, wanted.version) : NULL;
    g_ptr_array_add(lock->packages, locked);
    g_hash_table_add(lock->by_identity, locked);
    GPtrArray *copies = g_hash_table_lookup(lock->by_name, name);
    if (copies == NULL) {
        copies = g_ptr_array_sized_new(1);
        g_hash_table_insert(lock->by_name, (void *)locked->name, copies);
    }
    g_ptr_array_add(copies, locked);
    return locked;
}

void uw_npm_lock_set_slot(UwNpmLock *lock, const char *slot, UwNpmLocked *locked)
{
    if (locked != NULL)
        g_hash_table_insert(lock->slots, g_string_chunk_insert(lock->strings, slot), locked);
}

static char *slot_in(const char *folder, const char *key)
{
    return strcmp(folder, ".") == 0 ? g_strconcat("node_modules/", key, NULL)
                                    : g_strconcat(folder, "/node_modules/", key, NULL);
}

void uw_npm_lock_install(UwNpmLock *lock, const char *folder, const char *key, UwNpmLocked *locked)
{
    g_autofree char *slot = slot_in(folder, key);
    uw_npm_lock_set_slot(lock, slot, locked);
}

void uw_npm_lock_add_project(UwNpmLock *lock, const char *folder)
{
    g_hash_table_add(lock->projects, g_string_chunk_insert(lock->strings, folder));
}

static UwNpmLocked *find_by_range(const UwNpmLock *lock, const char *key, const char *spec)
{
    g_autofree char *bare = g_strconcat(key, "@", spec, NULL);
    UwNpmLocked *locked = g_hash_table_lookup(lock->slots, bare);
    if (locked != NULL)
        return locked;
    g_autofree char *explicit = g_strconcat(key, "@npm:", *spec != '\0' ? spec : "*", NULL);
    return g_hash_table_lookup(lock->slots, explicit);
}

UwNpmLocked *uw_npm_lock_find(const UwNpmLock *lock, const char *folder, const char *key,
                              const char *spec)
{
    if (lock->layout == UW_NPM_LOCK_BY_RANGE)
        return find_by_range(lock, key, spec);
    g_autofree char *at = g_strdup(folder);
    for (;;) {
        g_autofree char *slot = slot_in(at, key);
        UwNpmLocked *locked = g_hash_table_lookup(lock->slots, slot);
        if (locked != NULL || lock->layout != UW_NPM_LOCK_HOISTED || strcmp(at, ".") == 0)
            return locked;
        g_autofree char *below = g_steal_pointer(&at);
        at = g_path_get_dirname(below);
    }
}

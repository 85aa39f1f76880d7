/* What two commits that someone else made amount to. */
#include "fix/upgrade/locker.h"
#include "fix/upgrade/record.h"
#include "fix/upgrade/screen.h"
#include "notice/inventory.h"

#include <string.h>

/* The nearest of `folders` above `path`, or ".". The caller owns it. */
static char *nearest(GHashTable *folders, const char *path)
{
    char *folder = g_path_get_dirname(path);
    while (!g_hash_table_contains(folders, folder) && strcmp(folder, ".") != 0) {
        g_autofree char *inner = folder;
        folder = g_path_get_dirname(inner);
    }
    return folder;
}

/* The tops of the installs that a changed file belongs to; all of them where there is none. */
static GPtrArray *touched_tops(const UwInventory *inventory, UwTree *base, UwTree *head)
{
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwWorkspace, workspace, inventory->workspaces)
        g_hash_table_add(folders, workspace->path);
    g_autoptr(GHashTable) touched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) paths = uw_tree_changes(base, head);
    bool any = false;
    UW_EACH (const char, path, paths) {
        char *folder = nearest(folders, path);
        any |= g_hash_table_contains(folders, folder);
        g_hash_table_add(touched, folder);
    }
    GPtrArray *tops = g_ptr_array_new();
    UW_EACH (const UwWorkspace, workspace, inventory->workspaces) {
        if (any && !g_hash_table_contains(touched, workspace->path))
            continue;
        const UwWorkspace *top = uw_upgrade_find_top(inventory, workspace);
        if (top != NULL && !g_ptr_array_find(tops, top, NULL))
            g_ptr_array_add(tops, (void *)top);
    }
    return tops;
}

/* A side with no lockfile gets one that grows from the other side's. */
static bool resolve_alike(UwContext *context, UwUpgrade *upgrade, const UwWorkspace *top,
                          GError **error)
{
    const UwManager *manager = uw_manager_for(top, NULL);
    if (manager == NULL || uw_upgrade_has_failed(upgrade) ||
        !uw_tree_has(upgrade->after, top->manifest))
        return true;
    g_autofree char *later = manager->lockfile(upgrade->after, top);
    const bool is_locked = uw_tree_has(upgrade->after, later);
    if (is_locked && top->lockfile != NULL)
        return true;
    g_autoptr(UwLocker) locker = uw_locker_new(context, upgrade->before, top, upgrade, error);
    if (locker == NULL || !uw_locker_settle_baseline(locker, upgrade->after, error))
        return false;
    if (is_locked || uw_upgrade_has_failed(upgrade))
        return true;
    uw_strings_add_once(upgrade->scratch, locker->lockfile);
    uw_locker_copy(locker, upgrade->before, upgrade->after);
    /* A side's own settings decide whether its manager may have credentials. */
    g_autoptr(UwLocker) own = uw_locker_new(context, upgrade->after, top, upgrade, error);
    if (own == NULL || !uw_locker_run(own, upgrade->after, error))
        return false;
    locker->complaint = g_steal_pointer(&own->complaint);
    locker->is_beyond = own->is_beyond;
    return locker->complaint == NULL || uw_locker_blame(locker, error);
}

static void list_upgraded(UwUpgrade *upgrade)
{
    const UwInventory *before = upgrade->before_inventory;
    g_autoptr(GHashTable) declared = uw_upgrade_index(before);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (const UwDependency, now, upgrade->after_inventory->dependencies) {
        const UwDependency *was = uw_upgrade_find_declared(declared, now);
        const char *from = was != NULL ? was->version : NULL;
        if (!now->direct || now->version == NULL || g_strcmp0(from, now->version) == 0)
            continue;
        const UwWorkspace *workspace = was != NULL
                                           ? was->workspace
                                           : uw_upgrade_find_workspace(before, now->workspace)
                                                 ?: uw_upgrade_find_top(before, now->workspace);
        if (workspace != NULL &&
            g_hash_table_add(seen, g_strjoin("\n", workspace->manifest, now->name, NULL)))
            uw_upgrade_add(upgrade, workspace, now->name, from, now->version);
    }
}

/* Where no direct package moved, the transitive ones that did are what the checks must load. */
static void list_transitive(UwUpgrade *upgrade, const UwWorkspace *top)
{
    if (top == NULL)
        return;
    UW_EACH (const UwUpgraded, upgraded, upgrade->upgraded)
        if (uw_upgrade_same_install(upgraded->workspace, top))
            return;
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (const UwDependency, was, upgrade->before_inventory->dependencies) {
        if (was->version == NULL || !uw_upgrade_same_install(was->workspace, top))
            continue;
        g_hash_table_insert(earlier, was->name, was->version);
        g_hash_table_add(seen, g_strjoin("\n", was->name, was->version, NULL));
    }
    UW_EACH (const UwDependency, now, upgrade->after_inventory->dependencies) {
        const char *from = g_hash_table_lookup(earlier, now->name);
        if (from != NULL && now->version != NULL && uw_upgrade_same_install(now->workspace, top) &&
            g_hash_table_add(seen, g_strjoin("\n", now->name, now->version, NULL)))
            uw_upgrade_add(upgrade, top, now->name, from, now->version);
    }
}

UwUpgrade *uw_upgrade_between(UwContext *context, UwTree *base, UwTree *head,
                              const UwConfig *config, UwGaps *gaps, GError **error)
{
    g_autoptr(UwUpgrade) upgrade = uw_upgrade_new(base);
    upgrade->after = uw_tree_new(head);
    g_autoptr(UwGaps) read_again = uw_gaps_new();
    g_autoptr(UwInventory) inventory = uw_inventory_read(context, base, config, NULL, read_again);
    g_autoptr(GPtrArray) tops = touched_tops(inventory, base, head);
    UW_EACH (const UwWorkspace, top, tops)
        if (!resolve_alike(context, upgrade, top, error))
            return NULL;
    uw_upgrade_read_back(upgrade, context, config, NULL, tops, gaps);
    list_upgraded(upgrade);
    UW_EACH (const UwWorkspace, top, tops)
        list_transitive(upgrade, uw_upgrade_find_top(upgrade->before_inventory, top));
    UW_EACH (const UwWorkspace, top, uw_upgrade_has_failed(upgrade) ? NULL : tops)
        uw_upgrade_remark_on_rest(upgrade, top);
    uw_screen_new(upgrade, context, NULL, gaps);
    uw_screen_baseline(upgrade, context, gaps);
    return g_steal_pointer(&upgrade);
}

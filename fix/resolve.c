#include "fix/resolve.h"

#include "core/base/interrupt.h"
#include "fix/upgrade/locker.h"
#include "fix/upgrade/record.h"
#include "notice/inventory.h"

#define UNLISTED "the transitive packages could not be listed, so their advisories were not checked"

static bool is_blind(const UwWorkspace *workspace, const UwConfig *config)
{
    return !workspace->lists_transitive && !uw_config_ignores(config, workspace->manifest);
}

static bool settle(UwContext *context, UwUpgrade *upgrade, const UwWorkspace *top, GError **error)
{
    if (context->settings->offline)
        return uw_fail(error, UW_ERROR_REFUSED, "leave out --offline",
                       "the package manager needs the network");
    g_autoptr(UwLocker) locker = uw_locker_new(context, upgrade->before, top, upgrade, error);
    if (locker == NULL)
        return false;
    /* What git ignores may be stale. */
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)uw_tree_paths(upgrade->before),
                                          locker->lockfile, g_str_equal, NULL))
        uw_tree_put(upgrade->before, locker->lockfile, NULL);
    if (!uw_locker_settle_baseline(locker, upgrade->before, error))
        return false;
    g_clear_pointer(&upgrade->baseline_failure, g_free);
    return locker->complaint == NULL || uw_fail(error, UW_ERROR_MALFORMED, NULL, "%s says: %s",
                                                locker->rig->manager->name, locker->complaint);
}

/* Gives the upgrade's `before` its scratch lockfiles. `told` gets each top that has a gap. */
static bool settle_all(UwContext *context, UwUpgrade *upgrade, const UwConfig *config,
                       const UwEcosystem *only, GPtrArray *told, UwGaps *gaps, GError **error)
{
    g_autoptr(UwGaps) read_again = uw_gaps_new();
    upgrade->before_inventory =
        uw_inventory_read(context, upgrade->before, config, only, read_again);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    UW_EACH (const UwWorkspace, workspace, upgrade->before_inventory->workspaces) {
        const UwWorkspace *top = is_blind(workspace, config)
                                     ? uw_upgrade_find_top(upgrade->before_inventory, workspace)
                                     : NULL;
        g_autoptr(GError) failure = NULL;
        if (top == NULL || !g_hash_table_add(seen, (void *)top) ||
            settle(context, upgrade, top, &failure))
            continue;
        if (!uw_interrupt_check(error))
            return false;
        g_prefix_error(&failure, UNLISTED ": ");
        uw_gaps_add_error(gaps, top->manifest, failure);
        g_ptr_array_add(told, (void *)top);
    }
    return true;
}

static void hide_scratch(UwInventory *inventory, const GPtrArray *scratch)
{
    UW_EACH (UwDependency, dependency, inventory->dependencies) {
        if (uw_strings_has(scratch, dependency->manifest))
            uw_set_string(&dependency->manifest, dependency->workspace->manifest);
        if (dependency->place.path != NULL && uw_strings_has(scratch, dependency->place.path))
            uw_set_string(&dependency->place.path, NULL);
    }
    UW_EACH (UwWorkspace, workspace, inventory->workspaces)
        if (workspace->lockfile != NULL && uw_strings_has(scratch, workspace->lockfile))
            uw_set_string(&workspace->lockfile, NULL);
}

UwScan *uw_scan_resolved(UwContext *context, UwTree *tree, const UwConfig *config,
                         const UwFocus *focus, UwGaps *gaps, GError **error)
{
    g_autoptr(UwUpgrade) upgrade = uw_upgrade_new(tree);
    g_autoptr(GPtrArray) told = g_ptr_array_new();
    if (!settle_all(context, upgrade, config, focus ? focus->ecosystem : NULL, told, gaps, error))
        return NULL;
    UwScan *scan = uw_scan(context, upgrade->before, config, focus, gaps, error);
    if (scan == NULL)
        return NULL;
    hide_scratch(scan->inventory, upgrade->scratch);
    scan->resolved = uw_tree_ref(upgrade->before);
    scan->scratch = g_ptr_array_ref(upgrade->scratch);
    UW_EACH (const UwWorkspace, workspace, scan->inventory->workspaces)
        if (is_blind(workspace, config) && !uw_upgrade_is_among(workspace, told))
            uw_gaps_add(gaps, workspace->manifest, UNLISTED);
    return scan;
}

UwScan *uw_scan_again(UwContext *context, const UwScan *earlier, const UwConfig *config,
                      const UwFocus *focus, UwGaps *gaps, GError **error)
{
    UwScan *scan = uw_scan(context, earlier->resolved, config, focus, gaps, error);
    if (scan != NULL)
        hide_scratch(scan->inventory, earlier->scratch);
    return scan;
}

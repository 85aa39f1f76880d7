#include "fix/upgrade/audit.h"

#include "fix/upgrade/record.h"

#include <string.h>

static void add_force(GArray *forces, const UwMove *move, const char *from)
{
    const UwForce force = {move->name, from, move->to};
    for (unsigned i = 0; i < forces->len; i++)
        if (g_array_index(forces, UwForce, i).name == move->name &&
            g_strcmp0(g_array_index(forces, UwForce, i).from, from) == 0)
            return;
    if (from != NULL && strcmp(from, move->to) != 0)
        g_array_append_val(forces, force);
}

GArray *uw_audit_forces(const UwChange *change, const UwWorkspace *top)
{
    GArray *forces = g_array_new(false, false, sizeof(UwForce));
    UW_EACH (const UwMove, move, change->moves) {
        bool is_here = false;
        UW_EACH (const UwDependency, dependency, move->dependencies) {
            if (!uw_upgrade_same_install(dependency->workspace, top))
                continue;
            is_here = true;
            if (!dependency->direct)
                add_force(forces, move, dependency->version);
        }
        UW_EACH (const char, version, is_here ? move->vulnerable : NULL)
            add_force(forces, move, version);
    }
    return forces;
}

GArray *uw_audit_targets(const UwChange *change, const UwWorkspace *top)
{
    GArray *targets = g_array_new(false, false, sizeof(UwForce));
    UW_EACH (const UwMove, move, change->moves) {
        bool is_here = false;
        UW_EACH (const UwDependency, dependency, move->dependencies)
            is_here |= uw_upgrade_same_install(dependency->workspace, top);
        if (is_here)
            g_array_append_vals(
                targets,
                &(UwForce){move->name, move->from, move->to, .new_name = uw_move_new_name(move)},
                1);
    }
    return targets;
}

/* The versions that the install has of a package, as strings. */
static GPtrArray *copies_of(const UwInventory *inventory, const UwWorkspace *top, const char *name)
{
    GPtrArray *versions = uw_strings_new();
    UW_EACH (const UwDependency, dependency, inventory->dependencies)
        if (dependency->version != NULL && strcmp(dependency->name, name) == 0 &&
            uw_upgrade_same_install(dependency->workspace, top))
            uw_strings_add_once(versions, dependency->version);
    return versions;
}

static void fail_for_copy(const UwLocker *locker, const UwMove *move, const char *version,
                          const char *fault)
{
    g_autoptr(GBytes) text =
        uw_tree_read(locker->upgrade->after, locker->lockfile, UW_LOCKFILE_LIMIT, NULL);
    const UwForce force = {move->name, version, move->to};
    const UwManager *manager = locker->rig->manager;
    g_autofree char *holder = text && manager->holder ? manager->holder(text, &force) : NULL;
    uw_upgrade_fail(locker->upgrade, "%s holds `%s` %s, which %s%s%s.", locker->lockfile,
                    move->name, version, fault, holder != NULL ? ": " : "", holder ?: "");
}

static void check_vulnerable(const UwLocker *locker, const UwMove *move, const GPtrArray *copies)
{
    UW_EACH (const char, version, copies)
        if (uw_upgrade_is_unfixed(locker->upgrade, move, locker->rig->workspace, version))
            fail_for_copy(locker, move, version,
                          uw_strings_has(move->vulnerable, version) ? "is still vulnerable"
                                                                    : "is below the fix");
}

/* The version that a dependency has become. A parent may take a transitive one past its fix, or
 * drop it, which gives NULL. */
static const char *landing(const UwLocker *locker, const UwMove *move,
                           const UwDependency *dependency, const GPtrArray *copies)
{
    if (dependency->direct || move->vulnerable->len == 0 || uw_strings_has(copies, move->to) ||
        uw_upgrade_has_failed(locker->upgrade))
        return move->to;
    const UwVersioning *versioning = dependency->workspace->ecosystem->versioning;
    const char *lowest = NULL;
    UW_EACH (const char, version, copies)
        if (versioning->compare(version, move->to) > 0 &&
            (lowest == NULL || versioning->compare(version, lowest) < 0))
            lowest = version;
    if (lowest != NULL)
        uw_upgrade_remark(locker->upgrade, "`%s` goes past %s, to %s, which a parent asks for.",
                          move->name, move->to, lowest);
    else
        uw_upgrade_remark(locker->upgrade, "Nothing needs `%s` %s any more.", move->name,
                          dependency->version);
    return lowest;
}

typedef struct {
    const UwLocker *locker;
    GHashTable *before, *after; /* from uw_upgrade_index */
} Audit;

static void check_target(const Audit *audit, const UwMove *move, const UwDependency *dependency,
                         const GPtrArray *copies, const char *to)
{
    const UwLocker *locker = audit->locker;
    UwDependency renamed = *dependency;
    renamed.name = (char *)uw_move_new_name(move) ?: dependency->name;
    const UwDependency *now = uw_upgrade_find_declared(audit->after, &renamed);
    const bool is_own = dependency->direct && !dependency->follows;
    /* A manifest that the install leaves out locks nothing, and no check will load its package. */
    if (now != NULL && now->version == NULL && now->workspace->lockfile == NULL && copies->len == 0)
        return;
    if (!dependency->direct && uw_strings_has(copies, dependency->version))
        fail_for_copy(locker, move, dependency->version, "was to move");
    else if (is_own ? now == NULL || g_strcmp0(now->version, move->to) != 0
                    : copies->len > 0 && to != NULL && !uw_strings_has(copies, to))
        uw_upgrade_fail(locker->upgrade, "%s did not lock `%s` at %s for %s.",
                        locker->rig->manager->name, move->name, move->to,
                        dependency->workspace->manifest);
}

static void note_upgraded(const Audit *audit, const UwMove *move, const UwDependency *dependency,
                          const char *to)
{
    UwUpgrade *upgrade = audit->locker->upgrade;
    const UwWorkspace *workspace =
        uw_upgrade_find_workspace(upgrade->before_inventory, dependency->workspace);
    const char *name = uw_move_new_name(move) ?: move->name;
    UW_EACH (const UwUpgraded, upgraded, upgrade->upgraded)
        if (upgraded->workspace == workspace && strcmp(upgraded->name, name) == 0)
            return;
    const UwDependency *was = uw_upgrade_find_declared(audit->before, dependency) ?: dependency;
    if (workspace != NULL && to != NULL)
        uw_upgrade_add(upgrade, workspace, name, was->version ?: move->from, to);
    if (g_strcmp0(was->version, move->to) == 0 &&
        uw_strings_has(upgrade->scratch, audit->locker->lockfile))
        uw_upgrade_remark(upgrade, "With no lockfile, %s already installs `%s` %s.",
                          dependency->workspace->manifest, move->name, move->to);
}

static bool mentions(UwTree *tree, const char *path, const char *text)
{
    g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, NULL);
    return bytes != NULL && g_bytes_get_size(bytes) > 0 &&
           memmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), text, strlen(text));
}

/* The operator's mirror may be out of everyone else's reach. */
static void remark_on_registries(const UwLocker *locker)
{
    UwUpgrade *upgrade = locker->upgrade;
    UW_EACH (const char, url, locker->rig->network.urls)
        if (mentions(upgrade->after, locker->lockfile, url) &&
            !mentions(upgrade->before, locker->lockfile, url))
            uw_upgrade_remark(upgrade, "%s now downloads from `%s`, which it did not name before.",
                              locker->lockfile, url);
}

void uw_audit_install(const UwLocker *locker, const UwChange *change)
{
    UwUpgrade *upgrade = locker->upgrade;
    const UwWorkspace *top = locker->rig->workspace;
    const bool resolved = !uw_upgrade_has_failed(upgrade);
    g_autoptr(GHashTable) before = uw_upgrade_index(upgrade->before_inventory);
    g_autoptr(GHashTable) after = uw_upgrade_index(upgrade->after_inventory);
    const Audit audit = {locker, before, after};
    UW_EACH (const UwMove, move, change->moves) {
        g_autoptr(GPtrArray) copies = copies_of(upgrade->after_inventory, top, move->name);
        if (move->vulnerable->len > 0)
            check_vulnerable(locker, move, copies);
        UW_EACH (const UwDependency, dependency, move->dependencies) {
            if (!uw_upgrade_same_install(dependency->workspace, top))
                continue;
            const char *to = landing(locker, move, dependency, copies);
            check_target(&audit, move, dependency, copies, to);
            note_upgraded(&audit, move, dependency, to);
        }
    }
    if (resolved)
        uw_upgrade_remark_on_rest(upgrade, top);
    if (resolved && !uw_strings_has(upgrade->scratch, locker->lockfile))
        remark_on_registries(locker);
}

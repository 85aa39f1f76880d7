#include "fix/upgrade/cool.h"

#include "fix/upgrade/record.h"
#include "fix/upgrade/screen.h"
#include "notice/inventory.h"

#include <string.h>

#define MOST_ROUNDS 3 /* an older version may bring young ones of its own */

typedef struct {
    UwContext *context;
    const UwDependency *dependency;
    UwLookUp query;
    UwAsker *asker;
    UwPackage *package;
    UwRelease *release;
} Newcomer;

static void free_newcomer(void *data)
{
    Newcomer *newcomer = data;
    uw_asker_free(newcomer->asker);
    g_clear_pointer(&newcomer->package, uw_package_unref);
    g_free(newcomer);
}

static void date_step(UwAsker *asker, void *data)
{
    Newcomer *newcomer = data;
    const UwLookUp *query = &newcomer->query;
    if (newcomer->package == NULL)
        newcomer->package = uw_registry_look_up(newcomer->context, asker, query, NULL);
    if (newcomer->package != NULL)
        newcomer->release = uw_registry_find(query->ecosystem, newcomer->package, query->version);
    if (newcomer->release != NULL)
        uw_registry_describe(asker, query, newcomer->package, newcomer->release, NULL);
}

static GPtrArray *list_newcomers(const UwLocker *locker, UwContext *context, const UwChange *change,
                                 const UwInventory *before, const UwInventory *after)
{
    g_autoptr(GPtrArray) tops = g_ptr_array_new();
    g_ptr_array_add(tops, (void *)locker->rig->workspace);
    g_autoptr(GPtrArray) gained = uw_upgrade_list_versions(tops, after, before);
    GPtrArray *newcomers = g_ptr_array_new_with_free_func(free_newcomer);
    UW_EACH (const UwDependency, dependency, gained) {
        if (dependency->direct || uw_change_moves(change, dependency->name))
            continue;
        const Newcomer start = {context, dependency,
                                uw_inventory_query(dependency, dependency->version),
                                uw_asker_new(context->http)};
        Newcomer *newcomer = g_memdup2(&start, sizeof start);
        g_ptr_array_add(newcomers, newcomer);
        uw_asker_start(newcomer->asker, date_step, newcomer);
    }
    uw_http_wait(context->http);
    return newcomers;
}

static bool is_young(const UwLocker *locker, const Newcomer *newcomer)
{
    return newcomer->release != NULL && newcomer->release->published > locker->preferred;
}

/* They borrow from `newcomers`. */
static GArray *list_forces(const UwLocker *locker, const UwUpgrading *job,
                           const GPtrArray *newcomers)
{
    GArray *forces = g_array_new(false, false, sizeof(UwForce));
    UW_EACH (const Newcomer, each, newcomers) {
        const UwRelease *oldest = is_young(locker, each) ? uw_package_at(each->package, 0) : NULL;
        for (UwRelease *older = each->release; oldest != NULL && older > oldest;) {
            older--;
            if (each->query.ecosystem->versioning->is_breaking(older->version, each->query.version))
                break;
            if (uw_release_is_routine(job, each->dependency, &each->query, each->package, older)) {
                g_array_append_vals(
                    forces, &(UwForce){each->query.name, each->query.version, older->version}, 1);
                break;
            }
        }
    }
    return forces;
}

/* `moved` says whether the lockfile changed. One that does not resolve is left as it was. */
static bool move_back(UwLocker *locker, const GArray *forces, bool *moved, GError **error)
{
    UwTree *after = locker->upgrade->after;
    g_autoptr(UwTree) tree = uw_tree_new(after);
    if (!uw_locker_draft(locker, tree, forces, error) ||
        (locker->complaint == NULL && !uw_locker_run(locker, tree, error)))
        return false;
    g_autoptr(GPtrArray) changes = uw_tree_changes(after, tree);
    *moved = locker->complaint == NULL && changes->len > 0;
    g_clear_pointer(&locker->complaint, g_free);
    if (*moved)
        uw_locker_copy(locker, tree, after);
    return true;
}

static void name_the_young(const UwLocker *locker, const GPtrArray *newcomers)
{
    UW_EACH (const Newcomer, each, newcomers)
        if (is_young(locker, each) || each->release == NULL || each->release->published == 0)
            uw_upgrade_remark(
                locker->upgrade, "The change brings in `%s` %s, which %s the cooldown.",
                each->query.name, each->query.version,
                is_young(locker, each) ? "is younger than" : "has no date to hold against");
}

bool uw_cool_down(UwLocker *locker, const UwUpgrading *job, const UwChange *change, GError **error)
{
    UwUpgrade *upgrade = locker->upgrade;
    const UwManager *manager = locker->rig->manager;
    if (!locker->rig->setup->ignores_before || locker->preferred == 0 ||
        uw_upgrade_has_failed(upgrade))
        return true;
    g_autoptr(UwGaps) read_again = uw_gaps_new();
    g_autoptr(UwInventory) before = uw_inventory_read(job->context, upgrade->before, job->config,
                                                      change->ecosystem, read_again);
    const int rounds = manager->force != NULL || manager->forces_by_override ? MOST_ROUNDS : 0;
    bool moved = true;
    for (int round = 0; moved; round++) {
        g_autoptr(UwInventory) after = uw_inventory_read(job->context, upgrade->after, job->config,
                                                         change->ecosystem, read_again);
        g_autoptr(GPtrArray) newcomers =
            list_newcomers(locker, job->context, change, before, after);
        g_autoptr(GArray) forces = list_forces(locker, job, round < rounds ? newcomers : NULL);
        moved = false;
        if (forces->len > 0 && !move_back(locker, forces, &moved, error))
            return false;
        if (!moved)
            name_the_young(locker, newcomers);
    }
    return true;
}

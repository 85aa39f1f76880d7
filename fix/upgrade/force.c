/* A transitive security fix takes the least force that works: the lockfile alone, then a newer
 * parent, then an override. */
#include "fix/upgrade/make.h"
#include "fix/upgrade/record.h"
#include "fix/upgrade/screen.h"
#include "notice/inventory.h"

#include <string.h>

#define MOST_PARENTS 4 /* each costs an attempt */
#define MOST_GENERATIONS 4

typedef struct {
    UwUpgrade *upgrade;
    UwGaps *gaps;
} Attempt;

static void free_attempt(Attempt *attempt)
{
    g_clear_pointer(&attempt->upgrade, uw_upgrade_free);
    uw_gaps_free(attempt->gaps);
    g_free(attempt);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, free_attempt)

static Attempt *try_change(const UwUpgrading *job, const UwChange *change, const GArray *overridden,
                           GError **error)
{
    g_autoptr(Attempt) attempt = g_memdup2(&(Attempt){NULL, uw_gaps_new()}, sizeof(Attempt));
    attempt->upgrade = uw_upgrade_attempt(job, change, overridden, attempt->gaps, error);
    return attempt->upgrade != NULL ? g_steal_pointer(&attempt) : NULL;
}

static bool works(const Attempt *attempt)
{
    return attempt != NULL && !uw_upgrade_has_failed(attempt->upgrade) &&
           attempt->upgrade->edits->len > 0;
}

/* The UwStuck of an attempt. With no edit to commit, a copy that moved in a scratch lockfile is
 * stuck all the same. */
static GArray *list_stuck(const UwUpgrade *upgrade, const UwChange *change)
{
    GArray *stuck = g_array_new(false, false, sizeof(UwStuck));
    const UwInventory *inventory =
        upgrade->edits->len > 0 ? upgrade->after_inventory : upgrade->before_inventory;
    UW_EACH (const UwMove, move, upgrade->baseline_failure == NULL ? change->moves : NULL) {
        UW_EACH (const UwDependency, copy, move->vulnerable->len ? inventory->dependencies : NULL) {
            if ((copy->direct && !copy->follows) || copy->version == NULL ||
                strcmp(copy->name, move->name) != 0 ||
                !uw_upgrade_is_unfixed(upgrade, move, copy->workspace, copy->version))
                continue;
            const UwWorkspace *top = uw_upgrade_find_top(inventory, copy->workspace);
            if (top != NULL)
                g_array_append_vals(
                    stuck,
                    &(UwStuck){top,
                               {move->name, copy->version, move->to, .failure = upgrade->failure}},
                    1);
        }
    }
    return stuck;
}

/* The manager's words for who holds the copy, or NULL. The caller owns them. */
static char *holder_of(UwTree *tree, const UwStuck *stuck)
{
    const UwManager *manager = uw_manager_for(stuck->top, NULL);
    if (manager == NULL || manager->holder == NULL)
        return NULL;
    g_autofree char *path = manager->lockfile(tree, stuck->top);
    g_autoptr(GBytes) lockfile = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, NULL);
    return lockfile != NULL ? manager->holder(lockfile, &stuck->force) : NULL;
}

/* The dependencies of one install that a holder's words name. The list borrows them. */
static GPtrArray *find_named(const UwInventory *inventory, const UwWorkspace *top,
                             const char *words)
{
    GPtrArray *found = g_ptr_array_new();
    g_auto(GStrv) parts = g_regex_split_simple("^`([^`]+)` (\\S+)", words ?: "", G_REGEX_RAW, 0);
    UW_EACH (UwDependency, each, g_strv_length(parts) > 2 ? inventory->dependencies : NULL)
        if (each->origin == UW_ORIGIN_REGISTRY && strcmp(each->name, parts[1]) == 0 &&
            g_strcmp0(each->version, parts[2]) == 0 &&
            uw_upgrade_same_install(each->workspace, top))
            g_ptr_array_add(found, each);
    return found;
}

/* The newest release that a routine upgrade with no break could take, or NULL. */
static const UwRelease *newest_compatible(const UwUpgrading *job, const UwDependency *parent,
                                          const UwLookUp *query, UwPackage *package)
{
    const UwVersioning *versioning = query->ecosystem->versioning;
    for (size_t i = package->releases->len; i-- > 0;) {
        UwRelease *release = uw_package_at(package, i);
        if (versioning->compare(release->version, parent->version) <= 0)
            break;
        if (!versioning->is_breaking(parent->version, release->version) &&
            (versioning->succeeds == NULL ||
             versioning->succeeds(parent->version, release->version)) &&
            uw_release_is_routine(job, parent, query, package, release))
            return release;
    }
    return NULL;
}

static void add_move(UwChange *change, const char *from, UwPackage *package,
                     const UwRelease *target, GPtrArray *dependencies)
{
    const UwDependency *first = dependencies->pdata[0];
    UwMove *move = uw_change_add_move(change, first->name, from, package, target);
    g_ptr_array_extend(move->dependencies, dependencies, NULL, NULL);
}

/* Adds a move for the nearest ancestor of a stuck copy that has a newer release and has not had its
 * turn. `base` is the first attempt, whose dependencies the move borrows. False if there is none.
 */
static bool add_ancestor(const UwUpgrading *job, const UwUpgrade *base, UwTree *tree, UwStuck stuck,
                         UwChange *wider)
{
    g_autofree char *wanted = NULL;
    for (int generation = 0; generation < MOST_GENERATIONS; generation++) {
        g_autofree char *words = holder_of(generation == 0 ? tree : base->before, &stuck);
        g_autoptr(GPtrArray) copies = find_named(base->before_inventory, stuck.top, words);
        const UwDependency *parent = uw_each_at(copies, 0);
        if (parent == NULL)
            return false;
        const UwLookUp query = uw_inventory_query(parent, parent->version);
        g_autoptr(UwPackage) package = uw_registry_fetch(job->context, &query, NULL);
        if (package == NULL || package->releases->len == 0)
            return false;
        const UwRelease *release = uw_change_moves(wider, parent->name)
                                       ? NULL
                                       : newest_compatible(job, parent, &query, package);
        g_free(wanted);
        wanted = g_strdup((release ?: uw_package_at(package, package->releases->len - 1))->version);
        stuck.force = (UwForce){parent->name, parent->version, wanted};
        g_autofree char *above = parent->direct ? NULL : holder_of(base->before, &stuck);
        if (release != NULL && above == NULL) {
            add_move(wider, parent->version, package, release, copies);
            return true;
        }
    }
    return false;
}

static UwChange *copy_change(const UwChange *change)
{
    UwChange *copy = uw_change_new(change->ecosystem);
    copy->kind = change->kind;
    g_ptr_array_extend(copy->advisories, change->advisories, NULL, NULL);
    UW_EACH (const UwMove, move, change->moves) {
        add_move(copy, move->from, move->package, move->target, move->dependencies);
        const UwMove *added = copy->moves->pdata[copy->moves->len - 1];
        UW_EACH (const char, version, move->vulnerable)
            g_ptr_array_add(added->vulnerable, g_strdup(version));
    }
    return copy;
}

/* In both of these, NULL with no error means that this much force does not help. */
static Attempt *move_parents(const UwUpgrading *job, const UwChange *change, const Attempt *first,
                             GError **error)
{
    g_autoptr(UwChange) wider = copy_change(change);
    g_autoptr(Attempt) last = NULL;
    for (int count = 0; count < MOST_PARENTS && !works(last); count++) {
        const UwUpgrade *upgrade = (last ?: first)->upgrade;
        g_autoptr(GArray) stuck = list_stuck(upgrade, change);
        if (stuck->len == 0 || !add_ancestor(job, first->upgrade, upgrade->after,
                                             g_array_index(stuck, UwStuck, 0), wider))
            return NULL;
        g_clear_pointer(&last, free_attempt);
        if ((last = try_change(job, wider, NULL, error)) == NULL)
            return NULL;
    }
    if (!works(last))
        return NULL;
    for (unsigned i = change->moves->len; i < wider->moves->len; i++) {
        const UwMove *move = wider->moves->pdata[i];
        uw_upgrade_remark(last->upgrade,
                          "`%s` moves from %s to %s too, since it held the fix back.", move->name,
                          move->from, move->to);
    }
    return g_steal_pointer(&last);
}

static bool can_override(const UwUpgrade *upgrade, const UwStuck *stuck)
{
    const UwManager *manager = uw_manager_for(stuck->top, NULL);
    g_autoptr(UwTree) trial = uw_tree_new(upgrade->before);
    UwForce force = stuck->force;
    force.is_overridden = true;
    return manager != NULL && manager->override != NULL &&
           manager->override(trial, stuck->top, &force);
}

static Attempt * override(const UwUpgrading *job, const UwChange *change, const Attempt *first,
                          const GArray *stuck, GError **error)
{
    for (unsigned i = 0; i < stuck->len; i++)
        if (!can_override(first->upgrade, &g_array_index(stuck, UwStuck, i)))
            return NULL;
    g_autoptr(Attempt) attempt = try_change(job, change, stuck, error);
    if (!works(attempt))
        return NULL;
    for (unsigned i = 0; i < stuck->len; i++) {
        const UwStuck *copy = &g_array_index(stuck, UwStuck, i);
        g_autofree char *holder = holder_of(first->upgrade->after, copy);
        uw_upgrade_remark(attempt->upgrade,
                          "An override makes `%s` %s, since %s and no compatible upgrade lifts "
                          "that. Its parent may never have been tested with this version. Remove "
                          "the override once the parent asks for the fix itself.",
                          copy->force.name, copy->force.to, holder ?: "a parent asks for less");
    }
    return g_steal_pointer(&attempt);
}

/* Adds to the failure who holds the copy, and why no more force was used. */
static void explain(UwUpgrade *upgrade, const UwStuck *stuck)
{
    g_autofree char *holder = holder_of(upgrade->after, stuck);
    if (upgrade->failure == NULL || holder == NULL)
        return;
    g_autofree char *failure = upgrade->failure;
    g_autofree char *held = g_strdup_printf(" `%s` is held back: %s.", stuck->force.name, holder);
    upgrade->failure = g_strdup_printf(
        "%s%s%s No compatible upgrade of a parent lifts that, and %s has no override that does.",
        failure, g_str_has_suffix(failure, ".") ? "" : ".", strstr(failure, holder) ? "" : held,
        stuck->top->manager);
}

/* An attempt that Upwright cannot make leaves the first one to speak. */
static bool is_fatal(GError **failure)
{
    if (uw_error_is(*failure, UW_ERROR_UNSUPPORTED))
        g_clear_error(failure);
    return *failure != NULL;
}

static Attempt *least_force(const UwUpgrading *job, const UwChange *change, GError **error)
{
    g_autoptr(Attempt) first = try_change(job, change, NULL, error);
    if (first == NULL || works(first))
        return g_steal_pointer(&first);
    g_autoptr(GArray) stuck = list_stuck(first->upgrade, change);
    g_autoptr(GError) failure = NULL;
    Attempt *better = stuck->len > 0 ? move_parents(job, change, first, &failure) : NULL;
    if (better == NULL && stuck->len > 0 && !is_fatal(&failure))
        better = override(job, change, first, stuck, &failure);
    if (better == NULL && stuck->len > 0)
        explain(first->upgrade, &g_array_index(stuck, UwStuck, 0));
    if (!is_fatal(&failure))
        return better ?: g_steal_pointer(&first);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

UwUpgrade *uw_upgrade_make(UwContext *context, UwTree *tree, const UwConfig *config,
                           const UwChange *change, UwGaps *gaps, GError **error)
{
    g_autoptr(Attempt) attempt = least_force(&(UwUpgrading){context, tree, config}, change, error);
    if (attempt == NULL)
        return NULL;
    uw_gaps_merge(gaps, attempt->gaps);
    if (!works(attempt) && !uw_upgrade_has_failed(attempt->upgrade))
        return uw_fail_null(error, UW_ERROR_USAGE, "commit a lockfile, so that a version can move",
                            "no file has to change for `%s` %s", uw_change_lead(change)->name,
                            uw_change_lead(change)->to);
    uw_screen_baseline(attempt->upgrade, context, gaps);
    return g_steal_pointer(&attempt->upgrade);
}

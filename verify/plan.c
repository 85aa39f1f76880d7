#include "verify/plan.h"

#include "core/base/path.h"

#include <string.h>

enum {
    DEFAULT_TIMEOUT_SECONDS = 600
};

typedef struct {
    const UwUpgrade *upgrade;
    const UwConfig *config;
    const GPtrArray *workspaces;
    GPtrArray *plans;
    GHashTable *needs, *users; /* UwWorkspace to the list of its neighbours in the same install */
} Planner;

static void free_check(void *data)
{
    UwCheck *check = data;
    g_free(check->name);
    g_free(check->command);
    g_free(check);
}

static void free_unit(void *data)
{
    UwUnit *unit = data;
    g_ptr_array_unref(unit->checks);
    g_ptr_array_unref(unit->paths);
    g_ptr_array_unref(unit->upgraded);
    g_free(unit);
}

static void free_plan(void *data)
{
    UwPlan *plan = data;
    g_ptr_array_unref(plan->checks);
    g_ptr_array_unref(plan->units);
    g_free(plan);
}

static bool shares_install(const UwWorkspace *a, const UwWorkspace *b)
{
    return a->ecosystem == b->ecosystem && g_str_equal(a->root, b->root);
}

static bool is_top(const UwWorkspace *workspace)
{
    return g_str_equal(workspace->path, workspace->root);
}

/* Where a folder has several manifests, the first has the checks of them all. */
static const UwWorkspace *first_in_folder(const Planner *planner, const UwWorkspace *workspace)
{
    UW_EACH (const UwWorkspace, other, planner->workspaces)
        if (shares_install(other, workspace) && g_str_equal(other->path, workspace->path))
            return other;
    return workspace;
}

static UwPlan *plan_for(Planner *planner, const UwWorkspace *workspace)
{
    UW_EACH (UwPlan, plan, planner->plans)
        if (shares_install(plan->top, workspace))
            return plan;
    UwPlan *plan = g_new(UwPlan, 1);
    *plan = (UwPlan){workspace, workspace->ecosystem->checks,
                     g_ptr_array_new_with_free_func(free_check),
                     g_ptr_array_new_with_free_func(free_unit)};
    UW_EACH (const UwWorkspace, other, planner->workspaces)
        if (shares_install(other, workspace) && is_top(other))
            plan->top = first_in_folder(planner, other);
    g_ptr_array_add(planner->plans, plan);
    return plan;
}

static UwUnit *unit_for(Planner *planner, const UwWorkspace *workspace)
{
    UwPlan *plan = plan_for(planner, workspace);
    UW_EACH (UwUnit, unit, plan->units)
        if (unit->workspace == workspace)
            return unit;
    UwUnit *unit = g_new(UwUnit, 1);
    *unit = (UwUnit){workspace, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_add(plan->units, unit);
    return unit;
}

UwRole uw_plan_role(const UwWorkspace *workspace, const char *path)
{
    const UwCheckOps *ops = workspace->ecosystem->checks;
    const char *below = uw_path_below(workspace->path, path);
    return ops->role(below != NULL ? below : path);
}

static bool is_own_language(const UwWorkspace *workspace, const char *path)
{
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
    g_autoptr(GArray) tokens = strchr(uw_path_name(path), '.') != NULL
                                   ? workspace->ecosystem->checks->tokens(path, nothing, NULL)
                                   : NULL;
    return tokens != NULL;
}

/* Of the workspaces that hold the file and have checks, one in the file's language goes first, then
 * the deepest, then one that does not exempt it. A file outside them all falls to the first, so
 * that no change goes unaccounted for. */
static const UwWorkspace *owner_of(const Planner *planner, const char *path)
{
    const UwWorkspace *owner = NULL;
    size_t best = 0;
    UW_EACH (const UwWorkspace, workspace, planner->workspaces) {
        if (workspace->ecosystem->checks == NULL)
            continue;
        owner = owner ?: workspace;
        const char *below = uw_path_below(workspace->path, path);
        if (below == NULL)
            continue;
        const size_t depth = 1 + (size_t)(below - path);
        const size_t rank = 2 * (depth + is_own_language(workspace, path) * strlen(path)) +
                            (uw_plan_role(workspace, path) != UW_ROLE_EXEMPT);
        owner = rank > best ? workspace : owner;
        best = MAX(rank, best);
    }
    return owner;
}

static bool is_install_file(const Planner *planner, const char *path)
{
    UW_EACH (const UwWorkspace, workspace, planner->workspaces)
        if (g_str_equal(workspace->manifest, path) || g_strcmp0(workspace->lockfile, path) == 0)
            return true;
    return false;
}

static void find_units(Planner *planner, const GPtrArray *paths)
{
    g_autoptr(GHashTable) touched = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (UwUpgraded, upgraded, planner->upgrade->upgraded)
        g_ptr_array_add(unit_for(planner, upgraded->workspace)->upgraded, upgraded);
    UW_EACH (char, path, paths) {
        g_hash_table_add(touched, path);
        const UwWorkspace *owner = is_install_file(planner, path) ? NULL : owner_of(planner, path);
        if (owner != NULL && uw_plan_role(owner, path) != UW_ROLE_EXEMPT)
            g_ptr_array_add(unit_for(planner, owner)->paths, path);
    }
    UW_EACH (const UwWorkspace, workspace, planner->workspaces)
        if (g_hash_table_contains(touched, workspace->manifest))
            unit_for(planner, workspace);

    /* A lockfile follows from its manifests, unless it changed alone. */
    UW_EACH (const UwWorkspace, workspace, planner->workspaces) {
        if (workspace->lockfile == NULL || !g_hash_table_contains(touched, workspace->lockfile))
            continue;
        UwPlan *plan = plan_for(planner, workspace);
        if (plan->units->len == 0)
            unit_for(planner, plan->top);
    }
    if (planner->plans->len > 0)
        return;
    UW_EACH (const UwWorkspace, workspace, planner->workspaces)
        if (is_top(workspace) && workspace->ecosystem->checks != NULL)
            unit_for(planner, workspace);
}

static void add_edge(GHashTable *edges, const UwWorkspace *from, const UwWorkspace *to)
{
    if (!g_hash_table_contains(edges, from))
        g_hash_table_insert(edges, (void *)from, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(edges, from), (void *)to);
}

static void find_edges(Planner *planner)
{
    UW_EACH (const UwDependency, dependency, planner->upgrade->before_inventory->dependencies) {
        if (dependency->origin == UW_ORIGIN_REGISTRY)
            continue;
        UW_EACH (const UwWorkspace, workspace, planner->workspaces) {
            if (g_strcmp0(workspace->name, dependency->name) != 0 ||
                !shares_install(workspace, dependency->workspace))
                continue;
            add_edge(planner->needs, dependency->workspace, workspace);
            add_edge(planner->users, workspace, dependency->workspace);
        }
    }
}

/* Adds `start` and all that `edges` lead to from it. */
static void add_reachable(GHashTable *set, GHashTable *edges, const UwWorkspace *start)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, (void *)start);
    UW_EACH (UwWorkspace, workspace, queue) {
        if (!g_hash_table_add(set, workspace))
            continue;
        UW_EACH (UwWorkspace, next, (GPtrArray *)g_hash_table_lookup(edges, workspace))
            g_ptr_array_add(queue, next);
    }
}

static char *command_of(const Planner *planner, const UwWorkspace *workspace, UwCheckKind kind)
{
    const UwVerifyConfig *config = uw_config_verify(planner->config, workspace->path);
    if (config != NULL) {
        const char *const given[] = {config->build, config->typecheck, config->lint, config->test};
        if (given[kind] != NULL)
            return *given[kind] != '\0' ? g_strdup(given[kind]) : NULL;
    }
    return workspace->ecosystem->checks->find(planner->upgrade->before, workspace, kind);
}

/* The set of workspaces whose checks judge a unit. */
static GHashTable *judges_of(const Planner *planner, const UwPlan *plan, const UwUnit *unit)
{
    GHashTable *judges = g_hash_table_new(NULL, NULL);
    add_reachable(judges, planner->users, first_in_folder(planner, unit->workspace));
    /* Members install from the top's lockfile, and the top often runs the tests of them all. */
    UW_EACH (UwWorkspace, member, planner->workspaces)
        if (is_top(unit->workspace) && shares_install(member, plan->top))
            g_hash_table_add(judges, member);
    g_autofree char *test = command_of(planner, unit->workspace, UW_CHECK_TEST);
    if (test == NULL)
        g_hash_table_add(judges, (void *)plan->top);
    return judges;
}

static void add_check(const Planner *planner, UwPlan *plan, const UwWorkspace *workspace,
                      UwCheckKind kind)
{
    if (first_in_folder(planner, workspace) != workspace)
        return;
    char *command = command_of(planner, workspace, kind);
    if (command == NULL)
        return;
    const UwVerifyConfig *config = uw_config_verify(planner->config, workspace->path);
    const char *name = uw_check_kind_name(kind);
    UwCheck *check = g_new(UwCheck, 1);
    *check = (UwCheck){workspace, kind, NULL, command, DEFAULT_TIMEOUT_SECONDS};
    check->name = g_str_equal(workspace->path, ".")
                      ? g_strdup(name)
                      : g_strdup_printf("%s in %s", name, workspace->path);
    if (config != NULL && config->timeout_seconds > 0)
        check->timeout_seconds = config->timeout_seconds;
    check->services = config != NULL ? config->services : NULL;
    g_ptr_array_add(plan->checks, check);
}

static int by_needs(const void *a, const void *b, void *sizes)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(sizes, *(void *const *)a)) -
           GPOINTER_TO_INT(g_hash_table_lookup(sizes, *(void *const *)b));
}

/* The workspaces that `judges` need built, each after those that it needs: one that needs another
 * reaches more workspaces than the other does. */
static GPtrArray *build_order(const Planner *planner, GHashTable *judges)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    GPtrArray *order = g_ptr_array_new();
    UW_EACH (const UwWorkspace, workspace, planner->workspaces)
        if (g_hash_table_contains(judges, workspace))
            add_reachable(needed, planner->needs, workspace);
    UW_EACH (UwWorkspace, workspace, planner->workspaces) {
        if (!g_hash_table_contains(needed, workspace))
            continue;
        g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
        add_reachable(reached, planner->needs, workspace);
        g_hash_table_insert(sizes, workspace, GUINT_TO_POINTER(g_hash_table_size(reached)));
        g_ptr_array_add(order, workspace);
    }
    g_ptr_array_sort_with_data(order, by_needs, sizes);
    return order;
}

static void find_checks(const Planner *planner, UwPlan *plan)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL);
    UW_EACH (const UwUnit, unit, plan->units) {
        GHashTable *judges = judges_of(planner, plan, unit);
        g_ptr_array_add(sets, judges);
        UW_EACH (UwWorkspace, workspace, planner->workspaces)
            if (g_hash_table_contains(judges, workspace))
                g_hash_table_add(all, workspace);
    }
    g_autoptr(GPtrArray) order = build_order(planner, all);
    for (UwCheckKind kind = 0; kind < UW_CHECK_KINDS; kind++)
        UW_EACH (const UwWorkspace, workspace, order)
            if (kind == UW_CHECK_BUILD || g_hash_table_contains(all, workspace))
                add_check(planner, plan, workspace, kind);

    /* A build that runs only for another's sake judges nothing. */
    for (unsigned i = 0; i < plan->units->len; i++)
        UW_EACH (UwCheck, check, plan->checks)
            if (g_hash_table_contains(sets->pdata[i], check->workspace))
                g_ptr_array_add(((UwUnit *)plan->units->pdata[i])->checks, check);
}

GPtrArray *uw_plans_make(const UwUpgrade *upgrade, const UwConfig *config, const GPtrArray *paths)
{
    GDestroyNotify free_list = (GDestroyNotify)g_ptr_array_unref;
    g_autoptr(GHashTable) needs = g_hash_table_new_full(NULL, NULL, NULL, free_list);
    g_autoptr(GHashTable) users = g_hash_table_new_full(NULL, NULL, NULL, free_list);
    GPtrArray *plans = g_ptr_array_new_with_free_func(free_plan);
    Planner planner = {upgrade, config, upgrade->before_inventory->workspaces, plans, needs, users};
    find_units(&planner, paths);
    find_edges(&planner);
    UW_EACH (UwPlan, plan, plans)
        if (plan->ops != NULL)
            find_checks(&planner, plan);
    return plans;
}

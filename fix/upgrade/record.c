#include "fix/upgrade/record.h"

#include "core/ecosystem.h"
#include "notice/inventory.h"

#include <string.h>

#define MOST_NAMED 20

static void free_upgraded(void *data)
{
    UwUpgraded *upgraded = data;
    g_free(upgraded->name);
    g_free(upgraded->from);
    g_free(upgraded->to);
    g_free(upgraded);
}

UwUpgrade *uw_upgrade_new(UwTree *base)
{
    const UwUpgrade upgrade = {
        .before = uw_tree_new(base),
        .scratch = uw_strings_new(),
        .tops = g_ptr_array_new(),
        .upgraded = g_ptr_array_new_with_free_func(free_upgraded),
        .edits = uw_edits_new(),
        .remarks = uw_strings_new(),
        .denied = uw_strings_new(),
    };
    return g_memdup2(&upgrade, sizeof upgrade);
}

void uw_upgrade_free(UwUpgrade *upgrade)
{
    g_clear_pointer(&upgrade->after, uw_tree_unref);
    uw_tree_unref(upgrade->before);
    g_ptr_array_unref(upgrade->scratch);
    g_clear_pointer(&upgrade->before_inventory, uw_inventory_free);
    g_clear_pointer(&upgrade->after_inventory, uw_inventory_free);
    g_ptr_array_unref(upgrade->tops);
    g_ptr_array_unref(upgrade->upgraded);
    g_ptr_array_unref(upgrade->edits);
    g_ptr_array_unref(upgrade->remarks);
    g_ptr_array_unref(upgrade->denied);
    g_free(upgrade->baseline_failure);
    g_free(upgrade->failure);
    g_free(upgrade);
}

void uw_upgrade_add(UwUpgrade *upgrade, const UwWorkspace *workspace, const char *name,
                    const char *from, const char *to)
{
    const bool breaking = from != NULL && workspace->ecosystem->versioning->is_breaking(from, to);
    const UwUpgraded upgraded = {workspace, g_strdup(name), g_strdup(from), g_strdup(to), breaking};
    g_ptr_array_add(upgrade->upgraded, g_memdup2(&upgraded, sizeof upgraded));
}

void uw_upgrade_remark(UwUpgrade *upgrade, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *remark = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    uw_strings_add_once(upgrade->remarks, remark);
}

void uw_upgrade_fail(UwUpgrade *upgrade, const char *format, ...)
{
    if (uw_upgrade_has_failed(upgrade))
        return;
    va_list arguments;
    va_start(arguments, format);
    upgrade->failure = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

bool uw_upgrade_has_failed(const UwUpgrade *upgrade)
{
    return upgrade->failure != NULL || upgrade->baseline_failure != NULL;
}

bool uw_upgrade_same_install(const UwWorkspace *a, const UwWorkspace *b)
{
    return a->ecosystem == b->ecosystem && strcmp(a->root, b->root) == 0;
}

const UwWorkspace *uw_upgrade_find_workspace(const UwInventory *inventory, const UwWorkspace *like)
{
    UW_EACH (const UwWorkspace, workspace, inventory->workspaces)
        if (workspace->ecosystem == like->ecosystem &&
            strcmp(workspace->manifest, like->manifest) == 0)
            return workspace;
    return NULL;
}

const UwWorkspace *uw_upgrade_find_top(const UwInventory *inventory, const UwWorkspace *member)
{
    UW_EACH (const UwWorkspace, workspace, inventory->workspaces)
        if (uw_upgrade_same_install(workspace, member) &&
            strcmp(workspace->path, workspace->root) == 0)
            return workspace;
    return NULL;
}

static char *declaration_key(const UwDependency *dependency)
{
    return g_strjoin("\n", dependency->workspace->ecosystem->name, dependency->workspace->manifest,
                     dependency->name, dependency->alias ?: "", dependency->section, NULL);
}

GHashTable *uw_upgrade_index(const UwInventory *inventory)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (UwDependency, dependency, inventory->dependencies)
        if (dependency->direct)
            g_hash_table_insert(index, declaration_key(dependency), dependency);
    return index;
}

const UwDependency *uw_upgrade_find_declared(GHashTable *index, const UwDependency *like)
{
    g_autofree char *key = declaration_key(like);
    return like->direct ? g_hash_table_lookup(index, key) : NULL;
}

bool uw_upgrade_is_among(const UwWorkspace *workspace, const GPtrArray *tops)
{
    UW_EACH (const UwWorkspace, top, tops)
        if (uw_upgrade_same_install(workspace, top))
            return true;
    return false;
}

/* A gap in another install is none of this upgrade's business. */
static void pass_on(const UwGaps *found, const UwInventory *inventory, const GPtrArray *tops,
                    UwGaps *gaps)
{
    g_autoptr(GHashTable) elsewhere = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwWorkspace, workspace, inventory->workspaces) {
        if (uw_upgrade_is_among(workspace, tops))
            continue;
        g_hash_table_add(elsewhere, workspace->manifest);
        g_hash_table_add(elsewhere, workspace->lockfile ?: workspace->manifest);
    }
    UW_EACH (const UwRemark, gap, found->gaps)
        if (!g_hash_table_contains(elsewhere, gap->source))
            uw_gaps_add(gaps, gap->source, "%s", gap->reason);
}

void uw_upgrade_read_back(UwUpgrade *upgrade, UwContext *context, const UwConfig *config,
                          const UwEcosystem *only, const GPtrArray *tops, UwGaps *gaps)
{
    g_autoptr(UwGaps) before = uw_gaps_new();
    g_autoptr(UwGaps) after = uw_gaps_new();
    upgrade->before_inventory = uw_inventory_read(context, upgrade->before, config, only, before);
    upgrade->after_inventory = uw_inventory_read(context, upgrade->after, config, only, after);
    UW_EACH (const UwWorkspace, top, tops) {
        const UwWorkspace *own = uw_upgrade_find_top(upgrade->before_inventory, top);
        if (own != NULL)
            g_ptr_array_add(upgrade->tops, (void *)own);
    }
    pass_on(before, upgrade->before_inventory, tops, gaps);
    if (!uw_upgrade_has_failed(upgrade))
        pass_on(after, upgrade->after_inventory, tops, gaps);
}

static char *version_key(const UwDependency *dependency)
{
    return g_strjoin("\n", dependency->workspace->ecosystem->name, dependency->workspace->root,
                     dependency->name, dependency->version, NULL);
}

GPtrArray *uw_upgrade_list_versions(const GPtrArray *tops, const UwInventory *inventory,
                                    const UwInventory *except)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (const UwDependency, dependency, except != NULL ? except->dependencies : NULL)
        g_hash_table_add(seen, version_key(dependency));
    GPtrArray *found = g_ptr_array_new();
    UW_EACH (UwDependency, dependency, inventory->dependencies)
        if (dependency->origin == UW_ORIGIN_REGISTRY && dependency->version != NULL &&
            uw_upgrade_is_among(dependency->workspace, tops) &&
            g_hash_table_add(seen, version_key(dependency)))
            g_ptr_array_add(found, dependency);
    return found;
}

bool uw_upgrade_is_unfixed(const UwUpgrade *upgrade, const UwMove *move,
                           const UwWorkspace *workspace, const char *version)
{
    if (!uw_upgrade_is_among(workspace, upgrade->tops))
        return false;
    if (uw_strings_has(move->vulnerable, version))
        return true;
    UW_EACH (const UwDependency, old, upgrade->before_inventory->dependencies)
        if (g_strcmp0(old->version, version) == 0 && strcmp(old->name, move->name) == 0 &&
            uw_upgrade_same_install(old->workspace, workspace))
            return false;
    return workspace->ecosystem->versioning->compare(version, move->to) < 0;
}

/* A name to the versions that an install has of it. */
static GHashTable *versions_in(const UwInventory *inventory, const UwWorkspace *top)
{
    GHashTable *versions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    UW_EACH (const UwDependency, dependency, inventory->dependencies) {
        if (dependency->version == NULL || !uw_upgrade_same_install(dependency->workspace, top))
            continue;
        if (!g_hash_table_contains(versions, dependency->name))
            g_hash_table_insert(versions, dependency->name, uw_strings_new());
        uw_strings_add_once(g_hash_table_lookup(versions, dependency->name), dependency->version);
    }
    return versions;
}

/* The versions in `these` and not in `those`, as text. Either may be NULL. */
static char *only_in(const GPtrArray *these, const GPtrArray *those)
{
    g_autoptr(GPtrArray) rest = uw_strings_new();
    UW_EACH (const char, version, these)
        if (those == NULL || !uw_strings_has(those, version))
            g_ptr_array_add(rest, g_strdup(version));
    uw_strings_sort(rest);
    return uw_strings_join(rest, " and ");
}

static void describe(GPtrArray *phrases, const char *name, GHashTable *before, GHashTable *after)
{
    const GPtrArray *old = g_hash_table_lookup(before, name);
    const GPtrArray *new = g_hash_table_lookup(after, name);
    g_autofree char *gone = only_in(old, new);
    g_autofree char *come = only_in(new, old);
    if (*gone != '\0' && *come != '\0')
        g_ptr_array_add(phrases, g_strdup_printf("`%s` %s to %s", name, gone, come));
    else if (*gone != '\0' || *come != '\0')
        g_ptr_array_add(phrases, g_strdup_printf("`%s` %s%s %s", name, gone, come,
                                                 *gone != '\0' ? "removed" : "added"));
}

/* A manager may raise it for a package's sake. */
static void remark_on_floors(UwUpgrade *upgrade, const UwWorkspace *top)
{
    UW_EACH (const UwWorkspace, was, upgrade->before_inventory->workspaces) {
        const UwWorkspace *now = uw_upgrade_same_install(was, top)
                                     ? uw_upgrade_find_workspace(upgrade->after_inventory, was)
                                     : NULL;
        if (now != NULL && now->floor != NULL && g_strcmp0(was->floor, now->floor) != 0)
            uw_upgrade_remark(upgrade, "%s now needs %s %s, where it needed %s.", now->manifest,
                              top->ecosystem->runtime_name, now->floor, was->floor ?: "any");
    }
}

void uw_upgrade_remark_on_rest(UwUpgrade *upgrade, const UwWorkspace *top)
{
    remark_on_floors(upgrade, top);
    g_autoptr(GHashTable) before = versions_in(upgrade->before_inventory, top);
    g_autoptr(GHashTable) after = versions_in(upgrade->after_inventory, top);
    UW_EACH (const UwUpgraded, upgraded, upgrade->upgraded) {
        if (uw_upgrade_same_install(upgraded->workspace, top)) {
            g_hash_table_remove(before, upgraded->name);
            g_hash_table_remove(after, upgraded->name);
        }
    }
    g_autoptr(GPtrArray) phrases = uw_strings_new();
    GHashTableIter each;
    void *name = NULL;
    for (g_hash_table_iter_init(&each, before); g_hash_table_iter_next(&each, &name, NULL);)
        describe(phrases, name, before, after);
    for (g_hash_table_iter_init(&each, after); g_hash_table_iter_next(&each, &name, NULL);)
        if (!g_hash_table_contains(before, name))
            describe(phrases, name, before, after);
    uw_strings_sort(phrases);
    const unsigned count = phrases->len;
    if (count > MOST_NAMED) {
        g_ptr_array_set_size(phrases, MOST_NAMED);
        g_ptr_array_add(phrases, g_strdup_printf("and %u more", count - MOST_NAMED));
    }
    g_autofree char *list = uw_strings_join(phrases, ", ");
    if (count > 0)
        uw_upgrade_remark(upgrade, "What %s installs also changes: %s.", top->manifest, list);
}

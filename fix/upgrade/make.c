/* From a change to its manifests and lockfiles. */
#include "fix/upgrade/make.h"

#include "core/base/clock.h"
#include "core/patch.h"
#include "fix/upgrade/audit.h"
#include "fix/upgrade/cool.h"
#include "fix/upgrade/record.h"
#include "fix/upgrade/screen.h"
#include "notice/inventory.h"

#include <string.h>

/* The packages of one release are not all published in the same second. */
#define RELEASE_TRAIN UW_HOUR

/* A range that is written somewhere, and the version that it is to admit. */
typedef struct {
    const UwDependency *dependency;
    const char *to;
} Declaration;

static int compare_places(const void *a, const void *b)
{
    const UwPlace *left = &((const Declaration *)a)->dependency->place;
    const UwPlace *right = &((const Declaration *)b)->dependency->place;
    return strcmp(left->path, right->path)
               ?: (left->span.start > right->span.start) - (left->span.start < right->span.start);
}

static void add_declaration(GArray *declarations, const UwDependency *dependency, const char *to)
{
    if (dependency->direct && dependency->place.path != NULL)
        g_array_append_vals(declarations, &(Declaration){dependency, to}, 1);
}

/* A package that takes another name is left to the manager. */
static GArray *list_moving(const UwChange *change)
{
    GArray *declarations = g_array_new(false, false, sizeof(Declaration));
    UW_EACH (const UwMove, move, change->moves)
        UW_EACH (const UwDependency, dependency,
                 uw_move_new_name(move) == NULL ? move->dependencies : NULL)
            add_declaration(declarations, dependency, move->to);
    return declarations;
}

static bool is_listed(const GArray *declarations, const UwDependency *dependency)
{
    for (unsigned i = 0; i < declarations->len; i++)
        if (compare_places(&g_array_index(declarations, Declaration, i),
                           &(Declaration){dependency}) == 0)
            return true;
    return false;
}

/* Where the project itself needs another version of a forced package, that one is to stay. */
static void add_staying(GArray *declarations, const UwInventory *inventory, const UwWorkspace *top,
                        const GArray *forces)
{
    for (unsigned i = 0; i < forces->len; i++)
        UW_EACH (const UwDependency, dependency, inventory->dependencies)
            if (strcmp(dependency->name, g_array_index(forces, UwForce, i).name) == 0 &&
                dependency->version != NULL && dependency->place.path != NULL &&
                uw_upgrade_same_install(dependency->workspace, top) &&
                !is_listed(declarations, dependency))
                add_declaration(declarations, dependency, dependency->version);
}

/* PowerShell saves text as UTF-16, with its mark. Ranges are ASCII in any other file. */
static GBytes *recode(GBytes *file, const char *piece, size_t size, bool to_file)
{
    const char *mark = g_bytes_get_size(file) >= 2 ? g_bytes_get_data(file, NULL) : "  ";
    const char *wide = memcmp(mark, "\xff\xfe", 2) == 0   ? "UTF-16LE"
                       : memcmp(mark, "\xfe\xff", 2) == 0 ? "UTF-16BE"
                                                          : NULL;
    if (wide == NULL)
        return g_bytes_new(piece, size);
    size_t length = 0;
    char *recoded = g_convert(piece, (gssize)size, to_file ? wide : "UTF-8",
                              to_file ? "UTF-8" : wide, NULL, &length, NULL);
    return g_bytes_new_take(recoded, recoded != NULL ? length : 0);
}

/* Rewrites the declarations [first, end), which share a file. With no `edits`, pins them. */
static bool edit_file(UwTree *tree, const Declaration *first, const Declaration *end,
                      GPtrArray *edits, GError **error)
{
    const char *path = first->dependency->place.path;
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_MANIFEST_LIMIT, error);
    if (text == NULL)
        return false;
    if (uw_tree_mode(tree, path) == UW_MODE_LINK)
        return uw_fail(error, UW_ERROR_UNSUPPORTED,
                       "commit the file itself in its place, or list it under `ignorePaths`",
                       "%s is a symbolic link", path);
    g_autofree char *whole = uw_text_dup(text);
    g_autoptr(UwLines) lines = uw_lines_new(text);
    g_autoptr(UwPatch) patch = uw_patch_new(text);
    for (const Declaration *at = first; at < end; at++) {
        const UwDependency *dependency = at->dependency;
        const UwSpan span = dependency->place.span;
        const char *range = dependency->range ?: "";
        if (span.end > g_bytes_get_size(text) || (span.start == span.end && *range != '\0'))
            return uw_fail(error, UW_ERROR_UNSUPPORTED, "make this upgrade by hand",
                           "the range of `%s` in %s cannot be changed by itself", dependency->name,
                           path);
        g_autoptr(GBytes) stored = recode(text, whole + span.start, span.end - span.start, false);
        g_autofree char *written = uw_text_dup(stored);
        g_autofree char *new = dependency->workspace->ecosystem->manager->rewrite(
            dependency, written, at->to, edits == NULL);
        if (strcmp(new, written) == 0 || strcmp(new, range) == 0 ||
            (at > first && compare_places(at - 1, at) == 0))
            continue;
        g_autoptr(GBytes) replacement = recode(text, new, strlen(new), true);
        uw_patch_replace_bytes(patch, span, replacement);
        if (edits != NULL)
            uw_edits_add(edits, path, uw_lines_position(lines, span.start).line, UW_BY_MANAGER)
                ->summary = g_strdup_printf("`%s` %s became %s", dependency->name, range, new);
    }
    g_autoptr(GBytes) edited = uw_patch_apply(patch, error);
    if (edited != NULL)
        uw_tree_put(tree, path, edited);
    return edited != NULL;
}

static bool edit_manifests(UwTree *tree, GArray *declarations, GPtrArray *edits, GError **error)
{
    g_array_sort(declarations, compare_places);
    const Declaration *all = (const void *)declarations->data;
    for (unsigned first = 0, end = 0; first < declarations->len; first = end) {
        while (end < declarations->len &&
               strcmp(all[end].dependency->place.path, all[first].dependency->place.path) == 0)
            end++;
        if (!edit_file(tree, all + first, all + end, edits, error))
            return false;
    }
    return true;
}

/* The workspaces of `inventory` where the manager must run. */
static GPtrArray *list_tops(const UwInventory *inventory, const UwChange *change, GError **error)
{
    g_autoptr(GPtrArray) tops = g_ptr_array_new();
    UW_EACH (const UwMove, move, change->moves) {
        UW_EACH (const UwDependency, dependency, move->dependencies) {
            const UwWorkspace *top = uw_upgrade_find_top(inventory, dependency->workspace);
            if (top == NULL)
                return uw_fail_null(error, UW_ERROR_MISSING, "commit it first",
                                    "%s is not in the commit", dependency->workspace->manifest);
            if (!g_ptr_array_find(tops, top, NULL))
                g_ptr_array_add(tops, (void *)top);
        }
    }
    return g_steal_pointer(&tops);
}

/* The manager would replace a lockfile that it cannot read, and so move every package. */
static bool check_readable(const UwWorkspace *top, const UwGaps *found, GError **error)
{
    UW_EACH (const UwRemark, gap, found->gaps)
        if (!top->lists_transitive && g_strcmp0(gap->source, top->lockfile) == 0)
            return uw_fail(error, UW_ERROR_MALFORMED, "mend it and commit it", "%s: %s",
                           gap->source, gap->reason);
    return true;
}

/* Whatever else the change brings in waits out the cooldown too, but a target that is younger than
 * that must get through, with what was published beside it. The manager's own age limit yields to
 * nothing. */
static void admit_targets(UwLocker *locker, const UwChange *change)
{
    const UwWorkspace *top = locker->rig->workspace;
    UW_EACH (const UwMove, move, change->moves) {
        const gint64 published = move->target->published;
        const bool is_late = locker->latest != 0 && published > locker->latest;
        if (is_late && top->minimum_age == 0)
            locker->latest = published + RELEASE_TRAIN;
        else if (is_late)
            uw_upgrade_fail(locker->upgrade,
                            "`%s` %s is younger than the minimum release age that %s is set to.",
                            move->name, move->to, locker->rig->manager->name);
        if (locker->preferred != 0 && published > locker->preferred)
            locker->preferred = MIN(published + RELEASE_TRAIN, locker->latest ?: G_MAXINT64);
    }
}

static unsigned first_changed_line(UwTree *before, UwTree *after, const char *path)
{
    g_autoptr(GBytes) was = uw_tree_read(before, path, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(GBytes) is = uw_tree_read(after, path, UW_MANIFEST_LIMIT, NULL);
    g_autofree char *old = was != NULL ? uw_text_dup(was) : g_strdup("");
    g_autofree char *new = is != NULL ? uw_text_dup(is) : g_strdup("");
    unsigned line = 1;
    for (size_t i = 0; old[i] != '\0' && old[i] == new[i]; i++)
        line += old[i] == '\n';
    return line;
}

/* Writes an override for each of `forces` that is stuck in the locker's install, and marks it. */
static void write_overrides(const UwLocker *locker, UwTree *tree, GArray *forces,
                            const GArray *overridden, GPtrArray *edits)
{
    const UwRig *rig = locker->rig;
    for (unsigned i = 0; overridden != NULL && i < forces->len; i++) {
        UwForce *force = &g_array_index(forces, UwForce, i);
        for (unsigned j = 0; j < overridden->len; j++) {
            const UwStuck *stuck = &g_array_index(overridden, UwStuck, j);
            force->is_overridden |= uw_upgrade_same_install(stuck->top, rig->workspace) &&
                                    strcmp(stuck->force.name, force->name) == 0;
        }
        g_autoptr(UwTree) edited = uw_tree_new(tree);
        if (!force->is_overridden || !rig->manager->override(edited, rig->workspace, force))
            continue;
        g_autoptr(GPtrArray) paths = uw_tree_changes(tree, edited);
        UW_EACH (const char, path, paths) {
            g_autoptr(GBytes) text = uw_tree_read(edited, path, UW_LOCKFILE_LIMIT, NULL);
            if (edits != NULL)
                uw_edits_add(edits, path, first_changed_line(tree, edited, path), UW_BY_MANAGER)
                    ->summary =
                    g_strdup_printf("an override makes `%s` %s", force->name, force->to);
            uw_tree_put(tree, path, text);
        }
    }
}

static bool relock_at_once(UwLocker *locker, const UwChange *change, GError **error)
{
    g_autoptr(GArray) targets = uw_audit_targets(change, locker->rig->workspace);
    locker->targets = targets;
    bool ran = uw_locker_run(locker, locker->upgrade->after, error);
    locker->targets = NULL;
    return ran && (locker->complaint == NULL || uw_locker_blame(locker, error));
}

/* Whether the new ranges themselves should lead to the targets: none admits a later
 * release that is old enough. A draft follows if this guess is wrong. */
static bool ranges_suffice(const UwLocker *locker, const UwChange *change)
{
    const UwVersioning *versioning = change->ecosystem->versioning;
    UW_EACH (const UwMove, move, change->moves) {
        const UwRelease *newest = uw_package_at(move->package, move->package->releases->len - 1);
        for (const UwRelease *later = move->target + 1; later <= newest; later++)
            if (versioning->is_stable(later->version) &&
                !versioning->is_breaking(move->to, later->version) &&
                (locker->preferred == 0 || later->published <= locker->preferred))
                return false;
    }
    return true;
}

static bool has_targets(const UwLocker *locker, const UwUpgrading *job, const UwChange *change,
                        UwTree *tree)
{
    g_autoptr(UwGaps) read_again = uw_gaps_new();
    g_autoptr(UwInventory) inventory =
        uw_inventory_read(job->context, tree, job->config, change->ecosystem, read_again);
    g_autoptr(GHashTable) declared = uw_upgrade_index(inventory);
    UW_EACH (const UwMove, move, change->moves) {
        UW_EACH (const UwDependency, was, move->dependencies) {
            const UwDependency *now = uw_upgrade_find_declared(declared, was);
            if (uw_upgrade_same_install(was->workspace, locker->rig->workspace) &&
                (now == NULL || g_strcmp0(now->version, move->to) != 0))
                return false;
        }
    }
    return true;
}

/* One run on the real manifests, which leaves no trace unless it `hit` every target. */
static bool relock_by_ranges(UwLocker *locker, const UwUpgrading *job, const UwChange *change,
                             bool *hit, GError **error)
{
    UwUpgrade *upgrade = locker->upgrade;
    g_autoptr(UwTree) tree = uw_tree_new(upgrade->after);
    const unsigned remarks = upgrade->remarks->len;
    if (!uw_locker_run(locker, tree, error))
        return false;
    *hit = locker->complaint == NULL && has_targets(locker, job, change, tree);
    g_clear_pointer(&locker->complaint, g_free);
    if (*hit)
        uw_locker_copy(locker, tree, upgrade->after);
    else
        g_ptr_array_set_size(upgrade->remarks, (int)remarks);
    return true;
}

/* A range alone would take the newest version in it. Where that is not the target, the manager
 * first resolves manifests that admit nothing but the targets, and then the real ones, for which it
 * keeps what is locked. */
static bool relock(UwLocker *locker, const UwUpgrading *job, const UwInventory *inventory,
                   const UwChange *change, const GArray *overridden, GError **error)
{
    UwUpgrade *upgrade = locker->upgrade;
    const UwRig *rig = locker->rig;
    UW_EACH (const UwMove, move, rig->manager->can_move != NULL ? change->moves : NULL)
        if (!rig->manager->can_move(upgrade->before, rig->workspace, move, error))
            return false;
    admit_targets(locker, change);
    if (uw_upgrade_has_failed(upgrade))
        return true;
    g_autoptr(GArray) forces = uw_audit_forces(change, rig->workspace);
    write_overrides(locker, upgrade->after, forces, overridden, upgrade->edits);
    if (rig->manager->force == NULL && !rig->manager->forces_by_override)
        return relock_at_once(locker, change, error);
    g_autoptr(UwTree) pinned = uw_tree_new(upgrade->before);
    g_autoptr(GArray) pins = list_moving(change);
    add_staying(pins, inventory, rig->workspace, forces);
    if (!edit_manifests(pinned, pins, NULL, error))
        return false;
    write_overrides(locker, pinned, forces, overridden, NULL);
    g_autoptr(GPtrArray) differences = uw_tree_changes(pinned, upgrade->after);
    bool hit = false;
    if (differences->len > 0 && forces->len == 0 && ranges_suffice(locker, change) &&
        !relock_by_ranges(locker, job, change, &hit, error))
        return false;
    if (hit)
        return true;
    if ((differences->len > 0 || forces->len > 0) &&
        !uw_locker_draft(locker, pinned, forces, error))
        return false;
    uw_locker_copy(locker, pinned, upgrade->after);
    if (locker->complaint == NULL && !uw_locker_run(locker, upgrade->after, error))
        return false;
    if (locker->complaint == NULL)
        return true;
    uw_locker_copy(locker, upgrade->before, upgrade->after);
    return uw_locker_blame(locker, error);
}

/* Takes a baseline that has no lockfile of its own back to the version that the user says is in
 * use. The manager would take the newest. */
static bool hold_baseline(UwLocker *locker, const UwMove *move, GError **error)
{
    UwUpgrade *upgrade = locker->upgrade;
    const UwManager *manager = locker->rig->manager;
    g_autoptr(GArray) pins = g_array_new(false, false, sizeof(Declaration));
    UW_EACH (const UwDependency, dependency, move->dependencies) {
        if (dependency->version != NULL && strcmp(dependency->version, move->from) != 0)
            return uw_fail(error, UW_ERROR_USAGE, "leave out --from", "the project pins `%s` at %s",
                           move->name, dependency->version);
        if (uw_upgrade_same_install(dependency->workspace, locker->rig->workspace))
            add_declaration(pins, dependency, move->from);
    }
    if (!uw_strings_has(upgrade->scratch, locker->lockfile) || uw_upgrade_has_failed(upgrade))
        return true;
    g_autoptr(UwTree) held = uw_tree_new(upgrade->before);
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(UwForce));
    const bool drafts = manager->force != NULL || manager->forces_by_override;
    if (!drafts)
        g_array_append_vals(targets, &(UwForce){move->name, move->to, move->from}, 1);
    locker->targets = drafts ? NULL : targets;
    bool ran = drafts ? edit_manifests(held, pins, NULL, error) &&
                            uw_locker_draft(locker, held, targets, error)
                      : uw_locker_run(locker, held, error);
    locker->targets = NULL;
    uw_locker_copy(locker, held, upgrade->before);
    if (ran && drafts && locker->complaint == NULL)
        ran = uw_locker_run(locker, upgrade->before, error);
    if (ran && locker->complaint != NULL)
        upgrade->baseline_failure = g_strdup_printf("%s does not resolve with `%s` %s: %s",
                                                    locker->rig->workspace->manifest, move->name,
                                                    move->from, locker->complaint);
    return ran;
}

static void note_lockfiles(UwUpgrade *upgrade, const GPtrArray *lockers)
{
    g_autoptr(GPtrArray) changed = uw_tree_changes(upgrade->before, upgrade->after);
    UW_EACH (const UwLocker, locker, lockers)
        if (uw_strings_has(changed, locker->lockfile) &&
            !uw_strings_has(upgrade->scratch, locker->lockfile))
            uw_edits_add(upgrade->edits, locker->lockfile, 0, UW_BY_MANAGER)->summary =
                g_strdup_printf("regenerated by %s", locker->rig->manager->name);
}

UwUpgrade *uw_upgrade_attempt(const UwUpgrading *job, const UwChange *change,
                              const GArray *overridden, UwGaps *gaps, GError **error)
{
    UwContext *context = job->context;
    UwTree *tree = job->tree;
    const UwConfig *config = job->config;
    g_autoptr(UwUpgrade) upgrade = uw_upgrade_new(tree);
    g_autoptr(UwGaps) found = uw_gaps_new();
    g_autoptr(UwInventory) inventory =
        uw_inventory_read(context, tree, config, change->ecosystem, found);
    g_autoptr(GPtrArray) tops = list_tops(inventory, change, error);
    if (tops == NULL)
        return NULL;
    g_autoptr(GPtrArray) lockers = g_ptr_array_new_with_free_func((GDestroyNotify)uw_locker_free);
    const gint64 cooled = uw_context_now(context) - config->cooldown_days * UW_DAY;
    UW_EACH (const UwWorkspace, top, tops) {
        if (!check_readable(top, found, error))
            return NULL;
        UwLocker *locker = uw_locker_new(context, tree, top, upgrade, error);
        if (locker == NULL)
            return NULL;
        g_ptr_array_add(lockers, locker);
        if (!uw_locker_settle_baseline(locker, tree, error))
            return NULL;
        UW_EACH (const UwMove, move, change->moves)
            if (move->is_from_given && !hold_baseline(locker, move, error))
                return NULL;
        if (config->cooldown_days > 0)
            locker->preferred = MIN(cooled, locker->latest ?: G_MAXINT64);
    }

    upgrade->after = uw_tree_new(upgrade->before);
    g_autoptr(GArray) moving = list_moving(change);
    if (!edit_manifests(upgrade->after, moving, upgrade->edits, error))
        return NULL;
    UW_EACH (UwLocker, locker, lockers)
        if (!relock(locker, job, inventory, change, overridden, error) ||
            !uw_cool_down(locker, job, change, error))
            return NULL;
    uw_upgrade_read_back(upgrade, context, config, change->ecosystem, tops, gaps);
    UW_EACH (const UwLocker, locker, lockers)
        uw_audit_install(locker, change);
    /* No branch may lock it either: the repository's own CI would install it. */
    const bool is_malicious = uw_screen_new(upgrade, context, change, gaps);
    UW_EACH (const UwLocker, locker, is_malicious ? lockers : NULL)
        uw_locker_copy(locker, upgrade->before, upgrade->after);
    note_lockfiles(upgrade, lockers);
    return g_steal_pointer(&upgrade);
}

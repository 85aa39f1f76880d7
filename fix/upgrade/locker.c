#include "fix/upgrade/locker.h"

#include "core/base/terminal.h"
#include "fix/upgrade/record.h"

#include <string.h>

#define RESOLVE_SECONDS 600

UwLocker *uw_locker_new(UwContext *context, UwTree *tree, const UwWorkspace *top,
                        UwUpgrade *upgrade, GError **error)
{
    UwRig *rig = uw_rig_new(context, tree, top, error);
    if (rig == NULL)
        return NULL;
    const gint64 latest = top->minimum_age > 0 ? uw_context_now(context) - top->minimum_age
                                               : context->settings->as_of;
    const UwLocker locker = {rig, upgrade, rig->manager->lockfile(tree, top), latest, latest};
    return g_memdup2(&locker, sizeof locker);
}

void uw_locker_copy(const UwLocker *locker, UwTree *from, UwTree *to)
{
    g_autoptr(GBytes) text = uw_tree_read(from, locker->lockfile, UW_LOCKFILE_LIMIT, NULL);
    if (text != NULL)
        uw_tree_put(to, locker->lockfile, text);
}

static bool has_pattern(GBytes *text, const char *pattern)
{
    g_autofree char *string = text != NULL ? uw_text_dup(text) : g_strdup("");
    return g_regex_match_simple(pattern, string, G_REGEX_RAW, 0);
}

/* What must never get from the sandbox into a commit. `original` may be NULL. */
static const char *contraband(const UwRig *rig, GBytes *original, GBytes *written)
{
    static const struct {
        const char *pattern, *name;
    } kinds[] = {
        {"://[^/@:\\s\"]*+:[^/@\\s\"]++@", "an address with a password"},
        {"(\"|file:/*|\\.\\.)(" UW_SANDBOX_TREE "|/upwright|" UW_SANDBOX_HOME ")/",
         "a path of the sandbox"},
    };
    if (uw_rig_leaks(rig, written) && (original == NULL || !uw_rig_leaks(rig, original)))
        return "a registry's credential";
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (has_pattern(written, kinds[i].pattern) && !has_pattern(original, kinds[i].pattern))
            return kinds[i].name;
    return NULL;
}

static bool take_lockfile(const UwLocker *locker, const UwResolving *resolving,
                          const UwLayer *layer, GError **error)
{
    const UwRig *rig = locker->rig;
    g_autoptr(GBytes) written = uw_layer_read(layer, locker->lockfile, UW_LOCKFILE_LIMIT, error);
    if (written == NULL)
        return false;
    const char *found = contraband(rig, resolving->original, written);
    if (found != NULL)
        return uw_fail(error, UW_ERROR_REFUSED, "check the addresses that the registry gives out",
                       "%s wrote %s into %s", rig->manager->name, found, locker->lockfile);
    g_autoptr(GBytes) styled = rig->manager->restyle(resolving, written);
    uw_tree_put(resolving->tree, locker->lockfile, styled);
    return true;
}

static UwOutput *resolve(UwLocker *locker, UwTree *tree, bool is_draft, gint64 before,
                         GError **error)
{
    UwRig *rig = locker->rig;
    g_autoptr(UwLayer) layer = uw_rig_lay_out(rig, tree, error);
    if (layer == NULL)
        return NULL;
    g_autoptr(GBytes) original =
        uw_tree_read(locker->upgrade->before, locker->lockfile, UW_LOCKFILE_LIMIT, NULL);
    const UwResolving resolving = {tree, rig->workspace, original, is_draft, before};
    g_autofree char *script = rig->manager->resolve(&resolving);
    g_autoptr(UwOutput) output =
        uw_rig_fetch(rig, layer, script, UW_REACH_SEALED, RESOLVE_SECONDS, error);
    if (output == NULL ||
        (uw_output_passed(output) && !take_lockfile(locker, &resolving, layer, error)))
        return NULL;
    UW_EACH (const char, address, output->denied)
        uw_strings_add_once(locker->upgrade->denied, address);
    return g_steal_pointer(&output);
}

static bool run(UwLocker *locker, UwTree *tree, bool is_draft, GError **error)
{
    const UwManager *manager = locker->rig->manager;
    g_clear_pointer(&locker->complaint, g_free);
    if (uw_tree_mode(tree, locker->lockfile) == UW_MODE_LINK)
        return uw_fail(error, UW_ERROR_UNSUPPORTED, "commit the file itself in its place",
                       "%s is a symbolic link", locker->lockfile);
    uw_progress("resolving %s", locker->lockfile);
    g_autoptr(UwOutput) output = resolve(locker, tree, is_draft, locker->preferred, error);
    if (output != NULL && locker->preferred != locker->latest &&
        uw_rig_failed_with(output, manager->too_young)) {
        uw_output_free(output);
        output = resolve(locker, tree, is_draft, locker->latest, error);
        if (output != NULL && uw_output_passed(output))
            uw_upgrade_remark(locker->upgrade,
                              "%s resolves only with versions that are younger than the cooldown.",
                              locker->rig->workspace->manifest);
    }
    if (output == NULL || uw_output_passed(output))
        return output != NULL;
    locker->complaint = uw_rig_complaint(locker->rig, output);
    locker->is_beyond =
        output->denied->len > 0 || uw_rig_failed_with(output, manager->needs_unseal);
    return true;
}

bool uw_locker_run(UwLocker *locker, UwTree *tree, GError **error)
{
    return run(locker, tree, false, error);
}

bool uw_locker_draft(UwLocker *locker, UwTree *tree, const GArray *forces, GError **error)
{
    if (!run(locker, tree, true, error))
        return false;
    if (locker->complaint != NULL || forces->len == 0)
        return true;
    g_autoptr(GBytes) draft = uw_tree_read(tree, locker->lockfile, UW_LOCKFILE_LIMIT, error);
    if (draft == NULL)
        return false;
    g_autoptr(GBytes) forced = locker->rig->manager->force(draft, forces);
    if (forced == NULL)
        return true;
    uw_tree_put(tree, locker->lockfile, forced);
    return run(locker, tree, true, error);
}

static void fail_baseline(const UwLocker *locker)
{
    locker->upgrade->baseline_failure =
        g_strdup_printf("%s does not resolve even without the change: %s",
                        locker->rig->workspace->manifest, locker->complaint);
}

bool uw_locker_settle_baseline(UwLocker *locker, UwTree *seed, GError **error)
{
    UwUpgrade *upgrade = locker->upgrade;
    if (uw_tree_has(upgrade->before, locker->lockfile) || uw_upgrade_has_failed(upgrade))
        return true;
    g_ptr_array_add(upgrade->scratch, g_strdup(locker->lockfile));
    uw_locker_copy(locker, seed, upgrade->before);
    if (!uw_locker_run(locker, upgrade->before, error))
        return false;
    if (locker->complaint != NULL)
        fail_baseline(locker);
    return true;
}

bool uw_locker_blame(UwLocker *locker, GError **error)
{
    UwUpgrade *upgrade = locker->upgrade;
    const char *manifest = locker->rig->workspace->manifest;
    g_autofree char *complaint = g_steal_pointer(&locker->complaint);
    if (locker->is_beyond)
        return uw_fail(error, UW_ERROR_UNSUPPORTED,
                       "list a download host under `registries` in the user config file; make an "
                       "upgrade that needs git by hand",
                       "resolving %s takes more than its registries: %s", manifest, complaint);
    g_autoptr(UwTree) baseline = uw_tree_new(upgrade->before);
    if (!uw_strings_has(upgrade->scratch, locker->lockfile) &&
        !uw_locker_run(locker, baseline, error))
        return false;
    if (locker->complaint != NULL)
        fail_baseline(locker);
    else
        uw_upgrade_fail(upgrade, "%s does not resolve after the change: %s", manifest, complaint);
    return true;
}

void uw_locker_free(UwLocker *locker)
{
    uw_rig_free(locker->rig);
    g_free(locker->lockfile);
    g_free(locker->complaint);
    g_free(locker);
}

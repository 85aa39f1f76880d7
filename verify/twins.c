#include "verify/twins.h"

#include "core/base/terminal.h"
#include "verify/services.h"

enum {
    INSTALL_TIMEOUT_SECONDS = 1200,
    RERUN_FACTOR = 5,
    RERUN_SLACK_SECONDS = 60,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwSide, uw_side_free)

static void free_run(void *data)
{
    UwRun *run = data;
    uw_output_free(run->output);
    uw_report_free(run->report);
    g_free(run->outage);
    g_free(run);
}

static void copy_workspace(UwInventory *inventory, const UwWorkspace *original)
{
    UwWorkspace *copy =
        uw_inventory_add_workspace(inventory, original->ecosystem, original->manifest);
    uw_set_string(&copy->root, original->root);
    uw_set_string(&copy->name, original->name);
    uw_set_string(&copy->lockfile, original->lockfile);
    uw_set_string(&copy->floor, original->floor);
    copy->manager = original->manager;
    copy->minimum_age = original->minimum_age;
    copy->lists_transitive = original->lists_transitive;
    g_clear_pointer(&copy->sources, g_ptr_array_unref);
    copy->sources = original->sources != NULL ? g_ptr_array_ref(original->sources) : NULL;
}

/* `base` is NULL for a baseline. */
static UwSide *install_side(const UwTwinMaker *maker, UwTree *tree, const UwWorkspace *top,
                            const UwSide *base, GError **error)
{
    g_autoptr(UwSide) side = g_new0(UwSide, 1);
    side->name = base == NULL ? "before" : "after";
    side->tree = uw_tree_ref(tree);
    side->series =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    side->own = uw_inventory_new();
    copy_workspace(side->own, top);
    const UwWorkspace *workspace = side->own->workspaces->pdata[0];

    uw_progress("Installing %s, %s the change", top->manifest, side->name);
    side->checkout = base == NULL ? uw_checkout_new(maker->context, tree, workspace, error)
                                  : uw_checkout_branch(base->checkout, tree, workspace, error);
    if (side->checkout == NULL)
        return NULL;
    const UwVerifyConfig *config = uw_config_verify(maker->config, top->path);
    int timeout = MAX(INSTALL_TIMEOUT_SECONDS, config != NULL ? config->timeout_seconds : 0);
    side->install = uw_checkout_install(side->checkout, config != NULL ? config->install : NULL,
                                        timeout, error);
    return side->install != NULL ? g_steal_pointer(&side) : NULL;
}

bool uw_side_installed(const UwSide *side)
{
    return uw_output_passed(side->install);
}

void uw_side_free(UwSide *side)
{
    if (side == NULL)
        return;
    g_hash_table_unref(side->series);
    g_clear_pointer(&side->install, uw_output_free);
    g_clear_pointer(&side->checkout, uw_checkout_free);
    uw_inventory_free(side->own);
    uw_tree_unref(side->tree);
    g_free(side->key);
    g_free(side);
}

/* Only the latest baseline of an install is kept, since each holds all its packages on disk. */
static UwSide *baseline_for(UwTwinMaker *maker, UwTree *tree, const UwWorkspace *top,
                            GError **error)
{
    g_autofree char *digest = uw_tree_digest(tree);
    UW_EACH (UwSide, side, maker->baselines) {
        const UwWorkspace *workspace = side->own->workspaces->pdata[0];
        if (!g_str_equal(workspace->manifest, top->manifest))
            continue;
        if (g_str_equal(side->key, digest))
            return side;
        g_ptr_array_remove(maker->baselines, side);
        break;
    }
    UwSide *side = install_side(maker, tree, top, NULL, error);
    if (side == NULL)
        return NULL;
    side->key = g_steal_pointer(&digest);
    g_ptr_array_add(maker->baselines, side);
    return side;
}

/* A second run that takes far longer than the first ones has hung. */
static int time_limit(const UwTrial *trial)
{
    int limit = trial->check->timeout_seconds;
    if (trial->after == NULL)
        return limit;
    double longest = MAX(trial->before->output->seconds, trial->after->output->seconds);
    return MIN(limit, (int)(RERUN_FACTOR * longest) + RERUN_SLACK_SECONDS);
}

/* After an `outage`, which may be NULL, a check could fail for want of what an earlier one builds.
 */
static UwRun *run_check(UwSide *side, const UwTrial *trial, UwTree *helpers, const char *outage,
                        GError **error)
{
    const UwCheck *check = trial->check;
    const UwCheckOps *ops = check->workspace->ecosystem->checks;
    g_autofree char *services =
        outage != NULL ? g_strdup("exit 1\n") : uw_services_script(check->services);
    g_autofree char *script = g_strconcat(services, ops->prelude, "\n", check->command, NULL);
    UwCommand command = {script, check->workspace->path, UW_STRV("CI=true"), helpers,
                         MIN(time_limit(trial), G_MAXINT / 2) +
                             uw_services_seconds(check->services)};
    side->used = true;
    UwOutput *output = uw_checkout_run(side->checkout, &command, error);
    if (output == NULL)
        return NULL;
    UwRun *run = g_new(UwRun, 1);
    *run = (UwRun){output, uw_report_new(),
                   g_strdup(outage) ?: uw_services_outage(check->services, output)};
    if (run->outage == NULL)
        ops->read(output, side->tree, run->report);
    return run;
}

static char *series_key(const GPtrArray *trials, bool again)
{
    GString *key = g_string_new(again ? "again" : "first");
    UW_EACH (const UwTrial, trial, trials)
        g_string_append_printf(key, "\n%s\n%s", trial->check->name, trial->check->command);
    return g_string_free(key, FALSE);
}

/* A UwRun for each check, starting from the install: a check may use what an earlier one built.
 * Borrowed from the side, which remembers it. */
static const GPtrArray *run_series(UwSide *side, const UwPlan *plan, const GPtrArray *trials,
                                   const UwWatch *watch, bool again, GError **error)
{
    g_autofree char *key = series_key(trials, again);
    if (g_hash_table_contains(side->series, key))
        return g_hash_table_lookup(side->series, key);
    if (side->used && !uw_checkout_reset(side->checkout, error))
        return NULL;
    g_autoptr(UwTree) helpers = plan->ops->helpers(watch);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(free_run);
    const char *outage = NULL;
    UW_EACH (const UwTrial, trial, trials) {
        const UwCheck *check = trial->check;
        uw_progress("Running %s%s, %s the change: %s", check->name, again ? " again" : "",
                    side->name, check->command);
        UwRun *run = run_check(side, trial, helpers, outage, error);
        if (run == NULL)
            return NULL;
        outage = run->outage;
        g_ptr_array_add(runs, run);
    }
    g_hash_table_insert(side->series, g_steal_pointer(&key), g_ptr_array_ref(runs));
    return runs;
}

/* Runs the checks of `trials` on both sides. Only the after side's first run is measured. */
static bool run_trials(UwTwins *twins, const UwPlan *plan, const GPtrArray *trials,
                       const UwWatch *watch, GError **error)
{
    static const UwWatch nothing = {0};
    bool again = watch == NULL;
    const GPtrArray *before = run_series(twins->before, plan, trials, &nothing, again, error);
    if (before == NULL)
        return false;
    const GPtrArray *after =
        run_series(twins->after, plan, trials, again ? &nothing : watch, again, error);
    if (after == NULL)
        return false;
    for (unsigned i = 0; i < trials->len; i++) {
        UwTrial *trial = trials->pdata[i];
        *(again ? &trial->before_again : &trial->before) = before->pdata[i];
        *(again ? &trial->after_again : &trial->after) = after->pdata[i];
    }
    return true;
}

/* The trials that newly fail, and the earlier ones whose output they may use. */
static GPtrArray *trials_to_repeat(const GPtrArray *trials)
{
    GPtrArray *repeated = g_ptr_array_new();
    for (unsigned i = trials->len; i-- > 0;) {
        UwTrial *trial = trials->pdata[i];
        bool builds = trial->check->kind <= UW_CHECK_TYPECHECK;
        if ((builds && repeated->len > 0) || uw_trial_newly_fails(trial))
            g_ptr_array_insert(repeated, 0, trial);
    }
    return repeated;
}

static bool run_checks(UwTwins *twins, const UwPlan *plan, const UwWatch *watch, GError **error)
{
    UW_EACH (const UwCheck, check, plan->checks) {
        UwTrial *trial = g_new0(UwTrial, 1);
        trial->check = check;
        g_ptr_array_add(twins->trials, trial);
    }
    if (!run_trials(twins, plan, twins->trials, watch, error))
        return false;
    g_autoptr(GPtrArray) repeated = trials_to_repeat(twins->trials);
    return repeated->len == 0 || run_trials(twins, plan, repeated, NULL, error);
}

/* The change may have moved the install to another lockfile or registry. */
static const UwWorkspace *top_after(const UwUpgrade *upgrade, const UwWorkspace *top)
{
    UW_EACH (const UwWorkspace, workspace, upgrade->after_inventory->workspaces)
        if (workspace->ecosystem == top->ecosystem &&
            g_str_equal(workspace->manifest, top->manifest))
            return workspace;
    return top;
}

UwTwins *uw_twins_run(UwTwinMaker *maker, const UwUpgrade *upgrade, const UwPlan *plan,
                      const UwWatch *watch, GError **error)
{
    g_autoptr(UwTwins) twins = g_new0(UwTwins, 1);
    twins->redefined = uw_strings_new();
    twins->trials = g_ptr_array_new_with_free_func(g_free);
    twins->before = baseline_for(maker, upgrade->before, plan->top, error);
    if (twins->before == NULL)
        return NULL;
    if (!uw_side_installed(twins->before))
        return g_steal_pointer(&twins);

    g_autoptr(UwTree) pinned = uw_tree_new(upgrade->after);
    UW_EACH (const UwCheck, check, plan->checks)
        if (plan->ops->pin != NULL)
            plan->ops->pin(upgrade->before, pinned, check->workspace, check->command,
                           twins->redefined);
    twins->after = install_side(maker, pinned, top_after(upgrade, plan->top), twins->before, error);
    if (twins->after == NULL)
        return NULL;
    if (uw_side_installed(twins->after) && !run_checks(twins, plan, watch, error))
        return NULL;
    return g_steal_pointer(&twins);
}

void uw_twins_free(UwTwins *twins)
{
    if (twins == NULL)
        return;
    g_ptr_array_unref(twins->trials);
    g_ptr_array_unref(twins->redefined);
    uw_side_free(twins->after);
    g_free(twins);
}

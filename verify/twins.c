#include "verify/twins.h"

#include "core/base/terminal.h"
#include "core/sandbox/watch.h"
#include "fix/lanes.h"
#include "verify/memory.h"
#include "verify/services.h"

#include <signal.h>

enum {
    INSTALL_TIMEOUT_SECONDS = 1200,
    RERUN_FACTOR = 5,
    RERUN_SLACK_SECONDS = 60,
    /* A check that took more than this part of its time or memory limit gets no company. */
    SHARING_MARGIN = 5,
};

/* Runtimes compile and collect garbage on whatever part of a further core is idle. */
#define SPARE_CORE 0.75

/* The checks of one pass over one side. */
typedef struct {
    const UwPlan *plan;
    const GPtrArray *trials;
    const UwWatch *watch; /* NULL in a second run */
} Series;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwSide, uw_side_free)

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
static UwSide *new_side(const UwTwinMaker *maker, UwTree *tree, const UwWorkspace *top,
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
    side->checkout = base == NULL ? uw_checkout_new(maker->context, tree, workspace, error)
                                  : uw_checkout_branch(base->checkout, tree, workspace, error);
    return side->checkout != NULL ? g_steal_pointer(&side) : NULL;
}

/* An install counts as failed only if it fails with the machine to itself. */
static bool install_side(const UwTwinMaker *maker, UwSide *side, GError **error)
{
    const UwWorkspace *top = side->own->workspaces->pdata[0];
    const UwVerifyConfig *config = uw_config_verify(maker->config, top->path);
    const char *script = config != NULL ? config->install : NULL;
    int timeout = MAX(INSTALL_TIMEOUT_SECONDS, config != NULL ? config->timeout_seconds : 0);
    uw_progress("Installing %s, %s the change", top->manifest, side->name);
    UwOutput *output = uw_checkout_install(side->checkout, script, timeout, error);
    if (output != NULL && !uw_output_passed(output) && output->had_company) {
        uw_output_free(output);
        uw_checkout_set_cores(side->checkout, UW_LANES_ALONE);
        output = uw_checkout_install(side->checkout, script, timeout, error);
    }
    side->install = output;
    return output != NULL;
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
static UwSide *find_baseline(UwTwinMaker *maker, const char *key, const UwWorkspace *top)
{
    UwSide *found = NULL;
    for (unsigned i = maker->baselines->len; i-- > 0;) {
        UwSide *side = maker->baselines->pdata[i];
        const UwWorkspace *workspace = side->own->workspaces->pdata[0];
        if (!g_str_equal(workspace->manifest, top->manifest))
            continue;
        if (g_str_equal(side->key, key))
            found = side;
        else if (side->users == 0)
            g_ptr_array_remove_index(maker->baselines, i);
    }
    return found;
}

static bool use_live_baseline(UwTwinMaker *maker, UwTwins *twins, UwSide *side, GError **error)
{
    twins->before = twins->live = side;
    side->users++;
    uw_lanes_claim(&side->claimed);
    const bool done = side->install != NULL || install_side(maker, side, error);
    uw_lanes_release(&side->claimed);
    return done;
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

static char *series_key(const Series *series)
{
    GString *key = g_string_new(series->watch == NULL ? "again" : "first");
    UW_EACH (const UwTrial, trial, series->trials)
        g_string_append_printf(key, "\n%s\n%s", trial->check->name, trial->check->command);
    return g_string_free(key, FALSE);
}

/* The cores that a check needs, going by the baseline's run of it, which had the machine to itself.
 */
static int cores_for(const UwTrial *trial)
{
    const UwOutput *before = trial->before->output;
    if (before->seconds * SHARING_MARGIN > trial->check->timeout_seconds ||
        before->memory * SHARING_MARGIN > uw_limits_default().memory)
        return UW_LANES_ALONE;
    return (int)(before->cores + 1 - SPARE_CORE);
}

/* A UwRun for each check, starting from the install: a check may use what an earlier one built. */
static GPtrArray *run_series(UwSide *side, const Series *series, bool may_share, GError **error)
{
    static const UwWatch nothing = {0};
    if (side->used && !uw_checkout_reset(side->checkout, error))
        return NULL;
    /* Only the after side's first run is measured. */
    const bool is_measured = series->watch != NULL && side->key == NULL;
    g_autoptr(UwTree) helpers = series->plan->ops->helpers(is_measured ? series->watch : &nothing);
    g_autoptr(GPtrArray) runs = uw_runs_new();
    const char *outage = NULL;
    UW_EACH (const UwTrial, trial, series->trials) {
        const UwCheck *check = trial->check;
        uw_progress("Running %s%s, %s the change: %s", check->name,
                    series->watch == NULL ? " again" : "", side->name, check->command);
        uw_checkout_set_cores(side->checkout, may_share ? cores_for(trial) : UW_LANES_ALONE);
        UwRun *run = run_check(side, trial, helpers, outage, error);
        if (run == NULL)
            return NULL;
        outage = run->outage;
        g_ptr_array_add(runs, run);
    }
    return g_steal_pointer(&runs);
}

/* Whether a run in company ended for want of time or memory. Any other failure stands, and the
 * second runs, which have no company, tell what it means. */
static bool was_crowded_out(const GPtrArray *runs)
{
    UW_EACH (const UwRun, run, runs)
        if (run->output->had_company && (run->output->timed_out || run->output->limit != NULL ||
                                         run->output->exit == 128 + SIGKILL || run->outage != NULL))
            return true;
    return false;
}

/* Borrowed from the side, which remembers them. */
static const GPtrArray *runs_of(const UwTwinMaker *maker, UwSide *side, const Series *series,
                                GError **error)
{
    g_autofree char *key = series_key(series);
    if (g_hash_table_contains(side->series, key))
        return g_hash_table_lookup(side->series, key);
    const bool is_first = series->watch != NULL;
    GPtrArray *runs = run_series(side, series, is_first && side->key == NULL, error);
    if (was_crowded_out(runs)) {
        g_ptr_array_unref(runs);
        runs = run_series(side, series, false, error);
    }
    if (runs == NULL)
        return NULL;
    if (is_first && side->key != NULL)
        uw_memory_keep(maker, side, series->plan, runs);
    g_hash_table_insert(side->series, g_steal_pointer(&key), runs);
    return runs;
}

static bool run_side(const UwTwinMaker *maker, UwSide *side, const Series *series, GError **error)
{
    uw_lanes_claim(&side->claimed);
    const GPtrArray *runs = runs_of(maker, side, series, error);
    uw_lanes_release(&side->claimed);
    for (unsigned i = 0; runs != NULL && i < runs->len; i++) {
        UwTrial *trial = series->trials->pdata[i];
        const UwRun **first = side->key != NULL ? &trial->before : &trial->after;
        const UwRun **again = side->key != NULL ? &trial->before_again : &trial->after_again;
        *(series->watch != NULL ? first : again) = runs->pdata[i];
    }
    return runs != NULL;
}

static bool run_both(const UwTwinMaker *maker, UwTwins *twins, const Series *series, GError **error)
{
    return run_side(maker, twins->before, series, error) &&
           run_side(maker, twins->after, series, error);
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

/* With `may_recall`, takes what another process found, unless this one has a baseline of its own.
 */
static bool choose_baseline(UwTwinMaker *maker, UwTwins *twins, UwTree *tree, const Series *first,
                            bool may_recall, GError **error)
{
    g_autofree char *key = uw_tree_digest(tree);
    UwSide *side = find_baseline(maker, key, first->plan->top);
    if (side != NULL)
        return use_live_baseline(maker, twins, side, error);
    side = new_side(maker, tree, first->plan->top, NULL, error);
    if (side == NULL)
        return false;
    side->key = g_steal_pointer(&key);
    GPtrArray *runs = may_recall ? uw_memory_recall(maker, side, first->plan) : NULL;
    if (runs == NULL) {
        g_ptr_array_add(maker->baselines, side);
        return use_live_baseline(maker, twins, side, error);
    }
    g_hash_table_insert(side->series, series_key(first), runs);
    uw_checkout_recall(side->checkout);
    twins->before = twins->recalled = side;
    return true;
}

static bool are_installed(const UwTwins *twins)
{
    return twins->after != NULL && uw_side_installed(twins->before) &&
           uw_side_installed(twins->after);
}

static bool run_checks(UwTwinMaker *maker, UwTwins *twins, const Series *first, GError **error)
{
    if (are_installed(twins) && !run_both(maker, twins, first, error))
        return false;
    if (twins->recalled != NULL && !uw_memory_agrees(twins)) {
        /* The baseline's first run gets the whole of its time limit. */
        UW_EACH (UwTrial, trial, twins->trials)
            trial->after = NULL;
        if (!choose_baseline(maker, twins, twins->recalled->tree, first, false, error) ||
            (are_installed(twins) && !run_both(maker, twins, first, error)))
            return false;
    }
    if (!are_installed(twins))
        return true;
    g_autoptr(GPtrArray) repeated = trials_to_repeat(twins->trials);
    return repeated->len == 0 || run_both(maker, twins, &(Series){first->plan, repeated}, error);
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

static bool install_after(const UwTwinMaker *maker, UwTwins *twins, const UwUpgrade *upgrade,
                          const UwPlan *plan, GError **error)
{
    g_autoptr(UwTree) pinned = uw_tree_new(upgrade->after);
    UW_EACH (const UwCheck, check, plan->checks)
        if (plan->ops->pin != NULL)
            plan->ops->pin(upgrade->before, pinned, check->workspace, check->command,
                           twins->redefined);
    twins->after = new_side(maker, pinned, top_after(upgrade, plan->top), twins->before, error);
    return twins->after != NULL && install_side(maker, twins->after, error);
}

UwTwins *uw_twins_run(UwTwinMaker *maker, const UwUpgrade *upgrade, const UwPlan *plan,
                      const UwWatch *watch, GError **error)
{
    g_autoptr(UwTwins) twins = g_new0(UwTwins, 1);
    twins->redefined = uw_strings_new();
    twins->trials = g_ptr_array_new_with_free_func(g_free);
    UW_EACH (const UwCheck, check, plan->checks)
        g_ptr_array_add(twins->trials, g_memdup2(&(UwTrial){check}, sizeof(UwTrial)));
    const Series first = {plan, twins->trials, watch};
    if (!choose_baseline(maker, twins, upgrade->before, &first, true, error))
        return NULL;
    if (uw_side_installed(twins->before) && !(install_after(maker, twins, upgrade, plan, error) &&
                                              run_checks(maker, twins, &first, error)))
        return NULL;
    if (!are_installed(twins))
        g_ptr_array_set_size(twins->trials, 0);
    return g_steal_pointer(&twins);
}

void uw_twins_free(UwTwins *twins)
{
    if (twins == NULL)
        return;
    g_ptr_array_unref(twins->trials);
    g_ptr_array_unref(twins->redefined);
    uw_side_free(twins->after);
    uw_side_free(twins->recalled);
    if (twins->live != NULL)
        twins->live->users--;
    g_free(twins);
}

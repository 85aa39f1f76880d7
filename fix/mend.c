#include "fix/mend.h"

#include "core/base/path.h"
#include "core/base/terminal.h"
#include "core/language.h"
#include "fix/batch.h"
#include "fix/checkout.h"
#include "fix/upgrade/record.h"

enum {
    BATCHES = 4, /* one edit may uncover, or lie inside, the next */
    TIMEOUT_SECONDS = 1200,
};

/* The mending of one install. */
typedef struct {
    UwContext *context;
    const UwConfig *config;
    UwImpact *impact;
    UwUpgrade *upgrade;
    const UwWorkspace *top;
    const UwMenderOps *mender;
    GPtrArray *packages; /* names, old and new */
    UwCheckout *before, *after;
    UwTree *written; /* the files edited since `after` was laid out */
} Mending;

static void clear_mending(Mending *mending)
{
    g_clear_pointer(&mending->after, uw_checkout_free);
    g_clear_pointer(&mending->before, uw_checkout_free);
    uw_tree_unref(mending->written);
    g_ptr_array_unref(mending->packages);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mending, clear_mending)

static bool has_site(const Mending *mending, UwSeverity severity)
{
    UW_EACH (const UwSite, site, mending->impact->sites)
        if (site->severity == severity && !site->edited &&
            uw_path_below(mending->top->root, site->file) != NULL)
            return true;
    return false;
}

/* Leaves `checkout` NULL, with no error, where the install fails: the twins will tell of that. */
static bool install(Mending *mending, UwTree *tree, UwCheckout **checkout, GError **error)
{
    g_autoptr(UwCheckout) made = uw_checkout_new(mending->context, tree, mending->top, error);
    if (made == NULL)
        return false;
    const UwMenderOps *mender = mending->mender;
    UW_EACH (const UwTool, tool, mender->objection != NULL ? uw_checkout_tools(made) : NULL) {
        const char *objection = mender->objection(tool->name, tool->version);
        if (objection != NULL)
            return uw_fail(error, UW_ERROR_UNSUPPORTED, NULL, "%s, and this is %s %s", objection,
                           tool->name, tool->version);
    }
    uw_progress("Asking `%s` to mend %s", mender->command, mending->top->manifest);
    const UwVerifyConfig *config = uw_config_verify(mending->config, mending->top->path);
    g_autoptr(UwOutput) output =
        uw_checkout_install(made, config != NULL ? config->install : NULL, TIMEOUT_SECONDS, error);
    if (output != NULL && uw_output_passed(output))
        *checkout = g_steal_pointer(&made);
    return output != NULL;
}

/* Only the repository's own source, and only if the tool saw the bytes that `tree` has. */
static bool may_edit(const Mending *mending, UwCheckout *checkout, UwTree *tree, const char *path)
{
    const UwMode mode = uw_tree_mode(tree, path);
    if ((mode != UW_MODE_FILE && mode != UW_MODE_EXECUTABLE) ||
        uw_config_ignores(mending->config, path))
        return false;
    g_autoptr(GBytes) ours = uw_tree_read(tree, path, UW_SOURCE_LIMIT, NULL);
    g_autoptr(GBytes) theirs = uw_checkout_read(checkout, path, UW_SOURCE_LIMIT, NULL);
    return ours != NULL && theirs != NULL && g_bytes_equal(ours, theirs) &&
           mending->top->ecosystem->language->classify(path, ours) == UW_FILE_SOURCE;
}

static UwBatch *make_batch(const Mending *mending, UwCheckout *checkout, const UwOutput *output)
{
    const bool is_baseline = checkout == mending->before;
    UwTree *tree = is_baseline ? mending->upgrade->before : mending->upgrade->after;
    g_autoptr(GBytes) report =
        uw_tree_read(output->reports, UW_MENDER_REPORT, UW_LOCKFILE_LIMIT, NULL);
    g_autoptr(GPtrArray) all = uw_suggestions_new();
    if (report != NULL)
        mending->mender->read(report, mending->top->root, all);
    g_autoptr(GHashTable) verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) kept = uw_suggestions_new();
    for (unsigned i = 0; i < all->len; i++) {
        const char *path = ((const UwSuggestion *)all->pdata[i])->file;
        if (!g_hash_table_contains(verdicts, path))
            g_hash_table_insert(verdicts, g_strdup(path),
                                GINT_TO_POINTER(may_edit(mending, checkout, tree, path)));
        if (g_hash_table_lookup(verdicts, path) != NULL)
            g_ptr_array_add(kept, g_steal_pointer(&all->pdata[i]));
    }
    return uw_batch_new(mending->top->ecosystem, mending->upgrade, mending->impact, kept,
                        is_baseline);
}

/* With `must_compile`, the output tells whether the code does. */
static UwOutput *run(const Mending *mending, UwCheckout *checkout, bool must_compile,
                     GError **error)
{
    g_autofree char *own = mending->mender->script(mending->upgrade->after, mending->top,
                                                   must_compile ? NULL : mending->packages);
    const bool writes = checkout == mending->after && uw_tree_paths(mending->written)->len > 0;
    g_autofree char *script =
        g_strconcat(writes ? "cp -R " UW_SANDBOX_HELPERS "/. " UW_SANDBOX_TREE " || exit\n" : "",
                    "exec >" UW_SANDBOX_REPORTS "/" UW_MENDER_REPORT "\n", own, NULL);
    const UwCommand command = {script, mending->top->root, NULL, writes ? mending->written : NULL,
                               TIMEOUT_SECONDS};
    g_autoptr(UwOutput) output = uw_checkout_run(checkout, &command, error);
    if (output != NULL && (output->timed_out || output->limit != NULL))
        return uw_fail_null(error, UW_ERROR_REFUSED, NULL, "it reached the sandbox's %s limit",
                            output->limit ?: "time");
    return g_steal_pointer(&output);
}

/* A target that has dropped a marked symbol has dropped its mark too, so ask the baseline. */
static bool recall_marks(Mending *mending, UwBatch **batch, GError **error)
{
    if (!install(mending, mending->upgrade->before, &mending->before, error))
        return false;
    if (mending->before == NULL)
        return true;
    g_autoptr(UwOutput) output = run(mending, mending->before, false, error);
    if (output != NULL)
        *batch = make_batch(mending, mending->before, output);
    return output != NULL;
}

/* Every batch must leave code that compiles, which shows that the target has what it names. */
static bool follow_marks(Mending *mending, GError **error)
{
    g_autoptr(UwBatch) batch = NULL;
    if (has_site(mending, UW_SEVERITY_BREAKING) && !recall_marks(mending, &batch, error))
        return false;
    if (batch == NULL && !has_site(mending, UW_SEVERITY_DEPRECATED))
        return true;
    if (!install(mending, mending->upgrade->after, &mending->after, error))
        return false;
    for (unsigned made = 0; mending->after != NULL;) {
        if (batch != NULL)
            uw_batch_write(batch, mending->written);
        g_autoptr(UwOutput) output = run(mending, mending->after, batch != NULL, error);
        if (output == NULL)
            return false;
        if (!uw_output_passed(output))
            return uw_fail(error, UW_ERROR_REFUSED, NULL, "the upgraded code does not compile%s",
                           batch != NULL ? " with its edits, so they were left out" : "");
        if (batch != NULL) {
            uw_batch_commit(batch);
            g_clear_pointer(&batch, uw_batch_free);
            made++;
        }
        if (made == BATCHES || (batch = make_batch(mending, mending->after, output)) == NULL)
            break;
    }
    return true;
}

/* An error is the upgrade's only if the baseline has none. */
static bool check_baseline(Mending *mending, GError **error)
{
    if (!install(mending, mending->upgrade->before, &mending->before, error))
        return false;
    g_autoptr(UwOutput) output = NULL;
    if (mending->before != NULL && (output = run(mending, mending->before, true, error)) == NULL)
        return false;
    return (output != NULL && uw_output_passed(output)) ||
           uw_fail(error, UW_ERROR_REFUSED, NULL,
                   "it fails without the upgrade too, so its suggestions were left out");
}

static bool mend_errors(Mending *mending, GError **error)
{
    if (!has_site(mending, UW_SEVERITY_BREAKING) && !has_site(mending, UW_SEVERITY_BEHAVIOR))
        return true;
    if (!install(mending, mending->upgrade->after, &mending->after, error))
        return false;
    for (unsigned made = 0; mending->after != NULL && made < BATCHES; made++) {
        g_autoptr(UwOutput) output = run(mending, mending->after, true, error);
        if (output == NULL)
            return false;
        g_autoptr(UwBatch) batch = make_batch(mending, mending->after, output);
        if (batch == NULL)
            break;
        if (made == 0 && !check_baseline(mending, error))
            return false;
        uw_batch_write(batch, mending->written);
        uw_batch_commit(batch);
    }
    return true;
}

void uw_mend_sites(UwContext *context, const UwConfig *config, const UwChange *change,
                   UwImpact *impact, UwUpgrade *upgrade, UwGaps *gaps)
{
    const UwMenderOps *mender = change->ecosystem->mender;
    if (mender == NULL || uw_upgrade_has_failed(upgrade))
        return;
    UW_EACH (const UwWorkspace, top, upgrade->tops) {
        g_auto(Mending) mending = {context, config, impact,           upgrade,
                                   top,     mender, uw_strings_new(), .written = uw_tree_new(NULL)};
        UW_EACH (const UwMove, move, change->moves) {
            uw_strings_add_once(mending.packages, move->name);
            uw_strings_add_once(mending.packages, uw_move_new_name(move) ?: move->name);
        }
        g_autoptr(GError) error = NULL;
        if (!(mender->follows_marks ? follow_marks : mend_errors)(&mending, &error))
            uw_gaps_note(gaps, top->manifest, "`%s` could not mend the remaining sites: %s",
                         mender->command, error->message);
    }
}

#include "fix/format.h"

#include "core/base/path.h"
#include "fix/checkout.h"
#include "fix/edit/layout.h"

#include <string.h>

#define INSTALL_SECONDS 900
#define FORMAT_SECONDS 300

/* The checkout has the files as they were, and the helpers as they are. A formatter counts for a
 * file only if it leaves the former alone. */
#define PRELUDE                                                              \
    "out=$(mktemp)\n"                                                        \
    "tidy() {\n"                                                             \
    "  (eval \"$1\") <\"$file\" >\"$out\" && cmp -s \"$out\" \"$file\" &&\n" \
    "  (eval \"$1\") <\"$result\" >\"$out\" && cat \"$out\" >\"$result\"\n"  \
    "}\n"

/* The edited files of one install. */
typedef struct {
    UwUpgrade *upgrade;
    const UwWorkspace *top;
    GPtrArray *paths; /* each is known to the sandbox by its index */
    UwTree *texts;
    GString *script;
    bool needs_install;
} Batch;

static const UwWorkspace *top_of(const UwUpgrade *upgrade, const char *path)
{
    const UwWorkspace *found = NULL;
    UW_EACH (const UwWorkspace, top, upgrade->tops)
        if (uw_path_below(top->root, path) != NULL &&
            (found == NULL || uw_path_below(found->root, top->root) != NULL))
            found = top;
    return found;
}

static bool applies(const Batch *batch, const UwFormatter *formatter, const char *path)
{
    bool is_its = false, is_used = formatter->package == NULL;
    for (const char *const *ending = formatter->extensions; *ending != NULL; ending++)
        is_its |= uw_path_has_extension(path, *ending);
    UW_EACH (const UwDependency, dependency,
             is_its && !is_used ? batch->upgrade->before_inventory->dependencies : NULL)
        is_used |= dependency->direct && strcmp(dependency->name, formatter->package) == 0 &&
                   dependency->workspace->ecosystem == batch->top->ecosystem &&
                   strcmp(dependency->workspace->root, batch->top->root) == 0;
    return is_its && is_used;
}

static void add_file(Batch *batch, const char *path)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    for (const UwFormatter *each = batch->top->ecosystem->language->formatters;
         each != NULL && each->command != NULL; each++) {
        if (!applies(batch, each, path))
            continue;
        g_autofree char *command = g_shell_quote(each->command);
        g_string_append_printf(steps, "tidy %s\n", command);
        batch->needs_install |= each->package != NULL;
    }
    g_autoptr(GBytes) text =
        steps->len > 0 ? uw_tree_read(batch->upgrade->after, path, UW_SOURCE_LIMIT, NULL) : NULL;
    if (text == NULL)
        return;
    g_autofree char *index = g_strdup_printf("%u", batch->paths->len);
    g_autofree char *file = g_shell_quote(uw_path_below(batch->top->root, path));
    g_string_append_printf(batch->script,
                           "file=./%s result=" UW_SANDBOX_REPORTS "/%s\n"
                           "cat " UW_SANDBOX_HELPERS "/%s >\"$result\"\n%s",
                           file, index, index, steps->str);
    uw_tree_put(batch->texts, index, text);
    g_ptr_array_add(batch->paths, (void *)path);
}

static UwOutput *run(UwContext *context, const Batch *batch, GError **error)
{
    g_autoptr(UwCheckout) checkout =
        uw_checkout_new(context, batch->upgrade->before, batch->top, error);
    if (checkout == NULL)
        return NULL;
    if (batch->needs_install) {
        g_autoptr(UwOutput) install = uw_checkout_install(checkout, NULL, INSTALL_SECONDS, error);
        if (install == NULL)
            return NULL;
        if (!uw_output_passed(install))
            return uw_fail_null(error, UW_ERROR_REFUSED, NULL, "the project does not install");
    }
    g_autoptr(GBytes) script = uw_text_bytes(batch->script->str);
    uw_tree_put(batch->texts, "format.sh", script);
    const UwCommand command = {"sh " UW_SANDBOX_HELPERS "/format.sh", batch->top->root,
                               .helpers = batch->texts, .timeout_seconds = FORMAT_SECONDS};
    return uw_checkout_run(checkout, &command, error);
}

static bool take(const Batch *batch, unsigned index, UwTree *results, const GPtrArray *sites,
                 GError **error)
{
    const UwLanguageOps *language = batch->top->ecosystem->language;
    const char *path = batch->paths->pdata[index];
    g_autofree char *name = g_strdup_printf("%u", index);
    g_autoptr(GBytes) edited = uw_tree_read(batch->texts, name, UW_SOURCE_LIMIT, NULL);
    g_autoptr(GBytes) formatted = uw_tree_read(results, name, UW_SOURCE_LIMIT, NULL);
    if (formatted == NULL)
        return uw_fail(error, UW_ERROR_MISSING, NULL, "the formatter did not finish");
    if (g_bytes_equal(edited, formatted))
        return true;
    g_autoptr(UwSourceFile) before = uw_source_file_read(language, path, edited, "as it is", error);
    g_autoptr(UwSourceFile) after =
        before ? uw_source_file_read(language, path, formatted, "once formatted", error) : NULL;
    if (after == NULL)
        return false;
    if (!uw_layout_follow(path, before, after, sites, batch->upgrade->edits))
        return uw_fail(error, UW_ERROR_REFUSED, NULL, "the formatter changed more than its layout");
    uw_tree_put(batch->upgrade->after, path, formatted);
    return true;
}

static void format_batch(UwContext *context, const Batch *batch, const GPtrArray *sites,
                         UwGaps *gaps)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(UwOutput) output = run(context, batch, &failure);
    for (unsigned i = 0; i < batch->paths->len; i++) {
        g_autoptr(GError) error = failure != NULL ? g_error_copy(failure) : NULL;
        if (output != NULL)
            take(batch, i, output->reports, sites, &error);
        if (error != NULL)
            uw_gaps_note(gaps, batch->paths->pdata[i], "was edited, but not formatted: %s",
                         error->message);
    }
}

void uw_format_edits(UwContext *context, UwUpgrade *upgrade, const GPtrArray *sites, UwGaps *gaps)
{
    UW_EACH (const UwWorkspace, top, upgrade->baseline_failure == NULL ? upgrade->tops : NULL) {
        g_autoptr(GPtrArray) paths = g_ptr_array_new();
        g_autoptr(UwTree) texts = uw_tree_new(NULL);
        g_autoptr(GString) script = g_string_new(PRELUDE);
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        Batch batch = {upgrade, top, paths, texts, script};
        UW_EACH (const UwEdit, edit, upgrade->edits)
            if (edit->by != UW_BY_MANAGER && g_hash_table_add(seen, edit->file) &&
                top_of(upgrade, edit->file) == top)
                add_file(&batch, edit->file);
        if (paths->len > 0)
            format_batch(context, &batch, sites, gaps);
    }
}

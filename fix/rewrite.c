#include "fix/rewrite.h"

#include "fix/edit/layout.h"
#include "fix/edit/plan.h"

#include <string.h>

/* The edits to one file. */
typedef struct {
    const UwLanguageOps *language;
    const char *path;
    GPtrArray *places;     /* all of its sites, in order */
    GPtrArray *sites;      /* those that pass the gate */
    GHashTable *summaries; /* each site whose bytes change, to what happened to them */
    UwEditPlan *plan;
} Rewrite;

static const UwSite *lead_of(const UwSite *site)
{
    return site->follows != NULL ? site->follows : site;
}

static bool passes_gate(const UwSite *site)
{
    const UwSite *lead = lead_of(site);
    return !site->is_indirect && (lead->replacement != NULL || lead->decision != NULL) &&
           lead->declined == NULL && !lead->edited && lead->resolved != UW_RESOLVED_NAME;
}

static char *summarise(const UwSite *site, const char *old)
{
    const UwSite *lead = lead_of(site);
    if (site->decision != NULL)
        return g_strdup_printf("`%s` was dropped", old);
    if (site->home == NULL || *site->home == '\0' || site != lead)
        return g_strdup_printf("`%s` became `%s`",
                               site->is_import || site->is_binding ? site->symbol : old,
                               lead->replacement);
    return strcmp(old, site->replacement) == 0
               ? g_strdup_printf("`%s` moved to `%s`", old, site->home)
               : g_strdup_printf("`%s` became `%s` in `%s`", old, site->replacement, site->home);
}

static void plan_site(Rewrite *rewrite, UwSite *site, const char *joiner)
{
    g_autofree char *old = uw_source_file_text(rewrite->plan->file, site->span);
    const char *name = lead_of(site)->replacement;
    joiner = g_strcmp0(old, name) != 0 ? joiner : NULL;
    g_autofree char *text = g_strconcat(name, joiner, old, NULL);
    const char *obstacle =
        site->decision != NULL ? uw_edit_plan_drop(rewrite->plan, site, rewrite->sites)
        : site->is_import      ? uw_edit_plan_module(rewrite->plan, site)
                               : uw_edit_plan_name(rewrite->plan, site, text, joiner != NULL);
    if (obstacle != NULL)
        uw_set_string(&site->declined, obstacle);
    else
        g_hash_table_insert(rewrite->summaries, site, summarise(site, old));
}

/* Whole modules go first. Of two names in one path, the later decides. */
static void plan_sites(Rewrite *rewrite)
{
    g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (UwSite, site, rewrite->sites) {
        if (site->is_import) {
            plan_site(rewrite, site, NULL);
        } else if (site->follows == NULL && site->frees_name &&
                   !g_hash_table_contains(locals, site->replacement)) {
            g_hash_table_insert(locals, site->replacement, site);
            g_hash_table_insert(rewrite->plan->claims, site->replacement, "");
        }
    }
    for (size_t i = rewrite->sites->len; i-- > 0;) {
        UwSite *site = rewrite->sites->pdata[i];
        if (site->follows == NULL && !site->is_import)
            plan_site(rewrite, site,
                      site->frees_name && g_hash_table_lookup(locals, site->replacement) == site
                          ? NULL
                          : site->joiner);
    }
    UW_EACH (UwSite, site, rewrite->sites) {
        const UwSite *lead = site->follows;
        if (lead != NULL && lead->declined != NULL)
            uw_set_string(&site->declined, lead->declined);
        else if (lead != NULL && g_hash_table_lookup(locals, lead->replacement) == lead)
            plan_site(rewrite, site, NULL);
    }
    uw_edit_plan_write_imports(rewrite->plan);
}

static void record(Rewrite *rewrite, GBytes *edited, GPtrArray *edits)
{
    g_autoptr(UwLines) lines = uw_lines_new(edited);
    UW_EACH (UwSite, site, rewrite->sites)
        site->edited = site->declined == NULL;
    UW_EACH (UwSite, site, rewrite->places) {
        bool is_gone = false;
        site->moved = uw_edit_plan_locate(rewrite->plan, site, &is_gone);
        if (site->decision != NULL && site->edited)
            site->moved = uw_edit_plan_locate_call(rewrite->plan, site);
        site->moved_line = uw_lines_number(lines, site->moved.start);
        site->edited |= is_gone;
        if (is_gone)
            g_clear_pointer(&site->declined, g_free);
        if (!g_hash_table_contains(rewrite->summaries, site))
            continue;
        site->edit = uw_edits_add(edits, site->file, site->moved_line, UW_BY_RULE);
        site->edit->rule = g_strdup(site->rule);
        site->edit->summary = g_strdup(g_hash_table_lookup(rewrite->summaries, site));
        site->edit->decision = g_strdup(site->decision);
        site->edit->quote = uw_quote_copy(&site->quote);
    }
}

static void order_imports(const Rewrite *rewrite, UwTree *tree, UwSourceFile *edited,
                          const GPtrArray *edits)
{
    g_autoptr(GPtrArray) specifiers = g_ptr_array_new();
    UW_EACH (const UwSite, site, rewrite->language->order_imports != NULL ? rewrite->sites : NULL)
        if (site->edited && (site->is_import || site->home != NULL))
            g_ptr_array_add(specifiers, site->is_import ? site->replacement : site->home);
    if (specifiers->len == 0)
        return;
    g_autoptr(GBytes) text = rewrite->language->order_imports(edited->syntax, specifiers);
    g_autoptr(UwSourceFile) ordered =
        g_bytes_equal(text, edited->syntax->text)
            ? NULL
            : uw_source_file_read(rewrite->language, rewrite->path, text, "", NULL);
    if (ordered != NULL && uw_layout_follow(rewrite->path, edited, ordered, rewrite->places, edits))
        uw_tree_put(tree, rewrite->path, text);
}

static bool rewrite_file(Rewrite *rewrite, UwTree *tree, GPtrArray *edits, GError **error)
{
    const char *path = rewrite->path;
    if (uw_tree_mode(tree, path) == UW_MODE_LINK)
        return uw_fail(error, UW_ERROR_REFUSED, NULL, "the file is a link");
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_SOURCE_LIMIT, error);
    g_autoptr(UwSourceFile) before =
        text != NULL ? uw_source_file_read(rewrite->language, path, text, "as it is", error) : NULL;
    if (before == NULL)
        return false;
    UW_EACH (const UwSite, site, rewrite->places)
        if (site->span.end > before->size)
            return uw_fail(error, UW_ERROR_REFUSED, NULL, "the file changed since it was searched");
    g_autoptr(UwEditPlan) plan = rewrite->plan = uw_edit_plan_new(before);
    plan_sites(rewrite);
    g_autoptr(GBytes) edited = uw_edit_plan_apply(plan, error);
    g_autoptr(UwSourceFile) after =
        edited ? uw_source_file_read(rewrite->language, path, edited, "after the edit", error)
               : NULL;
    if (after == NULL)
        return false;
    if (after->comments->len != before->comments->len)
        return uw_fail(error, UW_ERROR_REFUSED, NULL, "the edit would drop a comment");
    if (!uw_edit_plan_is_met(plan, after))
        return uw_fail(error, UW_ERROR_REFUSED, NULL,
                       "the imports cannot be rewritten as they are laid out");
    uw_tree_put(tree, path, edited);
    record(rewrite, edited, edits);
    order_imports(rewrite, tree, after, edits);
    return true;
}

static void mend(UwTree *tree, const UwLanguageOps *language, GPtrArray *places, GPtrArray *edits)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    UW_EACH (UwSite, site, places)
        if (passes_gate(site))
            g_ptr_array_add(sites, site);
    g_autoptr(GHashTable) summaries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Rewrite rewrite = {language, ((const UwSite *)places->pdata[0])->file, places, sites,
                       summaries};
    g_autoptr(GError) error = NULL;
    if (sites->len > 0 && !rewrite_file(&rewrite, tree, edits, &error))
        UW_EACH (UwSite, site, sites)
            uw_set_string(&site->declined, error->message);
}

void uw_rewrite_sites(UwTree *tree, const UwChange *change, UwImpact *impact, GPtrArray *edits)
{
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    size_t seen = 0;
    UW_EACH (UwSite, site, impact->places) {
        const UwSite *next = uw_each_at(impact->places, ++seen);
        g_ptr_array_add(batch, site);
        if (next == NULL || strcmp(next->file, site->file) != 0) {
            mend(tree, change->ecosystem->language, batch, edits);
            g_ptr_array_set_size(batch, 0);
        }
    }
}

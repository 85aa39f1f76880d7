#include "fix/rewrite.h"

#include "core/language.h"
#include "core/patch.h"

#include <string.h>

/* The edits to one file. */
typedef struct {
    const UwLanguageOps *language;
    GBytes *text;
    UwPatch *patch;
    GHashTable *summaries; /* each site whose bytes change, to what happened to them */
    GHashTable *locals;    /* each name that a local takes, to the site that binds it */
} Rewrite;

static bool passes_gate(const UwSite *site)
{
    const UwSite *lead = site->follows != NULL ? site->follows : site;
    return lead->replacement != NULL && lead->declined == NULL && !lead->edited &&
           lead->resolved != UW_RESOLVED_NAME && lead->home == NULL;
}

static void rename_site(Rewrite *rewrite, UwSite *site, const char *joiner)
{
    const char *bytes = g_bytes_get_data(rewrite->text, NULL);
    g_autofree char *old = g_strndup(bytes + site->span.start, site->span.end - site->span.start);
    g_autofree char *text =
        site->is_import ? rewrite->language->spell_import(old, site->replacement, site->kept_name)
                        : g_strconcat(site->replacement, joiner, old, NULL);
    uw_patch_replace(rewrite->patch, site->span, text);
    site->moved = (UwSpan){site->span.start, site->span.start + strlen(text)};
    g_hash_table_insert(rewrite->summaries, site,
                        g_strdup_printf("`%s` became `%s`", site->is_import ? site->symbol : old,
                                        site->replacement));
}

static void plan(Rewrite *rewrite, const GPtrArray *sites)
{
    UW_EACH (UwSite, site, sites) {
        if (site->follows != NULL)
            continue;
        bool frees = site->frees_name && !g_hash_table_contains(rewrite->locals, site->replacement);
        if (frees)
            g_hash_table_insert(rewrite->locals, site->replacement, site);
        rename_site(rewrite, site, frees ? NULL : site->joiner);
    }
    UW_EACH (UwSite, site, sites)
        if (site->follows != NULL &&
            g_hash_table_lookup(rewrite->locals, site->replacement) == site->follows)
            rename_site(rewrite, site, NULL);
}

static bool check_syntax(const UwLanguageOps *language, const char *path, GBytes *text,
                         const char *when, GError **error)
{
    g_autoptr(UwSyntax) syntax = language->parse(path, text, error);
    unsigned line = syntax != NULL ? uw_syntax_fault_line(syntax) : 0;
    if (line > 0)
        return uw_fail(error, UW_ERROR_MALFORMED, NULL, "line %u does not parse %s", line, when);
    return syntax != NULL;
}

static void order_imports(UwTree *tree, const UwLanguageOps *language, const GPtrArray *sites,
                          GBytes *edited)
{
    const char *path = ((const UwSite *)sites->pdata[0])->file;
    g_autoptr(GPtrArray) specifiers = g_ptr_array_new();
    UW_EACH (const UwSite, site, sites)
        if (site->is_import)
            g_ptr_array_add(specifiers, site->replacement);
    g_autoptr(UwSyntax) syntax = specifiers->len > 0 ? language->parse(path, edited, NULL) : NULL;
    if (syntax == NULL)
        return;
    g_autoptr(GBytes) ordered = language->order_imports(syntax, specifiers);
    uw_tree_put(tree, path, ordered);
}

/* Only an import can have gone to another line. */
static unsigned line_after(UwTree *tree, const UwLanguageOps *language, const UwSite *site)
{
    g_autoptr(GBytes) text =
        site->is_import ? uw_tree_read(tree, site->file, UW_SOURCE_LIMIT, NULL) : NULL;
    if (text == NULL)
        return site->position.line;
    g_autofree char *written = language->spell_import("", site->replacement, NULL);
    g_autoptr(UwLines) lines = uw_lines_new(text);
    return uw_lines_number(lines,
                           uw_text_find(text, (UwSpan){0, g_bytes_get_size(text)}, written).start);
}

static bool rewrite_file(UwTree *tree, const UwLanguageOps *language, const GPtrArray *sites,
                         GHashTable *summaries, GError **error)
{
    const char *path = ((const UwSite *)sites->pdata[0])->file;
    if (uw_tree_mode(tree, path) == UW_MODE_LINK)
        return uw_fail(error, UW_ERROR_REFUSED, NULL, "the file is a link");
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_SOURCE_LIMIT, error);
    if (text == NULL || !check_syntax(language, path, text, "as it is", error))
        return false;
    UW_EACH (const UwSite, site, sites)
        if (site->span.end > g_bytes_get_size(text))
            return uw_fail(error, UW_ERROR_REFUSED, NULL, "the file changed since it was searched");
    g_autoptr(UwPatch) patch = uw_patch_new(text);
    g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
    plan(&(Rewrite){language, text, patch, summaries, locals}, sites);
    g_autoptr(GBytes) edited = uw_patch_apply(patch, error);
    if (edited == NULL || !check_syntax(language, path, edited, "after the edit", error))
        return false;
    uw_tree_put(tree, path, edited);
    order_imports(tree, language, sites, edited);
    return true;
}

static void mend(UwTree *tree, const UwLanguageOps *language, const GPtrArray *sites,
                 GPtrArray *edits)
{
    g_autoptr(GHashTable) summaries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GError) error = NULL;
    bool done = rewrite_file(tree, language, sites, summaries, &error);
    UW_EACH (UwSite, site, sites) {
        site->edited = done;
        if (!done) {
            uw_set_string(&site->declined, error->message);
            site->moved = (UwSpan){0};
        }
        if (!done || !g_hash_table_contains(summaries, site))
            continue;
        UwEdit *edit =
            uw_edits_add(edits, site->file, line_after(tree, language, site), UW_BY_RULE);
        edit->rule = g_strdup(site->rule);
        edit->summary = g_strdup(g_hash_table_lookup(summaries, site));
        edit->quote = uw_quote_copy(&site->quote);
    }
}

/* So far only a site whose bytes changed has `moved`, at its old start. The sites are in order. */
static void follow_edits(const GPtrArray *sites)
{
    const UwSite *latest = NULL; /* the last such site in this file */
    UW_EACH (UwSite, site, sites) {
        if (latest != NULL && strcmp(latest->file, site->file) != 0)
            latest = NULL;
        if (latest != NULL && site->span.start < latest->span.end) {
            site->moved = latest->moved;
            continue;
        }
        bool changed = site->moved.end > 0;
        UwSpan own = changed ? site->moved : site->span;
        size_t start = latest ? latest->moved.end + (own.start - latest->span.end) : own.start;
        site->moved = (UwSpan){start, start + (own.end - own.start)};
        latest = changed ? site : latest;
    }
}

void uw_rewrite_sites(UwTree *tree, const UwChange *change, UwImpact *impact, GPtrArray *edits)
{
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    size_t seen = 0;
    UW_EACH (UwSite, site, impact->sites) {
        const UwSite *next = uw_each_at(impact->sites, ++seen);
        if (passes_gate(site))
            g_ptr_array_add(batch, site);
        if (batch->len > 0 && (next == NULL || strcmp(next->file, site->file) != 0)) {
            mend(tree, change->ecosystem->language, batch, edits);
            g_ptr_array_set_size(batch, 0);
        }
    }
    follow_edits(impact->places);
}

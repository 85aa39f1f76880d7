#include "fix/batch.h"

#include "core/language.h"
#include "core/patch.h"
#include "core/shift.h"

#include <string.h>

typedef struct {
    const char *path;
    GBytes *text, *edited;
    GPtrArray *offered, *taken; /* UwSuggestion */
    GPtrArray *sites;           /* the file's UwSite, in order */
    GHashTable *mended;         /* those that a suggestion is for */
} File;

struct UwBatch {
    const UwEcosystem *ecosystem;
    UwUpgrade *upgrade;
    GPtrArray *suggestions;
    GPtrArray *files;
};

/* What the suggestions that were taken have laid claim to. */
typedef struct {
    UwPatch *patch;
    GHashTable *made; /* "START END TEXT" */
    bool *bytes;
    bool has_crlf;
} Claims;

static void free_file(void *data)
{
    File *file = data;
    g_bytes_unref(file->text);
    g_bytes_unref(file->edited);
    g_ptr_array_unref(file->offered);
    g_ptr_array_unref(file->taken);
    g_ptr_array_unref(file->sites);
    g_hash_table_unref(file->mended);
    g_free(file);
}

static UwReplacement *replacement_at(const UwSuggestion *suggestion, unsigned index)
{
    return &g_array_index(suggestion->replacements, UwReplacement, index);
}

static char *text_at(GBytes *text, UwSpan span)
{
    const char *bytes = g_bytes_get_data(text, NULL);
    return g_strndup(bytes + span.start, span.end - span.start);
}

static bool lies_in(const UwSuggestion *suggestion, GBytes *text)
{
    for (unsigned i = 0; i < suggestion->replacements->len; i++)
        if (replacement_at(suggestion, i)->span.end > g_bytes_get_size(text))
            return false;
    return true;
}

/* False if a rule has changed what the suggestion would replace. */
static bool carry_over(UwSuggestion *suggestion, const UwShift *shift, GBytes *old, GBytes *new)
{
    suggestion->subject = uw_shift_span(shift, suggestion->subject);
    for (unsigned i = 0; i < suggestion->replacements->len; i++) {
        UwSpan *span = &replacement_at(suggestion, i)->span;
        g_autofree char *was = text_at(old, *span);
        *span = uw_shift_span(shift, *span);
        g_autofree char *is = text_at(new, *span);
        if (strcmp(was, is) != 0)
            return false;
    }
    return true;
}

static UwSpan place_of(const UwSite *site)
{
    return site->moved.end > 0 ? site->moved : site->span;
}

/* The index of the first site that ends after `offset`. */
static unsigned first_site_after(const File *file, size_t offset)
{
    unsigned low = 0, high = file->sites->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (place_of(file->sites->pdata[middle]).end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Impact has traced each site to the upgraded package, so a suggestion for a mark that has no site
 * is for some other package's. */
static UwSite *find_marked(const File *file, const UwSuggestion *suggestion)
{
    for (unsigned i = first_site_after(file, suggestion->subject.start); i < file->sites->len;
         i++) {
        UwSite *site = file->sites->pdata[i];
        if (place_of(site).start >= suggestion->subject.end)
            break;
        const char *dot = strrchr(site->symbol, '.');
        if (!site->edited && !g_hash_table_contains(file->mended, site) &&
            site->resolved != UW_RESOLVED_NAME &&
            strcmp(dot != NULL ? dot + 1 : site->symbol, suggestion->name) == 0)
            return site;
    }
    return NULL;
}

/* An error is often in an argument of the name that impact found. */
static void mend_line(File *file, const UwLines *lines, const UwSuggestion *suggestion)
{
    const UwSpan line = uw_lines_span(lines, uw_lines_number(lines, suggestion->subject.start));
    UwSite *only = NULL;
    for (unsigned i = first_site_after(file, line.start); i < file->sites->len; i++) {
        UwSite *site = file->sites->pdata[i];
        if (place_of(site).start >= line.end)
            break;
        const bool is_from_notes =
            site->severity == UW_SEVERITY_BEHAVIOR && site->quote.text != NULL;
        if (site->edited || site->is_indirect || is_from_notes)
            continue;
        if (only != NULL)
            return;
        only = site;
    }
    if (only != NULL)
        g_hash_table_add(file->mended, only);
}

static char *key_of(const UwReplacement *replacement)
{
    return g_strdup_printf("%zu %zu %s", replacement->span.start, replacement->span.end,
                           replacement->text);
}

/* Whole lines, such as imports, can be inserted at one place in any order. */
static UwSpan claim_of(const UwReplacement *replacement)
{
    const UwSpan span = replacement->span;
    return (UwSpan){span.start,
                    span.end + (span.end == span.start && strchr(replacement->text, '\n') == NULL)};
}

/* Whether it adds anything, and touches nothing that another has. */
static bool has_room(const Claims *claims, const UwSuggestion *suggestion)
{
    bool adds = false;
    for (unsigned i = 0; i < suggestion->replacements->len; i++) {
        g_autofree char *key = key_of(replacement_at(suggestion, i));
        const UwSpan claim = claim_of(replacement_at(suggestion, i));
        if (g_hash_table_contains(claims->made, key))
            continue;
        if (memchr(claims->bytes + claim.start, true, claim.end - claim.start) != NULL)
            return false;
        adds = true;
    }
    return adds;
}

static void take(Claims *claims, const UwSuggestion *suggestion)
{
    for (unsigned i = 0; i < suggestion->replacements->len; i++) {
        const UwReplacement *replacement = replacement_at(suggestion, i);
        const UwSpan claim = claim_of(replacement);
        memset(claims->bytes + claim.start, true, claim.end - claim.start);
        g_hash_table_add(claims->made, key_of(replacement));
        g_autoptr(GString) text = g_string_new(replacement->text);
        g_string_replace(text, "\r\n", "\n", 0);
        if (claims->has_crlf)
            g_string_replace(text, "\n", "\r\n", 0);
        uw_patch_replace(claims->patch, replacement->span, text->str);
    }
}

static int compare_lengths(const void *a, const void *b)
{
    const UwSpan left = (*(const UwSuggestion *const *)a)->subject;
    const UwSpan right = (*(const UwSuggestion *const *)b)->subject;
    return (left.end - left.start > right.end - right.start) -
           (left.end - left.start < right.end - right.start);
}

/* The innermost first: what lies around it comes again in the next run. */
static GBytes *patch_file(File *file)
{
    const size_t size = g_bytes_get_size(file->text);
    g_autoptr(UwPatch) patch = uw_patch_new(file->text);
    g_autoptr(GHashTable) made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *bytes = g_new0(bool, size + 1);
    g_autoptr(UwLines) lines = uw_lines_new(file->text);
    Claims claims = {patch, made, bytes,
                     uw_text_find(file->text, (UwSpan){0, size}, "\r\n").end > 0};
    g_ptr_array_sort(file->offered, compare_lengths);
    UW_EACH (UwSuggestion, suggestion, file->offered) {
        UwSite *site = suggestion->name != NULL ? find_marked(file, suggestion) : NULL;
        if ((suggestion->name != NULL && site == NULL) || !has_room(&claims, suggestion))
            continue;
        take(&claims, suggestion);
        g_ptr_array_add(file->taken, suggestion);
        if (site != NULL)
            g_hash_table_add(file->mended, site);
        else
            mend_line(file, lines, suggestion);
    }
    return file->taken->len > 0 ? uw_patch_apply(patch, NULL) : NULL;
}

/* NULL unless it parses without a fault. `text` may be NULL. */
static UwSyntax *parse(const UwBatch *batch, const File *file, GBytes *text)
{
    g_autoptr(UwSyntax) syntax =
        text != NULL ? batch->ecosystem->language->parse(file->path, text, NULL) : NULL;
    return syntax != NULL && uw_syntax_fault_line(syntax) == 0 ? g_steal_pointer(&syntax) : NULL;
}

static bool edit_file(const UwBatch *batch, File *file, bool is_of_baseline)
{
    const UwUpgrade *upgrade = batch->upgrade;
    const UwMenderOps *mender = batch->ecosystem->mender;
    file->text = uw_tree_read(upgrade->after, file->path, UW_SOURCE_LIMIT, NULL);
    g_autoptr(GBytes) seen = uw_tree_read(is_of_baseline ? upgrade->before : upgrade->after,
                                          file->path, UW_SOURCE_LIMIT, NULL);
    if (file->text == NULL || seen == NULL)
        return false;
    g_autoptr(UwShift) shift = is_of_baseline ? uw_shift_new(seen, file->text) : NULL;
    g_autoptr(GPtrArray) offered = g_steal_pointer(&file->offered);
    file->offered = g_ptr_array_new();
    UW_EACH (UwSuggestion, suggestion, offered)
        if (lies_in(suggestion, seen) &&
            (shift == NULL || carry_over(suggestion, shift, seen, file->text)))
            g_ptr_array_add(file->offered, suggestion);
    g_autoptr(GBytes) patched = patch_file(file);
    g_autoptr(UwSyntax) new = parse(batch, file, patched);
    g_autoptr(UwSyntax) old = new != NULL ? parse(batch, file, file->text) : NULL;
    if (old == NULL)
        return false;
    file->edited = mender->tidy != NULL ? mender->tidy(old, new) : g_bytes_ref(patched);
    g_autoptr(UwSyntax) tidied = parse(batch, file, file->edited);
    return tidied != NULL && !g_bytes_equal(file->edited, file->text);
}

UwBatch *uw_batch_new(const UwEcosystem *ecosystem, UwUpgrade *upgrade, UwImpact *impact,
                      GPtrArray *suggestions, bool is_of_baseline)
{
    g_autoptr(UwBatch) batch = g_new(UwBatch, 1);
    *batch = (UwBatch){ecosystem, upgrade, g_ptr_array_ref(suggestions),
                       g_ptr_array_new_with_free_func(free_file)};
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (UwSuggestion, suggestion, suggestions) {
        File *file = g_hash_table_lookup(by_path, suggestion->file);
        if (file == NULL) {
            file = g_new(File, 1);
            *file = (File){suggestion->file, .offered = g_ptr_array_new(), g_ptr_array_new(),
                           g_ptr_array_new(), g_hash_table_new(NULL, NULL)};
            g_hash_table_insert(by_path, suggestion->file, file);
            g_ptr_array_add(batch->files, file);
        }
        g_ptr_array_add(file->offered, suggestion);
    }
    UW_EACH (UwSite, site, impact->places) {
        File *file = g_hash_table_lookup(by_path, site->file);
        if (file != NULL)
            g_ptr_array_add(file->sites, site);
    }
    for (unsigned i = batch->files->len; i-- > 0;)
        if (!edit_file(batch, batch->files->pdata[i], is_of_baseline))
            g_ptr_array_remove_index(batch->files, i);
    return batch->files->len > 0 ? g_steal_pointer(&batch) : NULL;
}

void uw_batch_write(const UwBatch *batch, UwTree *tree)
{
    UW_EACH (const File, file, batch->files)
        uw_tree_put(tree, file->path, file->edited);
}

static char *summarise(const File *file, const UwSuggestion *suggestion)
{
    const UwReplacement *main = replacement_at(suggestion, 0);
    for (unsigned i = 0; i < suggestion->replacements->len; i++)
        if (replacement_at(suggestion, i)->span.end == suggestion->subject.end)
            main = replacement_at(suggestion, i);
    g_autofree char *was = text_at(file->text, main->span);
    g_autofree char *old = uw_text_one_line(was, 80);
    g_autofree char *new = uw_text_one_line(main->text, 80);
    return *old == '\0'   ? g_strdup_printf("`%s` was added", new)
           : *new == '\0' ? g_strdup_printf("`%s` was removed", old)
                          : g_strdup_printf("`%s` became `%s`", old, new);
}

static int compare_places(const void *a, const void *b)
{
    const size_t left = (*(const UwSuggestion *const *)a)->subject.start;
    const size_t right = (*(const UwSuggestion *const *)b)->subject.start;
    return (left > right) - (left < right);
}

static void commit_file(const UwBatch *batch, const File *file)
{
    const UwMenderOps *mender = batch->ecosystem->mender;
    g_autoptr(UwShift) shift = uw_shift_new(file->text, file->edited);
    g_autoptr(UwLines) old = uw_lines_new(file->text);
    g_autoptr(UwLines) new = uw_lines_new(file->edited);
    UW_EACH (UwSite, site, file->sites) {
        site->moved = uw_shift_span(shift, place_of(site));
        site->moved_line = uw_lines_number(new, site->moved.start);
        if (!g_hash_table_contains(file->mended, site))
            continue;
        site->edited = true;
        site->resolved = UW_RESOLVED_COMPILER;
        g_clear_pointer(&site->declined, g_free);
    }
    UW_EACH (UwEdit, edit, batch->upgrade->edits)
        if (edit->line > 0 && strcmp(edit->file, file->path) == 0)
            edit->line =
                uw_lines_number(new, uw_shift_span(shift, uw_lines_span(old, edit->line)).start);
    g_ptr_array_sort(file->taken, compare_places);
    UW_EACH (const UwSuggestion, suggestion, file->taken) {
        unsigned line = uw_lines_number(new, uw_shift_span(shift, suggestion->subject).start);
        UwEdit *edit = uw_edits_add(batch->upgrade->edits, file->path, line, UW_BY_RULE);
        edit->rule = g_strdup(mender->rule);
        edit->summary = summarise(file, suggestion);
        edit->quote = (UwQuote){g_strdup(suggestion->message), g_strdup(mender->command)};
        edit->is_compilers = true;
    }
    uw_tree_put(batch->upgrade->after, file->path, file->edited);
}

void uw_batch_commit(UwBatch *batch)
{
    UW_EACH (const File, file, batch->files)
        commit_file(batch, file);
}

void uw_batch_free(UwBatch *batch)
{
    g_ptr_array_unref(batch->files);
    g_ptr_array_unref(batch->suggestions);
    g_free(batch);
}

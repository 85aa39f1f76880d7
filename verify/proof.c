#include "verify/proof.h"

#include "core/syntax/source.h"

#include <git2.h>

enum {
    PROBE_LIMIT = 50000,
    USES_LIMIT = 50
};

/* One side of a file. An absent file has no text and no tokens. */
typedef struct {
    GBytes *text;
    GArray *tokens;
} Version;

/* The tokens [start, end) of a version. */
typedef struct {
    const Version *version;
    unsigned start, end;
} Slice;

typedef struct {
    UwProof *proof;
    const UwCheckOps *ops;
    const char *path;
    Version before, after;
    GHashTable *uses; /* each name on the after side to the GArray of its tokens outside imports */
    bool proves_changes, keeps_values;
} File;

static void clear_file(File *file)
{
    g_clear_pointer(&file->before.text, g_bytes_unref);
    g_clear_pointer(&file->before.tokens, g_array_unref);
    g_clear_pointer(&file->after.text, g_bytes_unref);
    g_clear_pointer(&file->after.tokens, g_array_unref);
    g_clear_pointer(&file->uses, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(File, clear_file)

static const UwToken *token_at(const Version *version, unsigned index)
{
    return &g_array_index(version->tokens, UwToken, index);
}

static char *token_text(const Version *version, unsigned index)
{
    UwSpan span = token_at(version, index)->span;
    const char *text = g_bytes_get_data(version->text, NULL);
    return g_strndup(text + span.start, span.end - span.start);
}

/* A string is the same in either kind of quotes. */
static bool same_token(const File *file, unsigned old, unsigned new)
{
    g_autofree char *a = g_strdelimit(token_text(&file->before, old), "'", '"');
    g_autofree char *b = g_strdelimit(token_text(&file->after, new), "'", '"');
    return g_str_equal(a, b);
}

/* The index of the first token on or after a line. */
static unsigned first_from_line(const Version *version, unsigned line)
{
    unsigned low = 0;
    unsigned high = version->tokens->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (token_at(version, middle)->line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A token that spans lines, such as a long string, belongs to each of them. */
static Slice slice_lines(const Version *version, unsigned line, unsigned count)
{
    Slice slice = {version, first_from_line(version, line), first_from_line(version, line + count)};
    if (slice.start == 0)
        return slice;
    const UwToken *earlier = token_at(version, slice.start - 1);
    const char *text = g_bytes_get_data(version->text, NULL);
    unsigned last_line = earlier->line;
    for (size_t at = earlier->span.start; at < earlier->span.end; at++)
        last_line += text[at] == '\n';
    slice.start -= last_line >= line;
    return slice;
}

static UwObligation *add_obligation(File *file, unsigned line, const char *obstacle)
{
    UwObligation *obligation = g_new(UwObligation, 1);
    *obligation =
        (UwObligation){file->path, line, file->proof->probes->len, .obstacle = g_strdup(obstacle)};
    g_ptr_array_add(file->proof->obligations, obligation);
    return obligation;
}

/* To the latest obligation. */
static void add_probe(File *file, UwObligation *obligation, size_t offset)
{
    if (file->proof->probes->len >= PROBE_LIMIT) {
        uw_set_string(&obligation->obstacle, "is past the limit of what one change can measure");
        return;
    }
    UwProbe probe = {file->path, offset};
    g_array_append_val(file->proof->probes, probe);
    obligation->count++;
}

static void index_uses(File *file)
{
    file->uses =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < file->after.tokens->len; i++) {
        const UwToken *token = token_at(&file->after, i);
        if (token->in_import || (token->kind != UW_TOKEN_NAME && token->kind != UW_TOKEN_VALUE))
            continue;
        g_autofree char *name = token_text(&file->after, i);
        GArray *uses = g_hash_table_lookup(file->uses, name);
        if (uses == NULL) {
            uses = g_array_new(FALSE, FALSE, sizeof(UwToken));
            g_hash_table_insert(file->uses, g_steal_pointer(&name), uses);
        }
        g_array_append_val(uses, *token);
    }
}

/* Probes the uses of the names in `slice`, and returns whether there are any. */
static bool probe_uses(File *file, UwObligation *obligation, Slice slice)
{
    for (unsigned i = slice.start; i < slice.end; i++) {
        g_autofree char *name = token_text(&file->after, i);
        GArray *uses =
            token_at(&file->after, i)->in_import ? g_hash_table_lookup(file->uses, name) : NULL;
        for (unsigned use = 0; uses != NULL && use < MIN(uses->len, USES_LIMIT); use++)
            add_probe(file, obligation, g_array_index(uses, UwToken, use).span.start);
    }
    obligation->any = obligation->count > 0;
    return obligation->any;
}

/* `slice` lies on one line. With `thorough`, each of its tokens must run. Without, each statement
 * and function body must, but not each arm of an expression. */
static UwObligation *oblige(File *file, Slice slice, bool thorough)
{
    const UwToken *first = token_at(&file->after, slice.start);
    UwObligation *obligation = add_obligation(file, first->line, NULL);
    if (first->in_import && token_at(&file->after, slice.end - 1)->in_import &&
        (probe_uses(file, obligation, slice) ||
         probe_uses(file, obligation, slice_lines(&file->after, first->line, 1))))
        return obligation;
    for (unsigned i = slice.start; i < slice.end; i++) {
        const UwToken *token = token_at(&file->after, i);
        bool is_operand = token->kind == UW_TOKEN_NAME || token->kind == UW_TOKEN_VALUE;
        if (token->kind != UW_TOKEN_PUNCTUATION &&
            (obligation->count == 0 || token->starts || (thorough && is_operand)))
            add_probe(file, obligation, token->span.start);
    }
    return obligation;
}

static bool has_code(Slice slice)
{
    for (unsigned i = slice.start; i < slice.end; i++)
        if (token_at(slice.version, i)->kind != UW_TOKEN_PUNCTUATION)
            return true;
    return false;
}

/* Code that was only removed is proved by running the place where it stood. */
static void oblige_removal(File *file, unsigned at)
{
    while (at > 0 && token_at(&file->after, at - 1)->kind == UW_TOKEN_PUNCTUATION)
        at--;
    Slice place = {&file->after, MAX(at, 1) - 1, MIN(MAX(at, 1), file->after.tokens->len)};
    if (has_code(place))
        add_probe(file, add_obligation(file, token_at(&file->after, place.start)->line, NULL),
                  token_at(&file->after, place.start)->span.start);
}

/* Only names differ, and the old ones are gone from the file: `a + b` becoming `a + c` is none. */
static bool is_checked_rename(const File *file, Slice old, Slice new)
{
    if (old.end - old.start != new.end - new.start)
        return false;
    for (unsigned a = old.start, b = new.start; a < old.end; a++, b++) {
        if (same_token(file, a, b))
            continue;
        g_autofree char *name = token_text(&file->before, a);
        const UwToken *token = token_at(&file->after, b);
        if (token_at(&file->before, a)->kind != UW_TOKEN_NAME || token->kind != UW_TOKEN_NAME ||
            g_hash_table_contains(file->uses, name) ||
            !file->ops->is_type_checked(file->after.text, token->span))
            return false;
    }
    return true;
}

static void oblige_change(File *file, Slice old, Slice new)
{
    bool replaces = old.start < old.end;
    while (old.start < old.end && new.start < new.end && same_token(file, old.start, new.start)) {
        old.start++;
        new.start++;
    }
    while (old.start < old.end && new.start < new.end &&
           same_token(file, old.end - 1, new.end - 1)) {
        old.end--;
        new.end--;
    }
    if (!has_code(new)) {
        if (old.start < old.end || new.start < new.end)
            oblige_removal(file, new.start);
        return;
    }
    bool by_compiler = is_checked_rename(file, old, new);
    for (Slice line = new; line.start < new.end; line.start = line.end) {
        unsigned next = token_at(&file->after, line.start)->line + 1;
        line.end = MIN(new.end, first_from_line(&file->after, next));
        if (has_code(line))
            oblige(file, line, replaces)->by_compiler = by_compiler;
    }
}

static unsigned next_value(Slice slice, unsigned from)
{
    while (from < slice.end && (token_at(slice.version, from)->kind != UW_TOKEN_VALUE ||
                                token_at(slice.version, from)->in_import))
        from++;
    return from;
}

static bool changes_values(const File *file, Slice old, Slice new)
{
    unsigned a = next_value(old, old.start);
    unsigned b = next_value(new, new.start);
    if (a == old.end)
        return false;
    while (a < old.end && b < new.end &&same_token(file, a, b)) {
        a = next_value(old, a + 1);
        b = next_value(new, b + 1);
    }
    return a < old.end || b < new.end;
}

static unsigned count_words(Slice slice, const char *const *words)
{
    unsigned count = 0;
    for (unsigned i = slice.start; i < slice.end; i++) {
        g_autofree char *word = token_text(slice.version, i);
        count += g_strv_contains(words, word);
    }
    return count;
}

/* A test can keep every assertion and still be made to pass, by catching or skipping them. */
static void oblige_assertions(File *file, Slice old, Slice new, unsigned line)
{
    const char *const *catches =
        UW_STRV("catch", "except", "rescue", "recover", "suppress", "catch_unwind", "runCatching");
    const char *const *diverts =
        UW_STRV("return", "if", "unless", "while", "break", "continue", "next", "goto");
    if (file->before.tokens->len == 0)
        return;
    if (count_words(new, catches) > count_words(old, catches))
        add_obligation(file, line, "makes a test catch errors");
    if (count_words(new, diverts) <= count_words(old, diverts))
        return;
    /* The last value that the hunk kept, or else the first one after it. */
    const Slice rest = {&file->after, new.end, file->after.tokens->len};
    unsigned kept = next_value(rest, rest.start);
    if (next_value(old, old.start) < old.end)
        for (unsigned i = next_value(new, new.start); i < new.end; i = next_value(new, i + 1))
            kept = i;
    if (kept < rest.end)
        oblige(file, (Slice){&file->after, kept, kept + 1}, true);
}

static GPtrArray *list_examples(const GRegex *pattern, GBytes *bytes)
{
    GPtrArray *examples = uw_strings_new();
    g_autofree char *text = uw_text_dup(bytes);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *example = g_match_info_fetch(match, 0);
        g_auto(GStrv) words = g_strsplit_set(example, " \t\r\n", -1);
        g_ptr_array_add(examples, g_strjoinv("", words));
    }
    return examples;
}

/* Examples may be added, but each old one must stay. */
static void oblige_examples(File *file)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(file->ops->example, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GPtrArray) old = list_examples(pattern, file->before.text);
    g_autoptr(GPtrArray) new = list_examples(pattern, file->after.text);
    unsigned kept = 0;
    UW_EACH (const char, example, new)
        kept += kept < old->len && g_str_equal(example, old->pdata[kept]);
    if (kept < old->len)
        add_obligation(file, 0, "changes what an example in a comment expects");
}

static int read_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *data)
{
    (void)delta;
    File *file = data;
    /* An empty side of a hunk is numbered by the line before it. */
    unsigned old_line = hunk->old_start + (hunk->old_lines == 0);
    unsigned new_line = hunk->new_start + (hunk->new_lines == 0);
    Slice old = slice_lines(&file->before, old_line, hunk->old_lines);
    Slice new = slice_lines(&file->after, new_line, hunk->new_lines);
    if (file->keeps_values && changes_values(file, old, new))
        add_obligation(file, new_line, "changes a value or an assertion of a test");
    else if (file->keeps_values)
        oblige_assertions(file, old, new, new_line);
    if (!file->proves_changes)
        return 0;
    if (hunk->old_lines != hunk->new_lines)
        oblige_change(file, old, new);
    for (int i = 0; hunk->old_lines == hunk->new_lines && i < hunk->new_lines; i++)
        oblige_change(file, slice_lines(&file->before, old_line + i, 1),
                      slice_lines(&file->after, new_line + i, 1));
    return 0;
}

static void oblige_changes(File *file)
{
    size_t old_size = 0;
    size_t new_size = 0;
    const void *old = g_bytes_get_data(file->before.text, &old_size);
    const void *new = g_bytes_get_data(file->after.text, &new_size);
    git_diff_options options;
    git_libgit2_init();
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FORCE_TEXT;
    options.context_lines = 0;
    if (git_diff_buffers(old, old_size, NULL, new, new_size, NULL, &options, NULL, NULL, read_hunk,
                         NULL, file) != 0)
        add_obligation(file, 0, "could not be compared with its earlier version");
    git_libgit2_shutdown();
}

bool uw_proof_covers(const UwSite *site)
{
    return site->edited || site->severity != UW_SEVERITY_DEPRECATED;
}

static void oblige_site(File *file, const UwSite *site)
{
    UwSpan span = site->moved.end > 0 ? site->moved : site->span;
    const unsigned line = site->moved_line ?: site->position.line;
    Slice slice = slice_lines(&file->after, line, 1);
    while (slice.start < slice.end && token_at(&file->after, slice.start)->span.end <= span.start)
        slice.start++;
    bool is_code =
        slice.start < slice.end && token_at(&file->after, slice.start)->span.start < span.end;
    slice.end = slice.start + 1;
    UwObligation *obligation =
        is_code && has_code(slice) ? oblige(file, slice, true) : add_obligation(file, line, NULL);
    obligation->by_compiler = site->severity != UW_SEVERITY_BEHAVIOR &&
                              site->resolved != UW_RESOLVED_NAME &&
                              file->ops->is_type_checked(file->after.text, span);
}

/* An edit with no site has only its line to go by. */
static void oblige_edit(File *file, const UwEdit *edit)
{
    Slice slice = slice_lines(&file->after, edit->line, 1);
    if (edit->line > 0 && has_code(slice))
        oblige(file, slice, true);
    else
        add_obligation(file, edit->line, NULL);
}

static void oblige_claim(File *file, const UwClaim *claim)
{
    g_autoptr(GHashTable) edited_lines = g_hash_table_new(NULL, NULL);
    UW_EACH (const UwSite, site, claim->sites) {
        if (!g_str_equal(site->file, file->path) || !uw_proof_covers(site))
            continue;
        oblige_site(file, site);
        if (site->edited)
            g_hash_table_add(edited_lines,
                             GUINT_TO_POINTER(site->moved_line ?: site->position.line));
    }
    UW_EACH (const UwEdit, edit, claim->edits)
        if (edit->by != UW_BY_MANAGER && g_str_equal(edit->file, file->path) &&
            g_hash_table_add(edited_lines, GUINT_TO_POINTER(edit->line)))
            oblige_edit(file, edit);
}

static bool read_version(File *file, UwTree *tree, Version *version, GError **error)
{
    version->text = uw_tree_mode(tree, file->path) == UW_MODE_ABSENT
                        ? g_bytes_new_static("", 0)
                        : uw_tree_read(tree, file->path, UW_SOURCE_LIMIT, error);
    if (version->text != NULL)
        version->tokens = file->ops->tokens(file->path, version->text, error);
    return version->tokens != NULL;
}

void uw_proof_add_file(UwProof *proof, const UwClaim *claim, const UwWorkspace *workspace,
                       const char *path)
{
    const UwUpgrade *upgrade = claim->upgrade;
    UwRole role = uw_plan_role(workspace, path);
    g_auto(File) file = {proof, workspace->ecosystem->checks, path,
                         .proves_changes = claim->sites == NULL && claim->edits == NULL,
                         .keeps_values = role == UW_ROLE_TEST};
    g_autoptr(GError) error = NULL;
    if (file.proves_changes && role == UW_ROLE_SETTINGS) {
        add_obligation(&file, 0, "decides what the checks look at, and the change edits it");
    } else if (file.proves_changes && role == UW_ROLE_EXPECTATION) {
        if (uw_tree_has(upgrade->before, path))
            add_obligation(&file, 0, "holds what a test expects, and the change edits it");
    } else if (read_version(&file, upgrade->before, &file.before, &error) &&
               read_version(&file, upgrade->after, &file.after, &error)) {
        index_uses(&file);
        oblige_changes(&file);
        if (file.ops->example != NULL)
            oblige_examples(&file);
        oblige_claim(&file, claim);
    } else {
        g_autofree char *obstacle =
            g_strdup_printf("could not be measured: %s", error != NULL ? error->message : "");
        add_obligation(&file, 0, obstacle);
    }
}

static bool probe_ran(const GPtrArray *reports, unsigned probe)
{
    UW_EACH (const UwReport, report, reports)
        if (g_hash_table_contains(report->ran, GUINT_TO_POINTER(probe)))
            return true;
    return false;
}

const char *uw_obligation_proved_by(const UwObligation *obligation, const GPtrArray *passing,
                                    const GPtrArray *all)
{
    if (obligation->obstacle != NULL)
        return NULL;
    unsigned ran = 0;
    for (unsigned i = 0; i < obligation->count; i++)
        ran += probe_ran(passing, obligation->first + i);
    if (ran > 0 && (obligation->any || ran == obligation->count))
        return "test";
    UW_EACH (const UwReport, report, all)
        if (obligation->by_compiler && g_hash_table_contains(report->compiled, obligation->file))
            return "compiler";
    return NULL;
}

static void free_obligation(void *data)
{
    UwObligation *obligation = data;
    g_free(obligation->obstacle);
    g_free(obligation);
}

UwProof *uw_proof_new(void)
{
    UwProof *proof = g_new(UwProof, 1);
    *proof = (UwProof){g_ptr_array_new_with_free_func(free_obligation),
                       g_array_new(FALSE, FALSE, sizeof(UwProbe))};
    return proof;
}

void uw_proof_free(UwProof *proof)
{
    if (proof == NULL)
        return;
    g_ptr_array_unref(proof->obligations);
    g_array_unref(proof->probes);
    g_free(proof);
}

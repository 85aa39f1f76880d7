#include "fix/edit/layout.h"

#include <string.h>

typedef struct {
    UwSourceFile *before, *after;
    UwSpan *twins; /* for each lexeme of `before`; empty for those that are layout */
} Layout;

static UwLexeme lexeme_at(const UwSourceFile *file, unsigned index)
{
    return g_array_index(file->lexemes, UwLexeme, index);
}

static unsigned next_essential(const UwSourceFile *file, unsigned index)
{
    while (index < file->lexemes->len &&
           (lexeme_at(file, index).in_import ||
            strchr(",;(){}\"'\\|", file->bytes[lexeme_at(file, index).span.start]) != NULL))
        index++;
    return index;
}

static bool pair_code(Layout *layout)
{
    const UwSourceFile *before = layout->before, *after = layout->after;
    unsigned i = next_essential(before, 0), j = next_essential(after, 0);
    for (; i < before->lexemes->len && j < after->lexemes->len;
         i = next_essential(before, i + 1), j = next_essential(after, j + 1)) {
        const UwSpan old = lexeme_at(before, i).span, new = lexeme_at(after, j).span;
        if (old.end - old.start != new.end - new.start ||
            memcmp(before->bytes + old.start, after->bytes + new.start, old.end - old.start) != 0)
            return false;
        layout->twins[i] = new;
    }
    return i == before->lexemes->len && j == after->lexemes->len;
}

/* The same word among the other's imports: at the same rank, unless statements were joined. */
static UwSpan twin_in_imports(UwSourceFile *own, UwSourceFile *other, UwSpan span)
{
    g_autofree char *word = uw_source_file_text(own, span);
    const GArray *from = uw_source_file_find(own, word), *to = uw_source_file_find(other, word);
    unsigned rank = 0;
    for (unsigned i = 0; g_array_index(from, UwLexeme, i).span.start < span.start; i++)
        rank += g_array_index(from, UwLexeme, i).in_import;
    UwSpan twin = {0};
    for (unsigned i = 0, seen = 0; i < to->len && seen <= rank; i++)
        if (g_array_index(to, UwLexeme, i).in_import && ++seen)
            twin = g_array_index(to, UwLexeme, i).span;
    return twin;
}

/* Whether each word of the first's imports is among the second's. */
static bool pair_imports(UwSourceFile *own, UwSourceFile *other, UwSpan *twins)
{
    for (unsigned i = 0; i < own->lexemes->len; i++) {
        const UwLexeme lexeme = lexeme_at(own, i);
        if (!lexeme.in_import || !uw_is_word_byte(own->bytes[lexeme.span.start]))
            continue;
        const UwSpan twin = twin_in_imports(own, other, lexeme.span);
        if (twin.end == 0)
            return false;
        if (twins != NULL)
            twins[i] = twin;
    }
    return true;
}

/* By its first token, or in an import by its last, which is the one that tells it from others. A
 * span that is all layout goes with the token before it. */
static UwSpan follow(const Layout *layout, UwSpan span)
{
    const UwSourceFile *file = layout->before;
    unsigned first = uw_source_file_seek(file, span.start);
    UwSpan twin = {0};
    for (unsigned i = first; i < file->lexemes->len && lexeme_at(file, i).span.start < span.end;
         i++)
        if (layout->twins[i].end > 0 && (twin.end == 0 || lexeme_at(file, i).in_import))
            twin = layout->twins[i];
    while (twin.end == 0 && first > 0)
        twin = layout->twins[--first];
    return twin;
}

bool uw_layout_follow(const char *path, UwSourceFile *before, UwSourceFile *after,
                      const GPtrArray *sites, const GPtrArray *edits)
{
    g_autofree UwSpan *twins = g_new0(UwSpan, before->lexemes->len + 1);
    Layout layout = {before, after, twins};
    if (!pair_code(&layout) || !pair_imports(before, after, twins) ||
        !pair_imports(after, before, NULL))
        return false;
    g_autoptr(UwLines) old_lines = uw_lines_new(before->syntax->text);
    g_autoptr(UwLines) new_lines = uw_lines_new(after->syntax->text);
    UW_EACH (UwEdit, edit, edits)
        if (edit->line > 0 && strcmp(edit->file, path) == 0)
            edit->line = uw_lines_number(
                new_lines, follow(&layout, uw_lines_span(old_lines, edit->line)).start);
    UW_EACH (UwSite, site, sites) {
        if (strcmp(site->file, path) != 0)
            continue;
        site->moved = follow(&layout, site->moved.end > 0 ? site->moved : site->span);
        site->moved_line = uw_lines_number(new_lines, site->moved.start);
        if (site->edit != NULL)
            site->edit->line = site->moved_line;
    }
    return true;
}

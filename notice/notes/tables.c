#include "notice/notes/tables.h"

#include "notice/notes/headings.h"
#include "notice/notes/sentences.h"

#include <string.h>

#define MAX_COLUMNS 32

/* Each cell as its words. */
static GPtrArray *read_cells(const char *row)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    size_t start = strspn(row, " \t>"), length = strlen(row);
    start += row[start] == '|';
    for (size_t end = start; end <= length && cells->len < MAX_COLUMNS; end++)
        if (end == length || (row[end] == '|' && row[end - 1] != '\\')) {
            g_ptr_array_add(cells, uw_words_read(row, (UwSpan){start, end}));
            start = end + 1;
        }
    return cells;
}

UwColumns uw_table_columns(const UwNotesPlace *place, const UwBlock *header)
{
    UwColumns columns = {SIZE_MAX, SIZE_MAX};
    g_autoptr(GPtrArray) cells = read_cells(header->text);
    g_autofree char *first_version = NULL;
    for (size_t i = 0; i < cells->len; i++) {
        const GArray *words = cells->pdata[i];
        if (uw_words_have(words, "default*|value*|return*|behavio*|output|result|since|in"))
            continue;
        g_autofree char *version = uw_heading_version(place->versioning, words, false);
        bool is_new = uw_words_have(words, "new|after|now|replace*|use|instead|to|successor|"
                                           "alternative*|migration");
        bool is_old = uw_words_have(words, "old|before|previous*|deprecated|removed|from|legacy");
        if (is_old != is_new) {
            *(is_old ? &columns.old_at : &columns.new_at) = i;
            columns.hold_names |= uw_words_have(words, "name|names");
            columns.hold_keys |= uw_words_have(words, "option*|param*|argument*|keyword*");
        } else if (version != NULL && first_version == NULL) {
            first_version = g_steal_pointer(&version);
            columns.old_at = i;
        } else if (version != NULL && place->versioning->compare(version, first_version) > 0)
            columns.new_at = i;
        else if (version != NULL) {
            columns.new_at = columns.old_at;
            columns.old_at = i;
        }
    }
    /* "| Member | Replacement |" */
    if (columns.old_at == SIZE_MAX && columns.new_at == 1 &&
        uw_words_have(cells->pdata[1], "replace*|instead|successor|migration"))
        columns.old_at = 0;
    return columns;
}

/* The word of a cell that holds one and nothing else, or "Use `b` instead."; else NULL. */
static const UwWord *only_word(const GArray *cell, bool plain_counts)
{
    if (cell == NULL)
        return NULL;
    size_t at = uw_word_is(uw_words_at(cell, 0), "use") && cell->len > 1, end = at + 1;
    while (end < cell->len && uw_word_is(uw_words_at(cell, end), "instead|."))
        end++;
    const UwWord *word = uw_words_at(cell, at);
    if (end != cell->len ||
        uw_word_is(word, "removed|deprecated|dropped|deleted|gone|same|unchanged"))
        return NULL;
    return plain_counts || uw_word_is_code_like(word) ? word : NULL;
}

void uw_table_read_row(const UwNotesPlace *place, const UwColumns *columns, const UwBlock *row)
{
    if (columns->old_at == SIZE_MAX || columns->new_at == SIZE_MAX)
        return;
    g_autoptr(GPtrArray) cells = read_cells(row->text);
    UwSpan span = {0, strlen(row->text)};
    g_autoptr(GArray) words = uw_words_read(row->text, span);
    const GArray *successor = uw_each_at(cells, columns->new_at);
    /* Beside "Use `b` instead" a plain word is a name too. */
    bool is_advice = successor != NULL && uw_word_is(uw_words_at(successor, 0), "use");
    UwStatement statement = {
        only_word(uw_each_at(cells, columns->old_at), columns->hold_names || is_advice),
        only_word(successor, columns->hold_names), UW_CLAIM_SUCCESSOR, span,
        .subject = columns->hold_keys ? UW_RENAME_KEY : UW_RENAME_SYMBOL};
    if (statement.old_word != NULL && statement.new_word != NULL && !uw_sentences_deny(words))
        uw_place_add_rename(place, row, &statement);
}

#include "fix/edit/source.h"

#include <string.h>

UwSpan uw_import_statement_span(const UwImportItem *item)
{
    const UwSpan span = uw_syntax_span(item->statement);
    return (UwSpan){item->lead.end > 0 ? item->lead.start : span.start, span.end};
}

static void walk(UwSourceFile *file)
{
    TSTreeCursor cursor = ts_tree_cursor_new(file->syntax->root);
    size_t read = 0; /* the end of the last import */
    for (bool goes_on = true; goes_on;) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        const UwSpan span = uw_syntax_span(node);
        const bool is_comment = g_str_has_suffix(uw_syntax_type(node), "comment");
        const unsigned known = file->items->len;
        if (is_comment)
            g_array_append_val(file->comments, span);
        else if (span.start >= read && ts_node_is_named(node) &&
                 file->language->imports->read(file->syntax, node, file->items))
            read = span.end;
        else
            g_array_set_size(file->items, known);
        if (!is_comment && ts_tree_cursor_goto_first_child(&cursor))
            continue;
        while (goes_on && !ts_tree_cursor_goto_next_sibling(&cursor))
            goes_on = ts_tree_cursor_goto_parent(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
}

static void split(UwSourceFile *file)
{
    unsigned comment = 0, item = 0;
    UwSpan statement = {0};
    for (size_t at = uw_text_mark_length(file->syntax->text); at < file->size;) {
        if (comment < file->comments->len &&
            g_array_index(file->comments, UwSpan, comment).start <= at) {
            at = MAX(at, g_array_index(file->comments, UwSpan, comment).end);
            comment++;
            continue;
        }
        UwLexeme lexeme = {{at, at + 1}};
        while (uw_is_word_byte(file->bytes[at]) && uw_is_word_byte(file->bytes[lexeme.span.end]))
            lexeme.span.end++;
        while (statement.end <= at && item < file->items->len)
            statement = uw_import_statement_span(&g_array_index(file->items, UwImportItem, item++));
        lexeme.in_import = uw_span_holds(statement, lexeme.span);
        if (!g_ascii_isspace(file->bytes[at]))
            g_array_append_val(file->lexemes, lexeme);
        at = lexeme.span.end;
    }
}

UwSourceFile *uw_source_file_read(const UwLanguageOps *language, const char *path, GBytes *text,
                                  const char *when, GError **error)
{
    g_autoptr(UwSyntax) syntax = language->parse(path, text, error);
    if (syntax == NULL)
        return NULL;
    const unsigned line = uw_syntax_fault_line(syntax);
    if (line > 0)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "line %u does not parse %s", line,
                            when);
    UwSourceFile *file = g_new(UwSourceFile, 1);
    *file = (UwSourceFile){language,
                           g_steal_pointer(&syntax),
                           uw_text_dup(text),
                           g_bytes_get_size(text),
                           g_array_new(false, false, sizeof(UwImportItem)),
                           g_array_new(false, false, sizeof(UwSpan)),
                           g_array_new(false, false, sizeof(UwLexeme))};
    walk(file);
    split(file);
    return file;
}

void uw_source_file_free(UwSourceFile *file)
{
    uw_syntax_free(file->syntax);
    g_free(file->bytes);
    g_array_unref(file->items);
    g_array_unref(file->comments);
    g_array_unref(file->lexemes);
    g_clear_pointer(&file->words, g_hash_table_unref);
    g_free(file);
}

char *uw_source_file_text(const UwSourceFile *file, UwSpan span)
{
    return g_strndup(file->bytes + span.start, span.end - span.start);
}

static GArray *places_of(UwSourceFile *file, const char *word)
{
    GArray *places = g_hash_table_lookup(file->words, word);
    if (places == NULL)
        g_hash_table_insert(file->words, g_strdup(word),
                            places = g_array_new(false, false, sizeof(UwLexeme)));
    return places;
}

const GArray *uw_source_file_find(UwSourceFile *file, const char *word)
{
    if (file->words != NULL)
        return places_of(file, word);
    file->words =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < file->lexemes->len; i++) {
        const UwLexeme *lexeme = &g_array_index(file->lexemes, UwLexeme, i);
        if (!uw_is_word_byte(file->bytes[lexeme->span.start]))
            continue;
        g_autofree char *text = uw_source_file_text(file, lexeme->span);
        g_array_append_val(places_of(file, text), *lexeme);
    }
    return places_of(file, word);
}

unsigned uw_source_file_seek(const UwSourceFile *file, size_t offset)
{
    unsigned low = 0;
    for (unsigned high = file->lexemes->len; low < high;) {
        const unsigned middle = low + (high - low) / 2;
        if (g_array_index(file->lexemes, UwLexeme, middle).span.end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool uw_source_file_in_string(const UwSourceFile *file, UwSpan span)
{
    TSNode node = ts_node_descendant_for_byte_range(file->syntax->root, span.start, span.end);
    return strstr(uw_syntax_type(node), "string") != NULL;
}

bool uw_source_file_is_member(const UwSourceFile *file, size_t offset)
{
    const char *separator = file->language->imports->separator;
    const size_t length = strlen(separator);
    /* Dots in a row are an operator. */
    return offset > length && strncmp(file->bytes + offset - length, separator, length) == 0 &&
           (*separator != '.' || file->bytes[offset - length - 1] != '.');
}

UwSpan uw_source_file_line(const UwSourceFile *file, size_t offset)
{
    UwSpan line = {offset, offset + strcspn(file->bytes + offset, "\r\n")};
    const size_t first = uw_text_mark_length(file->syntax->text);
    while (line.start > first && file->bytes[line.start - 1] != '\n')
        line.start--;
    return line;
}

bool uw_source_file_is_blank(const UwSourceFile *file, UwSpan span)
{
    return span.start + strspn(file->bytes + span.start, " \t") >= span.end;
}

#include "notice/notes/place.h"

#include <string.h>

/* Each statement counts the lines of its block before it. */
#define MAX_COUNTED_BYTES (16 * UW_KIB)

char *uw_notes_unwrap(const char *text, UwSpan span)
{
    g_autofree char *line = g_malloc(span.end - span.start + 1);
    size_t length = 0;
    for (size_t i = span.start; i < span.end; i++)
        if (!g_ascii_isspace(text[i]))
            line[length++] = text[i];
        else if (length > 0 && line[length - 1] != ' ')
            line[length++] = ' ';
    return g_strchomp(g_utf8_make_valid(line, (gssize)length));
}

char *uw_place_source(const UwNotesPlace *place, unsigned line)
{
    return g_strdup_printf("%s:%u", place->file->source, line);
}

char *uw_place_link(const UwNotesPlace *place, unsigned line)
{
    const UwNotesFile *file = place->file;
    if (file->link == NULL || file->version != NULL)
        return g_strdup(file->link);
    return place->anchor != NULL ? g_strdup_printf("%s#%s", file->link, place->anchor)
                                 : g_strdup_printf("%s?plain=1#L%u", file->link, line);
}

UwQuote uw_place_quote(const UwNotesPlace *place, const UwBlock *block, UwSpan span)
{
    unsigned line = block->line;
    for (size_t i = 0; i < MIN(span.start, MAX_COUNTED_BYTES); i++)
        line += block->text[i] == '\n';
    return (UwQuote){uw_notes_unwrap(block->text, span), uw_place_source(place, line),
                     uw_place_link(place, line)};
}

void uw_place_add_rename(const UwNotesPlace *place, const UwBlock *block,
                         const UwStatement *statement)
{
    UwRename rename = {0};
    if (!uw_names_read(statement, &rename))
        return;
    rename.version = g_strdup(place->version);
    rename.quote = uw_place_quote(place, block, statement->quote);
    g_ptr_array_add(place->notes->renames, g_memdup2(&rename, sizeof rename));
}

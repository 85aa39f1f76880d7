#include "core/syntax/comment.h"

#include <string.h>

/* A tag's text on one line. It ends at an empty line or at the next tag. */
static char *read_tag(const char *start, const char *end)
{
    GString *tag = g_string_new(NULL);
    for (const char *stop = NULL; start < end; start = stop + 1) {
        stop = memchr(start, '\n', end - start) ?: end;
        g_autofree char *line = g_strndup(start, stop - start);
        const char *words = g_strchomp(line + strspn(line, " \t*"));
        if (tag->len > 0 && (*words == '\0' || *words == '@'))
            break;
        g_string_append(g_string_append(tag, tag->len > 0 ? " " : ""), words);
    }
    return g_string_free(tag, false);
}

char *uw_comment_deprecation(const UwSyntax *syntax, TSNode node, unsigned *line)
{
    const char *text = g_bytes_get_data(syntax->text, NULL);
    const char *next = text + ts_node_start_byte(node), *end = next;
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    if (end - text < 4 || memcmp(end -= 2, "*/", 2) != 0)
        return NULL;
    const char *start = end - 2;
    while (start > text && memcmp(start, "/*", 2) != 0)
        start--;
    const char *mark = memmem(start, end - start, "@deprecated", strlen("@deprecated"));
    if (mark == NULL)
        return NULL;
    *line = ts_node_start_point(node).row + 1;
    for (const char *c = mark; c < next; c++)
        *line -= *c == '\n';
    return read_tag(mark, end);
}

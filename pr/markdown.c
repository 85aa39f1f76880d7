#include "pr/markdown.h"

#include "core/base/text.h"

#include <string.h>

#define SPAN_CHARACTERS 300
#define BLOCK_CHARACTERS 4000

/* Backticks, more than any run of them in `text`. The caller owns them. */
static char *fence_for(const char *text, size_t least)
{
    for (const char *run = strchr(text, '`'); run != NULL; run = strchr(run, '`')) {
        size_t length = strspn(run, "`");
        least = MAX(least, length + 1);
        run += length;
    }
    return g_strnfill(least, '`');
}

void uw_markdown_code(GString *out, const char *text)
{
    g_autofree char *line = uw_text_one_line(text, SPAN_CHARACTERS);
    g_autoptr(GString) code = g_string_new(*line != '\0' ? line : " ");
    /* A table is split into cells before code is looked for. */
    const char *row = strrchr(out->str, '\n');
    if ((row != NULL ? row[1] : out->str[0]) == '|')
        g_string_replace(code, "|", "\\|", 0);
    g_autofree char *fence = fence_for(code->str, 1);
    const char *padding = fence[1] != '\0' ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, padding, code->str, padding, fence);
}

void uw_markdown_block(GString *out, const char *text)
{
    g_autofree char *whole = uw_text_printable(text);
    bool cut = g_utf8_strlen(whole, -1) > BLOCK_CHARACTERS;
    if (cut)
        *g_utf8_offset_to_pointer(whole, BLOCK_CHARACTERS) = '\0';
    g_autofree char *fence = fence_for(whole, 3);
    g_string_append_printf(out, "%stext\n%s%s\n%s\n", fence, g_strchomp(whole), cut ? "…" : "",
                           fence);
}

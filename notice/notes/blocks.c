#include "notice/notes/blocks.h"

#include "core/base/path.h"
#include "notice/notes.h"

#include <string.h>

UwFormat uw_format_of(const char *path)
{
    static const struct {
        const char *extension;
        UwFormat format;
    } formats[] = {
        {".md", UW_FORMAT_MARKDOWN},   {".markdown", UW_FORMAT_MARKDOWN},
        {".mdx", UW_FORMAT_MDX},       {".rst", UW_FORMAT_RST},
        {".adoc", UW_FORMAT_ASCIIDOC}, {".asciidoc", UW_FORMAT_ASCIIDOC},
        {".html", UW_FORMAT_HTML},     {".htm", UW_FORMAT_HTML},
        {".txt", UW_FORMAT_PLAIN},     {".rdoc", UW_FORMAT_PLAIN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (uw_path_has_extension(path, formats[i].extension))
            return formats[i].format;
    return strchr(uw_path_name(path), '.') == NULL ? UW_FORMAT_PLAIN : UW_FORMAT_NONE;
}

/* Without a byte-order mark, and with the same lines for every reader. */
static char *tidy(GBytes *file)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(file, &size);
    size = MIN(size, UW_NOTES_MAX_BYTES);
    g_autofree char *text = g_malloc(size + 1);
    size_t length = 0;
    for (size_t i = uw_text_mark_length(file); i < size; i++)
        if (data[i] != '\r')
            text[length++] = (char)(data[i] != '\0' ? data[i] : ' ');
        else if (i + 1 == size || data[i + 1] != '\n')
            text[length++] = '\n';
    /* A name that the limit cuts in two must not be read as a shorter one. */
    while (size < g_bytes_get_size(file) && length > 0 && text[length - 1] != '\n')
        length--;
    return g_utf8_make_valid(text, (gssize)length);
}

static void clear_block(void *block)
{
    g_free(((UwBlock *)block)->text);
}

GArray *uw_blocks_read(GBytes *file, UwFormat format)
{
    GArray *blocks = g_array_new(false, false, sizeof(UwBlock));
    g_array_set_clear_func(blocks, clear_block);
    g_autofree char *text = tidy(file);
    if (format == UW_FORMAT_MARKDOWN || format == UW_FORMAT_MDX)
        uw_blocks_add_markdown(blocks, text, format == UW_FORMAT_MDX);
    else if (format == UW_FORMAT_HTML)
        uw_blocks_add_html(blocks, text, 1);
    else
        uw_blocks_add_lines(blocks, text, format);
    return blocks;
}

void uw_blocks_add(GArray *blocks, UwBlock block)
{
    if (block.kind != UW_BLOCK_CODE)
        g_strchug(block.text);
    if (*g_strchomp(block.text) != '\0')
        g_array_append_val(blocks, block);
    else
        g_free(block.text);
}

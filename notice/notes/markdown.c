/* Markdown and MDX as blocks. cmark-gfm finds them, and their text is taken from the source: its
 * own has lost markup such as the underscores of __name__. */
#include "notice/notes/blocks.h"

#include <cmark-gfm-core-extensions.h>
#include <string.h>

typedef struct {
    GArray *blocks;
    const char *text;
    const UwLines *lines;
    bool starts_item;
} Walk;

static bool starts_with_any(const char *line, const char *const *prefixes)
{
    while (*prefixes != NULL && !g_str_has_prefix(line, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

/* A line that only opens or closes a component, a fold or a box, and would hide what is inside. */
static bool is_wrapping(const char *line, size_t length, bool is_mdx)
{
    if (g_str_has_prefix(line, ":::") ||
        (is_mdx && starts_with_any(line, UW_STRV("import ", "export "))))
        return true;
    if (*line != '<' || line[length - 1] != '>')
        return false;
    const char *tag = line + 1 + (line[1] == '/');
    return g_ascii_isupper(*tag) ||
           starts_with_any(tag, UW_STRV("details", "summary", "div", "a name", "a id"));
}

/* Blanks the front matter, and makes its title a heading. Returns where the rest starts. */
static char *take_front_matter(char *text)
{
    char *end = g_str_has_prefix(text, "---\n") ? strstr(text, "\n---\n") : NULL;
    if (end == NULL || text[strcspn(text + 4, ":\n") + 4] != ':')
        return text;
    for (char *line = text; line <= end + 1; line += strcspn(line, "\n") + 1)
        if (g_str_has_prefix(line, "title:")) {
            memset(line, ' ', strlen("title:"));
            *line = '#';
        } else
            memset(line, ' ', strcspn(line, "\n"));
    return end + strlen("\n---\n");
}

/* MDX has no indented code, so what a component indents moves to the margin. */
static char *unwrap(const char *source, bool is_mdx)
{
    g_autofree char *text = g_strdup(source);
    char *rest = take_front_matter(text);
    GString *plain = g_string_new_len(text, rest - text);
    bool is_code = false, is_wrapped = false;
    size_t margin = 0;
    for (char *line = NULL; (line = strsep(&rest, "\n")) != NULL; g_string_append_c(plain, '\n')) {
        size_t indent = strspn(line, " \t"), length = strlen(g_strchomp(line + indent));
        if (length == 0)
            continue;
        if (!is_code && is_wrapping(line + indent, length, is_mdx)) {
            is_wrapped = is_mdx;
            continue;
        }
        margin = is_wrapped ? indent : MIN(margin, indent);
        is_wrapped = false;
        is_code ^= starts_with_any(line + indent, UW_STRV("```", "~~~")) &&
                   strstr(line + indent + strspn(line + indent, "`"), "```") == NULL;
        g_string_append(plain, line + margin);
    }
    return g_string_free(plain, false);
}

static void add(Walk *walk, UwBlockKind kind, unsigned level, int line, char *text)
{
    uw_blocks_add(walk->blocks, (UwBlock){kind, level, walk->starts_item, (unsigned)line, text});
    walk->starts_item = false;
}

/* From a column of the first line to the end of the last. */
static char *source_of(const Walk *walk, int first, int column, int last)
{
    UwSpan span = uw_lines_span(walk->lines, (unsigned)first);
    size_t start = MIN(span.start + (size_t)MAX(column, 1) - 1, span.end);
    size_t end = MAX(uw_lines_span(walk->lines, (unsigned)last).end, span.end);
    return g_utf8_make_valid(walk->text + start, (gssize)(end - start));
}

static void add_table(Walk *walk, cmark_node *table, unsigned depth)
{
    /* cmark misplaces the header of a table that follows text directly, but not its other rows. */
    cmark_node *row = cmark_node_next(cmark_node_first_child(table));
    int header = row != NULL ? cmark_node_get_start_line(row) - 2 : 0;
    if (header > 0)
        add(walk, UW_BLOCK_HEADER, depth, header, source_of(walk, header, 1, header));
    for (; row != NULL; row = cmark_node_next(row)) {
        int line = cmark_node_get_start_line(row);
        add(walk, UW_BLOCK_ROW, depth, line, source_of(walk, line, 1, line));
    }
}

/* One inside a list is a part of its item. */
static void add_heading(Walk *walk, cmark_node *node, unsigned depth)
{
    int line = cmark_node_get_start_line(node);
    g_autofree char *text = source_of(walk, line, cmark_node_get_start_column(node), line);
    add(walk, depth > 0 ? UW_BLOCK_TEXT : UW_BLOCK_HEADING,
        depth > 0 ? depth : (unsigned)cmark_node_get_heading_level(node), line,
        g_strdup(text + strspn(text, "#")));
}

static void add_code(Walk *walk, cmark_node *node, unsigned depth)
{
    int length = 0, offset = 0;
    char fence = 0;
    cmark_node_get_fenced(node, &length, &offset, &fence);
    add(walk, UW_BLOCK_CODE, depth, cmark_node_get_start_line(node) + (length > 0),
        g_utf8_make_valid(cmark_node_get_literal(node), -1));
}

static void add_children(Walk *walk, cmark_node *parent, unsigned depth, unsigned nesting)
{
    for (cmark_node *node = cmark_node_first_child(parent); node != NULL;
         node = cmark_node_next(node)) {
        int line = cmark_node_get_start_line(node);
        cmark_node_type type = cmark_node_get_type(node);
        walk->starts_item |= type == CMARK_NODE_ITEM;
        if (type == CMARK_NODE_HEADING)
            add_heading(walk, node, depth);
        else if (type == CMARK_NODE_PARAGRAPH && line > 0)
            add(walk, UW_BLOCK_TEXT, depth, line,
                source_of(walk, line, cmark_node_get_start_column(node),
                          cmark_node_get_end_line(node)));
        else if (type == CMARK_NODE_CODE_BLOCK)
            add_code(walk, node, depth);
        else if (type == CMARK_NODE_HTML_BLOCK && depth == 0)
            uw_blocks_add_html(walk->blocks, cmark_node_get_literal(node), (unsigned)line);
        else if (strcmp(cmark_node_get_type_string(node), "table") == 0)
            add_table(walk, node, depth);
        else if (type != CMARK_NODE_PARAGRAPH && nesting < UW_BLOCKS_MAX_DEPTH)
            add_children(walk, node, depth + (type == CMARK_NODE_ITEM), nesting + 1);
    }
}

void uw_blocks_add_markdown(GArray *blocks, const char *text, bool is_mdx)
{
    g_autofree char *plain = unwrap(text, is_mdx);
    g_autoptr(GBytes) bytes = g_bytes_new_static(plain, strlen(plain));
    g_autoptr(UwLines) lines = uw_lines_new(bytes);
    cmark_gfm_core_extensions_ensure_registered();
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_DEFAULT);
    cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension("table"));
    cmark_parser_feed(parser, plain, strlen(plain));
    cmark_node *document = cmark_parser_finish(parser);
    add_children(&(Walk){blocks, plain, lines}, document, 0, 0);
    cmark_node_free(document);
    cmark_parser_free(parser);
}

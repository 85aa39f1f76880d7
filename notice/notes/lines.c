/* reStructuredText, AsciiDoc and plain text as blocks. Plain text borrows from all of them. */
#include "notice/notes/blocks.h"

#include <string.h>

typedef struct {
    GArray *blocks;
    UwFormat format;
    char **lines; /* without blanks at their ends */
    size_t count, at;
    size_t items[UW_BLOCKS_MAX_DEPTH]; /* the indentation of the open lists' markers */
    unsigned depth;
    GString *styles; /* of the underlined headings, in the order first seen */
} Text;

static const char *line_at(const Text *text, size_t index)
{
    return index < text->count ? text->lines[index] : "";
}

static size_t indent_of(const char *line)
{
    size_t width = 0;
    for (; *line == ' ' || *line == '\t'; line++)
        width += *line == '\t' ? 8 - width % 8 : 1;
    return width;
}

static const char *content_of(const char *line)
{
    return line + strspn(line, " \t");
}

static bool is_rule(const char *line)
{
    return g_ascii_ispunct(*line) && strlen(line) >= 3 &&
           line[strspn(line, (char[]){*line, 0})] == 0;
}

/* The length of a list item's marker with its space, or 0. */
static size_t marker_of(const Text *text, const char *content)
{
    size_t digits = strspn(content, "0123456789");
    size_t length = digits > 0 ? (content[digits] == '.' || content[digits] == ')') * (digits + 1)
                    : text->format == UW_FORMAT_ASCIIDOC ? strspn(content, "*.-")
                    : g_str_has_prefix(content, "•")
                        ? strlen("•")
                        : *content != '\0' && strchr("*-+", *content) != NULL;
    return length > 0 && g_ascii_isspace(content[length]) ? length + 1 : 0;
}

/* Adds the lines from the current one up to `end`, without the first `skip` bytes. */
static void add(Text *text, UwBlock block, size_t skip, size_t end)
{
    GString *joined = g_string_new(NULL);
    size_t margin = block.kind == UW_BLOCK_CODE ? strspn(line_at(text, text->at), " \t") : 0;
    for (size_t i = text->at; i < MIN(end, text->count); i++) {
        const char *line = text->lines[i] + (i == text->at ? skip : 0);
        g_string_append_c(g_string_append(joined, line + MIN(margin, strspn(line, " \t"))), '\n');
    }
    block.line = (unsigned)text->at + 1;
    block.text = g_string_free(joined, false);
    uw_blocks_add(text->blocks, block);
    text->at = end;
}

/* The first line from `start` that is not indented further than `indent`. */
static size_t end_of_body(const Text *text, size_t start, size_t indent)
{
    while (start < text->count && (!*text->lines[start] || indent_of(text->lines[start]) > indent))
        start++;
    return start;
}

static size_t find_line(const Text *text, size_t start, const char *content)
{
    while (start < text->count && strcmp(content_of(text->lines[start]), content) != 0)
        start++;
    return start;
}

static void add_indented_code(Text *text, size_t indent)
{
    size_t end = end_of_body(text, text->at, indent);
    while (text->at < end && strchr(":", *content_of(text->lines[text->at])) != NULL)
        text->at++;
    add(text, (UwBlock){UW_BLOCK_CODE, text->depth}, 0, end);
}

static bool read_fence(Text *text, const char *content)
{
    bool is_listing = text->format == UW_FORMAT_ASCIIDOC && is_rule(content) &&
                      strchr("-./", *content) != NULL && strlen(content) >= 4;
    if (!is_listing && (!g_str_has_prefix(content, "```") || text->format == UW_FORMAT_RST))
        return false;
    size_t end = find_line(text, ++text->at, is_listing ? content : "```");
    if (*content != '/')
        add(text, (UwBlock){UW_BLOCK_CODE, text->depth}, 0, end);
    text->at = end + 1;
    return true;
}

static bool read_heading(Text *text, const char *content)
{
    const char *line = text->lines[text->at], *under = line_at(text, text->at + 1);
    size_t marks = strspn(line, *line == '#' ? "#" : "=");
    bool is_marked = text->format != UW_FORMAT_RST && marks > 0 && line[marks] == ' ' &&
                     line[strspn(line, "= ")] != '\0';
    bool is_underlined = text->format != UW_FORMAT_ASCIIDOC && is_rule(under) &&
                         !is_rule(content) && !g_str_has_prefix(under, "```") &&
                         (marker_of(text, content) == 0 || g_ascii_isdigit(*content));
    if (!is_marked && !is_underlined)
        return false;
    if (!is_marked) {
        bool is_overlined = strcmp(line_at(text, text->at - 1), under) == 0;
        char style = (char)(*under | is_overlined << 7);
        if (strchr(text->styles->str, style) == NULL)
            g_string_append_c(text->styles, style);
        marks = (size_t)(strchr(text->styles->str, style) - text->styles->str) + 1;
    }
    text->depth = 0;
    add(text, (UwBlock){UW_BLOCK_HEADING, (unsigned)MIN(marks, 6)}, is_marked ? marks : 0,
        text->at + 1);
    text->at += !is_marked;
    return true;
}

/* Tables, whose rows may take several lines. */
typedef struct {
    Text *text;
    GString *row;
    size_t line;
    bool has_header;
} Table;

static void end_row(Table *table)
{
    if (table->row == NULL)
        return;
    uw_blocks_add(table->text->blocks,
                  (UwBlock){table->has_header ? UW_BLOCK_ROW : UW_BLOCK_HEADER, table->text->depth,
                            false, (unsigned)table->line + 1,
                            g_string_free(g_steal_pointer(&table->row), false)});
    table->has_header = true;
}

static void extend_row(Table *table, const char *separator, const char *part, size_t length)
{
    if (table->row == NULL) {
        table->row = g_string_new(NULL);
        table->line = table->text->at;
    }
    g_autofree char *valid = g_utf8_make_valid(part, (gssize)length);
    g_string_append(g_string_append(table->row, separator), g_strstrip(valid));
}

static void read_list_table(Text *text, size_t end)
{
    Table table = {text};
    for (; text->at < end; text->at++) {
        const char *part = content_of(text->lines[text->at]);
        if (g_str_has_prefix(part, "* -")) {
            end_row(&table);
            part += strlen("* ");
        }
        if (*part == '-' || table.row != NULL)
            extend_row(&table, *part == '-' ? " | " : " ", part + (*part == '-'),
                       strlen(part + (*part == '-')));
    }
    end_row(&table);
}

/* Columns as the rule of "=== ===" above them has them. */
static bool read_simple_table(Text *text, const char *content)
{
    const char *rule = text->lines[text->at];
    if (*content != '=' || content[strspn(content, "= ")] != '\0' || is_rule(content) ||
        strlen(rule) > UW_KIB)
        return false;
    Table table = {text};
    for (const char *line = NULL; *(line = line_at(text, ++text->at)) != '\0'; end_row(&table)) {
        size_t length = strcmp(line, rule) != 0 ? strlen(line) : 0;
        for (size_t start = strspn(rule, " \t"), end = 0; start < length; start = end) {
            end = start + strspn(rule + start, "=");
            end += strspn(rule + end, " ");
            end = rule[end] != '\0' ? MIN(end, length) : length;
            extend_row(&table, " | ", line + start, end - start);
        }
    }
    return true;
}

/* A row goes on until it has as many cells as the first line of the table. */
static bool read_fenced_table(Text *text, const char *content)
{
    if (!g_str_has_prefix(content, "|==="))
        return false;
    Table table = {text};
    size_t end = find_line(text, ++text->at, content), columns = 0, cells = 0;
    for (; text->at < end; text->at++) {
        const char *line = text->lines[text->at];
        size_t more = 0;
        for (const char *c = line; *c != '\0'; c++)
            more += *c == '|';
        columns = columns == 0 && (cells > 1 || *line == '\0') ? cells : columns;
        if (more > 0 && columns > 0 && cells >= columns) {
            end_row(&table);
            cells = 0;
        }
        cells += more;
        if (*line != '\0')
            extend_row(&table, " ", line, strlen(line));
    }
    end_row(&table);
    text->at++;
    return true;
}

/* The second line of a grid's cell is a row of its own, which states nothing. */
static bool read_grid(Text *text, const char *content)
{
    if (!g_str_has_prefix(content, "+--") && !g_str_has_prefix(content, "| "))
        return false;
    Table table = {text};
    for (; *content == '+' || *content == '|'; content = content_of(line_at(text, ++text->at))) {
        if (content[strspn(content, "+|-=: ")] != '\0')
            extend_row(&table, "", content, strlen(content));
        end_row(&table);
    }
    return true;
}

/* A directive's body is read as any text is; a comment's is not. */
static bool read_directive(Text *text, const char *content)
{
    if (text->format == UW_FORMAT_ASCIIDOC || !g_str_has_prefix(content, ".. "))
        return false;
    size_t indent = indent_of(text->lines[text->at++]);
    const char *name = content + strlen(".. ");
    if (g_str_has_prefix(name, "code") || g_str_has_prefix(name, "sourcecode"))
        add_indented_code(text, indent);
    else if (g_str_has_prefix(name, "list-table"))
        read_list_table(text, end_of_body(text, text->at, indent));
    else if (strstr(name, "::") == NULL && *name != '_')
        text->at = end_of_body(text, text->at, indent);
    return true;
}

/* Attributes, anchors, comments and the edges of boxes. */
static bool is_layout(const Text *text, const char *content)
{
    if (*content == '\0' || is_rule(content))
        return true;
    const char *field = *content == ':' ? strchr(content + 1, ':') : NULL;
    return (field != NULL && (field[1] == ' ' || field[1] == '\0')) ||
           (text->format == UW_FORMAT_ASCIIDOC &&
            ((*content == '[' && g_str_has_suffix(content, "]")) ||
             g_str_has_prefix(content, "//") || content[strspn(content, "+-")] == '\0'));
}

static void enter_list(Text *text, size_t indent, bool is_item)
{
    while (text->depth > 0 && text->items[text->depth - 1] >= indent)
        text->depth--;
    if (is_item && text->depth < UW_BLOCKS_MAX_DEPTH)
        text->items[text->depth++] = indent;
}

static void read_paragraph(Text *text, const char *content)
{
    const char *line = text->lines[text->at];
    size_t marker = marker_of(text, content), indent = indent_of(line), end = text->at + 1;
    bool by_marker = text->format == UW_FORMAT_ASCIIDOC;
    if (!by_marker || strcmp(line_at(text, text->at - 1), "+") != 0)
        enter_list(text, by_marker ? marker : indent, marker > 0);
    for (; end < text->count; end++) {
        const char *next = content_of(text->lines[end]);
        if (is_layout(text, next) || marker_of(text, next) > 0 || *next == '|' ||
            g_str_has_prefix(next, "```") || g_str_has_prefix(text->lines[end], "#") ||
            (!by_marker && (indent_of(text->lines[end]) < indent + (marker > 0) ||
                            is_rule(line_at(text, end + 1)))))
            break;
    }
    add(text, (UwBlock){UW_BLOCK_TEXT, text->depth, marker > 0}, (size_t)(content - line) + marker,
        end);
    if (!by_marker && g_str_has_suffix(text->lines[end - 1], "::"))
        add_indented_code(text, indent + marker);
}

void uw_blocks_add_lines(GArray *blocks, const char *text, UwFormat format)
{
    g_autofree char *copy = g_strdup(text);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (char *rest = copy, *line = NULL; (line = strsep(&rest, "\n")) != NULL;)
        g_ptr_array_add(lines, g_strchomp(line));
    g_autoptr(GString) styles = g_string_new(NULL);
    Text reader = {blocks, format, (char **)lines->pdata, lines->len, .styles = styles};
    while (reader.at < reader.count) {
        const char *content = content_of(reader.lines[reader.at]);
        if (*content != '\0' &&
            (read_fence(&reader, content) || read_directive(&reader, content) ||
             read_fenced_table(&reader, content) || read_simple_table(&reader, content) ||
             read_grid(&reader, content) || read_heading(&reader, content)))
            continue;
        if (is_layout(&reader, content))
            reader.at++;
        else
            read_paragraph(&reader, content);
    }
}

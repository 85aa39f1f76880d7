/* The structure of release notes: which release a paragraph or a table's row stands under. */
#include "notice/notes.h"

#include <cmark-gfm-core-extensions.h>
#include <string.h>

#include "notice/notes/sentences.h"

#define MAX_DEPTH 32
#define MAX_COLUMNS 32
#define MAX_VERSION_BYTES 64
/* Below Markdown's six levels: a release that a mere line of text announces. */
#define LINE_LEVEL 7

static const char section_titles[] =
    "add*|breaking|bug*|chang*|deprecat*|feat*|fix*|improve*|perf*|refactor*|remov*|revert*";

typedef struct {
    const char *text;
    const UwLines *lines;
    const char *source;
    const UwVersioning *versioning;
    GPtrArray *renames;
    char *version;
    int version_level;  /* of the heading that gave the version */
    int denied_level;   /* of a heading such as "Reverts" that is in force; else 0 */
    bool lists_renames; /* the latest heading or lead-in announces renames */
} Notes;

static bool has_extension(const char *path, const char *choices)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && uw_word_is(&(UwWord){.text = dot, .length = strlen(dot)}, choices);
}

static bool is_markdown(const char *path)
{
    return has_extension(path, ".md|.markdown|.mdx");
}

bool uw_notes_is_file(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    bool has_none = strchr(name, '.') == NULL;
    if (strstr(path, "node_modules/") != NULL ||
        !(has_none || is_markdown(name) || has_extension(name, ".txt|.rst")))
        return false;
    g_strdelimit(name, "-_.", ' ');
    g_autoptr(GArray) words = uw_words_read(name, (UwSpan){0, strlen(name)});
    return uw_words_have(words, "changelog*|changes|history|news|releases|releasenotes|migrat*|"
                                "upgrad*|breaking") ||
           (uw_words_have(words, "release|change") && uw_words_have(words, "notes|log"));
}

static void free_rename(void *data)
{
    UwRename *rename = data;
    g_free(rename->old_name);
    g_free(rename->new_name);
    g_free(rename->version);
    uw_quote_clear(&rename->quote);
    g_free(rename);
}

GPtrArray *uw_renames_new(void)
{
    return g_ptr_array_new_with_free_func(free_rename);
}

/* On one line, however the file wraps it. */
static char *quote_text(const char *text, UwSpan span)
{
    g_autoptr(GString) quote = g_string_new(NULL);
    for (size_t i = span.start; i < span.end; i++)
        if (!g_ascii_isspace(text[i]))
            g_string_append_c(quote, text[i]);
        else if (i > span.start && !g_ascii_isspace(text[i - 1]))
            g_string_append_c(quote, ' ');
    return g_strchomp(g_utf8_make_valid(quote->str, -1));
}

static void add_rename(const Notes *notes, const UwStatement *statement)
{
    UwRename rename = {0};
    if (notes->denied_level > 0 ||
        !uw_names_read(statement->old_word, statement->new_word, statement->claim, &rename.old_name,
                       &rename.new_name))
        return;
    unsigned line = uw_lines_position(notes->lines, statement->quote.start).line;
    rename.version = g_strdup(notes->version);
    rename.quote.text = quote_text(notes->text, statement->quote);
    rename.quote.source = g_strdup_printf("%s:%u", notes->source, line);
    g_ptr_array_add(notes->renames, g_memdup2(&rename, sizeof rename));
}

static void add_statements(const Notes *notes, const GArray *words)
{
    g_autoptr(GArray) statements = uw_sentences_read(words, notes->lists_renames);
    for (size_t i = 0; i < statements->len; i++)
        add_rename(notes, &g_array_index(statements, UwStatement, i));
}

static GArray *read_lines(const Notes *notes, unsigned first, unsigned last)
{
    UwSpan span = {uw_lines_span(notes->lines, first).start, uw_lines_span(notes->lines, last).end};
    return uw_words_read(notes->text, span);
}

/* "1.2.3", "name@1.2.3", and "v2", "2.0" or "2.x" filled up with zeros. NULL for anything else. */
static char *read_version(const Notes *notes, const UwWord *word)
{
    if (word->length > MAX_VERSION_BYTES)
        return NULL;
    g_autofree char *text = g_strndup(word->text, word->length);
    const char *at = strrchr(text, '@') != NULL ? strrchr(text, '@') + 1 : text;
    bool has_v = g_ascii_tolower(*at) == 'v';
    if (!g_ascii_isdigit(at[has_v]) || (!has_v && strchr(at, '.') == NULL))
        return NULL;
    g_autoptr(GString) version = g_string_new(at + has_v);
    while (g_str_has_suffix(version->str, ".x"))
        g_string_truncate(version, version->len - 2);
    for (int zeros = 0; zeros <= 2; zeros++, g_string_append(version, ".0"))
        if (notes->versioning->is_valid(version->str))
            return g_strdup(version->str);
    return NULL;
}

static size_t skip_to_version(const GArray *words)
{
    size_t at = 0;
    while (at < words->len && uw_word_is(uw_words_at(words, at), "#|-|+|=*|version|release|<*"))
        at++;
    return at;
}

static void set_version(Notes *notes, char *version, int level)
{
    g_free(notes->version);
    notes->version = version;
    notes->lists_renames = false;
    notes->version_level = version != NULL ? level : 0;
}

/* The first version that is not the one migrated from. */
static char *heading_version(const Notes *notes, const GArray *words, size_t end)
{
    for (size_t i = 0; i < MIN(end, words->len); i++) {
        if (uw_word_is(uw_words_at(words, i - 1), "from") ||
            uw_word_is(uw_words_at(words, i + 1), "to|->|=>|→"))
            continue;
        char *version = read_version(notes, uw_words_at(words, i));
        if (version != NULL)
            return version;
    }
    return NULL;
}

static void read_heading(Notes *notes, const GArray *words, int level)
{
    /* Inside a release, "### Requires Node.js 18.0" announces none. */
    bool is_inside = notes->version != NULL && level > notes->version_level;
    char *version =
        heading_version(notes, words, is_inside ? skip_to_version(words) + 1 : SIZE_MAX);
    /* Some generators give "Bug Fixes" the level of the release above it. */
    bool is_section = level == notes->version_level && uw_words_have(words, section_titles);
    if (version != NULL || (level <= notes->version_level && !is_section) ||
        uw_words_have(words, "unreleased"))
        set_version(notes, version, level);
    if (version != NULL || level <= notes->denied_level)
        notes->denied_level = 0;
    if (version == NULL && notes->denied_level == 0 && uw_sentences_deny(words))
        notes->denied_level = level;
    add_statements(notes, words);
    notes->lists_renames = uw_words_have(words, "renam*");
}

/* "1.2.0", "* v1.2.0 (2020-01-02)" or "Version 1.2.0: ...", but not "2.0 removed this". */
static char *line_version(const Notes *notes, const GArray *words)
{
    size_t at = skip_to_version(words);
    const UwWord *next = uw_words_at(words, at + 1);
    if (next->kind != UW_WORD_MARK && !next->starts_line && g_ascii_islower(next->text[0]))
        return NULL;
    return read_version(notes, uw_words_at(words, at));
}

/* Returns whether it is a lead-in that denies what is listed after it. */
static bool read_paragraph(Notes *notes, unsigned first, unsigned last)
{
    g_autoptr(GArray) words = read_lines(notes, first, last);
    if (notes->version == NULL || notes->version_level == LINE_LEVEL) {
        char *version = line_version(notes, words);
        if (version != NULL)
            set_version(notes, version, LINE_LEVEL);
    }
    add_statements(notes, words);
    bool leads_in = uw_word_is(uw_words_at(words, words->len - 1), ":");
    if (leads_in)
        notes->lists_renames = uw_words_have(words, "renam*");
    return leads_in && uw_sentences_deny(words);
}

/* A row's cells, each as its words, from the source: cmark's own have lost markup such as the
 * underscores of __name__. */
static GPtrArray *read_cells(const Notes *notes, unsigned line)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    UwSpan row = uw_lines_span(notes->lines, line);
    size_t start = row.start + strspn(notes->text + row.start, " \t>");
    start += notes->text[start] == '|';
    for (size_t end = start; end <= row.end && cells->len < MAX_COLUMNS; end++)
        if (end == row.end || (notes->text[end] == '|' && notes->text[end - 1] != '\\')) {
            g_ptr_array_add(cells, uw_words_read(notes->text, (UwSpan){start, end}));
            start = end + 1;
        }
    return cells;
}

typedef struct {
    size_t old_at, new_at; /* SIZE_MAX where there is none */
    bool hold_names;       /* the header says so, so that plain words count */
} Columns;

static Columns read_columns(const Notes *notes, unsigned line)
{
    Columns columns = {SIZE_MAX, SIZE_MAX, false};
    g_autoptr(GPtrArray) cells = read_cells(notes, line);
    g_autofree char *first_version = NULL;
    for (size_t i = 0; i < cells->len; i++) {
        const GArray *words = cells->pdata[i];
        if (uw_words_have(words, "default*|value*|return*|behavio*|output|result|since|in"))
            continue;
        g_autofree char *version = heading_version(notes, words, SIZE_MAX);
        bool is_new = uw_words_have(words, "new|after|now|replace*|use|instead|to|successor");
        bool is_old = uw_words_have(words, "old|before|previous*|deprecated|removed|from|legacy");
        if (is_old != is_new) {
            *(is_old ? &columns.old_at : &columns.new_at) = i;
            columns.hold_names |= uw_words_have(words, "name|names");
        } else if (version != NULL && first_version == NULL) {
            first_version = g_steal_pointer(&version);
            columns.old_at = i;
        } else if (version != NULL && notes->versioning->compare(version, first_version) > 0)
            columns.new_at = i;
        else if (version != NULL)
            columns = (Columns){i, columns.old_at, columns.hold_names};
    }
    return columns;
}

/* The word of a cell that holds one and nothing else; else NULL. */
static const UwWord *only_word(const GArray *cell, bool plain_counts)
{
    if (cell == NULL || cell->len != 1)
        return NULL;
    const UwWord *word = uw_words_at(cell, 0);
    if (uw_word_is(word, "removed|deprecated|dropped|deleted|gone|same|unchanged"))
        return NULL;
    return plain_counts || uw_word_is_code_like(word) ? word : NULL;
}

static void read_row(const Notes *notes, const Columns *columns, unsigned line)
{
    g_autoptr(GPtrArray) cells = read_cells(notes, line);
    g_autoptr(GArray) words = read_lines(notes, line, line);
    UwStatement statement = {only_word(uw_each_at(cells, columns->old_at), columns->hold_names),
                             only_word(uw_each_at(cells, columns->new_at), columns->hold_names),
                             UW_CLAIM_SUCCESSOR, uw_lines_span(notes->lines, line)};
    if (statement.old_word != NULL && statement.new_word != NULL && !uw_sentences_deny(words))
        add_rename(notes, &statement);
}

static void read_table(const Notes *notes, cmark_node *table)
{
    /* cmark misplaces the header of a table that follows text directly, but not its other rows. */
    cmark_node *row = cmark_node_next(cmark_node_first_child(table));
    if (row == NULL)
        return;
    Columns columns = read_columns(notes, (unsigned)cmark_node_get_start_line(row) - 2);
    for (; row != NULL; row = cmark_node_next(row))
        read_row(notes, &columns, (unsigned)cmark_node_get_start_line(row));
}

/* Code and HTML blocks have no blocks in them, so they state nothing. */
static void read_blocks(Notes *notes, cmark_node *parent, int depth)
{
    bool denied = false;
    for (cmark_node *node = cmark_node_first_child(parent); node != NULL;
         node = cmark_node_next(node)) {
        unsigned first = (unsigned)cmark_node_get_start_line(node);
        cmark_node_type type = cmark_node_get_type(node);
        bool follows_denial = denied;
        denied = false;
        if (type == CMARK_NODE_HEADING) {
            g_autoptr(GArray) words = read_lines(notes, first, first);
            read_heading(notes, words, cmark_node_get_heading_level(node));
        } else if (type == CMARK_NODE_PARAGRAPH)
            denied =
                first > 0 && read_paragraph(notes, first, (unsigned)cmark_node_get_end_line(node));
        else if (follows_denial)
            continue;
        else if (strcmp(cmark_node_get_type_string(node), "table") == 0)
            read_table(notes, node);
        else if (depth < MAX_DEPTH)
            read_blocks(notes, node, depth + 1);
    }
}

static void read_markdown(Notes *notes)
{
    cmark_gfm_core_extensions_ensure_registered();
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_DEFAULT);
    cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension("table"));
    cmark_parser_feed(parser, notes->text, strlen(notes->text));
    cmark_node *document = cmark_parser_finish(parser);
    read_blocks(notes, document, 0);
    cmark_node_free(document);
    cmark_parser_free(parser);
}

typedef struct {
    size_t indent;
    bool is_blank, is_item, is_release;
} PlainLine;

static PlainLine classify(const Notes *notes, unsigned line)
{
    UwSpan span = uw_lines_span(notes->lines, line);
    const char *text = notes->text + span.start;
    size_t indent = strspn(text, " \t");
    g_autoptr(GArray) words = uw_words_read(notes->text, span);
    g_autofree char *version = indent == 0 ? line_version(notes, words) : NULL;
    bool is_blank = strspn(text, " \t-=~+^*") >= span.end - span.start;
    bool is_item = !is_blank && strchr("*-+", text[indent]) != NULL && text[indent + 1] == ' ';
    return (PlainLine){indent, is_blank, is_item, version != NULL};
}

/* Plain text is not given to cmark, which would take indented lists for code. */
static void read_plain(Notes *notes)
{
    unsigned count = uw_lines_position(notes->lines, strlen(notes->text)).line;
    size_t denied_from = SIZE_MAX; /* the indentation of a denying lead-in's items */
    for (unsigned first = 1, last = 1; first <= count; first = ++last) {
        PlainLine line = classify(notes, first);
        if (line.is_blank)
            continue;
        for (; last < count && !line.is_release; last++) {
            PlainLine next = classify(notes, last + 1);
            if (next.is_blank || next.is_item || next.is_release || next.indent < line.indent)
                break;
        }
        size_t indent = line.indent + line.is_item;
        if (line.is_release || indent < denied_from)
            denied_from = read_paragraph(notes, first, last) ? indent + 1 : SIZE_MAX;
    }
}

/* Without a byte-order mark, and with the same lines for cmark as for UwLines. */
static GBytes *tidy(GBytes *text)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(text, &size);
    size = MIN(size, UW_NOTES_MAX_BYTES);
    GString *tidied = g_string_sized_new(size);
    for (size_t i = uw_text_mark_length(text); i < size; i++)
        if (data[i] != '\r')
            g_string_append_c(tidied, data[i] != '\0' ? data[i] : ' ');
        else if (i + 1 == size || data[i + 1] != '\n')
            g_string_append_c(tidied, '\n');
    /* A name that the limit cuts in two must not be read as a shorter one. */
    while (size < g_bytes_get_size(text) && tidied->len > 0 && tidied->str[tidied->len - 1] != '\n')
        g_string_truncate(tidied, tidied->len - 1);
    return g_string_free_to_bytes(tidied);
}

void uw_notes_read_renames(GBytes *text, const char *source, const UwVersioning *versioning,
                           GPtrArray *renames)
{
    g_autoptr(GBytes) tidied = tidy(text);
    g_autofree char *copy = uw_text_dup(tidied);
    g_autoptr(UwLines) lines = uw_lines_new(tidied);
    Notes notes = {copy, lines, source, versioning, renames};
    if (is_markdown(source))
        read_markdown(&notes);
    else
        read_plain(&notes);
    g_free(notes.version);
}

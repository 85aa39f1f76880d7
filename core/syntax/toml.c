#include "core/syntax/toml.h"

#include <string.h>
#include <tree_sitter/api.h>

/* A syntax tree is many times the size of its text, so a big file is parsed piece by piece. */
#define PIECE_BYTES (16 * UW_KIB)
#define TEXT_LIMIT (256 * UW_MIB)

const TSLanguage *tree_sitter_toml(void);

/* How a key came to be, which decides what may be added to it later. */
typedef enum {
    MADE_VALUE,
    MADE_DOTTED,
    MADE_IMPLIED,
    MADE_HEADER,
    MADE_TABLES
} Made;

typedef struct {
    const UwNode *parent;
    const char *key;
    UwNode *node;
    Made made;
} Entry;

typedef struct {
    UwNode *node;
    unsigned depth;
} Place;

typedef struct {
    GBytes *text;
    const char *data;
    size_t size;
    char *masked;  /* what the grammar sees: the same offsets, less what it does not know */
    size_t offset; /* of the current piece */
    size_t broken; /* where the parser first had an error in it, or 0 */
    TSTreeCursor cursor;
    UwDocument *document;
    GHashTable *entries; /* set of Entry */
    GString *scratch;
    Place table; /* under the last header */
    GError **error;
} Reader;

static unsigned line_of(const Reader *reader, size_t offset)
{
    g_autoptr(UwLines) lines = uw_lines_new(reader->text);
    return uw_lines_position(lines, MIN(offset, reader->size - 1)).line;
}

static bool refuse(const Reader *reader, size_t offset, const char *cause)
{
    return uw_fail(reader->error, UW_ERROR_MALFORMED, NULL, "line %u: not valid TOML (%s)",
                   line_of(reader, offset), cause);
}

static bool refuse_depth(const Reader *reader, size_t offset)
{
    return uw_fail(reader->error, UW_ERROR_LIMIT, NULL, "line %u: nested more than %d deep",
                   line_of(reader, offset), UW_NESTING_LIMIT);
}

static bool is_triple_quote(const char *text)
{
    return text[1] == text[0] && text[2] == text[0];
}

/* Hides escapes, which decode() checks. Returns the string's end, or NULL if it has none. */
static char *mask_string(char *text)
{
    char quote = *text;
    bool triple = is_triple_quote(text);
    const char *stops = quote == '"' ? "\"\\\n" : "'\n";
    for (text += triple ? 3 : 1;; text++) {
        text += strcspn(text, stops);
        if (*text == '\0' || (*text == '\n' && !triple))
            return NULL;
        if (*text == '\\') {
            *text = '_';
            if (text[1] == '"' || text[1] == '\\')
                *++text = '_';
        } else if (*text == quote && (!triple || is_triple_quote(text))) {
            return text + (triple ? strspn(text, quote == '"' ? "\"" : "'") : 1);
        }
    }
}

/* Blanks comments, and the line ends and last commas of inline tables, up to the end of the piece
 * that starts at `offset`. Returns that end, or 0 on failure. */
static size_t mask_piece(Reader *reader)
{
    char *open[UW_NESTING_LIMIT], *last = NULL, *at = reader->masked + reader->offset;
    unsigned depth = 0;
    while (*at != '\0') {
        size_t offset = (size_t)(at - reader->masked), length = 1;
        if (*at == '"' || *at == '\'') {
            last = at;
            if ((at = mask_string(at)) == NULL)
                return refuse(reader, offset, "a string is not closed");
            continue;
        }
        if (*at == '\n' && depth == 0 && offset - reader->offset > PIECE_BYTES)
            return offset + 1;
        if (*at == '#')
            length = strcspn(at, "\r\n");
        if (*at == '#' || (g_ascii_isspace(*at) && depth > 0 && *open[depth - 1] == '{'))
            memset(at, ' ', length);
        if (*at == '[' || *at == '{') {
            if (depth == UW_NESTING_LIMIT)
                return refuse_depth(reader, offset);
            open[depth++] = at;
        } else if ((*at == ']' || *at == '}') && depth > 0) {
            depth--;
            if (*at == '}' && *last == ',')
                *last = ' ';
        }
        last = g_ascii_isspace(*at) ? last : at;
        at += length;
    }
    if (depth > 0)
        return refuse(reader, (size_t)(open[depth - 1] - reader->masked),
                      "a bracket is not closed");
    return reader->size;
}

/* Appends what the escape at `at`, after its backslash, stands for. Returns its end, or NULL. */
static const char *decode_escape(GString *out, const char *at, const char *end, bool triple)
{
    static const char letters[] = "btnfre\"\\", meanings[] = "\b\t\n\f\r\033\"\\";
    const char *letter = strchr(letters, *at), *rest = at;
    if (letter != NULL) {
        g_string_append_c(out, meanings[letter - letters]);
        return at + 1;
    }
    while (triple && rest < end && g_ascii_isspace(*rest))
        rest++;
    if (rest > at)
        return memchr(at, '\n', (size_t)(rest - at)) != NULL ? rest : NULL;
    int digits = *at == 'x' ? 2 : *at == 'u' ? 4 : 8;
    if (strchr("xuU", *at) == NULL)
        return NULL;
    gunichar character = 0;
    for (at++; digits > 0; digits--, at++) {
        if (!g_ascii_isxdigit(*at))
            return NULL;
        character = character << 4 | (gunichar)g_ascii_xdigit_value(*at);
    }
    g_string_append_unichar(out, character);
    return g_unichar_validate(character) ? at : NULL;
}

/* The value of the string or key at `span`, which is narrowed to what is between the quotes. */
static const char *decode(Reader *reader, UwSpan *span)
{
    const char *at = reader->data + span->start;
    bool quoted = *at == '"' || *at == '\'', escapes = *at == '"';
    bool triple = quoted && is_triple_quote(reader->masked + span->start);
    size_t quotes = triple ? 3 : quoted;
    *span = (UwSpan){span->start + quotes, span->end - quotes};
    const char *end = reader->data + span->end;
    at += quotes;
    if (triple && (*at == '\r' || *at == '\n'))
        at += *at == '\r' ? 2 : 1;
    GString *out = g_string_truncate(reader->scratch, 0);
    while (at < end) {
        char byte = *at++;
        if (byte == '\\' && escapes) {
            size_t offset = (size_t)(at - reader->data) - 1;
            if ((at = decode_escape(out, at, end, triple)) == NULL) {
                refuse(reader, offset, "a string has an unknown escape");
                return NULL;
            }
        } else if (byte != '\r') {
            g_string_append_c(out, byte);
        }
    }
    return uw_document_keep(reader->document, out->str, out->len);
}

static UwSpan span_of(const Reader *reader, TSNode node)
{
    return (UwSpan){reader->offset + ts_node_start_byte(node),
                    reader->offset + ts_node_end_byte(node)};
}

static bool is_type(TSNode node, const char *type)
{
    return strcmp(ts_node_type(node), type) == 0;
}

static TSNode current(const Reader *reader)
{
    return ts_tree_cursor_current_node(&reader->cursor);
}

/* Moves to the next sibling that is not punctuation. */
static bool advance(Reader *reader)
{
    while (ts_tree_cursor_goto_next_sibling(&reader->cursor))
        if (ts_node_is_named(current(reader)))
            return true;
    return false;
}

static unsigned hash_entry(const void *data)
{
    const Entry *entry = data;
    return g_direct_hash(entry->parent) * 31 + g_str_hash(entry->key);
}

static gboolean entries_equal(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    return a->parent == b->parent && strcmp(a->key, b->key) == 0;
}

/* Whether a key that was made as `was` may be named again, for `now`. */
static bool may_reopen(Made was, Made now)
{
    static const unsigned allowed[] = {
        [MADE_VALUE] = 0,
        [MADE_DOTTED] = 1U << MADE_DOTTED | 1U << MADE_IMPLIED,
        [MADE_IMPLIED] = 1U << MADE_DOTTED | 1U << MADE_IMPLIED | 1U << MADE_HEADER,
        [MADE_HEADER] = 1U << MADE_IMPLIED,
        [MADE_TABLES] = 1U << MADE_IMPLIED | 1U << MADE_TABLES,
    };
    return (allowed[was] & 1U << now) != 0;
}

/* Moves `place` to its member named by the simple key `key`, and makes that if it is new. */
static bool enter(Reader *reader, Place *place, TSNode key, Made made)
{
    UwSpan span = span_of(reader, key);
    Entry wanted = {.parent = place->node, .key = decode(reader, &span), .made = made};
    if (wanted.key == NULL)
        return false;
    Entry *entry = g_hash_table_lookup(reader->entries, &wanted);
    if (entry == NULL) {
        wanted.node = uw_document_add(reader->document, place->node, wanted.key,
                                      made == MADE_TABLES ? UW_NODE_LIST : UW_NODE_MAP);
        wanted.node->span = span;
        entry = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(reader->entries, entry);
    } else if (!may_reopen(entry->made, made)) {
        g_autofree char *shown = uw_text_one_line(wanted.key, 60);
        g_autofree char *cause = g_strdup_printf("`%s` is defined twice", shown);
        return refuse(reader, span.start, cause);
    } else if (made != MADE_IMPLIED) {
        entry->made = made;
    }
    if (made == MADE_TABLES)
        uw_document_add(reader->document, entry->node, NULL, UW_NODE_MAP);
    place->node = entry->made == MADE_TABLES ? entry->node->last : entry->node;
    place->depth += entry->made == MADE_TABLES ? 2 : 1;
    return place->depth <= UW_NESTING_LIMIT || refuse_depth(reader, span.start);
}

/* As enter, for the key at the cursor. A dotted key nests to the left: ((a . b) . c). */
static bool enter_key(Reader *reader, Place *place, Made made)
{
    unsigned dots = 0;
    for (; is_type(current(reader), "dotted_key"); dots++)
        ts_tree_cursor_goto_first_child(&reader->cursor);
    Made inner = made == MADE_VALUE ? MADE_DOTTED : MADE_IMPLIED;
    if (!enter(reader, place, current(reader), dots > 0 ? inner : made))
        return false;
    for (; dots > 0; dots--) {
        advance(reader);
        if (!enter(reader, place, current(reader), dots > 1 ? inner : made))
            return false;
        ts_tree_cursor_goto_parent(&reader->cursor);
    }
    return true;
}

static bool read_pair(Reader *reader, Place place);
static bool read_value(Reader *reader, Place place);

static bool read_item(Reader *reader, Place list)
{
    UwNode *item = uw_document_add(reader->document, list.node, NULL, UW_NODE_NULL);
    return read_value(reader, (Place){item, list.depth + 1});
}

static bool read_members(Reader *reader, Place place)
{
    if (place.depth > UW_NESTING_LIMIT)
        return refuse_depth(reader, place.node->span.start);
    ts_tree_cursor_goto_first_child(&reader->cursor);
    while (advance(reader))
        if (!(place.node->kind == UW_NODE_LIST ? read_item : read_pair)(reader, place))
            return false;
    return ts_tree_cursor_goto_parent(&reader->cursor);
}

/* Fills the node of `place` from the value at the cursor. */
static bool read_value(Reader *reader, Place place)
{
    TSNode value = current(reader);
    UwNode *node = place.node;
    node->span = span_of(reader, value);
    char first = reader->data[node->span.start];
    if (first == '[' || first == '{') {
        node->kind = first == '[' ? UW_NODE_LIST : UW_NODE_MAP;
        return read_members(reader, place);
    }
    node->kind = UW_NODE_STRING;
    if (is_type(value, "integer") || is_type(value, "float"))
        node->kind = UW_NODE_NUMBER;
    else if (is_type(value, "boolean"))
        node->kind = UW_NODE_BOOLEAN;
    node->text = decode(reader, &node->span);
    return node->text != NULL;
}

static bool read_pair(Reader *reader, Place place)
{
    UwNode *table = place.node;
    ts_tree_cursor_goto_first_child(&reader->cursor);
    if (!enter_key(reader, &place, MADE_VALUE) || !advance(reader) || !read_value(reader, place))
        return false;
    table->span.end = MAX(table->span.end, span_of(reader, current(reader)).end);
    return ts_tree_cursor_goto_parent(&reader->cursor);
}

static bool read_table(Reader *reader)
{
    TSNode table = current(reader);
    reader->table = (Place){reader->document->root, 0};
    ts_tree_cursor_goto_first_child(&reader->cursor);
    advance(reader);
    if (!enter_key(reader, &reader->table, is_type(table, "table") ? MADE_HEADER : MADE_TABLES))
        return false;
    ts_tree_cursor_goto_next_sibling(&reader->cursor);
    reader->table.node->span =
        (UwSpan){span_of(reader, table).start, span_of(reader, current(reader)).end};
    while (advance(reader))
        if (!read_pair(reader, reader->table))
            return false;
    return ts_tree_cursor_goto_parent(&reader->cursor);
}

static bool read_statements(Reader *reader)
{
    for (bool more = ts_tree_cursor_goto_first_child(&reader->cursor); more; more = advance(reader))
        if (!(is_type(current(reader), "pair") ? read_pair(reader, reader->table)
                                               : read_table(reader)))
            return false;
    return true;
}

/* The start of the first error. An error node may wrap whole pairs and tables that come before. */
static size_t find_error(Reader *reader)
{
    size_t offset = reader->offset;
    for (bool more = true; more;) {
        TSNode node = current(reader);
        bool has_error = ts_node_has_error(node) || ts_node_is_error(node);
        if (has_error)
            offset = span_of(reader, node).start;
        if (has_error && !ts_node_is_error(node))
            more = ts_tree_cursor_goto_first_child(&reader->cursor);
        else
            more = !has_error && ts_tree_cursor_goto_next_sibling(&reader->cursor);
    }
    TSNode error = current(reader);
    if (!ts_node_is_error(error))
        return offset;
    for (bool more = ts_tree_cursor_goto_first_child(&reader->cursor); more; more = advance(reader))
        if (is_type(current(reader), "pair") && !ts_node_has_error(current(reader)))
            offset = span_of(reader, current(reader)).end;
    return offset + strspn(reader->masked + offset, " \t\r\n");
}

/* Recovery from errors can take quadratic time, so it gets one piece's worth of text. */
static bool should_give_up(TSParseState *state)
{
    Reader *reader = state->payload;
    if (state->has_error && reader->broken == 0)
        reader->broken = state->current_byte_offset;
    return reader->broken != 0 && state->current_byte_offset > reader->broken + 2 * PIECE_BYTES;
}

static const char *supply(void *payload, uint32_t offset, TSPoint position, uint32_t *length)
{
    (void)position;
    const GString *piece = payload;
    offset = MIN(offset, (uint32_t)piece->len);
    *length = (uint32_t)piece->len - offset;
    return piece->str + offset;
}

static bool read_piece(Reader *reader, TSParser *parser)
{
    size_t end = mask_piece(reader);
    if (end == 0)
        return false;
    GString piece = {.str = reader->masked + reader->offset, .len = end - reader->offset};
    reader->broken = 0;
    TSTree *tree = ts_parser_parse_with_options(
        parser, NULL, (TSInput){.payload = &piece, .read = supply},
        (TSParseOptions){.payload = reader, .progress_callback = should_give_up});
    if (tree == NULL)
        return refuse(reader, reader->offset + reader->broken, "unexpected text near this line");
    TSNode root = ts_tree_root_node(tree);
    reader->cursor = ts_tree_cursor_new(root);
    bool read = ts_node_has_error(root) ? refuse(reader, find_error(reader), "unexpected text")
                                        : read_statements(reader);
    ts_tree_cursor_delete(&reader->cursor);
    ts_tree_delete(tree);
    reader->offset = end;
    return read;
}

static bool check_encoding(const Reader *reader)
{
    const char *end = NULL;
    if (reader->size == 0 || g_utf8_validate_len(reader->data, reader->size, &end))
        return true;
    return uw_fail(reader->error, UW_ERROR_MALFORMED, "save it as UTF-8",
                   "line %u: not valid TOML (it is not UTF-8)",
                   line_of(reader, (size_t)(end - reader->data)));
}

UwDocument *uw_toml_read(GBytes *text, GError **error)
{
    Reader reader = {.text = text, .offset = uw_text_mark_length(text), .error = error};
    reader.data = g_bytes_get_data(text, &reader.size);
    if (reader.size > TEXT_LIMIT)
        return uw_fail_null(error, UW_ERROR_LIMIT, NULL, "line 1: larger than %zu MiB",
                            TEXT_LIMIT / UW_MIB);
    if (!check_encoding(&reader))
        return NULL;
    g_autoptr(UwDocument) document = uw_document_new();
    reader.document = document;
    reader.masked = uw_text_dup(text);
    reader.scratch = g_string_new(NULL);
    reader.entries = g_hash_table_new_full(hash_entry, entries_equal, g_free, NULL);
    reader.table.node = uw_document_add(document, NULL, NULL, UW_NODE_MAP);
    document->root->span.end = reader.size;
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_toml());
    bool read = true;
    while (read && reader.offset < reader.size)
        read = read_piece(&reader, parser);
    ts_parser_delete(parser);
    g_hash_table_unref(reader.entries);
    g_string_free(reader.scratch, true);
    g_free(reader.masked);
    return read ? g_steal_pointer(&document) : NULL;
}

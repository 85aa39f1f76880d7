#include "core/syntax/json.h"

#include <string.h>
#include <yajl/yajl_parse.h>

typedef struct {
    UwNode *node;
    const UwJsonFilter *filter; /* for its members; NULL keeps all */
} Level;

typedef struct {
    yajl_handle parser;
    const char *data;
    size_t size;
    size_t offset; /* of the piece that the parser was given last */
    UwDocument *document;
    Level levels[UW_NESTING_LIMIT + 1];
    unsigned depth;
    unsigned skipped; /* open containers inside a value that is not kept */
    const char *key;  /* of the coming value */
    bool drop;        /* the coming value is not kept */
    const UwJsonFilter *inside;
} Reader;

static size_t consumed(const Reader *reader)
{
    return MIN(reader->offset + yajl_get_bytes_consumed(reader->parser), reader->size);
}

static bool in_list(const Reader *reader)
{
    return uw_node_is(reader->levels[reader->depth].node, UW_NODE_LIST);
}

/* NULL if the value is not kept. */
static UwNode *add(Reader *reader, UwNodeKind kind)
{
    if (reader->skipped > 0 || (reader->drop && !in_list(reader)))
        return NULL;
    return uw_document_add(reader->document, reader->levels[reader->depth].node,
                           in_list(reader) ? NULL : reader->key, kind);
}

static int add_literal(Reader *reader, UwNodeKind kind, const char *text, size_t length)
{
    UwNode *node = add(reader, kind);
    if (node != NULL) {
        node->text = kind != UW_NODE_NULL ? uw_document_keep(reader->document, text, length) : NULL;
        node->span = (UwSpan){consumed(reader) - length, consumed(reader)};
    }
    return true;
}

static int on_null(void *reader)
{
    return add_literal(reader, UW_NODE_NULL, "null", 4);
}

static int on_boolean(void *reader, int value)
{
    return add_literal(reader, UW_NODE_BOOLEAN, value ? "true" : "false", value ? 4 : 5);
}

static int on_number(void *reader, const char *text, size_t length)
{
    return add_literal(reader, UW_NODE_NUMBER, text, length);
}

/* Where the string that closes at `end` starts: inside it, every quote follows a backslash. */
static size_t string_start(const char *data, size_t end)
{
    const char *quote = data + end;
    do
        quote = memrchr(data, '"', (size_t)(quote - data));
    while (quote > data && quote[-1] == '\\');
    return (size_t)(quote - data) + 1;
}

static int on_string(void *data, const unsigned char *text, size_t length)
{
    Reader *reader = data;
    UwNode *node = add(reader, UW_NODE_STRING);
    if (node != NULL) {
        size_t end = consumed(reader) - 1;
        node->text = uw_document_keep(reader->document, (const char *)text, length);
        node->span = (UwSpan){string_start(reader->data, end), end};
    }
    return true;
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    Reader *reader = data;
    if (reader->skipped > 0)
        return true;
    const char *key = (const char *)text;
    const UwJsonFilter *row = reader->levels[reader->depth].filter;
    while (row != NULL && row->key != NULL && row->key[0] != '*' &&
           (strlen(row->key) != length || memcmp(row->key, key, length) != 0))
        row++;
    reader->drop = row != NULL && row->key == NULL;
    if (reader->drop)
        return true;
    reader->inside = row != NULL ? row->inside : NULL;
    bool named = row != NULL && row->key[0] != '*';
    reader->key = named ? row->key : uw_document_keep(reader->document, key, length);
    return true;
}

static int open_container(Reader *reader, UwNodeKind kind)
{
    if (reader->depth + reader->skipped >= UW_NESTING_LIMIT)
        return false;
    const UwJsonFilter *filter =
        in_list(reader) ? reader->levels[reader->depth].filter : reader->inside;
    UwNode *node = add(reader, kind);
    if (node == NULL) {
        reader->skipped++;
        return true;
    }
    node->span.start = consumed(reader) - 1;
    reader->levels[++reader->depth] = (Level){node, filter};
    return true;
}

static int on_map(void *reader)
{
    return open_container(reader, UW_NODE_MAP);
}

static int on_list(void *reader)
{
    return open_container(reader, UW_NODE_LIST);
}

static int on_close(void *data)
{
    Reader *reader = data;
    if (reader->skipped > 0)
        reader->skipped--;
    else
        reader->levels[reader->depth--].node->span.end = consumed(reader);
    return true;
}

static void explain(const Reader *reader, GBytes *text, yajl_status status, GError **error)
{
    g_autoptr(UwLines) lines = uw_lines_new(text);
    unsigned line = uw_lines_position(lines, MAX(consumed(reader), 1) - 1).line;
    if (status == yajl_status_client_canceled) {
        uw_fail(error, UW_ERROR_LIMIT, NULL, "line %u: nested more than %d deep", line,
                UW_NESTING_LIMIT);
        return;
    }
    unsigned char *message = yajl_get_error(reader->parser, false, NULL, 0);
    const char *cause = strstr((char *)message, ": ");
    g_autofree char *brief = g_strchomp(g_strdup(cause != NULL ? cause + 2 : (char *)message));
    yajl_free_error(reader->parser, message);
    if (g_str_has_suffix(brief, "."))
        brief[strlen(brief) - 1] = '\0';
    bool wide = reader->size > 0 && memchr(reader->data, '\0', MIN(reader->size, 4)) != NULL;
    uw_fail(error, UW_ERROR_MALFORMED, wide ? "it looks like UTF-16; save it as UTF-8" : NULL,
            "line %u: not valid JSON (%s)", line, brief);
}

UwDocument *uw_json_read_only(GBytes *text, const UwJsonFilter *filter, GError **error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_map,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_list,
        .yajl_end_array = on_close,
    };
    g_autoptr(UwDocument) document = uw_document_new();
    Reader reader = {.document = document, .inside = filter, .offset = uw_text_mark_length(text)};
    reader.data = g_bytes_get_data(text, &reader.size);
    if (reader.size == 0)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL,
                            "line 1: not valid JSON (it is empty)");
    reader.parser = yajl_alloc(&callbacks, NULL, &reader);
    yajl_config(reader.parser, yajl_dont_validate_strings, true);
    yajl_status status =
        yajl_parse(reader.parser, (const unsigned char *)reader.data + reader.offset,
                   reader.size - reader.offset);
    if (status == yajl_status_ok) {
        reader.offset = reader.size;
        status = yajl_complete_parse(reader.parser);
    }
    if (status != yajl_status_ok)
        explain(&reader, text, status, error);
    yajl_free(reader.parser);
    return status == yajl_status_ok ? g_steal_pointer(&document) : NULL;
}

UwDocument *uw_json_read(GBytes *text, GError **error)
{
    return uw_json_read_only(text, NULL, error);
}

#include "core/syntax/json.h"

#include "core/syntax/json_sieve.h"

#include <string.h>
#include <yajl/yajl_parse.h>

typedef struct {
    yajl_handle parser;
    const char *data;
    size_t size;
    size_t offset; /* of the piece that the parser was given last */
    UwDocument *document;
    UwNode *open[UW_NESTING_LIMIT + 1];
    unsigned depth;
    const char *key; /* of the coming value */
} Reader;

static size_t consumed(const Reader *reader)
{
    return MIN(reader->offset + yajl_get_bytes_consumed(reader->parser), reader->size);
}

static UwNode *add(Reader *reader, UwNodeKind kind)
{
    return uw_document_add(reader->document, reader->open[reader->depth],
                           g_steal_pointer(&reader->key), kind);
}

static int add_literal(Reader *reader, UwNodeKind kind, const char *text, size_t length)
{
    UwNode *node = add(reader, kind);
    node->text = kind != UW_NODE_NULL ? uw_document_keep(reader->document, text, length) : NULL;
    node->span = (UwSpan){consumed(reader) - length, consumed(reader)};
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
    size_t end = consumed(reader) - 1;
    node->text = uw_document_keep(reader->document, (const char *)text, length);
    node->span = (UwSpan){string_start(reader->data, end), end};
    return true;
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    Reader *reader = data;
    reader->key = uw_document_keep(reader->document, (const char *)text, length);
    return true;
}

static int open_container(Reader *reader, UwNodeKind kind)
{
    if (reader->depth == UW_NESTING_LIMIT)
        return false;
    UwNode *node = add(reader, kind);
    node->span.start = consumed(reader) - 1;
    reader->open[++reader->depth] = node;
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
    reader->open[reader->depth--]->span.end = consumed(reader);
    return true;
}

static yajl_status feed(Reader *reader, size_t start, size_t end)
{
    reader->offset = start;
    yajl_status status =
        yajl_parse(reader->parser, (const unsigned char *)reader->data + start, end - start);
    if (status != yajl_status_ok || end == start || !g_ascii_isdigit(reader->data[end - 1]))
        return status;
    /* The parser waits for what follows a number, and would place it there. */
    reader->offset = end;
    return yajl_parse(reader->parser, (const unsigned char *)" ", 1);
}

static yajl_status parse(Reader *reader, size_t start, const UwJsonFilter *filter)
{
    g_autoptr(GArray) cuts = uw_json_sieve(reader->data, (UwSpan){start, reader->size}, filter);
    UwSpan last = {reader->size, reader->size};
    g_array_append_val(cuts, last);
    for (guint i = 0; i < cuts->len; i++) {
        UwSpan cut = g_array_index(cuts, UwSpan, i);
        yajl_status status = feed(reader, start, cut.start);
        if (status != yajl_status_ok)
            return status;
        start = cut.end;
    }
    reader->offset = reader->size;
    return yajl_complete_parse(reader->parser);
}

static size_t skip_blanks(const Reader *reader, size_t at)
{
    while (at < reader->size && g_ascii_isspace(reader->data[at]))
        at++;
    return at;
}

/* The line of the first thing at or after `offset`. */
static unsigned line_at(const Reader *reader, GBytes *text, size_t offset)
{
    g_autoptr(UwLines) lines = uw_lines_new(text);
    return uw_lines_position(lines, MIN(skip_blanks(reader, offset), reader->size - 1)).line;
}

/* YAJL lets an unfinished string follow the value. */
static bool check_end(const Reader *reader, GBytes *text, GError **error)
{
    const UwNode *root = reader->document->root;
    size_t end = root->span.end + (root->kind == UW_NODE_STRING);
    return skip_blanks(reader, end) == reader->size ||
           uw_fail(error, UW_ERROR_MALFORMED, NULL, "line %u: not valid JSON (trailing garbage)",
                   line_at(reader, text, end));
}

static void explain(const Reader *reader, GBytes *text, yajl_status status, GError **error)
{
    unsigned line = line_at(reader, text, MAX(consumed(reader), 1) - 1);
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
    Reader reader = {.document = document};
    reader.data = g_bytes_get_data(text, &reader.size);
    if (reader.size == 0)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL,
                            "line 1: not valid JSON (it is empty)");
    reader.parser = yajl_alloc(&callbacks, NULL, &reader);
    yajl_config(reader.parser, yajl_dont_validate_strings, true);
    yajl_status status = parse(&reader, uw_text_mark_length(text), filter);
    if (status != yajl_status_ok)
        explain(&reader, text, status, error);
    yajl_free(reader.parser);
    return status == yajl_status_ok && check_end(&reader, text, error) ? g_steal_pointer(&document)
                                                                       : NULL;
}

UwDocument *uw_json_read(GBytes *text, GError **error)
{
    return uw_json_read_only(text, NULL, error);
}

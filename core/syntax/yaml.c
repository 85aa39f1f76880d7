#include "core/syntax/yaml.h"

#include <string.h>
#include <yaml.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

typedef struct {
    const char *data;
    size_t size;
    size_t character, byte; /* one place in the text, in libyaml's count and in ours */
    UwDocument *document;
    GHashTable *anchors; /* name to finished UwNode */
    struct {
        UwNode *node;
        const char *anchor;
    } levels[UW_NESTING_LIMIT + 1];
    unsigned depth;
    const char *key; /* of the coming value */
} Reader;

/* libyaml counts characters. Its marks come nearly in order, so walking from the last is linear. */
static size_t byte_at(Reader *reader, size_t character)
{
    for (; reader->character < character && reader->byte < reader->size; reader->character++)
        reader->byte += (size_t)g_utf8_skip[(unsigned char)reader->data[reader->byte]];
    for (; reader->character > character; reader->character--)
        reader->byte = (size_t)(g_utf8_prev_char(reader->data + reader->byte) - reader->data);
    return MIN(reader->byte, reader->size);
}

static UwNodeKind kind_of_plain(const char *text)
{
    if (g_strv_contains(UW_STRV("", "~", "null", "Null", "NULL"), text))
        return UW_NODE_NULL;
    if (g_strv_contains(UW_STRV("true", "True", "TRUE", "false", "False", "FALSE"), text))
        return UW_NODE_BOOLEAN;
    char *end = NULL;
    if (g_ascii_isdigit(text[*text == '-']))
        g_ascii_strtod(text, &end);
    return end != NULL && *end == '\0' ? UW_NODE_NUMBER : UW_NODE_STRING;
}

static bool wants_key(const Reader *reader)
{
    return reader->key == NULL && uw_node_is(reader->levels[reader->depth].node, UW_NODE_MAP);
}

static UwNode *add(Reader *reader, UwNodeKind kind)
{
    return uw_document_add(reader->document, reader->levels[reader->depth].node,
                           g_steal_pointer(&reader->key), kind);
}

static const char *keep(Reader *reader, const yaml_char_t *name)
{
    const char *text = (const char *)name;
    return text != NULL ? uw_document_keep(reader->document, text, strlen(text)) : NULL;
}

/* An event starts at its anchor and tag, where it has them. */
static size_t after_properties(const char *data, size_t at, size_t end)
{
    while (at < end && (data[at] == '&' || data[at] == '!')) {
        while (at < end && !g_ascii_isspace(data[at]))
            at++;
        while (at < end && g_ascii_isspace(data[at]))
            at++;
    }
    return at;
}

static void add_scalar(Reader *reader, const yaml_event_t *event)
{
    const char *text = keep(reader, event->data.scalar.value);
    if (wants_key(reader)) {
        reader->key = text;
        return;
    }
    yaml_scalar_style_t style = event->data.scalar.style;
    bool plain = style == YAML_PLAIN_SCALAR_STYLE;
    bool quoted =
        style == YAML_SINGLE_QUOTED_SCALAR_STYLE || style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (reader->depth == 0 && plain && *text == '\0')
        return; /* an empty document, as after a closing `---` */
    UwNode *node = add(reader, plain ? kind_of_plain(text) : UW_NODE_STRING);
    node->text = node->kind != UW_NODE_NULL ? text : NULL;
    size_t start = byte_at(reader, event->start_mark.index);
    size_t end = byte_at(reader, event->end_mark.index);
    node->span = (UwSpan){after_properties(reader->data, start, end) + quoted, end - quoted};
    if (event->data.scalar.anchor != NULL)
        g_hash_table_insert(reader->anchors, (void *)keep(reader, event->data.scalar.anchor), node);
}

/* Returns what is wrong, or NULL. */
static const char *add_alias(Reader *reader, const yaml_event_t *event)
{
    const UwNode *anchor = g_hash_table_lookup(reader->anchors, event->data.alias.anchor);
    if (anchor == NULL)
        return "an alias has no anchor before it";
    UwNode *node = add(reader, anchor->kind);
    const char *key = node->key;
    *node = *anchor;
    node->key = key;
    node->next = NULL;
    return NULL;
}

static const char *open_container(Reader *reader, const yaml_event_t *event, UwNodeKind kind,
                                  const yaml_char_t *anchor)
{
    if (reader->depth == UW_NESTING_LIMIT)
        return "nested more than " G_STRINGIFY(UW_NESTING_LIMIT) " deep";
    UwNode *node = add(reader, kind);
    node->span.start = byte_at(reader, event->start_mark.index);
    reader->levels[++reader->depth].node = node;
    reader->levels[reader->depth].anchor = keep(reader, anchor);
    return NULL;
}

static void close_container(Reader *reader, const yaml_event_t *event)
{
    UwNode *node = reader->levels[reader->depth].node;
    const char *anchor = reader->levels[reader->depth--].anchor;
    if (node == NULL)
        return;
    node->span.end = byte_at(reader, event->end_mark.index);
    if (anchor != NULL)
        g_hash_table_insert(reader->anchors, (void *)anchor, node);
}

static const char *take_event(Reader *reader, const yaml_event_t *event)
{
    if (wants_key(reader) && event->type != YAML_SCALAR_EVENT &&
        event->type != YAML_MAPPING_END_EVENT)
        return "a key is not plain text";
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        add_scalar(reader, event);
        return NULL;
    case YAML_ALIAS_EVENT:
        return add_alias(reader, event);
    case YAML_SEQUENCE_START_EVENT:
        return open_container(reader, event, UW_NODE_LIST, event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return open_container(reader, event, UW_NODE_MAP, event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        close_container(reader, event);
        return NULL;
    default:
        return NULL;
    }
}

/* For a bad byte, libyaml gives only its offset. */
static size_t problem_line(const yaml_parser_t *parser, GBytes *text)
{
    if (parser->error != YAML_READER_ERROR)
        return parser->problem_mark.line + 1;
    g_autoptr(UwLines) lines = uw_lines_new(text);
    return uw_lines_position(lines, uw_text_mark_length(text) + parser->problem_offset).line;
}

UwDocument *uw_yaml_read(GBytes *text, GError **error)
{
    g_autoptr(UwDocument) document = uw_document_new();
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {.document = document, .anchors = anchors, .byte = uw_text_mark_length(text)};
    reader.data = g_bytes_get_data(text, &reader.size);
    uw_document_add(document, NULL, NULL, UW_NODE_NULL);
    if (reader.size == 0)
        return g_steal_pointer(&document);

    g_auto(yaml_parser_t) parser = {0};
    yaml_parser_initialize(&parser);
    yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser, (const unsigned char *)reader.data + reader.byte,
                                 reader.size - reader.byte);
    for (;;) {
        g_auto(yaml_event_t) event = {0};
        bool parsed = yaml_parser_parse(&parser, &event);
        const char *problem = parsed ? take_event(&reader, &event) : parser.problem;
        if (!parsed || problem != NULL) {
            const char *hint = parser.error == YAML_READER_ERROR ? "save it as UTF-8" : NULL;
            size_t line = parsed ? event.start_mark.line + 1 : problem_line(&parser, text);
            return uw_fail_null(error, UW_ERROR_MALFORMED, hint, "line %zu: not valid YAML (%s)",
                                line, problem != NULL ? problem : "out of memory");
        }
        if (event.type == YAML_STREAM_END_EVENT)
            return g_steal_pointer(&document);
    }
}

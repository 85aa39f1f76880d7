#include "core/syntax/xml.h"

#include <libxml/HTMLparser.h>
#include <libxml/parser.h>
#include <string.h>

/* libxml2 compares each attribute of an element with every other. */
#define ATTRIBUTE_LIMIT 2000
#define SLOTS_PER_ATTRIBUTE 5

typedef struct {
    const guint8 *bytes;
    size_t length, fed;
    size_t unit, low_byte; /* the bytes of an ASCII character as stored, and which one holds it */
    xmlParserCtxt *parser;
    UwDocument *document;
    UwNode *open[UW_NESTING_LIMIT];
    unsigned depth;
    GString *text;     /* of the innermost element, from its first non-blank */
    size_t text_start; /* the end of the last markup before that */
    bool interrupted;  /* markup has followed some of the text */
    bool split;        /* and more text has followed the markup */
    xmlEntity character;
    char character_text[8];
    GError *error;
} Reader;

const UwNode *uw_xml_seek(const UwNode *node, const char *name)
{
    while (node != NULL && strcmp(node->key, name) != 0)
        node = node->next;
    return node;
}

const char *uw_xml_get_text(const UwNode *parent, const char *name)
{
    const char *text = uw_node_get_text(parent, name);
    return text != NULL && *text != '\0' ? text : NULL;
}

static void complain(Reader *reader, UwErrorCode code, const char *cause)
{
    const xmlParserInput *input = reader->parser != NULL ? reader->parser->input : NULL;
    g_autofree char *line = uw_text_one_line(cause, 200);
    if (reader->error == NULL)
        uw_fail(&reader->error, code, NULL, "line %d: %s", input != NULL ? input->line : 1,
                g_strchomp(line));
}

static void stop(Reader *reader, UwErrorCode code, const char *cause)
{
    complain(reader, code, cause);
    xmlStopParser(reader->parser);
}

static void on_error(void *data, xmlError *error)
{
    /* Milder ones, such as an undeclared prefix, do not stop the programs that own these files. */
    if (error->level == XML_ERR_FATAL || error->domain == XML_FROM_I18N)
        complain(data, UW_ERROR_MALFORMED, error->message != NULL ? error->message : "not XML");
}

/* Feeding small pieces keeps xmlByteConsumed cheap, as it converts back all that is unread. */
static int feed(void *data, char *buffer, int wanted)
{
    Reader *reader = data;
    const xmlParserCtxt *parser = reader->parser;
    if (parser != NULL && (parser->maxatts > 2 * SLOTS_PER_ATTRIBUTE * ATTRIBUTE_LIMIT ||
                           parser->nsNr > 2 * ATTRIBUTE_LIMIT))
        complain(reader, UW_ERROR_LIMIT, "an element has too many attributes");
    size_t count = reader->error != NULL ? 0 : MIN((size_t)wanted, reader->length - reader->fed);
    if (count > 0)
        memcpy(buffer, reader->bytes + reader->fed, count);
    reader->fed += count;
    return (int)count;
}

static size_t position(const Reader *reader)
{
    long consumed = xmlByteConsumed(reader->parser);
    return consumed < 0 ? reader->length : (size_t)consumed;
}

static char stored_at(const Reader *reader, size_t offset)
{
    return offset + reader->unit <= reader->length ? (char)reader->bytes[offset + reader->low_byte]
                                                   : '\0';
}

static bool stored_is(const Reader *reader, size_t offset, const char *markup)
{
    for (; *markup != '\0'; markup++, offset += reader->unit)
        if (stored_at(reader, offset) != *markup)
            return false;
    return true;
}

static size_t skip_blanks(const Reader *reader, size_t offset)
{
    while (g_ascii_isspace(stored_at(reader, offset)))
        offset += reader->unit;
    return offset;
}

static UwSpan text_span(const Reader *reader)
{
    size_t start = skip_blanks(reader, reader->text_start);
    bool is_section = stored_is(reader, start, "<![CDATA[");
    if (is_section)
        start = skip_blanks(reader, start + strlen("<![CDATA[") * reader->unit);
    size_t end = start;
    for (size_t at = start; at < reader->length && !stored_is(reader, at, is_section ? "]]>" : "<");
         at += reader->unit)
        if (!g_ascii_isspace(stored_at(reader, at)))
            end = at + reader->unit;
    return (UwSpan){start, end};
}

static void add_attribute(Reader *reader, UwNode *element, const xmlChar *const *slots)
{
    g_autofree char *key = g_strconcat("@", (const char *)slots[0], NULL);
    UwNode *node = uw_document_add(reader->document, element,
                                   g_string_chunk_insert_const(reader->document->strings, key),
                                   UW_NODE_STRING);
    node->text = uw_document_keep(reader->document, (const char *)slots[3], slots[4] - slots[3]);
}

static void on_start(void *data, const xmlChar *name, G_GNUC_UNUSED const xmlChar *prefix,
                     G_GNUC_UNUSED const xmlChar *uri, G_GNUC_UNUSED int namespace_count,
                     G_GNUC_UNUSED const xmlChar **namespaces, int attribute_count,
                     G_GNUC_UNUSED int defaulted, const xmlChar **attributes)
{
    Reader *reader = data;
    if (reader->depth == UW_NESTING_LIMIT) {
        stop(reader, UW_ERROR_LIMIT, "nested more than " G_STRINGIFY(UW_NESTING_LIMIT) " deep");
        return;
    }
    UwNode *parent = reader->depth > 0 ? reader->open[reader->depth - 1] : NULL;
    if (parent != NULL)
        parent->kind = UW_NODE_MAP;
    const char *key = g_string_chunk_insert_const(reader->document->strings, (const char *)name);
    UwNode *element = uw_document_add(reader->document, parent, key, UW_NODE_STRING);
    for (int i = 0; i < attribute_count; i++)
        add_attribute(reader, element, attributes + i * SLOTS_PER_ATTRIBUTE);
    reader->open[reader->depth++] = element;
    g_string_truncate(reader->text, 0);
    reader->text_start = position(reader) + reader->unit; /* the parser stands before the `>` */
    reader->interrupted = reader->split = false;
}

static void on_end(void *data, G_GNUC_UNUSED const xmlChar *name,
                   G_GNUC_UNUSED const xmlChar *prefix, G_GNUC_UNUSED const xmlChar *uri)
{
    Reader *reader = data;
    UwNode *element = reader->open[--reader->depth];
    if (element->kind != UW_NODE_STRING)
        return;
    const char *text = g_strchomp(reader->text->str);
    element->text = uw_document_keep(reader->document, text, strlen(text));
    if (*text != '\0' && !reader->split)
        element->span = text_span(reader);
}

static void on_text(void *data, const xmlChar *text, int length)
{
    Reader *reader = data;
    int blanks = 0;
    while (blanks < length && g_ascii_isspace(text[blanks]))
        blanks++;
    reader->split |= reader->interrupted && blanks < length;
    int skipped = reader->text->len == 0 ? blanks : 0;
    g_string_append_len(reader->text, (const char *)text + skipped, length - skipped);
}

static void on_section(void *data, const xmlChar *text, int length)
{
    Reader *reader = data;
    reader->interrupted = reader->text->len > 0;
    on_text(reader, text, length);
    reader->interrupted = true;
}

static void on_comment(void *data, G_GNUC_UNUSED const xmlChar *text)
{
    Reader *reader = data;
    if (reader->text->len > 0)
        reader->interrupted = true;
    else
        reader->text_start = position(reader);
}

static void on_instruction(void *data, G_GNUC_UNUSED const xmlChar *target, const xmlChar *text)
{
    on_comment(data, text);
}

static void on_entity_declaration(void *data, G_GNUC_UNUSED const xmlChar *name,
                                  G_GNUC_UNUSED int type, G_GNUC_UNUSED const xmlChar *public_id,
                                  G_GNUC_UNUSED const xmlChar *system_id,
                                  G_GNUC_UNUSED xmlChar *content)
{
    stop(data, UW_ERROR_UNSUPPORTED, "declares an entity, which Upwright does not expand");
}

/* Maven accepts `&oslash;` and its like, so published files hold them. */
static xmlEntity *on_entity(void *data, const xmlChar *name)
{
    Reader *reader = data;
    const htmlEntityDesc *known = htmlEntityLookup(name);
    if (known == NULL) {
        g_autofree char *cause = g_strdup_printf("`&%s;` is not defined", name);
        complain(reader, UW_ERROR_MALFORMED, cause);
        return NULL;
    }
    int length = g_unichar_to_utf8(known->value, reader->character_text);
    reader->character_text[length] = '\0';
    reader->character = (xmlEntity){
        .type = XML_ENTITY_DECL,
        .etype = XML_INTERNAL_PREDEFINED_ENTITY,
        .name = (const xmlChar *)known->name,
        .content = (xmlChar *)reader->character_text,
        .length = length,
    };
    return &reader->character;
}

static void parse(Reader *reader)
{
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .cdataBlock = on_section,
        .comment = on_comment,
        .processingInstruction = on_instruction,
        .entityDecl = on_entity_declaration,
        .getEntity = on_entity,
    };
    /* For this thread only. Errors of conversion reach no handler of the parser's. */
    xmlSetStructuredErrorFunc(reader, (xmlStructuredErrorFunc)on_error);
    reader->parser =
        xmlCreateIOParserCtxt(&handler, reader, feed, NULL, reader, XML_CHAR_ENCODING_NONE);
    /* NOENT decodes `&amp;` in attributes; no entity of the document's own gets this far. */
    xmlCtxtUseOptions(reader->parser, XML_PARSE_NONET | XML_PARSE_NOENT);
    if (xmlParseDocument(reader->parser) != 0)
        complain(reader, UW_ERROR_MALFORMED, "not XML");
    xmlSetStructuredErrorFunc(NULL, NULL);
    xmlFreeDoc(reader->parser->myDoc);
    xmlFreeParserCtxt(reader->parser);
}

UwDocument *uw_xml_read(GBytes *text, GError **error)
{
    static gsize initialised;
    if (g_once_init_enter(&initialised)) {
        xmlInitParser();
        g_once_init_leave(&initialised, 1);
    }
    g_autoptr(UwDocument) document = uw_document_new();
    g_autoptr(GString) buffer = g_string_new(NULL);
    Reader reader = {.document = document, .text = buffer, .unit = 1};
    reader.bytes = g_bytes_get_data(text, &reader.length);
    xmlCharEncoding encoding = xmlDetectCharEncoding(reader.bytes, (int)MIN(reader.length, 4));
    if (encoding == XML_CHAR_ENCODING_UTF16LE || encoding == XML_CHAR_ENCODING_UTF16BE) {
        reader.unit = 2;
        reader.low_byte = encoding == XML_CHAR_ENCODING_UTF16BE;
    }
    parse(&reader);
    if (reader.error != NULL) {
        g_propagate_error(error, reader.error);
        return NULL;
    }
    return g_steal_pointer(&document);
}

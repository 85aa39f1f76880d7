#include "ecosystems/pypi/ini.h"

#include <string.h>

typedef struct {
    UwDocument *document;
    char *data;
    UwNode *section, *value;
    size_t indent; /* of the line that `value` started on */
} Reader;

static void end_value(Reader *reader)
{
    UwNode *value = g_steal_pointer(&reader->value);
    if (value != NULL)
        value->text = uw_document_keep(reader->document, reader->data + value->span.start,
                                       value->span.end - value->span.start);
}

/* `line` is trimmed and not empty. */
static bool read_line(Reader *reader, UwSpan line, size_t indent)
{
    if (reader->value != NULL && indent > reader->indent) {
        reader->value->span.end = line.end;
        return true;
    }
    end_value(reader);
    const char *text = reader->data + line.start;
    size_t length = strcspn(text, *text == '[' ? "]\n" : "=:\n");
    if (line.start + length >= line.end || (*text != '[' && reader->section == NULL))
        return false;
    UwDocument *document = reader->document;
    if (*text == '[') {
        reader->section =
            uw_document_add(document, document->root,
                            uw_document_keep(document, text + 1, length - 1), UW_NODE_MAP);
        return true;
    }
    g_autofree char *key =
        g_strdelimit(g_strchomp(g_ascii_strdown(text, (gssize)length)), "-", '_');
    reader->value = uw_document_add(document, reader->section,
                                    uw_document_keep(document, key, strlen(key)), UW_NODE_STRING);
    size_t start = line.start + length + 1 + strspn(text + length + 1, " \t");
    reader->value->span = (UwSpan){MIN(start, line.end), line.end};
    reader->indent = indent;
    return true;
}

UwDocument *uw_pypi_ini_read(GBytes *text, GError **error)
{
    g_autoptr(UwDocument) document = uw_document_new();
    g_autofree char *data = uw_text_dup(text);
    if (strlen(data) != g_bytes_get_size(text))
        return uw_fail_null(error, UW_ERROR_MALFORMED, "save it as UTF-8", "it is not UTF-8 text");
    for (char *at = data; (at = strchr(at, '\r')) != NULL; at++)
        *at = at[1] == '\n' ? '\r' : '\n'; /* Python takes a bare CR for a line's end too */
    Reader reader = {.document = document, .data = data};
    uw_document_add(document, NULL, NULL, UW_NODE_MAP);
    unsigned number = 1;
    for (size_t at = uw_text_mark_length(text); data[at] != '\0'; number++) {
        size_t indent = strspn(data + at, " \t");
        UwSpan line = {at + indent, at + strcspn(data + at, "\n")};
        at = line.end + (data[line.end] == '\n');
        if (data[line.start] == '#' || data[line.start] == ';')
            memset(data + line.start, ' ', line.end - line.start);
        while (line.end > line.start && g_ascii_isspace(data[line.end - 1]))
            line.end--;
        if (line.end > line.start && !read_line(&reader, line, indent))
            return uw_fail_null(error, UW_ERROR_MALFORMED, NULL,
                                "line %u: neither a `[section]` nor a `key = value` in one",
                                number);
    }
    end_value(&reader);
    return g_steal_pointer(&document);
}

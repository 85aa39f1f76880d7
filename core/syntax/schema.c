#include "core/syntax/schema.h"

#include <string.h>

/* A block of values starts on a later line than its key. */
static unsigned line_of(GBytes *text, const UwNode *node)
{
    const char *data = g_bytes_get_data(text, NULL);
    const char *key =
        node->key != NULL ? g_strrstr_len(data, (gssize)node->span.start, node->key) : NULL;
    g_autoptr(UwLines) lines = uw_lines_new(text);
    return uw_lines_position(lines, key != NULL ? (size_t)(key - data) : node->span.start).line;
}

bool uw_schema_refuse(GBytes *text, const UwNode *node, const char *wanted, GError **error)
{
    g_autofree char *subject =
        node->key != NULL ? g_strdup_printf("`%s`", node->key) : g_strdup("this");
    return uw_fail(error, UW_ERROR_USAGE, NULL, "line %u: %s must be %s", line_of(text, node),
                   subject, wanted);
}

bool uw_schema_read_strings(GBytes *text, const UwNode *list, GPtrArray *strings, GError **error)
{
    if (list->kind == UW_NODE_MAP)
        return uw_schema_refuse(text, list, "a list of strings", error);
    if (list->text != NULL)
        g_ptr_array_add(strings, g_strdup(list->text));
    UW_NODE_EACH (item, list) {
        if (item->text == NULL)
            return uw_schema_refuse(text, item, "a string", error);
        g_ptr_array_add(strings, g_strdup(item->text));
    }
    return true;
}

static bool read_field(GBytes *text, const UwNode *node, const UwField *field, void *record,
                       GError **error)
{
    void *place = G_STRUCT_MEMBER_P(record, field->offset);
    guint64 count = 0;
    switch (field->kind) {
    case UW_FIELD_BOOLEAN:
        *(bool *)place = uw_node_is_true(node);
        return node->kind == UW_NODE_BOOLEAN ||
               uw_schema_refuse(text, node, "true or false", error);
    case UW_FIELD_COUNT:
        if (node->text == NULL ||
            !g_ascii_string_to_unsigned(node->text, 10, 0, 1000000, &count, NULL))
            return uw_schema_refuse(text, node, "a whole number from 0 to 1000000", error);
        *(int *)place = (int)count;
        return true;
    case UW_FIELD_STRING:
        g_free(*(char **)place);
        *(char **)place = g_strdup(node->text);
        return node->text != NULL || uw_schema_refuse(text, node, "a string", error);
    case UW_FIELD_STRINGS:
        return uw_schema_read_strings(text, node, *(GPtrArray **)place, error);
    case UW_FIELD_SECTION:
        return uw_schema_read(text, node, field->fields, record, error);
    case UW_FIELD_NODE:
        *(const UwNode **)place = node;
        return true;
    }
    g_assert_not_reached();
}

static bool refuse_key(GBytes *text, const UwNode *node, const UwField *fields, GError **error)
{
    g_autoptr(GString) hint = g_string_new("the settings here are");
    for (const UwField *field = fields; field->key != NULL; field++)
        g_string_append_printf(hint, "%s %s", field > fields ? "," : "", field->key);
    return uw_fail(error, UW_ERROR_USAGE, hint->str, "line %u: there is no setting `%s`",
                   line_of(text, node), node->key);
}

bool uw_schema_read(GBytes *text, const UwNode *map, const UwField *fields, void *record,
                    GError **error)
{
    if (map->kind != UW_NODE_MAP && map->kind != UW_NODE_NULL)
        return uw_schema_refuse(text, map, "a map of `key: value` lines", error);
    UW_NODE_EACH (node, map) {
        const UwField *field = fields;
        while (field->key != NULL && strcmp(field->key, node->key) != 0)
            field++;
        if (field->key == NULL)
            return refuse_key(text, node, fields, error);
        if (uw_node_get(map, node->key) != node)
            return uw_schema_refuse(text, node, "given only once", error);
        if (node->kind != UW_NODE_NULL && !read_field(text, node, field, record, error))
            return false;
    }
    return true;
}

#include "core/base/json.h"

#include "core/base/clock.h"

json_t *uw_json_string(const char *text)
{
    if (text == NULL)
        return json_null();
    json_t *string = json_string(text);
    if (string != NULL)
        return string;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *uw_json_strings(const GPtrArray *strings)
{
    json_t *array = json_array();
    UW_EACH (const char, string, strings)
        json_array_append_new(array, uw_json_string(string));
    return array;
}

json_t *uw_json_moment(gint64 moment)
{
    g_autofree char *text = moment != 0 ? uw_clock_format(moment) : NULL;
    return uw_json_string(text);
}

const char *uw_json_get(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static int append(const char *text, size_t size, void *out)
{
    g_string_append_len(out, text, (gssize)size);
    return 0;
}

GBytes *uw_json_dump(const json_t *value, bool indented)
{
    GString *out = g_string_new(NULL);
    json_dump_callback(value, append, out, indented ? JSON_INDENT(2) : JSON_COMPACT);
    return g_string_free_to_bytes(g_string_append_c(out, '\n'));
}

json_t *uw_json_load(GBytes *text)
{
    if (text == NULL)
        return NULL;
    return json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL);
}

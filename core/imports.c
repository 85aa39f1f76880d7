#include "core/imports.h"

bool uw_import_add_part(UwImportItem *item, TSNode node)
{
    if (item->count == UW_IMPORT_PARTS || ts_node_is_null(node))
        return false;
    item->parts[item->count++] = uw_syntax_span(node);
    return true;
}

bool uw_import_set_quoted(UwImportItem *item, TSNode string)
{
    const UwSpan span = uw_syntax_span(string);
    if (span.end - span.start < 2)
        return false;
    item->parts[0] = (UwSpan){span.start + 1, span.end - 1};
    item->count = 1;
    return true;
}

const char *uw_import_form(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *form = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(form);
}

char *uw_import_any_key(G_GNUC_UNUSED const char *key)
{
    return g_strdup("*");
}

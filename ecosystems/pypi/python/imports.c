#include "ecosystems/pypi/python/imports.h"

#include "ecosystems/pypi/python/reader.h"

#include <string.h>

static bool add_parts(UwImportItem *item, TSNode dotted)
{
    if (!uw_syntax_is(dotted, "dotted_name"))
        return uw_import_add_part(item, dotted);
    UW_SYNTAX_EACH (part, dotted)
        if (!uw_import_add_part(item, part))
            return false;
    return true;
}

static bool read_imports(G_GNUC_UNUSED const UwSyntax *syntax, TSNode node, GArray *items)
{
    const bool has_source = uw_syntax_is(node, "import_from_statement");
    if (!has_source && !uw_syntax_is(node, "import_statement"))
        return false;
    TSNode source = uw_syntax_field(node, "module_name");
    UW_SYNTAX_EACH (entry, node) {
        if ((has_source && ts_node_eq(entry, source)) || uw_syntax_is(entry, "line_continuation"))
            continue;
        const bool is_all = uw_syntax_is(entry, "wildcard_import");
        TSNode alias = uw_syntax_field(entry, "alias");
        UwImportItem item = {
            is_all       ? UW_IMPORT_ALL
            : has_source ? UW_IMPORT_NAME
                         : UW_IMPORT_MODULE,
            node,
            .entry = uw_syntax_span(entry),
            .alias = uw_syntax_span(alias),
            .name_form = g_intern_static_string("from %m import %n"),
            .module_form = g_intern_static_string("import %m"),
            .alias_form = g_intern_static_string("import %m as %n"),
            .joiner = " as ",
            .brackets = "",
            .is_listed = has_source && !is_all,
        };
        if ((has_source && !add_parts(&item, source)) ||
            (!is_all &&
             !add_parts(&item, ts_node_is_null(alias) ? entry : uw_syntax_child(entry, 0))))
            return false;
        g_array_append_val(items, item);
    }
    return true;
}

static char *home(const char *key, G_GNUC_UNUSED const char *package)
{
    if (strchr(key, ':') != NULL)
        return NULL;
    return g_strdup(key + (g_str_has_prefix(key, UW_PY_STAR_KEY) ? strlen(UW_PY_STAR_KEY) : 0));
}

static bool offers(const char *module, G_GNUC_UNUSED const char *name,
                   G_GNUC_UNUSED const char *owner)
{
    g_autofree char *dotted = g_strconcat(".", module, ".", NULL);
    for (const char *const *part =
             UW_STRV(".tests.", ".test_", ".conftest.", ".vendor.", ".vendored.", ".examples.");
         *part != NULL; part++)
        if (strstr(dotted, *part) != NULL)
            return false;
    return true;
}

const UwImportOps uw_py_imports = {
    .read = read_imports,
    .separator = ".",
    .nests_modules = true,
    .home = home,
    .whole_key = uw_import_any_key,
    .offers = offers,
};

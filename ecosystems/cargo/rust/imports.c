#include "ecosystems/cargo/rust/imports.h"

#include "ecosystems/cargo/rust/syntax.h"

#include <string.h>

static bool add_parts(UwImportItem *item, TSNode node)
{
    UwRustPath path = {0};
    if (ts_node_is_null(node) || (uw_syntax_is(node, "self") && item->count > 0))
        return true;
    bool is_whole = uw_rust_path(node, &path);
    for (unsigned i = 0; is_whole && i < path.count; i++)
        is_whole = uw_import_add_part(item, path.names[i]);
    return is_whole;
}

/* `item` has the path so far. */
static bool read_tree(TSNode node, UwImportItem item, unsigned depth, GArray *items)
{
    const bool is_all = uw_syntax_is(node, "use_wildcard");
    const bool is_list = uw_syntax_is(node, "use_list");
    const bool has_path =
        uw_syntax_is(node, "scoped_use_list") || uw_syntax_is(node, "use_as_clause");
    const unsigned outer = item.count;
    if (depth == UW_IMPORT_PARTS || !add_parts(&item, is_all     ? uw_syntax_child(node, 0)
                                                      : has_path ? uw_syntax_field(node, "path")
                                                      : is_list  ? (TSNode){0}
                                                                 : node))
        return false;
    TSNode list = is_list ? node : uw_syntax_field(node, "list");
    UW_SYNTAX_EACH (child, list)
        if (!read_tree(child, item, depth + 1, items))
            return false;
    if (!ts_node_is_null(list))
        return true;
    item.kind = is_all ? UW_IMPORT_ALL : UW_IMPORT_NAME;
    item.entry = uw_syntax_span(node);
    item.alias = uw_syntax_span(uw_syntax_field(node, "alias"));
    item.is_listed = !is_all && depth > 0 && item.count == outer + 1;
    g_array_append_val(items, item);
    return item.count > 0;
}

static bool read_imports(const UwSyntax *syntax, TSNode node, GArray *items)
{
    if (!uw_syntax_is(node, "use_declaration"))
        return false;
    g_autofree char *visibility =
        uw_syntax_text(syntax, uw_syntax_find(node, "visibility_modifier"));
    UwImportItem item = {
        .statement = node,
        .name_form = uw_import_form("%s%suse %%m::%%n;", visibility ?: "", visibility ? " " : ""),
        .joiner = " as ",
        .brackets = "{}",
        .is_exported = visibility != NULL,
    };
    for (TSNode before = ts_node_prev_named_sibling(node); uw_syntax_is(before, "attribute_item");
         before = ts_node_prev_named_sibling(before))
        item.lead = (UwSpan){uw_syntax_span(before).start, uw_syntax_span(node).start};
    return read_tree(uw_syntax_field(node, "argument"), item, 0, items);
}

/* A key is the features, a space and the crate. */
static char *home(const char *key, const char *package)
{
    return strchr(key, ' ') != NULL ? g_strdup(package) : NULL;
}

static bool is_namespace(UwMemberRole role, const char *name)
{
    return role == UW_ROLE_TYPE && g_ascii_islower(*name) && strcmp(name, UW_RUST_TRAITS) != 0;
}

/* A prelude only repeats what is elsewhere. */
static bool offers(const char *module, G_GNUC_UNUSED const char *name,
                   G_GNUC_UNUSED const char *owner)
{
    return strstr(module, "::prelude") == NULL;
}

const UwImportOps uw_rust_imports = {
    .read = read_imports,
    .separator = "::",
    .root = "",
    .home = home,
    .is_namespace = is_namespace,
    .offers = offers,
};

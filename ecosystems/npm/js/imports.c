#include "ecosystems/npm/js/imports.h"

#include "ecosystems/npm/js/syntax.h"

#include <string.h>

/* How a statement is punctuated. */
typedef struct {
    const char *module; /* `%m` in its quotes */
    const char *names;  /* `%n` in its braces */
    const char *end;
} Style;

static Style style_of(const UwSyntax *syntax, TSNode statement, TSNode source, TSNode list)
{
    const char *bytes = g_bytes_get_data(syntax->text, NULL);
    const char quote = bytes[uw_syntax_span(source).start];
    const bool is_tight =
        !ts_node_is_null(list) && !g_ascii_isspace(bytes[uw_syntax_span(list).start + 1]);
    return (Style){uw_import_form("%c%%m%c", quote, quote), is_tight ? "{%n}" : "{ %n }",
                   bytes[uw_syntax_span(statement).end - 1] == ';' ? ";" : ""};
}

static void add_whole(UwImportItem item, UwImportKind kind, TSNode entry, TSNode local,
                      GArray *items)
{
    item.kind = kind;
    item.entry = uw_syntax_span(entry);
    item.alias = uw_syntax_span(local);
    g_array_append_val(items, item);
}

static void add_named(UwImportItem item, TSNode entry, TSNode name, TSNode alias, GArray *items)
{
    uw_import_add_part(&item, name);
    item.is_listed = true;
    add_whole(item, UW_IMPORT_NAME, entry, alias, items);
}

static void add_specifiers(UwImportItem item, TSNode list, GArray *items)
{
    UW_SYNTAX_EACH (entry, list) {
        UwImportItem own = item;
        if (uw_syntax_has(entry, "type")) {
            g_autoptr(GString) form = g_string_new(item.name_form);
            g_string_replace(form, "%n", "type %n", 1);
            own.name_form = g_intern_string(form->str);
            own.brackets = NULL;
        }
        add_named(own, entry, uw_syntax_field(entry, "name"), uw_syntax_field(entry, "alias"),
                  items);
        g_array_index(items, UwImportItem, items->len - 1).is_listed = own.brackets != NULL;
    }
}

static bool read_statement(const UwSyntax *syntax, TSNode node, GArray *items)
{
    TSNode source = uw_syntax_field(node, "source"), clause = uw_syntax_find(node, "import_clause");
    UwImportItem item = {.statement = node, .joiner = " as ", .brackets = ""};
    if (!uw_import_set_quoted(&item, source) || uw_syntax_has(node, "import_attribute"))
        return false;
    item.is_exported = uw_syntax_is(node, "export_statement");
    TSNode list = item.is_exported ? uw_syntax_find(node, "export_clause")
                                   : uw_syntax_find(clause, "named_imports");
    const Style style = style_of(syntax, node, source, list);
    const char *head = uw_import_form("%s%s", item.is_exported ? "export" : "import",
                                      uw_syntax_has(node, "type") ? " type" : "");
    item.name_form = uw_import_form("%s %s from %s%s", head, style.names, style.module, style.end);
    item.alias_form = uw_import_form("%s * as %%n from %s%s", head, style.module, style.end);
    const unsigned known = items->len;
    UW_SYNTAX_EACH (part, clause) {
        if (uw_syntax_is(part, "identifier"))
            add_whole(item, UW_IMPORT_DEFAULT, part, part, items);
        else if (uw_syntax_is(part, "namespace_import"))
            add_whole(item, UW_IMPORT_MODULE, part, uw_syntax_child(part, 0), items);
    }
    add_specifiers(item, list, items);
    return items->len > known;
}

/* `const a = require("b")`, with a name or a plain pattern, alone in its declaration. */
static bool read_require(const UwSyntax *syntax, TSNode node, GArray *items)
{
    TSNode declarator = uw_syntax_child(node, 0), target = uw_syntax_field(declarator, "name");
    TSNode call = uw_syntax_field(declarator, "value");
    TSNode source = uw_syntax_child(uw_syntax_field(call, "arguments"), 0);
    UwImportItem item = {.statement = node, .joiner = ": ", .brackets = ""};
    if (!uw_syntax_equals(syntax, uw_syntax_field(call, "function"), "require") ||
        !uw_syntax_is(source, "string") || !uw_import_set_quoted(&item, source) ||
        !ts_node_is_null(uw_syntax_child(node, 1)) ||
        uw_syntax_has(declarator, "type_annotation") ||
        !uw_syntax_is_any(ts_node_parent(node), UW_STRV("program", "statement_block")))
        return false;
    const bool is_pattern = uw_syntax_is(target, "object_pattern");
    const Style style = style_of(syntax, node, source, is_pattern ? target : (TSNode){0});
    const char *keyword = uw_syntax_type(ts_node_child(node, 0));
    item.name_form =
        uw_import_form("%s %s = require(%s)%s", keyword, style.names, style.module, style.end);
    item.alias_form = uw_import_form("%s %%n = require(%s)%s", keyword, style.module, style.end);
    if (uw_syntax_is(target, "identifier")) {
        add_whole(item, UW_IMPORT_MODULE, target, target, items);
        return true;
    }
    UW_SYNTAX_EACH (entry, is_pattern ? target : (TSNode){0}) {
        TSNode key = uw_syntax_field(entry, "key"), value = uw_syntax_field(entry, "value");
        if (uw_syntax_is(entry, "shorthand_property_identifier_pattern"))
            add_named(item, entry, entry, (TSNode){0}, items);
        else if (uw_syntax_is(key, "property_identifier") && uw_syntax_is(value, "identifier"))
            add_named(item, entry, key, value, items);
        else
            return false;
    }
    return is_pattern;
}

static bool read_imports(const UwSyntax *syntax, TSNode node, GArray *items)
{
    if (uw_syntax_is_any(node, UW_STRV("import_statement", "export_statement")))
        return read_statement(syntax, node, items);
    return uw_syntax_is_any(node, UW_STRV("lexical_declaration", "variable_declaration")) &&
           read_require(syntax, node, items);
}

/* A key is a mode, a space and a subpath that starts with a dot. */
static char *home(const char *key, const char *package)
{
    const char *subpath = strstr(key, " .");
    return subpath != NULL ? g_strconcat(package, subpath + 2, NULL) : NULL;
}

static char *whole_key(const char *key)
{
    return g_strdup_printf("%.*s *", (int)strcspn(key, " "), key);
}

static bool offers(const char *module, G_GNUC_UNUSED const char *name,
                   G_GNUC_UNUSED const char *owner)
{
    return strstr(module, "/internal") == NULL && !g_str_has_suffix(module, ".json");
}

const UwImportOps uw_js_imports = {
    .read = read_imports,
    .separator = ".",
    .home = home,
    .whole_key = whole_key,
    .offers = offers,
};

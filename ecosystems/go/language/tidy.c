#include "core/patch.h"
#include "ecosystems/go/language/imports.h"
#include "ecosystems/go/language/language.h"
#include "ecosystems/go/language/syntax.h"

typedef struct {
    const UwSyntax *syntax;
    GHashTable *names;
} Qualifiers;

static void add_qualifier(const UwMatch *match, void *data)
{
    const Qualifiers *found = data;
    g_hash_table_add(found->names, uw_syntax_text(found->syntax, uw_match_node(match, "name")));
}

static GHashTable *list_qualifiers(const UwSyntax *syntax)
{
    Qualifiers found = {syntax, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    uw_syntax_query(syntax, "ecosystems/go/data/qualifiers.scm", add_qualifier, &found);
    return found.names;
}

/* The import_spec nodes of a file. */
static GArray *list_imports(const UwSyntax *syntax)
{
    GArray *all = g_array_new(false, false, sizeof(TSNode));
    UW_SYNTAX_EACH (node, syntax->root)
        if (uw_syntax_is(node, "import_declaration")) {
            g_autoptr(GArray) specs = uw_go_specs(node);
            g_array_append_vals(all, specs->data, specs->len);
        }
    return all;
}

static bool spans_only(GBytes *text, size_t start, size_t end, const char *pattern)
{
    const char *bytes = g_bytes_get_data(text, NULL);
    g_autofree char *part = g_strndup(bytes + start, end - start);
    return g_regex_match_simple(pattern, part, G_REGEX_RAW, 0);
}

static bool line_is(GBytes *text, const UwLines *lines, unsigned line, const char *pattern)
{
    const UwSpan span = uw_lines_span(lines, line);
    return spans_only(text, span.start, span.end, pattern);
}

/* Takes the lines of an import, and a blank one that would be left with nothing to set apart. One
 * that shares its line with other code stays, for the compiler to object to. */
static GBytes *without(const UwSyntax *syntax, TSNode spec)
{
    GBytes *text = syntax->text;
    TSNode list = ts_node_parent(spec);
    TSNode whole = uw_syntax_is(list, "import_declaration") ? list
                   : ts_node_named_child_count(list) == 1   ? ts_node_parent(list)
                                                            : spec;
    g_autoptr(UwLines) lines = uw_lines_new(text);
    const UwSpan span = uw_syntax_span(whole);
    unsigned first = uw_lines_number(lines, span.start),
             last = uw_lines_number(lines, span.end - 1);
    if (first == 1 || !spans_only(text, uw_lines_span(lines, first).start, span.start, "^\\s*$") ||
        !spans_only(text, span.end, uw_lines_span(lines, last).end, "^\\s*(//|$)"))
        return NULL;
    if (line_is(text, lines, first - 1, "^\\s*$") && line_is(text, lines, last + 1, "^\\s*\\)?$"))
        first--;
    else if (line_is(text, lines, first - 1, "\\($") && line_is(text, lines, last + 1, "^\\s*$"))
        last++;
    g_autoptr(UwPatch) patch = uw_patch_new(text);
    uw_patch_replace(
        patch, (UwSpan){uw_lines_span(lines, first - 1).end, uw_lines_span(lines, last).end}, "");
    return uw_patch_apply(patch, NULL);
}

/* The text without the first import whose name is among `orphans`; NULL if there is none. */
static GBytes *drop_one(const UwSyntax *syntax, GHashTable *orphans)
{
    g_autoptr(GArray) specs = list_imports(syntax);
    for (unsigned i = 0; i < specs->len; i++) {
        TSNode spec = g_array_index(specs, TSNode, i);
        g_autofree char *path = uw_go_import_path(syntax, spec);
        g_autofree char *name =
            uw_syntax_text(syntax, uw_syntax_field(spec, "name")) ?: uw_go_guess_name(path);
        if (g_hash_table_remove(orphans, name))
            return without(syntax, spec);
    }
    return NULL;
}

static gboolean is_among(void *name, G_GNUC_UNUSED void *value, void *names)
{
    return g_hash_table_contains(names, name);
}

GBytes *uw_go_tidy_imports(const UwSyntax *old, const UwSyntax *new)
{
    g_autoptr(GHashTable) orphans = list_qualifiers(old);
    g_autoptr(GHashTable) used = list_qualifiers(new);
    g_hash_table_foreach_remove(orphans, is_among, used);
    g_autoptr(UwSyntax) latest = NULL;
    for (GBytes *text = NULL; (text = drop_one(latest ?: new, orphans)) != NULL;) {
        g_clear_pointer(&latest, uw_syntax_free);
        latest = uw_go_language.parse("", text, NULL);
        g_bytes_unref(text);
    }
    const UwSyntax *syntax = latest ?: new;
    g_autoptr(GArray) specs = list_imports(syntax);
    g_autoptr(GPtrArray) added = uw_strings_new();
    for (unsigned i = 0; i < specs->len; i++) {
        g_autofree char *path = uw_go_import_path(syntax, g_array_index(specs, TSNode, i));
        if (!uw_go_language.mentions(old->text, path))
            g_ptr_array_add(added, g_steal_pointer(&path));
    }
    return uw_go_order_imports(syntax, added);
}

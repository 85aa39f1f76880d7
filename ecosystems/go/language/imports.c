#include "ecosystems/go/language/imports.h"

#include "core/patch.h"
#include "ecosystems/go/language/syntax.h"

#include <string.h>

static bool read_imports(const UwSyntax *syntax, TSNode node, GArray *items)
{
    if (!uw_syntax_is(node, "import_spec"))
        return false;
    TSNode parent = ts_node_parent(node), alias = uw_syntax_field(node, "name");
    const bool is_listed = uw_syntax_is(parent, "import_spec_list");
    g_autofree char *path = uw_go_import_path(syntax, node);
    g_autofree char *name = uw_go_guess_name(path);
    UwImportItem item = {
        uw_syntax_is(alias, "dot") ? UW_IMPORT_ALL : UW_IMPORT_MODULE,
        is_listed ? node : parent,
        .entry = uw_syntax_span(node),
        .alias = uw_syntax_span(alias),
        .implied = g_intern_string(name),
        .module_form = g_intern_static_string(is_listed ? "\"%m\"" : "import \"%m\""),
        .alias_form = g_intern_static_string(is_listed ? "%n \"%m\"" : "import %n \"%m\""),
    };
    if (!uw_import_set_quoted(&item, uw_syntax_field(node, "path")))
        return false;
    g_array_append_val(items, item);
    return true;
}

/* A key is a folder. */
static char *home(const char *key, const char *package)
{
    return strcmp(key, ".") == 0 ? g_strdup(package) : g_strconcat(package, "/", key, NULL);
}

const UwImportOps uw_go_imports = {
    .read = read_imports,
    .separator = ".",
    .names_modules = true,
    .home = home,
    .whole_key = uw_import_any_key,
};

typedef struct {
    char *key; /* the path, and then the spec */
    UwSpan span;
} Line;

static void clear_line(void *line)
{
    g_free(((Line *)line)->key);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(((const Line *)a)->key, ((const Line *)b)->key);
}

static void sort_run(const UwSyntax *syntax, GArray *run, UwPatch *patch)
{
    const char *bytes = g_bytes_get_data(syntax->text, NULL);
    g_autoptr(GArray) places = g_array_copy(run);
    g_array_sort(run, compare_lines);
    for (unsigned i = 0; i < run->len; i++) {
        const UwSpan from = g_array_index(run, Line, i).span;
        g_autofree char *text = g_strndup(bytes + from.start, from.end - from.start);
        uw_patch_replace(patch, g_array_index(places, Line, i).span, text);
    }
}

/* gofmt sorts each run of successive lines. One that shares a line with anything but a comment is
 * not gofmt's, and stays. */
static void sort_list(const UwSyntax *syntax, TSNode list, const GPtrArray *paths, UwPatch *patch)
{
    g_autoptr(UwLines) lines = uw_lines_new(syntax->text);
    g_autoptr(GArray) specs = uw_syntax_children(list);
    g_autoptr(GArray) run = g_array_new(false, false, sizeof(Line));
    g_array_set_clear_func(run, clear_line);
    bool has_moved = false, is_plain = true;
    for (unsigned i = 0; i < specs->len; i++) {
        TSNode spec = g_array_index(specs, TSNode, i);
        const unsigned row = ts_node_start_point(spec).row;
        const unsigned next =
            ts_node_start_point(i + 1 < specs->len ? g_array_index(specs, TSNode, i + 1)
                                                   : uw_syntax_find(list, ")"))
                .row;
        g_autofree char *path = uw_go_import_path(syntax, spec);
        g_autofree char *written = uw_syntax_text(syntax, spec);
        const Line line = {g_strconcat(path, " ", written, NULL),
                           {uw_syntax_span(spec).start, uw_lines_span(lines, row + 1).end}};
        g_array_append_val(run, line);
        has_moved |= uw_strings_has(paths, path);
        is_plain &= next > row && uw_text_find(syntax->text, line.span, "/*").end == 0;
        if (i + 1 < specs->len && next <= row + 1)
            continue;
        if (has_moved && is_plain)
            sort_run(syntax, run, patch);
        g_array_set_size(run, 0);
        has_moved = false;
        is_plain = true;
    }
}

GBytes *uw_go_order_imports(const UwSyntax *syntax, const GPtrArray *paths)
{
    g_autoptr(UwPatch) patch = uw_patch_new(syntax->text);
    UW_SYNTAX_EACH (node, syntax->root)
        if (uw_syntax_is(node, "import_declaration") && uw_syntax_has(node, "import_spec_list"))
            sort_list(syntax, uw_syntax_child(node, 0), paths, patch);
    return uw_patch_apply(patch, NULL) ?: g_bytes_ref(syntax->text);
}

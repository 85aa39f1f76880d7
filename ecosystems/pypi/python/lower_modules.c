/* Imports, in statements and in strings. An attribute of a package may be a module with a file of
 * its own, so each that hangs on an import is tried as one. */
#include "ecosystems/pypi/python/lower.h"

#include "ecosystems/pypi/python/modules.h"

#include <string.h>

#define CHAIN_LIMIT 8

static UwTerm *import_of(UwPyCode at, const char *module, UwSpan span, UwTermFlags flags)
{
    return uw_graph_add(at.graph,
                        (UwTerm){UW_TERM_IMPORT, .flags = flags, .name = module, .span = span});
}

/* The dotted name of what a term imports, or NULL. The caller owns it. */
static char *imported_name(UwPyCode at, const UwTerm *term, unsigned depth)
{
    if (term == NULL || depth > CHAIN_LIMIT)
        return NULL;
    if (term->kind == UW_TERM_IMPORT)
        return g_strdup(term->name);
    const UwTerm *variable = term->kind == UW_TERM_NAME ? uw_py_variable(at, term->name) : NULL;
    if (variable != NULL || term->kind == UW_TERM_JOIN)
        return imported_name(at, (variable ?: term)->stored, depth + 1);
    g_autofree char *above = term->kind == UW_TERM_MEMBER && term->name != NULL
                                 ? imported_name(at, term->of, depth + 1)
                                 : NULL;
    return above != NULL ? uw_py_join(above, term->name) : NULL;
}

static char *find_local(UwPyCode at, const char *module)
{
    return at.graph->tree != NULL
               ? uw_py_local_file(&(UwImport){at.graph->tree, at.graph->path, module},
                                  &(bool){false})
               : NULL;
}

/* Whether the repository has the module. If it has not, the package is asked for it. */
static bool is_local(UwPyCode at, const char *module, UwSpan span)
{
    if (!g_hash_table_contains(at.modules, module)) {
        g_autofree char *file = find_local(at, module);
        g_hash_table_insert(at.modules, g_strdup(module), GINT_TO_POINTER(file != NULL));
        if (file == NULL && *module != '.')
            import_of(at, module, span, UW_TERM_GUESSED);
    }
    return g_hash_table_lookup(at.modules, module) != NULL;
}

/* Whether a package's `__init__.py` may give the name of one of its modules to something else. */
static bool may_rebind(UwPyCode at, const char *package, const char *name)
{
    g_autofree char *file = find_local(at, package);
    g_autoptr(GBytes) text =
        file != NULL ? uw_tree_read(at.graph->tree, file, UW_SOURCE_LIMIT, NULL) : NULL;
    g_autofree char *imported = g_strconcat(" ", name, NULL), *set = g_strconcat("\n", name, NULL);
    UwSpan whole = {0, text != NULL ? g_bytes_get_size(text) : 0};
    return whole.end > 0 &&
           (uw_text_find(text, whole, imported).end > 0 || uw_text_find(text, whole, set).end > 0);
}

UwTerm *uw_py_attribute(UwPyCode at, UwTerm *of, const char *name, UwSpan span)
{
    g_autofree char *package = imported_name(at, of, 0);
    g_autofree char *module = package != NULL ? uw_py_join(package, name) : NULL;
    UwTerm *import =
        module != NULL && is_local(at, module, span) ? import_of(at, module, span, 0) : NULL;
    if (import != NULL && !may_rebind(at, package, name))
        return import;
    UwTerm *member =
        uw_graph_add(at.graph, (UwTerm){UW_TERM_MEMBER, .name = name, .span = span, .of = of});
    if (import == NULL)
        return member;
    UwTerm *either = uw_graph_add(
        at.graph, (UwTerm){UW_TERM_JOIN, .flags = UW_TERM_IMPORTS, .span = span, .stored = import});
    uw_term_flow(import, either);
    uw_term_flow(member, either);
    return either;
}

UwTerm *uw_py_chain(UwPyCode at, UwTerm *of, const char *dotted, size_t start)
{
    for (size_t length = 0; *dotted != '\0';
         dotted += length + (dotted[length] != '\0'), start += length + 1) {
        g_autofree char *name = g_strndup(dotted, length = strcspn(dotted, ".:"));
        UwSpan span = {start, start + length};
        of = of != NULL ? uw_py_attribute(at, of, name, span) : uw_py_name(at, name, span);
    }
    return of;
}

static void import_module(UwPyCode at, TSNode written, TSNode alias)
{
    g_autofree char *name = uw_py_dotted(at.syntax, written);
    UwTerm *module = import_of(at, name, uw_syntax_span(written), 0);
    if (!ts_node_is_null(alias)) {
        uw_py_declare(at, alias, module);
        return;
    }
    TSNode top = uw_syntax_child(written, 0);
    g_autofree char *first = uw_py_dotted(at.syntax, top);
    uw_py_declare(
        at, top, strchr(name, '.') != NULL ? import_of(at, first, uw_syntax_span(top), 0) : module);
}

static void import_member(UwPyCode at, UwTerm *module, TSNode written, TSNode alias)
{
    g_autofree char *name = uw_py_dotted(at.syntax, written);
    UwTerm *member = uw_py_attribute(at, module, name, uw_syntax_span(written));
    member->flags |= UW_TERM_IMPORTS;
    UwTerm *variable = uw_py_declare(at, ts_node_is_null(alias) ? written : alias, member);
    if (member->kind == UW_TERM_MEMBER) {
        member->detail = ts_node_is_null(alias) ? " as " : NULL;
        member->variable = variable;
    }
}

UwTerm *uw_py_lower_import(UwPyCode at, TSNode node)
{
    TSNode source = uw_syntax_field(node, "module_name");
    g_autofree char *name = uw_py_dotted(at.syntax, source);
    UwTerm *module =
        ts_node_is_null(source) ? NULL : import_of(at, name, uw_syntax_span(source), 0);
    UW_SYNTAX_EACH (item, node) {
        TSNode alias = uw_syntax_field(item, "alias");
        TSNode written = ts_node_is_null(alias) ? item : uw_syntax_child(item, 0);
        if (module == NULL) {
            import_module(at, written, alias);
        } else if (uw_syntax_is(item, "wildcard_import")) {
            module->detail = UW_PY_STAR_MODE;
            uw_scope_include(at.scope, module, false);
            uw_term_flow(module, uw_term_field(at.graph->exports, UW_ROLE_BASE, NULL));
        } else if (!ts_node_eq(item, source)) {
            import_member(at, module, written, alias);
        }
    }
    return NULL;
}

UwTerm *uw_py_lower_target(UwPyCode at, TSNode string)
{
    g_autofree char *text = uw_py_string(at.syntax, string);
    if (text == NULL || !uw_py_is_dotted(g_strdelimit(text, ":", '.')))
        return NULL;
    size_t start = ts_node_start_byte(uw_py_content(string)), length = strcspn(text, ".");
    g_autofree char *top = g_strndup(text, length);
    UwTerm *module = import_of(at, top, (UwSpan){start, start + length}, 0);
    return text[length] != '\0' ? uw_py_chain(at, module, text + length + 1, start + length + 1)
                                : module;
}

void uw_py_guess_target(UwPyCode at, TSNode string, const char *text)
{
    const char *last = text != NULL ? strrchr(text, '.') : NULL;
    if (last == NULL || !uw_py_is_dotted(text))
        return;
    /* "a.b.C" is a class, where "a.b" may as well be a file, a host or a logger. */
    if (g_ascii_isupper(last[1]) && g_ascii_islower(last[2]) && g_ascii_islower(*text))
        uw_py_lower_target(at, string);
    else
        is_local(at, text, uw_syntax_span(string));
}

UwTerm *uw_py_lower_load(UwPyCode at, TSNode call)
{
    TSNode source = uw_py_argument(call, 0);
    g_autofree char *name = uw_py_string(at.syntax, source);
    g_autofree char *package = uw_py_string(at.syntax, uw_py_argument(call, 1));
    if (name != NULL && *name == '.' && package != NULL) {
        g_autofree char *relative = name;
        name = g_strconcat(package, relative, NULL);
    } else if (name == NULL || !ts_node_is_null(uw_py_keyword(at.syntax, call, "package"))) {
        g_clear_pointer(&name, g_free);
        uw_py_lower_field(at, call, "arguments");
    }
    UwTerm *module = import_of(at, name, uw_syntax_span(source), 0);
    if (name == NULL || !uw_py_is_named(at.syntax, call, UW_STRV("__import__")) ||
        strchr(name, '.') == NULL)
        return module;
    /* It gives the module or its top package, as its further arguments have it. */
    uw_graph_escape(module);
    *strchr(name, '.') = '\0';
    uw_graph_escape(import_of(at, name, module->span, 0));
    return NULL;
}

/* UW_WRAPPING: what decorators and metaclasses do to calls. Only its sameness is ever judged. */
#include "core/words.h"
#include "ecosystems/pypi/python/reader.h"

#include <string.h>

#define NESTING_LIMIT 40

/* Decorators from outside that leave calls alone, or whose effect is read elsewhere. */
#define UNDERSTOOD                                                                                 \
    UW_STRV("abstractmethod", "asynccontextmanager", "attrs", "cache", "classmethod",              \
            "contextmanager", "dataclass", "dataclass_transform", "define", "deprecated", "final", \
            "frozen", "lru_cache", "mutable", "no_type_check", "overload", "override",             \
            "runtime_checkable", "s", "staticmethod", "total_ordering", "type_check_only",         \
            "unique", "wraps")

static void add_parameters(const UwSyntax *syntax, TSNode function, GString *text)
{
    g_autoptr(GArray) parameters = uw_py_parameters(function);
    for (size_t i = 0; i < parameters->len; i++) {
        const UwPyParameter *parameter = &g_array_index(parameters, UwPyParameter, i);
        g_autofree char *name = uw_syntax_text(syntax, parameter->name);
        if (!(parameter->passing & UW_PY_REST) && !g_strv_contains(UW_STRV("self", "cls"), name))
            g_string_append_printf(text, "%s%s,", name,
                                   ts_node_is_null(parameter->fallback) ? "" : "=");
    }
}

/* Adds how the wrappers below `node` differ from one that only passes its arguments on. */
static void add_wrappers(const UwSyntax *syntax, TSNode node, GString *text, unsigned depth)
{
    if (uw_syntax_is(node, "function_definition") &&
        !uw_py_spells(syntax, uw_syntax_field(node, "body"), "def ")) {
        g_string_append(text, uw_syntax_has(node, "async") ? "async," : "");
        add_parameters(syntax, node, text);
    }
    bool passes_on =
        uw_syntax_is(node, "argument_list") && !ts_node_is_null(uw_syntax_find(node, "list_splat"));
    UW_SYNTAX_EACH (part, depth < NESTING_LIMIT ? node : (TSNode){0}) {
        if (passes_on && !g_str_has_suffix(uw_syntax_type(part), "_splat") &&
            !uw_py_is_named(syntax, part, UW_STRV("self", "cls")))
            g_string_append(text, "argument,");
        add_wrappers(syntax, part, text, depth + 1);
    }
}

static void add_decorator(UwPyPlace at, TSNode written, GString *text)
{
    if (ts_node_is_null(written) || uw_py_is_named(at.syntax, written, UNDERSTOOD) ||
        uw_py_spells(at.syntax, uw_py_last_name(written), "eprecat"))
        return;
    const UwPyBinding *decorator =
        uw_py_resolve(at, uw_syntax_is(written, "call") ? uw_syntax_child(written, 0) : written);
    g_autofree char *name = uw_syntax_text(at.syntax, uw_py_last_name(written));
    if (decorator == NULL || decorator->kind != UW_PY_FUNCTION) {
        g_string_append_printf(text, "@%s,", name ?: "");
        return;
    }
    TSNode body = uw_syntax_field(uw_py_definition(decorator->node), "body");
    /* With arguments, its one inner function may be the decorator itself. */
    UW_SYNTAX_EACH (statement, body)
        add_wrappers(decorator->at.syntax,
                     uw_syntax_is(written, "call") && uw_syntax_is(statement, "function_definition")
                         ? uw_syntax_field(statement, "body")
                         : statement,
                     text, 0);
}

void uw_py_add_wrapping(UwPyBinding *binding, UwShapeId owner)
{
    UwPyPlace at = binding->at;
    g_autoptr(GString) text = g_string_new(NULL);
    UW_SYNTAX_EACH (part, uw_syntax_is(binding->node, "decorated_definition") ? binding->node
                                                                              : (TSNode){0})
        if (uw_syntax_is(part, "decorator"))
            add_decorator(at, uw_syntax_child(part, 0), text);
    TSNode metaclass = uw_py_keyword(at.syntax, uw_py_definition(binding->node), "metaclass");
    const UwPyBinding *maker = uw_py_find(uw_py_resolve(at, metaclass), "__call__");
    if (maker != NULL && maker->kind == UW_PY_FUNCTION)
        add_wrappers(maker->at.syntax, maker->node, text, 0);
    if (text->len > 0)
        uw_draft_add(at.reader->draft, owner,
                     (UwDraftMember){UW_ROLE_VALUE, UW_WRAPPING,
                                     uw_py_leaf(at.reader, UW_SHAPE_LITERAL, text->str),
                                     UW_MEMBER_OPTIONAL});
}

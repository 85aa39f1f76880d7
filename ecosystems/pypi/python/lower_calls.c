/* Calls, and what the built-in functions do with their arguments. */
#include "ecosystems/pypi/python/lower.h"

#include <string.h>

UwTerm *uw_py_call(UwPyCode at, TSNode node, UwTerm *callee)
{
    UwTerm *call = uw_py_term(at, node, (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, .of = callee});
    call->span = callee != NULL && callee->span.end > 0 ? callee->span : call->span;
    call->keywords = uw_graph_add(at.graph, (UwTerm){UW_TERM_OBJECT, .span = call->span});
    return call;
}

/* Literals, names and their attributes, and displays of those. */
static bool is_inert(TSNode value, unsigned depth)
{
    if (uw_syntax_is_any(value,
                         UW_STRV("identifier", "integer", "float", "true", "false", "none",
                                 "ellipsis", "string_start", "string_content", "string_end")))
        return true;
    if (depth > UW_PY_DEPTH_LIMIT ||
        !uw_syntax_is_any(value, UW_STRV("attribute", "string", "concatenated_string", "list",
                                         "tuple", "set", "dictionary", "pair", "unary_operator",
                                         "parenthesized_expression")))
        return false;
    UW_SYNTAX_EACH (part, value)
        if (!is_inert(part, depth + 1))
            return false;
    return true;
}

/* Passes the arguments of `node` but for the first `skipped`. */
static UwTerm *pass_arguments(UwPyCode at, TSNode node, UwTerm *call, unsigned skipped)
{
    TSNode arguments = uw_syntax_field(node, "arguments");
    if (!uw_syntax_is(arguments, "argument_list")) {
        uw_term_pass(call, uw_py_lower(at, arguments), uw_syntax_span(arguments));
        return call;
    }
    unsigned index = 0;
    UW_SYNTAX_EACH (argument, arguments) {
        call->flags |= uw_syntax_is(argument, "list_splat") ? UW_TERM_OPEN : 0;
        if (uw_syntax_is(argument, "keyword_argument")) {
            UwTerm *field = uw_py_field(at, call->keywords, uw_syntax_field(argument, "name"));
            field->stored = uw_py_lower_field(at, argument, "value");
            field->flags |= is_inert(uw_syntax_field(argument, "value"), 0) ? UW_TERM_INERT : 0;
            uw_term_flow(field->stored, field);
        } else if (uw_syntax_is(argument, "dictionary_splat")) {
            uw_term_flow(uw_py_lower(at, uw_syntax_child(argument, 0)),
                         uw_term_field(call->keywords, UW_ROLE_BASE, NULL));
        } else if (call->flags & UW_TERM_OPEN) {
            uw_graph_escape(uw_py_lower(at, argument));
        } else if (index++ >= skipped) {
            uw_term_pass(call, uw_py_lower(at, argument), uw_syntax_span(argument));
        }
    }
    return call;
}

/* Lowers the arguments from `first` on, which are only looked at. */
static UwTerm *look_at(UwPyCode at, TSNode call, unsigned first)
{
    TSNode arguments = uw_syntax_field(call, "arguments");
    if (!uw_syntax_is(arguments, "argument_list"))
        return first == 0 ? uw_py_lower(at, arguments) : NULL;
    unsigned index = 0;
    UW_SYNTAX_EACH (argument, arguments)
        if (index++ >= first)
            uw_py_lower(at, uw_syntax_is(argument, "keyword_argument")
                                ? uw_syntax_child(argument, 1)
                                : argument);
    return NULL;
}

static UwTerm *lower_argument(UwPyCode at, TSNode call, unsigned index)
{
    return uw_py_lower(at, uw_py_argument(call, index));
}

static UwTerm *lower_look(UwPyCode at, TSNode call)
{
    look_at(at, call, 0);
    return NULL;
}

static UwTerm *lower_length(UwPyCode at, TSNode call)
{
    uw_py_special(at, lower_argument(at, call, 0), "__len__");
    return NULL;
}

/* `isinstance(a, B)` shows that the code handles a `B` there. */
static UwTerm *lower_test(UwPyCode at, TSNode call)
{
    UwTerm *tested = lower_argument(at, call, 0);
    UwTerm *type = uw_py_lower_type(at, uw_py_argument(call, 1));
    UwTerm *variable = tested != NULL && tested->kind == UW_TERM_NAME
                           ? uw_term_find(at.scope, UW_ROLE_VALUE, tested->name)
                           : NULL;
    if (variable != NULL)
        uw_term_flow(type, variable);
    else
        uw_graph_escape(type);
    return NULL;
}

static UwTerm *lower_collect(UwPyCode at, TSNode call)
{
    UwTerm *element = uw_py_part(at, lower_argument(at, call, 0), UW_ROLE_ELEMENT);
    return uw_py_list(at, call, element);
}

static UwTerm *lower_next(UwPyCode at, TSNode call)
{
    return uw_py_part(at, lower_argument(at, call, 0), UW_ROLE_ELEMENT);
}

static UwTerm *lower_dict(UwPyCode at, TSNode call)
{
    UwTerm *made = pass_arguments(at, call, uw_py_call(at, call, NULL), 0);
    UwTerm *object = g_steal_pointer(&made->keywords);
    UW_EACH (UwTerm, argument, made->parts)
        uw_term_flow(argument, uw_term_field(object, UW_ROLE_BASE, NULL));
    return object;
}

static UwTerm *lower_cast(UwPyCode at, TSNode call)
{
    return uw_py_typed(at, lower_argument(at, call, 1), uw_py_argument(call, 0));
}

static UwTerm *lower_super(UwPyCode at, TSNode call)
{
    return uw_py_name(at, "super", uw_syntax_span(call));
}

/* `getattr(a, "b")`, and a mock's `patch.object(a, "b", c)`. */
static UwTerm *lower_named_member(UwPyCode at, TSNode call)
{
    TSNode key = uw_py_content(uw_py_argument(call, 1));
    g_autofree char *name = uw_syntax_text(at.syntax, key);
    UwTerm *of = lower_argument(at, call, 0);
    uw_graph_escape(name == NULL ? of : lower_argument(at, call, 2));
    look_at(at, call, name != NULL ? 3 : 1);
    return name != NULL ? uw_py_attribute(at, of, name, uw_syntax_span(key)) : NULL;
}

static UwTerm *lower_patch(UwPyCode at, TSNode call)
{
    if (ts_node_is_null(uw_py_content(uw_py_argument(call, 0)))) {
        lower_named_member(at, call);
        return NULL;
    }
    uw_py_lower_target(at, uw_py_argument(call, 0));
    return look_at(at, call, 1);
}

/* A call that is made later, with further arguments. */
static UwTerm *lower_partial(UwPyCode at, TSNode call)
{
    UwTerm *function = lower_argument(at, call, 0);
    UwTerm *later = pass_arguments(at, call, uw_py_call(at, call, function), 1);
    later->flags |= UW_TERM_OPEN;
    uw_graph_escape(function);
    return NULL;
}

static const struct Builtin {
    UwTerm *(*lower)(UwPyCode at, TSNode call);
    unsigned fewest, most; /* arguments */
    const char *const *callees;
} builtins[] = {
    {lower_look, 0, G_MAXUINT,
     UW_STRV("print", "str", "repr", "bool", "int", "float", "id", "hash", "callable", "hasattr",
             "issubclass", "range", "any", "all")},
    {lower_length, 1, 1, UW_STRV("len")},
    {lower_test, 2, 2, UW_STRV("isinstance")},
    {lower_collect, 1, 1,
     UW_STRV("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter")},
    {lower_next, 1, 1, UW_STRV("next")},
    {lower_dict, 0, G_MAXUINT, UW_STRV("dict")},
    {lower_cast, 2, 2, UW_STRV("cast", "typing.cast", "t.cast")},
    {lower_super, 0, 2, UW_STRV("super")},
    {lower_named_member, 2, 2, UW_STRV("getattr")},
    {lower_patch, 1, G_MAXUINT,
     UW_STRV("patch", "patch.object", "mock.patch", "mock.patch.object", "mocker.patch",
             "mocker.patch.object", "unittest.mock.patch", "unittest.mock.patch.object",
             "monkeypatch.setattr")},
    {lower_partial, 1, G_MAXUINT, UW_STRV("partial", "functools.partial")},
    {uw_py_lower_load, 1, G_MAXUINT,
     UW_STRV("import_module", "importlib.import_module", "__import__", "importorskip",
             "pytest.importorskip")},
};

static const struct Builtin *builtin_of(UwPyCode at, TSNode call, TSNode callee)
{
    enum {
        LONGEST = 32
    };
    UwSpan span = uw_syntax_span(callee);
    g_autofree char *text =
        span.end - span.start < LONGEST ? uw_syntax_text(at.syntax, callee) : NULL;
    TSNode arguments = uw_syntax_field(call, "arguments");
    unsigned count =
        uw_syntax_is(arguments, "argument_list") ? ts_node_named_child_count(arguments) : 1;
    for (const struct Builtin *row = builtins;
         text != NULL && row < builtins + G_N_ELEMENTS(builtins); row++) {
        if (!g_strv_contains(row->callees, text) || count < row->fewest || count > row->most)
            continue;
        /* The name may be a function of the code's own, or of a package. */
        const UwTerm *variable = uw_py_variable(at, text);
        const UwTerm *module =
            variable != NULL && variable->stored != NULL ? variable->stored->of : NULL;
        bool is_standard = module != NULL && module->kind == UW_TERM_IMPORT &&
                           g_strv_contains(UW_STRV("typing", "typing_extensions", "unittest.mock",
                                                   "mock", "functools", "importlib", "pytest"),
                                           module->name);
        return variable == NULL || is_standard ? row : NULL;
    }
    return NULL;
}

UwTerm *uw_py_lower_call(UwPyCode at, TSNode node)
{
    TSNode callee = uw_syntax_field(node, "function");
    const struct Builtin *builtin = builtin_of(at, node, callee);
    if (builtin != NULL) {
        /* Whoever provides the function is used too. */
        if (uw_syntax_is(callee, "attribute"))
            uw_py_lower(at, callee);
        return builtin->lower(at, node);
    }
    TSNode object = uw_syntax_field(callee, "object"),
           method = uw_syntax_field(callee, "attribute");
    if (uw_syntax_equals(at.syntax, method, "__init__")) {
        bool is_super = uw_py_is_named(at.syntax, object, UW_STRV("super"));
        UwTerm *class =
            is_super ? uw_py_name(at, "super()", uw_syntax_span(method)) : uw_py_lower(at, object);
        pass_arguments(at, node, uw_py_call(at, node, class), !is_super);
        return NULL;
    }
    UwTerm *call = pass_arguments(at, node, uw_py_call(at, node, uw_py_lower(at, callee)), 0);
    UwTerm *slot = uw_syntax_equals(at.syntax, method, "append") && call->of != NULL
                       ? uw_py_part(at, call->of->of, UW_ROLE_INDEX)
                       : NULL;
    if (slot != NULL) {
        slot->flags |= UW_TERM_STORES | UW_TERM_FOLLOWED;
        slot->stored = uw_each_at(call->parts, 0);
    }
    return call;
}

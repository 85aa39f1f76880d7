#include "ecosystems/pypi/python/lower.h"

#include "core/lowering.h"

#include <string.h>

UwTerm *uw_py_term(UwPyCode at, TSNode node, UwTerm term)
{
    term.span = uw_syntax_span(node);
    return uw_graph_add(at.graph, term);
}

UwTerm *uw_py_lower_field(UwPyCode at, TSNode node, const char *field)
{
    return uw_py_lower(at, uw_syntax_field(node, field));
}

UwPyCode uw_py_enter_scope(UwPyCode at)
{
    at.scope = uw_graph_add(at.graph, (UwTerm){UW_TERM_OBJECT, .of = at.scope});
    at.class = at.instance = NULL;
    return at;
}

UwTerm *uw_py_name(UwPyCode at, const char *name, UwSpan span)
{
    /* A class's variable counts only from where it is set. */
    bool is_outer = at.class != NULL && uw_term_find(at.scope, UW_ROLE_VALUE, name) == NULL;
    return uw_graph_add(at.graph, (UwTerm){UW_TERM_NAME, .name = name, .span = span,
                                           .of = is_outer ? at.scope->of : at.scope});
}

UwTerm *uw_py_part(UwPyCode at, UwTerm *of, UwMemberRole role)
{
    if (of == NULL)
        return NULL;
    of->flags |= role == UW_ROLE_AWAITED ? UW_TERM_AWAITED : 0;
    UwTermFlags flags = role == UW_ROLE_INDEX ? UW_TERM_SUBSCRIPT : 0;
    return uw_graph_add(at.graph,
                        (UwTerm){UW_TERM_MEMBER, role, flags, .span = of->span, .of = of});
}

void uw_py_special(UwPyCode at, UwTerm *of, const char *method)
{
    if (of != NULL && of->kind != UW_TERM_LITERAL && of->kind != UW_TERM_OBJECT)
        uw_graph_add(at.graph, (UwTerm){UW_TERM_MEMBER, UW_ROLE_VALUE, UW_TERM_FOLLOWED, method,
                                        .span = of->span, .of = of});
}

UwTerm *uw_py_list(UwPyCode at, TSNode node, UwTerm *element)
{
    UwTerm *list = uw_py_term(at, node, (UwTerm){UW_TERM_OBJECT});
    UwTerm *elements = uw_term_field(list, UW_ROLE_ELEMENT, NULL);
    elements->flags |= UW_TERM_DECLARED;
    uw_term_flow(element, elements);
    return list;
}

UwTerm *uw_py_field(UwPyCode at, UwTerm *object, TSNode key)
{
    g_autofree char *name = uw_syntax_text(at.syntax, key);
    UwTerm *field = uw_term_field(object, UW_ROLE_VALUE, name ?: "");
    if (!(field->flags & UW_TERM_DECLARED))
        field->span = uw_syntax_span(key);
    field->flags |= field->flags & UW_TERM_DECLARED ? UW_TERM_PINNED : UW_TERM_DECLARED;
    return field;
}

/* Each dotted name in an annotation that is written as a string. */
static UwTerm *lower_quoted_type(UwPyCode at, TSNode content)
{
    g_autofree char *text = uw_syntax_text(at.syntax, content);
    UwTerm *either = uw_py_term(at, content, (UwTerm){UW_TERM_JOIN});
    for (char *rest = text, *word; (word = strsep(&rest, "[]|,() ")) != NULL;)
        if (uw_py_is_dotted(word))
            uw_term_flow(uw_py_part(at,
                                    uw_py_chain(at, NULL, word, either->span.start + (word - text)),
                                    UW_ROLE_INSTANCE),
                         either);
    return either;
}

static UwTerm *lower_generic_type(UwPyCode at, TSNode node)
{
    g_autoptr(GArray) arguments = uw_py_subscripts(node);
    bool is_list = uw_py_is_named(at.syntax, node,
                                  UW_STRV("list", "List", "Sequence", "Iterable", "Iterator", "set",
                                          "Set", "tuple", "Tuple", "Generator", "AsyncIterator",
                                          "AsyncGenerator", "Collection"));
    bool is_map = uw_py_is_named(at.syntax, node, UW_STRV("dict", "Dict", "Mapping"));
    bool is_either = uw_py_is_named(at.syntax, node,
                                    UW_STRV("Optional", "Union", "ClassVar", "Final", "Awaitable"));
    bool is_annotated = uw_py_is_named(at.syntax, node, UW_STRV("Annotated"));
    if (uw_py_is_named(at.syntax, node, UW_STRV("type", "Type")))
        return uw_py_lower(at, uw_syntax_is(node, "subscript")
                                   ? uw_syntax_child(node, 1)
                                   : uw_syntax_child(uw_syntax_child(node, 1), 0));
    UwTerm *generic = uw_py_lower_type(at, uw_syntax_child(node, 0));
    UwTerm *either = uw_py_term(at, node, (UwTerm){UW_TERM_JOIN});
    for (size_t i = 0; i < arguments->len && !uw_py_is_named(at.syntax, node, UW_STRV("Literal"));
         i++) {
        TSNode argument = g_array_index(arguments, TSNode, i);
        UwTerm *type =
            is_annotated && i > 0 ? uw_py_lower(at, argument) : uw_py_lower_type(at, argument);
        if (is_list || is_either || (is_map && i == 1) || (is_annotated && i == 0))
            uw_term_flow(type, either);
        else if (!is_annotated)
            uw_graph_escape(type);
    }
    return is_list || is_map           ? uw_py_list(at, node, either)
           : is_either || is_annotated ? either
                                       : generic;
}

UwTerm *uw_py_lower_type(UwPyCode at, TSNode node)
{
    if (!uw_lowering_descend(at.graph, node, &at.depth))
        return NULL;
    if (uw_syntax_is_any(node, UW_STRV("type", "parenthesized_expression")))
        return uw_py_lower_type(at, uw_syntax_child(node, 0));
    if (uw_syntax_is_any(node, UW_STRV("identifier", "attribute")))
        return uw_py_part(at, uw_py_lower(at, node), UW_ROLE_INSTANCE);
    if (uw_syntax_is_any(node, UW_STRV("subscript", "generic_type")))
        return lower_generic_type(at, node);
    if (!ts_node_is_null(uw_py_content(node)))
        return lower_quoted_type(at, uw_py_content(node));
    if (!uw_syntax_is_any(node, UW_STRV("union_type", "binary_operator", "list", "tuple"))) {
        UwTerm *value = uw_py_lower(at, node);
        return uw_syntax_is(node, "none") ? value : NULL;
    }
    UwTerm *either = uw_py_term(at, node, (UwTerm){UW_TERM_JOIN});
    UW_SYNTAX_EACH (part, node)
        uw_term_flow(uw_py_lower_type(at, part), either);
    return either;
}

UwTerm *uw_py_typed(UwPyCode at, UwTerm *value, TSNode type)
{
    if (uw_py_is_named(at.syntax, type, UW_STRV("str", "int", "bool", "float", "bytes", "Any")))
        return value;
    UwTerm *declared = uw_py_lower_type(at, type);
    if (declared == NULL || declared->kind == UW_TERM_NOTHING)
        return value;
    return uw_py_term(at, type, (UwTerm){UW_TERM_TYPED, .of = declared, .stored = value});
}

static UwTerm *lower_name(UwPyCode at, TSNode node)
{
    g_autofree char *name = uw_py_dotted(at.syntax, node);
    return uw_py_chain(at, NULL, name, ts_node_start_byte(node));
}

static UwTerm *lower_inert(UwPyCode at, TSNode node)
{
    UW_SYNTAX_EACH (part, node)
        uw_py_lower(at, part);
    return NULL;
}

static UwTerm *lower_nothing(UwPyCode at, TSNode node)
{
    return uw_py_term(at, node, (UwTerm){UW_TERM_NOTHING});
}

static UwTerm *lower_literal(UwPyCode at, TSNode node)
{
    g_autofree char *text = uw_py_string(at.syntax, node);
    const char *type = uw_py_primitive(at.syntax, node);
    bool is_computed = text == NULL &&
                       uw_syntax_is_any(node, UW_STRV("string", "concatenated_string")) &&
                       ts_node_end_byte(node) - ts_node_start_byte(node) > 2;
    if (!is_computed) {
        uw_py_guess_target(at, node, text);
        return uw_py_term(at, node, (UwTerm){UW_TERM_LITERAL, .name = type, .detail = text});
    }
    UW_SYNTAX_EACH (part, node)
        if (uw_syntax_is_any(part, UW_STRV("interpolation", "string")))
            uw_py_lower(at, part);
    /* Its start may still tell which module a computed name is. */
    g_autofree char *start = uw_syntax_text(at.syntax, uw_syntax_find(node, "string_content"));
    uw_py_term(at, node, (UwTerm){UW_TERM_LITERAL, .name = type, .detail = start});
    return NULL;
}

static UwTerm *lower_statement(UwPyCode at, TSNode node)
{
    bool is_doc = !ts_node_is_null(uw_py_content(uw_syntax_child(node, 0)));
    return is_doc && ts_node_named_child_count(node) == 1 ? NULL : lower_inert(at, node);
}

static UwTerm *lower_attribute(UwPyCode at, TSNode node)
{
    TSNode key = uw_syntax_child(node, 1);
    g_autofree char *name = uw_syntax_text(at.syntax, key);
    UwTerm *of = uw_py_lower(at, uw_syntax_child(node, 0));
    if (g_strcmp0(name, "__dict__") == 0 || g_strcmp0(name, "__class__") == 0)
        uw_graph_escape(of);
    return name != NULL ? uw_py_attribute(at, of, name, uw_syntax_span(key)) : NULL;
}

UwTerm *uw_py_lower_item(UwPyCode at, TSNode node, const char *method)
{
    UwTerm *of = uw_py_lower(at, uw_syntax_child(node, 0));
    uw_py_special(at, of, method);
    g_autoptr(GArray) keys = uw_py_subscripts(node);
    for (size_t i = 0; i < keys->len; i++)
        uw_graph_escape(uw_py_lower(at, g_array_index(keys, TSNode, i)));
    return uw_syntax_is(uw_syntax_child(node, 1), "slice") ? of : uw_py_part(at, of, UW_ROLE_INDEX);
}

static UwTerm *lower_subscript(UwPyCode at, TSNode node)
{
    return uw_py_lower_item(at, node, "__getitem__");
}

static UwTerm *lower_delete(UwPyCode at, TSNode node)
{
    TSNode list = uw_syntax_child(node, 0);
    UW_SYNTAX_EACH (target, uw_syntax_is(list, "expression_list") ? list : node)
        if (uw_syntax_is(target, "subscript"))
            uw_py_lower_item(at, target, "__delitem__");
        else
            uw_py_lower(at, target);
    return NULL;
}

/* Each order can be made of `__lt__`, which stands for them all. */
static UwTerm *lower_comparison(UwPyCode at, TSNode node)
{
    TSNode sign = uw_syntax_field(node, "operators");
    unsigned index = 0;
    UW_SYNTAX_EACH (part, node) {
        UwTerm *operand = uw_py_lower(at, part);
        if (index++ > 0 && uw_syntax_is_any(sign, UW_STRV("in", "not in")))
            uw_py_special(at, operand, "__contains__");
        else if (uw_syntax_is_any(sign, UW_STRV("<", "<=", ">", ">=")))
            uw_py_special(at, operand, "__lt__");
    }
    return NULL;
}

/* Whether a `try` carries on in another way when an import fails. */
static bool has_fallback(const UwSyntax *syntax, TSNode statement)
{
    UW_SYNTAX_EACH (clause, statement) {
        TSNode caught = uw_syntax_child(clause, 0);
        if (uw_syntax_is(clause, "except_clause") && !uw_syntax_is(caught, "block") &&
            (uw_py_spells(syntax, caught, "ImportError") ||
             uw_py_spells(syntax, caught, "ModuleNotFoundError")))
            return !uw_py_spells(syntax, clause, "raise") && !uw_py_spells(syntax, clause, "exit(");
    }
    return false;
}

/* Code that allows for several versions: under a fallback, a version test or `hasattr`. */
static UwTerm *lower_guard(UwPyCode at, TSNode node)
{
    size_t first = at.graph->terms->len;
    lower_inert(at, node);
    TSNode test = uw_syntax_field(node, "condition");
    bool falls_back = ts_node_is_null(test) && has_fallback(at.syntax, node);
    bool asks_name = uw_py_spells(at.syntax, test, "hasattr(");
    bool asks_version = uw_py_spells(at.syntax, test, "__version__");
    for (size_t i = first; (falls_back || asks_name || asks_version) && i < at.graph->terms->len;
         i++) {
        UwTerm *term = at.graph->terms->pdata[i];
        if ((term->kind != UW_TERM_IMPORT && term->kind != UW_TERM_MEMBER) || term->name == NULL)
            continue;
        if (falls_back ? term->kind == UW_TERM_IMPORT || term->flags & UW_TERM_IMPORTS
            : asks_version
                ? term->span.start >= ts_node_end_byte(test)
                : term->kind == UW_TERM_MEMBER && term->span.start >= ts_node_end_byte(test) &&
                      uw_py_spells(at.syntax, test, term->name))
            term->flags |= UW_TERM_GUARDED;
    }
    return NULL;
}

static UwTerm *lower_choice(UwPyCode at, TSNode node)
{
    UwTerm *either = uw_py_term(at, node, (UwTerm){UW_TERM_JOIN});
    unsigned index = 0;
    UW_SYNTAX_EACH (part, node) {
        UwTerm *value = uw_py_lower(at, part);
        if (index++ != 1 || !uw_syntax_is(node, "conditional_expression"))
            uw_term_flow(value, either);
    }
    return either;
}

static UwTerm *lower_list(UwPyCode at, TSNode node)
{
    return uw_py_list(at, node,
                      ts_node_named_child_count(node) > 0 ? lower_choice(at, node)
                                                          : lower_nothing(at, node));
}

static UwTerm *lower_splat(UwPyCode at, TSNode node)
{
    return uw_py_part(at, uw_py_lower(at, uw_syntax_child(node, 0)), UW_ROLE_ELEMENT);
}

static UwTerm *lower_dictionary(UwPyCode at, TSNode node)
{
    UwTerm *object = uw_py_term(at, node, (UwTerm){UW_TERM_OBJECT});
    UW_SYNTAX_EACH (entry, node) {
        TSNode key = uw_syntax_child(entry, 0);
        if (!uw_syntax_is(entry, "pair")) {
            uw_term_flow(uw_py_lower(at, key), uw_term_field(object, UW_ROLE_BASE, NULL));
            continue;
        }
        bool is_named = !ts_node_is_null(uw_py_content(key));
        if (!is_named)
            uw_graph_escape(uw_py_lower(at, key));
        UwTerm *field = is_named ? uw_py_field(at, object, uw_py_content(key))
                                 : uw_term_field(object, UW_ROLE_INDEX, NULL);
        field->stored = uw_py_lower_field(at, entry, "value");
        uw_term_flow(field->stored, field);
    }
    return object;
}

static UwTerm *lower_loop(UwPyCode at, TSNode node)
{
    TSNode left = uw_syntax_field(node, "left"), right = uw_syntax_field(node, "right");
    UwTerm *source = uw_py_lower(at, right);
    uw_py_special(at, source, uw_syntax_has(node, "async") ? "__aiter__" : "__iter__");
    uw_py_assign(at, left, uw_py_part(at, source, UW_ROLE_ELEMENT));
    UW_SYNTAX_EACH (part, node)
        if (!ts_node_eq(part, left) && !ts_node_eq(part, right))
            uw_py_lower(at, part);
    return NULL;
}

static UwTerm *lower_comprehension(UwPyCode at, TSNode node)
{
    at = uw_py_enter_scope(at);
    TSNode body = uw_syntax_field(node, "body");
    UW_SYNTAX_EACH (clause, node)
        if (!ts_node_eq(clause, body))
            uw_py_lower(at, clause);
    UwTerm *element = uw_py_lower(at, body);
    return uw_syntax_is(body, "pair") ? NULL : uw_py_list(at, node, element);
}

static UwTerm *lower_await(UwPyCode at, TSNode node)
{
    return uw_py_part(at, uw_py_lower(at, uw_syntax_child(node, 0)), UW_ROLE_AWAITED);
}

static UwTerm *lower_with_item(UwPyCode at, TSNode node)
{
    TSNode value = uw_syntax_child(node, 0);
    TSNode target = uw_syntax_child(uw_syntax_field(value, "alias"), 0);
    UwTerm *manager = uw_py_lower(at, ts_node_is_null(target) ? value : uw_syntax_child(value, 0));
    bool is_async = uw_syntax_has(ts_node_parent(ts_node_parent(node)), "async");
    UwTerm *method = uw_graph_add(
        at.graph,
        (UwTerm){UW_TERM_MEMBER, .name = is_async ? "__aenter__" : "__enter__",
                 .span = manager != NULL ? manager->span : uw_syntax_span(node), .of = manager});
    if (ts_node_is_null(target))
        return NULL;
    UwTerm *entered = uw_py_call(at, node, method);
    uw_py_assign(at, target, is_async ? uw_py_part(at, entered, UW_ROLE_AWAITED) : entered);
    return NULL;
}

/* `except A as a`, and a pattern's `as`. */
static UwTerm *lower_as(UwPyCode at, TSNode node)
{
    TSNode caught = uw_syntax_child(node, 0),
           target = uw_syntax_child(uw_syntax_field(node, "alias"), 0);
    if (ts_node_is_null(target))
        return lower_inert(at, node);
    uw_py_assign(at, target, uw_py_lower_type(at, caught));
    return NULL;
}

static UwTerm *lower_return(UwPyCode at, TSNode node)
{
    TSNode given = uw_syntax_child(node, 0);
    UwTerm *value = uw_py_lower(at, given),
           *to = uw_syntax_is(node, "yield") ? at.yielded : at.result;
    if (to == NULL)
        uw_graph_escape(value);
    else if (!ts_node_is_null(given))
        uw_term_flow(uw_syntax_has(node, "from") ? uw_py_part(at, value, UW_ROLE_ELEMENT) : value,
                     to);
    return NULL;
}

static UwTerm *lower_first(UwPyCode at, TSNode node)
{
    return uw_py_lower(at, uw_syntax_child(node, 0));
}

/* What has no row of its own may do anything with its parts. */
static UwTerm *lower_unknown(UwPyCode at, TSNode node)
{
    UW_SYNTAX_EACH (part, node)
        uw_graph_escape(uw_py_lower(at, part));
    return NULL;
}

typedef UwTerm *(*LowerFunc)(UwPyCode at, TSNode node);

static const struct {
    LowerFunc lower;
    const char *const *types;
} lowerers[] = {
    {lower_name, UW_STRV("identifier", "dotted_name")},
    {lower_literal, UW_STRV("string", "concatenated_string", "integer", "float", "true", "false")},
    {lower_nothing, UW_STRV("none", "ellipsis")},
    {lower_attribute, UW_STRV("attribute", "member_type")},
    {lower_subscript, UW_STRV("subscript")},
    {lower_choice, UW_STRV("boolean_operator", "conditional_expression")},
    {lower_list, UW_STRV("list", "tuple", "set", "expression_list")},
    {lower_splat, UW_STRV("list_splat")},
    {lower_dictionary, UW_STRV("dictionary")},
    {lower_comprehension, UW_STRV("list_comprehension", "set_comprehension",
                                  "dictionary_comprehension", "generator_expression")},
    {lower_loop, UW_STRV("for_statement", "for_in_clause")},
    {lower_await, UW_STRV("await")},
    {lower_with_item, UW_STRV("with_item")},
    {lower_as, UW_STRV("as_pattern")},
    {lower_return, UW_STRV("return_statement", "yield")},
    {lower_first, UW_STRV("parenthesized_expression", "type")},
    {lower_statement, UW_STRV("expression_statement")},
    {lower_delete, UW_STRV("delete_statement")},
    {lower_comparison, UW_STRV("comparison_operator")},
    {lower_guard, UW_STRV("if_statement", "try_statement")},
    {lower_inert,
     UW_STRV("module", "block", "elif_clause", "else_clause", "if_clause", "while_statement",
             "except_clause", "finally_clause", "with_statement", "with_clause", "assert_statement",
             "raise_statement", "not_operator", "interpolation")},
    {uw_py_lower_call, UW_STRV("call")},
    {uw_py_lower_assignment, UW_STRV("assignment", "named_expression")},
    {uw_py_lower_global, UW_STRV("global_statement", "nonlocal_statement")},
    {uw_py_lower_definition,
     UW_STRV("function_definition", "class_definition", "decorated_definition")},
    {uw_py_lower_lambda, UW_STRV("lambda")},
    {uw_py_lower_import, UW_STRV("import_statement", "import_from_statement")},
};

UwTerm *uw_py_lower(UwPyCode at, TSNode node)
{
    static GHashTable *index;
    if (!uw_lowering_descend(at.graph, node, &at.depth))
        return NULL;
    __auto_type row = UW_LOWERING_ROW(index, lowerers, node);
    return row != NULL ? row->lower(at, node) : lower_unknown(at, node);
}

void uw_py_lower_file(const UwSyntax *syntax, UwGraph *graph)
{
    g_autoptr(GHashTable) modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UwPyCode at = uw_py_enter_scope((UwPyCode){syntax, graph, modules});
    at.top = at.scope;
    uw_py_lower(at, syntax->root);
}

#include "ecosystems/npm/js/lower.h"

#include "core/lowering.h"
#include "ecosystems/npm/js/component.h"

#include <string.h>

UwTerm *uw_js_term(UwJsCode at, TSNode node, UwTerm term)
{
    term.span = uw_syntax_span(node);
    return uw_graph_add(at.graph, term);
}

UwTerm *uw_js_lower_field(UwJsCode at, TSNode node, const char *field)
{
    return uw_js_lower(at, uw_syntax_field(node, field));
}

UwJsCode uw_js_enter(UwJsCode at)
{
    at.scope = uw_graph_add(at.graph, (UwTerm){UW_TERM_OBJECT, .of = at.scope});
    at.exports = NULL;
    return at;
}

UwTerm *uw_js_member(UwJsCode at, UwTerm *of, UwMemberRole role, TSNode key)
{
    bool is_computed = uw_syntax_is(key, "computed_property_name");
    g_autofree char *name = is_computed ? NULL : uw_js_key(at.syntax, key);
    if (is_computed)
        uw_js_lower(at, uw_syntax_child(key, 0));
    role = name == NULL && role <= UW_ROLE_TYPE ? UW_ROLE_INDEX : role;
    UwTerm *member = uw_js_term(at, key, (UwTerm){UW_TERM_MEMBER, role, .name = name, .of = of});
    if (ts_node_is_null(key) && of != NULL)
        member->span = of->span;
    else if (name != NULL && uw_syntax_is(key, "string"))
        member->span = (UwSpan){member->span.start + 1, member->span.end - 1};
    return member;
}

UwTerm *uw_js_typed(UwJsCode at, UwTerm *value, TSNode type)
{
    UwTerm *declared = uw_js_lower(at, type);
    if (declared == NULL || declared->kind == UW_TERM_NOTHING)
        return value;
    return uw_js_term(at, type, (UwTerm){UW_TERM_TYPED, .of = declared, .stored = value});
}

static UwTerm *lower_name(UwJsCode at, TSNode node)
{
    g_autofree char *name = uw_syntax_text(at.syntax, node);
    g_autofree char *module =
        g_str_has_prefix(name, "import") ? uw_js_imported_type(at.syntax, node) : NULL;
    if (module != NULL)
        return uw_js_term(at, node, (UwTerm){UW_TERM_IMPORT, .name = module, .detail = "type"});
    UwMemberRole role = uw_syntax_is(node, "type_identifier") ? UW_ROLE_TYPE : UW_ROLE_VALUE;
    UwTermFlags flags = uw_syntax_is(node, "shorthand_property_identifier") ? UW_TERM_PINNED : 0;
    return uw_js_term(at, node, (UwTerm){UW_TERM_NAME, role, flags, name, .of = at.scope});
}

static UwTerm *lower_literal(UwJsCode at, TSNode node)
{
    if (uw_syntax_is_any(node, UW_STRV("null", "undefined")))
        return uw_js_term(at, node, (UwTerm){UW_TERM_NOTHING});
    bool is_text = uw_syntax_is_any(node, UW_STRV("string", "template_string"));
    UW_SYNTAX_EACH (part, node)
        if (uw_syntax_is(part, "template_substitution"))
            uw_js_lower(at, uw_syntax_child(part, 0));
    g_autofree char *text = uw_js_string(at.syntax, node);
    if (is_text && text == NULL) {
        /* Its start may still tell which module a computed name is. */
        g_autofree char *start = uw_syntax_text(at.syntax, uw_syntax_find(node, "string_fragment"));
        uw_js_term(at, node, (UwTerm){UW_TERM_LITERAL, .name = "string", .detail = start});
        return NULL;
    }
    const char *type = is_text ? "string" : uw_syntax_is(node, "number") ? "number" : "boolean";
    return uw_js_term(at, node, (UwTerm){UW_TERM_LITERAL, .name = type, .detail = text});
}

/* The grammar reads `a as B.C.D` as `(a as B.C).D`. */
static UwTerm *lower_split_cast(UwJsCode at, TSNode node)
{
    TSNode cast = uw_syntax_child(node, 0), name = uw_syntax_child(node, 1);
    UwTerm *value = uw_js_lower(at, uw_syntax_child(cast, 0));
    UwTerm *space = uw_js_lower(at, uw_syntax_child(cast, 1));
    if (space != NULL && space->role == UW_ROLE_TYPE)
        space->role = UW_ROLE_VALUE;
    UwTerm *type = uw_js_member(at, space, UW_ROLE_TYPE, name);
    return uw_js_term(at, name, (UwTerm){UW_TERM_TYPED, .of = type, .stored = value});
}

static UwTerm *lower_member(UwJsCode at, TSNode node)
{
    if (uw_js_is_module_exports(at.syntax, node))
        return at.graph->exports;
    if (uw_syntax_is(uw_syntax_child(node, 0), "as_expression"))
        return lower_split_cast(at, node);
    UwTerm *of = uw_js_lower(at, uw_syntax_child(node, 0));
    TSNode key = uw_syntax_field(node, "index");
    if (ts_node_is_null(key)) {
        bool is_type = uw_syntax_is(node, "nested_type_identifier");
        return uw_js_member(at, of, is_type ? UW_ROLE_TYPE : UW_ROLE_VALUE,
                            uw_syntax_field(node, is_type ? "name" : "property"));
    }
    if (uw_syntax_is(key, "string"))
        return uw_js_member(at, of, UW_ROLE_VALUE, key);
    uw_js_lower(at, key);
    return uw_js_member(at, of, UW_ROLE_INDEX, (TSNode){0});
}

static UwTerm *part_of(UwJsCode at, UwTerm *of, UwMemberRole role)
{
    if (role == UW_ROLE_AWAITED && of != NULL)
        of->flags |= UW_TERM_AWAITED;
    return uw_js_member(at, of, role, (TSNode){0});
}

static UwTerm *new_list(UwJsCode at, UwSpan span)
{
    UwTerm *list = uw_graph_add(at.graph, (UwTerm){UW_TERM_OBJECT, .span = span});
    uw_term_field(list, UW_ROLE_ELEMENT, NULL)->flags |= UW_TERM_DECLARED;
    return list;
}

typedef enum {
    GIVES_NOTHING,
    GIVES_ITSELF,
    GIVES_ELEMENT,
    GIVES_RESULT,
    GIVES_RESULTS
} Gives;

/* The methods of lists and promises. */
static const struct Builtin {
    const char *name;
    UwMemberRole handed; /* the part of its object that its callback gets; UW_ROLE_VALUE for none */
    Gives gives;
} builtins[] = {
    {"then", UW_ROLE_AWAITED, GIVES_RESULT},     {"catch", UW_ROLE_VALUE, GIVES_ITSELF},
    {"finally", UW_ROLE_VALUE, GIVES_ITSELF},    {"map", UW_ROLE_ELEMENT, GIVES_RESULTS},
    {"forEach", UW_ROLE_ELEMENT, GIVES_NOTHING}, {"some", UW_ROLE_ELEMENT, GIVES_NOTHING},
    {"every", UW_ROLE_ELEMENT, GIVES_NOTHING},   {"filter", UW_ROLE_ELEMENT, GIVES_ITSELF},
    {"find", UW_ROLE_ELEMENT, GIVES_ELEMENT},    {"slice", UW_ROLE_VALUE, GIVES_ITSELF},
    {"at", UW_ROLE_VALUE, GIVES_ELEMENT},        {"pop", UW_ROLE_VALUE, GIVES_ELEMENT},
    {"shift", UW_ROLE_VALUE, GIVES_ELEMENT},
};

/* Adds what such a method does to what the call may do as any other. */
static UwTerm *follow_builtin(UwJsCode at, UwTerm *call, const struct Builtin *builtin)
{
    UwTerm *method = call->of, *first = uw_each_at(call->parts, 0), *returned = NULL;
    if (builtin->handed != UW_ROLE_VALUE) {
        UwTerm *callback = first != NULL ? first->stored : NULL;
        returned = callback != NULL ? uw_term_find(callback, UW_ROLE_RESULT, NULL) : NULL;
        if (returned == NULL || callback->kind != UW_TERM_OBJECT)
            return call;
        UwTerm *part = part_of(at, method->of, builtin->handed);
        part->flags |= UW_TERM_FOLLOWED;
        first->flags |= UW_TERM_FOLLOWED;
        UwTerm *parameter = uw_term_parameter(callback, 0, true);
        parameter->flags |= UW_TERM_FOLLOWED;
        uw_term_flow(part, parameter);
    }
    method->flags |= UW_TERM_FOLLOWED;
    UwTerm *given = builtin->gives == GIVES_ITSELF    ? method->of
                    : builtin->gives == GIVES_ELEMENT ? part_of(at, method->of, UW_ROLE_ELEMENT)
                    : builtin->gives == GIVES_RESULT  ? returned
                                                      : NULL;
    if (builtin->gives == GIVES_RESULTS) {
        given = new_list(at, call->span);
        uw_term_flow(returned, uw_term_field(given, UW_ROLE_ELEMENT, NULL));
    }
    UwTerm *result = uw_graph_add(at.graph, (UwTerm){UW_TERM_JOIN, .span = call->span});
    uw_term_flow(call, result);
    uw_term_flow(given, result);
    return result;
}

/* If the method's object is a list, the arguments become its elements. */
static void follow_additions(UwJsCode at, const UwTerm *call)
{
    UW_EACH (UwTerm, argument, call->parts) {
        UwTerm *slot = part_of(at, call->of->of, UW_ROLE_INDEX);
        slot->flags |= UW_TERM_STORES | UW_TERM_FOLLOWED;
        slot->stored = argument;
    }
}

static UwTerm *new_call(UwJsCode at, TSNode node, UwMemberRole role, UwTerm *callee)
{
    UwTerm *call = uw_js_term(at, node, (UwTerm){UW_TERM_CALL, role, .of = callee});
    call->span = callee != NULL && callee->span.end > 0 ? callee->span : call->span;
    return call;
}

static UwTerm *lower_call_of(UwJsCode at, TSNode node, TSNode callee)
{
    bool is_super = uw_syntax_is(callee, "super");
    bool constructs = is_super || uw_syntax_is(node, "new_expression");
    UwTerm *function =
        is_super ? uw_js_term(at, callee, (UwTerm){UW_TERM_NAME, .name = "super()", .of = at.scope})
                 : uw_js_lower(at, callee);
    UwTerm *call = new_call(at, node, constructs ? UW_ROLE_NEW : UW_ROLE_CALL, function);
    uw_js_lower_field(at, node, "type_arguments");
    TSNode arguments = uw_syntax_field(node, "arguments");
    if (uw_syntax_is(arguments, "template_string"))
        call->flags |= UW_TERM_OPEN;
    UW_SYNTAX_EACH (argument, arguments) {
        if (uw_syntax_is(argument, "spread_element"))
            call->flags |= UW_TERM_OPEN;
        if (call->flags & UW_TERM_OPEN)
            uw_graph_escape(uw_js_lower(at, argument));
        else
            uw_term_pass(call, uw_js_lower(at, argument), uw_syntax_span(argument));
    }
    bool is_method = call->of != NULL && call->of->kind == UW_TERM_MEMBER;
    if (is_method && g_strv_contains(UW_STRV("push", "unshift"), call->of->name ?: ""))
        follow_additions(at, call);
    for (size_t i = 0; is_method && i < G_N_ELEMENTS(builtins); i++)
        if (g_strcmp0(call->of->name, builtins[i].name) == 0)
            return follow_builtin(at, call, &builtins[i]);
    return call;
}

static UwTerm *lower_call(UwJsCode at, TSNode node)
{
    UwTerm *loaded = uw_js_lower_load(at, node);
    if (loaded != NULL)
        return loaded;
    /* The grammar reads `await f<T>()` as `(await f)<T>()`, and `!f<T>()` alike. */
    TSNode written = uw_syntax_child(node, 0), callee = written;
    while (uw_syntax_is_any(callee, UW_STRV("await_expression", "unary_expression")))
        callee = uw_syntax_child(callee, 0);
    UwTerm *call = lower_call_of(at, node, callee);
    if (uw_syntax_is(written, "await_expression"))
        return part_of(at, call, UW_ROLE_AWAITED);
    return uw_syntax_is(written, "unary_expression") ? NULL : call;
}

/* An element is a call of its component, with its attributes as one object. */
static UwTerm *lower_tag(UwJsCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name");
    const char *text = g_bytes_get_data(at.syntax->text, NULL);
    bool is_plain =
        uw_syntax_is(name, "identifier") && g_ascii_islower(text[ts_node_start_byte(name)]);
    UwTerm *component = is_plain ? NULL : uw_js_lower(at, name);
    if (component != NULL)
        component->flags |= UW_TERM_PINNED; /* its letter case matters */
    if (uw_syntax_is(node, "jsx_closing_element"))
        return NULL;
    UwTerm *call = new_call(at, node, UW_ROLE_CALL, component);
    UwTerm *attributes = uw_js_term(at, name, (UwTerm){UW_TERM_OBJECT});
    if (uw_syntax_is(node, "jsx_opening_element"))
        uw_term_field(attributes, UW_ROLE_VALUE, "children")->flags |=
            UW_TERM_DECLARED | UW_TERM_UNKNOWN | UW_TERM_PINNED;
    UW_SYNTAX_EACH (part, node) {
        if (uw_syntax_is(part, "jsx_expression")) {
            uw_term_flow(uw_js_lower(at, uw_syntax_child(uw_syntax_child(part, 0), 0)),
                         uw_term_field(attributes, UW_ROLE_BASE, NULL));
        } else if (uw_syntax_is(part, "jsx_attribute")) {
            UwTerm *value = uw_js_lower(at, uw_syntax_child(part, 1));
            UwTerm *field = uw_js_field(at, attributes, UW_ROLE_VALUE, uw_syntax_child(part, 0));
            if (field != NULL)
                uw_term_flow(value, field);
        } else if (uw_syntax_is(part, "type_arguments")) {
            uw_js_lower(at, part);
        }
    }
    uw_term_pass(call, attributes, attributes->span);
    return NULL;
}

static UwTerm *lower_assignment(UwJsCode at, TSNode node)
{
    UwTerm *value = uw_js_lower_field(at, node, "right");
    TSNode sign = uw_syntax_field(node, "operator");
    if (!ts_node_is_null(sign) && !uw_syntax_is_any(sign, UW_STRV("||=", "&&=", "?\?=")))
        value = NULL;
    uw_js_destructure(at, NULL, uw_syntax_field(node, "left"), value);
    return value;
}

/* A literal that a value is compared with should be of that value's type. */
static void compare(UwJsCode at, UwTerm *value, UwTerm *literal)
{
    if (value != NULL && literal != NULL && literal->kind == UW_TERM_LITERAL)
        uw_graph_add(at.graph, (UwTerm){UW_TERM_TYPED, .span = literal->span, .of = value,
                                        .stored = literal});
}

static UwTerm *lower_switch(UwJsCode at, TSNode node)
{
    UwTerm *value = uw_js_lower_field(at, node, "value");
    at = uw_js_enter(at);
    UW_SYNTAX_EACH (branch, uw_syntax_field(node, "body")) {
        TSNode label = uw_syntax_field(branch, "value");
        UW_SYNTAX_EACH (part, branch) {
            UwTerm *term = uw_js_lower(at, part);
            compare(at, value, ts_node_eq(part, label) ? term : NULL);
        }
    }
    return NULL;
}

/* A long chain of operators nests to the left, deeper than recursion should go. */
static UwTerm *lower_binary(UwJsCode at, TSNode node)
{
    UwTerm *either = uw_js_term(at, node, (UwTerm){UW_TERM_JOIN});
    bool passes = true; /* whether the operands so far can be the result */
    for (; uw_syntax_is(node, "binary_expression"); node = uw_syntax_field(node, "left")) {
        TSNode sign = uw_syntax_field(node, "operator"), left = uw_syntax_field(node, "left");
        UwTerm *right = uw_js_lower_field(at, node, "right");
        if (uw_syntax_is_any(sign, UW_STRV("===", "!==", "==", "!="))) {
            UwTerm *other = uw_js_lower(at, left);
            compare(at, other, right);
            compare(at, right, other);
            uw_term_flow(NULL, either);
            return either;
        }
        if (uw_syntax_is(sign, "instanceof")) {
            UwTerm *instance = part_of(at, right, UW_ROLE_INSTANCE);
            if (uw_syntax_is(left, "identifier"))
                uw_js_destructure(at, NULL, left, instance);
            else
                uw_graph_escape(instance);
        }
        if (uw_syntax_is(sign, "in") && uw_syntax_is(left, "string"))
            uw_js_member(at, right, UW_ROLE_VALUE, left)->flags |= UW_TERM_FOLLOWED;
        bool chooses = uw_syntax_is_any(sign, UW_STRV("||", "&&", "??"));
        if (passes)
            uw_term_flow(chooses ? right : NULL, either);
        passes &= chooses && !uw_syntax_is(sign, "&&");
    }
    UwTerm *first = uw_js_lower(at, node);
    if (passes)
        uw_term_flow(first, either);
    return either;
}

/* A conditional, or a type that is made of others. */
static UwTerm *lower_choice(UwJsCode at, TSNode node)
{
    UwTerm *either = uw_js_term(at, node, (UwTerm){UW_TERM_JOIN});
    const char *type = uw_syntax_type(node);
    bool is_condition = uw_syntax_is(node, "ternary_expression");
    while (!ts_node_is_null(node)) {
        TSNode next = {0};
        UW_SYNTAX_EACH (part, node) {
            if (is_condition)
                uw_js_lower(at, part);
            else if (ts_node_is_null(next) && uw_syntax_is(part, type))
                next = part;
            else
                uw_term_flow(uw_js_lower(at, part), either);
            is_condition = false;
        }
        node = next;
        is_condition = uw_syntax_is(node, "ternary_expression");
    }
    return either;
}

static UwTerm *lower_list(UwJsCode at, TSNode node)
{
    UwTerm *list = new_list(at, uw_syntax_span(node));
    UwTerm *elements = uw_term_field(list, UW_ROLE_ELEMENT, NULL);
    UW_SYNTAX_EACH (item, node)
        uw_term_flow(uw_syntax_is(item, "spread_element")
                         ? part_of(at, uw_js_lower(at, uw_syntax_child(item, 0)), UW_ROLE_ELEMENT)
                         : uw_js_lower(at, item),
                     elements);
    return list;
}

/* The repository's own promises are lowered as what they hold. */
static UwTerm *lower_generic(UwJsCode at, TSNode node)
{
    TSNode arguments = uw_syntax_field(node, "type_arguments");
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(node, "name"));
    if (g_strv_contains(UW_STRV("Array", "ReadonlyArray"), name))
        return lower_list(at, arguments);
    if (g_strv_contains(UW_STRV("Promise", "Awaited", "Readonly", "NonNullable"), name))
        return uw_js_lower(at, uw_syntax_child(arguments, 0));
    uw_js_lower(at, arguments);
    return uw_js_lower_field(at, node, "name");
}

static UwTerm *lower_lookup(UwJsCode at, TSNode node)
{
    UwTerm *of = uw_js_lower(at, uw_syntax_child(node, 0));
    TSNode index = uw_syntax_child(node, 1), key = uw_syntax_child(index, 0);
    if (uw_syntax_is(index, "literal_type") && uw_syntax_is(key, "string"))
        return uw_js_member(at, of, UW_ROLE_VALUE, key);
    uw_js_lower(at, index);
    return part_of(at, of, UW_ROLE_INDEX);
}

static UwTerm *lower_cast(UwJsCode at, TSNode node)
{
    UwTerm *value = uw_js_lower(at, uw_syntax_child(node, 0));
    return uw_js_typed(at, value, uw_syntax_child(node, 1));
}

static UwTerm *lower_await(UwJsCode at, TSNode node)
{
    return part_of(at, uw_js_lower(at, uw_syntax_child(node, 0)), UW_ROLE_AWAITED);
}

static UwTerm *lower_return(UwJsCode at, TSNode node)
{
    TSNode value = uw_syntax_child(node, 0);
    UwTerm *term = uw_js_lower(at, value);
    if (at.result != NULL && !ts_node_is_null(value))
        uw_term_flow(term, at.result);
    return NULL;
}

static UwTerm *lower_last(UwJsCode at, TSNode node)
{
    UwTerm *value = NULL;
    UW_SYNTAX_EACH (part, node)
        value = uw_js_lower(at, part);
    return value;
}

static UwTerm *lower_inert(UwJsCode at, TSNode node)
{
    lower_last(at, node);
    return NULL;
}

static UwTerm *lower_block(UwJsCode at, TSNode node)
{
    return lower_inert(uw_js_enter(at), node);
}

/* What has no row of its own may do anything with its parts. */
static UwTerm *lower_unknown(UwJsCode at, TSNode node)
{
    UW_SYNTAX_EACH (part, node)
        uw_graph_escape(uw_js_lower(at, part));
    return NULL;
}

static const struct {
    UwJsLowerFunc lower;
    const char *const *types;
} lowerers[] = {
    {lower_name,
     UW_STRV("identifier", "type_identifier", "shorthand_property_identifier", "this", "super")},
    {lower_literal,
     UW_STRV("string", "template_string", "number", "true", "false", "null", "undefined")},
    {lower_member, UW_STRV("member_expression", "subscript_expression", "nested_identifier",
                           "nested_type_identifier")},
    {lower_call, UW_STRV("call_expression", "new_expression")},
    {lower_tag, UW_STRV("jsx_opening_element", "jsx_self_closing_element", "jsx_closing_element")},
    {lower_assignment, UW_STRV("assignment_expression", "augmented_assignment_expression")},
    {lower_binary, UW_STRV("binary_expression")},
    {lower_choice, UW_STRV("ternary_expression", "union_type", "intersection_type")},
    {lower_list, UW_STRV("array", "array_type", "tuple_type")},
    {lower_generic, UW_STRV("generic_type")},
    {lower_lookup, UW_STRV("lookup_type")},
    {lower_cast, UW_STRV("as_expression", "satisfies_expression")},
    {lower_await, UW_STRV("await_expression")},
    {lower_return, UW_STRV("return_statement")},
    {lower_last, UW_STRV("parenthesized_expression", "sequence_expression", "non_null_expression",
                         "jsx_expression", "type_annotation", "parenthesized_type", "readonly_type",
                         "literal_type", "type_query", "ambient_declaration")},
    {lower_inert, UW_STRV("program", "expression_statement", "if_statement", "else_clause",
                          "while_statement", "do_statement", "try_statement", "finally_clause",
                          "labeled_statement", "unary_expression", "update_expression")},
    {lower_block, UW_STRV("statement_block", "for_statement")},
    {lower_switch, UW_STRV("switch_statement")},
    {uw_js_lower_variables,
     UW_STRV("lexical_declaration", "variable_declaration", "using_declaration")},
    {uw_js_lower_loop, UW_STRV("for_in_statement")},
    {uw_js_lower_catch, UW_STRV("catch_clause")},
    {uw_js_lower_function,
     UW_STRV("arrow_function", "function_expression", "function_declaration", "generator_function",
             "generator_function_declaration", "function_signature", "function_type",
             "constructor_type", "call_signature", "construct_signature")},
    {uw_js_lower_class, UW_STRV("class", "class_declaration", "abstract_class_declaration")},
    {uw_js_lower_object, UW_STRV("object", "object_type", "interface_body")},
    {uw_js_lower_type_declaration, UW_STRV("interface_declaration", "type_alias_declaration")},
    {uw_js_lower_namespace, UW_STRV("internal_module", "module", "enum_declaration")},
    {uw_js_lower_import, UW_STRV("import_statement")},
    {uw_js_lower_import_alias, UW_STRV("import_alias")},
    {uw_js_lower_export, UW_STRV("export_statement")},
};

UwTerm *uw_js_lower(UwJsCode at, TSNode node)
{
    static GHashTable *index;
    if (!uw_lowering_descend(at.graph, node, &at.depth))
        return NULL;
    __auto_type row = UW_LOWERING_ROW(index, lowerers, node);
    return row != NULL ? row->lower(at, node) : lower_unknown(at, node);
}

void uw_js_lower_file(const UwSyntax *syntax, UwGraph *graph)
{
    UwJsCode at = uw_js_enter((UwJsCode){syntax, graph});
    uw_term_flow(graph->exports, uw_term_field(at.scope, UW_ROLE_VALUE, "exports"));
    at.hoisting = at.scope;
    uw_js_lower(at, syntax->root);
    if (uw_js_is_component(graph->path))
        uw_js_lower_markup(at);
}

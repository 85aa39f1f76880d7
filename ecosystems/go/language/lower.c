#include "ecosystems/go/language/lower.h"

#include "core/guarantee.h"
#include "core/lowering.h"

#include <string.h>

typedef UwTerm *(*LowerFunc)(UwGoCode at, TSNode node);

UwTerm *uw_go_term(UwGoCode at, TSNode node, UwTerm term)
{
    term.span = uw_syntax_span(node);
    return uw_graph_add(at.source->graph, term);
}

static UwTerm *lower_field(UwGoCode at, TSNode node, const char *field)
{
    return uw_go_lower(at, uw_syntax_field(node, field));
}

UwTerm *uw_go_member(UwGoCode at, UwTerm *of, UwMemberRole role, TSNode key)
{
    g_autofree char *name = uw_syntax_text(at.source->syntax, key);
    if (of == NULL || (name == NULL && role <= UW_ROLE_TYPE))
        return NULL;
    UwTerm *member = uw_go_term(at, key, (UwTerm){UW_TERM_MEMBER, role, .name = name, .of = of});
    member->span = name != NULL ? member->span : of->span;
    return member;
}

static UwTerm *element_of(UwGoCode at, UwTerm *of)
{
    return uw_go_member(at, of, UW_ROLE_ELEMENT, (TSNode){0});
}

static void store(UwTerm *target, UwTerm *value)
{
    if (target == NULL || (target->kind != UW_TERM_NAME && target->kind != UW_TERM_MEMBER)) {
        uw_graph_escape(value);
        return;
    }
    target->flags |= UW_TERM_STORES;
    target->stored = value;
}

static UwTerm *lower_name(UwGoCode at, TSNode node)
{
    UwMemberRole role = uw_syntax_is(node, "type_identifier") ? UW_ROLE_TYPE : UW_ROLE_VALUE;
    return uw_go_is_predeclared(at, node) ? NULL : uw_go_lower_name(at, node, role);
}

static UwTerm *lower_literal(UwGoCode at, TSNode node)
{
    const char *constants = uw_go_constants_of_literal(node);
    return uw_go_term(at, node,
                      (UwTerm){constants ? UW_TERM_LITERAL : UW_TERM_NOTHING, .name = constants});
}

static bool is_local(UwGoCode at, TSNode node)
{
    g_autofree char *name = uw_syntax_text(at.source->syntax, node);
    return name != NULL && g_hash_table_lookup(at.source->locals, name) != NULL;
}

static UwTerm *lower_selector(UwGoCode at, TSNode node)
{
    TSNode operand = uw_syntax_child(node, 0);
    UwTerm *of = uw_syntax_is_any(operand, UW_STRV("identifier", "package_identifier"))
                     ? uw_go_lower_name(at, operand, UW_ROLE_QUALIFIER)
                     : uw_go_lower(at, operand);
    TSNode key = uw_syntax_child(node, 1);
    /* A method that takes a pointer needs an address, which these may lack: the last may be a
     * package's constant. */
    if (at.is_constant ||
        uw_syntax_is_any(operand, UW_STRV("call_expression", "composite_literal",
                                          "index_expression", "type_assertion_expression")) ||
        (uw_syntax_is(operand, "parenthesized_expression") &&
         !uw_syntax_is(uw_syntax_child(operand, 0), "unary_expression")) ||
        (of != NULL && of->kind == UW_TERM_MEMBER && of->of->role == UW_ROLE_QUALIFIER &&
         !is_local(at, uw_syntax_child(operand, 0)))) {
        g_autofree char *name = uw_syntax_text(at.source->syntax, key);
        uw_term_rely(name != NULL ? of : NULL, name, uw_syntax_span(key));
    }
    return uw_go_member(at, of, uw_syntax_is(node, "qualified_type") ? UW_ROLE_TYPE : UW_ROLE_VALUE,
                        key);
}

static UwTerm *lower_index(UwGoCode at, TSNode node)
{
    lower_field(at, node, "index");
    return element_of(at, lower_field(at, node, "operand"));
}

/* What is generic may hand out its type arguments, where they are not followed. */
static UwTerm *lower_generic(UwGoCode at, TSNode node)
{
    TSNode generic = uw_syntax_child(node, 0);
    UW_SYNTAX_EACH (part, node)
        if (!ts_node_eq(part, generic))
            uw_graph_escape(uw_go_lower(at, part));
    return uw_go_lower(at, generic);
}

/* The grammar takes a generic function with its type arguments for a type. */
static UwTerm *as_value(UwTerm *term)
{
    if (term != NULL && term->role == UW_ROLE_TYPE)
        term->role = UW_ROLE_VALUE;
    return term;
}

static UwTerm *lower_instantiation(UwGoCode at, TSNode node)
{
    return as_value(lower_generic(at, node));
}

static UwTerm *value_of_type(UwGoCode at, UwTerm *type)
{
    if (type == NULL)
        return NULL;
    return uw_graph_add(at.source->graph, (UwTerm){UW_TERM_TYPED, .span = type->span, .of = type});
}

static UwTerm *new_call(UwGoCode at, TSNode node, UwTerm *callee)
{
    UwTerm *call = uw_go_term(at, node, (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, .of = callee});
    call->span = callee != NULL ? callee->span : call->span;
    return call;
}

static UwTerm *lower_conversion(UwGoCode at, TSNode node)
{
    TSNode type = uw_syntax_field(node, "type"), operand = uw_syntax_field(node, "operand");
    UwTerm *value = uw_go_lower(at, operand);
    if (uw_syntax_is(node, "type_assertion_expression") || !uw_syntax_is(type, "generic_type"))
        return value_of_type(at, uw_go_lower(at, type));
    UwTerm *call = new_call(at, node, lower_instantiation(at, type));
    uw_term_pass(call, value, uw_syntax_span(operand));
    return call;
}

static UwTerm *lower_builtin(UwGoCode at, TSNode callee, TSNode arguments)
{
    g_autofree char *name = uw_syntax_text(at.source->syntax, callee);
    TSNode first = uw_syntax_child(arguments, 0);
    UwTerm *subject = uw_go_lower(at, first);
    const bool appends = strcmp(name, "append") == 0;
    UW_SYNTAX_EACH (argument, arguments) {
        UwTerm *value = ts_node_eq(argument, first) ? NULL : uw_go_lower(at, argument);
        if (appends && value != NULL)
            store(element_of(at, subject), value);
    }
    if (g_strv_contains(UW_STRV("make", "new"), name))
        return value_of_type(at, subject);
    return appends ? subject : NULL;
}

static UwTerm *lower_spread(UwGoCode at, TSNode node)
{
    return element_of(at, uw_go_lower(at, uw_syntax_child(node, 0)));
}

static UwTerm *lower_call(UwGoCode at, TSNode node)
{
    TSNode callee = uw_syntax_field(node, "function"),
           arguments = uw_syntax_field(node, "arguments");
    if (uw_go_is_predeclared(at, callee))
        return lower_builtin(at, callee, arguments);
    UwTerm *call = new_call(at, node, uw_go_lower(at, callee));
    lower_field(at, node, "type_arguments");
    UW_SYNTAX_EACH (argument, arguments) {
        UwTerm *value = uw_go_lower(at, argument);
        uw_term_pass(call, value, uw_syntax_span(argument));
        if (uw_syntax_is(argument, "variadic_argument")) /* only a variadic function takes both */
            uw_term_pass(call, value, uw_syntax_span(argument));
    }
    return call;
}

static UwTerm *fill_literal(UwGoCode at, UwTerm *type, TSNode body, bool is_container);

/* An element that is a literal may leave out its type, which is then the `role` of `whole`. */
static UwTerm *lower_element(UwGoCode at, UwTerm *whole, UwMemberRole role, TSNode element)
{
    TSNode inner = uw_syntax_child(element, 0);
    if (!uw_syntax_is(inner, "literal_value") || at.depth++ > UW_GO_DEPTH_LIMIT)
        return uw_go_lower(at, inner);
    UwTerm *type = uw_go_member(at, whole, role, (TSNode){0});
    if (type != NULL)
        type->span = uw_syntax_span(ts_node_child(inner, 0));
    return fill_literal(at, type, inner, false);
}

/* A key is a store to that field. Elements without keys are a call, as their number matters. */
static UwTerm *fill_literal(UwGoCode at, UwTerm *type, TSNode body, bool is_container)
{
    UwTerm *whole = value_of_type(at, type), *unkeyed = NULL;
    UW_SYNTAX_EACH (element, body) {
        const bool is_keyed = uw_syntax_is(element, "keyed_element");
        TSNode key = uw_syntax_field(element, "key"), name = uw_syntax_child(key, 0);
        UwTerm *value = lower_element(at, whole, UW_ROLE_ELEMENT,
                                      is_keyed ? uw_syntax_field(element, "value") : element);
        if (!is_container && uw_syntax_is(name, "identifier")) {
            UwTerm *field = uw_go_member(at, whole, UW_ROLE_VALUE, name);
            store(field, value);
            if (field != NULL)
                field->flags |= UW_TERM_DECLARED;
        } else if (is_container || is_keyed) {
            lower_element(at, whole, UW_ROLE_ARGUMENT, key);
            if (value != NULL && value->kind != UW_TERM_LITERAL)
                store(element_of(at, whole), value);
        } else if (whole != NULL) {
            const UwTerm takes = {UW_TERM_MEMBER, .name = UW_GO_UNKEYED, .span = whole->span,
                                  .of = whole};
            unkeyed = unkeyed ?: new_call(at, body, uw_graph_add(at.source->graph, takes));
            uw_term_pass(unkeyed, value, uw_syntax_span(element));
        } else {
            uw_graph_escape(value);
        }
    }
    return whole;
}

static UwTerm *lower_container(UwGoCode at, TSNode node)
{
    UwGoCode length = at;
    length.is_constant = true;
    lower_field(length, node, "length");
    UwTerm *element = lower_field(at, node, "element") ?: lower_field(at, node, "value");
    TSNode written = uw_syntax_field(node, "key");
    UwTerm *key = uw_go_lower(at, written);
    if (!uw_syntax_is(written, "pointer_type"))
        uw_term_rely(key, UW_GO_COMPARABLE, uw_syntax_span(written));
    return uw_go_container(at, node, uw_syntax_is(node, "channel_type") ? element : key, element);
}

static UwTerm *lower_composite(UwGoCode at, TSNode node)
{
    TSNode type = uw_syntax_field(node, "type");
    return fill_literal(at, uw_go_lower(at, type), uw_syntax_field(node, "body"),
                        uw_syntax_is_any(type, UW_STRV("slice_type", "array_type", "map_type",
                                                       "implicit_length_array_type")));
}

static UwTerm *lower_unary(UwGoCode at, TSNode node)
{
    UwTerm *operand = lower_field(at, node, "operand");
    return uw_syntax_has(node, "<-") ? element_of(at, operand) : operand;
}

/* A long chain of operators nests to the left, deeper than recursion should go. Arithmetic has the
 * type of an operand that is no literal. */
static UwTerm *lower_binary(UwGoCode at, TSNode node)
{
    const bool compares = uw_syntax_is_any(uw_syntax_field(node, "operator"),
                                           UW_STRV("==", "!=", "<", "<=", ">", ">=", "&&", "||"));
    UwTerm *right = NULL;
    TSNode sign = {0};
    for (; uw_syntax_is(node, "binary_expression"); node = uw_syntax_field(node, "left")) {
        right = lower_field(at, node, "right");
        sign = uw_syntax_field(node, "operator");
    }
    UwTerm *left = uw_go_lower(at, node);
    if (uw_syntax_is_any(sign, UW_STRV("==", "!=")) &&
        (right == NULL || right->kind != UW_TERM_NOTHING)) {
        uw_term_rely(left, UW_GO_COMPARABLE, uw_syntax_span(sign));
        uw_term_rely(right, UW_GO_COMPARABLE, uw_syntax_span(sign));
    }
    return compares ? NULL : left != NULL && left->kind == UW_TERM_LITERAL ? right : left;
}

UwTerm **uw_go_lower_values(UwGoCode at, TSNode list, unsigned count)
{
    UwTerm **values = g_new0(UwTerm *, count + 1);
    unsigned given = 0;
    if (!uw_syntax_is(list, "expression_list"))
        values[given++] = uw_go_lower(at, list);
    UW_SYNTAX_EACH (expression, given == 0 ? list : (TSNode){0}) {
        values[MIN(given, count)] = uw_go_lower(at, expression);
        given++;
    }
    UwTerm *call =
        given == 1 && count > 1 && values[0] && values[0]->kind == UW_TERM_CALL ? values[0] : NULL;
    for (unsigned i = 0; call != NULL && i < count; i++) {
        g_autofree char *place = g_strdup_printf("%u", i);
        values[i] = uw_graph_add(at.source->graph, (UwTerm){UW_TERM_MEMBER, .name = place,
                                                            .span = call->span, .of = call});
    }
    return values;
}

static void assign(UwGoCode at, TSNode statement, TSNode target, UwTerm *value)
{
    if (uw_syntax_has(statement, ":=")) {
        uw_go_declare(at, UW_ROLE_VALUE, target, value);
        return;
    }
    if (uw_syntax_equals(at.source->syntax, target, "_"))
        return;
    UwTerm *place = uw_go_lower(at, target);
    store(place, value);
    /* A variable keeps the type that it started with. */
    if (value != NULL && value->kind != UW_TERM_LITERAL && uw_syntax_is(target, "identifier"))
        uw_go_term(at, target, (UwTerm){UW_TERM_TYPED, .of = place, .stored = value});
}

static UwTerm *lower_assignment(UwGoCode at, TSNode node)
{
    g_autoptr(GArray) targets = uw_syntax_children(uw_syntax_field(node, "left"));
    TSNode right = uw_syntax_field(node, "right");
    const bool is_range = uw_syntax_is(node, "range_clause");
    g_autofree UwTerm **values = uw_go_lower_values(at, right, is_range ? 1 : targets->len);
    for (unsigned i = 0; i < targets->len; i++) {
        TSNode target = g_array_index(targets, TSNode, i);
        if (is_range && uw_syntax_equals(at.source->syntax, target, "_"))
            continue;
        assign(at, node, target,
               is_range ? uw_go_member(at, values[0], i == 0 ? UW_ROLE_ARGUMENT : UW_ROLE_ELEMENT,
                                       (TSNode){0})
                        : values[i]);
    }
    return NULL;
}

static UwTerm *lower_send(UwGoCode at, TSNode node)
{
    store(element_of(at, lower_field(at, node, "channel")), lower_field(at, node, "value"));
    return NULL;
}

static UwTerm *lower_return(UwGoCode at, TSNode node)
{
    TSNode list = uw_syntax_child(node, 0);
    const unsigned count = at.results != NULL && !ts_node_is_null(list) ? at.results->len : 0;
    g_autofree UwTerm **values = uw_go_lower_values(at, list, count);
    for (unsigned i = 0; i < count; i++)
        uw_term_flow(values[i], at.results->pdata[i]);
    return NULL;
}

static UwTerm *lower_first(UwGoCode at, TSNode node)
{
    UwTerm *first = NULL;
    unsigned count = 0;
    UW_SYNTAX_EACH (part, node) {
        UwTerm *term = uw_go_lower(at, part);
        first = count++ == 0 ? term : first;
    }
    return first;
}

static UwTerm *lower_discarded(UwGoCode at, TSNode node)
{
    UwTerm *term = lower_first(at, node);
    if (term != NULL && term->kind == UW_TERM_CALL)
        term->flags |= UW_TERM_DISCARDED;
    return NULL;
}

/* A chain of `else if` nests too, and each link sees the variables of those before. */
static UwTerm *lower_block(UwGoCode at, TSNode node)
{
    UwTerm *block = NULL;
    const unsigned entered = uw_go_enter(&at, &block);
    while (!ts_node_is_null(node)) {
        TSNode next = {0};
        UW_SYNTAX_EACH (part, node)
            if (uw_syntax_is(part, "if_statement"))
                next = part;
            else
                uw_go_lower(at, part);
        node = next;
        block = NULL;
    }
    uw_go_leave(at, entered);
    return NULL;
}

/* In a case of one type, the variable has that type. */
static void lower_type_case(UwGoCode at, TSNode node, TSNode alias, UwTerm *value)
{
    UwTerm *block = NULL;
    const unsigned entered = uw_go_enter(&at, &block);
    UW_SYNTAX_EACH (part, node) {
        if (uw_syntax_is(part, "statement_list")) {
            uw_go_declare(at, UW_ROLE_VALUE, alias, value);
            uw_go_lower(at, part);
            continue;
        }
        UwTerm *type = uw_go_lower(at, part);
        value = uw_syntax_has(node, ",") ? value : value_of_type(at, type);
    }
    uw_go_leave(at, entered);
}

static UwTerm *lower_type_switch(UwGoCode at, TSNode node)
{
    UwTerm *block = NULL;
    const unsigned entered = uw_go_enter(&at, &block);
    lower_field(at, node, "initializer");
    UwTerm *value = lower_field(at, node, "value");
    TSNode alias = uw_syntax_child(uw_syntax_field(node, "alias"), 0);
    UW_SYNTAX_EACH (part, node)
        if (uw_syntax_is_any(part, UW_STRV("type_case", "default_case")))
            lower_type_case(at, part, alias, value);
    uw_go_leave(at, entered);
    return NULL;
}

/* What has no row of its own may do anything with its parts. */
static UwTerm *lower_unknown(UwGoCode at, TSNode node)
{
    UW_SYNTAX_EACH (part, node)
        uw_graph_escape(uw_go_lower(at, part));
    return NULL;
}

static const struct {
    LowerFunc lower;
    const char *const *types;
} lowerers[] = {
    {lower_name, UW_STRV("identifier", "type_identifier")},
    {lower_literal,
     UW_STRV("interpreted_string_literal", "raw_string_literal", "int_literal", "float_literal",
             "imaginary_literal", "rune_literal", "iota", "true", "false", "nil")},
    {lower_selector, UW_STRV("selector_expression", "qualified_type")},
    {lower_index, UW_STRV("index_expression")},
    {lower_generic, UW_STRV("generic_type")},
    {lower_instantiation, UW_STRV("type_instantiation_expression")},
    {lower_conversion, UW_STRV("type_conversion_expression", "type_assertion_expression")},
    {lower_call, UW_STRV("call_expression")},
    {lower_spread, UW_STRV("variadic_argument")},
    {lower_composite, UW_STRV("composite_literal")},
    {lower_container,
     UW_STRV("slice_type", "array_type", "implicit_length_array_type", "map_type", "channel_type")},
    {lower_unary, UW_STRV("unary_expression")},
    {lower_binary, UW_STRV("binary_expression")},
    {lower_assignment,
     UW_STRV("assignment_statement", "short_var_declaration", "range_clause", "receive_statement")},
    {lower_send, UW_STRV("send_statement")},
    {lower_return, UW_STRV("return_statement")},
    {lower_first,
     UW_STRV("parenthesized_expression", "parenthesized_type", "pointer_type", "negated_type",
             "slice_expression", "type_elem", "type_constraint", "expression_list",
             "statement_list", "labeled_statement", "inc_statement", "dec_statement", "for_clause",
             "var_declaration", "var_spec_list", "const_declaration", "type_declaration")},
    {lower_discarded, UW_STRV("expression_statement", "go_statement", "defer_statement")},
    {lower_block,
     UW_STRV("block", "if_statement", "for_statement", "expression_switch_statement",
             "select_statement", "expression_case", "communication_case", "default_case")},
    {lower_type_switch, UW_STRV("type_switch_statement")},
    {uw_go_lower_variables, UW_STRV("var_spec", "const_spec")},
    {uw_go_lower_function,
     UW_STRV("function_declaration", "method_declaration", "func_literal", "function_type")},
    {uw_go_lower_members, UW_STRV("struct_type", "interface_type")},
    {uw_go_lower_type_spec, UW_STRV("type_spec", "type_alias")},
};

UwTerm *uw_go_lower(UwGoCode at, TSNode node)
{
    static GHashTable *index;
    if (!uw_lowering_descend(at.source->graph, node, &at.depth))
        return NULL;
    __auto_type row = UW_LOWERING_ROW(index, lowerers, node);
    return row != NULL ? row->lower(at, node) : lower_unknown(at, node);
}

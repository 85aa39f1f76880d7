/* Whatever declares a name: variables, patterns, functions, classes, objects and types. */
#include "ecosystems/npm/js/lower.h"

#include <string.h>

UwTerm *uw_js_field(UwJsCode at, UwTerm *object, UwMemberRole role, TSNode key)
{
    bool is_computed = uw_syntax_is(key, "computed_property_name");
    g_autofree char *name = is_computed ? NULL : uw_js_key(at.syntax, key);
    if (is_computed)
        uw_js_lower(at, uw_syntax_child(key, 0));
    if (name == NULL)
        return NULL;
    UwTerm *field = uw_term_field(object, role, name);
    size_t quote = uw_syntax_is(key, "string");
    field->flags |= field->flags & UW_TERM_DECLARED ? UW_TERM_PINNED : UW_TERM_DECLARED;
    field->span = (UwSpan){ts_node_start_byte(key) + quote, ts_node_end_byte(key) - quote};
    return field;
}

UwTerm *uw_js_declare(UwJsCode at, UwTerm *scope, UwMemberRole role, TSNode name, UwTerm *value)
{
    UwTerm *variable = uw_js_field(at, scope, role, name);
    if (variable == NULL)
        return NULL;
    g_hash_table_add(at.graph->words, (void *)variable->name);
    uw_term_flow(value, variable);
    if (value != NULL && (value->kind == UW_TERM_IMPORT || value->flags & UW_TERM_IMPORTS))
        variable->stored = value;
    if (at.exports != NULL) {
        variable->flags |= UW_TERM_PINNED;
        uw_term_flow(variable, uw_js_field(at, at.exports, role, name));
    }
    return variable;
}

static UwTerm *with_default(UwJsCode at, UwTerm *value, TSNode fallback)
{
    if (ts_node_is_null(fallback))
        return value;
    UwTerm *either = uw_js_term(at, fallback, (UwTerm){UW_TERM_JOIN});
    uw_term_flow(value, either);
    uw_term_flow(uw_js_lower(at, fallback), either);
    return either;
}

static void assign(UwJsCode at, TSNode target, UwTerm *value)
{
    if (uw_js_is_module_exports(at.syntax, target)) {
        uw_js_assign_exports(at, value);
        return;
    }
    g_autofree char *name = uw_syntax_is(target, "shorthand_property_identifier_pattern")
                                ? uw_syntax_text(at.syntax, target)
                                : NULL;
    UwTerm *term =
        name != NULL ? uw_js_term(at, target, (UwTerm){UW_TERM_NAME, .name = name, .of = at.scope})
                     : uw_js_lower(at, target);
    if (term == NULL || (term->kind != UW_TERM_NAME && term->kind != UW_TERM_MEMBER)) {
        uw_graph_escape(value);
        return;
    }
    term->flags |= UW_TERM_STORES;
    term->stored = value;
}

static void destructure_property(UwJsCode at, UwTerm *scope, TSNode part, UwTerm *object)
{
    if (uw_syntax_is(part, "rest_pattern")) {
        uw_js_destructure(at, scope, uw_syntax_child(part, 0), object);
        return;
    }
    bool is_pair = uw_syntax_is(part, "pair_pattern");
    TSNode key = uw_syntax_is(part, "shorthand_property_identifier_pattern")
                     ? part
                     : uw_syntax_child(part, 0);
    TSNode target = is_pair ? uw_syntax_field(part, "value") : part;
    UwTerm *member = uw_js_member(at, object, UW_ROLE_VALUE, key);
    member->detail = is_pair ? NULL : ": ";
    if (object != NULL && object->kind == UW_TERM_IMPORT)
        member->flags |= UW_TERM_IMPORTS;
    uw_js_destructure(at, scope, target, member);
}

void uw_js_destructure(UwJsCode at, UwTerm *scope, TSNode pattern, UwTerm *value)
{
    if (at.depth++ > UW_JS_DEPTH_LIMIT) {
        uw_js_lower(at, pattern); /* which says so */
    } else if (uw_syntax_is(pattern, "object_pattern")) {
        UW_SYNTAX_EACH (part, pattern)
            destructure_property(at, scope, part, value);
    } else if (uw_syntax_is(pattern, "array_pattern")) {
        UwTerm *element = uw_js_member(at, value, UW_ROLE_ELEMENT, (TSNode){0});
        UW_SYNTAX_EACH (part, pattern)
            uw_js_destructure(at, scope, part,
                              uw_syntax_is(part, "rest_pattern") ? value : element);
    } else if (uw_syntax_is_any(pattern, UW_STRV("assignment_pattern", "object_assignment_pattern",
                                                 "rest_pattern"))) {
        uw_js_destructure(at, scope, uw_syntax_child(pattern, 0),
                          with_default(at, value, uw_syntax_field(pattern, "right")));
    } else if (scope == NULL) {
        assign(at, pattern, value);
    } else {
        UwTerm *variable = uw_js_declare(at, scope, UW_ROLE_VALUE, pattern, value);
        if (value != NULL && value->kind == UW_TERM_MEMBER && value->flags & UW_TERM_IMPORTS)
            value->variable = variable;
    }
}

UwTerm *uw_js_lower_variables(UwJsCode at, TSNode node)
{
    UwTerm *scope = uw_syntax_is(node, "variable_declaration") ? at.hoisting : at.scope;
    UwJsCode inner = at;
    inner.exports = NULL;
    UW_SYNTAX_EACH (declarator, node) {
        TSNode given = uw_syntax_field(declarator, "value");
        UwTerm *value = ts_node_is_null(given)
                            ? uw_js_term(at, declarator, (UwTerm){UW_TERM_NOTHING})
                            : uw_js_lower(inner, given);
        uw_js_destructure(at, scope, uw_syntax_field(declarator, "name"),
                          uw_js_typed(inner, value, uw_syntax_field(declarator, "type")));
    }
    return NULL;
}

UwTerm *uw_js_lower_loop(UwJsCode at, TSNode node)
{
    UwTerm *all = uw_js_lower_field(at, node, "right");
    UwTerm *each = uw_syntax_is(uw_syntax_field(node, "operator"), "of")
                       ? uw_js_member(at, all, UW_ROLE_ELEMENT, (TSNode){0})
                       : NULL;
    TSNode kind = uw_syntax_field(node, "kind");
    at = uw_js_enter(at);
    UwTerm *scope = uw_syntax_is(kind, "var") ? at.hoisting : at.scope;
    uw_js_destructure(at, ts_node_is_null(kind) ? NULL : scope, uw_syntax_field(node, "left"),
                      each);
    return uw_js_lower_field(at, node, "body");
}

UwTerm *uw_js_lower_catch(UwJsCode at, TSNode node)
{
    at = uw_js_enter(at);
    uw_js_destructure(at, at.scope, uw_syntax_field(node, "parameter"), NULL);
    return uw_js_lower_field(at, node, "body");
}

static void declare_type_variables(UwJsCode at, TSNode node)
{
    UW_SYNTAX_EACH (variable, uw_syntax_field(node, "type_parameters")) {
        UwTerm *bound =
            uw_js_lower(at, uw_syntax_child(uw_syntax_field(variable, "constraint"), 0));
        uw_js_lower_field(at, variable, "value");
        uw_js_declare(at, at.scope, UW_ROLE_TYPE, uw_syntax_field(variable, "name"), bound);
    }
}

static void lower_decorators(UwJsCode at, TSNode node)
{
    UW_SYNTAX_EACH (part, node)
        if (uw_syntax_is(part, "decorator"))
            uw_js_lower(at, part);
}

static void set_variable(UwJsCode at, const char *name, UwTerm *value)
{
    uw_term_flow(value, uw_term_field(at.scope, UW_ROLE_VALUE, name));
}

/* Fills in `function`. A constructor's `private x` parameters go to `self` too. */
static void lower_signature(UwJsCode at, TSNode node, UwTerm *function, UwTerm *self)
{
    at = uw_js_enter(at);
    at.hoisting = at.scope;
    declare_type_variables(at, node);
    TSNode first = uw_syntax_child(uw_syntax_field(node, "parameters"), 0);
    if (uw_syntax_is(uw_js_parameter_pattern(first), "this"))
        set_variable(at, "this", uw_js_typed(at, self, uw_syntax_field(first, "type")));
    else if (!uw_syntax_is(node, "arrow_function"))
        set_variable(at, "this", self);
    g_autoptr(GArray) parameters = uw_js_parameters(node);
    for (unsigned i = 0; i < parameters->len; i++) {
        TSNode parameter = g_array_index(parameters, TSNode, i);
        TSNode pattern = uw_js_parameter_pattern(parameter);
        UwTerm *value =
            uw_syntax_is(pattern, "rest_pattern") ? NULL : uw_term_parameter(function, i, true);
        if (value != NULL)
            value->span = uw_syntax_span(pattern);
        if (!ts_node_eq(pattern, parameter)) {
            lower_decorators(at, parameter);
            value = with_default(
                at, value,
                uw_syntax_field(parameter,
                                uw_syntax_is(parameter, "assignment_pattern") ? "right" : "value"));
            value = uw_js_typed(at, value, uw_syntax_field(parameter, "type"));
        }
        uw_js_destructure(at, at.scope, pattern, value);
        if (self != NULL && uw_syntax_is(pattern, "identifier") &&
            (uw_syntax_has(parameter, "accessibility_modifier") ||
             uw_syntax_has(parameter, "readonly")))
            uw_term_flow(value, uw_js_field(at, self, UW_ROLE_VALUE, pattern));
    }
    TSNode body = uw_syntax_field(node, "body");
    at.result = uw_js_term(at, node, (UwTerm){UW_TERM_JOIN});
    uw_term_flow(uw_js_typed(at, at.result, uw_syntax_field(node, "return_type")),
                 uw_term_field(function, UW_ROLE_RESULT, NULL));
    UwTerm *value = uw_js_lower(at, body);
    if (!uw_syntax_is(body, "statement_block"))
        uw_term_flow(value, at.result);
    if (!ts_node_is_null(body))
        return;
    /* Only a type: whatever implements it gets these parameters, unseen. */
    UW_EACH (UwTerm, variable, at.scope->parts)
        if (strcmp(variable->name, "this") != 0)
            uw_graph_escape(variable);
    uw_js_lower_field(at, node, "type");
    function->flags |= UW_TERM_UNKNOWN;
}

UwTerm *uw_js_lower_function(UwJsCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name");
    UwTerm *function =
        uw_js_term(at, ts_node_is_null(name) ? node : name, (UwTerm){UW_TERM_OBJECT});
    if (uw_syntax_is_any(node, UW_STRV("function_expression", "generator_function")))
        at = uw_js_enter(at);
    uw_js_declare(at, at.scope, UW_ROLE_VALUE, name, function);
    lower_signature(at, node, function, NULL);
    return function;
}

/* A member of an object, a class or an object type, with `owner` as `this`. */
static UwTerm *lower_member_value(UwJsCode at, TSNode member, UwTerm *owner)
{
    if (uw_syntax_is(member, "shorthand_property_identifier"))
        return uw_js_lower(at, member);
    lower_decorators(at, member);
    if (!ts_node_is_null(uw_syntax_field(member, "parameters"))) {
        UwTerm *function = uw_js_term(at, uw_js_member_name(member), (UwTerm){UW_TERM_OBJECT});
        lower_signature(at, member, function, owner);
        return uw_syntax_has(member, "get") ? uw_term_field(function, UW_ROLE_RESULT, NULL)
                                            : function;
    }
    TSNode given = uw_syntax_field(member, "value");
    if (!uw_syntax_is(member, "pair")) {
        at = uw_js_enter(at);
        set_variable(at, "this", owner);
    }
    UwTerm *value = ts_node_is_null(given) ? uw_js_term(at, member, (UwTerm){UW_TERM_NOTHING})
                                           : uw_js_lower(at, given);
    return uw_js_typed(at, value, uw_syntax_field(member, "type"));
}

static void add_member(UwJsCode at, TSNode member, UwTerm *owner)
{
    bool is_short = uw_syntax_is(member, "shorthand_property_identifier");
    TSNode key = is_short ? member : uw_js_member_name(member);
    if (uw_syntax_is(member, "spread_element")) {
        uw_term_flow(uw_js_lower(at, uw_syntax_child(member, 0)),
                     uw_term_field(owner, UW_ROLE_BASE, NULL));
        return;
    }
    if (ts_node_is_null(key) || uw_syntax_is(member, "index_signature")) {
        uw_graph_escape(uw_js_lower(at, member));
        return;
    }
    UwTerm *value = lower_member_value(at, member, owner);
    UwTerm *field = uw_js_field(at, owner, UW_ROLE_VALUE, key);
    if (field == NULL) { /* a computed name may be any */
        uw_graph_escape(value);
        uw_term_flow(NULL, uw_term_field(owner, UW_ROLE_BASE, NULL));
        return;
    }
    field->detail = is_short ? ": " : NULL;
    field->stored = value;
    uw_term_flow(value, field);
}

UwTerm *uw_js_lower_object(UwJsCode at, TSNode node)
{
    UwTerm *object = uw_js_term(at, node, (UwTerm){UW_TERM_OBJECT});
    UW_SYNTAX_EACH (member, node)
        add_member(at, member, object);
    return object;
}

static void inherit(UwJsCode at, TSNode node, UwTerm *class, UwTerm *instance)
{
    UW_SYNTAX_EACH (clause, uw_syntax_find(node, "class_heritage")) {
        uw_js_lower_field(at, clause, "type_arguments");
        UW_SYNTAX_EACH (type, uw_syntax_is(clause, "implements_clause") ? clause : (TSNode){0})
            uw_js_term(at, type,
                       (UwTerm){UW_TERM_TYPED, .flags = UW_TERM_SUBCLASS,
                                .of = uw_js_lower(at, type), .stored = instance});
    }
    TSNode superclass = uw_js_superclass(node);
    if (ts_node_is_null(superclass))
        return;
    UwTerm *parent = uw_js_lower(at, superclass);
    UwTerm *base = uw_js_member(at, parent, UW_ROLE_INSTANCE, (TSNode){0});
    uw_term_flow(parent, uw_term_field(class, UW_ROLE_BASE, NULL));
    uw_term_flow(base, uw_term_field(instance, UW_ROLE_BASE, NULL));
    uw_js_term(at, superclass,
               (UwTerm){UW_TERM_TYPED, .flags = UW_TERM_SUBCLASS, .of = base, .stored = instance});
    set_variable(at, "super", base);
    set_variable(at, "super()", parent);
}

UwTerm *uw_js_lower_class(UwJsCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name");
    UwTerm *class = uw_js_term(at, ts_node_is_null(name) ? node : name, (UwTerm){UW_TERM_OBJECT});
    UwTerm *instance = uw_graph_add(at.graph, (UwTerm){UW_TERM_OBJECT, .span = class->span});
    UwTerm *made = uw_term_field(class, UW_ROLE_INSTANCE, NULL);
    made->flags |= UW_TERM_DECLARED;
    uw_term_flow(instance, made);
    at = uw_syntax_is(node, "class") ? uw_js_enter(at) : at;
    uw_js_declare(at, at.scope, UW_ROLE_VALUE, name, class);
    uw_js_declare(at, at.scope, UW_ROLE_TYPE, name, instance);
    at = uw_js_enter(at);
    lower_decorators(at, node);
    declare_type_variables(at, node);
    inherit(at, node, class, instance);
    UW_SYNTAX_EACH (member, uw_syntax_field(node, "body")) {
        if (uw_syntax_equals(at.syntax, uw_js_member_name(member), "constructor"))
            lower_signature(at, member, class, instance);
        else
            add_member(at, member, uw_syntax_has(member, "static") ? class : instance);
    }
    return class;
}

UwTerm *uw_js_lower_type_declaration(UwJsCode at, TSNode node)
{
    UwJsCode inner = uw_js_enter(at);
    declare_type_variables(inner, node);
    UwTerm *type = uw_js_lower_field(
        inner, node, uw_syntax_is(node, "interface_declaration") ? "body" : "value");
    UW_SYNTAX_EACH (base, type != NULL ? uw_syntax_find(node, "extends_type_clause") : (TSNode){0})
        uw_term_flow(uw_js_lower(inner, base), uw_term_field(type, UW_ROLE_BASE, NULL));
    uw_js_declare(at, at.scope, UW_ROLE_TYPE, uw_syntax_field(node, "name"), type);
    return type;
}

/* Namespaces and enums hide names. What a namespace exports is not followed. */
UwTerm *uw_js_lower_namespace(UwJsCode at, TSNode node)
{
    uw_js_declare(at, at.scope, UW_ROLE_VALUE, uw_syntax_field(node, "name"), NULL);
    if (uw_syntax_is(node, "enum_declaration"))
        uw_js_declare(at, at.scope, UW_ROLE_TYPE, uw_syntax_field(node, "name"), NULL);
    at = uw_js_enter(at);
    at.hoisting = at.scope;
    UwTerm *exports = uw_js_term(at, node, (UwTerm){UW_TERM_OBJECT});
    uw_graph_escape(exports);
    UW_SYNTAX_EACH (statement, uw_syntax_field(node, "body")) {
        TSNode declaration = uw_syntax_field(statement, "declaration");
        at.exports = ts_node_is_null(declaration) ? NULL : exports;
        uw_js_lower(at, ts_node_is_null(declaration) ? statement : declaration);
    }
    return NULL;
}

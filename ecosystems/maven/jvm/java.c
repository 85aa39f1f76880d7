/* Lowers Java. A type's node gives a value of that type. */
#include "ecosystems/maven/jvm/lower.h"
#include "ecosystems/maven/jvm/names.h"

#include <string.h>

static UwTerm *lower_field(UwJvmCode at, TSNode node, const char *field)
{
    return uw_jvm_lower(at, uw_syntax_field(node, field));
}

static TSNode last_child(TSNode node)
{
    TSNode last = node;
    UW_SYNTAX_EACH (child, node)
        last = child;
    return last;
}

/* The identifier that ends a type or a dotted name. */
static TSNode last_name(TSNode type)
{
    type = uw_syntax_is(type, "annotated_type") ? last_child(type) : type;
    return last_child(uw_syntax_is(type, "generic_type") ? uw_syntax_child(type, 0) : type);
}

static UwTerm *lower_class_name(UwJvmCode at, TSNode node)
{
    if (uw_syntax_is(node, "generic_type"))
        node = uw_syntax_child(node, 0);
    TSNode outer = uw_syntax_child(node, 0), name = last_child(node);
    if (ts_node_is_null(outer))
        return ts_node_is_null(node) ? NULL : uw_jvm_lower_name(at, node);
    UwTerm *class = uw_jvm_qualified(at, outer, name);
    if (class != NULL || ++at.depth > 400)
        return class;
    return uw_jvm_member(at, name, lower_class_name(at, outer), uw_jvm_word(at, name), 0);
}

static UwTerm *lower_type(UwJvmCode at, TSNode node)
{
    return uw_jvm_instance(at, last_name(node), lower_class_name(at, node),
                           uw_syntax_find(node, "type_arguments"));
}

static UwTerm *lower_array_type(UwJvmCode at, TSNode node)
{
    UwTerm *type = lower_field(at, node, "element");
    UwSpan span = uw_syntax_span(uw_syntax_field(node, "dimensions"));
    for (size_t i = 0; type != NULL && i < MIN((span.end - span.start) / 2, 4); i++)
        type = uw_jvm_list(at, node, type);
    return type;
}

static UwTerm *lower_type_parameter(UwJvmCode at, TSNode node)
{
    TSNode bound = uw_syntax_find(node, "type_bound");
    uw_jvm_declare_type_variable(at, uw_syntax_find(node, "type_identifier"),
                                 ts_node_is_null(bound) ? NULL : uw_jvm_lower_any(at, bound));
    return NULL;
}

/* Declares what `declarator` names, with the type that `node` gives, or for `var` that of `value`.
 */
static UwTerm *declare(UwJvmCode at, TSNode declarator, UwTerm *type, bool is_inferred,
                       UwTerm *value)
{
    TSNode name = uw_syntax_field(declarator, "name");
    if (type != NULL && uw_syntax_has(declarator, "dimensions"))
        type = uw_jvm_list(at, name, type);
    UwTerm *held = is_inferred ? value : uw_jvm_typed(at, name, type, value);
    uw_jvm_declare(at, name, uw_jvm_word(at, name), held);
    return held;
}

static bool is_var(UwJvmCode at, TSNode node)
{
    return uw_syntax_equals(at.syntax, uw_syntax_field(node, "type"), "var");
}

static UwTerm *lower_declared_type(UwJvmCode at, TSNode node)
{
    uw_jvm_lower(at, uw_syntax_find(node, "modifiers"));
    return is_var(at, node) ? NULL : lower_field(at, node, "type");
}

static UwTerm *lower_variables(UwJvmCode at, TSNode node)
{
    UwTerm *type = lower_declared_type(at, node);
    UW_SYNTAX_EACH (each, node) {
        if (!uw_syntax_is(each, "variable_declarator"))
            continue;
        UwTerm *held = declare(at, each, type, is_var(at, node), lower_field(at, each, "value"));
        /* Lombok and its like write getters that the source does not show. */
        g_autofree char *getter =
            uw_jvm_accessor("get", uw_jvm_word(at, uw_syntax_field(each, "name")));
        if (at.owner != NULL && held != NULL)
            uw_jvm_declare_getter(at, getter, held);
    }
    return NULL;
}

static UwTerm *lower_resource(UwJvmCode at, TSNode node)
{
    if (ts_node_is_null(uw_syntax_field(node, "name")))
        return uw_jvm_lower_all(at, node);
    UwTerm *held = declare(at, node, lower_declared_type(at, node), is_var(at, node),
                           lower_field(at, node, "value"));
    uw_jvm_member(at, uw_syntax_field(node, "name"), held, "close", UW_TERM_FOLLOWED);
    return NULL;
}

static UwTerm *lower_for_each(UwJvmCode at, TSNode node)
{
    TSNode value = uw_syntax_field(node, "value");
    UwTerm *items = uw_jvm_lower(at, value);
    uw_jvm_member(at, value, items, "iterator", UW_TERM_FOLLOWED);
    at = uw_jvm_enter(at);
    declare(at, node, lower_declared_type(at, node), is_var(at, node),
            uw_jvm_part(at, value, items, UW_ROLE_ELEMENT));
    lower_field(at, node, "body");
    return NULL;
}

/* In `instanceof`, `case` and `catch`: a type, and then perhaps a name. */
static UwTerm *lower_pattern(UwJvmCode at, TSNode node)
{
    UwTerm *type = NULL;
    UW_SYNTAX_EACH (child, node) {
        if (type != NULL && uw_syntax_is(child, "identifier") &&
            !ts_node_eq(child, uw_syntax_child(node, 0)))
            uw_jvm_declare((UwJvmCode){at.syntax, at.graph, .scope = at.scope}, child,
                           uw_jvm_word(at, child), type);
        else
            type = uw_jvm_lower(at, child);
    }
    return NULL;
}

/* Adds the exceptions that `types` names. */
static UwJvmCode handle(UwJvmCode at, TSNode types)
{
    bool catches = uw_syntax_is(types, "catch_type");
    UW_SYNTAX_EACH (type, at.handled != NULL ? types : UW_NO_NODE) {
        const char *name = uw_jvm_word(at, last_name(type));
        g_autofree char *more =
            g_strconcat(at.handled, name, " ", catches ? "!" : NULL, name, " ", NULL);
        if (strlen(more) < UW_KIB)
            at.handled = g_string_chunk_insert_const(at.graph->strings, more);
    }
    return at;
}

static UwTerm *lower_try(UwJvmCode at, TSNode node)
{
    UwJvmCode inside = uw_jvm_enter(at);
    UW_SYNTAX_EACH (clause, node)
        inside = handle(
            inside, uw_syntax_find(uw_syntax_find(clause, "catch_formal_parameter"), "catch_type"));
    UW_SYNTAX_EACH (part, node)
        uw_jvm_lower(g_str_has_suffix(uw_syntax_type(part), "_clause") ? at : inside, part);
    return NULL;
}

static void lower_parameters(UwJvmCode at, UwTerm *function, TSNode list)
{
    UW_SYNTAX_EACH (each, list) {
        bool is_spread = uw_syntax_is(each, "spread_parameter");
        TSNode name = uw_syntax_field(is_spread ? last_child(each) : each, "name");
        name = uw_syntax_is(each, "identifier") ? each : name;
        if (ts_node_is_null(name))
            continue;
        UwTerm *type = is_spread ? NULL : lower_declared_type(at, each);
        UW_SYNTAX_EACH (part, is_spread ? each : UW_NO_NODE)
            type = uw_syntax_is(part, "variable_declarator") ? type : uw_jvm_lower(at, part);
        if (is_spread || uw_syntax_has(each, "dimensions"))
            type = uw_jvm_list(at, name, type);
        UwTerm *held = uw_jvm_parameter(at, function, name, type);
        uw_jvm_declare(at, name, uw_jvm_word(at, name), held);
        if (at.owner != NULL) /* a record's component */
            uw_jvm_declare_getter(at, uw_jvm_word(at, name), held);
    }
}

static UwTerm *call(UwJvmCode at, TSNode name, UwMemberRole role, UwTerm *callee, TSNode arguments)
{
    UwTerm *made =
        uw_jvm_term(at, name, (UwTerm){UW_TERM_CALL, role, .detail = at.handled, .of = callee});
    UW_SYNTAX_EACH (argument, arguments)
        uw_term_pass(made, uw_jvm_lower(at, argument), uw_syntax_span(argument));
    return made;
}

static void call_parent(UwJvmCode at, TSNode node, TSNode arguments)
{
    call(at, node, UW_ROLE_NEW, at.parent, arguments)->flags |= UW_TERM_SUBCLASS;
}

static UwTerm *lower_constructor_call(UwJvmCode at, TSNode node)
{
    TSNode which = uw_syntax_field(node, "constructor"),
           arguments = uw_syntax_field(node, "arguments");
    lower_field(at, node, "object");
    if (uw_syntax_is(which, "super"))
        call_parent(at, which, arguments);
    else
        call(at, which, UW_ROLE_NEW, at.class, arguments);
    return NULL;
}

static bool is_marked(UwJvmCode at, TSNode node, const char *annotation)
{
    UW_SYNTAX_EACH (each, uw_syntax_find(node, "modifiers"))
        if (uw_syntax_equals(at.syntax, last_name(uw_syntax_field(each, "name")), annotation))
            return true;
    return false;
}

static UwTerm *lower_method(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name"), body = uw_syntax_field(node, "body");
    UwJvmCode inside = uw_jvm_enter_function(at, name);
    inside.handled = is_marked(at, node, "SneakyThrows") ? " Throwable " : " ";
    inside = handle(inside, uw_syntax_find(node, "throws"));
    inside.function->detail = inside.handled;
    lower_field(inside, node, "type_parameters");
    uw_jvm_lower_all(inside, uw_syntax_find(node, "throws"));
    lower_parameters(inside, inside.function, uw_syntax_field(node, "parameters"));
    UwTerm *type = lower_declared_type(inside, node);
    uw_term_flow(type, uw_term_find(inside.function, UW_ROLE_RESULT, NULL));
    inside.function->stored = type;
    if (!g_str_has_suffix(uw_syntax_type(node), "constructor_declaration"))
        uw_jvm_declare(at, name, uw_jvm_word(at, name), inside.function)->flags |=
            is_marked(at, node, "Override") ? UW_TERM_OVERRIDES : 0;
    else if (at.parent != NULL && !uw_syntax_has(body, "explicit_constructor_invocation"))
        call_parent(inside, name, UW_NO_NODE);
    lower_field(inside, node, "value");
    uw_jvm_lower(inside, body);
    return NULL;
}

/* A method keeps its declared type in `stored`; a lambda has none. */
static void give_back(UwJvmCode at, TSNode node, UwTerm *value)
{
    if (at.function != NULL && at.function->stored != NULL)
        uw_jvm_typed(at, node, at.function->stored, value);
    else if (at.function != NULL)
        uw_term_flow(value, uw_term_find(at.function, UW_ROLE_RESULT, NULL));
}

static UwTerm *lower_return(UwJvmCode at, TSNode node)
{
    give_back(at, node, uw_jvm_lower_last(at, node));
    return NULL;
}

static UwTerm *lower_lambda(UwJvmCode at, TSNode node)
{
    TSNode list = uw_syntax_field(node, "parameters"), body = uw_syntax_field(node, "body");
    at = uw_jvm_enter_function(at, node);
    at.handled = NULL; /* that depends on the interface */
    if (uw_syntax_is(list, "identifier"))
        uw_jvm_declare(at, list, uw_jvm_word(at, list),
                       uw_jvm_parameter(at, at.function, list, NULL));
    lower_parameters(at, at.function, list);
    UwTerm *value = uw_jvm_lower(at, body);
    give_back(at, body, uw_syntax_is(body, "block") ? NULL : value);
    return at.function;
}

static void inherit_all(UwJvmCode at, TSNode clause, bool is_abstract)
{
    UW_SYNTAX_EACH (type, uw_syntax_find(clause, "type_list"))
        uw_jvm_inherit(at, type, uw_jvm_lower(at, type), is_abstract);
}

static UwJvmCode extend(UwJvmCode at, UwJvmCode outside, TSNode type, bool is_abstract)
{
    if (ts_node_is_null(type))
        return at;
    at.parent =
        lower_class_name(outside, uw_syntax_is(type, "annotated_type") ? last_child(type) : type);
    at.base =
        uw_jvm_instance(at, last_name(type), at.parent, uw_syntax_find(type, "type_arguments"));
    uw_jvm_inherit(at, type, at.base, is_abstract);
    return at;
}

static UwTerm *lower_class(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name"), body = uw_syntax_field(node, "body");
    TSNode modifiers = uw_syntax_find(node, "modifiers"),
           parent = uw_syntax_child(uw_syntax_field(node, "superclass"), 0);
    bool is_abstract = uw_syntax_is(node, "interface_declaration") ||
                       uw_syntax_has(modifiers, "abstract") ||
                       uw_syntax_is(node, "enum_declaration");
    UwJvmCode inside = uw_jvm_enter_class(at, name);
    uw_jvm_declare(at, name, uw_jvm_word(at, name), inside.class);
    uw_jvm_lower(inside, modifiers);
    lower_field(inside, node, "type_parameters");
    inside = extend(inside, at, parent, is_abstract);
    inherit_all(inside, uw_syntax_field(node, "interfaces"), is_abstract);
    inherit_all(inside, uw_syntax_find(node, "extends_interfaces"), true);
    lower_parameters(inside, inside.class, uw_syntax_field(node, "parameters"));
    inside.handled = " ";
    if (inside.parent != NULL && !uw_syntax_has(body, "constructor_declaration"))
        call_parent(inside, last_name(parent), UW_NO_NODE);
    return uw_jvm_lower_all(inside, body);
}

static UwTerm *lower_enum_constant(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name");
    uw_jvm_lower(at, uw_syntax_find(node, "modifiers"));
    uw_jvm_declare(at, name, uw_jvm_word(at, name),
                   call(at, name, UW_ROLE_NEW, at.class, uw_syntax_field(node, "arguments")));
    return uw_jvm_lower_all(at, uw_syntax_field(node, "body"));
}

static UwTerm *lower_new(UwJvmCode at, TSNode node)
{
    TSNode type = uw_syntax_field(node, "type"), name = last_name(type),
           body = uw_syntax_find(node, "class_body");
    TSNode arguments = uw_syntax_field(node, "arguments"), outer = uw_syntax_child(node, 0);
    if (!ts_node_is_null(body)) {
        UwJvmCode inside = extend(uw_jvm_enter_class(at, name), at, type, false);
        at.parent = inside.parent;
        call_parent(at, name, arguments);
        uw_jvm_lower_all(inside, body);
        return inside.self;
    }
    bool is_inner = ts_node_start_byte(outer) == ts_node_start_byte(node);
    UwTerm *class = is_inner
                        ? uw_jvm_member(at, name, uw_jvm_lower(at, outer), uw_jvm_word(at, name), 0)
                        : lower_class_name(at, type);
    UwTerm *made = call(at, name, UW_ROLE_NEW, class, arguments);
    TSNode generics = uw_syntax_find(type, "type_arguments");
    return uw_jvm_join(at, name, made, uw_jvm_instance(at, name, NULL, generics));
}

static UwTerm *lower_new_array(UwJvmCode at, TSNode node)
{
    UW_SYNTAX_EACH (part, node)
        if (!ts_node_eq(part, uw_syntax_field(node, "type")))
            uw_jvm_lower(at, part);
    return uw_jvm_list(at, node, lower_field(at, node, "type"));
}

static UwTerm *lower_elements(UwJvmCode at, TSNode node)
{
    return uw_jvm_list(at, node, uw_jvm_lower_any(at, node));
}

static UwTerm *lower_index(UwJvmCode at, TSNode node)
{
    lower_field(at, node, "index");
    return uw_jvm_part(at, node, lower_field(at, node, "array"), UW_ROLE_ELEMENT);
}

static UwTerm *lower_this(UwJvmCode at, TSNode node)
{
    return uw_syntax_is(node, "this") || at.self == NULL
               ? at.self
               : uw_term_find(at.self, UW_ROLE_BASE, NULL);
}

static UwTerm *lower_access(UwJvmCode at, TSNode node)
{
    TSNode object = uw_syntax_field(node, "object"), name = uw_syntax_field(node, "field");
    if (uw_syntax_is(name, "this"))
        return uw_jvm_part(at, name, uw_jvm_lower(at, object), UW_ROLE_INSTANCE);
    const char *word = uw_jvm_word(at, name);
    UwTerm *class = uw_jvm_qualified(at, object, name);
    if (class != NULL && uw_jvm_is_class_name(word))
        return class;
    UwTerm *member = uw_jvm_member(at, name, uw_jvm_lower(at, object), word, 0);
    member->flags |= strcmp(word, "length") == 0 ? UW_TERM_FOLLOWED : 0;
    return uw_jvm_join(at, name, class, member);
}

static UwTerm *lower_invocation(UwJvmCode at, TSNode node)
{
    TSNode object = uw_syntax_field(node, "object"), name = uw_syntax_field(node, "name");
    TSNode arguments = uw_syntax_field(node, "arguments");
    lower_field(at, node, "type_arguments");
    if (ts_node_is_null(object)) {
        UwJvmCode outside = at;
        outside.scope = at.methods;
        return call(at, name, UW_ROLE_CALL, uw_jvm_lower_name(outside, name), arguments);
    }
    UwTerm *owner = uw_jvm_lower(at, object);
    if (!uw_syntax_is(object, "super") && uw_syntax_has(node, "super"))
        owner = uw_jvm_part(at, object, owner, UW_ROLE_INSTANCE);
    UwTerm *method = uw_jvm_member(at, name, owner, uw_jvm_word(at, name), 0);
    return uw_jvm_follow(at, name, method, call(at, name, UW_ROLE_CALL, method, arguments));
}

/* How many arguments it is called with is not seen. */
static UwTerm *lower_reference(UwJvmCode at, TSNode node)
{
    TSNode object = uw_syntax_child(node, 0), name = last_child(node);
    UwTerm *owner = uw_jvm_lower(at, object);
    if (owner != NULL && owner->name != NULL && uw_jvm_is_class_name(owner->name))
        owner = uw_jvm_part(at, object, owner, UW_ROLE_INSTANCE);
    at = uw_jvm_enter_function(at, node);
    if (!uw_syntax_has(node, "new")) {
        UwTerm *class = owner != NULL && owner->role == UW_ROLE_INSTANCE ? owner->of : NULL;
        UwTerm *method = uw_jvm_member(at, name, uw_jvm_join(at, name, owner, class),
                                       uw_jvm_word(at, name), class != NULL ? UW_TERM_FOLLOWED : 0);
        owner =
            uw_jvm_term(at, name, (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, UW_TERM_OPEN, .of = method});
    } else if (owner != NULL && owner->role == UW_ROLE_INSTANCE) {
        uw_jvm_term(at, object, (UwTerm){UW_TERM_CALL, UW_ROLE_NEW, UW_TERM_OPEN, .of = owner->of});
    }
    give_back(at, node, owner);
    return at.function;
}

static UwTerm *lower_assignment(UwJvmCode at, TSNode node)
{
    UwTerm *target = lower_field(at, node, "left"), *value = lower_field(at, node, "right");
    if (target != NULL && target->kind == UW_TERM_MEMBER)
        target->flags |= UW_TERM_OVERRIDES;
    return uw_jvm_typed(at, node, target, value);
}

static UwTerm *lower_cast(UwJvmCode at, TSNode node)
{
    TSNode value = uw_syntax_field(node, "value");
    UwTerm *given = uw_jvm_lower(at, value);
    return uw_jvm_typed(at, node, lower_field(at, node, "type"),
                        uw_syntax_is(value, "lambda_expression") ? given : NULL);
}

static UwTerm *lower_choice(UwJvmCode at, TSNode node)
{
    lower_field(at, node, "condition");
    return uw_jvm_join(at, node, lower_field(at, node, "consequence"),
                       lower_field(at, node, "alternative"));
}

/* A label names a constant of the subject's enum without saying so. */
static UwTerm *lower_switch(UwJvmCode at, TSNode node)
{
    UwTerm *subject = lower_field(at, node, "condition"),
           *result = uw_jvm_term(at, node, (UwTerm){UW_TERM_JOIN});
    at = uw_jvm_enter(at);
    bool has_default = false, has_pattern = false;
    UW_SYNTAX_EACH (group, uw_syntax_field(node, "body"))
        UW_SYNTAX_EACH (part, group) {
            if (uw_syntax_is(part, "switch_label")) {
                has_default |= uw_syntax_has(part, "default") ||
                               uw_syntax_equals(at.syntax, uw_syntax_child(part, 1), "default");
                has_pattern |= uw_syntax_has(part, "pattern");
            }
            UW_SYNTAX_EACH (label, uw_syntax_is(part, "switch_label") ? part : UW_NO_NODE)
                if (uw_syntax_is(label, "identifier"))
                    uw_jvm_member(at, label, subject, uw_jvm_word(at, label), UW_TERM_FOLLOWED);
            uw_term_flow(uw_jvm_lower(at, part), result);
        }
    /* A statement over constants may leave some out. */
    const char *around = has_default ? "" : uw_syntax_type(ts_node_parent(node));
    bool is_statement =
        g_strv_contains(UW_STRV("block", "constructor_body", "switch_block_statement_group"),
                        around) ||
        (g_str_has_suffix(around, "_statement") &&
         !g_strv_contains(UW_STRV("return_statement", "yield_statement", "throw_statement",
                                  "expression_statement"),
                          around));
    if (!has_default && (has_pattern || !is_statement))
        uw_jvm_exhaust(at, uw_syntax_field(node, "condition"), subject);
    return result;
}

static UwTerm *lower_annotation(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name");
    UwTerm *use = call(at, last_name(name), UW_ROLE_NEW, lower_class_name(at, name), UW_NO_NODE);
    use->keywords = uw_jvm_term(at, last_name(name), (UwTerm){UW_TERM_OBJECT});
    UW_SYNTAX_EACH (each, uw_syntax_field(node, "arguments")) {
        bool is_pair = uw_syntax_is(each, "element_value_pair");
        TSNode key = is_pair ? uw_syntax_field(each, "key") : each;
        UwTerm *value = uw_jvm_lower(at, is_pair ? uw_syntax_field(each, "value") : each);
        UwTerm *field =
            uw_term_field(use->keywords, UW_ROLE_VALUE, is_pair ? uw_jvm_word(at, key) : "value");
        field->flags |= UW_TERM_DECLARED | (is_pair ? 0 : UW_TERM_PINNED);
        field->span = uw_syntax_span(key);
        uw_term_flow(value, field);
    }
    return NULL;
}

/* Methods such as Mockito's `mock` give a value of the class that they are handed. */
static UwTerm *lower_class_literal(UwJvmCode at, TSNode node)
{
    uw_graph_escape(uw_jvm_lower_last(at, node));
    return NULL;
}

static UwTerm *lower_import(UwJvmCode at, TSNode node)
{
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(TSNode));
    for (TSNode name = uw_syntax_child(node, 0); !ts_node_is_null(name) && parts->len < 64;
         name = uw_syntax_field(name, "scope")) {
        TSNode last = last_child(name);
        g_array_prepend_val(parts, last);
    }
    uw_jvm_import(at, parts, uw_syntax_has(node, "asterisk"), UW_NO_NODE);
    return NULL;
}

static UwTerm *lower_literal(UwJvmCode at, TSNode node)
{
    const char *type = uw_syntax_type(node);
    return strcmp(type, "null_literal") == 0
               ? uw_jvm_term(at, node, (UwTerm){UW_TERM_NOTHING})
               : uw_jvm_literal(at, node,
                                *type == 'c'                   ? "char"
                                : *type == 't' || *type == 'f' ? "boolean"
                                                               : "number");
}

static UwTerm *lower_statement(UwJvmCode at, TSNode node)
{
    UwTerm *value = uw_jvm_lower_last(at, node);
    if (value != NULL && value->kind == UW_TERM_CALL)
        value->flags |= UW_TERM_DISCARDED;
    return value;
}

static UwTerm *lower_package(UwJvmCode at, TSNode node)
{
    UW_SYNTAX_EACH (part, node)
        if (g_str_has_suffix(uw_syntax_type(part), "annotation"))
            uw_jvm_lower(at, part);
    return NULL;
}

static const UwJvmRow rows[] = {
    {"annotated_type", uw_jvm_lower_last},
    {"annotation", lower_annotation},
    {"annotation_type_declaration", lower_class},
    {"annotation_type_element_declaration", lower_method},
    {"array_access", lower_index},
    {"array_creation_expression", lower_new_array},
    {"array_initializer", lower_elements},
    {"array_type", lower_array_type},
    {"assignment_expression", lower_assignment},
    {"binary_expression", uw_jvm_lower_all},
    {"block", uw_jvm_lower_block},
    {"break_statement", uw_jvm_skip},
    {"cast_expression", lower_cast},
    {"catch_clause", uw_jvm_lower_block},
    {"catch_formal_parameter", lower_pattern},
    {"catch_type", uw_jvm_lower_any},
    {"character_literal", lower_literal},
    {"class_declaration", lower_class},
    {"class_literal", lower_class_literal},
    {"compact_constructor_declaration", lower_method},
    {"constant_declaration", lower_variables},
    {"constructor_body", uw_jvm_lower_all},
    {"constructor_declaration", lower_method},
    {"continue_statement", uw_jvm_skip},
    {"decimal_floating_point_literal", lower_literal},
    {"decimal_integer_literal", lower_literal},
    {"enhanced_for_statement", lower_for_each},
    {"enum_constant", lower_enum_constant},
    {"enum_declaration", lower_class},
    {"explicit_constructor_invocation", lower_constructor_call},
    {"expression_statement", lower_statement},
    {"false", lower_literal},
    {"field_access", lower_access},
    {"field_declaration", lower_variables},
    {"for_statement", uw_jvm_lower_block},
    {"generic_type", lower_type},
    {"identifier", uw_jvm_lower_name},
    {"if_statement", uw_jvm_lower_all},
    {"import_declaration", lower_import},
    {"instanceof_expression", lower_pattern},
    {"interface_declaration", lower_class},
    {"lambda_expression", lower_lambda},
    {"local_variable_declaration", lower_variables},
    {"marker_annotation", lower_annotation},
    {"method_declaration", lower_method},
    {"method_invocation", lower_invocation},
    {"method_reference", lower_reference},
    {"null_literal", lower_literal},
    {"object_creation_expression", lower_new},
    {"package_declaration", lower_package},
    {"parenthesized_expression", uw_jvm_lower_last},
    {"record_declaration", lower_class},
    {"record_pattern_component", lower_pattern},
    {"resource", lower_resource},
    {"return_statement", lower_return},
    {"scoped_identifier", lower_class_name},
    {"scoped_type_identifier", lower_type},
    {"string_literal", uw_jvm_string},
    {"super", lower_this},
    {"switch_expression", lower_switch},
    {"switch_label", uw_jvm_lower_all},
    {"ternary_expression", lower_choice},
    {"this", lower_this},
    {"throw_statement", uw_jvm_lower_all},
    {"true", lower_literal},
    {"try_statement", lower_try},
    {"try_with_resources_statement", lower_try},
    {"type_identifier", lower_type},
    {"type_parameter", lower_type_parameter},
    {"type_pattern", lower_pattern},
    {"while_statement", uw_jvm_lower_all},
    {"wildcard", uw_jvm_lower_last},
    {0},
};

void uw_java_lower(const UwSyntax *syntax, UwGraph *graph)
{
    static UwJvmDialect java = {"", rows};
    TSNode package = uw_syntax_find(syntax->root, "package_declaration");
    uw_jvm_lower_all(uw_jvm_start(syntax, graph, &java, last_child(package)), syntax->root);
}

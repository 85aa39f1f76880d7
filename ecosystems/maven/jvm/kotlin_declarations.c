/* Lowers Kotlin's types and declarations. A type's node gives a value of that type. */
#include "ecosystems/maven/jvm/kotlin.h"
#include "ecosystems/maven/jvm/names.h"

#include <string.h>

static bool is_type(TSNode node)
{
    return g_str_has_suffix(uw_syntax_type(node), "_type");
}

static bool has_modifier(UwJvmCode at, TSNode node, const char *word)
{
    UW_SYNTAX_EACH (modifier, uw_syntax_find(node, "modifiers"))
        if (uw_syntax_equals(at.syntax, modifier, word))
            return true;
    return false;
}

/* Sets the last of the names, and its type arguments. */
static UwTerm *follow_names(UwJvmCode at, TSNode type, TSNode *name, TSNode *arguments)
{
    UwTerm *class = NULL;
    g_autoptr(GString) package = g_string_new(NULL);
    UW_SYNTAX_EACH (part, type) {
        if (!uw_syntax_is(part, "identifier")) {
            uw_jvm_lower(at, uw_syntax_is(part, "type_arguments") ? *arguments : part);
            *arguments = uw_syntax_is(part, "type_arguments") ? part : *arguments;
            continue;
        }
        const char *word = uw_jvm_word(at, *name = part);
        if (class == NULL && !g_ascii_isupper(*word)) {
            g_string_append_printf(package, "%s%s", package->len > 0 ? "." : "", word);
            continue;
        }
        if (class == NULL && package->len > 0)
            class = uw_jvm_term(
                at, type,
                (UwTerm){UW_TERM_IMPORT, .name = package->str, .detail = at.dialect->mode});
        class =
            class != NULL ? uw_jvm_member(at, part, class, word, 0) : uw_jvm_lower_name(at, part);
    }
    return class != NULL || ts_node_is_null(*name) ? class : uw_jvm_lower_name(at, *name);
}

UwTerm *uw_kotlin_class_of(UwJvmCode at, TSNode type)
{
    TSNode name = {0}, arguments = {0};
    UwTerm *class = follow_names(at, type, &name, &arguments);
    uw_jvm_lower(at, arguments);
    return class;
}

UwTerm *uw_kotlin_lower_type(UwJvmCode at, TSNode node)
{
    TSNode name = {0}, arguments = {0};
    UwTerm *class = follow_names(at, node, &name, &arguments);
    return uw_jvm_instance(at, name, class, arguments);
}

/* The type among the children, of a parameter or a variable. */
static UwTerm *declared_type(UwJvmCode at, TSNode node)
{
    UwTerm *type = NULL;
    UW_SYNTAX_EACH (part, node) {
        if (is_type(part))
            type = uw_jvm_lower(at, part);
        else if (uw_syntax_is(part, "modifiers") || uw_syntax_is(part, "annotation"))
            uw_jvm_lower(at, part);
    }
    return type;
}

UwTerm *uw_kotlin_lower_type_parameter(UwJvmCode at, TSNode node)
{
    uw_jvm_declare_type_variable(at, uw_syntax_find(node, "identifier"), declared_type(at, node));
    return NULL;
}

UwTerm *uw_kotlin_bind(UwJvmCode at, TSNode pattern, UwTerm *value)
{
    if (uw_syntax_is(pattern, "multi_variable_declaration")) {
        unsigned index = 0;
        uw_graph_escape(value);
        UW_SYNTAX_EACH (each, pattern) {
            g_autofree char *component = g_strdup_printf("component%u", ++index);
            uw_kotlin_bind(at, each, uw_kotlin_ask(at, each, value, component));
        }
        return NULL;
    }
    TSNode name = uw_syntax_find(pattern, "identifier");
    UwTerm *type = declared_type(at, pattern);
    return uw_jvm_declare(at, name, uw_jvm_word(at, name),
                          type != NULL ? uw_jvm_typed(at, name, type, value) : value);
}

/* Java calls the getter. */
static void add_getter(UwJvmCode at, UwTerm *property)
{
    g_autofree char *getter = uw_jvm_accessor("get", property->name);
    if (at.owner != NULL && strcmp(getter, property->name) != 0)
        uw_jvm_declare_getter(at, getter, property);
}

static UwTerm *lower_parameter(UwJvmCode at, UwTerm *function, TSNode node, bool is_rest)
{
    TSNode name = uw_syntax_find(node, "identifier");
    UwTerm *type = declared_type(at, node);
    UwTerm *parameter = uw_jvm_parameter(at, function, name, NULL);
    uw_term_name_parameter(function, uw_jvm_word(at, name), parameter);
    uw_term_name_parameter(function, UW_LAST_ARGUMENT, parameter);
    uw_jvm_typed(at, name, type, parameter);
    type = is_rest ? uw_jvm_list(at, name, type) : type;
    UwTerm *owner = g_steal_pointer(&at.owner);
    uw_jvm_declare(at, name, uw_jvm_word(at, name), type);
    at.owner = owner;
    if (uw_syntax_has(node, "val") || uw_syntax_has(node, "var")) {
        UwTerm *property = uw_jvm_declare(at, name, uw_jvm_word(at, name), type);
        property->flags |= has_modifier(at, node, "override") ? UW_TERM_OVERRIDES : 0;
        add_getter(at, property);
    }
    bool is_default = false;
    UW_SYNTAX_EACH (part, node) {
        uw_jvm_typed(at, part, type, is_default ? uw_jvm_lower(at, part) : NULL);
        is_default |= is_type(part);
    }
    return type;
}

static void lower_parameters(UwJvmCode at, UwTerm *function, TSNode list)
{
    UwTerm *type = NULL;
    bool is_rest = false;
    UW_SYNTAX_EACH (each, list) {
        if (g_str_has_suffix(uw_syntax_type(each), "parameter"))
            type = lower_parameter(at, function, each, is_rest || has_modifier(at, each, "vararg"));
        else
            uw_jvm_typed(at, each, type, uw_jvm_lower(at, each));
        is_rest = uw_syntax_is(each, "parameter_modifiers") &&
                  uw_text_find(at.syntax->text, uw_syntax_span(each), "vararg").end > 0;
    }
}

static UwJvmCode receive(UwJvmCode at, UwTerm *receiver)
{
    at.self = receiver;
    return uw_jvm_receive(at, receiver);
}

static UwTerm *lower_body(UwJvmCode at, TSNode body)
{
    UwTerm *value = uw_jvm_lower_last(at, body);
    return uw_syntax_has(body, "block") ? NULL : value;
}

static void delegate_constructor(UwJvmCode at, TSNode call)
{
    UwTerm *callee = uw_syntax_has(call, "super") ? at.parent : at.class;
    uw_kotlin_call(at, call, callee, uw_syntax_find(call, "value_arguments"))->flags |=
        UW_TERM_SUBCLASS;
}

UwTerm *uw_kotlin_lower_function(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name");
    UwJvmCode inside = uw_jvm_enter_function(at, ts_node_is_null(name) ? node : name);
    UwTerm *type = NULL, *value = NULL;
    bool is_past_parameters = false;
    inside.may_suspend = has_modifier(at, node, "suspend");
    UW_SYNTAX_EACH (part, node) {
        if (uw_syntax_is(part, "function_value_parameters"))
            lower_parameters(inside, inside.function, part);
        else if (is_type(part) && !is_past_parameters)
            inside = receive(inside, uw_jvm_lower(inside, part));
        else if (is_type(part))
            type = inside.function->stored = uw_jvm_lower(inside, part);
        else if (uw_syntax_is(part, "function_body"))
            value = lower_body(inside, part);
        else if (uw_syntax_is(part, "constructor_delegation_call"))
            delegate_constructor(inside, part);
        else if (!uw_syntax_is(part, "identifier"))
            uw_jvm_lower(inside, part);
        is_past_parameters |= uw_syntax_is(part, "function_value_parameters");
    }
    uw_term_flow(type != NULL ? uw_jvm_typed(at, name, type, value) : value,
                 uw_term_find(inside.function, UW_ROLE_RESULT, NULL));
    if (!ts_node_is_null(name))
        uw_jvm_declare(at, name, uw_jvm_word(at, name), inside.function)->flags |=
            has_modifier(at, node, "override") ? UW_TERM_OVERRIDES : 0;
    return inside.function;
}

/* What `by` makes a property give. */
static UwTerm *lower_delegate(UwJvmCode at, TSNode node)
{
    UwTerm *delegate = uw_jvm_lower_last(at, node);
    uw_graph_escape(delegate);
    UwTerm *method = uw_jvm_member(at, node, delegate, "getValue", UW_TERM_FOLLOWED);
    return uw_jvm_join(
        at, node, uw_jvm_part(at, node, delegate, UW_ROLE_ELEMENT),
        uw_jvm_term(at, node, (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, UW_TERM_OPEN, .of = method}));
}

UwTerm *uw_kotlin_lower_property(UwJvmCode at, TSNode node)
{
    UwJvmCode inside = uw_jvm_enter(at);
    TSNode pattern = {0}, setter = {0};
    UwTerm *value = NULL;
    UW_SYNTAX_EACH (part, node) {
        const char *type = uw_syntax_type(part);
        if (g_str_has_suffix(type, "variable_declaration"))
            pattern = part;
        else if (strcmp(type, "setter") == 0)
            setter = part;
        else if (is_type(part))
            inside = receive(inside, uw_jvm_lower(inside, part));
        else if (strcmp(type, "getter") == 0)
            value = uw_jvm_join(at, part, value,
                                lower_body(inside, uw_syntax_find(part, "function_body")));
        else if (strcmp(type, "property_delegate") == 0)
            value = lower_delegate(inside, part);
        else
            value = uw_jvm_lower(inside, part);
    }
    at.scope = at.next != NULL ? at.next : at.scope;
    UwTerm *property = uw_kotlin_bind(at, pattern, value);
    if (property == NULL)
        return NULL;
    property->flags |= has_modifier(at, node, "override") ? UW_TERM_OVERRIDES : 0;
    add_getter(at, property);
    if (uw_syntax_has(node, "getter") || uw_syntax_has(setter, "function_body")) {
        uw_jvm_declare(inside, node, "field", property);
        uw_jvm_declare(inside, setter, uw_jvm_word(at, uw_syntax_find(setter, "identifier")),
                       property);
        lower_body(inside, uw_syntax_find(setter, "function_body"));
    }
    return NULL;
}

UwTerm *uw_kotlin_lower_alias(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "type"), type = uw_syntax_find(node, "user_type");
    UwTerm *class = uw_kotlin_class_of(at, type);
    if (class == NULL)
        uw_graph_escape(declared_type(at, node));
    uw_jvm_declare(at, name, uw_jvm_word(at, name), class);
    return NULL;
}

/* `outside` is the place of the class, in which its bases are named. */
static UwJvmCode inherit(UwJvmCode at, UwJvmCode outside, TSNode specifiers, bool is_abstract)
{
    UW_SYNTAX_EACH (specifier, specifiers) {
        TSNode call = uw_syntax_find(specifier, "constructor_invocation");
        TSNode delegation = uw_syntax_find(specifier, "explicit_delegation");
        TSNode holder = !ts_node_is_null(call)         ? call
                        : !ts_node_is_null(delegation) ? delegation
                                                       : specifier;
        TSNode name = {0}, arguments = {0};
        UwTerm *class =
            follow_names(outside, uw_syntax_find(holder, "user_type"), &name, &arguments);
        if (class == NULL)
            uw_jvm_lower_all(at, holder);
        uw_jvm_inherit(at, name, uw_jvm_instance(at, name, class, arguments),
                       is_abstract || !ts_node_is_null(delegation));
        uw_scope_include(at.scope, class, false); /* for its companion's members */
        at.parent = uw_jvm_join(at, name, at.parent, class);
    }
    return at;
}

/* After the parameters, which the arguments name. */
static void call_bases(UwJvmCode at, UwJvmCode outside, TSNode specifiers)
{
    UW_SYNTAX_EACH (specifier, specifiers) {
        TSNode call = uw_syntax_find(specifier, "constructor_invocation");
        TSNode type = uw_syntax_find(call, "user_type");
        uw_jvm_lower(at, uw_syntax_child(uw_syntax_find(specifier, "explicit_delegation"), 1));
        if (!ts_node_is_null(type))
            uw_kotlin_call(at, type, uw_kotlin_class_of(outside, type),
                           uw_syntax_find(call, "value_arguments"))
                ->flags |= UW_TERM_SUBCLASS;
    }
}

UwTerm *uw_kotlin_lower_class(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name"),
           specifiers = uw_syntax_find(node, "delegation_specifiers");
    TSNode constructor = uw_syntax_find(node, "primary_constructor");
    bool is_companion = uw_syntax_is(node, "companion_object");
    UwJvmCode inside = uw_jvm_enter_class(at, !ts_node_is_null(name) ? name : node);
    if (!ts_node_is_null(name) || is_companion)
        uw_jvm_declare(at, name, ts_node_is_null(name) ? "Companion" : uw_jvm_word(at, name),
                       inside.class);
    if (is_companion && at.class != NULL) {
        uw_term_flow(inside.self, uw_term_field(at.class, UW_ROLE_BASE, NULL));
        uw_scope_include(at.scope, inside.self, false);
    } else if (uw_syntax_is(node, "object_declaration")) {
        uw_term_flow(inside.self, uw_term_field(inside.class, UW_ROLE_VALUE, "INSTANCE"));
    }
    uw_jvm_lower(inside, uw_syntax_find(node, "modifiers"));
    uw_jvm_lower(inside, uw_syntax_find(node, "type_parameters"));
    uw_jvm_lower(inside, uw_syntax_find(node, "type_constraints"));
    uw_jvm_lower(inside, uw_syntax_find(constructor, "modifiers"));
    inside = inherit(inside, at, specifiers,
                     uw_syntax_has(node, "interface") || has_modifier(at, node, "abstract") ||
                         has_modifier(at, node, "sealed") || has_modifier(at, node, "enum"));
    inside.base = uw_term_find(inside.self, UW_ROLE_BASE, NULL);
    lower_parameters(inside, inside.class, uw_syntax_find(constructor, "class_parameters"));
    call_bases(inside, at, specifiers);
    uw_jvm_lower_all(inside, uw_syntax_find(node, "class_body"));
    uw_jvm_lower_all(inside, uw_syntax_find(node, "enum_class_body"));
    return uw_syntax_is(node, "object_literal") ? inside.self : NULL;
}

UwTerm *uw_kotlin_lower_entry(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_find(node, "identifier");
    uw_jvm_lower(at, uw_syntax_find(node, "modifiers"));
    uw_jvm_declare(at, name, uw_jvm_word(at, name),
                   uw_kotlin_call(at, name, at.class, uw_syntax_find(node, "value_arguments")));
    return uw_jvm_lower_all(at, uw_syntax_find(node, "class_body"));
}

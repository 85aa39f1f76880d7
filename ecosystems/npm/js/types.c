/* TypeScript's types as shapes, and the classes and functions of both languages. */
#include "ecosystems/npm/js/reader.h"

#include <string.h>

static UwShapeId new_shape(UwJsPlace at, UwShapeKind kind)
{
    return uw_draft_shape(at.draft, kind, NULL, UW_DRAFT_DATA);
}

static UwShapeId field_type(UwJsPlace at, TSNode node, const char *field)
{
    return uw_js_type(at, uw_syntax_field(node, field));
}

UwShapeId uw_js_container(UwJsPlace at, const char *ambient, UwMemberRole role, UwShapeId content)
{
    UwShapeId container = new_shape(at, UW_SHAPE_OBJECT);
    uw_draft_link(at.draft, container, role, content);
    if (ambient != NULL)
        uw_draft_link(at.draft, container, UW_ROLE_BASE, uw_js_leaf(at, UW_SHAPE_AMBIENT, ambient));
    return container;
}

/* Puts the type variables of `node` on `owner`, and in scope for the place that is returned. */
static UwJsPlace with_variables(UwJsPlace at, TSNode node, UwShapeId owner, UwJsVariable *scope)
{
    *scope = (UwJsVariable){owner, at.variables};
    TSNode parameters = uw_syntax_field(node, "type_parameters");
    at.variables = ts_node_is_null(parameters) ? at.variables : scope;
    bool is_inferred = !ts_node_is_null(uw_syntax_field(node, "parameters"));
    UW_SYNTAX_EACH (parameter, parameters) {
        TSNode bound = uw_syntax_field(parameter, "constraint");
        TSNode preset = uw_syntax_field(parameter, "value");
        g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(parameter, "name"));
        UwShapeId usual = uw_js_type(at, is_inferred || ts_node_is_null(preset) ? bound : preset);
        UwShapeId variable = uw_draft_shape(at.draft, UW_SHAPE_VARIABLE, name, usual);
        uw_draft_link(at.draft, owner, UW_ROLE_VARIABLE, variable);
        uw_js_remember(at, owner, name != NULL ? name : "", variable);
    }
    return at;
}

static UwShapeId read_signature(UwJsPlace at, TSNode node, UwShapeId instance)
{
    if (!at.is_typed)
        return uw_js_plain_signature(at, node, instance);
    UwShapeId signature = new_shape(at, UW_SHAPE_SIGNATURE);
    UwJsVariable scope;
    at = with_variables(at, node, signature, &scope);
    g_autoptr(GArray) parameters = uw_js_parameters(node);
    for (size_t i = 0; i < parameters->len; i++) {
        TSNode parameter = g_array_index(parameters, TSNode, i);
        TSNode pattern = uw_js_parameter_pattern(parameter);
        g_autofree char *name =
            uw_syntax_is(pattern, "identifier") ? uw_syntax_text(at.syntax, pattern) : NULL;
        UwDraftMember member = {UW_ROLE_PARAMETER, .shape = field_type(at, parameter, "type"),
                                .note = name};
        if (uw_syntax_is(parameter, "optional_parameter"))
            member.flags = UW_MEMBER_OPTIONAL;
        if (uw_syntax_is(pattern, "rest_pattern")) {
            member.flags = UW_MEMBER_REST;
            member.shape =
                uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_ELEMENT, NULL, member.shape);
        }
        uw_draft_add(at.draft, signature, member);
    }
    bool constructs = uw_syntax_is_any(node, UW_STRV("construct_signature", "constructor_type"));
    uw_draft_link(at.draft, signature, UW_ROLE_RESULT,
                  field_type(at, node, constructs ? "type" : "return_type"));
    return signature;
}

void uw_js_read_function(UwJsPlace at, TSNode node, TSNode statement, UwShapeId object)
{
    bool constructs =
        !at.is_typed && !uw_syntax_has(node, "async") &&
        uw_syntax_is_any(node, UW_STRV("function_declaration", "function_expression"));
    UwShapeId signature = read_signature(at, node, constructs ? uw_js_instance(at, object) : 0);
    uw_js_add(at, object, statement, (UwDraftMember){UW_ROLE_CALL, .shape = signature});
    if (constructs)
        uw_draft_link(at.draft, object, UW_ROLE_NEW, signature);
}

/* What a field, a method or an accessor gives. */
static UwShapeId member_shape(UwJsPlace at, TSNode member, UwShapeId owner)
{
    if (ts_node_is_null(uw_syntax_field(member, "parameters")))
        return at.is_typed ? field_type(at, member, "type")
                           : uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL);
    if (uw_syntax_has(member, "set"))
        return at.is_typed
                   ? field_type(at, uw_syntax_child(uw_syntax_field(member, "parameters"), 0),
                                "type")
                   : uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL);
    UwShapeId signature = read_signature(at, member, owner);
    if (uw_syntax_has(member, "get"))
        return uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_RESULT, NULL, signature);
    UwShapeId method = new_shape(at, UW_SHAPE_OBJECT);
    uw_js_add(at, method, member, (UwDraftMember){UW_ROLE_CALL, .shape = signature});
    return method;
}

/* `{[K in keyof T]: T[K]}` keeps T's members. Other keys cannot be listed. */
static void read_mapped(UwJsPlace at, TSNode member, TSNode clause, UwShapeId owner)
{
    TSNode keys = uw_syntax_field(clause, "type");
    g_autofree char *key = uw_syntax_text(at.syntax, uw_syntax_field(clause, "name"));
    g_autofree char *source = uw_syntax_text(at.syntax, uw_syntax_child(keys, 0));
    g_autofree char *same = g_strdup_printf("%s[%s]", source ? source : "", key ? key : "");
    if (!uw_syntax_is(keys, "index_type_query") || uw_syntax_has(clause, "as") ||
        !uw_syntax_equals(at.syntax, uw_syntax_child(uw_syntax_field(member, "type"), 0), same)) {
        uw_js_mark_open(at, owner, "maps it from another type");
        return;
    }
    uw_draft_link(at.draft, owner, UW_ROLE_BASE,
                  uw_draft_leaf(at.draft, UW_SHAPE_PARTIAL, UW_ROLE_VALUE, NULL,
                                uw_js_type(at, uw_syntax_child(keys, 0))));
}

/* `class` is 0 for an interface. Returns whether there is a constructor. */
static bool read_members(UwJsPlace at, TSNode body, UwShapeId instance, UwShapeId class)
{
    bool has_constructor = false;
    if (!ts_node_is_null(body) && ts_node_has_error(body))
        uw_js_mark_open(at, instance, "does not parse");
    UW_SYNTAX_EACH (member, body) {
        UwShapeId owner = class != 0 && uw_syntax_has(member, "static") ? class : instance;
        g_autofree char *name = uw_js_key(at.syntax, uw_js_member_name(member));
        TSNode mapped = uw_syntax_find(member, "mapped_type_clause");
        UwDraftMember added = {UW_ROLE_VALUE};
        if (!ts_node_is_null(mapped)) {
            read_mapped(at, member, mapped, owner);
            continue;
        }
        if (uw_syntax_is(member, "index_signature")) {
            added = (UwDraftMember){UW_ROLE_INDEX, .shape = field_type(at, member, "type")};
        } else if (uw_syntax_is_any(member, UW_STRV("call_signature", "construct_signature"))) {
            added.role = uw_syntax_is(member, "call_signature") ? UW_ROLE_CALL : UW_ROLE_NEW;
            added.shape = read_signature(at, member, 0);
        } else if (class != 0 && g_strcmp0(name, "constructor") == 0) {
            added = (UwDraftMember){UW_ROLE_NEW, .shape = read_signature(at, member, instance)};
            has_constructor = true;
            owner = class;
        } else if (name == NULL || *name == '#' ||
                   uw_syntax_has(uw_syntax_find(member, "accessibility_modifier"), "private")) {
            continue;
        } else {
            added = (UwDraftMember){UW_ROLE_VALUE, name, member_shape(at, member, owner),
                                    uw_syntax_has(member, "?") ? UW_MEMBER_OPTIONAL : 0};
        }
        uw_js_add(at, owner, member, added);
    }
    return has_constructor;
}

static UwShapeId apply(UwJsPlace at, UwShapeId generic, TSNode arguments)
{
    if (ts_node_is_null(arguments))
        return generic;
    UwShapeId applied = uw_draft_shape(at.draft, UW_SHAPE_APPLY, NULL, generic);
    UW_SYNTAX_EACH (argument, arguments)
        uw_draft_link(at.draft, applied, UW_ROLE_ARGUMENT, uw_js_type(at, argument));
    return applied;
}

void uw_js_read_class(UwJsPlace at, TSNode node, UwShapeId object)
{
    UwShapeId instance = uw_js_instance(at, object);
    UwJsVariable scope;
    at = with_variables(at, node, instance, &scope);
    TSNode parent = uw_js_superclass(node);
    if (!ts_node_is_null(parent)) {
        TSNode clause = uw_syntax_find(uw_syntax_find(node, "class_heritage"), "extends_clause");
        UwShapeId base =
            at.is_typed ? uw_js_reference(at, parent, UW_ROLE_VALUE) : uw_js_value(at, parent);
        uw_draft_link(at.draft, object, UW_ROLE_BASE, base);
        base = uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_INSTANCE, NULL, base);
        TSNode arguments = uw_syntax_field(clause, "type_arguments");
        uw_draft_link(at.draft, instance, UW_ROLE_BASE,
                      at.is_typed && uw_syntax_equals(at.syntax, parent, "Promise")
                          ? uw_js_container(at, "Promise", UW_ROLE_AWAITED,
                                            uw_js_type(at, uw_syntax_child(arguments, 0)))
                          : apply(at, base, arguments));
    }
    if (!read_members(at, uw_syntax_field(node, "body"), instance, object) &&
        ts_node_is_null(parent))
        uw_draft_link(at.draft, object, UW_ROLE_NEW, new_shape(at, UW_SHAPE_SIGNATURE));
}

UwShapeId uw_js_declared_type(UwJsPlace at, TSNode declaration)
{
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(declaration, "name"));
    TSNode value = uw_syntax_field(declaration, "value");
    bool is_object = ts_node_is_null(value) || uw_syntax_is(value, "object_type");
    UwShapeId type =
        uw_draft_shape(at.draft, is_object ? UW_SHAPE_OBJECT : UW_SHAPE_UNION, name, UW_DRAFT_DATA);
    UwJsVariable scope;
    at = with_variables(at, declaration, type, &scope);
    UW_SYNTAX_EACH (base, uw_syntax_find(declaration, "extends_type_clause"))
        uw_draft_link(at.draft, type, UW_ROLE_BASE, uw_js_type(at, base));
    if (is_object)
        read_members(at, ts_node_is_null(value) ? uw_syntax_field(declaration, "body") : value,
                     type, 0);
    else
        uw_draft_link(at.draft, type, UW_ROLE_BASE, uw_js_type(at, value));
    return type;
}

UwShapeId uw_js_reference(UwJsPlace at, TSNode node, UwMemberRole role)
{
    g_autofree char *specifier = uw_js_imported_type(at.syntax, node);
    if (specifier != NULL)
        return uw_js_load(at, specifier, UW_JS_IMPORT);
    bool is_simple = uw_syntax_is_any(node, UW_STRV("identifier", "type_identifier"));
    bool is_dotted = uw_syntax_is_any(
        node, UW_STRV("nested_type_identifier", "nested_identifier", "member_expression"));
    if ((!is_simple && !is_dotted) || at.depth++ > UW_JS_DEPTH_LIMIT)
        return uw_js_leaf(at, UW_SHAPE_OPEN, "its type is computed");
    g_autofree char *name = uw_syntax_text(at.syntax, is_simple ? node : uw_syntax_child(node, 1));
    if (is_dotted)
        return uw_draft_leaf(at.draft, UW_SHAPE_PATH, role, name,
                             uw_js_reference(at, uw_syntax_child(node, 0),
                                             role == UW_ROLE_VALUE ? role : UW_ROLE_QUALIFIER));
    UwShapeId variable = role == UW_ROLE_TYPE ? uw_js_recall_variable(at, name) : 0;
    return variable != 0 ? variable : uw_draft_leaf(at.draft, UW_SHAPE_NAME, role, name, at.scope);
}

static UwShapeId read_record(UwJsPlace at, TSNode arguments)
{
    UwShapeId record =
        uw_js_container(at, NULL, UW_ROLE_INDEX, uw_js_type(at, uw_syntax_child(arguments, 1)));
    if (!uw_syntax_is_any(uw_syntax_child(arguments, 0), UW_STRV("predefined_type")))
        uw_draft_link(at.draft, record, UW_ROLE_ARGUMENT,
                      uw_js_type(at, uw_syntax_child(arguments, 0)));
    return record;
}

static UwShapeId read_generic(UwJsPlace at, TSNode node)
{
    /* TypeScript's own. A PATH takes its argument's `role`, and an OBJECT holds it in that role. */
    static const struct {
        const char *name;
        UwShapeKind kind;
        UwMemberRole role;
    } utilities[] = {
        {"Array", UW_SHAPE_OBJECT, UW_ROLE_ELEMENT},
        {"ReadonlyArray", UW_SHAPE_OBJECT, UW_ROLE_ELEMENT},
        {"Iterable", UW_SHAPE_OBJECT, UW_ROLE_ELEMENT},
        {"AsyncIterable", UW_SHAPE_OBJECT, UW_ROLE_ELEMENT},
        {"AsyncGenerator", UW_SHAPE_OBJECT, UW_ROLE_ELEMENT},
        {"Promise", UW_SHAPE_OBJECT, UW_ROLE_AWAITED},
        {"PromiseLike", UW_SHAPE_OBJECT, UW_ROLE_AWAITED},
        {"InstanceType", UW_SHAPE_PATH, UW_ROLE_INSTANCE},
        {"ReturnType", UW_SHAPE_PATH, UW_ROLE_RESULT},
        {"Parameters", UW_SHAPE_OPEN},
        {"ConstructorParameters", UW_SHAPE_OPEN},
        {"Awaited", UW_SHAPE_OPEN},
        {"Extract", UW_SHAPE_OPEN},
        {"Exclude", UW_SHAPE_UNION},
        {"Partial", UW_SHAPE_PARTIAL},
        {"Omit", UW_SHAPE_OMIT},
        {"Pick", UW_SHAPE_PICK},
        {"Readonly", UW_SHAPE_UNION},
        {"Required", UW_SHAPE_UNION},
        {"NonNullable", UW_SHAPE_UNION},
        {"NoInfer", UW_SHAPE_UNION},
    };
    TSNode name = uw_syntax_field(node, "name"),
           arguments = uw_syntax_field(node, "type_arguments");
    if (uw_syntax_equals(at.syntax, name, "Record"))
        return read_record(at, arguments);
    for (size_t i = 0; i < G_N_ELEMENTS(utilities); i++) {
        if (!uw_syntax_equals(at.syntax, name, utilities[i].name))
            continue;
        UwShapeId first = uw_js_type(at, uw_syntax_child(arguments, 0));
        if (utilities[i].role == UW_ROLE_RESULT)
            first = uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_CALL, NULL, first);
        if (utilities[i].kind == UW_SHAPE_UNION || utilities[i].kind == UW_SHAPE_OPEN)
            return utilities[i].kind == UW_SHAPE_UNION
                       ? first
                       : uw_js_leaf(at, UW_SHAPE_OPEN, "its type is computed");
        if (utilities[i].kind == UW_SHAPE_OBJECT)
            return uw_js_container(at, utilities[i].name, utilities[i].role, first);
        if (utilities[i].kind == UW_SHAPE_PATH)
            return uw_draft_leaf(at.draft, UW_SHAPE_PATH, utilities[i].role, NULL, first);
        UwShapeId filter = uw_draft_shape(at.draft, utilities[i].kind, NULL, first);
        uw_draft_link(at.draft, filter, UW_ROLE_ARGUMENT,
                      uw_js_type(at, uw_syntax_child(arguments, 1)));
        return filter;
    }
    return apply(at, uw_js_reference(at, name, UW_ROLE_TYPE), arguments);
}

/* A long union nests to the left, deeper than recursion should go. */
static UwShapeId read_combination(UwJsPlace at, TSNode node)
{
    const char *type = uw_syntax_type(node);
    UwShapeId all =
        new_shape(at, uw_syntax_is(node, "intersection_type") ? UW_SHAPE_OBJECT : UW_SHAPE_UNION);
    while (!ts_node_is_null(node)) {
        TSNode left = {0};
        UW_SYNTAX_EACH (part, node) {
            if (ts_node_is_null(left) && uw_syntax_is(part, type) &&
                !uw_syntax_is(part, "tuple_type"))
                left = part;
            else
                uw_draft_link(at.draft, all, UW_ROLE_BASE, uw_js_type(at, part));
        }
        node = left;
    }
    return all;
}

static UwShapeId read_list(UwJsPlace at, TSNode node)
{
    return uw_js_container(at, "Array", UW_ROLE_ELEMENT,
                           uw_syntax_is(node, "array_type")
                               ? uw_js_type(at, uw_syntax_child(node, 0))
                               : read_combination(at, node));
}

static UwShapeId read_conditional(UwJsPlace at, TSNode node)
{
    UwShapeId either = new_shape(at, UW_SHAPE_UNION);
    g_autofree char *test = uw_syntax_text(at.syntax, uw_syntax_field(node, "right"));
    if (test != NULL && strstr(test, "infer ") != NULL)
        return uw_js_leaf(at, UW_SHAPE_OPEN, "its type is inferred from another");
    uw_draft_link(at.draft, either, UW_ROLE_BASE, field_type(at, node, "consequence"));
    uw_draft_link(at.draft, either, UW_ROLE_BASE, field_type(at, node, "alternative"));
    return either;
}

static UwShapeId read_lookup(UwJsPlace at, TSNode node)
{
    TSNode index = uw_syntax_child(node, 1);
    g_autofree char *key = uw_js_string(at.syntax, uw_syntax_child(index, 0));
    if (!uw_syntax_equals(at.syntax, index, "number") &&
        (key == NULL || !uw_syntax_is(index, "literal_type")))
        return uw_js_leaf(at, UW_SHAPE_OPEN, "its type is computed");
    return uw_draft_leaf(at.draft, UW_SHAPE_PATH, key != NULL ? UW_ROLE_VALUE : UW_ROLE_ELEMENT,
                         key, uw_js_type(at, uw_syntax_child(node, 0)));
}

static UwShapeId read_predefined(UwJsPlace at, TSNode node)
{
    g_autofree char *name = uw_syntax_text(at.syntax, node);
    if (g_strv_contains(UW_STRV("any", "unknown", "object"), name))
        return UW_DRAFT_DATA;
    return strcmp(name, "never") == 0 ? new_shape(at, UW_SHAPE_UNION)
                                      : uw_js_leaf(at, UW_SHAPE_PRIMITIVE, name);
}

static UwShapeId read_object(UwJsPlace at, TSNode node)
{
    UwShapeId object = new_shape(at, UW_SHAPE_OBJECT);
    if (uw_syntax_is(node, "object_type"))
        read_members(at, node, object, 0);
    else
        uw_draft_link(at.draft, object,
                      uw_syntax_is(node, "function_type") ? UW_ROLE_CALL : UW_ROLE_NEW,
                      read_signature(at, node, 0));
    return object;
}

static UwShapeId read_inner(UwJsPlace at, TSNode node)
{
    return uw_js_type(at, uw_syntax_child(node, 0));
}

static UwShapeId read_query(UwJsPlace at, TSNode node)
{
    return uw_js_reference(at, uw_syntax_child(node, 0), UW_ROLE_VALUE);
}

UwShapeId uw_js_type(UwJsPlace at, TSNode node)
{
    static const struct {
        const char *type;
        UwShapeId (*read)(UwJsPlace at, TSNode node);
        const char *primitive;
    } readers[] = {
        {"type_annotation", read_inner},
        {"predefined_type", read_predefined},
        {"generic_type", read_generic},
        {"union_type", read_combination},
        {"intersection_type", read_combination},
        {"literal_type", read_inner},
        {"array_type", read_list},
        {"tuple_type", read_list},
        {"object_type", read_object},
        {"function_type", read_object},
        {"constructor_type", read_object},
        {"parenthesized_type", read_inner},
        {"readonly_type", read_inner},
        {"optional_type", read_inner},
        {"constraint", read_inner},
        {"default_type", read_inner},
        {"conditional_type", read_conditional},
        {"lookup_type", read_lookup},
        {"type_query", read_query},
        {"null", .primitive = "null"},
        {"undefined", .primitive = "undefined"},
        {"number", .primitive = "number"},
        {"unary_expression", .primitive = "number"},
        {"true", .primitive = "boolean"},
        {"false", .primitive = "boolean"},
        {"type_predicate_annotation", .primitive = "boolean"},
        {"type_predicate", .primitive = "boolean"},
        {"asserts_annotation", .primitive = "void"},
        {"template_literal_type", .primitive = "string"},
    };
    if (ts_node_is_null(node))
        return UW_DRAFT_DATA;
    if (at.depth++ > UW_JS_DEPTH_LIMIT)
        return uw_js_leaf(at, UW_SHAPE_OPEN, "its type nests too deeply");
    const char *type = uw_syntax_type(node);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (strcmp(type, readers[i].type) == 0)
            return readers[i].read != NULL
                       ? readers[i].read(at, node)
                       : uw_js_leaf(at, UW_SHAPE_PRIMITIVE, readers[i].primitive);
    if (strcmp(type, "this_type") == 0)
        return uw_js_leaf(at, UW_SHAPE_SELF, NULL);
    g_autofree char *literal = uw_js_string(at.syntax, node);
    return literal != NULL ? uw_js_leaf(at, UW_SHAPE_LITERAL, literal)
                           : uw_js_reference(at, node, UW_ROLE_TYPE);
}

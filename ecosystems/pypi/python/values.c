/* What a binding or an expression is, as far as code without annotations shows it. */
#include "ecosystems/pypi/python/reader.h"

#include <string.h>

#define ALTERNATIVE_LIMIT 8

static UwShapeId outside_shape(const UwPyBinding *binding)
{
    UwPyReader *reader = binding->at.reader;
    g_autofree char *top = g_ascii_strdown(binding->module, (gssize)strcspn(binding->module, "."));
    const char *requirement = g_hash_table_lookup(reader->requirements, top);
    const char *dot = strrchr(binding->member, '.');
    /* These two stand in for the standard library. */
    if (requirement == NULL || g_strv_contains(UW_STRV("typing_extensions", "six"), top))
        return uw_py_leaf(reader, UW_SHAPE_AMBIENT, dot != NULL ? dot + 1 : binding->member);
    /* Each key costs a reading, so it goes only as far as the member's owner, which may be a module
     * that must be asked for. */
    int length = dot != NULL ? (int)(dot - binding->member) : 0;
    g_autofree char *key = g_strdup_printf("%s%s%.*s", binding->module, dot != NULL ? ":" : "",
                                           length, binding->member);
    UwShapeId owner = uw_draft_leaf(reader->draft, UW_SHAPE_FOREIGN, UW_ROLE_VALUE, key,
                                    uw_py_leaf(reader, UW_SHAPE_LITERAL, requirement));
    return *binding->member != '\0'
               ? uw_py_path(reader, owner, UW_ROLE_VALUE, dot != NULL ? dot + 1 : binding->member)
               : owner;
}

static UwShapeId call_value(UwPyPlace at, TSNode call)
{
    UwPyReader *reader = at.reader;
    TSNode function = uw_syntax_field(call, "function");
    const char *receiver = uw_py_primitive(at.syntax, uw_syntax_field(function, "object"));
    if (receiver != NULL && uw_py_is_named(at.syntax, function, UW_STRV("join", "format")))
        return uw_py_leaf(reader, UW_SHAPE_PRIMITIVE, receiver);
    UwPyBinding *callee = uw_py_resolve(at, function);
    if (callee != NULL && callee->kind == UW_PY_CLASS)
        return uw_py_instance(callee);
    if (callee != NULL && callee->kind == UW_PY_FUNCTION && !uw_py_is_property(callee))
        return uw_py_result(callee);
    if (callee != NULL && callee->kind == UW_PY_OUTSIDE) {
        if (uw_py_is_named(at.syntax, function, UW_STRV("cast")))
            return uw_py_type(at, uw_py_argument(call, 0));
        if (uw_py_is_named(at.syntax, function, UW_STRV("staticmethod")))
            return uw_py_value(at, uw_py_argument(call, 0));
        if (g_strv_contains(UW_STRV("str", "int", "float", "bool", "bytes"), callee->member))
            return uw_py_type_of(callee);
    }
    return uw_py_path(reader, uw_py_value(at, function), UW_ROLE_RESULT, NULL);
}

static UwShapeId read_value(UwPyPlace at, TSNode node)
{
    UwPyReader *reader = at.reader;
    const char *primitive = uw_py_primitive(at.syntax, node);
    if (primitive != NULL || uw_syntax_is_any(node, UW_STRV("not_operator", "none")))
        return uw_py_leaf(reader, UW_SHAPE_PRIMITIVE,
                          primitive
                              ?: uw_syntax_is(node, "none") ? "null"
                                                            : "boolean");
    if (uw_syntax_is(node, "call"))
        return call_value(at, node);
    if (uw_syntax_is(node, "parenthesized_expression"))
        return uw_py_value(at, uw_syntax_child(node, 0));
    if (uw_syntax_is_any(node, UW_STRV("boolean_operator", "conditional_expression")))
        return uw_py_either(
            reader, uw_py_value(at, uw_syntax_child(node, 0)),
            uw_py_value(at, uw_syntax_child(node, uw_syntax_is(node, "boolean_operator") ? 1 : 2)));
    if (uw_syntax_is_any(node,
                         UW_STRV("list", "list_comprehension", "tuple", "set", "expression_list")))
        return uw_py_holder(reader, "list", UW_ROLE_ELEMENT, reader->untyped);
    if (uw_syntax_is_any(node, UW_STRV("dictionary", "dictionary_comprehension")))
        return uw_py_holder(reader, "dict", UW_ROLE_ELEMENT, reader->untyped);
    UwPyBinding *binding = uw_py_resolve(at, node);
    if (binding != NULL)
        return uw_py_shape(binding);
    if (!uw_syntax_is(node, "attribute"))
        return reader->untyped;
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(node, "attribute"));
    UwShapeId object = uw_py_value(at, uw_syntax_field(node, "object"));
    return object != reader->untyped ? uw_py_path(reader, object, UW_ROLE_VALUE, name) : object;
}

UwShapeId uw_py_value(UwPyPlace at, TSNode node)
{
    if (!uw_py_descend(at.reader))
        return at.reader->untyped;
    UwShapeId value = read_value(at, node);
    at.reader->depth--;
    return value;
}

static bool is_type_alias(const UwPyBinding *binding)
{
    if (!ts_node_is_null(binding->type))
        return uw_py_is_named(binding->at.syntax, binding->type, UW_STRV("TypeAlias"));
    if (binding->at.scope->outer != NULL)
        return false;
    TSNode node = binding->node;
    if (uw_syntax_is(node, "call"))
        return uw_py_is_named(binding->at.syntax, node,
                              UW_STRV("NewType", "TypeAliasType", "TypeVar"));
    const UwPyBinding *generic = uw_syntax_is(node, "subscript")
                                     ? uw_py_resolve(binding->at, uw_syntax_child(node, 0))
                                     : NULL;
    return uw_syntax_is(node, "type") || (generic != NULL && generic->kind == UW_PY_OUTSIDE &&
                                          strcmp(generic->member, "environ") != 0);
}

static UwShapeId entered_shape(const UwPyBinding *binding)
{
    UwPyReader *reader = binding->at.reader;
    UwShapeId method =
        uw_py_path(reader, uw_py_value(binding->at, binding->node), UW_ROLE_VALUE, "__enter__");
    return uw_py_path(reader, method, UW_ROLE_RESULT, NULL);
}

/* A variable is any of its values. `None` only says that the value comes later, and a copy from
 * another instance says nothing new. */
static UwShapeId variable_shape(const UwPyBinding *binding)
{
    UwPyReader *reader = binding->at.reader;
    if (!ts_node_is_null(binding->type) &&
        !uw_py_is_named(binding->at.syntax, uw_syntax_child(binding->type, 0), UW_STRV("Final")))
        return uw_py_type(binding->at, binding->type);
    if (ts_node_is_null(binding->node) || uw_syntax_is(binding->node, "ellipsis"))
        return ts_node_is_null(binding->type) ? reader->untyped
                                              : uw_py_type(binding->at, binding->type);
    UwShapeId shape = reader->untyped;
    unsigned count = 0;
    for (const UwPyBinding *each = binding; each != NULL; each = each->other) {
        bool is_copy = uw_syntax_is(each->node, "attribute") && binding->other != NULL &&
                       each->is_attribute &&
                       uw_py_is_named(each->at.syntax, each->node, UW_STRV(binding->name));
        if (uw_syntax_is(each->node, "none") || is_copy)
            continue;
        if (count == ALTERNATIVE_LIMIT)
            return reader->untyped;
        UwShapeId value =
            each->kind == UW_PY_ENTERED ? entered_shape(each) : uw_py_value(each->at, each->node);
        shape = count++ == 0 ? value : uw_py_either(reader, shape, value);
    }
    return shape;
}

static UwShapeId receiver_shape(const UwPyBinding *binding)
{
    UwPyBinding *class = uw_py_class_at(binding->at);
    const UwPyBinding *method = binding->at.scope->owner;
    if (uw_py_is_decorated(method, UW_STRV("classmethod")) || strcmp(method->name, "__new__") == 0)
        return uw_py_shape(class);
    return uw_py_self(binding->at);
}

UwShapeId uw_py_shape(UwPyBinding *binding)
{
    binding = uw_py_follow(binding);
    UwPyReader *reader = binding->at.reader;
    if (binding->shape != UW_DRAFT_DATA || binding->is_busy)
        return binding->shape != UW_DRAFT_DATA ? binding->shape : reader->untyped;
    if (uw_py_is_property(binding))
        return uw_py_result(binding);
    if (binding->kind == UW_PY_UNSEEN)
        return uw_py_leaf(reader, UW_SHAPE_OPEN, binding->member);
    if (binding->kind == UW_PY_OUTSIDE)
        return outside_shape(binding);
    if (binding->kind == UW_PY_RECEIVER)
        return receiver_shape(binding);
    if (binding->kind != UW_PY_VALUE && binding->kind != UW_PY_ENTERED) {
        g_queue_push_tail(&reader->pending, binding);
        return binding->shape = uw_draft_shape(reader->draft, UW_SHAPE_OBJECT,
                                               binding->kind == UW_PY_CLASS ? binding->name : NULL,
                                               UW_DRAFT_DATA);
    }
    if (is_type_alias(binding))
        return binding->shape =
                   uw_py_holder(reader, "type", UW_ROLE_INSTANCE, uw_py_type_of(binding));
    binding->is_busy = true;
    binding->shape = variable_shape(binding);
    binding->is_busy = false;
    return binding->shape;
}

/* What the text of a function without types tells: its parameters, the options that it reads, what
 * it stores in `this` and what it returns. */
#include "ecosystems/npm/js/reader.h"

#include <string.h>

typedef struct {
    UwShapeId locals, instance;
    UwShapeId parameters; /* in `known`: each named parameter's object */
    GArray *returns;      /* TSNode */
    bool reads_arguments;
} Body;

static void add_untyped(UwJsPlace at, UwShapeId owner, const char *name)
{
    if (owner == 0 || name == NULL || *name == '#' || uw_js_recall(at, owner, name) != 0)
        return;
    UwShapeId untyped = uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL);
    uw_js_remember(at, owner, name, untyped);
    uw_draft_add(at.draft, owner,
                 (UwDraftMember){UW_ROLE_VALUE, name, untyped, UW_MEMBER_OPTIONAL});
}

/* Hides whatever the pattern's names mean outside the function. */
static void shadow(UwJsPlace at, const Body *body, TSNode pattern)
{
    uw_js_bind(at, body->locals, (TSNode){0}, pattern, uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL));
}

static void scan_store(UwJsPlace at, const Body *body, TSNode target)
{
    if (body->instance == 0 || !uw_syntax_is(uw_syntax_field(target, "object"), "this"))
        return;
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(target, "property"));
    add_untyped(at, body->instance, name);
    if (name == NULL)
        uw_js_mark_open(at, body->instance, "computes its members");
}

/* Adds the keys that an object pattern reads. Returns whether it is one, and those are all. */
static bool add_keys(UwJsPlace at, UwShapeId object, TSNode pattern)
{
    bool is_listed = uw_syntax_is(pattern, "object_pattern");
    UW_SYNTAX_EACH (part, is_listed ? pattern : (TSNode){0}) {
        TSNode key = uw_syntax_is(part, "shorthand_property_identifier_pattern")
                         ? part
                         : uw_syntax_child(part, 0);
        g_autofree char *text =
            uw_syntax_is(part, "rest_pattern") ? NULL : uw_js_key(at.syntax, key);
        add_untyped(at, object, text);
        is_listed &= text != NULL;
    }
    return is_listed;
}

/* The object of the parameter that `options` or `(options || {})` names; else 0. */
static UwShapeId find_parameter(UwJsPlace at, const Body *body, TSNode node)
{
    if (uw_syntax_is(node, "parenthesized_expression"))
        node = uw_syntax_child(node, 0);
    if (uw_syntax_is_any(uw_syntax_field(node, "operator"), UW_STRV("||", "??")))
        node = uw_syntax_field(node, "left");
    g_autofree char *name =
        uw_syntax_is(node, "identifier") ? uw_syntax_text(at.syntax, node) : NULL;
    return name != NULL ? uw_js_recall(at, body->parameters, name) : 0;
}

static void scan(UwJsPlace at, Body *body, TSNode node, bool is_nested)
{
    if (ts_node_is_null(node) || at.depth++ > UW_JS_DEPTH_LIMIT)
        return;
    const char *type = uw_syntax_type(node);
    if (strcmp(type, "variable_declarator") == 0)
        add_keys(at, find_parameter(at, body, uw_syntax_field(node, "value")),
                 uw_syntax_field(node, "name"));
    if (strcmp(type, "identifier") == 0) {
        body->reads_arguments |= uw_syntax_equals(at.syntax, node, "arguments");
    } else if (strcmp(type, "member_expression") == 0) {
        UwShapeId parameter = find_parameter(at, body, uw_syntax_field(node, "object"));
        g_autofree char *key =
            parameter != 0 ? uw_syntax_text(at.syntax, uw_syntax_field(node, "property")) : NULL;
        add_untyped(at, parameter, key);
    } else if (strcmp(type, "assignment_expression") == 0) {
        scan_store(at, body, uw_syntax_field(node, "left"));
    } else if (strcmp(type, "arguments") == 0) {
        if (body->instance != 0 && uw_syntax_is(uw_syntax_child(node, 0), "this"))
            uw_js_mark_open(at, body->instance, "has other code set it up");
    } else if (!is_nested && strcmp(type, "return_statement") == 0) {
        g_array_append_val(body->returns, node);
    } else if (!is_nested &&
               uw_syntax_is_any(node, UW_STRV("variable_declarator", "function_declaration",
                                              "class_declaration"))) {
        shadow(at, body, uw_syntax_field(node, "name"));
    }
    if (uw_js_is_function(node) && strcmp(type, "arrow_function") != 0)
        return;
    UW_SYNTAX_EACH (child, node)
        scan(at, body, child, is_nested || strcmp(type, "arrow_function") == 0);
}

/* A pattern without a rest lists all the options; a name only those that are read from it. */
static UwShapeId read_parameter(UwJsPlace at, const Body *body, TSNode pattern, const char *name)
{
    UwShapeId object = uw_draft_shape(at.draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    if (!add_keys(at, object, pattern))
        uw_draft_link(at.draft, object, UW_ROLE_BASE, uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL));
    if (name != NULL)
        uw_js_remember(at, body->parameters, name, object);
    shadow(at, body, pattern);
    return object;
}

static UwShapeId read_result(UwJsPlace at, const Body *body, TSNode function)
{
    TSNode code = uw_syntax_field(function, "body");
    UwShapeId result = uw_draft_shape(at.draft, UW_SHAPE_UNION, NULL, UW_DRAFT_DATA);
    if (uw_syntax_has(function, "*"))
        return uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL);
    if (!uw_syntax_is(code, "statement_block"))
        uw_draft_link(at.draft, result, UW_ROLE_BASE, uw_js_value(at, code));
    else if (body->returns->len == 0)
        uw_draft_link(at.draft, result, UW_ROLE_BASE, uw_js_leaf(at, UW_SHAPE_PRIMITIVE, "void"));
    for (size_t i = 0; i < body->returns->len; i++)
        uw_draft_link(at.draft, result, UW_ROLE_BASE,
                      uw_js_value(at, uw_syntax_child(g_array_index(body->returns, TSNode, i), 0)));
    return uw_syntax_has(function, "async")
               ? uw_js_container(at, "Promise", UW_ROLE_AWAITED, result)
               : result;
}

UwShapeId uw_js_plain_signature(UwJsPlace at, TSNode function, UwShapeId instance)
{
    UwShapeId signature = uw_draft_shape(at.draft, UW_SHAPE_SIGNATURE, NULL, UW_DRAFT_DATA);
    g_autoptr(GArray) returns = g_array_new(false, false, sizeof(TSNode));
    Body body = {uw_draft_shape(at.draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA), instance,
                 signature, returns};
    UwJsVariable variables = {body.locals, at.variables};
    at.variables = &variables;
    at.is_dormant = true;
    g_autoptr(GArray) parameters = uw_js_parameters(function);
    for (size_t i = 0; i < parameters->len; i++) {
        TSNode pattern = uw_js_parameter_pattern(g_array_index(parameters, TSNode, i));
        g_autofree char *name =
            uw_syntax_is(pattern, "identifier") ? uw_syntax_text(at.syntax, pattern) : NULL;
        bool is_rest = uw_syntax_is(pattern, "rest_pattern");
        uw_draft_add(at.draft, signature,
                     (UwDraftMember){UW_ROLE_PARAMETER, NULL,
                                     read_parameter(at, &body, pattern, name),
                                     is_rest ? UW_MEMBER_REST : UW_MEMBER_OPTIONAL, name});
    }
    scan(at, &body, uw_syntax_field(function, "body"), false);
    if (body.reads_arguments)
        uw_draft_add(at.draft, signature,
                     (UwDraftMember){UW_ROLE_PARAMETER, NULL,
                                     uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL), UW_MEMBER_REST});
    uw_draft_link(at.draft, signature, UW_ROLE_RESULT, read_result(at, &body, function));
    return signature;
}

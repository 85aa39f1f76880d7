/* The types of a release's functions, variables and constants. */
#include "ecosystems/go/language/reader.h"

static UwGoType untyped(UwGoPlace at)
{
    return (UwGoType){uw_draft_leaf(at.reader->draft, UW_SHAPE_UNTYPED, 0, "", 0), ""};
}

static UwGoType step(UwGoPlace at, UwGoType of, UwMemberRole role, const char *name)
{
    return (UwGoType){uw_draft_leaf(at.reader->draft, UW_SHAPE_PATH, role, name, of.shape), ""};
}

static UwGoType infer(UwGoPlace at, TSNode node);

static UwGoType infer_name(UwGoPlace at, TSNode qualifier, TSNode name)
{
    const bool is_package =
        ts_node_is_null(qualifier) || (uw_syntax_is(qualifier, "identifier") &&
                                       uw_go_refer(at, (TSNode){0}, qualifier).declaration == NULL);
    if (!is_package)
        return step(at, infer(at, qualifier), UW_ROLE_VALUE, uw_go_word(at, name));
    const UwGoReference found = uw_go_refer(at, qualifier, name);
    return found.declaration != NULL ? uw_go_declared_value(at, found.declaration)
                                     : (UwGoType){uw_go_outside(at, found, UW_ROLE_VALUE), ""};
}

static UwGoType infer_call(UwGoPlace at, TSNode node)
{
    TSNode callee = uw_syntax_field(node, "function");
    TSNode first = uw_syntax_child(uw_syntax_field(node, "arguments"), 0);
    if (uw_syntax_equals(at.file->outline->syntax, callee, "make"))
        return uw_go_read_type(at, first);
    if (uw_syntax_equals(at.file->outline->syntax, callee, "new"))
        return uw_go_pointer(at, uw_go_read_type(at, first));
    at.is_adopted = false;
    const UwGoType function = infer(at, callee);
    if (function.shape == uw_draft_leaf(at.reader->draft, UW_SHAPE_AMBIENT, 0, "", 0))
        return function;
    return step(at, step(at, function, UW_ROLE_CALL, NULL), UW_ROLE_RESULT, NULL);
}

static UwGoType infer(UwGoPlace at, TSNode node)
{
    const char *constants = uw_go_constants_of_literal(node);
    TSNode first = uw_syntax_child(node, 0);
    if (at.depth++ > UW_GO_DEPTH_LIMIT)
        return untyped(at);
    if (constants != NULL)
        return (UwGoType){uw_draft_leaf(at.reader->draft, UW_SHAPE_PRIMITIVE, 0, constants, 0), ""};
    if (uw_syntax_is(node, "identifier"))
        return infer_name(at, (TSNode){0}, node);
    if (uw_syntax_is(node, "selector_expression"))
        return infer_name(at, first, uw_syntax_field(node, "field"));
    if (uw_syntax_is(node, "call_expression"))
        return infer_call(at, node);
    if (uw_syntax_is(node, "func_literal"))
        return uw_go_read_function(at, node);
    if (uw_syntax_is_any(node, UW_STRV("composite_literal", "type_assertion_expression")) ||
        (uw_syntax_is(node, "type_conversion_expression") && !uw_syntax_is(first, "generic_type")))
        return uw_go_read_type(at, uw_syntax_field(node, "type"));
    if (uw_syntax_is(node, "unary_expression") && uw_syntax_has(node, "&") &&
        uw_syntax_is(first, "composite_literal"))
        return uw_go_pointer(at, infer(at, first));
    if (uw_syntax_is(node, "binary_expression") && uw_go_constants_of_literal(first) != NULL)
        return infer(at, uw_syntax_field(node, "right"));
    if (uw_syntax_is_any(
            node, UW_STRV("unary_expression", "binary_expression", "parenthesized_expression")))
        return infer(at, first);
    return untyped(at);
}

/* Converting to a function type or an interface is assigning to it. */
static UwGoType conversion(UwGoPlace at, UwGoDeclaration *declaration)
{
    UwDraft *draft = at.reader->draft;
    const UwShapeId type = uw_go_declared_type(at, declaration).shape;
    TSNode written = uw_syntax_field(declaration->node, "type");
    const bool assigns = uw_syntax_is_any(written, UW_STRV("function_type", "interface_type"));
    at.file = declaration->file;
    const char *constants = uw_syntax_is(written, "type_identifier")
                                ? uw_go_constants_of_type(uw_go_word(at, written))
                                : NULL;
    const UwShapeId function = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, 0);
    const UwShapeId signature = uw_draft_shape(draft, UW_SHAPE_SIGNATURE, NULL, 0);
    uw_draft_link(draft, signature, UW_ROLE_PARAMETER,
                  constants != NULL ? uw_draft_leaf(draft, UW_SHAPE_PRIMITIVE, 0, constants, 0)
                  : assigns         ? type
                                    : UW_DRAFT_DATA);
    uw_draft_link(draft, signature, UW_ROLE_RESULT, type);
    uw_draft_link(draft, function, UW_ROLE_CALL, signature);
    return (UwGoType){function, ""};
}

UwGoType uw_go_declared_value(UwGoPlace at, UwGoDeclaration *declaration)
{
    if (uw_go_declares_type(declaration))
        return conversion(at, declaration);
    if (declaration->is_started)
        return declaration->type;
    declaration->is_started = true;
    declaration->type = untyped(at);
    at = (UwGoPlace){at.reader, declaration->file, .depth = at.depth};
    TSNode node = declaration->node, values = uw_syntax_field(node, "value");
    if (uw_syntax_is(node, "function_declaration"))
        return declaration->type = uw_go_read_function(at, node);
    if (!ts_node_is_null(uw_syntax_field(node, "type")))
        return declaration->type = uw_go_read_type(at, uw_syntax_field(node, "type"));
    at.is_adopted = true;
    if (uw_syntax_has(node, ",") && ts_node_is_null(uw_syntax_child(values, 1)))
        return declaration->type = step(at, infer(at, uw_syntax_child(values, 0)), UW_ROLE_VALUE,
                                        uw_go_keep(at.reader, "%u", declaration->index));
    return declaration->type = infer(at, uw_syntax_child(values, declaration->index));
}

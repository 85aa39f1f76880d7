/* Annotations. */
#include "ecosystems/pypi/python/reader.h"

#include <string.h>

UwShapeId uw_py_either(UwPyReader *reader, UwShapeId a, UwShapeId b)
{
    if (a == b)
        return a;
    UwShapeId either = uw_draft_shape(reader->draft, UW_SHAPE_UNION, NULL, UW_DRAFT_DATA);
    uw_draft_link(reader->draft, either, UW_ROLE_BASE, a);
    uw_draft_link(reader->draft, either, UW_ROLE_BASE, b);
    return either;
}

UwShapeId uw_py_holder(UwPyReader *reader, const char *name, UwMemberRole role, UwShapeId part)
{
    UwShapeId holder = uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    uw_draft_link(reader->draft, holder, role, part);
    uw_draft_link(reader->draft, holder, UW_ROLE_BASE, uw_py_leaf(reader, UW_SHAPE_AMBIENT, name));
    return holder;
}

/* A function that takes `parameters`, or anything where that is no list. */
static UwShapeId callable(UwPyPlace at, TSNode parameters, UwShapeId result)
{
    UwDraft *draft = at.reader->draft;
    UwShapeId function = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    UwShapeId signature = uw_draft_shape(draft, UW_SHAPE_SIGNATURE, NULL, UW_DRAFT_DATA);
    UwShapeId keywords = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    uw_draft_link(draft, function, UW_ROLE_CALL, signature);
    uw_draft_link(draft, function, UW_ROLE_RESULT, result);
    uw_draft_link(draft, function, UW_ROLE_BASE,
                  uw_py_leaf(at.reader, UW_SHAPE_AMBIENT, "function"));
    uw_draft_link(draft, signature, UW_ROLE_RESULT, result);
    uw_draft_link(draft, signature, UW_ROLE_KEYWORDS, keywords);
    uw_draft_link(draft, keywords, UW_ROLE_INDEX, UW_DRAFT_DATA);
    if (uw_syntax_is(parameters, "type"))
        parameters = uw_syntax_child(parameters, 0);
    if (!uw_syntax_is(parameters, "list"))
        uw_draft_add(draft, signature, (UwDraftMember){UW_ROLE_PARAMETER, .flags = UW_MEMBER_REST});
    UW_SYNTAX_EACH (parameter, uw_syntax_is(parameters, "list") ? parameters : (TSNode){0})
        uw_draft_link(draft, signature, UW_ROLE_PARAMETER, uw_py_type(at, parameter));
    return function;
}

void uw_py_add_method(UwPyReader *reader, UwShapeId owner, const char *name, UwShapeId result)
{
    UwShapeId method = callable((UwPyPlace){reader}, (TSNode){0}, result);
    uw_draft_add(reader->draft, owner,
                 (UwDraftMember){UW_ROLE_VALUE, name, method, UW_MEMBER_OPTIONAL});
}

/* A type of the runtime's, and what stands in its brackets. */
typedef struct {
    UwPyPlace at;
    const char *name;
    const TSNode *arguments;
    unsigned count;
} Form;

static UwShapeId argument(Form form, unsigned index)
{
    return index < form.count ? uw_py_type(form.at, form.arguments[index]) : UW_DRAFT_DATA;
}

static UwShapeId read_first(Form form)
{
    return argument(form, 0);
}

static UwShapeId read_union(Form form)
{
    UwShapeId either = argument(form, 0);
    for (unsigned i = 1; i < form.count; i++)
        if (!uw_syntax_equals(form.at.syntax, form.arguments[i], "..."))
            either = uw_py_either(form.at.reader, either, argument(form, i));
    return either;
}

static UwShapeId read_optional(Form form)
{
    return uw_py_either(form.at.reader, argument(form, 0),
                        uw_py_leaf(form.at.reader, UW_SHAPE_PRIMITIVE, "null"));
}

static UwShapeId read_literal(Form form)
{
    UwPyReader *reader = form.at.reader;
    UwShapeId either = uw_draft_shape(reader->draft, UW_SHAPE_UNION, NULL, UW_DRAFT_DATA);
    for (unsigned i = 0; i < form.count; i++) {
        TSNode node = form.arguments[i];
        node = uw_syntax_is(node, "type") ? uw_syntax_child(node, 0) : node;
        g_autofree char *text = uw_py_string(form.at.syntax, node);
        uw_draft_link(reader->draft, either, UW_ROLE_BASE,
                      text != NULL ? uw_py_leaf(reader, UW_SHAPE_LITERAL, text)
                                   : uw_py_value(form.at, node));
    }
    return either;
}

static UwShapeId read_list(Form form)
{
    bool is_tuple = g_ascii_strcasecmp(form.name, "tuple") == 0;
    return uw_py_holder(form.at.reader, "list", UW_ROLE_ELEMENT,
                        is_tuple ? read_union(form) : argument(form, 0));
}

static UwShapeId read_map(Form form)
{
    UwPyReader *reader = form.at.reader;
    UwShapeId value = argument(form, 1), map = uw_py_holder(reader, "dict", UW_ROLE_ELEMENT, value);
    if (value != UW_DRAFT_DATA) {
        uw_py_add_method(reader, map, "get", value);
        uw_py_add_method(reader, map, "values",
                         uw_py_holder(reader, "list", UW_ROLE_ELEMENT, value));
    }
    return map;
}

static UwShapeId read_awaitable(Form form)
{
    return uw_py_holder(form.at.reader, form.name, UW_ROLE_AWAITED, argument(form, form.count - 1));
}

static UwShapeId read_manager(Form form)
{
    UwShapeId entered = argument(form, 0);
    UwShapeId manager = uw_py_holder(form.at.reader, form.name, UW_ROLE_ARGUMENT, entered);
    uw_py_add_method(form.at.reader, manager,
                     strstr(form.name, "Async") ? "__aenter__" : "__enter__", entered);
    return manager;
}

static UwShapeId read_callable(Form form)
{
    return callable(form.at, form.count > 0 ? form.arguments[0] : (TSNode){0}, argument(form, 1));
}

static UwShapeId read_class(Form form)
{
    return uw_py_holder(form.at.reader, "type", UW_ROLE_INSTANCE, argument(form, 0));
}

UwShapeId uw_py_self(UwPyPlace at)
{
    UwPyBinding *class = uw_py_class_at(at);
    if (class == NULL || uw_py_is_decorated(at.scope->owner, UW_STRV("classmethod")))
        return class != NULL ? uw_py_instance(class) : UW_DRAFT_DATA;
    return uw_draft_leaf(at.reader->draft, UW_SHAPE_SELF, UW_ROLE_VALUE, NULL,
                         uw_py_instance(class));
}

static UwShapeId read_self(Form form)
{
    return uw_py_self(form.at);
}

static const struct {
    const char *const *names;
    UwShapeId (*read)(Form form);
    const char *primitive;
} forms[] = {
    {UW_STRV("str", "Text", "LiteralString"), .primitive = "string"},
    {UW_STRV("int", "float", "complex"), .primitive = "number"},
    {UW_STRV("bool", "TypeGuard", "TypeIs"), .primitive = "boolean"},
    {UW_STRV("bytes"), .primitive = "bytes"},
    {UW_STRV("NoReturn", "Never"), .primitive = "null"},
    {UW_STRV("Any", "object", "Annotated", "ClassVar", "Final", "InitVar", "NotRequired",
             "ReadOnly", "Required", "Unpack"),
     read_first},
    {UW_STRV("Union"), read_union},
    {UW_STRV("Optional"), read_optional},
    {UW_STRV("Literal"), read_literal},
    {UW_STRV("list", "List", "tuple", "Tuple", "set", "Set", "frozenset", "FrozenSet",
             "AbstractSet", "Sequence", "MutableSequence", "Collection", "Iterable", "Iterator",
             "Generator", "AsyncIterable", "AsyncIterator", "AsyncGenerator", "deque", "Deque"),
     read_list},
    {UW_STRV("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict", "defaultdict",
             "DefaultDict"),
     read_map},
    {UW_STRV("Awaitable", "Coroutine"), read_awaitable},
    {UW_STRV("ContextManager", "AbstractContextManager", "AsyncContextManager",
             "AbstractAsyncContextManager"),
     read_manager},
    {UW_STRV("Callable"), read_callable},
    {UW_STRV("type", "Type"), read_class},
    {UW_STRV("Self"), read_self},
};

static UwShapeId apply(Form form, UwShapeId generic)
{
    UwDraft *draft = form.at.reader->draft;
    UwShapeId applied =
        form.count > 0 ? uw_draft_shape(draft, UW_SHAPE_APPLY, NULL, generic) : generic;
    for (unsigned i = 0; i < form.count; i++)
        uw_draft_link(draft, applied, UW_ROLE_ARGUMENT, argument(form, i));
    return applied;
}

static UwShapeId outside_type(UwPyBinding *binding, Form form)
{
    UwPyReader *reader = form.at.reader;
    const char *dot = strrchr(binding->member, '.');
    form.name = dot != NULL ? dot + 1 : binding->member;
    UwShapeId value = uw_py_shape(binding);
    if (value != uw_py_leaf(reader, UW_SHAPE_AMBIENT, form.name))
        return apply(form, uw_py_path(reader, value, UW_ROLE_INSTANCE, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (g_strv_contains(forms[i].names, form.name))
            return forms[i].read != NULL
                       ? forms[i].read(form)
                       : uw_py_leaf(reader, UW_SHAPE_PRIMITIVE, forms[i].primitive);
    return form.count > 0 ? uw_py_holder(reader, form.name, UW_ROLE_ARGUMENT, read_union(form))
                          : value;
}

/* What a call makes, where that is named as a type. */
static UwShapeId made_type(UwPyPlace at, const UwPyBinding *binding)
{
    TSNode call = binding->node;
    if (uw_py_is_named(at.syntax, call, UW_STRV("TypeVar", "ParamSpec", "TypeVarTuple"))) {
        TSNode bound = uw_py_keyword(at.syntax, call, "bound");
        return uw_draft_shape(at.reader->draft, UW_SHAPE_VARIABLE, binding->name,
                              ts_node_is_null(bound) ? UW_DRAFT_DATA : uw_py_type(at, bound));
    }
    if (uw_py_is_named(at.syntax, call, UW_STRV("NewType", "TypeAliasType")))
        return uw_py_type(at, uw_py_argument(call, 1));
    return at.reader->untyped;
}

UwShapeId uw_py_type_of(UwPyBinding *binding)
{
    UwPyPlace at = binding->at;
    if (binding->kind == UW_PY_CLASS)
        return uw_py_instance(binding);
    if (binding->kind == UW_PY_OUTSIDE)
        return outside_type(binding, (Form){at});
    if (binding->kind == UW_PY_UNSEEN)
        return uw_py_shape(binding);
    if (binding->kind != UW_PY_VALUE)
        return at.reader->untyped;
    if (binding->result == UW_DRAFT_DATA && !binding->is_busy) {
        /* An alias that holds itself, as one for JSON does, holds data there. */
        binding->is_busy = true;
        binding->result = uw_syntax_is(binding->node, "call") ? made_type(at, binding)
                                                              : uw_py_type(at, binding->node);
        binding->is_busy = false;
    }
    return binding->result;
}

static UwShapeId read_quoted(UwPyPlace at, TSNode node)
{
    g_autofree char *written = uw_py_string(at.syntax, node);
    g_autofree char *wrapped = g_strdup_printf("(%s)", written ?: "");
    g_autoptr(GBytes) text = uw_text_bytes(wrapped);
    UwSyntax *syntax = uw_syntax_parse(tree_sitter_python(), text, NULL);
    if (syntax == NULL)
        return at.reader->untyped;
    g_ptr_array_add(at.reader->syntaxes, syntax);
    at.syntax = syntax;
    return uw_py_type(at, uw_syntax_child(uw_syntax_child(syntax->root, 0), 0));
}

static UwShapeId read_type(UwPyPlace at, TSNode node)
{
    if (uw_syntax_is_any(node, UW_STRV("type", "parenthesized_expression")))
        return uw_py_type(at, uw_syntax_child(node, 0));
    if (uw_syntax_is_any(node, UW_STRV("union_type", "binary_operator")))
        return uw_py_either(at.reader, uw_py_type(at, uw_syntax_child(node, 0)),
                            uw_py_type(at, uw_syntax_child(node, 1)));
    if (uw_syntax_is(node, "none"))
        return uw_py_leaf(at.reader, UW_SHAPE_PRIMITIVE, "null");
    if (uw_syntax_is(node, "string"))
        return read_quoted(at, node);
    bool is_applied = uw_syntax_is_any(node, UW_STRV("subscript", "generic_type"));
    UwPyBinding *binding = uw_py_resolve(at, is_applied ? uw_syntax_child(node, 0) : node);
    if (binding == NULL)
        return at.reader->untyped;
    g_autoptr(GArray) arguments = uw_py_subscripts(is_applied ? node : (TSNode){0});
    Form form = {at, NULL, (const TSNode *)(void *)arguments->data, arguments->len};
    return binding->kind == UW_PY_OUTSIDE ? outside_type(binding, form)
                                          : apply(form, uw_py_type_of(binding));
}

UwShapeId uw_py_type(UwPyPlace at, TSNode node)
{
    if (!uw_py_descend(at.reader))
        return at.reader->untyped;
    UwShapeId type = read_type(at, node);
    at.reader->depth--;
    return type;
}

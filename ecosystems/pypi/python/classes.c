/* Classes: what they inherit, what their instances have, and how they are made. */
#include "ecosystems/pypi/python/reader.h"

#include <string.h>

#define ANCESTOR_LIMIT 200

/* Bases that give no members worth knowing. */
#define MARKERS UW_STRV("object", "Generic", "Protocol", "ABC", "TypedDict")
#define ENUMS UW_STRV("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag")
#define GENERATORS UW_STRV("dataclass", "define", "frozen", "mutable", "s", "attrs")
#define FIELD_MAKERS UW_STRV("field", "Field", "ib", "attrib")

static UwPyPlace inside(UwPyBinding *class)
{
    UwPyPlace at = class->at;
    at.scope = uw_py_inner(class);
    return at;
}

static void bind_bases(UwPyBinding *class, TSNode bases)
{
    UW_SYNTAX_EACH (base, bases) {
        /* The helper of `six` takes a metaclass, and then the bases. */
        bool is_wrapped = uw_py_is_named(class->at.syntax, base, UW_STRV("with_metaclass"));
        base = is_wrapped ? uw_py_argument(base, 1) : base;
        if (ts_node_is_null(base) || uw_syntax_is(base, "keyword_argument"))
            continue;
        UwPyBinding link = {UW_PY_VALUE, "", class->at,
                            uw_syntax_is(base, "subscript") ? uw_syntax_child(base, 0) : base};
        /* The binding is followed as an alias, and its `code` keeps the type arguments. */
        UwPyBinding *kept = uw_py_binding_new(link);
        link.node = base;
        kept->code = uw_py_binding_new(link);
        g_ptr_array_add(class->inner->links, kept);
    }
}

static void bind_attribute(UwPyBinding *class, UwPyBinding *attribute)
{
    UwPyScope *scope = class->inner;
    UwPyBinding *own = g_hash_table_lookup(scope->bindings, attribute->name);
    if (own == NULL && ts_node_is_null(attribute->type) &&
        uw_py_find(class, attribute->name) != NULL)
        return;
    if (own == NULL) {
        g_ptr_array_add(scope->order, (void *)attribute->name);
        g_hash_table_insert(scope->bindings, (void *)attribute->name, attribute);
    } else if (own->kind == UW_PY_VALUE && ts_node_is_null(own->type)) {
        attribute->other = own->other;
        own->other = attribute;
    }
}

void uw_py_read_class(UwPyBinding *class)
{
    UwPyPlace at = uw_py_enter(class);
    TSNode definition = uw_py_definition(class->node), body = uw_syntax_field(definition, "body");
    bind_bases(class, uw_syntax_field(definition, "superclasses"));
    uw_py_collect(at, body);
    UwPyScope *scope = at.scope;
    UwPyBinding *code =
        class->code != NULL && class->code->kind == UW_PY_CLASS ? class->code : NULL;
    for (size_t i = 0, count = scope->order->len; i < count; i++) {
        UwPyBinding *method = g_hash_table_lookup(scope->bindings, scope->order->pdata[i]);
        UwPyBinding *written =
            code != NULL ? g_hash_table_lookup(uw_py_inner(code)->bindings, method->name) : NULL;
        method->code = written ?: method->code;
        for (; method != NULL && method->kind == UW_PY_FUNCTION;
             method = method->other ?: method->code)
            if (method->at.scope == scope)
                UW_EACH (UwPyBinding, attribute, uw_py_inner(method)->links)
                    bind_attribute(class, attribute);
    }
    const UwPyBinding *slots = g_hash_table_lookup(scope->bindings, "__slots__");
    UW_SYNTAX_EACH (slot, slots != NULL ? slots->node : (TSNode){0}) {
        const char *name = uw_py_keep(at.reader, uw_py_string(at.syntax, slot));
        if (name != NULL && !g_hash_table_contains(scope->bindings, name))
            uw_py_bind((UwPyBinding){UW_PY_VALUE, name, at, .is_attribute = true});
    }
    UW_EACH (char, name, code != NULL ? uw_py_inner(code)->order : NULL) {
        if (uw_py_find(class, name) != NULL)
            continue;
        g_ptr_array_add(scope->order, name);
        g_hash_table_insert(scope->bindings, name,
                            g_hash_table_lookup(code->inner->bindings, name));
    }
}

UwShapeId uw_py_instance(UwPyBinding *class)
{
    if (class->result == UW_DRAFT_DATA) {
        class->result =
            uw_draft_shape(class->at.reader->draft, UW_SHAPE_OBJECT, class->name, UW_DRAFT_DATA);
        uw_py_shape(class);
    }
    /* By name, so that the type arguments of whatever mentions the class stay behind. */
    return uw_draft_leaf(class->at.reader->draft, UW_SHAPE_NAME, UW_ROLE_INSTANCE, class->name,
                         class->shape);
}

/* The class and all that it inherits from, nearest first. The caller owns the list. */
static GPtrArray *lineage(UwPyBinding *class)
{
    GPtrArray *classes = g_ptr_array_new();
    g_ptr_array_add(classes, class);
    UW_EACH (UwPyBinding, each, classes) {
        UW_EACH (UwPyBinding, link, each->kind == UW_PY_CLASS ? uw_py_inner(each)->links : NULL) {
            UwPyBinding *base = uw_py_follow(link);
            if (classes->len < ANCESTOR_LIMIT && !g_ptr_array_find(classes, base, NULL))
                g_ptr_array_add(classes, base);
        }
    }
    return classes;
}

static bool is_outside(const UwPyBinding *base, const char *const *names)
{
    const char *dot = base->kind == UW_PY_OUTSIDE ? strrchr(base->member, '.') : NULL;
    return base->kind == UW_PY_OUTSIDE &&
           g_strv_contains(names, dot != NULL ? dot + 1 : base->member);
}

static bool descends(const GPtrArray *classes, const char *const *names)
{
    UW_EACH (const UwPyBinding, base, classes)
        if (is_outside(base, names))
            return true;
    return false;
}

static bool says(const UwPyBinding *binding, TSNode call, const char *name, const char *value)
{
    return uw_syntax_equals(binding->at.syntax, uw_py_keyword(binding->at.syntax, call, name),
                            value);
}

static bool is_field(const UwPyBinding *binding)
{
    const UwSyntax *syntax = binding->at.syntax;
    if (binding->kind != UW_PY_VALUE || binding->is_attribute ||
        says(binding, binding->node, "init", "False"))
        return false;
    return ts_node_is_null(binding->type) ? uw_syntax_is(binding->node, "call") &&
                                                uw_py_is_named(syntax, binding->node, FIELD_MAKERS)
                                          : !uw_py_spells(syntax, binding->type, "ClassVar");
}

static bool is_required(const UwPyBinding *field)
{
    const UwSyntax *syntax = field->at.syntax;
    TSNode class = uw_py_definition(field->at.scope->owner->node), value = field->node;
    if (uw_py_spells(syntax, field->type, "Required["))
        return !uw_py_spells(syntax, field->type, "NotRequired[");
    if (ts_node_is_null(value))
        return !says(field, class, "total", "False");
    TSNode first = uw_py_argument(value, 0);
    return uw_py_is_named(syntax, value, FIELD_MAKERS) && !uw_py_spells(syntax, value, "default") &&
           !uw_py_spells(syntax, value, "factory") && !uw_py_spells(syntax, value, "alias") &&
           (ts_node_is_null(first) ||
            uw_syntax_is_any(first, UW_STRV("ellipsis", "keyword_argument")));
}

/* The fields of a class and of its ancestors, in the order of its constructor. */
static GPtrArray *fields_of(const GPtrArray *classes)
{
    GPtrArray *fields = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = classes->len; i-- > 0;) {
        const UwPyBinding *class = classes->pdata[i];
        UW_EACH (char, name, class->kind == UW_PY_CLASS ? class->inner->order : NULL) {
            UwPyBinding *field = g_hash_table_lookup(class->inner->bindings, name);
            UwPyBinding *last = is_field(field) ? uw_py_find(classes->pdata[0], name) : NULL;
            if (last != NULL && g_hash_table_add(seen, name))
                g_ptr_array_add(fields, is_field(last) ? last : field);
        }
    }
    return fields;
}

/* The constructor that a decorator or a base makes of the fields. */
static void generate_constructor(UwPyBinding *class, const GPtrArray *classes, bool is_model)
{
    UwDraft *draft = class->at.reader->draft;
    UwShapeId signature = uw_draft_shape(draft, UW_SHAPE_SIGNATURE, NULL, UW_DRAFT_DATA);
    UwShapeId keywords = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    g_autoptr(GPtrArray) fields = fields_of(classes);
    bool is_past_marker = false;
    UW_EACH (UwPyBinding, field, fields) {
        if (uw_py_is_named(field->at.syntax, field->type, UW_STRV("KW_ONLY"))) {
            is_past_marker = true;
            continue;
        }
        TSNode decorator =
            uw_py_decorator(field->at.syntax, field->at.scope->owner->node, GENERATORS);
        bool by_name = is_model || is_past_marker || says(field, decorator, "kw_only", "True") ||
                       says(field, field->node, "kw_only", "True");
        /* attrs takes the underscore off. */
        const char *name = field->name + (*field->name == '_' && !ts_node_is_null(decorator) &&
                                          !uw_py_spells(field->at.syntax, decorator, "dataclass"));
        field->is_busy = true;
        UwShapeId shape = uw_py_accepted(field->at, field->type);
        field->is_busy = false;
        UwMemberFlags flags =
            is_required(field) && !(is_model && *name == '_') ? 0 : UW_MEMBER_OPTIONAL;
        if (!by_name)
            uw_draft_add(draft, signature,
                         (UwDraftMember){UW_ROLE_PARAMETER, NULL, shape, flags, name});
        uw_draft_add(
            draft, keywords,
            (UwDraftMember){UW_ROLE_VALUE, name, shape, by_name ? flags : UW_MEMBER_OPTIONAL});
    }
    if (descends(classes, UW_STRV("BaseModel", "BaseSettings")))
        uw_draft_link(draft, keywords, UW_ROLE_INDEX, UW_DRAFT_DATA);
    uw_draft_link(draft, signature, UW_ROLE_KEYWORDS, keywords);
    uw_draft_link(draft, class->shape, UW_ROLE_KEYWORDS, keywords);
    uw_draft_link(draft, class->shape, UW_ROLE_NEW, signature);
}

/* One that none of the release's classes declares is left to the bases from outside. */
static void add_constructor(UwPyBinding *class, const GPtrArray *classes)
{
    bool is_model = descends(classes, UW_STRV("BaseModel", "BaseSettings", "TypedDict"));
    bool is_all_seen = true;
    UW_EACH (UwPyBinding, each, classes) {
        if (each->kind != UW_PY_CLASS) {
            is_all_seen &= is_outside(each, MARKERS);
            continue;
        }
        GHashTable *own = each->inner->bindings;
        UwPyBinding *maker = uw_py_follow(g_hash_table_lookup(own, "__init__")
                                              ?: g_hash_table_lookup(own, "__new__"));
        if (maker != NULL && maker->kind == UW_PY_FUNCTION && is_all_seen) {
            uw_py_add_signatures(maker, class->shape, UW_ROLE_NEW, false);
            return;
        }
        is_all_seen &= maker == NULL;
        if (uw_py_is_decorated(each, GENERATORS)) {
            generate_constructor(class, classes, false);
            return;
        }
    }
    if (is_model || descends(classes, UW_STRV("NamedTuple", "Struct")))
        generate_constructor(class, classes, is_model);
    else if (is_all_seen)
        generate_constructor(class, &(GPtrArray){0}, false);
}

static void add_bases(UwPyBinding *class)
{
    UwPyReader *reader = class->at.reader;
    UW_EACH (UwPyBinding, link, class->inner->links) {
        UwPyBinding *base = uw_py_follow(link);
        TSNode written = link->code->node;
        g_autoptr(GArray) arguments =
            uw_py_subscripts(uw_syntax_is(written, "subscript") ? written : (TSNode){0});
        for (size_t i = 0; i < arguments->len; i++) {
            UwPyBinding *variable = uw_py_resolve(class->at, g_array_index(arguments, TSNode, i));
            bool is_declared =
                is_outside(base, MARKERS) ||
                !uw_py_spells(class->at.syntax,
                              uw_syntax_field(uw_py_definition(class->node), "superclasses"),
                              "Generic[");
            if (is_declared && variable != NULL && variable->kind == UW_PY_VALUE &&
                uw_syntax_is(variable->node, "call"))
                uw_draft_link(reader->draft, class->result, UW_ROLE_VARIABLE,
                              uw_py_type_of(variable));
        }
        if (is_outside(base, MARKERS))
            continue;
        bool is_plain = is_outside(base, UW_STRV("str", "int", "float", "bytes", "dict", "list",
                                                 "tuple", "set", "type")) &&
                        arguments->len == 0;
        uw_draft_link(reader->draft, class->shape, UW_ROLE_BASE, uw_py_shape(base));
        uw_draft_link(reader->draft, class->result, UW_ROLE_BASE,
                      is_plain ? uw_py_shape(base) : uw_py_type(class->at, written));
    }
}

/* What the methods with special names let an instance do. */
static void add_protocols(UwPyBinding *class, UwPyBinding *method)
{
    UwPyReader *reader = class->at.reader;
    if (strcmp(method->name, "__call__") == 0)
        uw_py_add_signatures(method, class->result, UW_ROLE_CALL, false);
    else if (strcmp(method->name, "__getattr__") == 0)
        uw_draft_link(reader->draft, class->result, UW_ROLE_BASE, reader->untyped);
    else if (g_strv_contains(UW_STRV("__getitem__", "__next__"), method->name))
        uw_draft_link(reader->draft, class->result, UW_ROLE_ELEMENT, uw_py_result(method));
    else if (g_strv_contains(UW_STRV("__iter__", "__aiter__"), method->name) &&
             uw_py_find(class, "__next__") == NULL && uw_py_find(class, "__anext__") == NULL)
        uw_draft_link(reader->draft, class->result, UW_ROLE_ELEMENT,
                      uw_py_path(reader, uw_py_result(method), UW_ROLE_ELEMENT, NULL));
}

static bool is_read_only(const UwPyBinding *class, const UwPyBinding *member)
{
    if (member->kind == UW_PY_FUNCTION)
        return uw_py_is_decorated(member, UW_STRV("property")) && !member->has_setter &&
               (member->code == NULL || !member->code->has_setter);
    TSNode decorator = uw_py_decorator(class->at.syntax, class->node, GENERATORS);
    return is_field(member) && (says(class, decorator, "frozen", "True") ||
                                uw_py_is_named(class->at.syntax, decorator, UW_STRV("frozen")));
}

static void add_member(UwPyBinding *class, UwPyBinding *binding, const GPtrArray *classes)
{
    UwDraft *draft = class->at.reader->draft;
    UwPyBinding *target = uw_py_follow(binding);
    bool is_case = binding->kind == UW_PY_VALUE && !binding->is_attribute &&
                   *binding->name != '_' && descends(classes, ENUMS);
    UwDraftMember member = {UW_ROLE_VALUE, binding->name,
                            is_case ? class->result : uw_py_shape(binding), UW_MEMBER_OPTIONAL};
    if (is_field(binding) && is_required(binding) && descends(classes, UW_STRV("TypedDict")))
        member.flags = 0;
    if (uw_py_is_decorated(binding, UW_STRV("abstractmethod", "abstractproperty")))
        member.flags |= UW_MEMBER_ABSTRACT;
    member.flags |= is_read_only(class, binding) ? UW_MEMBER_FINAL : 0;
    member = uw_py_marked(member, uw_py_mark(binding));
    uw_draft_add(draft, class->result, member);
    uw_py_add_synonym(binding, binding->name, class->result);
    if (binding->is_attribute)
        return;
    if (target->kind == UW_PY_FUNCTION && g_str_has_prefix(binding->name, "__"))
        add_protocols(class, target);
    if (target->kind == UW_PY_FUNCTION && uw_py_has_receiver(target) &&
        !uw_py_is_property(target) && !uw_py_is_decorated(target, UW_STRV("classmethod"))) {
        member.shape = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
        uw_py_add_signatures(target, member.shape, UW_ROLE_CALL, true);
    }
    uw_draft_add(draft, class->shape, member);
}

void uw_py_fill_class(UwPyBinding *class)
{
    UwPyReader *reader = class->at.reader;
    UwPyPlace at = inside(class);
    uw_py_instance(class);
    UwShapeId instance = class->result;
    g_autoptr(GPtrArray) classes = lineage(class);
    uw_draft_link(reader->draft, class->shape, UW_ROLE_INSTANCE, instance);
    uw_draft_link(reader->draft, class->shape, UW_ROLE_RESULT, instance);
    add_bases(class);
    uw_py_add_wrapping(class, class->shape);
    add_constructor(class, classes);
    UW_EACH (const char, name, at.scope->order)
        if (!g_strv_contains(UW_STRV("__init__", "__new__", "__slots__"), name))
            add_member(class, g_hash_table_lookup(at.scope->bindings, name), classes);
    /* Without `__contains__`, `in` goes through the elements. */
    if (g_hash_table_contains(at.scope->bindings, "__iter__") &&
        uw_py_find(class, "__contains__") == NULL)
        uw_py_add_method(reader, instance, "__contains__", UW_DRAFT_DATA);
    if (descends(classes, ENUMS))
        uw_draft_link(reader->draft, class->shape, UW_ROLE_ELEMENT, instance);
    if (at.scope->unseen != NULL) {
        UwShapeId open = uw_py_leaf(reader, UW_SHAPE_OPEN, at.scope->unseen);
        uw_draft_link(reader->draft, class->shape, UW_ROLE_BASE, open);
        uw_draft_link(reader->draft, instance, UW_ROLE_BASE, open);
    }
}

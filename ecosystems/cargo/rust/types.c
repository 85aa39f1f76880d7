#include "ecosystems/cargo/rust/types.h"

#include <string.h>

#define TYPE_DEPTH_LIMIT 24
#define TYPE_STEP_LIMIT 2000

GArray *uw_rust_generics(const UwItem *item)
{
    GArray *generics = g_array_new(false, false, sizeof(TSNode));
    UW_SYNTAX_EACH (parameter, uw_syntax_field(item->node, "type_parameters"))
        if (uw_syntax_is(parameter, "type_parameter") || uw_syntax_is(parameter, "const_parameter"))
            g_array_append_val(generics, parameter);
    return generics;
}

static void add_bounds(GArray *bounds, TSNode node, unsigned depth)
{
    if (g_strv_contains(UW_STRV("trait_bounds", "bounded_type", "abstract_type", "dynamic_type"),
                        uw_syntax_type(node))) {
        UW_SYNTAX_EACH (part, depth < TYPE_DEPTH_LIMIT ? node : (TSNode){0})
            add_bounds(bounds, part, depth + 1);
    } else if (!g_strv_contains(
                   UW_STRV("", "lifetime", "removed_trait_bound", "use_bounds", "type_parameters"),
                   uw_syntax_type(node))) {
        g_array_append_val(bounds, node);
    }
}

GArray *uw_rust_bounds(const UwItem *item, const char *name)
{
    GArray *bounds = g_array_new(false, false, sizeof(TSNode));
    UW_SYNTAX_EACH (parameter, uw_syntax_field(item->node, "type_parameters"))
        if (uw_syntax_equals(item->syntax, uw_syntax_field(parameter, "name"), name))
            add_bounds(bounds, uw_syntax_field(parameter, "bounds"), 0);
    UW_SYNTAX_EACH (predicate, uw_syntax_find(item->node, "where_clause"))
        if (uw_syntax_equals(item->syntax, uw_syntax_field(predicate, "left"), name))
            add_bounds(bounds, uw_syntax_field(predicate, "bounds"), 0);
    return bounds;
}

UwItem *uw_rust_declarer(UwItem *item, const char *name, unsigned *index)
{
    for (; item->kind != UW_ITEM_MODULE; item = item->parent) {
        g_autoptr(GArray) generics = uw_rust_generics(item);
        for (*index = 0; *index < generics->len; ++*index)
            if (uw_syntax_equals(item->syntax,
                                 uw_syntax_field(g_array_index(generics, TSNode, *index), "name"),
                                 name))
                return item;
    }
    return NULL;
}

/* Each recursion goes through here. Pair a true answer with `writer->depth--`. */
static bool descend(UwRustWriter *writer)
{
    writer->steps = writer->depth == 0 ? 0 : writer->steps + 1;
    if (writer->depth >= TYPE_DEPTH_LIMIT || writer->steps > TYPE_STEP_LIMIT)
        return false;
    writer->depth++;
    return true;
}

/* What a path in a type comes to. */
typedef struct {
    const char *name; /* its last */
    TSNode arguments;
    UwItem *item, *declarer;
    unsigned index;     /* among the declarer's generic parameters */
    bool is_associated; /* `Self::Item`, `T::Item` */
} Named;

static bool look_up(UwRustWriter *writer, UwItem *item, TSNode type, Named *named)
{
    UwRustPath path = {0};
    if (!uw_rust_path(type, &path))
        return false;
    UwCrate *crate = writer->crate;
    g_autofree char *first = uw_rust_name(item->syntax, path.names[0]);
    *named = (Named){uw_crate_keep(crate, uw_rust_name(item->syntax, path.names[path.count - 1])),
                     path.arguments[path.count - 1]};
    UwItem *declarer = uw_rust_declarer(item, first, &named->index);
    bool is_self = strcmp(first, "Self") == 0;
    named->is_associated =
        !ts_node_is_null(path.qualifier) || (path.count > 1 && (is_self || declarer != NULL));
    if (named->is_associated && is_self)
        named->item = uw_item_child(item->parent, named->name);
    else if (!named->is_associated && declarer != NULL)
        named->declarer = declarer;
    else if (!named->is_associated && !is_self)
        named->item =
            uw_crate_resolve(crate, item, uw_crate_spell(crate, item->syntax, &path), UW_ROLE_TYPE);
    if (named->item != NULL && named->item->kind != UW_ITEM_MADE)
        named->name = named->item->name;
    return true;
}

UwItem *uw_rust_named(UwRustWriter *writer, UwItem *item, TSNode type)
{
    for (unsigned i = 0; i < TYPE_DEPTH_LIMIT; i++) {
        Named named = {0};
        if (uw_syntax_is(type, "reference_type") || uw_syntax_is(type, "dynamic_type")) {
            type = uw_syntax_field(type, uw_syntax_is(type, "dynamic_type") ? "trait" : "type");
            continue;
        }
        if (!look_up(writer, item, type, &named) || named.item == NULL ||
            named.item->kind != UW_ITEM_ALIAS)
            return named.item;
        item = named.item;
        type = uw_syntax_field(item->node, "type");
    }
    return NULL;
}

static UwShapeId leaf(UwRustWriter *writer, UwShapeKind kind, const char *name)
{
    return uw_draft_leaf(writer->draft, kind, UW_ROLE_VALUE, name, UW_DRAFT_DATA);
}

UwShapeId uw_rust_reference(UwRustWriter *writer, UwItem *item)
{
    UwShapeId shape = uw_rust_shape(writer, item, UW_ROLE_TYPE);
    g_autofree char *key = g_strdup_printf("%u", shape);
    return item->kind == UW_ITEM_EXTERNAL || item->kind == UW_ITEM_MADE
               ? shape
               : uw_draft_leaf(writer->draft, UW_SHAPE_NAME, UW_ROLE_TYPE, key, writer->table);
}

static UwShapeId all_of(UwRustWriter *writer, UwItem *item, const GArray *bounds)
{
    if (bounds->len <= 1)
        return bounds->len > 0 ? uw_rust_type(writer, item, g_array_index(bounds, TSNode, 0))
                               : UW_DRAFT_DATA;
    UwShapeId all = uw_draft_shape(writer->draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    for (unsigned i = 0; i < bounds->len; i++)
        uw_draft_link(writer->draft, all, UW_ROLE_BASE,
                      uw_rust_type(writer, item, g_array_index(bounds, TSNode, i)));
    return all;
}

static UwShapeId variable(UwRustWriter *writer, UwItem *item, Named named)
{
    UwItem *owner = named.declarer;
    unsigned index = named.index;
    if (owner->kind == UW_ITEM_IMPL) {
        /* In `impl<T> List<T>`, `T` is the list's own variable. */
        TSNode type = uw_syntax_field(owner->node, "type");
        UwItem *self = uw_rust_named(writer, owner, type);
        unsigned at = 0;
        UW_SYNTAX_EACH (argument, uw_syntax_field(type, "type_arguments")) {
            if (self != NULL && uw_syntax_equals(item->syntax, argument, named.name)) {
                owner = self;
                index = at;
            }
            at += !uw_syntax_is(argument, "lifetime");
        }
    }
    g_autoptr(GArray) generics = uw_rust_generics(owner);
    if (owner->kind <= UW_ITEM_ALIAS && index < generics->len) {
        uw_rust_shape(writer, owner, UW_ROLE_TYPE);
        return GPOINTER_TO_UINT(g_hash_table_lookup(writer->variables, owner)) + index;
    }
    /* A bound may name its own parameter, and a result is whatever the caller chooses. */
    if (owner->is_busy || writer->is_result)
        return UW_DRAFT_DATA;
    g_autoptr(GArray) bounds = uw_rust_bounds(named.declarer, named.name);
    owner->is_busy =
        bounds->len > 0 && !uw_syntax_is(g_array_index(bounds, TSNode, 0), "function_type");
    UwShapeId shape = all_of(writer, named.declarer, bounds);
    owner->is_busy = false;
    return shape;
}

static UwShapeId standard(UwRustWriter *writer, UwItem *item, const char *name, TSNode arguments)
{
    UwRustWrapper wrapper = uw_rust_wrapper(name);
    UwShapeId shape = UW_DRAFT_DATA, base = leaf(writer, UW_SHAPE_AMBIENT, name);
    UW_SYNTAX_EACH (argument, arguments) {
        if (uw_syntax_is(argument, "lifetime"))
            continue;
        bool is_binding = uw_syntax_is(argument, "type_binding");
        UwShapeId inner =
            uw_rust_type(writer, item, is_binding ? uw_syntax_field(argument, "type") : argument);
        if (wrapper == UW_RUST_POINTER)
            return inner;
        UwMemberRole role = strcmp(name, "Future") == 0 ? UW_ROLE_AWAITED
                            : (shape == UW_DRAFT_DATA) != g_str_has_suffix(name, "Map")
                                ? UW_ROLE_ELEMENT
                                : UW_ROLE_ARGUMENT;
        if (shape == UW_DRAFT_DATA) {
            /* What implements a trait of the standard library is not known, so it has no name. */
            bool is_type = wrapper == UW_RUST_CONTAINER && !is_binding;
            shape = uw_draft_shape(writer->draft, UW_SHAPE_OBJECT, is_type ? name : NULL, 0);
            uw_draft_link(writer->draft, shape, UW_ROLE_BASE, base);
        }
        uw_draft_link(writer->draft, shape, role, inner);
    }
    return shape != UW_DRAFT_DATA ? shape : base;
}

static UwShapeId named_type(UwRustWriter *writer, UwItem *item, Named named)
{
    UwDraft *draft = writer->draft;
    UwItem *target = named.item;
    if (named.declarer != NULL)
        return variable(writer, item, named);
    if (named.is_associated && target != NULL && item->parent->kind == UW_ITEM_TRAIT)
        return uw_draft_leaf(draft, UW_SHAPE_PATH, UW_ROLE_TYPE, named.name,
                             uw_draft_leaf(draft, UW_SHAPE_SELF, UW_ROLE_VALUE, NULL,
                                           uw_rust_reference(writer, item->parent)));
    if (named.is_associated)
        return target != NULL ? uw_rust_type(writer, target, uw_syntax_field(target->node, "type"))
                              : UW_DRAFT_DATA;
    if (strcmp(named.name, "Self") == 0)
        return leaf(writer, UW_SHAPE_SELF, NULL);
    if (target == NULL || (target->kind == UW_ITEM_EXTERNAL && !uw_item_crate(target)->is_exposed))
        return standard(writer, item, named.name, named.arguments);
    UwShapeId shape = uw_rust_reference(writer, target);
    if (ts_node_is_null(named.arguments))
        return shape;
    UwShapeId applied = uw_draft_shape(draft, UW_SHAPE_APPLY, NULL, shape);
    UW_SYNTAX_EACH (argument, named.arguments)
        if (!uw_syntax_is(argument, "lifetime") && !uw_syntax_is(argument, "type_binding"))
            uw_draft_link(draft, applied, UW_ROLE_ARGUMENT, uw_rust_type(writer, item, argument));
    return applied;
}

static UwShapeId compound(UwRustWriter *writer, UwItem *item, TSNode type)
{
    UwDraft *draft = writer->draft;
    UwShapeId shape = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    unsigned index = 0;
    if (uw_syntax_is(type, "array_type")) {
        uw_draft_link(draft, shape, UW_ROLE_BASE, leaf(writer, UW_SHAPE_AMBIENT, "slice"));
        uw_draft_link(draft, shape, UW_ROLE_ELEMENT,
                      uw_rust_type(writer, item, uw_syntax_field(type, "element")));
    } else if (uw_syntax_is(type, "function_type")) {
        UwShapeId signature = uw_draft_shape(draft, UW_SHAPE_SIGNATURE, NULL, UW_DRAFT_DATA);
        uw_draft_link(draft, shape, UW_ROLE_CALL, signature);
        UW_SYNTAX_EACH (parameter, uw_syntax_field(type, "parameters"))
            uw_draft_link(draft, signature, UW_ROLE_PARAMETER,
                          uw_rust_type(writer, item, parameter));
        uw_draft_link(draft, signature, UW_ROLE_RESULT,
                      uw_rust_type(writer, item, uw_syntax_field(type, "return_type")));
    } else {
        UW_SYNTAX_EACH (part, type) {
            g_autofree char *name = g_strdup_printf("%u", index++);
            uw_draft_add(draft, shape,
                         (UwDraftMember){UW_ROLE_VALUE, name, uw_rust_type(writer, item, part),
                                         UW_MEMBER_OPTIONAL});
        }
    }
    return shape;
}

static UwShapeId convert(UwRustWriter *writer, UwItem *item, TSNode type)
{
    const char *kind = uw_syntax_type(type);
    Named named = {0};
    if (g_strv_contains(UW_STRV("", "unit_type", "never_type"), kind))
        return leaf(writer, UW_SHAPE_PRIMITIVE, "()");
    if (ts_node_has_error(type) || strcmp(kind, "macro_invocation") == 0)
        return leaf(writer, UW_SHAPE_OPEN, "its type is made by a macro, or does not parse");
    if (strcmp(kind, "primitive_type") == 0)
        return leaf(writer, UW_SHAPE_AMBIENT,
                    uw_crate_keep(writer->crate, uw_syntax_text(item->syntax, type)));
    if (g_strv_contains(UW_STRV("array_type", "function_type", "tuple_type"), kind))
        return compound(writer, item, type);
    if (look_up(writer, item, type, &named))
        return named_type(writer, item, named);
    if (!ts_node_is_null(uw_syntax_field(type, "type")))
        return uw_rust_type(writer, item, uw_syntax_field(type, "type"));
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(TSNode));
    add_bounds(bounds, type, 0);
    bool is_list = bounds->len != 1 || !ts_node_eq(g_array_index(bounds, TSNode, 0), type);
    return is_list ? all_of(writer, item, bounds) : UW_DRAFT_DATA;
}

UwShapeId uw_rust_type(UwRustWriter *writer, UwItem *item, TSNode type)
{
    if (!descend(writer))
        return leaf(writer, UW_SHAPE_OPEN, "its type is too involved to work out");
    UwShapeId shape = convert(writer, item, type);
    writer->depth--;
    return shape;
}

static void spell(UwRustWriter *writer, UwItem *item, TSNode type, GString *text);

static void spell_bounds(UwRustWriter *writer, UwItem *item, const GArray *bounds, GString *text)
{
    g_autoptr(GPtrArray) names = uw_strings_new();
    for (unsigned i = 0; i < bounds->len; i++)
        uw_strings_add_once(names,
                            uw_rust_spelling(writer, item, g_array_index(bounds, TSNode, i)));
    uw_strings_sort(names);
    g_autofree char *all = uw_strings_join(names, " + ");
    g_string_append_printf(text, "%s%s", names->len > 0 ? "impl " : "_", all);
}

static void spell_variable(UwRustWriter *writer, UwItem *item, Named named, GString *text)
{
    g_autoptr(GArray) bounds = uw_rust_bounds(named.declarer, named.name);
    g_autoptr(GArray) own = uw_rust_bounds(item, named.name);
    if (item != named.declarer && item->syntax == named.declarer->syntax)
        g_array_append_vals(bounds, own->data, own->len);
    if (named.declarer->is_busy || writer->is_result || named.declarer->kind <= UW_ITEM_ALIAS) {
        g_string_append_c(text, '_');
        return;
    }
    named.declarer->is_busy = true;
    spell_bounds(writer, named.declarer, bounds, text);
    named.declarer->is_busy = false;
}

/* The part of a requirement that tells incompatible versions apart: "1", "0.2". */
static char *series(const char *requirement)
{
    const char *start = strchr(requirement, ' ');
    start += strcspn(start, "0123456789");
    size_t zeros = g_str_has_prefix(start, "0.") ? 2 : 0;
    return g_strndup(start, zeros + strspn(start + zeros, "0123456789"));
}

static void spell_named(UwRustWriter *writer, UwItem *item, Named named, GString *text)
{
    UwItem *target = named.item, *around = item;
    while (around->parent->kind != UW_ITEM_MODULE)
        around = around->parent;
    TSNode aliased = target != NULL && target->kind == UW_ITEM_ALIAS
                         ? uw_syntax_field(target->node, "type")
                         : (TSNode){0};
    bool is_self = strcmp(named.name, "Self") == 0;
    if (named.declarer != NULL)
        spell_variable(writer, item, named, text);
    else if (is_self && around->kind == UW_ITEM_IMPL)
        spell(writer, around, uw_syntax_field(around->node, "type"), text);
    else if (!ts_node_is_null(aliased) && ts_node_is_null(named.arguments))
        spell(writer, target, aliased, text);
    else
        g_string_append(text, is_self && around->kind != UW_ITEM_TRAIT ? around->name : named.name);
    UW_SYNTAX_EACH (argument, named.arguments) {
        if (uw_syntax_is(argument, "lifetime"))
            continue;
        g_string_append(text, named.index == G_MAXUINT ? ", " : "<");
        named.index = G_MAXUINT;
        spell(writer, item, argument, text);
    }
    if (named.index == G_MAXUINT)
        g_string_append_c(text, '>');
    /* The code gets such a type from its own dependency, which must be of the same series. */
    UwItem *crate = target && target->kind == UW_ITEM_EXTERNAL ? uw_item_crate(target) : NULL;
    if (crate != NULL && crate->path != NULL && !crate->is_exposed) {
        g_autofree char *version = series(crate->path);
        g_string_append_printf(text, " of %s %s", crate->name, version);
    }
}

static void spell_tokens(UwRustWriter *writer, UwItem *item, TSNode type, GString *text)
{
    unsigned count = ts_node_child_count(type);
    for (unsigned i = 0; i < MIN(count, TYPE_STEP_LIMIT); i++)
        spell(writer, item, ts_node_child(type, i), text);
    g_autofree char *token = count == 0 ? uw_syntax_text(item->syntax, type) : g_strdup("");
    bool is_spaced = g_strv_contains(UW_STRV("mut", "dyn", "const", ",", ";"), token);
    g_string_append_printf(text, "%s%s", token, is_spaced ? " " : "");
}

static void spell(UwRustWriter *writer, UwItem *item, TSNode type, GString *text)
{
    const char *kind = uw_syntax_type(type);
    Named named = {0};
    if (*kind == '\0' || ts_node_is_extra(type) || strcmp(kind, "lifetime") == 0 ||
        !descend(writer))
        return;
    if (strcmp(kind, "abstract_type") == 0 || strcmp(kind, "trait_bounds") == 0 ||
        (strcmp(kind, "bounded_type") == 0 && !uw_syntax_has(type, "dynamic_type"))) {
        g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(TSNode));
        add_bounds(bounds, type, 0);
        spell_bounds(writer, item, bounds, text);
    } else if (strcmp(kind, "parameter") == 0) {
        spell(writer, item, uw_syntax_field(type, "type"), text);
    } else if (strcmp(kind, "self") != 0 && look_up(writer, item, type, &named)) {
        spell_named(writer, item, named, text);
    } else {
        spell_tokens(writer, item, type, text);
    }
    writer->depth--;
}

const char *uw_rust_spelling(UwRustWriter *writer, UwItem *item, TSNode type)
{
    GString *text = g_string_new(ts_node_is_null(type) ? "()" : "");
    spell(writer, item, type, text);
    return uw_crate_keep(writer->crate, g_string_free(text, false));
}

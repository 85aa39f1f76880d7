#include "ecosystems/cargo/rust/lower.h"

#include "core/lowering.h"

#include <string.h>

UwSpan uw_rust_span(const UwRustPlace *place, TSNode node)
{
    UwSpan span = uw_syntax_span(node);
    return ts_node_is_null(node) ? span
                                 : (UwSpan){span.start + place->offset, span.end + place->offset};
}

UwTerm *uw_rust_term(const UwRustPlace *place, UwTerm term, TSNode at)
{
    term.span = uw_rust_span(place, at);
    return uw_graph_add(place->graph, term);
}

UwTerm *uw_rust_member(const UwRustPlace *place, UwTerm *of, UwMemberRole role, const char *name,
                       TSNode at, UwTermFlags flags)
{
    if (of == NULL || of == place->nothing)
        return NULL;
    return uw_rust_term(place, (UwTerm){UW_TERM_MEMBER, role, flags, name, .of = of}, at);
}

UwTerm *uw_rust_part(const UwRustPlace *place, UwTerm *of, UwMemberRole role, TSNode at)
{
    return uw_rust_member(place, of, role, NULL, at, UW_TERM_FOLLOWED);
}

UwTerm *uw_rust_put(UwTerm *object, UwMemberRole role, const char *name, UwTerm *value)
{
    UwTerm *field = uw_term_field(object, role, name);
    field->flags |= UW_TERM_DECLARED;
    uw_term_flow(value, field);
    return field;
}

UwTerm *uw_rust_container(const UwRustPlace *place, UwTerm *element, TSNode at)
{
    UwTerm *container = uw_rust_term(place, (UwTerm){UW_TERM_OBJECT}, at);
    uw_rust_put(container, UW_ROLE_ELEMENT, NULL, element);
    return container;
}

UwTerm *uw_rust_either(const UwRustPlace *place, UwTerm *a, UwTerm *b)
{
    if (a == NULL || b == NULL)
        return a != NULL ? a : b;
    UwTerm *join = uw_graph_add(place->graph, (UwTerm){UW_TERM_JOIN, .span = a->span});
    uw_term_flow(a, join);
    uw_term_flow(b, join);
    return join;
}

UwTerm *uw_rust_typed(const UwRustPlace *place, UwTerm *type, UwTerm *value, TSNode at)
{
    if (type == NULL || type == place->nothing)
        return type != NULL ? type : value;
    return uw_rust_term(place, (UwTerm){UW_TERM_TYPED, .of = type, .stored = value}, at);
}

void uw_rust_use_traits(const UwRustPlace *place, UwTerm *value, TSNode at)
{
    uw_graph_escape(
        uw_rust_member(place, value, UW_ROLE_TYPE, UW_RUST_TRAITS, at, UW_TERM_FOLLOWED));
}

UwRustPlace uw_rust_enter(const UwRustPlace *place)
{
    UwRustPlace inner = *place;
    inner.scope = uw_graph_add(place->graph, (UwTerm){UW_TERM_OBJECT, .of = place->scope});
    return inner;
}

bool uw_rust_descend(const UwRustPlace *place, TSNode node, UwRustPlace *inner)
{
    *inner = *place;
    return uw_lowering_descend(place->graph, node, &inner->depth);
}

UwTerm *uw_rust_import(const UwRustPlace *place, const char *specifier, TSNode at)
{
    UwTerm *variable = uw_term_field(place->crates, UW_ROLE_TYPE, specifier);
    if (variable->stored == NULL) {
        variable->stored = uw_rust_term(place, (UwTerm){UW_TERM_IMPORT, .name = specifier}, at);
        uw_term_flow(variable->stored, variable);
    }
    return variable->stored;
}

/* Steps over the leading `self` and `super`. */
static UwTerm *climb(const UwRustPlace *place, const UwRustPath *path, unsigned count, unsigned *at)
{
    const UwRustPlace *reached = place;
    g_autoptr(GString) above = g_string_new("");
    for (*at = uw_syntax_is(path->names[0], "self");
         *at < count && uw_syntax_equals(place->syntax, path->names[*at], "super"); ++*at) {
        if (reached->outer != NULL)
            reached = reached->outer;
        else
            g_string_append(above, above->len > 0 ? "::super" : "super");
    }
    return above->len > 0 ? uw_rust_import(place, above->str, path->names[0]) : reached->module;
}

static UwTerm *lower_root(const UwRustPlace *place, const UwRustPath *path, const char *name,
                          UwMemberRole role)
{
    TSNode node = path->names[0];
    if (role == UW_ROLE_TYPE && (uw_rust_is_standard(name) || uw_syntax_is(node, "primitive_type")))
        return NULL;
    if (strcmp(name, "crate") == 0 || strcmp(name, "$crate") == 0)
        return uw_rust_import(place, "crate", node);
    /* Where nothing in scope has the name, it is a crate's. */
    bool may_be_crate = role == UW_ROLE_TYPE && (path->count > 1 || !g_ascii_isupper(*name));
    UwTerm *crate =
        may_be_crate && strcmp(name, "Self") != 0 ? uw_rust_import(place, name, node) : NULL;
    if (path->is_global && crate != NULL)
        return crate;
    return uw_rust_term(place, (UwTerm){UW_TERM_NAME, role, .name = name, .of = place->scope},
                        node);
}

/* Checks the number of generic arguments, and gives what the path stands for with them. */
static UwTerm *apply(const UwRustPlace *place, UwTerm *term, const char *name, TSNode arguments,
                     TSNode at)
{
    UwTerm *generics =
        uw_rust_member(place, term, UW_ROLE_TYPE, UW_RUST_GENERICS, at, UW_TERM_FOLLOWED);
    UwTerm *call =
        generics ? uw_rust_term(place, (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, .of = generics}, at)
                 : NULL;
    UwRustWrapper wrapper = uw_rust_wrapper(name);
    UwTerm *inside = NULL;
    UW_SYNTAX_EACH (argument, arguments) {
        bool is_binding = uw_syntax_is(argument, "type_binding");
        if (uw_syntax_is(argument, "lifetime"))
            continue;
        UwTerm *type =
            uw_rust_lower_type(place, is_binding ? uw_syntax_field(argument, "type") : argument);
        if (call != NULL && !is_binding)
            uw_term_pass(call, place->nothing, call->span);
        if (g_strv_contains(UW_STRV("From", "TryFrom", "PhantomData"), name))
            continue;
        if (wrapper == UW_RUST_OTHER)
            uw_graph_escape(type);
        else if (inside == NULL)
            inside = wrapper == UW_RUST_POINTER ? type : uw_rust_container(place, type, argument);
        else if (wrapper == UW_RUST_CONTAINER)
            uw_rust_put(inside, UW_ROLE_ARGUMENT, NULL, type);
    }
    /* A name that only the standard library has leaves the answer to what is inside. */
    if (inside != NULL && term != NULL && term->kind == UW_TERM_NAME)
        term->flags |= UW_TERM_TENTATIVE;
    return uw_rust_either(place, term, inside);
}

UwTerm *uw_rust_follow(const UwRustPlace *place, const UwRustPath *path, unsigned count,
                       UwMemberRole role)
{
    unsigned first = 0;
    UwTerm *term = NULL;
    bool is_qualified = !ts_node_is_null(path->qualifier);
    if (is_qualified)
        term = uw_rust_lower_type(place, path->qualifier);
    else if (count > 0 &&
             (uw_syntax_is(path->names[0], "super") ||
              (uw_syntax_is(path->names[0], "self") && (count > 1 || role == UW_ROLE_TYPE))))
        term = climb(place, path, count, &first);
    for (unsigned i = first; i < count; i++) {
        g_autofree char *name = uw_rust_name(place->syntax, path->names[i]);
        UwMemberRole own = i + 1 == count ? role : UW_ROLE_TYPE;
        term = i == 0 && !is_qualified ? lower_root(place, path, name, own)
                                       : uw_rust_member(place, term, own, name, path->names[i], 0);
        if (!ts_node_is_null(path->arguments[i]))
            term = apply(place, term, name, path->arguments[i], path->names[i]);
    }
    return term;
}

UwTerm *uw_rust_lower_path(const UwRustPlace *place, TSNode node, UwMemberRole role)
{
    UwRustPath path = {0};
    return uw_rust_path(node, &path) ? uw_rust_follow(place, &path, path.count, role) : NULL;
}

void uw_rust_turbofish(const UwRustPlace *place, UwTerm *function, TSNode arguments, TSNode at)
{
    apply(place, function, "", arguments, at);
}

static UwTerm *lower_named_type(const UwRustPlace *place, TSNode node)
{
    UwRustPath path = {0};
    if (!uw_rust_path(node, &path))
        return NULL;
    TSNode last = path.names[path.count - 1];
    UwTerm *term = uw_rust_follow(place, &path, path.count, UW_ROLE_TYPE);
    if (ts_node_is_null(path.arguments[path.count - 1]) &&
        !uw_syntax_equals(place->syntax, last, "Self"))
        apply(place, term, "", (TSNode){0}, last);
    return term;
}

/* Something that has the members of all the bounds. */
static UwTerm *lower_bounds(const UwRustPlace *place, TSNode node)
{
    if (ts_node_is_null(uw_syntax_child(node, 1)))
        return uw_rust_lower_type(place, uw_syntax_child(node, 0));
    UwTerm *all = uw_rust_term(place, (UwTerm){UW_TERM_OBJECT, .flags = UW_TERM_NOMINAL}, node);
    UW_SYNTAX_EACH (bound, node)
        uw_term_flow(uw_rust_lower_type(place, bound), uw_term_field(all, UW_ROLE_BASE, NULL));
    return all;
}

static UwTerm *lower_function_type(const UwRustPlace *place, TSNode node)
{
    UwTerm *function = uw_rust_term(place, (UwTerm){UW_TERM_OBJECT}, node);
    unsigned index = 0;
    UW_SYNTAX_EACH (parameter, uw_syntax_field(node, "parameters")) {
        uw_graph_escape(uw_rust_lower_type(place, parameter));
        uw_graph_escape(uw_term_parameter(function, index++, true));
    }
    uw_rust_put(function, UW_ROLE_RESULT, NULL,
                uw_rust_lower_type(place, uw_syntax_field(node, "return_type")));
    return function;
}

UwTerm *uw_rust_lower_type(const UwRustPlace *outer, TSNode node)
{
    UwRustPlace inner, *place = &inner;
    if (!uw_rust_descend(outer, node, place))
        return NULL;
    const char *type = uw_syntax_type(node);
    if (g_strv_contains(UW_STRV("primitive_type", "unit_type", "never_type", "lifetime"), type))
        return place->nothing;
    if (g_strv_contains(UW_STRV("type_identifier", "scoped_type_identifier", "generic_type"), type))
        return uw_syntax_equals(place->syntax, node, "_") ? NULL : lower_named_type(place, node);
    if (g_strv_contains(UW_STRV("trait_bounds", "bounded_type", "qualified_type"), type))
        return lower_bounds(place, node);
    if (strcmp(type, "function_type") == 0)
        return lower_function_type(place, node);
    if (strcmp(type, "array_type") == 0) {
        place->is_constant = true;
        uw_rust_lower_value(place, uw_syntax_field(node, "length"));
        return uw_rust_container(place, uw_rust_lower_type(place, uw_syntax_field(node, "element")),
                                 node);
    }
    if (strcmp(type, "tuple_type") == 0)
        return uw_rust_tuple(place, node, uw_rust_lower_type);
    TSNode wrapped = uw_syntax_field(node, "type");
    wrapped = ts_node_is_null(wrapped) ? uw_syntax_field(node, "trait") : wrapped;
    if (!ts_node_is_null(wrapped))
        return uw_rust_lower_type(place, wrapped);
    uw_graph_escape(uw_rust_lower_value(place, node));
    return NULL;
}

UwTerm *uw_rust_tuple(const UwRustPlace *place, TSNode node,
                      UwTerm *(*lower)(const UwRustPlace *place, TSNode part))
{
    UwTerm *tuple = uw_rust_term(place, (UwTerm){UW_TERM_OBJECT, .flags = UW_TERM_NOMINAL}, node);
    unsigned index = 0;
    UW_SYNTAX_EACH (part, node) {
        g_autofree char *name = g_strdup_printf("%u", index++);
        uw_rust_put(tuple, UW_ROLE_VALUE, name, lower(place, part));
    }
    return tuple;
}

/* Bounds can be given in several places, so a parameter inherits from each. */
static void bound(const UwRustPlace *place, TSNode name, TSNode bounds, bool declares)
{
    g_autofree char *text = uw_rust_name(place->syntax, name);
    UwTerm *known = text != NULL ? uw_term_find(place->scope, UW_ROLE_TYPE, text) : NULL;
    if (known == NULL && declares && text != NULL) {
        UwTerm *all = uw_rust_term(place, (UwTerm){UW_TERM_OBJECT, .flags = UW_TERM_NOMINAL}, name);
        known = uw_rust_put(place->scope, UW_ROLE_TYPE, text, all);
        known->stored = all;
    } else if (known == NULL) {
        uw_rust_lower_type(place, name);
    }
    UW_SYNTAX_EACH (each, bounds) {
        UwTerm *type = uw_rust_lower_type(place, each);
        if (known == NULL || known->stored == NULL)
            uw_graph_escape(type);
        else if (type != NULL)
            uw_term_flow(type, uw_term_field(known->stored, UW_ROLE_BASE, NULL));
    }
}

void uw_rust_lower_generics(const UwRustPlace *place, TSNode item)
{
    UW_SYNTAX_EACH (parameter, uw_syntax_field(item, "type_parameters")) {
        if (uw_syntax_is(parameter, "type_parameter"))
            bound(place, uw_syntax_field(parameter, "name"), uw_syntax_field(parameter, "bounds"),
                  true);
        uw_graph_escape(uw_rust_lower_type(place, uw_syntax_field(parameter, "default_type")));
    }
    UW_SYNTAX_EACH (predicate, uw_syntax_find(item, "where_clause"))
        bound(place, uw_syntax_field(predicate, "left"), uw_syntax_field(predicate, "bounds"),
              false);
}

#include "ecosystems/cargo/rust/lower.h"
#include "ecosystems/cargo/rust/modules.h"

#include <string.h>

/* An item, with what its attributes say. */
typedef struct {
    const UwRustPlace *place;
    TSNode node;
    const GArray *attributes; /* TSNode */
} Item;

static bool is_exported(const Item *item)
{
    const UwRustPlace *place = item->place;
    return place->items == place->module && place->outer == NULL &&
           (place->has_modules || uw_syntax_has(item->node, "visibility_modifier"));
}

static UwTerm *declare(const Item *item, UwMemberRole role, const char *name, UwTerm *value)
{
    UwTerm *variable = uw_rust_put(item->place->items, role, name, value);
    variable->stored = value;
    if (is_exported(item))
        uw_rust_put(item->place->graph->exports, role, name, variable)->flags |= UW_TERM_IMPORTS;
    if (is_exported(item) || item->place->outer != NULL)
        variable->flags |= UW_TERM_PINNED;
    return variable;
}

static void declare_own(const Item *item, UwMemberRole role, UwTerm *value)
{
    g_autofree char *name = uw_rust_name(item->place->syntax, uw_syntax_field(item->node, "name"));
    if (name != NULL)
        declare(item, role, name, value);
}

/* The text of the first attribute that has `word`, or NULL. The caller owns it. */
static char *find_attribute(const Item *item, const char *word)
{
    for (unsigned i = 0; i < item->attributes->len; i++) {
        TSNode attribute = uw_syntax_child(g_array_index(item->attributes, TSNode, i), 0);
        g_autofree char *text = uw_syntax_text(item->place->syntax, attribute);
        if (text != NULL && strstr(text, word) != NULL)
            return g_steal_pointer(&text);
    }
    return NULL;
}

static void bring_methods(const Item *item, UwTerm *source, TSNode at)
{
    const UwRustPlace *place = item->place;
    UwTerm *methods =
        uw_rust_member(place, source, UW_ROLE_TYPE, UW_RUST_METHODS, at, UW_TERM_FOLLOWED);
    if (methods == NULL)
        return;
    uw_term_flow(methods, place->methods);
    if (is_exported(item))
        uw_rust_put(place->graph->exports, UW_ROLE_TYPE, UW_RUST_METHODS, methods);
}

static void lower_glob(const Item *item, const UwRustPath *path)
{
    const UwRustPlace *place = item->place;
    UwTerm *source = uw_rust_follow(place, path, path->count, UW_ROLE_TYPE);
    if (source == NULL)
        return;
    uw_scope_include(place->items, source, true);
    bring_methods(item, source, path->names[path->count - 1]);
    if (place->items == place->module)
        uw_term_flow(source, uw_term_field(place->module, UW_ROLE_BASE, NULL));
    if (is_exported(item))
        uw_term_flow(source, uw_term_field(place->graph->exports, UW_ROLE_BASE, NULL));
}

static void lower_import(const UwRustPath *path, TSNode alias, bool is_glob, void *data)
{
    const Item *item = data;
    const UwRustPlace *place = item->place;
    TSNode last = path->names[path->count - 1];
    g_autofree char *name = uw_rust_name(place->syntax, last);
    g_autofree char *local = uw_rust_name(place->syntax, ts_node_is_null(alias) ? last : alias);
    /* In `use anyhow::anyhow`, the first name still means the crate. */
    bool names_crate = uw_syntax_equals(place->syntax, path->names[0], local);
    if (is_glob) {
        lower_glob(item, path);
        return;
    }
    if (path->count == 1 || strcmp(name, "super") == 0) {
        declare(item, UW_ROLE_TYPE, local,
                names_crate ? uw_rust_import(place, name, last)
                            : uw_rust_follow(place, path, path->count, UW_ROLE_TYPE));
        return;
    }
    UwTerm *owner = uw_rust_follow(place, path, path->count - 1, UW_ROLE_TYPE), *members[2];
    for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++) {
        UwTerm *member = uw_rust_member(place, owner, role, name, last, UW_TERM_IMPORTS);
        bool is_bound = strcmp(local, "_") != 0 && !(names_crate && role == UW_ROLE_TYPE);
        UwTerm *variable = is_bound ? declare(item, role, local, member) : NULL;
        if (member != NULL && ts_node_is_null(alias)) {
            member->variable = variable;
            member->detail = " as ";
        }
        members[role] = member;
    }
    if (members[UW_ROLE_VALUE] == NULL || members[UW_ROLE_TYPE] == NULL)
        return;
    members[UW_ROLE_VALUE]->twin = members[UW_ROLE_TYPE];
    members[UW_ROLE_TYPE]->twin = members[UW_ROLE_VALUE];
    if (g_ascii_isupper(*name))
        bring_methods(item, members[UW_ROLE_TYPE], last);
}

static void lower_use(const Item *item)
{
    if (!uw_rust_each_use(uw_syntax_field(item->node, "argument"), lower_import, (void *)item))
        uw_rust_lower_tokens(item->place, item->node);
}

/* Other files see a new name for a crate, and its macros, without naming it. */
static void lower_extern_crate(const Item *item)
{
    const UwRustPlace *place = item->place;
    TSNode node = uw_syntax_field(item->node, "name"), alias = uw_syntax_field(item->node, "alias");
    g_autofree char *name = uw_rust_name(place->syntax, node);
    g_autofree char *local = uw_rust_name(place->syntax, ts_node_is_null(alias) ? node : alias);
    g_autofree char *macro_use = find_attribute(item, "macro_use");
    if (name == NULL)
        return;
    UwTerm *crate = uw_rust_import(place, strcmp(name, "self") == 0 ? "crate" : name, node);
    declare(item, UW_ROLE_TYPE, local, crate);
    if (place->has_modules && strcmp(local, name) != 0 && strcmp(local, "_") != 0)
        uw_graph_escape(crate);
    if (macro_use == NULL)
        return;
    UwTerm *macros =
        uw_rust_member(place, crate, UW_ROLE_TYPE, UW_RUST_MACROS, node, UW_TERM_FOLLOWED);
    uw_scope_include(place->crates, macros, false);
    if (place->has_modules)
        uw_graph_escape(macros);
}

void uw_rust_open_module(UwRustPlace *place)
{
    place->scope = uw_graph_add(place->graph, (UwTerm){UW_TERM_OBJECT, .of = place->crates});
    place->module = place->items = place->scope;
    place->methods = uw_rust_put(place->module, UW_ROLE_TYPE, UW_RUST_METHODS, NULL);
}

static void lower_module(const Item *item)
{
    const UwRustPlace *place = item->place;
    TSNode node = uw_syntax_field(item->node, "name"), body = uw_syntax_field(item->node, "body");
    g_autofree char *name = uw_rust_name(place->syntax, node);
    g_autofree char *attribute = find_attribute(item, "path");
    g_autofree char *path = attribute != NULL ? uw_rust_path_attribute(attribute) : NULL;
    if (ts_node_is_null(body)) {
        g_autofree char *specifier =
            g_strconcat(path != NULL ? "path " : "mod ", place->folder, path ? path : name, NULL);
        declare_own(item, UW_ROLE_TYPE, uw_rust_import(place, specifier, node));
        return;
    }
    g_autofree char *folder = g_strconcat(place->folder, name, "/", NULL);
    UwRustPlace inner = *place;
    inner.outer = place;
    inner.folder = folder;
    uw_rust_open_module(&inner);
    uw_rust_lower_list(&inner, body);
    declare_own(item, UW_ROLE_TYPE, inner.module);
}

UwTerm *uw_rust_lower_function(const UwRustPlace *outer, TSNode node)
{
    UwRustPlace place = uw_rust_enter(outer);
    TSNode name = uw_syntax_field(node, "name"), body = uw_syntax_field(node, "body");
    TSNode parameters = uw_syntax_field(node, "parameters");
    TSNode at = ts_node_is_null(name) ? parameters : name;
    UwTerm *function = uw_rust_term(&place, (UwTerm){UW_TERM_OBJECT}, at);
    uw_rust_lower_generics(&place, node);
    unsigned index = 0;
    UW_SYNTAX_EACH (each, parameters) {
        if (uw_syntax_is(each, "attribute_item"))
            continue;
        UwTerm *given = uw_term_parameter(function, index++, true);
        TSNode pattern = uw_syntax_is(each, "parameter") ? uw_syntax_field(each, "pattern") : each;
        TSNode type = uw_syntax_is(each, "parameter") ? uw_syntax_field(each, "type") : (TSNode){0};
        if (uw_syntax_is(each, "self_parameter") || uw_syntax_is(pattern, "self")) {
            const UwTerm self = {UW_TERM_NAME, UW_ROLE_TYPE, .name = "Self", .of = place.scope};
            uw_rust_put(place.scope, UW_ROLE_VALUE, "self", uw_rust_term(&place, self, each));
        } else {
            uw_rust_bind(&place, pattern,
                         uw_rust_typed(&place, uw_rust_lower_type(&place, type), given, each));
        }
    }
    TSNode written = uw_syntax_field(node, "return_type");
    place.result = uw_rust_term(&place, (UwTerm){UW_TERM_JOIN}, at);
    place.exit = NULL;
    place.is_constant = uw_syntax_has(uw_syntax_find(node, "function_modifiers"), "const");
    uw_term_flow(uw_rust_lower_value(&place, body), place.result);
    uw_rust_put(function, UW_ROLE_RESULT, NULL,
                uw_rust_typed(&place, uw_rust_lower_type(&place, written), place.result, written));
    return function;
}

static void lower_function_item(const Item *item)
{
    declare_own(item, UW_ROLE_VALUE, uw_rust_lower_function(item->place, item->node));
}

static UwTerm *constant(const UwRustPlace *place, TSNode node)
{
    TSNode type = uw_syntax_field(node, "type");
    UwRustPlace inner = *place;
    inner.is_constant = true;
    return uw_rust_typed(place, uw_rust_lower_type(place, type),
                         uw_rust_lower_value(&inner, uw_syntax_field(node, "value")), type);
}

static void lower_constant(const Item *item)
{
    declare_own(item, UW_ROLE_VALUE, constant(item->place, item->node));
}

static UwTerm *alias(const UwRustPlace *outer, TSNode node)
{
    UwRustPlace place = uw_rust_enter(outer);
    uw_rust_lower_generics(&place, node);
    return uw_rust_either(&place, uw_rust_lower_type(&place, uw_syntax_field(node, "type")),
                          uw_rust_lower_type(&place, uw_syntax_field(node, "bounds")));
}

static void lower_alias(const Item *item)
{
    declare_own(item, UW_ROLE_TYPE, alias(item->place, item->node));
}

/* Opens the scope of an item's generic parameters and of `Self`, which is still to be given. */
static UwRustPlace enter_item(const Item *item)
{
    UwRustPlace place = uw_rust_enter(item->place);
    uw_rust_lower_generics(&place, item->node);
    return place;
}

static void set_self(const UwRustPlace *place, UwTerm *self)
{
    uw_rust_put(place->scope, UW_ROLE_TYPE, "Self", self);
}

static UwTerm *new_type(const UwRustPlace *place, TSNode at)
{
    return uw_rust_term(place, (UwTerm){UW_TERM_OBJECT, .flags = UW_TERM_NOMINAL}, at);
}

/* What a type derives, each of its fields must implement. */
static void derive(const UwRustPlace *place, UwTerm *field, TSNode at, const char *derives)
{
    static const char *const traits[] = {"Clone", "Copy", "Debug",      "PartialEq", "Eq",
                                         "Hash",  "Ord",  "PartialOrd", "Serialize"};
    UwTerm *own = derives != NULL ? uw_rust_member(place, field, UW_ROLE_TYPE, UW_RUST_TRAITS, at,
                                                   UW_TERM_FOLLOWED)
                                  : NULL;
    g_auto(GStrv) words = g_strsplit_set(own != NULL ? derives : "", "(), :\t\r\n", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(traits); i++)
        if (g_strv_contains((const char *const *)words, traits[i]))
            uw_rust_member(place, own, UW_ROLE_TYPE, traits[i], at, UW_TERM_FOLLOWED);
    uw_graph_escape(own);
}

/* Gives `owner` the fields. For those without names, returns a function that makes `made`. */
static UwTerm *lower_fields(const UwRustPlace *place, TSNode list, UwTerm *owner, UwTerm *made,
                            const char *derives)
{
    UwTerm *function = uw_syntax_is(list, "ordered_field_declaration_list")
                           ? uw_rust_term(place, (UwTerm){UW_TERM_OBJECT}, list)
                           : NULL;
    unsigned index = 0;
    UW_SYNTAX_EACH (field, list) {
        if (uw_syntax_is(field, "attribute_item"))
            uw_rust_lower_attribute(place, field);
        if (uw_syntax_is(field, "attribute_item") || uw_syntax_is(field, "visibility_modifier"))
            continue;
        g_autofree char *name = function != NULL
                                    ? g_strdup_printf("%u", index)
                                    : uw_rust_name(place->syntax, uw_syntax_field(field, "name"));
        UwTerm *type = uw_rust_lower_type(place, field);
        derive(place, type, field, derives);
        UwTerm *own = uw_rust_put(owner, UW_ROLE_VALUE, name != NULL ? name : "",
                                  uw_rust_typed(place, type, NULL, field));
        if (function == NULL)
            continue;
        uw_term_flow(uw_term_parameter(function, index++, true), own);
        uw_rust_put(function, UW_ROLE_VALUE, name, own);
    }
    if (function != NULL)
        uw_rust_put(function, UW_ROLE_RESULT, NULL, made);
    return ts_node_is_null(list) ? made : function;
}

static void lower_data(const Item *item)
{
    UwRustPlace place = enter_item(item);
    TSNode body = uw_syntax_field(item->node, "body");
    UwTerm *type = new_type(&place, uw_syntax_field(item->node, "name"));
    g_autofree char *derives = find_attribute(item, "derive(");
    set_self(&place, type);
    declare_own(item, UW_ROLE_TYPE, type);
    if (derives != NULL && strstr(derives, "Default") != NULL) {
        UwTerm *function = uw_rust_term(&place, (UwTerm){UW_TERM_OBJECT}, body);
        uw_rust_put(function, UW_ROLE_RESULT, NULL, type);
        uw_rust_put(type, UW_ROLE_VALUE, "default", function);
    }
    if (!uw_syntax_is(item->node, "enum_item")) {
        UwTerm *value = lower_fields(&place, body, type, type, derives);
        if (value != NULL)
            declare_own(item, UW_ROLE_VALUE, value);
        return;
    }
    UW_SYNTAX_EACH (variant, body) {
        g_autofree char *name = uw_rust_name(place.syntax, uw_syntax_field(variant, "name"));
        if (name == NULL) {
            uw_rust_lower_attribute(&place, variant);
            continue;
        }
        UwTerm *own = new_type(&place, variant);
        UwTerm *value = lower_fields(&place, uw_syntax_field(variant, "body"), own, type, derives);
        uw_term_flow(type, uw_term_field(own, UW_ROLE_BASE, NULL));
        uw_rust_put(type, value != NULL ? UW_ROLE_VALUE : UW_ROLE_TYPE, name, value ? value : own);
        uw_rust_lower_value(&place, uw_syntax_field(variant, "value"));
    }
}

/* Gives `owner` the members of an impl block or a trait. */
static void lower_members(const UwRustPlace *place, TSNode body, UwTerm *owner)
{
    UW_SYNTAX_EACH (member, body) {
        TSNode at = uw_syntax_field(member, "name");
        g_autofree char *name = uw_rust_name(place->syntax, at);
        bool is_type = uw_syntax_is(member, "type_item") || uw_syntax_is(member, "associated_type");
        if (uw_syntax_is(member, "attribute_item")) {
            uw_rust_lower_attribute(place, member);
        } else if (name == NULL) {
            uw_rust_lower_value(place, member);
        } else if (is_type) {
            uw_rust_put(owner, UW_ROLE_TYPE, name, alias(place, member));
            uw_rust_put(owner, UW_ROLE_VALUE, name, place->nothing)->span = uw_rust_span(place, at);
        } else {
            UwTerm *value = uw_syntax_is(member, "const_item")
                                ? constant(place, member)
                                : uw_rust_lower_function(place, member);
            uw_rust_put(owner, UW_ROLE_VALUE, name, value)->span = uw_rust_span(place, at);
        }
    }
}

static void lower_trait(const Item *item)
{
    UwRustPlace place = enter_item(item);
    UwTerm *trait = new_type(&place, uw_syntax_field(item->node, "name"));
    set_self(&place, trait);
    declare_own(item, UW_ROLE_TYPE, trait);
    UW_SYNTAX_EACH (bound, uw_syntax_field(item->node, "bounds"))
        uw_term_flow(uw_rust_lower_type(&place, bound), uw_term_field(trait, UW_ROLE_BASE, NULL));
    lower_members(&place, uw_syntax_field(item->node, "body"), trait);
}

/* The type's own object, if this scope has declared it. */
static UwTerm *declared_type(const UwRustPlace *place, TSNode node)
{
    node = uw_syntax_is(node, "generic_type") ? uw_syntax_field(node, "type") : node;
    g_autofree char *name = uw_rust_name(place->syntax, node);
    const UwTerm *variable = name != NULL ? uw_term_find(place->items, UW_ROLE_TYPE, name) : NULL;
    UwTerm *type = variable != NULL ? variable->stored : NULL;
    return type != NULL && type->flags & UW_TERM_NOMINAL ? type : NULL;
}

/* What `Deref`, `Iterator` and `Index` make of a type, which may be NULL. */
static void pass_through(const UwTerm *members, UwTerm *type)
{
    static const struct {
        const char *name;
        UwMemberRole role;
    } parts[] = {{"Target", UW_ROLE_BASE}, {"Item", UW_ROLE_ELEMENT}, {"Output", UW_ROLE_ELEMENT}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        UwTerm *given = uw_term_find(members, UW_ROLE_TYPE, parts[i].name);
        if (given != NULL && type != NULL)
            uw_term_flow(given, uw_term_field(type, parts[i].role, NULL));
        else
            uw_graph_escape(given);
    }
}

static void lower_impl(const Item *item)
{
    UwRustPlace place = enter_item(item);
    TSNode written = uw_syntax_field(item->node, "type"), at = uw_syntax_field(item->node, "trait");
    UwTerm *self = uw_rust_lower_type(&place, written), *own = declared_type(&place, written);
    UwTerm *trait = uw_rust_lower_type(&place, at);
    UwTerm *members = new_type(&place, ts_node_is_null(at) ? written : at);
    members->flags = 0; /* it is compared with the trait */
    set_self(&place, self);
    lower_members(&place, uw_syntax_field(item->node, "body"), members);
    if (trait != NULL)
        uw_rust_term(
            &place,
            (UwTerm){UW_TERM_TYPED, .flags = UW_TERM_SUBCLASS, .of = trait, .stored = members}, at);
    uw_rust_cover(&place, trait, at, UW_TERM_GUESSED);
    pass_through(members, own);
    if (trait != NULL && own != NULL)
        uw_term_flow(trait, uw_term_field(own, UW_ROLE_BASE, NULL));
    else
        uw_graph_escape(trait);
    UW_EACH (UwTerm, field, members->parts) {
        UwTerm *store = own == NULL ? uw_rust_member(&place, self, field->role, field->name,
                                                     written, UW_TERM_STORES)
                                    : NULL;
        if (own != NULL)
            uw_rust_put(own, field->role, field->name, field);
        else if (store != NULL)
            store->stored = field;
        else
            uw_graph_escape(field);
    }
}

static void lower_foreign(const Item *item)
{
    uw_rust_lower_list(item->place, uw_syntax_field(item->node, "body"));
}

static void lower_macro_rules(const Item *item)
{
    UW_SYNTAX_EACH (rule, item->node)
        uw_rust_lower_tokens(item->place, uw_syntax_field(rule, "right"));
}

static const struct {
    const char *type;
    void (*lower)(const Item *item);
} kinds[] = {
    {"function_item", lower_function_item},
    {"function_signature_item", lower_function_item},
    {"use_declaration", lower_use},
    {"impl_item", lower_impl},
    {"struct_item", lower_data},
    {"enum_item", lower_data},
    {"union_item", lower_data},
    {"trait_item", lower_trait},
    {"const_item", lower_constant},
    {"static_item", lower_constant},
    {"type_item", lower_alias},
    {"mod_item", lower_module},
    {"extern_crate_declaration", lower_extern_crate},
    {"foreign_mod_item", lower_foreign},
};

static bool lower_item(const Item *item)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (uw_syntax_is(item->node, kinds[i].type)) {
            kinds[i].lower(item);
            return true;
        }
    }
    return false;
}

UwTerm *uw_rust_lower_list(const UwRustPlace *outer, TSNode list)
{
    UwRustPlace place;
    if (!uw_rust_descend(outer, list, &place))
        return NULL;
    const UwRustPlace start = place; /* items do not see the variables */
    g_autoptr(GArray) attributes = g_array_new(false, false, sizeof(TSNode));
    UwTerm *last = place.nothing;
    UW_SYNTAX_EACH (node, list) {
        last = place.nothing;
        if (uw_syntax_is(node, "attribute_item") || uw_syntax_is(node, "inner_attribute_item")) {
            uw_rust_lower_attribute(&place, node);
            g_array_append_val(attributes, node);
            continue;
        }
        if (uw_syntax_is(node, "let_declaration"))
            uw_rust_lower_let(&place, node);
        else if (uw_syntax_is(node, "macro_definition"))
            lower_macro_rules(&(Item){&place, node});
        else if (!lower_item(&(Item){&start, node, attributes}))
            last = uw_rust_lower_value(&place, node);
        g_array_set_size(attributes, 0);
    }
    return last;
}

void uw_rust_lower(const UwSyntax *syntax, UwGraph *graph)
{
    UwRustPlace place = {
        graph,
        syntax,
        .crates = uw_graph_add(graph, (UwTerm){UW_TERM_OBJECT}),
        .folder = "",
        .has_modules = uw_rust_has_modules(syntax->text),
        .nothing = uw_graph_add(graph, (UwTerm){UW_TERM_NOTHING}),
        .accepted = uw_graph_add(graph, (UwTerm){UW_TERM_JOIN}),
    };
    uw_rust_open_module(&place);
    uw_rust_lower_list(&place, syntax->root);
    uw_rust_lower_examples(&place);
}

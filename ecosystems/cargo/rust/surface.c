#include "core/synonym.h"
#include "ecosystems/cargo/rust/types.h"

#include <string.h>

typedef struct {
    UwRustWriter writer;
    GPtrArray *blankets;     /* the impl blocks for any type within some bounds */
    GHashTable *extending;   /* the traits that are implemented for other crates' types */
    GHashTable *conversions; /* each type to the impls like `From<It> for String`, as a GPtrArray */
} Surface;

/* The traits that `derive` implements, where they have a method that code calls. */
static const char *const derived_methods[][2] = {{"Clone", "clone"}, {"Default", "default"}};

static UwShapeId object(UwRustWriter *writer, const char *name)
{
    return uw_draft_shape(writer->draft, UW_SHAPE_OBJECT, name, UW_DRAFT_DATA);
}

static UwShapeId unseen(UwRustWriter *writer, const char *reason)
{
    return uw_draft_leaf(writer->draft, UW_SHAPE_OPEN, UW_ROLE_VALUE, reason, UW_DRAFT_DATA);
}

static UwShapeId external(UwRustWriter *writer, UwItem *item, UwMemberRole role)
{
    UwDraft *draft = writer->draft;
    if (uw_item_crate(item)->path == NULL)
        return uw_draft_leaf(draft, UW_SHAPE_AMBIENT, UW_ROLE_VALUE, item->name, UW_DRAFT_DATA);
    if (item->path == NULL)
        return uw_draft_leaf(draft, UW_SHAPE_PATH, role, item->name,
                             external(writer, item->parent, UW_ROLE_TYPE));
    return uw_draft_leaf(draft, UW_SHAPE_FOREIGN, UW_ROLE_VALUE, "* crate",
                         uw_draft_leaf(draft, UW_SHAPE_LITERAL, UW_ROLE_VALUE, item->path, 0));
}

UwShapeId uw_rust_shape(UwRustWriter *writer, UwItem *item, UwMemberRole role)
{
    if (item->kind == UW_ITEM_EXTERNAL)
        return external(writer, item, role);
    if (item->kind == UW_ITEM_MADE)
        return uw_draft_leaf(writer->draft, UW_SHAPE_OPEN, UW_ROLE_VALUE, "it is made by a macro",
                             item->source != NULL
                                 ? uw_draft_leaf(writer->draft, UW_SHAPE_LITERAL, UW_ROLE_VALUE,
                                                 item->source, UW_DRAFT_DATA)
                                 : UW_DRAFT_DATA);
    if (item->shapes[role] != UW_DRAFT_DATA)
        return item->shapes[role];
    if (item->shapes[role == UW_ROLE_TYPE ? UW_ROLE_VALUE : UW_ROLE_TYPE] == UW_DRAFT_DATA)
        g_ptr_array_add(writer->pending, item);
    /* A union of one passes on what it stands for, and can be filled in later. */
    for (UwMemberRole each = UW_ROLE_VALUE; each <= UW_ROLE_TYPE; each++) {
        bool is_object = each == UW_ROLE_TYPE && item->kind != UW_ITEM_ALIAS;
        if (each == role || uw_item_has_role(item, each))
            item->shapes[each] = uw_draft_shape(
                writer->draft, is_object ? UW_SHAPE_OBJECT : UW_SHAPE_UNION, item->name, 0);
    }
    UwShapeId type = item->shapes[UW_ROLE_TYPE];
    if (type == UW_DRAFT_DATA)
        return item->shapes[role];
    g_autofree char *key = g_strdup_printf("%u", type);
    uw_draft_add(writer->draft, writer->table, (UwDraftMember){UW_ROLE_TYPE, key, type});
    g_autoptr(GArray) generics = uw_rust_generics(item);
    for (unsigned i = 0; i < generics->len; i++) {
        UwShapeId variable = uw_draft_shape(writer->draft, UW_SHAPE_VARIABLE, NULL, UW_DRAFT_DATA);
        uw_draft_link(writer->draft, type, UW_ROLE_VARIABLE, variable);
        if (i == 0)
            g_hash_table_insert(writer->variables, item, GUINT_TO_POINTER(variable));
    }
    return item->shapes[role];
}

static void add_hidden(UwRustWriter *writer, UwShapeId owner, const char *name, UwShapeId shape)
{
    uw_draft_add(writer->draft, owner, (UwDraftMember){UW_ROLE_TYPE, name, shape});
}

/* `through` is the item itself, or the `use` that names it. */
static void add_member(UwRustWriter *writer, UwShapeId owner, UwItem *item, const UwItem *through,
                       UwMemberRole role)
{
    const UwItem *marked = through->note != NULL ? through : item;
    UwDraftMember member = {role,
                            through->name,
                            uw_rust_shape(writer, item, role),
                            UW_MEMBER_OPTIONAL,
                            marked->note,
                            marked->file,
                            marked->line};
    member.needs = through->needs != NULL ? through->needs : item->needs;
    if (item->kind == UW_ITEM_EXTERNAL)
        member.flags |= UW_MEMBER_ALIAS;
    if (item->kind == UW_ITEM_FIELD || item->kind == UW_ITEM_CONSTANT) {
        TSNode type = uw_syntax_field(item->node, "type");
        bool is_bare =
            item->kind == UW_ITEM_FIELD && !uw_syntax_is(item->node, "field_declaration");
        member.spelling = uw_rust_spelling(writer, item, is_bare ? item->node : type);
    } else if (item->kind == UW_ITEM_ALIAS && item->parent->kind == UW_ITEM_MODULE) {
        member.spelling = uw_rust_spelling(writer, item, uw_syntax_field(item->node, "type"));
    } else if (role == UW_ROLE_VALUE && item->kind <= UW_ITEM_FUNCTION) {
        bool is_unit =
            item->kind != UW_ITEM_FUNCTION && ts_node_is_null(uw_syntax_field(item->node, "body"));
        member.spelling = is_unit ? "const" : "fn";
    }
    bool has_body = !ts_node_is_null(uw_syntax_field(item->node, "body")) ||
                    uw_syntax_has(item->node, "=") || item->kind == UW_ITEM_MADE;
    if (item->parent != NULL && item->parent->kind == UW_ITEM_TRAIT && !has_body && !item->needs)
        member.flags |= UW_MEMBER_ABSTRACT;
    uw_draft_add(writer->draft, owner, member);
    /* Only values are asked of an implementer. */
    member.role = UW_ROLE_VALUE;
    if (role == UW_ROLE_TYPE && member.flags & UW_MEMBER_ABSTRACT)
        uw_draft_add(writer->draft, owner, member);
}

static void add_children(UwRustWriter *writer, UwShapeId owner, UwItem *item, bool all)
{
    UW_EACH (UwItem, child, item->children)
        for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++)
            if ((all || child->is_public) && uw_item_has_role(child, role))
                add_member(writer, owner, child, child, role);
    if (item->unseen != NULL)
        uw_draft_link(writer->draft, owner, UW_ROLE_BASE, unseen(writer, item->unseen));
}

static UwShapeId add_signature(UwRustWriter *writer, UwShapeId function, UwShapeId result,
                               const char *spelling)
{
    UwShapeId signature = uw_draft_shape(writer->draft, UW_SHAPE_SIGNATURE, NULL, UW_DRAFT_DATA);
    uw_draft_link(writer->draft, function, UW_ROLE_CALL, signature);
    uw_draft_add(writer->draft, signature,
                 (UwDraftMember){UW_ROLE_RESULT, .shape = result, .spelling = spelling});
    return signature;
}

static void add_generics(UwRustWriter *writer, UwShapeId owner, UwItem *item)
{
    UwShapeId function = object(writer, NULL);
    unsigned lifetimes = item->kind != UW_ITEM_FUNCTION ? uw_rust_count_lifetimes(item) : 0;
    g_autofree char *spelling =
        g_strdup_printf("%u lifetime%s", lifetimes, lifetimes == 1 ? "" : "s");
    UwShapeId signature = add_signature(writer, function, UW_DRAFT_DATA, spelling);
    uw_rust_share_implementers(writer, function, item);
    g_autoptr(GArray) generics = uw_rust_generics(item);
    for (unsigned i = 0; i < generics->len; i++) {
        TSNode generic = g_array_index(generics, TSNode, i),
               name = uw_syntax_field(generic, "name");
        bool is_bounded = item->kind == UW_ITEM_FUNCTION;
        uw_draft_add(
            writer->draft, signature,
            (UwDraftMember){UW_ROLE_PARAMETER,
                            .shape = is_bounded ? uw_rust_type(writer, item, name) : UW_DRAFT_DATA,
                            .flags = uw_syntax_has(generic, "=") ? UW_MEMBER_OPTIONAL : 0,
                            .spelling = is_bounded ? uw_rust_spelling(writer, item, name) : NULL});
    }
    add_hidden(writer, owner, UW_RUST_GENERICS, function);
}

static UwShapeId function_shape(UwRustWriter *writer, UwItem *item)
{
    TSNode modifiers = uw_syntax_find(item->node, "function_modifiers");
    TSNode type = uw_syntax_field(item->node, "return_type");
    TSNode parameters = uw_syntax_field(item->node, "parameters");
    if (ts_node_is_null(parameters) || ts_node_has_error(parameters))
        return unseen(writer, "its parameters do not parse");
    bool is_async = uw_syntax_has(modifiers, "async");
    writer->is_result = true;
    UwShapeId function = object(writer, NULL), result = uw_rust_type(writer, item, type);
    g_autofree char *spelling =
        g_strconcat(uw_syntax_has(modifiers, "unsafe") ? "unsafe " : "", is_async ? "async " : "",
                    uw_rust_spelling(writer, item, type), NULL);
    writer->is_result = false;
    if (is_async) {
        UwShapeId future = object(writer, NULL);
        uw_draft_link(writer->draft, future, UW_ROLE_AWAITED, result);
        result = future;
    }
    UwShapeId signature = add_signature(writer, function, result, spelling);
    UW_SYNTAX_EACH (parameter, parameters) {
        TSNode pattern = uw_syntax_field(parameter, "pattern");
        g_autofree char *name = uw_rust_name(item->syntax, pattern);
        UwDraftMember member = {UW_ROLE_PARAMETER, .note = name};
        if (uw_syntax_is(parameter, "attribute_item"))
            continue;
        if (uw_syntax_is(parameter, "variadic_parameter"))
            member.flags = UW_MEMBER_REST;
        else if (!uw_syntax_is(parameter, "self_parameter") && !uw_syntax_is(pattern, "self"))
            member.shape = uw_rust_type(writer, item, parameter);
        bool is_moved = uw_syntax_is(parameter, "self_parameter") && !uw_syntax_has(parameter, "&");
        member.spelling = is_moved ? "self" : uw_rust_spelling(writer, item, parameter);
        uw_draft_add(writer->draft, signature, member);
    }
    add_generics(writer, function, item);
    uw_rust_promise_function(writer, item, function);
    return function;
}

/* A call fits for as long as every rule stays, whatever its variables are called. */
static UwShapeId macro_shape(UwRustWriter *writer, const UwItem *item)
{
    g_autoptr(GRegex) noise = g_regex_new("//.*|\\s+|(?<=\\$)\\w+", G_REGEX_RAW, 0, NULL);
    UwShapeId shape = object(writer, item->name);
    add_hidden(writer, shape, UW_RUST_CRATE, writer->crate->root->shapes[UW_ROLE_TYPE]);
    if (uw_syntax_is(item->node, "function_item"))
        uw_rust_promise_macro(writer, shape);
    UW_SYNTAX_EACH (rule, item->node) {
        g_autofree char *text = uw_syntax_text(item->syntax, uw_syntax_field(rule, "left"));
        g_autofree char *pattern =
            text != NULL ? g_regex_replace_literal(noise, text, -1, 0, "", 0, NULL) : NULL;
        if (pattern != NULL && *pattern != '\0' && pattern[1] != '@')
            add_hidden(writer, shape, pattern, UW_DRAFT_DATA);
    }
    return shape;
}

static void add_cases(UwRustWriter *writer, UwShapeId owner, const UwItem *item)
{
    UwShapeId cases = object(writer, item->name);
    bool is_open = item->is_non_exhaustive;
    UW_EACH (const UwItem, child, item->children) {
        is_open |= !child->is_public && child->needs == NULL;
        if (child->is_public && child->needs == NULL)
            uw_draft_add(writer->draft, cases, (UwDraftMember){UW_ROLE_VALUE, child->name});
    }
    if (is_open)
        uw_draft_link(writer->draft, cases, UW_ROLE_INDEX, UW_DRAFT_DATA);
    add_hidden(writer, owner, UW_RUST_CASES, cases);
}

/* The value of a struct or a variant without named fields. */
static UwShapeId constructor(UwRustWriter *writer, UwItem *item)
{
    UwShapeId made = uw_rust_reference(writer, item->kind == UW_ITEM_VARIANT ? item->parent : item);
    if (ts_node_is_null(uw_syntax_field(item->node, "body")))
        return made;
    UwShapeId function = object(writer, NULL);
    UwShapeId signature = add_signature(writer, function, made, NULL);
    UW_EACH (UwItem, field, item->children)
        uw_draft_add(writer->draft, signature,
                     (UwDraftMember){UW_ROLE_PARAMETER,
                                     .shape = uw_rust_type(writer, field, field->node),
                                     .spelling = uw_rust_spelling(writer, field, field->node)});
    add_children(writer, function, item, false);
    add_cases(writer, function, item);
    return function;
}

/* Its last name; NULL for an inherent impl. */
static const char *trait_name(UwRustWriter *writer, const UwItem *item, TSNode trait)
{
    UwRustPath path = {0};
    return uw_rust_path(trait, &path)
               ? uw_crate_keep(writer->crate,
                               uw_rust_name(item->syntax, path.names[path.count - 1]))
               : NULL;
}

/* The traits of the type that is being filled in. */
typedef struct {
    GPtrArray *names;
    UwShapeId shape; /* its UW_RUST_TRAITS */
} Traits;

/* What the standard traits give a type beside their methods. */
static const struct {
    const char *trait, *associated;
    UwMemberRole role;
} effects[] = {
    {"Deref", "Target", UW_ROLE_BASE},         {"Iterator", "Item", UW_ROLE_ELEMENT},
    {"IntoIterator", "Item", UW_ROLE_ELEMENT}, {"Index", "Output", UW_ROLE_ELEMENT},
    {"Future", "Output", UW_ROLE_AWAITED},     {"IntoFuture", "Output", UW_ROLE_AWAITED},
};

static void add_impl(UwRustWriter *writer, UwShapeId type, UwItem *impl, Traits traits)
{
    TSNode node = uw_syntax_field(impl->node, "trait");
    const char *name = trait_name(writer, impl, node);
    if (name == NULL) {
        add_children(writer, type, impl, false);
        return;
    }
    UwItem *trait = uw_rust_named(writer, impl, node);
    bool is_external = trait == NULL || trait->kind == UW_ITEM_EXTERNAL;
    uw_strings_add_once(traits.names, name);
    const char *spelling = uw_rust_spelling(writer, impl, node);
    if (is_external || trait->is_public)
        uw_draft_add(writer->draft, traits.shape,
                     (UwDraftMember){UW_ROLE_TYPE, strchr(spelling, '<') != NULL ? spelling : name,
                                     .needs = impl->needs});
    if (trait != NULL && (is_external ? uw_item_crate(trait)->is_exposed : trait->is_public)) {
        uw_draft_link(writer->draft, type, UW_ROLE_BASE, uw_rust_reference(writer, trait));
        UW_EACH (UwItem, child, impl->children)
            if (child->kind == UW_ITEM_ALIAS)
                add_member(writer, type, child, child, UW_ROLE_TYPE);
    } else if (is_external) {
        /* The trait fixes the signatures, whichever macro makes them. */
        UW_EACH (UwItem, child, impl->children)
            child->source = name;
        add_children(writer, type, impl, true);
    }
    if (is_external &&
        g_strv_contains(UW_STRV("Error", "Iterator", "Read", "Write", "BufRead", "Seek"), name))
        uw_draft_link(writer->draft, type, UW_ROLE_BASE,
                      uw_draft_leaf(writer->draft, UW_SHAPE_AMBIENT, UW_ROLE_VALUE, name, 0));
    for (size_t i = 0; i < G_N_ELEMENTS(effects); i++) {
        UwItem *given = uw_item_child(impl, effects[i].associated);
        if (given != NULL && strcmp(name, effects[i].trait) == 0)
            uw_draft_link(writer->draft, type, effects[i].role,
                          uw_rust_type(writer, given, uw_syntax_field(given->node, "type")));
    }
}

/* Adds the traits that whatever has `traits` gets for nothing. */
static void add_blankets(Surface *surface, UwShapeId type, GPtrArray *traits)
{
    UwRustWriter *writer = &surface->writer;
    for (unsigned known = 0; known < traits->len;) {
        known = traits->len;
        UW_EACH (UwItem, impl, surface->blankets) {
            g_autofree char *self =
                uw_syntax_text(impl->syntax, uw_syntax_field(impl->node, "type"));
            g_autoptr(GArray) bounds = uw_rust_bounds(impl, self);
            bool fits =
                bounds->len > 0 && !uw_strings_has(traits, impl->targets[UW_ROLE_TYPE]->name);
            for (unsigned i = 0; fits && i < bounds->len; i++) {
                const char *bound = trait_name(writer, impl, g_array_index(bounds, TSNode, i));
                fits = bound != NULL &&
                       (uw_strings_has(traits, bound) ||
                        g_strv_contains(UW_STRV("Sized", "Send", "Sync", "Unpin"), bound));
            }
            if (!fits)
                continue;
            uw_strings_add_once(traits, impl->targets[UW_ROLE_TYPE]->name);
            uw_draft_link(writer->draft, type, UW_ROLE_BASE,
                          uw_rust_reference(writer, impl->targets[UW_ROLE_TYPE]));
        }
    }
}

static void add_derived(UwRustWriter *writer, UwShapeId type, const UwItem *item, Traits traits)
{
    g_auto(GStrv) words = g_strsplit_set(item->derives ? item->derives : "", "(), :\t\r\n", 0);
    for (GStrv word = words; *word != NULL; word++) {
        if (!g_ascii_isupper(**word))
            continue;
        uw_strings_add_once(traits.names, *word);
        add_hidden(writer, traits.shape, *word, UW_DRAFT_DATA);
        for (size_t i = 0; i < G_N_ELEMENTS(derived_methods); i++) {
            if (strcmp(*word, derived_methods[i][0]) != 0)
                continue;
            UwShapeId method = object(writer, NULL);
            UwShapeId self = uw_draft_leaf(writer->draft, UW_SHAPE_SELF, UW_ROLE_VALUE, NULL, 0);
            uw_draft_add(writer->draft, add_signature(writer, method, self, NULL),
                         (UwDraftMember){UW_ROLE_PARAMETER, .flags = UW_MEMBER_OPTIONAL});
            uw_draft_add(
                writer->draft, type,
                (UwDraftMember){UW_ROLE_VALUE, derived_methods[i][1], method, UW_MEMBER_OPTIONAL});
        }
    }
}

static void fill_type(Surface *surface, UwItem *item, UwShapeId type)
{
    UwRustWriter *writer = &surface->writer;
    g_autoptr(GPtrArray) traits = uw_strings_new();
    add_children(writer, type, item, false);
    add_generics(writer, type, item);
    const Traits own = {traits, object(writer, item->name)};
    add_hidden(writer, type, UW_RUST_TRAITS, own.shape);
    add_derived(writer, type, item, own);
    if (item->kind == UW_ITEM_TRAIT) {
        uw_strings_add_once(traits, item->name);
        UwShapeId cases = object(writer, NULL);
        add_hidden(writer, type, UW_RUST_CASES, cases);
        UW_SYNTAX_EACH (bound, uw_syntax_field(item->node, "bounds")) {
            const char *name = trait_name(writer, item, bound);
            if (name == NULL)
                continue;
            uw_strings_add_once(traits, name);
            uw_draft_add(writer->draft, cases, (UwDraftMember){UW_ROLE_VALUE, name});
            UwItem *above = uw_rust_named(writer, item, bound);
            if (above != NULL &&
                (above->kind != UW_ITEM_EXTERNAL || uw_item_crate(above)->is_exposed))
                uw_draft_link(writer->draft, type, UW_ROLE_BASE, uw_rust_reference(writer, above));
            else if (strcmp(name, "Iterator") == 0)
                uw_draft_link(writer->draft, type, UW_ROLE_BASE, uw_rust_type(writer, item, bound));
        }
        bool extends = g_hash_table_contains(surface->extending, item);
        add_hidden(writer, type, UW_RUST_METHODS,
                   extends ? uw_rust_reference(writer, item) : object(writer, item->name));
    } else {
        add_cases(writer, type, item);
        uw_rust_add_auto_traits(writer, item, own.shape);
    }
    UW_EACH (UwItem, impl, (GPtrArray *)g_hash_table_lookup(writer->impls, item))
        add_impl(writer, type, impl, own);
    UW_EACH (UwItem, impl, (GPtrArray *)g_hash_table_lookup(surface->conversions, item)) {
        g_autofree char *name =
            g_strjoin(" for ", uw_rust_spelling(writer, impl, uw_syntax_field(impl->node, "trait")),
                      uw_rust_spelling(writer, impl, uw_syntax_field(impl->node, "type")), NULL);
        uw_draft_add(writer->draft, own.shape,
                     (UwDraftMember){UW_ROLE_TYPE, name, .needs = impl->needs});
    }
    add_blankets(surface, type, traits);
}

/* A module's public names, as they are gathered through its globs. */
typedef struct {
    UwShapeId module, methods, macros;
    GHashTable *taken[2]; /* in each role, each name to the owner that gave it */
    GHashTable *seen;
} Exports;

/* `pub use b as a` and `pub type A = B`. */
static void add_synonym(UwRustWriter *writer, UwShapeId module, const UwItem *child,
                        const UwItem *target)
{
    const UwItem *written = target->kind == UW_ITEM_ALIAS ? target : child;
    TSNode type =
        target->kind == UW_ITEM_ALIAS ? uw_syntax_field(target->node, "type") : (TSNode){0};
    g_autofree char *aliased =
        uw_syntax_is(type, "type_identifier") ? uw_syntax_text(target->syntax, type) : NULL;
    uw_draft_add_synonym(writer->draft, module,
                         (UwSynonym){child->name, aliased ?: target->name, written->file,
                                     written->syntax, written->node});
}

static void export_child(Surface *surface, Exports *exports, UwItem *child, const char *needs)
{
    UwRustWriter *writer = &surface->writer;
    bool is_known = false;
    UwItem through = *child;
    through.needs = child->needs != NULL ? child->needs : needs;
    for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++) {
        UwItem *target = uw_crate_target(writer->crate, child, role);
        const UwItem *giver = g_hash_table_lookup(exports->taken[role], child->name);
        is_known |= target != NULL;
        bool is_guess =
            child->kind == UW_ITEM_MADE && uw_item_child(child->parent, child->name) != child;
        if (target == NULL || is_guess || (giver != NULL && giver != child->parent))
            continue;
        if (through.needs == NULL)
            g_hash_table_insert(exports->taken[role], (void *)child->name, child->parent);
        if (strcmp(child->name, "_") != 0)
            add_member(writer, exports->module, target, &through, role);
        add_synonym(writer, exports->module, child, target);
        if (g_hash_table_contains(surface->extending, target))
            uw_draft_link(writer->draft, exports->methods, UW_ROLE_BASE,
                          uw_rust_reference(writer, target));
        if (role == UW_ROLE_VALUE &&
            (target->kind == UW_ITEM_MACRO || target->kind == UW_ITEM_EXTERNAL))
            add_member(writer, exports->macros, target, &through, role);
    }
    for (UwMemberRole role = UW_ROLE_VALUE; !is_known && role <= UW_ROLE_TYPE; role++)
        add_member(writer, exports->module, &(UwItem){UW_ITEM_MADE}, &through, role);
}

static void export_all(Surface *surface, Exports *exports, UwItem *owner, const char *needs)
{
    UwRustWriter *writer = &surface->writer;
    if (!g_hash_table_add(exports->seen, owner))
        return;
    if (owner->unseen != NULL)
        uw_draft_link(writer->draft, exports->module, UW_ROLE_BASE, unseen(writer, owner->unseen));
    UW_EACH (UwItem, child, owner->children)
        if (child->is_public && child->name != NULL && child->kind != UW_ITEM_GLOB)
            export_child(surface, exports, child, needs);
    UW_EACH (UwItem, glob, owner->globs) {
        if (!glob->is_public)
            continue;
        UwItem *source = uw_crate_target(writer->crate, glob, UW_ROLE_TYPE);
        if (source != NULL && source->kind < UW_ITEM_MADE &&
            writer->depth < UW_RUST_SEGMENT_LIMIT) {
            writer->depth++;
            export_all(surface, exports, source, glob->needs != NULL ? glob->needs : needs);
            writer->depth--;
            continue;
        }
        UwShapeId base = source != NULL && source->kind == UW_ITEM_EXTERNAL
                             ? uw_rust_shape(writer, source, UW_ROLE_TYPE)
                             : unseen(writer, "a `pub use` with a glob could not be followed");
        uw_draft_link(writer->draft, exports->module, UW_ROLE_BASE, base);
        uw_draft_link(
            writer->draft, exports->methods, UW_ROLE_BASE,
            uw_draft_leaf(writer->draft, UW_SHAPE_PATH, UW_ROLE_TYPE, UW_RUST_METHODS, base));
    }
}

static void fill_module(Surface *surface, UwItem *item, UwShapeId module)
{
    UwRustWriter *writer = &surface->writer;
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) types = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Exports exports = {module, object(writer, NULL), object(writer, NULL), {values, types}, seen};
    export_all(surface, &exports, item, NULL);
    add_hidden(writer, module, UW_RUST_METHODS, exports.methods);
    add_hidden(writer, module, UW_RUST_MACROS, exports.macros);
}

static void fill(Surface *surface, UwItem *item)
{
    UwRustWriter *writer = &surface->writer;
    UwShapeId value = item->shapes[UW_ROLE_VALUE], type = item->shapes[UW_ROLE_TYPE];
    TSNode written = uw_syntax_field(item->node, "type");
    if (item->kind == UW_ITEM_MODULE)
        fill_module(surface, item, type);
    else if (item->kind == UW_ITEM_ALIAS)
        uw_draft_link(writer->draft, type, UW_ROLE_BASE,
                      ts_node_is_null(written) ? UW_DRAFT_DATA
                                               : uw_rust_type(writer, item, written));
    else if (type != UW_DRAFT_DATA)
        fill_type(surface, item, type);
    if (value == UW_DRAFT_DATA)
        return;
    bool is_bare = item->kind == UW_ITEM_FIELD && !uw_syntax_is(item->node, "field_declaration");
    uw_draft_link(writer->draft, value, UW_ROLE_BASE,
                  item->kind == UW_ITEM_FUNCTION ? function_shape(writer, item)
                  : item->kind == UW_ITEM_MACRO  ? macro_shape(writer, item)
                  : item->kind <= UW_ITEM_VARIANT
                      ? constructor(writer, item)
                      : uw_rust_type(writer, item, is_bare ? item->node : written));
}

static void list_under(GHashTable *lists, UwItem *type, UwItem *impl)
{
    if (!g_hash_table_contains(lists, type))
        g_hash_table_insert(lists, type, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(lists, type), impl);
}

static void index_impl(Surface *surface, UwItem *impl)
{
    UwRustWriter *writer = &surface->writer;
    UwItem *self = uw_rust_named(writer, impl, uw_syntax_field(impl->node, "type"));
    UwItem *trait = uw_rust_named(writer, impl, uw_syntax_field(impl->node, "trait"));
    if (uw_syntax_has(impl->node, "!"))
        return;
    if (self != NULL && self->kind == UW_ITEM_MADE) {
        g_autofree char *text = uw_syntax_text(impl->syntax, impl->node);
        self->source = uw_crate_hash(writer->crate, text, self->source);
    } else if (self != NULL && self->kind != UW_ITEM_EXTERNAL) {
        list_under(writer->impls, self, impl);
    } else if (trait != NULL && trait->kind == UW_ITEM_TRAIT && trait->is_public) {
        impl->targets[UW_ROLE_TYPE] = trait;
        uw_rust_promise_impl(writer, impl, trait);
        g_hash_table_add(surface->extending, trait);
        if (uw_syntax_is(uw_syntax_field(impl->node, "type"), "type_identifier"))
            g_ptr_array_add(surface->blankets, impl);
    } else {
        UW_SYNTAX_EACH (argument,
                        uw_syntax_field(uw_syntax_field(impl->node, "trait"), "type_arguments")) {
            UwItem *own = uw_rust_named(writer, impl, argument);
            if (own != NULL && own->kind != UW_ITEM_EXTERNAL)
                list_under(surface->conversions, own, impl);
        }
    }
}

UwShapeId uw_rust_write(UwCrate *crate, UwDraft *draft)
{
    g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) extending = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) impls =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GPtrArray) blankets = g_ptr_array_new();
    UwShapeId table = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    g_autoptr(GHashTable) conversions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) auto_traits = g_hash_table_new(NULL, NULL);
    Surface surface = {{crate, draft, table, variables, pending, impls, auto_traits},
                       blankets,
                       extending,
                       conversions};
    UW_EACH (UwItem, item, crate->items) {
        bool is_export =
            item->is_public && (item->kind == UW_ITEM_USE || item->kind == UW_ITEM_GLOB);
        UwItem *target = is_export ? uw_crate_target(crate, item, UW_ROLE_TYPE) : NULL;
        if (target != NULL && target->kind == UW_ITEM_EXTERNAL &&
            uw_item_crate(target)->path != NULL)
            uw_item_crate(target)->is_exposed = true;
    }
    UW_EACH (UwItem, item, crate->items)
        if (item->kind == UW_ITEM_IMPL)
            index_impl(&surface, item);
    UwShapeId root = uw_rust_shape(&surface.writer, crate->root, UW_ROLE_TYPE);
    UW_EACH (UwItem, item, pending)
        fill(&surface, item);
    return root;
}

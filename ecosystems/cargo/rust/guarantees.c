/* What items promise that their spelling does not show: auto traits, lifetimes, `const`, the types
 * that implement a trait, and the words of a procedural macro. */
#include "core/guarantee.h"
#include "ecosystems/cargo/rust/types.h"

#include <string.h>

#define STEP_LIMIT 400 /* of the nodes that one question looks at */

enum {
    SEND = 1,
    SYNC = 2,
    BOTH = SEND | SYNC
};

/* The standard types that lack an auto trait, whatever they hold. */
static const struct {
    const char *name;
    unsigned has;
} unsafe_types[] = {{"Rc", 0},          {"NonNull", 0},       {"Cell", SEND},
                    {"RefCell", SEND},  {"UnsafeCell", SEND}, {"OnceCell", SEND},
                    {"Receiver", SEND}, {"MutexGuard", SYNC}};

typedef struct {
    UwRustWriter *writer;
    GHashTable *seen; /* the items that are worked out already, or are being */
    unsigned depth;
} Auto;

static unsigned traits_of_item(Auto *walk, UwItem *item);

static unsigned traits_of_type(Auto *walk, UwItem *item, TSNode type)
{
    if (uw_syntax_is(type, "pointer_type"))
        return 0;
    if (uw_syntax_is(type, "function_type") || walk->depth > STEP_LIMIT)
        return BOTH;
    if (uw_syntax_is(type, "dynamic_type") || uw_syntax_is(type, "bounded_type")) {
        g_autofree char *text = uw_syntax_text(item->syntax, type);
        UwItem *trait = uw_rust_named(walk->writer, item, type);
        g_autofree char *bounds =
            trait != NULL ? uw_syntax_text(trait->syntax, uw_syntax_field(trait->node, "bounds"))
                          : NULL;
        g_autofree char *all = g_strconcat(text, bounds, NULL);
        return (strstr(all, "Send") != NULL ? SEND : 0) | (strstr(all, "Sync") != NULL ? SYNC : 0);
    }
    UwRustPath path = {0};
    bool is_path = uw_rust_path(type, &path);
    unsigned has = BOTH;
    walk->depth++;
    UW_SYNTAX_EACH (part, is_path ? path.arguments[path.count - 1] : type)
        has &= traits_of_type(walk, item, part);
    UwItem *named = is_path ? uw_rust_named(walk->writer, item, type) : NULL;
    if (named != NULL && named->kind != UW_ITEM_EXTERNAL)
        has &= traits_of_item(walk, named);
    walk->depth--;
    if (named == NULL || named->kind != UW_ITEM_EXTERNAL || uw_item_crate(named)->path != NULL)
        return uw_syntax_is(type, "reference_type") && !(has & SYNC) ? 0 : has;
    for (size_t i = 0; i < G_N_ELEMENTS(unsafe_types); i++)
        if (strcmp(named->name, unsafe_types[i].name) == 0)
            return has & unsafe_types[i].has;
    if (strcmp(named->name, "Mutex") == 0)
        return has & SEND ? BOTH : 0;
    return strcmp(named->name, "Arc") == 0 && has != BOTH ? 0 : has;
}

static unsigned traits_of_item(Auto *walk, UwItem *item)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(walk->seen, item, NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_hash_table_insert(walk->seen, item, GUINT_TO_POINTER(BOTH));
    unsigned has = BOTH;
    UW_EACH (UwItem, child, item->children) {
        if (child->kind == UW_ITEM_VARIANT)
            has &= traits_of_item(walk, child);
        else if (child->kind == UW_ITEM_FIELD && child->needs == NULL)
            has &= traits_of_type(walk, child,
                                  uw_syntax_is(child->node, "field_declaration")
                                      ? uw_syntax_field(child->node, "type")
                                      : child->node);
    }
    UW_EACH (const UwItem, impl, (GPtrArray *)g_hash_table_lookup(walk->writer->impls, item)) {
        TSNode trait = uw_syntax_field(impl->node, "trait");
        has |= (uw_syntax_equals(impl->syntax, trait, "Send") ? SEND : 0) |
               (uw_syntax_equals(impl->syntax, trait, "Sync") ? SYNC : 0);
    }
    g_hash_table_insert(walk->seen, item, GUINT_TO_POINTER(has));
    return has;
}

void uw_rust_add_auto_traits(UwRustWriter *writer, UwItem *item, UwShapeId traits)
{
    unsigned has = traits_of_item(&(Auto){writer, writer->auto_traits}, item);
    if (has & SEND)
        uw_draft_add(writer->draft, traits, (UwDraftMember){UW_ROLE_TYPE, "Send"});
    if (has & SYNC)
        uw_draft_add(writer->draft, traits, (UwDraftMember){UW_ROLE_TYPE, "Sync"});
}

unsigned uw_rust_count_lifetimes(const UwItem *item)
{
    unsigned count = 0;
    UW_SYNTAX_EACH (parameter, uw_syntax_field(item->node, "type_parameters"))
        count += g_str_has_prefix(uw_syntax_type(parameter), "lifetime");
    return count;
}

static void promise(UwRustWriter *writer, UwShapeId owner, const char *topic, char *text)
{
    uw_draft_guarantee(
        writer->draft, owner,
        (UwGuarantee){topic, uw_crate_keep(writer->crate, text), .is_on_demand = true});
}

UwShapeId uw_rust_implementers(UwRustWriter *writer, UwItem *trait)
{
    if (trait->implementers == UW_DRAFT_DATA)
        trait->implementers = uw_draft_shape(writer->draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    return trait->implementers;
}

void uw_rust_promise_impl(UwRustWriter *writer, UwItem *impl, UwItem *trait)
{
    TSNode type = uw_syntax_field(impl->node, "type");
    if (impl->needs != NULL)
        return;
    UwShapeId all = uw_rust_implementers(writer, trait);
    g_autofree char *name = uw_syntax_text(impl->syntax, type);
    g_autoptr(GArray) bounds = uw_rust_bounds(impl, name);
    for (unsigned i = 0; i < bounds->len; i++) {
        UwItem *bound = uw_rust_named(writer, impl, g_array_index(bounds, TSNode, i));
        if (bound != NULL && bound->kind == UW_ITEM_TRAIT)
            uw_draft_link(writer->draft, all, UW_ROLE_BASE, uw_rust_implementers(writer, bound));
    }
    /* Bounds inside a type are more often loosened than tightened, so they are left out. */
    writer->is_result = bounds->len == 0;
    const char *spelling = uw_rust_spelling(writer, impl, type);
    writer->is_result = false;
    promise(writer, all, UW_TOPIC_CALL,
            g_strdup_printf("`%s` is implemented for `%s`", trait->name, spelling));
}

void uw_rust_share_implementers(UwRustWriter *writer, UwShapeId function, UwItem *trait)
{
    if (trait != NULL && trait->kind == UW_ITEM_TRAIT)
        uw_draft_guarantee(writer->draft, function,
                           (UwGuarantee){UW_TOPIC_CALL,
                                         .shared = uw_rust_implementers(writer, trait),
                                         .is_on_demand = true});
}

/* The lifetimes in a type, and in the bounds of the generic parameters that it names. */
typedef struct {
    GPtrArray *names;
    GPtrArray *traits; /* UwItem */
    bool is_elided;    /* it has, or may have, one without a name */
    unsigned steps;
} Lifetimes;

static void clear_lifetimes(Lifetimes *found)
{
    g_ptr_array_unref(found->names);
    g_ptr_array_unref(found->traits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lifetimes, clear_lifetimes)

static void find_lifetimes(UwRustWriter *writer, UwItem *item, TSNode type, Lifetimes *found);

static void find_in_bounds(UwRustWriter *writer, UwItem *item, const char *name, Lifetimes *found)
{
    TSNode lists[] = {uw_syntax_field(item->node, "type_parameters"),
                      uw_syntax_find(item->node, "where_clause")};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        UW_SYNTAX_EACH (each, lists[i])
            if (uw_syntax_equals(item->syntax, uw_syntax_child(each, 0), name))
                find_lifetimes(writer, item, uw_syntax_field(each, "bounds"), found);
}

static void find_lifetimes(UwRustWriter *writer, UwItem *item, TSNode type, Lifetimes *found)
{
    if (++found->steps > STEP_LIMIT)
        return;
    UwRustPath path = {0};
    bool is_path = uw_rust_path(type, &path), is_lifetime = uw_syntax_is(type, "lifetime");
    g_autofree char *text = is_path || is_lifetime ? uw_syntax_text(item->syntax, type) : NULL;
    if (is_lifetime) {
        found->is_elided |= strcmp(text, "'_") == 0;
        uw_strings_add_once(found->names, text);
        return;
    }
    TSNode parts = is_path ? path.arguments[path.count - 1] : type;
    UwItem *named = is_path ? uw_rust_named(writer, item, type) : NULL;
    if (named != NULL && named->kind == UW_ITEM_TRAIT)
        g_ptr_array_add(found->traits, named);
    else if (named == NULL && is_path)
        find_in_bounds(writer, item, text, found);
    bool may_borrow = named != NULL
                          ? uw_rust_count_lifetimes(named) > 0 ||
                                (named->kind == UW_ITEM_EXTERNAL &&
                                 uw_rust_wrapper(named->name) != UW_RUST_CONTAINER)
                          : uw_syntax_has(type, "&") || uw_syntax_is(type, "abstract_type");
    found->is_elided |= may_borrow && !uw_syntax_has(parts, "lifetime");
    UW_SYNTAX_EACH (part, parts)
        find_lifetimes(writer, item, part, found);
}

static Lifetimes lifetimes_of(UwRustWriter *writer, UwItem *item, TSNode type)
{
    Lifetimes found = {uw_strings_new(), g_ptr_array_new()};
    find_lifetimes(writer, item, type, &found);
    return found;
}

void uw_rust_promise_function(UwRustWriter *writer, UwItem *item, UwShapeId function)
{
    if (uw_syntax_has(uw_syntax_find(item->node, "function_modifiers"), "const"))
        promise(writer, function, UW_RUST_CONSTANT, g_strdup("it can be called in a constant"));
    uw_rust_share_implementers(writer, function, item->parent);
    if (item->parent->kind == UW_ITEM_IMPL &&
        !ts_node_is_null(uw_syntax_field(item->parent->node, "trait")))
        return; /* its callers see the trait's lifetimes */
    g_auto(Lifetimes) result =
        lifetimes_of(writer, item, uw_syntax_field(item->node, "return_type"));
    TSNode parameters = uw_syntax_field(item->node, "parameters");
    bool has_self = uw_syntax_has(parameters, "self_parameter");
    unsigned number = 0;
    UW_SYNTAX_EACH (parameter, parameters) {
        bool is_self = uw_syntax_is(parameter, "self_parameter");
        if (!is_self && !uw_syntax_is(parameter, "parameter"))
            continue;
        g_auto(Lifetimes) own =
            lifetimes_of(writer, item, is_self ? parameter : uw_syntax_field(parameter, "type"));
        g_autofree char *name =
            is_self ? g_strdup("`self`") : g_strdup_printf("argument %u", ++number);
        bool is_borrowed =
            result.is_elided && (has_self ? is_self : own.is_elided || own.names->len > 0);
        UW_EACH (const char, lifetime, own.names)
            is_borrowed |= !g_strv_contains(UW_STRV("'static", "'_"), lifetime) &&
                           uw_strings_has(result.names, lifetime);
        if (!uw_strings_has(own.names, "'static"))
            promise(writer, function, UW_TOPIC_CALL,
                    g_strdup_printf("%s need not be `'static`", name));
        if (!is_borrowed)
            promise(writer, function, UW_TOPIC_CALL,
                    g_strdup_printf("its result does not borrow %s", name));
        UW_EACH (UwItem, trait, own.traits)
            uw_rust_share_implementers(writer, function, trait);
    }
    UW_EACH (UwItem, trait, result.traits)
        uw_rust_share_implementers(writer, function, trait);
}

static void each_match(const char *pattern, const char *text, GHashTable *found)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (bool more = g_regex_match(regex, text, 0, &match); more;
         more = g_match_info_next(match, NULL))
        g_hash_table_add(found, g_match_info_fetch(match, 1));
}

/* A procedural macro is not run. The words that its crate compares input with, and the functions
 * and impls that it quotes, stand for what it accepts and writes. */
static void read_macro_crate(UwRustWriter *writer)
{
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (const UwSyntax, syntax, writer->crate->syntaxes) {
        g_autofree char *text = uw_text_dup(syntax->text);
        g_autoptr(GHashTable) quotes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        each_match("(?|\"(\\w+)\"|custom_keyword!\\((\\w+)|attributes\\((\\w+)|"
                   "\\G(?!^)(?<=\\w),\\s*(\\w+)(?=[,)]))",
                   text, words);
        each_match("quote(?:_spanned|_block)?!\\s*"
                   "([({](?:[^(){}]++|(?1))*+[)}])",
                   text, quotes);
        GHashTableIter iter;
        g_hash_table_iter_init(&iter, quotes);
        for (void *quote; g_hash_table_iter_next(&iter, &quote, NULL);)
            each_match("(?|(?:pub|#vis\\w*)\\s+(?:const\\s+|async\\s+)?(fn\\s+[a-z]\\w*)|"
                       "([A-Z]\\w*)(?:<[^<>]*>)?\\s+for\\s+#)",
                       quote, made);
    }
    writer->accepted = uw_draft_shape(writer->draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    writer->written = uw_draft_shape(writer->draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, words);
    for (void *word; g_hash_table_iter_next(&iter, &word, NULL);)
        promise(writer, writer->accepted, word,
                g_strdup_printf("it knows the word `%s`", (char *)word));
    g_hash_table_iter_init(&iter, made);
    for (void *name; g_hash_table_iter_next(&iter, &name, NULL);) {
        g_autofree char *text = g_strdup_printf("its crate writes `%s`", (char *)name);
        uw_draft_guarantee(writer->draft, writer->written, (UwGuarantee){"output", text});
    }
}

void uw_rust_promise_macro(UwRustWriter *writer, UwShapeId macro)
{
    if (writer->accepted == UW_DRAFT_DATA)
        read_macro_crate(writer);
    uw_draft_add(writer->draft, macro,
                 (UwDraftMember){UW_ROLE_TYPE, UW_RUST_ACCEPTED, writer->accepted});
    uw_draft_guarantee(writer->draft, macro, (UwGuarantee){"output", .shared = writer->written});
}

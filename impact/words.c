#include "impact/words.h"

#include "core/words.h"

#include <string.h>

#define NESTING_LIMIT 4

typedef struct {
    UwReview *review;
    UwDiff *diff;
    const UwShape *old, *new;
    GHashTable *seen; /* the objects whose keys were checked */
    GHashTable *keys; /* see list_keys; NULL until they are needed */
} Words;

static const UwMember *find_word(const UwShape *words, const char *name)
{
    unsigned count = 0;
    const UwMember *word = uw_shape_members(words, UW_ROLE_VALUE, name, &count);
    return count > 0 ? word : NULL;
}

static bool is_declared_alike(const UwMember *old, const UwMember *new)
{
    return new != NULL && * old->spelling != '\0' && strcmp(old->spelling, new->spelling) == 0;
}

bool uw_words_vouch(const UwDiff *diff, const UwValue *value, const char *name, bool is_key)
{
    const UwMember *was = uw_surface_module(diff->old, UW_MODULE_WORDS),
                   *is = uw_surface_module(diff->new, UW_MODULE_WORDS);
    if (was == NULL || is == NULL || value->is_module || value->is_keywords ||
        uw_view_has(value->old, UW_SHAPE_OPEN, NULL) != NULL ||
        uw_view_has(value->new, UW_SHAPE_OPEN, NULL) != NULL)
        return false;
    const UwMember *old = find_word(was->shape, name), *new = find_word(is->shape, name);
    if (uw_view_has(value->old, UW_SHAPE_UNTYPED, NULL) == NULL)
        return is_key || (old == NULL && new == NULL); /* check_keys has the keys */
    if (value->old == value->new && (old == NULL || *old->spelling == '\0'))
        return true; /* as a rule, the runtime made it */
    return old != NULL && is_declared_alike(old, new) &&
           uw_view_has(value->new, UW_SHAPE_UNTYPED, NULL) != NULL;
}

static void doubt(const Words *words, const UwTerm *term, const char *what)
{
    const char *reason = uw_diff_say(words->diff, "`%s` %s %s", term->name, what, words->diff->to);
    uw_review_step(words->review, term, (UwEffect){.doubt = reason}, UW_RESOLVED_NAME);
}

static bool is_key(const UwTerm *field)
{
    return field->role == UW_ROLE_VALUE && field->flags & (UW_TERM_DECLARED | UW_TERM_STORES);
}

/* The package may call a method that no base declares. */
static void check_hook(const Words *words, const UwTerm *field, const UwTerm *function)
{
    const UwMember *old = find_word(words->old, field->name),
                   *new = find_word(words->new, field->name);
    unsigned count = 0;
    while (uw_term_parameter((UwTerm *)function, count, false) != NULL)
        count++;
    if (old != NULL && new != NULL && count < 32 && !(function->flags & UW_TERM_OPEN) &&
        old->line >> count & 1 && new->line & ~old->line)
        doubt(words, field, "may be called by the package, which passes other arguments in");
}

/* The package may look up any of an object's keys that `declared`, which may be NULL, lacks. */
static void check_keys(const Words *words, const UwTerm *object, const UwView *declared,
                       unsigned depth)
{
    UW_EACH (const UwTerm, field, object->parts) {
        bool is_named = is_key(field);
        if (is_named ? declared != NULL && uw_view_find(declared, UW_ROLE_VALUE, field->name).view
                     : field->role != UW_ROLE_ELEMENT)
            continue;
        if (is_named && find_word(words->old, field->name) != NULL &&
            find_word(words->new, field->name) == NULL)
            doubt(words, field, "may be read by the package, whose code no longer names it in");
        UW_EACH (UwTerm, inner, depth < NESTING_LIMIT ? uw_flow_locals(field) : NULL)
            if (is_named && uw_term_find(inner, UW_ROLE_RESULT, NULL) != NULL)
                check_hook(words, field, inner);
            else if (g_hash_table_add(words->seen, inner))
                check_keys(words, inner, NULL, depth + 1);
    }
}

/* A class of settings inside a subclass, where the base no longer declares the one it overrides. */
static void check_settings(const Words *words, const UwValue *base, const UwTerm *field)
{
    const UwView *old = uw_view_find(base->old, UW_ROLE_VALUE, field->name).view;
    if (old == NULL || uw_view_instance(old) == NULL ||
        uw_view_find(base->new, UW_ROLE_VALUE, field->name).view != NULL)
        return;
    UW_EACH (const UwTerm, class, uw_flow_locals(field))
        UW_EACH (const UwTerm, key, class->parts) {
            if (!is_key(key) || uw_view_find(old, UW_ROLE_VALUE, key->name).view == NULL)
                continue;
            const char *label = uw_diff_say(words->diff, "%s.%s", field->name, key->name);
            UwEffect step = {.rule = uw_diff_rule(words->diff, UW_RULE_UNDECLARED, label, NULL)};
            uw_review_step(words->review, key, step, UW_RESOLVED_TYPE);
        }
}

/* The keys of all dictionaries and calls, and all strings. The caller owns the set. */
static GHashTable *list_keys(const UwFlow *flow)
{
    GHashTable *keys = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwGraph, graph, flow->graphs)
        UW_EACH (const UwTerm, term, graph->terms)
            if (term->kind == UW_TERM_LITERAL && term->detail != NULL)
                g_hash_table_add(keys, (void *)term->detail);
            else if (term->kind == UW_TERM_OBJECT && term->of == NULL && term->span.end > 0 &&
                     term != graph->exports)
                UW_EACH (const UwTerm, field, term->parts)
                    if (is_key(field))
                        g_hash_table_add(keys, (void *)field->name);
    return keys;
}

/* A mapping that is known only by its annotation may hold any key that the code spells. */
static void check_spread(Words *words, const UwOffer *offer)
{
    g_autoptr(GPtrArray) names = uw_view_names(offer->value->old, UW_ROLE_VALUE);
    UW_EACH (const char, name, names) {
        const UwRule *rule = uw_diff_key(words->diff, offer->value, name).rule;
        if (rule == NULL)
            continue;
        words->keys = words->keys ?: list_keys(words->review->flow);
        if (g_hash_table_contains(words->keys, name))
            uw_review_step(
                words->review, offer->term,
                (UwEffect){.doubt = uw_diff_say(words->diff, "this may hold `%s`, and %s", name,
                                                rule->message)},
                UW_RESOLVED_NAME);
    }
}

static bool has_any_type(const UwTerm *term)
{
    UW_EACH (const UwValue, value, uw_flow_values(term))
        if (uw_view_has(value->old, UW_SHAPE_DATA, NULL) != NULL ||
            uw_view_has(value->old, UW_SHAPE_UNTYPED, NULL) != NULL)
            return true;
    return false;
}

static void spread(GHashTable *loose, const UwTerm *start)
{
    if (!g_hash_table_add(loose, (void *)start))
        return;
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    g_ptr_array_add(terms, (void *)start);
    UW_EACH (const UwTerm, term, terms)
        for (const GSList *target = term->targets; target != NULL; target = target->next)
            if (g_hash_table_add(loose, target->data))
                g_ptr_array_add(terms, target->data);
}

static void check_loose(const Words *words, const UwTerm *member)
{
    const UwLanguageOps *language = words->diff->ecosystem->language;
    const UwMember *old = find_word(words->old, member->name),
                   *new = find_word(words->new, member->name);
    if (old != NULL && *old->spelling != '\0' && !is_declared_alike(old, new) &&
        !g_strv_contains(language->ambient_members(""), member->name) &&
        !g_strv_contains(language->ambient_members("dict"), member->name))
        doubt(words, member,
              "is asked of a value of any type, and a member of that name differs in");
}

/* A value of any type may be one of the package's own, and so may whatever is had from it. */
static void check_any(const Words *words)
{
    g_autoptr(GHashTable) loose = g_hash_table_new(NULL, NULL);
    UW_EACH (const UwGraph, graph, words->review->flow->graphs)
        UW_EACH (const UwTerm, term, graph->terms) {
            bool is_step = term->kind == UW_TERM_MEMBER || term->kind == UW_TERM_CALL;
            if (!is_step || uw_flow_is_known(term) || term->flags & UW_TERM_FOLLOWED ||
                (!has_any_type(term->of) && !g_hash_table_contains(loose, term->of)))
                continue;
            spread(loose, term);
            if (term->kind == UW_TERM_MEMBER && term->role == UW_ROLE_VALUE)
                check_loose(words, term);
        }
}

/* An assignment to what can only be read now. */
static void check_store(const Words *words, const UwUse *use)
{
    const UwTerm *term = use->term;
    UwFound old = uw_view_find(use->value->old, UW_ROLE_VALUE, term->name),
            new = uw_view_find(use->value->new, UW_ROLE_VALUE, term->name);
    if (old.view == NULL || !(new.flags & ~old.flags &UW_MEMBER_FINAL))
        return;
    const char *label = uw_diff_label(words->diff, use->value, old.owner, term->name);
    UwEffect step = {.rule =
                         uw_diff_rule(words->diff, UW_RULE_NOW_FINAL, label, "it cannot be set")};
    uw_review_step(words->review, term, step, use->value->resolved);
}

void uw_words_review(UwReview *review)
{
    UwDiff *diff = review->flow->diff;
    const UwMember *old = uw_surface_module(diff->old, UW_MODULE_WORDS),
                   *new = uw_surface_module(diff->new, UW_MODULE_WORDS);
    if (old == NULL || new == NULL)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Words words = {review, diff, old->shape, new->shape, seen};
    UW_EACH (const UwOffer, offer, review->flow->offers) {
        check_keys(&words, offer->term, offer->value->old, 0);
        if (offer->value->is_keywords && uw_term_find(offer->term, UW_ROLE_ELEMENT, NULL) != NULL)
            check_spread(&words, offer);
        UW_EACH (const UwTerm, field, offer->is_subclass ? offer->term->parts : NULL)
            if (is_key(field))
                check_settings(&words, offer->value, field);
    }
    UW_EACH (const UwUse, use, review->flow->uses)
        if (use->term->role == UW_ROLE_VALUE && use->term->flags & UW_TERM_STORES)
            check_store(&words, use);
    check_any(&words);
    g_clear_pointer(&words.keys, g_hash_table_unref);
}

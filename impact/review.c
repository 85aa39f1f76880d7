#include "impact/review_private.h"

#include "core/inventory.h"
#include "impact/classes.h"

#include <string.h>

static void free_doubt(void *data)
{
    g_free(((UwDoubt *)data)->reason);
    g_free(data);
}

UwReview *uw_review_new(UwFlow *flow, UwCode *code, GPtrArray *sites)
{
    UwReview *review = g_new(UwReview, 1);
    *review = (UwReview){flow,
                         code,
                         sites,
                         g_ptr_array_new_with_free_func(free_doubt),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new(NULL, NULL),
                         g_ptr_array_new(),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return review;
}

void uw_review_free(UwReview *review)
{
    if (review == NULL)
        return;
    g_ptr_array_unref(review->doubts);
    g_hash_table_unref(review->placed);
    g_hash_table_unref(review->escaped);
    g_ptr_array_unref(review->removed);
    g_hash_table_unref(review->foreseen);
    g_clear_pointer(&review->overridden, g_hash_table_unref);
    g_clear_pointer(&review->spelt, g_hash_table_unref);
    g_free(review);
}

void uw_review_decline(UwSite *site, const char *reason)
{
    if (site != NULL && site->replacement != NULL && site->declined == NULL)
        site->declined = g_strdup(reason);
}

UwSite *uw_review_step(UwReview *review, const UwTerm *term, UwEffect step, UwResolution resolved)
{
    if (step.doubt != NULL)
        g_ptr_array_add(review->doubts,
                        g_memdup2(&(UwDoubt){term, g_strdup(step.doubt)}, sizeof(UwDoubt)));
    if (step.rule == NULL)
        return NULL;
    const char *part =
        step.rule->kind == UW_RULE_REQUIRED_KEY || step.rule->kind == UW_RULE_REQUIRED_MEMBER
            ? step.rule->symbol
            : "";
    g_autofree char *key =
        g_strdup_printf("%p %zu %s %s", (void *)term->graph, term->span.start, step.rule->id, part);
    UwSite *site = g_hash_table_lookup(review->placed, key);
    if (site != NULL) {
        if (g_strcmp0(site->replacement, step.rule->replacement) != 0 ||
            g_strcmp0(site->home, step.rule->home) != 0)
            uw_review_decline(site,
                              "what stands here has several types, which changed differently");
        return site;
    }
    site = uw_rule_add_site(step.rule, review->sites, term->graph->path);
    site->span = term->span;
    site->resolved = resolved;
    site->joiner =
        term->kind != UW_TERM_IMPORT && term->kind != UW_TERM_CALL && term->detail != NULL
            ? g_intern_string(term->detail)
            : NULL;
    g_hash_table_insert(review->placed, g_steal_pointer(&key), site);
    return site;
}

UwEffect uw_review_guard(UwDiff *diff, const UwTerm *term, UwEffect step)
{
    if (!(term->flags & UW_TERM_GUARDED) || step.rule == NULL)
        return step;
    UwRule *rule = uw_diff_rule(diff, step.rule->kind, step.rule->symbol,
                                "the code here allows for several versions");
    rule->severity = rule->severity == UW_SEVERITY_BREAKING ? UW_SEVERITY_BEHAVIOR : rule->severity;
    rule->quote = uw_quote_copy(&step.rule->quote);
    step.rule = rule;
    return step;
}

void uw_review_doubt_whole(UwReview *review, const UwTerm *term, const UwValue *value,
                           bool is_input)
{
    UwDiff *diff = review->flow->diff;
    if (is_input && diff->ecosystem->language->has_classes)
        return; /* the parameter's type has been compared by name */
    const char *difference = uw_diff_anything(diff, value, is_input);
    if (difference == NULL)
        return;
    const char *doubt = is_input ? uw_diff_say(diff, "what `%s` is given here is not known, and %s",
                                               value->label, difference)
                                 : uw_diff_say(diff, "`%s` is not followed from here, and %s",
                                               value->label, difference);
    uw_review_step(review, term, (UwEffect){.doubt = doubt}, value->resolved);
}

void uw_review_escape(UwReview *review, const UwTerm *term)
{
    if (term == NULL || term->state == NULL)
        return;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    uw_flow_reach(term, review->escaped, values);
    UW_EACH (const UwValue, value, values)
        uw_review_doubt_whole(review, term, value, false);
}

void uw_review_publish(UwReview *review, const UwTerm *exports, GHashTable *seen)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    /* Where all of a file's imports can be imported from it, they are not what it offers. */
    UW_EACH (UwTerm, field, exports->parts)
        if (field->flags & UW_TERM_IMPORTS)
            g_hash_table_add(seen, field);
    uw_flow_reach(exports, seen, values);
    UW_EACH (const UwValue, value, values)
        if (value->is_module)
            uw_review_doubt_whole(review, exports, value, false);
}

/* Whether a call makes a class that leaves its constructor to a parent which is not known. */
static bool has_unknown_constructor(const UwTerm *call)
{
    UW_EACH (const UwTerm, class, uw_flow_locals(call->of)) {
        const UwTerm *base = uw_term_find(class, UW_ROLE_BASE, NULL);
        if (base != NULL && !uw_flow_is_sure(base) &&
            uw_term_find(class, UW_ROLE_RESULT, NULL) == NULL)
            return true;
    }
    return false;
}

static void check_term(UwReview *review, const UwTerm *term)
{
    if (term->kind == UW_TERM_TYPED && uw_flow_values(term->stored) != NULL &&
        review->flow->diff->ecosystem->language->implements_implicitly)
        uw_review_check_assigned(review, term);
    if (term->kind == UW_TERM_TYPED && term->stored != NULL &&
        (term->flags & (UW_TERM_SUBCLASS | UW_TERM_ABSTRACT)) == UW_TERM_SUBCLASS)
        uw_review_check_implementer(review, term);
    UW_EACH (const UwTerm, field,
             term->kind == UW_TERM_OBJECT && term->flags & UW_TERM_OPEN ? term->parts : NULL)
        if (field->role == UW_ROLE_VALUE)
            uw_review_escape(review, field);
    if (term->kind == UW_TERM_MEMBER && term->flags & UW_TERM_STORES && !uw_flow_is_sure(term->of))
        uw_review_escape(review, term->stored);
    if (term->kind != UW_TERM_CALL ||
        (uw_flow_is_sure(term->of) && !(term->flags & UW_TERM_UNKNOWN) &&
         !has_unknown_constructor(term)))
        return;
    const UwTerm *callee = term->of;
    UW_EACH (const UwTerm, argument, term->parts)
        if (!(argument->flags & UW_TERM_FOLLOWED))
            uw_review_escape(review, argument);
    uw_review_escape(review, term->keywords);
    /* An unknown method may do anything with a list or a function. One that is inherited from
     * elsewhere knows nothing of a subclass's fields. */
    if (callee != NULL && callee->kind == UW_TERM_MEMBER && !(callee->flags & UW_TERM_FOLLOWED) &&
        uw_flow_locals(callee) == NULL && uw_flow_values(callee) == NULL)
        UW_EACH (const UwTerm, object, uw_flow_locals(callee->of))
            if (uw_term_find(object, UW_ROLE_BASE, NULL) == NULL)
                uw_review_escape(review, object);
}

void uw_review_flow(UwReview *review)
{
    uw_review_check_uses(review);
    if (review->flow->diff->ecosystem->language->has_classes) {
        review->flow->diff->loose_names = uw_classes_loose_names(review->flow);
        uw_classes_review(review);
    }
    UW_EACH (UwSite, site, review->sites)
        if (site->follows != NULL)
            uw_set_string(&site->declined, site->follows->declined);
    UW_EACH (const UwOffer, offer, review->flow->offers)
        uw_review_check_offer(review, offer);
    UW_EACH (const UwOffer, expected, review->flow->expected)
        uw_review_check_expected(review, expected);
    UW_EACH (const UwGraph, graph, review->flow->graphs) {
        UW_EACH (const UwTerm, term, graph->escapes)
            uw_review_escape(review, term);
        UW_EACH (const UwTerm, term, graph->terms)
            check_term(review, term);
    }
}

/* Judges what the code hands to the package: options, callbacks and subclasses. */
#include "impact/review_private.h"

#include "impact/fit.h"
#include "impact/guarantees.h"

#include <string.h>

#define ANCESTOR_LIMIT 64

static bool would_collide(UwDiff *diff, const UwOffer *offer, const UwTerm *field, const char *name)
{
    UW_EACH (const UwTerm, other, offer->term->parts) {
        if (other == field || other->role != UW_ROLE_VALUE)
            continue;
        const UwRule *rule = uw_diff_key(diff, offer->value, other->name).rule;
        if (strcmp(rule != NULL && rule->replacement != NULL ? rule->replacement : other->name,
                   name) == 0)
            return true;
    }
    return false;
}

static void check_field(UwReview *review, const UwOffer *offer, const UwTerm *field)
{
    UwDiff *diff = review->flow->diff;
    UwEffect step = uw_diff_key(diff, offer->value, field->name);
    if (step.value == NULL && !offer->is_subclass)
        uw_review_escape(review, field);
    /* An instance of a class has members of its own. */
    if ((offer->is_subclass || offer->term->flags & UW_TERM_SUBCLASS) && step.is_absent)
        return;
    if (offer->is_subclass && step.rule != NULL && step.rule->kind == UW_RULE_REMOVED_KEY) {
        uw_review_step(review, field,
                       (UwEffect){.rule = uw_fit_override(review, offer, field, step)},
                       UW_RESOLVED_TYPE);
        return;
    }
    UwSite *site = uw_review_step(review, field, step, UW_RESOLVED_TYPE);
    if (site == NULL || site->replacement == NULL)
        return;
    if (!uw_flow_is_sole(offer->taker) || !(field->flags & UW_TERM_DECLARED) ||
        field->targets != NULL)
        uw_review_decline(site, "other code may read this key");
    if (field->flags & UW_TERM_PINNED || would_collide(diff, offer, field, site->replacement))
        uw_review_decline(site, "the object would have that key twice");
}

/* Adds the objects and the package's values that a term inherits from, or is. */
static void gather_ancestors(const UwTerm *term, GPtrArray *objects, GPtrArray *values)
{
    UW_EACH (UwValue, value, uw_flow_values(term))
        g_ptr_array_add(values, value);
    UW_EACH (UwTerm, object, objects->len < ANCESTOR_LIMIT ? uw_flow_locals(term) : NULL) {
        if (g_ptr_array_find(objects, object, NULL))
            continue;
        g_ptr_array_add(objects, object);
        gather_ancestors(uw_term_find(object, UW_ROLE_BASE, NULL), objects, values);
    }
}

/* A type of the repository's, where an interface may be expected. What it embeds counts as its own.
 */
static void check_implicit(UwReview *review, const UwOffer *offer)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    gather_ancestors(offer->term, objects, values);
    uw_diff_required_keys(review->flow->diff, offer->value, offer->term, rules);
    UW_EACH (const UwRule, rule, offer->is_part ? NULL : rules) {
        const char *name = strchr(rule->symbol, '.') + 1;
        bool has_it = false;
        UW_EACH (const UwTerm, object, objects) {
            const UwTerm *field = uw_term_find(object, UW_ROLE_VALUE, name);
            has_it |= field != NULL && field->flags & UW_TERM_DECLARED;
        }
        UW_EACH (const UwValue, value, values)
            has_it |= uw_view_find(value->new, UW_ROLE_VALUE, name).view != NULL;
        if (!has_it)
            uw_review_step(review, offer->term, (UwEffect){.rule = rule}, UW_RESOLVED_TYPE);
    }
    UwOffer subclass = *offer;
    subclass.is_subclass = true;
    UW_EACH (const UwTerm, field,
             uw_view_is_interface(offer->value->old) ? offer->term->parts : NULL)
        if (field->role == UW_ROLE_VALUE && field->flags & UW_TERM_DECLARED)
            check_field(review, &subclass, field);
}

/* A function that takes no further argument fails if the package starts to pass one. One with
 * UW_TERM_OPEN takes any. */
static const char *may_get_more(UwDiff *diff, const UwOverloads *chosen, const UwTerm *function,
                                unsigned count)
{
    if (!diff->ecosystem->language->calls_classes || function->flags & UW_TERM_OPEN ||
        chosen->old->len == 0)
        return NULL;
    bool gets_more =
        chosen->new->len > 0 && g_array_index(chosen->new, UwSignature, 0).required >
                                    MAX(count, g_array_index(chosen->old, UwSignature, 0).required);
    const UwValue *keywords = uw_diff_keywords(diff, chosen);
    g_autoptr(GPtrArray) names =
        keywords != NULL ? uw_view_names(keywords->new, UW_ROLE_VALUE) : NULL;
    UW_EACH (const char, name, names)
        gets_more |= uw_view_find(keywords->old, UW_ROLE_VALUE, name).view == NULL &&
                     uw_term_find(function, UW_ROLE_KEYWORDS, name) == NULL;
    return gets_more ? uw_diff_say(diff, "`%s` has a parameter in %s that this function lacks",
                                   chosen->callee->label, diff->to)
                     : NULL;
}

void uw_review_check_offer(UwReview *review, const UwOffer *offer)
{
    UwDiff *diff = review->flow->diff;
    UwTerm *local = offer->term;
    bool is_function = uw_term_find(local, UW_ROLE_RESULT, NULL) != NULL;
    if (local->kind == UW_TERM_LITERAL || is_function) {
        UwTerm place = {.span = local->span, .graph = local->graph};
        UwEffect step = uw_diff_fit(diff, offer->value, local);
        uw_review_step(review, step.rule != NULL ? &place : local, step, UW_RESOLVED_TYPE);
    }
    if (is_function) {
        g_auto(UwOverloads) chosen = {0};
        uw_diff_call(diff, offer->value, NULL, &chosen);
        unsigned count = 0;
        while (uw_term_parameter(local, count, false) != NULL)
            count++;
        const UwTerm *first = uw_term_parameter(local, 0, false);
        if (first != NULL && first->flags & UW_TERM_TENTATIVE)
            return; /* whether it has a parameter depends on what is expected */
        const UwRule *rule = diff->ecosystem->language->has_static_types
                                 ? uw_diff_override(diff, &chosen, count)
                                 : NULL;
        uw_review_step(review, local,
                       (UwEffect){.rule = rule, .doubt = may_get_more(diff, &chosen, local, count)},
                       UW_RESOLVED_TYPE);
        for (unsigned i = 0; rule == NULL && i < count; i++)
            uw_review_step(review, uw_term_parameter(local, i, false),
                           uw_diff_parameter(diff, &chosen, i), UW_RESOLVED_TYPE);
    }
    if (local->kind == UW_TERM_LITERAL || is_function ||
        uw_term_find(local, UW_ROLE_ELEMENT, NULL) != NULL)
        return;
    if (diff->ecosystem->language->implements_implicitly) {
        check_implicit(review, offer);
        return;
    }
    /* A field that was only asked for is no key. */
    UW_EACH (const UwTerm, field, local->parts)
        if (field->role == UW_ROLE_VALUE && (field->flags & (UW_TERM_DECLARED | UW_TERM_STORES)))
            check_field(review, offer, field);
    const UwTerm *computed = uw_term_find(local, UW_ROLE_INDEX, NULL);
    if (!offer->is_subclass && computed != NULL && !uw_flow_is_sure(computed))
        uw_review_doubt_whole(review, local, offer->value, true);
    if (offer->is_subclass && (diff->ecosystem->language->has_static_types ||
                               uw_term_find(local, UW_ROLE_BASE, NULL) != NULL))
        return;
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    const char *doubt = uw_diff_required_keys(diff, offer->value, local, rules);
    uw_review_step(review, local, (UwEffect){.doubt = doubt}, UW_RESOLVED_TYPE);
    UW_EACH (const UwRule, rule, offer->is_part ? NULL : rules)
        uw_review_step(review, local, (UwEffect){.rule = rule}, UW_RESOLVED_TYPE);
}

/* An interface needs a method that only a pointer may have now. Whether this is one is not known.
 */
static void doubt_method(UwReview *review, const UwTerm *term, const UwValue *value,
                         const char *name)
{
    const UwRule *rule = uw_guarantee_lost(review->flow->diff, value, name);
    if (rule != NULL)
        uw_review_step(review, term, (UwEffect){.doubt = rule->message}, value->resolved);
}

void uw_review_check_expected(UwReview *review, const UwOffer *expected)
{
    const UwTerm *term = expected->term;
    bool is_nothing = term->kind == UW_TERM_NOTHING ||
                      (term->stored != NULL && term->stored->kind == UW_TERM_NOTHING);
    bool is_asked = term->kind == UW_TERM_FIELD && term->role == UW_ROLE_VALUE &&
                    !(term->flags & (UW_TERM_DECLARED | UW_TERM_STORES));
    if (!uw_flow_is_sure(term) && !is_nothing && !is_asked && !expected->is_declared)
        uw_review_doubt_whole(review, term, expected->value, true);
    if (uw_flow_values(term) != NULL &&
        review->flow->diff->ecosystem->language->implements_implicitly) {
        g_autoptr(GPtrArray) methods = uw_view_names(expected->value->new, UW_ROLE_VALUE);
        UW_EACH (const char, name, uw_view_is_interface(expected->value->new) ? methods : NULL)
            UW_EACH (const UwValue, value, uw_flow_values(term))
                doubt_method(review, term, value, name);
    }
    /* What the package takes without a type, it may hand back without one. */
    if (uw_view_accepts(expected->value->old, "", NULL))
        uw_review_escape(review, term);
}

static bool is_supplied(const char *name, const GPtrArray *objects, const GPtrArray *values)
{
    UW_EACH (const UwTerm, object, objects) {
        const UwTerm *field = uw_term_find(object, UW_ROLE_VALUE, name);
        if (field != NULL && field->flags & (UW_TERM_DECLARED | UW_TERM_STORES))
            return true;
    }
    UW_EACH (const UwValue, value, values) {
        UwFound found = uw_view_find(value->new, UW_ROLE_VALUE, name);
        if (found.view != NULL && !found.is_abstract)
            return true;
    }
    return false;
}

void uw_review_check_implementer(UwReview *review, const UwTerm *typed)
{
    UwDiff *diff = review->flow->diff;
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    gather_ancestors(typed->stored, objects, values);
    gather_ancestors(typed->of, objects, values);
    UW_EACH (const UwValue, value, values) {
        g_autoptr(GPtrArray) names = uw_view_names(value->new, UW_ROLE_VALUE);
        UW_EACH (const char, name, names) {
            UwFound found = uw_view_find(value->new, UW_ROLE_VALUE, name);
            if (!found.is_abstract || uw_view_find(value->old, UW_ROLE_VALUE, name).is_abstract ||
                is_supplied(name, objects, values))
                continue;
            const char *label = uw_diff_label(diff, value, found.owner, name);
            UwEffect step = {.rule = uw_diff_rule(diff, UW_RULE_REQUIRED_MEMBER, label, NULL)};
            uw_review_step(review, typed->stored->span.end > 0 ? typed->stored : typed, step,
                           UW_RESOLVED_TYPE);
        }
    }
}

void uw_review_check_assigned(UwReview *review, const UwTerm *typed)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GPtrArray) inherited = g_ptr_array_new();
    gather_ancestors(typed->of, objects, inherited);
    UW_EACH (const UwValue, value, uw_flow_values(typed->stored)) {
        if (!uw_flow_is_known(typed->of))
            uw_review_doubt_whole(review, typed, value, false);
        UW_EACH (const UwTerm, object, objects) {
            UW_EACH (const UwTerm, field, object->parts) {
                if (!(field->flags & UW_TERM_ABSTRACT))
                    continue;
                doubt_method(review, typed, value, field->name);
                UwEffect step =
                    uw_diff_member(review->flow->diff, value, UW_ROLE_VALUE, field->name);
                if (step.rule != NULL && step.rule->severity == UW_SEVERITY_BREAKING)
                    uw_review_step(review, typed, (UwEffect){.doubt = step.rule->message},
                                   value->resolved);
                else if (step.value != NULL)
                    uw_review_doubt_whole(review, typed, step.value, true);
            }
        }
    }
}

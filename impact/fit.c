#include "impact/fit.h"

#include "impact/renames.h"

#include <string.h>

static bool is_dropped(const UwDiff *diff, const UwRule *rule, const UwTerm *field)
{
    return diff->ecosystem->language->drops_keywords && rule->has_no_successor &&
           field->flags & UW_TERM_INERT;
}

/* `given` is written where `expected` is taken. While the old function remains, its keys are not
 * mended for the new one. */
static const UwRule *misfit(UwDiff *diff, const UwValue *expected, const UwTerm *given,
                            bool remains)
{
    if (expected == NULL || given == NULL)
        return NULL;
    /* The old one may have taken anything. */
    if (given->kind == UW_TERM_LITERAL && uw_view_is_vague(expected->old) &&
        !uw_view_accepts(expected->new, given->name, given->detail))
        return uw_diff_rule(diff, UW_RULE_REJECTED_VALUE, expected->label, NULL);
    if (given->kind == UW_TERM_LITERAL || uw_term_find(given, UW_ROLE_RESULT, NULL) != NULL)
        return uw_diff_fit(diff, expected, given).rule;
    if (given->kind != UW_TERM_OBJECT)
        return NULL;
    UW_EACH (const UwTerm, field, given->parts) {
        UwEffect step =
            field->role == UW_ROLE_VALUE ? uw_diff_key(diff, expected, field->name) : (UwEffect){0};
        const UwRule *rule = step.rule;
        bool is_mended = rule != NULL && !remains &&
                         ((rule->replacement != NULL && rule->declined == NULL) ||
                          (expected->is_keywords && is_dropped(diff, rule, field)));
        if (rule == NULL || rule->kind == UW_RULE_DEPRECATED || is_mended)
            rule = field->stored != NULL && field->stored->kind == UW_TERM_LITERAL
                       ? misfit(diff, step.value, field->stored, remains)
                       : NULL;
        if (rule != NULL)
            return rule;
    }
    g_autoptr(GPtrArray) required = g_ptr_array_new();
    uw_diff_required_keys(diff, expected, given, required);
    return uw_each_at(required, 0);
}

static bool wants_function(const UwValue *parameter)
{
    return !uw_view_is_vague(parameter->new) &&
           uw_view_find(parameter->new, UW_ROLE_CALL, NULL).view != NULL &&
           uw_view_find(parameter->old, UW_ROLE_CALL, NULL).view == NULL;
}

static const UwRule *misfit_arguments(UwDiff *diff, const UwOverloads *chosen, const UwTerm *call,
                                      bool remains)
{
    const UwRule *rule = diff->ecosystem->language->has_static_types
                             ? uw_diff_arguments(diff, chosen, call, uw_flow_values)
                             : NULL;
    for (unsigned i = 0; rule == NULL && uw_each_at(call->parts, i) != NULL; i++) {
        UwEffect parameter = uw_diff_parameter(diff, chosen, i);
        const UwTerm *argument = call->parts->pdata[i];
        if (parameter.value != NULL && wants_function(parameter.value))
            return uw_diff_rule(diff, UW_RULE_RETYPED_PARAMETER, chosen->callee->label,
                                "a function");
        rule = parameter.rule ?: misfit(diff, parameter.value, argument->stored, remains);
        UW_EACH (const UwTerm, local, uw_flow_locals(argument))
            rule = rule ?: misfit(diff, parameter.value, local, remains);
    }
    return rule ?: misfit(diff, uw_diff_keywords(diff, chosen), call->keywords, remains);
}

static bool is_promise(const UwView *view)
{
    return uw_view_find(view, UW_ROLE_AWAITED, NULL).view != NULL;
}

/* The installed function and its successor. Types are compared within one release if possible, as
 * their names and spellings may have changed too. */
static const UwValue *pair_of(UwDiff *diff, const UwUse *use, const UwRule *rule)
{
    const UwTerm *term = use->term;
    if (rule->kind != UW_RULE_DEPRECATED)
        return uw_diff_member(diff, use->value, term->role, term->name).value;
    const UwView *before =
        diff->ecosystem->language->has_static_types ? use->value->new : use->value->old;
    return uw_diff_value(diff,
                         (UwValue){uw_view_find(before, term->role, term->name).view,
                                   uw_renames_successor(diff, use->value, term->role, rule).view,
                                   rule->replacement, UW_RESOLVED_TYPE});
}

const char *uw_fit_call(UwReview *review, const UwUse *use, const UwRule *rule, const UwTerm *call)
{
    UwDiff *diff = review->flow->diff;
    const UwValue *pair = rule->replacement != NULL ? pair_of(diff, use, rule) : NULL;
    if (pair == NULL)
        return NULL;
    bool remains = rule->kind == UW_RULE_DEPRECATED;
    g_auto(UwOverloads) chosen = {0};
    UwEffect step = uw_diff_call(diff, pair, call, &chosen);
    if (step.rule != NULL &&
        (step.rule->kind == UW_RULE_NOT_CALLABLE || step.rule->kind == UW_RULE_NOT_CONSTRUCTIBLE))
        return "the successor cannot be called as this is";
    /* A class under another name makes objects of another name, and their uses are compared. */
    if (step.rule != NULL && step.rule->kind == UW_RULE_RETYPED &&
        (call->role == UW_ROLE_NEW || uw_view_instance(pair->old) != NULL))
        step.rule = NULL;
    const UwRule *clash = step.rule ?: misfit_arguments(diff, &chosen, call, remains);
    if (clash != NULL)
        return uw_diff_say(diff, "the call does not fit the successor: %s", clash->message);
    const UwValue *result = step.value;
    if (result == NULL)
        return NULL;
    bool was_async = is_promise(result->old), is_async = is_promise(result->new);
    if (was_async != is_async && !(is_async && call->flags & UW_TERM_AWAITED))
        return uw_diff_say(diff, "the successor is %s", is_async ? "asynchronous" : "synchronous");
    const char *lost = remains && !(call->flags & UW_TERM_DISCARDED)
                           ? uw_renames_lost_member(result->old, result->new)
                           : NULL;
    /* What the deprecated function's result has lost as well is not the successor's doing. */
    const UwValue *kept = uw_diff_member(diff, use->value, use->term->role, use->term->name).value;
    g_auto(UwOverloads) own = {0};
    const UwValue *stays = lost && kept ? uw_diff_call(diff, kept, call, &own).value : NULL;
    lost = stays != NULL ? uw_renames_lost_member(stays->new, result->new) : lost;
    return lost != NULL ? uw_diff_say(diff, "what the successor gives has no `%s`", lost) : NULL;
}

void uw_fit_overloads(UwReview *review, const UwTerm *call, const UwOverloads *chosen, UwRule *rule)
{
    UwTerm *member = call->of;
    if (member == NULL || member->kind != UW_TERM_MEMBER || call->role != UW_ROLE_CALL ||
        call->span.start != member->span.start || !uw_flow_is_sole(member->of))
        return;
    const UwUse use = {member, uw_flow_values(member->of)->pdata[0], member->of};
    const char *owner = uw_view_find(use.value->old, member->role, member->name).owner;
    const UwRenameQuery query = {member->role, member->name, owner, .remains = true,
                                 .overloads = chosen->new};
    uw_renames_apply(review->flow->diff, use.value, &query, rule);
    if (rule->replacement != NULL && rule->declined == NULL)
        rule->declined = g_strdup(uw_fit_call(review, &use, rule, call)
                                      ?: uw_fit_overrides(review, &use, rule->replacement));
}

/* The place of a parameter among those that can be passed by position; -1 if it has none. */
static int place_of(const GArray *signatures, const char *name)
{
    const UwMember *parameter = NULL;
    for (unsigned i = 0; i < signatures->len; i++)
        for (int j = 0;
             (parameter = uw_signature_member(&g_array_index(signatures, UwSignature, i), j)); j++)
            if (strcmp(parameter->note, name) == 0 && !(parameter->flags & UW_MEMBER_REST))
                return j;
    return -1;
}

/* A new keyword that is in the old one's place, or is spelt much like it; or NULL. */
static const char *find_lookalike(const UwOverloads *chosen, const UwValue *keywords,
                                  const char *old)
{
    int place = place_of(chosen->old, old);
    g_autoptr(GPtrArray) names = uw_view_names(keywords->new, UW_ROLE_VALUE);
    UW_EACH (const char, name, names)
        if (uw_view_find(keywords->old, UW_ROLE_VALUE, name).view == NULL &&
            ((place >= 0 && place == place_of(chosen->new, name)) || strstr(name, old) != NULL ||
             strstr(old, name) != NULL || strncmp(name, old, 4) == 0))
            return name;
    return NULL;
}

static const char *why_kept(UwDiff *diff, const UwTerm *call, const UwOverloads *chosen,
                            const UwTerm *field)
{
    const char *lookalike = find_lookalike(chosen, uw_diff_keywords(diff, chosen), field->name);
    if (!uw_flow_is_sole(call->of))
        return "the function here may also be another";
    if (place_of(chosen->new, field->name) >= 0)
        return "it is now passed by position";
    if (lookalike != NULL)
        return uw_diff_say(diff, "the new `%s` may be its successor", lookalike);
    return field->flags & UW_TERM_INERT ? NULL : "evaluating its value may do something";
}

void uw_fit_keywords(UwReview *review, const UwTerm *call, const UwOverloads *chosen)
{
    UwDiff *diff = review->flow->diff;
    const UwValue *keywords = call->keywords != NULL ? uw_diff_keywords(diff, chosen) : NULL;
    UW_EACH (const UwTerm, field, keywords != NULL ? call->keywords->parts : NULL) {
        const UwRule *rule =
            field->role == UW_ROLE_VALUE ? uw_diff_key(diff, keywords, field->name).rule : NULL;
        if (rule == NULL ||
            (rule->replacement == NULL &&
             (!rule->has_no_successor || !diff->ecosystem->language->drops_keywords)))
            continue;
        UwSite *site = uw_review_step(review, field, (UwEffect){.rule = rule}, UW_RESOLVED_TYPE);
        int place = rule->replacement != NULL ? place_of(chosen->new, rule->replacement) : -1;
        const char *reason = rule->replacement == NULL ? why_kept(diff, call, chosen, field)
                             : place >= 0 && uw_each_at(call->parts, place) != NULL
                                 ? "the call passes the successor by position already"
                                 : NULL;
        if (site->declined == NULL && reason != NULL)
            site->declined = g_strdup(reason);
        if (site->declined == NULL && site->decision == NULL && rule->replacement == NULL)
            site->decision = g_strdup_printf(
                "`%s` is dropped, as `%s` no longer takes it and nothing names a successor; check "
                "that the call does without it",
                field->name, chosen->callee->label);
    }
}

const char *uw_fit_overrides(UwReview *review, const UwUse *use, const char *replacement)
{
    if (review->overridden == NULL) {
        review->overridden = g_hash_table_new(g_str_hash, g_str_equal);
        UW_EACH (const UwOffer, offer, review->flow->offers)
            UW_EACH (const UwTerm, field, offer->is_subclass ? offer->term->parts : NULL)
                if (field->role == UW_ROLE_VALUE && field->flags & UW_TERM_DECLARED)
                    g_hash_table_add(review->overridden, (void *)field->name);
    }
    for (const char *const *name = UW_STRV(use->term->name, replacement); *name != NULL; name++)
        if (!use->value->is_module && g_hash_table_contains(review->overridden, *name))
            return uw_diff_say(review->flow->diff, "a subclass in the code defines its own `%s`",
                               *name);
    return NULL;
}

static bool is_spelt(UwReview *review, const char *name)
{
    if (review->spelt == NULL) {
        review->spelt = g_hash_table_new(g_str_hash, g_str_equal);
        UW_EACH (const UwGraph, graph, review->flow->graphs)
            UW_EACH (const UwTerm, term, graph->terms)
                if ((term->kind == UW_TERM_MEMBER || term->kind == UW_TERM_NAME) && term->name)
                    g_hash_table_add(review->spelt, (void *)term->name);
    }
    return g_hash_table_contains(review->spelt, name);
}

static bool takes_as_many(const UwValue *member)
{
    g_autoptr(GArray) old = uw_view_signatures(member->old, UW_ROLE_CALL);
    g_autoptr(GArray) new = uw_view_signatures(member->new, UW_ROLE_CALL);
    const UwSignature *was = (void *)old->data, *is = (void *)new->data;
    return old->len == 1 && new->len == 1 && was->required == is->required &&
           was->most ==
               is->most &&is_promise(uw_view_find(was->view, UW_ROLE_RESULT, NULL).view
                                         ?: was->view) ==
               is_promise(uw_view_find(is->view, UW_ROLE_RESULT, NULL).view ?: is->view);
}

static const char *why_not_overridden(UwReview *review, const UwOffer *offer, const UwTerm *field,
                                      UwEffect step)
{
    UwDiff *diff = review->flow->diff;
    const UwTerm *rival = uw_term_find(offer->term, UW_ROLE_VALUE, step.rule->replacement);
    if (diff->ecosystem->language->implements_implicitly)
        return "the method may also serve another interface";
    if (field->flags & UW_TERM_PINNED || (rival != NULL && rival->flags & UW_TERM_DECLARED))
        return "the class would have that member twice";
    if (is_spelt(review, field->name))
        return "the code also uses a member of this name";
    if (step.value == NULL || !takes_as_many(step.value))
        return "the successor has another signature";
    g_auto(UwOverloads) chosen = {0};
    uw_diff_call(diff, step.value, NULL, &chosen);
    return diff->ecosystem->language->has_static_types &&
                   uw_diff_override(diff, &chosen, g_array_index(chosen.old, UwSignature, 0).most)
               ? "the successor has another signature"
               : NULL;
}

const UwRule *uw_fit_override(UwReview *review, const UwOffer *offer, const UwTerm *field,
                              UwEffect step)
{
    UwRule *rule = uw_diff_rule(review->flow->diff,
                                field->flags & UW_TERM_OVERRIDES ? UW_RULE_REMOVED_MEMBER
                                                                 : UW_RULE_REMOVED_OVERRIDE,
                                step.rule->symbol, NULL);
    rule->quote = uw_quote_copy(&step.rule->quote);
    rule->replacement = g_strdup(step.rule->replacement);
    rule->declined = g_strdup(step.rule->declined);
    if (rule->replacement != NULL && rule->declined == NULL)
        rule->declined = g_strdup(why_not_overridden(review, offer, field, step));
    return rule;
}

bool uw_fit_is_imported(UwReview *review, const UwTerm *member)
{
    if (member->variable == NULL || !(member->variable->flags & UW_TERM_VISIBLE))
        return false;
    const char *path = member->graph->path;
    g_autoptr(GHashTable) words = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(words, (void *)member->name);
    UW_EACH (const char, importer,
             uw_code_importers(review->code, uw_code_unit(review->code, path)))
        if (strcmp(importer, path) != 0 && uw_code_spells(review->code, importer, words))
            return true;
    /* Wildcards pass it on through files that never spell it. */
    const UwTerm *exported = uw_term_find(member->graph->exports, UW_ROLE_VALUE, member->name);
    return exported != NULL && exported->targets != NULL;
}

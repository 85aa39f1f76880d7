/* Judges what the code reads and calls of the package's. */
#include "impact/review_private.h"

#include "impact/fit.h"
#include "impact/guarantees.h"
#include "impact/homes.h"

#include <string.h>

static char *foreseen_key(const UwUse *use, const char *name)
{
    return g_strdup_printf("%p %p %s", (void *)use->term->graph, (const void *)use->value->old,
                           name);
}

/* A compiler gives a member one meaning, whatever arrives at its receiver. And a bare name that two
 * wildcards supplied would not compile. */
static bool is_only_the_packages(const UwUse *use)
{
    const UwTerm *receiver = use->term->of;
    UW_EACH (const UwTerm, object, uw_flow_locals(receiver)) {
        const UwTerm *own = uw_term_find(object, use->term->role, use->term->name);
        if (own != NULL && own->flags & UW_TERM_DECLARED)
            return false;
    }
    return uw_flow_locals(use->term) == NULL &&
           (uw_flow_is_sure(receiver) ||
            (receiver->kind == UW_TERM_NAME && receiver->rival != NULL));
}

/* A rename is made only where every value that can arrive calls for it. */
static void gate_use(UwReview *review, const UwUse *use, UwSite *site)
{
    const UwTerm *receiver = use->term->of, *operand = use->operand;
    const GPtrArray *objects = uw_flow_locals(receiver);
    bool is_alone = operand == receiver || (objects->len == 1 && uw_flow_values(receiver) == NULL);
    bool is_sure = is_alone && uw_flow_is_sure(receiver) && uw_flow_is_sure(operand) &&
                   uw_flow_locals(operand) == NULL;
    bool is_compiled = review->flow->diff->ecosystem->language->has_static_types;
    is_sure |= is_compiled && is_only_the_packages(use);
    UW_EACH (const UwValue, value, uw_flow_values(operand)) {
        UwEffect step = uw_diff_member(review->flow->diff, value, use->term->role, use->term->name);
        const UwRule *rule = step.rule;
        if (is_compiled && step.is_absent)
            continue; /* another of the receiver's bounds */
        is_sure &= rule != NULL && g_strcmp0(rule->replacement, site->replacement) == 0 &&
                   g_strcmp0(rule->home, site->home) == 0;
    }
    if (!is_sure)
        uw_review_decline(site, "the object here may also be something else");
    if (site->home != NULL && use->term->flags & UW_TERM_STORES)
        uw_review_decline(site, "the code assigns to it");
    const UwTerm *reader = use->term->targets != NULL ? use->term->targets->data : NULL;
    site->is_bare |=
        reader != NULL && reader->kind == UW_TERM_NAME && reader->span.start == site->span.start;
    site->is_binding |=
        use->term->variable != NULL && site->span.start == use->term->variable->span.start &&
        use->term->detail == NULL &&
        g_strcmp0(use->term->name, review->flow->diff->ecosystem->language->default_export) == 0;
    g_autofree char *key = foreseen_key(use, site->replacement);
    if (g_hash_table_contains(review->foreseen, key) &&
        g_strcmp0(site->replacement, use->term->name) != 0)
        uw_review_decline(site, "the file already allows for both names");
    uw_review_decline(site, uw_fit_overrides(review, use, site->replacement));
}

static bool is_used(const UwTerm *member)
{
    const GSList *use = member->variable != NULL ? member->variable->targets : NULL;
    while (use != NULL && ((const UwTerm *)use->data)->flags & UW_TERM_IMPORTS)
        use = use->next; /* an export names both roles, and so proves neither */
    return use != NULL;
}

static bool is_pinned(const UwTerm *member)
{
    return member != NULL && (member->variable == NULL || member->variable->flags & UW_TERM_PINNED);
}

/* The uses of an imported name are sites with it, and may take its new name. */
static void follow_binding(UwReview *review, const UwTerm *member, const UwRule *rule, UwSite *site)
{
    const UwLanguageOps *language = review->flow->diff->ecosystem->language;
    site->frees_name = site->replacement != NULL && site->joiner != NULL && !is_pinned(member) &&
                       !is_pinned(member->twin) && !uw_fit_is_imported(review, member) &&
                       !g_hash_table_contains(member->graph->words, site->replacement) &&
                       !g_strv_contains(language->reserved_words, site->replacement);
    for (const GSList *use = member->variable ? member->variable->targets : NULL; use != NULL;
         use = use->next) {
        const UwTerm *name = use->data;
        UwSite *follower =
            name->kind == UW_TERM_NAME
                ? uw_review_step(review, name, (UwEffect){.rule = rule}, site->resolved)
                : NULL;
        if (follower != NULL && follower != site)
            follower->follows = site;
    }
}

/* An import names a value and a type at once. What is lost in one role only is a site where that
 * role is used, and is not renamed. Returns whether the other role stays. */
static bool weigh_twin(UwReview *review, const UwUse *use, UwEffect *step)
{
    const UwTerm *twin = use->term->twin;
    UwEffect other = uw_diff_member(review->flow->diff, use->value, twin->role, twin->name);
    bool is_unknown_type = twin->role == UW_ROLE_VALUE && !other.is_absent && is_used(use->term);
    if (step->is_absent && (!other.is_absent || twin->role == UW_ROLE_VALUE) && !is_unknown_type)
        *step = (UwEffect){0};
    bool stays = !other.is_absent && (other.rule == NULL || other.rule->kind == UW_RULE_DEPRECATED);
    if (stays && !is_used(use->term))
        step->rule = NULL;
    return stays || (other.is_absent && is_used(twin));
}

/* A value of another type does its harm where a variable passes it on. */
static void follow_retyped(UwReview *review, const UwUse *use, const UwRule *rule)
{
    for (const GSList *kept = use->term->targets; kept != NULL; kept = kept->next) {
        const UwTerm *variable = kept->data;
        for (const GSList *read = variable->kind == UW_TERM_FIELD ? variable->targets : NULL;
             read != NULL; read = read->next) {
            const UwTerm *name = read->data,
                         *next = name->targets != NULL ? name->targets->data : NULL;
            if (name->kind == UW_TERM_NAME && next != NULL && next->kind == UW_TERM_JOIN &&
                next->stored == name)
                uw_review_step(review, name, (UwEffect){.rule = rule}, use->value->resolved);
        }
    }
}

static bool is_outdone(const UwTerm *tentative)
{
    for (const UwTerm *rival = tentative->rival; rival != NULL; rival = rival->rival)
        if (uw_flow_is_known(rival))
            return true;
    return false;
}

static UwResolution resolution(const UwUse *use)
{
    return use->term->flags & UW_TERM_BY_NAME ? UW_RESOLVED_NAME : use->value->resolved;
}

static void check_cases(UwReview *review, const UwUse *use, const UwValue *cases)
{
    const UwRule *rule = uw_diff_uncovered(review->flow->diff, cases, use->value->label,
                                           use->term->flags & UW_TERM_OPEN);
    bool is_guess = rule != NULL && use->term->flags & UW_TERM_GUESSED;
    uw_review_step(review, use->term,
                   is_guess ? (UwEffect){.doubt = rule->message} : (UwEffect){.rule = rule},
                   use->value->resolved);
}

/* Whether a bare name that was asked of a wildcard's value means something else. */
static bool is_anothers(UwReview *review, const UwUse *use, UwEffect step)
{
    if (is_outdone(use->term))
        return true;
    const UwTerm *name = use->term->targets->data;
    return step.is_absent && (name->variable != NULL || uw_flow_is_known(name) ||
                              uw_diff_unseen(review->flow->diff, use->value->old, "") == NULL);
}

static void check_member(UwReview *review, const UwUse *use)
{
    const UwTerm *term = use->term;
    UwEffect step = uw_diff_member(review->flow->diff, use->value, term->role, term->name);
    if (term->flags & UW_TERM_TENTATIVE && term->targets != NULL && is_anothers(review, use, step))
        return;
    if (term->flags & UW_TERM_GUESSED && !(term->flags & UW_TERM_EXHAUSTIVE)) {
        const char *doubt = step.rule != NULL ? step.rule->message : NULL;
        uw_review_step(review, term, (UwEffect){.doubt = doubt}, UW_RESOLVED_NAME);
        return;
    }
    if (term->flags & UW_TERM_EXHAUSTIVE && step.value != NULL)
        check_cases(review, use, step.value);
    bool is_split = term->twin != NULL && weigh_twin(review, use, &step);
    bool is_own =
        use->operand != term->of && (uw_flow_values(term) != NULL || uw_flow_locals(term) != NULL);
    /* A type of the code's has members from elsewhere too. */
    is_own |= use->operand->role == UW_ROLE_BASE && use->operand->of->flags & UW_TERM_NOMINAL &&
              uw_diff_unseen(review->flow->diff, use->value->old, "") == NULL;
    if (term->flags & UW_TERM_STORES && step.value == NULL)
        uw_review_escape(review, term->stored);
    /* The code compiles, so a name that the package's class or namespace lacks is someone else's.
     */
    is_own |= review->flow->diff->ecosystem->language->has_classes &&
              (use->operand != term->of || use->value->is_module) &&
              uw_diff_unseen(review->flow->diff, use->value->old, "") == NULL;
    UW_EACH (const UwTerm, object,
             review->flow->diff->spelt != NULL ? uw_flow_locals(term->of) : NULL) {
        const UwTerm *field = uw_term_find(object, term->role, term->name);
        is_own |= field != NULL && field->flags & UW_TERM_DECLARED;
    }
    if (step.is_absent && (is_own || term->flags & (UW_TERM_STORES | UW_TERM_FOLLOWED)))
        step.doubt = NULL;
    if (step.rule != NULL && step.rule->kind == UW_RULE_RETYPED && term->flags & UW_TERM_STORES &&
        uw_view_find(use->value->old, term->role, term->name).spelling == NULL &&
        (!review->flow->diff->ecosystem->language->implements_implicitly ||
         (term->stored != NULL && term->stored->kind == UW_TERM_LITERAL)))
        step.rule = NULL;
    if (term->flags & UW_TERM_SUBSCRIPT && step.value != NULL)
        step.leaks = false;
    if (step.rule != NULL && step.rule->kind == UW_RULE_REMOVED_KEY &&
        !(term->flags & UW_TERM_DECLARED) &&
        review->flow->diff->ecosystem->language->implements_implicitly)
        step.rule = NULL; /* only a literal's key is hit */
    if (step.leaks && !(term->flags & UW_TERM_FOLLOWED) && g_strcmp0(term->name, "length") != 0)
        uw_review_doubt_whole(review, term, use->value, false);
    step = uw_review_guard(review->flow->diff, term, step);
    UwSite *site = uw_review_step(review, term, step, resolution(use));
    if (step.rule == NULL || term->flags & UW_TERM_GUARDED)
        return;
    if (step.rule->kind == UW_RULE_RETYPED)
        follow_retyped(review, use, step.rule);
    if (site->replacement != NULL)
        gate_use(review, use, site);
    if (step.rule->kind != UW_RULE_RETYPED &&
        (step.rule->kind != UW_RULE_DEPRECATED || step.rule->replacement != NULL))
        g_ptr_array_add(review->removed, (void *)use);
    if (is_split)
        uw_review_decline(site, "the name is still used in another sense");
    if (step.rule->kind != UW_RULE_RETYPED && step.rule->kind != UW_RULE_REMOVED_DEFAULT)
        follow_binding(review, term, step.rule, site);
}

/* A variable that goes from a module to one of its exports must find the same members there. */
static void gate_binding(UwReview *review, const UwTerm *variable, const UwValue *module,
                         UwSite *site)
{
    const UwView *successor = uw_view_find(module->new, UW_ROLE_VALUE, site->replacement).view;
    site->is_binding = true;
    if (!uw_flow_is_sole(variable))
        uw_review_decline(site, "the variable may also be something else");
    UW_EACH (const UwUse, use, review->flow->uses)
        if (use->value == module && use->term->kind == UW_TERM_MEMBER && use->term->name != NULL &&
            use->term->of->variable == variable &&
            uw_view_find(module->new, use->term->role, use->term->name).view != NULL &&
            uw_view_find(successor, use->term->role, use->term->name).view == NULL)
            uw_review_decline(site, "the code also takes other exports from this variable");
}

/* The import that a callee comes from, where that is bound to its very name. */
static void check_binding(UwReview *review, const UwUse *use, const UwRule *rule, UwSite *call)
{
    const UwTerm *variable = use->term->of->variable;
    if (variable == NULL || variable->stored == NULL || !use->value->is_module)
        return;
    UwRule named = *rule;
    named.replacement = (char *)uw_homes_named_default(review->flow->diff, use->value);
    UwSite *site = uw_review_step(review, variable, (UwEffect){.rule = &named}, UW_RESOLVED_IMPORT);
    if (site->replacement == NULL)
        return;
    if (!site->is_binding)
        gate_binding(review, variable, use->value, site);
    call->follows = site;
}

static bool is_uncallable(const UwRule *rule)
{
    return rule != NULL &&
           (rule->kind == UW_RULE_NOT_CALLABLE || rule->kind == UW_RULE_NOT_CONSTRUCTIBLE);
}

static void check_call(UwReview *review, const UwUse *use)
{
    if (use->term->flags & UW_TERM_BY_NAME && is_outdone(use->term->of))
        return;
    g_auto(UwOverloads) chosen = {0};
    UwEffect step = uw_diff_call(review->flow->diff, use->value, use->term, &chosen);
    if (step.rule == NULL && review->flow->diff->ecosystem->language->has_static_types)
        step.rule = uw_diff_arguments(review->flow->diff, &chosen, use->term, uw_flow_values);
    /* A call's rule is made for that call alone. */
    if (step.rule != NULL && step.rule->kind == UW_RULE_DEPRECATED)
        uw_fit_overloads(review, use->term, &chosen, (UwRule *)step.rule);
    if (step.rule == NULL)
        step.rule =
            uw_diff_member(review->flow->diff, use->value, UW_ROLE_TYPE, UW_GUARANTEE UW_TOPIC_CALL)
                .rule;
    if (step.rule == NULL)
        uw_guarantee_check_words(review, use, &chosen);
    UwSite *site = uw_review_step(review, use->term, step, resolution(use));
    uw_fit_keywords(review, use->term, &chosen);
    if (use->term->keywords != NULL && uw_diff_keywords(review->flow->diff, &chosen) == NULL)
        uw_review_escape(review, use->term->keywords);
    if (is_uncallable(step.rule))
        check_binding(review, use, step.rule, site);
    if (step.leaks || use->term->flags & UW_TERM_OPEN)
        uw_review_doubt_whole(review, use->term, use->value, false);
    for (unsigned i = 0; use->term->parts != NULL && i < use->term->parts->len; i++)
        if (uw_diff_parameter(review->flow->diff, &chosen, i).value == NULL)
            uw_review_escape(review, use->term->parts->pdata[i]);
}

/* Adds the terms that the removed members reach, but for the parameters of functions. Returns a map
 * from each to the use that it comes from. */
static GHashTable *trace_removed(const UwReview *review, GPtrArray *terms)
{
    GHashTable *origins = g_hash_table_new(NULL, NULL);
    UW_EACH (UwUse, use, review->removed)
        if (g_hash_table_insert(origins, use->term, use))
            g_ptr_array_add(terms, use->term);
    UW_EACH (const UwTerm, term, terms)
        for (const GSList *each = term->targets; each != NULL; each = each->next) {
            UwTerm *target = each->data;
            if (target->role == UW_ROLE_PARAMETER || g_hash_table_contains(origins, target))
                continue;
            g_hash_table_insert(origins, target, g_hash_table_lookup(origins, term));
            g_ptr_array_add(terms, target);
        }
    return origins;
}

/* The site that `use` gives to `term`, which is indirect unless it was one already. */
static UwSite *site_at(UwReview *review, const UwUse *use, const UwTerm *term)
{
    const UwRule *rule =
        uw_diff_member(review->flow->diff, use->value, use->term->role, use->term->name).rule;
    unsigned known = review->sites->len;
    UwSite *site = uw_review_step(review, term, (UwEffect){.rule = rule}, use->value->resolved);
    site->is_indirect |= review->sites->len > known;
    return site;
}

/* Reading a name proves little. A renamed function is proved by its calls, and what stays unmended
 * by all of its uses, under whatever name and in whatever file they are. */
static void follow_removed(UwReview *review)
{
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    g_autoptr(GHashTable) origins = trace_removed(review, terms);
    UW_EACH (const UwUse, call, review->flow->uses) {
        const UwUse *use =
            call->term->kind == UW_TERM_CALL ? g_hash_table_lookup(origins, call->term->of) : NULL;
        if (use == NULL)
            continue;
        const UwRule *rule =
            uw_diff_member(review->flow->diff, use->value, use->term->role, use->term->name).rule;
        uw_review_decline(site_at(review, use, use->term),
                          uw_fit_call(review, use, rule, call->term));
        site_at(review, use, call->term->of);
    }
    UW_EACH (const UwTerm, term, terms) {
        const UwUse *use = g_hash_table_lookup(origins, term);
        const UwSite *site = site_at(review, use, use->term);
        bool is_read = (term->kind == UW_TERM_NAME || term->kind == UW_TERM_MEMBER) &&
                       term->role == UW_ROLE_VALUE && !(term->flags & UW_TERM_STORES);
        if (is_read && (site->replacement == NULL || site->declined != NULL))
            site_at(review, use, term);
    }
}

void uw_review_check_uses(UwReview *review)
{
    UW_EACH (const UwUse, use, review->flow->uses)
        if (use->term->kind == UW_TERM_MEMBER && use->term->role == UW_ROLE_VALUE &&
            uw_diff_member(review->flow->diff, use->value, UW_ROLE_VALUE, use->term->name)
                .is_absent)
            g_hash_table_add(review->foreseen, foreseen_key(use, use->term->name));
    UW_EACH (const UwUse, use, review->flow->uses)
        (use->term->kind == UW_TERM_MEMBER ? check_member : check_call)(review, use);
    follow_removed(review);
}

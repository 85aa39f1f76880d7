#include "impact/review.h"

#include "core/inventory.h"
#include "impact/classes.h"
#include "impact/fit.h"
#include "impact/guarantees.h"
#include "impact/homes.h"

#include <string.h>

#define ANCESTOR_LIMIT 64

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

static void decline(UwSite *site, const char *reason)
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
            decline(site, "what stands here has several types, which changed differently");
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

static void doubt_whole(UwReview *review, const UwTerm *term, const UwValue *value, bool is_input)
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
        doubt_whole(review, term, value, false);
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
            doubt_whole(review, exports, value, false);
}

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
        decline(site, "the object here may also be something else");
    if (site->home != NULL && use->term->flags & UW_TERM_STORES)
        decline(site, "the code assigns to it");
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
        decline(site, "the file already allows for both names");
    decline(site, uw_fit_overrides(review, use, site->replacement));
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
        doubt_whole(review, term, use->value, false);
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
        decline(site, "the name is still used in another sense");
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
        decline(site, "the variable may also be something else");
    UW_EACH (const UwUse, use, review->flow->uses)
        if (use->value == module && use->term->kind == UW_TERM_MEMBER && use->term->name != NULL &&
            use->term->of->variable == variable &&
            uw_view_find(module->new, use->term->role, use->term->name).view != NULL &&
            uw_view_find(successor, use->term->role, use->term->name).view == NULL)
            decline(site, "the code also takes other exports from this variable");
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
        doubt_whole(review, use->term, use->value, false);
    for (unsigned i = 0; use->term->parts != NULL && i < use->term->parts->len; i++)
        if (uw_diff_parameter(review->flow->diff, &chosen, i).value == NULL)
            uw_review_escape(review, use->term->parts->pdata[i]);
}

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
        decline(site, "other code may read this key");
    if (field->flags & UW_TERM_PINNED || would_collide(diff, offer, field, site->replacement))
        decline(site, "the object would have that key twice");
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

static void check_offer(UwReview *review, const UwOffer *offer)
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
        doubt_whole(review, local, offer->value, true);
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

static void check_expected(UwReview *review, const UwOffer *expected)
{
    const UwTerm *term = expected->term;
    bool is_nothing = term->kind == UW_TERM_NOTHING ||
                      (term->stored != NULL && term->stored->kind == UW_TERM_NOTHING);
    bool is_asked = term->kind == UW_TERM_FIELD && term->role == UW_ROLE_VALUE &&
                    !(term->flags & (UW_TERM_DECLARED | UW_TERM_STORES));
    if (!uw_flow_is_sure(term) && !is_nothing && !is_asked && !expected->is_declared)
        doubt_whole(review, term, expected->value, true);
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

static void check_implementer(UwReview *review, const UwTerm *typed)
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

/* The package's values under a type that is not the package's, and may be an interface: they need
 * its methods, whether or not the code calls them. */
static void check_assigned(UwReview *review, const UwTerm *typed)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GPtrArray) inherited = g_ptr_array_new();
    gather_ancestors(typed->of, objects, inherited);
    UW_EACH (const UwValue, value, uw_flow_values(typed->stored)) {
        if (!uw_flow_is_known(typed->of))
            doubt_whole(review, typed, value, false);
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
                    doubt_whole(review, typed, step.value, true);
            }
        }
    }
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
        check_assigned(review, term);
    if (term->kind == UW_TERM_TYPED && term->stored != NULL &&
        (term->flags & (UW_TERM_SUBCLASS | UW_TERM_ABSTRACT)) == UW_TERM_SUBCLASS)
        check_implementer(review, term);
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
        decline(site_at(review, use, use->term), uw_fit_call(review, use, rule, call->term));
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

void uw_review_flow(UwReview *review)
{
    if (review->flow->diff->ecosystem->language->has_classes) {
        review->flow->diff->loose_names = uw_classes_loose_names(review->flow);
        uw_classes_review(review);
    }
    UW_EACH (const UwUse, use, review->flow->uses)
        if (use->term->kind == UW_TERM_MEMBER && use->term->role == UW_ROLE_VALUE &&
            uw_diff_member(review->flow->diff, use->value, UW_ROLE_VALUE, use->term->name)
                .is_absent)
            g_hash_table_add(review->foreseen, foreseen_key(use, use->term->name));
    UW_EACH (const UwUse, use, review->flow->uses)
        (use->term->kind == UW_TERM_MEMBER ? check_member : check_call)(review, use);
    follow_removed(review);
    UW_EACH (UwSite, site, review->sites)
        if (site->follows != NULL)
            uw_set_string(&site->declined, site->follows->declined);
    UW_EACH (const UwOffer, offer, review->flow->offers)
        check_offer(review, offer);
    UW_EACH (const UwOffer, expected, review->flow->expected)
        check_expected(review, expected);
    UW_EACH (const UwGraph, graph, review->flow->graphs) {
        UW_EACH (const UwTerm, term, graph->escapes)
            uw_review_escape(review, term);
        UW_EACH (const UwTerm, term, graph->terms)
            check_term(review, term);
    }
}

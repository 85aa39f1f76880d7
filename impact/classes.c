#include "impact/classes.h"

#include <string.h>

GHashTable *uw_classes_loose_names(const UwFlow *flow)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwGraph, graph, flow->graphs)
        UW_EACH (const UwTerm, term, graph->terms)
            if (term->kind == UW_TERM_MEMBER && term->name != NULL && !uw_flow_is_sure(term->of) &&
                uw_flow_values(term->of) == NULL && !(term->flags & UW_TERM_IMPORTS) &&
                !(term->flags & UW_TERM_TENTATIVE && term->of->role != UW_ROLE_RECEIVER) &&
                !(term->flags & UW_TERM_TENTATIVE && term->targets != NULL &&
                  (uw_flow_is_known(term->targets->data) ||
                   ((const UwTerm *)term->targets->data)->variable != NULL)))
                g_hash_table_add(names, (void *)term->name);
    return names;
}

static void report(UwReview *review, const UwTerm *term, UwRuleKind kind, const char *symbol,
                   const char *detail)
{
    UwEffect step = {.rule = uw_diff_rule(review->flow->diff, kind, symbol, detail)};
    uw_review_step(review, term, step, UW_RESOLVED_TYPE);
}

static bool gains(const UwValue *value, UwMemberRole role, const char *name, UwMemberFlags flag)
{
    UwFound old = uw_view_find(value->old, role, name);
    return old.view != NULL && uw_view_find(value->new, role, name).flags & ~old.flags & flag;
}

/* Where the arguments' types choose among overloads, a result is any of theirs. */
static void check_choice(UwReview *review, const UwUse *use)
{
    const UwValue *value = use->value;
    const char *name = use->term->name;
    if (name == NULL || !uw_view_is_choice(value->old) ||
        uw_view_find(value->new, UW_ROLE_VALUE, name).view == NULL)
        return;
    const UwShape *old = NULL, *new = NULL;
    for (unsigned i = 0, was = 0, is = 0; (old = uw_view_shape(value->old, i)) != NULL; i++) {
        uw_shape_members(old, UW_ROLE_VALUE, name, &was);
        if (was == 0 || (new = uw_view_has(value->new, old->kind, old->name)) == NULL)
            continue;
        uw_shape_members(new, UW_ROLE_VALUE, name, &is);
        if (is == 0)
            uw_review_step(review, use->term,
                           (UwEffect){.doubt = uw_diff_say(
                                          review->flow->diff,
                                          "this may be a `%s`, which does not declare `%s` in %s",
                                          old->name, name, review->flow->diff->to)},
                           UW_RESOLVED_TYPE);
    }
}

/* Code can rely on a supertype of the runtime's without naming any of its members. */
static void check_supertypes(UwReview *review, const UwTerm *term, const UwValue *value)
{
    UwDiff *diff = review->flow->diff;
    const UwShape *own = uw_view_shape(value->old, 0), *base = NULL;
    if (own == NULL || own->kind != UW_SHAPE_OBJECT ||
        uw_view_has(value->new, UW_SHAPE_OBJECT, own->name) == NULL || *own->name == '\0')
        return;
    for (unsigned i = 1; (base = uw_view_shape(value->old, i)) != NULL; i++)
        if (base->kind == UW_SHAPE_AMBIENT && !g_str_has_suffix(base->name, "Object") &&
            uw_view_has(value->new, UW_SHAPE_AMBIENT, base->name) == NULL)
            uw_review_step(
                review, term,
                (UwEffect){.doubt = uw_diff_say(diff, "`%s` may no longer be a `%s` in %s",
                                                own->name, base->name, diff->to)},
                UW_RESOLVED_TYPE);
}

static void check_member(UwReview *review, const UwUse *use)
{
    const UwTerm *term = use->term;
    check_choice(review, use);
    if (term->name != NULL && !(term->flags & UW_TERM_STORES) &&
        gains(use->value, term->role, term->name, UW_MEMBER_NULLABLE))
        report(review, term, UW_RULE_RETYPED,
               uw_diff_label(review->flow->diff, use->value, "", term->name), "it may be null");
    if (term->flags & (UW_TERM_SUBCLASS | UW_TERM_OVERRIDES) &&
        gains(use->value, term->role, term->name, UW_MEMBER_FINAL))
        report(review, term, UW_RULE_NOW_FINAL,
               term->name != NULL ? uw_diff_label(review->flow->diff, use->value, "", term->name)
                                  : use->value->label,
               NULL);
    bool is_inherited = use->operand != term->of || term->of->role == UW_ROLE_BASE ||
                        term->flags & UW_TERM_TENTATIVE;
    if (term->name != NULL && !is_inherited &&
        gains(use->value, term->role, term->name, UW_MEMBER_PROTECTED))
        report(review, term, UW_RULE_REMOVED_MEMBER,
               uw_diff_label(review->flow->diff, use->value, "", term->name),
               "only subclasses have it");
}

/* Whether a list of names, each between spaces, has any of `names`, with `mark` in front. */
static bool lists(const char *list, const char *mark, const char *const *names)
{
    for (; list != NULL && *names != NULL; names++) {
        g_autofree char *word = g_strconcat(" ", mark, *names, " ", NULL);
        if (strstr(list, word) != NULL)
            return true;
    }
    return false;
}

/* The exceptions that any of the signatures throws: each alone, or with what it extends. */
static char *thrown_by(const GArray *signatures, bool with_parents)
{
    GString *list = g_string_new(" ");
    for (unsigned i = 0, count = 0; i < signatures->len; i++) {
        const UwMember *thrown = uw_shape_members(
            g_array_index(signatures, UwSignature, i).member->shape, UW_ROLE_THROWN, NULL, &count);
        for (unsigned j = 0; j < count; j++)
            g_string_append_printf(list, "%.*s ",
                                   (int)strcspn(thrown[j].note, with_parents ? "" : " "),
                                   thrown[j].note);
    }
    return g_string_free(list, false);
}

static void check_exceptions(UwReview *review, const UwTerm *call, const UwOverloads *chosen)
{
    g_autofree char *was = thrown_by(chosen->old, false), *is = thrown_by(chosen->new, true);
    for (unsigned i = 0, count = 0; i < chosen->new->len; i++) {
        const UwMember *thrown = uw_shape_members(
            g_array_index(chosen->new, UwSignature, i).member->shape, UW_ROLE_THROWN, NULL, &count);
        for (unsigned j = 0; j < count; j++) {
            g_auto(GStrv) names = g_strsplit(thrown[j].note, " ", 0);
            if (!lists(was, "", (const char *const *)names) &&
                !lists(call->detail, "", (const char *const *)names))
                report(review, call, UW_RULE_NEW_EXCEPTION, chosen->callee->label, names[0]);
        }
    }
    /* To catch what nothing throws is an error, but another call may still throw it. */
    g_auto(GStrv) before = g_strsplit(was, " ", 0);
    for (char **name = before; *name != NULL; name++)
        if (strcmp(*name, "Exception") != 0 && lists(call->detail, "!", UW_STRV(*name)) &&
            !lists(is, "", UW_STRV(*name)))
            report(review, call, UW_RULE_REMOVED_EXCEPTION, chosen->callee->label, *name);
}

/* Whether every signature has a flag, or for none is one that suspends. */
static bool all_have(const GArray *signatures, UwMemberFlags flag)
{
    for (unsigned i = 0, count = 0; i < signatures->len; i++) {
        const UwMember *member = g_array_index(signatures, UwSignature, i).member;
        uw_shape_members(member->shape, UW_ROLE_AWAITED, NULL, &count);
        if (flag != 0 ? !(member->flags & flag) : count == 0)
            return false;
    }
    return true;
}

/* A reference to a constructor does not show which one it means. */
static void check_reference(UwReview *review, const UwUse *use, const UwOverloads *chosen)
{
    UwDiff *diff = review->flow->diff;
    for (unsigned i = 0; i < chosen->old->len; i++)
        if (!uw_diff_keeps_override(diff, &g_array_index(chosen->old, UwSignature, i), chosen->new))
            uw_review_step(
                review, use->term,
                (UwEffect){.doubt = uw_diff_say(diff, "a constructor of `%s` is gone in %s",
                                                use->value->label, diff->to)},
                UW_RESOLVED_TYPE);
}

/* Whether any of the signatures allows null at `index` in a role. */
static bool allows_null(const GArray *signatures, UwMemberRole role, unsigned index)
{
    for (unsigned i = 0, count = 0; i < signatures->len; i++) {
        const UwMember *members = uw_shape_members(
            g_array_index(signatures, UwSignature, i).member->shape, role, NULL, &count);
        if (index < count && members[index].flags & UW_MEMBER_NULLABLE)
            return true;
    }
    return false;
}

static void check_nulls(UwReview *review, const UwTerm *call, const UwOverloads *chosen)
{
    const char *label = chosen->callee->label;
    if (!(call->flags & UW_TERM_DISCARDED) && allows_null(chosen->new, UW_ROLE_RESULT, 0) &&
        !allows_null(chosen->old, UW_ROLE_RESULT, 0))
        report(review, call, UW_RULE_RETYPED, label, "it may be null");
    const UwMember *parameter = NULL;
    for (unsigned i = 0;
         (parameter = uw_signature_member(&g_array_index(chosen->old, UwSignature, 0), i)) != NULL;
         i++) {
        const UwTerm *given = uw_each_at(call->parts, i);
        if (given == NULL && call->keywords != NULL)
            given = uw_term_find(call->keywords, UW_ROLE_VALUE, parameter->note);
        if (given != NULL && (given->stored == NULL || given->stored->kind != UW_TERM_LITERAL) &&
            allows_null(chosen->old, UW_ROLE_PARAMETER, i) &&
            !allows_null(chosen->new, UW_ROLE_PARAMETER, i))
            report(review, call, UW_RULE_MAYBE_RETYPED_PARAMETER, label, "it takes no null");
    }
}

static void check_call(UwReview *review, const UwUse *use)
{
    const UwTerm *call = use->term;
    g_auto(UwOverloads) chosen = {0};
    uw_diff_call(review->flow->diff, use->value, call, &chosen);
    bool is_gone = call->role == UW_ROLE_NEW && chosen.new->len == 0;
    bool is_hidden = chosen.new->len > 0 && all_have(chosen.new, UW_MEMBER_PROTECTED) &&
                     !all_have(chosen.old, UW_MEMBER_PROTECTED) &&
                     uw_view_instance(use->value->old) != NULL;
    if (chosen.old->len == 0)
        return;
    if (chosen.new->len > 0)
        check_nulls(review, call, &chosen);
    if (call->flags & UW_TERM_OPEN && uw_view_instance(use->value->old) != NULL)
        check_reference(review, use, &chosen);
    if (is_gone || (!(call->flags & UW_TERM_SUBCLASS) &&
                    (is_hidden || gains(use->value, UW_ROLE_INSTANCE, NULL, UW_MEMBER_ABSTRACT))))
        report(review, call, UW_RULE_NO_CONSTRUCTOR, use->value->label, NULL);
    else if (chosen.new->len > 0 && !(call->flags & UW_TERM_AWAITED) && all_have(chosen.new, 0) &&
             !all_have(chosen.old, 0))
        report(review, call, UW_RULE_NOW_ASYNC, use->value->label, NULL);
    else if (chosen.new->len > 0)
        check_exceptions(review, call, &chosen);
}

static unsigned count_abstract(const GArray *signatures)
{
    unsigned count = 0;
    for (unsigned i = 0; i < signatures->len; i++)
        count +=
            (g_array_index(signatures, UwSignature, i).member->flags & UW_MEMBER_ABSTRACT) != 0;
    return count;
}

/* Whether an override declares an exception that `old` allowed and no signature of `new` does. */
static bool throws_too_much(const UwTerm *function, const UwSignature *old, const GArray *new)
{
    g_autofree char *allowed = thrown_by(new, false);
    unsigned count = 0;
    const UwMember *thrown = uw_shape_members(old->member->shape, UW_ROLE_THROWN, NULL, &count);
    for (unsigned i = 0; i < count; i++) {
        g_auto(GStrv) names = g_strsplit(thrown[i].note, " ", 0);
        if (lists(function->detail, "", UW_STRV(names[0])) &&
            !lists(allowed, "", (const char *const *)names))
            return true;
    }
    return false;
}

/* Which overload the code overrides is told only by the number of its parameters. */
static void check_override(UwReview *review, const UwTerm *field, const UwValue *method)
{
    UwDiff *diff = review->flow->diff;
    g_autoptr(GArray) old = uw_view_signatures(method->old, UW_ROLE_CALL);
    g_autoptr(GArray) new = uw_view_signatures(method->new, UW_ROLE_CALL);
    unsigned functions = 0;
    UW_EACH (UwTerm, function, uw_flow_locals(field)) {
        unsigned count = 0, kept = 0, lost = 0;
        if (uw_term_find(function, UW_ROLE_RESULT, NULL) == NULL)
            continue;
        functions++;
        while (uw_term_parameter(function, count, false) != NULL)
            count++;
        for (unsigned i = 0; i < old->len; i++) {
            const UwSignature *was = &g_array_index(old, UwSignature, i);
            if (uw_signature_has_count(was, count))
                *(uw_diff_keeps_override(diff, was, new) && !throws_too_much(function, was, new)
                      ? &kept
                      : &lost) += 1;
        }
        if (lost > 0 && kept == 0 && new->len > 0)
            report(review, function, UW_RULE_CHANGED_OVERRIDE, method->label, NULL);
        else if (lost > 0 && kept > 0)
            uw_review_step(
                review, function,
                (UwEffect){.doubt = uw_diff_say(diff, "an overload of `%s` is gone in %s",
                                                method->label, diff->to)},
                UW_RESOLVED_TYPE);
    }
    if (count_abstract(new) > MAX(count_abstract(old), functions))
        report(review, field, UW_RULE_REQUIRED_MEMBER, method->label, "it has a further overload");
}

static void check_subclass(UwReview *review, const UwOffer *offer)
{
    UW_EACH (const UwTerm, field, offer->term->parts) {
        const UwValue *member =
            field->role == UW_ROLE_VALUE && field->flags & (UW_TERM_DECLARED | UW_TERM_STORES)
                ? uw_diff_key(review->flow->diff, offer->value, field->name).value
                : NULL;
        if (member == NULL)
            continue;
        if (field->flags & UW_TERM_OVERRIDES &&
            gains(offer->value, UW_ROLE_VALUE, field->name, UW_MEMBER_FINAL))
            report(review, field, UW_RULE_NOW_FINAL, member->label, NULL);
        check_override(review, field, member);
    }
}

/* A value is stored under a type of the package's that it no longer has. */
static void check_stored(UwReview *review, const UwOffer *expected)
{
    UwDiff *diff = review->flow->diff;
    const GPtrArray *values = uw_flow_values(expected->term);
    const UwValue *given = values != NULL && values->len == 1 ? values->pdata[0] : NULL;
    if (given == NULL || expected->term->kind == UW_TERM_FIELD ||
        uw_diff_renamed_type(diff, &(UwValue){expected->value->old, given->old}) != NULL)
        return;
    const char *other = uw_diff_renamed_type(diff, &(UwValue){expected->value->new, given->new});
    if (other != NULL)
        report(review, expected->term, UW_RULE_RETYPED, given->label, other);
}

void uw_classes_review(UwReview *review)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    UW_EACH (const UwGraph, graph, review->flow->graphs)
        UW_EACH (const UwTerm, term, graph->terms)
            UW_EACH (const UwValue, value, uw_flow_values(term))
                if (g_hash_table_add(seen, (void *)value->old))
                    check_supertypes(review, term, value);
    UW_EACH (const UwOffer, expected, review->flow->expected)
        if (expected->is_declared)
            check_stored(review, expected);
    UW_EACH (const UwUse, use, review->flow->uses)
        (use->term->kind == UW_TERM_MEMBER ? check_member : check_call)(review, use);
    UW_EACH (const UwOffer, offer, review->flow->offers)
        if (offer->is_subclass)
            check_subclass(review, offer);
}

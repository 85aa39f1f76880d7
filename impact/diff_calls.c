/* Calls, and the types of what goes in and comes out. */
#include "impact/diff.h"

#include "core/words.h"

#include <string.h>

static bool is_nothing(const UwShape *shape)
{
    return shape->kind == UW_SHAPE_PRIMITIVE &&
           g_strv_contains(UW_STRV("void", "undefined", "null"), shape->name);
}

bool uw_view_is_vague(const UwView *view)
{
    const UwShapeKind kinds[] = {UW_SHAPE_DATA, UW_SHAPE_UNTYPED, UW_SHAPE_OPEN};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (uw_view_has(view, kinds[i], NULL) != NULL)
            return true;
    return uw_view_shape(view, 0) == NULL;
}

bool uw_view_accepts(const UwView *view, const char *primitive, const char *text)
{
    if (uw_view_has(view, UW_SHAPE_PRIMITIVE, primitive) != NULL ||
        (text != NULL && uw_view_has(view, UW_SHAPE_LITERAL, text) != NULL))
        return true;
    const UwShape *ambient = uw_view_has(view, UW_SHAPE_AMBIENT, NULL);
    return uw_view_is_vague(view) || (ambient != NULL && ambient != uw_view_ambient_base(view));
}

/* The broad kinds of value that a view allows, as static or borrowed strings. */
static GPtrArray *kinds_of(const UwView *view)
{
    GPtrArray *kinds = g_ptr_array_new();
    bool is_list = uw_view_find(view, UW_ROLE_ELEMENT, NULL).view != NULL;
    bool is_promise = uw_view_find(view, UW_ROLE_AWAITED, NULL).view != NULL;
    const UwShape *shape = NULL;
    for (unsigned i = 0; (shape = uw_view_shape(view, i)) != NULL; i++) {
        const char *kind = is_nothing(shape)                   ? "nothing"
                           : shape->kind == UW_SHAPE_PRIMITIVE ? shape->name
                           : shape->kind == UW_SHAPE_LITERAL   ? "string"
                           : is_promise                        ? "promise"
                           : is_list                           ? "list"
                                                               : "object";
        bool is_wrapper = uw_shape_kind(shape) == UW_SHAPE_OBJECT && uw_shape_is_bare(shape);
        if (!is_wrapper && !uw_strings_has(kinds, kind))
            g_ptr_array_add(kinds, (void *)kind);
    }
    return kinds;
}

/* Whether a view with a promise may as well be an object that is none. */
static bool may_be_plain(const UwView *view)
{
    const UwShape *shape = NULL;
    bool has_plain = false;
    for (unsigned i = 0, count = 0; (shape = uw_view_shape(view, i)) != NULL; i++) {
        uw_shape_members(shape, UW_ROLE_AWAITED, NULL, &count);
        has_plain |= shape->kind == UW_SHAPE_OBJECT && count == 0 && !uw_shape_is_bare(shape);
    }
    return uw_view_is_vague(view) || (has_plain && uw_view_is_choice(view));
}

const UwRule *uw_diff_retyped(UwDiff *diff, const UwValue *value, UwRetypeFlags flags)
{
    bool is_awaited = flags & UW_IS_AWAITED;
    g_autoptr(GPtrArray) old = kinds_of(value->old);
    g_autoptr(GPtrArray) new = kinds_of(value->new);
    if (uw_strings_has(new, "promise") && !uw_strings_has(old, "promise")) {
        bool is_sure = !uw_view_is_vague(value->old) && new->len == 1 && !may_be_plain(value->new);
        return is_awaited ? NULL
                          : uw_diff_rule(diff, is_sure ? UW_RULE_NOW_ASYNC : UW_RULE_MAYBE_ASYNC,
                                         value->label, NULL);
    }
    bool gave_nothing = old->len == 0 || (old->len == 1 && uw_strings_has(old, "nothing"));
    if (uw_view_is_vague(value->old) || uw_view_is_vague(value->new) || gave_nothing ||
        (is_awaited && uw_strings_has(old, "promise")))
        return NULL;
    const char *other =
        diff->ecosystem->language->has_static_types ? uw_diff_renamed_type(diff, value) : NULL;
    if (other != NULL)
        return uw_diff_rule(diff, UW_RULE_RETYPED, value->label, other);
    UW_EACH (const char, kind, diff->ecosystem->language->has_classes ? NULL : new) {
        if (uw_strings_has(old, kind) || (flags & UW_WAS_OPTIONAL && strcmp(kind, "nothing") == 0))
            continue;
        g_autofree char *was = uw_strings_join(old, " or ");
        g_autofree char *is = uw_strings_join(new, " or ");
        return uw_diff_rule(diff, UW_RULE_RETYPED, value->label,
                            uw_diff_say(diff, "%s, where it was %s", is, was));
    }
    return NULL;
}

UwEffect uw_diff_fit(UwDiff *diff, const UwValue *value, const UwTerm *given)
{
    bool is_literal = given->kind == UW_TERM_LITERAL;
    bool was_fit = is_literal ? uw_view_accepts(value->old, given->name, given->detail)
                              : uw_view_find(value->old, UW_ROLE_CALL, NULL).view != NULL;
    bool is_fit = is_literal ? uw_view_accepts(value->new, given->name, given->detail)
                             : uw_view_find(value->new, UW_ROLE_CALL, NULL).view != NULL ||
                                   uw_view_accepts(value->new, "", NULL);
    if (uw_view_has(value->new, UW_SHAPE_OPEN, NULL) != NULL && !diff->is_same_text)
        return (UwEffect){.doubt = uw_diff_unseen(diff, value->new, value->label)};
    if (!was_fit || is_fit)
        return (UwEffect){0};
    if (uw_view_is_vague(value->old))
        return (UwEffect){.doubt = uw_diff_say(diff, "`%s` may not accept this value in %s",
                                               value->label, diff->to)};
    return (UwEffect){.rule = uw_diff_rule(diff, UW_RULE_REJECTED_VALUE, value->label, NULL)};
}

static unsigned count_arguments(const UwTerm *call)
{
    return call->parts != NULL ? call->parts->len : 0;
}

static bool fits_names(const UwSignature *signature, const UwTerm *call)
{
    if (call->keywords == NULL || call->keywords->parts == NULL)
        return true;
    const UwView *names = uw_view_find(signature->view, UW_ROLE_KEYWORDS, NULL).view;
    if (names != NULL && uw_view_find(names, UW_ROLE_INDEX, NULL).view != NULL)
        return true;
    UW_EACH (const UwTerm, argument, call->keywords->parts)
        if (argument->role == UW_ROLE_VALUE &&
            (names == NULL || uw_view_find(names, UW_ROLE_VALUE, argument->name).view == NULL))
            return false;
    return true;
}

static bool passes_last(const UwTerm *call)
{
    return call->keywords != NULL &&
           uw_term_find(call->keywords, UW_ROLE_VALUE, UW_LAST_ARGUMENT) != NULL;
}

/* Whether a call may leave out a parameter that is required, as it may pass it by name. A name that
 * the signature does not take is a site of its own. */
static bool may_omit(const UwSignature *signature, unsigned index, const UwTerm *call)
{
    const UwMember *parameter = uw_signature_member(signature, index);
    if (parameter->flags & UW_MEMBER_OPTIONAL && call->keywords != NULL)
        return true;
    if (passes_last(call) && uw_signature_member(signature, index + 1) == NULL)
        return true;
    if (call->keywords != NULL &&
        (uw_term_find(call->keywords, UW_ROLE_VALUE, parameter->note) != NULL ||
         uw_term_find(call->keywords, UW_ROLE_BASE, NULL) != NULL || !fits_names(signature, call)))
        return true;
    return uw_view_has(uw_signature_parameter(signature, index), UW_SHAPE_PRIMITIVE, "void") !=
           NULL;
}

/* Whether the signature takes the call's named arguments as one more by position. */
static bool packs_names(const UwSignature *signature, const UwTerm *call)
{
    unsigned count = 0;
    const UwMember *names =
        uw_shape_members(signature->member->shape, UW_ROLE_KEYWORDS, NULL, &count);
    return count > 0 && names->flags & UW_MEMBER_REST && call->keywords != NULL &&
           call->keywords->parts != NULL;
}

static bool fits_count(const UwSignature *signature, const UwTerm *call)
{
    unsigned count = count_arguments(call) + packs_names(signature, call),
             required = signature->required;
    while (required > count && may_omit(signature, required - 1, call))
        required--;
    return call->flags & UW_TERM_OPEN ||
           (count >= required && count + passes_last(call) <= signature->most);
}

static bool fits_literals(const UwSignature *signature, const UwTerm *call)
{
    for (unsigned i = 0; i < MIN(count_arguments(call), signature->most); i++) {
        const UwTerm *given = ((const UwTerm *)call->parts->pdata[i])->stored;
        if (given != NULL && given->kind == UW_TERM_LITERAL &&
            !uw_view_accepts(uw_signature_parameter(signature, i), given->name, given->detail))
            return false;
    }
    return true;
}

/* Keeps the signatures that fit, unless none does. Returns whether any does. */
static bool narrow(GArray *signatures, const UwTerm *call,
                   bool (*fits)(const UwSignature *, const UwTerm *))
{
    unsigned kept = 0;
    UwSignature *all = (UwSignature *)(void *)signatures->data;
    for (unsigned i = 0; i < signatures->len; i++)
        if (fits(&all[i], call))
            all[kept++] = all[i];
    if (kept > 0)
        g_array_set_size(signatures, kept);
    return kept > 0;
}

static const UwRule *miscounted(UwDiff *diff, const UwOverloads *chosen, const UwTerm *call)
{
    unsigned count = count_arguments(call);
    unsigned unwritten =
        count > 0 && ((const UwTerm *)call->parts->pdata[0])->flags & UW_TERM_RECEIVER;
    for (unsigned i = 0; i < chosen->new->len; i++) {
        const UwSignature *signature = &g_array_index(chosen->new, UwSignature, i);
        if (count >= signature->required)
            continue;
        bool is_generic =
            uw_view_has(uw_signature_parameter(signature, count), UW_SHAPE_DATA, NULL) != NULL &&
            uw_signature_member(signature, count)->shape->kind == UW_SHAPE_VARIABLE;
        return uw_diff_rule(diff,
                            is_generic ? UW_RULE_REQUIRED_UNLESS_VOID : UW_RULE_REQUIRED_PARAMETER,
                            chosen->callee->label,
                            uw_diff_say(diff, "%u, where this call passes %u",
                                        signature->required - unwritten, count - unwritten));
    }
    return uw_diff_rule(diff, UW_RULE_REMOVED_PARAMETER, chosen->callee->label, NULL);
}

/* A parameter that the call passes, and that has the same name in another place now. */
static const UwRule *reordered(UwDiff *diff, const UwOverloads *chosen, const UwTerm *call)
{
    const UwSignature *old = &g_array_index(chosen->old, UwSignature, 0),
                      *new = &g_array_index(chosen->new, UwSignature, 0);
    const UwMember *was = NULL, *is = NULL;
    for (unsigned i = 0; i < count_arguments(call) && (was = uw_signature_member(old, i)) != NULL;
         i++)
        for (unsigned j = 0; strlen(was->note) > 1 && (is = uw_signature_member(new, j)) != NULL;
             j++)
            if (j != i && strcmp(was->note, is->note) == 0)
                return uw_diff_rule(diff, UW_RULE_MOVED_PARAMETER, chosen->callee->label,
                                    uw_diff_say(diff, "`%s` is number %u, and was number %u",
                                                is->note, j + 1, i + 1));
    return NULL;
}

const UwMember *uw_signatures_mark(const GArray *signatures)
{
    const UwMember *mark = NULL;
    for (unsigned i = 0; i < signatures->len; i++)
        if (*(mark = g_array_index(signatures, UwSignature, i).member)->note == '\0')
            return NULL;
    return mark;
}

static UwMemberRole role_of(const UwDiff *diff, const UwView *callee, const UwTerm *call)
{
    if (!diff->ecosystem->language->calls_classes)
        return call != NULL ? call->role : UW_ROLE_CALL;
    bool is_class = uw_view_find(callee, UW_ROLE_INSTANCE, NULL).view != NULL;
    return is_class ? UW_ROLE_NEW : UW_ROLE_CALL;
}

static const UwRule *choose(UwDiff *diff, UwOverloads *chosen, const UwTerm *call)
{
    bool is_single = chosen->old->len == 1 && chosen->new->len == 1;
    bool is_all_deprecated = uw_signatures_mark(chosen->new) != NULL;
    bool did_fit = narrow(chosen->old, call, fits_count),
         fits = narrow(chosen->new, call, fits_count);
    narrow(chosen->old, call, fits_names);
    narrow(chosen->new, call, fits_names);
    narrow(chosen->old, call, fits_literals);
    narrow(chosen->new, call, fits_literals);
    if (diff->ecosystem->language->has_classes)
        uw_diff_keep_twins(diff, chosen);
    const UwMember *mark = uw_signatures_mark(chosen->new);
    bool is_marked = uw_mark_is_graver(mark, uw_signatures_mark(chosen->old));
    bool raises = is_marked && mark->flags & UW_MEMBER_RAISES;
    if (did_fit && !fits && !raises)
        return miscounted(diff, chosen, call);
    if (is_marked &&
        (raises || !is_all_deprecated || role_of(diff, chosen->callee->new, call) == UW_ROLE_NEW))
        return uw_diff_deprecation(diff, chosen->callee->label, mark);
    return is_single ? reordered(diff, chosen, call) : NULL;
}

static const UwView *result_of(const UwView *callee, const GArray *signatures, UwMemberRole role)
{
    const UwView *result = NULL;
    for (unsigned i = 0; role == UW_ROLE_CALL && i < signatures->len; i++)
        result = uw_view_join(result, uw_view_find(g_array_index(signatures, UwSignature, i).view,
                                                   UW_ROLE_RESULT, NULL)
                                          .view);
    return role == UW_ROLE_CALL ? result : uw_view_instance(callee);
}

/* The name of a result's type, or else of the call that gives it. */
static const char *result_label(UwDiff *diff, const UwView *result, const char *callee)
{
    const UwShape *object = uw_view_has(result, UW_SHAPE_OBJECT, NULL);
    if (object != NULL && *object->name != '\0')
        return object->name;
    return g_str_has_suffix(callee, ")") ? callee : uw_diff_say(diff, "%s()", callee);
}

static const char *wrapping_of(const UwView *callee)
{
    const UwView *view = uw_view_find(callee, UW_ROLE_VALUE, UW_WRAPPING).view;
    return view != NULL ? uw_view_shape(view, 0)->name : "";
}

UwEffect uw_diff_call(UwDiff *diff, const UwValue *callee, const UwTerm *call, UwOverloads *chosen)
{
    UwMemberRole role = role_of(diff, callee->old, call),
                 new_role = role_of(diff, callee->new, call);
    *chosen = (UwOverloads){callee, uw_view_signatures(callee->old, role),
                            uw_view_signatures(callee->new, new_role)};
    if (uw_diff_is_loose(diff, callee))
        return (UwEffect){callee, .is_absent = true};
    UwEffect step = {0};
    if (call != NULL && chosen->old->len > 0 && chosen->new->len > 0)
        step.rule = choose(diff, chosen, call);
    if (call != NULL && step.rule == NULL && diff->ecosystem->language->compares_words &&
        strcmp(wrapping_of(callee->old), wrapping_of(callee->new)) != 0)
        step.doubt = uw_diff_say(diff, "a decorator or a metaclass may change `%s` in %s",
                                 callee->label, diff->to);
    UwValue result = {result_of(callee->old, chosen->old, role),
                      result_of(callee->new, chosen->new, new_role), callee->label,
                      UW_RESOLVED_TYPE};
    if (role == UW_ROLE_CALL && result.old != NULL)
        result.label = result_label(diff, result.old, callee->label);
    if (result.old == NULL) {
        const char *unseen = uw_diff_unseen(diff, callee->old, callee->label);
        step.doubt = diff->is_same_text || (callee->old == callee->new &&
                                            callee->old == uw_view_unseen(callee->old))
                         ? NULL
                         : unseen;
        step.leaks = unseen == NULL;
        step.is_absent = true;
    } else if (result.new == NULL) {
        step.doubt = uw_diff_unseen(diff, callee->new, callee->label);
        step.leaks = uw_view_accepts(callee->new, "", NULL);
        if (!step.leaks)
            step.rule = uw_diff_rule(
                diff, role == UW_ROLE_CALL ? UW_RULE_NOT_CALLABLE : UW_RULE_NOT_CONSTRUCTIBLE,
                callee->label, NULL);
    } else if ((step.value = uw_diff_value(diff, result)) != NULL && step.rule == NULL &&
               call != NULL && !(call->flags & UW_TERM_DISCARDED)) {
        result.label = callee->label;
        step.rule = uw_diff_results(diff, &result)
                        ?: uw_diff_retyped(diff, &result,
                                           call->flags & UW_TERM_AWAITED ? UW_IS_AWAITED : 0);
    }
    return step;
}

static const UwView *parameter_of(const GArray *signatures, unsigned index)
{
    const UwView *view = NULL;
    for (unsigned i = 0; i < signatures->len; i++)
        view = uw_view_join(
            view, uw_signature_parameter(&g_array_index(signatures, UwSignature, i), index));
    return view;
}

UwEffect uw_diff_parameter(UwDiff *diff, const UwOverloads *chosen, unsigned index)
{
    UwValue parameter = {parameter_of(chosen->old, index), parameter_of(chosen->new, index),
                         chosen->callee->label, UW_RESOLVED_TYPE};
    UwEffect step = {uw_diff_value(diff, parameter), .is_absent = parameter.old == NULL};
    if (parameter.old != NULL && parameter.new == NULL && chosen->new->len > 0)
        step.rule = uw_diff_rule(diff, UW_RULE_REMOVED_PARAMETER, parameter.label, NULL);
    return step;
}

static const UwView *receiver_of(const GArray *signatures)
{
    const UwView *view = NULL;
    for (unsigned i = 0; i < signatures->len; i++)
        view = uw_view_join(view, uw_view_find(g_array_index(signatures, UwSignature, i).view,
                                               UW_ROLE_RECEIVER, NULL)
                                      .view);
    return view;
}

const UwValue *uw_diff_receiver(UwDiff *diff, const UwOverloads *chosen)
{
    const UwView *old = receiver_of(chosen->old), *new = receiver_of(chosen->new);
    return old == NULL ? NULL
                       : uw_diff_value(diff, (UwValue){old, new != NULL ? new : uw_view_empty(old),
                                                       chosen->callee->label, UW_RESOLVED_TYPE});
}

static const UwView *keywords_of(const GArray *signatures)
{
    const UwView *view = NULL;
    for (unsigned i = 0; i < signatures->len; i++) {
        const UwView *signature = g_array_index(signatures, UwSignature, i).view;
        const UwView *own = uw_view_find(signature, UW_ROLE_KEYWORDS, NULL).view;
        view = uw_view_join(view, own != NULL ? own : uw_view_empty(signature));
    }
    return view;
}

const UwValue *uw_diff_keywords(UwDiff *diff, const UwOverloads *chosen)
{
    return uw_diff_value(diff,
                         (UwValue){keywords_of(chosen->old), keywords_of(chosen->new),
                                   chosen->callee->label, UW_RESOLVED_TYPE, .is_keywords = true});
}

void uw_overloads_clear(UwOverloads *chosen)
{
    g_clear_pointer(&chosen->old, g_array_unref);
    g_clear_pointer(&chosen->new, g_array_unref);
}

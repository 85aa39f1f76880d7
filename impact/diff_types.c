/* Signatures in the languages whose types are told apart by name. */
#include "impact/diff.h"

#include "impact/homes.h"

#include <string.h>

/* Best first. */
typedef enum {
    FITS,
    MAY_FIT,
    MISFITS
} Fit;

/* NULL if it has none, or may be of several types. */
static const char *type_name(const UwView *view)
{
    const UwShape *shape = view != NULL ? uw_view_shape(view, 0) : NULL;
    if (shape == NULL || *shape->name == '\0' || uw_view_is_choice(view))
        return NULL;
    UwShapeKind kind = uw_shape_kind(shape);
    bool has_name =
        kind == UW_SHAPE_OBJECT || kind == UW_SHAPE_AMBIENT || kind == UW_SHAPE_PRIMITIVE;
    return has_name ? shape->name : NULL;
}

bool uw_view_is_interface(const UwView *view)
{
    g_autoptr(GPtrArray) names = uw_view_names(view, UW_ROLE_VALUE);
    UW_EACH (const char, name, names)
        if (!uw_view_find(view, UW_ROLE_VALUE, name).is_abstract)
            return false;
    return names->len > 0;
}

/* Whether a value of another name may convert to it, or it may be an interface that is not seen. */
static bool is_loose(const UwView *type)
{
    return uw_view_is_vague(type) || uw_view_shape(type, 0)->kind != UW_SHAPE_OBJECT ||
           uw_view_find(type, UW_ROLE_ELEMENT, NULL).view != NULL ||
           uw_view_find(type, UW_ROLE_CALL, NULL).view != NULL;
}

/* Between named types, where none inherits. The code's pointers are not told from their targets. */
static Fit fit_implicitly(const UwView *view, const UwView *type)
{
    if (strcmp(type_name(view), type_name(type)) == 0 ||
        uw_view_has(type, UW_SHAPE_DATA, NULL) != NULL)
        return FITS;
    if (!uw_view_is_interface(type))
        return uw_view_is_vague(view) || is_loose(type) || uw_view_is_part(view, type) ||
                       uw_view_is_part(type, view)
                   ? MAY_FIT
                   : MISFITS;
    bool is_unseen = uw_view_is_vague(view) || uw_view_has(view, UW_SHAPE_AMBIENT, NULL) != NULL;
    g_autoptr(GPtrArray) names = uw_view_names(type, UW_ROLE_VALUE);
    UW_EACH (const char, name, names)
        if (uw_view_find(view, UW_ROLE_VALUE, name).view == NULL)
            return is_unseen ? MAY_FIT : MISFITS;
    return FITS;
}

/* Whether a value of the view can stand where `type` is wanted. What the runtime's own types
 * inherit from or convert to is not known. */
static Fit fit(const UwDiff *diff, const UwView *view, const UwView *type)
{
    const char *name = type_name(type);
    if (name == NULL || type_name(view) == NULL)
        return FITS;
    if (diff->ecosystem->language->implements_implicitly)
        return fit_implicitly(view, type);
    const UwShape *shape = NULL;
    for (unsigned i = 0; (shape = uw_view_shape(view, i)) != NULL; i++)
        if (uw_homes_same_type(diff, shape->name, name))
            return FITS;
    /* A type of the runtime's, with its type arguments, is an object over the plain one. */
    const UwShape *plain = uw_view_shape(type, 1);
    bool is_own = uw_view_shape(type, 0)->kind == UW_SHAPE_OBJECT &&
                  !(diff->ecosystem->language->has_classes && plain != NULL &&
                    plain->kind == UW_SHAPE_AMBIENT && g_str_has_prefix(name, plain->name));
    bool is_plain = uw_view_shape(view, 0)->kind != UW_SHAPE_OBJECT;
    bool inherits = uw_view_has(view, UW_SHAPE_AMBIENT, NULL) != NULL;
    bool is_primitive = uw_view_shape(type, 0)->kind == UW_SHAPE_PRIMITIVE;
    return uw_view_is_vague(view) || (!is_own && (is_plain || (inherits && !is_primitive)))
               ? MAY_FIT
               : MISFITS;
}

const char *uw_diff_renamed_type(UwDiff *diff, const UwValue *value)
{
    if (fit(diff, value->new, value->old) == FITS)
        return NULL;
    return uw_diff_say(diff, "`%s`, where it was `%s`", type_name(value->new),
                       type_name(value->old));
}

static unsigned count_results(const UwView *view)
{
    g_autoptr(GPtrArray) names = uw_view_names(view, UW_ROLE_VALUE);
    return uw_view_find(view, UW_ROLE_VALUE, "0").view != NULL
               ? names->len
               : uw_view_has(view, UW_SHAPE_PRIMITIVE, "void") == NULL;
}

const UwRule *uw_diff_results(UwDiff *diff, const UwValue *result)
{
    if (!diff->ecosystem->language->implements_implicitly)
        return NULL;
    unsigned was = count_results(result->old), is = count_results(result->new);
    return was == is ? NULL
                     : uw_diff_rule(diff, UW_RULE_RESULT_COUNT, result->label,
                                    uw_diff_say(diff, "%u, where it gave %u", is, was));
}

typedef struct {
    const UwDiff *diff;
    const UwTerm *call;
    const GPtrArray *(*given)(const UwTerm *argument);
    const UwView *was, *is; /* the last parameter that did not fit */
} Trial;

/* How the argument at `index` fits `is`, given that it did fit `was`. */
static Fit fit_argument(const Trial *trial, unsigned index, const UwView *was, const UwView *is)
{
    const UwTerm *argument = trial->call->parts->pdata[index];
    const GPtrArray *values = trial->given(argument);
    if (values != NULL && values->len == 1) {
        const UwValue *value = values->pdata[0];
        /* What did not fit by name before is converted in some way that is not seen. */
        if (type_name(value->new) != NULL && type_name(value->old) != NULL &&
            fit(trial->diff, value->old, was) == FITS)
            return fit(trial->diff, value->new, is);
    }
    if (argument->stored != NULL && argument->stored->kind == UW_TERM_LITERAL)
        return FITS; /* uw_diff_fit judges it */
    return type_name(was) == NULL && type_name(is) != NULL &&
                   uw_view_has(was, UW_SHAPE_DATA, NULL) != NULL
               ? MAY_FIT
               : MIN(fit(trial->diff, was, is), MAY_FIT);
}

/* Whether the arguments' known types allow that the call meant this signature. */
static bool could_be_meant(const Trial *trial, const UwSignature *old)
{
    for (unsigned i = 0; i < trial->call->parts->len; i++) {
        const GPtrArray *values = trial->given(trial->call->parts->pdata[i]);
        const UwView *parameter = uw_signature_parameter(old, i);
        if (values != NULL && values->len == 1 &&
            fit(trial->diff, ((const UwValue *)values->pdata[0])->old, parameter) == MISFITS)
            return false;
    }
    return true;
}

static Fit fit_best(Trial *trial, const UwSignature *old, const GArray *signatures)
{
    Fit best = MISFITS;
    for (unsigned i = 0; best != FITS && i < signatures->len; i++) {
        Fit worst = FITS;
        for (unsigned j = 0; j < trial->call->parts->len; j++) {
            const UwView *was = uw_signature_parameter(old, j);
            const UwView *is =
                uw_signature_parameter(&g_array_index(signatures, UwSignature, i), j);
            Fit own = was != NULL && is != NULL ? fit_argument(trial, j, was, is) : FITS;
            if (own > worst && own <= best) {
                trial->was = was;
                trial->is = is;
            }
            worst = MAX(worst, own);
        }
        best = MIN(best, worst);
    }
    return best;
}

const UwRule *uw_diff_arguments(UwDiff *diff, const UwOverloads *chosen, const UwTerm *call,
                                const GPtrArray *(*given)(const UwTerm *argument))
{
    if (call->parts == NULL || chosen->new->len == 0)
        return uw_diff_respelt_call(diff, chosen);
    Fit best = MISFITS, worst = FITS;
    Trial found = {0};
    for (unsigned i = 0; i < chosen->old->len; i++) {
        const UwSignature *old = &g_array_index(chosen->old, UwSignature, i);
        Trial trial = {diff, call, given};
        if (chosen->old->len > 1 && !could_be_meant(&trial, old))
            continue;
        Fit own = fit_best(&trial, old, chosen->new);
        found = own > worst ? trial : found;
        best = MIN(best, own);
        worst = MAX(worst, own);
    }
    const UwRule *respelt = best != MISFITS ? uw_diff_respelt_call(diff, chosen) : NULL;
    /* Where types are spelt, the spelling says all that a name does. */
    if (worst == FITS || respelt != NULL)
        return respelt;
    const char *was = type_name(found.was), *is = type_name(found.is);
    bool differs = was != NULL && is != NULL && strcmp(was, is) != 0;
    return uw_diff_rule(
        diff, best == MISFITS ? UW_RULE_RETYPED_PARAMETER : UW_RULE_MAYBE_RETYPED_PARAMETER,
        chosen->callee->label,
        differs ? uw_diff_say(diff, "`%s`, where it was `%s`", is, was) : NULL);
}

bool uw_signature_has_count(const UwSignature *signature, unsigned count)
{
    return uw_signature_member(signature, count) == NULL &&
           (count == 0 || uw_signature_member(signature, count - 1) != NULL);
}

static bool has_twin(const UwDiff *diff, const UwSignature *old, unsigned count,
                     const GArray *signatures)
{
    for (unsigned i = 0; i < signatures->len; i++) {
        const UwSignature *new = &g_array_index(signatures, UwSignature, i);
        bool is_same = uw_signature_has_count(new, count);
        for (unsigned j = 0; is_same && j < count; j++) {
            const char *was = type_name(uw_signature_parameter(old, j));
            const char *is = type_name(uw_signature_parameter(new, j));
            is_same = was == NULL || is == NULL || uw_homes_same_type(diff, was, is);
        }
        if (is_same)
            return true;
    }
    return false;
}

/* Where no type stands for another, a function's results are part of its type. */
static bool keeps_results(UwDiff *diff, const UwOverloads *chosen)
{
    const UwView *was =
        uw_view_find(g_array_index(chosen->old, UwSignature, 0).view, UW_ROLE_RESULT, NULL).view;
    const UwView *is =
        uw_view_find(g_array_index(chosen->new, UwSignature, 0).view, UW_ROLE_RESULT, NULL).view;
    return !diff->ecosystem->language->implements_implicitly || type_name(was) == NULL ||
           type_name(is) == NULL || strcmp(type_name(was), type_name(is)) == 0;
}

const UwRule *uw_diff_override(UwDiff *diff, const UwOverloads *chosen, unsigned count)
{
    bool was_one = false;
    for (unsigned i = 0; i < chosen->old->len; i++) {
        const UwSignature *old = &g_array_index(chosen->old, UwSignature, i);
        if (uw_signature_has_count(old, count) && has_twin(diff, old, count, chosen->new) &&
            keeps_results(diff, chosen) && uw_diff_respelt_call(diff, chosen) == NULL)
            return NULL;
        was_one |= uw_signature_has_count(old, count);
    }
    return was_one && chosen->new->len > 0
               ? uw_diff_rule(diff, UW_RULE_CHANGED_OVERRIDE, chosen->callee->label, NULL)
               : NULL;
}

static bool takes_the_same(const UwDiff *diff, const UwSignature *old, const UwSignature *new)
{
    unsigned count = 0;
    for (; uw_signature_member(old, count) != NULL; count++)
        if (!uw_homes_same_type(diff, type_name(uw_signature_parameter(old, count)) ?: "",
                                type_name(uw_signature_parameter(new, count)) ?: ""))
            return false;
    return uw_signature_has_count(new, count);
}

bool uw_diff_keeps_override(const UwDiff *diff, const UwSignature *old, const GArray *signatures)
{
    for (unsigned i = 0; i < signatures->len; i++) {
        const UwSignature *new = &g_array_index(signatures, UwSignature, i);
        if (takes_the_same(diff, old, new) &&
            fit(diff, uw_view_find(old->view, UW_ROLE_RESULT, NULL).view,
                uw_view_find(new->view, UW_ROLE_RESULT, NULL).view) == FITS)
            return true;
    }
    return false;
}

void uw_diff_keep_twins(const UwDiff *diff, UwOverloads *chosen)
{
    g_autoptr(GArray) twins = g_array_new(false, false, sizeof(UwSignature));
    for (unsigned i = 0; i < chosen->old->len; i++) {
        const UwSignature *old = &g_array_index(chosen->old, UwSignature, i);
        /* Most stay in their place. */
        for (unsigned j = 0; twins->len == i && j < chosen->new->len; j++) {
            const UwSignature *new =
                &g_array_index(chosen->new, UwSignature, (i + j) % chosen->new->len);
            if (takes_the_same(diff, old, new))
                g_array_append_val(twins, *new);
        }
    }
    if (twins->len == chosen->old->len)
        g_array_append_vals(g_array_set_size(chosen->new, 0), twins->data, twins->len);
}

/* Changes that the shapes do not show: a reference, a bound, one more variant. */
#include "impact/diff.h"

#include <string.h>

static bool differ(const char *was, const char *is)
{
    return was != NULL && is != NULL && *was != '\0' && *is != '\0' && strcmp(was, is) != 0;
}

const UwRule *uw_diff_respelt(UwDiff *diff, UwRuleKind kind, const char *label, const char *was,
                              const char *is)
{
    if (!differ(was, is))
        return NULL;
    return uw_diff_rule(diff, kind, label, uw_diff_say(diff, "`%s`, where it was `%s`", is, was));
}

typedef struct {
    UwRuleKind kind;
    const char *was, *is;
} Difference;

static const char *result_spelling(const UwSignature *signature)
{
    unsigned count = 0;
    const UwMember *result =
        uw_shape_members(signature->member->shape, UW_ROLE_RESULT, NULL, &count);
    return count > 0 ? result->spelling : NULL;
}

static Difference compare(const UwSignature *old, const UwSignature *new)
{
    const UwMember *was = NULL, *is = NULL;
    for (unsigned i = 0;
         (was = uw_signature_member(old, i)) != NULL && (is = uw_signature_member(new, i)) != NULL;
         i++)
        if (differ(was->spelling, is->spelling))
            return (Difference){UW_RULE_MAYBE_RETYPED_PARAMETER, was->spelling, is->spelling};
    return (Difference){UW_RULE_RETYPED, result_spelling(old), result_spelling(new)};
}

const UwRule *uw_diff_respelt_call(UwDiff *diff, const UwOverloads *chosen)
{
    for (unsigned i = 0; i < chosen->old->len; i++) {
        Difference found = {0};
        for (unsigned j = 0; j < chosen->new->len && (j == 0 || differ(found.was, found.is)); j++)
            found = compare(&g_array_index(chosen->old, UwSignature, i),
                            &g_array_index(chosen->new, UwSignature, j));
        if (differ(found.was, found.is))
            return uw_diff_respelt(diff, found.kind, chosen->callee->label, found.was, found.is);
    }
    return NULL;
}

const UwRule *uw_diff_uncovered(UwDiff *diff, const UwValue *cases, const char *label, bool is_open)
{
    if (uw_view_find(cases->old, UW_ROLE_INDEX, NULL).view != NULL)
        return NULL;
    g_autoptr(GPtrArray) names = uw_view_names(cases->new, UW_ROLE_VALUE);
    g_autoptr(GPtrArray) added = uw_strings_new();
    UW_EACH (const char, name, is_open ? NULL : names)
        if (uw_view_find(cases->old, UW_ROLE_VALUE, name).view == NULL)
            g_ptr_array_add(added, g_strdup_printf("`%s`", name));
    if (uw_view_find(cases->new, UW_ROLE_INDEX, NULL).view != NULL)
        g_ptr_array_add(added, g_strdup("parts that are private or may be added"));
    g_autofree char *list = uw_strings_join(added, ", ");
    return added->len > 0 ? uw_diff_rule(diff, UW_RULE_UNCOVERED, label, list) : NULL;
}

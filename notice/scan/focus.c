#include "notice/scan/focus.h"

#include <string.h>

static bool has_name(const UwFocus *focus, const UwStanding *standing)
{
    const UwEcosystem *ecosystem = uw_standing_ecosystem(standing);
    g_autofree char *canonical =
        ecosystem->canonical_name != NULL ? ecosystem->canonical_name(focus->name) : NULL;
    return strcmp(standing->dependency->name, canonical != NULL ? canonical : focus->name) == 0;
}

/* How surely the user means this one: its alias says most, and a transitive copy least. */
static int closeness(const UwFocus *focus, const UwStanding *standing)
{
    if (g_strcmp0(standing->dependency->alias, focus->name) == 0 && !has_name(focus, standing))
        return 3;
    if (!has_name(focus, standing))
        return 0;
    /* With no version named, any copy may need a security fix. */
    return uw_standing_leads(standing) ? 3 : focus->to == NULL && standing->current != NULL ? 2 : 1;
}

bool uw_focus_mark(const UwFocus *focus, const GPtrArray *standings)
{
    int closest = 0;
    UW_EACH (const UwStanding, standing, standings)
        closest = MAX(closest, closeness(focus, standing));
    UW_EACH (UwStanding, standing, standings) {
        standing->in_focus = closest > 0 && closeness(focus, standing) == closest &&
                             standing->dependency->origin == UW_ORIGIN_REGISTRY;
        standing->is_namesake = closest > 0 && !standing->in_focus && has_name(focus, standing);
        if (standing->in_focus && focus->from != NULL)
            standing->current = focus->from;
    }
    return closest > 0;
}

bool uw_focus_needs(const UwFocus *focus, const UwStanding *standing)
{
    return standing->is_namesake || (focus->companions && uw_standing_leads(standing)) ||
           uw_cohort_has_focus(standing->cohort);
}

static bool fail_absent(const UwSurvey *survey, const UwGaps *elsewhere, GError **error)
{
    const char *name = survey->focus->name;
    UW_EACH (const UwStanding, standing, survey->scan->standings)
        if (has_name(survey->focus, standing))
            return uw_fail(error, UW_ERROR_UNSUPPORTED, "Upwright moves only registry packages",
                           "%s is a %s dependency in %s", name,
                           uw_origin_name(standing->dependency->origin),
                           standing->dependency->manifest);
    const UwRemark *gap = uw_each_at(elsewhere->gaps, 0);
    if (gap != NULL)
        return uw_fail(error, UW_ERROR_MISSING, "`upwright scan` lists all that cannot be read",
                       "%s was not found, but %s was not fully read: %s", name, gap->source,
                       gap->reason);
    return uw_fail(error, UW_ERROR_MISSING, "`upwright scan --all` lists the dependencies",
                   "no manifest or lockfile names %s", name);
}

/* What went wrong with one copy of the focus is the error, unless another copy moves. */
static bool pass_on_error(UwSurvey *survey, const char *name, bool unchecked, GError **error)
{
    if (survey->scan->changes->len == 0) {
        if (unchecked)
            g_prefix_error(&survey->error, "%s: ", name);
        g_propagate_error(error, g_steal_pointer(&survey->error));
        return false;
    }
    if (unchecked)
        uw_gaps_add_error(survey->gaps, name, survey->error);
    else
        uw_gaps_note(survey->gaps, name, "one copy stays: %s", survey->error->message);
    return true;
}

bool uw_focus_check(UwSurvey *survey, const UwGaps *elsewhere, GError **error)
{
    const UwStanding *found = NULL;
    bool unchecked = false;
    UW_EACH (const UwStanding, standing, survey->scan->standings) {
        if (!standing->in_focus)
            continue;
        unchecked |= standing->unchecked;
        if (found == NULL || (standing->advisories != NULL && found->advisories == NULL))
            found = standing;
        if (uw_standing_ecosystem(standing) == uw_standing_ecosystem(found))
            continue;
        g_autofree char *hint =
            g_strdup_printf("put the ecosystem in front: %s:%s", uw_standing_ecosystem(found)->name,
                            survey->focus->name);
        return uw_fail(error, UW_ERROR_USAGE, hint, "both %s and %s have a dependency called %s",
                       uw_standing_ecosystem(found)->name, uw_standing_ecosystem(standing)->name,
                       survey->focus->name);
    }
    if (found == NULL)
        return fail_absent(survey, elsewhere, error);
    const char *name = found->dependency->name;
    if (survey->error != NULL)
        return pass_on_error(survey, name, unchecked, error);
    if (survey->scan->changes->len > 0)
        return true;
    const UwHeld *held = uw_standing_telling_hold(found);
    if (held != NULL && survey->focus->to == NULL) {
        g_autofree char *hint =
            g_strdup_printf("to take it all the same, name it: %s@%s", name, held->version);
        return uw_fail(error, UW_ERROR_REFUSED, hint, "%s stays at %s, since %s is held: %s", name,
                       found->current, held->version, held->reason);
    }
    const UwAdvisory *worst = survey->focus->to == NULL ? uw_each_at(found->advisories, 0) : NULL;
    if (worst != NULL)
        return uw_fail(error, UW_ERROR_REFUSED, "replace the package, or wait for a release",
                       "%s affects %s %s, and no newer version fixes it", worst->id, name,
                       found->current);
    bool assumed = found->dependency->version == NULL && survey->focus->from == NULL;
    return uw_fail(error, UW_ERROR_USAGE,
                   assumed ? "nothing pins it; give the version in use with --from" : NULL,
                   "there is nothing to do: %s is at %s already", name, found->current);
}

/* Choosing one version for a cohort: the one that was named, else a security fix, else the newest
 * that nothing holds. */
#include "notice/scan/survey.h"

#include <string.h>

#define PRERELEASES_LISTED 5

typedef struct {
    const char *version;
    guint64 cleared;
    unsigned added, distance;
    bool downgrade;
} Fix;

UwCohort *uw_cohort_new(void)
{
    UwCohort *cohort = g_new(UwCohort, 1);
    *cohort = (UwCohort){.members = g_ptr_array_sized_new(1)};
    return cohort;
}

void uw_cohort_free(UwCohort *cohort)
{
    g_ptr_array_unref(cohort->members);
    g_clear_pointer(&cohort->candidates, g_ptr_array_unref);
    g_clear_pointer(&cohort->reasons, g_hash_table_unref);
    g_free(cohort);
}

bool uw_cohort_has_focus(const UwCohort *cohort)
{
    UW_EACH (const UwStanding, member, cohort->members)
        if (member->in_focus)
            return true;
    return false;
}

UwCohort *uw_cohort_root(UwCohort *cohort)
{
    while (cohort->joined != NULL) {
        if (cohort->joined->joined != NULL)
            cohort->joined = cohort->joined->joined;
        cohort = cohort->joined;
    }
    return cohort;
}

void uw_cohort_join(UwCohort *a, UwCohort *b)
{
    if (uw_cohort_root(a) != uw_cohort_root(b))
        uw_cohort_root(b)->joined = uw_cohort_root(a);
}

static const UwVersioning *versioning_of(const UwCohort *cohort)
{
    return uw_standing_ecosystem(cohort->members->pdata[0])->versioning;
}

static UwRelease *release_of(const UwStanding *member, const char *version)
{
    return uw_registry_find(uw_standing_ecosystem(member), member->subject->package, version);
}

static int compare_versions(const void *a, const void *b, void *versioning)
{
    return ((const UwVersioning *)versioning)->compare(*(char *const *)a, *(char *const *)b);
}

static bool is_successor(const UwSurvey *survey, const UwStanding *member, const UwRelease *release)
{
    const UwVersioning *versioning = uw_standing_ecosystem(member)->versioning;
    return (survey->context->settings->as_of == 0 || release->published <= survey->now) &&
           (versioning->succeeds == NULL ||
            versioning->succeeds(member->current, release->version));
}

/* Between pre-releases the order of names says little: an old `canary` outranks a new `beta`. */
static bool is_stale_prerelease(const UwStanding *member, const UwRelease *release)
{
    return member->installed != NULL && release->published != 0 &&
           release->published < member->installed->published &&
           !uw_standing_ecosystem(member)->versioning->is_stable(member->current);
}

static bool is_out_of_bounds(const UwSurvey *survey, const UwCohort *cohort, const char *version)
{
    const UwVersioning *versioning = versioning_of(cohort);
    UW_EACH (const UwStanding, member, cohort->members)
        if (uw_survey_confines(survey, member))
            return versioning->compare(version, survey->focus->lowest) < 0 ||
                   versioning->compare(version, survey->focus->highest) > 0;
    return false;
}

static GPtrArray *list_candidates(const UwSurvey *survey, const UwCohort *cohort)
{
    const UwVersioning *versioning = versioning_of(cohort);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    UW_EACH (const UwStanding, member, cohort->members) {
        const UwPackage *package = member->subject->package;
        unsigned prereleases = 0;
        for (size_t i = package->releases->len; i-- > 0;) {
            const UwRelease *release = uw_package_at(package, i);
            if (versioning->compare(release->version, member->current) <= 0)
                break;
            if (is_successor(survey, member, release) &&
                (versioning->is_stable(release->version) ||
                 (!is_stale_prerelease(member, release) && prereleases++ < PRERELEASES_LISTED)))
                g_ptr_array_add(all, (char *)release->version);
        }
    }
    if (cohort->members->len > 1)
        g_ptr_array_sort_with_data(all, compare_versions, (void *)versioning);
    GPtrArray *candidates = g_ptr_array_sized_new(all->len);
    for (unsigned i = 0; i < all->len; i++) {
        char *version = all->pdata[cohort->members->len > 1 ? i : all->len - 1 - i];
        if (survey->focus != NULL && is_out_of_bounds(survey, cohort, version))
            continue;
        if (i == 0 || cohort->members->len == 1 || versioning->compare(all->pdata[i - 1], version))
            g_ptr_array_add(candidates, version);
    }
    return candidates;
}

static bool has_several_names(const UwCohort *cohort)
{
    const UwStanding *first = cohort->members->pdata[0];
    UW_EACH (const UwStanding, member, cohort->members)
        if (strcmp(member->dependency->name, first->dependency->name) != 0)
            return true;
    return false;
}

static int compare_with_current(const char *version, const UwStanding *member)
{
    return uw_standing_ecosystem(member)->versioning->compare(version, member->current);
}

/* What rules a version out with no request, or NULL. The caller owns it. */
static char *find_obstacle(const UwStanding *member, const char *version)
{
    int order = compare_with_current(version, member);
    if (order != 0 && release_of(member, version) == NULL)
        return g_strdup("it has no such release");
    if (order < 0 && !uw_standing_is_malicious(member))
        return g_strdup_printf("it is at %s already", member->current);
    return NULL;
}

/* Takes ownership of `reason`; NULL stands for a version that does not exist yet. */
static void keep_reason(UwCohort *cohort, const char *version, char *reason)
{
    if (cohort->reasons == NULL)
        cohort->reasons = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_hash_table_insert(cohort->reasons, (char *)version, reason);
}

static UwRulingKind hold_for(UwCohort *cohort, const UwStanding *member, const char *version,
                             const char *reason)
{
    keep_reason(cohort, version,
                reason != NULL && has_several_names(cohort)
                    ? g_strdup_printf("several packages share one version, and for %s: %s",
                                      member->dependency->name, reason)
                    : g_strdup(reason));
    return UW_RULING_HELD;
}

/* Asks every member, so that all their requests go out together. */
static UwRulingKind rule(UwSurvey *survey, UwCohort *cohort, const char *version, UwNeed need)
{
    if (cohort->reasons != NULL && g_hash_table_contains(cohort->reasons, version))
        return UW_RULING_HELD;
    UW_EACH (const UwStanding, member, cohort->members) {
        g_autofree char *obstacle = find_obstacle(member, version);
        if (obstacle != NULL)
            return hold_for(cohort, member, version, obstacle);
    }
    UwRulingKind outcome = UW_RULING_FREE;
    UW_EACH (UwStanding, member, cohort->members) {
        if (compare_with_current(version, member) == 0)
            continue;
        g_auto(UwRuling) ruling = uw_survey_rule(survey, member, release_of(member, version), need);
        if (ruling.error != NULL && member->cohort == cohort)
            uw_survey_give_up(survey, member, ruling.error);
        if (ruling.kind == UW_RULING_WAITING)
            outcome = ruling.kind;
        if (ruling.kind == UW_RULING_FREE || ruling.kind == UW_RULING_WAITING)
            continue;
        return ruling.kind == UW_RULING_FAILED ? ruling.kind
                                               : hold_for(cohort, member, version, ruling.reason);
    }
    return outcome;
}

/* Where each release costs a request, the more were held, the more are asked for at once. */
static UwRulingKind choose_newest(UwSurvey *survey, UwCohort *cohort)
{
    unsigned ahead = 2 * cohort->described;
    bool waiting = false;
    for (unsigned i = cohort->candidates->len - cohort->passed; i-- > 0;) {
        const char *version = cohort->candidates->pdata[i];
        UwRulingKind kind = rule(survey, cohort, version, UW_NEED_ROUTINE);
        waiting |= kind == UW_RULING_WAITING;
        if (kind == UW_RULING_HELD) {
            const UwRelease *release = release_of(cohort->members->pdata[0], version);
            bool described = release != NULL && !release->undescribed;
            ahead += 2 * described;
            cohort->passed += !waiting;
            cohort->described += !waiting && described;
        } else if (kind != UW_RULING_WAITING || ahead-- == 0) {
            cohort->target = kind == UW_RULING_FREE && !waiting ? version : NULL;
            return waiting ? UW_RULING_WAITING : kind;
        }
    }
    return waiting ? UW_RULING_WAITING : UW_RULING_HELD;
}

/* False while a dossier has yet to arrive. */
static bool score(UwSurvey *survey, const UwCohort *cohort, Fix *fix)
{
    UW_EACH (const UwStanding, member, cohort->members) {
        const UwRelease *release = release_of(member, fix->version);
        if (release == NULL)
            continue;
        const UwDossier *dossier = uw_survey_dossier(survey, member, release);
        if (dossier == NULL)
            return false;
        g_autoptr(GPtrArray) left = uw_dossier_match(dossier, fix->version);
        /* Where the whole fix is out of reach, a graver advisory outweighs the lesser ones. */
        unsigned bits = uw_survey_confines(survey, member) ? 10 : 0;
        UW_EACH (const UwAdvisory, advisory, member->advisories)
            fix->cleared += (guint64)!uw_advisories_hold(left, advisory) << (bits * advisory->risk);
        UW_EACH (const UwAdvisory, advisory, left)
            fix->added += !uw_advisories_hold(member->advisories, advisory);
    }
    return true;
}

static int compare_fixes(const void *a, const void *b)
{
    const Fix *left = a;
    const Fix *right = b;
    if (left->downgrade != right->downgrade)
        return left->downgrade - right->downgrade;
    if (left->cleared != right->cleared)
        return left->cleared > right->cleared ? -1 : 1;
    if (left->added != right->added)
        return left->added < right->added ? -1 : 1;
    return (left->distance > right->distance) - (left->distance < right->distance);
}

static GArray *list_fixes(const UwCohort *cohort)
{
    const UwVersioning *versioning = versioning_of(cohort);
    GArray *fixes = g_array_new(false, false, sizeof(Fix));
    UW_EACH (const char, version, cohort->candidates)
        g_array_append_vals(fixes, &(Fix){version, .distance = fixes->len}, 1);
    UW_EACH (const UwStanding, member, cohort->members) {
        const UwPackage *package = member->subject->package;
        for (size_t i = package->releases->len; uw_standing_is_malicious(member) && i-- > 0;) {
            const char *version = uw_package_at(package, i)->version;
            if (versioning->compare(version, member->current) < 0 &&
                (versioning->succeeds == NULL || versioning->succeeds(version, member->current)))
                g_array_append_vals(fixes,
                                    &(Fix){version, .distance = fixes->len, .downgrade = true}, 1);
        }
    }
    return fixes;
}

static UwRulingKind choose_fix(UwSurvey *survey, UwCohort *cohort, const UwStanding *affected)
{
    g_autoptr(GArray) fixes = list_fixes(cohort);
    bool scored = true;
    for (unsigned i = 0; i < fixes->len; i++)
        scored &= score(survey, cohort, &g_array_index(fixes, Fix, i));
    if (!scored)
        return UW_RULING_WAITING;
    g_array_sort(fixes, compare_fixes);
    const Fix *blocked = NULL;
    const Fix *taken = NULL;
    for (unsigned i = 0; i < fixes->len && taken == NULL; i++) {
        const Fix *fix = &g_array_index(fixes, Fix, i);
        if (fix->cleared == 0)
            continue;
        UwRulingKind kind = rule(survey, cohort, fix->version, UW_NEED_SECURITY);
        if (kind == UW_RULING_WAITING || kind == UW_RULING_FAILED)
            return kind;
        if (kind == UW_RULING_FREE)
            taken = fix;
        else if (blocked == NULL && g_hash_table_lookup(cohort->reasons, fix->version) != NULL)
            blocked = fix;
    }
    if (blocked != NULL && uw_survey_reports(survey, affected) &&
        (taken == NULL || taken->cleared < blocked->cleared))
        uw_gaps_note(survey->gaps, affected->dependency->name,
                     "%s has a security fix for %s, but is held: %s", blocked->version,
                     affected->current,
                     (char *)g_hash_table_lookup(cohort->reasons, blocked->version));
    cohort->target = taken != NULL ? taken->version : NULL;
    cohort->insists = taken != NULL;
    cohort->has_no_fix = taken == NULL;
    return taken != NULL ? UW_RULING_FREE : UW_RULING_HELD;
}

static UwRulingKind choose_named(UwSurvey *survey, UwCohort *cohort, const UwStanding *member)
{
    const char *name = member->dependency->name;
    const char *wanted = survey->focus->to;
    const UwRelease *release = release_of(member, wanted);
    g_autofree char *with_v = g_strconcat("v", wanted, NULL);
    release = release != NULL ? release : release_of(member, with_v);
    release = release != NULL ? release : uw_survey_resolve(survey, member, wanted);
    GError **error = survey->error == NULL ? &survey->error : NULL;
    if (release == NULL) {
        uw_fail(error, UW_ERROR_MISSING, "leave the version out to take the newest that is safe",
                "the registry has no version %s of %s", wanted, name);
        return UW_RULING_HELD;
    }
    UwRulingKind kind = rule(survey, cohort, release->version, UW_NEED_NAMED);
    if (kind == UW_RULING_HELD)
        uw_fail(error, UW_ERROR_REFUSED, "name another version", "%s cannot move to %s: %s", name,
                release->version, (char *)g_hash_table_lookup(cohort->reasons, release->version));
    if (kind == UW_RULING_FREE && release->withdrawn != NULL)
        uw_gaps_note(survey->gaps, name, "%s is %s", release->version, release->withdrawn);
    cohort->target = kind == UW_RULING_FREE ? release->version : NULL;
    cohort->insists = true;
    return kind;
}

/* With nothing to move to, only the release in use can say that the package has been given up. */
static UwRulingKind describe_installed(const UwStanding *member)
{
    UwSubject *subject = member->subject;
    UwRelease *installed = release_of(member, member->current);
    if (installed != NULL)
        uw_registry_describe(subject->asker, &subject->query, subject->package, installed, NULL);
    return uw_asker_is_waiting(subject->asker) ? UW_RULING_WAITING : UW_RULING_HELD;
}

static UwRulingKind choose(UwSurvey *survey, UwCohort *cohort)
{
    if (cohort->candidates == NULL)
        cohort->candidates = list_candidates(survey, cohort);
    cohort->target = NULL;
    const UwStanding *first = cohort->members->pdata[0];
    const UwStanding *affected = NULL;
    UW_EACH (const UwStanding, member, cohort->members) {
        if (member->in_focus && survey->focus->to != NULL)
            return choose_named(survey, cohort, member);
        affected = affected == NULL && member->advisories != NULL ? member : affected;
    }
    UwRulingKind kind = affected != NULL && !cohort->has_no_fix
                            ? choose_fix(survey, cohort, affected)
                            : UW_RULING_HELD;
    /* Whoever names an indirect package wants its security fix, or else its newest version. */
    bool wants_newest = uw_standing_leads(first) || (first->in_focus && !survey->focus_is_affected);
    if (kind != UW_RULING_HELD || !wants_newest)
        return kind;
    return cohort->candidates->len > 0 ? choose_newest(survey, cohort) : describe_installed(first);
}

void uw_cohort_choose(UwSurvey *survey, UwCohort *cohort)
{
    UwRulingKind kind = choose(survey, cohort);
    cohort->decided = kind != UW_RULING_WAITING;
    bool doubtful = false;
    UW_EACH (const UwStanding, member, cohort->members)
        doubtful |= member->unchecked;
    UW_EACH (UwStanding, member, cohort->members) {
        bool moves = cohort->target != NULL && compare_with_current(cohort->target, member) != 0;
        member->target = moves ? release_of(member, cohort->target) : NULL;
        member->unchecked |= kind == UW_RULING_FAILED || doubtful;
    }
}

void uw_survey_prefetch(UwSurvey *survey, UwStanding *standing)
{
    if (standing->current == NULL || standing->in_focus || standing->cohort->candidates != NULL ||
        uw_standing_ecosystem(standing)->registry->describe == NULL)
        return;
    UwCohort *alone = uw_cohort_new();
    g_ptr_array_add(alone->members, standing);
    alone->candidates = list_candidates(survey, alone);
    if (alone->candidates->len > 0)
        choose_newest(survey, alone);
    else
        describe_installed(standing);
    uw_cohort_free(alone);
}

void uw_cohort_refuse(UwSurvey *survey, UwCohort *cohort, char *reason)
{
    keep_reason(cohort, cohort->target, reason);
    uw_cohort_choose(survey, cohort);
}

static void free_held(void *data)
{
    UwHeld *held = data;
    g_free(held->version);
    g_free(held->reason);
    g_free(held);
}

void uw_cohort_explain(UwCohort *cohort)
{
    const UwVersioning *versioning = versioning_of(cohort);
    UW_EACH (UwStanding, member, cohort->members) {
        const char *kept = member->target != NULL ? member->target->version : member->current;
        const char *otherwise =
            !cohort->insists ? NULL
            : member->in_focus && member->advisories == NULL
                ? "another version was asked for"
                : "a security fix takes the smallest version that clears the advisories";
        for (unsigned i = cohort->candidates != NULL ? cohort->candidates->len : 0; i-- > 0;) {
            const char *version = cohort->candidates->pdata[i];
            if (versioning->compare(version, kept) <= 0)
                break;
            void *reason = (char *)otherwise;
            if (cohort->reasons != NULL)
                g_hash_table_lookup_extended(cohort->reasons, version, NULL, &reason);
            if (reason == NULL || release_of(member, version) == NULL)
                continue;
            if (member->held == NULL)
                member->held = g_ptr_array_new_with_free_func(free_held);
            g_ptr_array_add(member->held, g_memdup2(&(UwHeld){g_strdup(version), g_strdup(reason)},
                                                    sizeof(UwHeld)));
        }
    }
}

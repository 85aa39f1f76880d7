/* Looking dependencies up, each once, and finding the release that is in use. */
#include "notice/inventory.h"
#include "notice/scan/survey.h"

#include <string.h>

/* A letter for whether they are private, then a key that equal lists share. */
static const char *sources_key(UwSurvey *survey, const UwDependency *dependency)
{
    const char *known = g_hash_table_lookup(survey->sources, dependency->sources);
    if (known != NULL)
        return known;
    GString *key = g_string_new(uw_inventory_has_login(survey->context, dependency) ? "p" : "-");
    UW_EACH (const UwSource, source, dependency->sources) {
        const UwRegistry *registry = uw_registry_for_look_ups(
            survey->context, dependency->workspace->ecosystem, source, NULL);
        g_string_append_printf(key, "%p%d%d%d", (const void *)registry, source->is_public,
                               source->skip_on_error, source->last_resort);
    }
    g_hash_table_insert(survey->sources, dependency->sources, key->str);
    return g_string_free(key, false);
}

bool uw_survey_is_private(UwSurvey *survey, const UwDependency *dependency)
{
    const UwLookUp query = uw_inventory_query(dependency, NULL);
    return *sources_key(survey, dependency) == 'p' ||
           uw_look_up_is_private(survey->context->settings, &query);
}

static void look_up_step(UwAsker *asker, void *data)
{
    UwSubject *subject = data;
    UwSurvey *survey = subject->survey;
    if (subject->package == NULL && subject->error == NULL)
        subject->package =
            uw_registry_look_up(survey->context, asker, &subject->query, &subject->error);
    if (subject->package != NULL && uw_standing_leads(subject->first))
        uw_survey_prefetch(survey, subject->first);
}

void uw_survey_look_up(UwSurvey *survey, UwStanding *standing)
{
    if (standing->subject != NULL)
        return;
    const UwDependency *dependency = standing->dependency;
    const UwEcosystem *ecosystem = uw_standing_ecosystem(standing);
    g_autofree char *key = g_strjoin("\n", ecosystem->name, sources_key(survey, dependency),
                                     dependency->name, standing->current, NULL);
    standing->subject = g_hash_table_lookup(survey->scan->subjects, key);
    if (standing->subject != NULL)
        return;
    UwSubject *subject = standing->subject = g_new(UwSubject, 1);
    *subject = (UwSubject){survey, uw_inventory_query(dependency, standing->current),
                           uw_asker_new(survey->context->http), standing};
    subject->query.named = standing->in_focus ? g_intern_string(survey->focus->to) : NULL;
    g_hash_table_insert(survey->scan->subjects, g_steal_pointer(&key), subject);
    uw_asker_start(subject->asker, look_up_step, subject);
}

void uw_subject_free(UwSubject *subject)
{
    uw_asker_free(subject->asker);
    g_clear_pointer(&subject->package, uw_package_unref);
    g_clear_error(&subject->error);
    g_free(subject);
}

void uw_survey_give_up(UwSurvey *survey, UwStanding *standing, const GError *error)
{
    standing->unchecked = true;
    if (survey->focus != NULL && uw_cohort_has_focus(standing->cohort)) {
        g_clear_error(&survey->error);
        survey->error = g_error_copy(error);
        if (!standing->in_focus)
            g_prefix_error(&survey->error,
                           "it shares its version with %s: ", standing->dependency->name);
    } else if (uw_survey_reports(survey, standing)) {
        uw_gaps_add_error(survey->gaps, standing->dependency->name, error);
    }
}

const UwRelease *uw_survey_resolve(const UwSurvey *survey, const UwStanding *standing,
                                   const char *range)
{
    const UwVersioning *versioning = uw_standing_ecosystem(standing)->versioning;
    const UwPackage *package = standing->subject->package;
    bool any = range == NULL || *range == '\0' || strcmp(range, "latest") == 0;
    const UwRelease *best = any ? NULL : uw_package_tagged(package, range);
    const char *limit = versioning->admits != NULL ? standing->dependency->limit : NULL;
    int best_faults = 0;
    for (size_t i = package->releases->len; i-- > 0 && (best == NULL || best_faults > 0);) {
        const UwRelease *release = uw_package_at(package, i);
        if ((survey->context->settings->as_of != 0 && release->published > survey->now) ||
            (!any && (versioning->admits == NULL ||
                      versioning->admits(range, release->version) != UW_RANGE_ADMITS)))
            continue;
        int faults =
            8 * (limit != NULL &&
                 versioning->admits(limit, release->version) == UW_RANGE_EXCLUDES) +
            4 * !versioning->is_stable(release->version) + 2 * (release->withdrawn != NULL) +
            (package->latest && versioning->compare(release->version, package->latest) > 0);
        if (best == NULL || faults < best_faults) {
            best = release;
            best_faults = faults;
        }
    }
    return best;
}

static bool locate(const UwSurvey *survey, UwStanding *standing, GError **error)
{
    const UwEcosystem *ecosystem = uw_standing_ecosystem(standing);
    const UwVersioning *versioning = ecosystem->versioning;
    const UwPackage *package = standing->subject->package;
    const char *range = standing->dependency->range;
    if (standing->current == NULL) {
        const UwRelease *release = uw_survey_resolve(survey, standing, range);
        if (release == NULL)
            return uw_fail(error, UW_ERROR_MISSING, "correct the range, or commit a lockfile",
                           "no published version matches `%s` in %s", range != NULL ? range : "*",
                           standing->dependency->manifest);
        standing->current = release->version;
    }
    if (!versioning->is_valid(standing->current))
        return uw_fail(
            error, UW_ERROR_MALFORMED, NULL, "`%s` in %s is no %s version", standing->current,
            standing->in_focus && survey->focus->from != NULL ? "--from"
                                                              : standing->dependency->manifest,
            ecosystem->name);
    standing->installed = uw_registry_find(ecosystem, package, standing->current);
    size_t count = package->releases->len;
    /* A registry that knows nothing so new cannot say whether there is anything newer. But
     * registries remove what is malicious, and an older version then is the way out. */
    if (standing->installed == NULL && !uw_standing_is_malicious(standing) &&
        versioning->is_stable(standing->current) &&
        (count == 0 ||
         versioning->compare(uw_package_at(package, count - 1)->version, standing->current) < 0))
        return uw_fail(error, UW_ERROR_MISSING, "check that it is the right registry",
                       "the registry lists neither %s nor anything newer", standing->current);
    return true;
}

bool uw_survey_locate(UwSurvey *survey, UwStanding *standing)
{
    g_autoptr(GError) error = NULL;
    if (standing->subject->package != NULL && locate(survey, standing, &error))
        return true;
    uw_survey_give_up(survey, standing, error != NULL ? error : standing->subject->error);
    return false;
}

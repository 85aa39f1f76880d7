/* Packages that are released together and must stay at one version. */
#include "notice/scan/survey.h"

static void merge(UwCohort *into, UwCohort *from)
{
    UW_EACH (UwStanding, member, from->members) {
        member->cohort = into;
        g_ptr_array_add(into->members, member);
    }
    g_ptr_array_set_size(from->members, 0);
}

void uw_survey_join_trains(UwSurvey *survey)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (UwStanding, standing, survey->scan->standings) {
        const UwDependency *dependency = standing->dependency;
        bool sought = uw_standing_leads(standing) || standing->in_focus || standing->advisories;
        if (dependency->train == NULL || !sought || standing->subject == NULL)
            continue;
        g_autofree char *key =
            g_strdup_printf("%p %s", (const void *)dependency->workspace, dependency->train);
        const UwStanding *first = g_hash_table_lookup(firsts, key);
        if (first == NULL)
            g_hash_table_insert(firsts, g_steal_pointer(&key), standing);
        else if (first->cohort != standing->cohort)
            merge(first->cohort, standing->cohort);
    }
    for (unsigned i = survey->cohorts->len; i-- > 0;)
        if (((UwCohort *)survey->cohorts->pdata[i])->members->len == 0)
            g_ptr_array_remove_index_fast(survey->cohorts, i);
}

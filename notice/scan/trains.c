/* What must stay at one version without sharing a declaration: packages that are released together,
 * and one locked package that is declared several times. */
#include "notice/scan/survey.h"

static void merge(UwCohort *into, UwCohort *from)
{
    UW_EACH (UwStanding, member, from->members) {
        member->cohort = into;
        g_ptr_array_add(into->members, member);
    }
    g_ptr_array_set_size(from->members, 0);
}

/* Takes ownership of `key`. */
static void join_under(GHashTable *firsts, char *key, UwStanding *standing)
{
    const UwStanding *first = g_hash_table_lookup(firsts, key);
    if (first != NULL && first->cohort != standing->cohort)
        merge(first->cohort, standing->cohort);
    g_hash_table_insert(firsts, key, standing);
}

static char *copy_key(const UwDependency *dependency)
{
    const UwWorkspace *workspace = dependency->workspace;
    bool shared = workspace->lockfile != NULL && !workspace->ecosystem->nests_copies;
    return g_strjoin("\n", shared ? workspace->lockfile : workspace->manifest, dependency->name,
                     dependency->version, shared ? NULL : dependency->alias, NULL);
}

void uw_survey_join_trains(UwSurvey *survey)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (UwStanding, standing, survey->scan->standings) {
        const UwDependency *dependency = standing->dependency;
        bool sought = uw_standing_leads(standing) || standing->in_focus || standing->advisories;
        if (!sought || standing->subject == NULL)
            continue;
        if (dependency->train != NULL)
            join_under(
                firsts,
                g_strdup_printf("%p %s", (const void *)dependency->workspace, dependency->train),
                standing);
        if (uw_standing_leads(standing) && dependency->version != NULL)
            join_under(firsts, copy_key(dependency), standing);
    }
    for (unsigned i = survey->cohorts->len; i-- > 0;)
        if (((UwCohort *)survey->cohorts->pdata[i])->members->len == 0)
            g_ptr_array_remove_index_fast(survey->cohorts, i);
}

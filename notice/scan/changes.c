/* From the dependencies' targets to changes, most urgent first. */
#include "notice/scan/survey.h"

#include <string.h>

enum {
    PRIORITY_SECURITY = 1,
    PRIORITY_BREAKING = 4,
    PRIORITY_ROUTINE = 5
};

/* Keeps what git allows in a ref's part, and writes any other byte as %XX. */
static void append_part(GString *id, const char *part)
{
    g_string_append_c(id, '/');
    for (const char *at = part; *at != '\0'; at++) {
        bool odd_dot =
            *at == '.' && (at == part || at[1] == '.' || at[1] == '\0' || strcmp(at, ".lock") == 0);
        if (!odd_dot && (g_ascii_isalnum(*at) || strchr("._-+@!", *at) != NULL))
            g_string_append_c(id, *at);
        else
            g_string_append_printf(id, "%%%02X", (guchar)*at);
    }
}

static char *make_id(const UwEcosystem *ecosystem, const char *name, const char *version)
{
    GString *id = g_string_new(ecosystem->name);
    g_auto(GStrv) parts = g_strsplit_set(name, "/:", -1);
    for (char **part = parts; *part != NULL; part++)
        if (**part != '\0')
            append_part(id, *part);
    append_part(id, version);
    return g_string_free(id, false);
}

/* The same move in several manifests is one change. */
static void join_equal_moves(const UwSurvey *survey)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (UwStanding, standing, survey->scan->standings) {
        if (standing->target == NULL)
            continue;
        char *key = g_strjoin("\n", uw_standing_ecosystem(standing)->name,
                              standing->dependency->name, standing->target->version, NULL);
        UwCohort *earlier = g_hash_table_lookup(seen, key);
        if (earlier != NULL)
            uw_cohort_join(earlier, standing->cohort);
        g_hash_table_insert(seen, key, standing->cohort);
    }
}

/* An override may hold some other copy of the package to a version of its own. */
static bool is_same_copy(const UwStanding *follower, const UwStanding *leader)
{
    const UwVersioning *versioning = uw_standing_ecosystem(leader)->versioning;
    const UwDependency *dependency = follower->dependency;
    if (dependency->workspace != leader->dependency->workspace ||
        strcmp(dependency->name, leader->dependency->name) != 0)
        return false;
    if (follower->current != NULL)
        return versioning->compare(follower->current, leader->current) == 0;
    return dependency->range == NULL || versioning->admits == NULL ||
           versioning->admits(dependency->range, leader->current) != UW_RANGE_EXCLUDES;
}

/* A peer range of the package that the same manifest also installs must follow it. The two are
 * neighbours, with the one that leads first. */
static void bring_followers(const UwSurvey *survey)
{
    const UwStanding *leader = NULL;
    UW_EACH (UwStanding, standing, survey->scan->standings) {
        const UwDependency *dependency = standing->dependency;
        if (uw_standing_leads(standing))
            leader = standing;
        else if (dependency->direct && dependency->follows && standing->target == NULL &&
                 leader != NULL && leader->target != NULL && is_same_copy(standing, leader)) {
            standing->target = leader->target;
            standing->subject = leader->subject;
            standing->cohort = leader->cohort;
            standing->current = leader->current;
        }
    }
}

static int weight(const UwStanding *standing)
{
    return 8 * standing->in_focus +
           4 * (standing->advisories != NULL && standing->cohort->insists) +
           2 * standing->cohort->is_peer + uw_standing_leads(standing);
}

static int compare_movers(const void *a, const void *b)
{
    const UwStanding *left = *(const UwStanding *const *)a;
    const UwStanding *right = *(const UwStanding *const *)b;
    return weight(left) != weight(right) ? weight(right) - weight(left)
                                         : strcmp(left->dependency->name, right->dependency->name);
}

static UwMove *move_for(UwChange *change, const UwStanding *standing)
{
    UW_EACH (UwMove, move, change->moves)
        if (strcmp(move->name, standing->dependency->name) == 0 &&
            strcmp(move->to, standing->target->version) == 0)
            return move;
    return uw_change_add_move(change, standing->dependency->name, standing->current,
                              standing->subject->package, standing->target);
}

static void add_mover(UwSurvey *survey, UwChange *change, UwStanding *standing)
{
    const UwVersioning *versioning = change->ecosystem->versioning;
    UwMove *move = move_for(change, standing);
    standing->change = change;
    move->is_from_given |= standing->in_focus && survey->focus->from != NULL;
    const UwDependency *first = uw_each_at(move->dependencies, 0);
    if (first == NULL || (first->direct == standing->dependency->direct &&
                          versioning->compare(standing->current, move->from) < 0))
        uw_set_string(&move->from, standing->current);
    g_ptr_array_add(move->dependencies, (UwDependency *)standing->dependency);
    change->breaking |= versioning->is_breaking(standing->current, move->to);
    if (standing->dossier == NULL || (standing->advisories == NULL && !standing->cohort->insists))
        return;
    const UwDossier *dossier = uw_survey_dossier(survey, standing, standing->target);
    g_autoptr(GPtrArray) left = uw_dossier_match(dossier, move->to);
    UW_EACH (const UwAdvisory, advisory, left)
        if (!uw_advisories_hold(standing->advisories, advisory))
            uw_gaps_note(survey->gaps, move->name, "%s affects %s, and not the %s in use",
                         advisory->id, move->to, standing->current);
    UW_EACH (UwAdvisory, advisory, standing->advisories) {
        if (uw_advisories_hold(left, advisory))
            continue;
        uw_strings_add_once(move->vulnerable, standing->current);
        if (!uw_advisories_hold(change->advisories, advisory))
            g_ptr_array_add(change->advisories, advisory);
    }
}

static UwChange *make_change(UwSurvey *survey, GPtrArray *movers)
{
    g_ptr_array_sort(movers, compare_movers);
    const UwStanding *lead = movers->pdata[0];
    UwChange *change = uw_change_new(uw_standing_ecosystem(lead));
    change->id = make_id(change->ecosystem, lead->dependency->name, lead->target->version);
    move_for(change, lead);
    /* Direct ones first: a move is from the oldest version that the project's own code meets. */
    for (int direct = 1; direct >= 0; direct--)
        UW_EACH (UwStanding, standing, movers)
            if (standing->dependency->direct == direct)
                add_mover(survey, change, standing);
    UW_EACH (UwHeld, held, lead->held)
        g_ptr_array_add(change->held, held);
    g_ptr_array_sort(change->advisories, uw_advisory_compare);
    change->kind = change->advisories->len > 0 ? UW_CHANGE_SECURITY : UW_CHANGE_UPGRADE;
    change->priority = change->kind == UW_CHANGE_SECURITY ? PRIORITY_SECURITY
                       : change->breaking                 ? PRIORITY_BREAKING
                                                          : PRIORITY_ROUTINE;
    return change;
}

static int compare_changes(const void *a, const void *b)
{
    const UwChange *left = *(const UwChange *const *)a;
    const UwChange *right = *(const UwChange *const *)b;
    if (left->priority != right->priority)
        return left->priority - right->priority;
    const UwAdvisory *left_worst = uw_each_at(left->advisories, 0);
    const UwAdvisory *right_worst = uw_each_at(right->advisories, 0);
    if (left_worst != NULL && left_worst->risk != right_worst->risk)
        return (int)right_worst->risk - (int)left_worst->risk;
    if (left->ecosystem != right->ecosystem)
        return strcmp(left->ecosystem->name, right->ecosystem->name);
    int order = strcmp(uw_change_lead(left)->name, uw_change_lead(right)->name);
    return order != 0 ? order : strcmp(left->id, right->id);
}

typedef enum {
    BESIDE_THE_POINT,
    FIXES_A_NAMESAKE,
    ASKED_FOR,
} Relevance;

static Relevance relevance_of(const UwFocus *focus, const GPtrArray *movers)
{
    Relevance relevance = BESIDE_THE_POINT;
    UW_EACH (const UwStanding, standing, movers) {
        if (focus == NULL || standing->in_focus)
            return ASKED_FOR;
        if (standing->is_namesake &&
            (focus->to == NULL || strcmp(focus->to, standing->target->version) == 0))
            relevance = FIXES_A_NAMESAKE;
    }
    return relevance;
}

static void add_changes(UwSurvey *survey, const GPtrArray *groups, Relevance relevance)
{
    GPtrArray *changes = g_ptr_array_new();
    UW_EACH (GPtrArray, movers, groups)
        if (relevance_of(survey->focus, movers) == relevance)
            g_ptr_array_add(changes, make_change(survey, movers));
    g_ptr_array_sort(changes, compare_changes);
    g_ptr_array_extend_and_steal(survey->scan->changes, changes);
}

void uw_survey_make_changes(UwSurvey *survey)
{
    join_equal_moves(survey);
    bring_followers(survey);
    g_autoptr(GHashTable) by_root = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    UW_EACH (UwStanding, standing, survey->scan->standings) {
        if (standing->target == NULL)
            continue;
        UwCohort *root = uw_cohort_root(standing->cohort);
        GPtrArray *movers = g_hash_table_lookup(by_root, root);
        if (movers == NULL) {
            g_hash_table_insert(by_root, root, movers = g_ptr_array_new());
            g_ptr_array_add(groups, movers);
        }
        g_ptr_array_add(movers, standing);
    }
    add_changes(survey, groups, ASKED_FOR);
    add_changes(survey, groups, FIXES_A_NAMESAKE);
}

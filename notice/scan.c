/* Orders a scan. Each ecosystem's look-ups and advisory requests start as soon as its files are
 * read; targets are chosen once the network is idle. */
#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "notice/inventory.h"
#include "notice/scan/focus.h"

#include <string.h>

static void free_standing(void *data)
{
    UwStanding *standing = data;
    g_clear_pointer(&standing->advisories, g_ptr_array_unref);
    g_clear_pointer(&standing->held, g_ptr_array_unref);
    g_free(standing);
}

static int compare_standings(const void *a, const void *b)
{
    const UwDependency *left = (*(const UwStanding *const *)a)->dependency;
    const UwDependency *right = (*(const UwStanding *const *)b)->dependency;
    int order = strcmp(left->workspace->ecosystem->name, right->workspace->ecosystem->name);
    order = order != 0 ? order : right->direct - left->direct;
    order = order != 0 ? order : strcmp(left->manifest, right->manifest);
    order = order != 0 ? order : strcmp(left->name, right->name);
    order = order != 0 ? order : left->follows - right->follows;
    return order != 0 ? order : g_strcmp0(left->version, right->version);
}

static void join_cohort(UwSurvey *survey, UwStanding *standing, GHashTable *declarations)
{
    const UwPlace *place = &standing->dependency->place;
    g_autofree char *key = NULL;
    if (uw_standing_leads(standing) && place->path != NULL && place->span.end > place->span.start) {
        key = g_strdup_printf("%zu %s", place->span.start, place->path);
        standing->cohort = g_hash_table_lookup(declarations, key);
    }
    if (standing->cohort == NULL) {
        g_ptr_array_add(survey->cohorts, standing->cohort = uw_cohort_new());
        if (key != NULL)
            g_hash_table_insert(declarations, g_steal_pointer(&key), standing->cohort);
    }
    g_ptr_array_add(standing->cohort->members, standing);
}

static void watch(UwSurvey *survey, UwStanding *standing)
{
    const UwDependency *dependency = standing->dependency;
    const UwEcosystem *ecosystem = uw_standing_ecosystem(standing);
    UwAdvisories *advisories = survey->scan->advisories;
    bool sought = uw_standing_leads(standing) || standing->in_focus;
    standing->is_private = uw_survey_is_private(survey, dependency);
    if (sought)
        standing->dossier = uw_advisories_watch(advisories, ecosystem, dependency->name, NULL,
                                                standing->is_private);
    if (standing->current != NULL)
        standing->dossier = uw_advisories_watch(advisories, ecosystem, dependency->name,
                                                standing->current, standing->is_private);
    if (sought) {
        uw_survey_look_up(survey, standing);
    } else if (standing->dossier != NULL) {
        GPtrArray *users = g_hash_table_lookup(survey->users, standing->dossier);
        if (users == NULL)
            g_hash_table_insert(survey->users, standing->dossier, users = g_ptr_array_sized_new(1));
        g_ptr_array_add(users, standing);
    }
}

static void on_suspect(UwDossier *dossier, void *data)
{
    UwSurvey *survey = data;
    const GPtrArray *users = g_hash_table_lookup(survey->users, dossier);
    UW_EACH (UwStanding, standing, users)
        uw_survey_look_up(survey, standing);
}

static void note_blind_spots(const UwSurvey *survey, const UwInventory *part)
{
    UW_EACH (const UwWorkspace, workspace, part->workspaces)
        if (!workspace->lists_transitive && !uw_config_ignores(survey->config, workspace->manifest))
            uw_gaps_note(survey->gaps, workspace->manifest,
                         "no lockfile lists the transitive packages, so their advisories were not "
                         "checked");
    UW_EACH (const UwDependency, dependency, part->dependencies)
        if (dependency->version == NULL && dependency->origin == UW_ORIGIN_REGISTRY &&
            !dependency->follows)
            uw_gaps_note(survey->gaps, dependency->manifest,
                         "nothing pins some versions, so the newest that each range admits was "
                         "taken to be installed");
}

typedef struct {
    UwSurvey *survey;
    UwGaps *elsewhere; /* of the ecosystems in which the focus was not found */
} Intake;

static void on_part(UwInventory *part, const UwGaps *gaps, void *data)
{
    const Intake *intake = data;
    UwSurvey *survey = intake->survey;
    g_autoptr(GPtrArray) standings = g_ptr_array_sized_new(part->dependencies->len);
    UW_EACH (const UwDependency, dependency, part->dependencies)
        g_ptr_array_add(standings,
                        g_memdup2(&(UwStanding){dependency, .current = dependency->version},
                                  sizeof(UwStanding)));
    g_ptr_array_sort(standings, compare_standings);
    g_ptr_array_extend(survey->scan->standings, standings, NULL, NULL);
    bool wanted = survey->focus == NULL || uw_focus_mark(survey->focus, standings);
    uw_gaps_merge(wanted ? survey->gaps : intake->elsewhere, gaps);
    if (survey->focus == NULL)
        note_blind_spots(survey, part);
    uw_inventory_take(survey->scan->inventory, part);
    if (!wanted)
        return;

    g_autoptr(GHashTable) declarations =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (UwStanding, standing, standings)
        if (standing->dependency->origin == UW_ORIGIN_REGISTRY)
            join_cohort(survey, standing, declarations);
    UW_EACH (UwStanding, standing, standings)
        if (standing->cohort != NULL && (!survey->focus || uw_focus_needs(survey->focus, standing)))
            watch(survey, standing);
    uw_advisories_ask(survey->scan->advisories);
}

static void match(UwStanding *standing)
{
    g_clear_pointer(&standing->advisories, g_ptr_array_unref);
    if (standing->dossier != NULL && standing->current != NULL)
        standing->advisories = uw_dossier_match(standing->dossier, standing->current);
}

/* Looks up whatever an advisory affects, and leaves undecided only the cohorts that can move. */
static void prepare_cohorts(UwSurvey *survey)
{
    uw_advisories_settle(survey->scan->advisories);
    UW_EACH (UwStanding, standing, survey->scan->standings) {
        match(standing);
        if (standing->advisories != NULL)
            uw_survey_look_up(survey, standing);
        survey->focus_is_affected |= standing->in_focus && standing->advisories != NULL;
    }
    uw_advisories_settle(survey->scan->advisories);
    uw_survey_join_trains(survey);
    UW_EACH (UwCohort, cohort, survey->cohorts) {
        bool unchecked = false;
        UW_EACH (UwStanding, member, cohort->members) {
            bool sought = uw_standing_leads(member) || member->in_focus || member->advisories;
            cohort->decided |= !sought || member->subject == NULL;
            unchecked |= sought && member->subject != NULL && !uw_survey_locate(survey, member);
            match(member);
        }
        cohort->decided |= unchecked;
        UW_EACH (UwStanding, member, cohort->members)
            member->unchecked |= unchecked;
    }
}

static bool choose_targets(UwSurvey *survey, GError **error)
{
    for (;;) {
        if (!uw_interrupt_check(error))
            return false;
        bool waiting = false;
        UW_EACH (UwCohort, cohort, survey->cohorts) {
            if (!cohort->decided)
                uw_cohort_choose(survey, cohort);
            waiting |= !cohort->decided;
        }
        bool done = !waiting && uw_survey_reconcile(survey);
        /* Even then: a request that a choice no longer needs must not outlive the survey. */
        uw_advisories_settle(survey->scan->advisories);
        if (done)
            return true;
    }
}

const UwHeld *uw_standing_telling_hold(const UwStanding *standing)
{
    const UwVersioning *versioning = uw_standing_ecosystem(standing)->versioning;
    UW_EACH (const UwHeld, held, standing->held)
        if (versioning->is_stable(held->version))
            return held;
    const UwHeld *newest = uw_each_at(standing->held, 0);
    return newest != NULL && standing->target == NULL && !versioning->is_stable(standing->current)
               ? newest
               : NULL;
}

static void conclude(UwStanding *standing)
{
    const UwPackage *package = standing->subject != NULL ? standing->subject->package : NULL;
    if (package != NULL && standing->installed != NULL)
        standing->deprecated = standing->installed->withdrawn;
    if (package != NULL) {
        standing->deprecated = package->deprecated ? package->deprecated : standing->deprecated;
        standing->successor = package->successor;
    }
    bool checked = !standing->unchecked &&
                   (standing->dossier == NULL ? !uw_standing_leads(standing)
                                              : uw_dossier_is_complete(standing->dossier));
    const bool applies[] = {
        [UW_STATUS_LOCAL] = standing->dependency->origin != UW_ORIGIN_REGISTRY,
        [UW_STATUS_OUTDATED] = standing->change != NULL,
        [UW_STATUS_VULNERABLE] = standing->advisories != NULL,
        [UW_STATUS_UNCHECKED] = !checked,
        [UW_STATUS_HELD] = uw_standing_telling_hold(standing) != NULL,
        [UW_STATUS_INDIRECT] = !uw_standing_leads(standing),
        [UW_STATUS_CURRENT] = true,
    };
    while (!applies[standing->status])
        standing->status++;
    standing->cohort = NULL;
}

static bool survey_tree(UwSurvey *survey, UwTree *tree, GError **error)
{
    UwScan *scan = survey->scan;
    const UwFocus *focus = survey->focus;
    g_autoptr(UwGaps) elsewhere = uw_gaps_new();
    uw_inventory_read_each(survey->context, tree, survey->config, focus ? focus->ecosystem : NULL,
                           survey->gaps, on_part, &(Intake){survey, elsewhere});
    g_ptr_array_sort(scan->standings, compare_standings);
    prepare_cohorts(survey);
    if (!choose_targets(survey, error))
        return false;
    UW_EACH (UwCohort, cohort, survey->cohorts)
        uw_cohort_explain(cohort);
    uw_survey_make_changes(survey);
    UW_EACH (UwStanding, standing, scan->standings)
        conclude(standing);
    gint64 oldest = uw_http_oldest_answer(survey->context->http);
    if (oldest != 0) {
        g_autofree char *age = uw_clock_describe(MAX(uw_clock_now() - oldest, 0));
        g_autofree char *moment = uw_clock_format(oldest);
        uw_gaps_note(survey->gaps, "offline",
                     "the answers come from the cache; the oldest is %s old, from %s", age, moment);
    }
    return focus == NULL || uw_focus_check(survey, elsewhere, error);
}

UwScan *uw_scan(UwContext *context, UwTree *tree, const UwConfig *config, const UwFocus *focus,
                UwGaps *gaps, GError **error)
{
    g_autoptr(UwScan) scan = g_new(UwScan, 1);
    g_autoptr(GPtrArray) cohorts = g_ptr_array_new_with_free_func((GDestroyNotify)uw_cohort_free);
    g_autoptr(GHashTable) sources = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) users =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    UwSurvey survey = {
        context, config, focus, gaps, scan, cohorts, sources, users, uw_context_now(context)};
    *scan = (UwScan){
        .inventory = uw_inventory_new(),
        .standings = g_ptr_array_new_with_free_func(free_standing),
        .changes = g_ptr_array_new_with_free_func((GDestroyNotify)uw_change_free),
        .advisories = uw_advisories_new(context, gaps, on_suspect, &survey),
        .subjects =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)uw_subject_free),
    };
    bool done = survey_tree(&survey, tree, error);
    g_clear_error(&survey.error);
    return done ? g_steal_pointer(&scan) : NULL;
}

void uw_scan_free(UwScan *scan)
{
    g_ptr_array_unref(scan->changes);
    g_ptr_array_unref(scan->standings);
    g_hash_table_unref(scan->subjects);
    uw_advisories_free(scan->advisories);
    uw_inventory_free(scan->inventory);
    g_clear_pointer(&scan->resolved, uw_tree_unref);
    g_clear_pointer(&scan->scratch, g_ptr_array_unref);
    g_free(scan);
}

const char *uw_status_name(UwStatus status)
{
    static const char *const names[] = {"local", "outdated", "vulnerable", "unchecked",
                                        "held",  "indirect", "current"};
    return names[status];
}

#include "app/show/scan.h"

#include "app/pipeline.h"
#include "app/show/sites.h"
#include "app/show/table.h"
#include "core/base/clock.h"
#include "core/document.h"

#include <string.h>

#define ADVISORIES_SHOWN 3

typedef struct {
    const UwSession *session;
    bool several_workspaces;
    UwTable *table;
} View;

static UwStyle style_for(UwRisk risk)
{
    return risk >= UW_RISK_HIGH ? UW_STYLE_RED : UW_STYLE_YELLOW;
}

static const char *label_for(const UwAdvisory *worst)
{
    return worst->risk == UW_RISK_UNKNOWN ? "security" : uw_risk_name(worst->risk);
}

static void add_advisories(const View *view, const GPtrArray *advisories, const char *remark)
{
    for (unsigned i = 0; i < MIN(advisories->len, ADVISORIES_SHOWN); i++) {
        const UwAdvisory *advisory = advisories->pdata[i];
        uw_table_aside(view->table, UW_STYLE_PLAIN, "%s%s%s%s", advisory->id, remark,
                       advisory->summary ? ": " : "", advisory->summary ? advisory->summary : "");
    }
    if (advisories->len > ADVISORIES_SHOWN)
        uw_table_aside(view->table, UW_STYLE_DIM, "and %u more advisories%s",
                       advisories->len - ADVISORIES_SHOWN, remark);
}

/* The newest stable one says most. */
static void add_held(const View *view, const UwEcosystem *ecosystem, const GPtrArray *list)
{
    UW_EACH (const UwHeld, held, list)
        if (ecosystem->versioning->is_stable(held->version)) {
            uw_table_aside(view->table, UW_STYLE_DIM, "%s is held: %s", held->version,
                           held->reason);
            return;
        }
}

static void add_age(const View *view, const UwRelease *release)
{
    gint64 age = release != NULL ? uw_context_now(view->session->context) - release->published : 0;
    g_autofree char *text = release && release->published ? uw_clock_describe(MAX(age, 0)) : NULL;
    uw_table_cell(view->table, UW_STYLE_PLAIN, text);
}

/* What a change leaves open about the dependencies that it moves, or what stands without one. */
static void add_troubles(const View *view, const UwStanding *standing)
{
    g_autoptr(GPtrArray) unfixed = g_ptr_array_new();
    UW_EACH (UwAdvisory, advisory, standing->advisories)
        if (standing->change == NULL || !uw_advisories_hold(standing->change->advisories, advisory))
            g_ptr_array_add(unfixed, advisory);
    add_advisories(view, unfixed, standing->unchecked ? " (fix unknown)" : " (no fix to take)");
    if (standing->deprecated != NULL)
        uw_table_aside(view->table, UW_STYLE_YELLOW, "%s %s: %s", standing->dependency->name,
                       standing->current, standing->deprecated);
    if (standing->successor != NULL)
        uw_table_aside(view->table, UW_STYLE_YELLOW, "its successor is %s", standing->successor);
}

static void add_change(const View *view, const UwChange *change, const UwImpact *impact,
                       const UwStanding *standing)
{
    const UwMove *lead = uw_change_lead(change);
    const UwAdvisory *worst = uw_each_at(change->advisories, 0);
    UwTable *table = view->table;
    uw_table_row(table);
    uw_table_cell(table,
                  worst              ? style_for(worst->risk)
                  : change->breaking ? UW_STYLE_CYAN
                                     : UW_STYLE_PLAIN,
                  worst              ? label_for(worst)
                  : change->breaking ? "breaking"
                                     : "routine");
    uw_table_cell(table, UW_STYLE_BOLD, lead->name);
    uw_table_cell(table, UW_STYLE_PLAIN, lead->from);
    uw_table_cell(table, UW_STYLE_GREEN, lead->to);
    add_age(view, lead->target);
    uw_table_cell(table, UW_STYLE_PLAIN, impact != NULL ? uw_verdict_name(impact->verdict) : NULL);
    g_autoptr(GPtrArray) manifests = uw_change_manifests(change);
    g_autofree char *where =
        manifests->len > 1
            ? g_strdup_printf("%s and %u more", (char *)manifests->pdata[0], manifests->len - 1)
            : g_strdup(manifests->pdata[0]);
    uw_table_cell(table, UW_STYLE_DIM,
                  view->several_workspaces || !standing->dependency->direct ? where : NULL);
    if (lead->target->name != NULL && strcmp(lead->target->name, lead->name) != 0)
        uw_table_aside(table, UW_STYLE_PLAIN, "as %s", lead->target->name);
    UW_EACH (const UwMove, move, change->moves)
        if (move != lead)
            uw_table_aside(table, UW_STYLE_PLAIN, "with %s %s -> %s", move->name, move->from,
                           move->to);
    add_advisories(view, change->advisories, "");
    add_troubles(view, standing);
    if (worst == NULL)
        add_held(view, change->ecosystem, change->held);
}

static void add_standing(const View *view, const UwStanding *standing)
{
    const UwDependency *dependency = standing->dependency;
    const UwAdvisory *worst = uw_each_at(standing->advisories, 0);
    bool retired = standing->deprecated != NULL || standing->successor != NULL;
    UwTable *table = view->table;
    uw_table_row(table);
    uw_table_cell(table, worst != NULL ? style_for(worst->risk) : UW_STYLE_DIM,
                  worst != NULL                         ? label_for(worst)
                  : retired                             ? "deprecated"
                  : standing->status == UW_STATUS_LOCAL ? uw_origin_name(dependency->origin)
                                                        : uw_status_name(standing->status));
    uw_table_cell(table, UW_STYLE_BOLD, dependency->name);
    uw_table_cell(table, UW_STYLE_PLAIN, standing->current ? standing->current : dependency->range);
    for (int unused = 0; unused < 3; unused++)
        uw_table_cell(table, UW_STYLE_PLAIN, NULL);
    uw_table_cell(table, UW_STYLE_DIM,
                  view->several_workspaces || !dependency->direct ? dependency->manifest : NULL);
    add_troubles(view, standing);
    add_held(view, dependency->workspace->ecosystem, standing->held);
}

/* A row of the table: a change with one of its standings, or a standing that no change moves. */
typedef struct {
    const UwStanding *standing;
    unsigned change; /* its index */
    int urgency;     /* lowest first */
} Row;

static int urgency_of(const UwStanding *standing)
{
    const UwChange *change = standing->change;
    const UwAdvisory *worst = uw_each_at(standing->advisories, 0);
    const UwAdvisory *fixed = change != NULL ? uw_each_at(change->advisories, 0) : NULL;
    if (worst != NULL || fixed != NULL)
        return -2 * (int)MAX(worst ? worst->risk : 0, fixed ? fixed->risk : 0) - (fixed != NULL);
    if (change != NULL)
        return change->priority;
    if (standing->deprecated != NULL || standing->successor != NULL)
        return 10;
    return standing->status == UW_STATUS_HELD ? 11 : 12;
}

static int compare_rows(const void *a, const void *b)
{
    return ((const Row *)a)->urgency - ((const Row *)b)->urgency;
}

static GArray *list_rows(const UwScan *scan, bool all)
{
    GArray *rows = g_array_new(false, false, sizeof(Row));
    g_autoptr(GHashTable) leads = g_hash_table_new(NULL, NULL);
    UW_EACH (UwStanding, standing, scan->standings)
        if (standing->change != NULL &&
            standing->dependency == uw_change_lead(standing->change)->dependencies->pdata[0])
            g_hash_table_insert(leads, (void *)standing->change, standing);
    UW_EACH (const UwChange, change, scan->changes) {
        const UwStanding *lead = g_hash_table_lookup(leads, change);
        g_array_append_vals(rows, &(Row){lead, rows->len, urgency_of(lead)}, 1);
    }
    UW_EACH (const UwStanding, standing, scan->standings)
        if (standing->change == NULL && (all || urgency_of(standing) < 12))
            g_array_append_vals(rows, &(Row){standing, 0, urgency_of(standing)}, 1);
    g_array_sort(rows, compare_rows);
    return rows;
}

static void tell(GString *line, unsigned count, const char *one, const char *many)
{
    if (count > 0)
        g_string_append_printf(line, "%s%u %s", line->len > 0 ? ", " : "", count,
                               count == 1 ? one : many);
}

void uw_show_scan_tally(const UwSession *session, const UwScan *scan)
{
    unsigned statuses[UW_STATUS_CURRENT + 1] = {0};
    unsigned direct = 0;
    unsigned retired = 0;
    unsigned fixes = 0;
    UW_EACH (const UwStanding, standing, scan->standings) {
        statuses[standing->status]++;
        direct += standing->dependency->direct;
        retired += standing->change == NULL && (standing->deprecated || standing->successor);
    }
    UW_EACH (const UwChange, change, scan->changes)
        fixes += change->kind == UW_CHANGE_SECURITY;
    g_autoptr(GString) line = g_string_new(NULL);
    tell(line, fixes, "security fix", "security fixes");
    tell(line, scan->changes->len - fixes, "upgrade", "upgrades");
    tell(line, statuses[UW_STATUS_VULNERABLE], "vulnerable with no fix", "vulnerable with no fix");
    tell(line, retired, "deprecated", "deprecated");
    tell(line, statuses[UW_STATUS_HELD], "held", "held");
    tell(line, statuses[UW_STATUS_UNCHECKED], "not checked", "not checked");
    bool complete = session->gaps->gaps->len == 0;
    if (scan->inventory->workspaces->len == 0 && complete) {
        uw_print(stdout, UW_STYLE_BOLD, "%s has no manifest that Upwright reads.\n",
                 session->folder);
        return;
    }
    uw_print(stdout, UW_STYLE_PLAIN, "%u direct and %u transitive dependencies: ", direct,
             scan->standings->len - direct);
    if (line->len > 0)
        uw_print(stdout, UW_STYLE_BOLD, "%s.", line->str);
    else if (complete && statuses[UW_STATUS_CURRENT] > 0)
        uw_print(stdout, UW_STYLE_GREEN, "up to date.");
    else
        uw_print(stdout, UW_STYLE_BOLD, "no change found.");
    uw_print(stdout, UW_STYLE_YELLOW, "%s\n", complete ? "" : " The scan is incomplete.");
}

static void show_next(const UwSession *session, const UwScan *scan)
{
    UW_EACH (const UwChange, change, scan->changes) {
        if (!uw_pipeline_check(change, NULL))
            continue;
        g_autofree char *one = uw_session_command(session, "fix", change->id);
        g_autofree char *all = uw_session_command(session, "run", NULL);
        uw_print(stdout, UW_STYLE_CYAN, "next:");
        uw_print(stdout, UW_STYLE_PLAIN, " %s\n", one);
        if (scan->changes->len > 1)
            uw_print(stdout, UW_STYLE_PLAIN, "  or: %s\n", all);
        return;
    }
}

void uw_show_scan(const UwSession *session, const UwScan *scan, const GPtrArray *impacts)
{
    for (unsigned i = 0; impacts != NULL && i < impacts->len; i++)
        uw_show_sites(session->tree, ((const UwImpact *)impacts->pdata[i])->sites);
    g_autoptr(UwTable) table =
        uw_table_new(UW_STRV("KIND", "PACKAGE", "IN USE", "TARGET", "AGE", "IMPACT", "WHERE"));
    const View view = {session, scan->inventory->workspaces->len > 1, table};
    g_autoptr(GArray) rows = list_rows(scan, session->arguments->all);
    for (unsigned i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        if (row->standing->change != NULL)
            add_change(&view, row->standing->change, uw_each_at(impacts, row->change),
                       row->standing);
        else
            add_standing(&view, row->standing);
    }
    uw_table_print(table);
    uw_show_scan_tally(session, scan);
    show_next(session, scan);
}

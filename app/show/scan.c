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

/* A change with the standings that it moves, or standings that no change moves and that read alike.
 */
typedef struct {
    GPtrArray *standings;    /* UwStanding; the first names the row */
    const UwAdvisory *worst; /* of any of them */
    const UwImpact *impact;
    int urgency; /* lowest first */
} Row;

enum {
    URGENCY_RETIRED = 10,
    URGENCY_HELD,
    URGENCY_NONE,
};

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

static void add_held(const View *view, const UwStanding *standing)
{
    const UwHeld *held = uw_standing_telling_hold(standing);
    if (held != NULL)
        uw_table_aside(view->table, UW_STYLE_DIM, "%s is held: %s", held->version, held->reason);
}

static void add_age(const View *view, const UwRelease *release)
{
    gint64 age = release != NULL ? uw_context_now(view->session->context) - release->published : 0;
    g_autofree char *text = release && release->published ? uw_clock_describe(MAX(age, 0)) : NULL;
    uw_table_cell(view->table, UW_STYLE_PLAIN, text);
}

/* The UwAdvisory that no change clears. The caller owns the list. */
static GPtrArray *list_unfixed(const UwStanding *standing)
{
    GPtrArray *unfixed = g_ptr_array_new();
    UW_EACH (UwAdvisory, advisory, standing->advisories)
        if (standing->change == NULL || !uw_advisories_hold(standing->change->advisories, advisory))
            g_ptr_array_add(unfixed, advisory);
    return unfixed;
}

/* What a change leaves open about the dependencies that it moves, or what stands without one. */
static void add_troubles(const View *view, const Row *row)
{
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (const UwStanding, standing, row->standings) {
        const char *name = standing->dependency->name;
        if (!g_hash_table_add(told, g_strjoin(" ", name, standing->current, NULL)))
            continue;
        g_autoptr(GPtrArray) unfixed = list_unfixed(standing);
        const char *why = standing->unchecked ? "fix unknown" : "no fix to take";
        g_autofree char *remark =
            standing == row->standings->pdata[0]
                ? g_strdup_printf(" (%s)", why)
                : g_strdup_printf(" in %s %s (%s)", name, standing->current, why);
        add_advisories(view, unfixed, remark);
        if (standing->deprecated != NULL)
            uw_table_aside(view->table, UW_STYLE_YELLOW, "%s %s: %s", name, standing->current,
                           standing->deprecated);
        if (standing->successor != NULL)
            uw_table_aside(view->table, UW_STYLE_YELLOW, "the successor of %s is %s", name,
                           standing->successor);
    }
}

static void add_where(const View *view, const Row *row)
{
    const UwDependency *first = ((const UwStanding *)row->standings->pdata[0])->dependency;
    g_autoptr(GHashTable) manifests = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwStanding, standing, row->standings)
        g_hash_table_add(manifests, standing->dependency->manifest);
    unsigned others = g_hash_table_size(manifests) - 1;
    g_autofree char *where = others > 0 ? g_strdup_printf("%s and %u more", first->manifest, others)
                                        : g_strdup(first->manifest);
    uw_table_cell(view->table, UW_STYLE_DIM,
                  view->several_workspaces || !first->direct ? where : NULL);
}

static void add_change(const View *view, const Row *row)
{
    const UwStanding *standing = row->standings->pdata[0];
    const UwChange *change = standing->change;
    const UwMove *lead = uw_change_lead(change);
    UwTable *table = view->table;
    uw_table_row(table);
    if (row->worst != NULL)
        uw_table_cell(table, style_for(row->worst->risk), label_for(row->worst));
    else if (change->breaking)
        uw_table_cell(table, UW_STYLE_CYAN, "breaking");
    else
        uw_table_cell(table, UW_STYLE_PLAIN, "routine");
    uw_table_cell(table, UW_STYLE_BOLD, lead->name);
    uw_table_cell(table, UW_STYLE_PLAIN, lead->from);
    uw_table_cell(table, UW_STYLE_GREEN, lead->to);
    add_age(view, lead->target);
    uw_table_cell(table, UW_STYLE_PLAIN,
                  row->impact ? uw_verdict_name(row->impact->verdict) : NULL);
    add_where(view, row);
    if (row->impact != NULL && row->impact->calls != UW_CALLS_UNKNOWN)
        uw_table_aside(table, row->impact->calls == UW_CALLS_FOUND ? UW_STYLE_RED : UW_STYLE_PLAIN,
                       "%s",
                       row->impact->calls == UW_CALLS_FOUND
                           ? "the code calls a flawed function"
                           : "the code calls no flawed function itself; its dependencies may");
    if (uw_move_new_name(lead) != NULL)
        uw_table_aside(table, UW_STYLE_PLAIN, "as %s", lead->target->name);
    UW_EACH (const UwMove, move, change->moves)
        if (move != lead)
            uw_table_aside(table, UW_STYLE_PLAIN, "with %s %s -> %s", move->name, move->from,
                           move->to);
    add_advisories(view, change->advisories, "");
    add_troubles(view, row);
    if (change->kind != UW_CHANGE_SECURITY)
        add_held(view, standing);
}

static void add_standing(const View *view, const Row *row)
{
    const UwStanding *standing = row->standings->pdata[0];
    const UwDependency *dependency = standing->dependency;
    UwTable *table = view->table;
    uw_table_row(table);
    uw_table_cell(table, row->worst != NULL ? style_for(row->worst->risk) : UW_STYLE_DIM,
                  row->worst != NULL                    ? label_for(row->worst)
                  : row->urgency == URGENCY_RETIRED     ? "deprecated"
                  : standing->status == UW_STATUS_LOCAL ? uw_origin_name(dependency->origin)
                                                        : uw_status_name(standing->status));
    uw_table_cell(table, UW_STYLE_BOLD, dependency->name);
    uw_table_cell(table, UW_STYLE_PLAIN, standing->current ? standing->current : dependency->range);
    for (int unused = 0; unused < 3; unused++)
        uw_table_cell(table, UW_STYLE_PLAIN, NULL);
    add_where(view, row);
    add_troubles(view, row);
    add_held(view, standing);
}

/* Of two rows of one risk, that with a fix comes first. */
static int urgency_of(const UwStanding *standing, const UwAdvisory *worst)
{
    const UwChange *change = standing->change;
    if (worst != NULL)
        return -2 * (int)worst->risk - (change != NULL && change->kind == UW_CHANGE_SECURITY);
    if (change != NULL)
        return change->priority;
    if (standing->deprecated != NULL || standing->successor != NULL)
        return URGENCY_RETIRED;
    return standing->status == UW_STATUS_HELD ? URGENCY_HELD : URGENCY_NONE;
}

static int compare_rows(const void *a, const void *b)
{
    return (*(const Row *const *)a)->urgency - (*(const Row *const *)b)->urgency;
}

static void free_row(void *data)
{
    Row *row = data;
    g_ptr_array_unref(row->standings);
    g_free(row);
}

/* Takes ownership of `key`. */
static Row *row_for(GPtrArray *rows, GHashTable *by_key, char *key)
{
    Row *row = g_hash_table_lookup(by_key, key);
    if (row == NULL)
        g_ptr_array_add(rows, row = g_memdup2(&(Row){g_ptr_array_sized_new(1)}, sizeof(Row)));
    g_hash_table_insert(by_key, key, row);
    return row;
}

static char *key_for(const UwStanding *standing)
{
    if (standing->change != NULL)
        return g_strdup(standing->change->id);
    const UwDependency *dependency = standing->dependency;
    const char *version = standing->current != NULL ? standing->current : dependency->range;
    const UwHeld *held = uw_standing_telling_hold(standing);
    return g_strjoin("\n", dependency->workspace->ecosystem->name, dependency->name,
                     uw_origin_name(dependency->origin), uw_status_name(standing->status),
                     version != NULL ? version : "", held != NULL ? held->reason : NULL, NULL);
}

static GPtrArray *list_rows(const UwScan *scan, const GPtrArray *impacts, bool all)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < scan->changes->len; i++)
        row_for(rows, by_key, g_strdup(((const UwChange *)scan->changes->pdata[i])->id))->impact =
            uw_each_at(impacts, i);
    UW_EACH (UwStanding, standing, scan->standings) {
        const UwAdvisory *worst = uw_each_at(standing->advisories, 0);
        if (!all && urgency_of(standing, worst) == URGENCY_NONE)
            continue;
        Row *row = row_for(rows, by_key, key_for(standing));
        bool leads =
            standing->change != NULL &&
            standing->dependency == uw_change_lead(standing->change)->dependencies->pdata[0];
        g_ptr_array_insert(row->standings, leads ? 0 : -1, standing);
        if (worst != NULL && (row->worst == NULL || worst->risk > row->worst->risk))
            row->worst = worst;
        row->urgency = urgency_of(row->standings->pdata[0], row->worst);
    }
    g_ptr_array_sort(rows, compare_rows);
    return rows;
}

static bool stays_vulnerable(const Row *row)
{
    UW_EACH (const UwStanding, standing, row->standings) {
        g_autoptr(GPtrArray) unfixed = list_unfixed(standing);
        if (unfixed->len > 0)
            return true;
    }
    return false;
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
    unsigned vulnerable = 0;
    unsigned held = 0;
    UW_EACH (const UwStanding, standing, scan->standings) {
        statuses[standing->status]++;
        direct += standing->dependency->direct;
    }
    g_autoptr(GPtrArray) rows = list_rows(scan, NULL, false);
    UW_EACH (const Row, row, rows) {
        vulnerable += stays_vulnerable(row);
        retired += row->urgency == URGENCY_RETIRED;
        held += row->urgency == URGENCY_HELD;
    }
    UW_EACH (const UwChange, change, scan->changes)
        fixes += change->kind == UW_CHANGE_SECURITY;
    g_autoptr(GString) line = g_string_new(NULL);
    tell(line, fixes, "security fix", "security fixes");
    tell(line, scan->changes->len - fixes, "upgrade", "upgrades");
    tell(line, vulnerable, "vulnerable with no fix", "vulnerable with no fix");
    tell(line, retired, "deprecated", "deprecated");
    tell(line, held, "held", "held");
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
    for (unsigned i = 0; impacts != NULL && i < impacts->len; i++) {
        uw_show_calls(impacts->pdata[i]);
        uw_show_sites(session->tree, ((const UwImpact *)impacts->pdata[i])->sites);
    }
    g_autoptr(UwTable) table =
        uw_table_new(UW_STRV("KIND", "PACKAGE", "IN USE", "TARGET", "AGE", "IMPACT", "WHERE"));
    const View view = {session, scan->inventory->workspaces->len > 1, table};
    g_autoptr(GPtrArray) rows = list_rows(scan, impacts, session->arguments->all);
    UW_EACH (const Row, row, rows)
        (((const UwStanding *)row->standings->pdata[0])->change ? add_change : add_standing)(&view,
                                                                                             row);
    uw_table_print(table);
    uw_show_scan_tally(session, scan);
    show_next(session, scan);
}

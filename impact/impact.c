#include "core/base/interrupt.h"
#include "core/base/terminal.h"
#include "core/document.h"
#include "impact/calls.h"
#include "impact/carriers.h"
#include "impact/pair.h"
#include "impact/plan.h"
#include "impact/verdict.h"

#include <string.h>

static int compare_sites(const void *left, const void *right)
{
    const UwSite *a = *(const UwSite *const *)left, *b = *(const UwSite *const *)right;
    int order = strcmp(a->file, b->file);
    order = order != 0 ? order : (a->span.start > b->span.start) - (a->span.start < b->span.start);
    order = order != 0 ? order : strcmp(a->message, b->message);
    return order != 0 ? order : a->is_indirect - b->is_indirect;
}

/* Sorts the sites. Two searches reach the same line through a package and its types, or through two
 * versions. */
static void drop_repeats(GPtrArray *sites)
{
    g_autoptr(GHashTable) leads = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) repeats = uw_sites_new();
    size_t kept = 0;
    g_ptr_array_sort(sites, compare_sites);
    for (size_t i = 0; i < sites->len; i++) {
        UwSite *site = g_steal_pointer(&sites->pdata[i]);
        bool repeats_last = kept > 0 && compare_sites(&sites->pdata[kept - 1], &site) == 0;
        g_hash_table_insert(leads, site, repeats_last ? sites->pdata[kept - 1] : site);
        if (repeats_last && ((UwSite *)sites->pdata[kept - 1])->declined == NULL)
            ((UwSite *)sites->pdata[kept - 1])->declined = g_steal_pointer(&site->declined);
        if (repeats_last)
            g_ptr_array_add(repeats, site);
        else
            sites->pdata[kept++] = site;
    }
    sites->len = kept;
    UW_EACH (UwSite, site, sites)
        site->follows = g_hash_table_lookup(leads, site->follows);
}

static void free_finding(void *data)
{
    UwFinding *finding = data;
    g_ptr_array_unref(finding->sites);
    g_ptr_array_unref(finding->calls);
    uw_gaps_free(finding->unread);
    uw_gaps_free(finding->doubts);
    g_free(finding);
}

static void search_ecosystem(const UwSearch *common, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) searches = uw_searches_plan(common, findings);
    const UwLanguageOps *language = common->ecosystem->language;
    UW_EACH (const UwSearch, search, searches) {
        if (searches->len > 1)
            uw_progress("Comparing %s", search->move->name);
        UwFinding *finding = search->finding;
        bool was_used = finding->is_used;
        finding->is_used = false;
        uw_code_report_to(search->code, finding->unread);
        uw_search_run(search);
        if (finding->sites->len == 0)
            uw_carriers_check(search);
        if (!finding->is_used && search->is_direct && language->declares_globals != NULL &&
            language->declares_globals(search->move->name))
            uw_gaps_add(finding->doubts, search->move->name,
                        "code can use it without an import, and such uses are not searched");
        finding->is_used |= was_used;
    }
}

static UwCalls judge_calls(const UwImpact *impact, const UwFinding *finding)
{
    bool is_narrowed = finding->change->advisories->len > 0;
    UW_EACH (const UwAdvisory, advisory, finding->change->advisories)
        is_narrowed &= uw_advisory_names_symbols(advisory) && advisory->risk != UW_RISK_MALICIOUS;
    if (impact->call_sites->len > 0)
        return UW_CALLS_FOUND;
    return is_narrowed && finding->unread->gaps->len + finding->doubts->gaps->len == 0
               ? UW_CALLS_NONE
               : UW_CALLS_UNKNOWN;
}

static UwImpact *conclude(const UwFinding *finding, UwImpactUse use, UwGaps *gaps)
{
    UwImpact *impact = g_new(UwImpact, 1);
    *impact = (UwImpact){.sites = g_ptr_array_new(),
                         .places = g_ptr_array_ref(finding->sites),
                         .call_sites = g_ptr_array_ref(finding->calls)};
    if (finding->change->ecosystem->language == NULL)
        uw_gaps_add(finding->doubts, uw_change_lead(finding->change)->name,
                    "Upwright does not read the code that uses %s packages",
                    finding->change->ecosystem->name);
    drop_repeats(impact->places);
    drop_repeats(impact->call_sites);
    UW_EACH (UwSite, site, impact->places)
        if (!site->is_indirect)
            g_ptr_array_add(impact->sites, site);
    impact->is_complete = finding->unread->gaps->len + finding->doubts->gaps->len == 0;
    impact->verdict = uw_verdict_judge(impact->sites, impact->is_complete, finding->is_used);
    impact->calls = judge_calls(impact, finding);
    uw_gaps_merge(gaps, finding->unread);
    /* Beside sites, doubts only say where else to look. */
    bool decisive = use == UW_IMPACT_AS_ANSWER && impact->sites->len == 0;
    UW_EACH (const UwRemark, doubt, finding->doubts->gaps)
        (decisive ? uw_gaps_add : uw_gaps_note)(gaps, doubt->source, "%s", doubt->reason);
    return impact;
}

GPtrArray *uw_impacts_find(UwContext *context, UwTree *tree, const UwConfig *config,
                           const UwInventory *inventory, const GPtrArray *changes, UwImpactUse use,
                           UwGaps *gaps, GError **error)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(free_finding);
    g_autoptr(GPtrArray) ecosystems = g_ptr_array_new();
    UW_EACH (const UwChange, change, changes) {
        UwFinding finding = {change, uw_sites_new(), uw_sites_new(), uw_gaps_new(), uw_gaps_new()};
        g_ptr_array_add(findings, g_memdup2(&finding, sizeof finding));
        if (change->ecosystem->language != NULL &&
            !g_ptr_array_find(ecosystems, change->ecosystem, NULL))
            g_ptr_array_add(ecosystems, (void *)change->ecosystem);
    }
    UW_EACH (const UwEcosystem, ecosystem, ecosystems) {
        g_autoptr(UwCode) code = uw_code_open(tree, config, ecosystem->language);
        search_ecosystem(&(UwSearch){context, ecosystem, inventory, code}, findings);
    }
    if (!uw_interrupt_check(error))
        return NULL;
    GPtrArray *impacts = g_ptr_array_new_with_free_func((GDestroyNotify)uw_impact_free);
    UW_EACH (const UwFinding, finding, findings)
        g_ptr_array_add(impacts, conclude(finding, use, gaps));
    return impacts;
}

UwImpact *uw_impact_find(UwContext *context, UwTree *tree, const UwConfig *config,
                         const UwInventory *inventory, const UwChange *change, UwImpactUse use,
                         UwGaps *gaps, GError **error)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    g_ptr_array_add(changes, (void *)change);
    g_autoptr(GPtrArray) impacts =
        uw_impacts_find(context, tree, config, inventory, changes, use, gaps, error);
    return impacts != NULL ? g_ptr_array_steal_index(impacts, 0) : NULL;
}

json_t *uw_impact_document(const UwImpact *impact, const UwChange *change)
{
    json_t *document = json_pack("{ss so}", "verdict", uw_verdict_name(impact->verdict), "sites",
                                 uw_document_sites(impact->sites));
    if (change->advisories->len == 0)
        return document;
    json_t *calls = json_array();
    UW_EACH (const UwSite, site, impact->call_sites)
        json_array_append_new(
            calls, json_pack("{so so si si so}", "advisory", uw_json_string(site->rule), "file",
                             uw_json_string(site->file), "line", site->position.line, "column",
                             site->position.column, "symbol", uw_json_string(site->symbol)));
    json_object_set_new(document, "called",
                        impact->calls == UW_CALLS_UNKNOWN
                            ? json_null()
                            : json_boolean(impact->calls == UW_CALLS_FOUND));
    json_object_set_new(document, "calls", calls);
    return document;
}

GPtrArray *uw_impact_differences(UwContext *context, const UwInventory *inventory,
                                 const UwChange *change, UwGaps *gaps)
{
    GPtrArray *sites = uw_sites_new();
    const UwMove *move = uw_change_lead(change);
    const UwDependency *dependency = uw_each_at(move->dependencies, 0);
    UwFinding finding = {change, .unread = gaps};
    const UwSearch search = {context,    change->ecosystem,
                             inventory,  NULL,
                             move,       move->from,
                             move->name, dependency != NULL ? dependency->sources : NULL,
                             &finding,   .dependency = dependency};
    g_autoptr(UwPair) pair = uw_pair_new(&search);
    g_autoptr(GArray) differences = g_array_new(false, false, sizeof(UwDifference));
    if (change->ecosystem->language == NULL)
        uw_gaps_add(gaps, move->name, "Upwright does not read %s packages",
                    change->ecosystem->name);
    else if (uw_pair_read(pair, UW_STRV("*")))
        uw_diff_everything(&pair->diff, differences, gaps);
    for (size_t i = 0; i < differences->len; i++) {
        const UwDifference *difference = &g_array_index(differences, UwDifference, i);
        uw_rule_add_site(difference->rule, sites, difference->module);
    }
    drop_repeats(sites);
    return sites;
}

void uw_impact_free(UwImpact *impact)
{
    if (impact == NULL)
        return;
    g_ptr_array_unref(impact->sites);
    g_ptr_array_unref(impact->places);
    g_ptr_array_unref(impact->call_sites);
    g_free(impact);
}

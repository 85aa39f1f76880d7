#include "core/base/interrupt.h"
#include "impact/pair.h"
#include "impact/verdict.h"

#include <string.h>

typedef struct {
    UwSearch search; /* what all searches share */
    GPtrArray *sites;
    UwGaps *doubts;
    bool is_used;
} Finding;

static char *import_name(const UwLanguageOps *language, const UwDependency *dependency)
{
    const char *name = dependency->alias != NULL ? dependency->alias : dependency->name;
    return language->import_name != NULL ? language->import_name(name) : g_strdup(name);
}

/* The version that a dependency of the move is at, where they differ. */
static const char *version_of(const UwMove *move, const UwDependency *dependency)
{
    UW_EACH (const UwDependency, other, move->dependencies)
        if (dependency->version != NULL && g_strcmp0(other->version, move->from) == 0)
            return dependency->version;
    return move->from;
}

/* The files whose nearest declaration of `name`, if there is one, is a dependency that moves from
 * `from`. A workspace that keeps another version is not hit. */
static GPtrArray *governed_paths(const UwSearch *search, const char *name, const char *from)
{
    const UwMove *move = search->move;
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (UwDependency, dependency, search->inventory->dependencies) {
        if (!dependency->direct || dependency->workspace->ecosystem != search->ecosystem)
            continue;
        bool moves = g_ptr_array_find(move->dependencies, dependency, NULL);
        if (!moves && (dependency->follows || strcmp(dependency->name, move->name) != 0))
            continue;
        g_autofree char *own = import_name(search->ecosystem->language, dependency);
        if (strcmp(own, name) == 0 && !g_hash_table_lookup(folders, dependency->workspace->path))
            g_hash_table_insert(
                folders, dependency->workspace->path,
                GINT_TO_POINTER(moves && g_strcmp0(version_of(move, dependency), from) == 0));
    }
    GPtrArray *paths = g_ptr_array_new();
    UW_EACH (char, path, search->code->paths) {
        g_autofree char *folder = g_strdup(path);
        while (!g_hash_table_contains(folders, folder) && strcmp(folder, ".") != 0) {
            g_autofree char *below = folder;
            folder = g_path_get_dirname(below);
        }
        if (move->dependencies->len == 0 || !g_hash_table_contains(folders, folder) ||
            g_hash_table_lookup(folders, folder))
            g_ptr_array_add(paths, path);
    }
    return paths;
}

static void search_once(Finding *finding, const UwDependency *dependency, GHashTable *done)
{
    UwSearch search = finding->search;
    const UwLanguageOps *language = search.ecosystem->language;
    g_autofree char *name = import_name(language, dependency);
    search.import_name = name;
    search.from = version_of(search.move, dependency);
    search.sources = dependency->sources;
    if (!g_hash_table_add(done, g_strconcat(name, " ", search.from, NULL)))
        return;
    g_autoptr(GPtrArray) paths = governed_paths(&search, name, search.from);
    search.paths = paths;
    bool is_used = uw_search_run(&search, finding->sites, finding->doubts);
    if (!is_used && dependency->direct && language->declares_globals != NULL &&
        language->declares_globals(search.move->name))
        uw_gaps_add(finding->doubts, search.move->name,
                    "code can use it without an import, and such uses are not searched");
    finding->is_used |= is_used;
}

static void search_move(Finding *finding, const UwMove *move)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    finding->search.move = move;
    UW_EACH (const UwDependency, dependency, move->dependencies)
        search_once(finding, dependency, done);
    if (move->dependencies->len == 0)
        search_once(finding, &(UwDependency){.name = move->name}, done);
}

static int compare_sites(const void *left, const void *right)
{
    const UwSite *a = *(const UwSite *const *)left, *b = *(const UwSite *const *)right;
    int order = strcmp(a->file, b->file);
    order = order != 0 ? order : (a->span.start > b->span.start) - (a->span.start < b->span.start);
    order = order != 0 ? order : strcmp(a->message, b->message);
    return order != 0 ? order : a->is_indirect - b->is_indirect;
}

/* Two searches reach the same line through a package and its types, or through two versions. */
static void drop_repeats(GPtrArray *sites)
{
    g_autoptr(GHashTable) leads = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) repeats = uw_sites_new();
    size_t kept = 0;
    for (size_t i = 0; i < sites->len; i++) {
        UwSite *site = g_steal_pointer(&sites->pdata[i]);
        bool repeats_last = kept > 0 && compare_sites(&sites->pdata[kept - 1], &site) == 0;
        g_hash_table_insert(leads, site, repeats_last ? sites->pdata[kept - 1] : site);
        if (repeats_last)
            g_ptr_array_add(repeats, site);
        else
            sites->pdata[kept++] = site;
    }
    sites->len = kept;
    UW_EACH (UwSite, site, sites)
        site->follows = g_hash_table_lookup(leads, site->follows);
}

UwImpact *uw_impact_find(UwContext *context, UwTree *tree, const UwConfig *config,
                         const UwInventory *inventory, const UwChange *change, UwImpactUse use,
                         UwGaps *gaps, GError **error)
{
    g_autoptr(UwImpact) impact = g_new(UwImpact, 1);
    *impact = (UwImpact){.sites = g_ptr_array_new(), .places = uw_sites_new()};
    g_autoptr(UwGaps) unread = uw_gaps_new();
    g_autoptr(UwGaps) doubts = uw_gaps_new();
    const UwLanguageOps *language = change->ecosystem->language;
    g_autoptr(UwCode) code = language != NULL ? uw_code_open(tree, config, language, unread) : NULL;
    Finding finding = {{context, change->ecosystem, inventory, code}, impact->places, doubts};
    UW_EACH (const UwMove, move, code != NULL ? change->moves : NULL)
        search_move(&finding, move);
    if (code == NULL)
        uw_gaps_add(doubts, uw_change_lead(change)->name,
                    "Upwright does not read the code that uses %s packages",
                    change->ecosystem->name);
    if (!uw_interrupt_check(error))
        return NULL;
    g_ptr_array_sort(impact->places, compare_sites);
    drop_repeats(impact->places);
    UW_EACH (UwSite, site, impact->places)
        if (!site->is_indirect)
            g_ptr_array_add(impact->sites, site);
    impact->verdict = uw_verdict_judge(impact->sites, unread->gaps->len + doubts->gaps->len == 0,
                                       finding.is_used);
    uw_gaps_merge(gaps, unread);
    /* Beside sites, doubts only say where else to look. */
    bool decisive = use == UW_IMPACT_AS_ANSWER && impact->sites->len == 0;
    UW_EACH (const UwRemark, doubt, doubts->gaps)
        (decisive ? uw_gaps_add : uw_gaps_note)(gaps, doubt->source, "%s", doubt->reason);
    return g_steal_pointer(&impact);
}

GPtrArray *uw_impact_differences(UwContext *context, const UwInventory *inventory,
                                 const UwChange *change, UwGaps *gaps)
{
    GPtrArray *sites = uw_sites_new();
    const UwMove *move = uw_change_lead(change);
    const UwDependency *dependency = uw_each_at(move->dependencies, 0);
    const UwSearch search = {
        context, change->ecosystem, inventory,  NULL,
        move,    move->from,        move->name, dependency != NULL ? dependency->sources : NULL};
    g_autoptr(UwPair) pair = uw_pair_new(&search, gaps);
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
    g_ptr_array_sort(sites, compare_sites);
    drop_repeats(sites);
    return sites;
}

void uw_impact_free(UwImpact *impact)
{
    if (impact == NULL)
        return;
    g_ptr_array_unref(impact->sites);
    g_ptr_array_unref(impact->places);
    g_free(impact);
}

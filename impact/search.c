#include "impact/search.h"

#include "core/base/interrupt.h"
#include "core/base/path.h"
#include "core/checks.h"
#include "core/words.h"
#include "impact/calls.h"
#include "impact/names.h"
#include "impact/noted.h"
#include "impact/pair.h"
#include "impact/review.h"
#include "impact/spread.h"
#include "impact/words.h"

#include <stdlib.h>
#include <string.h>

#define DOUBTS_PER_FILE 3
#define TERM_LIMIT 40000000 /* of all walks: a few minutes */

static bool names_package(const char *specifier, const char *name)
{
    return name != NULL && (strcmp(specifier, name) == 0 || uw_path_below(name, specifier) != NULL);
}

/* The specifiers that lead neither to a file nor to a dependency from a registry. */
static GPtrArray *find_aliases(const UwSearch *search)
{
    g_autoptr(GHashTable) packages = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwDependency, dependency, search->inventory->dependencies)
        if (dependency->origin == UW_ORIGIN_REGISTRY && dependency->direct)
            g_hash_table_add(packages,
                             dependency->alias != NULL ? dependency->alias : dependency->name);
    GPtrArray *aliases = g_ptr_array_new();
    g_autoptr(GList) specifiers = g_hash_table_get_keys(search->code->unresolved);
    for (const GList *each = specifiers; each != NULL; each = each->next) {
        g_autofree char *start = g_strdup(each->data);
        for (char *slash = NULL;
             !g_hash_table_contains(packages, start) && (slash = strrchr(start, '/')) != NULL;)
            *slash = '\0';
        if (!g_hash_table_contains(packages, start))
            g_ptr_array_add(aliases, each->data);
    }
    return aliases;
}

/* Whether nothing but tests imports the file, as is usual for a library's entry. */
static bool is_entry(const UwSearch *search, const char *path)
{
    UW_EACH (const char, importer,
             uw_code_importers(search->code, uw_code_unit(search->code, path)))
        if (strcmp(importer, path) != 0 &&
            search->ecosystem->checks->role(importer) != UW_ROLE_TEST)
            return false;
    return true;
}

/* A file may also be imported by an alias, as a workspace's package, or by the project's users. */
static void check_unseen_importers(UwSpread *run, UwReview *review)
{
    const UwSearch *search = run->search;
    g_autoptr(GPtrArray) aliases =
        g_hash_table_size(run->holders) > 0 ? find_aliases(search) : NULL;
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autoptr(GHashTable) published = g_hash_table_new(NULL, NULL);
    UW_EACH (const UwWorkspace, workspace, search->inventory->workspaces) {
        bool is_imported = false;
        UW_EACH (const char, alias, aliases)
            is_imported |= names_package(alias, workspace->name);
        if (is_imported)
            g_ptr_array_add(folders, workspace->path);
    }
    UW_EACH (const UwGraph, graph, run->flow->graphs) {
        if (!g_hash_table_contains(run->holders, graph))
            continue;
        bool is_imported = false;
        UW_EACH (const char, folder, folders)
            is_imported |= uw_path_below(folder, graph->path) != NULL;
        UW_EACH (const char, alias, run->language->may_load != NULL ? aliases : NULL)
            is_imported |= run->language->may_load(alias, graph->path);
        if (is_imported)
            uw_review_escape(review, graph->exports);
        else if (is_entry(search, graph->path))
            uw_review_publish(review, graph->exports, published);
    }
}

static void start_imports(UwSpread *run, UwDiff *diff)
{
    UW_EACH (UwImported, import, run->imports) {
        if (import->key == NULL) {
            import->step.doubt =
                uw_diff_say(diff, "a module is loaded by a computed name, and the file names `%s`",
                            diff->import_name);
            continue;
        }
        import->step = uw_diff_module(diff, import->key, import->term->name);
        if (import->term->flags & UW_TERM_GUESSED)
            import->step =
                (UwEffect){import->step.value,
                           .doubt = import->step.rule != NULL ? import->step.rule->message : NULL};
        if (import->term->flags & UW_TERM_TENTATIVE && import->step.is_absent)
            import->step.doubt = NULL; /* another package has it */
        import->step = uw_review_guard(diff, import->term, import->step);
        uw_flow_give(run->flow, import->term, import->step.value);
    }
}

static const UwLines *lines_of(const UwSearch *search, GHashTable *cache, const char *path)
{
    if (!g_hash_table_contains(cache, path)) {
        g_autoptr(GBytes) text = uw_tree_read(search->code->tree, path, UW_SOURCE_LIMIT, NULL);
        text = text != NULL ? text : g_bytes_new("", 0);
        g_hash_table_insert(cache, (void *)path, uw_lines_new(text));
    }
    return g_hash_table_lookup(cache, path);
}

static void place_sites(const UwSearch *search, GHashTable *lines, const GPtrArray *sites)
{
    UW_EACH (UwSite, site, sites)
        if (site->position.line == 0)
            site->position =
                uw_lines_position(lines_of(search, lines, site->file), site->span.start);
}

/* What generated code uses is mended by generating it again, but for the paths that it imports. */
static void doubt_generated(const UwSearch *search, GPtrArray *sites)
{
    size_t kept = 0;
    for (size_t i = 0; i < sites->len; i++) {
        UwSite *site = sites->pdata[i];
        if (site->is_import || !g_hash_table_contains(search->code->generated, site->file)) {
            sites->pdata[i] = sites->pdata[kept];
            sites->pdata[kept++] = site;
        } else if (site->severity != UW_SEVERITY_DEPRECATED && !site->is_indirect) {
            uw_gaps_add(search->finding->doubts, site->file,
                        "it may have to be generated again, as %s", site->message);
        }
    }
    g_ptr_array_set_size(sites, (int)kept);
}

static void report(const UwSearch *search, const UwReview *review)
{
    UwGaps *doubts = search->finding->doubts;
    g_autoptr(GHashTable) lines =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)uw_lines_free);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    doubt_generated(search, review->sites);
    place_sites(search, lines, review->sites);
    place_sites(search, lines, search->finding->calls);
    UW_EACH (const UwDoubt, doubt, review->doubts) {
        const UwGraph *graph = doubt->term->graph;
        if (!g_hash_table_add(said, g_strconcat(graph->path, ":", doubt->reason, NULL)))
            continue;
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, graph)) + 1;
        g_hash_table_insert(counts, (void *)graph, GUINT_TO_POINTER(count));
        unsigned line =
            uw_lines_position(lines_of(search, lines, graph->path), doubt->term->span.start).line;
        if (count <= DOUBTS_PER_FILE)
            uw_gaps_add(doubts, graph->path, "line %u: %s", line, doubt->reason);
        else
            uw_gaps_add(doubts, graph->path, "further uses of `%s` cannot be judged",
                        search->move->name);
    }
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Reads the modules that a walk imports, unless an earlier walk has. `keys` gathers them. */
static bool read_modules(const UwSpread *run, UwPair **pair, GHashTable *keys)
{
    unsigned known = g_hash_table_size(keys);
    UW_EACH (const UwImported, import, run->imports)
        if (import->key != NULL)
            g_hash_table_add(keys, g_strdup(import->key));
    if (run->language->matches_names)
        g_hash_table_add(keys, g_strdup(UW_MODULE_OWNERS));
    if (run->language->compares_words)
        g_hash_table_add(keys, g_strdup(UW_MODULE_WORDS));
    if (*pair != NULL && g_hash_table_size(keys) == known)
        return true;
    unsigned count = 0;
    g_autofree const char **sorted = (const char **)g_hash_table_get_keys_as_array(keys, &count);
    qsort(sorted, count, sizeof *sorted, compare_keys);
    uw_pair_free(*pair);
    *pair = uw_pair_new(run->search);
    return uw_pair_read(*pair, sorted);
}

static void walk(UwSpread *run, UwPair *pair)
{
    UwDiff *diff = &pair->diff;
    const UwSearch *search = run->search;
    run->flow->diff = diff;
    diff->spelt = run->language->spells_members ? uw_code_words(search->code) : NULL;
    start_imports(run, diff);
    diff->between = pair->between;
    uw_spread_follow(run);
    diff->between = NULL;
    g_autoptr(UwNames) names = run->language->matches_names ? uw_names_new(run) : NULL;
    if (run->slices->overflowed)
        return;
    uw_flow_settle(run->flow);
    g_autoptr(UwReview) review = uw_review_new(run->flow, search->code, search->finding->sites);
    UW_EACH (const UwImported, import, run->imports)
        uw_review_step(review, import->term, import->step, UW_RESOLVED_IMPORT);
    uw_review_flow(review);
    uw_words_review(review);
    if (names != NULL)
        uw_names_review(names, review);
    uw_noted_review(review, pair->notes->mentions);
    check_unseen_importers(run, review);
    UW_EACH (const UwAdvisory, advisory, search->finding->change->advisories)
        uw_calls_find(run->flow, advisory, search->finding->calls);
    report(search, review);
}

void uw_search_run(const UwSearch *search)
{
    const UwLanguageOps *language = search->ecosystem->language;
    bool needs_no_import = uw_each_at(search->governed, 0) != NULL;
    g_auto(UwSlices) slices = uw_slices_new();
    g_autoptr(UwPair) pair = NULL;
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (bool goes_on = search->paths->len > 0 || needs_no_import;
         goes_on && uw_interrupt_check(NULL); goes_on = uw_slices_advance(&slices)) {
        if (slices.all_terms > TERM_LIMIT) {
            uw_gaps_add(
                search->finding->unread, search->move->name,
                "too much code uses it to search it all; leave some out with `ignorePaths`");
            return;
        }
        g_autoptr(UwFlow) flow = uw_flow_new(language);
        g_auto(UwSpread) run = {search, language, flow, &slices};
        uw_spread_start(&run);
        if (slices.overflowed || (run.imports->len == 0 && !needs_no_import))
            continue;
        search->finding->is_used |= run.imports->len > 0;
        if (!read_modules(&run, &pair, keys))
            return;
        walk(&run, pair);
    }
}

UwArchiveQuery uw_search_query(const UwSearch *search)
{
    return (UwArchiveQuery){search->context, search->inventory, search->move->name,
                            search->dependency};
}

const UwRelease *uw_search_installed(const UwSearch *search)
{
    const UwMove *move = search->move;
    const UwRelease *release =
        search->from != NULL ? uw_registry_find(search->ecosystem, move->package, search->from)
                             : NULL;
    if (release == NULL)
        uw_gaps_add(search->finding->unread, move->name,
                    "the registry has no version %s to compare with; name one with --from",
                    search->from != NULL ? search->from : "in use");
    return release;
}

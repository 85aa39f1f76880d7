#include "impact/search.h"

#include "core/base/path.h"
#include "core/checks.h"
#include "impact/linker.h"
#include "impact/release.h"
#include "impact/review.h"
#include "impact/spread.h"

#include <string.h>

#define DOUBTS_PER_FILE 3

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

/* Reads both releases alike: by their declarations only if both have them. */
static bool read_releases(UwSpread *run, UwReleaseApi *apis, UwDiff *diff)
{
    const UwSearch *search = run->search;
    g_autoptr(GHashTable) unique = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    UW_EACH (const UwImported, import, run->imports)
        if (import->key != NULL && g_hash_table_add(unique, import->key))
            g_ptr_array_add(keys, import->key);
    uw_strings_sort(keys);
    g_ptr_array_add(keys, NULL);
    UwSurfaceRequest request = {.modules = (const char *const *)keys->pdata};
    for (bool again = true; again; request.ignore_declarations = true) {
        uw_release_api_clear(&apis[0]);
        uw_release_api_clear(&apis[1]);
        uw_releases_read(search->context, search->ecosystem, &request, apis, 2);
        for (size_t i = 0; i < 2; i++) {
            g_autofree char *release =
                g_strconcat(search->move->name, "@", apis[i].release->version, NULL);
            if (apis[i].error != NULL)
                uw_gaps_add_error(search->code->gaps, release, apis[i].error);
        }
        if (apis[0].surface == NULL || apis[1].surface == NULL)
            return false;
        again = false;
        diff->is_same_text = true;
        UW_EACH (const char, key, keys) {
            const UwMember *old = uw_surface_module(apis[0].surface, key),
                           *new = uw_surface_module(apis[1].surface, key);
            if (old == NULL || new == NULL)
                continue;
            again |= (old->flags ^ new->flags) & UW_MEMBER_DECLARED && !request.ignore_declarations;
            diff->is_same_text &=
                old->flags & new->flags &UW_MEMBER_DECLARED &&strcmp(old->file, new->file) == 0;
        }
    }
    diff->old = apis[0].surface;
    diff->new = apis[1].surface;
    diff->renames = apis[1].renames;
    return true;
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

static void report(const UwSearch *search, const UwReview *review, UwGaps *doubts)
{
    g_autoptr(GHashTable) lines =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)uw_lines_free);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (UwSite, site, review->sites)
        if (site->position.line == 0)
            site->position =
                uw_lines_position(lines_of(search, lines, site->file), site->span.start);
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

/* NULL, with a gap, if the registry does not have it. */
static const UwRelease *find_installed(const UwSearch *search)
{
    const UwMove *move = search->move;
    const UwRelease *release =
        search->from != NULL ? uw_registry_find(search->ecosystem, move->package, search->from)
                             : NULL;
    if (release == NULL)
        uw_gaps_add(search->code->gaps, move->name,
                    "the registry has no version %s to compare with; name one with --from",
                    search->from != NULL ? search->from : "in use");
    return release;
}

static void compare(UwSpread *run, UwDiff *diff, GPtrArray *sites, UwGaps *doubts)
{
    const UwSearch *search = run->search;
    const UwMove *move = search->move;
    g_autofree char *target = g_strconcat(move->name, "@", move->to, NULL);
    UwReleaseApi apis[] = {{find_installed(search)}, {move->target, target}};
    if (apis[0].release != NULL && read_releases(run, apis, diff)) {
        start_imports(run, diff);
        uw_spread_follow(run);
        uw_flow_settle(run->flow);
        g_autoptr(UwReview) review = uw_review_new(run->flow, sites);
        UW_EACH (const UwImported, import, run->imports)
            uw_review_step(review, import->term, import->step, UW_RESOLVED_IMPORT);
        uw_review_flow(review);
        check_unseen_importers(run, review);
        report(search, review, doubts);
    }
    uw_release_api_clear(&apis[0]);
    uw_release_api_clear(&apis[1]);
}

/* The names that code imports the package by; NULL, with a gap, if they cannot be had. */
static GPtrArray *read_names(const UwSearch *search)
{
    if (search->ecosystem->language->read_names == NULL) {
        GPtrArray *names = uw_strings_new();
        g_ptr_array_add(names, g_strdup(search->import_name));
        return names;
    }
    UwReleaseApi api = {find_installed(search)};
    if (api.release != NULL)
        uw_releases_read(search->context, search->ecosystem,
                         &(UwSurfaceRequest){.modules = (const char *const[]){NULL}}, &api, 1);
    g_autofree char *release = g_strconcat(search->move->name, "@", search->from, NULL);
    if (api.error != NULL)
        uw_gaps_add_error(search->code->gaps, release, api.error);
    GPtrArray *names = g_steal_pointer(&api.names);
    uw_release_api_clear(&api);
    return names;
}

bool uw_search_run(const UwSearch *search, GPtrArray *sites, UwGaps *doubts)
{
    g_autoptr(GPtrArray) names = search->paths->len > 0 ? read_names(search) : NULL;
    if (names == NULL || names->len == 0)
        return false;
    g_autoptr(UwLinker) linker =
        uw_linker_new(search->context, search->ecosystem, search->inventory, search->sources);
    g_autoptr(UwViewer) viewer = uw_viewer_new(uw_linker_link, linker);
    g_auto(UwDiff) diff = {search->ecosystem, search->move->name, names->pdata[0],
                           search->from,      search->move->to,   .viewer = viewer};
    uw_diff_init(&diff);
    g_autoptr(UwFlow) flow = uw_flow_new(&diff);
    g_auto(UwSpread) run = {search, search->ecosystem->language, names, flow};
    uw_spread_start(&run);
    if (run.imports->len > 0)
        compare(&run, &diff, sites, doubts);
    return run.imports->len > 0;
}

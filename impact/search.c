#include "impact/search.h"

#include "core/base/interrupt.h"
#include "core/base/path.h"
#include "core/checks.h"
#include "impact/linker.h"
#include "impact/release.h"
#include "impact/review.h"

#include <string.h>

#define DOUBTS_PER_FILE 3
#define TERM_LIMIT 8000000 /* about 2 GiB, or half a million lines of dense code */

typedef struct {
    UwTerm *term;
    char *key; /* of a module of the package, or the path of a file; NULL if it is computed */
    UwEffect step;
} Import;

typedef struct {
    const UwSearch *search;
    const UwLanguageOps *language;
    UwFlow *flow;
    GHashTable *graphs;  /* each path that was tried, to its UwGraph or to NULL */
    GPtrArray *imports;  /* Import, of the package */
    GPtrArray *waiting;  /* Import, of files that are not loaded */
    GHashTable *holders; /* the graphs whose exports hold something of the package's */
    size_t terms;
} Run;

static void free_import(void *data)
{
    g_free(((Import *)data)->key);
    g_free(data);
}

static void add_import(GPtrArray *imports, UwTerm *term, char *key)
{
    g_ptr_array_add(imports, g_memdup2(&(Import){term, key}, sizeof(Import)));
}

/* Whether a string other than an import's could be, or start, a specifier of the package. */
static bool spells_package(const Run *run, const UwGraph *graph)
{
    UW_EACH (const UwTerm, term, graph->terms)
        if (term->kind == UW_TERM_LITERAL && term->detail != NULL &&
            g_str_has_prefix(term->detail, run->search->import_name))
            return true;
    return false;
}

/* `name` is the package's where the file's own imports of it count. */
static void load(Run *run, const char *path, const char *name)
{
    if (g_hash_table_contains(run->graphs, path))
        return;
    if (run->terms > TERM_LIMIT) {
        uw_gaps_add(run->search->code->gaps, run->search->move->name,
                    "too much code uses it to search it all; leave some out with `ignorePaths`");
        return;
    }
    UwGraph *graph = uw_code_lower(run->search->code, path, name);
    if (graph != NULL || name == NULL)
        g_hash_table_insert(run->graphs, g_strdup(path), graph);
    if (graph == NULL)
        return;
    run->terms += graph->terms->len;
    uw_flow_add_graph(run->flow, graph);
    bool may_compute = name != NULL && spells_package(run, graph);
    UW_EACH (UwTerm, term, graph->terms) {
        if (term->kind != UW_TERM_IMPORT)
            continue;
        const UwImport import = {run->search->code->tree, path, term->name, term->detail};
        char *key =
            name != NULL && term->name != NULL ? run->language->module_key(&import, name) : NULL;
        bool is_guess = false;
        if (key != NULL || (may_compute && term->name == NULL))
            add_import(run->imports, term, key);
        else if (term->name != NULL && !(term->flags & UW_TERM_GUESSED) &&
                 (key = run->language->local_file(&import, &is_guess)) != NULL)
            add_import(run->waiting, term, key);
        term->flags |= is_guess ? UW_TERM_UNKNOWN : 0;
    }
}

static void connect_files(Run *run)
{
    for (size_t i = run->waiting->len; i-- > 0;) {
        const Import *import = run->waiting->pdata[i];
        const UwGraph *graph = g_hash_table_lookup(run->graphs, import->key);
        if (graph != NULL) {
            uw_flow_connect(run->flow, graph->exports, import->term);
            g_ptr_array_remove_index_fast(run->waiting, i);
        }
    }
    uw_flow_run(run->flow);
}

/* The import that a callee such as `helpers.run` starts from, or NULL. */
static const UwTerm *import_behind(const UwTerm *term)
{
    for (unsigned steps = 0; term != NULL && term->kind != UW_TERM_IMPORT && steps < 8; steps++)
        term = term->kind == UW_TERM_MEMBER                           ? term->of
               : term->kind == UW_TERM_NAME && term->variable != NULL ? term->variable->stored
                                                                      : NULL;
    return term;
}

/* Adds the files whose functions are handed something of the package's. */
static void want_callees(Run *run, GHashTable *barren, GPtrArray *wanted)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    UW_EACH (const Import, import, run->waiting)
        g_hash_table_insert(files, import->term, import->key);
    UW_EACH (const UwGraph, graph, run->flow->graphs) {
        UW_EACH (const UwTerm, call, graph->terms) {
            const UwTerm *import = call->kind == UW_TERM_CALL ? import_behind(call->of) : NULL;
            UW_EACH (const UwTerm, argument,
                     g_hash_table_contains(files, import) ? call->parts : NULL) {
                if (g_hash_table_contains(files, import) && uw_flow_holds(argument, barren)) {
                    g_ptr_array_add(wanted, g_strdup(g_hash_table_lookup(files, import)));
                    g_hash_table_remove(files, import);
                }
            }
        }
    }
}

/* Loads further files for as long as the package's values lead into them. */
static void spread(Run *run)
{
    for (unsigned known = 0; known < run->flow->graphs->len && uw_interrupt_check(NULL);) {
        known = run->flow->graphs->len;
        connect_files(run);
        g_autoptr(GPtrArray) wanted = uw_strings_new();
        g_autoptr(GHashTable) barren = g_hash_table_new(NULL, NULL);
        UW_EACH (UwGraph, graph, run->flow->graphs) {
            if (g_hash_table_contains(run->holders, graph) ||
                !uw_flow_holds(graph->exports, barren))
                continue;
            g_hash_table_add(run->holders, graph);
            UW_EACH (const char, path, uw_code_importers(run->search->code, graph->path))
                g_ptr_array_add(wanted, g_strdup(path));
        }
        want_callees(run, barren, wanted);
        UW_EACH (const char, path, wanted)
            load(run, path, NULL);
    }
}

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
    UW_EACH (const char, importer, uw_code_importers(search->code, path))
        if (search->ecosystem->checks->role(importer) != UW_ROLE_TEST)
            return false;
    return true;
}

/* A file may also be imported by an alias, as a workspace's package, or by the project's users. */
static void check_unseen_importers(Run *run, UwReview *review)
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
        UW_EACH (const char, alias, aliases)
            is_imported |= run->language->may_load(alias, graph->path);
        if (is_imported)
            uw_review_escape(review, graph->exports);
        else if (is_entry(search, graph->path))
            uw_review_publish(review, graph->exports, published);
    }
}

/* Reads both releases alike: by their declarations only if both have them. */
static bool read_releases(Run *run, UwReleaseApi *apis, UwDiff *diff)
{
    const UwSearch *search = run->search;
    g_autoptr(GHashTable) unique = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    UW_EACH (const Import, import, run->imports)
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

static void start_imports(Run *run, UwDiff *diff)
{
    UW_EACH (Import, import, run->imports) {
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
                        search->import_name);
    }
}

static void compare(Run *run, UwDiff *diff, GPtrArray *sites, UwGaps *doubts)
{
    const UwSearch *search = run->search;
    const UwMove *move = search->move;
    g_autofree char *target = g_strconcat(move->name, "@", move->to, NULL);
    UwReleaseApi apis[] = {{search->from != NULL
                                ? uw_registry_find(search->ecosystem, move->package, search->from)
                                : NULL},
                           {move->target, target}};
    if (apis[0].release == NULL) {
        uw_gaps_add(search->code->gaps, move->name,
                    "the registry has no version %s to compare with; name one with --from",
                    search->from != NULL ? search->from : "in use");
    } else if (read_releases(run, apis, diff)) {
        start_imports(run, diff);
        spread(run);
        uw_flow_settle(run->flow);
        g_autoptr(UwReview) review = uw_review_new(run->flow, sites);
        UW_EACH (const Import, import, run->imports)
            uw_review_step(review, import->term, import->step, UW_RESOLVED_IMPORT);
        uw_review_flow(review);
        check_unseen_importers(run, review);
        report(search, review, doubts);
    }
    uw_release_api_clear(&apis[0]);
    uw_release_api_clear(&apis[1]);
}

bool uw_search_run(const UwSearch *search, GPtrArray *sites, UwGaps *doubts)
{
    g_autoptr(UwLinker) linker =
        uw_linker_new(search->context, search->ecosystem, search->inventory, search->sources);
    g_autoptr(UwViewer) viewer = uw_viewer_new(uw_linker_link, linker);
    g_auto(UwDiff) diff = {search->ecosystem, search->move->name, search->import_name,
                           search->from,      search->move->to,   .viewer = viewer};
    uw_diff_init(&diff);
    g_autoptr(UwFlow) flow = uw_flow_new(&diff);
    g_autoptr(GHashTable) graphs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) imports = g_ptr_array_new_with_free_func(free_import);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new_with_free_func(free_import);
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    Run run = {search, search->ecosystem->language, flow, graphs, imports, waiting, holders};
    for (size_t i = 0; i < search->paths->len && uw_interrupt_check(NULL); i++)
        load(&run, search->paths->pdata[i], search->import_name);
    uw_flow_run(flow);
    /* A function of the repository's own that is called `require` imports nothing. */
    for (size_t i = imports->len; i-- > 0;)
        if (uw_flow_locals(((const Import *)imports->pdata[i])->term->of) != NULL)
            g_ptr_array_remove_index_fast(imports, i);
    if (imports->len > 0)
        compare(&run, &diff, sites, doubts);
    return imports->len > 0;
}

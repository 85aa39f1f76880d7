#include "impact/plan.h"

#include "core/base/interrupt.h"
#include "impact/release.h"

#include <string.h>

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

/* Those of the paths whose nearest declaration of the name, if there is one, is a dependency that
 * moves from that version. A workspace that keeps another version is not hit. */
static GPtrArray *governed_paths(const UwSearch *search, const GPtrArray *all)
{
    const char *name = search->import_name, *from = search->from;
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
    UW_EACH (char, path, all) {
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

static void free_search(void *data)
{
    UwSearch *search = data;
    g_free(search->import_name);
    g_clear_pointer(&search->names, g_ptr_array_unref);
    g_ptr_array_unref(search->paths);
    g_clear_pointer(&search->governed, g_ptr_array_unref);
    g_free(search);
}

static void add_search(GPtrArray *searches, UwSearch search, const UwDependency *dependency,
                       GHashTable *done)
{
    g_autofree char *name = import_name(search.ecosystem->language, dependency);
    search.from = version_of(search.move, dependency);
    if (!g_hash_table_add(done, g_strconcat(name, " ", search.from, NULL)))
        return;
    search.import_name = g_steal_pointer(&name);
    search.sources = dependency->sources;
    search.dependency = dependency->workspace != NULL ? dependency : NULL;
    search.is_direct = dependency->direct;
    search.paths = g_ptr_array_new();
    g_ptr_array_add(searches, g_memdup2(&search, sizeof search));
}

static void add_move(GPtrArray *searches, UwSearch search)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (const UwDependency, dependency, search.move->dependencies)
        add_search(searches, search, dependency, done);
    if (search.move->dependencies->len == 0)
        add_search(searches, search, &(UwDependency){.name = search.move->name}, done);
}

/* From the installed releases, where only they tell. */
static void read_names(const UwSearch *common, const GPtrArray *searches)
{
    g_autofree UwReleaseApi *apis = g_new0(UwReleaseApi, searches->len + 1);
    g_autoptr(GPtrArray) asking = g_ptr_array_new();
    UW_EACH (UwSearch, search, searches) {
        const UwLanguageOps *language = common->ecosystem->language;
        g_autofree char *plain =
            language->import_name != NULL ? language->import_name(search->move->name) : NULL;
        if (language->read_names == NULL ||
            (plain != NULL && strcmp(plain, search->import_name) != 0)) {
            search->names = uw_strings_new();
            g_ptr_array_add(search->names, g_strdup(search->import_name));
        } else if (common->code->paths->len > 0 &&
                   (apis[asking->len].release = uw_search_installed(search)) != NULL) {
            apis[asking->len].query = uw_search_query(search);
            g_ptr_array_add(asking, search);
        }
    }
    const UwSurfaceRequest request = {.modules = (const char *const[]){NULL}};
    uw_releases_read(common->context, common->ecosystem, &request, apis, asking->len);
    for (size_t i = 0; i < asking->len; i++) {
        UwSearch *search = asking->pdata[i];
        g_autofree char *release = g_strconcat(search->move->name, "@", search->from, NULL);
        if (apis[i].error != NULL)
            uw_gaps_add_error(search->finding->unread, release, apis[i].error);
        else if (search->is_direct && uw_each_at(apis[i].names, 0) == NULL)
            uw_gaps_add(search->finding->doubts, release,
                        "it holds no module, so what code uses it by is not known");
        search->names = g_steal_pointer(&apis[i].names);
        if (search->names != NULL && common->ecosystem->language->import_name != NULL)
            uw_strings_add_once(search->names, search->import_name);
        uw_release_api_clear(&apis[i]);
    }
}

static void find_importers(UwCode *code, const GPtrArray *searches)
{
    for (size_t i = 0; i < code->paths->len && uw_interrupt_check(NULL); i++) {
        bool is_source = false;
        g_autoptr(GBytes) text = uw_code_read(code, code->paths->pdata[i], &is_source);
        /* One that cannot be read is every search's gap. */
        UW_EACH (UwSearch, search, is_source ? searches : NULL)
            if (uw_each_at(search->names, 0) != NULL &&
                (text == NULL || uw_code_mentions(code, text, search->names)))
                g_ptr_array_add(search->paths, code->paths->pdata[i]);
    }
}

GPtrArray *uw_searches_plan(const UwSearch *common, const GPtrArray *findings)
{
    GPtrArray *searches = g_ptr_array_new_with_free_func(free_search);
    UwSearch search = *common;
    UW_EACH (UwFinding, finding, findings) {
        search.finding = finding;
        UW_EACH (const UwMove, move,
                 finding->change->ecosystem == common->ecosystem ? finding->change->moves : NULL) {
            search.move = move;
            add_move(searches, search);
        }
    }
    read_names(common, searches);
    find_importers(common->code, searches);
    g_autoptr(GPtrArray) releases = g_ptr_array_new();
    UW_EACH (UwSearch, each, searches) {
        if (each->ecosystem->language->matches_names && each->names != NULL)
            each->governed = governed_paths(each, each->code->paths);
        if (each->paths->len == 0)
            continue;
        g_autoptr(GPtrArray) all = each->paths;
        each->paths = governed_paths(each, all);
        const UwRelease *installed =
            each->paths->len > 0 && each->from != NULL
                ? uw_registry_find(each->ecosystem, each->move->package, each->from)
                : NULL;
        if (installed != NULL) {
            g_ptr_array_add(releases, (void *)installed);
            g_ptr_array_add(releases, (void *)each->move->target);
        }
    }
    if (releases->len > 2)
        uw_releases_download(common->context, releases);
    return searches;
}

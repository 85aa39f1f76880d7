#include "ecosystems/go/read.h"

#include "core/base/path.h"
#include "ecosystems/go/modfile.h"
#include "ecosystems/go/module.h"
#include "ecosystems/go/project.h"
#include "ecosystems/go/settings.h"

#include <string.h>

typedef struct {
    const UwGoReplace *replace;
    const char *file;
} Replacement;

/* The modules that are built together: a go.work's, or one alone. Borrows from their files. */
typedef struct {
    char *root;
    GHashTable *members;      /* go.mod paths */
    GHashTable *names;        /* their module paths */
    GHashTable *replacements; /* "PATH" or "PATH VERSION" to Replacement */
    GHashTable *overridden;   /* the paths that go.work replaces */
    GHashTable *exclusions;   /* path to a list of versions */
} Build;

typedef struct {
    const UwReading *reading;
    const UwGoSettings *settings;
    GHashTable *files;  /* path to UwGoModFile, for those that could be read */
    GHashTable *builds; /* go.work path to Build */
} Reader;

extern const UwEcosystem uw_ecosystem_go;

static bool is_below_folder_named(const char *path, const char *name)
{
    for (const char *at = strstr(path, name); at != NULL; at = strstr(at + 1, name))
        if (at == path || at[-1] == '/')
            return true;
    return false;
}

bool uw_go_is_manifest(const char *path)
{
    const char *name = uw_path_name(path);
    return (strcmp(name, "go.mod") == 0 || strcmp(name, "go.work") == 0) &&
           !is_below_folder_named(path, "testdata/") && !is_below_folder_named(path, "vendor/");
}

/* Borrowed from the reader. NULL, with a gap, if the file cannot be read at all. */
static const UwGoModFile *load(Reader *reader, const char *path)
{
    UwGoModFile *file = g_hash_table_lookup(reader->files, path);
    if (file != NULL)
        return file;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_tree_read(reader->reading->tree, path, UW_MANIFEST_LIMIT, &error);
    if (text == NULL) {
        uw_gaps_add_error(reader->reading->gaps, path, error);
        return NULL;
    }
    file = uw_go_mod_file_read(text);
    if (file->problem != NULL)
        uw_gaps_add(reader->reading->gaps, path, "%s; correct the file, as `go mod tidy` will ask",
                    file->problem);
    g_hash_table_insert(reader->files, g_strdup(path), file);
    return file;
}

static Build *build_new(const char *manifest)
{
    Build *build = g_new(Build, 1);
    *build = (Build){
        .root = g_path_get_dirname(manifest),
        .members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .names = g_hash_table_new(g_str_hash, g_str_equal),
        .replacements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .overridden = g_hash_table_new(g_str_hash, g_str_equal),
        .exclusions =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    return build;
}

static void build_free(Build *build)
{
    g_free(build->root);
    g_hash_table_unref(build->members);
    g_hash_table_unref(build->names);
    g_hash_table_unref(build->replacements);
    g_hash_table_unref(build->overridden);
    g_hash_table_unref(build->exclusions);
    g_free(build);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

static char *replacement_key(const UwGoModule *module)
{
    return g_strjoin(" ", module->path, module->version, NULL);
}

static void add_replacements(Build *build, const UwGoModFile *file, const char *path)
{
    UW_EACH (const UwGoReplace, replace, file->replacements) {
        Replacement replacement = {replace, path};
        if (!g_hash_table_contains(build->overridden, replace->old.path))
            g_hash_table_insert(build->replacements, replacement_key(&replace->old),
                                g_memdup2(&replacement, sizeof replacement));
    }
}

static void add_member(Build *build, const UwGoModFile *file, const char *manifest)
{
    if (g_hash_table_contains(build->members, manifest))
        return;
    char *kept = g_strdup(manifest);
    g_hash_table_add(build->members, kept);
    if (file->module != NULL)
        g_hash_table_add(build->names, (char *)file->module);
    add_replacements(build, file, kept);
    UW_EACH (const UwGoModule, excluded, file->exclusions) {
        GPtrArray *versions = g_hash_table_lookup(build->exclusions, excluded->path);
        if (versions == NULL) {
            versions = uw_strings_new();
            g_hash_table_insert(build->exclusions, (char *)excluded->path, versions);
        }
        g_ptr_array_add(versions, g_strdup(excluded->version));
    }
}

static void read_work(Reader *reader, const char *path)
{
    const UwGoModFile *work = load(reader, path);
    if (work == NULL)
        return;
    Build *build = build_new(path);
    g_hash_table_insert(reader->builds, (char *)path, build);
    add_replacements(build, work, path);
    UW_EACH (const UwGoReplace, replace, work->replacements)
        g_hash_table_add(build->overridden, (char *)replace->old.path);
    UW_EACH (const char, use, work->uses) {
        g_autofree char *relative = g_strconcat(use, "/go.mod", NULL);
        g_autofree char *manifest = uw_path_join(build->root, relative);
        if (manifest == NULL || !uw_tree_has(reader->reading->tree, manifest)) {
            uw_gaps_add(reader->reading->gaps, path,
                        "`use %s` names no module in this repository, so what that module needs "
                        "was not read; scan a folder that holds it",
                        use);
            continue;
        }
        const UwGoModFile *member = load(reader, manifest);
        if (member != NULL)
            add_member(build, member, manifest);
    }
}

/* That of the nearest go.work, if it uses the module. */
static const Build *find_build(const Reader *reader, const char *manifest)
{
    g_autofree char *folder = g_path_get_dirname(manifest);
    while (folder != NULL) {
        g_autofree char *path = uw_path_join(folder, "go.work");
        const Build *build = g_hash_table_lookup(reader->builds, path);
        if (build != NULL)
            return g_hash_table_contains(build->members, manifest) ? build : NULL;
        char *parent = uw_path_join(folder, "..");
        g_free(folder);
        folder = parent;
    }
    return NULL;
}

static const Replacement *find_replacement(const Build *build, const UwGoModule *module)
{
    g_autofree char *key = replacement_key(module);
    const Replacement *exact = g_hash_table_lookup(build->replacements, key);
    return exact != NULL ? exact : g_hash_table_lookup(build->replacements, module->path);
}

static void set_from_proxy(const Reader *reader, const Build *build, UwDependency *dependency,
                           const char *version)
{
    const UwGoSettings *settings = reader->settings;
    if (uw_go_version_is_canonical(version))
        dependency->version = g_strdup(version);
    else
        uw_gaps_add(reader->reading->gaps, dependency->place.path,
                    "%s is required at `%s`, which is not a full version; run `go mod tidy`",
                    dependency->name, version);
    GPtrArray *excluded = g_hash_table_lookup(build->exclusions, dependency->name);
    dependency->excluded = excluded != NULL ? g_ptr_array_ref(excluded) : NULL;
    dependency->is_private = uw_go_settings_is_private(settings, dependency->name);
    const char *why = uw_go_settings_why_unproxied(settings, dependency->name);
    dependency->sources = g_ptr_array_ref(why == NULL ? settings->proxies : settings->none);
    if (why != NULL && dependency->direct)
        uw_gaps_note(reader->reading->gaps, dependency->name,
                     "%s, and Upwright does not ask version control", why);
}

/* The UwGoRequire that provide a `tool`, which the go command marks as indirect although the
 * project chose them. The longest path wins. */
static GHashTable *find_tools(const UwGoModFile *file)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (UwGoRequire, require, file->requirements)
        g_hash_table_insert(by_path, (char *)require->module.path, require);
    GHashTable *tools = g_hash_table_new(NULL, NULL);
    UW_EACH (const char, tool, file->tools) {
        g_autofree char *path = g_strdup(uw_go_path_is_valid(tool) ? tool : "");
        while (!g_hash_table_contains(by_path, path) && strchr(path, '/') != NULL)
            *strrchr(path, '/') = '\0';
        g_hash_table_add(tools, g_hash_table_lookup(by_path, path));
    }
    return tools;
}

static void add_requirement(const Reader *reader, const Build *build, const UwWorkspace *workspace,
                            const UwGoRequire *require, const char *file, bool is_tool)
{
    const UwGoModule *module = &require->module;
    UwDependency *dependency =
        uw_inventory_add_dependency(reader->reading->inventory, workspace, module->path);
    dependency->direct = !require->indirect || is_tool;
    dependency->section = g_intern_static_string(require->indirect && is_tool ? "tool" : "require");
    dependency->range = g_strdup(module->version);
    dependency->place = (UwPlace){g_strdup(file), module->span};

    const Replacement *replacement = find_replacement(build, module);
    const UwGoModule *used = replacement != NULL ? &replacement->replace->new : module;
    bool is_member = g_hash_table_contains(build->names, module->path) &&
                     g_strcmp0(module->path, workspace->name) != 0;
    if (is_member || used->version == NULL) {
        dependency->origin = is_member ? UW_ORIGIN_WORKSPACE : UW_ORIGIN_PATH;
        return;
    }
    if (replacement != NULL) {
        if (strcmp(used->path, module->path) != 0)
            dependency->alias = g_strdup(module->path);
        uw_set_string(&dependency->name, used->path);
        uw_set_string(&dependency->range, used->version);
        uw_set_string(&dependency->place.path, replacement->file);
        dependency->place.span = used->span;
        dependency->follows = dependency->direct;
    }
    set_from_proxy(reader, build, dependency, used->version);
}

/* What the go command has listed for a module whose go.mod does not say it all. */
static bool add_listed(Reader *reader, const Build *build, const UwWorkspace *workspace,
                       const UwGoModFile *file)
{
    g_autofree char *path = uw_path_join(build->root, UW_GO_LISTING);
    const UwGoModFile *listing =
        uw_tree_has(reader->reading->tree, path) ? load(reader, path) : NULL;
    if (listing == NULL)
        return false;
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (const UwGoRequire, require, file->requirements)
        g_hash_table_add(named, replacement_key(&require->module));
    UW_EACH (const UwGoRequire, require, listing->requirements)
        if (g_hash_table_add(named, replacement_key(&require->module)))
            add_requirement(reader, build, workspace, require, path, false);
    return true;
}

static UwWorkspace *add_workspace(const Reader *reader, const char *manifest)
{
    UwWorkspace *workspace =
        uw_inventory_add_workspace(reader->reading->inventory, &uw_ecosystem_go, manifest);
    workspace->manager = "go";
    workspace->sources = g_ptr_array_ref(reader->settings->proxies);
    return workspace;
}

/* Where no module lies beside a go.work, that file stands for the folder in which Go runs. */
static void add_top(const Reader *reader, const char *path)
{
    const Build *build = g_hash_table_lookup(reader->builds, path);
    g_autofree char *beside = build != NULL ? uw_path_join(build->root, "go.mod") : NULL;
    if (build != NULL && !uw_tree_has(reader->reading->tree, beside))
        add_workspace(reader, path)->lists_transitive = true;
}

static void read_module(Reader *reader, const char *manifest)
{
    const UwGoModFile *file = load(reader, manifest);
    if (file == NULL)
        return;
    g_autoptr(Build) alone = NULL;
    const Build *build = find_build(reader, manifest);
    if (build == NULL) {
        build = alone = build_new(manifest);
        add_member(alone, file, manifest);
    }
    UwWorkspace *workspace = add_workspace(reader, manifest);
    uw_set_string(&workspace->root, build->root);
    workspace->name = g_strdup(file->module);
    workspace->floor = g_strdup(file->go);
    g_autofree char *sums = uw_path_join(workspace->path, "go.sum");
    if (uw_tree_has(reader->reading->tree, sums))
        workspace->lockfile = g_steal_pointer(&sums);
    g_autoptr(GHashTable) tools = find_tools(file);
    UW_EACH (const UwGoRequire, require, file->requirements)
        add_requirement(reader, build, workspace, require, manifest,
                        g_hash_table_contains(tools, require));
    workspace->lists_transitive =
        uw_go_lists_all(file) || add_listed(reader, build, workspace, file);
}

void uw_go_read(const UwReading *reading)
{
    g_autoptr(UwGoSettings) settings = uw_go_settings_load();
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)uw_go_mod_file_free);
    g_autoptr(GHashTable) builds =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)build_free);
    Reader reader = {reading, settings, files, builds};
    UW_EACH (const char, path, reading->paths)
        if (g_str_has_suffix(path, "go.work"))
            read_work(&reader, path);
    UW_EACH (const char, path, reading->paths)
        if (g_str_has_suffix(path, "go.mod"))
            read_module(&reader, path);
        else
            add_top(&reader, path);
}

#include "ecosystems/npm/projects.h"

#include "core/base/path.h"
#include "core/syntax/json.h"
#include "core/syntax/yaml.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

const char *const uw_npm_sections[] = {
    "dependencies", "devDependencies", "optionalDependencies", "peerDependencies", NULL,
};

typedef struct {
    UwTree *tree;
    UwGaps *gaps;
    GHashTable *listed;    /* the paths */
    GHashTable *by_folder; /* to UwNpmProject */
} Finder;

bool uw_npm_is_manifest(const char *path)
{
    const char *name = uw_path_name(path);
    return strcmp(name, "package.json") == 0 || strcmp(name, "pnpm-workspace.yaml") == 0 ||
           uw_npm_lock_format(name) != NULL;
}

const UwNode *uw_npm_file_root(const UwNpmFile *file)
{
    return file->document != NULL ? file->document->root : NULL;
}

static void clear_file(UwNpmFile *file)
{
    g_free(file->path);
    g_clear_pointer(&file->document, uw_document_free);
}

static void free_project(void *data)
{
    UwNpmProject *project = data;
    g_free(project->folder);
    clear_file(&project->manifest);
    clear_file(&project->shared);
    g_free(project->lockfile);
    g_clear_pointer(&project->lock, uw_npm_lock_free);
    uw_npm_globs_free(project->globs);
    g_ptr_array_unref(project->members);
    g_free(project);
}

static bool is_listed(const Finder *finder, const char *folder, const char *name)
{
    g_autofree char *path = uw_path_join(folder, name);
    return g_hash_table_contains(finder->listed, path);
}

static UwNpmFile read_file(const Finder *finder, const char *folder, const char *name,
                           UwDocument *(*parse)(GBytes *, GError **))
{
    g_autofree char *path = uw_path_join(folder, name);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_tree_read(finder->tree, path, UW_MANIFEST_LIMIT, &error);
    g_autoptr(UwDocument) document = text != NULL ? parse(text, &error) : NULL;
    if (document != NULL)
        return (UwNpmFile){g_steal_pointer(&path), g_steal_pointer(&document)};
    bool broken = !uw_error_is(error, UW_ERROR_MISSING) || is_listed(finder, folder, name);
    if (broken)
        uw_gaps_add_error(finder->gaps, path, error);
    return (UwNpmFile){.broken = broken};
}

static UwDocument *parse_manifest(GBytes *text, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read(text, error);
    if (document != NULL && !uw_node_is(document->root, UW_NODE_MAP))
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "it is not a JSON object");
    return g_steal_pointer(&document);
}

/* What `packageManager` or `devEngines` says; NULL if neither names a known one. */
static const char *declared_manager(const UwNode *manifest)
{
    const char *text = uw_node_get_text(manifest, "packageManager");
    if (text == NULL)
        text = uw_node_text(uw_node_at(manifest, "devEngines", "packageManager", "name"));
    if (text == NULL)
        return NULL;
    g_autofree char *name = g_strndup(text, strcspn(text, "@"));
    if (g_str_has_prefix(text, "yarn@") && g_ascii_strtoull(text + strlen("yarn@"), NULL, 10) > 1)
        return "yarn-berry";
    for (const UwNpmLockFormat *format = uw_npm_lock_formats; format->file != NULL; format++)
        if (strcmp(format->manager, name) == 0)
            return format->manager;
    return NULL;
}

static const UwNpmLockFormat *choose_lockfile(const Finder *finder, const char *folder,
                                              const char *manager)
{
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    const UwNpmLockFormat *chosen = NULL;
    for (const UwNpmLockFormat *format = uw_npm_lock_formats; format->file != NULL; format++) {
        if (!is_listed(finder, folder, format->file))
            continue;
        g_ptr_array_add(present, (void *)format);
        if (chosen == NULL && manager != NULL && g_str_has_prefix(manager, format->manager))
            chosen = format;
    }
    bool declared = chosen != NULL;
    if (!declared)
        chosen = uw_each_at(present, 0);
    UW_EACH (const UwNpmLockFormat, other, present) {
        g_autofree char *path = uw_path_join(folder, other->file);
        if (other == chosen)
            continue;
        /* With nothing to say which is in use, the unread one may be what gets installed. */
        if (declared || strcmp(other->manager, chosen->manager) == 0)
            uw_gaps_note(finder->gaps, path, "not read, as %s beside it is in use", chosen->file);
        else
            uw_gaps_add(finder->gaps, path,
                        "not read, as %s beside it was taken for the lockfile in use; delete one "
                        "of them, or set `packageManager` in package.json",
                        chosen->file);
    }
    return chosen;
}

static const char *manager_by_settings(const Finder *finder, const char *folder)
{
    static const char *const signs[][2] = {
        {"pnpm-workspace.yaml", "pnpm"},
        {".yarnrc.yml", "yarn-berry"},
        {"bunfig.toml", "bun"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *path = uw_path_join(folder, signs[i][0]);
        if (uw_tree_has(finder->tree, path))
            return signs[i][1];
    }
    return "npm";
}

static void read_lockfile(const Finder *finder, UwNpmProject *project)
{
    const char *declared = declared_manager(uw_npm_file_root(&project->manifest));
    const UwNpmLockFormat *format = choose_lockfile(finder, project->folder, declared);
    if (format == NULL) {
        project->manager = declared ? declared : manager_by_settings(finder, project->folder);
        return;
    }
    project->lockfile = uw_path_join(project->folder, format->file);
    project->lock = uw_npm_lock_read(finder->tree, project->lockfile, finder->gaps);
    project->manager = project->lock != NULL ? project->lock->manager : format->manager;
    /* Later versions of Yarn take over a lockfile of Yarn 1, or an empty one. */
    if (declared == NULL && (project->lock == NULL || project->lock->packages->len == 0))
        declared = manager_by_settings(finder, project->folder);
    if (strcmp(project->manager, "yarn") == 0 && g_strcmp0(declared, "yarn-berry") == 0)
        project->manager = declared;
}

static UwNpmProject *read_project(const Finder *finder, const char *folder)
{
    UwNpmProject *project = g_new(UwNpmProject, 1);
    *project = (UwNpmProject){.folder = g_strdup(folder), .members = g_ptr_array_new()};
    if (is_listed(finder, folder, "package.json"))
        project->manifest = read_file(finder, folder, "package.json", parse_manifest);
    read_lockfile(finder, project);
    const UwNode *patterns = uw_node_get(uw_npm_file_root(&project->manifest), "workspaces");
    if (strcmp(project->manager, "pnpm") == 0) {
        project->shared = read_file(finder, folder, "pnpm-workspace.yaml", uw_yaml_read);
        patterns = uw_npm_file_root(&project->shared);
    } else if (strcmp(project->manager, "yarn-berry") == 0) {
        project->shared = read_file(finder, folder, ".yarnrc.yml", uw_yaml_read);
    }
    project->globs = uw_npm_globs_new(
        uw_node_is(patterns, UW_NODE_MAP) ? uw_node_get(patterns, "packages") : patterns);
    return project;
}

static bool claims(const UwNpmProject *above, const UwNpmProject *project)
{
    const char *relative = uw_path_below(above->folder, project->folder);
    bool matched = uw_npm_globs_match(above->globs, relative);
    bool locked = above->lock != NULL && g_hash_table_contains(above->lock->projects, relative);
    if (project->lockfile == NULL)
        return matched || locked;
    /* Managers pass over a member's own lockfile, unless they are set to keep one for each. */
    return matched && above->lock != NULL && (locked || strcmp(above->manager, "yarn") == 0);
}

static UwNpmProject *find_top(const Finder *finder, UwNpmProject *project)
{
    g_autofree char *folder = g_strdup(project->folder);
    while (project->manifest.path != NULL && strcmp(folder, ".") != 0) {
        g_autofree char *below = g_steal_pointer(&folder);
        folder = g_path_get_dirname(below);
        const UwNpmProject *above = g_hash_table_lookup(finder->by_folder, folder);
        if (above != NULL && claims(above, project))
            return above->top;
    }
    return project;
}

/* The project that a path dependency names, if it has no lockfile or monorepo of its own. */
static UwNpmProject *link_target(const Finder *finder, const UwNpmProject *from, const char *spec)
{
    if (spec == NULL || uw_npm_spec_origin(spec) != UW_ORIGIN_PATH)
        return NULL;
    g_autofree char *folder = uw_path_join(from->folder, uw_npm_spec_path(spec));
    UwNpmProject *target = folder != NULL ? g_hash_table_lookup(finder->by_folder, folder) : NULL;
    bool alone = target != NULL && target->lockfile == NULL && target->members->len == 1 &&
                 target->members->pdata[0] == target;
    return alone && strcmp(folder, ".") != 0 && uw_path_below(from->top->folder, folder) ? target
                                                                                         : NULL;
}

/* What such a project needs is installed through the lockfile of the one that names it. */
static void adopt_links(const Finder *finder, UwNpmProject *top)
{
    UW_EACH (const UwNpmProject, member, top->members)
        for (const char *const *section = uw_npm_sections; *section != NULL; section++)
            UW_NODE_EACH (need, uw_node_get(uw_npm_file_root(&member->manifest), *section)) {
                UwNpmProject *target = link_target(finder, member, uw_node_text(need));
                if (target == NULL)
                    continue;
                g_ptr_array_set_size(target->members, 0);
                target->top = top;
                target->linked = true;
                g_ptr_array_add(top->members, target);
            }
}

static int parents_first(const void *left, const void *right)
{
    const char *a = (*(const UwNpmProject *const *)left)->folder;
    const char *b = (*(const UwNpmProject *const *)right)->folder;
    return strcmp(strcmp(a, ".") == 0 ? "" : a, strcmp(b, ".") == 0 ? "" : b);
}

GPtrArray *uw_npm_projects_find(UwTree *tree, const GPtrArray *paths, UwGaps *gaps)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_folder = g_hash_table_new(g_str_hash, g_str_equal);
    Finder finder = {tree, gaps, listed, by_folder};
    UW_EACH (char, path, paths)
        g_hash_table_add(listed, path);
    GPtrArray *projects = g_ptr_array_new_with_free_func(free_project);
    UW_EACH (const char, path, paths) {
        g_autofree char *folder = g_path_get_dirname(path);
        if (g_hash_table_contains(by_folder, folder))
            continue;
        UwNpmProject *project = read_project(&finder, folder);
        g_hash_table_insert(by_folder, project->folder, project);
        g_ptr_array_add(projects, project);
    }
    g_ptr_array_sort(projects, parents_first);
    UW_EACH (UwNpmProject, project, projects) {
        project->top = find_top(&finder, project);
        if (project->manifest.path != NULL)
            g_ptr_array_add(project->top->members, project);
    }
    UW_EACH (UwNpmProject, project, projects)
        if (project->lock != NULL)
            adopt_links(&finder, project);
    return projects;
}

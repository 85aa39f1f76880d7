#include "ecosystems/pypi/layout.h"

#include "core/base/path.h"
#include "ecosystems/pypi/formats.h"
#include "ecosystems/pypi/install.h"
#include "ecosystems/pypi/settings.h"

#include <string.h>

#define INCLUDE_LIMIT 256 /* of the files that one requirements file draws in */
#define HEADER_BYTES 200

typedef struct {
    UwPypiReader *reader;
    GPtrArray *found;     /* UwPypiProject, as are the values of the tables */
    GPtrArray *lists;     /* the requirements files among them */
    GHashTable *packages; /* by folder: those of a pyproject.toml, setup.cfg or setup.py */
    GHashTable *by_path;  /* all the others */
} Layout;

/* A folder's first that describes a package is its manifest. */
static const struct {
    const char *name;
    bool (*read)(UwPypiProject *project, const char *path);
} packaging_files[] = {
    {"pyproject.toml", uw_pypi_read_pyproject},
    {"setup.cfg", uw_pypi_read_setup_cfg},
    {"setup.py", uw_pypi_read_setup_py},
};

static bool is_packaging_file(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(packaging_files); i++)
        if (strcmp(name, packaging_files[i].name) == 0)
            return true;
    return false;
}

static bool is_list_name(const char *path)
{
    const char *ending = strrchr(uw_path_name(path), '.');
    if (ending == NULL || (g_ascii_strcasecmp(ending, ".txt") != 0 && strcmp(ending, ".in") != 0 &&
                           strcmp(ending, ".pip") != 0))
        return false;
    g_autofree char *lower = g_ascii_strdown(path, ending - path);
    g_autofree char *folder = g_path_get_dirname(lower);
    const char *name = uw_path_name(lower);
    g_auto(GStrv) words = g_strsplit_set(name, "-_.", -1);
    for (char **word = words; *word != NULL; word++)
        if (g_strv_contains(UW_STRV("apt", "deb", "rpm", "yum", "cmakelists", "readme"), *word))
            return false;
    /* An `.in` is also a build's template for another kind of file, as in constraints.h.in. */
    const char *inner = strrchr(name, '.');
    if (inner != NULL && g_strv_contains(UW_STRV(".h", ".c", ".sh", ".md", ".xml", ".txt"), inner))
        return false;
    return strstr(name, "requirements") != NULL ||
           g_strv_contains((const char **)words, "constraints") ||
           g_strv_contains((const char **)words, "reqs") ||
           g_strv_contains(UW_STRV("requirements", "reqs"), uw_path_name(folder));
}

/* A compiled file may have any name. Reading every text file would cost too much, so only those at
 * the top, and those beside an `.in`, are looked into. */
static bool may_be_compiled(const char *path)
{
    return g_str_has_suffix(path, ".in") || (g_str_has_suffix(path, ".txt") && !strchr(path, '/'));
}

/* NAME.txt for NAME.in or itself. The caller owns it. */
static char *output_of(const char *path)
{
    return g_strdup_printf("%.*s.txt", (int)(strrchr(path, '.') - path), path);
}

/* Whether NAME.txt, for NAME.in or itself, has a compiler's header. */
static bool is_compiled(UwTree *tree, const char *path)
{
    g_autofree char *output = output_of(path);
    g_autoptr(GBytes) text = uw_tree_read(tree, output, UW_MIB, NULL);
    size_t size = 0;
    const char *data = text != NULL ? g_bytes_get_data(text, &size) : NULL;
    g_autofree char *head = g_strndup(data, MIN(size, HEADER_BYTES));
    return head != NULL && uw_pypi_compiler_named(head) != NULL;
}

bool uw_pypi_is_list(UwTree *tree, const char *path)
{
    return is_list_name(path) || (may_be_compiled(path) && is_compiled(tree, path));
}

char *uw_pypi_folder_of_list(UwTree *tree, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    bool is_part =
        g_strv_contains(UW_STRV("requirements", "reqs", "test", "tests"), uw_path_name(folder));
    for (size_t i = 0; is_part && i < G_N_ELEMENTS(packaging_files); i++) {
        g_autofree char *manifest = uw_path_join(folder, packaging_files[i].name);
        is_part = !uw_tree_has(tree, manifest);
    }
    return is_part ? g_path_get_dirname(folder) : g_steal_pointer(&folder);
}

static bool is_installed_copy(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (char **part = parts; *part != NULL; part++)
        if (g_strv_contains(UW_STRV("site-packages", "dist-packages", "__pypackages__", ".venv",
                                    ".tox", ".nox", ".eggs"),
                            *part))
            return true;
    return false;
}

bool uw_pypi_is_manifest(const char *path)
{
    const char *name = uw_path_name(path);
    return (is_packaging_file(name) || strcmp(name, "Pipfile") == 0 ||
            uw_pypi_lockfile_manager(name) != NULL || is_list_name(path) ||
            may_be_compiled(path)) &&
           !is_installed_copy(path);
}

static void read_package(Layout *layout, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_hash_table_contains(layout->packages, folder))
        return;
    UwPypiProject *project = uw_pypi_project_new(layout->reader, path);
    const char *manifest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(packaging_files); i++) {
        const char *file = uw_pypi_find_file(layout->reader, folder, packaging_files[i].name);
        if (file != NULL && packaging_files[i].read(project, file) && manifest == NULL)
            manifest = file;
    }
    g_hash_table_insert(layout->packages, (void *)project->root, manifest ? project : NULL);
    if (manifest != NULL) {
        project->manifest = manifest;
        g_ptr_array_add(layout->found, project);
    }
}

static UwPypiProject *add_file(Layout *layout, const char *path)
{
    UwPypiProject *project = uw_pypi_project_new(layout->reader, path);
    g_hash_table_insert(layout->by_path, (void *)project->manifest, project);
    g_ptr_array_add(layout->found, project);
    return project;
}

/* `installed` is false for a file that is only known as another's constraints. */
static UwPypiProject *read_list(Layout *layout, const char *path, bool installed)
{
    UwPypiProject *list = g_hash_table_lookup(layout->by_path, path);
    if (list == NULL) {
        list = add_file(layout, path);
        g_autofree char *folder = uw_pypi_folder_of_list(layout->reader->reading->tree, path);
        list->root = uw_pypi_keep(layout->reader, folder);
        list->only_constrains = true;
        g_ptr_array_add(layout->lists, list);
        uw_pypi_read_requirements(list);
    }
    list->only_constrains = list->only_constrains && !installed;
    return list;
}

static void read_if_compiled(Layout *layout, const char *path)
{
    g_autofree char *output = output_of(path);
    if (is_compiled(layout->reader->reading->tree, path)) {
        read_list(layout, path, true);
        read_list(layout, output, true);
    }
}

static void read_files(Layout *layout)
{
    UW_EACH (const char, path, layout->reader->reading->paths) {
        const char *name = uw_path_name(path);
        if (is_packaging_file(name))
            read_package(layout, path);
        else if (strcmp(name, "Pipfile") == 0)
            uw_pypi_read_pipfile(add_file(layout, path), path);
        else if (uw_pypi_lockfile_manager(name) != NULL)
            uw_pypi_read_lockfile(add_file(layout, path));
        else if (is_list_name(path))
            read_list(layout, path, strcasestr(name, "constraints") == NULL);
        else if (may_be_compiled(path))
            read_if_compiled(layout, path);
    }
    UW_EACH (const char, path, layout->reader->list_paths)
        read_list(layout, path, true);
    UW_EACH (UwPypiProject, list, layout->lists) {
        UW_EACH (const char, path, list->includes)
            read_list(layout, path, true);
        UW_EACH (const char, path, list->constraints)
            read_list(layout, path, false)->is_bound = true;
    }
}

/* The nearest package at or above `folder` that passes `test`, which may be NULL. */
typedef bool (*PackageTest)(const UwPypiProject *package, const char *folder);
static UwPypiProject *package_above(const Layout *layout, const char *folder, PackageTest test)
{
    g_autofree char *at = g_strdup(folder);
    for (;;) {
        UwPypiProject *package = g_hash_table_lookup(layout->packages, at);
        if (package != NULL && (test == NULL || test(package, folder)))
            return package;
        if (strcmp(at, ".") == 0)
            return NULL;
        g_autofree char *child = at;
        at = g_path_get_dirname(child);
    }
}

static void add_lock(UwPypiProject *project, UwPypiProject *lock, bool in_use)
{
    lock->is_lock = true;
    g_ptr_array_insert(project->locks, in_use ? 0 : -1, lock);
    if (in_use)
        project->manager = lock->manager;
}

static void tie_lockfile(Layout *layout, UwPypiProject *lock)
{
    bool pipenv = strcmp(lock->manager, "pipenv") == 0;
    g_autofree char *pipfile = uw_path_join(lock->root, "Pipfile");
    UwPypiProject *project = pipenv ? g_hash_table_lookup(layout->by_path, pipfile)
                                    : g_hash_table_lookup(layout->packages, lock->root);
    if (project == NULL)
        return;
    /* Of several, the one for the manager that the project has is in use. Any manager can export a
     * pylock.toml, which so tells nothing about it. */
    g_autofree char *usual = g_strconcat(project->manager, ".lock", NULL);
    const char *own = uw_pypi_find_file(layout->reader, project->root, usual);
    add_lock(project, lock,
             own != NULL ? strcmp(own, lock->manifest) == 0 : strcmp(lock->manager, "pip") != 0);
}

/* NAME.txt is what pip-compile or uv made of NAME.in. */
static void tie_compiled(Layout *layout, UwPypiProject *list)
{
    if (!g_str_has_suffix(list->manifest, ".in"))
        return;
    g_autofree char *path = output_of(list->manifest);
    UwPypiProject *output = g_hash_table_lookup(layout->by_path, path);
    if (output == NULL || output->includes->len > 0)
        return;
    UW_EACH (const UwPypiEntry, entry, output->entries)
        if (entry->origin == UW_ORIGIN_REGISTRY && entry->version == NULL)
            return;
    add_lock(list, output, true);
}

static void tie_exported(Layout *layout, UwPypiProject *list)
{
    UwPypiProject *package = package_above(layout, list->root, NULL);
    if (!list->compiled_from_project || list->is_lock || package == NULL)
        return;
    add_lock(package, list, package->locks->len == 0 && strcmp(package->manager, "pip") == 0);
}

static bool any_glob_matches(const UwPypiProject *top, const GPtrArray *globs, const char *folder)
{
    const char *below = uw_path_below(top->root, folder);
    UW_EACH (const char, glob, below != NULL ? globs : NULL) {
        g_autofree char *plain = uw_path_join(".", glob);
        if (plain != NULL && uw_path_matches(plain, below))
            return true;
    }
    return false;
}

static bool has_member(const UwPypiProject *top, const char *folder)
{
    return strcmp(top->root, folder) != 0 && any_glob_matches(top, top->members, folder) &&
           !any_glob_matches(top, top->non_members, folder);
}

/* Adds the files at `paths` that are new to `seen`. False past the limit. */
static bool draw_in(const Layout *layout, const GPtrArray *paths, GHashTable *seen, GPtrArray *to)
{
    UW_EACH (const char, path, paths) {
        UwPypiProject *list = g_hash_table_lookup(layout->by_path, path);
        if (g_hash_table_size(seen) > INCLUDE_LIMIT)
            return false;
        if (g_hash_table_add(seen, list))
            g_ptr_array_add(to, list);
    }
    return true;
}

static void follow_includes(const Layout *layout, UwPypiProject *list)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, list);
    bool whole = draw_in(layout, list->includes, seen, list->parts);
    UW_EACH (const UwPypiProject, part, list->parts)
        whole = whole && draw_in(layout, part->includes, seen, list->parts);
    whole = whole && draw_in(layout, list->constraints, seen, list->bounds);
    UW_EACH (const UwPypiProject, part, list->parts)
        whole = whole && draw_in(layout, part->constraints, seen, list->bounds);
    UW_EACH (const UwPypiProject, bound, list->bounds)
        whole = whole && draw_in(layout, bound->constraints, seen, list->bounds) &&
                draw_in(layout, bound->includes, seen, list->bounds);
    if (!whole)
        uw_gaps_add(layout->reader->reading->gaps, list->manifest,
                    "it draws in more than %d files; the constraints and indexes of the rest are "
                    "not applied to it",
                    INCLUDE_LIMIT);
    /* Of the files that include a part, the one that includes the most is likely the outermost. */
    UW_EACH (UwPypiProject, part, list->parts)
        if (part->top == NULL || part->top->parts->len < list->parts->len)
            part->top = list;
}

static void read_python_version(UwPypiProject *project, const char *folder)
{
    const char *path = uw_pypi_find_file(project->reader, folder, ".python-version");
    g_auto(UwPypiFile) file = {0};
    if (path == NULL || !uw_pypi_file_open(&file, project, path, UW_MIB))
        return;
    g_autofree char *text = uw_text_dup(file.text);
    g_auto(GStrv) lines = g_strsplit_set(text + uw_text_mark_length(file.text), "\r\n", -1);
    for (char **line = lines; *line != NULL; line++)
        uw_pypi_project_set_floor(project, g_strstrip(*line));
}

/* Where a project names no Python, its lockfile or the folders around it may. */
static void inherit_floor(const Layout *layout, UwPypiProject *project)
{
    const UwPypiProject *lock = uw_each_at(project->locks, 0);
    if (project->floor == NULL && lock != NULL)
        project->floor = lock->floor;
    g_autofree char *at = g_strdup(project->root);
    for (bool last = false; project->floor == NULL && !last;) {
        const UwPypiProject *package = g_hash_table_lookup(layout->packages, at);
        project->floor = package != NULL ? package->floor : NULL;
        if (project->floor == NULL)
            read_python_version(project, at);
        last = strcmp(at, ".") == 0;
        g_autofree char *child = at;
        at = g_path_get_dirname(child);
    }
}

static void tie_together(Layout *layout)
{
    UW_EACH (UwPypiProject, project, layout->found)
        if (strcmp(uw_path_name(project->manifest), UW_PYPI_RESOLUTION) == 0)
            project->is_lock = true;
        else if (uw_pypi_lockfile_manager(uw_path_name(project->manifest)) != NULL)
            tie_lockfile(layout, project);
    UW_EACH (UwPypiProject, list, layout->lists) {
        tie_compiled(layout, list);
        follow_includes(layout, list);
    }
    UW_EACH (UwPypiProject, list, layout->lists) {
        tie_exported(layout, list);
        if (strcmp(list->manager, "uv") == 0)
            list->configured_by = package_above(layout, list->root, NULL);
    }
    UW_EACH (UwPypiProject, project, layout->found) {
        if (g_hash_table_lookup(layout->packages, project->root) != project)
            continue;
        project->top = package_above(layout, project->root, has_member);
        if (project->top != NULL)
            project->manager = project->top->manager;
        else if (strcmp(project->manager, "pip") == 0 &&
                 uw_pypi_find_file(layout->reader, project->root, "uv.toml") != NULL)
            project->manager = "uv";
    }
}

/* A folder's first manifest decides how it is installed. */
static int rank(const UwPypiProject *project)
{
    if (project->locks->len > 0)
        return uw_pypi_lockfile_manager(uw_path_name(
                   ((const UwPypiProject *)project->locks->pdata[0])->manifest)) == NULL;
    return project->only_constrains ? 4 : strcmp(project->manager, "pip") == 0 ? 3 : 2;
}

static int by_folder_and_rank(const void *a, const void *b)
{
    const UwPypiProject *left = *(UwPypiProject *const *)a, *right = *(UwPypiProject *const *)b;
    return strcmp(left->root, right->root) ?: rank(left) - rank(right);
}

GPtrArray *uw_pypi_find_projects(UwPypiReader *reader)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new(), lists = g_ptr_array_new();
    g_autoptr(GHashTable) packages = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    Layout layout = {reader, found, lists, packages, by_path};
    read_files(&layout);
    tie_together(&layout);
    GPtrArray *projects = g_ptr_array_new();
    UW_EACH (UwPypiProject, project, found) {
        if (project->is_lock)
            continue;
        uw_pypi_read_settings_file(project);
        inherit_floor(&layout, project);
        g_autofree char *resolution = uw_path_join(project->root, UW_PYPI_RESOLUTION);
        project->resolution = g_hash_table_lookup(by_path, resolution);
        g_ptr_array_add(projects, project);
    }
    g_ptr_array_sort(projects, by_folder_and_rank);
    return projects;
}

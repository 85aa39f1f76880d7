/* Sorts the tree's Gradle files into projects, and the projects into builds. */
#include "core/base/path.h"
#include "ecosystems/maven/gradle/build.h"

#include <string.h>

#define SHARED_CODE "buildSrc/src/main/"

typedef enum {
    FILE_SCRIPT,
    FILE_BUILD,
    FILE_SETTINGS,
    FILE_CATALOG,
    FILE_LOCK
} FileKind;

/* The first row that matches decides. `depth` counts the folders between the file and its
 * project. */
typedef struct {
    const char *suffix, *glob;
    FileKind kind;
    unsigned depth;
} Row;

static const Row rows[] = {
    {".gradle", "**/settings.gradle", FILE_SETTINGS},
    {".gradle", "**/build.gradle", FILE_BUILD},
    {".gradle", "**/?*.gradle", FILE_SCRIPT},
    {".gradle.kts", "**/settings.gradle.kts", FILE_SETTINGS},
    {".gradle.kts", "**/build.gradle.kts", FILE_BUILD},
    {".gradle.kts", "**", FILE_SCRIPT},
    {".versions.toml", "**/gradle/*", FILE_CATALOG, 1},
    {".lockfile", "**/gradle/dependency-locks/*", FILE_LOCK, 2},
    {"gradle.lockfile", "**", FILE_LOCK},
};

typedef struct {
    UwMavenReader *reader;
    GPtrArray *projects;
    GHashTable *by_folder;
    GHashTable *catalogs; /* folder to a list of paths */
} Projects;

static const Row *classify(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (g_str_has_suffix(path, rows[i].suffix) && uw_path_matches(rows[i].glob, path))
            return &rows[i];
    return NULL;
}

bool uw_maven_is_gradle_file(const char *path)
{
    return classify(path) != NULL;
}

static const char *above(const Projects *all, const char *path, unsigned levels)
{
    for (unsigned i = 0; i < levels; i++)
        path = uw_maven_take(all->reader, g_path_get_dirname(path));
    return path;
}

static UwGradleProject *project_at(const Projects *all, const char *folder, const char *manifest)
{
    UwMavenReader *reader = all->reader;
    UwGradleProject *project = g_hash_table_lookup(all->by_folder, folder);
    if (project != NULL)
        return project;
    project = uw_maven_new(reader, UwGradleProject);
    *project = (UwGradleProject){
        .reader = reader,
        .folder = folder,
        .manifest = manifest,
        .scripts = uw_maven_list(reader),
        .lockfiles = uw_maven_list(reader),
        .entries = uw_maven_list(reader),
        .accessors = uw_maven_table(reader),
        .dependencies = uw_maven_list(reader),
    };
    g_hash_table_insert(all->by_folder, (void *)folder, project);
    g_ptr_array_add(all->projects, project);
    return project;
}

/* The nearest project that holds a file or folder; else NULL. */
static UwGradleProject *project_above(const Projects *all, const char *path)
{
    UwGradleProject *project = NULL;
    while (project == NULL && strcmp(path, ".") != 0) {
        path = above(all, path, 1);
        project = g_hash_table_lookup(all->by_folder, path);
    }
    return project;
}

/* A build may name each project's script after its folder. */
static bool is_build_script(const Projects *all, const Row *row, const char *path)
{
    const char *folder = uw_path_name(above(all, path, 1));
    g_autofree char *named = g_strconcat(folder, row->suffix, NULL);
    return row->kind == FILE_BUILD ||
           (row->kind == FILE_SCRIPT && strcmp(uw_path_name(path), named) == 0);
}

static void find_projects(const Projects *all, GPtrArray *scripts)
{
    UW_EACH (char, path, all->reader->reading->paths) {
        const Row *row = classify(path);
        if (row != NULL && uw_maven_fixture_folder(path) > 0)
            uw_maven_note_fixture(all->reader, path);
        if (row == NULL || uw_maven_fixture_folder(path) > 0)
            continue;
        if (row->kind != FILE_CATALOG && row->kind != FILE_LOCK)
            g_ptr_array_add(scripts, path);
        if (row->kind == FILE_SCRIPT && !is_build_script(all, row, path))
            continue;
        UwGradleProject *project = project_at(all, above(all, path, row->depth + 1), path);
        project->has_settings |= row->kind == FILE_SETTINGS;
        if (is_build_script(all, row, path))
            project->manifest = path;
        if (row->kind == FILE_LOCK)
            g_ptr_array_add(project->lockfiles, path);
        if (row->kind == FILE_CATALOG)
            uw_maven_file_under(all->reader, all->catalogs, project->folder, path);
    }
    UW_EACH (const char, path, scripts)
        if (project_above(all, path) == NULL)
            project_at(all, above(all, path, 1), path);
}

static void link_projects(const Projects *all)
{
    UW_EACH (UwGradleProject, project, all->projects)
        project->parent = project_above(all, project->folder);
    UW_EACH (UwGradleProject, project, all->projects)
        for (project->root = project; !project->root->has_settings && project->root->parent;)
            project->root = project->root->parent;
}

/* The constants of buildSrc are visible to the build around it. */
static void read_shared_code(const Projects *all)
{
    UW_EACH (const char, path, uw_tree_paths(all->reader->reading->tree)) {
        const char *inside = g_str_has_suffix(path, ".kt") ? strstr(path, SHARED_CODE) : NULL;
        g_autofree char *folder =
            inside != NULL ? g_strndup(path, inside - path + strlen("buildSrc")) : NULL;
        UwGradleProject *project = folder != NULL ? project_above(all, folder) : NULL;
        if (project != NULL && uw_maven_fixture_folder(path) == 0)
            uw_gradle_read_script(project, path);
    }
}

void uw_maven_read_gradle(UwMavenReader *reader)
{
    const Projects all = {reader, uw_maven_list(reader), uw_maven_table(reader),
                          uw_maven_table(reader)};
    GPtrArray *scripts = uw_maven_list(reader);
    find_projects(&all, scripts);
    if (all.projects->len == 0)
        return;
    link_projects(&all);
    UW_EACH (const char, path, scripts)
        uw_gradle_read_script(project_above(&all, path), path);
    read_shared_code(&all);
    GHashTable *builds = uw_maven_table(reader);
    UW_EACH (UwGradleProject, project, all.projects) {
        const char *path =
            uw_maven_take(reader, uw_path_join(project->folder, "gradle.properties"));
        if (uw_tree_has(reader->reading->tree, path))
            uw_gradle_read_properties(project, path);
        uw_gradle_read_catalogs(project, g_hash_table_lookup(all.catalogs, project->folder));
        uw_maven_file_under(reader, builds, project->root->folder, project);
    }
    UW_EACH (UwGradleProject, project, all.projects) {
        uw_gradle_read_repositories(project);
        uw_gradle_read_declarations(project);
    }
    UW_EACH (const UwGradleProject, project, all.projects)
        if (project == project->root)
            uw_gradle_list_build(g_hash_table_lookup(builds, project->folder));
}

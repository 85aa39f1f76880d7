#include "ecosystems/go/project.h"

#include "core/base/path.h"
#include "ecosystems/go/module.h"

#define COMPLETE_GRAPH_SINCE "1.17"

static UwGoModFile *read_file(UwTree *tree, const char *root, const char *folder, const char *name)
{
    g_autofree char *relative = g_build_filename(folder, name, NULL);
    g_autofree char *path = uw_path_join(root, relative);
    g_autoptr(GBytes) text = path ? uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL) : NULL;
    return text != NULL ? uw_go_mod_file_read(text) : NULL;
}

static void free_member(void *data)
{
    UwGoMember *member = data;
    g_free(member->folder);
    uw_go_mod_file_free(member->file);
    g_free(member);
}

static void add_member(UwGoProject *project, UwTree *tree, const char *root, const char *folder)
{
    UwGoModFile *file = read_file(tree, root, folder, "go.mod");
    if (file == NULL)
        return;
    const UwGoMember member = {uw_path_join(".", folder) ?: g_strdup(folder), file};
    g_ptr_array_add(project->members, g_memdup2(&member, sizeof member));
}

UwGoProject *uw_go_project_read(UwTree *tree, const char *root)
{
    UwGoProject *project = g_new(UwGoProject, 1);
    *project = (UwGoProject){read_file(tree, root, ".", "go.work"),
                             g_ptr_array_new_with_free_func(free_member)};
    if (project->work == NULL)
        add_member(project, tree, root, ".");
    UW_EACH (const char, use, project->work != NULL ? project->work->uses : NULL)
        add_member(project, tree, root, use);
    return project;
}

char *uw_go_project_packages(const UwGoProject *project)
{
    g_autoptr(GPtrArray) words = uw_strings_new();
    UW_EACH (const UwGoMember, member, project->members) {
        g_autofree char *pattern = g_str_equal(member->folder, ".")
                                       ? g_strdup("./...")
                                       : g_strconcat("./", member->folder, "/...", NULL);
        const bool is_plain = g_regex_match_simple("\\A[\\w./-]+\\z", pattern, G_REGEX_RAW, 0);
        g_ptr_array_add(words, is_plain ? g_steal_pointer(&pattern) : g_shell_quote(pattern));
    }
    return uw_strings_join(words, " ");
}

bool uw_go_lists_all(const UwGoModFile *file)
{
    return file->requirements->len == 0 ||
           (file->go != NULL && uw_go_supports_floor(COMPLETE_GRAPH_SINCE, file->go));
}

void uw_go_project_free(UwGoProject *project)
{
    g_clear_pointer(&project->work, uw_go_mod_file_free);
    g_ptr_array_unref(project->members);
    g_free(project);
}

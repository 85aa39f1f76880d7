/* pyproject.toml: the standard tables, and those of uv, PDM, Flit and setuptools. */
#include "core/syntax/toml.h"
#include "ecosystems/pypi/formats.h"
#include "ecosystems/pypi/settings.h"

#include <string.h>

static const struct {
    const char *const *keys;
    const char *section;
    bool grouped; /* a table of lists, each a section of its own */
    UwPypiRole role;
} lists[] = {
    {UW_STRV("project", "dependencies"), "dependencies"},
    {UW_STRV("project", "optional-dependencies"), "extra", true},
    {UW_STRV("dependency-groups"), "group", true},
    {UW_STRV("tool", "uv", "dev-dependencies"), "dev"},
    {UW_STRV("tool", "uv", "constraint-dependencies"), "constraints", false, UW_PYPI_CONSTRAINT},
    {UW_STRV("tool", "uv", "override-dependencies"), "overrides", false, UW_PYPI_OVERRIDE},
    {UW_STRV("tool", "pdm", "dev-dependencies"), "group", true},
    {UW_STRV("tool", "rye", "dev-dependencies"), "dev"},
    {UW_STRV("tool", "flit", "metadata", "requires"), "dependencies"},
    {UW_STRV("tool", "flit", "metadata", "requires-extra"), "extra", true},
};

/* Keys that only one manager reads: other tools also use [tool.pdm] or [tool.uv] to build. */
static const struct {
    const char *manager;
    const char *const *keys;
} manager_signs[] = {
    {"poetry", UW_STRV("tool", "poetry")},
    {"pdm", UW_STRV("tool", "pdm", "dev-dependencies")},
    {"pdm", UW_STRV("tool", "pdm", "source")},
    {"pdm", UW_STRV("tool", "pdm", "resolution")},
    {"pdm", UW_STRV("tool", "pdm", "distribution")},
    {"uv", UW_STRV("tool", "uv")},
};

static void read_list(UwPypiFile *file, const UwNode *list, const char *section, UwPypiRole role)
{
    if (list != NULL && list->kind != UW_NODE_LIST) {
        uw_pypi_file_gap(file, list->span.start, "not a list of requirements");
        return;
    }
    UW_NODE_EACH (item, list) {
        /* An included group is read where it stands. */
        if (uw_node_get(item, "include-group") != NULL)
            continue;
        const char *text = item->kind == UW_NODE_STRING ? item->text : "";
        size_t skip = g_str_has_prefix(text, "-e ") ? strlen("-e ") : 0; /* PDM's editables */
        uw_pypi_file_require(file, text + skip, (UwSpan){item->span.start + skip, item->span.end},
                             section, role);
    }
}

static void read_lists(UwPypiFile *file, const UwNode *root)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const UwNode *node = uw_node_follow(root, lists[i].keys);
        if (!lists[i].grouped)
            read_list(file, node, lists[i].section, lists[i].role);
        else if (node != NULL && node->kind != UW_NODE_MAP)
            uw_pypi_file_gap(file, node->span.start, "not a table of lists of requirements");
        else
            UW_NODE_EACH (group, node)
                read_list(file, group, uw_pypi_section(lists[i].section, group->key),
                          lists[i].role);
    }
}

/* One path or a list of them. Returns whether there was any. */
static bool refer_to_files(UwPypiFile *file, const UwNode *paths)
{
    if (uw_node_is(paths, UW_NODE_STRING))
        uw_pypi_file_refer(file, paths->text, paths->span.start);
    UW_NODE_EACH (path, paths)
        uw_pypi_file_refer(file, uw_node_text(path), path->span.start);
    return paths != NULL;
}

/* Whether the setup.py or setup.cfg beside it speaks of requirements, and so answers for them. */
static bool has_legacy_lists(UwPypiProject *project)
{
    for (const char *const *name = UW_STRV("setup.py", "setup.cfg"); *name != NULL; name++) {
        const char *path = uw_pypi_find_file(project->reader, project->root, *name);
        g_autoptr(GBytes) bytes =
            path ? uw_tree_read(project->reader->reading->tree, path, UW_MANIFEST_LIMIT, NULL)
                 : NULL;
        g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : NULL;
        if (text != NULL && (strstr(text, "install_requires") || strstr(text, "extras_require")))
            return true;
    }
    return false;
}

/* Follows `dynamic` to the files that hold the lists, or says that a build would have to run. */
static void read_dynamic(UwPypiFile *file, const UwNode *root)
{
    const UwNode *setuptools = uw_node_at(root, "tool", "setuptools", "dynamic");
    const UwNode *hatch =
        uw_node_at(root, "tool", "hatch", "metadata", "hooks", "requirements_txt");
    bool found = refer_to_files(file, uw_node_at(setuptools, "dependencies", "file"));
    found |= refer_to_files(file, uw_node_get(hatch, "files"));
    found |= refer_to_files(file, uw_node_get(hatch, "filename"));
    UW_NODE_EACH (extra, uw_node_get(setuptools, "optional-dependencies"))
        found |= refer_to_files(file, uw_node_get(extra, "file"));
    UW_NODE_EACH (extra, uw_node_get(hatch, "optional-dependencies"))
        found |= refer_to_files(file, extra);
    UwPypiProject *project = file->project;
    if (found || uw_node_at(root, "tool", "poetry", "dependencies") != NULL ||
        has_legacy_lists(project))
        return;
    UW_NODE_EACH (field, uw_node_at(root, "project", "dynamic"))
        if (field->text != NULL && g_str_has_suffix(field->text, "dependencies"))
            uw_pypi_file_gap(file, field->span.start,
                             "these dependencies are dynamic: only a build could list them; "
                             "write them out");
}

static void add_globs(GPtrArray *globs, const UwNode *list)
{
    UW_NODE_EACH (glob, list)
        if (glob->text != NULL)
            g_ptr_array_add(globs, g_strdup(glob->text));
}

static void read_uv(UwPypiFile *file, const UwNode *uv)
{
    UwPypiProject *project = file->project;
    UW_NODE_EACH (source, uw_node_get(uv, "sources")) {
        /* A source for some platforms only leaves the registry for the others. */
        const UwNode *only = source->kind == UW_NODE_LIST ? source->first : source;
        if (source->key != NULL && uw_node_get(only, "marker") == NULL)
            uw_pypi_project_redirect(project, source->key, uw_pypi_table_origin(only),
                                     uw_node_get_text(only, "index"));
    }
    add_globs(project->members, uw_node_at(uv, "workspace", "members"));
    add_globs(project->non_members, uw_node_at(uv, "workspace", "exclude"));
    if (uw_pypi_find_file(project->reader, project->root, "uv.toml") == NULL)
        uw_pypi_read_uv_settings(file, uv);
}

static void read_pdm(UwPypiFile *file, const UwNode *pdm)
{
    const UwNode *overrides = uw_node_at(pdm, "resolution", "overrides");
    UW_NODE_EACH (value, uw_node_is(overrides, UW_NODE_MAP) ? overrides : NULL)
        uw_pypi_read_keyed(file, value->key, value, "overrides", UW_PYPI_OVERRIDE);
    uw_pypi_read_age(file, uw_node_at(pdm, "resolution", "exclude-newer"));
    if (uw_node_is_true(uw_node_at(pdm, "resolution", "respect-source-order")))
        file->project->settings.strategy = UW_PYPI_FIRST_INDEX;
    add_globs(file->project->members, uw_node_at(pdm, "workspace", "members"));
    UW_NODE_EACH (source, uw_node_get(pdm, "source"))
        uw_pypi_read_pdm_source(file, uw_node_get_text(source, "name"), source);
}

bool uw_pypi_read_pyproject(UwPypiProject *project, const char *path)
{
    g_auto(UwPypiFile) file = {0};
    g_autoptr(UwDocument) document = uw_pypi_file_load(&file, project, path, uw_toml_read);
    if (document == NULL)
        return false;
    const UwNode *root = document->root, *standard = uw_node_get(root, "project");
    const UwNode *tool = uw_node_get(root, "tool"), *poetry = uw_node_get(tool, "poetry");
    for (size_t i = G_N_ELEMENTS(manager_signs); i-- > 0;)
        if (uw_node_follow(root, manager_signs[i].keys) != NULL)
            project->manager = manager_signs[i].manager;
    project->name = uw_pypi_keep_name(
        project->reader,
        uw_node_get_text(uw_node_get(standard, "name") ? standard : poetry, "name"));
    uw_pypi_project_set_floor(project, uw_node_get_text(standard, "requires-python"));
    uw_pypi_project_set_floor(
        project, uw_node_text(uw_node_at(tool, "flit", "metadata", "requires-python")));
    read_lists(&file, root);
    read_dynamic(&file, root);
    uw_pypi_read_poetry(&file, poetry);
    read_uv(&file, uw_node_get(tool, "uv"));
    read_pdm(&file, uw_node_get(tool, "pdm"));
    return standard != NULL || poetry != NULL || uw_node_get(tool, "uv") != NULL ||
           project->entries->len + project->members->len > 0;
}

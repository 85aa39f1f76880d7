#include "ecosystems/pypi/install.h"

#include "core/base/path.h"
#include "core/syntax/toml.h"
#include "ecosystems/pypi/checks.h"
#include "ecosystems/pypi/formats.h"
#include "ecosystems/pypi/layout.h"

#include <string.h>

#define FOR_CHECKS \
    "dev(el(op(ment)?)?)?|test(s|ing)?|pytest|lint(ing|ers?)?|typ(es?|ing|echeck)|mypy|qa|ci"
#define NAMED(words) "(?i)\\A((requirements|reqs|" words ")([-_./]|\\z))*(txt|in|pip)?\\z"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

char *uw_pypi_text_in(UwTree *tree, const char *folder, const char *name)
{
    g_autofree char *path = uw_path_join(folder, name);
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(GBytes) narrow = text != NULL ? uw_pypi_from_utf16(text) : NULL;
    g_autofree char *whole = text != NULL ? uw_text_dup(narrow ?: text) : NULL;
    return g_strdup(whole != NULL ? whole + uw_text_mark_length(narrow ?: text) : "");
}

const char *uw_pypi_installer(const UwWorkspace *workspace)
{
    const char *name = uw_path_name(workspace->manifest);
    const char *locker = workspace->lockfile != NULL
                             ? uw_pypi_lockfile_manager(uw_path_name(workspace->lockfile))
                             : workspace->manager;
    bool is_project = strcmp(name, "pyproject.toml") == 0 || strcmp(name, "Pipfile") == 0;
    return is_project && locker != NULL && strcmp(locker, "pip-compile") != 0 ? workspace->manager
                                                                              : "pip";
}

GPtrArray *uw_pypi_lists_of(UwTree *tree, const char *root)
{
    GPtrArray *lists = uw_strings_new();
    UW_EACH (const char, path, uw_tree_paths(tree)) {
        if (uw_path_below(root, path) == NULL || !uw_pypi_is_list(tree, path))
            continue;
        g_autofree char *folder = uw_pypi_folder_of_list(tree, path);
        if (strcmp(folder, root) == 0)
            g_ptr_array_add(lists, g_strdup(path));
    }
    return lists;
}

static UwDocument *read_pyproject(UwTree *tree, const char *folder)
{
    g_autofree char *path = uw_path_join(folder, "pyproject.toml");
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL);
    return (text != NULL ? uw_toml_read(text, NULL) : NULL) ?: uw_document_new();
}

static bool is_for_checks(const char *name)
{
    return name != NULL && matches("(?i)\\A(" FOR_CHECKS ")\\z", name);
}

static void add_keys(GPtrArray *names, const UwNode *table)
{
    UW_NODE_EACH (group, table)
        if (is_for_checks(group->key))
            uw_strings_add_once(names, group->key);
}

/* An extra that is not there after all only draws a warning from pip. */
static void add_setuptools_extras(GPtrArray *names, UwTree *tree, const char *folder)
{
    g_autofree char *script = uw_pypi_text_in(tree, folder, "setup.py");
    g_autofree char *settings = uw_pypi_text_in(tree, folder, "setup.cfg");
    g_autofree char *text = g_strjoin("\n", strcasestr(script, "extras") ? script : "",
                                      strstr(settings, "[options.extras_require]"), NULL);
    g_autoptr(GRegex) regex =
        g_regex_new("(?m)(?:^|[\"'])(" FOR_CHECKS ")(?:[\"']\\]? *[:=]| *=)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        uw_strings_add_once(names, name);
    }
}

GPtrArray *uw_pypi_check_groups(UwTree *tree, const UwWorkspace *workspace, bool extras)
{
    g_autoptr(UwDocument) document = read_pyproject(tree, workspace->root);
    const UwNode *root = document->root;
    const char *installer = uw_pypi_installer(workspace);
    const UwNode *poetry = strcmp(installer, "poetry") ? NULL : uw_node_at(root, "tool", "poetry");
    GPtrArray *names = uw_strings_new();
    add_keys(names, extras ? uw_node_at(root, "project", "optional-dependencies")
                           : uw_node_get(root, "dependency-groups"));
    add_keys(names, uw_node_get(poetry, extras ? "extras" : "group"));
    if (extras && strcmp(installer, "pip") == 0)
        add_setuptools_extras(names, tree, workspace->root);
    return names;
}

/* `seen` holds the groups that are in already. */
static void add_requirements(json_t *all, const UwNode *list, const UwNode *groups, GPtrArray *seen)
{
    UW_NODE_EACH (item, list) {
        const char *included = uw_node_get_text(item, "include-group");
        if (item->kind == UW_NODE_STRING) {
            json_array_append_new(all, uw_json_string(item->text));
        } else if (included != NULL && !uw_strings_has(seen, included) &&
                   seen->len < UW_NESTING_LIMIT) {
            uw_strings_add_once(seen, included);
            add_requirements(all, uw_node_get(groups, included), groups, seen);
        }
    }
}

/* An application often has a [project] table that no backend could build. */
static bool is_package(UwTree *tree, const char *folder, const UwNode *pyproject)
{
    g_autofree char *script = uw_pypi_text_in(tree, folder, "setup.py");
    const UwNode *project = uw_node_get(pyproject, "project");
    return matches("\\bsetup\\(", script) || uw_node_get(pyproject, "build-system") != NULL ||
           uw_node_get(project, "dynamic") != NULL;
}

static void describe_project(json_t *job, UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(UwDocument) document = read_pyproject(tree, workspace->root);
    const UwNode *project = uw_node_get(document->root, "project");
    const UwNode *groups = uw_node_get(document->root, "dependency-groups");
    g_autoptr(GPtrArray) extras = uw_pypi_check_groups(tree, workspace, true);
    g_autoptr(GPtrArray) wanted = uw_pypi_check_groups(tree, workspace, false);
    g_autoptr(GPtrArray) seen = uw_strings_new();
    json_t *all = json_object_get(job, "requirements");
    UW_EACH (const char, name, wanted)
        add_requirements(all, uw_node_get(groups, name), groups, seen);
    if (is_package(tree, workspace->root, document->root)) {
        g_autofree char *names = uw_strings_join(extras, ",");
        json_object_set_new(job, "editable", json_sprintf(*names ? ".[%s]" : ".%s", names));
        return;
    }
    add_requirements(all, uw_node_get(project, "dependencies"), NULL, seen);
    UW_EACH (const char, name, extras)
        add_requirements(all, uw_node_at(project, "optional-dependencies", name), NULL, seen);
}

static void choose_lists(json_t *chosen, const json_t *lists, const char *pattern)
{
    for (size_t i = 0; i < json_array_size(lists); i++)
        if (matches(pattern, json_string_value(json_array_get(lists, i))))
            json_array_append(chosen, json_array_get(lists, i));
}

/* Files for documentation, or for another Python, may contradict the rest. */
static void describe_lists(json_t *job, const UwWorkspace *workspace)
{
    const json_t *lists = json_object_get(job, "lists");
    json_t *installed = json_object_get(job, "installed");
    choose_lists(installed, lists, NAMED("base|common|main|core|default|lock"));
    if (json_array_size(installed) == 0)
        choose_lists(installed, lists, NAMED("prod|production|app"));
    choose_lists(installed, lists, "(?i)(?=.*(" FOR_CHECKS "))" NAMED("lock|" FOR_CHECKS));
    choose_lists(json_object_get(job, "constraints"), lists, "\\Aconstraints\\.txt\\z");
    const char *const own[] = {workspace->manifest, workspace->lockfile};
    const bool any = json_array_size(installed) > 0;
    for (size_t i = 0; !any && i < json_array_size(lists); i++)
        for (size_t k = 0; k < G_N_ELEMENTS(own); k++)
            if (own[k] != NULL && strstr(own[k], "constraints") == NULL &&
                g_strcmp0(uw_path_below(workspace->root, own[k]),
                          json_string_value(json_array_get(lists, i))) == 0)
                json_array_append(installed, json_array_get(lists, i));
}

static json_t *describe_files(UwTree *tree, const UwWorkspace *workspace)
{
    json_t *job = json_pack("{s[] s[] s[] s[] sn}", "lists", "installed", "constraints",
                            "requirements", "editable");
    g_autoptr(GPtrArray) lists = uw_pypi_lists_of(tree, workspace->root);
    UW_EACH (const char, path, lists)
        json_array_append_new(json_object_get(job, "lists"),
                              uw_json_string(uw_path_below(workspace->root, path)));
    describe_lists(job, workspace);
    return job;
}

json_t *uw_pypi_describe_install(UwTree *tree, const UwWorkspace *workspace)
{
    json_t *job = describe_files(tree, workspace);
    describe_project(job, tree, workspace);
    /* Many projects leave it to tox or to their CI to install the runner. */
    if (uw_pypi_uses_pytest(tree, workspace))
        json_array_append_new(json_object_get(job, "requirements"), json_string("pytest"));
    return job;
}

static bool names_package(UwTree *tree, const char *folder, const char *file, const char *name)
{
    g_autofree char *text = uw_pypi_text_in(tree, folder, file);
    g_autofree char *pattern =
        g_strdup_printf("(?i)(^[ \\t]*|[\"'])%s *([\"'<>=~;\\[\\r]|$)", name);
    return matches(pattern, text);
}

bool uw_pypi_requires(UwTree *tree, const UwWorkspace *workspace, const char *name)
{
    const char *const *files = UW_STRV("pyproject.toml", "Pipfile", "setup.cfg", "setup.py");
    for (; *files != NULL; files++)
        if (names_package(tree, workspace->path, *files, name) ||
            names_package(tree, workspace->root, *files, name))
            return true;
    g_autoptr(json_t) job = describe_files(tree, workspace);
    const json_t *lists = json_object_get(job, "installed");
    for (size_t i = 0; i < json_array_size(lists); i++)
        if (names_package(tree, workspace->root, json_string_value(json_array_get(lists, i)), name))
            return true;
    return false;
}

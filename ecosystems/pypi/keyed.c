/* The manifests that key their dependencies by name: Poetry's tables and the Pipfile. */
#include "core/syntax/toml.h"
#include "ecosystems/pypi/floor.h"
#include "ecosystems/pypi/formats.h"
#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/requirement.h"
#include "ecosystems/pypi/settings.h"

#include <string.h>

UwOrigin uw_pypi_table_origin(const UwNode *table)
{
    static const struct {
        const char *key;
        UwOrigin origin;
    } origins[] = {
        {"git", UW_ORIGIN_GIT},
        {"vcs", UW_ORIGIN_GIT},
        {"hg", UW_ORIGIN_GIT},
        {"svn", UW_ORIGIN_GIT},
        {"bzr", UW_ORIGIN_GIT},
        {"workspace", UW_ORIGIN_WORKSPACE},
        {"virtual", UW_ORIGIN_WORKSPACE},
        {"path", UW_ORIGIN_PATH},
        {"directory", UW_ORIGIN_PATH},
        {"archive", UW_ORIGIN_URL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(origins); i++)
        if (uw_node_get(table, origins[i].key) != NULL)
            return origins[i].origin;
    for (const char *const *key = UW_STRV("url", "file", "editable"); *key != NULL; key++)
        if (uw_node_get_text(table, *key) != NULL)
            return uw_pypi_location_origin(uw_node_get_text(table, *key));
    return UW_ORIGIN_REGISTRY;
}

static bool is_conditional(const UwNode *table)
{
    const char *const *keys = UW_STRV("markers", "python", "platform", "sys_platform", "os_name",
                                      "python_version", "platform_system", "platform_machine");
    UW_NODE_EACH (field, table)
        if (field->key != NULL && g_strv_contains(keys, field->key))
            return true;
    return false;
}

void uw_pypi_read_keyed(UwPypiFile *file, const char *name, const UwNode *value,
                        const char *section, UwPypiRole role)
{
    const UwNode *written = value->kind == UW_NODE_MAP ? uw_node_get(value, "version") : value;
    const char *range = uw_node_text(written);
    UwOrigin origin = uw_pypi_table_origin(value);
    if (origin == UW_ORIGIN_REGISTRY && range != NULL && strstr(range, "://") != NULL)
        origin = uw_pypi_location_origin(range);
    if (origin != UW_ORIGIN_REGISTRY) {
        written = NULL;
        range = NULL;
    }
    if (!uw_pypi_is_name(name) ||
        (written != NULL && (range == NULL || strlen(range) > UW_PYPI_REQUIREMENT_LIMIT ||
                             !uw_pypi_range_is_valid(range)))) {
        uw_pypi_file_gap(file, value->span.start,
                         "not a valid dependency, such as `name = \">=1.0\"`");
        return;
    }
    g_autofree char *marked = uw_pypi_marker_pythons(uw_node_get_text(value, "markers"));
    uw_pypi_project_add(
        file->project,
        (UwPypiEntry){
            .name = name,
            .range = range,
            .path = file->path,
            .section = section,
            .span = written ? written->span : (UwSpan){value->span.start, value->span.start},
            .index = uw_node_get_text(value, uw_node_get(value, "index") ? "index" : "source"),
            .pythons = marked != NULL ? marked : uw_node_get_text(value, "python"),
            .origin = origin,
            .role = role,
            .conditional = is_conditional(value),
        });
}

static void read_poetry_table(UwPypiFile *file, const UwNode *table, const char *section)
{
    UwPypiProject *project = file->project;
    if (table != NULL && table->kind != UW_NODE_MAP) {
        uw_pypi_file_gap(file, table->span.start, "not a table of names and ranges");
        return;
    }
    UW_NODE_EACH (value, table) {
        const char *name = uw_pypi_keep_name(project->reader, value->key);
        if (strcmp(name, "python") == 0) {
            uw_pypi_project_set_floor(project, uw_node_text(value));
        } else if (value->kind == UW_NODE_LIST) {
            UW_NODE_EACH (choice, value)
                uw_pypi_read_keyed(file, name, choice, section, UW_PYPI_REQUIRED);
        } else if (value->kind == UW_NODE_MAP && uw_node_get(value, "version") == NULL &&
                   strcmp(section, "dependencies") == 0 &&
                   g_hash_table_contains(project->by_name, name)) {
            /* It only says where a dependency of [project] comes from. */
            uw_pypi_project_redirect(project, name, uw_pypi_table_origin(value),
                                     uw_node_get_text(value, "source"));
        } else {
            uw_pypi_read_keyed(file, name, value, section, UW_PYPI_REQUIRED);
        }
    }
}

static void read_poetry_sources(UwPypiFile *file, const UwNode *sources)
{
    bool has_main = false;
    UW_NODE_EACH (source, sources) {
        const char *priority = uw_node_get_text(source, "priority");
        UwPypiIndexRole role = has_main ? UW_PYPI_INDEX_EXTRA : UW_PYPI_INDEX_MAIN;
        if (g_strcmp0(priority, "explicit") == 0)
            role = UW_PYPI_INDEX_EXPLICIT;
        else if (g_strcmp0(priority, "supplemental") == 0 ||
                 g_strcmp0(priority, "secondary") == 0 ||
                 uw_node_is_true(uw_node_get(source, "secondary")))
            role = UW_PYPI_INDEX_FALLBACK;
        has_main = has_main || role == UW_PYPI_INDEX_MAIN;
        uw_pypi_add_index_table(file, source, role);
    }
}

void uw_pypi_read_poetry(UwPypiFile *file, const UwNode *table)
{
    read_poetry_table(file, uw_node_get(table, "dependencies"), "dependencies");
    read_poetry_table(file, uw_node_get(table, "dev-dependencies"), "dev");
    UW_NODE_EACH (group, uw_node_get(table, "group"))
        read_poetry_table(file, uw_node_get(group, "dependencies"),
                          uw_pypi_section("group", group->key));
    read_poetry_sources(file, uw_node_get(table, "source"));
}

void uw_pypi_read_pipenv_sources(UwPypiFile *file, const UwNode *sources)
{
    UW_NODE_EACH (source, sources)
        uw_pypi_add_index_table(
            file, source, source == sources->first ? UW_PYPI_INDEX_MAIN : UW_PYPI_INDEX_EXPLICIT);
}

/* Any table but Pipenv's own is a category of packages. NULL for those. */
static const char *pipfile_section(const UwNode *table)
{
    const char *const *own = UW_STRV("source", "requires", "scripts", "pipenv", "build-system");
    if (table->kind != UW_NODE_MAP || g_strv_contains(own, table->key))
        return NULL;
    if (strcmp(table->key, "packages") == 0)
        return "dependencies";
    return strcmp(table->key, "dev-packages") == 0 ? "dev" : uw_pypi_section("group", table->key);
}

bool uw_pypi_read_pipfile(UwPypiProject *project, const char *path)
{
    g_auto(UwPypiFile) file = {0};
    g_autoptr(UwDocument) document = uw_pypi_file_load(&file, project, path, uw_toml_read);
    if (document == NULL)
        return false;
    const UwNode *root = document->root;
    project->manager = "pipenv";
    uw_pypi_project_set_floor(project,
                              uw_node_text(uw_node_at(root, "requires", "python_full_version")));
    uw_pypi_project_set_floor(project,
                              uw_node_text(uw_node_at(root, "requires", "python_version")));
    uw_pypi_read_age(&file, uw_node_at(root, "pipenv", "cool-down-period"));
    uw_pypi_read_pipenv_sources(&file, uw_node_get(root, "source"));
    UW_NODE_EACH (table, root) {
        const char *section = pipfile_section(table);
        UW_NODE_EACH (value, section != NULL ? table : NULL) {
            g_autofree char *name = g_strndup(value->key, strcspn(value->key, "["));
            uw_pypi_read_keyed(&file, name, value, section, UW_PYPI_REQUIRED);
        }
    }
    return true;
}

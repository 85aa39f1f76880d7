/* setup.cfg, as setuptools reads it. */
#include "ecosystems/pypi/formats.h"
#include "ecosystems/pypi/ini.h"

#include <string.h>

static void read_list(UwPypiFile *file, const UwNode *value, const char *section)
{
    if (value == NULL)
        return;
    g_autofree char *text = g_strdup(value->text);
    const char *first = text + strspn(text, " \t\r\n");
    if (g_str_has_prefix(first, "file:")) {
        g_auto(GStrv) paths = g_strsplit(first + strlen("file:"), ",", -1);
        for (char **path = paths; *path != NULL; path++)
            uw_pypi_file_refer(file, g_strstrip(*path), value->span.start);
        return;
    }
    /* On a single line, semicolons part requirements; a marker would have quotes. */
    if (strpbrk(text, "\n\"'") == NULL)
        g_strdelimit(text, ";", '\n');
    /* `%(other)s` repeats another list, which is read where it stands. */
    for (char *at = text; (at = strstr(at, "%(")) != NULL;)
        memset(at, ' ', strcspn(at, " \t\r\n"));
    uw_pypi_file_require_lines(file, text, value->span.start, section);
}

bool uw_pypi_read_setup_cfg(UwPypiProject *project, const char *path)
{
    g_auto(UwPypiFile) file = {0};
    g_autoptr(UwDocument) document = uw_pypi_file_load(&file, project, path, uw_pypi_ini_read);
    if (document == NULL)
        return false;
    const UwNode *options = uw_node_get(document->root, "options");
    const UwNode *extras = uw_node_get(document->root, "options.extras_require");
    const char *name = uw_node_text(uw_node_at(document->root, "metadata", "name"));
    if (project->name == NULL)
        project->name = uw_pypi_keep_name(project->reader, name);
    uw_pypi_project_set_floor(project, uw_node_get_text(options, "python_requires"));
    read_list(&file, uw_node_get(options, "install_requires"), "dependencies");
    read_list(&file, uw_node_get(options, "tests_require"), "dev");
    UW_NODE_EACH (extra, extras)
        read_list(&file, extra, uw_pypi_section("extra", extra->key));
    return name != NULL || options != NULL || extras != NULL;
}

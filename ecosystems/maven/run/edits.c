#include "ecosystems/maven/run/edits.h"

#include "core/base/path.h"
#include "core/patch.h"
#include "core/syntax/xml.h"
#include "ecosystems/maven/version.h"

#include <string.h>

/* `1.2.+` for 2.0.5 is `2.0.+`. */
static char *rewrite_prefix(const char *written, const char *to)
{
    GString *range = g_string_new(NULL);
    for (const char *dot = strchr(written, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
        size_t length = strcspn(to, ".");
        if (to[length] == '\0')
            return g_string_free(g_string_append(range, to), false);
        g_string_append_len(range, to, (gssize)length + 1);
        to += length + 1;
    }
    return g_string_free(g_string_append_c(range, '+'), false);
}

/* The target becomes the floor. A ceiling that is in its way rises to the next major version. */
static char *rewrite_interval(const char *written, const char *to)
{
    const char *comma = strrchr(written, ',');
    if (comma == NULL)
        return g_strdup_printf("[%s]", to);
    g_autofree char *raised = g_strconcat("[", to, comma, NULL);
    if (uw_maven_range_admits(raised, to) == UW_RANGE_ADMITS)
        return g_steal_pointer(&raised);
    g_autoptr(GString) ceiling = g_string_new(NULL);
    g_string_printf(ceiling, "%" G_GUINT64_FORMAT, g_ascii_strtoull(to, NULL, 10) + 1);
    for (const char *dot = strchr(comma, '.'); dot != NULL; dot = strchr(dot + 1, '.'))
        g_string_append(ceiling, ".0");
    return g_strdup_printf("[%s%.*s%s%c", to, (int)strspn(comma, ", "), comma, ceiling->str,
                           g_str_has_suffix(written, "[") ? '[' : ')');
}

char *uw_maven_rewrite(G_GNUC_UNUSED const UwDependency *dependency, const char *written,
                       const char *to, bool pin)
{
    if (pin || *written == '\0')
        return g_strdup(to);
    if (g_str_has_suffix(written, "+"))
        return rewrite_prefix(written, to);
    if (strchr("[(]", *written) != NULL)
        return rewrite_interval(written, to);
    bool means_newest = uw_maven_range_admits(written, to) == UW_RANGE_ADMITS;
    return g_strdup(means_newest ? written : to);
}

/* Inserts `lines`, in which a tab is one level of indentation, in the manner of the file. */
static bool insert(UwTree *tree, const char *path, GBytes *text, size_t at, const char *lines)
{
    g_autofree char *whole = uw_text_dup(text);
    if (strlen(whole) != g_bytes_get_size(text) || uw_tree_mode(tree, path) == UW_MODE_LINK)
        return false;
    g_auto(GStrv) around =
        g_regex_split_simple("\\n([ \\t]+)(?:<\\w+>|\\w+[ (][^=])", whole, G_REGEX_RAW, 0);
    g_autoptr(GString) styled = g_string_new(lines);
    g_string_replace(styled, "\t", g_strv_length(around) > 1 ? around[1] : "    ", 0);
    if (strstr(whole, "\r\n") != NULL)
        g_string_replace(styled, "\n", "\r\n", 0);
    g_autoptr(UwPatch) patch = uw_patch_new(text);
    uw_patch_replace(patch, (UwSpan){at, at}, styled->str);
    g_autoptr(GBytes) edited = uw_patch_apply(patch, NULL);
    uw_tree_put(tree, path, edited);
    return true;
}

bool uw_maven_override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force)
{
    g_autoptr(GBytes) text = uw_tree_read(tree, workspace->manifest, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(UwDocument) pom = text != NULL ? uw_xml_read(text, NULL) : NULL;
    if (pom == NULL)
        return false;
    g_auto(GStrv) name = g_strsplit(force->name, ":", 2);
    g_autofree char *entry = g_markup_printf_escaped(
        "<dependency>\n\t\t\t\t<groupId>%s</groupId>\n\t\t\t\t<artifactId>%s</artifactId>\n"
        "\t\t\t\t<version>%s</version>\n\t\t\t</dependency>\n",
        name[0], name[1], force->to);
    const UwNode *section = uw_node_get(pom->root, "dependencyManagement");
    const UwNode *first =
        uw_xml_seek(uw_node_first(uw_node_get(section, "dependencies")), "dependency");
    const UwNode *inside = uw_node_get(first, "groupId");
    g_autofree char *whole = uw_text_dup(text);
    const char *place = section == NULL ? g_strrstr(whole, "</project>")
                        : inside != NULL
                            ? g_strrstr_len(whole, (gssize)inside->span.start, "<dependency>")
                            : NULL;
    g_autofree char *lines =
        section != NULL ? g_strconcat(entry, "\t\t\t", NULL)
                        : g_strconcat("\t<dependencyManagement>\n\t\t<dependencies>\n\t\t\t", entry,
                                      "\t\t</dependencies>\n\t</dependencyManagement>\n", NULL);
    return place != NULL && insert(tree, workspace->manifest, text, place - whole, lines);
}

/* Groovy and Kotlin read these lines alike. */
bool uw_gradle_override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force)
{
    g_autoptr(GBytes) text = uw_tree_read(tree, workspace->manifest, UW_MANIFEST_LIMIT, NULL);
    if (text == NULL || !g_str_has_prefix(uw_path_name(workspace->manifest), "build.gradle") ||
        strpbrk(force->to, "\"$\\") != NULL)
        return false;
    g_autofree char *lines = g_strdup_printf("\nallprojects {\n\tconfigurations.configureEach {\n"
                                             "\t\tresolutionStrategy.force(\"%s:%s\")\n\t}\n}\n",
                                             force->name, force->to);
    return insert(tree, workspace->manifest, text, g_bytes_get_size(text), lines);
}

#include "ecosystems/pypi/holder.h"

#include "core/base/path.h"
#include "core/patch.h"
#include "core/syntax/toml.h"
#include "ecosystems/pypi/install.h"
#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/requirement.h"

#include <string.h>

#define VERSION "\\d(?:[\\w.!+*]*[\\w*])?"
#define CLAUSE "[<>=!~]+" VERSION

/* What a list or table of requirements asks of `name`, in the form of uv, Poetry or PDM: "" where
 * it gives no range, and NULL for nothing. The caller owns it. */
static char *range_asked(const UwNode *needs, const char *name)
{
    UW_NODE_EACH (need, needs) {
        const char *text = need->key ?: need->text ?: uw_node_get_text(need, "name") ?: "";
        UwPypiRequirement parsed;
        if (!uw_pypi_requirement_parse(text, &parsed))
            continue;
        g_autofree char *written = g_strndup(text, parsed.name.end);
        g_autofree char *canonical = uw_pypi_canonical_name(written);
        if (strcmp(canonical, name) == 0)
            return need->key != NULL
                       ? g_strdup(need->text ?: uw_node_get_text(need, "version") ?: "")
                       : g_strndup(text + parsed.range.start, parsed.range.end - parsed.range.start);
    }
    return NULL;
}

/* A pattern for a canonical name in any spelling. The caller owns it. */
static char *spellings(const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    GString *pattern = g_string_new(escaped);
    g_string_replace(pattern, "-", "[-_.]+", 0);
    return g_string_free(pattern, false);
}

static const char *locked_version(const UwNode *packages, const char *name)
{
    UW_NODE_EACH (package, packages)
        if (g_strcmp0(uw_node_get_text(package, "name"), name) == 0)
            return uw_node_get_text(package, "version");
    return NULL;
}

/* Where the lockfile has no ranges, the resolver's complaint has. */
static char *holder_in_words(const UwNode *packages, const UwForce *force)
{
    g_autofree char *name = spellings(force->name);
    g_autofree char *pattern =
        g_strconcat("([\\w.-]+)(?:\\[[^]]*\\])?(?:(?: |==)(" VERSION
                    ")|[<>=!~{]\\S*)? (?:depends? on|requires) ",
                    name, "(?:\\[[^]]*\\])? ?(" CLAUSE "(?:, ?" CLAUSE ")*)", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, force->failure ?: "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        g_autofree char *parent = uw_pypi_canonical_name(groups[1]);
        const char *version = locked_version(packages, parent) ?: groups[2];
        if (*version != '\0' && uw_pypi_admits(groups[3], force->to) == UW_RANGE_EXCLUDES)
            return g_strdup_printf("`%s` %s needs %s", parent, version, groups[3]);
    }
    return NULL;
}

static bool is_blamed(const char *parent, const UwForce *force)
{
    g_autofree char *name = spellings(parent);
    g_autofree char *pattern = g_strconcat("(?<![\\w.-])", name, "(?![\\w-])", NULL);
    return force->failure == NULL ||
           g_regex_match_simple(pattern, force->failure, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

char *uw_pypi_holder(GBytes *lockfile, const UwForce *force)
{
    g_autoptr(UwDocument) document = uw_toml_read(lockfile, NULL);
    const UwNode *root = document != NULL ? document->root : NULL;
    g_autofree char *suspect = NULL;
    const UwNode *packages = uw_node_get(root, "package") ?: uw_node_get(root, "packages");
    UW_NODE_EACH (package, packages) {
        g_autofree char *range = range_asked(uw_node_get(package, "dependencies"), force->name);
        const char *name = uw_node_get_text(package, "name");
        const char *version = uw_node_get_text(package, "version");
        if (range == NULL || name == NULL || version == NULL)
            continue;
        if (uw_pypi_admits(range, force->to) == UW_RANGE_EXCLUDES)
            return g_strdup_printf("`%s` %s needs %s", name, version, range);
        if (suspect == NULL && uw_node_at(package, "source", "registry") != NULL &&
            is_blamed(name, force))
            suspect = g_strdup_printf("`%s` %s needs it", name, version);
    }
    return holder_in_words(packages, force) ?: g_steal_pointer(&suspect);
}

/* `line` goes first in the table with this header, which is added at the end if need be. */
static void add_to_table(UwPatch *patch, const char *text, const char *header, const char *line)
{
    const char *end = strstr(text, "\r\n") != NULL ? "\r\n" : "\n";
    g_autofree char *escaped = g_regex_escape_string(header, -1);
    g_autofree char *pattern =
        g_strconcat("(?m)^(?:\\xef\\xbb\\xbf)?[ \\t]*", escaped, "[^\\r\\n]*", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int at = (int)strlen(text);
    const bool is_there =
        g_regex_match(regex, text, 0, &match) && g_match_info_fetch_pos(match, 0, NULL, &at);
    g_autofree char *lines = is_there ? g_strconcat(end, line, NULL)
                                      : g_strconcat(g_str_has_suffix(text, "\n") ? "" : end, end,
                                                    header, end, line, end, NULL);
    uw_patch_replace(patch, (UwSpan){(size_t)at, (size_t)at}, lines);
}

/* The new item stands as the first one does: on the same line, or on its own. */
static void add_to_list(UwPatch *patch, const char *text, const UwNode *list, const char *item)
{
    const size_t at = list->span.start + 1;
    g_autofree char *lead = g_strndup(text + at, strspn(text + at, " \t\r\n"));
    g_autofree char *added =
        list->count == 0 ? g_strdup(item) : g_strconcat(lead, item, *lead ? "," : ", ", NULL);
    uw_patch_replace(patch, (UwSpan){at, at}, added);
}

static const UwNode *overrides_in(const UwDocument *document, bool is_uv)
{
    return is_uv ? uw_node_at(document->root, "tool", "uv", "override-dependencies")
                 : uw_node_at(document->root, "tool", "pdm", "resolution", "overrides");
}

/* An override takes the place of every parent's range, so it has a ceiling of its own. */
bool uw_pypi_override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force)
{
    const char *installer = uw_pypi_installer(workspace);
    const bool is_uv = g_str_equal(installer, "uv");
    g_autoptr(GBytes) bytes = uw_tree_read(tree, workspace->manifest, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(UwDocument) document = bytes != NULL ? uw_toml_read(bytes, NULL) : NULL;
    if ((!is_uv && !g_str_equal(installer, "pdm")) || document == NULL ||
        uw_tree_mode(tree, workspace->manifest) == UW_MODE_LINK)
        return false;
    const UwNode *old = overrides_in(document, is_uv);
    g_autofree char *taken = range_asked(old, force->name);
    if (taken != NULL) /* the project's own word stands */
        return false;
    g_autofree char *text = uw_text_dup(bytes);
    const char *sign = strchr(force->to, '.') != NULL && !strchr(force->to, '+') ? "~=" : "==";
    g_autofree char *item =
        g_strdup_printf(is_uv ? "\"%s%s%s\"" : "%s = \"%s%s\"", force->name, sign, force->to);
    g_autofree char *list = g_strdup_printf("override-dependencies = [%s]", item);
    g_autoptr(UwPatch) patch = uw_patch_new(bytes);
    if (is_uv && uw_node_is(old, UW_NODE_LIST))
        add_to_list(patch, text, old, item);
    else
        add_to_table(patch, text, is_uv ? "[tool.uv]" : "[tool.pdm.resolution.overrides]",
                     is_uv ? list : item);
    g_autoptr(GBytes) edited = uw_patch_apply(patch, NULL);
    g_autoptr(UwDocument) reread = edited != NULL ? uw_toml_read(edited, NULL) : NULL;
    const UwNode *new = reread != NULL ? overrides_in(reread, is_uv) : NULL;
    if (new == NULL || new->count != (old != NULL ? old->count : 0) + 1)
        return false;
    uw_tree_put(tree, workspace->manifest, edited);
    return true;
}

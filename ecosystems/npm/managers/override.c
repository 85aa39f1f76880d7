#include "ecosystems/npm/managers/override.h"

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/patch.h"
#include "core/syntax/json.h"
#include "core/syntax/yaml.h"
#include "ecosystems/npm/range.h"

#include <string.h>

static void free_parent(void *data)
{
    UwNpmParent *parent = data;
    g_free(parent->name);
    g_free(parent->version);
    g_free(parent->range);
    g_free(parent);
}

GPtrArray *uw_npm_parents_new(void)
{
    return g_ptr_array_new_with_free_func(free_parent);
}

void uw_npm_parents_add(GPtrArray *parents, const char *name, const char *version,
                        const char *range)
{
    const UwNpmParent parent = {g_strdup(name), g_strdup(version ?: ""), g_strdup(range)};
    g_ptr_array_add(parents, g_memdup2(&parent, sizeof parent));
}

static bool holds(const UwNpmParent *parent, const UwForce *force)
{
    return parent->range == NULL ||
           uw_npm_range_admits(parent->range, force->to) == UW_RANGE_EXCLUDES;
}

char *uw_npm_parents_holder(UwNpmParentsFunc list, GBytes *lockfile, const UwForce *force)
{
    g_autoptr(GPtrArray) parents = list(lockfile, force);
    UW_EACH (const UwNpmParent, parent, parents)
        if (holds(parent, force))
            return g_strdup_printf("`%s` %s needs %s", parent->name, parent->version,
                                   parent->range ?: "an older one");
    return NULL;
}

GPtrArray *uw_npm_parents_to_override(UwNpmParentsFunc list, UwTree *tree, const char *lockfile,
                                      const UwForce *force)
{
    g_autoptr(GBytes) text = uw_tree_read(tree, lockfile, UW_LOCKFILE_LIMIT, NULL);
    GPtrArray *parents = text != NULL ? list(text, force) : uw_npm_parents_new();
    for (unsigned i = parents->len; i-- > 0;) {
        const UwNpmParent *parent = parents->pdata[i];
        if (parent->range != NULL && holds(parent, force) != force->is_overridden)
            g_ptr_array_remove_index(parents, i);
    }
    return parents;
}

static char *quote(const char *text)
{
    g_autoptr(json_t) string = uw_json_string(text);
    return json_dumps(string, JSON_ENCODE_ANY);
}

static bool splice(UwTree *tree, const char *path, GBytes *text, UwSpan span, const char *piece)
{
    g_autoptr(UwPatch) patch = uw_patch_new(text);
    uw_patch_replace(patch, span, piece);
    g_autoptr(GBytes) edited = uw_patch_apply(patch, NULL);
    if (edited == NULL || uw_tree_mode(tree, path) == UW_MODE_LINK)
        return false;
    uw_tree_put(tree, path, edited);
    return true;
}

/* What starts a line of a JSON text; both are empty for a text on one line. */
typedef struct {
    const char *newline;
    char *indent;
} Layout;

static void break_line(GString *out, const Layout *layout, int depth)
{
    g_string_append(out, layout->newline);
    while (depth-- > 0)
        g_string_append(out, layout->indent);
}

static void append_member(GString *out, const Layout *layout, int depth, const char *const *keys,
                          const char *value)
{
    g_autofree char *key = quote(*keys);
    break_line(out, layout, depth);
    g_string_append_printf(out, "%s: %s", key, keys[1] != NULL ? "{" : value);
    if (keys[1] == NULL)
        return;
    append_member(out, layout, depth + 1, keys + 1, value);
    break_line(out, layout, depth);
    g_string_append_c(out, '}');
}

bool uw_npm_set_in_manifest(UwTree *tree, const char *folder, const char *const *keys,
                            const char *value)
{
    g_autofree char *path = uw_path_join(folder, "package.json");
    g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(UwDocument) document = bytes != NULL ? uw_json_read(bytes, NULL) : NULL;
    if (document == NULL)
        return false;
    const UwNode *node = document->root;
    int depth = 0;
    while (keys[depth] != NULL && uw_node_get(node, keys[depth]) != NULL)
        node = uw_node_get(node, keys[depth++]);
    if (keys[depth] == NULL)
        return node->kind == UW_NODE_STRING && splice(tree, path, bytes, node->span, value);
    if (!uw_node_is(node, UW_NODE_MAP))
        return false;

    g_autofree char *text = uw_text_dup(bytes);
    const char *lead = text + document->root->span.start + 1;
    const char *line = lead + strspn(lead, " \t");
    const char *newline = *line == '\r' ? "\r\n" : *line == '\n' ? "\n" : "";
    line += strspn(line, "\r\n");
    g_autofree char *indent = g_strndup(line, strspn(line, " \t"));
    const Layout layout = {newline, indent};
    size_t end = node->span.end - 1;
    while (g_ascii_isspace(text[end - 1]))
        end--;
    g_autoptr(GString) piece = g_string_new(node->count > 0 ? "," : "");
    g_autofree char *quoted = quote(value);
    append_member(piece, &layout, depth + 1, keys + depth, quoted);
    break_line(piece, &layout, depth);
    return splice(tree, path, bytes, (UwSpan){end, node->span.end - 1}, piece->str);
}

bool uw_npm_set_in_yaml(UwTree *tree, const char *path, const char *section, const char *key,
                        const char *value)
{
    g_autoptr(GBytes) bytes =
        uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL) ?: uw_text_bytes("");
    g_autoptr(UwDocument) document = uw_yaml_read(bytes, NULL);
    if (document == NULL)
        return false;
    const UwNode *map = uw_node_get(document->root, section);
    if (uw_node_get_text(map, key) != NULL)
        return splice(tree, path, bytes, uw_node_get(map, key)->span, value);

    g_autofree char *text = uw_text_dup(bytes);
    const size_t size = g_bytes_get_size(bytes);
    const char *newline = strstr(text, "\r\n") != NULL ? "\r\n" : "\n";
    g_autofree char *quoted = quote(key);
    if (map == NULL) {
        g_autofree char *piece =
            g_strdup_printf("%s%s:%s  %s: %s%s", size > 0 && text[size - 1] != '\n' ? newline : "",
                            section, newline, quoted, value, newline);
        return splice(tree, path, bytes, (UwSpan){size, size}, piece);
    }
    /* Only a block's first entry shows its indentation. */
    g_autofree char *pattern = g_strdup_printf(
        "^(?:\\xef\\xbb\\xbf)?%s:[ \\t]*(?:#.*)?\\r?\\n(?:[ \\t]*(?:#.*)?\\r?\\n)*+( +)[^ {]",
        section);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    int end = 0;
    if (!g_regex_match(regex, text, 0, &match) || !g_match_info_fetch_pos(match, 1, &start, &end))
        return false;
    g_autofree char *piece =
        g_strdup_printf("%*s%s: %s%s", end - start, "", quoted, value, newline);
    return splice(tree, path, bytes, (UwSpan){(size_t)start, (size_t)start}, piece);
}

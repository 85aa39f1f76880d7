#include "ecosystems/npm/manager_lock.h"

#include "core/base/json.h"
#include "core/base/url.h"
#include "core/syntax/json.h"
#include "ecosystems/npm/range.h"

#include <string.h>

#define RESOLVED "\"resolved\": \""
#define INSTALLED "node_modules/"

int uw_npm_lock_version(GBytes *lockfile)
{
    g_autoptr(UwDocument) document =
        uw_json_read_only(lockfile, UW_JSON_KEEP({"lockfileVersion"}), NULL);
    const char *text =
        document != NULL ? uw_node_get_text(document->root, "lockfileVersion") : NULL;
    gint64 version = text != NULL ? g_ascii_strtoll(text, NULL, 10) : 0;
    return version >= 1 && version <= 3 ? (int)version : 0;
}

/* What stands before the first key of a JSON text, on its line. */
static char *indent_of(const char *text)
{
    const char *end = text + strcspn(text, "\"");
    const char *start = end;
    while (start > text && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    return g_strndup(start, (size_t)(end - start));
}

/* The origin of a `resolved` line's address, or NULL. */
static char *resolved_origin(const char *line)
{
    line += strspn(line, " \t");
    if (!g_str_has_prefix(line, RESOLVED))
        return NULL;
    line += strlen(RESOLVED);
    g_autofree char *url = g_strndup(line, strcspn(line, "\""));
    return uw_url_origin(url);
}

static GHashTable *origins_in(const char *text)
{
    GHashTable *origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *copy = g_strdup(text);
    for (char *rest = copy; rest != NULL;) {
        char *origin = resolved_origin(strsep(&rest, "\n"));
        if (origin != NULL)
            g_hash_table_add(origins, origin);
    }
    return origins;
}

GBytes *uw_npm_lock_restyle(GBytes *original, GBytes *written, bool new_hosts)
{
    g_autofree char *old = uw_text_dup(original);
    g_autofree char *new = uw_text_dup(written);
    g_autofree char *old_indent = indent_of(old);
    g_autofree char *new_indent = indent_of(new);
    g_autoptr(GHashTable) origins = origins_in(new_hosts ? "" : old);
    const char *newline = strstr(old, "\r\n") != NULL ? "\r\n" : "\n";
    GString *out = g_string_new_len(old, (gssize)uw_text_mark_length(original));

    /* npm writes one value on each line, and no string holds a line ending. */
    const char *separator = "";
    for (char *rest = g_strchomp(new) + uw_text_mark_length(written); rest != NULL;) {
        const char *line = g_strchomp(strsep(&rest, "\n"));
        g_autofree char *origin = new_hosts ? NULL : resolved_origin(line);
        if (origin != NULL && !g_hash_table_contains(origins, origin)) {
            if (!g_str_has_suffix(line, ",") && out->len > 0 && out->str[out->len - 1] == ',')
                g_string_truncate(out, out->len - 1);
            continue;
        }
        g_string_append(out, separator);
        separator = newline;
        size_t blanks = strspn(line, " \t");
        for (size_t depth = blanks / MAX(strlen(new_indent), 1); depth > 0; depth--)
            g_string_append(out, old_indent);
        g_string_append(out, line + blanks);
    }
    const char *brace = strrchr(old, '}');
    return g_string_free_to_bytes(g_string_append(out, brace != NULL ? brace + 1 : newline));
}

bool uw_npm_lock_force(UwTree *scratch, const UwWorkspace *workspace, const GArray *forces,
                       GError **error)
{
    g_autoptr(GBytes) text = uw_tree_read(scratch, workspace->manifest, UW_MANIFEST_LIMIT, error);
    if (text == NULL)
        return false;
    size_t mark = uw_text_mark_length(text);
    g_autoptr(GBytes) plain = g_bytes_new_from_bytes(text, mark, g_bytes_get_size(text) - mark);
    g_autoptr(json_t) manifest = uw_json_load(plain);
    if (!json_is_object(manifest))
        return uw_fail(error, UW_ERROR_MALFORMED, NULL, "%s is not a JSON object",
                       workspace->manifest);
    /* The first rule that matches wins, so ours go before the project's. */
    json_t *overrides = json_object();
    for (unsigned i = 0; i < forces->len; i++) {
        const UwForce *force = &g_array_index(forces, UwForce, i);
        g_autofree char *key = g_strconcat(force->name, "@", force->from, NULL);
        json_object_set_new(overrides, key, uw_json_string(force->to));
    }
    json_object_update_missing(overrides, json_object_get(manifest, "overrides"));
    json_object_set_new(manifest, "overrides", overrides);
    g_autoptr(GBytes) forced = uw_json_dump(manifest, true);
    uw_tree_put(scratch, workspace->manifest, forced);
    return true;
}

static char *holder_among(const UwNode *entries, const char *const *sections, const UwForce *force)
{
    UW_NODE_EACH (entry, entries) {
        for (const char *const *section = sections; entry->key && *section != NULL; section++) {
            const char *range = uw_node_get_text(uw_node_get(entry, *section), force->name);
            const char *name = g_strrstr(entry->key, INSTALLED);
            bool is_package = name != NULL || strcmp(*section, "requires") == 0;
            if (is_package && range != NULL &&
                uw_npm_range_admits(range, force->from) == UW_RANGE_ADMITS &&
                uw_npm_range_admits(range, force->to) == UW_RANGE_EXCLUDES)
                return g_strdup_printf("`%s` %s needs %s",
                                       name != NULL ? name + strlen(INSTALLED) : entry->key,
                                       uw_node_get_text(entry, "version") ?: "", range);
        }
    }
    return NULL;
}

/* Version 1 nests its entries. */
static char *nested_holder(const UwNode *parent, const UwForce *force)
{
    const UwNode *entries = uw_node_get(parent, "dependencies");
    char *holder = holder_among(entries, UW_STRV("requires"), force);
    for (const UwNode *entry = uw_node_first(entries); holder == NULL && entry; entry = entry->next)
        holder = nested_holder(entry, force);
    return holder;
}

char *uw_npm_lock_holder(GBytes *lockfile, const UwForce *force)
{
    g_autoptr(UwDocument) document = uw_json_read(lockfile, NULL);
    if (document == NULL)
        return NULL;
    const UwNode *packages = uw_node_get(document->root, "packages");
    if (packages == NULL)
        return nested_holder(document->root, force);
    return holder_among(packages,
                        UW_STRV("dependencies", "optionalDependencies", "peerDependencies"), force);
}

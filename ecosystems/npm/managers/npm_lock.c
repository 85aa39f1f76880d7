#include "ecosystems/npm/managers/npm_lock.h"

#include "core/base/json.h"
#include "core/base/url.h"
#include "core/patch.h"
#include "core/syntax/json.h"
#include "ecosystems/npm/managers/override.h"
#include "ecosystems/npm/range.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

#define RESOLVED "\"resolved\": \""
#define INSTALLED "node_modules/"

/* npm reads a version of at most 256 characters. */
#define LONGEST_NARROWED 120

static const char *const needs[] = {"dependencies", "optionalDependencies", "peerDependencies",
                                    NULL};

int uw_npm_lock_version(GBytes *lockfile)
{
    g_autoptr(UwDocument) document =
        uw_json_read_only(lockfile, UW_JSON_KEEP({"lockfileVersion"}), NULL);
    const char *text =
        document != NULL ? uw_node_get_text(document->root, "lockfileVersion") : NULL;
    gint64 version = text != NULL ? g_ascii_strtoll(text, NULL, 10) : 0;
    return version >= 1 && version <= 3 ? (int)version : 0;
}

bool uw_npm_lock_has_peers(GBytes *lockfile)
{
    g_autofree char *text = uw_text_dup(lockfile);
    return strstr(text, "\"peer\": true") != NULL;
}

/* What stands before the first key of a JSON text, on its line; npm's own for a single line. */
static char *indent_of(const char *text)
{
    const char *end = text + strcspn(text, "\"");
    const char *start = end;
    while (start > text && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    return start < end ? g_strndup(start, (size_t)(end - start)) : g_strdup("  ");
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

/* With one value on each line and one space for each level, whatever npm took from the manifest.
 * NULL if it is no JSON. */
static char *one_per_line(GBytes *text)
{
    g_autofree char *whole = uw_text_dup(text);
    g_autoptr(json_t) value = json_loads(whole + uw_text_mark_length(text), 0, NULL);
    return value != NULL ? json_dumps(value, JSON_INDENT(1)) : NULL;
}

GBytes *uw_npm_lock_restyle(GBytes *original, GBytes *written, bool new_hosts)
{
    g_autofree char *new = one_per_line(written);
    if (new == NULL)
        return g_bytes_ref(written);
    g_autofree char *old = uw_text_dup(original);
    g_autofree char *indent = indent_of(old);
    g_autoptr(GHashTable) origins = origins_in(new_hosts ? "" : old);
    const char *newline = strstr(old, "\r\n") != NULL ? "\r\n" : "\n";
    GString *out = g_string_new_len(old, (gssize)uw_text_mark_length(original));

    const char *separator = "";
    for (char *rest = new; rest != NULL;) {
        const char *line = strsep(&rest, "\n");
        g_autofree char *origin = new_hosts ? NULL : resolved_origin(line);
        if (origin != NULL && !g_hash_table_contains(origins, origin)) {
            if (!g_str_has_suffix(line, ",") && out->len > 0 && out->str[out->len - 1] == ',')
                g_string_truncate(out, out->len - 1);
            continue;
        }
        g_string_append(out, separator);
        separator = newline;
        for (; *line == ' '; line++)
            g_string_append(out, indent);
        g_string_append(out, line);
    }
    const char *brace = strrchr(old, '}');
    return g_string_free_to_bytes(g_string_append(out, brace != NULL ? brace + 1 : newline));
}

/* The version that the entry at `place` gets for a name, as Node looks it up. */
static const char *version_seen(GHashTable *entries, const char *place, const char *name)
{
    g_autofree char *folder = g_strdup(place);
    for (;;) {
        g_autofree char *path = g_strconcat(folder, *folder ? "/" : "", INSTALLED, name, NULL);
        const UwNode *entry = g_hash_table_lookup(entries, path);
        if (entry != NULL || *folder == '\0')
            return uw_node_get_text(entry, "version");
        *(strrchr(folder, '/') ?: folder) = '\0';
    }
}

char *uw_npm_lock_narrow(const char *range, const char *version)
{
    if (strlen(range) > LONGEST_NARROWED)
        return NULL;
    GString *text = g_string_append(g_string_new(version), UW_NPM_NARROWED);
    for (const char *at = range; *at != '\0'; at++)
        g_string_append_printf(text, "%02x", (guchar)*at);
    return g_string_free(text, false);
}

/* Narrows an `edge` of the entry at `place`, if it leads to a forced package: to the target where
 * it may move, and else to the version that it has. True if it moves. */
static bool narrow(UwPatch *patch, GHashTable *entries, const char *place, const UwNode *edge,
                   const GArray *forces)
{
    g_auto(UwNpmSpec) spec = uw_npm_spec_parse(edge->text);
    const char *seen = NULL;
    const char *target = NULL;
    for (unsigned i = 0; i < forces->len; i++) {
        const UwForce *force = &g_array_index(forces, UwForce, i);
        if (strcmp(spec.name ?: edge->key, force->name) != 0)
            continue;
        seen = version_seen(entries, place, edge->key);
        if (g_strcmp0(seen, force->from) == 0 &&
            (force->is_overridden || uw_npm_range_admits(spec.range, force->to) == UW_RANGE_ADMITS))
            target = force->to;
    }
    g_autofree char *text = seen != NULL && spec.origin == UW_ORIGIN_REGISTRY
                                ? uw_npm_lock_narrow(spec.range, target ?: seen)
                                : NULL;
    if (text == NULL)
        return false;
    uw_patch_replace(patch, (UwSpan){edge->span.start + spec.offset, edge->span.end}, text);
    return target != NULL;
}

/* npm trusts a lockfile's record of what each package needs. `overrides` would not do: npm 9
 * ignores new ones for what is locked, as npm 11 does below a workspace. */
GBytes *uw_npm_lock_force(GBytes *draft, const GArray *forces)
{
    g_autoptr(UwDocument) document = uw_json_read(draft, NULL);
    const UwNode *packages = document != NULL ? uw_node_get(document->root, "packages") : NULL;
    if (!uw_node_is(packages, UW_NODE_MAP))
        return NULL;
    g_autoptr(GHashTable) entries = uw_node_index(packages);
    g_autoptr(UwPatch) patch = uw_patch_new(draft);
    bool moves = false;
    UW_NODE_EACH (entry, packages) {
        if (strstr(entry->key, INSTALLED) == NULL)
            continue;
        for (const char *const *section = needs; *section != NULL; section++)
            UW_NODE_EACH (edge, uw_node_get(entry, *section))
                if (edge->key != NULL && edge->kind == UW_NODE_STRING)
                    moves |= narrow(patch, entries, entry->key, edge, forces);
    }
    return moves ? uw_patch_apply(patch, NULL) : NULL;
}

GPtrArray *uw_npm_lock_narrowed(GBytes *lockfile)
{
    GPtrArray *names = uw_strings_new();
    g_autofree char *text = uw_text_dup(lockfile);
    g_autoptr(GRegex) regex = g_regex_new(
        "\"([\\w@][\\w./~-]*+)\": \"[^\" ]++\\Q" UW_NPM_NARROWED "\\E", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        uw_strings_add_once(names, name);
    }
    return names;
}

static gboolean append_range(const GMatchInfo *match, GString *out, G_GNUC_UNUSED void *data)
{
    g_autofree char *digits = g_match_info_fetch(match, 1);
    for (const char *at = digits; *at != '\0'; at += 2)
        g_string_append_c(out,
                          (char)(g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1])));
    return false;
}

GBytes *uw_npm_lock_release(GBytes *lockfile)
{
    g_autofree char *text = uw_text_dup(lockfile);
    g_autoptr(GRegex) narrowed =
        g_regex_new("(?<=[\"@:])[\\w.+-]++\\Q" UW_NPM_NARROWED "\\E((?:[0-9a-f]{2})*+)(?=\")",
                    G_REGEX_RAW, 0, NULL);
    char *released = g_regex_replace_eval(narrowed, text, -1, 0, 0, append_range, NULL, NULL);
    return released != NULL ? g_bytes_new_take(released, strlen(released)) : g_bytes_ref(lockfile);
}

static bool is_in_place(const UwNode *entry, const UwLayer *layer, const char *root)
{
    g_autofree char *path = g_build_filename(root, entry->key, "package.json", NULL);
    g_autoptr(GBytes) text = uw_layer_read(layer, path, UW_MANIFEST_LIMIT, NULL);
    if (text == NULL)
        return uw_node_is_true(uw_node_get(entry, "optional")) ||
               uw_node_is_true(uw_node_get(entry, "devOptional"));
    g_autoptr(UwDocument) manifest = uw_json_read_only(text, UW_JSON_KEEP({"version"}), NULL);
    return manifest != NULL && g_strcmp0(uw_node_get_text(manifest->root, "version"),
                                         uw_node_get_text(entry, "version")) == 0;
}

bool uw_npm_lock_is_installed(GBytes *lockfile, const UwLayer *layer, const char *root)
{
    g_autoptr(UwDocument) document = uw_json_read(lockfile, NULL);
    const UwNode *packages = document != NULL ? uw_node_get(document->root, "packages") : NULL;
    if (!uw_node_is(packages, UW_NODE_MAP))
        return false;
    UW_NODE_EACH (entry, packages)
        if (strstr(entry->key, INSTALLED) != NULL && !uw_node_is_true(uw_node_get(entry, "link")) &&
            !is_in_place(entry, layer, root))
            return false;
    return true;
}

static bool has_file(const UwLayer *layer, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_layer_read(layer, path, 0, &error);
    return text != NULL || error->code != UW_ERROR_MISSING;
}

/* By the package's own files, since a lockfile's `hasInstallScript` may be stale. npm also prepares
 * the folders that it links. */
static bool may_have_script(const UwNode *entry, const UwLayer *layer, const char *root)
{
    g_autofree char *folder = g_build_filename(root, entry->key, NULL);
    g_autofree char *path = g_build_filename(folder, "package.json", NULL);
    if (!has_file(layer, folder, "package.json"))
        return false;
    g_autoptr(GBytes) text = uw_layer_read(layer, path, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(UwDocument) manifest = text != NULL ? uw_json_read(text, NULL) : NULL;
    if (manifest == NULL || has_file(layer, folder, "binding.gyp"))
        return true;
    UW_NODE_EACH (script, uw_node_get(manifest->root, "scripts"))
        if (script->key != NULL &&
            (g_strv_contains(UW_STRV("preinstall", "install", "postinstall"), script->key) ||
             (strcmp(script->key, "prepare") == 0 && strstr(entry->key, INSTALLED) == NULL)))
            return true;
    return false;
}

bool uw_npm_lock_needs_build(GBytes *lockfile, const UwLayer *layer, const char *root)
{
    g_autoptr(UwDocument) document = uw_json_read(lockfile, NULL);
    const UwNode *packages = document != NULL ? uw_node_get(document->root, "packages") : NULL;
    if (!uw_node_is(packages, UW_NODE_MAP) || uw_node_get(packages, "") == NULL)
        return true;
    UW_NODE_EACH (entry, packages)
        if (!uw_node_is_true(uw_node_get(entry, "link")) && may_have_script(entry, layer, root))
            return true;
    return false;
}

static void add_parents(GPtrArray *parents, const UwNode *entries, const char *const *sections,
                        const UwForce *force)
{
    UW_NODE_EACH (entry, entries) {
        for (const char *const *section = sections; entry->key && *section != NULL; section++) {
            const char *range = uw_node_get_text(uw_node_get(entry, *section), force->name);
            const char *name = g_strrstr(entry->key, INSTALLED);
            bool is_package = name != NULL || strcmp(*section, "requires") == 0;
            if (is_package && range != NULL &&
                uw_npm_range_admits(range, force->from) == UW_RANGE_ADMITS)
                uw_npm_parents_add(parents, name != NULL ? name + strlen(INSTALLED) : entry->key,
                                   uw_node_get_text(entry, "version"), range);
        }
    }
}

/* Version 1 nests its entries. */
static void add_nested(GPtrArray *parents, const UwNode *above, const UwForce *force)
{
    const UwNode *entries = uw_node_get(above, "dependencies");
    add_parents(parents, entries, UW_STRV("requires"), force);
    UW_NODE_EACH (entry, entries)
        add_nested(parents, entry, force);
}

GPtrArray *uw_npm_lock_parents(GBytes *lockfile, const UwForce *force)
{
    GPtrArray *parents = uw_npm_parents_new();
    g_autoptr(UwDocument) document = uw_json_read(lockfile, NULL);
    const UwNode *root = document != NULL ? document->root : NULL;
    if (uw_node_get(root, "packages") != NULL)
        add_parents(parents, uw_node_get(root, "packages"), needs, force);
    else
        add_nested(parents, root, force);
    return parents;
}

char *uw_npm_lock_holder(GBytes *lockfile, const UwForce *force)
{
    return uw_npm_parents_holder(uw_npm_lock_parents, lockfile, force);
}

/* bun.lock: JSON with trailing commas. A package's key is the chain of names that leads to it. */
#include "core/syntax/json.h"
#include "ecosystems/npm/lock.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

static GBytes *without_trailing_commas(GBytes *text)
{
    char *copy = uw_text_dup(text);
    bool quoted = false;
    for (char *at = copy; *at != '\0'; at++) {
        if (quoted && *at == '\\' && at[1] != '\0') {
            at++;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (!quoted && *at == ',') {
            char next = at[1 + strspn(at + 1, " \t\r\n")];
            *at = next == '}' || next == ']' ? ' ' : ',';
        }
    }
    return g_bytes_new_take(copy, g_bytes_get_size(text));
}

/* The entry starts with NAME@RESOLUTION. */
static UwNpmLocked *add_package(UwNpmLock *lock, const UwNode *entry)
{
    const char *identity = uw_node_text(uw_node_first(entry));
    size_t length = identity != NULL ? uw_npm_name_length(identity) : 0;
    if (length == 0 || identity[length] != '@')
        return uw_npm_lock_add(lock, entry->key, NULL, UW_ORIGIN_REGISTRY, (UwSpan){0});
    g_autofree char *name = g_strndup(identity, length);
    const char *resolution = identity + length + 1;
    UwOrigin origin =
        strcmp(resolution, "root:") == 0 ? UW_ORIGIN_WORKSPACE : uw_npm_spec_origin(resolution);
    return uw_npm_lock_add(lock, name, resolution, origin, uw_node_first(entry)->span);
}

/* `folders` gives a project's folder by its name. */
static void install(UwNpmLock *lock, const char *chain, UwNpmLocked *locked, GHashTable *folders)
{
    const char *slash = strchr(chain, '/');
    if (slash != NULL && *chain == '@')
        slash = strchr(slash + 1, '/');
    if (slash == NULL) {
        uw_npm_lock_install(lock, ".", chain, locked);
        return;
    }
    g_autofree char *parent = g_strndup(chain, (size_t)(slash - chain));
    const char *folder = g_hash_table_lookup(folders, parent);
    if (folder != NULL)
        uw_npm_lock_install(lock, folder, slash + 1, locked);
}

UwDocument *uw_npm_lock_parse_bun(GBytes *text, GError **error)
{
    g_autoptr(GBytes) strict = without_trailing_commas(text);
    return uw_json_read(strict, error);
}

bool uw_npm_lock_read_bun(UwNpmLock *lock, GBytes *text, GError **error)
{
    g_autoptr(UwDocument) document = uw_npm_lock_parse_bun(text, error);
    if (document == NULL)
        return false;
    const UwNode *packages = uw_node_get(document->root, "packages");
    if (uw_node_get(document->root, "lockfileVersion") == NULL ||
        (packages != NULL && packages->kind != UW_NODE_MAP))
        return uw_fail(error, UW_ERROR_MALFORMED, NULL, "it is not a Bun lockfile");
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    UW_NODE_EACH (project, uw_node_get(document->root, "workspaces")) {
        const char *name = uw_node_get_text(project, "name");
        if (project->key == NULL || *project->key == '\0')
            continue;
        uw_npm_lock_add_project(lock, project->key);
        if (name != NULL)
            g_hash_table_insert(folders, (void *)name, (void *)project->key);
    }
    UW_NODE_EACH (entry, packages)
        install(lock, entry->key, add_package(lock, entry), folders);
    return true;
}

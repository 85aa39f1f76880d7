/* pnpm-lock.yaml. A package's key is `/NAME/VERSION_PEERS` in version 5, `/NAME@VERSION(PEERS)` in
 * version 6, and `NAME@VERSION` in version 9. */
#include "core/syntax/yaml.h"
#include "ecosystems/npm/lock.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

typedef struct {
    UwNpmLock *lock;
    int format;
    UwSpan key_span;    /* around the key of the package that is being read */
    GHashTable *by_key; /* a package's key, without (PEERS), to UwNpmLocked */
} Reader;

static char *without_peers(const char *key)
{
    return g_strndup(key, strcspn(key, "("));
}

static UwOrigin origin_of(const UwNode *resolution)
{
    const char *tarball = uw_node_get_text(resolution, "tarball");
    if (uw_node_get(resolution, "commit") != NULL)
        return UW_ORIGIN_GIT;
    if (uw_node_get(resolution, "directory") != NULL)
        return UW_ORIGIN_PATH;
    UwOrigin origin = tarball != NULL ? uw_npm_spec_origin(tarball) : UW_ORIGIN_URL;
    return origin != UW_ORIGIN_REGISTRY ? origin : UW_ORIGIN_URL;
}

/* Before version 9, a key with no leading slash is an address, and the entry gives the name. */
static UwNpmLocked *add_addressed(const Reader *reader, const char *key, const UwNode *entry)
{
    const char *name = uw_node_get_text(entry, "name");
    const char *version = uw_node_get_text(entry, "version");
    UwOrigin origin = origin_of(uw_node_get(entry, "resolution"));
    if (name != NULL && version != NULL && origin == UW_ORIGIN_URL) {
        g_autofree char *tail =
            g_strconcat("/", name, reader->format < 6 ? "/" : "@", version, NULL);
        const char *found = strstr(key, tail);
        if (found != NULL && (found[strlen(tail)] == '\0' || found[strlen(tail)] == '_'))
            origin = UW_ORIGIN_REGISTRY; /* another registry than the general one */
    }
    return uw_npm_lock_add(reader->lock, name != NULL ? name : key, version, origin,
                           (UwSpan){reader->key_span.start, entry->span.end});
}

static UwNpmLocked *add_package(const Reader *reader, const char *key, const UwNode *entry)
{
    if (reader->format < 7 && *key != '/')
        return add_addressed(reader, key, entry);
    g_autofree char *name = g_strdup(key + (*key == '/'));
    char *split = reader->format < 6 ? strrchr(name, '/') : name + uw_npm_name_length(name);
    if (split == NULL || *split == '\0')
        return uw_npm_lock_add(reader->lock, name, NULL, UW_ORIGIN_REGISTRY, (UwSpan){0});
    *split = '\0';
    char *version = split + 1;
    UwOrigin origin = uw_npm_spec_origin(version);
    if (origin == UW_ORIGIN_REGISTRY)
        version[strcspn(version, "_")] = '\0';
    return uw_npm_lock_add(reader->lock, name, version, origin, reader->key_span);
}

/* A project refers to a package by its version, or by its whole key where the name is another. */
static UwNpmLocked *follow(const Reader *reader, const char *name, const char *reference)
{
    if (g_str_has_prefix(reference, "link:"))
        return uw_npm_lock_add(reader->lock, name, NULL, UW_ORIGIN_WORKSPACE, (UwSpan){0});
    g_autofree char *version = without_peers(reference);
    g_autofree char *key = g_strconcat(reader->format < 7 ? "/" : "", name,
                                       reader->format < 6 ? "/" : "@", version, NULL);
    UwNpmLocked *locked = g_hash_table_lookup(reader->by_key, key);
    return locked != NULL ? locked : g_hash_table_lookup(reader->by_key, version);
}

static void read_project(const Reader *reader, const char *folder, const UwNode *project)
{
    uw_npm_lock_add_project(reader->lock, folder);
    const char *const *section = UW_STRV("devDependencies", "dependencies", "optionalDependencies");
    for (; *section != NULL; section++)
        UW_NODE_EACH (need, uw_node_get(project, *section)) {
            const char *reference =
                uw_node_text(need->kind == UW_NODE_MAP ? uw_node_get(need, "version") : need);
            if (need->key != NULL && reference != NULL)
                uw_npm_lock_install(reader->lock, folder, need->key,
                                    follow(reader, need->key, reference));
        }
}

bool uw_npm_lock_read_pnpm(UwNpmLock *lock, GBytes *text, GError **error)
{
    g_autoptr(UwDocument) document = uw_yaml_read(text, error);
    if (document == NULL)
        return false;
    const UwNode *root = document->root;
    const UwNode *packages = uw_node_get(root, "packages");
    const char *version = uw_node_get_text(root, "lockfileVersion");
    if (version == NULL ||
        (packages != NULL && packages->kind != UW_NODE_MAP && packages->kind != UW_NODE_NULL))
        return uw_fail(error, UW_ERROR_MALFORMED, NULL, "it is not a pnpm lockfile");
    guint64 format = g_ascii_strtoull(version, NULL, 10);
    if (format < 5 || format > 9)
        return uw_fail(error, UW_ERROR_UNSUPPORTED, "Upwright reads versions 5 to 9",
                       "lockfileVersion %s is not supported", version);

    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {lock, (int)format, packages != NULL ? packages->span : (UwSpan){0}, by_key};
    lock->layout = UW_NPM_LOCK_PER_PROJECT;
    UW_NODE_EACH (entry, packages) {
        char *key = without_peers(entry->key);
        reader.key_span.end = entry->span.start;
        g_hash_table_insert(by_key, key, add_package(&reader, key, entry));
        reader.key_span.start = entry->span.end;
    }
    const UwNode *importers = uw_node_get(root, "importers");
    if (importers == NULL)
        read_project(&reader, ".", root);
    UW_NODE_EACH (importer, importers)
        if (importer->key != NULL)
            read_project(&reader, importer->key, importer);
    return true;
}

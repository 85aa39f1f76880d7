/* package-lock.json and npm-shrinkwrap.json, versions 1 to 3. */
#include "core/syntax/json.h"
#include "ecosystems/npm/lock.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

#define MODULES "node_modules/"

static const UwJsonFilter entry_filter[] = {
    {"name"},
    {"version"},
    {"resolved"},
    {"link"},
    {"optional"},
    {"extraneous"},
    {"dependencies"},
    {"devDependencies"},
    {"optionalDependencies"},
    {0},
};
static const UwJsonFilter packages_filter[] = {{"*", entry_filter}, {0}};
static const UwJsonFilter nested_filter[2];
static const UwJsonFilter nested_entry_filter[] = {
    {"version"}, {"resolved"}, {"optional"}, {"dependencies", nested_filter}, {0},
};
static const UwJsonFilter nested_filter[2] = {{"*", nested_entry_filter}, {0}};
static const UwJsonFilter lock_filter[] = {
    {"lockfileVersion"},
    {"name"},
    {"packages", packages_filter},
    {"dependencies", nested_filter},
    {0},
};

/* `resolved` is a URL for a registry's package too, so a URL says nothing by itself. */
static UwOrigin origin_of(const char *resolved)
{
    UwOrigin origin = resolved != NULL ? uw_npm_spec_origin(resolved) : UW_ORIGIN_REGISTRY;
    return origin == UW_ORIGIN_URL ? UW_ORIGIN_REGISTRY : origin;
}

/* npm writes an entry with no version for an optional package that it did not get. */
static bool is_placeholder(const UwNode *entry)
{
    return uw_node_get(entry, "version") == NULL && uw_node_is_true(uw_node_get(entry, "optional"));
}

static UwSpan version_span(const UwNode *entry)
{
    const UwNode *version = uw_node_get(entry, "version");
    return version != NULL ? version->span : (UwSpan){0};
}

/* Version 1: a tree, whose `version` may be any spec. `folder` is that of the project whose entries
 * these are, or NULL. The depth is bounded by the JSON reader. */
static void read_nested(UwNpmLock *lock, const UwNode *entries, const char *folder)
{
    UW_NODE_EACH (entry, entries) {
        if (entry->key == NULL || is_placeholder(entry))
            continue;
        const char *version = uw_node_get_text(entry, "version");
        /* npm 5 sometimes wrote the archive's URL in place of the version. */
        g_autofree char *hidden = version ? uw_npm_archive_version(entry->key, version) : NULL;
        g_auto(UwNpmSpec) spec = uw_npm_spec_parse(hidden ? hidden : version ? version : "");
        UwOrigin origin = spec.origin != UW_ORIGIN_REGISTRY
                              ? spec.origin
                              : origin_of(uw_node_get_text(entry, "resolved"));
        UwNpmLocked *locked = uw_npm_lock_add(lock, spec.name != NULL ? spec.name : entry->key,
                                              spec.range, origin, version_span(entry));
        if (folder != NULL)
            uw_npm_lock_install(lock, folder, entry->key, locked);
        read_nested(lock, uw_node_get(entry, "dependencies"),
                    spec.origin == UW_ORIGIN_PATH ? uw_npm_spec_path(spec.range) : NULL);
    }
}

/* The URLs that some package asks for in place of a range. */
static GHashTable *asked_urls(const UwNode *packages)
{
    GHashTable *urls = g_hash_table_new(g_str_hash, g_str_equal);
    UW_NODE_EACH (entry, packages)
        UW_NODE_EACH (section, entry)
            UW_NODE_EACH (need, section)
                if (need->kind == UW_NODE_STRING && g_str_has_prefix(need->text, "http"))
                    g_hash_table_add(urls, (void *)need->text);
    return urls;
}

/* What follows the last `node_modules/` of a path; NULL for a project's folder. */
static const char *installed_name(const char *path)
{
    const char *last = g_strrstr(path, "/" MODULES);
    if (last != NULL)
        return last + strlen("/" MODULES);
    return g_str_has_prefix(path, MODULES) ? path + strlen(MODULES) : NULL;
}

static void read_entry(UwNpmLock *lock, const UwNode *entry, GHashTable *urls)
{
    const char *key = installed_name(entry->key);
    if (key == NULL && !uw_node_is_true(uw_node_get(entry, "extraneous")))
        uw_npm_lock_add_project(lock, entry->key);
    if (key == NULL || is_placeholder(entry))
        return;
    const char *resolved = uw_node_get_text(entry, "resolved");
    UwOrigin origin = origin_of(resolved);
    if (uw_node_is_true(uw_node_get(entry, "link")))
        origin = UW_ORIGIN_WORKSPACE;
    /* A registry's own archive stays that package, however it was asked for. */
    else if (origin == UW_ORIGIN_REGISTRY && resolved != NULL &&
             g_hash_table_contains(urls, resolved) && strstr(resolved, "/-/") == NULL)
        origin = UW_ORIGIN_URL;
    const char *name = uw_node_get_text(entry, "name");
    UwNpmLocked *locked =
        uw_npm_lock_add(lock, name != NULL ? name : key, uw_node_get_text(entry, "version"), origin,
                        version_span(entry));
    uw_npm_lock_set_slot(lock, entry->key, locked);
}

bool uw_npm_lock_read_npm(UwNpmLock *lock, GBytes *text, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read_only(text, lock_filter, error);
    if (document == NULL)
        return false;
    const UwNode *root = document->root;
    const UwNode *packages = uw_node_get(root, "packages");
    const UwNode *nested = uw_node_get(root, "dependencies");
    const char *version = uw_node_get_text(root, "lockfileVersion");
    if (!uw_node_is(root, UW_NODE_MAP) || root->count == 0 ||
        (packages != NULL && packages->kind != UW_NODE_MAP) ||
        (nested != NULL && nested->kind != UW_NODE_MAP))
        return uw_fail(error, UW_ERROR_MALFORMED, NULL, "it is not an npm lockfile");
    if (packages == NULL && version != NULL && g_ascii_strtod(version, NULL) > 3)
        return uw_fail(error, UW_ERROR_UNSUPPORTED, "update Upwright",
                       "lockfileVersion %s is not one that Upwright reads", version);
    if (packages == NULL) {
        read_nested(lock, nested, ".");
        return true;
    }
    g_autoptr(GHashTable) urls = asked_urls(packages);
    UW_NODE_EACH (entry, packages)
        read_entry(lock, entry, urls);
    return true;
}

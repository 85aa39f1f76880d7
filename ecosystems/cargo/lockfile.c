#include "ecosystems/cargo/lockfile.h"

#include "core/semver.h"

#include <string.h>

#define WRITE_ANEW "write the file anew with `cargo generate-lockfile`"

static UwOrigin origin_of(const char *source, const char *replacement)
{
    if (replacement != NULL)
        source = strchr(replacement, '(') != NULL ? strchr(replacement, '(') + 1 : NULL;
    return source == NULL                     ? UW_ORIGIN_PATH
           : g_str_has_prefix(source, "git+") ? UW_ORIGIN_GIT
                                              : UW_ORIGIN_REGISTRY;
}

static bool add_package(UwCargoLock *lock, const UwNode *table)
{
    UwCargoLocked package = {
        .name = uw_node_get_text(table, "name"),
        .version = uw_node_get_text(table, "version"),
        .source = uw_node_get_text(table, "source"),
        .dependencies = uw_node_get(table, "dependencies"),
    };
    if (package.name == NULL || package.version == NULL || !uw_semver_is_valid(package.version))
        return false;
    package.span = uw_node_get(table, "version")->span;
    package.origin = origin_of(package.source, uw_node_get_text(table, "replace"));
    GPtrArray *named = g_hash_table_lookup(lock->by_name, package.name);
    if (named == NULL) {
        named = g_ptr_array_new();
        g_hash_table_insert(lock->by_name, (void *)package.name, named);
    }
    UwCargoLocked *kept = g_memdup2(&package, sizeof package);
    g_ptr_array_add(lock->packages, kept);
    g_ptr_array_add(named, kept);
    return true;
}

/* A file that was cut short or badly merged would otherwise just list fewer packages. */
static void check_references(const UwCargoLock *lock, const char *path, UwGaps *gaps)
{
    UW_EACH (const UwCargoLocked, package, lock->packages)
        UW_NODE_EACH (reference, package->dependencies) {
            const char *text = reference->text != NULL ? reference->text : "";
            g_autofree char *name = g_strndup(text, strcspn(text, " "));
            if (uw_cargo_lock_named(lock, name) != NULL)
                continue;
            uw_gaps_add(gaps, path, "`%s` needs `%s`, which has no [[package]]; " WRITE_ANEW,
                        package->name, name);
            return;
        }
}

UwCargoLock *uw_cargo_lock_read(UwCargoFiles *files, const char *path)
{
    UwGaps *gaps = files->reading->gaps;
    const UwNode *top = uw_cargo_files_get(files, path);
    if (top == NULL)
        return NULL;
    const char *version = uw_node_get_text(top, "version");
    if (version != NULL && !g_strv_contains(UW_STRV("1", "2", "3", "4"), version)) {
        uw_gaps_add(gaps, path, "lockfile version %s is unknown; Upwright reads 1 to 4", version);
        return NULL;
    }
    /* The oldest lockfiles have the project itself under [root]. */
    const UwNode *root = uw_node_get(top, "root");
    const UwNode *packages = uw_node_get(top, "package");
    if (root == NULL && uw_node_first(packages) == NULL) {
        uw_gaps_add(gaps, path, "lists no package; " WRITE_ANEW);
        return NULL;
    }
    UwCargoLock *lock = g_new0(UwCargoLock, 1);
    lock->packages = g_ptr_array_new_with_free_func(g_free);
    lock->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    bool is_whole = root == NULL || add_package(lock, root);
    UW_NODE_EACH (table, packages)
        is_whole &= add_package(lock, table);
    if (is_whole)
        check_references(lock, path, gaps);
    else
        uw_gaps_add(gaps, path, "a [[package]] lacks its name or a valid version; " WRITE_ANEW);
    return lock;
}

const GPtrArray *uw_cargo_lock_named(const UwCargoLock *lock, const char *name)
{
    return lock != NULL && name != NULL ? g_hash_table_lookup(lock->by_name, name) : NULL;
}

const UwCargoLocked *uw_cargo_lock_member(const UwCargoLock *lock, const char *name)
{
    const GPtrArray *named = uw_cargo_lock_named(lock, name);
    UW_EACH (const UwCargoLocked, package, named)
        if (package->source == NULL)
            return package;
    return NULL;
}

GHashTable *uw_cargo_lock_references(const UwCargoLocked *member)
{
    GHashTable *references = g_hash_table_new(g_str_hash, g_str_equal);
    UW_NODE_EACH (reference, member != NULL ? member->dependencies : NULL)
        if (reference->text != NULL)
            g_hash_table_add(references, (void *)reference->text);
    return references;
}

/* A reference is as short as it can be without doubt, and leaves out a git source's commit. */
bool uw_cargo_lock_is_referenced(GHashTable *references, const UwCargoLocked *package)
{
    const char *source = package->source != NULL ? package->source : "";
    g_autofree char *versioned = g_strconcat(package->name, " ", package->version, NULL);
    g_autofree char *full =
        g_strdup_printf("%s (%.*s)", versioned, (int)strcspn(source, "#"), source);
    return g_hash_table_contains(references, package->name) ||
           g_hash_table_contains(references, versioned) || g_hash_table_contains(references, full);
}

void uw_cargo_lock_free(UwCargoLock *lock)
{
    g_hash_table_unref(lock->by_name);
    g_ptr_array_unref(lock->packages);
    g_free(lock);
}

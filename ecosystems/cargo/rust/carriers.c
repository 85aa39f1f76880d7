#include "ecosystems/cargo/rust/carriers.h"

#include "core/syntax/toml.h"
#include "ecosystems/cargo/versions.h"

#include <string.h>

/* The names of the locked packages that need the package. The caller owns the set. */
static GHashTable *find_dependents(UwTree *tree, const char *lockfile, const char *package)
{
    GHashTable *dependents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GBytes) text = uw_tree_read(tree, lockfile, UW_LOCKFILE_LIMIT, NULL);
    g_autoptr(UwDocument) lock = text != NULL ? uw_toml_read(text, NULL) : NULL;
    UW_NODE_EACH (locked, lock != NULL ? uw_node_get(lock->root, "package") : NULL) {
        const char *name = uw_node_get_text(locked, "name");
        UW_NODE_EACH (reference, name != NULL ? uw_node_get(locked, "dependencies") : NULL)
            if (reference->text != NULL && g_str_has_prefix(reference->text, package) &&
                strchr(" ", reference->text[strlen(package)]) != NULL)
                g_hash_table_add(dependents, g_strdup(name));
    }
    return dependents;
}

void uw_rust_find_carriers(UwTree *tree, const UwInventory *inventory, const UwMove *move,
                           GPtrArray *names)
{
    /* Beside a release of another series, the other crates keep theirs. */
    if (move->from == NULL || uw_cargo_versioning.admits(move->from, move->to) != UW_RANGE_ADMITS)
        return;
    g_autoptr(GPtrArray) lockfiles = uw_strings_new();
    UW_EACH (const UwDependency, dependency, move->dependencies)
        if (dependency->workspace->lockfile != NULL)
            uw_strings_add_once(lockfiles, dependency->workspace->lockfile);
    UW_EACH (const char, lockfile, lockfiles) {
        g_autoptr(GHashTable) dependents = find_dependents(tree, lockfile, move->name);
        UW_EACH (const UwDependency, other, inventory->dependencies) {
            if (!other->direct || other->origin == UW_ORIGIN_WORKSPACE ||
                g_strcmp0(other->workspace->lockfile, lockfile) != 0 ||
                !g_hash_table_contains(dependents, other->name))
                continue;
            g_autofree char *name = g_strdup(other->alias != NULL ? other->alias : other->name);
            uw_strings_add_once(names, g_strdelimit(name, "-", '_'));
        }
    }
}

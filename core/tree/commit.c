/* A commit as a tree. */
#include "core/tree/private.h"

#include <string.h>

static int add_entry(const char *folder, const git_tree_entry *item, void *tree)
{
    const char *name = git_tree_entry_name(item);
    /* Git itself refuses to check these out. */
    if (strchr(name, '/') != NULL || g_strv_contains(UW_STRV(".", ".."), name) ||
        g_ascii_strcasecmp(name, ".git") == 0)
        return 1;
    if (git_tree_entry_type(item) != GIT_OBJECT_TREE) {
        UwMode mode = (UwMode)git_tree_entry_filemode(item);
        uw_tree_add_entry(tree, g_strconcat(folder, name, NULL), mode)->blob =
            *git_tree_entry_id(item);
    }
    return 0;
}

UwTree *uw_tree_open_commit(const char *folder, const char *revision, GError **error)
{
    g_autoptr(UwTree) tree = uw_tree_new(NULL);
    g_autofree char *prefix = NULL;
    tree->repository = uw_git_open(folder, &prefix, error);
    if (tree->repository == NULL)
        return NULL;
    g_autoptr(git_object) named = NULL;
    g_autoptr(git_object) commit = NULL;
    if (git_revparse_single(&named, tree->repository, revision) != 0 ||
        git_object_peel(&commit, named, GIT_OBJECT_COMMIT) != 0)
        return uw_fail_null(error, UW_ERROR_USAGE,
                            strcmp(revision, "HEAD") == 0 ? "commit the files first"
                                                          : "check the spelling, or fetch it first",
                            "%s has no commit `%s`", folder, revision);
    tree->commit = g_strdup(git_oid_tostr_s(git_object_id(commit)));

    g_autofree char *top_name = g_strconcat(tree->commit, ":", prefix, NULL);
    g_autoptr(git_object) top = NULL;
    if (git_revparse_single(&top, tree->repository, top_name) != 0 ||
        git_object_type(top) != GIT_OBJECT_TREE)
        return uw_fail_null(error, UW_ERROR_USAGE, "commit the folder first",
                            "commit `%s` has no folder %s", revision, prefix);
    if (git_tree_walk((git_tree *)top, GIT_TREEWALK_PRE, add_entry, tree) != 0) {
        uw_git_fail(error, "cannot list the commit");
        return NULL;
    }
    return g_steal_pointer(&tree);
}

GBytes *uw_tree_commit_read(UwTree *tree, const UwTreeEntry *entry, const char *path,
                            GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tree->lock);
    g_autoptr(git_blob) blob = NULL;
    if (git_blob_lookup(&blob, tree->repository, &entry->blob) != 0)
        return uw_fail_null(error, UW_ERROR_SYSTEM, "a partial clone needs its objects fetched",
                            "git's copy of %s is missing or damaged", path);
    return g_bytes_new(git_blob_rawcontent(blob), git_blob_rawsize(blob));
}

/* A set of files: a folder as it is on disk, a commit, or files in memory, possibly as edits over
 * another tree. Every stage reads through it, and none writes to the user's folder. Counted. */
#pragma once

#include "core/base/error.h"

#define UW_MANIFEST_LIMIT (16 * UW_MIB)
#define UW_LOCKFILE_LIMIT (256 * UW_MIB)

typedef struct UwTree UwTree;

/* As git records them. */
typedef enum {
    UW_MODE_ABSENT = 0,
    UW_MODE_FILE = 0100644,
    UW_MODE_EXECUTABLE = 0100755,
    UW_MODE_LINK = 0120000,
    UW_MODE_SUBMODULE = 0160000,
} UwMode;

/* Lists the folder without `.git`, `node_modules` and what git ignores. An unlisted file can still
 * be read by name. */
UwTree *uw_tree_open_folder(const char *path, GError **error);
/* The commit that `revision` names in the repository that holds `folder`, from `folder` down. */
UwTree *uw_tree_open_commit(const char *folder, const char *revision, GError **error);
/* Edits over `base`, which stays as it is and must not change meanwhile; empty for NULL. */
UwTree *uw_tree_new(UwTree *base);
/* Adds or replaces a file of a tree from uw_tree_new, keeping its mode. NULL removes it. */
void uw_tree_put(UwTree *tree, const char *path, GBytes *content);

/* Every path, sorted. Borrowed until the next uw_tree_put. */
const GPtrArray *uw_tree_paths(UwTree *tree);
/* The folders that could not be listed; may be NULL. Borrowed. */
const GPtrArray *uw_tree_unlisted(const UwTree *tree);
UwMode uw_tree_mode(UwTree *tree, const char *path);
bool uw_tree_has(UwTree *tree, const char *path);
/* A file's bytes as stored, through links that stay inside the tree. They need not end in NUL. An
 * absent file is UW_ERROR_MISSING. Messages name the path. Safe from several threads. */
GBytes *uw_tree_read(UwTree *tree, const char *path, size_t limit, GError **error);
/* The full hash of the commit under all the edits; NULL if there is none. Borrowed. */
const char *uw_tree_commit(const UwTree *tree);
/* A hash of every path, mode and content. The caller owns it. */
char *uw_tree_digest(UwTree *tree);
/* The sorted paths that were added, removed or changed. The caller owns the list. */
GPtrArray *uw_tree_changes(UwTree *before, UwTree *after);
/* Writes every file, with modes and links, into an empty folder. */
bool uw_tree_export(UwTree *tree, const char *folder, GError **error);

UwTree *uw_tree_ref(UwTree *tree);
void uw_tree_unref(UwTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwTree, uw_tree_unref)

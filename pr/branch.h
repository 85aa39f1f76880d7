/* A change as a local branch. Only objects and the branch's ref are written: the work tree, the
 * index and HEAD stay as they are. */
#pragma once

#include "core/tree.h"

typedef struct UwBranch UwBranch;

/* The branch `upwright/ID` of the repository that holds `folder`. Fails if it exists and is checked
 * out, or ends in somebody else's commit. */
UwBranch *uw_branch_open(const char *folder, const char *id, GError **error);
/* Borrowed. */
const char *uw_branch_name(const UwBranch *branch);
/* Makes a commit, on top of the one under `tree`, of the files at `paths`, and returns its hash.
 * Where the branch already holds the same, that commit stays. The hash is borrowed. */
const char *uw_branch_commit(UwBranch *branch, UwTree *tree, const GPtrArray *paths,
                             const char *message, GError **error);
/* Points the branch at that commit in one step, unless somebody has moved it since it was opened.
 */
bool uw_branch_publish(UwBranch *branch, GError **error);
void uw_branch_free(UwBranch *branch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwBranch, uw_branch_free)

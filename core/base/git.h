/* libgit2, with clean-up and our errors. */
#pragma once

#include "core/base/error.h"

#include <git2.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)

/* Starts the library, once. That takes milliseconds, so it waits until git is needed. */
void uw_git_start(void);
/* The repository that holds `folder`. `prefix` gets the folder's path in it: "" or "a/b/". */
git_repository *uw_git_open(const char *folder, char **prefix, GError **error);
/* Sets `error` from libgit2's last one, and returns false. */
bool uw_git_fail(GError **error, const char *what);

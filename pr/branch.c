#include "pr/branch.h"

#include "core/base/git.h"

#include <string.h>

#define HEADS "refs/heads/"
#define COMMITTER "Upwright"
#define COMMITTER_EMAIL "upwright@localhost"

struct UwBranch {
    git_repository *repository;
    char *prefix; /* of the folder, in the repository */
    char *ref;
    git_commit *tip; /* NULL if the branch is new */
    git_oid made;
    char made_text[GIT_OID_HEXSZ + 1];
};

const char *uw_branch_name(const UwBranch *branch)
{
    return branch->ref + strlen(HEADS);
}

static bool is_checked_out(const UwBranch *branch)
{
    g_autoptr(git_reference) reference = NULL;
    return git_reference_lookup(&reference, branch->repository, branch->ref) == 0 &&
           git_branch_is_checked_out(reference) == 1;
}

static bool check_not_checked_out(const UwBranch *branch, GError **error)
{
    return !is_checked_out(branch) ||
           uw_fail(error, UW_ERROR_REFUSED, "switch to another branch first",
                   "the branch %s is checked out", uw_branch_name(branch));
}

UwBranch *uw_branch_open(const char *folder, const char *id, GError **error)
{
    g_autoptr(UwBranch) branch = g_new(UwBranch, 1);
    *branch = (UwBranch){.ref = g_strconcat(HEADS "upwright/", id, NULL)};
    branch->repository = uw_git_open(folder, &branch->prefix, error);
    if (branch->repository == NULL)
        return NULL;
    git_oid tip;
    int status = git_reference_name_to_id(&tip, branch->repository, branch->ref);
    if (status == GIT_ENOTFOUND)
        return g_steal_pointer(&branch);
    if (status != 0 || git_commit_lookup(&branch->tip, branch->repository, &tip) != 0) {
        uw_git_fail(error, uw_branch_name(branch));
        return NULL;
    }
    /* Amending or rebasing changes the committer too. */
    if (strcmp(git_commit_committer(branch->tip)->email, COMMITTER_EMAIL) != 0)
        return uw_fail_null(error, UW_ERROR_REFUSED, "merge, rename or delete the branch first",
                            "the branch %s ends in a commit by %s, which would be lost",
                            uw_branch_name(branch), git_commit_committer(branch->tip)->name);
    return check_not_checked_out(branch, error) ? g_steal_pointer(&branch) : NULL;
}

static bool store_file(const UwBranch *branch, UwTree *tree, const char *path,
                       git_tree_update *update, GError **error)
{
    update->filemode = (git_filemode_t)uw_tree_mode(tree, path);
    update->action = uw_tree_has(tree, path) ? GIT_TREE_UPDATE_UPSERT : GIT_TREE_UPDATE_REMOVE;
    if (update->action == GIT_TREE_UPDATE_REMOVE)
        return true;
    if (update->filemode == GIT_FILEMODE_LINK)
        return uw_fail(error, UW_ERROR_UNSUPPORTED, "make it a regular file",
                       "%s would have to change, and is a symbolic link", path);
    g_autoptr(GBytes) content = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, error);
    if (content == NULL)
        return false;
    size_t size = 0;
    const char *data = g_bytes_get_data(content, &size);
    return git_blob_create_from_buffer(&update->id, branch->repository, size ? data : "", size) ==
               0 ||
           uw_git_fail(error, path);
}

static git_tree *store_tree(const UwBranch *branch, const git_commit *base, UwTree *tree,
                            const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) whole_paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) updates = g_array_new(false, false, sizeof(git_tree_update));
    UW_EACH (const char, path, paths) {
        char *whole = g_strconcat(branch->prefix, path, NULL);
        g_ptr_array_add(whole_paths, whole);
        git_tree_update update = {.path = whole};
        if (!store_file(branch, tree, path, &update, error))
            return NULL;
        g_array_append_val(updates, update);
    }
    g_autoptr(git_tree) before = NULL;
    git_tree *after = NULL;
    git_oid id;
    if (git_commit_tree(&before, base) != 0 ||
        git_tree_create_updated(&id, branch->repository, before, updates->len,
                                &g_array_index(updates, git_tree_update, 0)) != 0 ||
        git_tree_lookup(&after, branch->repository, &id) != 0)
        uw_git_fail(error, "cannot store the files");
    return after;
}

static bool holds_the_same(const git_commit *tip, const git_commit *base, const git_tree *files,
                           const char *message)
{
    return tip != NULL && git_commit_parentcount(tip) == 1 &&
           git_oid_equal(git_commit_parent_id(tip, 0), git_commit_id(base)) &&
           git_oid_equal(git_commit_tree_id(tip), git_tree_id(files)) &&
           strcmp(git_commit_message(tip), message) == 0;
}

const char *uw_branch_commit(UwBranch *branch, UwTree *tree, const GPtrArray *paths,
                             const char *message, GError **error)
{
    git_oid base_id;
    g_autoptr(git_commit) base = NULL;
    if (git_oid_fromstr(&base_id, uw_tree_commit(tree)) != 0 ||
        git_commit_lookup(&base, branch->repository, &base_id) != 0) {
        uw_git_fail(error, "cannot read the base commit");
        return NULL;
    }
    g_autoptr(git_tree) files = store_tree(branch, base, tree, paths, error);
    if (files == NULL)
        return NULL;
    g_autoptr(git_signature) signature = NULL;
    if (holds_the_same(branch->tip, base, files, message)) {
        branch->made = *git_commit_id(branch->tip);
    } else if (git_signature_now(&signature, COMMITTER, COMMITTER_EMAIL) != 0 ||
               git_commit_create_v(&branch->made, branch->repository, NULL, signature, signature,
                                   NULL, message, files, 1, base) != 0) {
        uw_git_fail(error, "cannot make the commit");
        return NULL;
    }
    return git_oid_tostr(branch->made_text, sizeof branch->made_text, &branch->made);
}

bool uw_branch_publish(UwBranch *branch, GError **error)
{
    if (!check_not_checked_out(branch, error))
        return false;
    g_autoptr(git_reference) reference = NULL;
    g_autofree char *what = g_strconcat("cannot write the branch ", uw_branch_name(branch), NULL);
    return git_reference_create_matching(
               &reference, branch->repository, branch->ref, &branch->made, branch->tip != NULL,
               branch->tip != NULL ? git_commit_id(branch->tip) : NULL, "upwright") == 0 ||
           uw_git_fail(error, what);
}

void uw_branch_free(UwBranch *branch)
{
    git_commit_free(branch->tip);
    git_repository_free(branch->repository);
    g_free(branch->prefix);
    g_free(branch->ref);
    g_free(branch);
}

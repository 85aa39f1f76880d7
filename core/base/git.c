#include "core/base/git.h"

#include <stdlib.h>
#include <string.h>

void uw_git_start(void)
{
    static gsize started;
    if (g_once_init_enter(&started)) {
        git_libgit2_init();
        g_once_init_leave(&started, 1);
    }
}

bool uw_git_fail(GError **error, const char *what)
{
    const git_error *last = git_error_last();
    return uw_fail(error, UW_ERROR_SYSTEM, NULL, "%s: %s", what,
                   last != NULL ? last->message : "git failed");
}

git_repository *uw_git_open(const char *folder, char **prefix, GError **error)
{
    uw_git_start();
    g_autofree char *real = realpath(folder, NULL);
    if (real == NULL) {
        uw_fail_errno(error, "cannot open %s", folder);
        return NULL;
    }
    git_repository *repository = NULL;
    int status = git_repository_open_ext(&repository, real, 0, NULL);
    if (status == GIT_ENOTFOUND)
        return uw_fail_null(error, UW_ERROR_USAGE, "run `git init` there and commit the files",
                            "%s is not in a git repository", folder);
    if (status == GIT_EOWNER)
        return uw_fail_null(error, UW_ERROR_REFUSED,
                            "run as its owner, or add it to git's `safe.directory` setting",
                            "the repository at %s belongs to another user", folder);
    if (status != 0) {
        uw_git_fail(error, folder);
        return NULL;
    }
    const char *top = git_repository_workdir(repository);
    g_autofree char *slashed = g_strconcat(real, "/", NULL);
    *prefix = g_strdup(top != NULL && g_str_has_prefix(slashed, top) ? slashed + strlen(top) : "");
    return repository;
}
